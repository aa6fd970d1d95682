"""What a robot's motors cost in energy and heat."""

import numpy as np

from sbip.core.signals import Array
from sbip.robot.quadruped import Robot

_USUAL_LOSS = 0.5  # at the torque limit, as a share of that limit times the speed limit


def copper_losses(robot: Robot) -> Array:
    """Each joint's, in W per (N·m)²."""
    motors, losses = robot.motors, _USUAL_LOSS * robot.speed_limits / robot.torque_limits
    if motors.resistance is not None and motors.torque_constant is not None:
        losses[robot.leg_joints] = np.divide(motors.resistance, np.square(motors.torque_constant))
    return losses


def drive_power(losses: Array, torque: Array, speed: Array) -> Array:
    """What each drive draws. Braking pays for its own heat, but charges nothing."""
    return np.maximum(torque * speed + losses * torque**2, 0)
