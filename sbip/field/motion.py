"""How a recorded robot moved, by the estimators alone on its sensors."""

from dataclasses import dataclass

import numpy as np
import pinocchio as pin

from sbip.control.estimator import Estimator
from sbip.core.errors import InputError
from sbip.core.signals import Array
from sbip.recordings.recording import Recording
from sbip.recordings.statics import on_its_feet

_ROWS = 190.0  # a second, at least, where the recording has them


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
    motion = Motion(time, *(np.zeros((len(time), *shape)) for shape in shapes))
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
    return motion
