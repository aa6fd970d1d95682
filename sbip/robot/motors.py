"""What a robot's motors cost in energy and heat: the `[motors]` table of a robot file."""

from dataclasses import dataclass

import numpy as np

from sbip.core.errors import InputError, require_between
from sbip.core.signals import Array
from sbip.robot.quadruped import PerLeg, Robot

_USUAL_LOSS = 0.5  # at the torque limit, as a share of that limit times the speed limit


@dataclass(frozen=True, kw_only=True)
class Motors:
    torque_constant: float | PerLeg | None = None
    """N·m at the joint for each ampere."""
    resistance: float | PerLeg | None = None
    """Ω, such that the windings lose resistance·current²."""
    idle_power: float = 0.0
    """W, for all but the motors."""
    battery: float | None = None
    """Wh."""
    thermal_resistance: float = 2.0
    """K/W, from a motor's windings to the air."""
    thermal_time: float = 300.0

    def __post_init__(self) -> None:
        require_between(self, 1e-4, 1e3, "torque_constant", "resistance", "thermal_resistance")
        require_between(self, 0, 1e5, "idle_power")
        require_between(self, 1e-3, 1e6, "battery", "thermal_time")
        if (self.torque_constant is None) != (self.resistance is None):
            raise InputError("give both torque_constant and resistance, or neither")


def motors_of(robot: Robot) -> Motors:
    return robot.motors or Motors()


def copper_losses(robot: Robot) -> Array:
    """Each joint's, in W per (N·m)²."""
    motors, losses = motors_of(robot), _USUAL_LOSS * robot.speed_limits / robot.torque_limits
    if motors.resistance is not None and motors.torque_constant is not None:
        losses[robot.leg_joints] = np.divide(motors.resistance, np.square(motors.torque_constant))
    return losses


def drive_power(losses: Array, torque: Array, speed: Array) -> Array:
    """What each drive draws. Braking pays for its own heat, but charges nothing."""
    return np.maximum(torque * speed + losses * torque**2, 0)
