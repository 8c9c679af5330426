// What the page knows of the site, kept current by asking. A browser that falls behind simply asks less often.

import { get } from "./api.js";
import { sleep } from "./dom.js";

const PERIOD = 0.35;
const PATIENCE = 3;
const DEVICE_EVERY = 10_000;

/** Fires "status" after each attempt. `failure` is the error while the device doesn't answer. */
export const site = Object.assign(new EventTarget(), {
  status: null,
  model: null,
  device: null,
  failure: null,
  wantsLive: false,
});

let deviceRead = -Infinity;

export async function refresh({ device = false } = {}) {
  try {
    const status = await get("status", { live: site.wantsLive }, PATIENCE);
    if (site.status && status.site !== site.status.site) location.reload();
    if (status.model && status.model !== site.model?.id) site.model = await get("model");
    if (device || performance.now() - deviceRead > DEVICE_EVERY) {
      site.device = await get("device");
      site.device.behind = Date.now() / 1000 - site.device.time;
      deviceRead = performance.now();
    }
    Object.assign(site, { status, failure: null });
  } catch (error) {
    site.failure = error;
  }
  site.dispatchEvent(new Event("status"));
}

export async function keepCurrent() {
  for (;;) {
    await sleep(site.failure ? 1 : PERIOD);
    await refresh();
  }
}

/** Calls `show` now and after each status. */
export function onStatus(signal, show) {
  site.addEventListener("status", show, { signal });
  show();
}

/** Calls `load` now, when labels or the threshold change, after an outage, and now and then as captures arrive. */
export function onChange(signal, load, { capturesEvery = 10 } = {}) {
  let seen = {};
  onStatus(signal, () => {
    const { captures, ...rest } = site.status.changes;
    const key = site.failure ? null : JSON.stringify(rest);
    const due = captures !== seen.captures && performance.now() - seen.time > 1000 * capturesEvery;
    if (key === seen.key && !due) return;
    seen = { key, captures, time: performance.now() };
    if (key) load();
  });
}

/** The feed's state, or "offline" while nothing is known. */
export const feedState = () => (site.failure ? "offline" : site.status.feed.state);
