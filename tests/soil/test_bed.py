"""Soil under any MuJoCo model, against closed forms and against MuJoCo itself."""

import copy
import subprocess
import sys

import gymnasium
import mujoco
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sbip
from benchmarks.bed_rigs import PLATES, Plate, driven_wheel, published_stress, sand_force, scene
from sbip.soil import Bed, OnSoil
from sbip.soil.granular import FIT, stress_on
from sbip.soil.picture import triangles

G = 9.81
INTEGRATORS = [
    name
    for name in ("Euler", "RK4", "implicit", "implicitfast", "discrete")
    if hasattr(mujoco.mjtIntegrator, f"mjINT_{name.upper()}")
]
GROUNDS = [
    {"hardness": 0.3},
    {"hardness": 30.0},
    {"hardness": 1.0, "thickness": 0.01},
    {"material": "mud"},
    {"material": "sand"},
    {"material": "foam"},
    {"stiffness": 1e6, "damping": 0.01},
    {"stiffness": 3e3, "law": "hunt_crossley"},
    {},
]
ARM = """<body name="base" pos="0 0 1"><freejoint/><geom type="box" size=".1 .05 .03"/>
  <body name="arm" pos=".1 0 0"><joint name="a" axis="0 1 0" range="-20 20" damping=".1"/>
    <geom type="capsule" size=".02" fromto="0 0 0 .2 0 0"/>
    <body name="hand" pos=".2 0 0"><joint type="ball" damping=".01"/>
      <geom type="ellipsoid" size=".04 .03 .02" pos=".04 0 0"/></body></body></body>"""
SERVO = '<actuator><position joint="a" kp="3" kv=".05"/></actuator>'


def free(geom, height, name="thing", place="0 0", mass=2):
    parts = f'<freejoint/><geom {geom} mass="{mass}"/>'
    return f'<body name="{name}" pos="{place} {height}">{parts}</body>'


def ball(options="", floor='type="plane" size="0 0 1"', more="", height=0.05, **ground):
    model = scene(free('name="ball" size=".05"', height), options, floor, more)
    return Bed(model, **ground), mujoco.MjData(model)


def directions(count):
    found = np.random.default_rng(0).normal(size=(2, count, 3))
    return found / np.linalg.norm(found, axis=2, keepdims=True)


def test_an_element_feels_the_published_stress():
    normals, motions = directions(3000)
    clear = (np.sum(normals * motions, axis=1) > 0) & (np.abs(normals[:, 2]) > 1e-3)
    np.testing.assert_allclose(
        stress_on(normals, motions)[clear], published_stress(normals, motions)[clear], atol=1e-9
    )
    assert stress_on(np.array([0, 0, -1.0]), np.array([0, 0, -1.0]))[0] == pytest.approx([0, 0, 1])


def test_the_fit_resists_every_motion_and_nearly_meets_itself_at_upright_faces():
    """A copy with −0.2077 for the 16th of f₃ would have sand help a plate upward."""
    normals, motions = directions(20000)
    normals *= np.sign(np.sum(normals * motions, axis=1, keepdims=True))
    assert np.sum(stress_on(normals, motions) * motions, axis=1).max() < 0.01  # its own error
    assert stress_on(np.array([0, 0, 1.0]), np.array([0, 0, 1.0]))[0, 2] < -0.05
    above, below = (stress_on(np.array([1.0, 0, z]), motions[:500]) for z in (0.002, -0.002))
    assert np.abs(above - below).max() < 0.07
    assert -FIT.sum() == pytest.approx(0.876, abs=1e-3)


@pytest.mark.parametrize("name", PLATES)
def test_a_plate_pressed_and_dragged_feels_the_integral_of_that_stress(name):
    plate = Plate(name, hardness=2.0)
    pressed = plate.move((0, 0, -0.02), 1)
    assert pressed == pytest.approx(sand_force(name, 0.02, (0, 0, -1), 2), abs=0.02 * pressed[2])
    dragged = plate.move((0.03, 0.04, 0), 1)
    error = dragged - sand_force(name, 0.02, (0.6, 0.8, 0), 2)
    assert np.linalg.norm(error) < 0.05 * np.linalg.norm(dragged)


def test_a_shallow_ellipsoid_is_dragged_by_little_of_what_trails():
    plate = Plate("ellipsoid", hardness=2.0)
    plate.move((0, 0, -0.01), 0.2)
    expected = sand_force("ellipsoid", 0.01, (1, 0, 0), 2)
    assert np.linalg.norm(plate.move((0.1, 0, 0), 2) - expected) < 0.05 * np.linalg.norm(expected)


