import re
import stat

import pytest
from support.console import serving
from support.programs import need

from edgeghost.console.address import TOKEN_FILE, pairing_token
from edgeghost.console.app import ENDPOINTS

LABEL = {"labels": [{"capture": 1, "label": "cat"}]}


def test_only_its_own_host_names_are_answered(served):
    own = ["localhost", "localhost:9000", "127.0.0.1:8642", "[::1]:8642", "LOCALHOST"]
    foreign = ["other.example", "localhost.other.example", "127.0.0.1.other.example", "192.0.2.7", "[", ""]
    for host in own + foreign:
        for path in ("/", "/api/status"):
            assert served.client.get(path, headers={"host": host}).status_code == (200 if host in own else 403), host


def test_on_a_network_it_answers_to_addresses_and_to_names_that_it_was_given(site_path):
    with serving(site_path, lan=True, lan_names="Ghost.Plant, other") as console:
        bearer = {"authorization": f"Bearer {pairing_token(site_path)}"}
        for host, status in ("192.0.2.7:8642", 200), ("ghost.plant", 200), ("other.example", 403):
            assert console.client.get("/", headers=bearer | {"host": host}).status_code == status


def test_another_site_cannot_write(site, scores, served):
    origins = ["http://other.example", "null", "http://127.0.0.1:1"]
    for headers in [*({"origin": each} for each in origins), {"sec-fetch-site": "same-site"}]:
        assert served.client.post("/api/labels", json=LABEL, headers=headers).status_code == 403
    assert site.labels.count() == 0
    own = {"origin": served.url.rstrip("/"), "sec-fetch-site": "same-origin"}
    assert served.client.post("/api/labels", json=LABEL, headers=own).status_code == 200


def test_pages_are_kept_from_other_sites_and_hosts(served):
    headers = served.client.get("/").headers
    assert "default-src 'self'" in headers["content-security-policy"]
    assert "frame-ancestors 'none'" in headers["content-security-policy"]
    assert headers["cross-origin-resource-policy"] == "same-origin"


def test_every_route_needs_the_token(site_path, scores):
    routes = [(each.method, re.sub(r"{\w+}", "1", each.path.replace("{kind}", "peak"))) for each in ENDPOINTS]
    with serving(site_path, lan=True) as console:
        token = pairing_token(site_path)
        for method, path in [*routes, ("GET", "/"), ("GET", "/js/main.js"), ("GET", "/nothing")]:
            for wrong in {}, {"authorization": "Bearer "}, {"authorization": f"Bearer {token}x"}:
                headers = {name: value.strip() for name, value in wrong.items()}
                assert console.client.request(method, path, headers=headers).status_code == 401, path
        assert console.client.get("/", params={"token": "猫"}).status_code == 401
        metrics = console.client.get("/metrics", headers={"authorization": f"Bearer {token}"})
        assert "edgeghost_labels" in metrics.text


def test_the_link_pairs_a_browser_until_the_token_is_rotated(site, site_path, cli):
    with serving(site_path, lan=True) as console:
        paired = console.client.get("/", params={"token": cli("pair", "--json").json["token"]})
        assert (paired.status_code, paired.headers["location"]) == (303, "/")
        assert "httponly" in paired.headers["set-cookie"].lower()
        assert console.get("/api/status")["site"] == site.id

        token = cli("pair", "--rotate", "--json").json["token"]
        assert console.client.get("/api/status").status_code == 401
        assert console.client.get("/", params={"token": token}, follow_redirects=True).status_code == 200
    assert stat.S_IMODE((site_path / TOKEN_FILE).stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("path", "size", "limit"), [("/api/labels", 10**6, "1 MB"), ("/api/photos", 32 * 10**6, "32 MB")]
)
def test_a_body_over_its_limit_is_refused(served, path, size, limit):
    answer = served.client.post(path, content=bytes(size + 1))
    assert answer.status_code == 413
    assert limit in answer.json()["error"]
    assert served.client.post(path, content=iter([b"{}"])).status_code == 411


def test_tls_with_a_certificate_of_its_own_or_a_given_one(site_path):
    need("openssl")
    with serving(site_path, tls=True, lan=True) as console:
        assert console.url.startswith("https://")
        paired = console.client.get("/", params={"token": pairing_token(site_path)})
        assert "secure" in paired.headers["set-cookie"].lower()
    with serving(site_path, tls_cert=str(site_path / "console-tls.pem")) as console:
        assert console.url.startswith("https://")
        assert console.get("/api/status")["feed"]["state"] == "idle"
