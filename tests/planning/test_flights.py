"""The pace on a flight of stairs."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sbip.control.senses import new_records
from sbip.planning.flights import flight_speed, longest_period
from sbip.planning.outlook import look_out
from tests.control.walking import robot
from tests.estimation.test_view import seeing


def outlook_on(ground):
    """Of a robot at the origin that is asked to go along x."""
    r = seeing(ground)
    p = r.planning
    r.ahead.heading, r.ahead.dt, r.ahead.velocity = 1, 0.002, (1, 0, 0)
    r.terrain.friction, r.terrain.site, p.headway.asked = 0.8, r.body.stance, (1, 0, 0)
    for _ in range(400):
        look_out(r.body, r.ahead, r.terrain, r.relief, p.headway, p.sounding, p.outlook)
    return p.outlook


def stairs(rise, tread, count=9):
    return lambda x, y: rise * np.clip((x - 0.4) // tread + 1, 0, count)


@pytest.mark.parametrize("rise", [0.15, -0.15])
@pytest.mark.parametrize("tread", [0.24, 0.3, 0.42])
def test_the_tread_is_measured_from_the_map(rise, tread):
    assert outlook_on(stairs(rise, tread)).tread == pytest.approx(tread, abs=0.04)


def test_a_lone_step_is_no_flight_and_is_taken_more_slowly():
    lone, flight = (outlook_on(stairs(0.17, 0.3, count)) for count in (1, 9))
    assert lone.tread == 0 and lone.fastest.min() < 0.9 * flight.fastest.min()


def test_a_bench_that_is_stepped_on_and_off_is_no_flight():
    assert outlook_on(lambda x, y: 0.15 * ((x > 0.4) & (x < 0.7))).tread == 0


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    name=st.sampled_from(["go2", "solo12", "anymal_c"]),
    share=st.floats(0.1, 0.95),
    tread=st.floats(0, 0.6),
)
def test_taller_steps_and_descents_are_never_faster(name, share, tread):
    body = new_records(robot(name), None, 500, None).body
    rise, limits = share * body.tallest_step, (body.tallest_step, body)
    up, down = (flight_speed(rise, rising, tread, *limits) for rising in (True, False))
    assert 0 < down < up and flight_speed(1.05 * rise, True, tread, *limits) <= up


@pytest.mark.parametrize(("rise", "treads"), [(0.2, 1), (0.08, 2)])
def test_a_stride_spans_one_tall_step_or_two_low_ones(rise, treads):
    r, speed = new_records(robot("go2"), None, 500, None), 0.6
    outlook = r.planning.outlook
    outlook.step[0] = rise
    assert longest_period(speed, r.body, outlook) == math.inf
    outlook.tread = 0.3
    assert speed * longest_period(speed, r.body, outlook) == pytest.approx(treads * 0.3)
