import inspect
import json
import re
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.console import red_jpeg
from support.programs import wait_for
from support.sites import GREY, START

from edgeghost.console.app import ENDPOINTS


@pytest.fixture
def labelled(site, scores):
    """Cats from 0.6 up, and a missed one at the bottom; dogs between."""
    site.labels.add((capture, "cat" if score > 0.6 or capture == 1 else "dog") for capture, score in scores.items())


def ids(answer):
    return [each["capture"] for each in answer["captures"]]


def test_the_queue_is_the_command_lines_and_hides_the_models_answer(scores, served, cli):
    queue = served.get("/api/queue", count=5)
    assert ids(queue) == [each["capture"] for each in cli("label", "next", "-n", 5, "--json").json]
    assert not {"score", "alarm", "where"} & queue["captures"][0].keys()
    assert served.client.get(queue["captures"][0]["pictures"]["peak"]).content == GREY


def test_two_reviewers_get_different_captures_while_there_are_enough(scores, served):
    first, second = (ids(served.get("/api/queue", count=15, reviewer=name)) for name in "ab")
    assert first + second == ids(served.get("/api/queue", count=30))
    assert ids(served.get("/api/queue", count=15, reviewer="a")) == first
    assert len(ids(served.get("/api/queue", count=15, reviewer="c"))) == 15


def test_a_skipped_capture_leaves_the_head_of_the_queue(scores, served):
    (first,) = ids(served.get("/api/queue", count=1))
    served.post("/api/skips", capture=first)
    assert first not in ids(served.get("/api/queue"))


def test_a_request_sent_again_is_stored_once_and_undoes_nothing(site, scores, served):
    saved = served.post("/api/labels", labels=[{"capture": 3, "label": "Cat"}], request="a")
    assert (saved["captures"][0]["label"], saved["captures"][0]["score"]) == ("cat", scores[3])
    served.post("/api/labels", labels=[{"capture": 3, "label": None}], request="b")
    served.post("/api/labels", labels=[{"capture": 3, "label": "Cat"}], request="a")
    assert [(each.label, each.author) for each in site.labels.history()] == [("cat", "console"), (None, "console")]


def test_bad_labels_store_nothing(site, scores, served):
    good = {"capture": 1, "label": "cat"}
    for body, status, message in [
        ({"labels": [good, {"capture": 2, "label": "cta"}]}, 400, "Did you mean 'cat'"),
        ({"labels": [good, {"capture": 999, "label": "cat"}]}, 400, "no capture 999"),
        ({"labels": [{"capture": True, "label": "cat"}]}, 400, "labels.0.capture"),
        ({"labels": [{"capture": 1}]}, 400, "labels.0.label"),
        ({"labels": [good], "site": "another"}, 409, "another site"),
    ]:
        answer = served.client.post("/api/labels", json=body)
        assert answer.status_code == status
        assert message in answer.json()["error"]
    assert site.labels.history() == []


def test_the_gallery_filters_and_pages(site, labelled, served):
    site.labels.add([(2, None), (40, "unsure")])
    for query, expected in [
        ({"outcome": "tp"}, range(25, 40)),
        ({"outcome": "fn"}, [1]),
        ({"outcome": "fp"}, range(21, 25)),
        ({"outcome": "tn"}, range(3, 21)),
        ({"outcome": "fp", "threshold": 0.55}, [23, 24]),
        ({"outcome": "flips", "threshold": 0.45}, [19, 20]),
        ({"outcome": "quiet", "label": "CAT"}, [1]),
        ({"labelled": False}, [2]),
        ({"min_score": 0.1, "max_score": 0.15}, [5, 6]),
        ({"since": START + 3, "until": START + 6}, [2, 3]),
    ]:
        assert ids(served.get("/api/captures", **query)) == list(expected)[::-1], query
    first = served.get("/api/captures", count=30)
    rest = served.get("/api/captures", count=30, before=first["before"])
    assert (ids(first) + ids(rest), rest["before"], rest["total"]) == (list(range(40, 0, -1)), None, 40)


def test_the_report_is_the_command_lines(labelled, served, cli):
    report = served.get("/api/report")
    assert cli("report", "--json").json.items() <= report.items()
    assert report["confusion"] == {"tp": 16, "fn": 1, "fp": 4, "tn": 19}
    assert report["curves"]["roc"][0] == [0, 0]
    assert [0, round(16 / 17, 4)] in report["curves"]["roc"]


def test_a_preview_agrees_with_the_report_and_changes_nothing(site, labelled, served):
    preview, report = (served.get(path, threshold=0.6) for path in ("/api/threshold/preview", "/api/report"))
    assert preview["confusion"] == report["confusion"] == {"tp": 16, "fn": 1, "fp": 0, "tn": 23}
    assert preview["metrics"].items() <= report["metrics"].items()
    assert ids(preview["flips"]) == [24, 23, 22, 21]
    assert served.get("/api/threshold")["history"] == []


