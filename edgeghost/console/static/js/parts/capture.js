// A capture as a tile, and the sheet that opens from it.

import { fill, h } from "../dom.js";
import { icon } from "../icons.js";
import { site } from "../site.js";
import { named, score, t, when } from "../words.js";
import { kindOf, labelCaptures, labelPad } from "./labels.js";
import { sheet } from "./overlays.js";
import { viewer } from "./viewer.js";

/** `fires` is whether to show it as an alarm: by default, whether it raised one. */
export function tile(capture, onclick, fires = capture.alarm) {
  const { peak } = capture.pictures;
  return h(
    "button.tile",
    { onclick, "data-capture": capture.capture },
    h(".thumbnail", peak ? h("img", { src: peak, alt: "", loading: "lazy" }) : icon("photo")),
    capture.label && h(`span.chip.${kindOf(capture.label)}`, named(capture.label)),
    h(".caption", scoreBadge(capture.score, fires), h("time", when(capture.time))),
    h("span.tick", icon("check")),
  );
}

export function scoreBadge(value, fires) {
  return h(`span.score.${fires ? "fires" : ""}`, fires && [icon("alarm"), h("span.unseen", t("Alarm"))], score(value));
}

/** Tiles that open their captures. Unchanged ones are kept, so that a tap in progress isn't lost. */
export function tileRow(element) {
  let tiles = new Map();
  return (captures, fires = (capture) => capture.alarm) => {
    const made = captures.map((capture) => {
      const key = JSON.stringify([capture, fires(capture)]);
      return [
        key,
        tiles.get(key) ?? tile(capture, () => openCapture(capture, { fires: fires(capture) }), fires(capture)),
      ];
    });
    tiles = new Map(made);
    const wanted = [...tiles.values()];
    for (const child of [...element.children]) if (!wanted.includes(child)) child.remove();
    wanted.forEach(
      (each, index) => element.children[index] === each || element.insertBefore(each, element.children[index] ?? null),
    );
  };
}

export function openCapture(capture, { saved, fires = capture.alarm } = {}) {
  const content = (close, signal) => {
    const give = (label) => {
      close();
      labelCaptures([capture], label, saved);
    };
    const remove = capture.label && h("button.plain", { onclick: () => give(null) }, t("Remove label"));
    const facts = h(
      "p",
      scoreBadge(capture.score, fires),
      h("time", when(capture.time)),
      h("span.source", capture.source),
    );
    return [
      viewer(capture).element,
      h(".facts", facts, remove),
      capture.model === site.model.id && labelPad(signal, give, { current: capture.label }),
    ];
  };
  sheet(t("Capture {id}", { id: capture.capture }), content, "wide");
}

/** Asks which of some captures is meant, and what it showed. `finding` resolves to them, likeliest first. */
export function askAbout(title, finding, labels, nothing) {
  const content = (close, signal) => {
    const [stage, row] = [
      h(".slot", h(".viewer")),
      h(".facts.strip", { role: "group", "aria-label": t("Which capture?") }),
    ];
    let chosen;
    const give = (label) => {
      if (!chosen) return;
      close();
      labelCaptures([chosen], label);
    };
    const pad = labelPad(signal, give, { labels });
    const choose = (capture) => {
      chosen = capture;
      fill(stage, viewer(capture).element);
      for (const each of row.children)
        each.setAttribute("aria-pressed", each.dataset.capture === String(capture.capture));
    };
    pad.inert = true;
    finding.then((captures) => {
      if (!captures.length) return fill(stage.parentNode, nothing);
      fill(
        row,
        captures.map((capture) => tile(capture, () => choose(capture))),
      );
      choose(captures[0]);
      pad.inert = false;
    });
    finding.catch(close);
    return [stage, row, pad];
  };
  sheet(title, content, "wide");
}
