"""The few curves of a run that a sweep's report overlays, small enough to keep for every run."""

import numpy as np

from sbip.analysis.kinds import panels_of
from sbip.core.log import Log

__all__ = ["preview"]

_OVERLAID = ("forward", "lateral", "yaw", "pressing", "error")


def preview(log: Log, points: int = 600) -> Log:
    """A log of kind "preview": each channel is rows of (time, value), with the peaks kept."""
    curves, labels = {}, {}
    for name, panel in panels_of(log).items():
        if name in _OVERLAID:
            # Of an arm's error, each axis; of the rest, what happened.
            for series in panel.series if name == "error" else panel.series[:1]:
                key = f"{name}_{series.name}"
                curves[key] = np.column_stack(series.points(points)).astype(np.float32)
                labels[key] = [panel.title + f", {series.name}" * (name == "error"), panel.unit]
    rows = max(map(len, curves.values()), default=0)
    padded = {key: np.pad(c, ((0, rows - len(c)), (0, 0)), "edge") for key, c in curves.items()}
    return Log(padded, {"kind": "preview", "labels": labels})
