import re

import numpy as np
from playwright.sync_api import expect
from support.console import red_jpeg, serving
from support.models import FLOAT, describe, node, save_model, tensor
from support.programs import wait_for
from support.sites import NamedModel, fill

from edgeghost.classes import Classes
from edgeghost.console.address import pairing_token
from edgeghost.model import Classifier
from edgeghost.monitor.upload import add_photo
from edgeghost.picture import encode_jpeg


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def in_review(page):
    """The capture on the screen, once it can be labelled."""
    expect(page.locator(".review .pad:not(.waiting)")).to_be_visible()
    return int(page.locator(".review").get_attribute("data-capture"))


def cells(page):
    return page.locator(".matrix strong")


def test_label_twenty_undo_one_and_retune_the_running_feed(site, scores, live, visit):
    page, watcher = visit(live, "#review"), visit(live, "#results", size=(1366, 768))
    expect(watcher.get_by_text("No labels yet")).to_be_visible()
    given = []
    for turn in range(20):
        capture = in_review(page)
        given.append((capture, "cat" if scores.get(capture, 0) > 0.3 else "dog"))
        if turn % 2:
            page.keyboard.press(given[-1][1][0])
        else:
            button(page, given[-1][1]).click()

    def matrix():
        pairs = [(label, scores.get(capture, 0) >= 0.5) for capture, label in given]
        return [str(pairs.count((label, fires))) for label in ("cat", "dog") for fires in (True, False)]

    expect(cells(watcher)).to_have_text(matrix())
    button(page, "Undo").click()
    assert in_review(page) == given.pop()[0]
    expect(cells(watcher)).to_have_text(matrix())
    assert {capture: label for capture, label in site.labels.standing().items() if label} == dict(given)

    watcher.locator("[data-cell=fn]").click()
    expect(watcher.locator(".tiles .tile")).to_have_count(int(matrix()[1]))

    live.lamp.red = 102
    page.get_by_role("link", name="Tune").click()
    page.get_by_role("slider").fill("0.3")
    expect(page.locator("[data-cell=fn] strong")).to_have_text("0")
    expect(page.locator(".flipped")).to_contain_text("would raise an alarm")
    assert live.monitor.status.alarms == 0
    button(page, "Apply").click()
    expect(page.get_by_role("alert")).to_contain_text("ALARM: cat")
    assert live.monitor.status.threshold == 0.3
    button(page, "Go back").click()
    wait_for(lambda: live.monitor.status.threshold == 0.5)


def test_a_dropped_connection_loses_no_label_and_doubles_none(site, scores, served, visit):
    page = visit(served, "#review")

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    page.route("**/api/labels", lose_the_answer)
    page.on("dialog", lambda dialog: dialog.accept())
    given = []
    for label in "cat", "dog", "neither":
        given.append((in_review(page), label))
        button(page, label).click()
    expect(page.get_by_text("Labels not saved yet: 3")).to_be_visible()
    assert "Saved" not in page.inner_text(".outcome")

    page.reload()
    expect(page.get_by_text("Labels not saved yet: 3")).to_be_visible()
    assert in_review(page) not in dict(given)
    page.unroute_all(behavior="wait")
    expect(page.get_by_text("Labels not saved yet")).to_be_hidden()
    assert [(entry.capture, entry.label) for entry in site.labels.history()] == given


def test_the_live_screen(site, live, visit):
    page = visit(live, size=(480, 320))
    banner = page.get_by_role("alert")
    expect(page.get_by_role("img", name="The camera's picture")).to_be_visible()
    wait_for(lambda: live.monitor.status.frames > 45)
    live.lamp.red = 230
    expect(banner).to_contain_text("ALARM")
    expect(page.locator(".stage .ring")).to_be_attached()
    for name, label, alarm in ("Wrong alarm", "dog", True), ("Missed one", "cat", False):
        button(page, name).click()
        button(page, label).click()
        expect(page.locator(".toast")).to_contain_text(f"Saved: {label}")
        assert site.captures.get(site.labels.history()[-1].capture).alarm == alarm

    button(page, "Pause").click()
    expect(banner).to_contain_text("Paused")
    button(page, "Resume").click()
    live.lamp.unplugged = True
    expect(banner).to_contain_text("Feed lost")
    page.route("**/api/status*", lambda route: route.abort())
    expect(banner).to_contain_text("No connection")


