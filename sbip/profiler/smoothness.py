"""Velocity, jerk and vibration of one evenly sampled axis. Every filter is set in seconds."""

from math import comb

import numpy as np
from scipy import signal

from sbip.core.signals import Array
from sbip.profiler.tracking import Mask

REACH = 6  # samples on each side of a derivative
MIN_JERK_SAMPLES = 5
SETTLING = 1.0  # periods of the vibration cutoff, left out at both ends and beside gaps
SEGMENT = 4.0  # s of each Welch segment, for lines 0.25 Hz apart

# The central difference of order 12. The three-point one reads 20 Hz 16 % low at 125 Hz.
_HALF = [
    (-1) ** (k + 1) * comb(2 * REACH, REACH + k) / (k * comb(2 * REACH, REACH))
    for k in range(1, REACH + 1)
]
_DERIVATIVE = np.array([*_HALF[::-1], 0, *np.negative(_HALF)])


def derivative(values: Array, period: float) -> Array:
    padded = np.pad(values - values[0], REACH, "reflect", reflect_type="odd")
    return np.convolve(padded, _DERIVATIVE / period, "valid")


def jerk_samples(width: float, period: float) -> int:
    """The odd number of samples nearest to this width; of two as near, the larger."""
    return 2 * int(width / period / 2 + 1e-3) + 1


def jerk(velocity: Array, period: float, samples: int) -> Array:
    weights = signal.savgol_coeffs(samples, 3, deriv=2, delta=period)
    return signal.oaconvolve(velocity, weights, "same")


def above(velocity: Array, period: float, cutoff: float) -> Array:
    """An eighth-order Butterworth high-pass, forward and back: under 1 % off beyond 1.4·cutoff."""
    sections = signal.butter(8, cutoff, "highpass", fs=1 / period, output="sos")
    padding = min(len(velocity) - 1, round(5 / cutoff / period))
    # The small offset keeps the filter's tail out of subnormal numbers, which are very slow.
    return signal.sosfiltfilt(sections, velocity + 1e-200, padlen=padding)


def spectrum(velocity: Array, period: float, known: Mask) -> tuple[Array, Array]:
    """Welch's density in (m/s)²/Hz, over the half-overlapping segments that have no gap."""
    size = min(len(velocity), max(round(SEGMENT / period), 8))
    hop = size - size // 2
    starts = np.arange(0, len(velocity) - size + 1, hop)
    missing = np.concatenate([[0], np.cumsum(~known)])
    holes = missing[starts + size] - missing[starts]
    starts = starts[holes == holes.min()]
    segments = np.lib.stride_tricks.sliding_window_view(velocity, size)
    total = np.zeros(size // 2 + 1)
    for batch in np.array_split(starts, len(starts) // 128 + 1):
        frequency, density = signal.periodogram(segments[batch], 1 / period, "hann")
        total += density.sum(axis=0)
    return frequency, total / len(starts)


def peak_frequency(frequency: Array, density: Array, band: tuple[float, float]) -> float | None:
    inside = (frequency >= band[0] - 1e-6) & (frequency <= band[1] + 1e-6)
    if not inside.any() or density[inside].max() < 1e-24:
        return None
    return float(frequency[inside][density[inside].argmax()])
