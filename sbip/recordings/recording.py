"""A robot's sensors over time, as arrays and as a sequence of measurements."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, overload

import numpy as np

from sbip.core.signals import Array, Measurement
from sbip.robot import Robot

SENSORS = Measurement.__slots__[1:7]
PAUSE = 0.25
"""s: nothing is known of what the robot did in a longer gap."""


@dataclass(frozen=True, eq=False, repr=False)
class Recording(Sequence[Measurement]):
    """Each field of `Measurement`, with one row for each. The time always advances."""

    robot: Robot
    time: Array
    joint_positions: Array
    joint_velocities: Array
    joint_torques: Array
    orientation: Array
    angular_velocity: Array
    linear_acceleration: Array
    foot_forces: Array | None = None
    lever: Array | None = None
    """What was taken off the accelerometer's readings, to move it to the base's origin."""
    start: tuple[float, float] = (0.0, 0.0)
    """Where it began, if the log knows."""
    notes: tuple[str, ...] = ()
    """What had to be assumed or left out in reading it."""

    def __len__(self) -> int:
        return len(self.time)

    @overload
    def __getitem__(self, rows: int) -> Measurement: ...
    @overload
    def __getitem__(self, rows: slice) -> "Recording": ...
    def __getitem__(self, rows: int | slice) -> "Measurement | Recording":
        names = (*Measurement.__slots__, *["lever"] * isinstance(rows, slice))
        fields = ((name, getattr(self, name)) for name in names)
        values: dict[str, Any] = {name: each[rows] for name, each in fields if each is not None}
        if isinstance(rows, slice):
            return replace(self, **values)
        return Measurement(float(values.pop("time")), **values)

    def __iter__(self) -> Iterator[Measurement]:
        return (self[row] for row in range(len(self)))

    def __repr__(self) -> str:
        return f"<Recording of {len(self)} measurements of {self.robot.name}>"

    @property
    def rate(self) -> float:
        """Ticks in a second, the lost ones included."""
        return 1 / float(np.median(np.diff(self.time)))

    def unbroken(self) -> list[slice]:
        """The rows between its pauses."""
        starts = np.flatnonzero(np.diff(self.time) > PAUSE) + 1
        return [slice(a, b) for a, b in pairwise([0, *starts.tolist(), len(self)])]
