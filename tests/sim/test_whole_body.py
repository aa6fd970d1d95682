"""Shins, knees and trunk against hard ground, with MuJoCo's geometry as the judge."""

from dataclasses import replace

import mujoco
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sbip
from benchmarks.soil_rigs import GO2_DRIVES
from sbip.sim.settings import Blocks, Stairs, Start, Step, Terrain
from sbip.sim.simulator import Simulation
from sbip.soil.relief import Relief
from tests.sim.rig import (
    ROBOTS,
    block,
    holding,
    mass_of,
    robot_named,
    simulate,
    trace,
)


def overlap(simulation, ground=None):
    """How far MuJoCo finds any shape of the robot inside the ground, as a function of q."""
    scenario = sbip.Scenario(robot="", ground=ground or simulation.setup.ground, simulator="mujoco")
    stock = Simulation(simulation.robot, scenario, seed=simulation.seed)

    def at(q):
        stock.place(q)
        mujoco.mj_collision(stock.model, stock.data)
        return -min(stock.data.contact.dist, default=0.0)

    return at


def test_limbs_come_from_the_urdfs_shapes_or_else_from_the_foot():
    thigh, shin, knee = robot_named("anymal_c").limbs[:3]
    assert (thigh.radius, shin.radius, knee.radius) == pytest.approx((0.03375, 0.0175, 0.06))
    # Its shin is a tube set back from the knee, and upright over the foot.
    np.testing.assert_allclose(shin.start[:2], shin.end[:2], atol=1e-4)
    assert [limb.radius for limb in robot_named("go2").limbs] == pytest.approx([0.6 * 0.023] * 8)


@pytest.mark.parametrize("simulator", ["sbip", "mujoco"])
def test_a_shin_stops_at_a_kerb(simulator):
    """The hind shins lean back over their feet, so going backwards they meet the edge first."""
    robot = block("go2").robot
    foot = block("go2").truth["foot_position"][0, 2]
    edge = np.array([foot[0] - 0.15, 0.1])
    ground = Terrain(friction=0.01, steps=(Step(x_max=edge[0], height=edge[1]),))
    simulation = Simulation(robot, sbip.Scenario(robot="", ground=ground, simulator=simulator))
    simulation.place(simulation.state.q, np.r_[-0.3, np.zeros(17)])
    rows = trace(simulation, 0.6)
    nearest = rows["foot_position"][rows["foot_position"][:, 2, 0].argmin(), 2]
    lean = 1.44 - 0.785
    distance = (nearest[[0, 2]] - edge) @ [np.cos(lean), np.sin(lean)]
    assert distance == pytest.approx(
        0.6 * robot.foot_radius, abs=0.001 if simulator == "sbip" else 0.004
    )
    assert nearest[0] - edge[0] > 0.06


@pytest.mark.parametrize("name", ["go2", "solo12"])
def test_a_robot_can_kneel(name):
    simulation = block(name, ground=Terrain(friction=2))
    q = simulation.robot.standing.copy()
    q[7:] = np.tile([0, 0, -1.9], 4)
    simulation.place(q)
    rows = trace(simulation, 0.8)
    knee = simulation.robot.limbs[0].radius
    assert rows["knee_clearance"][-1] == pytest.approx(knee, abs=6e-4)
    assert not rows["contacts"][-1].any()


def test_a_knee_and_a_trunk_sink_into_springs_by_their_area():
    simulation = block("go2", ground=Terrain(stiffness=5000, damping=300))
    robot, q = simulation.robot, simulation.robot.standing.copy()
    q[2], q[7:] = 0.23, np.tile([0, 0, -2.6], 4)
    simulation.place(q)
    sinkage = robot.limbs[0].radius - trace(simulation, 2)["knee_clearance"][-1]
    assert sinkage == pytest.approx(mass_of(simulation) * 9.81 / (4 * 0.36 * 5000), rel=0.15)
    simulation.place(np.r_[0, 0, 0.06, 1, 0, 0, 0, robot.standing[7:]])
    sinkage = robot.trunk[1, 2] - trace(simulation, 1)["q"][-1, 2]
    feet = np.ptp(robot.trunk, axis=0)[:2].prod() / (np.pi * robot.foot_radius**2)
    assert sinkage == pytest.approx(mass_of(simulation) * 9.81 / (feet * 5000), rel=0.02)


def test_a_belly_rests_on_a_wall_between_the_legs():
    simulation = block("go2", ground=Terrain(steps=(Step(x_min=1.0, x_max=1.06, height=0.4),)))
    simulation.place(simulation.robot.standing + np.r_[1.05, 0, 0.13, np.zeros(16)])
    last = trace(simulation, 0.5)[-1]
    assert last["q"][2] + simulation.robot.trunk[0, 2] == pytest.approx(0.4, abs=1e-3)
    assert np.abs(last["v"]).max() < 1e-3


@settings(derandomize=True, deadline=None, max_examples=20)
@given(
    st.sampled_from(
        [{"stairs": Stairs(rise=0.15, start=0.5)}, {"blocks": Blocks(height=0.2, start=0.5)}]
    ),
    st.integers(0, 1000),
)
def test_nothing_of_a_robot_thrown_at_steps_goes_into_them(shape, seed):
    simulation = simulate(ground=Terrain(**shape), drives=GO2_DRIVES, seed=seed)
    random, inside = np.random.default_rng(seed), overlap(simulation)
    command = holding(simulation)
    command.kp, command.kd = command.kp / 5, command.kd / 5
    q = simulation.robot.standing + np.r_[0, random.uniform(-1, 1), 0.25, np.zeros(16)]
    simulation.place(q, np.r_[2.0, random.normal(0, 0.5, 17)])
    assert (
        max(map(inside, trace(simulation, 1.0, command)["q"][::4])) < 0.006
    )  # the trunk's corners are rounded


@pytest.mark.parametrize("name", ROBOTS)
def test_a_robot_that_starts_lying_is_not_inside_the_ground(name):
    simulation = simulate(name, start=Start(lying=True))
    assert overlap(simulation)(simulation.state.q) < 1e-3


def test_a_robot_without_limbs_meets_the_ground_with_feet_and_trunk():
    simulation = Simulation(replace(robot_named("go2"), limbs=()))
    assert trace(simulation, 0.1, holding(simulation))["contacts"].all()


def test_stairs_rise_from_their_start():
    relief = Relief(Terrain(stairs=Stairs(rise=-0.1, tread=0.25, count=3, start=2)), Start())
    heights = relief.height([1.99, 2.01, 2.26, 2.51, 50], 7)
    np.testing.assert_allclose(heights, [0, -0.1, -0.2, -0.3, -0.3])


def test_blocks_fill_their_field_with_heights_from_the_seed():
    ground = Terrain(blocks=Blocks(height=0.1, size=0.2, start=1, length=6, width=4))
    x, y = np.meshgrid(1.1 + 0.2 * np.arange(30), -1.9 + 0.2 * np.arange(20))
    first, again, other = (Relief(ground, Start(), seed) for seed in (1, 1, 2))
    heights = first.height(x, y)
    assert (heights.min(), heights.mean(), heights.max()) == pytest.approx(
        (0, 0.05, 0.1), abs=0.003
    )
    assert (heights == again.height(x + 0.09, y - 0.09)).all()
    assert (heights != other.height(x, y)).all()
    assert not first.height([0.99, 7.01, 3, 3], [0, 0, 2.01, -2.01]).any()


def test_too_many_blocks_are_refused():
    with pytest.raises(sbip.InputError, match="limit of 10,000"):
        Blocks(height=0.1, size=0.02, length=1000)
