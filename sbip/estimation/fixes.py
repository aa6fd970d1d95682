"""A position or a heading from outside, such as GNSS, motion capture or SLAM, in the base's filter.

The first one says where the odometry frame is in the world. Later ones also correct the velocity
and the gyro's bias. With no heading given, the way between two distant positions serves for one.
"""

import cmath
import math

import numpy as np

from sbip.core.signals import Array, Fix
from sbip.estimation.kalman import (
    ACCELEROMETER_BIAS,
    ATTITUDE,
    GYRO_BIAS,
    POSITION,
    SURFACE,
    VELOCITY,
    absorb,
    innovation,
    predicted_variance,
    update,
)
from sbip.estimation.records import FILTER_STATES, BaseFilter, Reading

_OLDEST, _EARLIEST = 2.0, -0.1  # s
_ACCELERATION = 1.0  # m/s² and rad/s²: what may have changed the motion since a fix was true
_UNKNOWN = 1e4  # a variance
_OUTLIER, _MOST_REFUSED = 5.0, 3  # standard deviations; in a row, after which the fixes are right
_BASELINE = 10.0  # accuracies, over which two positions give a heading


def take_fix(fix: Fix, reading: Reading, kalman: BaseFilter) -> bool:
    """False if it is too old, or too far from what is believed."""
    age, frame = reading.time - fix.time, kalman.frame
    if reading.ticks == 0 or reading.has_base or not _EARLIEST <= age <= _OLDEST:
        return False
    stale = (_ACCELERATION * age * age / 2) ** 2
    then = kalman.position - age * kalman.velocity
    nose = complex(*reading.rotation[:2, 0]) * cmath.rect(1, -age * reading.v[5])
    here, misses = complex(*then[:2]), []

    if fix.heading is not None:
        _know_heading(cmath.rect(1, fix.heading) / nose, here, kalman)
        miss = math.remainder(fix.heading - cmath.phase(frame.heading * nose), math.tau)
        misses.append((ATTITUDE + 2, miss, fix.heading_accuracy**2 + stale))
    if fix.position is not None:
        place, variance = complex(*fix.position[:2]), fix.accuracy**2 + stale
        if not frame.has_place:
            frame.first_place, frame.first_here = place, here
        way = here - frame.first_here
        if not frame.has_heading and min(
            abs(way), abs(place - frame.first_place)
        ) > _BASELINE * max(fix.accuracy, 0.01):
            _know_heading((place - frame.first_place) / way, here, kalman)
            misses.append((ATTITUDE + 2, 0.0, 2 / _BASELINE**2))
            frame.has_place = False
        if not (frame.has_place and frame.has_heading):
            frame.origin, frame.has_place = place - frame.heading * here, True
            _forget([POSITION], kalman)
            _forget([POSITION + 1], kalman)
        off = (place - frame.origin) / frame.heading - here
        misses += [(POSITION, off.real, variance), (POSITION + 1, off.imag, variance)]
        if len(fix.position) == 3:
            if not frame.has_height:
                frame.height, frame.has_height = fix.position[2] - then[2], True
                _forget([POSITION + 2, *range(SURFACE, SURFACE + 4)], kalman)
            misses.append((POSITION + 2, fix.position[2] - then[2] - frame.height, variance))

    if any(m * m > _OUTLIER**2 * (kalman.covariance[i, i] + noise) for i, m, noise in misses):
        frame.refused += 1
        if frame.refused >= _MOST_REFUSED:
            frame.has_place = frame.has_heading = frame.has_height = False
        return False
    frame.refused = 0
    for index, miss, noise in misses:
        kalman.row = np.arange(FILTER_STATES) == index
        update(innovation(miss, kalman), predicted_variance(kalman) + noise, kalman)
    absorb(kalman)
    return True


def _know_heading(turn: complex, here: complex, kalman: BaseFilter) -> None:
    """The first time, turn the odometry frame about the robot."""
    frame = kalman.frame
    if not frame.has_heading:
        place = frame.origin + frame.heading * here
        frame.heading, frame.has_heading = turn / abs(turn), True
        frame.origin = place - frame.heading * here
        _forget([ATTITUDE + 2], kalman)


def _forget(errors: list[int], kalman: BaseFilter) -> None:
    """These errors may be anything, as long as they are the same."""
    kalman.covariance[np.ix_(errors, errors)] += _UNKNOWN


def world_covariance(kalman: BaseFilter) -> Array:
    """Of the position, attitude and velocity in the world's axes, then of the IMU's two biases."""
    heading, (x, y, z) = kalman.frame.heading, kalman.velocity
    turn = np.array([[heading.real, -heading.imag, 0], [heading.imag, heading.real, 0], [0, 0, 1]])
    change = np.zeros((15, FILTER_STATES))
    for row, first in enumerate((POSITION, ATTITUDE, VELOCITY, GYRO_BIAS, ACCELEROMETER_BIAS)):
        change[3 * row : 3 * row + 3, first : first + 3] = turn if row < 3 else np.eye(3)
    change[6:9, ATTITUDE : ATTITUDE + 3] = turn @ [[0, z, -y], [-z, 0, x], [y, -x, 0]]
    return change @ kalman.covariance @ change.T
