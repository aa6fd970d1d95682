"""The stand-in's battery and its motors' warmth, from what its joints do."""

from dataclasses import dataclass

import numpy as np

from sbip.bridge.go2.translate import MOTORS
from sbip.bridge.go2.wire import Record
from sbip.core.errors import require_between
from sbip.core.signals import Measurement
from sbip.robot import Robot
from sbip.robot.motors import copper_losses, drive_power

AIR = 30.0  # °C
_VOLTAGE = 28.8
_HOUR = 3600.0


@dataclass(frozen=True)
class Condition:
    """How the robot starts, so that a stop can be rehearsed without waiting for it."""

    battery: float = 100.0
    """%."""
    temperature: float = AIR

    def __post_init__(self) -> None:
        require_between(self, 1, 100, "battery")
        require_between(self, -40, 127, "temperature")


class Vitals:
    """Each motor is one lump, which its copper losses warm and the air cools."""

    def __init__(self, robot: Robot, first: Condition) -> None:
        self._motors, self._losses = robot.motors, copper_losses(robot)
        self.battery, self.temperatures = first.battery, np.full(12, first.temperature, float)
        self._power, self._written = self._motors.idle_power, np.full(13, np.nan)

    def advance(self, joints: Measurement, period: float) -> None:
        motors, torque = self._motors, joints.joint_torques
        power = drive_power(self._losses, torque, joints.joint_velocities).sum()
        if not np.isfinite(power):
            return
        self._power = motors.idle_power + float(power)
        if motors.battery is not None:
            self.battery = max(
                self.battery - 100 * self._power * period / _HOUR / motors.battery, 0
            )
        steady = AIR + motors.thermal_resistance * self._losses * torque**2
        self.temperatures += (self.temperatures - steady) * np.expm1(-period / motors.thermal_time)

    def write(self, message: Record) -> None:
        """Only what has changed, so that a fault that was put into the message stays there."""
        before = self._written
        self._written = now = np.append(self.temperatures.clip(max=127), self.battery).round()
        changed = np.flatnonzero(now[:12] != before[:12])
        message["motor_state"]["temperature"][MOTORS[changed]] = now[changed]
        if now[12] != before[12]:
            message["bms_state"]["soc"] = now[12]
        message["power_v"], message["power_a"] = _VOLTAGE, self._power / _VOLTAGE
