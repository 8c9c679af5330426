import os
import shlex

import psutil
import pytest
from support.programs import wait_for
from support.receivers import dispatching, ids, post, recorder

from edgeghost.alerts.choice import choose_receivers
from edgeghost.errors import InputError
from edgeghost.settings import Settings
from edgeghost.site.outbox import Letter, Outbox


def test_the_alarm_is_json_on_standard_input_and_no_shell_sees_anything(site, tmp_path, capfd):
    command, seen = recorder(tmp_path / "seen", then="print('noise')")
    trap = f"$(touch {tmp_path}/x)"
    with dispatching(site, alarm_command=f"{command} ; $HOME * 'two words'") as dispatch:
        dispatch.post({"id": "a", "source": trap})
    (alarm,) = seen()
    assert (alarm["source"], alarm["arguments"]) == (trap, [";", "$HOME", "*", "two words"])
    assert not (tmp_path / "x").exists()
    assert capfd.readouterr().out == ""


def test_the_command_inherits_no_secret(site, tmp_path, monkeypatch):
    for name in ("MQTT_URL", "MQTT_PASSWORD", "WEBHOOK_URL", "WEBHOOK_TOKEN", "SOURCE"):
        monkeypatch.setenv(f"EDGEGHOST_{name}", "secret")
    command, seen = recorder(tmp_path / "seen")
    with dispatching(site, alarm_command=command) as dispatch:
        post(dispatch, "a")
    assert [name for name in seen()[0]["environment"] if name.startswith("EDGEGHOST")] == ["EDGEGHOST_SITE"]


def test_a_failing_command_is_tried_again_until_the_alarm_is_too_old(site, tmp_path):
    command, seen = recorder(tmp_path / "seen", then="sys.exit(3)")
    with dispatching(site, alarm_command=command, alarm_command_max_age=1) as dispatch:
        post(dispatch, "a")
        wait_for(lambda: dispatch.couriers["command"].lost)
        assert "ended with status 3" in dispatch.problem()
    assert len(seen()) > 1


@pytest.mark.parametrize(("max_age", "expected"), [(60, ["new"]), (0, ["hour", "restart", "new"])])
def test_a_door_opens_for_no_old_alarm_unless_asked_to(site, tmp_path, max_age, expected):
    now = Letter("command", {})
    old = [Letter("command", {"id": "hour"}, uptime=now.uptime - 3600), Letter("command", {"id": "restart"}, boot="x")]
    Outbox(site, 1).update(add=old, remove=[])
    command, seen = recorder(tmp_path / "seen")
    with dispatching(site, alarm_command=command, alarm_command_max_age=max_age) as dispatch:
        post(dispatch, "new")
    assert ids(seen()) == expected
    assert [alarm["late"] for alarm in seen()] == [name != "new" for name in expected]


def test_a_hanging_command_is_ended_with_its_children(site, tmp_path):
    command = shlex.join(["sh", "-c", f"sleep 60 & echo $! >> {tmp_path}/children; wait"])
    with dispatching(site, alarm_command=command, alarm_command_timeout=0.3) as dispatch:
        post(dispatch, "a")
        assert "took more than 0.3 s" in wait_for(dispatch.problem)
    children = {int(number) for number in (tmp_path / "children").read_text().split()}
    wait_for(lambda: all(p.status() == "zombie" for p in psutil.process_iter() if p.pid in children), 10)


def test_the_end_of_a_run_lets_a_buzzer_switch_off(site, tmp_path):
    command = shlex.join(["sh", "-c", f"touch {tmp_path}/on; sleep 0.3; rm {tmp_path}/on"])
    with dispatching(site, alarm_command=command) as dispatch:
        post(dispatch, "a")
        wait_for((tmp_path / "on").exists)
        dispatch.close(0)
        assert not (tmp_path / "on").exists()
        assert Outbox(site, 2).adopt(["command"]) == []


def test_another_users_site_does_not_choose_what_runs(site, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: site.path.stat().st_uid + 1)
    with pytest.raises(InputError, match="only as the owner"):
        choose_receivers(Settings(alarm_command="true"), site.path, live=True)
    assert choose_receivers(Settings(alarm_command="true"), site.path, live=False) == []
    monkeypatch.setenv("EDGEGHOST_ALARM_COMMAND", "true")
    assert len(choose_receivers(Settings.load(site.path), site.path, live=True)) == 1
