"""What a reward is computed from, and the usual one."""

import math
from typing import Any, NamedTuple

from sbip.core.signals import Array, Velocity
from sbip.robot import Robot

_TRACKING_WIDTH = 0.25  # (m/s)² or (rad/s)²


class Step(NamedTuple):
    truth: Any
    """The log's true channels at the end of the step, by name: q, v, torque, foot_force, ..."""
    command: Velocity
    action: Array
    last_action: Array
    fell: bool
    robot: Robot


def velocity_tracking(step: Step) -> float:
    """Up to 1.5 for following the command, less for bouncing, rocking and jerky actions.

    The terms and weights are some of legged_gym's (Rudin et al., CoRL 2021).
    """
    x, y, z, roll, pitch, yaw = step.truth["v"][:6].tolist()
    command, change = step.command, step.action - step.last_action
    miss = (x - command.forward) ** 2 + (y - command.lateral) ** 2
    tracking = math.exp(-miss / _TRACKING_WIDTH)
    tracking += 0.5 * math.exp(-((yaw - command.yaw) ** 2) / _TRACKING_WIDTH)
    cost = 2 * z * z + 0.05 * (roll * roll + pitch * pitch) + 0.01 * float(change @ change)
    # Never negative, or falling at once would pay.
    return max(tracking - cost, 0.0)
