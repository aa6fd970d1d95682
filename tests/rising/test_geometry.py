"""What righting takes from the model, with Pinocchio and MuJoCo as the judges."""

from functools import cache

import numpy as np
import pinocchio as pin
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.ndimage import minimum_filter

import sbip
from sbip.rising.felt import Felt
from sbip.rising.limbs import Glide, Limbs
from sbip.rising.rolling import _least_neighbour
from sbip.rising.section import ROLLS, section_of
from sbip.rising.spacing import Spacing
from sbip.rising.sweep import FOLDED, Leg
from sbip.sim.simulator import Simulation
from tests.sim.rig import ROBOTS, robot_named


@cache
def limbs_of(name):
    return Limbs(robot_named(name))


@pytest.mark.parametrize("name", ROBOTS)
def test_the_legs_spheres_and_moments_are_pinocchios(name):
    robot, limbs = robot_named(name), limbs_of(name)
    angles = limbs.standing + np.random.default_rng(0).uniform(-1, 1, 12)
    legs = [Leg(robot, number) for number in range(4)]
    centres, moments = zip(*(leg.place(angles[None, leg.joints]) for leg in legs), strict=True)
    np.testing.assert_allclose([each[0, -1] for each in centres], limbs.feet(angles), atol=1e-12)
    trunk, q = robot.model.inertias[1], np.r_[np.zeros(6), 1, angles]
    whole = robot.mass * pin.centerOfMass(robot.model, robot.model.createData(), q)
    np.testing.assert_allclose(trunk.mass * trunk.lever + sum(moments)[0], whole, atol=1e-9)


@pytest.mark.parametrize("name", ROBOTS)
def test_in_no_pose_that_is_allowed_does_mujoco_find_legs_that_meet(name):
    limbs, random = limbs_of(name), np.random.default_rng(0)
    section, robot = section_of(limbs), limbs.robot
    scenario = sbip.Scenario(robot="", simulator="mujoco").with_values({"build.legs_collide": True})
    judge, poses = (
        Simulation(robot, scenario),
        section.angles[0][:, :, None, None] + section.angles[1],
    )
    assert (poses >= robot.lower_limits).all() and (poses <= robot.upper_limits).all()

    def meet(angles):
        judge.place(np.r_[0, 0, 9, 0, 0, 0, 1, angles])
        return judge.data.ncon > 0

    assert not any(map(meet, random.choice(poses[~section.blocked], 300)))
    assert any(map(meet, random.choice(poses[section.blocked], 100)))


@pytest.mark.parametrize("name", ROBOTS)
def test_legs_that_are_sent_into_each_other_stop_short_and_others_go_where_they_are_sent(name):
    limbs, random, zero = limbs_of(name), np.random.default_rng(1), np.zeros(12)
    scenario = sbip.Scenario(robot="", simulator="mujoco").with_values({"build.legs_collide": True})
    judge, spacing = Simulation(limbs.robot, scenario), Spacing(limbs)

    def follow(goal, steer):
        """As an overdamped servo does. Whether the legs met on the way, and where they end."""
        angles, met = limbs.standing, False
        for _ in range(120):
            angles = angles + 0.05 * (
                steer(Felt(0.0, angles, zero, np.eye(3), zero[:3]), goal, zero) - angles
            )
            judge.place(np.r_[0, 0, 9, 0, 0, 0, 1, angles])
            met |= judge.data.ncon > 0
        return met, angles

    goals = (limbs.standing + random.uniform(-1.5, 1.5, (20, 12))).clip(limbs.lower, limbs.upper)
    clashing = [goal for goal in goals if follow(goal, lambda _, goal, __: goal)[0]]
    assert clashing and not any(follow(goal, spacing)[0] for goal in clashing)
    assert follow(limbs.folded, spacing)[1] == pytest.approx(limbs.folded, abs=0.01)


def test_a_mirrored_pose_is_as_high_at_the_mirrored_roll_and_lowest_on_the_belly():
    height = section_of(limbs_of("go2")).height
    mirrored = height[::-1, :, ::-1].transpose(2, 3, 0, 1, 4)[..., -np.arange(ROLLS)]
    np.testing.assert_allclose(height, mirrored, atol=2e-3)
    assert height[3, FOLDED, 3, FOLDED, :6].argmin() == 0


def test_the_least_neighbour_is_scipys():
    values = np.random.default_rng(0).random((3, 4, 3, 4, 5))
    out, spare = np.empty((2, *values.shape))
    _least_neighbour(values, out, spare)
    assert (out == minimum_filter(values, (3, 3, 3, 3, 1), mode="nearest")).all()


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.sampled_from(ROBOTS), st.integers(0, 1000))
def test_a_servo_never_asks_a_drive_for_more_than_it_has(name, seed):
    limbs, random = limbs_of(name), np.random.default_rng(seed)
    angles, speeds, *wanted = random.normal(0, [[2], [20], [5], [20], [100]], (5, 12))
    rows = limbs.servo(Felt(0.0, angles, speeds, np.eye(3), np.zeros(3)), *wanted)
    total = rows[4] + rows[2] * (rows[0] - angles) + rows[3] * (rows[1] - speeds)
    assert (np.abs(total) < limbs.robot.torque_limits).all()


def test_a_glides_speeds_are_the_derivative_of_its_angles():
    limbs = limbs_of("go2")
    glide = Glide(limbs, limbs.standing, limbs.standing + np.linspace(-3, 2, 12))
    angles, speeds = np.array([glide.advance(1e-3) for _ in range(1200)]).transpose(1, 0, 2)
    np.testing.assert_allclose(np.gradient(angles, 1e-3, axis=0), speeds, atol=2e-3)
    assert np.abs(speeds).max() == pytest.approx(limbs.robot.speed_limits.min() / 2, rel=1e-3)
