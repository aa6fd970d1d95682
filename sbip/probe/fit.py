"""A spring and a damper from records of a sinusoidal press.

Least squares would be biased, because the sinkage is as noisy as the force. Here both are first
correlated with the commanded sinusoid, which the noise knows nothing of (instrumental variables).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from sbip.core.signals import Array

__all__ = ["Fit", "Tone", "fit", "tone_of"]

# What the method itself may miss stiffness and damping by, without any noise.
_METHOD = 0.005, 0.02


@dataclass(frozen=True)
class Fit:
    """N/m and N·s/m. The 95 % intervals cover noise and the method, not a wrong robot model."""

    stiffness: float
    damping: float
    stiffness_interval: tuple[float, float]
    damping_interval: tuple[float, float]

    @property
    def uncertainty(self) -> tuple[float, float]:
        """Each interval's half-width over its estimate; infinite unless that is positive."""
        pairs = (self.stiffness, self.stiffness_interval), (self.damping, self.damping_interval)
        first, second = ((high - mid) / mid if mid > 0 else math.inf for mid, (_, high) in pairs)
        return first, second


class Tone(NamedTuple):
    """One record's complex amplitudes at the frequency of the press."""

    force: complex
    sinkage: complex
    """By the encoders."""
    speed: complex
    """By the tachometers."""
    sinkage_noise: float
    speed_noise: float
    """Variances, up to a common factor."""


def tone_of(record: Array, frequency: float, period: float) -> Tone:
    """The record has a row a tick, for two whole cycles or more.

    Its columns are the mean force over the tick, and the sinkage and its rate at the tick's end.
    """
    count, turn = len(record), math.tau * frequency * period
    ticks = np.arange(1, count + 1)
    # An offset and a drift are fitted too; the window keeps slow transients out.
    shapes = np.array([np.cos(turn * ticks), -np.sin(turn * ticks), ticks / count, np.ones(count)])
    window = np.sin(np.pi * ticks / count)[:, None]
    real, imaginary, *_ = np.linalg.lstsq(window * shapes.T, window * record)[0]
    force, sinkage, speed = real + 1j * imaginary
    tick_mean = (1 - np.exp(-1j * turn)) / (1j * turn)
    noise = np.mean(np.diff(record[:, 1:], 4, axis=0) ** 2, axis=0) + 1e-40
    return Tone(force / tick_mean, sinkage, speed, *noise)


def fit(tones: Sequence[Tone], frequency: float, period: float, mass: float) -> Fit:
    """Pool two or more like records; the jackknife gives the intervals.

    `mass` is what moves with the contact point.
    """
    stack, omega = np.array(tones), math.tau * frequency
    total = stack.sum(axis=0)
    force, sinkage, speed, sinkage_noise, speed_noise = np.vstack([total, total - stack]).T
    # Encoders and tachometers both give the sinkage: weigh them by their noise at this frequency.
    trust = (sinkage_noise[0] / (sinkage_noise[0] + speed_noise[0] / omega**2)).real
    ripple = 1 + 0j
    for _ in range(12):
        with np.errstate(all="ignore"):
            impedance = force / ((1 - trust) * sinkage + trust * speed / (1j * omega * ripple))
        k, c = impedance.real, impedance.imag / omega
        if np.isfinite(impedance[0]):  # the ripple may hide all of a heavily damped spring
            ripple = _ripple(max(k[0], 0.0), max(c[0], 0.0), mass, omega, period)
    return Fit(float(k[0]), float(c[0]), _interval(k, _METHOD[0]), _interval(c, _METHOD[1]))


def _interval(estimates: Array, floor: float) -> tuple[float, float]:
    """The first estimate is from all records, and each of the others leaves one out."""
    middle, freedom = float(estimates[0]), len(estimates) - 2
    noise = stdtrit(freedom, 0.975) * math.sqrt(freedom) * estimates[1:].std()
    reach = math.hypot(noise, floor * middle)
    return middle - reach, middle + reach


def _ripple(stiffness: float, damping: float, mass: float, omega: float, period: float) -> complex:
    """The speed at the ticks, over the speed's fundamental.

    A torque that is held for a tick is a staircase. A light foot on stiff ground follows its steps,
    and sampling folds those harmonics back onto the frequency of the press.
    """
    harmonics = omega + math.tau / period * np.arange(-200, 201)
    give = 1 / (stiffness + 1j * damping * harmonics - mass * harmonics**2)
    return complex(give.sum() / give[200])
