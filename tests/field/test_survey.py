import json
import tomllib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sbip
from sbip.cli import main
from sbip.field import survey as surveying
from sbip.field.footfalls import footfalls
from sbip.field.lie import lie_of
from sbip.field.motion import Motion, motions_of
from sbip.field.stance import StanceFit
from sbip.field.survey import survey
from sbip.recordings.logs import recording_of
from sbip.soil.granular import sphere_in_sand

PATCH = {"x_min": 1.0, "x_max": 2.0, "stiffness": 1500, "damping": 60}


def walk(ground, duration=4, **values):
    values |= {"ground": ground, "duration": duration, "command.forward": 0.5}
    return sbip.run(sbip.load_scenario("go2_blind").with_values(values))


@pytest.fixture(scope="module")
def robot():
    return sbip.load_robot("go2")


@pytest.mark.parametrize(
    ("stiffness", "damping", "state", "time"), [(500, 30, "true", 10), (6000, 110, "estimated", 8)]
)
def test_it_finds_the_ground_that_was_simulated(stiffness, damping, state, time, robot):
    log = walk({"stiffness": stiffness, "damping": damping}, time, **{"controller.state": state})
    found = survey(recording_of(log, robot))
    assert found.usual.stiffness == pytest.approx(stiffness, rel=0.2)
    assert found.usual.damping == pytest.approx(damping, rel=0.2)
    assert len(found.stretches) == 1 and not found.usual.firm and found.usual.hardness is None


@pytest.mark.parametrize("realistic", [False, True])
def test_two_sands_are_told_apart_and_rehearsed(realistic, robot):
    harder = {"x_min": 2.0, "law": "granular", "hardness": 4.0}
    log = walk({"law": "granular", "hardness": 2.0, "patches": [harder]}, 9, realistic=realistic)
    found = survey(recording_of(log, robot))
    assert [each.hardness for each in found.stretches] == pytest.approx(
        [2, 4], rel=0.3 if realistic else 0.15
    )
    assert found.stretches[0].end == pytest.approx(2, abs=0.3)
    energy = sbip.kpis(walk(found.table, 9, realistic=realistic))["energy_wh"]
    assert energy == pytest.approx(sbip.kpis(log)["energy_wh"], rel=0.1)


def test_a_patch_in_a_floor_is_placed_from_the_sensors_alone(tmp_path, capsys):
    log = walk({"patches": [PATCH]}, 7)
    kept = {k: v for k, v in log.channels.items() if k == "time" or k.startswith("measured_")}
    bare = sbip.Log(kept, {"kind": "bridge", "robot": log.meta["robot"]}).save(tmp_path / "a.npz")
    assert main(["ground", str(bare), "--json", "--out", str(tmp_path / "site.toml")]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["firm"] and [each["firm"] for each in result["stretches"]] == [True, False, True]

    text = (tmp_path / "site.toml").read_text()
    assert tomllib.loads(text) == {"ground": result["ground"]}
    (tmp_path / "again.toml").write_text(f'robot = "go2"\n{text}')
    (patch,) = sbip.load_scenario(tmp_path / "again.toml").ground.patches
    assert (patch.x_min, patch.x_max) == pytest.approx((1, 2), abs=0.1)
    assert patch.stiffness == pytest.approx(1500, rel=0.15)

    assert main(["report", str(log.save(tmp_path / "b.npz"))]) == 0
    page = (tmp_path / "b.html").read_text(encoding="utf-8")
    assert "Ground map" in page and "A full battery lasts" in page


def test_what_cannot_be_surveyed_is_refused(tmp_path, capsys):
    standing = sbip.run(sbip.Scenario(robot="go2", duration=0.5))
    sparse = sbip.Log({k: v[::5] for k, v in standing.channels.items()}, standing.meta)
    for log, more, cause in (
        (standing, [], "has 0 steps"),
        (standing, ["--robot", "solo12"], "not those of solo12"),
        (sparse, [], "80 rows a second"),
        (sbip.Log(standing.channels, {"kind": "arm"}), [], "not the log of a quadruped"),
    ):
        path = log.save(tmp_path / f"{len(cause)}.npz")
        assert main(["ground", str(path), *more]) == 2
        assert cause in (error := capsys.readouterr().err) and path.name in error


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.integers(10, 200), st.integers(8, 50), st.floats(0.8, 3), st.integers(0, 99))
def test_a_stretch_is_found_among_noise_and_wild_steps(before, length, contrast, seed):
    level = np.random.default_rng(seed).normal(0, 0.08, before + length + 30)
    level[before : before + length] -= contrast
    level[[3, -5]] += 2
    laws, figures = surveying._grounds(np.array([level, level]), np.zeros(len(level), bool))
    edges = np.flatnonzero(np.diff(figures)) + 1
    assert edges.tolist() == [before, before + length] and not laws.any()


def test_sand_is_told_from_springs_that_are_as_soft():
    yields = np.arange(60) >= 30
    yields[[4, 11, 40, 50]] ^= True
    assert (surveying._grounds(np.zeros((2, 60)), yields)[0] == (np.arange(60) >= 30)).all()


