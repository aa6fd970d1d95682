"""A quadruped balances on three feet, and presses with the fourth under force control."""

import numpy as np
import pinocchio as pin

from sbip.core.signals import GRAVITY, Array, JointCommand, Measurement
from sbip.robot import Robot
from wbc.force import DirectForce, Frame, Target

__all__ = ["PressingStance"]

# Rates in 1/s for a pendulum of the robot's height are these multiples of √(g/height).
_BALANCE, _LEG_ODOMETRY, _DRIVE_DAMPING = 2.0, 1.0, 5.0
_INTEGRAL_GAIN = 1.0


class PressingStance:
    """Every leg is force-controlled, so balance does not depend on how soft the ground is.

    The base keeps its first attitude, and its first position relative to the feet.
    """

    def __init__(self, robot: Robot, first: Measurement) -> None:
        self._model, self._data, self._limits = (
            robot.model,
            robot.model.createData(),
            robot.torque_limits,
        )
        self._feet = [robot.model.getFrameId(name) for name in robot.feet]
        self._foot = Frame(robot.model, robot.feet[0], null_damping=0)
        self._law = DirectForce(self._foot, integral_gain=_INTEGRAL_GAIN, damping=0, approach=None)
        self._target, self._measured = Target(np.zeros(3), np.eye(3)), np.zeros(6)
        self._time, self._zeros = first.time, np.zeros(12)
        q = self._configuration(first)
        self._attitude, feet = self._look(q)
        self._home = self._position = -feet.mean(axis=0)
        self._velocity, self._integral = np.zeros(3), np.zeros(6)
        inertia = np.array(pin.crba(self._model, self._data, q))
        self._inertia, self._pace = inertia[:6, :6], np.sqrt(GRAVITY / robot.standing_height)
        self._kd = _DRIVE_DAMPING * self._pace * np.diag(inertia)[6:]
        plan = np.vstack([np.ones(4), (feet - pin.centerOfMass(self._model, self._data, q)).T[:2]])
        self.shares: Array = np.linalg.pinv(plan)[:, 0] * robot.mass * GRAVITY
        """The vertical force on each foot at rest."""
        self._passed_on = -np.linalg.solve(plan[:, 1:], plan[:, 0])

    def step(self, seen: Measurement, extra: float, felt: float) -> JointCommand:
        """Press with `extra` beyond the foot's share; `felt` is the force that it has sensed."""
        q = self._configuration(seen)
        balance = self._balance(seen, *self._look(q))
        self._target.wrench[2], self._measured[2] = -self.shares[0] - extra, -felt
        v = np.concatenate((np.zeros(3), seen.angular_velocity, seen.joint_velocities))
        torque = self._law.step(seen.time, q, v, self._target, self._measured)
        wrench = balance + self._law.wrench.dot(self._foot.jacobian[:, :6])
        loads = np.maximum(self.shares[1:] + extra * self._passed_on, 0.01 * self.shares[1:])
        torque = torque - self._support(q, v, wrench, loads)
        return JointCommand(seen.joint_positions, self._zeros, self._zeros, self._kd, torque)

    def _support(self, q: Array, v: Array, wrench: Array, loads: Array) -> Array:
        """What the other feet's forces do to the joints, as they bear the weight and `wrench`.

        Each takes a share by its load. With equal shares, a light foot would slide on a slope.
        """
        model, data = self._model, self._data
        wrench = wrench + pin.nonLinearEffects(model, data, q, v)[:6]
        pin.computeJointJacobians(model, data, q)
        rows = np.vstack(
            [
                pin.getFrameJacobian(model, data, f, pin.LOCAL_WORLD_ALIGNED)[:3]
                for f in self._feet[1:]
            ]
        )
        shared = rows[:, :6] * np.repeat(loads, 3)[:, None]
        return shared.dot(np.linalg.solve(rows[:, :6].T.dot(shared), wrench)).dot(rows[:, 6:])

    def _configuration(self, seen: Measurement) -> Array:
        return np.concatenate((np.zeros(3), seen.orientation, seen.joint_positions))

    def _look(self, q: Array) -> tuple[Array, Array]:
        """The base's rotation, and the feet from the base, in world axes."""
        model, data = self._model, self._data
        pin.forwardKinematics(model, data, q)
        feet = [pin.updateFramePlacement(model, data, foot).translation for foot in self._feet]
        return data.oMi[1].rotation.copy(), np.array(feet)

    def _balance(self, seen: Measurement, rotation: Array, feet: Array) -> Array:
        # Fast motion is taken from the accelerometer: the feet are too light to damp against.
        elapsed, self._time = seen.time - self._time, seen.time
        miss, blend = -feet.mean(axis=0) - self._position, _LEG_ODOMETRY * self._pace
        acceleration = rotation.dot(seen.linear_acceleration) - (0, 0, GRAVITY)
        self._velocity = self._velocity + elapsed * (acceleration + blend**2 * miss)
        self._position = self._position + elapsed * (self._velocity + 2 * blend * miss)
        tilt = pin.log3(rotation.T.dot(self._attitude))
        error = np.concatenate(((self._home - self._position).dot(rotation), tilt))
        twist = np.concatenate((self._velocity.dot(rotation), seen.angular_velocity))
        rate = _BALANCE * self._pace
        self._integral += elapsed * rate / 5 * error
        return self._inertia.dot(rate**2 * (error + self._integral) - 2 * rate * twist)
