"""The legs as position servos: their kinematics, their gains, and glides between poses."""

import math

import numpy as np
import pinocchio as pin

from sbip.core.signals import GRAVITY, Array
from sbip.rising.felt import Felt
from sbip.robot import Robot
from sbip.robot.posture import Postures

USABLE = 0.9  # of a torque limit: a drive that stays at its limit is taken for a stalled one
_SAG = 0.4  # rad of error for a drive's limit, or for half of weight × height
_RETARDATION = 0.25  # kd/kp, in time scales
_SLOWEST_LOOP = 0.003  # s: a drive's own loop must be stable though it acts only this often
_BRISK = 0.5  # of the slowest joint's speed limit: a servo overshoots
_PEAK = 1.875  # a minimum-jerk move's top speed, over its mean
_STOP_CLEARANCE = 0.07  # rad
_CUSHION = 4.0  # times kp, within that clearance: a robot that rolls over lands on folded knees


class Limbs:
    """Joint vectors are in the model's order, and points in the base frame."""

    def __init__(self, robot: Robot) -> None:
        self.robot, self._model, self._data = robot, robot.model, robot.model.createData()
        self._frames = [robot.model.getFrameId(name) for name in robot.feet]
        self._q = pin.neutral(robot.model)
        places = np.arange(4 * 6 * 18).reshape(4, 6, 18)[:, :3, 6:]
        self._own_columns = np.take_along_axis(places, robot.leg_joints[:, None], axis=2)
        self.weight, self.height = robot.mass * GRAVITY, robot.standing_height
        self.time_scale = math.sqrt(self.height / GRAVITY)
        self.speed = min(_BRISK * float(robot.speed_limits.min()), 1 / self.time_scale)
        """At which joints are moved, in rad/s."""
        self.standing, self.folded = np.array(robot.standing[7:]), Postures(robot).folded
        self.lower = np.minimum(robot.lower_limits + _STOP_CLEARANCE, self.standing)
        self.upper = np.maximum(robot.upper_limits - _STOP_CLEARANCE, self.standing)
        self.stance = self.feet(self.standing)
        self.standing_depth, self.folded_depth = self.depth(self.standing), self.depth(self.folded)

        self._strongest = USABLE * robot.torque_limits
        self._range = robot.lower_limits, robot.upper_limits
        self.kp = kp = np.minimum(robot.torque_limits, self.weight * self.height / 2) / _SAG
        inertia = 1 / np.diag(pin.computeMinverse(self._model, self._data, robot.standing))[6:]
        self.kd = np.minimum(_RETARDATION * self.time_scale * kp, inertia / _SLOWEST_LOOP)

    def __deepcopy__(self, _: object) -> "Limbs":
        return self  # it remembers nothing

    def feet(self, angles: Array) -> Array:
        self._q[7:] = angles
        pin.framesForwardKinematics(self._model, self._data, self._q)
        return np.array([self._data.oMf[frame].translation for frame in self._frames])

    def depth(self, angles: Array) -> float:
        """How far the feet are below the trunk, on average."""
        return -float(self.feet(angles)[:, 2].mean())

    def jacobians(self, angles: Array) -> Array:
        """Each foot's, to its own leg's three joints."""
        self._q[7:], axes = angles, pin.LOCAL_WORLD_ALIGNED
        pin.computeJointJacobians(self._model, self._data, self._q)
        whole = [pin.getFrameJacobian(self._model, self._data, f, axes) for f in self._frames]
        return np.take(whole, self._own_columns)

    def own_weight(self, felt: Felt) -> Array:
        """The torques that hold the legs themselves up."""
        q = np.concatenate([(0, 0, 0), pin.Quaternion(felt.rotation).coeffs(), felt.angles])
        return np.array(pin.computeGeneralizedGravity(self._model, self._data, q)[6:])

    def servo(self, felt: Felt, angles: Array, speeds: Array, torques: Array) -> Array:
        """A command's five rows. It softens where it would ask for more than a drive has."""
        inside = np.minimum(np.maximum(felt.angles, self.lower), self.upper)
        angles = angles + _CUSHION * (inside - felt.angles)
        angles = np.minimum(np.maximum(angles, self._range[0]), self._range[1])
        torques = np.minimum(np.maximum(torques, -self._strongest), self._strongest)
        total = torques + self.kp * (angles - felt.angles) + self.kd * (speeds - felt.speeds)
        share = self._strongest / np.maximum(np.abs(total), self._strongest)
        return np.array([angles, speeds, share * self.kp, share * self.kd, share * torques])


def ease(elapsed: float, duration: float) -> tuple[float, float]:
    """The share of a minimum-jerk move that is done, and its rate."""
    s = min(1.0, elapsed / duration)
    return s**3 * (10 - 15 * s + 6 * s * s), 30 * (s * (1 - s)) ** 2 / duration


class Glide:
    """A straight move of the joints, whose mean speed is at most the limbs' own."""

    def __init__(self, limbs: Limbs, start: Array, end: Array, shortest: float = 0.0) -> None:
        self._start, self._way, self._elapsed = start.copy(), end - start, 0.0
        speed = min(limbs.speed, _BRISK * float(limbs.robot.speed_limits.min()) / _PEAK)
        self._duration = max(np.abs(self._way).max() / speed, shortest, limbs.time_scale)

    @property
    def progress(self) -> float:
        return self._elapsed / self._duration

    def advance(self, dt: float) -> tuple[Array, Array]:
        """Angles and speeds."""
        self._elapsed += dt
        share, rate = ease(self._elapsed, self._duration)
        return self._start + share * self._way, rate * self._way