def test_a_fast_plate_also_throws_sand_aside():
    slow, fast = (
        Plate("box", 'timestep="1e-5"', hardness=1.0, density=density).move((0, 0, -0.03), 0.01)[2]
        for density in (0, 1200)
    )
    assert fast - slow == pytest.approx(1200 * 0.12 * 0.08 * 3**2, rel=0.01)


@pytest.mark.parametrize(
    ("name", "area", "width"),
    [("box", 0.0096, 0.08), ("mesh", 0.0096, 0.08), ("cylinder, on end", np.pi * 0.05**2, 0.05)],
)
def test_a_plate_in_mud_bears_bekkers_pressure_and_shears_as_janosi_says(name, area, width):
    plate = Plate(name, material="mud", thickness=10, damping=1e-3, drag=0, suction=0)
    load = (0.77e3 / width + 51.9e3) * 0.03**0.5 * area
    assert plate.move((0, 0, -0.03), 1)[2] == pytest.approx(load, rel=0.02)
    strength = (5.17e3 * area + load * np.tan(np.radians(11))) * (1 - np.exp(-2))
    assert plate.move((0.02, 0, 0), 1)[0] == pytest.approx(-strength, rel=0.02)


def test_mud_drags_on_the_front_of_a_box():
    with_, without = (Plate("box", material="mud", drag=drag) for drag in (3e4, 0))
    for plate in (with_, without):
        plate.move((0, 0, -0.04), 0.2)
    drag = without.move((0.05, 0, 0), 0.2)[0] - with_.move((0.05, 0, 0), 0.2)[0]
    assert drag == pytest.approx(3e4 * 0.08 * 0.04**2 / 2, rel=0.01)


@pytest.mark.parametrize("integrator", INTEGRATORS)
@pytest.mark.parametrize("geom", ['size=".03"', 'type="box" size=".1 .05 .03"'])
def test_a_foot_sinks_by_its_weight_over_the_stiffness(integrator, geom):
    model = scene(free(geom, 0.03), f'integrator="{integrator}" timestep="0.01"')
    bed, data = Bed(model, stiffness=2000, damping=80), mujoco.MjData(model)
    bed.step(data, 200)
    assert 0.03 - data.qpos[2] == pytest.approx(2 * G / 2000, rel=1e-3)
    assert bed.wrench("thing") == pytest.approx([0, 0, 2 * G, 0, 0, 0], abs=1e-3)


@pytest.mark.parametrize("integrator", INTEGRATORS)
def test_clear_of_the_soil_a_step_is_mujocos_own(integrator):
    model = scene(ARM, f'integrator="{integrator}"', more=SERVO)
    plain, bed = copy.copy(model), Bed(model, hardness=1.0)
    ours, theirs = mujoco.MjData(model), mujoco.MjData(plain)
    for data in (ours, theirs):
        data.ctrl, data.xfrc_applied[2], data.qfrc_applied[7] = 1, 0.3, 0.01
    bed.step(ours, 100)
    mujoco.mj_step(plain, theirs, 100)
    np.testing.assert_allclose(ours.qpos, theirs.qpos, atol=1e-12)


def test_the_users_own_forces_act_and_stay_as_they_were():
    bed, data = ball(stiffness=2000, damping=80)
    data.xfrc_applied[1, 2], data.qfrc_applied[2] = -10.1, -5.0
    before = data.xfrc_applied.copy(), data.qfrc_applied.copy()
    bed.step(data, 1000)
    assert bed.force("thing")[2] == pytest.approx(2 * G + 15.1, rel=1e-4)
    assert (data.xfrc_applied == before[0]).all() and (data.qfrc_applied == before[1]).all()


def test_other_contacts_stay_and_the_soil_bears_a_stack():
    bodies = free('type="box" size=".1 .1 .02"', 0.02, "lower") + free('size=".03"', 0.07, "upper")
    model = scene(bodies + free('size=".03" contype="0" conaffinity="0"', 0.03, "ghost", "1 0"))
    bed, data = Bed(model, hardness=0.1), mujoco.MjData(model)
    bed.step(data, 600)
    assert bed.force("lower")[2] == pytest.approx(4 * G, rel=1e-3)
    assert not bed.force("upper").any() and data.body("ghost").xpos[2] < -1
    assert np.abs(data.qvel[:12]).max() < 1e-3


