"""The drives from the swinging legs, the mass from the standing ones, and how they give."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.linalg import orth
from scipy.ndimage import label

from sbip.core.signals import GRAVITY, Array
from sbip.recordings.calibration.figure import Scatter, mean_of, regress
from sbip.recordings.calibration.walk import SMOOTHING, Walk
from sbip.recordings.statics import ground_forces
from sbip.robot import Robot

_BLOCK = 0.5  # s: about a stride
_MOVING = 0.2  # rad/s
_BEARING = 0.12  # of the weight
_PLAY = 0.006  # of weight × height: the torque that takes up a gear's backlash
_ALIGNED = 0.25  # of a misfit may look like what is sought; from simulated robots
_BRIEFEST = 0.08  # s of a stance


class Drives(NamedTuple):
    """Hip to knee, in the N·m that the drives report."""

    armature: Scatter
    friction: Scatter
    viscous_friction: Scatter


def fit_drives(robot: Robot, walks: Sequence[Walk]) -> Drives | None:
    """torque = links + armature·acceleration + friction·direction + viscous·speed, in the air."""
    blocks = []
    for walk in walks:
        free = walk.within(walk.swinging, 1.5 * SMOOTHING) & walk.sound[:, None]
        rigid = walk.link_torques.sum(axis=2)
        # Also fitted: the links' flex, the thigh's and the shin's masses, and the torque's lag.
        flex = np.gradient(np.gradient(rigid, axis=0), axis=0)
        lag = np.gradient(rigid + robot.model.armature[6:] * walk.accelerations, axis=0)
        legs, kinds = np.divmod(np.argsort(robot.leg_joints, None), 3)
        own = (walk.accelerations, walk.directions, walk.speeds, flex)
        effects = np.dstack(
            [*(each[..., None] * np.eye(3)[kinds] for each in own), walk.link_torques[..., 1:], lag]
        )
        used, size = free[:, legs] & (np.abs(walk.speeds) > _MOVING), round(_BLOCK / walk.period)
        for rows in (slice(first, first + size) for first in range(0, len(used), size)):
            blocks.append((effects[rows][used[rows]], (walk.torques - rigid)[rows][used[rows]]))
    found = regress(blocks, _ALIGNED)
    if found is None:
        return None
    return Drives(*(Scatter(found.value[i : i + 3], found.reach[i : i + 3]) for i in (0, 3, 6)))


def _bearing_torques(robot: Robot, walk: Walk, drives: Drives) -> Array:
    """What is left of the torques for the ground."""
    kinds = np.argsort(robot.leg_joints, None) % 3
    armature, friction, viscous = (each.value.clip(0)[kinds] for each in drives)
    lost = armature * walk.accelerations + friction * walk.directions + viscous * walk.speeds
    return np.array(walk.torques - lost - walk.link_torques.sum(axis=2))


def _loads(robot: Robot, walk: Walk, torques: Array) -> Array:
    forces = ground_forces(robot, walk.jacobians, torques)
    return np.array(np.einsum("rli,ri->rl", forces, walk.attitude[:, 2]))


def _strides(walk: Walk, length: float) -> Iterator[slice]:
    """Blocks in which it steps. At rest, the drives' friction hides the load."""
    size = round(length / walk.period)
    for first in range(0, len(walk.sound) - size + 1, size):
        rows = slice(first, first + size)
        if walk.swinging[rows].any(axis=0).sum() >= 2 and walk.sound[rows].mean() > 0.8:
            yield rows


def fit_mass(robot: Robot, walks: Sequence[Walk], drives: Drives) -> Scatter | None:
    """The feet's loads over what the accelerometer feels, which is scaled to average gravity."""
    masses = []
    for walk in walks:
        loads = _loads(robot, walk, _bearing_torques(robot, walk, drives))
        total = np.where(walk.swinging, 0, loads).sum(axis=1)
        felt = GRAVITY * walk.felt[:, 2] / walk.felt[:, 2].mean()
        masses += [total[rows].sum() / felt[rows].sum() for rows in _strides(walk, _BLOCK)]
    return mean_of(masses)


def fit_compliance(robot: Robot, walks: Sequence[Walk], drives: Drives) -> Scatter | None:
    """By how far a standing foot seems to sink with its load, while the IMU follows the base.

    Each block has its own height, speed and bias for the IMU, and each step its own floor and
    drift, so that neither a slope nor an error of the attitude passes for give.
    """
    blocks = []
    for walk in walks:
        torques = _bearing_torques(robot, walk, drives)
        down = _loads(robot, walk, torques) > _BEARING * robot.mass * GRAVITY
        down = walk.within(down, 2 * SMOOTHING) & walk.sound[:, None]
        levers = np.einsum("ri,rlij->rlj", walk.attitude[:, 2], walk.jacobians)
        play = np.tanh(torques / (_PLAY * robot.mass * GRAVITY * robot.standing_height))
        give, *others = (
            (levers * each[:, robot.leg_joints]).sum(axis=2)
            for each in (torques, play, walk.speeds)
        )
        below = np.einsum("ri,rli->rl", walk.attitude[:, 2], walk.feet)
        felt = GRAVITY * (walk.felt[:, 2] / walk.felt[:, 2].mean() - 1)
        turning = np.einsum("ri,rli->rl", np.gradient(walk.attitude[:, 2], axis=0), walk.feet)
        for rows in _strides(walk, _BLOCK):
            rising = cumulative_trapezoid(felt[rows], dx=walk.period, initial=0)
            base = cumulative_trapezoid(rising, dx=walk.period, initial=0)
            steps = label(down[rows], [[0, 1, 0]] * 3)[0]
            names, lengths = np.unique(steps[steps > 0], return_counts=True)
            names = names[lengths * walk.period > _BRIEFEST]
            at, legs = np.nonzero(np.isin(steps, names))
            if len(names) < 2:
                continue
            time, step = at / len(base), steps[at, legs][:, None] == names
            free = orth(np.column_stack([step, step * time[:, None], time**2]))
            # Also fitted: backlash, and the lags between the IMU and the joints.
            columns = [each[rows][at, legs] for each in (give, *others, turning)]
            known = np.column_stack([below[rows][at, legs] + base[at], *columns, rising[at]])
            known -= free @ (free.T @ known)
            blocks.append((known[:, 1:], known[:, 0]))
    found = regress(blocks, _ALIGNED)
    return found and Scatter(found.value[0], found.reach[0])
