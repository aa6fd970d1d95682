"""When each row of a log was true, from the robot's tick or from the stamps of its arrival."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sbip.core.errors import InputError
from sbip.core.signals import Array
from sbip.recordings.recording import PAUSE

Ticks = NDArray[np.int64]

_USUAL_PERIODS = 1 / np.array([50, 100, 125, 200, 250, 1000 / 3, 400, 500, 800, 1000, 2000])
_WRAP = 2**32
_MOVING = 4.0  # (rad/s)², summed over the joints
_LONGEST_QUEUE = 24  # ticks that a row may have waited, beyond those that its stamps prove
_JITTER = 0.25  # of a tick: a Go2's motors are not read in step with its messages
# Costs, in nats. A logger loses rows while it is held up, which shows as a gap in its stamps.
_LOSS_IN_A_GAP, _LOSS_IN_A_BURST, _WAITING, _OUTLIER = 0.5, 3.5, 0.02, 12.0


class Clock(NamedTuple):
    rows: Ticks
    """Those that are kept: neither repeats nor overtaken."""
    time: Array
    note: str | None = None


def clean_clock(
    stamps: Array | None, ticks: Array | None, positions: Array, speeds: Array
) -> Clock:
    """Seconds from the first row. A clock that is set back, or starts again, leaves a pause."""
    if ticks is not None and np.mean(np.diff(ticks) > 0) > 0.2:
        steps = (np.diff(ticks) + _WRAP / 2) % _WRAP - _WRAP / 2
        return advancing(_joined(steps * _tick_length(steps, stamps), stamps))
    if stamps is None:
        raise InputError("its tick does not advance, and it has no other time")
    steps = np.diff(stamps)
    if np.mean(steps < 0) > 0.5:
        raise InputError("its time runs backward: sort its rows, the oldest first")
    time = _joined(steps)
    if np.mean(steps > 0) < 0.05 or np.median(steps[steps > 0]) > PAUSE:
        raise InputError(
            f"its time advances {np.count_nonzero(steps > 0)} times in {len(stamps)} rows, by "
            f"{time[-1]:.3g} s in all: the stamps are rounded, or not in seconds (see [scales])"
        )
    counts = steps[steps > 0] / np.median(steps[steps > 0])
    if np.mean((np.abs(counts - np.rint(counts)) < 0.01) & (counts > 0.5)) > 0.99 and (
        np.mean((steps > 0) | _repeats(positions, speeds)) > 0.99 and np.mean(counts < 1.5) > 0.8
    ):
        return advancing(time)  # the robot's own stamps
    rows = np.flatnonzero(np.r_[True, ~_repeats(positions, speeds)])
    if len(rows) < 2:
        raise InputError("its joints read the same in every row")
    clock = _infer(np.maximum.accumulate(time[rows]), positions[rows], speeds[rows])
    return clock._replace(rows=rows[clock.rows])


def _repeats(positions: Array, speeds: Array) -> NDArray[np.bool_]:
    return np.count_nonzero(np.diff(np.hstack([positions, speeds]), axis=0), axis=1) == 0


def _tick_length(steps: Array, stamps: Array | None) -> float:
    """Unitree's is a millisecond. Other loggers count messages, or microseconds."""
    if stamps is None:
        return 1e-3
    usual = np.abs(steps) <= 100 * np.median(steps[steps > 0])
    usual &= np.abs(np.diff(stamps)) < 4 * PAUSE
    length = float(np.diff(stamps)[usual].sum() / max(steps[usual].sum(), 1e-9))
    return 1e-3 if length <= 0 or abs(length / 1e-3 - 1) < 0.2 else length


def _joined(steps: Array, stamps: Array | None = None) -> Array:
    gaps = np.maximum(2 * PAUSE, 0 if stamps is None else np.diff(stamps))
    return np.r_[0, np.cumsum(np.where(steps < -PAUSE, gaps, steps))]


def advancing(time: Array) -> Clock:
    rows = np.flatnonzero(np.r_[True, time[1:] > np.maximum.accumulate(time)[:-1] + 1e-6])
    left = len(time) - len(rows)
    note = f"left out {left} of {len(time)} rows, whose time does not advance" if left else None
    return Clock(rows, time[rows], note)


