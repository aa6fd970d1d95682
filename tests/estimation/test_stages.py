"""Each estimator alone, on records made by hand."""

import numpy as np
import pinocchio as pin
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sbip.control.senses import new_records
from sbip.estimation.contact import sense_contacts
from sbip.estimation.drives import learn_drives
from sbip.estimation.ground import estimate_ground
from sbip.estimation.legs import measure_legs
from sbip.estimation.payload import estimate_payload
from sbip.estimation.terrain import map_terrain
from tests.control.walking import robot

DT = 0.0025


def standing(name="go2"):
    r = new_records(robot(name), None, 1 / DT, None)
    r.reading.dt, r.reading.specific_force, r.reading.foot_forces = DT, [0, 0, 9.81], np.nan
    r.reading.has_torque, r.estimate.heading = True, 1
    r.terrain.compliance = r.terrain.lag = 0
    measure_legs(r.body, r.reading, r.legs)
    return r


def tick(r):
    r.reading.ticks += 1
    r.reading.time += DT


@settings(derandomize=True, deadline=None, max_examples=12, database=None)
@given(st.sampled_from(["go2", "anymal_c", "solo12"]), st.integers(0, 1000))
def test_the_legs_dynamics_are_pinocchios(name, seed):
    r, random, model = standing(name), np.random.default_rng(seed), robot(name).model.copy()
    model.armature, data = np.zeros(18), model.createData()
    q = pin.integrate(model, robot(name).standing, 0.3 * random.normal(size=18))
    q[:3], v, a = 0, np.r_[0, 0, 0, random.normal(size=15)], 5 * random.normal(size=18)
    r.reading.q, r.reading.v, r.reading.last_v = q, v, v - DT * a
    r.reading.rotation = rotation = pin.Quaternion(q[3:7]).matrix()
    r.reading.specific_force = rotation @ a[:3] + [0, 0, 9.81]
    measure_legs(r.body, r.reading, r.legs)
    needed = pin.rnea(model, data, q, v, a)
    assert r.legs.torque == pytest.approx(needed[6 + robot(name).leg_joints], abs=1e-8)
    assert r.legs.force == pytest.approx(rotation @ needed[:3])
    assert r.legs.moment == pytest.approx(rotation @ needed[3:6])
    pin.framesForwardKinematics(model, data, q)
    feet = [data.oMf[model.getFrameId(foot)].translation for foot in robot(name).feet]
    assert r.legs.foot == pytest.approx(np.array(feet))


def test_free_legs_show_their_drives_and_then_feel_no_force():
    r, true = standing(), np.array([0.03, 0.5, 0.4])
    r.expectation.free = True
    for _ in range(2000):
        tick(r)
        phases = np.outer([7, 19], np.full(12, r.reading.time)) + np.arange(12)
        r.reading.last_v, r.reading.v[6:] = r.reading.v, 3 * np.sin(phases).sum(axis=0)
        measure_legs(r.body, r.reading, r.legs)
        speed = (r.reading.v + r.reading.last_v)[6:] / 2
        r.reading.torque = r.legs.torque.ravel() + true @ [
            r.legs.acceleration.ravel(),
            np.sign(speed),
            speed,
        ]
        learn_drives(
            r.body, r.tuning, r.reading, r.legs, r.commands, r.expectation, r.gears, r.drives
        )
    learned = np.column_stack([r.drives.armature, r.drives.friction, r.drives.viscous_friction])
    assert learned == pytest.approx(np.tile(true, (12, 1)), rel=0.15)
    assert np.abs(r.drives.contact_torque).max() < 0.3


def feel(r, force, ticks=1):
    """The front left foot's force, as the joints' torques would show it."""
    r.drives.contact_torque[0] = np.linalg.solve(r.legs.inverse[0].T, force)
    for _ in range(ticks):
        tick(r)
        known = r.body, r.tuning, r.reading, r.legs, r.drives, r.expectation, r.estimate, r.terrain
        sense_contacts(*known, r.contacts)
    assert r.contacts.force[0] == pytest.approx(force)