def test_a_floor_that_touches_by_a_pair_is_replaced_too_and_may_be_replaced_again():
    pair = '<contact><pair geom1="floor" geom2="ball"/></contact>'
    bed, data = ball(floor='type="plane" size="0 0 1" contype="0" conaffinity="0"', more=pair)
    for stiffness in (500, 1000):
        Bed(bed.model, stiffness=stiffness, damping=60).step(data, 1000)
        assert (data.ncon, 0.05 - data.qpos[2]) == pytest.approx((0, 2 * G / stiffness), rel=1e-3)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.sampled_from(list(PLATES)),
    st.sampled_from(GROUNDS),
    st.sampled_from(INTEGRATORS),
    st.sampled_from([0.001, 0.005, 0.01]),
    st.integers(0, 1000),
)
def test_nothing_thrown_at_any_ground_gains_energy(name, ground, integrator, timestep, seed):
    options = f'integrator="{integrator}" timestep="{timestep}"'
    model, random = scene(free(PLATES[name][0], 0.15), options), np.random.default_rng(seed)
    bed, data = Bed(model, **ground), mujoco.MjData(model)
    data.qpos[3:], data.qvel = (
        directions(1)[0, 0] @ random.normal(size=(3, 4)),
        random.normal(size=6),
    )

    def energy():
        mujoco.mj_forward(model, data)
        mujoco.mj_energyPos(model, data)
        mujoco.mj_energyVel(model, data)
        return data.energy.sum()

    first = energy()
    for _ in range(20):
        bed.step(data, round(0.05 / timestep))
        assert energy() < first + 1e-3 and bed.work < 1e-9
    assert data.qpos[2] > -0.2


def test_stiff_ground_does_no_work_on_a_leg_that_lands_as_it_strikes_its_limit():
    ant = gymnasium.make("Ant-v5").unwrapped.model
    bed, data = Bed(ant, stiffness=2e4), mujoco.MjData(ant)
    for control in np.random.default_rng(0).uniform(-1, 1, (38, 400, 8))[-1, :8].repeat(5, axis=0):
        data.ctrl = control
        bed.step(data)
        assert bed.work <= 0
    assert bed.work < 0


def test_the_soils_work_is_the_energy_that_a_dropped_body_loses():
    bed, data = ball(height=0.3, hardness=1.0)
    bed.step(data, 500)
    assert bed.work == pytest.approx(-2 * G * (0.3 - data.qpos[2]), rel=1e-3)


@pytest.mark.parametrize("ground", [{"hardness": 0.5}, {"material": "sand"}, {}])
def test_a_jointed_body_comes_to_rest_on_a_leaning_floor_and_stays(ground):
    floor = 'type="plane" size="0 0 1" pos="0 0 .93" euler="6 -8 0"'
    model = scene(ARM, 'timestep=".005" integrator="implicitfast"', floor, SERVO)
    bed, data = Bed(model, **ground), mujoco.MjData(model)
    bed.step(data, 800)
    before = data.qpos[:3].copy()
    bed.step(data, 1000)
    assert np.abs(data.qpos[:3] - before).max() < 1e-4
    borne = sum(bed.force(name) for name in ("base", "arm", "hand"))
    assert borne == pytest.approx([0, 0, model.body_mass.sum() * G], abs=0.02)


@pytest.mark.parametrize(("size", "turn"), [("1 .75", 0), ("1 .5", 30)])
def test_a_height_field_is_the_soils_surface(size, turn):
    heights = np.sin(np.arange(31)[:, None] / 5) * np.cos(np.arange(41) / 7)
    field = f'<asset><hfield name="h" nrow="31" ncol="41" size="{size} .1 .1"/></asset>'
    floor = f'type="hfield" hfield="h" pos=".1 .2 -.3" euler="0 0 {turn}"'
    model = scene(free('size=".05"', 0), floor=floor, more=field)
    model.hfield_data[:], data = (heights.ravel() + 1) / 2, mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    relief = Bed(model, hardness=1.0).relief
    for x, y in np.random.default_rng(0).uniform(-0.2, 0.3, (20, 2)):
        below = mujoco.mj_rayHfield(model, data, 0, [x, y, 1], [0, 0, -1])
        assert relief.height(x, y) == pytest.approx(1 - below, abs=3e-4)


def test_a_wheel_rolls_on_rigid_ground_as_a_circle_does():
    model = scene(free('type="cylinder" size=".1 .03" zaxis="0 1 0"', 0.1))
    bed, data = Bed(model), mujoco.MjData(model)
    data.qvel[0] = 1.5
    bed.step(data, 1000)
    assert data.qvel[0] == pytest.approx(1.5 * 2 / 3, rel=0.01)


def test_a_wheel_sinks_least_as_it_rolls_and_pulls_more_the_more_it_slips():
    sinkage, pull = np.transpose([driven_wheel(s, 24, 8, hardness=1.1) for s in (-0.5, 0, 0.5)])
    assert sinkage == pytest.approx([0.0233, 0.0141, 0.0224], rel=0.25)
    assert pull[0] < pull[1] < 0 < pull[2]


