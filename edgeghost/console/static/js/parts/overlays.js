// Sheets, toasts, cards and empty states.

import { fill, h } from "../dom.js";
import { icon } from "../icons.js";
import { t } from "../words.js";

export const toasts = h(".toasts", { role: "status" });
let fading;

/** Text in which `this` is a command. */
export const prose = (text) => text.split("`").map((part, index) => (index % 2 ? h("code", part) : part));

/** A passing message. Without `lasts`, in seconds, it stays until the next one. */
export function toast(message, { kind = "check", undo, lasts = 8 } = {}) {
  const dismiss = () => fill(toasts);
  const undoButton = undo && h("button", { onclick: undo }, icon("undo"), t("Undo"));
  const closeButton = h("button", { onclick: dismiss, "aria-label": t("Close") }, icon("close"));
  fill(toasts, h(`.toast.${kind}`, icon(kind), h("span", prose(message)), undoButton, closeButton));
  clearTimeout(fading);
  if (lasts) fading = setTimeout(dismiss, 1000 * lasts);
}

/** A modal dialog. `content` gets a function that closes it, and a signal that fires when it does. */
export function sheet(title, content, kind = "") {
  const closed = new AbortController();
  const close = () => dialog.close();
  const heading = h("h2", { tabindex: -1, autofocus: true }, title);
  const dialog = h(
    `dialog.${kind}`,
    { "aria-label": title, onclick: (event) => event.target === dialog && close() },
    h(".heading", heading, h("button.plain", { onclick: close, "aria-label": t("Close") }, icon("close"))),
    h(".body", content(close, closed.signal)),
  );
  dialog.addEventListener("close", () => {
    closed.abort();
    dialog.remove();
  });
  document.body.append(dialog);
  dialog.showModal();
}

export function card(kind, title, ...content) {
  return h(`section.card.${kind}`, h("h2", title), content);
}

export function empty(symbol, title, advice, ...actions) {
  return h(".empty", icon(symbol), h("h2", title), advice && h("p", prose(advice)), actions);
}

export function note(symbol, text, action) {
  return h(`.note.${symbol}`, icon(symbol), h("p", prose(text)), action);
}

/** A control under its name. */
export function field(name, control) {
  return h("label.field", h("span", name), control);
}

/** `options` are pairs of a value and its name. */
export function select(attributes, options, chosen) {
  return h(
    "select",
    attributes,
    options.map(([value, name]) => h("option", { value, selected: value === chosen }, name)),
  );
}
