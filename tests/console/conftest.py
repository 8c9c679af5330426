import numpy as np
import pytest
from support.console import feeding, serving
from support.models import redness_model
from support.programs import need
from support.sites import fill

from edgeghost.model import Classifier


@pytest.fixture(scope="session")
def classifier(tmp_path_factory):
    return Classifier.load(redness_model(tmp_path_factory.mktemp("model") / "redness.onnx"))


@pytest.fixture
def scores(site, classifier):
    """By capture, for a site of 40 whose scores rise evenly."""
    values = (np.arange(40) + 0.5) / 40
    return dict(zip(fill(site, values, model=classifier), values.tolist(), strict=True))


@pytest.fixture
def served(site_path):
    """The console alone."""
    with serving(site_path) as console:
        yield console


@pytest.fixture
def live(site_path, classifier):
    """The console beside a feed."""
    with feeding(site_path, classifier) as (lamp, monitor), serving(site_path, monitor, lamp) as console:
        yield console


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    chromium = need("chromium")
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-background-networking"])


@pytest.fixture
def visit(browser):
    """Open a screen. No script may fail, and nothing may be asked of another host."""
    contexts, faults = [], []

    def open_page(console, screen="", *, size=(390, 844), **options):
        viewport = {"width": size[0], "height": size[1]}
        contexts.append(browser.new_context(viewport=viewport, **{"locale": "en-GB"} | options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda request: console.url in request.url or faults.append(request.url))
        page.goto(console.url + screen)
        page.wait_for_selector("nav")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults
