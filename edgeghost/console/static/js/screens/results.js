// Results: the running matrix, the metrics in words, the curves and the trend.

import { coalesced, get } from "../api.js";
import { h, refiller } from "../dom.js";
import { curveCards, HEADLINES, matrix, metrics, standing } from "../parts/figures.js";
import { keptLabels } from "../parts/labels.js";
import { card, empty, note } from "../parts/overlays.js";
import { line, plot, point } from "../parts/plot.js";
import { onChange } from "../site.js";
import { number, percent, t, told, when } from "../words.js";

export function results(signal) {
  const element = h(".results");
  const refill = refiller(element);
  const load = async () => {
    const report = await get("report");
    const focused = document.activeElement.dataset.cell;
    refill(report, () => (sum(report.labels) ? page(report) : unlabelled(report)));
    if (focused) element.querySelector(`[data-cell="${focused}"]`)?.focus({ preventScroll: true });
  };
  onChange(signal, coalesced(load));
  return element;
}

const sum = (counts) => Object.values(counts).reduce((total, count) => total + count, 0);

function unlabelled({ captures }) {
  const advice = t("Captures logged: {n}. Label some, and the matrix and curves appear here.", { n: number(captures) });
  const start = h("a.button.primary", { href: "#review" }, t("Start reviewing"));
  return empty("results", t("No labels yet"), advice, keptLabels(), start);
}

function page(report) {
  const curves = curveCards();
  curves.draw(report.curves, report.metrics);
  const headline = ({ key, part }) => part || key in HEADLINES;
  const counted = t("Large figures count your labels; ≈ estimates the whole log. Tap a cell for its pictures.");
  const cards = [
    card("cells", t("Confusion matrix"), matrix(report), h("p.hint", counted), facts(report)),
    card(
      "headlines",
      t("The whole log"),
      metrics(report.lines.filter(headline)),
      h("p.hint", t("Ranges are 95% intervals.")),
      worstCase(report),
    ),
    curves.elements,
    card("trend", t("Over time"), trend(report.trend)),
    card("others", t("Other figures"), metrics(report.lines.filter((each) => !headline(each)))),
  ];
  const notes = report.notes.map((text) => note("info", told(text)));
  return [notes.length > 0 && h(".notes", notes), h(".cards", cards)];
}

function facts(report) {
  const {
    covered,
    alarms_per_hour: hourly,
    metrics: { false_alarms_per_hour: wrong },
  } = report;
  const rate = (value) => number(value, value < 10 ? 1 : 0);
  const list = [
    [t("Threshold"), [String(report.threshold), " ", standing(report.in_force)]],
    [t("Labelled"), t("{n} of {total}", { n: number(sum(report.labels)), total: number(report.captures) })],
    covered.start && [t("Labels cover"), `${when(covered.start)} – ${when(covered.end)}`],
    hourly !== null && [t("Alarms an hour"), rate(hourly)],
    wrong.value !== null && [
      t("False alarms an hour"),
      `${rate(wrong.value)} (${rate(wrong.low)}–${rate(wrong.high)})`,
    ],
  ];
  return h(
    "dl.rows",
    list.filter(Boolean).map(([name, value]) => h("div", h("dt", name), h("dd", value))),
  );
}

function worstCase({ worst_case: worst }) {
  const known = Object.entries(worst).filter(([, metric]) => metric.value !== null);
  const figures = known.map(([key, metric]) => `${HEADLINES[key]} ${percent(metric.value)}`).join(" · ");
  return known.length > 0 && h("p.hint", t("If every unsure capture is an error: {figures}", { figures }));
}

function trend(stretches) {
  if (!stretches.length) return h("p.hint", t("The trend appears once the log is long enough to compare its parts."));
  const at = (index) => (index + 0.5) / stretches.length;
  const chart = ([key, name]) => {
    const values = stretches.map((stretch) => stretch.metrics[key]);
    const spoken = values.map(({ value }) => (value === null ? t("not known yet") : percent(value))).join(", ");
    const top =
      key === "fpr" ? [0.02, 0.1, 0.2, 0.5, 1].find((limit) => values.every(({ high }) => !(high > limit))) : 1;
    const scaled = ({ value, low, high }) => ({ value: value && value / top, low: low / top, high: high / top });
    const drawn = plot(`${name}: ${spoken}`, { y: [0, 0.5, 1].map((place) => [place, percent(place * top)]) });
    const known = values.flatMap(({ value }, index) => (value === null ? [] : [[at(index), value / top]]));
    drawn.draw(
      line("curve", known),
      values.map((metric, index) => point({ value: at(index) }, scaled(metric))),
    );
    return h("figure", h("figcaption", name), drawn.element);
  };
  const ends = h("p.hint.ends", h("span", when(stretches[0].start)), h("span", when(stretches.at(-1).end)));
  return [Object.entries(HEADLINES).map(chart), ends];
}
