from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import signal, stats
from scipy.spatial.transform import Rotation

from sbip.core.errors import InputError
from sbip.core.intervals import interval
from sbip.profiler import Settings, Track, over_repeats, profile
from sbip.profiler.delay import _lagged_sums
from tests.profiler.synthetic import HOME, follower, out_and_back, ticks

RATES = pytest.mark.parametrize("rate", [125, 500])


def along_x(time, actual, reference=0.0, velocity=None):
    def vector(values):
        return np.outer(np.broadcast_to(values, time.shape), [1, 0, 0])

    speed = None if velocity is None else vector(velocity)
    return Track(time, HOME + vector(reference), HOME + vector(actual), speed)


@RATES
@settings(derandomize=True, max_examples=8, deadline=None)
@given(delay=st.floats(-0.9, 1.9), gain=st.floats(0.2, 1.5), bias=st.floats(-0.01, 0.01))
def test_delay_gain_and_bias_are_recovered(rate, delay, gain, bias):
    result = profile(follower(ticks(rate), delay, gain, bias, noise=2e-6))
    for home, axis in zip(HOME, result.axes.values(), strict=True):
        assert axis.delay == pytest.approx(delay, abs=0.6 / rate)
        assert axis.gain == pytest.approx(gain, rel=2e-3)
        assert axis.bias + axis.gain * home == pytest.approx(bias + home, abs=5e-6)


def test_one_short_move_is_fitted_with_the_response_that_follows_it():
    time = ticks(125, 10)
    late, move = (0.01 * np.clip((time - start) / 1.2, 0, 1) for start in (4, 3))
    axis = profile(along_x(time, 0.9 * late, move)).axes["x"]
    assert (axis.delay, axis.gain) == pytest.approx((1.0, 0.9))


@pytest.mark.parametrize("length", [300, 70_000])
def test_lagged_sums_equal_the_direct_ones(length):
    random = np.random.default_rng(0)
    known, window = random.random((2, length)) > 0.2
    x, y = random.standard_normal((2, length)) * [known, window]
    lags = np.arange(-20, 41)
    sums = _lagged_sums(x, known, y, window, lags)
    for place in (0, 20, 33, 60):
        t = np.arange(max(lags[place], 0), length + min(lags[place], 0))
        t = t[window[t] & known[t - lags[place]]]
        a, b = x[t - lags[place]], y[t]
        direct = [len(t), b.sum(), b @ b, a.sum(), a @ b, a @ a]
        assert sums[:, place] == pytest.approx(direct, abs=1e-7)


@pytest.mark.parametrize("frequency", [0.25, 0.5, 1.0, 2.0])
def test_a_periodic_reference_gives_the_shortest_delay(frequency):
    time = ticks(125, 20)
    noise = 5e-5 * np.random.default_rng(2).standard_normal(len(time))
    wave = lambda t: 0.01 * np.sin(2 * np.pi * frequency * t)  # noqa: E731
    result = profile(along_x(time, 0.9 * wave(time - 0.08) + noise, wave(time)))
    assert result.axes["x"].delay == pytest.approx(0.08)
    assert result.axes["x"].gain == pytest.approx(0.9, rel=1e-2)
    assert any("periodic" in note for note in result.notes) or frequency == 0.25


@RATES
@pytest.mark.parametrize(
    ("make", "why"),
    [
        (lambda t: follower(t, gain=0, noise=1e-3), "R²"),
        (lambda t: follower(t, gain=0), "actual position moves 0 mm"),
        (lambda t: follower(t, gain=0.07), "gain"),
        (lambda t: follower(t, gain=-1), "gain"),
        (lambda t: follower(t, delay=2.3), "ends the search"),
        (lambda t: follower(t, delay=-1.2), "ends the search"),
        (lambda t: along_x(t, 1e-3 * np.sin(t)), "reference moves 0 mm"),
        (lambda t: along_x(t, 2e-4 * np.sin(t), 2e-4 * np.sin(t)), "reference moves 0.4 mm"),
        (lambda t: along_x(t, 0.01 * (t - 0.3), 0.01 * t), "one speed"),
    ],
)
def test_an_untrusted_fit_is_declined_with_its_reason(rate, make, why):
    axis = profile(make(ticks(rate))).axes["x"]
    assert (axis.delay, axis.gain) == (None, None)
    assert why in axis.reason


@RATES
def test_errors_are_taken_over_the_moving_window(rate):
    time = ticks(rate)
    error = np.select([time < 4, time <= 28, time < 31], [0.005, 0.001, 0.009], 0.002)
    result = profile(
        Track(time, out_and_back(time), out_and_back(time) + np.outer(error, [3, -4, 0]))
    )
    assert result.window == pytest.approx((4, 28), abs=2.01 / rate)
    x, y, total = result.axes["x"], result.axes["y"], result.total
    assert (x.rms_error, y.peak_error, total.rms_error) == pytest.approx((0.003, 0.004, 0.005))
    assert (y.initial_error, y.final_error) == pytest.approx((-0.02, -0.008))


