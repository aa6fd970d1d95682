"""What the profiler finds. SI units; a measure that cannot be taken is None."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any

from sbip.core.intervals import interval
from sbip.core.signals import Array
from sbip.profiler.grid import Timing
from sbip.profiler.integrity import Check
from sbip.profiler.tracking import AXES, Track


@dataclass(frozen=True)
class Measures:
    """Of one axis, or of the norm over all three."""

    rms_error: float | None
    peak_error: float | None
    initial_error: float | None
    final_error: float | None
    rms_jerk: float | None
    peak_jerk: float | None
    vibration_rms: float | None
    vibration_frequency: float | None


@dataclass(frozen=True)
class AxisMeasures(Measures):
    delay: float | None
    gain: float | None
    bias: float | None
    r_squared: float | None
    reason: str | None
    """Why there is no delay and no gain."""


@dataclass(frozen=True)
class RotationDrift:
    peak: float
    final: float
    final_vector: tuple[float, ...]


@dataclass(frozen=True, eq=False)
class Curves:
    """What the measures were taken from, for plots. Times start at zero."""

    track: Track
    grid_time: Array
    jerk: Array | None
    """The norm on the even grid; NaN beside gaps and ends."""
    frequency: Array
    density: Array
    """Of the velocity, one column an axis."""


@dataclass(frozen=True, eq=False)
class Profile:
    axes: dict[str, AxisMeasures]
    total: Measures
    rotation_drift: RotationDrift | None
    saturation: float | None
    window: tuple[float, float]
    timing: Timing
    integrity: dict[str, Check]
    notes: tuple[str, ...]
    curves: Curves

    def to_table(self) -> dict[str, Any]:
        """Everything but the curves, as JSON holds it."""
        return {
            "axes": {axis: asdict(measures) for axis, measures in self.axes.items()},
            "total": asdict(self.total),
            "rotation_drift": self.rotation_drift and asdict(self.rotation_drift),
            "saturation": self.saturation,
            "window": list(self.window),
            "timing": asdict(self.timing),
            "integrity": {name: asdict(check) for name, check in self.integrity.items()},
            "notes": list(self.notes),
        }


def over_repeats(tables: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """The measures of several `Profile.to_table()`, each as a mean with its 95 % interval."""

    def pooled(groups: Sequence[dict[str, Any] | None], names: Sequence[str]) -> dict[str, Any]:
        return {name: asdict(interval(g[name] for g in groups if g)) for name in names}

    common = [field.name for field in fields(Measures)]
    fitted = [*common, "delay", "gain", "bias"]
    return {
        "axes": {axis: pooled([t["axes"][axis] for t in tables], fitted) for axis in AXES},
        "total": pooled([table["total"] for table in tables], common),
        "rotation_drift": pooled([table["rotation_drift"] for table in tables], ["peak", "final"]),
        **pooled(tables, ["saturation"]),
    }
