// Labels on their way to the device. Each waits in the browser's storage until the device has it on disk, and
// carries a name of its own, so that sending it twice stores it once.

import { post } from "./api.js";
import { sleep } from "./dom.js";
import { site } from "./site.js";

const RETRY = 1;
const PATIENCE = 8;

/** Fires "change". `failure` is why the oldest entry is still waiting. */
export const outbox = Object.assign(new EventTarget(), { entries: [], failure: null });

const prefix = () => `outbox ${site.status.site} `;

export const randomName = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);

/** Resolves to the labelled captures once they are saved. It rejects only if they never can be. */
export function saveLabels(labels) {
  const turn = Math.max(Date.now(), (outbox.entries.at(-1)?.turn ?? 0) + 1);
  const entry = { request: randomName(), turn, labels };
  localStorage.setItem(prefix() + entry.request, JSON.stringify(entry));
  return enqueue(entry);
}

/** Sends what an earlier page left unsent. */
export function resumeOutbox() {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefix()));
  const left = keys.map((key) => JSON.parse(localStorage.getItem(key)));
  left.sort((a, b) => a.turn - b.turn).forEach(enqueue);
}

export const waitingLabels = () => outbox.entries.flatMap((entry) => entry.labels);

function enqueue(entry) {
  return new Promise((resolve, reject) => {
    if (outbox.entries.push({ ...entry, resolve, reject }) === 1) drain();
    outbox.dispatchEvent(new Event("change"));
  });
}

// One at a time and in order, or an undo could overtake the label that it takes back.
async function drain() {
  while (outbox.entries.length) {
    const { request, labels, resolve, reject } = outbox.entries[0];
    outbox.failure = null;
    try {
      resolve((await post("labels", { labels, request, site: site.status.site }, PATIENCE)).captures);
    } catch (error) {
      if ([400, 413].includes(error.status)) reject(error);
      else outbox.failure = error;
    }
    if (!outbox.failure) {
      localStorage.removeItem(prefix() + request);
      outbox.entries.shift();
    }
    outbox.dispatchEvent(new Event("change"));
    if (outbox.failure) await sleep(RETRY);
  }
}

addEventListener("beforeunload", (event) => outbox.failure && event.preventDefault());
