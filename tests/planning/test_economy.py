"""The energy model of a stride, and the top speed, on records made by hand."""

import numpy as np
import pinocchio as pin
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize

from sbip.control.senses import new_records
from sbip.planning.economy import knee_lever, weigh_stride
from sbip.planning.stride import choose_stride
from sbip.robot.kinematics import place_leg
from tests.control.walking import robot


def trotting(
    speed=1.0, tuning=None, compliance=0.0, friction=0.7, armature=None, doubt=0.0, cover=0.0
):
    r = new_records(robot("go2"), None, 400, tuning)
    p, terrain = r.planning, r.terrain
    r.orders.landing, p.schedule.clock.walking, p.schedule.clock.width = 0.5, True, 1
    terrain.elastic, terrain.lag, terrain.compliance, terrain.friction = 0, 0, compliance, friction
    terrain.cover = cover
    r.ahead.mass, p.goal.hip_speed = r.body.mass, speed
    r.relief.doubt, r.relief.rise = doubt, 3 * doubt
    if armature is not None:
        r.drives.armature = armature
    believed = r.drives, r.ahead, terrain, r.relief
    choose_stride(r.body, r.tuning, r.orders, *believed, p.outlook, p.goal, p.schedule, p.stride)
    return r, p.stride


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


@pytest.mark.parametrize("knee", [-1.2, -1.7, -2.2])
def test_the_knees_lever_is_the_slope_of_the_legs_length(knee):
    body = trotting()[0].body
    short, long = (
        np.linalg.norm(place_leg(body.links, 0, (0.0, 0.8, knee + step))[0] - body.hip[0])
        for step in (-1e-4, 1e-4)
    )
    assert knee_lever(body, long) == pytest.approx((long - short) / 2e-4, rel=0.15)


@settings(max_examples=15, deadline=None, derandomize=True, database=None)
@given(speed=st.floats(0.1, 2.5), armature=st.floats(0.005, 0.04), compliance=st.floats(0, 4e-4))
def test_the_stride_is_the_cheapest_that_its_model_knows(speed, armature, compliance):
    r, stride = trotting(speed, compliance=compliance, armature=armature)

    def cost(shape):
        power, strain, _ = weigh_stride(r.body, r.tuning, stride, speed, tuple(shape))
        return power + strain * r.body.weight * r.body.pace

    ranges = (0.2, 1.0), (0.5, 0.7), (r.tuning.transfer_time, 0.05), (0.9, 1.0)
    best = minimize(cost, [0.4, 0.55, 0.03, 0.95], bounds=ranges)
    assert cost(np.exp(stride.shape)) < 1.02 * best.fun


def test_soil_takes_at_least_the_work_of_pressing_it_down():
    r, stride = trotting()
    shape = 0.4, 0.5, 0.03, 1.0
    stride.swing_heat, stride.foot_mass = 0, 0
    firm = weigh_stride(r.body, r.tuning, stride, 1.0, shape)[0]
    stride.plastic = 1 / 2000
    soil = weigh_stride(r.body, r.tuning, stride, 1.0, shape)[0]
    assert (soil - firm) * 0.4 / 4 == pytest.approx((r.body.weight / 2) ** 2 / (2 * 2000))


def test_dearer_energy_buys_longer_strides():
    cheap, dear = (trotting(tuning={"energy_weight": each})[1].period for each in (0.2, 5))
    assert dear > 1.2 * cheap


@pytest.mark.parametrize(
    "hardship",
    [{"friction": 0.1}, {"compliance": 1e-3}, {"armature": 0.1}, {"doubt": 0.04}],
    ids=str,
)
def test_the_top_speed_follows_from_the_limits(hardship):
    assert trotting(**hardship)[1].top_speed < 0.9 * trotting()[1].top_speed


def test_a_foot_that_is_buried_for_half_of_its_swing_halves_the_top_speed():
    stride = trotting(tuning={"stride_period": 0.26}, cover=0.14)[1]
    assert stride.top_speed == pytest.approx(0.88 * stride.feasible_speed / 2)


def test_doubt_about_the_ground_raises_the_steps_and_widens_them():
    known, unknown = trotting()[1], trotting(doubt=0.03)[1]
    assert unknown.clearance - known.clearance == pytest.approx(3 * 0.03)
    assert unknown.track > known.track
