"""Making a track's rows finite and its time increasing, with a note for every repair."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import median_filter

from sbip.core.errors import InputError, counted
from sbip.core.signals import Array
from sbip.profiler.tracking import Mask, Track

MIN_ROWS = 10
_FAR = 10  # steps; a row nearer than this to its place is out of order, not on another clock
_ABSURD = 1e12  # m or N; squares and sums of anything smaller stay finite


def repair(track: Track) -> Track:
    track = _finite(track)
    _require_rows(track)
    if np.any(np.diff(track.time) < 0):
        track = _ordered(track)
    steps = np.diff(track.time)
    if not np.any(steps > 0):
        raise InputError("its time never advances")
    repeated = steps <= 0.05 * np.median(steps[steps > 0])
    if repeated.any():
        moved = np.any(np.diff(track.actual, axis=0)[repeated] != 0, axis=1).sum()
        note = f"left out {counted(repeated.sum(), 'row')} with a repeated timestamp"
        if moved > len(steps) / 4:
            note += "; their positions differ, so the time column has too few digits"
        track = track.keep(np.concatenate([[True], ~repeated]), note)
    _require_rows(track)
    return track


def _require_rows(track: Track) -> None:
    if len(track.time) < MIN_ROWS:
        raise InputError(f"has {counted(len(track.time), 'usable row')}; it needs {MIN_ROWS}")


def _finite(track: Track) -> Track:
    def sound(values: Array) -> Mask:
        if len(values) and values.min() > -_ABSURD and values.max() < _ABSURD:
            return np.ones(len(values), bool)
        return np.all(np.abs(values.reshape(len(values), -1)) < _ABSURD, axis=1)

    if not len(track.time):
        return track
    usable = np.isfinite(track.time) & sound(track.actual)
    if track.reference is not None:
        usable &= sound(track.reference)
    if not usable.all():
        track = track.keep(usable, f"left out {counted((~usable).sum(), 'row')} with NaN or inf")
    for name, values in track.signals().items():
        if name == "time" or not len(values) or (good := sound(values)).all():
            continue
        what = f"{name.replace('_', ' ')} is NaN or blank in {counted((~good).sum(), 'row')}"
        if good.mean() < 0.5:
            track = track.with_signal(name, None).noting(f"{what}: not used")
        else:
            latest = np.maximum.accumulate(np.where(good, np.arange(len(good)), good.argmax()))
            track = track.with_signal(name, values[latest]).noting(f"{what}: held its last value")
    return track


def _ordered(track: Track) -> Track:
    steps = np.diff(track.time)
    if np.sum(steps < 0) > 9 * np.sum(steps > 0):
        track = track.keep(slice(None, None, -1), "the rows run backward in time: reversed them")
        steps = np.diff(track.time)
    if np.mean(steps < 0) > 0.25:
        raise InputError("its rows are not in order of time: sort them by the time column")
    step = float(np.median(steps[steps > 0]))

    _, first, twin = np.unique(track.time, return_index=True, return_inverse=True)
    original = first[twin]
    copy = (original != np.arange(len(twin))) & np.all(track.actual == track.actual[original], 1)
    if copy.any():
        note = f"left out {counted(copy.sum(), 'row')} repeating an earlier timestamp and position"
        track = track.keep(~copy, note)

    # A running median leaves an increasing series as it is, so what it moves is a lone glitch.
    wild = np.abs(track.time - median_filter(track.time, 5, mode="nearest")) > _FAR * step
    wild[0] = track.time[0] - track.time[1:3].max(initial=-np.inf) > _FAR * step
    wild[-1] = track.time[-3:-1].min(initial=np.inf) - track.time[-1] > _FAR * step
    if wild.any():
        note = f"left out {counted(wild.sum(), 'row')} whose timestamp jumps backward or far ahead"
        track = track.keep(~wild, note)

    steps = np.diff(track.time)
    restarts = steps < -_FAR * step
    if restarts.any():
        shift = np.concatenate([[0], np.cumsum(np.where(restarts, _FAR * step - steps, 0))])
        when = track.time[restarts.argmax()] - track.time[0]
        note = f"the clock jumps backward {counted(restarts.sum(), 'time')}, first at {when:.3f} s"
        track = replace(track, time=track.time + shift)
        track = track.noting(f"{note}: what follows was moved to after a short gap")
    if backward := int(np.sum(np.diff(track.time) < 0)):
        note = f"time steps backward in {counted(backward, 'row')}: put them in order"
        track = track.keep(np.argsort(track.time, kind="stable"), note)
    return track
