"""Sand and Wong's soils against their laws, and the identities that any soil must keep."""

import copy

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sbip
from benchmarks import soil
from benchmarks import soil_rigs as rigs
from sbip.runner.repeat import compare_repeat
from sbip.sim.settings import Patch, Push, Terrain
from sbip.soil import granular
from sbip.soil.footprints import dent_grid, leave_print, print_depth
from sbip.soil.laws import sphere_in_sand
from tests.sim.rig import (
    ROBOTS,
    Hold,
    block,
    holding,
    lift,
    mass_of,
    robot_named,
    simulate,
    trace,
)

G, RADIUS = 9.81, 0.023
quick = settings(derandomize=True, deadline=None, max_examples=50)


def test_a_pressed_foot_and_plate_feel_what_the_theory_says():
    ground = Terrain(hardness=2.0, density=0)
    depth, force = (v[7::20] for v in rigs.pressed_sphere(ground, 0.1))
    theory = [rigs.published_sphere(RADIUS, each)[2] for each in depth]
    np.testing.assert_allclose(force, 2 * np.array(theory), rtol=0.02)
    np.testing.assert_allclose(sphere_in_sand(depth, RADIUS), theory, rtol=0.002)
    depth, pressure = (v[19:] for v in rigs.pressed_plate(0.5, 0.04))
    np.testing.assert_allclose(pressure, 0.5e6 * depth, rtol=0.005)


def test_a_trunk_on_its_nose_is_borne_by_its_front():
    carriage = rigs.Carriage(Terrain(hardness=1.0, density=0))
    low, high = carriage.robot.trunk
    joints = np.tile([0, np.pi / 2, -1.0], 4)
    carriage.simulation.place(np.r_[1, 0, high[0], 0, 0.5**0.5, 0, 0.5**0.5, joints])
    force = carriage.move((0, 0, -0.01), 0.5)[1][-1]
    assert force == pytest.approx(1e6 * 0.01 * np.prod((high - low)[1:]), rel=0.02)


@pytest.mark.parametrize("way", [(0.02, 0.0, 0.0), (-0.01, 0.01, -0.01), (0.0, 0.005, 0.02)])
def test_the_solver_finds_the_force_of_the_direction_in_which_a_foot_yields(way):
    carriage = rigs.Carriage(Terrain(hardness=1.0))
    carriage.move((0, 0, -0.08), 0.2)
    last = carriage.move(way, 0.5)[0][-1]
    expected = rigs.published_sphere(RADIUS, last["sinkage"][0], way / np.linalg.norm(way))
    np.testing.assert_allclose(last["foot_force"][0], expected, atol=0.06 * abs(expected).max())


def test_lis_three_legs_come_in_the_measured_order_and_near_their_size():
    _, found, measured = soil.fitted_legs()
    assert (np.diff(found, axis=0) < 0).all()
    np.testing.assert_allclose(found, measured, rtol=0.45)


@pytest.mark.parametrize("material", soil.WONG)
def test_wongs_soils_bear_and_shear_as_published(material):
    for found, published in soil.wong_curves(material):
        np.testing.assert_allclose(found, published, rtol=0.01)


@pytest.mark.parametrize("ground", [{"hardness": 1.0}, {"material": "mud", "thickness": 1.0}])
def test_buried_shins_add_to_what_the_feet_bear(ground):
    bare, whole = (
        rigs.Carriage(Terrain(**ground), limbs=limbs).move((0, 0, -0.12), 1.0)[1]
        for limbs in (False, True)
    )
    np.testing.assert_allclose(whole[:60], bare[:60], rtol=1e-6)
    assert whole[-1] > 1.2 * bare[-1]


