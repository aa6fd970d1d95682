"""Walking with height maps, also with ones that lie."""

import copy
import dataclasses

import numpy as np
import pytest

import sbip
from benchmarks import sight
from sbip.planning.records import FootState
from sbip.rising.modes import Mode
from tests.control.walking import attitude, controller, robot, walk


def seeing(duration, ground, speed=0.5, **changes):
    values = {"realistic": True, "controller.rate": 500, "sight": {}, "ground": ground}
    scenario = sbip.Scenario(robot="go2", duration=duration, command=sbip.Velocity(speed))
    return scenario.with_values(values | changes)


def kicks(log):
    """No friction gives so level a force."""
    force = log["foot_force"]
    level = np.linalg.norm(force[..., :2], axis=-1)
    return ((level > 2 * force[..., 2]) & (level > 10)).any(axis=1).sum()


@pytest.mark.parametrize("simulator", ["sbip", "mujoco"])
def test_it_steps_over_a_gap_that_fells_it_blind(simulator):
    scenario = seeing(4.5, {"gaps": {"width": 0.3, "start": 0.9}}, simulator=simulator)
    log = walk(scenario)
    assert log["foot_position"][-1, :, 0].min() > 1.2
    assert log["foot_position"][..., 2].min() > 0
    assert sbip.run(dataclasses.replace(scenario, sight=None)).meta["outcome"]["fell"]


def test_it_keeps_to_stepping_stones():
    log = walk(seeing(5.5, {"stones": {"count": 3, "height": 0.03, "start": 0.8}}))
    assert log["foot_position"][-1, :, 0].min() > 1.8
    assert log["foot_position"][..., 2].min() > -0.03


@pytest.mark.parametrize("rise", [0.15, -0.15])
def test_it_takes_stairs_and_kicks_no_riser(rise):
    log = walk(seeing(5, {"stairs": {"rise": rise, "count": 3, "start": 0.9}}))
    soles = log["foot_position"][-300:, :, 2].min(axis=0) - robot("go2").foot_radius
    assert soles == pytest.approx([3 * rise] * 4, abs=0.01)
    assert kicks(log) == 0


@pytest.mark.parametrize(("way", "least"), [("up", 0.8), ("down", 0.65)])
def test_it_keeps_most_of_its_speed_on_a_flight(way, least):
    course = sight.COURSES[f"Stairs of 17 cm at 1 m/s, {way}"]
    result = sight.attempt(sight.draw_case("go2", course, 0, "sbip", True))
    assert result["outcome"] == "crossed" and not result["kicks"] and result["speed"] > least


def test_down_a_ledge_beyond_its_reach_it_does_not_lurch_towards_the_foot():
    ledge = {"steps": [{"x_min": 0.8, "height": -0.32}]}
    logs = [walk(seeing(6, ledge, seed=seed)) for seed in range(3)]
    assert all(log["foot_position"][-1, :, 0].min() > 0.8 for log in logs)
    assert np.mean([np.abs(attitude(log)[:, 0]).max() for log in logs]) < 0.3


@pytest.mark.parametrize(
    ("ground", "words"),
    [
        ({"steps": [{"x_min": 2, "height": -1.5}]}, "drops too far"),
        ({"steps": [{"x_min": 2, "height": 1.0}]}, "too high"),
        ({"gaps": {"width": 0.6, "start": 2}}, "too wide"),
        ({"stairs": {"rise": 0.3, "start": 2}}, "too high"),
    ],
    ids=["cliff", "wall", "gap", "stairs"],
)
def test_it_stops_before_what_it_cannot_cross_and_says_why(ground, words):
    driver = sbip.LocomotionController(robot("go2"), rate=500)
    log = sbip.run(seeing(4.5, ground, 1.5), driver)
    assert not log.meta["outcome"]["fell"] and words in driver.status.warning
    assert 1.5 < log["foot_position"][..., 0].max() < 1.95
    assert np.abs(log["v"][-1, :2]).max() < 0.05


def test_a_second_riser_that_noise_hides_now_and_then_is_still_refused():
    case = sight.draw_case("go2", sight.TOO_MUCH["Stairs of 30 cm, up"], 10013, "sbip", True)
    assert sight.attempt(case)["outcome"] == "refused"


def test_tallest_step_is_the_most_that_it_takes():
    kerb = {"steps": [{"x_min": 0.8, "height": 0.15}]}
    logs = (walk(seeing(3, kerb, tuning={"tallest_step": most})) for most in (0.1, 0.2))
    assert [log["foot_position"][-1, :, 0].max() > 0.8 for log in logs] == [False, True]


def test_the_edges_of_seen_ground_bind_the_footholds():
    scenario = seeing(2.6, {"stairs": {"rise": -0.2, "start": 0.7}})
    driver = controller(scenario)
    usual = sbip.run(scenario, driver)["q"][-1]
    driver.weights["edge"] = 0
    assert not np.array_equal(sbip.run(scenario, driver)["q"][-1], usual)


def test_a_ledge_that_a_leading_knee_cannot_pass_is_refused_going_up_only():
    def furthest(height):
        ledge = seeing(3.5, {"steps": [{"x_min": 0.6, "height": height}]}, 0.4, robot="solo12")
        return walk(ledge)["foot_position"][-1, :, 0].max()

    assert furthest(0.2) < 0.6 < furthest(-0.2)


