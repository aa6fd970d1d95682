"""What the profiler is told about an experiment."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sbip.core.errors import InputError

Span = tuple[float, float]


@dataclass(frozen=True)
class Settings:
    """Times are in seconds from the first sample, frequencies in Hz."""

    window: Span | None = None
    """Where errors are measured. By default, from the reference's first move to its last."""
    delay_search: Span = (-1.0, 2.0)
    jerk_width: float = 0.168
    vibration_cutoff: float = 5.0
    vibration_band: Span = (2.0, 30.0)
    rate: float | None = None
    """The rate that the ticks should have."""
    stiffness: float | Sequence[float] | None = None
    """With `damping` and `force_limit`, the law F = K·(x_ref − x) + D·(v_ref − v) to rebuild."""
    damping: float | Sequence[float] = 0.0
    force_limit: float | None = None
    waypoints: Sequence[Sequence[float]] | None = None
    """Rows of (time, x, y, z) that the reference joins with minimum jerk."""

    def __post_init__(self) -> None:
        for name in ("window", "delay_search", "vibration_band"):
            span = getattr(self, name)
            if span is not None and not (len(span) == 2 and -1e9 < span[0] < span[1] < 1e9):
                raise InputError(f"{name} must be a start and a later end, not {span!r}")
        for name in ("jerk_width", "vibration_cutoff", "rate", "force_limit"):
            value = getattr(self, name)
            if value is not None and not 0 < value < math.inf:
                raise InputError(f"{name} must be a positive number, not {value!r}")
        for name in ("stiffness", "damping"):
            value = getattr(self, name)
            if value is not None and not np.all((np.asarray(value) >= 0) & np.less(value, 1e12)):
                raise InputError(f"{name} must be a number from zero up, not {value!r}")
