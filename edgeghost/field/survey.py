"""One model's captures and labels, from one site or several, read once for any number of questions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from edgeghost.errors import InputError
from edgeghost.evaluation.arrays import Bools, Floats
from edgeghost.field.drift import Drift, drift
from edgeghost.field.figures import Evidence
from edgeghost.field.sample import Sampling
from edgeghost.site import Site, StoredModel
from edgeghost.site.log import Log
from edgeghost.site.thresholds import DEFAULT_THRESHOLD

RECENT_THRESHOLDS = 4
TRAINED_NOTE = "{:,} captures that a model was trained on are left out: it would look better on them than it is."


@dataclass(frozen=True, kw_only=True)
class Filter:
    """Which captures to look at. Times are seconds since 1970; `source` is any part of a run's source."""

    since: float | None = None
    until: float | None = None
    runs: Sequence[int] = ()
    source: str | None = None

    def marks(self, site: Site, log: Log) -> Bools:
        """Whether each capture passes."""
        among = np.ones(len(log), np.bool_)
        if self.since is not None:
            among &= log.time >= self.since
        if self.until is not None:
            among &= log.time < self.until
        if self.runs:
            among &= np.isin(log.run, [site.runs.get(run).id for run in self.runs])
        if self.source is not None:
            among &= np.isin(log.run, [run.id for run in site.runs.all() if self.source in run.source])
        return among


EVERYTHING = Filter()


@dataclass(frozen=True, eq=False)
class Part:
    """What one site brings to a survey: its whole log, and the captures `among` it that are looked at."""

    site: Site
    model: StoredModel
    threshold: float
    drift: Drift
    sampling: Sampling
    among: Bools
    learnt: int = 0
    """How many captures are left out because the model was trained on them."""

    @classmethod
    def of(cls, site: Site, model_id: str | None = None, only: Filter = EVERYTHING) -> "Part":
        model = site.models.get(model_id)
        log = site.log(model.id)
        history = [DEFAULT_THRESHOLD, *(change.value for change in site.thresholds.history(model.id))]
        found = drift(site, model.id, log=log)
        sampling = Sampling.of(log, breaks=found.breaks, cuts=[history[0], *history[-RECENT_THRESHOLDS:]])
        among, learnt = only.marks(site, log), np.isin(log.id, site.models.learnt(model.id))
        return cls(site, model, history[-1], found, sampling, among & ~learnt, int((among & learnt).sum()))

    @property
    def log(self) -> Log:
        return self.sampling.log

    @cached_property
    def weights(self) -> Floats:
        return self.sampling.weights_among(self.among)

    @cached_property
    def covered(self) -> Bools:
        """The captures that had been logged when the sample's last label was given."""
        return self.among & (self.log.id <= int(self.log.horizon[self.weights > 0].max(initial=0)))

    def narrowed(self, among: Bools) -> "Part":
        return replace(self, among=self.among & among)

    @cached_property
    def evidence(self) -> Evidence:
        log, sample = self.log, self.sampling.sample(self.among)
        video = self.among & (np.bincount(log.run, log.duration)[log.run] > 0)
        if not (hours := float(log.duration[video].sum()) / 3600):
            return Evidence([sample])
        return Evidence([sample], [sample if (video == self.among).all() else self.sampling.sample(video)], hours)


@dataclass(frozen=True)
class Sampled:
    """A labelled capture, and how many captures of its site it stands for."""

    site: Site
    capture: int
    label: str
    score: float
    weight: float


@dataclass(frozen=True, eq=False)
class Survey:
    """One model at one or more sites."""

    parts: tuple[Part, ...]
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, sites: Site | Sequence[Site], model_id: str | None = None, *, only: Filter = EVERYTHING) -> "Survey":
        """Read sites that all use one model, or that all have used the model named."""
        survey, *others = cls.by_model(sites, model_id, only=only)
        if others:
            models = ", ".join(f"{each.model.id} ({each.model.name})" for each in (survey, *others))
            raise InputError(
                f"These sites use different models, which are never pooled: {models}. Name one with --model."
            )
        return survey

    @classmethod
    def by_model(
        cls, sites: Site | Sequence[Site], model_id: str | None = None, *, only: Filter = EVERYTHING
    ) -> list["Survey"]:
        """A survey for each model in use. What several copies of a site share counts once."""
        groups: dict[str, list[Part]] = {}
        for site in [sites] if isinstance(sites, Site) else sites:
            part = Part.of(site, model_id, only)
            groups.setdefault(part.model.id, []).append(part)
        pruned = map(_without_repeats, groups.values())
        return [cls(parts, (*notes, *_left_out(parts))) for parts, notes in pruned]

    @property
    def model(self) -> StoredModel:
        return self.parts[0].model

    @property
    def threshold(self) -> float:
        """The threshold in force at the first site."""
        return self.parts[0].threshold

    @cached_property
    def evidence(self) -> Evidence:
        each = [part.evidence for part in self.parts]
        samples = [sample for evidence in each for sample in evidence.samples]
        timed = [sample for evidence in each for sample in evidence.timed]
        return Evidence(samples, timed, sum(evidence.hours for evidence in each))

    def present(self) -> "Survey":
        """This survey without the captures from before a change of scene that still lasts."""
        parts = (part.narrowed(part.log.id >= part.drift.since) if part.drift.since else part for part in self.parts)
        return replace(self, parts=tuple(parts))

    def sampled(self) -> list[Sampled]:
        """The labels that are a fair sample, unsure ones too. Labels that people chose freely may not be."""
        found = []
        for part in self.parts:
            log, sample = part.log, part.evidence.samples[0]
            chosen = np.flatnonzero(part.weights)
            weights = sample.calibrated(log.score[chosen], part.weights[chosen])
            columns = (log.id[chosen], np.array(log.classes.labels)[log.label[chosen]], log.score[chosen], weights)
            found += [Sampled(part.site, *row) for row in zip(*(each.tolist() for each in columns), strict=True)]
        return found


def _left_out(parts: Sequence[Part]) -> list[str]:
    learnt = sum(part.learnt for part in parts)
    return [TRAINED_NOTE.format(learnt)] if learnt else []


def _without_repeats(parts: list[Part]) -> tuple[tuple[Part, ...], tuple[str, ...]]:
    """Each run counts in the fullest copy that holds it. Copies that went separate ways keep their own runs."""
    if len(parts) == 1:
        return tuple(parts), ()
    seen: set[str] = set()
    kept, notes = {}, []
    for part in sorted(parts, key=lambda part: (-len(part.log), -int(part.log.answered.max(initial=0)))):
        tokens = {run.token: run.id for run in part.site.runs.all()}
        repeated = np.isin(part.log.run, [run for token, run in tokens.items() if token in seen])
        seen |= tokens.keys()
        if repeated.any():
            notes.append(f"{part.site.path} repeats captures of another site given. They count once.")
        if not (repeated.any() and repeated.all()):
            kept[part] = part.narrowed(~repeated)
    return tuple(kept[part] for part in parts if part in kept), tuple(notes)
