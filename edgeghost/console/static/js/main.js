// The frame around the screens, and the choice of screen from the address.

import { ApiError, get } from "./api.js";
import { fill, h, sleep } from "./dom.js";
import { icon } from "./icons.js";
import { resumeOutbox } from "./outbox.js";
import { banner } from "./parts/banner.js";
import { notices } from "./parts/notices.js";
import { empty, toast, toasts } from "./parts/overlays.js";
import { gallery } from "./screens/gallery.js";
import { live } from "./screens/live.js";
import { results } from "./screens/results.js";
import { review } from "./screens/review.js";
import { openSettings } from "./screens/settings.js";
import { tune } from "./screens/tune.js";
import { keepCurrent, refresh, site } from "./site.js";
import { t } from "./words.js";

const SCREENS = {
  live: [t("Live"), live],
  review: [t("Review"), review],
  gallery: [t("Gallery"), gallery],
  results: [t("Results"), results],
  tune: [t("Tune"), tune],
};

const main = h("main", { tabindex: -1 });
const links = Object.entries(SCREENS).map(([name, [title]]) =>
  h("a", { href: `#${name}` }, icon(name), h("span", title)),
);
let leaving = new AbortController();
let model;

function place() {
  const [name, query] = location.hash.slice(1).split("?");
  return [Object.hasOwn(SCREENS, name) ? name : "live", new URLSearchParams(query)];
}

function show() {
  const [name, query] = place();
  const [title, screen] = SCREENS[name];
  leaving.abort();
  leaving = new AbortController();
  model = site.model?.id;
  site.wantsLive = name === "live";
  document.title = `${title} · EdgeGhost`;
  for (const link of links) link.setAttribute("aria-current", link.hash === `#${name}` ? "page" : "false");
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  const content = model || name === "live" ? screen(leaving.signal, query) : nothingScored();
  fill(main, h("h1.unseen", title), content).scrollTo(0, 0);
}

function nothingScored() {
  const advice = t("Start a feed with `edgeghost run`, or add a photo from the Live screen.");
  return empty("live", t("Nothing has been scored yet"), advice, h("a.button", { href: "#live" }, t("Go to Live")));
}

addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof ApiError)) return;
  event.preventDefault();
  toast(event.reason.message, { kind: "warning" });
});

site.wantsLive = place()[0] === "live";
for (await refresh(); !site.status; await refresh()) {
  fill(document.body, empty("warning", t("No connection"), site.failure.message));
  await sleep(1);
}
fill(
  document.body,
  h(".brand", h("img", { src: "logo.svg", alt: "" }), h("span", "EdgeGhost")),
  h("header", banner(), notices()),
  h("nav", { "aria-label": t("Screens") }, links),
  h(
    "button.preferences",
    { onclick: openSettings, "aria-label": t("Settings") },
    icon("settings"),
    h("span", t("Settings")),
  ),
  main,
  toasts,
);
addEventListener("hashchange", () => {
  show();
  main.focus();
});
site.addEventListener("status", () => site.model?.id !== model && show());
resumeOutbox();
show();
keepCurrent();
// The first report reads the whole log, so have that done before anyone waits for it.
if (site.model) sleep(0.5).then(() => get("report"));
