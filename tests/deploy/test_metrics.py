import subprocess

import numpy as np
import pytest
from prometheus_client.parser import text_string_to_metric_families
from support.feeds import monitoring
from support.programs import need, wait_for
from support.sites import NamedModel, fill
from support.videos import red_video

from edgeghost.errors import SiteError
from edgeghost.field.review import next_captures
from edgeghost.monitor.metrics import Metrics
from edgeghost.site import Site


def scrape(metrics):
    """Values by short name, with a state's name after a colon."""
    return {
        ":".join(filter(None, [sample.name.removeprefix("edgeghost_"), sample.labels.get("state")])): sample.value
        for family in text_string_to_metric_families(metrics.render().decode())
        for sample in family.samples
    }


def test_estimates_are_absent_without_labels_and_then_are_the_reports(cli, site):
    scores = np.random.default_rng(0).random(300)
    truth = {
        capture: "cat" if score > 0.4 else "dog" for capture, score in zip(fill(site, scores), scores, strict=True)
    }
    metrics = Metrics(site)
    before = scrape(metrics)
    assert (before["labels"], before["captures"], before["threshold"]) == (0, 300, 0.5)
    assert not {"recall", "recall_low", "fpr_high", "precision", "frames_total"} & set(before)

    site.labels.add((capture, truth[capture]) for capture in next_captures(site, 80))
    site.thresholds.set(NamedModel.id, 0.6)
    after, reported = scrape(metrics), cli("report", "--json").json["metrics"]
    assert (after["labels"], after["threshold"]) == (80, 0.6)
    for name in ("recall", "fpr", "precision"):
        scraped = [after[name], after[f"{name}_low"], after[f"{name}_high"]]
        assert scraped == pytest.approx([reported[name][key] for key in ("value", "low", "high")])


def test_a_second_scrape_does_not_read_the_log(site, monkeypatch):
    fill(site, [0.1, 0.9])
    metrics = Metrics(site)
    scrape(metrics)
    monkeypatch.delattr(Site, "log")
    assert scrape(metrics)["captures"] == 2


def test_a_site_that_has_scored_nothing_can_be_scraped(site):
    assert scrape(Metrics(site))["site_readable"] == 1


def test_a_run_is_reported_even_when_its_site_fails(redness, tmp_path, monkeypatch):
    def fail():
        raise SiteError("The card has gone.")

    with monitoring(str(red_video(tmp_path / "clip.mp4", [0.9] * 300)), redness) as monitor:
        wait_for(lambda: monitor.status.alarms)
        metrics = Metrics(monitor.site, monitor.status)
        subprocess.run([need("promtool"), "check", "metrics"], input=metrics.render(), check=True)
        monkeypatch.setattr(monitor.site.labels, "count", fail)
        found = scrape(metrics)
        monkeypatch.undo()
    assert (found["alarms_total"], found["state:watching"], found["state:lost"]) == (1, 1, 0)
    assert found["frames_total"] > 0 < found["latency_seconds"]
    assert found["site_readable"] == 0
