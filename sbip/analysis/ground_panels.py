"""What a simulated run shows of its ground: force against sinkage, and the terrain's profile."""

import numpy as np

from sbip.analysis.skeleton import cover_of, posed_rows, relief_of
from sbip.core.log import Log
from sbip.core.signals import LEGS
from sbip.plots.panels import GREY, Panel, Series

_POINTS_PER_FOOT = 1200
_PATH_POINTS = 3000
_SHORTEST_PATH = 0.05  # m


def force_against_sinkage(log: Log) -> Panel:
    """A spring is a line. Damping opens it into a loop, and soil that yields unloads steeply."""
    series = []
    for i, leg in enumerate(LEGS if "foot_force" in log and "sinkage" in log else ()):
        # A force is the mean over the tick just ended, so it goes with that tick's middle.
        sinkage = (log["sinkage"][1:, i] + log["sinkage"][:-1, i]) / 2
        rows = np.flatnonzero(sinkage > 0)
        if len(rows):
            # At random, since a regular stride could meet every step at the same phase.
            rows = np.sort(np.random.default_rng(0).permutation(rows)[:_POINTS_PER_FOOT])
            force = log["foot_force"][1:, i, 2][rows]
            series.append(Series(leg, 1e3 * sinkage[rows], force, i, "points"))
    return Panel(
        "Vertical force against sinkage", "N", series, across="Sinkage (mm)", name="Vertical force"
    )


def terrain_profile(log: Log) -> Panel:
    panel = Panel("Terrain along the path", "m", [], across="Distance (m)", name="Height")
    rows = posed_rows(log, max(np.ptp(log["time"]) / _PATH_POINTS, 1e-3))
    if len(rows) < 2 or (relief := relief_of(log)) is None:
        return panel
    base = log["q"][rows, :3]
    distance = np.r_[0, np.cumsum(np.linalg.norm(np.diff(base[:, :2], axis=0), axis=1))]
    if np.ptp(base[:, :2], axis=0).max() < _SHORTEST_PATH:
        return panel
    feet = log["foot_position"][rows, :, 2] - log.meta["robot"]["foot_radius"]
    panel.series.append(Series("base", distance, base[:, 2], 0))
    ground = relief.height(base[:, 0], base[:, 1])
    panel.series.append(Series("surface", distance, ground, GREY))
    if cover := cover_of(log):
        top = ground + cover.depth(base[:, 0], base[:, 1], ground)
        panel.series.append(Series("cover", distance, top, 2))
    panel.series.append(Series("lowest sole", distance, feet.min(axis=1), 1, width=0.9))
    return panel
