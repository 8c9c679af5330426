// Review: one capture at a time from the queue. The model's answer shows only after the label is given.

import { coalesced, get, post } from "../api.js";
import { fill, h, onKey, sleep } from "../dom.js";
import { icon } from "../icons.js";
import { randomName, saveLabels, waitingLabels } from "../outbox.js";
import { scoreBadge } from "../parts/capture.js";
import { labelPad } from "../parts/labels.js";
import { empty } from "../parts/overlays.js";
import { viewer } from "../parts/viewer.js";
import { onChange } from "../site.js";
import { named, number, t } from "../words.js";

const AHEAD = 8;
const LOW = 4;
const reviewer = (sessionStorage.reviewer ??= randomName());

export function review(signal) {
  const queue = []; // Each is a capture with its viewer, whose pictures are already loading.
  const done = [];
  let answered = new Set(); // Since the queue was last asked for, so its answer may still hold them.
  let counts = null;
  let seen = null; // The capture whose pictures are on the screen.
  let latest = null; // Only the latest save may speak.

  const stage = h(".slot");
  const [progress, outcome] = [h("span.progress"), h("span.outcome", { role: "status" })];
  const tool = (act, symbol, name, key) =>
    h(
      "button",
      { onclick: act, "aria-keyshortcuts": key },
      icon(symbol),
      h("span", name),
      h("kbd", { "aria-hidden": "true" }, key),
    );
  const [undoButton, skipButton] = [tool(undo, "undo", t("Undo"), "z"), tool(skip, "skip", t("Skip"), "s")];
  const pad = labelPad(signal, give);
  const element = h(".review", stage, h(".summary", outcome, progress), h(".tools", undoButton, skipButton), pad);

  const load = coalesced(async () => {
    answered = new Set(waitingLabels().map((each) => each.capture));
    const { captures, ...totals } = await get("queue", { count: AHEAD, reviewer });
    const fresh = captures.filter(
      ({ capture }) => !answered.has(capture) && !queue.some((each) => each.capture === capture),
    );
    queue.push(...fresh.slice(0, Math.max(0, AHEAD - queue.length)).map(withViewer));
    counts = { ...totals, exhausted: captures.length < AHEAD };
    show();
  });

  function show() {
    const [first] = queue;
    undoButton.disabled = !done.length;
    skipButton.disabled = !first;
    allow(Boolean(first) && seen === first);
    if (counts)
      progress.textContent = t("{n} of {total} labelled", { n: number(counts.labelled), total: number(counts.logged) });
    if (!latest) fill(outcome, first && t("What does this show?"));
    element.dataset.capture = first?.capture ?? "";
    if (!first) return fill(stage, counts && finished(counts));
    if (stage.firstChild !== first.view.element) fill(stage, first.view.element);
    // Nobody may label a picture that they haven't been shown.
    first.view.ready.then((whole) => {
      if (queue[0] !== first) return;
      seen = whole ? first : null;
      allow(whole);
      if (!whole) retry(first);
    });
  }

  async function retry(item) {
    const { view } = item;
    fill(stage, empty("warning", t("The picture didn't load"), t("Trying again. You can skip this capture.")));
    await sleep(2);
    if (signal.aborted || item.view !== view) return;
    item.view = viewer(item);
    show();
  }

  function allow(allowed) {
    pad.classList.toggle("waiting", !allowed);
    for (const button of pad.children) button.setAttribute("aria-disabled", !allowed);
  }

  function advance() {
    const item = queue.shift();
    answered.add(item.capture);
    show();
    return item;
  }

  async function give(label) {
    if (!queue.length || seen !== queue[0]) return;
    done.push({ ...queue[0], view: null }); // Hours of review must not keep their pictures in memory.
    const words = (capture) => [
      t("Saved: {label}", { label: named(label) }),
      h("span.answer", t("Model"), scoreBadge(capture.score, capture.alarm)),
    ];
    await save(advance(), label, words);
  }

  async function undo() {
    if (!done.length) return;
    const item = withViewer(done.pop());
    queue.unshift(item);
    show();
    await save(item, null, () => t("Undone"));
  }

  async function save(item, label, words) {
    const own = (latest = {});
    fill(outcome, icon("wait"), t("Saving…"));
    const [capture] = await saveLabels([{ capture: item.capture, label }]).catch((error) => {
      fill(outcome, icon("warning"), t("Not saved"));
      throw error;
    });
    counts.labelled += label === null ? -1 : 1;
    if (latest === own) fill(outcome, icon("check"), words(capture));
    show();
    if (queue.length < LOW) load();
  }

  async function skip() {
    if (!queue.length) return;
    await post("skips", { capture: advance().capture });
    if (queue.length < LOW) load();
  }

  onKey(element, signal, (key) => {
    const act = {
      z: undo,
      backspace: undo,
      s: skip,
      "+": () => queue[0]?.view.zoom(),
      arrowright: () => queue[0]?.view.swap(),
    }[key];
    act?.();
    return Boolean(act);
  });
  onChange(signal, () => queue.length < LOW && load(), { capturesEvery: 1 });
  show();
  return element;
}

function withViewer(capture) {
  return { ...capture, view: viewer(capture) };
}

function finished({ logged, exhausted }) {
  if (!exhausted || waitingLabels().length)
    return empty("wait", t("Waiting for the device"), t("More captures come once your labels are saved."));
  if (!logged) return empty("review", t("Nothing to review yet"), t("Captures appear here as they are logged."));
  const link = h("a.button.primary", { href: "#results" }, t("See the results"));
  return empty("check", t("All caught up"), t("Captures appear here as they are logged."), link);
}
