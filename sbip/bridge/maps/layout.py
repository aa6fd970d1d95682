"""Whether the Go2's map is in the order that Unitree documents, or transposed, as a user found.

The grid follows the robot and the ground stays put. So when the origin has moved further along one
axis than along the other, only one of the two orders makes two maps agree.
"""

import math

import numpy as np
from numpy.typing import NDArray

from sbip.bridge.maps.source import Dropped, Grid

_VOTES = 3  # in a row, for one order
_SURE = 5.0  # standard errors, for a vote
_BLOCK = 4  # cells: neighbours' errors are alike, so a block of them counts as one sample
_FEWEST_BLOCKS = 30
_OUTLIER = 0.1  # m: what has moved is not to outvote what has not
_EXACT = 1e-4  # m
_FARTHEST = 0.25  # of the map's width, between two that are compared


class Layout:
    """It never stops checking: one vote against the order takes the maps away again."""

    def __init__(self) -> None:
        self._earlier: Grid | None = None
        self._votes = 0

    def settle(self, grid: Grid) -> Grid:
        """A grid that was read in the documented order, in the true one."""
        self._compare(grid)
        if abs(self._votes) < _VOTES:
            raise Dropped("it may be transposed; a few steps will tell")
        if self._votes > 0:
            return grid
        # The user who found it transposed also found its origin to be a cell's corner.
        return grid._replace(heights=_transposed(grid), origin=grid.origin + grid.cell / 2)

    def _compare(self, grid: Grid) -> None:
        earlier = self._earlier
        if earlier is None or (earlier.cell, earlier.heights.shape) != (
            grid.cell,
            grid.heights.shape,
        ):
            self._earlier, self._votes = grid, 0
            return
        moved = np.rint((grid.origin - earlier.origin) / grid.cell)
        if np.abs(moved).max() > _FARTHEST * min(grid.heights.shape):
            self._earlier = grid
            self._votes *= abs(self._votes) >= _VOTES  # a few that are far apart may be chance
            return
        x, y = int(moved[0]), int(moved[1])
        documented = _misfit(earlier.heights, grid.heights, x, y)
        other = _misfit(_transposed(earlier), _transposed(grid), x, y)
        if abs(score := _score(other.T.reshape(documented.shape) - documented)) > _SURE:
            vote = 1 if score > 0 else -1
            self._earlier, self._votes = grid, vote + self._votes * (self._votes * vote > 0)


def _transposed(grid: Grid) -> NDArray[np.float32]:
    return grid.heights.reshape(grid.heights.shape[::-1]).T


def _misfit(
    old: NDArray[np.float32], new: NDArray[np.float32], x: int, y: int
) -> NDArray[np.float32]:
    """For each new cell. What all have in common is left out: on a slope, drift mimics a move."""
    rows, columns = new.shape
    padded = np.pad(old, ((abs(y),) * 2, (abs(x),) * 2), constant_values=np.nan)
    change = new - padded[abs(y) + y :, abs(x) + x :][:rows, :columns]
    known = change[~np.isnan(change)]
    return np.minimum(np.abs(change - (np.median(known) if known.size else 0)), _OUTLIER)


def _score(excess: NDArray[np.float32]) -> float:
    """Student's t of its mean, over blocks."""
    rows, columns = (size // _BLOCK for size in excess.shape)
    blocks = excess[: rows * _BLOCK, : columns * _BLOCK].reshape(rows, _BLOCK, columns, _BLOCK)
    sums = np.nansum(blocks, axis=(1, 3))[~np.isnan(blocks).all(axis=(1, 3))]
    if len(sums) < _FEWEST_BLOCKS:
        return 0.0
    return float(sums.mean() / (sums.std() + _EXACT) * math.sqrt(len(sums)))