@RATES
@pytest.mark.parametrize("recorded", [False, True])
def test_jerk_of_a_cubic_and_of_a_sine(rate, recorded):
    time = ticks(rate, 10)
    cubic = profile(along_x(time, 0.3 * time**3 / 6, velocity=0.15 * time**2 if recorded else None))
    assert (cubic.total.rms_jerk, cubic.total.peak_jerk) == pytest.approx((0.3, 0.3), rel=1e-6)
    sine = profile(along_x(time, 0.01 * np.sin(np.pi * time)))
    assert sine.axes["x"].peak_jerk == pytest.approx(0.01 * np.pi**3, rel=0.01)


def test_jerk_uses_21_samples_at_125_hz():
    time = ticks(125, 4)
    velocity = np.zeros(len(time))
    velocity[250] = 1e-5
    found = profile(along_x(time, 0.0, velocity=velocity)).total.peak_jerk
    expected = np.abs(signal.savgol_filter(velocity, 21, 3, deriv=2, delta=0.008)).max()
    assert found == pytest.approx(expected)


@RATES
@pytest.mark.parametrize("frequency", [8.0, 12.5, 27.0])
def test_vibration_is_found_on_top_of_slow_motion(rate, frequency):
    track = follower(ticks(rate))
    omega = 2 * np.pi * frequency
    shake = np.outer(2e-3 / omega * np.sin(omega * track.time), [0.6, 0, 0.8])
    result = profile(replace(track, actual=track.actual + shake))
    assert result.total.vibration_rms == pytest.approx(2e-3 / np.sqrt(2), rel=0.015)
    assert result.axes["z"].vibration_rms == pytest.approx(1.6e-3 / np.sqrt(2), rel=0.015)
    assert result.axes["y"].vibration_rms < 1e-7
    assert result.total.vibration_frequency == pytest.approx(frequency)


def test_a_velocity_column_of_zeros_does_not_hide_vibration():
    time = ticks(125)
    result = profile(along_x(time, 1e-5 * np.sin(60 * time), velocity=0.0))
    assert result.total.vibration_rms == pytest.approx(6e-4 / np.sqrt(2), rel=0.01)
    assert result.axes["y"].vibration_rms == 0
    assert "all zero" in result.notes[0]


def test_the_spectrum_is_welchs():
    time = ticks(125)
    velocity = 1e-5 * np.random.default_rng(3).standard_normal(len(time))
    curves = profile(along_x(time, 0.0, velocity=velocity)).curves
    assert curves.density[:, 0] == pytest.approx(signal.welch(velocity, 125, nperseg=500)[1])


def test_a_slow_recording_declines_what_it_cannot_show():
    result = profile(follower(ticks(10), delay=0.3))
    assert result.axes["x"].delay == pytest.approx(0.3)
    assert (result.total.rms_jerk, result.total.vibration_rms) == (None, None)
    assert len(result.notes) == 2


def test_rotation_drift_is_in_base_coordinates_and_survives_the_flip_at_pi():
    track = follower(ticks(125))
    turn = np.outer(0.02 * np.sin(np.pi * track.time / 48), [0, 1, 0])
    start = Rotation.from_rotvec([0.3, 3.12, 0])
    rotation = (Rotation.from_rotvec(turn) * start).as_rotvec()
    assert np.abs(np.diff(rotation[:, 1])).max() > 6
    drift = profile(replace(track, rotation=rotation)).rotation_drift
    assert drift.peak == pytest.approx(0.02)
    assert drift.final_vector == pytest.approx(turn[-1], abs=1e-12)


def experiment():
    time = ticks(125, 6)
    s = np.clip((time - 1) / 2.5, 0, 1)
    reference = HOME + np.outer(0.01 * (10 * s**3 - 15 * s**4 + 6 * s**5), [1, 0, 0])
    speed = np.outer(0.01 / 2.5 * 30 * s**2 * (1 - s) ** 2, [1, 0, 0])
    actual = HOME + (reference - HOME) / 2
    demand = 900 * (reference - actual) + 20 * speed / 2
    force, saturated = np.minimum(demand, 3), demand[:, 0] > 3
    track = Track(
        time, reference, actual, speed / 2, speed, None, force, None, saturated, time * 125
    )
    waypoints = [[1, *HOME], [3.5, *(HOME + np.array([0.01, 0, 0]))]]
    return track, Settings(rate=125, stiffness=900, damping=20, force_limit=3, waypoints=waypoints)


