// Building elements. Text always goes in as text nodes, so no name or message can become markup.

const SVG = "http://www.w3.org/2000/svg";

/** h("button.primary", {onclick}, "Save"). Attributes and children that are null or false are left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElement(tag || "div"), classes, rest);
}

export function svg(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElementNS(SVG, tag), classes, rest);
}

export function fill(element, ...children) {
  element.replaceChildren(...present(children));
  return element;
}

/** Returns a function that fills an element only when its key has changed, which keeps focus and spares readers. */
export function refiller(element) {
  let shown;
  return (key, children) => {
    const next = JSON.stringify(key);
    if (next !== shown) fill(element, children());
    shown = next;
  };
}

/** Calls `act` with each plain key press that isn't meant for a field, or for a dialog above `root`. */
export function onKey(root, signal, act) {
  const listener = (event) => {
    const dialog = [...document.querySelectorAll("dialog[open]")].at(-1);
    if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || !root.isConnected) return;
    if (event.target.matches("input, select") || (dialog && !dialog.contains(root))) return;
    if (act(event.key.toLowerCase())) event.preventDefault();
  };
  document.addEventListener("keydown", listener, { signal });
}

export const sleep = (seconds) => new Promise((wake) => setTimeout(wake, 1000 * seconds));

function build(element, classes, rest) {
  element.classList.add(...classes.filter(Boolean));
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (value == null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(rest));
  return element;
}

function present(children) {
  return children.flat(Infinity).filter((child) => child != null && child !== false && child !== "");
}
