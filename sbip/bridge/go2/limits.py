"""The Go2 as the bridge drives it."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from sbip.core.errors import InputError
from sbip.robot import Robot, load_robot
from sbip.robot.load import robot_files

# Hip, thigh, calf. Unitree's models disagree about the calf, so each limit is the lower one.
_TORQUES = (23.7, 23.7, 35.55)
_SPEEDS = (30.1, 30.1, 20.07)


def cautious_go2(source: str = "go2") -> Robot:
    """Limits that the robot file states are kept."""
    robot, stated = load_robot(source), robot_files(source)[0].limits
    if list(robot.model.names) != list(load_robot("go2").model.names):
        raise InputError(f"{source}: the robot must be a Go2, with the joints of the bundled one")
    torques = np.tile(_TORQUES, 4) if stated.torque is None else np.inf
    return derated(robot, torques, np.tile(_SPEEDS, 4) if stated.speed is None else np.inf)


def derated(robot: Robot, torques: ArrayLike, speeds: ArrayLike) -> Robot:
    """A copy of the robot, with limits no higher than these."""
    model = robot.model.copy()
    for name, limits in (("effortLimit", torques), ("velocityLimit", speeds)):
        values = np.array(getattr(model, name))
        values[6:] = np.minimum(values[6:], limits)
        setattr(model, name, values)
    return replace(robot, model=model)
