// A capture's pictures: one large, which zooms, and the other beside it.

import { fill, h, svg } from "../dom.js";
import { icon } from "../icons.js";
import { t } from "../words.js";
import { empty } from "./overlays.js";

const ZOOM = 2.5;

/** A ring on where the model looked. It lies over a picture that is fitted into the same box. */
export function ring(image, where) {
  if (!where || !image.naturalWidth) return null;
  const [width, height] = [image.naturalWidth, image.naturalHeight];
  const circle = { cx: where[0] * width, cy: where[1] * height, r: 0.14 * Math.min(width, height) };
  const box = { viewBox: `0 0 ${width} ${height}`, "aria-hidden": "true" };
  return svg("svg.ring", box, svg("circle.edge", circle), svg("circle", circle));
}

/** Its pictures start loading at once. `ready` resolves when they can be shown, to whether they all came. */
export function viewer(capture) {
  const element = h(".viewer");
  const frames = Object.entries(capture.pictures).map(([kind, src], index) => {
    const alt = t("Capture {id}, frame {n}", { id: capture.capture, n: index + 1 });
    const image = h("img", { src, alt, draggable: "false" });
    const frame = h(".frame", image);
    if (kind === "peak" && capture.label) image.onload = () => fill(frame, image, ring(image, capture.where));
    return frame;
  });
  if (!frames.length) {
    fill(element, empty("photo", t("No picture"), t("It was removed to make room, or never saved.")));
    return { element, ready: Promise.resolve(false), zoom() {}, swap() {} };
  }

  const large = h(".large", {
    onclick: (event) => dragged || zoom(event),
    onpointermove: drag,
    onpointerdown: () => (dragged = false),
  });
  const zoomButton = h(
    "button.zoom",
    { onclick: () => zoom(), "aria-label": t("Zoom"), "aria-pressed": "false" },
    icon("zoom"),
  );
  const small = frames.length > 1 && h("button.small", { onclick: swap, "aria-label": t("Show the other frame") });
  let dragged = false;

  function zoom(event) {
    const box = large.getBoundingClientRect();
    const [x, y] = event ? [event.clientX - box.left, event.clientY - box.top] : [box.width / 2, box.height / 2];
    const zoomed = large.classList.toggle("zoomed");
    large.style.setProperty("--zoom", zoomed ? ZOOM : 1);
    large.scrollTo(x * (ZOOM - 1), y * (ZOOM - 1));
    zoomButton.setAttribute("aria-pressed", zoomed);
  }

  // A finger scrolls by itself; a mouse has to be taught.
  function drag(event) {
    if (event.pointerType !== "mouse" || !event.buttons || !large.classList.contains("zoomed")) return;
    large.scrollBy(-event.movementX, -event.movementY);
    dragged ||= Math.abs(event.movementX) + Math.abs(event.movementY) > 1;
  }

  function swap() {
    frames.reverse();
    place();
  }

  function place() {
    fill(large, frames[0]);
    if (small) fill(small, frames[1]);
  }

  place();
  fill(element, large, small, zoomButton).classList.toggle("pair", Boolean(small));
  const loaded = Promise.all(frames.map((frame) => frame.firstChild.decode()));
  return {
    element,
    ready: loaded.then(
      () => true,
      () => false,
    ),
    zoom,
    swap,
  };
}
