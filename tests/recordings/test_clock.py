import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from sbip.recordings.clock import clean_clock
from tests.recordings.files import sensors


def logged(random, period, count=1500, depth=10):
    """The ticks that a busy logger keeps, and its stamps. Its queue drops the oldest."""
    kept, stamps, now, tick = [], [], 0.0, 0
    while tick < count:
        now = max(now, tick * period) + period * random.uniform(0.4, 0.6)
        now += period * random.uniform(2, 7) * (random.random() < 0.15 and tick < 0.9 * count)
        tick = max(tick, int(now / period) - depth)
        kept.append(tick), stamps.append(now)
        tick += 1
    return np.array(kept), np.array(stamps)


@settings(max_examples=8, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.sampled_from([0.001, 0.002, 0.0025]), st.floats(1, 1.08))
def test_lost_rows_are_found_from_the_joints(seed, period, scale):
    random = np.random.default_rng(seed)
    ticks, stamps = logged(random, period)
    true = sensors(ticks * period)
    speeds = scale * true["dq"] + random.normal(0, 0.035, true["dq"].shape)
    clock = clean_clock(1e9 + stamps, None, true["q"], speeds)
    assert np.mean(np.diff(ticks) > 1) > 0.02
    assert np.mean(np.abs(np.diff(clock.time) / period - np.diff(ticks)) < 1e-3) > 0.99


def test_a_pause_and_a_clock_that_starts_again_are_kept_as_gaps():
    time = 0.002 * np.arange(900)
    true, jitter = sensors(time), np.random.default_rng(0).uniform(0, 1e-3, 900)
    stamps = time + jitter + np.repeat([0, 5, -20], 300)
    steps = np.diff(clean_clock(stamps, None, true["q"], true["dq"]).time)
    assert np.flatnonzero(steps > 0.25).tolist() == [299, 599]
    assert abs(steps[299] - 5) < 0.01
    np.testing.assert_allclose(np.delete(steps, [299, 599]), 0.002)


def test_a_logger_that_polls_keeps_its_own_stamps():
    time = np.cumsum(np.random.default_rng(0).uniform(0.0201, 0.021, 500))
    true = sensors(time)
    np.testing.assert_allclose(clean_clock(time, None, true["q"], true["dq"]).time, time - time[0])


def test_repeated_and_overtaken_ticks_are_left_out():
    ticks = np.array([10.0, 12, 12, 16, 14, 18])
    true = sensors(ticks / 1000)
    clock = clean_clock(None, ticks, true["q"], true["dq"])
    assert clock.rows.tolist() == [0, 1, 3, 5]
    np.testing.assert_allclose(clock.time, [0, 0.002, 0.006, 0.008])
