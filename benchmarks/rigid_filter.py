"""The usual leg odometry, as a baseline: a Kalman filter that takes a stance foot to be still.

This is the linear filter of most quadrupeds, with the attitude taken from the IMU. Its state is the
base's position and velocity, the accelerometer's bias and the four feet. The bias is kept in world
axes, which is as good on a straight walk and makes the three axes independent.

It has every advantage: the true foot loads for its contacts, the true first velocity, a correction
for the rolling of the feet, and settings fitted to the very logs on which it is judged, separately
for the horizontal and the vertical.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numba
import numpy as np
import pinocchio as pin
from scipy.optimize import differential_evolution
from scipy.spatial.transform import Rotation

import sbip
from sbip.analysis.kpi import SETTLING_TIME
from sbip.core.signals import GRAVITY, Array

_POSITION, _VELOCITY, _BIAS, _FEET, _SIZE = 0, 1, 2, 3, 7
_FIRST_BIAS = 0.1  # m/s²
_BIAS_WALK = 0.001  # m/s² per √s
# Logarithms of the velocity's walk, a stance foot's walk, the noise of a foot's position and of its
# velocity, and the share of the weight from which a foot is in stance. They are wide because on
# soft ground the best vertical filter all but ignores the legs.
_RANGES = np.log([[1e-5, 1e3], [1e-5, 1e6], [1e-5, 10.0], [0.003, 1e6], [1e-7, 0.7]])
_GENERATIONS, _POPULATION = 80, 8  # on soft ground there are poor local minima


class Inputs(NamedTuple):
    """One row a tick, in world axes, with the axis first."""

    dt: float
    acceleration: Array
    foot: Array
    """From the base, as is the next."""
    foot_velocity: Array
    rolling: Array
    """The velocity of the centre of a foot that rolls without slipping."""
    load: Array
    """As a share of the weight."""
    true_velocity: Array


def read_inputs(robot: sbip.Robot, log: sbip.Log) -> Inputs:
    model, data, ticks = robot.model, robot.model.createData(), len(log)
    frames = [model.getFrameId(name) for name in robot.feet]
    attitude, origin = log["measured_orientation"], np.zeros((ticks, 3))
    q = np.hstack([origin, attitude, log["measured_joint_positions"]])
    v = np.hstack([origin, log["measured_angular_velocity"], log["measured_joint_velocities"]])
    foot, twist = np.empty((ticks, 4, 3)), np.empty((ticks, 4, 6))
    for row in range(ticks):
        pin.forwardKinematics(model, data, q[row], v[row])
        for leg, frame in enumerate(frames):
            foot[row, leg] = pin.updateFramePlacement(model, data, frame).translation
            twist[row, leg] = pin.getFrameVelocity(model, data, frame, pin.LOCAL_WORLD_ALIGNED).np
    felt = Rotation.from_quat(attitude).apply(log["measured_linear_acceleration"])
    truth = Rotation.from_quat(log["q"][:, 3:7]).apply(log["v"][:, :3].copy())

    def by_axis(vectors: Array) -> Array:
        return np.ascontiguousarray(np.moveaxis(vectors, -1, 0))

    return Inputs(
        float(log["time"][1] - log["time"][0]),
        by_axis(felt - [0, 0, GRAVITY]),
        by_axis(foot),
        by_axis(twist[..., :3]),
        by_axis(np.cross(twist[..., 3:], [0, 0, robot.foot_radius])),
        log["foot_force"][..., 2] / (robot.mass * GRAVITY),
        by_axis(truth),
    )


@numba.njit(inline="always")
def _update(mean: Array, covariance: Array, gain: Array, miss: float, variance: float) -> None:
    for i in range(_SIZE):
        weight = gain[i] / variance
        mean[i] += weight * miss
        for j in range(_SIZE):
            covariance[i, j] -= weight * gain[j]


@numba.njit
def filter_velocity(inputs: Inputs, axis: int, settings: Array) -> Array:
    """The base's estimated velocity along one axis."""
    velocity_walk, foot_walk, position_noise, velocity_noise, threshold = settings
    dt, foot, rolling = inputs.dt, inputs.foot[axis], inputs.rolling[axis]
    mean, covariance, gain = np.zeros(_SIZE), np.zeros((_SIZE, _SIZE)), np.zeros(_SIZE)
    mean[_VELOCITY], mean[_FEET:] = inputs.true_velocity[axis, 0], foot[0]
    covariance[_BIAS, _BIAS] = _FIRST_BIAS**2
    velocity = np.full(len(foot), mean[_VELOCITY])
    for row in range(1, len(foot)):
        change = dt * (inputs.acceleration[axis, row] - mean[_BIAS])
        mean[_POSITION] += dt * (mean[_VELOCITY] + change / 2)
        mean[_VELOCITY] += change
        for i in range(_SIZE):
            covariance[_POSITION, i] += dt * covariance[_VELOCITY, i]
            covariance[_VELOCITY, i] -= dt * covariance[_BIAS, i]
        for i in range(_SIZE):
            covariance[i, _POSITION] += dt * covariance[i, _VELOCITY]
            covariance[i, _VELOCITY] -= dt * covariance[i, _BIAS]
        covariance[_VELOCITY, _VELOCITY] += velocity_walk**2 * dt
        covariance[_BIAS, _BIAS] += _BIAS_WALK**2 * dt
        for leg in range(4):
            own = _FEET + leg
            if inputs.load[row, leg] < threshold:  # in swing, a foot is wherever the leg puts it
                mean[own] = mean[_POSITION] + foot[row, leg]
                for i in range(_SIZE):
                    covariance[own, i] = covariance[i, own] = covariance[_POSITION, i]
                covariance[own, own] = covariance[_POSITION, _POSITION] + position_noise**2
            else:
                mean[own] += dt * rolling[row, leg]
                covariance[own, own] += foot_walk**2 * dt
        for leg in range(4):
            if inputs.load[row, leg] < threshold:
                continue
            own = _FEET + leg
            for i in range(_SIZE):
                gain[i] = covariance[i, own] - covariance[i, _POSITION]
            miss = foot[row, leg] - mean[own] + mean[_POSITION]
            _update(mean, covariance, gain, miss, gain[own] - gain[_POSITION] + position_noise**2)
            for i in range(_SIZE):
                gain[i] = covariance[i, _VELOCITY]
            miss = rolling[row, leg] - inputs.foot_velocity[axis, row, leg] - mean[_VELOCITY]
            _update(mean, covariance, gain, miss, gain[_VELOCITY] + velocity_noise**2)
        velocity[row] = mean[_VELOCITY]
    return velocity


def tuned_errors(runs: Sequence[Inputs]) -> dict[str, float]:
    """The least RMS errors in horizontal and vertical velocity that one set of settings gives."""

    def error(logarithms: Array, axes: tuple[int, ...]) -> float:
        squares = []
        for run in runs:
            first = min(round(SETTLING_TIME / run.dt), len(run.load) // 2)
            for axis in axes:
                miss = filter_velocity(run, axis, np.exp(logarithms)) - run.true_velocity[axis]
                squares.append(np.mean(miss[first:] ** 2))
        return float(np.nan_to_num(np.sqrt(np.sum(squares) / len(runs)), nan=np.inf))

    errors = {}
    for name, axes in (("horizontal", (0, 1)), ("vertical", (2,))):
        errors[name] = differential_evolution(
            error, _RANGES, (axes,), maxiter=_GENERATIONS, popsize=_POPULATION, polish=False, seed=0
        ).fun
    return errors
