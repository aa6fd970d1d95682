"""What a logged controller was shown, and where it chose to step, in the log's own frame."""

import numpy as np

from sbip.analysis.skeleton import posed_rows, relief_of
from sbip.core.log import Log
from sbip.core.maps import calls_of_see, unpack_map
from sbip.core.signals import Array
from sbip.sim.marks import REACH, cells_around

__all__ = ["Sightings", "targets_of"]

_MOSAIC_CELLS, _MOSAIC_MAPS = 150_000, 400


class Sightings:
    """Each map is placed by its pose of the base, as a controller places it, so errors show."""

    def __init__(self, log: Log) -> None:
        self._log, self._posed = log, posed_rows(log, 0)
        self._reach = REACH * log.meta["robot"]["standing_height"]
        calls = [call for call in calls_of_see(log.meta) if call[2:] and len(self._posed)]
        taken = np.arange(len(log)) * log.meta.get("ticks_per_row", 1) + 1
        if "stepped" in log:  # a bridge does not step its controller in every row
            taken = np.cumsum(log["stepped"] != 0)
        rows = np.searchsorted(taken, [call[0] for call in calls], "right")
        self.rows = rows[rows < len(log)]
        """The first in which each map was in the controller's hands."""
        self._tables = [call[2] for call in calls]

    def __len__(self) -> int:
        return len(self.rows)

    def cells(self, index: int) -> Array:
        """Those near the robot: x, y and height by [row, column]. An unknown height is NaN."""
        seen, log = unpack_map(self._tables[index]), self._log
        row = self._posed[np.abs(log["time"][self._posed] - seen.time).argmin()]
        return cells_around(seen, log["q"][row], self._reach)

    def latest(self, row: int) -> Array:
        index = int(np.searchsorted(self.rows, row, "right")) - 1
        return self.cells(index) if index >= 0 else np.empty((0, 0, 3))

    def some(self, most: int) -> range:
        return range(0, len(self), max(-(-len(self) // most), 1))

    def mosaic(self) -> tuple[Array, float, Array]:
        """An origin, a cell and heights by [y, x]: each place as it was seen from nearest."""
        path = self._log["q"][self._posed, :2]
        low, high = path.min(axis=0) - self._reach, path.max(axis=0) + self._reach
        cell = max(self._reach / 32, float(np.sqrt(np.prod(high - low) / _MOSAIC_CELLS)))
        shape = tuple(np.rint((high - low) / cell).astype(int)[::-1] + 1)
        heights, nearest = np.full(shape, np.nan), np.full(shape, np.inf)
        for index in self.some(_MOSAIC_MAPS):
            cells = self.cells(index).reshape(-1, 3)
            cells = cells[np.isfinite(cells[:, 2])]
            apart = np.hypot(*(cells[:, :2] - self._log["q"][self.rows[index], :2]).T)
            i, j = np.rint((cells[:, :2] - low) / cell).astype(int).T
            is_inside = (i >= 0) & (i < shape[1]) & (j >= 0) & (j < shape[0])
            kept = np.flatnonzero(is_inside)
            kept = kept[apart[kept] < nearest[j[kept], i[kept]]]
            heights[j[kept], i[kept]], nearest[j[kept], i[kept]] = cells[kept, 2], apart[kept]
        return low, cell, heights


def targets_of(log: Log, rows: np.ndarray) -> Array:
    """Where each swinging foot is bound, by [row, leg]; else NaN. It is on the ground, if known."""
    if not all(n in log for n in ("planned_footholds", "planned_contacts", "estimated_position")):
        return np.full((len(rows), 4, 3), np.nan)
    # The controller's world drifts when its state is estimated: carry its plan with the base.
    drift = log["q"][rows, :3] - log["estimated_position"][rows]
    targets = log["planned_footholds"][rows] + drift[:, None]
    is_bound = (log["planned_contacts"][rows] == 0) & log["planned_footholds"][rows].any(axis=2)
    is_bound &= (np.abs(targets) < 1e6).all(axis=2)
    if (relief := relief_of(log)) is not None:
        targets[is_bound, 2] = relief.height(*targets[is_bound, :2].T)
    return np.where(is_bound[..., None], targets, np.nan)
