"""What each step of a recorded walk felt, by the estimators alone on its sensors."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from sbip.control.estimator import Estimator
from sbip.core.errors import InputError
from sbip.core.log import Log
from sbip.core.signals import GRAVITY, Array, Measurement
from sbip.robot import Robot

_SENSORS = Measurement.__slots__[1:7]
_ON_ITS_FEET = ("stand", "walk", "stop")
_HARDEST = 1e-3  # of the standing height, under the whole weight
_LEAST_RATE = 190.0  # Hz: a foot takes its load in a few hundredths of a second


@dataclass(frozen=True)
class Footfalls:
    """One row for each step. Places are in the log's world, from the estimated motion."""

    time: Array
    place: Array
    along: Array
    """How far along `path` the foot stood."""
    stiffness: Array
    damping: Array
    path: Array
    """The base's places, seen from above."""


def footfalls(log: Log, robot: Robot) -> Footfalls:
    if list(robot.model.names)[2:] != log.meta["robot"]["joint_names"]:
        raise InputError(f"its joints are not those of {robot.name}; name its robot with --robot")
    if len(log) < 2:
        raise InputError("it has no steps")
    if f"measured_{_SENSORS[0]}" not in log:  # the true angles are the links' own
        robot = replace(robot, compliance=np.zeros(12))
    time, sensors = log["time"], _sensors(log)
    if (rate := 1 / max(float(np.median(np.diff(time))), 1e-9)) < _LEAST_RATE:
        raise InputError(f"it has {rate:.0f} rows a second, and feeling the ground takes 200")
    steps: list[tuple[float, ...]] = []
    path = np.array(log["q"][:1, :2] if log.meta.get("kind") == "locomotion" else [(0.0, 0.0)])
    for rows in _walks(log):
        motion = _estimate(robot, rate, time[rows], [each[rows] for each in sensors])
        # Points this far apart leave the trunk's sway out of the path's length.
        origin, places, passed = path[-1], list(path), []
        for base in origin + motion.q[:, :2]:
            if math.dist(base, places[-1]) > robot.standing_height / 2:
                places.append(base)
            passed.append(len(places) - 1)
        path = np.array(places)
        known = distances(path)
        for row, foot, stiffness, damping in motion.steps:
            place, at = origin + foot, passed[row]
            way = path[min(at + 1, len(path) - 1)] - path[max(at - 1, 0)]
            way = way / np.linalg.norm(way) if way.any() else np.array([1.0, 0.0])
            along = known[at] + (place - path[at]) @ way
            steps.append((motion.time[row], *place, along, stiffness, damping))
    table = np.array(sorted(steps)).reshape(-1, 6)
    return Footfalls(table[:, 0], table[:, 1:3], table[:, 3], table[:, 4], table[:, 5], path)


def distances(path: Array) -> Array:
    return np.r_[0, np.cumsum(np.linalg.norm(np.diff(path, axis=0), axis=1))]


class _Motion(NamedTuple):
    time: Array
    q: Array
    steps: list[tuple[int, Array, float, float]]
    """Each one's row, the foot's place, and the stiffness and damping that the estimator fitted."""


def _estimate(robot: Robot, rate: float, time: Array, sensors: list[Array]) -> _Motion:
    estimator, every = Estimator(robot, min(rate, 20_000)), int(rate / _LEAST_RATE)
    motion = _Motion(time[::every], np.zeros((len(time[::every]), 19)), [])
    believed, counted = estimator.telemetry[0], np.zeros(4)
    hardest = _HARDEST * robot.standing_height / (robot.mass * GRAVITY)
    for row, values in enumerate(zip(time.tolist(), *sensors, strict=True)):
        estimator.update(Measurement(*values))
        if row % every == 0:
            motion.q[row // every] = estimator.state.q
            for leg in np.flatnonzero(believed["fitted_steps"] > counted):
                stiffness = 1 / max(believed["step_compliance"][leg], hardest)
                damping = max(believed["step_lag"][leg], 0.0) * stiffness
                place = believed["planned_feet"][leg, :2].copy()
                motion.steps.append((row // every, place, stiffness, damping))
            counted[:] = believed["fitted_steps"]
    return motion


def _walks(log: Log) -> list[slice]:
    """A bridge's robot also lies, rises and lies down again."""
    if "mode" not in log:
        return [slice(None)]
    upright = [index for index, name in enumerate(log.meta["modes"]) if name in _ON_ITS_FEET]
    edges = np.flatnonzero(np.diff(np.isin(log["mode"], upright), prepend=0, append=0))
    return [slice(*pair) for pair in edges.reshape(-1, 2)]


def _sensors(log: Log) -> list[Array]:
    """As recorded or, where a simulated controller was told the state, as ideal ones would read."""
    if f"measured_{_SENSORS[0]}" in log:
        return [log[f"measured_{name}"] for name in _SENSORS]
    q, v = np.array(log["q"]), np.array(log["v"])
    if not (np.isfinite(q).all() and q[:, 3:7].any(axis=1).all()):
        raise InputError("its poses are not all numbers")
    attitude = Rotation.from_quat(q[:, 3:7])
    change = np.diff(attitude.apply(v[:, :3]), axis=0) / np.diff(log["time"])[:, None]
    felt = attitude.inv().apply(np.vstack([np.zeros(3), change]) + np.array([0, 0, GRAVITY]))
    return [q[:, 7:], v[:, 6:], log["torque"], q[:, 3:7], v[:, 3:6], felt]
