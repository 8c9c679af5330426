// The matrix, the metrics and the curves, as the server gives them. Results and Tune share these.

import { h } from "../dom.js";
import { icon } from "../icons.js";
import { number, t, told } from "../words.js";
import { target } from "./banner.js";
import { card } from "./overlays.js";
import { line, PERCENTS, plot, point, shade } from "./plot.js";

export const OUTCOMES = { tp: t("Found"), fn: t("Missed"), fp: t("False alarms"), tn: t("Left alone") };

export const HEADLINES = { recall: t("Recall"), fpr: t("False positive rate"), precision: t("Precision") };

/** Whether the threshold in force is certified. */
export function standing({ certified, lapsed }) {
  if (certified) return h("span.chip.good", icon("shield"), t("Certified"));
  return h("span.chip", lapsed ? t("No longer certified") : t("Not certified"));
}

/** The counted matrix with the estimate for the whole log beneath. A cell opens its pictures. */
export function matrix({ confusion, estimated, threshold }) {
  const cell = (key) => {
    const right = key[0] === "t";
    const whole = estimated && estimated[key] !== confusion[key] && number(estimated[key], estimated[key] < 10 ? 1 : 0);
    return h(
      "td",
      h(
        `a.${right ? "right" : "wrong"}`,
        { href: `#gallery?outcome=${key}&threshold=${threshold}`, "data-cell": key },
        h("span", icon(right ? "check" : "close"), OUTCOMES[key]),
        h("strong", number(confusion[key])),
        whole && h("small", t("≈ {n} in all", { n: whole })),
      ),
    );
  };
  const row = (name, ...cells) => h("tr", h("th", { scope: "row" }, h("span", name)), cells.map(cell));
  return h(
    "table.matrix",
    h("tr", h("td"), h("th", { scope: "col" }, t("Alarm")), h("th", { scope: "col" }, t("No alarm"))),
    row(target(), "tp", "fn"),
    row(t("not {target}", { target: target() }), "fp", "tn"),
  );
}

/** Each metric with its interval, as figures and as a bar; and, unless `brief`, as a sentence. */
export function metrics(lines, { brief = false } = {}) {
  const entry = ({ key, name, metric, value, interval, sentence, part }) =>
    h(
      `li.${part ? "part" : ""}`,
      { "data-metric": key },
      h("span.name", told(name)),
      metric.value === null
        ? h("span.unknown", t("not known yet"))
        : [h("span.range", told(interval)), h("strong", value), bar(metric)],
      (!brief || metric.value === null) && h("p", told(sentence)),
    );
  return h("ul.metrics", lines.map(entry));
}

function bar({ value, low = value, high = value }) {
  return h(".bar", { "--value": value, "--low": low, "--high": high, "aria-hidden": "true" });
}

/** The ROC and PR cards. `draw` takes the curves, and the metrics that place the point on them. */
export function curveCards() {
  const axes = (xTitle, yTitle) => ({ x: PERCENTS, y: PERCENTS, xTitle, yTitle });
  const roc = plot(t("ROC curve"), axes(t("False positive rate"), t("Recall")));
  const pr = plot(t("Precision–recall curve"), axes(t("Recall"), t("Precision")));
  const captions = [h("p.hint"), h("p.hint")];
  const draw = (curves, { recall, fpr, precision }) => {
    const lacking = t("The curve appears once alarms and quiet captures have both been reviewed.");
    captions[0].textContent = curves
      ? t("Nearer the top left is better. The dot is the threshold; the cross, its 95% intervals.")
      : lacking;
    captions[1].textContent = curves
      ? t("Nearer the top right is better. It sinks where positives are rarer.")
      : lacking;
    // Precision holds from one level of recall back to the one before.
    const steps = curves?.pr.flatMap(([x, y], index) => [
      [curves.pr[index - 1]?.[0] ?? x, y],
      [x, y],
    ]);
    roc.draw(
      line("chance", [
        [0, 0],
        [1, 1],
      ]),
      curves && [shade(curves.roc), line("curve", curves.roc), point(fpr, recall)],
    );
    pr.draw(curves && [shade(steps), line("curve", steps), point(recall, precision)]);
  };
  const elements = [
    card("roc", t("ROC curve"), roc.element, captions[0]),
    card("pr", t("Precision–recall curve"), pr.element, captions[1]),
  ];
  return { elements, draw };
}
