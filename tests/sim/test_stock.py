"""MuJoCo's own contacts stand for the same ground as ours."""

import mujoco
import numpy as np
import pytest

import sbip
from sbip.sim.simulator import Simulation
from tests.sim.rig import holding, robot_named, trace

GROUNDS = {
    "floor": {},
    "slope": {"slope_deg": 12, "slope_direction_deg": 40},
    "ramp": {"slope_deg": 20, "slope_start": 1.0, "slope_direction_deg": -30},
    "ridge": {"slope_deg": -20, "slope_start": 1.0, "slope_direction_deg": 30},
    "stairs": {"stairs": {"rise": -0.12, "count": 4}},
    "blocks": {"blocks": {"height": 0.1, "size": 0.35, "length": 1.5, "width": 3}},
    "pits": {
        "gaps": {"width": 0.3, "start": -2},
        "stones": {"height": 0.05, "stagger": 0.1, "count": 3, "start": 0.7},
        "beam": {"width": 0.4, "start": 2},
        "cover": {"height": 0.1},
    },
    "steps": {
        "steps": [
            {"x_min": 0.8, "height": 0.1},
            {"x_min": 1.2, "x_max": 2.0, "y_max": 0.5, "height": -0.3},
            {"x_max": -1.0, "y_min": -0.4, "y_max": 1.0, "height": 0.05},
        ]
    },
}


def stock(ground):
    values = {"simulator": "mujoco", "ground": ground, "start.height": 2.0}
    return Simulation(robot_named("go2"), sbip.Scenario(robot="go2").with_values(values))


@pytest.mark.parametrize("ground", GROUNDS)
def test_rays_meet_the_surface_that_the_scenario_describes(ground):
    simulation, hit = stock(GROUNDS[ground]), np.zeros(1, np.int32)
    for x, y in np.random.default_rng(0).uniform(-3, 3, (200, 2)):
        if np.hypot(x, y) > 0.6:
            start, down = np.array([x, y, 10.0]), np.array([0.0, 0.0, -1.0])
            drop = mujoco.mj_ray(simulation.model, simulation.data, start, down, None, 1, -1, hit)
            assert 10 - drop == pytest.approx(simulation.relief.height(x, y), abs=0.005)


@pytest.mark.parametrize("ground", ["floor", "slope"])
def test_the_feet_bear_the_weight_and_the_accelerometer_reads_gravity(ground):
    simulation = stock(GROUNDS[ground])
    last = trace(simulation, 1.5, holding(simulation))[-1]
    weight = simulation.robot.mass * 9.81
    assert last["foot_force"].sum(axis=0) == pytest.approx([0, 0, weight], abs=0.02 * weight)
    assert last["contacts"].all() and last["foot_slip"].max() < 0.002
    assert np.linalg.norm(simulation.measurement.linear_acceleration) == pytest.approx(9.81, 0.02)


def test_it_slides_at_the_rate_that_friction_allows():
    simulation = stock({"slope_deg": 20, "friction": 0.2})
    rows = trace(simulation, 1.0, holding(simulation))
    expected = 9.81 * (np.sin(np.radians(20)) - 0.2 * np.cos(np.radians(20)))
    assert np.linalg.norm(rows["v"][-1, :3]) == pytest.approx(expected, rel=0.1)


@pytest.mark.parametrize(
    "ground",
    [
        {"stiffness": 900},
        {"material": "sand"},
        {"roughness": 0.01},
        {"hardness": 2},
        {"stairs": {"rise": 0.1}, "slope_deg": 5},
    ],
)
def test_ground_that_mujoco_lacks_is_refused(ground):
    with pytest.raises(sbip.InputError, match=f"ground.{next(iter(ground))}"):
        stock(ground)