def test_a_sound_experiment_passes_every_check():
    track, stated = experiment()
    result = profile(track, stated)
    assert [check.passed for check in result.integrity.values()] == [True] * 5
    assert 0.5 < result.saturation == track.saturated.mean() < 0.7
    bare = replace(track, saturated=None, commanded_force=None)
    assert profile(bare, stated).saturation == result.saturation


@pytest.mark.parametrize(
    ("signal_name", "check"),
    [
        ("reference", "reference"),
        ("commanded_force", "force"),
        ("saturated", "saturation"),
        ("tick", "time"),
        ("velocity", "velocity"),
    ],
)
def test_each_check_catches_its_signal_altered(signal_name, check):
    track, stated = experiment()
    values = getattr(track, signal_name).copy()
    values[200:204] += 1e-4 if signal_name == "reference" else 1
    result = profile(replace(track, **{signal_name: values}), stated)
    assert result.integrity[check].passed is False


def reordered(track, rows):
    return Track(track.time[rows], track.reference[rows], track.actual[rows])


def restamped(track, rows, change):
    time = track.time.copy()
    time[rows] += change
    return replace(track, time=time)


def with_nan(track):
    actual = track.actual.copy()
    actual[[700, 1500], [0, 2]] = np.nan, np.inf
    return replace(track, actual=actual)


JITTER = np.random.default_rng(4).uniform(-0.002, 0.002, 4000)
DAMAGE = {
    "1 gap": lambda t: reordered(t, np.r_[:900, 920:4000]),
    "gaps": lambda t: reordered(t, np.random.default_rng(5).random(4000) > 0.05),
    "the longest 8.64e+04 s": lambda t: restamped(t, slice(3900, None), 86400),
    "3 rows with a repeated": lambda t: reordered(t, np.sort(np.r_[:4000, 7, 7, 2000])),
    "300 rows repeating": lambda t: reordered(t, np.r_[:2000, 1700:4000]),
    "put them in order": lambda t: reordered(t, np.r_[:900, 901, 900, 902:4000]),
    "reversed": lambda t: reordered(t, slice(None, None, -1)),
    "2 rows whose timestamp": lambda t: restamped(t, [800, 1900], [5000, -7]),
    "clock jumps backward 1 time": lambda t: restamped(t, slice(3800, None), -20.003),
    "resampled evenly": lambda t: follower(t.time + JITTER),
    "the samples do not": lambda t: restamped(t, slice(None), JITTER),
    "2 rows with NaN": with_nan,
}


@pytest.mark.parametrize("note", DAMAGE)
def test_damage_is_reported_and_leaves_the_figures(note):
    track = follower(ticks(125))
    clean, damaged = profile(track), profile(DAMAGE[note](track))
    assert not clean.notes
    assert any(note in text for text in damaged.notes), damaged.notes
    assert damaged.timing.rate == pytest.approx(125, rel=1e-3)
    for axis in "xyz":
        expected, found = clean.axes[axis], damaged.axes[axis]
        assert (found.delay, found.gain) == pytest.approx((0.12, 0.8), rel=1e-3)
        assert found.rms_error == pytest.approx(expected.rms_error, rel=0.04)
        assert found.rms_jerk == pytest.approx(expected.rms_jerk, rel=0.04)
        assert found.vibration_rms < 1e-6


@pytest.mark.parametrize(
    ("track", "why"),
    [
        (follower(ticks(125, 0.04)), "5 usable rows"),
        (follower(np.zeros(50)), "never advances"),
        (follower(np.random.default_rng(6).permutation(ticks(125))), "not in order"),
    ],
)
def test_hopeless_data_is_refused(track, why):
    with pytest.raises(InputError, match=why):
        profile(track)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from([0, 1, 1, 1, 1, 1, 1, 1.3, 0.1, 3, 50, -1, -40, 1e9]), max_size=60))
def test_any_clock_gives_finite_measures_or_a_message(steps):
    time = np.cumsum(steps) / 125
    try:
        result = profile(along_x(time, np.sin(9 * time), np.sin(9 * time + 0.1)))
    except InputError:
        return
    values = [value for value in vars(result.total).values() if value is not None]
    assert np.isfinite([*values, result.timing.rate, result.timing.jitter]).all()
    assert np.all(np.diff(result.curves.track.time) > 0)


def test_repeats_give_students_interval():
    gains = [0.78, 0.8, 0.85]
    tables = [profile(follower(ticks(125), gain=gain)).to_table() for gain in gains]
    pooled = over_repeats(tables)["axes"]["y"]["gain"]
    expected = stats.ttest_1samp(gains, 0).confidence_interval()
    assert (pooled["low"], pooled["high"]) == pytest.approx(expected)
    assert vars(interval([None, 2.0, np.nan])) == {"mean": 2, "low": None, "high": None, "count": 1}
