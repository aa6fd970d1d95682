"""A controller behind the bridge's limits and stops, for a simulated run."""

from typing import Any

from sbip.bridge.safety import Limits, Supervisor
from sbip.control.adapter import fault_of, reset
from sbip.control.rising import mode_of
from sbip.core.errors import InputError
from sbip.core.signals import JointCommand, Measurement, Velocity
from sbip.rising.modes import Mode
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

    def __getattr__(self, name: str) -> Any:
        if name in ("stand_up", "lie_down", "state", "locate", "see", "spare_motors"):
            return getattr(self._controller, name)
        raise AttributeError(name)

    def reset(self) -> None:
        reset(self._controller)
        self._supervisor = Supervisor(self._robot, self._limits, self._period)
        self._command, self._now = self._damping, 0.0
        self._stop: str | None = None

    @property
    def fault(self) -> str | None:
        return self._stop or fault_of(self._controller)

    @property
    def mode(self) -> Mode | None:
        mode = mode_of(self._controller)
        return Mode.FAULT if mode and self._stop else mode

    def step(self, seen: Measurement, velocity: Velocity) -> JointCommand:
        if not isinstance(seen, Measurement):
            raise InputError("the bridge's checks need measurements: set realistic = true")
        supervisor, self._now = self._supervisor, self._now + self._period
        mode = mode_of(self._controller)
        is_walking = mode in (None, Mode.UPRIGHT)
        moving = is_walking and velocity != Velocity()
        stop = supervisor.check_sensors(seen, None, self._now, moving, may_tilt=not is_walking)
        if mode is not Mode.FAULT:  # as on the bridge, a robot in damping has nothing to stop
            self._stop = self._stop or stop
        if self._stop is None and supervisor.usable:
            self._command, self._stop = supervisor.admit(
                self._controller.step(seen, velocity), seen, self._command
            )
        return self._damping if self.fault else self._command