def _infer(stamps: Array, positions: Array, speeds: Array) -> Clock:
    """The joints are a clock too: between two rows they move by their speed times the step."""
    gaps, mean = np.diff(stamps), (speeds[1:] + speeds[:-1]) / 2
    energy, travel = (mean * mean).sum(axis=1), (mean * np.diff(positions, axis=0)).sum(axis=1)
    running = gaps <= PAUSE
    moving, longest = running & (energy > _MOVING), float(gaps[running].mean())
    felt = np.full(len(gaps), np.nan)
    if moving.sum() >= 100 and travel[moving].sum() > 0:
        felt[moving] = travel[moving] / energy[moving]
        # The stamps are right in the long run, whatever the error of the speeds' scale.
        felt *= gaps[moving].sum() / felt[moving].sum()
    period = _period(longest, felt)
    starts = [0, *(np.flatnonzero(~running) + 1).tolist(), len(stamps)]
    ticks = np.concatenate(
        [_ticks(stamps[a:b] / period, felt[a : b - 1] / period) for a, b in pairwise(starts)]
    )
    steps = np.diff(ticks)
    lost = running & (steps > 1)
    misfits = [np.nansum((felt - each) ** 2) for each in (gaps, steps * period)]
    if (steps < 1).any() or misfits[0] < 0.7 * misfits[1]:
        return advancing(stamps)  # a logger that polls at its own pace, which its stamps tell
    missing = int((steps[lost] - 1).sum())
    note = (
        f"its rows were stamped on arrival; inferred a tick of {1000 * period:.3g} ms, "
        f"with {100 * missing / (missing + len(stamps)):.1f} % of the rows lost"
    )
    return Clock(np.arange(len(stamps)), (ticks - ticks[0]) * period, note)


def _period(longest: float, felt: Array) -> float:
    """A usual one if it fits. `longest` is the period if no row was lost."""
    possible = _USUAL_PERIODS[1.02 * longest > _USUAL_PERIODS]
    known = felt[np.isfinite(felt)]
    guess = min(float(np.median(known)), longest) if len(known) else longest
    nearest = min(possible.tolist(), key=lambda period: abs(period - guess), default=guess)
    return nearest if abs(nearest / guess - 1) < (0.1 if len(known) else 0.2) else guess


def _ticks(arrivals: Array, felt: Array) -> Ticks:
    """The likeliest tick of each row, by Viterbi's algorithm over how long it waited.

    Both arguments are in ticks; `felt` is each step by the joints, or NaN while they are still.
    """
    index = np.arange(len(arrivals))
    # No row is sent after it arrives, nor after the next one is sent.
    latest = np.minimum.accumulate((np.floor(arrivals) - index)[::-1])[::-1].astype(int) + index
    if latest[-1] - latest[0] == index[-1]:
        return latest
    waits = np.arange(_LONGEST_QUEUE)
    changes = np.arange(1 - _LONGEST_QUEUE, _LONGEST_QUEUE)
    lookup = waits[None, :] - waits[:, None] + _LONGEST_QUEUE - 1  # [now, before]
    loss = np.where(np.diff(arrivals) > 1.2, _LOSS_IN_A_GAP, _LOSS_IN_A_BURST)
    spans, waiting = np.diff(latest), _WAITING * (waits > 0)
    total, before = np.zeros(len(waits)), np.zeros((len(spans), len(waits)), np.uint8)
    for first in range(0, len(spans), 4096):
        block = slice(first, first + 4096)
        steps = spans[block, None] + changes
        misfit = (felt[block, None] - steps) ** 2 / (2 * _JITTER**2 * steps.clip(1))
        costs = np.nan_to_num(misfit).clip(max=_OUTLIER) + loss[block, None] * (steps > 1)
        for row, cost in enumerate(np.where(steps < 1, np.inf, costs), first):
            ways = cost[lookup] + total
            before[row] = best = ways.argmin(axis=1)
            total = ways[waits, best] + waiting
    waited = np.full(len(arrivals), total.argmin())
    for row in range(len(spans) - 1, -1, -1):
        waited[row] = before[row, waited[row + 1]]
    return latest - waited
