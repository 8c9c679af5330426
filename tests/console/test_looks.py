"""What every screen owes its reader: room for a gloved thumb, names, contrast, and their own language."""

import json
import re

import numpy as np
import pytest
from support.sites import fill

from edgeghost.console.app import STATIC
from edgeghost.field.drift import CHANGES, Drift
from edgeghost.field.review import next_captures

SCREENS = {"live": ".tile", "review": ".large img", "gallery": ".tile", "results": ".dot", "tune": ".advice p"}

FAULTS = """() => {
  const shown = (selector) => [...document.querySelectorAll(selector)].filter((each) => each.checkVisibility());
  const light = (colour) => {
    const [r, g, b] = colour.match(/[\\d.]+/g).map((level) => ((level / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return colour.endsWith(", 0)") || element.matches("code") ? behind(element.parentElement) : colour;
  };
  const faults = [];
  for (const control of shown("a, button, input, select")) {
    const { width, height } = control.getBoundingClientRect();
    const name = control.ariaLabel || control.labels?.[0]?.innerText || control.innerText;
    if (Math.min(width, height) < 47.5) faults.push(`${name} is ${width}×${height}`);
    if (!name) faults.push(`no name: ${control.outerHTML}`);
  }
  for (const element of shown("body *")) {
    if (![...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE)) continue;
    const [one, other] = [light(getComputedStyle(element).color), light(behind(element))];
    if (Math.max(one / other, other / one) < 5.5) faults.push(`faint: ${element.textContent}`);
  }
  for (const box of shown("html, main, .card")) {
    if (box.scrollWidth > box.clientWidth + 1) faults.push(`too wide: ${box.className}`);
  }
  return faults;
}"""


def review(site, count):
    """Label the head of the queue as a fair model's site would be."""
    random = np.random.default_rng(0)
    captures = [site.captures.get(capture) for capture in next_captures(site, count)]
    site.labels.add((each.id, "cat" if each.score + random.normal(0, 0.15) > 0.6 else "dog") for each in captures)


@pytest.fixture
def busy(site, classifier):
    fill(site, np.random.default_rng(0).random(300), model=classifier)


@pytest.mark.parametrize(
    ("size", "scheme", "locale"),
    [((480, 320), "dark", "en-GB"), ((390, 844), "light", "en-GB"), ((1366, 768), "dark", "zh-CN")],
)
def test_every_screen_fits_and_can_be_read_and_tapped(site, busy, served, visit, size, scheme, locale):
    review(site, 150)
    page = visit(served, size=size, color_scheme=scheme, locale=locale)
    for screen, ready in SCREENS.items():
        page.click(f"nav [href='#{screen}']")
        page.wait_for_selector(f".{screen} {ready}", state="attached")
        assert page.evaluate(FAULTS) == [], screen
        if screen == "review":
            assert page.evaluate(
                "({scrollHeight, clientHeight} = document.querySelector('main'), scrollHeight <= clientHeight)"
            )


def test_every_word_of_the_pages_has_its_chinese():
    used = {key for file in STATIC.rglob("*.js") for key in re.findall(r'\bt\(\s*"([^"]+)"', file.read_text("utf-8"))}
    locale = json.loads((STATIC / "locales" / "zh-Hans.json").read_text("utf-8"))
    assert locale["page"].keys() == used
    for english, chinese in (locale["page"] | locale["server"]).items():
        assert set(re.findall(r"{\w+}", english)) == set(re.findall(r"{\w+}", chinese)), english


def test_the_servers_sentences_have_their_chinese(site, busy, served, visit):
    goals = [
        ("fpr", 0.3),
        ("fpr", 0.001),
        ("recall", 0.99),
        ("precision", 0.8),
        ("false_alarms_per_hour", 9),
        ("cost", 5),
    ]
    sentences = {Drift(cause, since=7).message for cause in CHANGES}
    site.labels.add([(1, "unsure"), (2, "cat")])
    for count in 0, 30, 300:
        review(site, count)
        report = served.get("/api/report")
        sentences |= {*report["notes"], *(line[key] for line in report["lines"] for key in ("name", "sentence"))}
        for kind, value in goals:
            sentences |= set(served.post("/api/advice", goal={"kind": kind, "value": value})["sentences"])
    page = visit(served, locale="zh-CN")
    told = page.evaluate("async (all) => all.map((await import('./js/words.js')).told)", sorted(sentences))
    assert [sentence for sentence in told if re.search("[a-z]{3}", sentence)] == []
