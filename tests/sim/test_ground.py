import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.integrate import solve_ivp

import sbip
from sbip.sim.settings import Patch, Push, Start, Step, Surface, Terrain
from sbip.soil.laws import LAWS, register_law
from sbip.soil.materials import MATERIALS
from sbip.soil.relief import Relief
from sbip.soil.tables import look_up, tabulate
from tests.sim.rig import (
    ROBOTS,
    block,
    holding,
    lift,
    mass_of,
    robot_named,
    simulate,
    trace,
)

G = 9.81


@pytest.fixture
def own_laws():
    before = dict(LAWS)
    yield register_law
    LAWS.clear()
    LAWS.update(before)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.floats(0, 5), st.floats(-30, 30))
def test_the_table_of_a_linear_law_is_exact_even_past_its_edges(sinkage, rate):
    span, table = tabulate(Surface(stiffness=1750, damping=75).soil(250, 0.03))
    expected = 1750 * sinkage + 75 * rate, 1750, 75
    assert look_up(table, span, sinkage, rate) == pytest.approx(expected, rel=1e-6, abs=1e-6)


@pytest.mark.parametrize("law", ["kelvin_voigt", "hunt_crossley", "foam", "bekker"])
def test_every_law_feels_as_its_stiffness_and_damping_say_in_a_trot(law):
    ground = Terrain(law=law, stiffness=900, damping=30, thickness=0.5).nominal(robot_named("go2"))
    assert (ground.stiffness, ground.damping) == pytest.approx((900, 30))


def test_a_drop_on_hunt_crossley_ground_follows_its_equation():
    simulation = block(ground=Terrain(law="hunt_crossley", stiffness=300, damping=8))
    mass, load = mass_of(simulation), simulation.robot.mass * G / 2
    k, c = load / (load / 300) ** 1.5, 8 / (1.5 * load)
    lift(simulation, 0.02, velocity=(0, 0, G * simulation.timestep / 2))
    rows = trace(simulation, 0.6)

    def motion(_, state):
        force = k * max(state[0], 0) ** 1.5 * max(1 + 1.5 * c * state[1], 0)
        return state[1], G - 4 * force / mass

    expected = solve_ivp(motion, (0, 0.6), (-0.02, 0), t_eval=rows["time"], rtol=1e-8).y[0]
    assert np.abs(rows["sinkage"][:, 0] - expected).max() < 0.01 * expected.max()


def test_foam_bottoms_out():
    def deepest(**law):
        simulation = block(ground=Terrain(stiffness=300, damping=5, **law))
        lift(simulation, 0.3)
        return trace(simulation, 0.4)["sinkage"].max()

    assert deepest() > 0.1
    assert 0.05 < deepest(law="foam", thickness=0.05) < 0.06


def test_sand_bears_bekkers_pressure_on_the_area_of_the_foot():
    simulation = block("go2", ground=Terrain(material="sand"))
    lift(simulation, 0)
    # Let down gently, so that it does not overshoot and compact the soil.
    for _ in range(600):
        trace(simulation, 1 / 400)
        simulation.place(simulation.state.q, simulation.state.v * 0.7)
    radius, depth = simulation.robot.foot_radius, simulation.truth["sinkage"].mean()
    pressure = (0.99e3 / radius + 1528e3) * depth**1.1
    area = np.pi * (radius**2 - max(radius - depth, 0) ** 2)
    assert 4 * pressure * area == pytest.approx(mass_of(simulation) * G, rel=0.01)


def test_soil_keeps_a_footprint_and_only_where_it_was_made():
    def depth_of_first_force(shift):
        simulation = block(ground=Terrain(law="bekker", stiffness=300, rebound=0.2))
        deepest = trace(simulation, 0.5)["sinkage"].max()
        simulation.place(simulation.robot.standing + np.r_[shift, 0, 1e-3, np.zeros(16)])
        rows = trace(simulation, 0.2)
        return rows["sinkage"][rows["contacts"][:, 0].argmax(), 0] / deepest

    assert 0.8 <= depth_of_first_force(0.005) < 0.95
    assert depth_of_first_force(0.1) < 0.1


