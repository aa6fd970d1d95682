"""Dead reckoning between the feet's corrections."""

import pytest

from sbip.control.senses import new_records
from sbip.core.signals import GRAVITY
from sbip.estimation.inertial import read_sensors
from tests.control.walking import robot

PERIOD, JERK = 0.002, 3000.0


def speed_after(ticks):
    r = new_records(robot("go2"), None, 1 / PERIOD, None)
    seen = r.observation
    seen.q = robot("go2").standing
    for before, tick in zip([-1, *ticks], ticks, strict=False):
        seen.ticks, seen.time, seen.dt = seen.ticks + 1, tick * PERIOD, (tick - before) * PERIOD
        seen.accelerometer = 0, 0, GRAVITY + JERK * seen.time
        read_sensors(r.body, seen, r.speeds, r.kalman, r.reading)
    return r.kalman.velocity[2]


@pytest.mark.parametrize("kept", [[0, 1, 6, 7], [0, 7], [0, 2, 4, 5, 7]])
def test_readings_lost_while_a_footfall_builds_up_change_no_velocity(kept):
    assert speed_after(kept) == pytest.approx(JERK * PERIOD**2 * sum(range(8)))
