// Troubles that need a person. Urgent ones show on every screen, and the rest on Live.

import { post } from "../api.js";
import { h, refiller } from "../dom.js";
import { outbox, waitingLabels } from "../outbox.js";
import { onStatus, refresh, site } from "../site.js";
import { bytes, number, t, told } from "../words.js";
import { note, toast } from "./overlays.js";

const CLOCK_SLACK = 600;
const LOW_BATTERY = 15;
const HOT = 80;

export function notices() {
  const element = h(".notices", { role: "status" });
  const refill = refiller(element);
  const show = () => {
    const unsent = { n: number(waitingLabels().length), reason: outbox.failure?.message };
    const { log_problem: failing, alarm_problem: reason } = site.status.feed;
    const texts = [
      failing && told(failing),
      reason && t("Alarms aren't reaching their receiver. {reason}", { reason }),
      outbox.failure && t("Labels not saved yet: {n}. They are kept here and will be sent again. {reason}", unsent),
    ].filter(Boolean);
    refill(texts, () => texts.map((text) => note("warning", text)));
  };
  onStatus(undefined, show);
  outbox.addEventListener("change", show);
  return element;
}

export function advisories(signal) {
  const element = h(".advisories", { role: "status" });
  const refill = refiller(element);
  onStatus(signal, () => {
    const { battery, temperature, undervoltage, disk, clock_ok: clockOk, behind } = site.device;
    const { drift } = site.status.feed;
    const wrongClock = !clockOk || Math.abs(behind) > CLOCK_SLACK;
    const texts = [
      disk.low && t("The disk is nearly full: {size} left.", { size: bytes(disk.free) }),
      battery && !battery.charging && battery.percent <= LOW_BATTERY && t("The battery is low."),
      temperature >= HOT && t("The device is hot, and may slow down."),
      undervoltage && t("The power supply is too weak."),
    ].filter(Boolean);
    refill([texts, drift, wrongClock], () => [
      drift && note("warning", told(drift), h("a.button", { href: "#review" }, t("Review"))),
      wrongClock &&
        note(
          "wait",
          t("The device's clock disagrees with this one."),
          h("button", { onclick: setClock }, t("Use this time")),
        ),
      texts.map((text) => note("warning", text)),
    ]);
  });
  return element;
}

async function setClock() {
  await post("clock", { time: Date.now() / 1000 });
  await refresh({ device: true });
  toast(t("The device now uses this time."));
}
