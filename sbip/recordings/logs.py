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


def recording_of(log: Log, robot: Robot) -> Recording:
    """As recorded or, where a simulated controller was told the state, as ideal ones would read."""
    if log.meta.get("kind") not in ("locomotion", "bridge"):
        raise InputError("is not the log of a quadruped")
    if list(robot.model.names)[2:] != log.meta["robot"]["joint_names"]:
        raise InputError(f"its joints are not those of {robot.name}; name its robot with --robot")
    if len(log) < 2:
        raise InputError("it has no steps")
    if f"measured_{SENSORS[0]}" in log:
        sensors = [log[f"measured_{name}"] for name in SENSORS]
        sensors += [log["measured_foot_forces"]] if "measured_foot_forces" in log else []
    else:
        q, v = np.array(log["q"]), np.array(log["v"])
        if not (np.isfinite(q).all() and q[:, 3:7].any(axis=1).all()):
            raise InputError("its poses are not all numbers")
        # The true state has neither the robot's flex nor its sensors' errors.
        robot = replace(robot, compliance=np.zeros(12), sensors=SensorErrors())
        felt = ideal_accelerometer(log["time"], q[:, 3:7], v[:, :3])
        sensors = [q[:, 7:], v[:, 6:], log["torque"], q[:, 3:7], v[:, 3:6], felt]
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