def test_a_slope_weakens_shear_downhill_far_more_than_bearing():
    slope, friction = np.radians(20), np.arctan(0.65)
    up = np.sin(slope), 0.0, np.cos(slope)

    def passive(rise):
        """Coulomb's coefficient for a smooth, upright wall."""
        root = np.sqrt(np.sin(friction) * np.sin(friction + rise) / np.cos(rise))
        return np.cos(friction) ** 2 / (1 - root) ** 2

    bearing, downhill, across = (
        granular.slope_factor((0.0, 0.0, 1.0), up, way, 0.65)
        for way in ((0.0, 0.0, -1.0), (-1.0, 0.0, 0.0), (0.0, 1.0, 0.0))
    )
    assert bearing == across == pytest.approx(np.cos(slope))
    assert downhill == pytest.approx(np.cos(slope) * passive(-slope) / passive(0))

    def drag(way):
        carriage = rigs.Carriage(Terrain(hardness=1.0, slope_deg=20))
        carriage.simulation.reset()
        return carriage.move(0.02 * way * np.array([up[2], 0, up[0]]), 0.5)[1][-1]

    assert drag(-1) / drag(1) == pytest.approx(passive(-slope) / passive(0), rel=0.02)


@settings(quick, max_examples=25)
@given(
    st.sampled_from([{"hardness": 0.7}, {"hardness": 3.0}, *({"material": m} for m in soil.WONG)]),
    st.integers(0, 1000),
)
def test_soil_never_gives_back_more_than_it_took_from_a_flailing_robot(ground, seed):
    random, simulation = np.random.default_rng(seed), rigs.go2_on(Terrain(**ground))
    command = holding(simulation)
    q = simulation.robot.standing + np.r_[1, 0, 0.02, np.zeros(16)]
    simulation.place(q, random.normal(0, 0.5, 18))
    for _ in range(10):
        command.position = q[7:] + random.normal(0, 0.4, 12)
        for _ in range(30):
            simulation.advance(command)
            assert simulation.ground_work <= 1e-9
    assert simulation.ground_work < -1


def test_the_work_of_the_ground_is_the_energy_that_a_dropped_body_loses():
    simulation = block("go2", ground=Terrain(hardness=2.0))
    simulation.place(simulation.robot.standing + np.r_[1, 0, 0.1, np.zeros(16)])
    top, rows = simulation.truth["com"][0, 2], trace(simulation, 1)
    fallen = top - rows["com"][-1, 2]
    assert simulation.ground_work == pytest.approx(-mass_of(simulation) * G * fallen, rel=0.001)
    # It neither springs back nor chatters.
    assert rows["sinkage"].max() - rows["sinkage"][-1].max() < 1e-3
    assert np.abs(np.diff(rows["foot_force"][-100:], axis=0)).max() < 1e-3


@pytest.mark.parametrize("ground", [{"hardness": 0.7}, {"hardness": 3.0}, {"material": "sand"}])
def test_halving_the_time_step_leaves_the_sinkage_as_it_was(ground):
    def sinkage(substeps):
        simulation = rigs.go2_on(Terrain(**ground), substeps=substeps)
        command = holding(simulation)
        simulation.place(simulation.robot.standing + np.r_[1, 0, 0.05, np.zeros(16)])
        dropped = trace(simulation, 0.5, command)["sinkage"][-1]
        simulation.reset()
        trot = [trace(simulation, 1 / 400, each) for each in 3 * rigs.blind_trot()]
        return np.r_[dropped, np.concatenate(trot)["sinkage"].max(axis=0)]

    usual = rigs.go2_on(Terrain(**ground)).substeps
    np.testing.assert_allclose(sinkage(usual), sinkage(2 * usual), rtol=0.025)


@pytest.mark.parametrize(
    ("name", "material", "seconds"),
    [("go2", "loose_sand", 60), ("go2", "sand", 5), *((name, "firm_sand", 5) for name in ROBOTS)],
)
def test_a_robot_stands_still_on_a_slope(name, material, seconds):
    simulation = simulate(name, rate=50, ground=Terrain(material=material, slope_deg=15))
    first = simulation.truth["foot_position"].copy()
    rows = trace(simulation, seconds, holding(simulation))
    assert np.abs(rows["foot_position"] - first).max() < 1e-4


