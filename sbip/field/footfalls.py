"""What each step of a recorded walk felt, by the estimators alone on its sensors."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sbip.core.signals import GRAVITY, Array
from sbip.field.motion import Motion
from sbip.robot import Robot

_TOUCHING, _LOADED = 0.08, 0.3  # of the weight, and of a step's peak load
_BRIEFEST, _LONGEST = 15, 400  # rows of a stance


@dataclass(frozen=True)
class Footfalls:
    """One row for each step. Places are in the log's world, from the estimated motion."""

    time: Array
    place: Array
    along: Array
    """How far along `path` the foot stood."""
    stiffness: Array
    damping: Array
    rebound: Array
    """The share of its sinking that the foot got back as its load came off; NaN if unknown."""
    path: Array
    """The base's places, seen from above."""


def footfalls(motions: Sequence[Motion], robot: Robot) -> Footfalls:
    steps: list[tuple[float, ...]] = []
    path = motions[0].q[:1, :2]
    for motion in motions:
        # Points this far apart leave the trunk's sway out of the path's length.
        places, passed = list(path), []
        for base in motion.q[:, :2]:
            if math.dist(base, places[-1]) > robot.standing_height / 2:
                places.append(base)
            passed.append(len(places) - 1)
        path = np.array(places)
        known = distances(path)
        for row, leg, stiffness, damping in motion.steps:
            place, at = motion.feet[row, leg, :2], passed[row]
            way = path[min(at + 1, len(path) - 1)] - path[max(at - 1, 0)]
            way = way / np.linalg.norm(way) if way.any() else np.array([1.0, 0.0])
            along = known[at] + (place - path[at]) @ way
            rebound = _rebound(motion, row, leg, robot.mass * GRAVITY)
            steps.append((motion.time[row], *place, along, stiffness, damping, rebound))
    table = np.array(sorted(steps)).reshape(-1, 7)
    return Footfalls(
        table[:, 0], table[:, 1:3], table[:, 3], table[:, 4], table[:, 5], table[:, 6], path
    )


def _rebound(motion: Motion, row: int, leg: int, weight: float) -> float:
    """Of the stance that began last before that row."""
    rows = slice(max(row - _LONGEST, 0), row + _LONGEST)
    loads, heights = motion.loads[rows, leg], motion.feet[rows, leg, 2]
    edges = np.flatnonzero(np.diff(loads > _TOUCHING * weight, prepend=0, append=0))
    stances = [
        (a, b) for a, b in edges.reshape(-1, 2) if a < row - rows.start and b - a > _BRIEFEST
    ]
    if not stances:
        return math.nan
    stance = slice(*stances[-1])
    above = heights[stance] - heights[stance].min()
    above = above[loads[stance] > _LOADED * np.quantile(loads[stance], 0.9)]
    return float(above[-1] / max(above[0], 1e-4))


def distances(path: Array) -> Array:
    return np.r_[0, np.cumsum(np.linalg.norm(np.diff(path, axis=0), axis=1))]
