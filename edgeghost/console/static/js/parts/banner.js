// The feed's state across the top of every screen, and the alarm's sound and vibration.

import { h, refiller } from "../dom.js";
import { icon } from "../icons.js";
import { preference } from "../preferences.js";
import { feedState, onStatus, site } from "../site.js";
import { named, t, told } from "../words.js";

const HOLD = 1500; // An alarm that came and went between two looks is still shown this long.
let audio;

export const target = () => site.model.positive.map(named).join(t(" or "));

/** A state as its tone, icon, name and detail. Only a feed that is being scored is ever calm. */
export function describe(state) {
  const { feed } = site.status;
  return {
    alarm: () => ["alarm", "alarm", t("ALARM: {target}", { target: target() }), t("in the feed, now")],
    watching: () => ["calm", "eye", t("Watching"), t("for {target}", { target: target() })],
    reading: () => ["calm", "eye", t("Scoring a file"), t("for {target}", { target: target() })],
    paused: () => ["trouble", "pause", t("Paused"), t("Nothing is being scored.")],
    lost: () => ["trouble", "warning", t("Feed lost"), told(feed.problem ?? "")],
    stalled: () => ["trouble", "warning", t("Feed stalled"), t("No new scores are coming.")],
    offline: () => ["trouble", "warning", t("No connection"), site.failure.message],
    ended: () => ["off", "stop", t("Feed ended"), t("Nothing is being watched.")],
    idle: () => ["off", "stop", t("No feed running"), t("Nothing is being watched.")],
  }[state]();
}

export function banner() {
  const element = h(".banner", { role: "alert" });
  const refill = refiller(element);
  let before = site.status.feed;
  let raised = -Infinity;
  onStatus(undefined, () => {
    const { feed } = site.status;
    const watching = ["watching", "reading"].includes(feedState());
    if (watching && (feed.alarms === null ? feed.alarming && !before.alarming : feed.alarms > before.alarms)) {
      raised = performance.now();
      signal([880, 660, 880]);
    }
    before = feed;
    const state = watching && (feed.alarming || performance.now() - raised < HOLD) ? "alarm" : feedState();
    const [tone, symbol, name, detail] = describe(state);
    if (["lost", "stalled", "offline"].includes(state) && document.body.dataset.tone !== tone) signal([330, 220]);
    document.body.dataset.tone = tone;
    refill([name, detail], () => [icon(symbol), h("strong", name), h("span", detail)]);
  });
  return element;
}

/** A beep at each pitch, and a buzz, if this browser asked for them. */
export function signal(pitches) {
  if (preference("vibration") === "on") navigator.vibrate?.(pitches.flatMap(() => [200, 80]));
  if (preference("sound") !== "on") return;
  audio ??= new AudioContext();
  if (audio.state !== "running") return void audio.resume();
  pitches.forEach((frequency, index) => {
    const beep = new OscillatorNode(audio, { type: "triangle", frequency });
    beep.connect(audio.destination);
    beep.start(audio.currentTime + 0.22 * index);
    beep.stop(audio.currentTime + 0.22 * index + 0.18);
  });
}

// A browser plays nothing until the page has been touched.
addEventListener("click", () => preference("sound") === "on" && (audio ??= new AudioContext()).resume());
