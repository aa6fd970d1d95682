"""The figures by which a run is judged. docs/simulation.md defines them."""

import math
from typing import Any

import numpy as np

from sbip.analysis.energy import energy_of
from sbip.core.errors import InputError
from sbip.core.files import build
from sbip.core.log import Log
from sbip.core.signals import GRAVITY, Array
from sbip.field.route import Route

__all__ = ["heading_velocity", "kpis"]

SETTLING_TIME = 2.0
_LEAST_DISTANCE = 0.01  # below this, a figure per metre means nothing
_STRIDE = 0.5  # s between the points of the path, so that the body's sway does not lengthen it
_CHANNELS = ("time", "q", "v", "torque", "command", "foot_slip", "sinkage")
_CLEARANCES = ("knee_clearance", "trunk_clearance")


def kpis(log: Log) -> dict[str, Any]:
    """`fell`, `falls`, and numbers in SI units. One that the run does not define is None."""
    kind = log.meta.get("kind")
    if kind == "arm":
        from sbip.arm.kpi import arm_kpis  # late: a quadruped never loads the arm

        return arm_kpis(log)
    if kind != "locomotion":
        raise InputError(f"KPIs need the ground truth of a simulation; this log's kind is {kind!r}")
    missing = [name for name in (*_CHANNELS, *_CLEARANCES) if name not in log]
    missing += [name for name in ("robot", "outcome") if name not in log.meta]
    if missing or not len(log):
        raise InputError(f"the log has no {', '.join(missing) or 'ticks'}, which KPIs need")

    time, torque, robot = log["time"], log["torque"], log.meta["robot"]
    elapsed, periods = time - time[0], np.diff(time)
    # A run too short to settle is judged whole.
    settled = elapsed >= (SETTLING_TIME if elapsed[-1] > SETTLING_TIME else 0)
    velocity, command = heading_velocity(log["q"], log["v"]), log["command"]
    rmse = np.sqrt(np.mean((velocity - command)[settled] ** 2, axis=0))
    mean = velocity[settled].mean(axis=0)
    distance = path_length(elapsed, log["q"][:, :2])
    per_metre = 1 / distance if distance >= _LEAST_DISTANCE else math.nan
    slip = log["foot_slip"][1:].sum(axis=1) @ periods
    work = np.maximum(torque[1:] * np.diff(log["q"][:, 7:], axis=0), 0).sum()
    mass = robot["mass"] + log.meta.get("scenario", {}).get("payload", {}).get("mass", 0)
    energy = energy_of(log)
    figures = {
        "heading_rmse": rmse[0],
        "lateral_rmse": rmse[1],
        "yaw_rate_rmse": rmse[2],
        "slip": slip,
        "slip_per_metre": slip * per_metre,
        "cot": work * per_metre / (mass * GRAVITY),
        "distance": distance,
        "duration": elapsed[-1],
        "mean_speed": mean[0],
        "mean_lateral_speed": mean[1],
        "mean_yaw_rate": mean[2],
        "progress_per_effort": _progress_per_effort(velocity, command, torque),
        "peak_torque_share": np.max(np.abs(torque).max(axis=0) / robot["torque_limits"]),
        "peak_speed_share": np.max(np.abs(log["v"][:, 6:]).max(axis=0) / robot["speed_limits"]),
        "rms_torque_share": energy.rms_share.max(),
        "energy_wh": energy.total_wh,
        "peak_sinkage": log["sinkage"].max(),
        **{name: log[name].min() for name in _CLEARANCES},
    }
    numbers = {name: float(x) if math.isfinite(x) else None for name, x in figures.items()}
    fell = bool(log.meta["outcome"]["fell"])
    falls = int(log.meta["outcome"].get("falls", fell))
    return {"fell": fell, "falls": falls, **numbers, **_route_kpis(log)}


def _route_kpis(log: Log) -> dict[str, Any]:
    scenario = log.meta.get("scenario", {})
    if "route" not in scenario:
        return {}
    route, places = build(Route, scenario["route"], "its route"), log["q"][:, :2]
    finished = log.meta["outcome"].get("route_finished") is not None
    near = math.dist(places[-1], route.points[-1]) <= route.tolerance
    return {
        "arrived": finished and near and log.meta["outcome"].get("status") != "fell",
        "path_error": float(np.nanmax(route.distances(scenario["start"]["position"], places))),
    }


def heading_velocity(q: Array, v: Array) -> Array:
    """Each row's forward and lateral speed in the level heading frame, and its yaw rate."""
    axis, scalar = q[:, 3:6], q[:, 6:7]

    def to_world(local: Array) -> Array:
        return local + 2 * np.cross(axis, np.cross(axis, local) + scalar * local)

    ahead, linear = to_world(np.array([1.0, 0.0, 0.0])), to_world(v[:, :3])
    heading = np.arctan2(ahead[:, 1], ahead[:, 0])
    level = (linear[:, 0] + 1j * linear[:, 1]) * np.exp(-1j * heading)
    return np.column_stack([level.real, level.imag, to_world(v[:, 3:6])[:, 2]])


def path_length(elapsed: Array, positions: Array) -> float:
    moments = np.append(np.arange(0, elapsed[-1], _STRIDE), elapsed[-1])
    x, y = (np.interp(moments, elapsed, values) for values in positions.T)
    return float(np.hypot(np.diff(x), np.diff(y)).sum())


def _progress_per_effort(velocity: Array, command: Array, torque: Array) -> float:
    speed, effort = np.hypot(command[:, 0], command[:, 1]), np.sum(torque**2)
    moving = speed > 0
    if not (moving.any() and effort > 0):
        return math.nan
    along = np.sum(velocity[moving, :2] * command[moving, :2], axis=1) / speed[moving]
    return float(along.sum() / effort)
