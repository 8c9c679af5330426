// The model in use, and learning a better one from the site's labels.

import { coalesced, get, post } from "../api.js";
import { fill, h, sleep } from "../dom.js";
import { icon } from "../icons.js";
import { card, note, prose, toast } from "../parts/overlays.js";
import { refresh, site } from "../site.js";
import { number, t, told } from "../words.js";

export function modelCard(signal) {
  const outcome = h(".outcome", { role: "status" });
  const bar = h("progress", { "aria-label": t("Learning…"), hidden: true });
  const learn = h("button", { onclick: () => post("adapt").then(follow) }, t("Learn from the labels"));
  const back =
    !site.model.first && h("button", { onclick: () => change("model/undo") }, icon("undo"), t("Switch back"));

  const follow = coalesced(async () => {
    fill(outcome);
    while (!signal.aborted) {
      const { running, done, total, result, error } = await get("adapt");
      learn.disabled = running;
      bar.hidden = !running;
      if (done < total) bar.value = done / total;
      else bar.removeAttribute("value");
      const news = result && result.model_id !== site.model.id && explain(result);
      if (!running) return fill(outcome, error && note("warning", told(error)), news);
      await sleep(0.3);
    }
  });

  follow();
  const hint = t(
    "When no threshold is good enough, learn a model for this site. Nothing changes until you switch to it.",
  );
  const name = h("p", h("strong", site.model.name), " ", h("span.hint", site.model.id));
  return card("model", t("Model"), name, h("p.hint", hint), bar, outcome, h(".buttons", learn, back));
}

async function change(path, body) {
  const model = await post(path, body);
  toast(t("The model is now {name}. It has figures of its own, and all labels are kept.", model));
  await refresh();
}

function explain({ model_id: model, summary, notes, held_out: test }) {
  const row = (name, key) =>
    h(
      "tr",
      h("th", { scope: "row" }, name),
      [test.old, test.new].map((each) => h("td", number(each[key], 1))),
    );
  const heads = [t("Old"), t("New")].map((name) => h("th", { scope: "col" }, name));
  return [
    h("p", prose(told(summary))),
    test &&
      h(
        "table",
        h("caption", t("On captures that it didn't learn from")),
        h("tr", h("td"), heads),
        row(t("Missed"), "misses"),
        row(t("False alarms"), "false_alarms"),
      ),
    notes.map((text) => h("p.hint", prose(told(text)))),
    model && h("button.primary", { onclick: () => change("model", { model }) }, t("Switch to the new model")),
  ];
}
