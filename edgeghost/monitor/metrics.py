"""A device's state in Prometheus's text format."""

import shutil
import threading
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import get_args

import prometheus_client
from prometheus_client.core import CollectorRegistry, CounterMetricFamily, GaugeMetricFamily
from prometheus_client.core import Metric as Family

from edgeghost import __version__
from edgeghost.errors import SiteError
from edgeghost.evaluation import Metric
from edgeghost.field.figures import Figures
from edgeghost.field.survey import Survey
from edgeghost.monitor.device import read_device
from edgeghost.monitor.status import State, Status
from edgeghost.site import Site

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
FRESH = 60.0
"""Seconds for which estimates are reused, unless the model, the threshold or the number of labels changes."""
ESTIMATED = {"recall": "recall", "fpr": "false positive rate", "precision": "precision"}


@dataclass(frozen=True)
class _Estimates:
    basis: tuple[str, float, int]
    time: float
    captures: int
    metrics: Mapping[str, Metric]


class Metrics:
    """The figures of a site and, given its status, of a run. What is unknown is left out, never shown as 0."""

    def __init__(self, site: Site, status: Status | None = None) -> None:
        self._site, self._site_id, self._status = site, site.id, status
        self._estimates: _Estimates | None = None
        self._estimating = threading.Lock()
        self._registry = CollectorRegistry()
        self._registry.register(self)

    def render(self) -> bytes:
        """The answer to one scrape."""
        return prometheus_client.generate_latest(self._registry)

    def collect(self) -> Iterator[Family]:
        """Every family, as prometheus_client asks for them."""
        yield _gauge("info", "The site's id and EdgeGhost's version.", 1, site=self._site_id, version=__version__)
        if self._status:
            yield from _of_run(self._status)
        yield from _of_device()
        try:
            families = list(self._of_site())
        except (SiteError, OSError):  # A failing disk is when the run's figures matter most.
            self._site.db.reconnect()
            families = []
        yield _gauge("site_readable", "Whether the site could be read.", bool(families))
        yield from families

    def _of_site(self) -> Iterator[Family]:
        site = self._site
        yield _gauge("disk_free_bytes", "Room on the site's disk.", shutil.disk_usage(site.path).free)
        yield _gauge("labels", "Captures that have a label.", labels := site.labels.count())
        if (model := self._status.model if self._status else site.models.active_id()) is None:
            return
        threshold = site.thresholds.current(model)
        estimates = self._estimate(model, threshold, labels)
        yield _gauge("threshold", "The score at which an alarm is raised.", threshold, model=model)
        yield _gauge("captures", "Captures that the estimates speak for.", estimates.captures, model=model)
        for name, words in ESTIMATED.items():
            metric = estimates.metrics[name]
            yield _gauge(name, f"Estimated {words} at the threshold.", metric.value, model=model)
            yield _gauge(f"{name}_low", f"The lower end of the 95% interval of {words}.", metric.low, model=model)
            yield _gauge(f"{name}_high", f"The upper end of the 95% interval of {words}.", metric.high, model=model)

    def _estimate(self, model: str, threshold: float, labels: int) -> _Estimates:
        with self._estimating:
            basis, now, kept = (model, threshold, labels), time.monotonic(), self._estimates
            if kept is None or kept.basis != basis or now - kept.time > FRESH:
                evidence = Survey.of(self._site, model).evidence
                metrics = Figures(evidence, threshold).shares(list(ESTIMATED))
                kept = self._estimates = _Estimates(basis, now, evidence.captures, metrics)
            return kept


def _of_run(status: Status) -> Iterator[Family]:
    for name, words, value in (
        ("frames", "Frames that got a score.", status.frames),
        ("frames_carried", "Frames of a still picture that took over the last score.", status.carried),
        ("frames_dropped", "Frames that came faster than they could be scored.", status.dropped),
        ("frames_unlogged", "Frames whose scores couldn't be saved.", status.unlogged),
        ("alarms", "Alarms raised.", status.alarms),
    ):
        yield CounterMetricFamily(f"edgeghost_{name}", words, value)
    states = {state: state == status.state for state in get_args(State)}
    yield _by(GaugeMetricFamily, "state", "1 for the state that the feed is in.", "state", states)
    latency = status.latency if status.state == "watching" and status.latest else None
    yield _gauge("latency_seconds", "From the last frame's arrival to its score.", latency)
    yield _gauge("log_failing", "Whether scores or pictures aren't being saved.", bool(status.log_problem))
    yield _gauge("drift", "Whether the scene has moved away from what the labels cover.", bool(status.drift))
    yield _by(GaugeMetricFamily, "alarms_waiting", "Alarms not yet delivered.", "receiver", status.alarms_waiting)
    yield _by(CounterMetricFamily, "alarms_lost", "Alarms given up undelivered.", "receiver", status.alarms_lost)


def _of_device() -> Iterator[Family]:
    device = read_device()
    battery = device.battery
    yield _gauge("temperature_celsius", "Of the hottest sensor.", device.temperature)
    yield _gauge("undervoltage", "Whether the power supply is too weak.", device.undervoltage)
    yield _gauge("battery_ratio", "The battery's charge, from 0 to 1.", battery.percent / 100 if battery else None)
    yield _gauge("battery_charging", "Whether it is on outside power.", battery.charging if battery else None)


def _gauge(name: str, words: str, value: float | None, **labels: str) -> Family:
    family = GaugeMetricFamily(f"edgeghost_{name}", words, labels=list(labels))
    if value is not None:
        family.add_metric(list(labels.values()), value)
    return family


def _by(
    kind: type[GaugeMetricFamily | CounterMetricFamily], name: str, words: str, label: str, values: Mapping[str, float]
) -> Family:
    family = kind(f"edgeghost_{name}", words, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
