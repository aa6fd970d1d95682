"""Signals whose measures are known, and the files that recorders would make of them."""

import numpy as np

from sbip.profiler import Track

HOME = np.array([0.4, -0.1, 0.3])
PLAIN = ["time", "ref_x", "ref_y", "ref_z", "x", "y", "z"]


def out_and_back(time):
    """10 mm along x, then y, then z, 8 s each, between holds of 4 s."""
    phase = np.clip((time[:, None] - [4, 12, 20]) / 8, 0, 1)
    return HOME + 0.01 * 64 * phase**3 * (1 - phase) ** 3


def follower(time, delay=0.12, gain=0.8, bias=0.0, noise=0.0):
    actual = HOME + gain * (out_and_back(time - delay) - HOME) + bias
    actual += noise * np.random.default_rng(1).standard_normal(actual.shape)
    return Track(time, out_and_back(time), actual)


def ticks(rate, duration=32):
    return np.arange(round(rate * duration)) / rate


def plain_rows(track, form="{:.9f}"):
    table = np.column_stack([track.time, track.reference, track.actual])
    return [list(PLAIN), *([form.format(value) for value in row] for row in table.tolist())]


def rtde_rows(track, form):
    """Columns in the recorders' order: actual before target, and others between."""
    zeros, turned = np.zeros_like(track.actual), np.tile([0, 3.1, 0.2], (len(track.time), 1))
    vectors = {
        "target_q": np.hstack([turned, turned]),
        "actual_TCP_pose": np.hstack([track.actual, turned]),
        "actual_TCP_force": np.hstack([zeros + 5.4e-5, zeros]),
        "target_TCP_pose": np.hstack([track.reference, turned]),
    }
    header = ["timestamp", *(f"{name}_{i}" for name in vectors for i in range(6)), "output_bit"]
    table = np.column_stack([track.time + 81234.5, *vectors.values()])
    return [header, *([*(form.format(value) for value in row), "True"] for row in table.tolist())]


def text_of(rows, separator=",", end="\n"):
    return "".join(separator.join(row) + end for row in rows)
