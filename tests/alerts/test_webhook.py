import base64
import socket
import ssl

import pytest
from support.programs import free_port, wait_for
from support.receivers import Hook, certificate, dispatching, ids, post

from edgeghost.alerts import webhook


def test_an_alarm_arrives_with_its_id_and_age(site, hook):
    with dispatching(site, webhook_url=f"{hook.url}/猫?key=a b", webhook_token="s3cret") as dispatch:
        post(dispatch, "a")
    ((path, headers),), (alarm,) = hook.requests, hook.alarms
    assert path == "/hook/%E7%8C%AB?key=a%20b"
    assert (headers["Authorization"], headers["Idempotency-Key"]) == ("Bearer s3cret", "a")
    assert alarm == {"id": "a", "age": pytest.approx(0, abs=5), "age_is_exact": True, "late": False}


def test_a_login_in_the_address_is_sent_as_basic_authentication(site, hook):
    with dispatching(site, webhook_url=hook.url.replace("//", "//crew:p%2Fw@d@")) as dispatch:
        post(dispatch, "a")
    assert base64.b64decode(hook.requests[0][1]["Authorization"].removeprefix("Basic ")) == b"crew:p/w@d"


@pytest.mark.parametrize("status", [302, 307, 401, 404, 429, 500])
def test_alarms_wait_in_order_until_they_are_taken_and_follow_no_redirect(site, hook, status):
    hook.status = status
    with dispatching(site, webhook_url=hook.url) as dispatch:
        post(dispatch, "a", "b", "c")
        assert f"HTTP {status}" in wait_for(dispatch.problem)
        hook.status = 200
        wait_for(lambda: len(hook.alarms) == 3)
    assert ids(hook.alarms) == ["a", "b", "c"]
    assert {path for path, _ in hook.requests} == {"/hook"}
    assert dispatch.problem() is None


def test_an_alarm_that_is_rejected_for_good_does_not_hold_up_the_next(site, hook):
    hook.status = 422
    with dispatching(site, webhook_url=hook.url) as dispatch:
        post(dispatch, "a")
        wait_for(lambda: dispatch.couriers["webhook"].lost == 1)
        hook.status = 200
        post(dispatch, "b")
    assert ids(hook.alarms) == ["b"]


def test_a_proxy_in_the_environment_is_not_used(site, hook, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("no_proxy", "")
    with dispatching(site, webhook_url=hook.url) as dispatch:
        post(dispatch, "a")
    assert ids(hook.alarms) == ["a"]


def test_a_receiver_that_never_answers_is_given_up_on(site, monkeypatch):
    monkeypatch.setattr(webhook, "TIMEOUT", 0.1)
    with (
        socket.create_server(("127.0.0.1", 0)) as mute,
        dispatching(site, webhook_url=f"http://127.0.0.1:{mute.getsockname()[1]}") as dispatch,
    ):
        post(dispatch, "a")
        assert wait_for(dispatch.problem) == "webhook: can't reach 127.0.0.1 (no answer)."


def test_a_certificate_is_trusted_only_when_the_settings_name_it(site):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate(site.path, "hook"))
    with Hook(context) as hook:
        with dispatching(site, webhook_url=hook.url) as dispatch:
            post(dispatch, "a")
            assert "certificate verify failed" in wait_for(dispatch.problem)
        with dispatching(site, webhook_url=hook.url, alarm_ca_file="hook.pem"):
            assert ids(wait_for(lambda: hook.alarms)) == ["a"]