def test_soil_drags_on_a_buried_foot_and_shin():
    ground = Terrain(stiffness=100, damping=10, friction=0.01, drag=2e3)
    simulation = block(ground=ground)
    simulation.place(simulation.state.q, np.r_[1.0, np.zeros(17)])
    rows = trace(simulation, 0.5)
    radius, depth = simulation.robot.foot_radius, rows["sinkage"].mean()
    z = np.linspace(0, depth, 10001)
    # The shin is 0.6 as wide as the foot, leans by 0.8 rad, and comes out of it 0.8 radii along.
    shin = 1.2 * radius * (z < depth - radius - 0.8 * radius * np.cos(0.8))
    drag = np.trapezoid(2e3 * z * (2 * radius * (z > depth - 2 * radius) + shin), z)
    slowing = -2 * np.polyfit(rows["time"], rows["com"][:, 0], 2)[0]
    assert slowing == pytest.approx(4 * drag / mass_of(simulation) + 0.01 * G, rel=0.02)


@pytest.mark.parametrize(("excess", "escapes"), [(0.9, False), (1.1, True)])
def test_mud_holds_a_foot_with_its_suction_times_its_area(excess, escapes):
    ground = Terrain(law="bekker", stiffness=150, rebound=0.01, suction=5e3)
    weight = mass_of(block()) * G
    hold = 4 * 5e3 * np.pi * robot_named("solo12").foot_radius ** 2
    pull = Push(time=0.2, upward=(weight + excess * hold) / (weight / G), duration=1)
    rows = trace(block(ground=ground, pushes=(pull,)), 0.7)
    assert (rows["sinkage"][-1].max() < 0) == escapes
    assert rows["foot_force"][..., 2].sum(axis=1).min() == pytest.approx(
        -min(excess, 1) * hold, rel=0.12
    )


@pytest.mark.parametrize("material", MATERIALS)
@pytest.mark.parametrize("name", ROBOTS)
def test_every_robot_starts_at_rest_on_every_preset_with_its_knees_clear(name, material):
    simulation = simulate(name, ground=Terrain(material=material))
    rows = trace(simulation, 0.2, holding(simulation))
    assert np.abs(rows["v"]).max() < 0.01
    assert rows["knee_clearance"].min() > 0


def test_a_users_law_is_what_the_feet_feel(own_laws):
    own_laws("crust", lambda depth, rate, soil: 1e5 * depth**2 + (20 * rate if depth > 0 else 0))
    simulation = block(ground=Terrain(law="crust"))
    lift(simulation, 0)
    expected = np.sqrt(mass_of(simulation) * G / 4 / 1e5)
    assert trace(simulation, 1)["sinkage"][-1] == pytest.approx(expected, rel=0.002)


@pytest.mark.parametrize(
    ("law", "cause"),
    [(lambda *_: 0.0, "at no depth"), (lambda d, r, _: 1e4 * d if r < 1 else np.nan, "not finite")],
)
def test_a_law_that_cannot_work_is_named(own_laws, law, cause):
    own_laws("broken", law)
    with pytest.raises(sbip.InputError, match=cause):
        block(ground=Terrain(law="broken"))


def test_left_and_right_feet_can_be_on_different_ground():
    ground = Terrain(stiffness=2000, patches=(Patch(y_min=0, stiffness=1000),))
    simulation = simulate(ground=ground)
    now = trace(simulation, 0.5, holding(simulation))[-1]
    felt = now["foot_force"][:, 2] / now["sinkage"]
    np.testing.assert_allclose(felt, [1000, 2000, 1000, 2000], rtol=1e-3)
    assert ground.nominal(simulation.robot, (0, 1)).stiffness == 1000


def test_a_patch_of_friction_alone_keeps_the_ground_beneath():
    ground = Terrain(stiffness=900, damping=30, patches=(Patch(x_min=1, friction=0.1),))
    assert ground.nominal(robot_named("go2"), (2, 0)) == sbip.Ground(900, 30, 0.1)


def test_a_sunk_foot_that_slides_under_a_stiff_patch_rises_with_no_blow():
    ground = Terrain(stiffness=150, friction=0.01, patches=(Patch(x_min=0.25, material="rigid"),))
    simulation = block(ground=ground)
    simulation.place(simulation.state.q, np.r_[1.0, np.zeros(17)])
    rows = trace(simulation, 0.2)
    assert rows["foot_position"][-1, 0, 0] > 0.3
    assert rows["foot_force"].max() < mass_of(simulation) * G
    assert rows["sinkage"][-1, 0] < rows["sinkage"][0, 0] / 2


