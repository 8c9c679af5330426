"""A site's running report: what was counted, and what that says of the whole log."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from edgeghost.classes import UNSURE
from edgeghost.evaluation import Confusion, Evaluation, Histogram, Metric, Sweep, areas, swap_warning
from edgeghost.evaluation.arrays import Bools
from edgeghost.field.curves import Items
from edgeghost.field.figures import Figures
from edgeghost.field.survey import EVERYTHING, Filter, Part, Survey
from edgeghost.field.tuning import Standing, standing
from edgeghost.site import Capture, Site
from edgeghost.site.thresholds import check_threshold

HEADLINES = ("recall", "fpr", "precision")
MOST_STRETCHES = 8
LABELS_PER_STRETCH = 50


@dataclass(frozen=True)
class Span:
    """Some captures, with the times of the first and the last."""

    captures: int
    start: float | None = None
    end: float | None = None

    @classmethod
    def of(cls, marked: Sequence[tuple[Part, Bools]]) -> "Span":
        times = [each for part, among in marked if len(each := part.log.time[among])]
        if not times:
            return cls(0)
        return cls(sum(map(len, times)), float(min(t[0] for t in times)), float(max(t[-1] for t in times)))

    def to_json(self) -> dict[str, Any]:
        def stamp(time: float | None) -> str | None:
            return None if time is None else datetime.fromtimestamp(time).astimezone().isoformat(timespec="seconds")

        return {"captures": self.captures, "start": stamp(self.start), "end": stamp(self.end)}


@dataclass(frozen=True)
class Stretch:
    """The figures of one stretch of a log, from its own labels alone."""

    span: Span
    first: int
    """The id of its first capture."""
    alarms: int
    labels: int
    metrics: Mapping[str, Metric]

    def to_json(self) -> dict[str, Any]:
        counts = {"first": self.first, "alarms": self.alarms, "labels": self.labels}
        return self.span.to_json() | counts | {"metrics": _json(self.metrics)}


@dataclass(frozen=True, eq=False)
class Report:
    """A survey at one threshold. Each figure is worked out when it is first asked for."""

    survey: Survey
    threshold: float

    @classmethod
    def of(cls, survey: Survey, threshold: float | None = None) -> "Report":
        """The report at a threshold: by default, the one in force."""
        return cls(survey, survey.threshold if threshold is None else check_threshold(threshold))

    def at(self, threshold: float) -> "Report":
        """The same captures at another threshold, without reading the site again."""
        return Report.of(self.survey, threshold)

    @cached_property
    def figures(self) -> Figures:
        return Figures(self.survey.evidence, self.threshold)

    @cached_property
    def evaluation(self) -> Evaluation:
        """The matrices, metrics and curves."""
        figures, evidence = self.figures, self.survey.evidence
        metrics = figures.shares() | self._areas() | {"false_alarms_per_hour": figures.false_alarms_per_hour()}
        known = figures.matrix is not None
        return Evaluation(
            threshold=self.threshold,
            classes=evidence.classes,
            confusion=self.counted,
            metrics=metrics,
            fpr_among={name: figures.fpr_among(name) for name in evidence.classes.negative},
            estimated=figures.matrix,
            sweep=Items.of(evidence.samples, self.threshold).sweep() if known and evidence.labels else None,
            histogram=self._histogram() if known else None,
            left_out={UNSURE: self.labels[UNSURE]},
            notes=(*self._notes(), *swap_warning(metrics["roc_auc"], evidence.classes)),
        )

    @cached_property
    def labels(self) -> dict[str, int]:
        """How many captures have each label."""
        names = self.survey.evidence.classes.labels
        given = np.concatenate([part.log.label[part.among] for part in self.survey.parts])
        return dict(zip(names, np.bincount(given + 1, minlength=len(names) + 1)[1:].tolist(), strict=True))

    @cached_property
    def worst_case(self) -> dict[str, Metric]:
        """Recall, FPR and precision if every unsure capture is an error. Empty if there is none."""
        return replace(self.figures, unsure_as_errors=True).shares(HEADLINES) if self.labels[UNSURE] else {}

    @cached_property
    def logged(self) -> Span:
        return Span.of([(part, part.among) for part in self.survey.parts])

    @cached_property
    def covered(self) -> Span:
        """The period that the labels cover."""
        return Span.of([(part, part.covered) for part in self.survey.parts])

    @property
    def alarms(self) -> int:
        """How many captures reach the threshold."""
        return sum(sample.reaching(self.threshold) for sample in self.survey.evidence.samples)

    @property
    def alarms_per_hour(self) -> float | None:
        """Alarms an hour of video, or None for photos."""
        evidence = self.survey.evidence
        alarms = sum(sample.reaching(self.threshold) for sample in evidence.timed)
        return alarms / evidence.hours if evidence.hours else None

    @cached_property
    def trend(self) -> list[Stretch]:
        """A lone site's log in equal stretches, oldest first."""
        part, *others = self.survey.parts
        places = np.flatnonzero(part.among)
        count = min(MOST_STRETCHES, max(2, self.survey.evidence.labels // LABELS_PER_STRETCH))
        if others or len(places) < 2 * LABELS_PER_STRETCH:
            return []
        stretches = []
        for start, stop in pairwise(np.linspace(0, len(places), count + 1).astype(np.intp)):
            first, last = part.log.id[places[[start, stop - 1]]].tolist()
            piece = part.narrowed((part.log.id >= first) & (part.log.id <= last))
            own = Report(Survey((piece,)), self.threshold)
            metrics = own.figures.shares(HEADLINES)
            stretches.append(Stretch(own.logged, first, own.alarms, piece.evidence.labels, metrics))
        return stretches

    @cached_property
    def sites(self) -> list["Report"]:
        """Each of several sites alone, at this threshold."""
        parts = self.survey.parts
        return [Report(Survey((part,)), self.threshold) for part in parts] if len(parts) > 1 else []

    @cached_property
    def standing(self) -> Standing | None:
        """A lone site's threshold in force."""
        part, *others = self.survey.parts
        return None if others else standing(part.site, part.model.id)

    def mistakes(self, *, alarms: bool, most: int) -> list[Capture]:
        """The labelled false alarms, or else the labelled misses, worst first."""
        classes, found = self.survey.evidence.classes, []
        wrong = [classes.labels.index(name) for name in (classes.negative if alarms else classes.positive)]
        for part in self.survey.parts:
            log = part.log
            places = np.flatnonzero(part.among & np.isin(log.label, wrong) & ((log.score >= self.threshold) == alarms))
            worst = places[log.score[places].argsort()][:: -1 if alarms else 1][:most]
            found += [part.site.captures.get(int(capture)) for capture in log.id[worst]]
        return sorted(found, key=lambda capture: capture.score, reverse=alarms)[:most]

    def to_json(self) -> dict[str, Any]:
        survey, evidence, part = self.survey, self.survey.evidence, self.survey.parts[0]
        result = self.evaluation.to_json() | {
            "estimated": self.figures.matrix.to_json() if self.figures.matrix else None,
            "worst_case": _json(self.worst_case),
            "model": survey.model.id,
            "captures": evidence.captures,
            "labels": self.labels,
            "sampled": evidence.labels,
            "alarms": self.alarms,
            "hours": evidence.hours,
            "alarms_per_hour": self.alarms_per_hour,
            "logged": self.logged.to_json(),
            "covered": self.covered.to_json(),
        }
        if self.standing is None:
            return result | {"sites": [each.to_json() for each in self.sites]}
        return result | {
            "site": {"id": part.site.id, "path": str(part.site.path)},
            "in_force": self.standing.to_json(),
            "drift": part.drift.to_json(),
            "trend": [stretch.to_json() for stretch in self.trend],
        }

    @cached_property
    def counted(self) -> Confusion:
        """The matrix of the labelled captures, whoever chose them."""
        classes = self.survey.evidence.classes
        truth, scores = [], []
        for part in self.survey.parts:
            sure = part.among & (part.log.label >= 0) & (part.log.label != classes.labels.index(UNSURE))
            truth.append(part.log.label[sure] < len(classes.positive))
            scores.append(part.log.score[sure])
        return Sweep.of(np.concatenate(truth), np.concatenate(scores)).at(self.threshold)

    def _areas(self) -> dict[str, Metric]:
        if missing := self.figures.missing:
            return dict.fromkeys(("roc_auc", "average_precision"), Metric.undefined(missing))
        items = Items.of(self.survey.evidence.samples)
        return areas(items.sweep()) if self.survey.evidence.is_complete else items.areas()

    def _histogram(self) -> Histogram:
        edges, samples = np.arange(41) / 40, self.survey.evidence.samples
        scores, labels = (np.concatenate([getattr(each, name) for each in samples]) for name in ("scores", "labels"))
        weights = np.concatenate([each.calibrated(each.scores, each.weights) for each in samples])
        counts = {
            name: np.histogram(scores, edges, weights=weights * (labels == index))[0].astype(np.float64)
            for index, name in enumerate(samples[0].classes.labels)
            if name != UNSURE and index in labels
        }
        return Histogram(edges, counts)

    def _notes(self) -> Iterator[str]:
        survey, evidence = self.survey, self.survey.evidence
        yield from survey.notes
        for part in survey.parts:
            where = f"{part.site.path}: " if len(survey.parts) > 1 else ""
            if part.drift.message:
                yield where + part.drift.message
            if where and part.evidence.captures and not part.evidence.labels:
                yield f"{where}Nothing here has been reviewed, so the pooled figures are undefined."
            if evicted := part.site.scores.evicted():
                yield f"{where}The oldest {evicted:,} frame scores were evicted for room. Their captures still count."
        if len({part.threshold for part in survey.parts}) > 1:
            yield f"These sites have different thresholds in force. All are shown at {self.threshold}."
        if not evidence.captures:
            yield "No capture has been logged that fits."
            if survey.parts[0].site.models.switches():
                yield "Each model has figures of its own. Earlier labels are kept, for adapt and compare."
        elif self.figures.matrix is None:
            yield "Some figures need more review. Run `edgeghost label`: its queue takes in quiet captures too."
        if outside := sum(self.labels.values()) - evidence.labels:
            yield (
                f"Labels given out of the queue's order ({outside:,}) are counted, but stay out of the estimates "
                "until the queue reaches them: what people pick is no fair sample."
            )
        later = evidence.captures - self.covered.captures
        if self.figures.matrix is not None and later > evidence.captures / 10:
            yield f"The newest {later:,} captures came after the last label. The estimates assume no change."


def report(
    sites: Site | Sequence[Site],
    threshold: float | None = None,
    *,
    model_id: str | None = None,
    only: Filter = EVERYTHING,
) -> Report:
    """The report of one site, or of several pooled, at a threshold (by default, the one in force)."""
    return Report.of(Survey.of(sites, model_id, only=only), threshold)


def _json(metrics: Mapping[str, Metric]) -> dict[str, Any]:
    return {name: metric.to_json() for name, metric in metrics.items()}