TIME = np.arange(-10, 50) / 200
PRESS = np.outer(100 * np.sin(np.pi * TIME.clip(0) / 0.25), [0, 0, 1])


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.floats(500, 1e4), st.floats(0.008, 0.05), st.floats(-0.005, 0.005))
def test_a_stance_on_a_spring_gives_its_closed_form(robot, stiffness, lag, drift):
    turn, time = np.pi / 0.25, TIME.clip(0)
    depth = np.sin(turn * time) - turn * lag * (np.cos(turn * time) - np.exp(-time / lag))
    depth *= 100 / stiffness / (1 + (turn * lag) ** 2)
    felt = StanceFit(robot, 1 / 200)(depth + drift * TIME + 0.3, PRESS, 10)
    assert 1 / felt.compliance == pytest.approx(stiffness, rel=0.08) and not felt.stays_down
    assert felt.lag == pytest.approx(lag, rel=0.1)


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.floats(0.5, 8), st.integers(10, 18))
def test_a_stance_in_sand_gives_its_hardness_even_if_the_foot_began_buried(robot, hardness, first):
    depths, load = np.linspace(0, 0.2, 2000), np.maximum.accumulate(PRESS[:, 2])
    depth = np.interp(load / hardness, sphere_in_sand(depths, robot.foot_radius), depths)
    felt = StanceFit(robot, 1 / 200)(depth.clip(min=depth[first]) + 0.3, PRESS, 10)
    assert felt.hardness == pytest.approx(hardness, rel=0.06) and felt.stays_down


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.floats(0.7, 3), st.floats(0.1, 0.5))
def test_neither_a_snag_nor_a_drifting_height_is_soft_ground(robot, lean, drift):
    fit, load = StanceFit(robot, 1 / 200), np.maximum.accumulate(PRESS[:, 2])
    assert fit(load / 3000, PRESS, 10).is_ground
    assert not fit(load / 3000, PRESS + PRESS[:, ::-1] * lean, 10).is_ground
    assert not fit(load / 3e4 + drift * TIME, PRESS, 10).is_ground


def test_steps_on_which_a_wire_held_the_leg_are_left_out(robot):
    """For a second it pulls the hind feet up and back as they come down on a floor."""
    time = np.arange(800) / 200
    wave = np.sin(4 * np.pi * time)[:, None] * np.ones(4)
    coming_down = (wave <= 0) & (np.gradient(wave, axis=0) > 0)
    held = coming_down & (time > 3)[:, None] & [False, False, True, True]
    loads, q = np.where(wave > 0, 80.0, 40 * (1.5 + wave) * held), np.tile(robot.standing, (800, 1))
    heights = 0.1 * (-wave).clip(0) - loads / 3e4
    forces = np.stack([-60.0 * held, 0 * loads, loads], axis=-1)
    feet = np.tile(np.arange(4.0)[:, None], (800, 1, 3))
    motion = Motion(time, q, q[:, 1:], feet, loads, loads > 0, 0 * time, forces, heights)
    steps = footfalls([motion], robot)
    assert np.bincount(steps.place[:, 0].astype(int)).tolist() == [7, 7, 6, 6]
    assert not steps.yields.any()


def test_a_foot_that_is_dragged_from_stance_to_stance_does_not_count(robot):
    time = np.arange(600) / 200
    wave = np.sin(4 * np.pi * time)[:, None] * np.ones(4)
    loads, q = 100 * wave.clip(0), np.tile(robot.standing, (600, 1))
    heights = (-wave).clip(0) * [0.05, 0.05, 0.05, 0.002] - loads / 3e4
    feet = np.tile(np.arange(4.0)[:, None], (600, 1, 3))
    forces = loads[..., None] * [0, 0, 1]
    motion = Motion(time, q, q[:, 1:], feet, loads, loads > 0, 0 * time, forces, heights)
    assert np.bincount(footfalls([motion], robot).place[:, 0].astype(int)).tolist() == [5, 5, 5]


@pytest.mark.parametrize("ground", [{"material": "mud"}, {"stiffness": 1000, "damping": 44}])
def test_deep_ground_is_neither_firm_nor_sloping_nor_uneven(ground, robot):
    recording = recording_of(
        walk(ground, **{"payload.mass": 2, "payload.position": [-0.2, 0, 0]}), robot
    )
    found, lie = survey(recording, motions := motions_of(recording)), lie_of(motions, robot)
    assert not found.usual.firm and (found.usual.hardness is None) == ("stiffness" in ground)
    assert lie.slope_deg < 1.5 and lie.even


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.floats(0, 6.3))
def test_patches_cover_a_slanting_path_and_little_else(heading):
    path = np.outer(np.linspace(0, 10, 51), [np.cos(heading), np.sin(heading)])
    boxes = np.array([list(box.values()) for box in surveying._boxes(path, 2, 8, 0.5)])
    x, y = path[:, :1], path[:, 1:]
    inside = (
        (boxes[:, 0] <= x) & (x <= boxes[:, 1]) & (boxes[:, 2] <= y) & (y <= boxes[:, 3])
    ).any(1)
    assert inside[11:40].all() and not inside[:7].any() and not inside[44:].any()
