// Tune: advice for a goal, or a threshold dragged by hand; the history; and the model.

import { coalesced, get, post } from "../api.js";
import { fill, h, refiller } from "../dom.js";
import { icon } from "../icons.js";
import { tileRow } from "../parts/capture.js";
import { curveCards, matrix, metrics, standing } from "../parts/figures.js";
import { card, toast } from "../parts/overlays.js";
import { onChange, refresh, site } from "../site.js";
import { number, t, when } from "../words.js";
import { goalCard, goalName } from "./tune-goal.js";
import { modelCard } from "./tune-model.js";

const STEP = 0.01;

export function tune(signal) {
  async function change(path, body) {
    const now = await post(path, body);
    const undo = path === "threshold" && (() => change("threshold/undo"));
    toast(t("The threshold is now {value}.", { value: now.threshold }), { undo });
    await refresh();
    trial.moveTo(now.threshold);
  }

  const trial = trialCards(signal, (value) => change("threshold", { value }));
  const goal = goalCard(signal, { apply: (body) => change("threshold", body), show: trial.moveTo });
  const past = h(".past");
  const refill = refiller(past);
  const load = async () => {
    const now = await get("threshold");
    goal.start(now.pursued ?? now.goal);
    refill(now, () => history(now, () => change("threshold/undo")));
  };
  onChange(signal, coalesced(load));
  return h(".tune", goal.element, trial.element, card("history", t("Threshold in force"), past), modelCard(signal));
}

/** The slider, and all that follows it. Each position is worked out by the server. */
function trialCards(signal, apply) {
  let value = site.status.threshold;
  let inForce = value;
  let curves = null;

  const attributes = { min: 0, max: 1, "aria-label": t("Threshold") };
  const slider = h("input", { ...attributes, type: "range", step: 0.001, oninput: () => moveTo(slider.valueAsNumber) });
  const typed = () => box.value !== "" && box.validity.valid && moveTo(box.valueAsNumber, box);
  const box = h("input", { ...attributes, type: "number", step: "any", inputmode: "decimal", oninput: typed });
  const nudge = (symbol, name, step) =>
    h("button", { "aria-label": name, onclick: () => moveTo(Number((value + step).toFixed(6))) }, icon(symbol));
  const applyButton = h("button.primary", { onclick: () => apply(value) }, t("Apply"));
  const track = h(".track", slider);
  const controls = h(
    ".controls",
    track,
    nudge("minus", t("Lower"), -STEP),
    box,
    nudge("plus", t("Higher"), STEP),
    applyButton,
  );

  const [cells, figures, flipped, row] = [h("div"), h("div"), h("p.flipped"), h(".strip")];
  const showFlips = tileRow(row);
  const charts = curveCards();

  const preview = coalesced(async () => {
    const result = await get("threshold/preview", { threshold: value });
    const { threshold, flips } = result;
    const n = number(flips.total);
    fill(cells, matrix(result));
    fill(figures, metrics(result.lines, { brief: true }));
    const words =
      threshold > inForce
        ? t("Alarms that would fall quiet: {n}", { n })
        : t("Quiet captures that would raise an alarm: {n}", { n });
    const link = h("a.button.plain", { href: `#gallery?outcome=flips&threshold=${threshold}` }, t("See all"));
    fill(
      flipped,
      threshold === inForce
        ? h("span.hint", t("Move the threshold to see which captures would flip."))
        : [words, flips.total > 0 && link],
    );
    showFlips(flips.captures, (capture) => capture.score >= threshold);
    charts.draw(curves, result.metrics);
  });

  function moveTo(place, source) {
    value = Math.min(1, Math.max(0, place));
    for (const input of [slider, box]) if (input !== source) input.value = value;
    track.style.setProperty("--in-force", inForce);
    applyButton.disabled = value === inForce;
    preview();
  }

  const load = async () => {
    const followed = value === inForce;
    inForce = site.status.threshold;
    moveTo(followed ? inForce : value, !followed && document.activeElement);
    ({ curves } = await get("report"));
    preview();
  };
  onChange(signal, coalesced(load));
  const trying = card(
    "trying",
    t("Try a threshold"),
    controls,
    h(".effect", cells, figures, charts.elements),
    flipped,
    row,
  );
  return { element: trying, moveTo };
}

function history(now, undo) {
  const entry = ({ value, goal, undo: back, author, time, certified, with_model: given }) => {
    const set = given ? t("Came with the model") : t("Set by hand");
    const how = back ? t("Went back") : goal ? goalName(goal) : set;
    return h(
      "li",
      h("strong", String(value)),
      h("span", how, certified && [" ", icon("shield")]),
      h("small", `${when(time)} · ${author}`),
    );
  };
  return [
    h(
      ".now",
      h("strong", String(now.threshold)),
      standing(now),
      h("button", { onclick: undo, disabled: !now.can_undo }, icon("undo"), t("Go back")),
    ),
    now.history.length
      ? h("ol", { "aria-label": t("History") }, now.history.map(entry))
      : h("p.hint", t("This is the default. Changes are listed here.")),
  ];
}
