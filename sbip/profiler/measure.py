"""Every measure of one track."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from sbip.core.errors import InputError
from sbip.core.signals import Array
from sbip.profiler import smoothness
from sbip.profiler.clock import repair
from sbip.profiler.delay import fit_delay
from sbip.profiler.grid import Grid
from sbip.profiler.integrity import integrity, saturated_rows
from sbip.profiler.result import AxisMeasures, Curves, Measures, Profile, RotationDrift
from sbip.profiler.settings import Settings
from sbip.profiler.tracking import AXES, Mask, Track

_LAST = 1.0  # s over which the final error is averaged
_SHORTEST_WINDOW = 1.0
_Four = tuple[float | None, float | None, float | None, float | None]
_NO_ERRORS: _Four = (None, None, None, None)


def profile(track: Track, settings: Settings | None = None) -> Profile:
    """Errors are actual − reference in the rows as recorded; the rest is taken on an even grid."""
    settings = settings or Settings()
    track = repair(track)
    track = replace(track, time=track.time - track.time[0])
    grid = Grid(track, reach=max(map(abs, settings.delay_search)))
    notes = [*track.notes, *grid.notes]
    if grid.period > 0.5:
        notes.append(f"rows are {grid.period:.4g} s apart: is the time column in seconds?")
    window, rows = _window(track, settings, grid.period)
    checks = integrity(track, settings, grid.period)
    velocity = track.velocity
    if checks["velocity"].passed is False:
        velocity = None
        notes.append("the recorded velocity does not match the positions: used their derivative")
    elif velocity is not None and not velocity.any() and np.any(track.actual != track.actual[0]):
        velocity = None  # as in some real recordings of a robot at rest
        notes.append("the recorded velocity is all zero: used the derivative of the positions")

    points = grid.spread(rows)
    fitted_points = points
    if settings.window is None:  # the response to the last move comes after it
        early, late = settings.delay_search
        wider = window[0] + min(early, 0), window[1] + max(late, 0)
        fitted_points = grid.spread(_rows_in(track, wider, grid.period))
    motion = _Motion(grid, points, settings, notes)
    axes = {}
    for i, axis in enumerate(AXES):
        actual = grid.resample(track.actual[:, i])
        errors = _NO_ERRORS
        fitted: tuple[Any, Any, Any, Any, Any] = (None, None, None, None, None)
        if track.reference is not None:
            reference = grid.resample(track.reference[:, i])
            fit = fit_delay(
                reference, actual, grid.known, fitted_points, grid.period, settings.delay_search
            )
            if fit.caution:
                notes.append(f"delay of {axis}: {fit.caution}")
            errors = _errors(track, track.actual[:, i] - track.reference[:, i], rows)
            fitted = fit.delay, fit.gain, fit.bias, fit.r_squared, fit.reason
        if velocity is None:
            speed = smoothness.derivative(actual, grid.period)
        else:
            speed = grid.resample(velocity[:, i])
        measures = (*errors, *motion.add_axis(speed), *fitted)
        axes[axis] = AxisMeasures(*measures)

    if (target := track.reference) is not None:
        distance = np.sqrt(sum((track.actual[:, i] - target[:, i]) ** 2 for i in range(3)))
        errors = _errors(track, distance, rows)
    saturated = saturated_rows(track, settings)
    return Profile(
        axes=axes,
        total=Measures(*errors, *motion.total()),
        rotation_drift=None if track.rotation is None else _drift(track.rotation),
        saturation=None if saturated is None else float(saturated.mean()),
        window=window,
        timing=grid.timing,
        integrity=checks,
        notes=tuple(notes),
        curves=Curves(track, grid.time, motion.jerk(), motion.frequency, motion.density()),
    )


def rotation_drift(rotation: Array, initial: Array) -> Array:
    """The rotation vectors, in base coordinates, that take the initial orientation to these."""
    return (Rotation.from_rotvec(rotation) * Rotation.from_rotvec(initial).inv()).as_rotvec()


def _drift(rotation: Array) -> RotationDrift:
    # The farthest orientation has the smallest |q·q₀|, which is far cheaper than every product.
    initial = Rotation.from_rotvec(rotation[0]).as_quat()
    nearness = [
        np.abs(Rotation.from_rotvec(part).as_quat() @ initial)
        for part in np.array_split(rotation, len(rotation) // 100_000 + 1)
    ]
    farthest = int(np.concatenate(nearness).argmin())
    peak, final = rotation_drift(rotation[[farthest, -1]], rotation[0])
    sizes = float(np.linalg.norm(peak)), float(np.linalg.norm(final))
    return RotationDrift(max(sizes), sizes[1], tuple(final.tolist()))


def _window(track: Track, settings: Settings, period: float) -> tuple[tuple[float, float], Mask]:
    time = track.time
    start, end = settings.window or _moving(track)
    rows = _rows_in(track, (start, end), period)
    if rows.sum() < 2:
        lasts = f"the data lasts {time[-1]:.6g} s"
        raise InputError(f"the window {start:g} to {end:g} s holds no samples; {lasts}")
    return (float(max(start, 0)), float(min(end, time[-1]))), rows


def _rows_in(track: Track, span: tuple[float, float], period: float) -> Mask:
    rows = (track.time >= span[0] - 1e-3 * period) & (track.time <= span[1] + 1e-3 * period)
    return rows if track.active is None else rows & (track.active != 0)


def _moving(track: Track) -> tuple[float, float]:
    """From the reference's first move to its last; after a lone step, to the end."""
    moves = np.zeros(len(track.time) - 1, bool)
    for column in () if track.reference is None else track.reference.T:
        moves |= np.abs(np.diff(column)) > 1e-12
    if not moves.any():
        return 0.0, track.time[-1]
    start, end = track.time[moves.argmax()], track.time[len(moves) - moves[::-1].argmax()]
    return start, end if end - start >= _SHORTEST_WINDOW else track.time[-1]


