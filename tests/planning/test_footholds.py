"""Footholds and swings on seen ground."""

import math

import numpy as np
import pinocchio as pin
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from sbip.control.senses import new_records
from sbip.planning.footholds import choose_foothold, knee_from_foot
from sbip.planning.hurdles import along_hurdles, plan_hurdles, quintic, take_hurdles
from sbip.planning.swing import _time_needed
from tests.control.walking import robot
from tests.estimation.test_view import seeing

numbers = st.complex_numbers(max_magnitude=3)


def stones(x, y):
    return np.where((x % 0.3 < 0.2) & (y % 0.3 < 0.2), 0.0, -0.5)


def choose(r, usual):
    footholds = r.planning.horizon.footholds
    footholds.step.heading, footholds.step.hip, footholds.step.travel = 1, usual, 0.05
    return choose_foothold(0, usual, 0.0, r.body, r.relief, footholds), footholds.room[0]


def test_on_a_floor_the_foothold_is_raiberts_and_is_free():
    site, room = choose(seeing(lambda x, y: 0.0 * x), 0.4 + 0.1j)
    assert site == 0.4 + 0.1j and np.isinf(room).all()


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.floats(0, 0.6), st.floats(0, 0.6))
@example(0.0, 0.25)  # where two gaps cross
def test_the_whole_region_keeps_a_foot_on_its_stone(x, y):
    r = seeing(stones)
    site, room = choose(r, complex(x, y))
    corners = site + room * 1j ** np.arange(4)
    for way in 1j ** np.arange(4):
        rims = corners + r.body.foot_radius * way
        assert not stones(rims.real, rims.imag).any()
    assert abs(site - complex(x, y)) < 0.2


@pytest.mark.parametrize(
    ("leg", "drop", "hip", "descends"),
    [(2, 0.24, 0.13, False), (2, 0.24, 0.22, True), (2, 0.1, 0.13, True), (0, 0.24, 0.13, True)],
)
def test_a_hind_foot_stays_on_its_step_until_its_knee_can_get_by_the_edge(leg, drop, hip, descends):
    r, edge = seeing(lambda x, y: -drop * (x > 0.3)), 0.3
    step, usual = r.planning.horizon.footholds.step, complex(edge + hip + 0.05)
    step.leg, step.heading, step.hip, step.travel = leg, 1, usual, 0.05
    site = choose_foothold(0, usual, 0.0, r.body, r.relief, r.planning.horizon.footholds)
    assert (site.real > edge) == descends


@pytest.mark.parametrize("name", ["go2", "anymal_c", "solo12"])
def test_each_knee_is_near_where_pinocchio_has_it(name):
    quadruped = robot(name)
    model, body = quadruped.model, new_records(quadruped, None, 500, None).body
    data = model.createData()
    pin.framesForwardKinematics(model, data, quadruped.standing)
    for leg, foot in enumerate(quadruped.feet):
        foot = data.oMf[model.getFrameId(foot)].translation
        hip, knee = (data.oMi[int(j) + 2].translation - foot for j in quadruped.leg_joints[leg, 1:])
        found = knee_from_foot(leg, body, hip[0], hip[2])
        assert abs(found - complex(knee[0], knee[2])) < 0.12 * body.height


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.tuples(numbers, numbers, numbers, numbers), numbers, numbers, st.floats(0, 1))
def test_a_quintic_meets_its_ends_and_its_own_derivatives(ends, first, last, s):
    assert quintic(ends, first, last, 0.0) == pytest.approx((*ends[:2], first), abs=1e-9)
    assert quintic(ends, first, last, 1.0) == pytest.approx((*ends[2:], last), abs=1e-9)
    before, now, after = (np.array(quintic(ends, first, last, s + h)) for h in (-1e-5, 0.0, 1e-5))
    assert (after - before)[:2] / 2e-5 == pytest.approx(now[1:], abs=1e-4)


