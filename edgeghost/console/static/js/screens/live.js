// Live: the picture, the score's trace, the two buttons for the moment, recent captures and health.

import { get, post } from "../api.js";
import { fill, h, refiller, sleep } from "../dom.js";
import { icon } from "../icons.js";
import { describe, target } from "../parts/banner.js";
import { askAbout, openCapture, tileRow } from "../parts/capture.js";
import { advisories } from "../parts/notices.js";
import { card, empty, prose, toast, toasts } from "../parts/overlays.js";
import { line, plot, shade } from "../parts/plot.js";
import { ring } from "../parts/viewer.js";
import { feedState, onStatus, refresh, site } from "../site.js";
import { bytes, number, score, t } from "../words.js";

const TRACE = 20;
const GAP = 2;

const scoring = () => ["watching", "reading"].includes(feedState());

export function live(signal) {
  refresh();
  const parts = [stage, trace, actions, recent, health].map((part) => part(signal));
  return [advisories(signal), h(".live", parts)];
}

function stage(signal) {
  const image = h("img", { alt: t("The camera's picture"), hidden: true });
  const [marker, cover] = [h(".marker"), h(".cover")];
  const tag = h("span.tag", { hidden: true }, t("Latest capture, not live"));
  const refill = refiller(cover);
  let frame = null;

  onStatus(signal, () => {
    const { feed, recent = [] } = site.status;
    const [, symbol, name, detail] = describe(feedState());
    const advice = ["idle", "ended"].includes(feedState())
      ? t("Start one with `edgeghost run`, or add a photo.")
      : detail;
    cover.hidden = scoring();
    refill([name, advice], () => [icon(symbol), h("strong", name), h("p", prose(advice))]);
    const stored = !feed.preview && recent.find((capture) => capture.pictures.peak)?.pictures.peak;
    tag.hidden = !stored || !scoring();
    if (stored && image.getAttribute("src") !== stored) Object.assign(image, { src: stored, hidden: false });
    if (!feed.preview) frame = null;
    if (!feed.preview || !scoring()) fill(marker);
  });

  // Asks for one frame at a time, and for none while the page can't be seen.
  async function nextFrame() {
    if (document.hidden || site.failure || !site.status.feed.preview || (frame !== null && !scoring())) return 0.3;
    const response = await fetch(`api/live/picture${frame === null ? "" : `?after=${frame}`}`, {
      signal: AbortSignal.timeout(3000),
    });
    if (response.status === 200) {
      const before = image.src;
      image.src = URL.createObjectURL(await response.blob());
      await image.decode().finally(() => URL.revokeObjectURL(before));
      image.hidden = false;
      frame = Number(response.headers.get("x-frame"));
      fill(
        marker,
        site.status.feed.score >= site.status.threshold && ring(image, JSON.parse(response.headers.get("x-where"))),
      );
    }
    return Number(response.headers.get("x-wait") ?? 1);
  }
  (async () => {
    while (!signal.aborted) await sleep(await nextFrame().catch(() => 1));
    URL.revokeObjectURL(image.src);
  })();

  return h(".stage", image, marker, tag, cover);
}

function trace(signal) {
  const chart = plot(t("The score over the last 20 seconds"), {
    y: [
      [0, "0"],
      [1, "1"],
    ],
  });
  const [value, limit] = [h("strong"), h("span.limit")];
  const element = h("section.card.trace", h("h2", t("Score"), value, limit), chart.element);
  onStatus(signal, () => {
    const { feed, threshold, trace: frames = [] } = site.status;
    const runs = [[]];
    frames.forEach(([age, height], index) => {
      if (index && frames[index - 1][0] - age > GAP && feed.rate > 1) runs.push([]);
      runs.at(-1).push([1 - age / TRACE, height]);
    });
    value.textContent = scoring() && feed.score !== null ? score(feed.score) : "–";
    limit.textContent = threshold === null ? "" : t("Threshold {value}", { value: threshold });
    const level =
      threshold !== null &&
      line("threshold", [
        [0, threshold],
        [1, threshold],
      ]);
    chart.draw(scoring() && [runs.map(shade), line("curve", ...runs)], level);
  });
  return element;
}

