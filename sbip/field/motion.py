"""How a recorded robot moved, by the estimators alone on its sensors."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pinocchio as pin

from sbip.control.estimator import Estimator
from sbip.core.errors import InputError
from sbip.core.signals import GRAVITY, Array
from sbip.recordings.recording import Recording
from sbip.recordings.statics import on_its_feet

_ROWS = 190.0  # a second, at least, where the recording has them
_HARDEST = 1e-3  # of the standing height, under the whole weight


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
    steps: list[tuple[int, int, float, float]] = field(default_factory=list)
    """The row and leg of each that the estimator fitted, and its stiffness and damping."""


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
    shapes = (19,), (18,), (4, 3), (4,), (4,), ()
    arrays: list[Any] = [np.zeros((len(time), *shape)) for shape in shapes]
    motion, believed, counted = Motion(time, *arrays), estimator.telemetry[0], np.zeros(4)
    hardest = _HARDEST * robot.standing_height / (robot.mass * GRAVITY)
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
            for leg in np.flatnonzero(believed["fitted_steps"] > counted).tolist():
                stiffness = 1 / max(believed["step_compliance"][leg], hardest)
                damping = max(believed["step_lag"][leg], 0.0) * stiffness
                motion.steps.append((at, leg, stiffness, damping))
            counted[:] = believed["fitted_steps"]
    return motion
