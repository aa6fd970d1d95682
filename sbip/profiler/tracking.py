"""A reference and the motion that followed it: what the profiler measures."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from sbip.core.errors import InputError
from sbip.core.signals import Array

__all__ = ["AXES", "Track"]

AXES = ("x", "y", "z")
Mask = NDArray[np.bool_]

_SCALARS = ("time", "tick", "saturated", "active")
_VECTORS = (
    "reference",
    "actual",
    "velocity",
    "reference_velocity",
    "rotation",
    "commanded_force",
    "contact_force",
)


@dataclass(frozen=True, eq=False)
class Track:
    """One row a sample, in SI units; vectors have three columns. Any array-like is accepted."""

    time: Array
    reference: Array | None
    """Without one there are no errors and no delay, but still jerk, vibration and timing."""
    actual: Array
    velocity: Array | None = None
    reference_velocity: Array | None = None
    rotation: Array | None = None
    """Rotation vectors, in base coordinates."""
    commanded_force: Array | None = None
    contact_force: Array | None = None
    saturated: Array | None = None
    """Non-zero in the cycles that ran at the force limit."""
    tick: Array | None = None
    active: Array | None = None
    """Non-zero in the samples that count, such as a foot's swing. By default they all do."""
    notes: tuple[str, ...] = field(default=())
    """What was wrong with the data, and what was done about it."""

    def __post_init__(self) -> None:
        rows = np.size(self.time)
        for name, given in self.signals().items():
            values = np.asarray(given, np.float64)
            shape = (rows,) if name in _SCALARS else (rows, 3)
            if values.shape != shape:
                raise InputError(f"a track's {name} must have shape {shape}, not {values.shape}")
            object.__setattr__(self, name, values)

    def signals(self) -> dict[str, Array]:
        """The signals that are present, by name."""
        found = {name: getattr(self, name) for name in _SCALARS + _VECTORS}
        return {name: values for name, values in found.items() if values is not None}

    def keep(self, rows: Mask | NDArray[np.intp] | slice, note: str) -> "Track":
        """The track cut down to these rows, with a note that says why."""
        kept = {name: values[rows] for name, values in self.signals().items()}
        return replace(self, **kept, notes=(*self.notes, note))

    def with_signal(self, name: str, values: Array | None) -> "Track":
        return replace(self, **{name: values})  # type: ignore[arg-type]

    def noting(self, note: str) -> "Track":
        return replace(self, notes=(*self.notes, note))
