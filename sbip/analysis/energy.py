"""Electrical energy, and each joint's lasting load, from any quadruped's log."""

from dataclasses import dataclass

import numpy as np

from sbip.core.log import Log
from sbip.core.signals import Array
from sbip.robot.motors import drive_power

_HOUR = 3600.0
RESERVE = 20.0
"""The charge in % at which the bridge lays a robot down, unless its limits say otherwise."""


@dataclass(frozen=True)
class Energy:
    """Figures of energy are NaN for a log that does not describe its motors."""

    total_wh: float
    copper_wh: Array
    """Each joint's."""
    mean_power: float
    rms_torque: Array
    rms_share: Array
    """Of each joint's torque limit."""


def endurance(log: Log) -> tuple[float, float] | None:
    """Seconds at this run's power from a full battery to the bridge's stop, and that stop in %."""
    capacity, power = log.meta["robot"].get("motors", {}).get("battery"), energy_of(log).mean_power
    reserve = log.meta.get("limits", {}).get("battery", RESERVE)
    return (
        (_HOUR * capacity * (1 - reserve / 100) / power, reserve)
        if capacity and power > 0
        else None
    )


def energy_of(log: Log) -> Energy:
    robot, periods = log.meta["robot"], np.diff(log["time"])
    motors = robot.get("motors", {})
    losses = np.array(motors.get("copper_losses", np.nan))
    # A torque is the mean over the tick just ended. A bridge may have logged bad readings.
    torque, speed = np.nan_to_num(log["torque"][1:], posinf=0, neginf=0), log["v"][:, 6:]
    speed = np.nan_to_num((speed[1:] + speed[:-1]) / 2, posinf=0, neginf=0)
    duration, squares = periods.sum() or np.nan, periods @ torque**2
    joules = periods @ drive_power(losses, torque, speed).sum(axis=1)
    joules += motors.get("idle_power", np.nan) * periods.sum()
    rms = np.sqrt(squares / duration)
    limits = np.array(robot["torque_limits"])
    return Energy(joules / _HOUR, losses * squares / _HOUR, joules / duration, rms, rms / limits)
