"""What is read out of a log: thinned curves, the skeleton, tracks, the picture, what gave way."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from sbip.analysis.locomotion_panels import locomotion_panels
from sbip.analysis.outcome import failures
from sbip.analysis.plot import draw, save_plot
from sbip.analysis.skeleton import outline, relief_of
from sbip.cli import main
from sbip.core.errors import InputError
from sbip.core.log import Log
from sbip.plots.panels import thin
from sbip.profiler import profile
from sbip.profiler.log_tracks import tracks_of
from tests.analysis.logs import altered, arm_log, bridge_log, statue


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(2, 5000), st.integers(4, 300), st.integers(0, 99))
def test_thinning_keeps_the_ends_and_the_peaks(length, most, seed):
    time, values = np.arange(length), np.random.default_rng(seed).standard_normal(length)
    values[length // 2] = np.nan
    when, kept = thin(time, values, most)
    assert len(kept) <= most + 3
    np.testing.assert_array_equal(kept, values[when])
    assert {0, length - 1, np.nanargmin(values), np.nanargmax(values)} <= set(when)
    assert np.all(np.diff(when) > 0)


@pytest.mark.parametrize("robot", ["go2", "anymal_c"])
def test_the_skeleton_and_the_relief_give_the_simulators_feet_and_sinkage(robot):
    log = statue(push=2.5, stiffness=4000, robot=robot)
    feet = outline(log, np.arange(len(log)))[1][:, :, 3]
    np.testing.assert_allclose(feet, log["foot_position"], atol=1e-6)
    depth = relief_of(log).height(feet[0, :, 0], feet[0, :, 1]) - feet[0, :, 2]
    assert depth + log.meta["robot"]["foot_radius"] == pytest.approx(log["sinkage"][0], abs=1e-6)


def test_the_bases_reference_is_the_commanded_circle():
    log = statue()
    base = tracks_of(altered(log, command=np.tile([0.5, 0, 2.0], (len(log), 1))))["base"]
    angle = 2 * log["time"]
    circle = 0.25 * np.column_stack([np.sin(angle), 1 - np.cos(angle)])
    np.testing.assert_allclose(base.reference[:, :2] - base.reference[0, :2], circle, atol=1e-5)


def test_a_foot_is_judged_in_its_swing_whatever_the_estimate_drifts():
    log = statue()
    contacts, drift = np.ones((len(log), 4)), np.outer(log["time"], [1, 2, 0])
    contacts[100:200, 2] = 0
    planned = log["foot_position"] + drift[:, None] + 1.0
    planned[..., 2] -= log.meta["robot"]["foot_radius"]
    planned[100:200] -= [1, 1, 0.99]
    position = log["q"][:, :3] + drift
    tracks = tracks_of(
        altered(log, planned_contacts=contacts, planned_feet=planned, estimated_position=position)
    )
    assert list(tracks) == ["base", "RL"]
    assert profile(tracks["RL"]).total.peak_error == pytest.approx(0.01)


def test_profile_reads_a_log_and_its_window(tmp_path, capsys):
    arm_log().save(tmp_path / "log.npz")
    assert main(["profile", str(tmp_path), "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["window"] == [4, 12]
    assert (result["axes"]["x"]["delay"], result["axes"]["y"]["delay"]) == (
        pytest.approx(0.12),
        None,
    )
    assert main(["profile", str(tmp_path), "--track", "FL"]) == 2
    assert "choose from: tool" in capsys.readouterr().err


def test_the_gait_diagram_has_a_bar_for_each_stance():
    log = statue()
    contacts = np.zeros((len(log), 4))
    contacts[40:80, 1] = contacts[400:, 3] = 1
    bars = locomotion_panels(altered(log, contacts=contacts))["gait"].series[0]
    assert bars.time.reshape(-1, 3)[:, :2] == pytest.approx(np.array([[0.1, 0.2], [1, 1.5]]))
    assert np.rint(bars.values[::3]).tolist() == [1, 3]


def test_nothing_gives_way_in_a_stand_and_a_push_shows_after_it_lands():
    assert failures(statue()) == []
    log = statue(push=2.5)
    found = failures(log)
    assert log.meta["outcome"]["fell"]
    assert 0.4 < found[0].time < 0.7
    assert found[0].what.startswith("foot")
    assert any("rolled" in failure.what for failure in found[1:])


def test_trouble_from_which_the_robot_recovered_is_not_blamed():
    log = statue()
    torque, speed, robot = log["torque"].copy(), log["v"].copy(), log.meta["robot"]
    speed[40:60, 6] = robot["speed_limits"][0]
    torque[500:, 2] = robot["torque_limits"][2]
    assert [each.time for each in failures(altered(log, torque=torque, v=speed))] == [1.25]
    speed[60:400, 6] = robot["speed_limits"][0]
    assert [each.time for each in failures(altered(log, torque=torque, v=speed))] == [0.1, 1.25]


def test_the_earliest_lasting_failure_comes_first():
    log = statue(push=2.5)
    torque, robot = log["torque"].copy(), log.meta["robot"]
    torque[20, 0] = robot["torque_limits"][0]
    torque[80:100, 5] = -robot["torque_limits"][5]
    first = failures(altered(log, torque=torque))[0]
    assert first.time == pytest.approx(0.2)
    assert first.what == f"joint {robot['joint_names'][5]} reached its torque limit"


@pytest.mark.parametrize("make", [statue, bridge_log, arm_log])
def test_every_kind_of_log_is_drawn_once(tmp_path, make):
    path = save_plot(make(), tmp_path / "plot.png")
    assert len(Image.open(path).convert("RGB").getcolors(10**6)) > 50
    with pytest.raises(InputError, match="exists already"):
        save_plot(arm_log(), path)


def test_the_estimated_stiffness_is_drawn_beside_each_foots_own():
    log = altered(statue(), estimated_stiffness=np.full((len(statue()), 4), 1000.0))
    ground = {"stiffness": 1500, "patches": [{"x_min": 0, "stiffness": 800}]}
    log.meta = log.meta | {"scenario": {"controller": {"ground": "estimated"}, "ground": ground}}
    drawn = {each.name: each.values[-1] for each in locomotion_panels(log)["stiffness"].series}
    assert (drawn["FL"], drawn["RL"], drawn["RL estimated"]) == (800, 1500, 1000)


def test_the_estimate_is_drawn_beside_the_truth():
    log = altered(statue(), estimated_velocity=np.full((len(statue()), 3), 0.25))
    log.meta = log.meta | {"scenario": {"controller": {"state": "estimated"}}}
    forward = draw(log).axes[0]
    assert [text.get_text() for text in forward.get_legend().texts][:2] == ["actual", "estimated"]
    assert set(forward.lines[1].get_ydata()) == {0.25}


def test_force_against_sinkage_shows_the_grounds_stiffness():
    for series in locomotion_panels(statue())["force_sinkage"].series:
        at_rest = slice(-100, None)
        assert np.mean(series.values[at_rest] / series.time[at_rest]) == pytest.approx(
            1.5, rel=0.02
        )


def test_the_terrains_profile_follows_the_slope():
    log = statue()
    q = log["q"].copy()
    q[:, 0] = log["time"]
    log = altered(log, q=q)
    log.meta = log.meta | {"scenario": {"ground": {"slope_deg": 10}}}
    surface = locomotion_panels(log)["terrain"].series[1]
    assert surface.values == pytest.approx(surface.time * np.tan(np.radians(10)), abs=1e-4)


def test_each_leg_has_its_own_row_of_forces_and_torques():
    log = statue(push=2.5)
    panels = locomotion_panels(log)
    (force,) = [each for each in panels["forces"].series if (each.row, each.group) == (2, "actual")]
    np.testing.assert_array_equal(force.values, log["foot_force"][:, 2, 2])
    assert [each.name for each in panels["torque"].series if each.row == 3][-1] == "RR knee"


def test_logs_of_different_controllers_are_not_passed_off_as_repeats(tmp_path, capsys):
    log = statue()
    for name, change in {
        "a": {},
        "b": {"seed": 1},
        "c": {"controller": {"planner": "rigid"}},
    }.items():
        Log(log.channels, log.meta | {"scenario": log.meta["scenario"] | change}).save(
            tmp_path / name
        )
    for other, warned in (("b", False), ("c", True)):
        assert main(["profile", str(tmp_path / "a"), str(tmp_path / other)]) == 0
        assert ("controller.planner" in capsys.readouterr().err) == warned
    assert main(["profile", str(tmp_path / "a"), "--length-unit", "mm"]) == 2
