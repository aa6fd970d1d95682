"""How a recorded robot moved, by the estimators alone on its sensors."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pinocchio as pin
from scipy.integrate import cumulative_trapezoid
from scipy.ndimage import gaussian_filter1d, uniform_filter1d
from scipy.spatial.transform import Rotation

from sbip.control.estimator import Estimator
from sbip.core.errors import InputError
from sbip.core.signals import Array
from sbip.core.tuning import derive_tuning
from sbip.recordings.recording import Recording
from sbip.recordings.statics import on_its_feet

_ROWS = 190.0  # a second, at least, where the recording has them
_SMOOTHING = 0.003  # s, of the forces
_STRIDES = 1.0  # s: over longer than this, the odometry knows the height better than the IMU


@dataclass(frozen=True)
class Motion:
    """One stretch on its feet. Each begins where the last one ended."""

    time: Array
    q: Array
    v: Array
    feet: Array
    loads: Array
    contacts: Array
    stiffness: Array
    """Of the ground, as believed at the time."""
    forces: Array
    """On each foot, in the world's axes. Unlike `loads`, they are not late."""
    heights: Array
    """Of the feet, by the IMU and the joints. Unlike `feet`, they assume nothing of the ground,
    and hold only over a stride."""


def motions_of(recording: Recording) -> list[Motion]:
    motions: list[Motion] = []
    for rows in on_its_feet(recording):
        motion = _estimate(recording[rows])
        if motions:
            last = motions[-1]
            floors = [each.feet[row, :, 2].min() for each, row in ((last, -1), (motion, 0))]
            shift = np.r_[last.q[-1, :2], floors[0] - floors[1]]
        else:
            shift = np.r_[recording.start, 0.0]
        motion.q[:, :3] += shift
        motion.feet[:] += shift
        motions.append(motion)
    if not motions:
        raise InputError("the robot is never on its feet in it")
    return motions


def _estimate(recording: Recording) -> Motion:
    robot, rate = recording.robot, recording.rate
    estimator, every = Estimator(robot, min(rate, 20_000)), max(int(rate / _ROWS), 1)
    time, model, data = recording.time[::every], robot.model, robot.model.createData()
    shapes = (19,), (18,), (4, 3), (4,), (4,), (), (4, 3), (4,)
    arrays: list[Any] = [np.zeros((len(time), *shape)) for shape in shapes]
    motion, believed = Motion(time, *arrays), estimator.telemetry[0]
    placements = [data.oMf[model.getFrameId(name)] for name in robot.feet]
    for row, measurement in enumerate(recording):
        estimator.update(measurement)
        if row % every == 0:
            state, at = estimator.state, row // every
            pin.framesForwardKinematics(model, data, state.q)
            motion.q[at], motion.v[at], motion.loads[at] = state.q, state.v, state.foot_forces
            motion.feet[at] = [placement.translation for placement in placements]
            motion.contacts[at] = estimator.status.contacts
            motion.stiffness[at] = estimator.ground.stiffness
            motion.forces[at] = believed["estimated_forces"]
    # The estimator's filter is of the first order, so it can be undone.
    lag = derive_tuning(robot.tuning, robot.mass, robot.standing_height).force_filter
    forces = motion.forces + lag * np.gradient(motion.forces, time, axis=0)
    motion.forces[:] = gaussian_filter1d(forces, _SMOOTHING * rate / every, axis=0)
    error = _height_error(recording, motion.q[:, 2], every)
    motion.heights[:] = motion.feet[..., 2] - error[:, None]
    return motion


def _height_error(recording: Recording, height: Array, every: int) -> Array:
    """Of the odometry against the accelerometer, without its slow part."""

    def quick(values: Array, rate: float) -> Array:
        slow = values
        for _ in range(2):
            slow = uniform_filter1d(slow, 2 * round(_STRIDES * rate / 2) + 1)
        return values - slow

    time, rate = recording.time, recording.rate
    lift = Rotation.from_quat(recording.orientation).apply(recording.linear_acceleration)[:, 2]
    speed = np.cumsum((lift - lift.mean()) * np.diff(time, prepend=time[0]))
    error = height - cumulative_trapezoid(speed, time, initial=0)[::every]
    time = time[::every]
    return np.r_[0, np.cumsum(quick(np.diff(error) / np.diff(time), rate / every) * np.diff(time))]