@pytest.mark.parametrize("name", ["box", "sphere"])
def test_a_print_is_met_again_until_a_reset(name):
    plate = Plate(name, hardness=1.0)
    fresh = plate.move((0, 0, -0.008), 0.2)[2]
    plate.move((0, 0, -0.012), 0.2)
    plate.move((0, 0, 0.03), 0.2)
    assert plate.move((0, 0, -0.018), 0.2)[2] == 0
    plate.move((0, 0, 0.008), 0.2)
    plate.bed.reset()
    assert not len(plate.bed.prints)
    assert plate.move((0, 0, -0.008), 0.2)[2] == pytest.approx(fresh, rel=0.01)


@pytest.mark.parametrize(("name", "stride"), [("sphere", 0.2), ("box", 0.4), ("sphere", 0.0)])
def test_a_foot_that_steps_without_leaving_the_soil_meets_fresh_soil(name, stride):
    plate = Plate(name, material="sand", damping=1e-3, drag=0)
    fresh = plate.move((0, 0, -0.03), 0.2)[2]
    for way in ((0, 0, -0.02), (0, 0, 0.04), (stride, 0, 0)):
        plate.move(way, 0.2)
    assert plate.move((0, 0, -0.02), 0.2)[2] == pytest.approx(fresh * (stride > 0), rel=0.01)


def test_a_copy_has_the_prints_and_steps_as_the_original_does():
    plate = Plate("sphere", hardness=1.0)
    for way in (-0.02, 0.03):
        plate.move((0, 0, way), 0.1)
    twin = copy.deepcopy(plate)
    for way, is_borne in ((-0.02, False), (-0.02, True)):
        force = twin.move((0, 0, way), 0.1)
        assert force == pytest.approx(plate.move((0, 0, way), 0.1)) and force.any() == is_borne


def test_a_rut_is_drawn_where_it_was_ploughed_and_as_deep():
    plate = Plate("sphere", hardness=1.0, slope_deg=0, steps=[{"y_min": 1.0, "height": 0.2}])
    plate.move((0, 0, -0.01), 0.1)
    plate.move((1, 0, 0), 1)
    corners = triangles(plate.bed._world)[0].reshape(-1, 3)
    dents = plate.bed.relief.height(*corners.T[:2]) - corners[:, 2]
    assert dents.max() == pytest.approx(0.01, rel=0.02)
    assert np.histogram(corners[dents > 0.008, 0], 5, (0, 1))[0].all()
    assert np.abs(corners[dents > 0, 1]).max() < 0.08

    shapes = mujoco.MjvScene(plate.model, 3000)
    plate.bed.draw(shapes)
    # MuJoCo's triangle has its position for a corner, and its first two axes for sides.
    drawn = np.array(
        [g.pos + g.mat[:, i] * g.size[i] for g in shapes.geoms[: shapes.ngeom] for i in (0, 1)]
    )
    assert (drawn[:, 2].min(), drawn[:, 2].max()) == pytest.approx((-0.01, 0.2), abs=3e-4)


def test_an_environment_on_soil_sinks_feels_it_and_repeats():
    def episode(env):
        env.reset(seed=1)
        return np.array([env.step(np.zeros(8))[0] for _ in range(40)])

    floor = episode(gymnasium.make("Ant-v5"))
    env = OnSoil(gymnasium.make("Ant-v5"), floor="floor", stiffness=50, damping=4)
    first, model, data = episode(env), env.unwrapped.model, env.unwrapped.data
    assert floor[-1, 0] - first[-1, 0] > 0.03
    assert data.cfrc_ext[:, 5].sum() == pytest.approx(model.body_mass.sum() * G, rel=0.02)
    for again in (env, copy.deepcopy(env), gymnasium.make(env.spec)):
        np.testing.assert_array_equal(episode(again), first)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"floor": "flor"}, "did you mean 'floor'"),
        ({"floor": "ball"}, "a plane's or height field's"),
        ({"hardnes": 2}, "did you mean 'hardness'"),
        ({"hardness": "2"}, "hardness must be a finite number"),
        ({"material": "mud", "density": 900}, "only law 'granular' has a density"),
        ({"load": 0}, "load must be a number above zero"),
        ({"seed": -1}, "seed must be a whole number"),
        ({"timestep": 0.02}, "needs a time step of at most 0.01 s"),
    ],
)
def test_what_cannot_be_is_refused_and_leaves_the_floor_as_it_was(keys, cause):
    keys = dict(keys)
    model = scene(free('name="ball" size=".05"', 0.05), f'timestep="{keys.pop("timestep", 0.002)}"')
    with pytest.raises(sbip.InputError, match=cause):
        Bed(model, **keys)
    assert model.geom("floor").contype == 1


def test_the_soil_imports_nothing_of_robots_or_their_control():
    code = "import sys, sbip.soil; sbip.soil.Bed; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    parts = {name.split(".")[1] for name in loaded if name.startswith("sbip.")}
    assert parts <= {"core", "soil", "_version"} and not {"wbc", "pinocchio", "gymnasium"} & set(
        loaded
    )
