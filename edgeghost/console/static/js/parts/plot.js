// Draws points that the server worked out. Both axes run from 0 to 1; the labels are HTML, so they never stretch.

import { fill, h, svg } from "../dom.js";

export const PERCENTS = [0, 0.25, 0.5, 0.75, 1].map((at) => [at, `${100 * at}%`]);

/** `x` and `y` are ticks, as pairs of a place and its text. `draw` takes marks, and replaces those before. */
export function plot(name, { x = [], y = [], xTitle, yTitle }) {
  const marks = svg("g");
  const grid = line(
    "grid",
    ...y.map(([at]) => [
      [0, at],
      [1, at],
    ]),
    ...x.map(([at]) => [
      [at, 0],
      [at, 1],
    ]),
  );
  const area = svg("svg", { viewBox: "0 0 1000 1000", preserveAspectRatio: "none" }, grid, marks);
  const ticks = (axis, list) =>
    h(
      `.ticks.${axis}`,
      list.map(([at, text]) => h("span", { "--at": at }, text)),
    );
  const element = h(
    ".plot",
    { role: "img", "aria-label": name },
    yTitle && h(".title.y", yTitle),
    ticks("y", y),
    h(".area", area),
    x.length > 0 && ticks("x", x),
    xTitle && h(".title.x", xTitle),
  );
  return { element, draw: (...drawn) => fill(marks, drawn) };
}

/** One path through each list of points. */
export function line(kind, ...runs) {
  const place = ([x, y]) => `${(1000 * x).toFixed(2)} ${(1000 * (1 - y)).toFixed(2)}`;
  return svg(`path.${kind}`, {
    d: runs
      .filter((run) => run.length)
      .map((run) => `M${run.map(place).join("L")}`)
      .join(""),
  });
}

/** The space between a line and the bottom. */
export function shade(points) {
  return points.length > 0 && line("shade", [[points[0][0], 0], ...points, [points.at(-1)[0], 0]]);
}

/** A point, with a cross for the intervals of whichever coordinates have them. */
export function point(x, y) {
  if (x.value === null || y.value === null) return null;
  const across = [
    [x.low ?? x.value, y.value],
    [x.high ?? x.value, y.value],
  ];
  const up = [
    [x.value, y.low ?? y.value],
    [x.value, y.high ?? y.value],
  ];
  const dot = [
    [x.value, y.value],
    [x.value + 1e-5, y.value],
  ];
  return [line("interval", across, up), line("dot.halo", dot), line("dot", dot)];
}