@pytest.mark.parametrize("edge", [0.08, 0.15, 0.22])
@pytest.mark.parametrize("rise", [0.17, -0.17])
def test_a_swing_clears_an_edge_wherever_on_its_way_that_is(edge, rise):
    r = seeing(lambda x, y: rise * (x > edge))
    swing, duration, dt, radius = r.planning.swing, 0.25, 0.002, r.body.foot_radius
    swing.target[0], swing.sighted[0] = 0.3, True
    swing.surface[0] = swing.landing_height[0] = rise
    r.ahead.heading, r.planning.plan.nodes = 1, 1
    r.ahead.hip[0] = 0.15, 0, 0.28 + rise / 2
    plan_hurdles(0, 0.0, duration, 0j, 0.5, r.body, r.ahead, r.relief, r.planning.plan, swing)
    nearest = math.inf
    for left in np.arange(duration - dt, 0.0, -dt):
        take_hurdles(0, *along_hurdles(0, left, dt, 0j, 0.5, swing), swing)
        x, _, z = swing.position[0]
        beside, above = np.sign(rise) * (edge - x), z + radius - max(rise, 0)
        if beside > 0:
            nearest = min(nearest, math.hypot(beside, max(above, 0)) - radius)
        else:
            assert z > max(rise, 0) - 0.002
    assert nearest > 0.01
    assert swing.position[0] == pytest.approx([0.3, 0, rise], abs=0.003)


def test_a_foot_that_the_map_shows_beyond_an_edge_still_rises_from_where_it_stood():
    r = seeing(lambda x, y: -0.24 * (x > -0.04))
    swing, duration, dt = r.planning.swing, 0.25, 0.002
    swing.target[0], swing.sighted[0] = 0.2, True
    swing.surface[0] = swing.landing_height[0] = -0.24
    r.ahead.heading, r.planning.plan.nodes, r.ahead.hip[0] = 1, 1, (0.1, 0, 0.15)
    plan_hurdles(0, 0.0, duration, 0j, 0.5, r.body, r.ahead, r.relief, r.planning.plan, swing)
    for left in np.arange(duration - dt, 0.0, -dt):
        take_hurdles(0, *along_hurdles(0, left, dt, 0j, 0.5, swing), swing)
        x, _, z = swing.position[0]
        assert z >= 0 or x > r.body.foot_radius
    assert swing.position[0] == pytest.approx([0.2, 0, -0.24], abs=0.003)


@pytest.mark.parametrize("wading", [0.0, 0.06])
def test_soil_that_a_foot_wades_in_makes_no_step_of_a_slope(wading):
    r = seeing(lambda x, y: 0.3 * x)
    swing = r.planning.swing
    swing.target[0], swing.sighted[0], swing.rim[0] = 0.3, True, wading
    swing.surface[0] = swing.landing_height[0] = 0.09
    r.ahead.heading, r.planning.plan.nodes, r.ahead.hip[0] = 1, 1, (0.1, 0, 0.3)
    plan_hurdles(0, 0.0, 0.25, 0j, 0.5, r.body, r.ahead, r.relief, r.planning.plan, swing)
    assert not swing.hurdles.planned[0]


def test_a_swing_onto_a_step_out_of_reach_needs_the_time_for_its_hip_to_come_down():
    r = seeing(lambda x, y: 0.0 * x)
    swing, reach, needs = r.planning.swing, r.body.longest_leg + r.body.foot_radius, []
    swing.hurdles.planned[0], r.ahead.foot[0, 2] = True, -0.2
    for short in (-0.05, 0.0, 0.05, 0.1):
        swing.landing_height[0] = -reach - short
        needs.append(_time_needed(0, 0j, r.body, r.ahead, swing))
    assert needs[:2] == pytest.approx([0, 0], abs=1e-12)
    assert needs[3] == pytest.approx(2 * needs[2]) and needs[3] > 0.1 / r.body.pace