def test_slow_knees_take_a_taller_step_down_than_up():
    def furthest(height):
        ledge = seeing(6, {"steps": [{"x_min": 1.0, "height": height}]}, 0.4, robot="anymal_c")
        return walk(ledge)["foot_position"][-1, :, 0].max()

    assert furthest(0.28) < 1.0 < furthest(-0.28)


@pytest.mark.parametrize("drop", [0.0, 1.5])
def test_ground_that_returns_no_ray_is_felt_for_on_three_feet(drop):
    ground = {"steps": [{"x_min": 0.8, "height": -drop}]} if drop else {}
    driver = sbip.LocomotionController(robot("go2"), rate=500)
    log = sbip.run(seeing(7.5, ground, sight={"dark": [0.8, 9]}), driver)
    assert not log.meta["outcome"]["fell"]
    sounding = log["foot_states"] == FootState.SOUNDING
    assert log["foot_position"][sounding][:, 0].max() > 0.85
    standing = sounding.any(axis=1, keepdims=True) & ~sounding
    assert np.mean(log["foot_force"][standing][:, 2] > 0) > 0.99
    assert (log["foot_position"][-1, :, 0].min() > 0.8) == (not drop)
    assert ("neither seen nor felt" in (driver.status.warning or "")) == bool(drop)


def test_asked_away_from_a_cliff_it_goes():
    back = [{"time": 2.5, "velocity": {"forward": -0.5}}]
    log = walk(seeing(4.5, {"steps": [{"x_min": 1, "height": -1.5}]}, schedule=back))
    assert log["q"][:, 0].max() - log["q"][-1, 0] > 0.4


def test_it_backs_away_from_a_cliff_that_it_has_felt_for():
    back = [{"time": 7, "velocity": {"forward": -0.5}}]
    cliff = {"steps": [{"x_min": 0.8, "height": -1.5}]}
    log = walk(seeing(11.5, cliff, sight={"dark": [0.8, 9]}, schedule=back))
    assert (log["foot_states"] == FootState.SOUNDING).any() and log["q"][-1, 0] < 0


def test_it_learns_that_grass_bears_nothing():
    log = walk(seeing(4.5, {"cover": {"height": 0.15, "x_min": 0.9}}))
    assert log["q"][-1, 0] > 1.8
    assert log["map_depth"][-1] == pytest.approx(0.15, abs=0.025)


@pytest.mark.parametrize("rise", [0.15, -0.15])
def test_it_moves_maps_that_are_off_towards_the_truth(rise):
    """Only a foot that comes near an edge tells of that, so it depends on the gait's phase."""
    flights = [{"stairs": {"rise": rise, "count": 6, "start": x}} for x in (0.85, 0.9, 0.95)]
    logs = [walk(seeing(6.5, stairs, sight={"offset": [0.1, 0, 0]})) for stairs in flights]
    assert 0.03 < np.median([log["map_shift"][:, 0].max() for log in logs]) < 0.15
    assert all(log["q"][-1, 0] > 2 for log in logs)


def test_a_map_of_nothing_but_unknown_cells_is_no_cliff():
    log = walk(seeing(3, {}, sight={"missing": 1.0}))
    assert log["q"][-1, 0] > 1.2


def test_a_copy_made_while_a_map_is_half_taken_gives_the_same_commands():
    go2 = robot("go2")
    driver = sbip.LocomotionController(go2, rate=500)
    states = [sbip.State(n / 500, go2.standing, np.zeros(18)) for n in range(40)]
    heights = np.random.default_rng(0).uniform(0, 0.1, (64, 64))
    assert driver.see(sbip.HeightMap(0, heights, 0.04, (-1, -1), *np.split(go2.standing[:7], [3])))
    for state in states[:4]:
        driver.step(state)
    twin = copy.deepcopy(driver)
    for state in states[4:]:
        assert np.array_equal(twin.step(state).torque, driver.step(state).torque)
    assert twin.telemetry["map_trust"] > 0
    with pytest.raises(sbip.InputError, match="HeightMap"):
        driver.see(heights)


def test_asked_to_lie_down_while_it_feels_over_a_cliff_it_stays_on_top():
    class LiesDown(sbip.LocomotionController):
        def step(self, seen, velocity):
            if self._records.planning.sounding.move == 3 and self.mode is Mode.UPRIGHT:
                self.lie_down()
            return super().step(seen, velocity)

    driver = LiesDown(robot("go2"), rate=500)
    cliff = {"steps": [{"x_min": 0.8, "height": -1.5}]}
    log = sbip.run(seeing(9, cliff, sight={"dark": [0.8, 9]}), driver)
    assert driver.mode is Mode.RESTING and not log.meta["outcome"]["fell"]
    assert log["foot_position"][-1, :, 2].min() > 0


def test_a_wall_that_noise_breaks_up_in_the_map_is_still_not_touched():
    class Flickering(sbip.LocomotionController):
        def see(self, seen):  # from now on the wall's face is lost, and only its shadow is left
            if seen.time > 1.5:
                wall = seen.heights > seen.base_position[2] - 0.2
                seen = dataclasses.replace(seen, heights=np.where(wall, np.nan, seen.heights))
            return super().see(seen)

    driver = Flickering(robot("go2"), rate=500)
    log = sbip.run(seeing(5, {"steps": [{"x_min": 1.2, "height": 1.0}]}), driver)
    assert "too high" in driver.status.warning and log["foot_position"][..., 0].max() < 1.15
