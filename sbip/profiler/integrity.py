"""Does a recording agree with itself? Each check rebuilds one signal from the others."""

from dataclasses import dataclass

import numpy as np

from sbip.core.signals import Array
from sbip.profiler.settings import Settings
from sbip.profiler.tracking import Mask, Track

_ROUNDING = 1e-6  # the coarsest recorder writes six decimals


@dataclass(frozen=True)
class Check:
    """`passed` is None when the recording lacks what the check needs."""

    passed: bool | None
    detail: str


def integrity(track: Track, settings: Settings, period: float) -> dict[str, Check]:
    return {
        "time": _time(track, settings.rate, period),
        "reference": _reference(track, settings),
        "velocity": _velocity(track.time, track.actual, track.velocity),
        "force": _force(track, settings),
        "saturation": _saturation(track, settings),
    }


def saturated_rows(track: Track, settings: Settings) -> Mask | None:
    """As recorded, or else as the force and its limit imply."""
    if track.saturated is not None:
        return track.saturated != 0
    force = track.commanded_force
    force = _demand(track, settings) if force is None else force
    if force is None or settings.force_limit is None:
        return None
    return np.linalg.norm(force, axis=1) >= settings.force_limit - 2 * _ROUNDING


def _within(error: float, tolerance: float, what: str, unit: str) -> Check:
    detail = f"{what}: off by {error:.3g} {unit} (allowed {tolerance:.3g})"
    return Check(bool(error <= tolerance), detail)


def _time(track: Track, rate: float | None, period: float) -> Check:
    time = track.time - track.time[0]
    ticks = np.arange(len(time)) if track.tick is None else track.tick - track.tick[0]
    if rate is not None:
        period = 1 / rate
    what = (
        f"time against the {'row' if track.tick is None else 'tick'} count at {1 / period:.6g} Hz"
    )
    return _within(float(np.abs(time - ticks * period).max()), period / 2, what, "s")


def _reference(track: Track, settings: Settings) -> Check:
    if track.reference is None:
        return Check(None, "needs the reference")
    if settings.waypoints is None:
        if track.reference_velocity is None:
            return Check(None, "needs the reference's velocity or its waypoints")
        return _velocity(track.time, track.reference, track.reference_velocity)
    points = np.asarray(settings.waypoints, float)
    progress = np.interp(track.time - track.time[0], points[:, 0], np.arange(len(points)))
    s = progress % 1
    eased = progress - s + s**3 * (10 - 15 * s + 6 * s**2)
    rebuilt = np.column_stack([np.interp(eased, np.arange(len(points)), p) for p in points.T[1:]])
    error = float(np.abs(rebuilt - track.reference).max())
    return _within(error, 2 * _ROUNDING, "reference against its waypoints", "m")


def _velocity(time: Array, position: Array, velocity: Array | None) -> Check:
    """Over 0.2 s at a time, so that rounding and a sample's lag do not count."""
    if velocity is None:
        return Check(None, "needs the velocity")
    steps = np.diff(time)
    step = np.median(steps)
    starts = np.arange(0, len(steps), max(1, round(0.2 / step)))
    unbroken = steps < 2.5 * step
    miss = size = 0.0
    for x, v in zip(position.T, velocity.T, strict=True):
        moved = np.add.reduceat(np.diff(x) * unbroken, starts)
        integral = np.add.reduceat((v[1:] + v[:-1]) / 2 * steps * unbroken, starts)
        miss += np.abs(moved - integral).mean()
        size += np.abs(moved).mean()
    # The floor is the position noise of an industrial arm at rest.
    tolerance = 0.25 * size + 1e-4
    return _within(miss, tolerance, "motion against its integrated velocity", "m")


def _demand(track: Track, settings: Settings) -> Array | None:
    """The force that the law asks for, before its limit."""
    if settings.stiffness is None or track.reference is None:
        return None
    force = np.asarray(settings.stiffness) * (track.reference - track.actual)
    if np.any(settings.damping):
        if track.velocity is None or track.reference_velocity is None:
            return None
        force += np.asarray(settings.damping) * (track.reference_velocity - track.velocity)
    return force


def _force_tolerance(settings: Settings) -> float:
    return float(2 * _ROUNDING * (1 + np.max(settings.stiffness or 0) + np.max(settings.damping)))


def _force(track: Track, settings: Settings) -> Check:
    if track.commanded_force is None or (force := _demand(track, settings)) is None:
        return Check(None, "needs the commanded force, the law's gains and both velocities")
    if limit := settings.force_limit:
        force *= limit / np.maximum(np.linalg.norm(force, axis=1, keepdims=True), limit)
    error = float(np.abs(force - track.commanded_force).max())
    return _within(error, _force_tolerance(settings), "force against its law", "N")


def _saturation(track: Track, settings: Settings) -> Check:
    limit = settings.force_limit
    if track.saturated is None or limit is None or (force := _demand(track, settings)) is None:
        return Check(None, "needs the saturation flag, the law's gains and its limit")
    excess = np.linalg.norm(force, axis=1) - limit
    wrong = ((excess > 0) != (track.saturated != 0)) & (np.abs(excess) > _force_tolerance(settings))
    return Check(not wrong.any(), f"the flag against the law: differs in {wrong.sum()} cycles")
