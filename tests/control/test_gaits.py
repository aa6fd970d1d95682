"""Gaits, poses, and the ways of extending the controller."""

import runpy
from pathlib import Path

import numpy as np
import pytest

import sbip
from sbip.planning.choices import GAITS
from tests.control.walking import (
    FIRM,
    STILL,
    attitude,
    landings,
    recorded,
    robot,
    stride_period,
    trot,
    velocities,
    walk,
)

EXAMPLES = Path(__file__).parents[2] / "examples"
GAIT_SPEEDS = {"walk": 0.15, "trot": 0.5, "flying_trot": 0.8, "pace": 0.4}


def assert_order_of_steps(log, gait, since):
    period, first = stride_period(log, since), landings(log, 0, since)[0]
    phases = np.array([landings(log, leg, since)[0] - first for leg in range(4)]) / period
    assert np.abs((phases - gait.offsets + 0.5) % 1 - 0.5).max() < 0.1


@pytest.mark.parametrize("gait", GAIT_SPEEDS)
def test_each_gait_keeps_its_order_and_the_command(gait):
    speed = GAIT_SPEEDS[gait]
    log = walk(trot(5.0, FIRM | {"controller.gait": gait, "command.forward": speed}))
    assert_order_of_steps(log, GAITS[gait], since=2.5)
    assert velocities(log, 2.5).mean(axis=0) == pytest.approx([speed, 0, 0], abs=0.05)
    feet_down = np.sum(log["foot_force"][log["time"] > 2.5, :, 2] > 0, axis=1)
    assert (feet_down.min() == 0) == (gait == "flying_trot")
    if gait == "walk":
        assert np.mean(feet_down >= 3) > 0.9


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("walk", "trot"),
        ("trot", "walk"),
        ("trot", "pace"),
        ("pace", "flying_trot"),
        ("flying_trot", "trot"),
    ],
)
def test_one_gait_turns_into_another_without_stopping(first, second):
    schedule = [{"time": 1.5, "gait": second}]
    changes = {"controller.gait": first, "command.forward": 0.25, "schedule": schedule}
    log = walk(trot(7.0, FIRM | changes))
    assert_order_of_steps(log, GAITS[second], since=4.5)
    each_second = [velocities(log, time, time + 1)[:, 0].mean() for time in range(1, 7)]
    assert each_second == pytest.approx([0.25] * 6, abs=0.06)


def test_the_gait_stand_brings_a_trot_to_rest_whatever_the_command():
    log = walk(trot(6.0, {"schedule": [{"time": 1, "gait": "stand"}, {"time": 4, "gait": "trot"}]}))
    assert np.abs(velocities(log, 3.5, 4)).max() < 0.02
    assert log["contacts"][1400:1600].all()
    assert velocities(log, 5)[:, 0].mean() == pytest.approx(0.5, abs=0.07)


@pytest.mark.parametrize("command", [STILL, {}], ids=["standing", "trotting"])
def test_the_base_takes_the_pose_asked_for(command):
    pose = {"height": -0.03, "roll": 0.1, "pitch": -0.12, "yaw": 0.15}
    log = walk(trot(4.0, FIRM | command | {"schedule": [{"time": 1.5, "pose": pose}]}))
    poses = np.column_stack([log["q"][:, 2], attitude(log)])
    change = poses[-300:].mean(axis=0) - poses[300:600].mean(axis=0)
    assert change[0] == pytest.approx(-0.03, abs=0.006)
    assert change[1:] == pytest.approx([0.1, -0.12, 0.15 if command else 0], abs=0.025)


@pytest.mark.parametrize("sign", [-1, 1])
def test_an_absurd_pose_is_limited(sign):
    pose = dict.fromkeys(("height", "roll", "pitch", "yaw"), 3.0 * sign)
    log = walk(trot(3.0, FIRM | STILL | {"schedule": [{"time": 0, "pose": pose}]}))
    assert (sign * attitude(log)[-1] > 0.1).all()
    assert np.abs(log["v"][-1]).max() < 0.2


@pytest.mark.parametrize("solver", ["daqp", "osqp"])
def test_the_plain_solvers_walk_as_the_compiled_one_does(solver):
    scenario, compiled, _ = recorded(False)
    log = walk(scenario.with_values({"controller.solver": solver, "duration": 0.5}))
    assert not log["planned_contacts"].all()
    np.testing.assert_allclose(log["q"], compiled["q"][: len(log)], atol=0.02)


def test_the_example_task_spares_a_foot():
    names = runpy.run_path(str(EXAMPLES / "own_task.py"))
    log, weight = names["log"], robot("go2").mass * 9.81
    assert log.meta["outcome"]["status"] == "completed"
    assert log["foot_force"][0, 0, 2] > 0.2 * weight
    assert log["planned_forces"][-1, 0, 2] == pytest.approx(names["MOST"], abs=1e-6)
    assert log["foot_force"][-1, 0, 2] == pytest.approx(
        names["MOST"], abs=5
    )  # the joints' friction
    assert log["foot_force"][-1, :, 2].sum() == pytest.approx(weight, rel=0.05)


def test_the_example_gait_walks_in_its_own_order():
    names = runpy.run_path(str(EXAMPLES / "own_gait.py"))
    assert names["log"].meta["outcome"]["status"] == "completed"
    assert_order_of_steps(names["log"], names["amble"], since=2)
    assert sbip.kpis(names["log"])["mean_speed"] == pytest.approx(0.3, abs=0.04)


@pytest.mark.parametrize(
    "settings",
    [{"offsets": (0, 0.5, 0.5)}, {"offsets": (0, 0.5, 0.5, 1)}, {"duty": 0.1}, {"width": 0}],
)
def test_an_impossible_gait_is_refused(settings):
    with pytest.raises(sbip.InputError, match=next(iter(settings))):
        sbip.Gait(**{"offsets": (0, 0.5, 0.5, 0), "duty": 0.5} | settings)
