"""The shipped Prometheus files, and the manual's query, on the real engines."""

import re
import shutil
import subprocess
from contextlib import ExitStack
from pathlib import Path

import duckdb
import httpx
from support.programs import EDGEGHOST, free_port, listening, need, running, wait_for
from support.sites import NamedModel, fill
from support.videos import red_video

from edgeghost.site import Site

ROOT = Path(__file__).parents[2]
SHIPPED = ROOT / "deploy" / "prometheus"
LOCAL = "--config.file=prometheus.yml", "--storage.tsdb.path=data", "--log.level=error"


def test_every_rule_passes_a_test_of_its_own():
    subprocess.run([need("promtool"), "test", "rules", "rules-test.yml"], cwd=SHIPPED, check=True)
    rules, tests = ((SHIPPED / name).read_text() for name in ("rules.yml", "rules-test.yml"))
    assert set(re.findall(r"alert: (\w+)", rules)) == set(re.findall(r"alertname: (\w+)", tests))


def test_prometheus_scrapes_running_devices_with_their_tokens(cli, redness, tmp_path):
    program, folder = need("prometheus"), shutil.copytree(SHIPPED, tmp_path / "prometheus")
    (folder / "tokens").mkdir()
    config = (folder / "prometheus.yml").read_text().replace("30s", "1s")
    with ExitStack() as stack:
        for name, score in {"east": 0.9, "west": 0.1}.items():
            site, port = tmp_path / name, free_port()
            Site(site, create=True).close()
            (site / "settings.toml").write_text(f'lan_address = "127.0.0.1"\nwebhook_url = "http://127.0.0.1:{port}"')
            (folder / "tokens" / name).write_text(cli("pair", "--site", site, "--json").json["token"])
            clip = red_video(tmp_path / f"{name}.mp4", [score] * 450, fps=5)
            options = "--realtime", "--model", redness, "--site", site, "--console", "--lan", "--port", port
            stack.enter_context(running(*EDGEGHOST, "run", clip, *options))
            config = config.replace(f"{name}.local:8642", f"127.0.0.1:{port}")
        assert ".local" not in config
        (folder / "prometheus.yml").write_text(config)
        port = free_port()
        stack.enter_context(running(program, f"--web.listen-address=127.0.0.1:{port}", *LOCAL, cwd=folder))
        wait_for(lambda: listening(port))

        def ask(query):
            answer = httpx.get(f"http://127.0.0.1:{port}/api/v1/query", params={"query": query}, trust_env=False)
            return answer.json()["data"]["result"] if answer.is_success else []

        def by_device(query):
            return {each["metric"]["job"].removeprefix("edgeghost-"): float(each["value"][1]) for each in ask(query)}

        wait_for(lambda: by_device("edgeghost_alarms_total") == {"east": 1, "west": 0})
        wait_for(lambda: len(ask("rate(edgeghost_frames_total[1m]) > 0")) == 2)
        # The console turns away the webhook's request, so the alarm waits.
        wait_for(lambda: by_device("edgeghost_alarms_waiting") == {"east": 1, "west": 0})
        token = (folder / "tokens" / "west").read_text()
        target = re.findall(r"127.0.0.1:\d+", config)[1]
        served = httpx.get(f"http://{target}/metrics", headers={"Authorization": f"Bearer {token}"}, trust_env=False)
    assert set(re.findall(r"edgeghost_\w+", (SHIPPED / "rules.yml").read_text())) <= set(served.text.split())


def test_the_manuals_query_reads_a_fleets_exports(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("fleet").mkdir()
    expected = []
    for name, scores, labels in (("east", [0.1] * 1197 + [0.9] * 3, ["dog"]), ("west", [0.2] * 599 + [0.8], [])):
        with Site(name, create=True) as site:
            site.labels.add(zip(reversed(fill(site, scores)), labels, strict=False))
            alarms, hours = sum(score > 0.5 for score in scores), len(scores) * 3 / 3600
            expected.append((site.id, NamedModel.id, hours, alarms, alarms / hours, len(labels)))
        Path(f"fleet/{name}-captures.csv").write_text(cli("export", "captures", "--site", name).out)
    (query,) = re.findall(r"```sql\n(.*?)```", (ROOT / "docs" / "fleet.md").read_text(), re.DOTALL)
    assert duckdb.connect().sql(query).fetchall() == expected