@pytest.mark.parametrize(
    ("expected", "height", "doubt", "lands"),
    [(1, 0, 0, True), (-1, 0.05, 0, True), (-1, 0.05, 3, False), (1, 0, 3, True)],
)
def test_contact_weighs_force_phase_and_height_against_the_doubt(expected, height, doubt, lands):
    r = standing()
    r.expectation.contact = -1
    feel(r, [0, 0, 0], 3)
    assert not r.contacts.touching[0]
    r.expectation.contact, r.estimate.foot[0, 2], r.drives.doubt = expected, height, doubt
    feel(r, [0, 0, 30])
    assert r.contacts.touching[0] == lands


@pytest.mark.parametrize("doubt", [0, 3])
def test_a_foot_that_bears_little_of_its_planned_load_has_lost_the_ground_until_it_does(doubt):
    r = standing()
    r.expectation.contact, r.expectation.load, r.drives.doubt = 1, 120, doubt
    feel(r, [0, 0, 80], 50)
    assert r.contacts.touching[0]
    feel(r, [0, 0, 15], 50)
    for _ in range(50):
        feel(r, [0, 0, 15])
        assert not r.contacts.touching[0]
    feel(r, [0, 0, 80])
    assert r.contacts.touching[0]


@pytest.mark.parametrize(
    ("push", "doubt", "blocked"), [(-40, 0, True), (40, 0, False), (-40, 5, False)]
)
def test_a_force_against_a_swing_is_an_obstacle_and_nothing_to_stand_on(push, doubt, blocked):
    r = standing()
    r.expectation.contact, r.expectation.way, r.drives.doubt = -1, 1, doubt
    r.expectation.speed = 1
    feel(r, [0, 0, 0], 20)
    feel(r, [push, 0, 20])
    assert r.contacts.blocked[0] == blocked and not r.contacts.touching[0]


def test_the_grip_of_the_ground_that_a_foot_lands_on_is_no_obstacle():
    r = standing()
    r.expectation.contact, r.expectation.way, r.expectation.speed = -1, 1, 1
    feel(r, [0, 0, 0], 20)
    feel(r, [-45, 0, 40])
    assert not r.contacts.blocked[0]


def test_a_foot_that_slides_shows_the_friction_which_then_returns():
    r = standing()

    def go_on(ticks):
        for _ in range(ticks):
            feel(r, [-16, 0, 80])
            known = r.body, r.tuning, r.reading, r.expectation, r.contacts, r.estimate, r.terrain
            estimate_ground(*known, r.ground)

    r.legs.foot_velocity[0, 0] = 0.5
    go_on(300)
    assert r.contacts.slipping[0] and 0.2 < r.ground.friction < 0.25
    r.legs.foot_velocity[0, 0] = 0
    go_on(2400)
    assert not r.contacts.slipping[0] and r.ground.friction == pytest.approx(0.7, abs=0.03)


def tread(r, stiffness, damping, springs_back=True, lean=0.0):
    """The front left foot lands, takes half the weight and gives it up, by the ground's law."""
    sinkage, loads = 0.0, np.interp(np.arange(140), [0, 30, 90, 120], [0, 80, 80, 0])
    for n, load in enumerate(loads):
        tick(r)
        change = (load / stiffness - sinkage) * (1 - np.exp(-DT * stiffness / damping))
        change = change if springs_back else max(change, 0)
        sinkage += change
        r.contacts.touching[0], r.contacts.age[0], r.expectation.unloading[0] = (
            n < 120,
            n * DT,
            n >= 90,
        )
        r.contacts.raw_force[0, 2] = r.contacts.load[0] = load
        r.contacts.force[0] = lean * load, 0, load
        r.estimate.foot[0, 2], r.estimate.foot_velocity[0, 2] = -sinkage, -change / DT
        known = r.body, r.tuning, r.reading, r.expectation, r.contacts, r.estimate, r.terrain
        estimate_ground(*known, r.ground)
    return 1 / r.ground.compliance[0]


