"""What each step of a recorded walk felt, and where it was."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import make_interp_spline

from sbip.core.signals import GRAVITY, Array
from sbip.field.motion import Motion
from sbip.field.stance import Felt, StanceFit
from sbip.robot import Robot

FIRM_RATIO = 0.015
"""The sinkage ratio below which the legs cannot tell ground from a floor."""
_TOUCHING, _BEARING = 0.08, 0.2  # of the weight: a foot is down, and has taken load
_APPROACH, _BRIEFEST, _LONGEST = 0.25, 0.4, 8.0  # of a stance, in units of √(height/g)
_LIFT = 0.5  # of the foot's radius
_HARDEST = 10.0  # times as stiff as firm ground
_HARDNESSES = 0.01, 100.0  # that a scenario takes


@dataclass(frozen=True)
class Footfalls:
    """One row for each step, in the order of `along`. Places are in the log's world."""

    time: Array
    place: Array
    along: Array
    """How far along `path` the foot stood."""
    stiffness: Array
    damping: Array
    """Of the spring that fits, as `hardness` is of the sand that does."""
    hardness: Array
    yields: NDArray[np.bool_]
    """Whether the ground gave, and stayed down."""
    path: Array
    """The base's places, seen from above."""


def firm_stiffness(robot: Robot) -> float:
    return robot.mass * GRAVITY / 2 / (FIRM_RATIO * robot.standing_height)


def footfalls(motions: Sequence[Motion], robot: Robot) -> Footfalls:
    steps: list[tuple[float, ...]] = []
    path, firm = motions[0].q[:1, :2], firm_stiffness(robot)
    for motion in motions:
        # Points this far apart leave the trunk's sway out of the path's length.
        places, passed = list(path), []
        for base in motion.q[:, :2]:
            if math.dist(base, places[-1]) > robot.standing_height / 2:
                places.append(base)
            passed.append(len(places) - 1)
        path = np.array(places)
        known = distances(path)
        for row, leg, felt in _stances(motion, robot):
            place, at = motion.feet[row, leg, :2], passed[row]
            way = path[min(at + 1, len(path) - 1)] - path[max(at - 1, 0)]
            way = way / np.linalg.norm(way) if way.any() else np.array([1.0, 0.0])
            along = known[at] + (place - path[at]) @ way
            stiffness = 1 / max(felt.compliance, 1 / (_HARDEST * firm))
            yields = felt.stays_down and felt.give * firm > 1
            if (yields or stiffness < firm) and not felt.is_ground:
                continue
            figures = stiffness, felt.lag * stiffness, felt.hardness, yields
            steps.append((along, motion.time[row], *place, *figures))
    along, time, x, y, stiffness, damping, hardness, yields = np.reshape(sorted(steps), (-1, 8)).T
    place, hardness = np.column_stack([x, y]), hardness.clip(*_HARDNESSES)
    return Footfalls(time, place, along, stiffness, damping, hardness, yields > 0, path)


def _stances(motion: Motion, robot: Robot) -> Iterator[tuple[int, int, Felt]]:
    """The middle row of each stance whose landing was recorded, its leg, and its fit."""
    period, weight = float(np.median(np.diff(motion.time))), robot.mass * GRAVITY
    time, fit = np.arange(motion.time[0], motion.time[-1], period), StanceFit(robot, period)
    approach, briefest, longest = (
        round(span * math.sqrt(robot.standing_height / GRAVITY) / period)
        for span in (_APPROACH, _BRIEFEST, _LONGEST)
    )
    for leg in range(4):
        heights, forces, loads = (
            make_interp_spline(motion.time, each[:, leg], k=1)(time)
            for each in (motion.heights, motion.forces, motion.loads)
        )
        # The load is smooth but late, and the force is on time.
        pressed = forces[:, 2] > _TOUCHING * weight
        down = pressed | (loads > _TOUCHING * weight)
        before = 0
        for first, end in np.flatnonzero(np.diff(down, prepend=0, append=0)).reshape(-1, 2):
            count = np.flatnonzero(pressed[first:end][:longest]).max(initial=0)
            if first >= approach and count > briefest:
                rows = slice(first - approach, first + count)
                if np.quantile(loads[rows], 0.9) > _BEARING * weight:
                    way, before = heights[before:first], first + count // 2
                    # A foot that was dragged here stands on what it has packed.
                    if np.max(way - np.minimum.accumulate(way)) > _LIFT * robot.foot_radius:
                        row = int(np.searchsorted(motion.time, time[before]))
                        yield row, leg, fit(-heights[rows], forces[rows], approach)


def distances(path: Array) -> Array:
    return np.r_[0, np.cumsum(np.linalg.norm(np.diff(path, axis=0), axis=1))]