def _errors(track: Track, error: Array, rows: Mask) -> tuple[float, float, float, float]:
    time = track.time
    counted = error[rows]
    if track.active is not None:
        time, error = time[track.active != 0], error[track.active != 0]
    final = error[time > time[-1] - _LAST + 1e-6].mean()
    rms = np.sqrt(np.mean(counted**2))
    return float(rms), float(np.abs(counted).max()), float(error[0]), float(final)


class _Motion:
    """Jerk and vibration, one axis at a time, so that an hour of data needs little memory."""

    def __init__(self, grid: Grid, points: Mask, settings: Settings, notes: list[str]) -> None:
        self.grid, self.settings = grid, settings
        rate = 1 / grid.period
        self.samples = smoothness.jerk_samples(settings.jerk_width, grid.period)
        settling = round(smoothness.SETTLING * rate / settings.vibration_cutoff)
        self.jerk_known, self.jerk_points = self._clear(self.samples // 2, points)
        _, self.vibration_points = self._clear(settling, points)
        if self.samples < smoothness.MIN_JERK_SAMPLES:
            self.jerk_points[:] = False
            notes.append(f"no jerk: {rate:.4g} Hz gives its filter fewer than 5 samples")
        elif not self.jerk_points.any():
            notes.append("no jerk: no unbroken stretch is as long as its filter")
        if settings.vibration_cutoff > 0.45 * rate:
            self.vibration_points[:] = False
            notes.append(f"no vibration: {rate:.4g} Hz is too slow a rate to show it")
        elif not self.vibration_points.any():
            notes.append("no vibration: no unbroken stretch is as long as its filter")
        self.span = slice(points.argmax(), len(points) - points[::-1].argmax())
        self.squared_jerk = np.zeros(len(points))
        self.vibration_power = 0.0
        self.densities: list[Array] = []

    def _clear(self, samples: int, points: Mask) -> tuple[Mask, Mask]:
        known = self.grid.clear(min(samples + smoothness.REACH, len(points)))
        return known, known & points

    def add_axis(self, velocity: Array) -> _Four:
        period = self.grid.period
        squared_jerk, power = np.zeros(len(velocity)), 0.0
        if self.jerk_points.any():
            squared_jerk = smoothness.jerk(velocity, period, self.samples) ** 2
        if self.vibration_points.any():
            fast = smoothness.above(velocity, period, self.settings.vibration_cutoff)
            power = float(np.mean(fast[self.vibration_points] ** 2))
        known = self.grid.known[self.span]
        self.frequency, density = smoothness.spectrum(velocity[self.span], period, known)
        self.squared_jerk += squared_jerk
        self.vibration_power += power
        self.densities.append(density)
        return self._measures(squared_jerk, power, density)

    def total(self) -> _Four:
        return self._measures(self.squared_jerk, self.vibration_power, self.density().sum(axis=1))

    def jerk(self) -> Array | None:
        if not self.jerk_points.any():
            return None
        return np.where(self.jerk_known, np.sqrt(self.squared_jerk), np.nan)

    def density(self) -> Array:
        return np.column_stack(self.densities)

    def _measures(self, squared_jerk: Array, power: float, density: Array) -> _Four:
        counted = squared_jerk[self.jerk_points]
        band = self.settings.vibration_band
        vibrates = self.vibration_points.any()
        return (
            float(np.sqrt(counted.mean())) if len(counted) else None,
            float(np.sqrt(counted.max())) if len(counted) else None,
            float(np.sqrt(power)) if vibrates else None,
            smoothness.peak_frequency(self.frequency, density, band) if vibrates else None,
        )
