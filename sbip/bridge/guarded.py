"""A controller behind the bridge's limits and stops, for a simulated run."""

from typing import Any

from sbip.bridge.safety import Limits, Supervisor
from sbip.control.adapter import fault_of, reset
from sbip.core.errors import InputError
from sbip.core.signals import JointCommand, Measurement, Velocity
from sbip.robot import Robot
from sbip.robot.posture import Postures


class Guarded:
    """A stop is a `fault`, after which it gives damping. The clock is the measurements' own."""

    def __init__(
        self, controller: Any, robot: Robot, rate: float, limits: Limits | None = None
    ) -> None:
        self._controller, self._robot, self._period = controller, robot, 1 / rate
        self._limits, self._damping = limits or Limits(), Postures(robot).damping
        self.telemetry = getattr(controller, "telemetry", None)
        self.reset()

    def reset(self) -> None:
        reset(self._controller)
        self._supervisor = Supervisor(self._robot, self._limits, self._period)
        self._command, self._now = self._damping, 0.0
        self.fault: str | None = None

    def step(self, seen: Measurement, velocity: Velocity) -> JointCommand:
        if not isinstance(seen, Measurement):
            raise InputError("the bridge's checks need measurements: set realistic = true")
        supervisor, self._now = self._supervisor, self._now + self._period
        moving = velocity != Velocity()
        self.fault = self.fault or supervisor.check_sensors(seen, None, self._now, moving)
        if self.fault is None and supervisor.usable:
            self._command, stop = supervisor.admit(
                self._controller.step(seen, velocity), seen, self._command
            )
            self.fault = fault_of(self._controller) or stop
        return self._damping if self.fault else self._command
