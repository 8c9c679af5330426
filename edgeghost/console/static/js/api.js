// Calls to the console's JSON API.

import { t, told } from "./words.js";

/** `status` is 0 if no answer came. */
export class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export function get(path, query = {}, patience = 20) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  return call(`api/${path}?${new URLSearchParams(given)}`, {}, patience);
}

export function post(path, body = {}, patience = 20) {
  const json = !(body instanceof Blob);
  const headers = { "content-type": json ? "application/json" : "application/octet-stream" };
  return call(`api/${path}`, { method: "POST", headers, body: json ? JSON.stringify(body) : body }, patience);
}

/** Wraps `work` so that it runs once at a time, and once more if it was asked for meanwhile. */
export function coalesced(work) {
  let running = false;
  let again = false;
  return async () => {
    again = true;
    if (running) return;
    running = true;
    try {
      while (again) {
        again = false;
        await work();
      }
    } finally {
      running = false;
    }
  };
}

async function call(url, options, patience) {
  let response, result;
  try {
    response = await fetch(url, { ...options, signal: AbortSignal.timeout(1000 * patience) });
    result = await response.json();
  } catch {
    throw new ApiError(0, t("The device doesn't answer."));
  }
  if (!response.ok) throw new ApiError(response.status, told(result.error));
  return result;
}
