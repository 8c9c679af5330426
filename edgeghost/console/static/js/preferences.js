// What this browser remembers: language, theme, sound and vibration.

const DEFAULTS = {
  language: navigator.language.startsWith("zh") ? "zh-Hans" : "en",
  theme: "auto",
  sound: "off",
  vibration: "off",
};
const dark = matchMedia("(prefers-color-scheme: dark)");

export function preference(name) {
  return localStorage.getItem(name) ?? DEFAULTS[name];
}

export function prefer(name, value) {
  localStorage.setItem(name, value);
  applyTheme();
}

function applyTheme() {
  const theme = preference("theme");
  document.documentElement.dataset.theme = theme === "auto" ? (dark.matches ? "dark" : "light") : theme;
}

dark.addEventListener("change", applyTheme);
applyTheme();
