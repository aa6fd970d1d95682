"""One leg stops another."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import lsq_linear

import sbip
from sbip.sim.crossing import nearest_points
from sbip.sim.realism import flaws_of
from sbip.sim.settings import Build
from tests.sim.rig import ZERO, fixed_in_the_air, robot_named, trace


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(0, 10_000), st.sampled_from(["skew", "parallel", "point"]))
def test_the_nearest_points_are_those_of_a_bounded_least_squares(seed, kind):
    a, b, c, d = np.random.default_rng(seed).normal(size=(4, 3))
    d = {"skew": d, "parallel": c + 0.7 * (b - a), "point": c}[kind]
    here, there = nearest_points(*map(tuple, (a, b, c, d)))
    best = lsq_linear(np.column_stack([b - a, c - d]), c - a, (0, 1), method="bvls")
    assert np.linalg.norm(np.subtract(here, there)) == pytest.approx(np.sqrt(2 * best.cost))


@pytest.mark.parametrize("simulator", ["sbip", "mujoco"])
@pytest.mark.parametrize("collide", [False, True])
def test_feet_that_are_driven_together_stop_where_they_touch(simulator, collide):
    simulation = fixed_in_the_air(simulator=simulator, build=Build(legs_collide=collide))
    crossed = simulation.robot.standing[7:] + np.tile([-0.7, 0, 0, 0.7, 0, 0], 2)
    rows = trace(simulation, 0.8, sbip.JointCommand(crossed, ZERO, ZERO + 10, ZERO + 0.5, ZERO))
    left, right = rows["foot_position"][-1, :2, 1]
    if collide:
        assert left - right == pytest.approx(2 * simulation.robot.foot_radius, abs=3e-3)
    else:
        assert left < right


def test_legs_collide_unasked_only_where_the_robot_gets_up():
    def collide(values):
        scenario = sbip.Scenario(robot="go2").with_values(values)
        return flaws_of(scenario, robot_named("go2"), 0).build.legs_collide

    assert collide({"start.pose": "side"}) and collide({"controller.get_up": True})
    assert not collide({"realistic": True})
    assert not collide({"start.pose": "side", "build.legs_collide": False})
