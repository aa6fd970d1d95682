"""A user's own weights, terms and planner."""

import copy
import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import sbip
from tests.control.walking import (
    FIRM,
    FORWARD,
    RIGID,
    answers,
    controller,
    recorded,
    robot,
    stride_period,
    trot,
    velocities,
    walk,
)

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_example_term_spares_a_foot():
    names = runpy.run_path(str(EXAMPLES / "own_term.py"))
    log = names["log"]
    peaks = log["foot_force"][log["time"] > 1, :, 2].max(axis=0)
    assert log.meta["outcome"]["status"] == "completed"
    assert peaks[0] < 1.15 * names["MOST"] < peaks[1]


def test_a_cost_on_the_footholds_moves_them():
    scenario = trot(2.5, FIRM)
    driver = controller(scenario)
    driver.add_term(lambda now: sbip.Term(now.footholds[0, 1] - now.com[0, 1], 0.16, weight=300))
    log = walk(scenario, driver)
    aside = (log["foot_position"][:, 0, 1] - log["com"][:, 1])[-200:]
    assert aside[log["contacts"][-200:, 0] != 0].mean() == pytest.approx(0.16, abs=0.02)


def test_each_weight_changes_the_plan_and_outlasts_a_reset_and_a_copy():
    scenario, _, observations = recorded(False)
    driver = controller(scenario)
    usual = answers(driver, observations[:200])
    limits = {"torque", "joint_range", "knee_speed", "reach", "descent", "edge"}
    for name in driver.weights.keys() - limits:
        driver.weights[name] *= 4
        driver.reset()
        assert (answers(driver, observations[:200]) != usual).any(), name
        assert copy.deepcopy(driver).weights == driver.weights
        driver.weights[name] /= 4


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [("haet", 1, "did you mean 'heat'"), ("heat", -1, "from 0"), ("heat", np.nan, "from 0")],
)
def test_a_bad_weight_is_refused(name, value, words):
    with pytest.raises(sbip.InputError, match=words):
        sbip.LocomotionController(robot("go2")).weights[name] = value


@pytest.mark.parametrize("spoilt", [{"target": np.nan}, {"upper": np.nan}], ids=str)
def test_a_nan_in_a_term_never_becomes_a_torque(spoilt):
    driver = sbip.LocomotionController(robot("go2"))
    driver.add_term(lambda now: sbip.Term(now.com, **spoilt))
    assert not answers(driver, recorded(True)[2][:30])[:, 4].any()
    assert "no solution" in driver.status.fault


def test_a_hot_motor_is_spared():
    def heat(temperature):
        scenario = trot(3.0, RIGID)
        driver = controller(scenario)
        driver.spare_motors([temperature] + 11 * [30])
        return np.mean(walk(scenario, driver)["torque"][400:, 0] ** 2)

    assert heat(78) < 0.8 * heat(30)


def test_an_own_planner_sees_the_ground_and_sets_the_timing_and_the_clearance():
    raibert, seen = runpy.run_path(str(EXAMPLES / "own_planner.py"))["raibert"], []

    def planner(now):
        seen.append(now)
        return replace(raibert(now), period=0.5, clearance=0.08)

    log = walk(trot(4.0, FIRM), sbip.LocomotionController(robot("go2"), planner=planner))
    assert [each.stiffness for each in seen[-1].grounds] == pytest.approx([3000] * 4, rel=0.25)
    assert seen[-1].surface == pytest.approx([0] * 4, abs=0.015)
    assert stride_period(log, 2) == pytest.approx(0.5, abs=0.02)
    top = log["foot_position"][-400:, :, 2].max() - robot("go2").foot_radius
    assert top == pytest.approx(0.08, abs=0.015)
    assert velocities(log, 2)[:, 0].mean() == pytest.approx(0.5, abs=0.05)


def test_an_own_planners_forces_are_asked_of_the_feet():
    forces = np.array([[5, 0, 45], [5, 0, 45], [-5, 0, 34], [-5, 0, 34]])
    driver = sbip.LocomotionController(
        robot("go2"), planner=lambda now: sbip.Steps(now.feet[:, :2], [0, 0], forces)
    )
    driver.step(sbip.State(0.0, robot("go2").standing, np.zeros(18)), FORWARD)
    squeeze = driver.status.planned_forces[:, 0] @ [1, 1, -1, -1] / 4
    assert squeeze == pytest.approx(5, abs=0.5)
