// The goal that a threshold is chosen for, and the server's advice on it.

import { coalesced, post } from "../api.js";
import { h, refiller } from "../dom.js";
import { icon } from "../icons.js";
import { HEADLINES } from "../parts/figures.js";
import { card, field, note, prose, select } from "../parts/overlays.js";
import { onChange, site } from "../site.js";
import { named, number, percent, t, told } from "../words.js";

// For each kind: its name, the name of its number, what that is multiplied by for showing, and a value to start from.
const KINDS = {
  fpr: [t("Few false alarms"), t("False positive rate, at most (%)"), 100, 0.05],
  recall: [t("Few misses"), t("Recall, at least (%)"), 100, 0.9],
  precision: [t("Alarms that are right"), t("Precision, at least (%)"), 100, 0.9],
  false_alarms_per_hour: [t("Few false alarms an hour"), t("False alarms an hour, at most"), 1, 5],
  cost: [t("The least cost"), t("False alarms that one miss is worth"), 1, 5],
};

const share = ({ value }) => (value === null ? "–" : percent(value));

export function goalName({ kind, value, among }) {
  const n = number(value * KINDS[kind][2], 4);
  const name = {
    fpr: t("False positive rate ≤ {n}%", { n }),
    recall: t("Recall ≥ {n}%", { n }),
    precision: t("Precision ≥ {n}%", { n }),
    false_alarms_per_hour: t("False alarms an hour ≤ {n}", { n }),
    cost: t("Least cost at {n} : 1", { n }),
  }[kind];
  return among ? `${name} (${named(among)})` : name;
}

/** `start` sets the first goal. `apply` gets a request's body, and `show` a threshold to try. */
export function goalCard(signal, { apply, show }) {
  const kind = select(
    { onchange: () => choose({ kind: kind.value, value: KINDS[kind.value][3] }) },
    Object.entries(KINDS).map(([key, [name]]) => [key, name]),
  );
  const amount = h("input", { type: "number", min: 0, step: "any", inputmode: "decimal", required: true });
  const among = select({}, [["", t("All")], ...site.model.negative.map((label) => [label, named(label)])]);
  const [amountField, amongField] = [field("", amount), field(t("Among"), among)];
  const answer = h(".advice", { role: "status" });
  const refill = refiller(answer);
  let started = false;
  let chosen = false; // Only a goal that a person chose steers the review queue.

  function choose(goal) {
    const [, name, scale] = KINDS[goal.kind];
    [kind.value, amount.value, among.value] = [
      goal.kind,
      Number((goal.value * scale).toPrecision(8)),
      goal.among ?? "",
    ];
    amount.max = scale === 100 ? 100 : "";
    amountField.firstChild.textContent = name;
    amongField.hidden = goal.kind !== "fpr";
  }

  const ask = coalesced(async () => {
    if (!started) return;
    if (!amount.validity.valid) return refill(null, () => note("warning", amount.validationMessage));
    const goal = {
      kind: kind.value,
      value: Number((amount.value / KINDS[kind.value][2]).toPrecision(8)),
      among: among.value || null,
    };
    const pursue = chosen;
    chosen = false;
    try {
      const advice = await post("advice", { goal, pursue });
      refill([advice.sentences, Object.values(advice.metrics).map(share)], () => explain(advice));
    } catch (error) {
      refill(error.message, () => note("warning", error.message));
    }
  });

  function explain({ goal, threshold, status, sentences, metrics, may_apply: sound }) {
    const verdict = { certified: t("Certified"), least_cost: t("Estimate"), unreachable: t("Out of reach") }[status];
    const words = { value: threshold };
    const pursue = () => post("advice", { goal, pursue: true });
    return [
      h(
        ".now",
        threshold !== null && h("strong", String(threshold)),
        h(
          `span.chip.${status === "certified" ? "good" : ""}`,
          status === "certified" && icon("shield"),
          verdict ?? (threshold === null ? t("Needs more labels") : t("Only a guess")),
        ),
      ),
      threshold !== null &&
        h(
          "dl",
          Object.entries(HEADLINES).map(([key, name]) => h("div", h("dt", name), h("dd", share(metrics[key])))),
        ),
      sentences.map((sentence) => h("p", prose(told(sentence)))),
      h(
        ".buttons",
        sound && h("button.primary", { onclick: () => apply({ goal }) }, t("Apply {value}", words)),
        !sound &&
          status !== "unreachable" &&
          h("a.button.primary", { href: "#review", onclick: pursue }, t("Review more")),
        threshold !== null && h("button", { onclick: () => show(threshold) }, t("Try it")),
        threshold !== null &&
          !sound &&
          h("button", { onclick: () => apply({ goal, uncertified: true }) }, t("Apply the guess")),
      ),
    ];
  }

  const onchange = () => {
    chosen = true;
    ask();
  };
  const form = h(
    "form",
    { onchange, onsubmit: (event) => event.preventDefault() },
    field(t("Goal"), kind),
    amountField,
    amongField,
  );
  const start = (goal) => {
    if (started) return;
    started = true;
    if (goal) choose(goal);
    ask();
  };
  choose({ kind: "fpr", value: KINDS.fpr[3] });
  onChange(signal, ask);
  return { element: card("goal", t("Advice"), form, answer), start };
}
