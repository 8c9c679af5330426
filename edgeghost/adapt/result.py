"""What `adapt` found."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from edgeghost.adapt.examples import Syllabus
from edgeghost.adapt.judging import Judgement, Trial, Verdict


@dataclass(frozen=True)
class Adaptation:
    """A new model, or the reason to keep the old one. There is no judgement where there was nothing to learn."""

    syllabus: Syllabus
    old_name: str
    judgement: Judgement | None = None
    notes: tuple[str, ...] = ()
    name: str = ""
    model: Path | None = None
    model_id: str | None = None

    @property
    def verdict(self) -> Verdict:
        return self.judgement.verdict if self.judgement else "keep"

    @property
    def trial(self) -> Trial | None:
        return self.judgement.trial if self.judgement else None

    @property
    def threshold(self) -> float | None:
        """The new model's starting threshold. It is not certified."""
        return self.judgement.threshold if self.judgement and self.model else None

    @property
    def labels(self) -> dict[str, int]:
        """How many examples there were of each class."""
        sizes = Counter(each.label for each in self.syllabus.examples)
        return {name: sizes[name] for name in self.syllabus.classes.labels if sizes[name]}

    @property
    def summary(self) -> str:
        if self.judgement is None:
            problem = "It has learnt from all these labels" if self.labels else "There are no labels to learn from"
            return f"Keep the old model. {problem}. Label more with: edgeghost label"
        if self.verdict == "keep":
            return f"No new model: {self.judgement.reason}."
        return f"There is a new model: {self.judgement.reason}."

    def to_json(self) -> dict[str, Any]:
        return {
            "model": self.model and str(self.model),
            "model_id": self.model_id,
            "name": self.name or None,
            "verdict": self.verdict,
            "summary": self.summary,
            "threshold": self.threshold,
            "certified": False,
            "classes": list(self.syllabus.classes.names),
            "positive": list(self.syllabus.classes.positive),
            "labels": self.labels,
            "held_out": self.trial and self.trial.to_json(),
            "fixed": self.judgement.fixed if self.judgement and self.model else 0,
            "left_out": dict(+self.syllabus.left_out),
            "notes": list(self.notes),
        }
