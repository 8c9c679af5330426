// Gallery: captures by label, outcome, score and time, to look at or to label many at once.

import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { icon } from "../icons.js";
import { openCapture, tile } from "../parts/capture.js";
import { OUTCOMES } from "../parts/figures.js";
import { keptLabels, labelCaptures, labelPad } from "../parts/labels.js";
import { empty, field, select } from "../parts/overlays.js";
import { site } from "../site.js";
import { named, number, t } from "../words.js";

const PAGE = 24;

export function gallery(signal, query) {
  const captures = new Map();
  const chosen = new Set();
  let choosing = false;
  let next = null;
  let asked = 0;

  const form = filters(query, () => load());
  const [grid, total] = [h(".tiles"), h("span.total", { role: "status" })];
  const more = h("button.more", { onclick: () => load(next), hidden: true }, t("Show more"));
  const all = h("button", { onclick: chooseAll }, t("Select all"));
  const mode = h("button", { onclick: () => setChoosing(!choosing) });
  const count = h("span", { role: "status" });
  const bulk = h(".bulk", count, labelPad(signal, labelChosen));

  async function load(before) {
    const own = ++asked;
    const { age, label, ...rest } = Object.fromEntries(query);
    const since = age && Date.now() / 1000 - site.device.behind - age;
    const labels = { any: { labelled: true }, none: { labelled: false } }[label] ?? { label: label?.slice(1) };
    const page = await get("captures", { ...rest, ...labels, since, before, count: PAGE });
    if (own !== asked) return;
    if (!before) for (const each of [captures, chosen]) each.clear();
    for (const capture of page.captures) captures.set(capture.capture, capture);
    next = page.before;
    more.hidden = !next;
    total.textContent = t("Captures: {n}", { n: number(page.total) });
    if (query.has("threshold")) total.append(" · ", t("Threshold {value}", { value: query.get("threshold") }));
    if (!before) fill(grid, !page.total && nothing());
    grid.append(...page.captures.map(tileOf));
    mark();
  }

  function tileOf(capture) {
    const fires = capture.score >= (query.get("threshold") ?? site.status.threshold);
    const tapped = () => {
      if (!choosing) return openCapture(capture, { saved: update, fires });
      if (!chosen.delete(capture.capture)) chosen.add(capture.capture);
      mark();
    };
    return tile(capture, tapped, fires);
  }

  function update(saved) {
    for (const capture of saved.filter((each) => captures.has(each.capture))) {
      captures.set(capture.capture, capture);
      grid.querySelector(`[data-capture="${capture.capture}"]`).replaceWith(tileOf(capture));
    }
    mark();
  }

  function mark() {
    for (const each of grid.querySelectorAll(".tile")) {
      if (choosing) each.setAttribute("aria-pressed", chosen.has(Number(each.dataset.capture)));
      else each.removeAttribute("aria-pressed");
    }
    fill(mode, icon(choosing ? "close" : "check"), choosing ? t("Done") : t("Select"));
    mode.disabled = !captures.size;
    all.hidden = !choosing;
    bulk.hidden = !chosen.size;
    count.textContent = t("Label {n} as", { n: number(chosen.size) });
  }

  function setChoosing(on) {
    choosing = on;
    chosen.clear();
    mark();
  }

  function chooseAll() {
    for (const id of captures.keys()) chosen.add(id);
    mark();
  }

  function labelChosen(label) {
    labelCaptures(
      [...chosen].map((id) => captures.get(id)),
      label,
      update,
    );
    setChoosing(false);
  }

  function nothing() {
    if (![...query.keys()].length)
      return empty("gallery", t("No captures yet"), t("Captures appear here as they are logged."), keptLabels());
    const clear = () => {
      history.replaceState(null, "", "#gallery");
      dispatchEvent(new Event("hashchange"));
    };
    return empty(
      "gallery",
      t("No capture fits these filters"),
      "",
      h("button", { onclick: clear }, t("Clear the filters")),
    );
  }

  mark();
  load();
  return h(".gallery", form, h(".toolbar", total, all, mode), grid, more, bulk);
}

/** The filters live in the address, so that a link or a reload keeps them. A label there starts with "=". */
function filters(query, changed) {
  const menu = (title, name, options) => field(title, select({ name }, [["", t("All")], ...options], query.get(name)));
  const bound = (name, title, placeholder) =>
    h("input", {
      name,
      type: "number",
      min: 0,
      max: 1,
      step: "any",
      inputmode: "decimal",
      placeholder,
      value: query.get(name),
      "aria-label": title,
    });
  const onchange = ({ target: { name, value } }) => {
    if (value) query.set(name, value);
    else query.delete(name);
    history.replaceState(null, "", `#gallery?${query}`);
    changed();
  };
  const labels = site.model.labels.map((label) => [`=${label}`, named(label)]);
  const flips = query.has("threshold") ? [["flips", t("Would flip")]] : [];
  return h(
    "form.filters",
    { onchange, onsubmit: (event) => event.preventDefault() },
    menu(t("Label"), "label", [["none", t("Unlabelled")], ["any", t("Labelled")], ...labels]),
    menu(t("Outcome"), "outcome", [
      ["alarm", t("Alarm")],
      ["quiet", t("No alarm")],
      ...Object.entries(OUTCOMES),
      ...flips,
    ]),
    h(
      ".field",
      h("span", t("Score")),
      h(".between", bound("min_score", t("Lowest score"), "0"), "–", bound("max_score", t("Highest score"), "1")),
    ),
    menu(t("Time"), "age", [
      ["600", t("Last 10 minutes")],
      ["3600", t("Last hour")],
      ["86400", t("Last 24 hours")],
      ["604800", t("Last 7 days")],
    ]),
  );
}
