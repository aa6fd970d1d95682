"""A stretch of a recording on an even clock, smoothed alike, with the mechanics of its legs."""

from dataclasses import dataclass

import numpy as np
import pinocchio as pin
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d, maximum_filter1d, minimum_filter1d
from scipy.spatial.transform import Rotation, Slerp

from sbip.core.signals import GRAVITY, Array
from sbip.recordings.recording import Recording
from sbip.recordings.statics import ground_forces, leg_kinematics
from sbip.robot import Robot

SMOOTHING = 0.008  # s, of a Gaussian: both sides of every equation pass through it
_CREEPING = 0.05  # rad/s, below which friction has no clear direction
_LONGEST_HOLE = 0.03  # s
_UNLOADED, _CLEAR = 0.08, 0.03  # of the weight, and of the standing height
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Walk:
    """Speeds are the slopes of the positions, which neither a scale nor a filter distorts."""

    period: float
    speeds: Array
    accelerations: Array
    directions: Array
    """The sign of each speed."""
    torques: Array
    link_torques: Array
    """(row, joint, hip to knee): what moving that link of the joint's leg takes, by the model."""
    attitude: Array
    felt: Array
    """The accelerometer, in the world's axes."""
    feet: Array
    jacobians: Array
    swinging: Mask
    sound: Mask
    """The rows that are clear of the ends, and of holes in the log."""

    def within(self, mask: Mask, margin: float) -> Mask:
        size = 2 * round(margin / self.period) + 1
        return np.array(minimum_filter1d(mask, size, axis=0))


def fresh(recording: Recording) -> Mask:
    """The rows that do not just repeat the last."""
    readings = recording.joint_positions, recording.joint_velocities, recording.angular_velocity
    return np.array(np.r_[True, np.diff(np.hstack(readings), axis=0).any(axis=1)])


def walk_of(recording: Recording) -> Walk:
    robot, rows, tick = recording.robot, fresh(recording), 1 / recording.rate
    known = recording.time[rows]
    grid, every = np.arange(known[0], known[-1], tick), max(int(SMOOTHING / 2 / tick + 1e-6), 1)

    def even(values: Array) -> Array:
        return np.column_stack([np.interp(grid, known, each) for each in values[rows].T])

    def smooth(values: Array, slopes: int = 0, width: float = SMOOTHING) -> Array:
        values = gaussian_filter1d(values, width / tick, axis=0, mode="nearest")
        for _ in range(slopes):
            values = np.gradient(values, tick, axis=0)
        return values

    angles, omegas = even(recording.joint_positions), even(recording.angular_velocity)
    signs = (smooth(angles, 1, SMOOTHING / 3) / _CREEPING).clip(-1, 1)
    q, speeds, accelerations = (smooth(angles, slopes)[::every] for slopes in range(3))
    omega, swing = (smooth(omegas, slopes)[::every] for slopes in range(2))
    felt, torques, directions = (
        smooth(each)[::every]
        for each in (even(recording.linear_acceleration), even(recording.joint_torques), signs)
    )
    turns = Slerp(known, Rotation.from_quat(recording.orientation[rows]))(grid)
    attitude = smooth(turns.as_matrix())[::every]
    v, a = np.hstack([0 * omega, omega, speeds]), np.hstack([felt, swing, accelerations])
    links = _link_torques(robot, q, v, a)
    feet, jacobians = leg_kinematics(robot, q)
    up = attitude[:, 2]
    loads = np.einsum("rli,ri->rl", ground_forces(robot, jacobians, torques - links.sum(2)), up)
    heights = np.einsum("rli,ri->rl", feet, up)
    clear = heights - heights.min(axis=1, keepdims=True) > _CLEAR * robot.standing_height
    holes = np.diff(known)[np.searchsorted(known, grid, "right") - 1] > _LONGEST_HOLE
    holes[[0, -1]] = True
    return Walk(
        every * tick,
        speeds,
        accelerations,
        directions,
        torques,
        links,
        attitude,
        np.einsum("rij,rj->ri", attitude, felt),
        feet,
        jacobians,
        swinging=clear & (loads < _UNLOADED * robot.mass * GRAVITY),
        sound=~maximum_filter1d(holes, 2 * round(3 * SMOOTHING / tick) + 1)[::every],
    )


def _link_torques(robot: Robot, angles: Array, v: Array, a: Array) -> Array:
    """The accelerometer's reading stands for gravity and the base's acceleration together."""
    model = robot.model.copy()
    model.gravity = pin.Motion.Zero()
    data, q = model.createData(), pin.neutral(model)
    inertias = np.zeros((model.njoints - 1, 10, 3))
    for leg in robot.leg_joints.tolist():
        for kind, joint in enumerate(leg):
            inertias[1 + joint, :, kind] = model.inertias[2 + joint].toDynamicParameters()
    inertias, torques = inertias.reshape(-1, 3), np.zeros((len(angles), 12, 3))
    for row, q[7:] in enumerate(angles):
        torques[row] = (
            pin.computeJointTorqueRegressor(model, data, q, v[row], a[row])[6:] @ inertias
        )
    return torques
