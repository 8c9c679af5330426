// Settings of this browser. Those of the site are in its settings.toml.

import { h } from "../dom.js";
import { signal } from "../parts/banner.js";
import { sheet } from "../parts/overlays.js";
import { prefer, preference } from "../preferences.js";
import { site } from "../site.js";
import { LANGUAGES, t } from "../words.js";

export function openSettings() {
  const toggle = { off: t("Off"), on: t("On") };
  const sample = () => setTimeout(signal, 200, [880, 660, 880]);
  const model = site.model && t("Model {name} ({id})", site.model);
  sheet(t("Settings"), () => [
    choice("language", t("Language"), LANGUAGES, () => location.reload()),
    choice("theme", t("Theme"), { auto: t("Automatic"), light: t("Light"), dark: t("Dark") }),
    choice("sound", t("Alarm sound"), toggle, sample),
    navigator.vibrate && choice("vibration", t("Alarm vibration"), toggle, sample),
    h("p.hint", [`EdgeGhost ${site.device.version}`, model].filter(Boolean).join(" · ")),
  ]);
}

function choice(name, title, options, changed = () => {}) {
  const option = ([value, text]) => {
    const onchange = () => {
      prefer(name, value);
      changed();
    };
    return h("label", h("input", { type: "radio", name, checked: preference(name) === value, onchange }), text);
  };
  return h("fieldset", h("legend", title), h(".segments", Object.entries(options).map(option)));
}
