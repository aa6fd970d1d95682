"""The little that a robot on the ground needs to sense: its joints, and which way is up."""

import math
from typing import NamedTuple

import numpy as np
import pinocchio as pin

from sbip.core.signals import Array, Measurement, State

_RESTLESS = 0.2  # rad per time scale


class Felt(NamedTuple):
    time: float
    angles: Array
    speeds: Array
    rotation: Array
    spin: Array

    @property
    def up(self) -> Array:
        """Against gravity, in the base frame."""
        return self.rotation[2]

    @property
    def tilt(self) -> float:
        return math.acos(max(-1.0, min(1.0, self.rotation[2, 2])))

    @property
    def roll(self) -> float:
        return math.atan2(self.rotation[2, 1], self.rotation[2, 2])


class Calm:
    """Waits for a motion to end. Its durations are in time scales, and suit a tumble."""

    def __init__(self, time_scale: float, needed: float = 0.5, longest: float = 10.0) -> None:
        self._scale, self._needed, self._longest = time_scale, needed, longest
        self._held = self._waited = 0.0

    def has_come(self, speeds: Array, dt: float) -> bool:
        is_still, scales = np.abs(speeds).max() * self._scale < _RESTLESS, dt / self._scale
        self._held, self._waited = (self._held + scales) * is_still, self._waited + scales
        return bool(self._held > self._needed or self._waited > self._longest)


def feel(seen: State | Measurement) -> Felt:
    if isinstance(seen, State):
        parts = seen.q[7:], seen.v[6:], seen.q[3:7], seen.v[3:6]
    else:
        parts = seen.joint_positions, seen.joint_velocities, seen.orientation, seen.angular_velocity
    angles, speeds, attitude, spin = parts
    rotation = pin.Quaternion(np.ascontiguousarray(attitude)).normalized().matrix()
    return Felt(seen.time, angles, speeds, rotation, spin)
