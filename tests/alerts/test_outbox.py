import time

import pytest
from support.programs import wait_for
from support.receivers import dispatching, ids, post

from edgeghost.alerts import courier
from edgeghost.site.journal import Journal
from edgeghost.site.outbox import Letter, Outbox


def waiting(site, run=99):
    return ids(letter.alarm for letter in Outbox(site, run).adopt(["webhook"]))


def test_alarms_wait_for_the_next_run_and_arrive_once(site, hook):
    hook.status = 503
    with dispatching(site, webhook_url=hook.url) as dispatch:
        post(dispatch, "a", "b")
    hook.status = 200
    for run in (2, 3):
        with dispatching(site, run=run, webhook_url=hook.url) as dispatch:
            post(dispatch, f"run {run}")
    assert ids(hook.alarms) == ["a", "b", "run 2", "run 3"]
    assert waiting(site) == []


def test_the_oldest_are_given_up_at_the_bound(site, hook, monkeypatch):
    monkeypatch.setattr(courier, "MOST_WAITING", 3)
    hook.status = 503
    with dispatching(site, webhook_url=hook.url) as dispatch:
        post(dispatch, *"abcde")
    assert (waiting(site), dispatch.couriers["webhook"].lost) == (["c", "d", "e"], 2)


def test_a_living_run_keeps_its_own_alarms(site):
    journal = Journal(site, "camera 0", live=True)
    Outbox(site, journal.run).update(add=[Letter("webhook", {"id": "a"}), Letter("mqtt", {"id": "b"})], remove=[])
    assert waiting(site) == []
    journal.finish()
    assert waiting(site) == ["a"]


@pytest.mark.parametrize("fault", ["unwritable", "damaged"])
def test_alarms_go_out_whatever_the_disk_does_and_are_saved_when_it_is_back(site, hook, fault):
    path = site.path / "outbox.db"
    path.mkdir() if fault == "unwritable" else path.write_bytes(b"not a database" * 100)
    with dispatching(site, webhook_url=hook.url) as dispatch:
        post(dispatch, "a")
        assert ids(wait_for(lambda: hook.alarms)) == ["a"]
        assert ("Delete it" in dispatch.problem()) == (fault == "damaged")
        hook.status = 503
        post(dispatch, "b")
        path.rmdir() if fault == "unwritable" else path.unlink()
    assert waiting(site) == ["b"]


@pytest.mark.parametrize("jump", [-1e9, 1e9])
def test_setting_the_clock_changes_no_age(jump):
    assert Letter("webhook", {}, raised=time.time() + jump).age() == pytest.approx(0, abs=5)


def test_after_a_restart_the_age_is_a_lower_bound_and_the_alarm_is_late():
    uptime = Letter("webhook", {}).uptime
    clock_went_back = courier.message(Letter("webhook", {}, raised=time.time() + 1e9, boot="earlier"))
    assert clock_went_back == {"age": pytest.approx(uptime, abs=5), "age_is_exact": False, "late": True}
    assert Letter("webhook", {}, raised=time.time() - 1e9, boot="earlier").age() == pytest.approx(1e9, abs=5)
