"""The figures of an arm's run."""

from typing import Any

import numpy as np

from sbip.core.errors import InputError
from sbip.core.log import Log
from sbip.core.signals import Array
from sbip.profiler import profile
from sbip.profiler.log_tracks import settings_of, tracks_of
from wbc.force import EnergyBalance, observe_energy

__all__ = ["arm_kpis", "contact_energy"]

# What sensor noise and rounding may leak through a contact before it is called active, in J.
_ENERGY_FLOOR = 1e-3


def arm_kpis(log: Log) -> dict[str, Any]:
    """SI units. A figure that does not apply to the scenario is left out."""
    scenario, figures = log.meta["scenario"], {"fell": log.meta["outcome"]["fell"]}
    if "profile" in log.meta:
        return figures | _tracking(log)
    rows, axes = _judged(log), np.array(log.meta["task_axes"])
    miss = (log["tool_position"] - log["reference_position"]) @ axes
    miss = np.linalg.norm(miss[rows, : 2 if "surface" in scenario else 3], axis=1)
    figures |= {
        "path_error": float(miss.max()),
        "path_rmse": _rms(miss),
        "peak_force": float(np.linalg.norm(log["contact_force"], axis=1).max()),
    }
    if "surface" in scenario:
        pressing, target = log["pressing_force"], scenario["controller"]["force"]
        touching = np.concatenate(([False], pressing > 0))
        figures["contacts"] = int(np.count_nonzero(touching[1:] & ~touching[:-1]))
        figures["mean_force"] = float(pressing[rows].mean())
        if target:
            figures["force_error"] = float(abs(pressing[rows] - target).max())
            figures["force_rmse"] = _rms(pressing[rows] - target)
    if "hole" in scenario:
        descent = (log["tool_position"][0] - log["tool_position"][-1]) @ log.meta["surface_normal"]
        figures["insertion"] = float(descent - scenario["surface"]["gap"])
    if "saturated" in log:
        figures["saturation"] = float(log["saturated"].mean())
    figures["active_at"] = contact_energy(log).active_at if len(log) > 1 else None
    return figures


def contact_energy(log: Log) -> EnergyBalance:
    """The energy observer at the tool, for departures from the controller's targets.

    A force target or a moving reference does work on purpose. What must stay passive is the
    answer, in motion off the reference, to a force off the target.
    """
    time, position = log["time"], log["tool_position"]
    allowance = np.full(len(log) - 1, _ENERGY_FLOOR)
    if "hand" not in log.meta["scenario"]:
        position = position - log["reference_position"]
        fastest = np.maximum.accumulate(np.sum(log["reference_velocity"] ** 2, axis=1))[1:]
        allowance += log.meta["checks"]["reflected_mass"] * fastest / 2
    if "hand" not in log.meta["scenario"] and "commanded_force" in log:
        # What the reference has put into the controller's spring, the tool may give out later.
        net = (log["commanded_force"] - log["contact_force"])[1:]
        supplied = np.cumsum(np.sum(net * np.diff(log["reference_position"], axis=0), axis=1))
        allowance += np.maximum.accumulate(np.maximum(supplied, 0))
    # A logged force is the mean over the tick before, so it is paired with that tick's motion.
    velocity = np.diff(position, axis=0) / np.diff(time)[:, None]
    force = (log["contact_force"] - log["reference_force"])[1:]
    return observe_energy(time[1:], force, velocity, allowance)


def _judged(log: Log) -> slice:
    """The rows in which the path moves sideways; without any, the last quarter of the run."""
    speed = abs(log["reference_velocity"] @ np.array(log.meta["task_axes"]))
    moving = np.flatnonzero(speed[:, : 2 if "surface" in log.meta["scenario"] else 3].max(1) > 1e-9)
    return slice(moving[0], moving[-1] + 1) if len(moving) else slice(3 * len(log) // 4, None)


def _tracking(log: Log) -> dict[str, Any]:
    try:
        found = profile(tracks_of(log)["tool"], settings_of(log))
    except InputError:  # the run ended before its window began
        return {}
    fits = {
        f"{name}_{axis}": getattr(measures, name)
        for name in ("delay", "gain")
        for axis, measures in found.axes.items()
    }
    return {
        "path_error": found.total.peak_error,
        "path_rmse": found.total.rms_error,
        "final_error": found.total.final_error,
        **fits,
        "rms_jerk": found.total.rms_jerk,
        "vibration_rms": found.total.vibration_rms,
        "rotation_drift": found.rotation_drift and found.rotation_drift.peak,
        "saturation": found.saturation,
    }


def _rms(values: Array) -> float:
    return float(np.sqrt(np.mean(values**2)))
