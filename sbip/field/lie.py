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
_WINDOW = 2.0  # s: a few strides, in which the odometry's height drifts evenly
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
        _plane(_stances(motion, rows, robot.mass * GRAVITY))
        for motion in motions
        for rows in np.array_split(
            np.arange(len(motion.time)), max(int(np.ptp(motion.time) / _WINDOW), 1)
        )
    ]
    if not (found := [plane for plane in planes if plane]):
        return None
    slope, roughness = np.quantile(found, _MOST, axis=0).tolist()
    return Lie(slope, roughness, slope < _LEVEL, roughness < _EVEN * robot.standing_height)


def _stances(motion: Motion, rows: NDArray[np.intp], weight: float) -> Array:
    """Rows of x, y and z where a foot was deepest, how far its load had sunk it, and when."""
    stances, stiffness = [], np.median(motion.stiffness[rows])
    for leg in range(4):
        feet, loads = motion.feet[rows, leg], motion.loads[rows, leg]
        edges = np.flatnonzero(np.diff(loads > _BEARING * weight, prepend=0, append=0))
        lengths = np.diff(edges)[::2]  # the short ones are bounces, or are cut off
        for first, end in edges.reshape(-1, 2)[2 * lengths > lengths.max(initial=0)]:
            sunk = np.quantile(loads[first:end], _MOST) / stiffness
            when = motion.time[rows[(first + end) // 2]]
            stances.append((*feet[first + feet[first:end, 2].argmin()], sunk, when))
    return np.array(stances)


def _plane(stances: Array) -> tuple[float, float] | None:
    """The least slope and roughness that the stances allow.

    The plane is through the surface, so that feet which bear unequally or land in prints do not
    tilt it; or through the feet, which may be on a base. Given two strides, a climb may also be
    the odometry's drift.
    """
    if len(stances) < 4:
        return None
    x, y, z, sunk, time = (stances - stances.mean(axis=0)).T
    heights, planes = np.column_stack([z + sunk, z]), []
    for causes in ([x, y], [x, y, time])[: 1 + (len(stances) >= 8)]:
        gradients = np.linalg.lstsq(np.transpose(causes), heights)[0]
        roughness = np.std(heights - np.transpose(causes) @ gradients, axis=0)
        planes.append((np.linalg.norm(gradients[:2, roughness.argmin()]), roughness.min()))
    gradient, roughness = np.min(planes, axis=0)
    return float(np.degrees(np.arctan(gradient))), float(roughness)
