"""The prints that a logged run left in its ground, by the simulation's own rule."""

import numpy as np

from sbip.analysis.skeleton import outline, posed_rows, relief_of, soils_of
from sbip.core.log import Log
from sbip.core.signals import Array

__all__ = ["footprints_of"]


def footprints_of(log: Log) -> Array:
    """Rows of time, x, y and depth, in the order in which the feet came out of them."""
    relief, prints = relief_of(log), []
    if relief is None or not any(soil.footprint[0] for soil in soils_of(log)):
        return np.empty((0, 4))
    soils, rows = soils_of(log), posed_rows(log, 0)
    for x, y, z in outline(log, rows)[1][:, :, 3].transpose(1, 2, 0):
        above = (z - relief.height(x, y)) * relief.normal(x, y)[:, 2]
        sinkage = log.meta["robot"]["foot_radius"] - above
        changes = np.flatnonzero(np.diff(sinkage > 0, prepend=False))
        for start, end in zip(changes[::2], changes[1::2], strict=False):
            deepest = start + sinkage[start:end].argmax()
            share, most = soils[int(relief.soil_index(x[deepest], y[deepest]))].footprint
            if share > 0:
                depth = min(share * sinkage[deepest], most)
                prints.append((log["time"][rows[end]], x[deepest], y[deepest], depth))
    return np.reshape(sorted(prints), (-1, 4))
