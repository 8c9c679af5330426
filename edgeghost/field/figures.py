"""The estimates at one threshold, each with its interval or the reason why the labels can't support it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from edgeghost.classes import Classes
from edgeghost.evaluation import Confusion, Metric, shares
from edgeghost.evaluation.result import negative_name
from edgeghost.field.estimate import Cells
from edgeghost.field.ratios import ALARM, QUIET, Outcomes, Ratio
from edgeghost.field.sample import Sample

SHARES = ("recall", "fpr", "specificity", "precision", "accuracy", "f1")
NOTHING_TIMED = "photos take no time, so there are no hours to count by"


@dataclass(frozen=True, eq=False)
class Evidence:
    """The sample of each site, and for rates an hour the part of it that came from video."""

    samples: Sequence[Sample]
    timed: Sequence[Sample] = ()
    hours: float = 0.0

    @property
    def classes(self) -> Classes:
        return self.samples[0].classes

    @property
    def captures(self) -> int:
        return sum(len(sample.logged) for sample in self.samples)

    @property
    def labels(self) -> int:
        return sum(len(sample.scores) for sample in self.samples)

    @property
    def is_complete(self) -> bool:
        return self.labels == self.captures

    def has(self, label: str) -> bool:
        """Whether a label is in the sample."""
        return any(self.classes.labels.index(label) in sample.labels for sample in self.samples)

    @property
    def captures_per_hour(self) -> float:
        return sum(len(sample.logged) for sample in self.timed) / self.hours


@dataclass(frozen=True, eq=False)
class Figures:
    """What some evidence says of one threshold."""

    evidence: Evidence
    threshold: float
    unsure_as_errors: bool = False

    @cached_property
    def cells(self) -> Cells:
        return Cells.of(self.evidence.samples, self.threshold)

    @cached_property
    def matrix(self) -> Confusion | None:
        """The estimated matrix of every capture, if both sides of the threshold are known."""
        if self.cells.unknown.any():
            return None
        outcomes = self._outcomes()
        cells = (float(self.cells.total(each)[0]) for each in (outcomes.tp, outcomes.fn, outcomes.fp, outcomes.tn))
        return Confusion(*(map(round, cells) if self.evidence.is_complete else cells))

    @cached_property
    def missing(self) -> str | None:
        """Why what needs both classes and both sides is undefined, or None if it isn't."""
        ratios = self._outcomes().ratios()
        return self._reason(self.cells, ratios["recall"], "recall") or self._reason(self.cells, ratios["fpr"], "fpr")

    def shares(self, names: Sequence[str] = SHARES) -> dict[str, Metric]:
        """Any of `SHARES`. With everything labelled they are the plain counts'."""
        if self.evidence.is_complete and self.matrix is not None:
            plain = shares(self.matrix, positive=self.evidence.classes.target, negative=self._negative)
            return {name: plain[name] for name in names}
        ratios = self._outcomes().ratios()
        # As in a test of cats alone, these three would only flatter where one class is known to be absent.
        absent = self.missing if self.matrix is not None else None
        return {
            name: Metric.undefined(absent)
            if absent and name in ("precision", "accuracy", "f1")
            else self._metric(self.cells, ratios[name], name)
            for name in names
        }

    def fpr_among(self, label: str) -> Metric:
        """The false positive rate within one negative class."""
        return self._metric(self.cells, self._outcomes(label).ratios()["fpr"], "fpr", label)

    def alarms_on(self, label: str) -> float:
        """The estimated number of captures with a label that reach the threshold."""
        index = self.evidence.classes.labels.index(label)
        return float((self.cells.size * self.cells.alarm * self.cells.shares[..., index]).sum())

    def false_alarms_per_hour(self) -> Metric:
        """False alarms an hour of video."""
        if not self.evidence.hours:
            return Metric.undefined(NOTHING_TIMED)
        cells = Cells.of(self.evidence.timed, self.threshold)
        ratio = self._outcomes().ratios()["false_alarms"]
        return self._metric(cells, ratio, "false_alarms", scale=self.evidence.captures_per_hour)

    def _outcomes(self, among: str | None = None) -> Outcomes:
        return Outcomes.of(self.evidence.classes, among=among, unsure_as_errors=self.unsure_as_errors)

    @property
    def _negative(self) -> str:
        return negative_name(self.evidence.classes)

    def _metric(self, cells: Cells, ratio: Ratio, name: str, among: str | None = None, *, scale: float = 1) -> Metric:
        if reason := self._reason(cells, ratio, name, among):
            return Metric.undefined(reason)
        value = min(1.0, float(cells.value(ratio)[0]))
        low, high = (float(cells.bound(ratio, upper=upper)[0]) for upper in (False, True))
        return Metric(scale * value, scale * min(low, value), scale * max(high, value))

    def _reason(self, cells: Cells, ratio: Ratio, name: str, among: str | None = None) -> str | None:
        if cells.supports(ratio)[0]:
            return None
        target = self.evidence.classes.target
        lacks = [side for side in (QUIET, ALARM) if cells.lacks(side)[0] and ratio.needs(side)]
        if lacks == [QUIET]:
            return f"too few quiet captures have been reviewed, and any missed {target} is among them"
        if lacks == [ALARM]:
            return "too few alarms have been reviewed"
        if lacks:
            return "too few captures have been reviewed"
        if name == "precision":
            return "no score reaches the threshold"
        return f"nothing labelled {target if name == 'recall' else among or self._negative} is in the sample"
