"""An even time grid under unevenly stamped rows, for the measures that need filters."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import minimum_filter1d

from sbip.core.errors import InputError, counted
from sbip.core.signals import Array
from sbip.profiler.tracking import Mask, Track

_BRIDGED = 3.5  # periods; interpolation over a longer gap is not trusted
_STEADY = 0.02  # periods; stamps this near the grid are on it


@dataclass(frozen=True)
class Timing:
    rate: float
    duration: float
    rows: int
    jitter: float
    """RMS distance of a step from a whole number of periods, in s."""
    gaps: int
    longest_gap: float


class Grid:
    """A gap longer than `reach` seconds is shortened to that: no measure looks across it."""

    def __init__(self, track: Track, reach: float) -> None:
        time = track.time - track.time[0]
        steps = np.diff(time)
        self.period = period = _period(steps)
        whole = np.rint(steps / period)
        near = steps < _BRIDGED * period
        jitter = float(np.sqrt(np.mean((steps - whole * period)[near] ** 2)))
        gaps = steps > 1.5 * period + min(3 * jitter, 0.5 * period)
        longest = float(steps[gaps].max(initial=0))
        self.timing = Timing(
            1 / period, float(time[-1]), len(time), jitter, int(gaps.sum()), longest
        )
        self.notes = []
        if gaps.any():
            where = f"the longest {longest:.4g} s at {time[steps.argmax()]:.3f} s"
            self.notes.append(f"{counted(gaps.sum(), 'gap')} in time, {where}")

        longest_kept = np.ceil(reach / period + _BRIDGED) + 1
        places = _running_sum(np.minimum(np.where(near, steps / period, whole), longest_kept))
        ticks = _running_sum(np.minimum(np.maximum(whole, 1), longest_kept))
        if ticks[-1] > max(5 * len(time), 1e6):
            raise InputError("its time is mostly gaps: split it into unbroken recordings")
        offset = np.abs(places - ticks).max()
        if offset < _STEADY:
            places = ticks
        elif offset < 1 and _roughness(ticks, track.actual) < _roughness(places, track.actual):
            places = ticks
            self.notes.append(f"timestamps jitter by {jitter * 1e3:.3g} ms, the samples do not")
        else:
            self.notes.append(f"timestamps jitter by {jitter * 1e3:.3g} ms: resampled evenly")

        points = np.arange(np.floor(places[-1]) + 1)
        self.time = np.interp(points, places, time)
        self._row = np.searchsorted(places, points, "right") - 1
        self._between = np.flatnonzero(places[self._row] != points)
        self.known = np.ones(len(points), bool)
        self.known[self._between] = near[self._row[self._between]]
        self._first = np.clip(self._row[self._between] - 1, 0, len(time) - 4)
        nodes = [places[self._first + i] - points[self._between] for i in range(4)]
        self._weights = [
            np.prod([nodes[j] / (nodes[j] - nodes[i]) for j in range(4) if j != i], axis=0)
            for i in range(4)
        ]

    def resample(self, column: Array) -> Array:
        """By the cubic through the four nearest rows: a straight line would show up as jerk."""
        values = column[self._row]
        values[self._between] = sum(
            weight * column[self._first + i] for i, weight in enumerate(self._weights)
        )
        return values

    def spread(self, rows: Mask) -> Mask:
        """The known points that lie at or just after one of these rows."""
        return rows[self._row] & self.known

    def clear(self, samples: int) -> Mask:
        """The points at least this many samples from any gap and from both ends."""
        return minimum_filter1d(self.known, 2 * samples + 1, mode="constant", cval=False)


def _running_sum(steps: Array) -> Array:
    return np.concatenate([[0], np.cumsum(steps)])


def _period(steps: Array) -> float:
    usual = steps[steps < 2.5 * np.median(steps)]
    period = usual.mean()
    for _ in range(3):
        period = usual.sum() / np.rint(usual / period).sum()
    # Under this much jitter a skipped sample cannot be told from a late one.
    blurred = np.std(usual / period - np.rint(usual / period)) > 0.22
    return float(steps[steps < 10 * period].mean() if blurred else period)


def _roughness(places: Array, values: Array) -> float:
    """Less under the clock that the samples were really taken on."""
    steps = np.diff(places)
    return float(sum(np.abs(np.diff(np.diff(column) / steps)).sum() for column in values.T))
