"""Poses and gains for moving a quadruped with its joint servos alone, derived from its model."""

import numpy as np
import pinocchio as pin

from sbip.core.signals import Array, JointCommand
from sbip.robot import Robot

_FOLD_CLEARANCE = 0.07  # rad kept from every joint stop
_LOWEST = 0.3  # of the standing height
_LYING = 0.6
_SAG = 0.4  # rad of error at which the weakest drive saturates
_CREEP = 6.5  # rad/s at which damping saturates it


class Postures:
    def __init__(self, robot: Robot) -> None:
        self._model, self._data = robot.model, robot.model.createData()
        self._frames = [robot.model.getFrameId(name) for name in robot.feet]
        weakest = float(robot.torque_limits.min())
        self.kp, self.kd = np.full(12, weakest / _SAG), np.full(12, weakest / _CREEP)
        self.standing = np.array(robot.standing[7:])
        self._standing_feet = self.feet(self.standing)
        self.folded = self._fold(robot)
        zero = np.zeros(12)
        self.damping = JointCommand(self.standing, zero, zero, self.kd, zero)

    def feet(self, joints: Array) -> Array:
        """Where the feet are in the base frame."""
        pin.framesForwardKinematics(self._model, self._data, _at_origin(joints))
        return np.array([self._data.oMf[frame].translation for frame in self._frames])

    def is_lying(self, joints: Array) -> bool:
        """Whether the legs are so far folded that the trunk has nowhere to fall."""
        return bool(self.feet(joints)[:, 2].mean() > _LYING * self._standing_feet[:, 2].mean())

    def glide(self, start: Array, end: Array, elapsed: float, duration: float) -> JointCommand:
        """Servo along a minimum-jerk path, and stay at its end."""
        s = min(1.0, elapsed / duration)
        share = s**3 * (10 - 15 * s + 6 * s * s)
        speed = 30 * (s * (1 - s)) ** 2 / duration
        way = end - start
        return JointCommand(start + share * way, speed * way, self.kp, self.kd, np.zeros(12))

    def _fold(self, robot: Robot) -> Array:
        """Draw the feet straight up from standing, until a joint nears its stop."""
        lower = np.minimum(robot.lower_limits + _FOLD_CLEARANCE, self.standing)
        upper = np.maximum(robot.upper_limits - _FOLD_CLEARANCE, self.standing)
        joints = self.standing
        for height in np.linspace(1, _LOWEST, 71):
            error = self._standing_feet * (1, 1, height) - self.feet(joints)
            lowered = joints + np.linalg.lstsq(self._jacobian(joints), error.ravel())[0]
            if (lowered < lower).any() or (lowered > upper).any():
                break
            joints = lowered
        return joints

    def _jacobian(self, joints: Array) -> Array:
        q, axes = _at_origin(joints), pin.LOCAL_WORLD_ALIGNED
        rows = [pin.computeFrameJacobian(self._model, self._data, q, f, axes) for f in self._frames]
        return np.vstack([row[:3, 6:] for row in rows])


def _at_origin(joints: Array) -> Array:
    return np.concatenate(((0, 0, 0, 0, 0, 0, 1), joints))
