"""The MPC's model and constraints, on problems posed in the middle of a walk."""

from itertools import product

import numpy as np
import pytest
from scipy.integrate import cumulative_trapezoid, solve_ivp
from scipy.interpolate import make_interp_spline

from sbip.core.signals import GRAVITY
from sbip.planning.records import FootState
from tests.planning.replan import just_replanned, moments, replan

any_phase = pytest.mark.parametrize("tick", [250, 290, 330])


def integrate(rates, first, time):
    span = time[0], time[-1]
    return solve_ivp(rates, span, first, t_eval=time, rtol=1e-9, atol=1e-11, max_step=0.002).y.T


@any_phase
def test_the_centre_of_mass_obeys_newton(tick):
    r = just_replanned(tick)
    plan = replan(r)
    force = make_interp_spline(plan["time"], plan["forces"].sum(axis=1), k=1)
    outside = np.append(r.ahead.outside_force[:2] / r.ahead.mass, -GRAVITY)
    first = np.append(r.ahead.com, r.ahead.com_velocity)
    path = integrate(
        lambda t, state: np.append(state[3:], force(t) / r.ahead.mass + outside),
        first,
        plan["time"],
    )
    np.testing.assert_allclose(np.hstack([plan["com"], plan["velocity"]]), path, atol=1e-6)


@any_phase
def test_a_spring_and_damper_sink_by_their_law(tick):
    r = just_replanned(tick)
    r.terrain.elastic = r.terrain.compliance = 1 / 800
    r.terrain.lag = 40 / 800
    plan = replan(r)
    assert plan["sinkage"].max() > 0.07
    landings = r.planning.horizon.landing.reshape(-1, 4)[: len(plan["time"])]
    for leg, landing in product(range(4), (-1, 0)):
        stance = plan["contacts"][:, leg] & (landings[:, leg] == landing)
        time, sinkage = plan["time"][stance], plan["sinkage"][stance, leg]
        if len(time) > 1:
            load = make_interp_spline(time, plan["forces"][stance, leg, 2], k=1)
            law = integrate(lambda t, d, load=load: (load(t) - 800 * d) / 40, sinkage[:1], time)
            np.testing.assert_allclose(sinkage, law[:, 0], atol=1e-6)


@any_phase
def test_soil_sinks_under_a_load_and_stays_down(tick):
    r = just_replanned(tick)
    r.terrain.compliance, r.terrain.elastic, r.terrain.lag = 1 / 2000, 0, 0
    plan, landed = replan(r), r.planning.horizon.landing.reshape(-1, 4) == 0
    for leg in range(4):
        stance = plan["contacts"][:, leg] & landed[: len(plan["time"]), leg]
        load, sinkage = plan["forces"][stance, leg, 2], plan["sinkage"][stance, leg]
        if len(load) > 2 and load[-1] == 0:
            assert sinkage[-1] == pytest.approx(load.max() / 2000, rel=0.15)
            assert sinkage[-1] == pytest.approx(sinkage[-2])
            return
    raise AssertionError("no whole stance is in the horizon")


@any_phase
def test_the_angular_momentum_is_the_integral_of_the_moments_but_for_second_order(tick):
    plan = replan(just_replanned(tick))
    gained = cumulative_trapezoid(moments(plan), plan["time"], axis=0, initial=0)
    miss = plan["momentum"] - plan["momentum"][0] - gained
    assert np.abs(miss).max() < 0.25 * np.abs(gained).max()


def pendulum_errors(tick, soft):
    """With the attitude and the legs held: the plan's acceleration less the SBIP's, and a LIP's."""
    r = just_replanned(tick)
    horizon, r.orders.soft_pendulum = r.planning.horizon, soft
    horizon.leg_turning = horizon.attitude = r.ahead.angular_momentum = r.ahead.outside_force = 0
    r.weights.roll_rate = r.weights.pitch_rate = 1e7
    plan = replan(r)
    loads = plan["forces"][..., 2]
    zmp = np.einsum("kl,kli->ki", loads, plan["feet"]) / loads.sum(axis=1)[:, None]
    arm, mass = plan["com"] - zmp, r.ahead.mass
    sunk = (loads * plan["sinkage"]).sum(axis=1) / loads.sum(axis=1)
    acceleration = plan["forces"].sum(axis=1)[:, :2] / mass
    errors = []
    for height in (arm[:, 2], arm[:, 2] - sunk):
        pendulum = (loads.sum(axis=1) / mass / height)[:, None] * arm[:, :2]
        errors.append(np.abs(cumulative_trapezoid(acceleration - pendulum, plan["time"], axis=0)))
    return errors[0].max(), errors[1].max()


@any_phase
def test_with_its_attitude_held_it_is_the_soft_bilinear_inverted_pendulum(tick):
    sbip, lip = pendulum_errors(tick, soft=True)
    assert sbip < 0.01 and sbip < lip / 2


def test_the_lip_planner_is_the_same_with_no_sinkage():
    r = just_replanned(290)
    r.orders.soft_pendulum = False
    on_springs = replan(r)
    assert not on_springs["sinkage"].any()
    r.terrain.elastic = r.terrain.compliance = 0
    np.testing.assert_array_equal(replan(r)["forces"], on_springs["forces"])


@any_phase
@pytest.mark.parametrize("slope", [0, 0.1])
def test_forces_keep_within_the_cone_about_the_local_normal(tick, slope):
    r = just_replanned(tick)
    normal = r.relief.normal = np.array([0, -slope, 1]) / np.hypot(slope, 1)
    r.terrain.friction = 0.3
    r.ahead.com_velocity[1] += 1.0
    forces = replan(r)["forces"].reshape(-1, 3)
    pressing = forces @ normal
    sliding = np.linalg.norm(forces - np.outer(pressing, normal), axis=1)
    assert (sliding <= 0.3 * pressing + 0.05).all()
    assert (sliding / (pressing + 1)).max() > 0.25


def test_a_weak_knee_is_given_less_to_bear():
    r = just_replanned(290)
    usual = replan(r)["forces"][:, 0, 2].max()
    r.body.torque_limit[r.body.leg_joints[0, 2]], r.weights.torque = 4.0, 1e3
    assert replan(r)["forces"][:, 0, 2].max() < 0.85 * usual


def test_a_steady_pull_is_leaned_against():
    r = just_replanned(290)
    free = replan(r)["forces"].sum(axis=1)[:, 0].mean()
    r.ahead.outside_force[0] -= 30
    r.planning.horizon.lean[:] += 30 / r.body.weight
    assert replan(r)["forces"].sum(axis=1)[:, 0].mean() - free == pytest.approx(30, rel=0.35)


@pytest.mark.parametrize("tick", [250, 270, 340])
def test_a_shove_moves_the_next_footholds_its_way(tick):
    r = just_replanned(tick)
    free = (r.planning.schedule.state < FootState.SWING) | (r.planning.swing.committed == 0)
    before = replan(r)["footholds"][free, 1].mean()
    r.ahead.com_velocity[1] += 0.3
    assert replan(r)["footholds"][free, 1].mean() > before + 0.02
