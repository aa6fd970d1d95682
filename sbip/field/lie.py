"""The lie of the ground: its slope and its roughness, from where the feet stood."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sbip.core.signals import GRAVITY, Array
from sbip.field.motion import Motion
from sbip.robot import Robot

_LEVEL = 3.0  # degrees: an IMU's vertical and the encoders' zeros are not known much better
_EVEN = 0.04  # of the standing height
_BEARING = 0.15  # of the weight
_WINDOW = 1.0  # s: a few steps, in which the odometry hardly drifts
_MOST = 0.9  # the share of the walk that the figures speak for


@dataclass(frozen=True)
class Lie:
    slope_deg: float
    """What nine tenths of the walk stay under."""
    roughness: float
    """The feet's deviation from a plane, likewise."""
    level: bool
    even: bool


def lie_of(motions: Sequence[Motion], robot: Robot) -> Lie | None:
    planes = [
        _plane(motion.feet[rows], motion.loads[rows] > _BEARING * robot.mass * GRAVITY)
        for motion in motions
        for rows in np.array_split(
            np.arange(len(motion.time)), max(int(np.ptp(motion.time) / _WINDOW), 1)
        )
    ]
    if not (found := [plane for plane in planes if plane]):
        return None
    slope, roughness = np.quantile(found, _MOST, axis=0).tolist()
    return Lie(slope, roughness, slope < _LEVEL, roughness < _EVEN * robot.standing_height)


def _plane(feet: Array, bearing: NDArray[np.bool_]) -> tuple[float, float] | None:
    if bearing.any(axis=0).sum() < 3:
        return None
    points = feet[bearing] - feet[bearing].mean(axis=0)
    gradient = np.linalg.lstsq(points[:, :2], points[:, 2])[0]
    slope = np.degrees(np.arctan(np.linalg.norm(gradient)))
    return float(slope), float(np.std(points[:, 2] - points[:, :2] @ gradient))
