"""Confidence intervals over repeats."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

__all__ = ["Interval", "interval"]


@dataclass(frozen=True)
class Interval:
    """A mean and its 95 % interval. One value gives no interval, and none gives no mean."""

    mean: float | None
    low: float | None
    high: float | None
    count: int


def interval(values: Iterable[float | None]) -> Interval:
    """Student's interval for the mean of the values that exist and are finite."""
    sample = np.array([value for value in values if value is not None], float)
    sample = sample[np.isfinite(sample)]
    count = len(sample)
    if count < 2:
        return Interval(float(sample[0]) if count else None, None, None, count)
    mean = float(sample.mean())
    reach = float(stdtrit(count - 1, 0.975) * sample.std(ddof=1) / np.sqrt(count))
    return Interval(mean, mean - reach, mean + reach, count)
