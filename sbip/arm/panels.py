"""What is worth plotting in an arm's log."""

import numpy as np

from sbip.core.log import Log
from sbip.plots.panels import Panel, Series, tick_panel
from sbip.profiler.log_tracks import tracks_of
from sbip.profiler.panels import track_panels

OVERVIEW: tuple[str, ...] = ("pressing", "position", "error", "commanded", "torque")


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
