"""The tracks in a log: an arm's tool, or a quadruped's base and swing feet."""

from dataclasses import fields
from typing import Any

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.spatial.transform import Rotation

from sbip.core.errors import InputError
from sbip.core.log import Log
from sbip.core.signals import LEGS
from sbip.profiler import Settings
from sbip.profiler.tracking import Track

__all__ = ["settings_of", "tracks_of"]

_ARM_CHANNELS = {
    "time": "time",
    "reference": "reference_position",
    "actual": "tool_position",
    "velocity": "tool_velocity",
    "reference_velocity": "reference_velocity",
    "rotation": "tool_rotation",
    "commanded_force": "commanded_force",
    "contact_force": "contact_force",
    "saturated": "saturated",
    "tick": "tick",
}


def tracks_of(log: Log) -> dict[str, Track]:
    """By name, the main one first: "tool"; or "base" and those of FL, FR, RL, RR that swing."""
    if all(name in log for name in ("time", "reference_position", "tool_position")):
        signals: dict[str, Any] = {k: log[name] for k, name in _ARM_CHANNELS.items() if name in log}
        return {"tool": Track(**signals)}
    if not all(name in log for name in ("time", "q", "v", "command")):
        raise InputError("the log holds no reference and motion to compare")
    rows = _controlled(log)
    tracks = {"base": _base(log, rows)}
    if "planned_feet" in log and "foot_position" in log:
        # From the base, because the controller's world drifts when its state is estimated.
        planned = log["planned_feet"] - log["estimated_position"][:, None]
        actual = log["foot_position"] - log["q"][:, None, :3]
        actual[..., 2] -= log.meta["robot"]["foot_radius"]  # the plan is of the sole
        swing = log["planned_contacts"][rows] == 0
        for i, leg in enumerate(LEGS):
            if swing[:, i].sum() > 1:
                time = log["time"][rows]
                tracks[leg] = Track(time, planned[rows, i], actual[rows, i], active=swing[:, i])
    return tracks


def settings_of(log: Log) -> Settings:
    """What the log says of its experiment: the window, the force law, the waypoints."""
    stated = log.meta.get("profile") or {}
    return Settings(**{f.name: stated[f.name] for f in fields(Settings) if f.name in stated})


def _controlled(log: Log) -> np.ndarray:
    """The rows with a state and, in a bridge's log, a controller that is running."""
    rows = np.isfinite(log["q"]).all(axis=1) & (np.abs(log["q"][:, 3:7]).sum(axis=1) > 0)
    if "planned_com" in log and log["planned_com"].any():
        rows &= log["planned_com"].any(axis=1)
    if not rows.any():
        raise InputError("the log holds no state of the robot")
    return rows


def _base(log: Log, rows: np.ndarray) -> Track:
    """The reference is the path that the command asks for, at the planned height."""
    time, q, command = log["time"][rows], log["q"][rows], log["command"][rows]
    orientation = Rotation.from_quat(q[:, 3:7])
    ahead = orientation[0].apply([1, 0, 0])
    heading = np.arctan2(ahead[1], ahead[0]) + cumulative_trapezoid(command[:, 2], time, initial=0)
    planar = (command[:, 0] + 1j * command[:, 1]) * np.exp(1j * heading)
    path = cumulative_trapezoid(planar, time, initial=0)
    height = log["planned_com"][rows, 2] if "planned_com" in log else np.zeros(len(time))
    reference = q[0, :3] + np.column_stack([path.real, path.imag, height - height[0]])
    velocity = orientation.apply(log["v"][rows, :3])
    note = "a walk follows a velocity, so the base's position errors grow with any small drift"
    return Track(
        time, reference, q[:, :3], velocity, rotation=orientation.as_rotvec(), notes=(note,)
    )
