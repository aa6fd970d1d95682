"""What a recording's joints say of its feet, with no estimator: where they are, and their loads."""

from collections.abc import Sequence

import numpy as np
import pinocchio as pin
from scipy.ndimage import uniform_filter1d
from scipy.spatial.transform import Rotation

from sbip.core.signals import GRAVITY, Array
from sbip.recordings.recording import Recording
from sbip.robot import Robot

_LOOK = 0.02  # s between the rows that are judged
_UP, _BEARING, _TILT = 0.55, 0.4, np.radians(50)  # of the standing height; of the weight
_DIAGONALS = np.array([[0, 3], [1, 2]])
_SHORTEST = 0.5  # s on its feet
_ROCKING, _FEWEST = 0.1, 200  # rad/s, and the rows at it that make a case


def leg_kinematics(robot: Robot, angles: Array) -> tuple[Array, Array]:
    """Each foot's place in the base frame (row, leg, 3), and its Jacobian (row, leg, 3, 3)."""
    model, data = robot.model, robot.model.createData()
    places, jacobians = np.zeros((len(angles), 4, 3)), np.zeros((len(angles), 4, 3, 3))
    frames, q = [model.getFrameId(foot) for foot in robot.feet], pin.neutral(model)
    for row, q[7:] in enumerate(angles):
        pin.computeJointJacobians(model, data, q)
        for leg, (frame, joints) in enumerate(zip(frames, 6 + robot.leg_joints, strict=True)):
            places[row, leg] = pin.updateFramePlacement(model, data, frame).translation
            jacobian = pin.getFrameJacobian(model, data, frame, pin.LOCAL_WORLD_ALIGNED)
            jacobians[row, leg] = jacobian[:3, joints]
    return places, jacobians


def ground_forces(robot: Robot, jacobians: Array, torques: Array) -> Array:
    """On each foot, in the base's axes, if these torques only held the ground's push."""
    inverses = np.linalg.pinv(jacobians.swapaxes(-1, -2), rcond=0.02)
    return -np.einsum("rlij,rlj->rli", inverses, torques[:, robot.leg_joints])


def rocks_with_its_legs(robot: Robot, joints: Sequence[Array], spins: Array) -> float:
    """From -1 to 1: how often the diagonal pair that bears tips the trunk as the gyro says.

    `joints` are their positions, speeds and torques.
    """
    places, jacobians = leg_kinematics(robot, joints[0])
    loads = ground_forces(robot, jacobians, joints[2])[..., 2]
    legs = _DIAGONALS[loads[:, _DIAGONALS].min(axis=2).argmax(axis=1)]
    shortening = (jacobians[:, :, 2] * joints[1][:, robot.leg_joints]).sum(axis=2)
    sinking = -np.cross(spins[:, None], places)[..., 2]
    said, seen = (np.diff(np.take_along_axis(each, legs, 1)) for each in (shortening, sinking))
    telling = np.abs(seen) > _ROCKING * robot.standing_height
    return float(np.sign(said * seen)[telling].sum() / max(telling.sum(), _FEWEST))


def on_its_feet(recording: Recording) -> list[slice]:
    """The stretches in which it stands or walks: it may also lie, be carried, or pause."""
    robot, found = recording.robot, []
    every = max(round(_LOOK * recording.rate), 1)
    for rows in recording.unbroken():
        seen = recording[rows][::every]
        places, jacobians = leg_kinematics(robot, seen.joint_positions)
        up = Rotation.from_quat(seen.orientation).as_matrix()[:, 2]
        height = robot.foot_radius - np.einsum("rli,ri->rl", places, up).min(axis=1)
        forces = ground_forces(robot, jacobians, seen.joint_torques)
        load = np.einsum("rli,ri->r", forces, up)
        bearing = uniform_filter1d(load, round(_SHORTEST / _LOOK)) > _BEARING * robot.mass * GRAVITY
        upright = bearing & (height > _UP * robot.standing_height) & (up[:, 2] > np.cos(_TILT))
        # A majority. SciPy's median filter overruns an array that is shorter than its window.
        upright = uniform_filter1d(1.0 * upright, round(_SHORTEST / _LOOK) | 1, mode="mirror") > 0.5
        for first, end in (
            np.flatnonzero(np.diff(upright, prepend=0, append=0)).reshape(-1, 2).tolist()
        ):
            if seen.time[end - 1] - seen.time[first] >= _SHORTEST - 2 * _LOOK:
                found.append(
                    slice(rows.start + first * every, min(rows.start + end * every, rows.stop))
                )
    return found
