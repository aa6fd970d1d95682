"""The gait's states and the swing's path, each stage alone on records made by hand."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sbip.control.senses import new_records
from sbip.planning.clock import due_load
from sbip.planning.gait import advance_gait
from sbip.planning.records import FootState
from sbip.planning.swing import move_swing
from tests.control.walking import robot

DT, TRANSFER, SWING, CLEARANCE = 0.001, 0.04, 0.2, 0.05


class Legs:
    """A trot whose feet do exactly as they are told, on a floor at zero."""

    def __init__(self):
        self.r = r = new_records(robot("go2"), None, 1 / DT, None)
        self.p = p = r.planning
        r.orders.may_step = r.orders.checked = p.goal.moves = True
        r.orders.offsets, r.orders.landing, r.orders.width = [0, 0.5, 0.5, 0], 0.5, 1
        p.stride.transfer, p.stride.swing, p.stride.landing = TRANSFER, SWING, 0.5
        p.stride.clearance, p.stride.landing_speed = CLEARANCE, 0.2
        p.stride.top_speed, p.stride.track = 3, 1
        p.stride.swing_acceleration = r.body.swing_acceleration
        r.ahead.dt, r.ahead.heading, r.contacts.touching = DT, 1, True
        r.ahead.foot[:, 0], r.ahead.foot[:, 1] = r.body.stance.real, r.body.stance.imag
        r.ahead.hip = r.ahead.foot + np.array([0, 0, r.body.height])
        p.plan.foothold = r.body.stance + 0.1

    @property
    def state(self):
        return FootState(self.p.schedule.state[0])

    @property
    def loads(self):
        clock = self.p.schedule.clock
        return [due_load(clock, leg, clock.phase[leg]) for leg in range(4)]

    def tick(self, floor=0.0):
        r, p = self.r, self.p
        known = r.body, r.tuning, r.orders, r.ahead, r.contacts, r.terrain
        advance_gait(*known, p.sounding, p.goal, p.stride, p.swing, p.schedule)
        known = r.body, r.tuning, r.ahead, r.contacts, r.terrain, r.relief
        move_swing(*known, p.sounding, p.stride, p.schedule, p.plan, p.swing)
        airborne = p.schedule.state >= FootState.SWING
        r.ahead.foot[airborne] = p.swing.position[airborne]
        r.contacts.touching, r.contacts.blocked = r.ahead.foot[:, 2] <= floor + 1e-3, False
        return np.r_[r.ahead.foot[0], p.swing.velocity[0]]

    def swing_to(self, progress):
        while self.state != FootState.SWING or self.p.schedule.progress[0] < progress:
            self.tick()

    def land(self, floor=0.0):
        """The front left foot's positions and velocities on the way."""
        path = [self.tick(floor)]
        while self.state >= FootState.SWING:
            path.append(self.tick(floor))
        return np.array(path)


def test_the_diagonals_take_turns_and_two_feets_worth_always_bears():
    legs, shares, states = Legs(), [], []
    for _ in range(1500):
        legs.tick()
        shares.append(legs.loads)
        states.append(legs.p.schedule.state.copy())
    shares, airborne = np.array(shares), np.array(states) >= FootState.SWING
    assert shares[300:].sum(axis=1) == pytest.approx(2) and not shares[airborne].any()
    assert (airborne[:, 0] == airborne[:, 3]).all() and not (airborne[:, 0] & airborne[:, 1]).any()
    lifts = np.flatnonzero(np.diff(airborne[:, 0].astype(int)) > 0)
    assert np.diff(lifts) * DT == pytest.approx(2 * (TRANSFER + SWING), abs=2 * DT)


@settings(derandomize=True, deadline=None, max_examples=10, database=None)
@given(st.complex_numbers(max_magnitude=0.18))
def test_a_swing_clears_the_ground_and_lands_on_its_foothold(step):
    legs = Legs()
    legs.p.plan.foothold = legs.r.body.stance + step
    legs.swing_to(0)
    path = legs.land()
    assert complex(*path[-1, :2]) == pytest.approx(legs.p.plan.foothold[0], abs=0.004)
    assert path[:, 2].max() == pytest.approx(CLEARANCE, rel=0.05)
    assert path[-1, 3:] == pytest.approx([0, 0, -0.2], abs=0.12)
    mean_velocity = (path[1:-1, 3:] + path[:-2, 3:]) / 2
    np.testing.assert_allclose(np.diff(path[:-1, :3], axis=0) / DT, mean_velocity, atol=2e-3)


