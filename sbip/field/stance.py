"""The laws of the ground, fitted to one foot's force and depth over one stance."""

import math
from typing import NamedTuple

import numpy as np
from scipy.signal import lfilter

from sbip.core.signals import GRAVITY, Array
from sbip.robot import Robot
from sbip.soil.granular import sphere_in_sand
from sbip.soil.resting import leaning_lift

_LAGS = np.geomspace(0.02, 1, 24)  # the damping over the stiffness, in units of √(height/g)
_SINKAGES = np.geomspace(0.002, 0.6, 200)  # of the standing height
# Soil creeps and has layers, and then neither law fits: a spring must miss this many times less.
_CLEARLY = 2.0
_ASLANT = 0.5  # of the upward force: ground holds a sinking foot back sideways by less
_DRIFTING = 2.0  # the factor by which allowing for a drift may change a compliance


class Felt(NamedTuple):
    compliance: float
    """Of the spring that fits, m/N."""
    lag: float
    """Its damping over its stiffness."""
    give: float
    """The compliance of ground that stays down."""
    stays_down: bool
    """Unless the spring fits clearly better than that."""
    hardness: float
    """Of the sand that fits, N/cm³."""
    is_ground: bool
    """Whether what gave was the ground: not a wire or a hand that held the leg, nor the IMU."""


class StanceFit:
    """For rows that are `period` apart."""

    def __init__(self, robot: Robot, period: float) -> None:
        self._lags = _LAGS * math.sqrt(robot.standing_height / GRAVITY)
        self._shares = period / (2 * self._lags + period)
        self._sinkages = _SINKAGES * robot.standing_height
        self._depths = np.r_[0, self._sinkages]
        self._sand = sphere_in_sand(self._depths, robot.foot_radius)
        self._leaning = leaning_lift()

    def __call__(self, depth: Array, force: Array, landing: int) -> Felt:
        """The foot bears from the row `landing` on. `depth` is from any level."""
        # A damper holds the depth back behind the load; soil keeps the greatest that it has had.
        spring = np.array([lfilter([s, s], [1, 2 * s - 1], force[:, 2]) for s in self._shares])
        spring, soil = spring[:, landing:], np.maximum.accumulate(spring, axis=1)[:, landing:]
        # A drift takes up what the IMU's and the encoders' zeros add to the depth, but also some of
        # the depth that soil keeps. So the laws are compared both with it and without.
        springs, soils = (
            [_proportion(depth[landing:], law, drifts) for drifts in (True, False)]
            for law in (spring, soil)
        )
        (_, compliance, best), give = springs[0], soils[0][1]
        stays_down = _CLEARLY**2 * springs[0][0] * springs[1][0] > soils[0][0] * soils[1][0]
        top = int(depth[: landing + 1].argmin())
        hardness = self._hardness(depth[top:], force[top:])
        (_, drifting, _), (_, steady, _) = soils if stays_down else springs
        is_ground = drifting / _DRIFTING < steady < drifting * _DRIFTING
        is_ground &= _is_borne(depth[landing:], force[landing:])
        return Felt(compliance, self._lags[best], give, stays_down, hardness, is_ground)

    def _hardness(self, depth: Array, force: Array) -> float:
        """By least squares over the way down, with the surface as a second unknown.

        It ends at the greatest load: from there on a foot sinks because it rolls and slides.
        """
        lean = np.hypot(force[:, 0], force[:, 1]) / np.maximum(force[:, 2], 1e-9)
        load = force[:, 2] / np.interp(lean, *self._leaning)
        end = load.argmax() + 1
        depth, load = np.maximum.accumulate(depth[:end]), load[:end]
        ways, depth, load = np.diff(depth), _between(depth) - depth[-1], _between(load)
        sand = np.interp(self._sinkages[:, None] + depth, self._depths, self._sand)
        along, size = sand @ (ways * load), sand**2 @ ways
        best = (along / np.sqrt(size + 1e-30)).argmax()
        return float(along[best] / size[best]) if along[best] > 0 else math.inf


def _is_borne(depth: Array, force: Array) -> bool:
    """Whether the force on the way down was mostly upward."""
    ways, force = np.diff(np.maximum.accumulate(depth)), force[1:]
    return bool(ways @ np.hypot(force[:, 0], force[:, 1]) <= _ASLANT * ways @ force[:, 2])


def _between(values: Array) -> Array:
    return (values[1:] + values[:-1]) / 2


def _proportion(depth: Array, loads: Array, drifts: bool) -> tuple[float, float, int]:
    """Of the row of `loads` that `depth` follows best: the square miss, the ratio and its index."""
    rows = np.vstack([depth, loads])
    rows -= rows.mean(axis=1, keepdims=True)
    if drifts:
        time = np.linspace(-1, 1, len(depth))
        rows -= np.outer(rows @ time / (time @ time), time)
    along, size = rows[1:] @ rows[0], np.sum(rows[1:] ** 2, axis=1) + 1e-12
    best = int((along**2 / size).argmax())
    ratio = along[best] / size[best]
    return float(rows[0] @ rows[0] - ratio * along[best]), float(ratio), best