def test_advice_is_applied_with_its_goal_and_can_be_undone(labelled, served, cli):
    goal = {"kind": "fpr", "value": 0.3}
    advice = served.post("/api/advice", goal=goal)
    assert (advice["threshold"], advice["certified"]) == (cli("tune", "--fpr", 0.3, "--json").json["threshold"], True)
    now = served.post("/api/threshold", goal=goal)
    assert (now["threshold"], now["certified"], now["can_undo"]) == (advice["threshold"], True, True)
    before = served.post("/api/threshold/undo")
    assert (before["threshold"], before["certified"], before["can_undo"]) == (0.5, False, False)


def test_a_guess_is_applied_only_on_purpose(labelled, served):
    goal = {"kind": "fpr", "value": 0.01}
    assert served.client.post("/api/threshold", json={"goal": goal}).status_code == 400
    assert served.get("/api/threshold")["history"] == []
    now = served.post("/api/threshold", goal=goal, uncertified=True)
    assert now["threshold"] > 0.58
    assert not now["certified"]


def test_an_uploaded_photo_is_one_capture_however_often_it_is_sent(site, scores, served):
    first, again = (served.client.post("/api/photos?name=<b>.jpg", content=red_jpeg(204)).json() for _ in range(2))
    assert first == again
    assert (first["source"], first["alarm"]) == ("upload: <b>.jpg", True)
    assert first["score"] == pytest.approx(0.8, abs=0.02)
    assert len(site.log()) == len(scores) + 1

    runs = site.runs.all()
    for broken in b"", b"text", red_jpeg(9)[:300]:
        assert served.client.post("/api/photos", content=broken).status_code == 400
    assert site.runs.all() == runs


def test_the_site_takes_its_time_from_a_phone(site, served):
    served.post("/api/clock", time=2_000_000_000)
    assert site.clock.now() == pytest.approx(2_000_000_000, abs=60)
    assert served.get("/api/device")["time"] == pytest.approx(2_000_000_000, abs=60)
    assert served.client.post("/api/clock", json={"time": 5}).status_code == 400


def test_a_foreign_model_cannot_be_adapted_and_a_request_cannot_name_a_file(scores, served, classifier):
    served.post("/api/adapt")
    assert "can't be adapted" in wait_for(lambda: served.get("/api/adapt")["error"])
    refused = served.client.post("/api/model", json={"model": str(classifier.path)})
    assert "This site has no model" in refused.json()["error"]


def test_a_site_with_nothing_scored_says_so(served):
    assert served.get("/api/status")["model"] is None
    for path in "/api/queue", "/api/report", "/api/captures":
        assert "Nothing has been scored" in served.client.get(path).json()["error"]


def test_the_manual_lists_every_route():
    manual = (Path(__file__).parents[2] / "docs" / "http-api.md").read_text(encoding="utf-8")
    assert set(re.findall(r"`(GET|POST) (/\S+)`", manual)) == {(each.method, each.path) for each in ENDPOINTS}


WORDS = st.sampled_from(["cat", "dog", "fpr", "recall", "cost", "false_alarms_per_hour", "tp", "flips", "\ud800", "\0"])
NUMBERS = st.sampled_from([0, 1, 7, -1, 0.5, 1e308, 2**63, 10**400, float("nan"), float("inf")])
PLAIN = st.none() | st.booleans() | NUMBERS | WORDS | st.text(max_size=5)
VALUES = st.one_of(
    PLAIN,
    st.fixed_dictionaries({"kind": WORDS, "value": NUMBERS}, optional={"among": PLAIN}),
    st.lists(st.fixed_dictionaries({"capture": NUMBERS, "label": PLAIN}), max_size=2),
)


@settings(max_examples=400, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(data=st.data())
def test_any_request_gets_a_result_or_a_clear_error(labelled, served, data):
    endpoint = data.draw(st.sampled_from([each for each in ENDPOINTS if each.path != "/api/live/moment"]))
    names = st.sampled_from([*inspect.signature(endpoint.function).parameters])
    fields = data.draw(st.dictionaries(names, VALUES, max_size=3))
    path = endpoint.path.format(capture=data.draw(NUMBERS), kind="peak")
    if endpoint.method == "GET":
        answer = served.client.get(path, params={name: json.dumps(value).strip('"') for name, value in fields.items()})
    else:
        answer = served.client.post(
            path, content=data.draw(st.sampled_from([json.dumps(fields)] * 8 + ["[" * 999, "1"]))
        )
    assert answer.status_code in (200, 204) or (answer.status_code in (400, 404, 409) and answer.json()["error"])
