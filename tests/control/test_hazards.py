"""Blind, over what is in the way; and giving up where there is no way."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import sbip
from sbip.control.senses import new_records
from sbip.planning.goal import govern
from sbip.planning.records import FootState
from tests.control.walking import NOISY, RIGID, attitude, controller, robot, trot, velocities, walk

either_simulator = pytest.mark.parametrize("simulator", ["sbip", "mujoco"])


def on_a_floor(duration, changes):
    floor = sbip.Scenario(robot="go2", duration=duration, command=sbip.Velocity(0.5))
    return floor.with_values(NOISY).with_values(changes)


@either_simulator
@pytest.mark.parametrize("rise", [0.12, -0.15])
def test_it_takes_a_kerb_and_then_steps_low_again(rise, simulator):
    log = walk(
        on_a_floor(9, {"ground.steps": [{"x_min": 0.8, "height": rise}], "simulator": simulator})
    )
    soles = log["foot_position"][-400:, :, 2] - robot("go2").foot_radius - rise
    assert np.abs(soles.min(axis=0)).max() < 0.01 and soles.max() < 0.06
    reflex = (FootState.RETRYING, FootState.STOPPING) if rise > 0 else (FootState.SEARCHING,)
    assert np.isin(log["foot_states"], reflex).any() and log["alert"].max() > 0.9


@either_simulator
@pytest.mark.parametrize(("name", "rise"), [("go2", 0.2), ("anymal_c", 0.18)])
def test_it_feels_its_way_up_a_tall_kerb(name, rise, simulator):
    kerb = {"robot": name, "ground.steps": [{"x_min": 1.2, "height": rise}]}
    log = walk(on_a_floor(8, kerb | {"simulator": simulator}))
    soles = log["foot_position"][-400:, :, 2] - robot(name).foot_radius
    assert soles.min(axis=0) == pytest.approx([rise] * 4, abs=0.01)


@either_simulator
@pytest.mark.parametrize(("push", "caught_by"), [(1.5, 4), (2.2, 5)])
def test_a_hard_push_is_caught(push, caught_by, simulator):
    pushes = [{"time": 2, "lateral": push}]
    log = walk(on_a_floor(caught_by + 1, {"pushes": pushes, "simulator": simulator}))
    assert velocities(log, caught_by).mean(axis=0) == pytest.approx([0.5, 0, 0], abs=0.1)


@pytest.mark.parametrize(
    "ground",
    [{"roughness": 0.03}, {"material": "sand", "slope_deg": 15, "slope_start": 0.8}],
    ids=["bumps", "sand slope"],
)
def test_it_makes_headway(ground):
    assert walk(on_a_floor(6, {"ground": ground}))["q"][-1, 0] > 1.8


@pytest.mark.parametrize("name", ["go2", "solo12"])
def test_it_stays_up_on_ice(name):
    log = walk(on_a_floor(8, {"robot": name, "command.forward": 0.3, "ground.friction": 0.1}))
    assert log["q"][-1, 0] > 1.5
    assert np.abs(attitude(log)[:, :2]).max() < 0.3


def test_at_a_wall_it_stands_and_says_why_until_the_command_changes():
    back = [{"time": 10, "velocity": {"forward": -0.3}}]
    scenario = on_a_floor(13, {"ground.steps": [{"x_min": 0.9, "height": 1}], "schedule": back})
    driver, warnings = controller(scenario), []

    class Listener:
        telemetry = driver.telemetry

        def step(self, seen, velocity):
            warnings.append(driver.status.warning)
            return driver.step(seen, velocity)

    log = walk(scenario, Listener())
    touch = np.argmax(log["foot_position"][..., 0].max(axis=1) > 0.87)
    assert not any(warnings[:touch]) and "no headway" in warnings[touch + 3 * 400]
    assert "too high" in warnings[3990] and not log["walking"][3990]
    assert warnings[-1] is None and velocities(log, 12)[:, 0].mean() < -0.2


@pytest.mark.parametrize("seed", range(4))
def test_a_wall_that_its_feet_slide_down_is_not_taken_for_a_slope(seed):
    scenario = on_a_floor(9, {"ground.steps": [{"x_min": 0.9, "height": 1}], "seed": seed})
    driver = controller(scenario)
    walk(scenario, driver)
    assert "too high" in driver.status.warning


def test_the_rigid_baseline_lifts_its_feet_out_of_soft_ground():
    settings = {"controller.planner": "rigid", "controller.contact": "rigid"}
    ratio = {
        "ground.stiffness": robot("go2").mass * 9.81 / (2 * 0.26 * robot("go2").standing_height)
    }
    assert sbip.kpis(walk(trot(6.0, settings | ratio)))["slip_per_metre"] < 0.3


def test_low_steps_on_a_floor_cost_less_than_high_ones():
    low, high = (
        sbip.kpis(walk(trot(4.0, RIGID | changes)))["cot"]
        for changes in ({}, {"tuning.step_height": 0.15})
    )
    assert low < 0.6 * high


def test_a_nose_against_a_wall_is_not_a_fall():
    wall = {"robot": "anymal_c", "ground.steps": [{"x_min": 0.9, "height": 2}]}
    log = walk(on_a_floor(3, wall))
    assert log["q"][:, 0].max() + robot("anymal_c").trunk[1][0] == pytest.approx(0.9, abs=0.03)
    assert log["trunk_clearance"].min() > 0.3


def test_it_climbs_from_soft_level_ground_onto_a_steep_ramp():
    log = walk(trot(6.0, {"ground.slope_deg": 22, "ground.slope_start": 1.0}))
    assert log["q"][-1, 0] > 2.3


@either_simulator
def test_where_its_feet_slide_back_down_a_slope_it_stands_and_says_why(simulator):
    slope = {"ground.slope_deg": 35, "ground.slope_start": 0.9, "simulator": simulator}
    scenario = on_a_floor(10, slope)
    driver = controller(scenario)
    log = walk(scenario, driver)
    assert "too steep" in driver.status.warning and not log["walking"][-1]


@either_simulator
def test_it_climbs_stairs(simulator):
    steps = [{"x_min": 0.9 + 0.3 * n, "height": 0.13} for n in range(4)]
    log = walk(on_a_floor(7, {"ground.steps": steps, "simulator": simulator}))
    soles = log["foot_position"][-400:, :, 2].min(axis=0) - robot("go2").foot_radius
    assert soles == pytest.approx([4 * 0.13] * 4, abs=0.01)


def test_it_takes_a_kerb_in_sand():
    ground = {"law": "granular", "hardness": 2, "steps": [{"x_min": 0.9, "height": 0.11}]}
    assert walk(on_a_floor(5, {"ground": ground}))["q"][-1, 0] > 1.7


def test_with_heavy_feet_it_trots_more_slowly(tmp_path):
    model = ElementTree.parse(Path(__file__).parents[2] / "robots/go2/go2.urdf")
    for leg in ("FL", "FR", "RL", "RR"):
        model.find(f"link[@name='{leg}_foot']/inertial/mass").set("value", "1.1")
    model.write(tmp_path / "heavy.urdf")
    log = walk(trot(6.0, {"robot": str(tmp_path / "heavy.urdf")}))
    assert log["q"][-1, 0] > 0.8 and np.abs(attitude(log)[:, :2]).max() < 0.35


@pytest.mark.parametrize(("effort", "top_speed", "speed"), [(0.6, 0.7, 0.6), (0.9, 0.7, 0.7)])
def test_giving_up_and_the_top_speed_do_not_compound(effort, top_speed, speed):
    r = new_records(robot("go2"), None, 400, None)
    p = r.planning
    r.orders.may_step = p.schedule.clock.walking = True
    r.reading.dt, r.terrain.friction, p.stride.swing, p.headway.asked[0] = 0.01, 0.7, 0.2, 1.0
    p.headway.effort, p.stride.top_speed, p.outlook.speed = effort, top_speed, np.inf
    known = r.body, r.tuning, r.orders, r.reading, r.estimate, r.terrain
    for _ in range(300):
        seen = r.relief, p.headway, p.outlook, p.sounding, p.floor
        govern(*known, *seen, p.stride, p.schedule, p.goal)
    assert p.goal.limited_velocity == pytest.approx(speed)