def test_a_paired_phone_adds_a_photo_and_sets_the_clock(site, site_path, scores, visit):
    site.clock.set(86_400)
    with serving(site_path, lan=True) as console:
        page = visit(console, f"?token={pairing_token(site_path)}")
        assert page.url == console.url
        expect(page.get_by_role("alert")).to_contain_text("No feed running")
        button(page, "Use this time").click()
        expect(button(page, "Use this time")).to_be_hidden()
        assert abs(site.clock.correction()) < 60

        photo = {"name": "<img src=x>.jpg", "mimeType": "image/jpeg", "buffer": red_jpeg(250)}
        page.locator("[type=file]").set_input_files(photo)
        expect(page.get_by_role("dialog")).to_contain_text("upload: <img src=x>.jpg")
        page.keyboard.press("c")
        expect(page.locator(".toast")).to_contain_text("Saved: cat")
        assert site.labels.standing() == {len(scores) + 1: "cat"}


def test_the_gallery_labels_many_at_once_and_takes_it_back(site, scores, served, visit):
    site.labels.add([(40, "dog")])
    page = visit(served, "#gallery")
    page.get_by_label("Lowest score").fill("0.9")
    page.keyboard.press("Tab")
    expect(page.locator(".tiles .tile")).to_have_count(4)
    for name in "Select", "Select all", "cat":
        button(page, name).click()
    expect(page.locator(".tiles .chip")).to_have_text(["cat"] * 4)
    button(page, "Undo").click()
    expect(page.locator(".tiles .chip")).to_have_text(["dog"])
    assert site.labels.standing() == {37: None, 38: None, 39: None, 40: "dog"}


def test_a_thousand_classes_whose_names_stay_text(site, served, visit):
    names = ("<b>dent</b>", "constructor", *(f"part {number}" for number in range(998)))
    fill(site, [0.2, 0.8, 0.9], model=NamedModel(classes=Classes(names, names[:1])))
    page = visit(served, "#review")
    first = in_review(page)
    expect(page.locator(".pad span")).to_have_text(["<b>dent</b>", "neither", "unsure", "Other…"])
    button(page, "Other…").click()
    page.get_by_role("searchbox").fill("constr")
    button(page, "constructor").click()
    expect(page.locator(".outcome")).to_contain_text("Saved: constructor")
    assert site.labels.standing() == {first: "constructor"}
    page.get_by_role("link", name="Results").click()
    expect(page.locator(".matrix")).to_contain_text(re.compile("not <b>dent</b>"))
    assert page.locator("b").count() == 0


def test_learning_from_the_labels_then_switching_and_back(site, served, visit, tmp_path):
    nodes = [
        node("ReduceMean", ["input"], ["colour"], axes=[2, 3], keepdims=0),
        node("Gemm", ["colour", "weights", "bias"], ["logits"]),
        node("Softmax", ["logits"], ["output"]),
    ]
    ports = [tensor("input", FLOAT, [1, 3, 8, 8])], [tensor("output", FLOAT, [1, 2])]
    red_is_cat = {"weights": np.float32([[6, 0], [0, 0], [0, 0]]), "bias": np.float32([-3, 0])}
    path = save_model(tmp_path / "red.onnx", nodes, *ports, red_is_cat)
    old, random = Classifier.load(describe(path)), np.random.default_rng(0)
    for colour in random.integers(40, 215, (60, 3)):
        pixels = (colour + random.integers(-40, 40, (8, 8, 1))).astype(np.uint8).repeat(8, 0).repeat(8, 1)
        site.labels.add([(add_photo(site, old, encode_jpeg(pixels)).id, "cat" if colour[1] > 128 else "dog")])
    page = visit(served, "#tune")
    button(page, "Learn from the labels").click()
    expect(page.locator(".model")).to_contain_text("There is a new model")
    assert site.models.active_id() == old.id
    button(page, "Switch to the new model").click()
    expect(page.locator(".toast")).to_contain_text("The model is now red-adapted")
    assert site.models.active_id() != old.id
    button(page, "Switch back").click()
    expect(button(page, "Switch back")).to_be_hidden()
    assert site.models.active_id() == old.id