def test_a_pull_sideways_drags_a_standing_robot_and_sinks_it():
    pull = Push(time=0, forward=0.3 * G * 0.5, duration=0.5)
    simulation = block("go2", ground=Terrain(hardness=2.0), pushes=(pull,))
    first, rows = simulation.truth[0].copy(), trace(simulation, 1.0)
    moved = (rows["foot_position"][-1] - first["foot_position"]).mean(axis=0)
    assert moved[0] > 0.003 and moved[2] < -0.003
    assert np.abs(rows["v"][-1]).max() < 1e-4


def test_sand_has_no_base_unless_it_is_given_one():
    def deepest(**more):
        simulation = block("go2", ground=Terrain(hardness=0.5, **more))
        lift(simulation, 0.1)
        return trace(simulation, 0.5)["sinkage"].max()

    assert deepest() > 0.12
    assert 0.04 < deepest(thickness=0.04) < 0.055


def test_a_hind_foot_finds_the_print_of_a_front_foot():
    carriage = rigs.Carriage(Terrain(hardness=1.0))
    fresh = carriage.move((0, 0, -0.06), 0.5)[0]
    carriage.move((0, 0, 0.06001), 0.1)
    feet = fresh["foot_position"][0]
    carriage.move(feet[0] - feet[2], 0.1)
    again = carriage.move((0, 0, -0.06), 0.5)[0]
    first_touch = again["sinkage"][again["contacts"].argmax(axis=0), range(4)]
    # The walls of the print have slid in to the angle of friction.
    np.testing.assert_allclose(first_touch, [0, 0, *[1.5 * RADIUS * 0.65] * 2], atol=6e-4)
    np.testing.assert_allclose(again["foot_force"][-1], fresh["foot_force"][-1], atol=0.1)


@quick
@given(st.floats(-1e4, 1e4), st.floats(-1e4, 1e4))
def test_a_print_is_drawn_as_it_is_felt_and_only_where_it_was_made(x, y):
    prints, offsets = np.zeros((256, 256, 3)), np.linspace(-0.06, 0.06, 9)
    leave_print(prints, RADIUS, x, y, 0.02)
    felt = [[print_depth(prints, RADIUS, x + dx, y + dy) for dx in offsets] for dy in offsets]
    drawn = dent_grid(np.array([[x, y, 0.02]]), RADIUS, x + offsets, y + offsets)
    np.testing.assert_allclose(drawn, felt, atol=1e-9)
    assert (felt[4][4], print_depth(prints, RADIUS, x + 256 * RADIUS, y)) == (0.02, 0)


def test_sand_may_be_given_by_its_stiffness_or_lie_in_a_patch():
    robot = robot_named("go2")
    assert Terrain(law="granular", stiffness=900).nominal(robot).stiffness == pytest.approx(900)
    ground = Terrain(stiffness=900, damping=30, patches=(Patch(x_min=1, hardness=2.02),))
    assert ground.nominal(robot, (2, 0)) == Terrain(material="firm_sand").nominal(robot)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"hardness": 0}, "hardness must be between"),
        ({"hardness": 2, "stiffness": 900}, "only one"),
        ({"hardness": 2, "material": "mud"}, "only one"),
        ({"hardness": 2, "law": "bekker"}, "goes with law 'granular'"),
        ({"material": "loose_sand", "rebound": 0.5}, "has no rebound"),
        ({"hardness": 2, "patches": (Patch(drag=1e3),)}, "patches.0.*has no drag"),
    ],
)
def test_a_key_that_sand_would_not_use_is_refused(keys, cause):
    with pytest.raises(sbip.InputError, match=cause):
        Terrain(**keys)


def test_a_log_of_an_earlier_soil_is_told_that_the_soil_has_changed():
    new = sbip.run(sbip.Scenario(robot="go2", duration=0.05, ground=Terrain(hardness=2)), Hold())
    old = copy.deepcopy(new)
    old["q"][-1] += 1
    assert "soil" not in str(compare_repeat(old, new))
    del old.meta["versions"]["soil"]
    assert "changed since: the soil" in str(compare_repeat(old, new))
