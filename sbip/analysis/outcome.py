"""How a run ended and, after a fall, what gave way first."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sbip.analysis.locomotion_panels import attitude
from sbip.core.log import Log
from sbip.core.signals import LEGS

__all__ = ["Failure", "failures", "headline", "title_of"]

_LOOK_BACK = 3.0  # s before the end
_RECOVERY = 0.6  # s without trouble
_AT_LIMIT = 0.98
_SLIDING = 0.25  # of √(g·standing height), the robot's natural speed
_TILT = np.radians(20)
_SLACK = 1e-3


@dataclass(frozen=True)
class Failure:
    time: float
    what: str


def title_of(log: Log) -> str:
    scenario = log.meta.get("scenario") or {}
    return str(scenario.get("name") or log.meta.get("robot", {}).get("name") or "run")


def headline(log: Log) -> str:
    outcome = log.meta.get("outcome") or {}
    status = str(outcome.get("status") or ("fell" if outcome.get("fell") else "completed"))
    end = outcome.get("time") or (log["time"][-1] - log["time"][0] if len(log) else 0)
    if status == "fault" and (moment := fault_time(log)) is not None:
        end = moment
    text = f"{status.replace('_', ' ')} {'' if status == 'completed' else 'at '}{end:.2f} s"
    reason = outcome.get("reason") or outcome.get("fault")
    return f"{text} ({reason})" if reason else text


def fault_time(log: Log) -> float | None:
    """A bridge runs on after a fault. Its earlier logs have that time only among their events."""
    outcome = log.meta.get("outcome") or {}
    if not (fault := outcome.get("fault")):
        return None
    told = [time for time, text in log.meta.get("events", []) if fault in text]
    return next((t for t in (outcome.get("fault_time"), *told[::-1]) if t is not None), None)


def failures(log: Log) -> list[Failure]:
    """The trouble that led to the end of a quadruped's log: each kind's first, earliest first.

    Trouble from which the robot recovered for a while is not part of it.
    """
    moment, bridged = fault_time(log), log.meta.get("kind") == "bridge"
    if bridged and moment is not None:  # what follows is the robot's sinking in damping
        count = np.searchsorted(log["time"], moment, "right")
        log = Log({name: values[:count] for name, values in log.channels.items()}, log.meta)
    time = log["time"]
    if len(time) < 2:
        return []
    period = float(np.median(np.diff(time)))
    episodes = []
    if moment is not None:
        who = "bridge stopped" if bridged else "controller gave up"
        failure = Failure(moment, f"the {who}: {log.meta['outcome']['fault']}")
        episodes.append((time[-1], "fault", failure))
    for what, names, signs, lasting in _signs(log):
        for name, sign in zip(names, signs.T, strict=True):
            spans = np.flatnonzero(np.diff(sign, prepend=0, append=0)).reshape(-1, 2)
            episodes += [
                (time[end - 1], what, Failure(float(time[start]), what.format(name)))
                for start, end in spans[np.diff(spans)[:, 0] * period >= lasting]
            ]
    onset, first = time[-1], dict[str, Failure]()
    for end, kind, failure in sorted(episodes, key=lambda episode: -episode[0]):
        if end < max(onset - _RECOVERY, time[-1] - _LOOK_BACK):
            break
        onset = min(onset, failure.time)
        if kind not in first or failure.time < first[kind].time:
            first[kind] = failure
    return sorted(first.values(), key=lambda failure: failure.time)


def _signs(log: Log) -> Iterator[tuple[str, list[str], NDArray[np.bool_], float]]:
    """A sentence, its possible subjects, when it holds of each, and how long it must (s)."""
    robot, legs = log.meta["robot"], list(LEGS)
    joints = robot["joint_names"]
    torque, speed = np.abs(log["torque"]), np.abs(log["v"][:, 6:])
    at_limit = torque >= _AT_LIMIT * np.array(robot["torque_limits"])
    yield "joint {} reached its torque limit", joints, at_limit, 0.01
    at_limit = speed >= _AT_LIMIT * np.array(robot["speed_limits"])
    yield "joint {} reached its speed limit", joints, at_limit, 0.01
    if "lower_limits" in robot:
        angles = log["q"][:, 7:]
        room = np.minimum(angles - robot["lower_limits"], robot["upper_limits"] - angles)
        yield "joint {} reached the end of its range", joints, room < 0.01, 0.01
    if "contacts" in log:
        down = log["contacts"] != 0
        fast = _SLIDING * np.sqrt(9.81 * robot["standing_height"])
        sliding = np.linalg.norm(log["foot_velocity"][:, :, :2], axis=2) > fast
        planned = log["planned_contacts"] != 0 if "planned_contacts" in log else down
        yield "foot {} slid while it should have held", legs, down & planned & sliding, 0.04
        yield "foot {} was off the ground while it should have stood", legs, planned & ~down, 0.06
        yield "foot {} dragged while it should have swung", legs, down & ~planned & sliding, 0.1
    for part in ("knee", "trunk"):
        if f"{part}_clearance" in log:
            touching = (
                log[f"{part}_clearance"].reshape(len(log), -1).min(axis=1, keepdims=True) <= 0
            )
            yield (
                "{} touched the ground",
                ["a knee" if part == "knee" else "the trunk"],
                touching,
                0,
            )
    if "slacks" in log:
        yield (
            "the controller could not meet level {}",
            ["1", "2"],
            log["slacks"][:, :2] > _SLACK,
            0.02,
        )
        yield "the solver {}", ["ran out of iterations"], log["solver_capped"][:, None] != 0, 0.01
    angles = attitude(log)[:, :2]
    tilted = np.abs(angles - angles[0]) > _TILT
    yield "the trunk {} by more than 20°", ["rolled", "pitched"], tilted, 0