function actions(signal) {
  const about = async (alarm) => {
    const { run, frame } = site.status.feed;
    return (await get("live/moment", { run, frame, alarm })).captures;
  };
  const wrongAlarm = () =>
    askAbout(
      t("Wrong alarm: what was it?"),
      about(true),
      site.model.negative,
      empty("alarm", t("There has been no alarm lately")),
    );
  const missedOne = () =>
    askAbout(
      t("Missed one: which capture shows {target}?", { target: target() }),
      about(false),
      site.model.positive,
      empty("eye", t("Every recent capture raised an alarm")),
    );
  const togglePause = () => post("pause", { paused: feedState() !== "paused" }).then(() => refresh());

  const moments = [
    h("button.big", { onclick: wrongAlarm }, icon("wrong"), t("Wrong alarm")),
    h("button.big", { onclick: missedOne }, icon("eye"), t("Missed one")),
  ];
  const pause = h("button", { onclick: togglePause });
  const refill = refiller(pause);
  const file = h("input", { type: "file", accept: "image/*", hidden: true, onchange: () => upload(file) });
  onStatus(signal, () => {
    const paused = feedState() === "paused";
    for (const button of moments) button.disabled = Boolean(site.failure) || site.status.feed.frame === null;
    pause.disabled = !["watching", "paused", "lost"].includes(feedState());
    pause.classList.toggle("primary", paused);
    refill(paused, () => (paused ? [icon("play"), t("Resume")] : [icon("pause"), t("Pause")]));
  });
  return h(
    ".actions",
    moments,
    pause,
    h("button", { onclick: () => file.click() }, icon("photo"), t("Add photo")),
    file,
  );
}

async function upload(input) {
  const [photo] = input.files;
  const most = site.device.most_photo_bytes;
  if (!photo) return;
  input.value = "";
  if (photo.size > most)
    return toast(t("That photo is over the limit of {size}.", { size: bytes(most) }), { kind: "warning" });
  toast(t("Scoring…"), { kind: "wait", lasts: 0 });
  const capture = await post(`photos?${new URLSearchParams({ name: photo.name.slice(-200) })}`, photo, 120);
  await refresh();
  fill(toasts);
  openCapture(capture);
}

function recent(signal) {
  const [row, none] = [h(".strip"), h("p.hint", t("Captures appear here as they are logged."))];
  const show = tileRow(row);
  onStatus(signal, () => {
    if (!site.status.recent) return;
    const captures = site.status.recent.filter((capture) => capture.closed);
    none.hidden = captures.length > 0;
    show(captures);
  });
  return card("recent", t("Recent captures"), row, none);
}

function health(signal) {
  const list = h("dl");
  const refill = refiller(list);
  onStatus(signal, () => {
    const { rate, dropped, alarms, source } = site.status.feed;
    const { disk, battery, temperature } = site.device;
    const facts = [
      [t("Frames/s"), rate !== null && scoring() ? number(rate, rate < 10 ? 1 : 0) : "–"],
      dropped !== null && [t("Dropped"), number(dropped)],
      alarms !== null && [t("Alarms"), number(alarms)],
      [t("Disk free"), bytes(disk.free)],
      battery && [battery.charging ? t("Charging") : t("Battery"), `${battery.percent}%`],
      temperature !== null && [t("Temperature"), `${number(temperature)} °C`],
      source && [t("Source"), source, "long"],
    ].filter(Boolean);
    refill(facts, () => facts.map(([name, value, kind = ""]) => h(`.${kind}`, h("dt", name), h("dd", value))));
  });
  return card("health", t("Health"), list);
}
