"""A figure with its 95% interval, or the reason why there is none."""

from dataclasses import asdict, dataclass
from typing import Any

TAIL = 0.025
Z = 1.959963984540054
"""The normal quantile that leaves `TAIL` above it."""


@dataclass(frozen=True)
class Metric:
    """A value with its interval and, if it is a share, the `count` out of `total` behind it."""

    value: float | None
    low: float | None = None
    high: float | None = None
    count: float | None = None
    total: float | None = None
    variance: float | None = None
    reason: str | None = None

    @classmethod
    def undefined(cls, reason: str) -> "Metric":
        """A figure that the labels can't support. The reason is a clause, without a full stop."""
        return cls(None, reason=reason)

    def to_json(self) -> dict[str, Any]:
        return {key: each for key, each in asdict(self).items() if each is not None or key == "value"}


def exact_interval(count: float, total: float) -> tuple[float, float]:
    """The Clopper–Pearson interval of a share. Counts need not be whole."""
    from scipy.special import betaincinv

    low = betaincinv(count, total - count + 1, TAIL) if count > 0 else 0.0
    high = betaincinv(count + 1, total - count, 1 - TAIL) if count < total else 1.0
    return float(low), float(high)


def proportion(count: float, total: float) -> Metric:
    """`count` out of `total` independent items, of which there is at least one."""
    return Metric(count / total, *exact_interval(count, total), count=count, total=total)


def bounded(value: float, variance: float, *, items: float) -> Metric:
    """A statistic between 0 and 1, with the interval of a share that has the same variance.

    A test with few errors has next to no variance, whatever its size. So the interval never claims
    more than a faultless test of `items` items would: what is rarer than that may have gone unseen.
    """
    spread = value * (1 - value)
    size = spread / variance if min(spread, variance) > 1e-15 else items
    low, high = exact_interval(value * size, size)
    faultless = TAIL ** (1 / items)
    return Metric(value, min(low, faultless), max(high, 1 - faultless), variance=variance)
