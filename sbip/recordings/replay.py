"""A recording fed to a controller, whose commands go nowhere."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sbip.control import adapter
from sbip.core.errors import InputError
from sbip.core.signals import Ground, Velocity
from sbip.recordings.recording import Recording
from sbip.recordings.statics import on_its_feet

_LOOK = 0.1  # s between looks at what it believes


@dataclass
class Beliefs:
    """What a controller has no `state` or `ground` to tell of is None."""

    ticks: int = 0
    fault: str | None = None
    fault_time: float | None = None
    distance: float | None = None
    top_speed: float | None = None
    climb: float | None = None
    """Of the base, from the first tick to the last."""
    stiffness: float | None = None
    """The ground's median."""
    least_stiffness: float | None = None


def replay_recording(recording: Recording, controller: Any) -> Beliefs:
    """It is asked to stand still, and starts afresh each time that the robot is on its feet."""
    result, every = Beliefs(), max(round(_LOOK * recording.rate), 1)
    moves, speeds, grounds = [], [], []
    for rows in on_its_feet(recording):
        adapter.reset(controller)
        places, walk = [], recording[rows]
        for row, measurement in enumerate(walk):
            result.ticks += 1
            if fault := _step(controller, measurement):
                result.fault, result.fault_time = fault, measurement.time
                break
            if row % every == 0 or row == len(walk) - 1:
                if state := adapter.state_of(controller):
                    places.append(state.q[:3])
                    speeds.append(float(np.linalg.norm(state.v[:3])))
                if isinstance(ground := getattr(controller, "ground", None), Ground):
                    grounds.append(ground.stiffness)
        moves += list(np.diff(np.reshape(places, (-1, 3)), axis=0))
        if result.fault:
            break
    if not result.ticks:
        raise InputError("the robot is never on its feet in it")
    if moves:
        result.distance = float(np.linalg.norm(np.array(moves)[:, :2], axis=1).sum())
        result.top_speed, result.climb = max(speeds), float(np.sum(moves, axis=0)[2])
    if grounds:
        result.stiffness, result.least_stiffness = float(np.median(grounds)), min(grounds)
    return result


def _step(controller: Any, measurement: Any) -> str | None:
    try:
        command = controller.step(measurement, Velocity())
    except Exception as error:
        return f"the controller raised {adapter.describe(error)}"
    finite = adapter.as_rows(command) is not None
    return adapter.fault_of(controller) or (None if finite else "its command is not finite")
