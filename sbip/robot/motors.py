"""What a robot's motors cost in energy and heat."""

import numpy as np
from numpy.typing import ArrayLike

from sbip.core.errors import InputError
from sbip.core.signals import Array
from sbip.robot.envelope import HOTTEST
from sbip.robot.quadruped import Robot

_USUAL_LOSS = 0.5  # at the torque limit, as a share of that limit times the speed limit
_COOL, _DEAREST = 30.0, 10.0  # °C; times the usual price


def copper_losses(robot: Robot) -> Array:
    """Each joint's, in W per (N·m)²."""
    motors, losses = robot.motors, _USUAL_LOSS * robot.speed_limits / robot.torque_limits
    if motors.resistance is not None and motors.torque_constant is not None:
        losses[robot.leg_joints] = np.divide(motors.resistance, np.square(motors.torque_constant))
    return losses


def scarcity(temperatures: ArrayLike) -> Array:
    """How much more than usual each motor's heat is worth: a barrier's slope, before `HOTTEST`."""
    degrees = np.asarray(temperatures, float)
    if degrees.shape != (12,) or not np.isfinite(degrees).all():
        raise InputError(f"temperatures must be twelve numbers, not {temperatures!r:.60}")
    used = np.maximum(degrees - _COOL, 0) / (HOTTEST - _COOL)
    return 1 / np.maximum(1 - used**2, 1 / _DEAREST) - 1


def drive_power(losses: Array, torque: Array, speed: Array) -> Array:
    """What each drive draws. Braking pays for its own heat, but charges nothing."""
    return np.maximum(torque * speed + losses * torque**2, 0)
