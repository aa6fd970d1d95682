"""The sensors in one of our own logs."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from sbip.core.errors import InputError
from sbip.core.log import Log
from sbip.core.signals import GRAVITY, Array
from sbip.recordings.clock import advancing
from sbip.recordings.recording import SENSORS, Recording
from sbip.robot import Robot
from sbip.robot.sensors import SensorErrors

_MEASURED = f"measured_{SENSORS[0]}"


def sensors_of(log: Log) -> list[Array]:
    """As recorded or, where a simulated controller was told the state, as ideal ones would read."""
    if _MEASURED in log:
        return [log[f"measured_{name}"] for name in SENSORS]
    q, v = np.array(log["q"]), np.array(log["v"])
    if not (np.isfinite(q).all() and q[:, 3:7].any(axis=1).all()):
        raise InputError("its poses are not all numbers")
    felt = ideal_accelerometer(log["time"], q[:, 3:7], v[:, :3])
    return [q[:, 7:], v[:, 6:], log["torque"], q[:, 3:7], v[:, 3:6], felt]


def recording_of(log: Log, robot: Robot) -> Recording:
    if log.meta.get("kind") not in ("locomotion", "bridge"):
        raise InputError("is not the log of a quadruped")
    if list(robot.model.names)[2:] != log.meta["robot"]["joint_names"]:
        raise InputError(f"its joints are not those of {robot.name}; name its robot with --robot")
    if len(log) < 2:
        raise InputError("it has no steps")
    sensors = sensors_of(log)
    if _MEASURED not in log:  # the true state has neither the robot's flex nor its sensors' errors
        robot = replace(robot, compliance=np.zeros(12), sensors=SensorErrors())
    elif "measured_foot_forces" in log:
        sensors.append(log["measured_foot_forces"])
    whole = np.isfinite(np.column_stack([log["time"], *sensors])).all(axis=1)
    rows = np.flatnonzero(whole & sensors[3].any(axis=1))
    if len(rows) < 2:
        raise InputError("its sensors' readings are not numbers")
    clock = advancing(np.array(log["time"][rows]))
    arrays: list[Any] = [np.array(each[rows[clock.rows]], float) for each in sensors]
    x, y = log["q"][0, :2].tolist() if log.meta["kind"] == "locomotion" else (0.0, 0.0)
    return replace(Recording(robot, clock.time, *arrays), start=(x, y))


def ideal_accelerometer(time: Array, orientation: Array, velocity: Array) -> Array:
    """From the base's velocity in its own axes: the mean over the tick just ended."""
    attitude = Rotation.from_quat(orientation)
    change = np.diff(attitude.apply(velocity), axis=0) / np.diff(time)[:, None]
    return attitude.inv().apply(np.vstack([np.zeros(3), change]) + np.array([0, 0, GRAVITY]))
