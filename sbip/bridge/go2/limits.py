"""The Go2 as the bridge drives it."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from sbip.robot import Robot, load_robot

# Hip, thigh, calf. Unitree's models disagree about the calf, so each limit is the lower one.
_TORQUES = (23.7, 23.7, 35.55)
_SPEEDS = (30.1, 30.1, 20.07)


def cautious_go2() -> Robot:
    return derated(load_robot("go2"), np.tile(_TORQUES, 4), np.tile(_SPEEDS, 4))


def derated(robot: Robot, torques: ArrayLike, speeds: ArrayLike) -> Robot:
    """A copy of the robot, with limits no higher than these."""
    model = robot.model.copy()
    for name, limits in (("effortLimit", torques), ("velocityLimit", speeds)):
        values = np.array(getattr(model, name))
        values[6:] = np.minimum(values[6:], limits)
        setattr(model, name, values)
    return replace(robot, model=model)
