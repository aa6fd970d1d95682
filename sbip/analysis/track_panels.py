"""What is worth plotting in a recording, or in an arm's log."""

import numpy as np

from sbip.analysis.locomotion_panels import tick_panel
from sbip.analysis.panels import Panel, Series, thin
from sbip.core.log import Log
from sbip.core.signals import Array
from sbip.profiler.log_tracks import tracks_of
from sbip.profiler.tracking import AXES, Track

_KEPT = 200_000  # samples of a derived signal; more than any plot draws


def track_panels(track: Track) -> dict[str, Panel]:
    time, origin = track.time, (track.actual if track.reference is None else track.reference)[0]
    positions, errors = [], []
    for i, axis in enumerate(AXES):
        actual = track.actual[:, i]
        positions.append(Series(axis, *thin(time, actual - origin[i], _KEPT), i, scale=1e3))
        if track.reference is not None:
            reference = track.reference[:, i]
            wanted = thin(time, reference - origin[i], _KEPT)
            positions.append(Series(f"{axis} reference", *wanted, i, "dash", 1e3))
            errors.append(Series(axis, *thin(time, actual - reference, _KEPT), i, scale=1e3))
    panels = {
        "position": Panel("Position from the start", "mm", positions),
        "error": Panel("Position error", "mm", errors),
        "velocity": Panel("Velocity", "mm/s", _per_axis(time, track.velocity, 1e3)),
        "commanded": Panel("Commanded force", "N", _per_axis(time, track.commanded_force)),
        "contact": Panel("Contact force", "N", _per_axis(time, track.contact_force)),
    }
    return {name: panel for name, panel in panels.items() if panel.series}


def arm_panels(log: Log) -> dict[str, Panel]:
    time = log["time"]
    pressing = []
    if "pressing_force" in log and (log["pressing_force"].any() or log["target_force"].any()):
        pressing.append(Series("actual", time, log["pressing_force"]))
        pressing.append(Series("target", time, log["target_force"], 6, "dash"))
    torques = log["torque"].T if "torque" in log else np.empty((0, 0))
    joints = [Series(f"joint {i + 1}", time, torque, i) for i, torque in enumerate(torques)]
    panels = {
        "pressing": Panel("Pressing force", "N", pressing),
        **track_panels(tracks_of(log)["tool"]),
        "torque": Panel("Torque", "N·m", joints),
        "ticks": tick_panel(log),
    }
    return {name: panel for name, panel in panels.items() if panel.series}


def _per_axis(time: Array, values: Array | None, scale: float = 1.0) -> list[Series]:
    if values is None or not values.any():
        return []
    return [Series(axis, time, values[:, i], i, scale=scale) for i, axis in enumerate(AXES)]
