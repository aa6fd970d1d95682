"""What a scenario can set about an arm's controller. Field names are the scenario's keys."""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from sbip.core.errors import InputError, require_between
from sbip.core.signals import Array

__all__ = ["ArmControl", "ForceModeSettings", "ToolPath"]

PerAxis = float | tuple[float, float, float]

# Which keys mean something to which kinds; the other keys apply to all.
_KINDS_USING = {
    "stiffness": ("impedance", "admittance", "hybrid", "force_mode"),
    "rotational_stiffness": ("impedance", "admittance", "hybrid", "direct"),
    "mass": ("admittance",),
    "max_speed": ("admittance",),
    "integral_gain": ("hybrid", "direct"),
    "approach_speed": ("hybrid", "direct"),
}


@dataclass(frozen=True, kw_only=True)
class ArmControl:
    """The `[controller]` table. A gain that is left out is derived from the arm and the surface."""

    kind: Literal["impedance", "admittance", "hybrid", "direct", "force_mode"] = "hybrid"
    rate: float = 500.0
    force: float = 0.0
    """To press with, down the task frame's z."""
    stiffness: PerAxis | None = None
    """Along the task frame's axes. Admittance has 0; the other gains are derived."""
    damping: PerAxis | None = None
    """Likewise. Admittance has 100."""
    rotational_stiffness: float | None = None
    mass: float | None = None
    """Of admittance's virtual body: 10 unless given."""
    max_speed: float | None = None
    """Of admittance's virtual body."""
    integral_gain: float | None = None
    """On the force's error, 1/s."""
    approach_speed: float | None = None
    """Of the guarded approach. Zero turns the guard off."""
    cutoff: float = 30.0
    """Of the filter on the measured force, Hz."""
    max_force: float = 100.0
    tilt_deg: float | None = None
    """Of the task frame; the surface's unless given."""
    surface_stiffness: float | None = None
    """What the gains are designed for; the surface's unless given."""

    def __post_init__(self) -> None:
        require_between(self, 100, 10_000, "rate")
        require_between(self, 0, 1e4, "force", "integral_gain")
        require_between(self, 0, 1e7, "stiffness", "damping", "rotational_stiffness")
        require_between(self, 1e-3, 1e4, "mass", "max_force", "cutoff")
        require_between(self, 0, 10, "max_speed", "approach_speed")
        require_between(self, -80, 80, "tilt_deg")
        require_between(self, 1, 1e12, "surface_stiffness")
        if self.force > self.max_force:
            raise InputError(f"force {self.force:g} is above max_force, {self.max_force:g}")
        if self.kind == "force_mode" and tuple in (type(self.stiffness), type(self.damping)):
            raise InputError("the force mode's stiffness and damping are one number each")
        if self.kind == "force_mode" and self.force:
            raise InputError("the force mode's law follows the path: it takes no force")
        guarded = self.kind in _KINDS_USING["approach_speed"] and self.approach_speed != 0
        if guarded and self.damping is not None and np.ravel(self.damping)[-1] == 0:
            raise InputError("a guarded approach needs damping; approach_speed = 0 turns it off")

    def unused_keys(self) -> list[str]:
        """The keys that are given but mean nothing to this kind of controller."""
        given = [key for key in _KINDS_USING if getattr(self, key) is not None]
        return [key for key in given if self.kind not in _KINDS_USING[key]]


@dataclass(frozen=True, kw_only=True)
class ForceModeSettings:
    """The `[force_mode]` table: the robot's side of a force mode, and the link to its client."""

    rate: float = 125.0
    """Of the client's commands."""
    mass: float = 5.0
    damping: float = 50.0
    """N·s/m, where Universal Robots' runs from 0 to 1."""
    max_speed: float = 0.01
    max_spin: float = 0.05
    """The limit on the tool's angular velocity."""
    watchdog: float = 0.1
    """The arm stops for good after this long without a command."""
    commands_stop: float | None = None
    """When the client falls silent, to try the watchdog."""

    def __post_init__(self) -> None:
        require_between(self, 1, 10_000, "rate")
        require_between(self, 1e-3, 1e4, "mass")
        require_between(self, 0, 1e6, "damping", "commands_stop")
        require_between(self, 0, 10, "max_speed", "max_spin")
        require_between(self, 1 / self.rate, 10, "watchdog")


@dataclass(frozen=True, kw_only=True)
class ToolPath:
    """The `[path]` table: rows of (time, x, y, z) from the tool's start, in the task frame."""

    waypoints: tuple[tuple[float, float, float, float], ...] = ()
    """Time, x, y and z from the tool's start, in the task frame, joined by minimum-jerk moves."""

    def __post_init__(self) -> None:
        times = [point[0] for point in self.waypoints]
        if any(later <= earlier for earlier, later in pairwise(times)) or min(times, default=0) < 0:
            raise InputError("the waypoints' times must rise, from zero or later")
        if any(abs(value) > 5 for point in self.waypoints for value in point[1:]):
            raise InputError("a waypoint is more than 5 m away: write positions in metres")
        if times and times[0] == 0 and any(self.waypoints[0][1:]):
            raise InputError("the path is measured from the tool's start: at time 0 it is 0, 0, 0")

    @property
    def points(self) -> tuple[tuple[float, float, float, float], ...]:
        """The waypoints, with the start among them."""
        has_start = self.waypoints and self.waypoints[0][0] == 0
        return self.waypoints if has_start else ((0.0, 0.0, 0.0, 0.0), *self.waypoints)

    @property
    def moving(self) -> tuple[float, float] | None:
        """From when the first move starts until the last one ends."""
        moves = [(a[0], b[0]) for a, b in pairwise(self.points) if a[1:] != b[1:]]
        return (moves[0][0], moves[-1][1]) if moves else None

    def at(self, time: float) -> tuple[Array, Array]:
        """Position and velocity, on minimum-jerk moves from waypoint to waypoint."""
        points = self.points
        index = bisect_right(points, time, key=lambda point: point[0])
        start = np.array(points[index - 1][1:], np.float64)
        if index == len(points):
            return start, np.zeros(3)
        span = points[index][0] - points[index - 1][0]
        s, move = (time - points[index - 1][0]) / span, points[index][1:] - start
        return start + s**3 * (10 - 15 * s + 6 * s**2) * move, 30 * (s - s**2) ** 2 / span * move
