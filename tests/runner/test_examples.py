import runpy
from pathlib import Path

import numpy as np
import pytest

from sbip.soil.laws import LAWS

EXAMPLES = Path(__file__).parents[2] / "examples"


def run_example(name):
    return runpy.run_path(str(EXAMPLES / f"{name}.py"))


def test_own_controller_squats_on_foam():
    log = run_example("own_controller")["log"]
    assert log.meta["outcome"]["status"] == "completed"
    assert np.ptp(log["q"][:, 2]) > 0.05
    weight = log.meta["robot"]["mass"] * 9.81
    assert log["sinkage"].mean() == pytest.approx(weight / (4 * 2400), rel=0.02)


def test_own_ground_law_bears_a_trot():
    try:
        log = run_example("own_ground_law")["log"]
    finally:
        LAWS.pop("turf", None)
    assert log.meta["outcome"]["status"] == "completed"
    sinkage = np.maximum(log["sinkage"], 0)
    spring = 800 * sinkage + 3200 * np.maximum(sinkage - 0.02, 0)
    assert spring.mean() == pytest.approx(log["foot_force"][..., 2].mean(), rel=0.05)


def test_the_controller_walks_on_mujocos_own_contacts():
    names = run_example("own_mujoco_loop")
    assert names["controller"].status.fault is None
    assert names["data"].qpos[0] == pytest.approx(0.5 * 4, rel=0.2)
    assert names["data"].qpos[2] > 0.7 * names["robot"].standing_height


def test_own_state_estimator_is_the_one_believed():
    names = run_example("own_state_estimator")
    log, own = names["log"], names["controller"]._state_estimator
    assert log.meta["outcome"]["status"] == "completed"
    assert log["v"][-400:, 0].mean() == pytest.approx(0.4, rel=0.15)
    np.testing.assert_array_equal(names["controller"].state.q[:3], own.position)


def test_own_ground_estimator_tells_each_foot_its_ground():
    log = run_example("own_ground_estimator")["log"]
    assert log.meta["outcome"]["status"] == "completed"
    x, believed = log["foot_position"][10:, :, 0], log["estimated_stiffness"][10:]
    assert believed[x > 0.72] == pytest.approx(1000) and believed[x < 0.68].min() > 9e5
    assert x[-1].min() > 0.8


def test_own_planner_places_the_feet():
    log = run_example("own_planner")["log"]
    assert log.meta["outcome"]["status"] == "completed"
    assert log["v"][-800:, 0].mean() == pytest.approx(0.5, rel=0.1)
    bearing = log["foot_force"][-800:, :, 2] > 40
    sideways = (log["foot_position"][-800:, :, 1] - log["q"][-800:, 1:2])[bearing]
    assert np.abs(sideways).mean() == pytest.approx(0.11, abs=0.01)


def test_the_estimator_alone_finds_the_ground_and_the_path():
    names = run_example("estimator_alone")
    estimator, log = names["estimator"], names["log"]
    assert estimator.ground.stiffness == pytest.approx(800, rel=0.3)  # it reads soft
    assert estimator.state.q[0] == pytest.approx(log["q"][-1, 0], rel=0.1)


def test_a_timed_task_acts_only_when_and_while_it_is_meant_to():
    names = run_example("own_timed_task")
    sore, well = (names[each]["planned_forces"][:, 0, 2] for each in ("sore", "well"))
    assert sore[401:].max() == pytest.approx(names["MOST"])
    assert min(sore[:400].max(), well[401:].max()) > 1.2 * names["MOST"]


def test_a_wheel_sinks_and_slips_more_in_the_looser_sand():
    firm, loose = run_example("soil_wheel")["results"]
    assert loose[0] > 2 * firm[0] > 0.01 and loose[1] > firm[1] > 0


def test_sand_bears_a_humanoid_and_takes_its_energy():
    names = run_example("soil_humanoid")
    weight = 9.81 * names["env"].unwrapped.model.body_mass.sum()
    assert max(names["borne"]) > weight and names["env"].bed.work < -10
