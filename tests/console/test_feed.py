import time

import pytest
from support.console import feeding, serving
from support.programs import wait_for

from edgeghost.console import preview
from edgeghost.monitor import observer
from edgeghost.sources.photos import open_photo


@pytest.fixture(params=["beside the feed", "apart from it"])
def either(request, site_path, classifier):
    """Apart, the console knows only what the feed logs, as when another process runs it."""
    with feeding(site_path, classifier) as (lamp, monitor):
        given = monitor if request.param == "beside the feed" else None
        with serving(site_path, given, lamp) as console:
            console.monitor = monitor
            yield console


def test_alarms_pauses_and_a_lost_feed_are_never_quiet(either):
    either.wait_for_feed(state="watching", alarming=False, score=pytest.approx(20 / 255))
    either.lamp.red = 230
    either.wait_for_feed(state="watching", alarming=True)
    assert either.get("/api/status", live=True)["trace"][-1] == [0, 0.902]

    either.post("/api/pause", paused=True)
    either.wait_for_feed(state="paused", alarming=False, score=None)
    either.post("/api/pause", paused=False)
    either.wait_for_feed(state="watching")

    either.lamp.unplugged = True
    either.wait_for_feed(state="lost", problem="The lamp is unplugged.", score=None)


def test_a_run_that_hangs_has_stalled(either, monkeypatch):
    wait_for(lambda: either.monitor.site.scores.recent(either.monitor.status.run, 1))
    monkeypatch.setattr(observer, "STALLED", 0.3)
    with monkeypatch.context() as patch:
        patch.setattr(either.monitor, "_tick", lambda: None)
        either.wait_for_feed(state="stalled", score=None)
        wait_for(lambda: observer.Observer(either.monitor.site).look().state == "stalled", 5)  # At first sight.


def test_with_no_run_the_feed_is_idle_and_cannot_be_paused(scores, served):
    served.wait_for_feed(state="idle", score=None)
    assert "No live feed" in served.client.post("/api/pause", json={"paused": True}).json()["error"]
    assert served.client.get("/api/live/picture").status_code == 204


def test_frames_are_encoded_only_when_asked_for_and_are_shared(live, monkeypatch):
    encode, encoded = preview.encode_jpeg, []
    monkeypatch.setattr(preview, "encode_jpeg", lambda *given, **named: encoded.append(1) or encode(*given, **named))
    monkeypatch.setattr(preview, "PERIOD", 60)
    wait_for(lambda: live.get("/api/status", live=True)["feed"]["frame"] > 5)
    assert not encoded

    first = live.client.get("/api/live/picture")
    time.sleep(0.1)
    assert live.client.get("/api/live/picture").content == first.content
    assert live.client.get("/api/live/picture", params={"after": first.headers["x-frame"]}).status_code == 204
    assert (len(encoded), open_photo(first.content).size) == (1, (160, 90))


def test_a_moment_finds_the_capture_that_was_in_view_even_before_it_is_logged(live, site):
    wait_for(lambda: live.monitor.status.frames > 45)
    live.lamp.red = 230
    feed = live.wait_for_feed(alarming=True)
    at = {"run": feed["run"], "frame": feed["frame"]}
    (alarm,), (quiet,) = (live.get("/api/live/moment", **at, alarm=each)["captures"] for each in (True, False))
    assert (alarm["score"], quiet["score"]) == pytest.approx((230 / 255, 20 / 255))
    assert alarm["pictures"]
    assert not alarm["closed"]
    assert live.get("/api/live/moment", run=feed["run"], frame=3, alarm=True)["captures"] == []
