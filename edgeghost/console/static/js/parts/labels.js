// The buttons that give a label, with their keys.

import { fill, h, onKey } from "../dom.js";
import { saveLabels } from "../outbox.js";
import { site } from "../site.js";
import { named, number, t } from "../words.js";
import { sheet, toast } from "./overlays.js";

const MOST_BUTTONS = 6;
const MOST_FOUND = 30;
const TAKEN_KEYS = ["s", "z"];
const lately = [];

/** Whether a label is "positive", "negative" or "unsure". */
export function kindOf(label) {
  return ["positive", "negative"].find((kind) => site.model[kind].includes(label)) ?? "unsure";
}

/** A button for each label. Of many, it shows the positive one, those used lately, the last two, and a search. */
export function labelPad(signal, give, { labels = site.model.labels, current = null } = {}) {
  const pad = h(".pad", { role: "group", "aria-label": t("Label") });
  let shown, keys;
  const draw = () => {
    const favoured = new Set(
      [labels[0], ...labels.slice(-2), current, ...lately].filter((each) => labels.includes(each)),
    );
    const kept = [...favoured].slice(0, MOST_BUTTONS - 1);
    shown = labels.length <= MOST_BUTTONS ? labels : labels.filter((each) => kept.includes(each));
    keys = keysFor(shown);
    const other = shown !== labels && h("button", { onclick: () => search(labels, chosen) }, h("span", t("Other…")));
    fill(pad, shown.map(button), other).dataset.count = pad.children.length;
  };
  const button = (label, index) =>
    h(
      `button.${kindOf(label)}`,
      {
        onclick: () => give(label),
        "aria-keyshortcuts": keys[index],
        "aria-pressed": current && String(label === current),
      },
      h("span", named(label)),
      h("kbd", { "aria-hidden": "true" }, keys[index]),
    );
  const chosen = (label) => {
    lately.unshift(label);
    draw();
    give(label);
  };
  onKey(pad, signal, (key) => {
    const label = shown[keys.indexOf(key)] ?? shown[Number(key) - 1];
    if (label === undefined || !pad.offsetParent) return false;
    give(label);
    return true;
  });
  draw();
  return pad;
}

/** Labels some captures, and says so with an offer to undo. `saved` gets the captures as they then stand. */
export async function labelCaptures(captures, label, saved = () => {}) {
  const before = captures.map(({ capture, label }) => ({ capture, label }));
  const save = async (labels, message, undo) => {
    toast(t("Saving…"), { kind: "wait", lasts: 0 });
    saved(await saveLabels(labels));
    toast(message, { undo });
  };
  const words = { label: label && named(label), n: number(captures.length) };
  const many = captures.length > 1 ? t("Saved: {n} captures as {label}", words) : t("Saved: {label}", words);
  const after = before.map(({ capture }) => ({ capture, label }));
  await save(after, label === null ? t("Label removed") : many, () => save(before, t("Undone")));
}

/** As in the terminal: a label's first letter where that is free, else its number. */
function keysFor(labels) {
  const initials = labels.map((label) => label[0]?.toLowerCase());
  const own = (key, index) => /^[a-z]$/.test(key) && !TAKEN_KEYS.includes(key) && initials.indexOf(key) === index;
  return initials.map((key, index) => (own(key, index) ? key : String(index + 1)));
}

function search(labels, give) {
  sheet(t("Choose a label"), (close) => {
    const found = h(".choices");
    const box = h("input", {
      type: "search",
      "aria-label": t("Search"),
      placeholder: t("Search"),
      oninput: () => list(),
    });
    const choose = (label) => {
      close();
      give(label);
    };
    const list = () => {
      const typed = box.value.trim().toLowerCase();
      const fitting = labels.filter((label) => `${label} ${named(label)}`.toLowerCase().includes(typed));
      fill(
        found,
        fitting.slice(0, MOST_FOUND).map((label) => h("button", { onclick: () => choose(label) }, named(label))),
      );
    };
    list();
    queueMicrotask(() => box.focus());
    return [box, found];
  });
}

/** After a switch of model, an empty screen must not pass for a loss. */
export const keptLabels = () =>
  site.model?.first === false &&
  h("p.hint", t("Each model has its own captures and figures. All earlier labels are kept."));
