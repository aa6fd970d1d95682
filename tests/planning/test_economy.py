"""The energy model of a step, and the top speed, on records made by hand."""

import numpy as np
import pinocchio as pin
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize, minimize_scalar

from sbip.control.senses import new_records
from sbip.planning.economy import frugal_posture, frugal_swing, posture_cost, step_cost, step_work
from sbip.planning.speed import choose_top_speed, swing_acceleration, swing_range
from tests.control.walking import robot


def trotting(name="go2"):
    r = new_records(robot(name), None, 400, None)
    stride, body = r.planning.stride, r.body
    r.orders.landing, r.terrain.elastic, r.terrain.compliance = 0.5, 0, 0
    stride.transfer, stride.swing = 0.2 * body.time_scale, body.time_scale
    stride.natural_swing, stride.reach = body.time_scale, 0.6 * body.longest_leg
    stride.height, stride.clearance = body.height, 0.1 * body.height
    stride.lift_speed, stride.swing_acceleration = body.lift_speed, body.swing_acceleration
    stride.margin = stride.clearance
    return r, stride


def test_the_mass_felt_at_a_foot_gives_the_legs_kinetic_energy():
    go2, (r, _) = robot("go2"), trotting()
    model = go2.model.copy()
    model.armature[:] = 0
    data, q, energies = model.createData(), np.array(go2.standing), []
    for foot, joints in zip(go2.feet, 6 + go2.leg_joints, strict=True):
        frame, v = model.getFrameId(foot), np.zeros(18)
        jacobian = pin.computeFrameJacobian(model, data, q, frame, pin.LOCAL_WORLD_ALIGNED)
        v[joints] = np.linalg.solve(jacobian[:3, joints], [1, 0, 0])
        energies.append(pin.computeKineticEnergy(model, data, q, v))
    assert r.body.foot_mass[0] / 2 == pytest.approx(np.mean(energies))


def test_soil_takes_the_work_of_pressing_it_down():
    r, stride = trotting()
    firm = step_work(r.body, r.drives, r.terrain, stride, 1.0, 0.2, 0.5)
    r.terrain.compliance = 1 / 2000
    soil = step_work(r.body, r.drives, r.terrain, stride, 1.0, 0.2, 0.5)
    assert soil - firm == pytest.approx((r.body.weight / 2) ** 2 / (2 * 2000))


@settings(max_examples=25, deadline=None, derandomize=True)
@given(speed=st.floats(0.1, 1.5), armature=st.floats(0, 0.05), wariness=st.floats(0, 1))
def test_the_swing_settles_at_the_least_cost_that_the_legs_allow(speed, armature, wariness):
    r, stride = trotting()
    r.drives.armature, stride.wariness = armature, wariness
    known = r.body, r.drives, r.terrain, stride, speed
    for _ in range(30):
        stride.swing = frugal_swing(*known, 0.5)[0]
    best = minimize_scalar(
        lambda swing: step_cost(*known, swing, 0.5), bounds=swing_range(r.body, stride, 0.5, speed)
    )
    assert stride.swing == pytest.approx(best.x, rel=0.01)


def settle_posture(r, stride, speed):
    for _ in range(40):
        posture = frugal_posture(r.body, r.drives, r.terrain, stride, speed, 0.5)
        stride.clearance = stride.margin = posture[0]
        stride.tallness, stride.height = posture[1], r.body.height + posture[1]
    return stride.margin, stride.tallness


@settings(max_examples=15, deadline=None, derandomize=True)
@given(speed=st.floats(0.1, 2), armature=st.floats(0, 0.05), wariness=st.floats(0, 1))
def test_the_margin_and_the_tallness_settle_at_the_least_cost(speed, armature, wariness):
    r, stride = trotting()
    r.drives.armature, stride.wariness = armature, wariness
    margin, tallness = settle_posture(r, stride, speed)
    best = minimize(
        lambda mm: 1e4 * posture_cost(r.body, r.drives, r.terrain, stride, speed, 0.5, *mm / 1e3),
        [1.0, 1.0],
        bounds=[(-500 * margin, 30), (-1e3 * tallness, 30)],
    )
    assert best.x == pytest.approx([0, 0], abs=0.3)


def test_heavy_rotors_step_lower_and_a_fast_trot_stands_taller():
    r, stride = trotting()
    margin, tallness = settle_posture(r, stride, 0.3)
    assert settle_posture(r, stride, 1.5)[1] > tallness + 0.003
    r.drives.armature = 0.05
    assert settle_posture(r, stride, 0.3)[0] < 0.8 * margin


def test_a_taller_stance_costs_a_lifting_knee_what_its_jacobian_says():
    go2, (r, stride) = robot("go2"), trotting()
    model, frame = go2.model, go2.model.getFrameId(go2.feet[0])

    r.body.hip_height = 0  # these poses have the legs upright

    def height_and_knee_speed(bend):
        q, data = np.array(go2.standing), model.createData()
        q[7 + go2.leg_joints[0]] = 0, bend, -2 * bend
        jacobian = pin.computeFrameJacobian(model, data, q, frame, pin.LOCAL_WORLD_ALIGNED)
        knee = np.linalg.solve(jacobian[:3, 6 + go2.leg_joints[0]], [0, 0, 1])[2]
        return q[2] - data.oMf[frame].translation[2] + go2.foot_radius, knee

    (stride.height, usual), (tall, straighter) = map(height_and_knee_speed, (0.8, 0.65))
    work = [
        step_work(r.body, r.drives, r.terrain, stride, 0.0, 0.2, 0.5, 0.0, taller)
        for taller in (0.0, tall - stride.height)
    ]
    assert work[1] / work[0] == pytest.approx((straighter / usual) ** 2, rel=0.01)


def top_speed(r, stride, flight=0.15):
    stride.swing_acceleration = swing_acceleration(r.body, r.drives)
    choose_top_speed(r.body, r.tuning, r.orders, r.drives, r.terrain, flight, r.body.mass, stride)
    return stride.top_speed


@pytest.mark.parametrize("name", ["go2", "anymal_c", "solo12"])
def test_at_the_top_speed_a_swing_is_possible(name):
    r, stride = trotting(name)
    shortest, longest = swing_range(r.body, stride, 0.5, top_speed(r, stride, flight=0.0))
    assert shortest < longest


def test_just_beyond_the_top_speed_of_slow_joints_no_swing_is_possible():
    r, stride = trotting("anymal_c")
    speed = top_speed(r, stride, flight=0.0)
    shortest, longest = swing_range(r.body, stride, 0.5, 1.1 * speed)
    assert shortest > longest


def test_flight_raises_the_top_speed_and_ground_that_cannot_take_it_does_not():
    r, stride = trotting()
    walking, running = top_speed(r, stride, 0.0), top_speed(r, stride)
    assert running > 1.15 * walking and stride.most_flight > 0
    r.terrain.elastic = r.terrain.compliance = 0.5 * r.body.height / (r.body.weight / 2)
    assert top_speed(r, stride) == walking and stride.most_flight == 0


@pytest.mark.parametrize(("field", "value"), [("delay", 0.02), ("armature", 0.04)])
def test_delay_and_heavy_rotors_each_lower_the_top_speed(field, value):
    r, stride = trotting()
    usual = top_speed(r, stride)
    setattr(r.drives, field, value)
    assert top_speed(r, stride) < 0.95 * usual
