"""A force controller on an arm, with what keeps it safe: fault handling and a watchdog."""

import math

import numpy as np
import pinocchio as pin

from sbip.arm.control_settings import ForceModeSettings
from sbip.arm.design import ArmDesign
from sbip.arm.model import Arm, ArmMeasurement
from sbip.core.signals import Array, JointCommand
from wbc.force import ForceController, Target

__all__ = ["ArmController", "ForceMode", "ForceModeClient"]

_BAD_TICKS_TO_FAULT = 3
# The drives' own position loop when the arm is stopped, in rad/s.
_HOLD_FREQUENCY = 60.0


class ArmController:
    """Measurements and a target in, a joint command out.

    For a measurement that is stale or not finite, the drives hold the arm where it last was.
    Three in a row stop it for good, and `fault` says why.
    """

    def __init__(self, arm: Arm, law: ForceController) -> None:
        self.law, self._model, self._data = law, arm.model, arm.model.createData()
        self._zeros = np.zeros(arm.model.nv)
        self._zeros.flags.writeable = False
        self._start = arm.start
        self.reset()

    def reset(self) -> None:
        self.law.reset()
        self.fault: str | None = None
        self._time, self._bad_ticks = -math.inf, 0
        self._q: Array | None = None

    def step(self, measurement: ArmMeasurement, target: Target) -> JointCommand:
        if self.fault is not None:
            return self._hold()
        time, q = measurement.time, measurement.joint_positions
        try:
            if time <= self._time:
                raise ValueError("the measurement is stale")
            torque = self.law.step(
                time, q, measurement.joint_velocities, target, measurement.wrench
            )
        except ValueError as error:
            self._bad_ticks += 1
            if self._bad_ticks >= _BAD_TICKS_TO_FAULT:
                self.fault = str(error)
            return self._hold()
        self._time, self._bad_ticks, self._q = time, 0, np.array(q)
        return JointCommand(self._q, self._zeros, self._zeros, self._zeros, torque)

    def _hold(self) -> JointCommand:
        q = self._start if self._q is None else self._q
        inertia = np.diag(pin.crba(self._model, self._data, q))
        kp, kd = inertia * _HOLD_FREQUENCY**2, 2 * inertia * _HOLD_FREQUENCY
        if self._q is None:  # with no pose to hold, only damp
            return JointCommand(q, self._zeros, self._zeros, kd, self._zeros)
        limits = self.law.frame.torque_limits
        gravity = pin.computeGeneralizedGravity(self._model, self._data, q)
        return JointCommand(q, self._zeros, kp, kd, np.clip(gravity, -limits, limits))


class ForceMode(ArmController):
    """The robot's side of a force mode: it moves so as to apply the force last sent to it."""

    def __init__(self, design: ArmDesign, settings: ForceModeSettings) -> None:
        self._patience = settings.watchdog
        self._target = Target(design.arm.tip_position, design.arm.tip_rotation)
        super().__init__(design.arm, design.force_mode(settings))

    def reset(self) -> None:
        super().reset()
        self._target.wrench[:] = 0
        self._heard_at: float | None = None

    def send(self, time: float, force: Array) -> None:
        self._heard_at, self._target.wrench[:3] = time, force

    def step(self, measurement: ArmMeasurement, target: Target | None = None) -> JointCommand:
        """One tick of the robot's own loop, which knows nothing of the client's target."""
        if self._heard_at is None:
            self._heard_at = measurement.time
        if self.fault is None and measurement.time - self._heard_at > self._patience + 1e-9:
            self.fault = f"the watchdog stopped the arm: no command for {self._patience:g} s"
        return super().step(measurement, self._target)


class ForceModeClient:
    """The outer law: F = K·(x_ref − x) + D·(v_ref − v), its norm limited, with zero torque."""

    def __init__(self, stiffness: float, damping: float, max_force: float) -> None:
        self.stiffness, self.damping, self.max_force = stiffness, damping, max_force
        self.force, self.saturated = np.zeros(3), False

    def step(self, position: Array, velocity: Array, target: Target) -> Array:
        force = self.stiffness * (target.position - position)
        force += self.damping * (target.twist[:3] - velocity)
        size = math.sqrt(force.dot(force))
        self.saturated = size > self.max_force
        self.force = force * (self.max_force / size) if self.saturated else force
        return self.force
