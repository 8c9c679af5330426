// Line icons on a grid of 24. Each stands beside words, or in a button that has a name.

import { svg } from "./dom.js";

const CIRCLE = "M12 3a9 9 0 1 0 0 18a9 9 0 0 0 0-18";
const BELL = "M4 17h16l-2-3v-4a6 6 0 0 0-12 0v4zM10 20.5h4";
const EYE = "M2 12q4-7 10-7t10 7q-4 7-10 7t-10-7M12 9a3 3 0 1 0 0 6a3 3 0 0 0 0-6";

const PATHS = {
  live: "M3 7h12v10H3zM15 11l6-3.5v9L15 13",
  review: "M3 4h8l10 10-7 7L3 11zM7.5 8.5h.01",
  gallery: "M4 4h6v6H4zM14 4h6v6h-6zM4 14h6v6H4zM14 14h6v6h-6z",
  results: "M4 4v16h16M8 16q1-9 12-10",
  tune: "M3 7h18M3 17h18M15 3.5v7M9 13.5v7",
  settings: "M12 2.5l8 4.7v9.6l-8 4.7-8-4.7V7.2zM12 9a3 3 0 1 0 0 6a3 3 0 0 0 0-6",
  alarm: BELL,
  wrong: `${BELL}M3 3l18 18`,
  eye: EYE,
  warning: "M12 3.5L22 20H2zM12 10v4M12 17h.01",
  info: `${CIRCLE}M12 11v5M12 8h.01`,
  stop: `${CIRCLE}M9 9h6v6H9z`,
  pause: "M8 5v14M16 5v14",
  play: "M7 4l13 8-13 8z",
  photo: "M3 7h4l2-3h6l2 3h4v13H3zM12 9.5a3.5 3.5 0 1 0 0 7a3.5 3.5 0 0 0 0-7",
  check: "M4 12.5l5 5L20 6.5",
  close: "M5 5l14 14M19 5L5 19",
  undo: "M8 4L3 9l5 5M3 9h12a5.5 5.5 0 0 1 0 11h-4",
  skip: "M5 5l10 7-10 7zM19 5v14",
  zoom: "M10 3a7 7 0 1 0 0 14a7 7 0 0 0 0-14M15 15l6 6M7 10h6M10 7v6",
  wait: `${CIRCLE}M12 7v5l3 2`,
  shield: "M12 3l8 3v6q0 6-8 9q-8-3-8-9V6zM8.5 12l2.5 2.5 4.5-5",
  plus: "M5 12h14M12 5v14",
  minus: "M5 12h14",
};

export function icon(name) {
  return svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));
}