def test_a_riser_stops_a_sliding_foot():
    simulation = block(ground=Terrain(friction=0.01, steps=(Step(x_min=0.25, height=0.08),)))
    simulation.place(simulation.state.q, np.r_[0.4, np.zeros(17)])
    farthest = trace(simulation, 0.5)["foot_position"][..., 0].max()
    assert farthest == pytest.approx(0.25 - simulation.robot.foot_radius, abs=5e-4)


def test_the_edge_of_a_soft_step_is_no_ledge():
    edge = block().truth["foot_position"][0, 0, 0] + 0.005
    simulation = block(ground=Terrain(stiffness=300, steps=(Step(x_min=edge, height=0.03),)))
    lift(simulation, 0.03)
    sinkage = trace(simulation, 1.5)["sinkage"][-1]
    np.testing.assert_allclose(sinkage, mass_of(simulation) * G / (4 * 300), rtol=0.02)


@pytest.mark.parametrize("height", [0.05, -0.05])
def test_a_foot_lands_on_top_of_a_step_or_in_a_pit(height):
    simulation = block(ground=Terrain(steps=(Step(x_min=0.1, height=height),)))
    lift(simulation, 0.06)
    soles = trace(simulation, 1)["foot_position"][-1, :, 2] - simulation.robot.foot_radius
    np.testing.assert_allclose(soles, [height, height, 0, 0], atol=3e-4)


@settings(derandomize=True, deadline=None, max_examples=12)
@given(
    name=st.sampled_from(ROBOTS),
    place=st.tuples(*[st.floats(-1000, 1000)] * 4),
    slope=st.floats(-20, 20),
    direction=st.floats(-180, 180),
)
def test_the_robot_starts_at_rest_anywhere(name, place, slope, direction):
    stiffness = 20 * robot_named(name).mass * G
    ground = Terrain(
        stiffness=stiffness, slope_deg=slope, slope_direction_deg=direction, roughness=0.005
    )
    start = Start(position=place[:2], height=place[2], heading_deg=place[3])
    simulation = simulate(name, ground=ground, start=start)
    assert simulation.relief.height(*place[:2]) == pytest.approx(place[2], abs=1e-9)
    rows = trace(simulation, 0.1, holding(simulation))
    assert rows["contacts"].all()
    assert np.abs(rows["v"]).max() < 0.02


def test_bumps_have_the_stated_height_and_follow_the_seed():
    x, y = np.random.default_rng(0).uniform(-50, 50, (2, 20000))
    first, again, other = (
        Relief(Terrain(roughness=0.02), Start(), seed).height(x, y) for seed in (1, 1, 2)
    )
    assert first.std() == pytest.approx(0.02, rel=0.03)
    assert (first == again).all()
    assert abs(np.corrcoef(first, other)[0, 1]) < 0.2


def test_normals_are_those_of_the_heights():
    terrain = Terrain(slope_deg=15, slope_direction_deg=40, slope_start=0.1, roughness=0.02)
    relief, (x, y) = Relief(terrain, Start()), np.random.default_rng(0).uniform(-0.3, 0.3, (2, 200))
    normal = relief.normal(x, y)
    for axis, (dx, dy) in enumerate(1e-6 * np.eye(2)):
        rise = (relief.height(x + dx, y + dy) - relief.height(x - dx, y - dy)) / 2e-6
        np.testing.assert_allclose(-normal[:, axis] / normal[:, 2], rise, atol=1e-5)


def test_a_slope_rises_along_x_from_its_start():
    heights = Relief(Terrain(slope_deg=10, slope_start=1), Start()).height([-3, 0.9, 3], 7)
    np.testing.assert_allclose(heights, [0, 0, 2 * np.tan(np.radians(10))], atol=1e-12)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"stiffness": -5}, "stiffness must be between"),
        ({"damping": float("nan")}, "damping must be between"),
        ({"material": "snad"}, "did you mean 'sand'"),
        ({"material": "sand", "stiffness": 900}, "only one"),
        ({"law": "foam", "stiffness": 900}, "needs a thickness"),
    ],
)
def test_impossible_ground_is_refused(keys, cause):
    with pytest.raises(sbip.InputError, match=cause):
        Terrain(**keys)
