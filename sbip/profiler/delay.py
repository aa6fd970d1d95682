"""The best fit of actual ≈ gain·reference(t − delay) + bias, and whether to believe it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from sbip.core.signals import Array
from sbip.profiler.tracking import Mask

MIN_R_SQUARED = 0.7
MIN_GAIN = 0.1
MIN_MOTION = 0.5e-3
_END_MARGIN = 2  # samples
_MIN_PAIRS = 20  # fewer can fit noise by chance
_BLOCK = 1 << 15


@dataclass(frozen=True)
class Fit:
    """Without a delay, `reason` says why not. With one, `caution` may qualify it."""

    delay: float | None = None
    gain: float | None = None
    bias: float | None = None
    r_squared: float | None = None
    reason: str | None = None
    caution: str | None = None


def fit_delay(
    reference: Array,
    actual: Array,
    known: Mask,
    window: Mask,
    period: float,
    search: tuple[float, float],
) -> Fit:
    """Fit the window's samples, at each delay using those whose reference is known."""
    for name, values in (("reference", reference[window]), ("actual position", actual[window])):
        motion = np.ptp(values) if len(values) else 0.0
        if motion <= MIN_MOTION:
            return Fit(reason=f"the {name} moves {motion * 1e3:.3g} mm, not over 0.5 mm")
    if _is_ramp(np.flatnonzero(window), reference[window]):
        return Fit(reason="the reference moves at one speed, so a delay looks like a bias")

    first, last = np.clip(np.rint(np.divide(search, period)), -len(actual), len(actual))
    lags = np.arange(int(first), int(last) + 1)
    reference_level, actual_level = reference[window].mean(), actual[window].mean()
    x = np.where(known, reference - reference_level, 0)
    y = np.where(window, actual - actual_level, 0)
    count, sum_y, sum_yy, sum_x, sum_xy, sum_xx = _lagged_sums(x, known, y, window, lags)
    count = np.maximum(count, 1)
    spread_x, spread_y = sum_xx - sum_x**2 / count, sum_yy - sum_y**2 / count
    covariance = sum_xy - sum_x * sum_y / count
    usable = (
        (count > max(window.sum() / 2, _MIN_PAIRS))
        & (spread_x > 1e-9 * (x @ x))
        & (spread_y > 1e-9 * (y @ y))
    )
    if not usable.any():
        return Fit(reason="too few samples overlap at the delays searched")
    gain = np.divide(covariance, spread_x, out=np.zeros(len(lags)), where=usable)
    r_squared = np.divide(gain * covariance, spread_y, out=np.zeros(len(lags)), where=usable)

    # A periodic reference fits as well a period later, and half a period later with gain negated.
    padded = np.concatenate([[-1], r_squared, [-1]])
    peaks = (r_squared >= padded[:-2]) & (r_squared >= padded[2:]) & usable
    close = np.flatnonzero(peaks & (1 - r_squared <= 1.25 * (1 - r_squared.max()) + 0.005))
    rivals = _one_per_hill(close, r_squared)
    # Of those, the likeliest is the shortest, and a lag is likelier than a lead.
    best = min(rivals, key=lambda i: (gain[i] <= 0, max(lags[i], -3 * lags[i])))
    quality = float(min(r_squared[best], 1.0))
    delay = float(lags[best] * period)
    ends = np.flatnonzero(usable)[[0, -1]]
    if quality < MIN_R_SQUARED:
        return Fit(r_squared=quality, reason=f"the best fit has R² {quality:.2f}, under 0.7")
    if gain[best] <= MIN_GAIN:
        return Fit(r_squared=quality, reason=f"the best gain is {gain[best]:.3g}, not over 0.1")
    if np.abs(ends - best).min() <= _END_MARGIN:
        return Fit(r_squared=quality, reason=f"the best delay, {delay:.3g} s, ends the search")
    offset = (sum_y[best] - gain[best] * sum_x[best]) / count[best]
    bias = float(actual_level + offset - gain[best] * reference_level)
    caution = None
    if len(rivals) > 1:
        caution = "the reference is periodic and fits as well whole periods from this"
    return Fit(delay, float(gain[best]), bias, quality, caution=caution)


def _is_ramp(index: NDArray[np.intp], values: Array) -> bool:
    steps, values = index - index.mean(), values - values.mean()
    bend = values - steps * (steps @ values) / (steps @ steps)
    return bool(bend @ bend < 1e-6 * (values @ values))


def _one_per_hill(peaks: NDArray[np.intp], r_squared: Array) -> list[int]:
    """Noise ripples a broad maximum: peaks with no real dip between them are one, the highest."""
    hills = [int(peaks[0])]
    for peak in peaks[1:]:
        if r_squared[hills[-1] : peak].min() < 0.9 * r_squared[peak]:
            hills.append(int(peak))
        elif r_squared[peak] > r_squared[hills[-1]]:
            hills[-1] = int(peak)
    return hills


def _lagged_sums(x: Array, known: Mask, y: Array, window: Mask, lags: NDArray[np.intp]) -> Array:
    """Σ 1, y, y², x, xy, x² over the pairs x[t − lag], y[t], for every lag, a block at a time."""
    span = len(lags) - 1
    size = fft.next_fast_len(min(len(y), max(_BLOCK - span, span)) + span, real=True)
    spectra = np.zeros((6, size // 2 + 1), complex)
    for start in range(0, len(y), size - span):
        block = slice(start, start + size - span)
        source = np.arange(size) + start - lags[-1]
        inside = (source >= 0) & (source < len(x))
        past = x.take(source, mode="clip") * inside
        early = fft.rfft([known.take(source, mode="clip") & inside, past, past**2])
        late = fft.rfft([window[block], y[block], y[block] ** 2], size).conj()
        spectra += early[[0, 0, 0, 1, 1, 2]] * late[[0, 1, 2, 0, 1, 0]]
    return fft.irfft(spectra, size)[:, : span + 1][:, ::-1]
