import json
import socket
import time

import jinja2
import pytest
from support.programs import wait_for
from support.receivers import HEALTH, certificate, dispatching, ids, post

from edgeghost.alerts import home_assistant, mqtt
from edgeghost.alerts.receiver import Sender


def test_alarms_outlast_a_restart_of_the_broker(site, broker):
    broker.start()
    with broker.subscribed() as heard:
        with dispatching(site, mqtt_url=broker.url) as dispatch:
            post(dispatch, "before")
            wait_for(lambda: heard("edgeghost/site/alarm") and not dispatch.couriers["mqtt"].waiting())
            broker.stop()
            post(dispatch, "during", "during too")
            assert "can't reach 127.0.0.1" in wait_for(dispatch.problem)
            time.sleep(0.3)
            broker.start()
            post(dispatch, "after")
            wait_for(lambda: "after" in ids(heard("/alarm")))
            assert heard("/availability")[-1] == "online"
        wait_for(lambda: heard("/availability")[-1] == "offline")
        alarms = {alarm["id"]: alarm for alarm in heard("/alarm")}
    assert list(alarms) == ["before", "during", "during too", "after"]
    assert alarms["during"]["age"] >= 0.3


def test_a_newcomer_gets_health_and_discovery_but_no_old_alarm(site, broker):
    broker.start()
    with dispatching(site, mqtt_url=broker.url, mqtt_topic="plant/east/") as dispatch:
        post(dispatch, "a")
    with broker.subscribed() as heard:
        wait_for(lambda: len(heard("")) == 9)
        assert (heard("plant/east/health"), heard("plant/east/availability")) == ([HEALTH], ["offline"])
        assert {entity["state_topic"] for entity in heard("/config")} == {"plant/east/health", "plant/east/alarm"}
        assert heard("east/alarm") == []


def test_tls_with_a_password_and_a_certificate_of_the_devices_own(site, broker):
    server, device = certificate(site.path, "server"), certificate(site.path, "device")
    tls = f"certfile {server}", f"keyfile {server}", f"cafile {device}", "require_certificate true"
    port = broker.second_listener(*tls, broker.passwords("crew", "p/w#d"))
    broker.start()
    good = {"mqtt_url": f"mqtts://crew@127.0.0.1:{port}", "mqtt_password": "p/w#d"}
    good |= {"alarm_ca_file": "server.pem", "alarm_cert_file": "device.pem"}
    faults = {"mqtt_password": "Not authorized", "alarm_ca_file": "verify failed", "alarm_cert_file": "can't reach"}
    with broker.subscribed() as heard:
        for missing, told in faults.items():
            with dispatching(site, **good | {missing: ""}) as dispatch:
                post(dispatch, missing)
                assert told in wait_for(dispatch.problem)
        assert heard("") == []
        with dispatching(site, **good):
            wait_for(lambda: ids(heard("/alarm")) == list(faults))


def test_an_alarm_that_the_broker_forbids_is_not_taken_for_delivered(site, broker, tmp_path):
    (tmp_path / "rights").write_text("user crew\ntopic write elsewhere/#\n")
    port = broker.second_listener(broker.passwords("crew", "p/w"), f"acl_file {tmp_path / 'rights'}")
    broker.start()
    with dispatching(site, mqtt_url=f"mqtt://crew:p%2Fw@127.0.0.1:{port}") as dispatch:
        post(dispatch, "a")
        assert "refused the topic edgeghost/site/alarm" in wait_for(dispatch.problem)
    assert len(dispatch.couriers["mqtt"].waiting()) == 1


def test_an_old_broker_is_spoken_to_in_its_own_version(site):
    with socket.create_server(("127.0.0.1", 0)) as old:
        old.settimeout(30)
        with dispatching(site, mqtt_url=f"mqtt://127.0.0.1:{old.getsockname()[1]}"):
            versions = []
            for _ in range(2):
                with old.accept()[0] as line:
                    versions.append(line.recv(1000).partition(b"MQTT")[2][0])
                    line.sendall(b"\x20\x02\x00\x01")
            old.close()
    assert versions == [5, 4]


@pytest.mark.parametrize("answer", [b"", b"HTTP/1.1 400 Bad Request\r\n\r\n" * 9, b"\x20\x03\x00\x07\x7f"])
def test_what_is_no_broker_is_only_a_failing_receiver(site, monkeypatch, answer):
    monkeypatch.setattr(mqtt, "TIMEOUT", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        with dispatching(site, mqtt_url=f"mqtt://127.0.0.1:{port}") as dispatch, other.accept()[0] as line:
            other.close()
            line.sendall(answer)
            assert "can't reach" in wait_for(dispatch.problem)


@pytest.mark.parametrize(
    ("entity", "message", "shown"),
    [
        ("seen", {"state": "watching", "alarming": True}, "ON"),
        ("seen", {"state": "watching", "alarming": False}, "OFF"),
        ("seen", {"state": "lost", "alarming": False}, "None"),
        ("problem", {"problem": "No picture."}, "ON"),
        ("alarm", {"late": False}, json.dumps({"event_type": "alarm", "late": False})),
        ("alarm", {"late": True}, json.dumps({"event_type": "late_alarm", "late": True})),
    ],
)
def test_home_assistants_templates(entity, message, shown):
    entities = home_assistant.discovery("homeassistant", "plant/east", Sender("s", "d", "c", lambda: HEALTH))
    (template,) = [each["value_template"] for topic, each in entities.items() if topic.endswith(f"/{entity}/config")]
    assert jinja2.Template(template).render(value_json=message) == shown