@pytest.mark.parametrize("springs_back", [True, False])
def test_the_ground_is_fitted_and_a_spring_is_told_from_soil(springs_back):
    r = standing()
    r.reading.ticks = 2
    stiffness = [tread(r, 1000, 30, springs_back) for _ in range(5)][-1]
    assert (stiffness, stiffness * r.ground.lag[0]) == pytest.approx((1000, 30), rel=0.08)
    assert r.ground.rebound[0] == pytest.approx(float(springs_back), abs=0.1)


def test_one_false_fit_does_not_replace_the_belief_but_two_do():
    r = standing()
    r.reading.ticks = 2
    for _ in range(3):
        tread(r, 30_000, 100)
    assert tread(r, 800, 30) > 8000
    assert tread(r, 800, 30) == pytest.approx(800, rel=0.2)


def survey(r, ticks=1):
    for _ in range(ticks):
        tick(r)
        known = r.body, r.tuning, r.reading, r.expectation, r.contacts, r.estimate, r.ground
        map_terrain(*known, r.terrain)


def test_the_terrain_is_the_plane_through_the_feet():
    r, slope = standing(), 0.2 - 0.1j
    sites = r.body.stance
    r.estimate.foot = np.column_stack(
        [sites.real, sites.imag, 1 + (sites * slope.conjugate()).real]
    )
    r.contacts.touching, r.contacts.age, r.ground.compliance = True, 10, 0
    survey(r, 400)
    assert (r.terrain.slope, r.terrain.level) == pytest.approx((slope, 1), abs=1e-3)


@pytest.mark.parametrize("first_belief", [0, 1 / 2000, 1 / 500])
def test_a_first_landing_is_no_surprise_once_the_stiffness_is_known(first_belief):
    r, compliance = standing(), 1 / 1000
    r.ground.smooth_load = r.body.weight / 4
    r.estimate.foot[:, 2] = -compliance * r.body.weight / 4
    r.contacts.touching, r.contacts.age, r.ground.compliance = True, 10, first_belief
    survey(r, 10)
    r.ground.compliance, r.estimate.foot[0, 2], r.contacts.age[0] = compliance, 0, 0
    survey(r)
    assert r.terrain.surprise == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize(("doubt", "rough"), [(0, True), (0.02, False)])
def test_a_surprise_that_the_odometry_can_explain_is_no_roughness(doubt, rough):
    r = standing()
    r.contacts.touching, r.contacts.age, r.ground.compliance = True, 10, 0
    survey(r, 10)
    r.estimate.velocity_doubt[2] = doubt
    r.estimate.foot[0, 2], r.contacts.age[0] = 0.01, 0
    survey(r)
    assert r.terrain.surprise == pytest.approx(0.01) and (r.terrain.roughness > 0) == rough


def test_a_payload_is_what_the_feet_bear_beyond_the_model():
    r, mass, place = standing(), 3.0, np.array([0.1, -0.03, 0])
    weight = np.array([0, 0, mass * 9.81])
    wrench = r.legs.force[2] + weight[2], *(r.legs.moment + np.cross(place, weight))[:2]
    levers = np.array([np.ones(4), r.legs.foot[:, 1], -r.legs.foot[:, 0]])
    r.contacts.raw_force[:, 2] = np.linalg.pinv(levers) @ wrench
    for _ in range(800):
        tick(r)
        estimate_payload(
            r.body, r.reading, r.legs, r.expectation, r.contacts, r.estimate, r.payload
        )
    assert r.payload.mass - r.body.mass == pytest.approx(mass, rel=0.01)
    assert r.payload.moment == pytest.approx(-np.cross(place, weight), abs=0.03)


def test_a_leg_that_is_pulled_more_sideways_than_up_tells_nothing_of_the_ground():
    r = standing()
    r.reading.ticks = 2
    firm = [tread(r, 30_000, 100) for _ in range(3)][-1]
    assert [tread(r, 800, 30, lean=2) for _ in range(3)][-1] == pytest.approx(firm, rel=0.2)
