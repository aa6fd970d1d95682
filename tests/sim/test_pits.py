"""Gaps, stepping stones and a beam, in both simulators."""

import numpy as np
import pytest

import sbip
from sbip.sim.simulator import Simulation
from tests.sim.rig import holding, robot_named, trace


def on(ground, simulator="sbip", seed=0):
    scenario = sbip.Scenario(robot="go2").with_values({"ground": ground, "simulator": simulator})
    return Simulation(robot_named("go2"), scenario, seed=seed)


def test_gaps_and_a_beam_are_where_their_keys_say():
    gaps = {"width": 0.3, "depth": 0.7, "count": 2, "spacing": 0.5}
    height = on({"gaps": gaps, "beam": {"width": 0.4, "start": 3, "length": 1}}).relief.height
    edges = np.array([1, 1.3, 1.8, 2.1, 3, 4])
    assert height(edges - 1e-6, 0.21) == pytest.approx([0, -0.7, 0, -0.7, 0, -0.5])
    assert height(edges + 1e-6, 0.21) == pytest.approx([-0.7, 0, -0.7, 0, -0.5, 0])
    assert height(3.5, [-50, -0.21, -0.19, 0.19]) == pytest.approx([-0.5, -0.5, 0, 0])


def test_stones_cover_their_share_of_the_pit_and_follow_the_seed():
    stones = {"size": 0.2, "spacing": 0.1, "height": 0.04, "stagger": 0.1, "count": 5}
    x, y = np.meshgrid(np.arange(0.5, 3, 0.01) + 0.005, np.arange(-2, 2, 0.01), indexing="ij")
    first, again, other = (on({"stones": stones}, seed=s).relief.height(x, y) for s in (0, 0, 1))
    assert np.array_equal(first, again) and not np.array_equal(first, other)
    in_pit = (x > 1) & (x < 2.6)
    tops = first[in_pit & (first > -0.5)]
    assert len(tops) == 5 * 8 * 20**2 and len(np.unique(tops)) == 40
    assert 0.03 < np.abs(tops).max() <= 0.04 and not first[~in_pit].any()
    assert (first[(x > 1) & (x < 1.1) | (x > 2.5) & (x < 2.6)] == -0.5).all()


@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.parametrize(
    ("soil", "simulator"), [({}, "sbip"), ({}, "mujoco"), ({"material": "sand"}, "sbip")]
)
def test_legs_that_are_thrown_along_a_ditch_meet_its_wall(soil, simulator, way):
    ditch = {"gaps": {"width": 1.2, "depth": 0.25, "start": 1}, "friction": 0.01}
    simulation = on(ditch | soil, simulator)
    command, q = holding(simulation), simulation.robot.standing.copy()
    q[:3] += 1.6 + 0.15 * way, 0, -0.24
    simulation.place(q, np.r_[2.5 * way, np.zeros(17)])
    feet = trace(simulation, 0.3, command)["foot_position"]
    past = way * (feet[..., 0] - 1.6) - 0.6
    assert past.max() > -0.15, "it got there"
    assert past[feet[..., 2] < -0.05].max() < 0.003


@pytest.mark.parametrize("simulator", ["sbip", "mujoco"])
@pytest.mark.parametrize(("shift", "lands"), [(0, True), (0.15, False)])
def test_a_robot_stands_on_stones_and_drops_between_them(simulator, shift, lands):
    simulation = on({"stones": {"size": 0.16, "spacing": 0.14, "count": 3}}, simulator)
    command, q = holding(simulation), simulation.robot.standing.copy()
    q[:3] += 1.37, shift, 0.005
    simulation.place(q)
    feet = trace(simulation, 0.3, command)["foot_position"][-1]
    assert feet[:, 2] == pytest.approx(0.023, abs=0.004) if lands else feet[:, 2].max() < -0.1


@pytest.mark.parametrize(
    ("ground", "cause"),
    [
        ({"gaps": {}}, "ground.gaps.width is required"),
        ({"gaps": {"width": 0.3, "depth": -1}}, "depth must be between 0.01 and 2"),
        ({"stones": {"count": 10**6}}, "count must be between 1 and 40"),
        ({"stones": {"height": 0.6}}, "height must be between 0 and 0.5"),
        ({"cover": {"height": 0.1, "x_min": 2, "x_max": 1}}, "x_min must be less than x_max"),
        ({"beam": {"width": 0.3}, "slope_deg": 5}, "no ground.beam on a slope"),
    ],
)
def test_impossible_ground_is_refused(ground, cause):
    with pytest.raises(sbip.InputError, match=cause):
        on(ground, "mujoco")