def test_the_clock_waits_for_a_foot_that_is_too_slow_for_its_step():
    """A cubic is then cut off at the joints' speed, and would land a third short."""
    legs = Legs()
    legs.r.body.swing_speed, step = 1.0, 0.25
    legs.p.plan.foothold = legs.r.body.stance + step
    legs.swing_to(0)
    path = legs.land()
    assert len(path) * DT > step / legs.r.body.swing_speed > SWING
    assert path[-1, 0] == pytest.approx(legs.p.plan.foothold[0].real, abs=0.02)


@pytest.mark.parametrize("rise", [0.07, 0.12, 0.17])
def test_a_blocked_foot_slides_up_the_riser_and_lands_on_top_while_the_clock_slows(rise):
    legs = Legs()
    legs.swing_to(0.5)
    foot = legs.r.ahead.foot[0]
    riser, legs.r.contacts.blocked[0], legs.p.plan.foothold[0] = foot[0], True, complex(*foot[:2])
    legs.p.plan.foothold[0] += 0.08
    legs.tick()
    assert legs.state == FootState.RETRYING and legs.p.schedule.clock.tempo < 1
    path = []
    while legs.state == FootState.RETRYING:
        if foot[0] > riser and foot[2] < rise - 0.01:
            foot[0] = riser
        path.append(foot.copy())
        legs.tick(floor=rise if foot[0] > riser else 0.0)
    x, _, z = np.array(path).T
    assert x[z < rise - 0.01] == pytest.approx(riser)
    assert z.max() < rise + 0.3 * legs.r.body.height
    assert legs.state == FootState.STANCE and foot[0] > riser + 0.02
    assert foot[2] == pytest.approx(rise, abs=0.005)
    legs.tick()
    assert legs.p.schedule.clock.tempo == 1


def test_a_foot_that_is_blocked_again_beyond_its_first_barrier_stops_pushing():
    legs = Legs()
    legs.swing_to(0.3)
    legs.r.contacts.blocked[0], foot = True, legs.r.ahead.foot[0]
    legs.tick()
    while not legs.p.swing.over[0]:
        legs.tick()
    riser, legs.r.contacts.blocked[0] = foot[0], True
    for _ in range(30):
        foot[0] = riser
        legs.tick()
    assert legs.state == FootState.RETRYING
    assert foot[0] - riser == pytest.approx(0, abs=legs.r.body.foot_radius / 2)


def test_a_foot_that_is_blocked_late_lands_where_it_is():
    legs = Legs()
    legs.swing_to(0.75)
    x, legs.r.contacts.blocked[0] = legs.r.ahead.foot[0, 0], True
    legs.tick()
    assert legs.state == FootState.STOPPING
    assert legs.land()[:, 0] == pytest.approx(x)


def test_the_clock_waits_for_no_foot_and_gives_a_late_one_its_load():
    legs = Legs()
    legs.swing_to(0.5)
    assert len(legs.land(floor=-1)) * DT == pytest.approx(SWING / 2, abs=3 * DT)
    for _ in range(round(TRANSFER / DT) + 2):
        legs.tick(floor=-1)
    assert legs.state == FootState.SEARCHING and legs.loads[0] == pytest.approx(1)


def test_a_foot_that_meets_the_ground_early_stands_on_it():
    legs = Legs()
    legs.swing_to(0.6)
    legs.land(floor=0.03)
    assert legs.state == FootState.STANCE and legs.p.schedule.progress[0] < 0.85


def test_a_stance_foot_is_slipping_for_as_long_as_it_slides():
    legs = Legs()
    for slides, state in ((True, FootState.SLIPPING), (False, FootState.STANCE)):
        legs.r.contacts.slipping[0] = slides
        legs.tick()
        assert legs.state == state
