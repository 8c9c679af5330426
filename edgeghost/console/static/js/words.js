// Translation and formatting. English is the key; a locale has the page's words, the server's, and class names.

import { preference } from "./preferences.js";

export const LANGUAGES = { en: "English", "zh-Hans": "简体中文" };

const language = preference("language") in LANGUAGES ? preference("language") : "en";
const locale = await (await fetch(`locales/${language}.json`)).json();
const PLACE = /\{(\w+)\}/g;
document.documentElement.lang = language;

// In the server's sentences {n1} is a number, {raw} is left alone, and any other place is translated in turn.
const patterns = Object.entries(locale.server)
  .map(([english, own]) => {
    const literal = english.replace(/[.*+?^$()|[\]\\]/g, "\\$&");
    const source = literal.replace(PLACE, (_, name) => `(?<${name}>${/^n\d*$/.test(name) ? "[-\\d.,e%]+" : ".+?"})`);
    return { match: new RegExp(`^${source}$`, "s"), own, length: english.replace(PLACE, "").length };
  })
  .sort((a, b) => b.length - a.length);

const lookUp = (table, key) => (Object.hasOwn(table, key) ? table[key] : key);

/** The page's own words. */
export function t(english, values = {}) {
  return lookUp(locale.page, english).replace(PLACE, (_, name) => values[name]);
}

/** A class name. */
export const named = (label) => lookUp(locale.names, label);

/** A sentence that the server wrote. One that the locale doesn't know stays in English. */
export function told(english) {
  for (const { match, own } of patterns) {
    const found = match.exec(english);
    if (found) return own.replace(PLACE, (_, name) => (name.startsWith("raw") ? String : told)(found.groups[name]));
  }
  return named(english);
}

export const number = (value, places = 0) => value.toLocaleString(language, { maximumFractionDigits: places });

/** Rounded down, so that a score never seems to reach a threshold that it is under. */
export const score = (value) => (Math.floor(value * 1000 + 1e-9) / 1000).toFixed(3);

/** It reads 0% or 100% only if it is. */
export const percent = (share) => `${number(100 * share, Math.min(share, 1 - share) < 0.001 ? 4 : 1)}%`;

export function bytes(count) {
  return count >= 1e9 ? `${number(count / 1e9, count < 1e10 ? 1 : 0)} GB` : `${number(count / 1e6)} MB`;
}

/** Seconds since 1970, or an ISO time. The date is left out if it is today's. */
export function when(time) {
  const moment = new Date(typeof time === "number" ? 1000 * time : time);
  const now = new Date();
  const date = {
    year: moment.getFullYear() === now.getFullYear() ? undefined : "numeric",
    month: "short",
    day: "numeric",
  };
  const parts = moment.toDateString() === now.toDateString() ? { second: "2-digit" } : date;
  return moment.toLocaleString(language, { hour: "2-digit", minute: "2-digit", hourCycle: "h23", ...parts });
}
