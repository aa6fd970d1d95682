import cmath
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sbip
from sbip.field.route import Follower, Route

PLACES = st.tuples(st.integers(-3, 3), st.integers(-3, 3))


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.lists(PLACES, min_size=1, max_size=4), PLACES, st.floats(-3, 3))
def test_a_body_that_obeys_stays_on_the_lines_whatever_its_own_frame(points, origin, turn):
    route, place, heading, path = Route(points=tuple(points)), 0j, 0.0, [(0, 0)]
    follower = Follower(route)
    while not follower.finished:
        seen, half = complex(*origin) + place * cmath.rect(1, turn), (heading + turn) / 2
        asked = follower.steer(
            np.array([seen.real, seen.imag, 0, 0, 0, math.sin(half), math.cos(half)])
        )
        place += 0.02 * complex(asked.forward, asked.lateral) * cmath.rect(1, heading)
        heading += 0.02 * asked.yaw
        path.append((place.real, place.imag))
        assert len(path) < 6000 and math.hypot(asked.forward, asked.lateral) < 0.56
    assert route.distances((0, 0), np.array(path)).max() < 0.06
    assert math.dist(path[-1], points[-1]) < 0.08


def test_the_distance_to_a_route_is_to_its_nearest_line():
    route, places = Route(points=((2, 0), (2, 0), (2, 2))), np.array([[1, 0.3], [5, 6], [-1, 0]])
    assert route.distances((0, 0), places) == pytest.approx([0.3, 5, 1])
    assert route.length((0, 0)) == 4


class Stateless:
    def __init__(self, robot):
        self.step = sbip.LocomotionController(robot).step


@pytest.mark.parametrize("own", [True, False])
def test_blind_on_sand_it_turns_a_corner_and_stops_at_the_end(own):
    values = {"ground": {"material": "sand"}, "command.forward": 0, "duration": 20}
    values |= {"start": {"position": [3, 1], "heading_deg": 90}, "route.points": [[3, 2], [2, 2]]}
    scenario = sbip.load_scenario("go2_blind").with_values(values)
    log = sbip.run(scenario, None if own else Stateless(sbip.load_robot("go2")))
    kpis = sbip.kpis(log)
    assert kpis["arrived"] is True and kpis["path_error"] < 0.15 and kpis["duration"] < 12
    assert log["q"][-1, :2] == pytest.approx([2, 2], abs=0.12)
    log["q"][-1, 0] += 1  # it believes that it has arrived, and has not
    assert sbip.kpis(log)["arrived"] is False


def test_a_run_that_is_too_short_has_not_arrived():
    scenario = sbip.Scenario(robot="go2", duration=0.1, route=Route(points=((0.3, 0),)))
    assert "too short" in scenario.warnings()[0]
    assert sbip.kpis(sbip.run(scenario))["arrived"] is False


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("points = []", "1 to 1000 pairs"),
        ("points = [1, 2]", "points.0 must be a list of 2"),
        ("points = [[1, 2]]\nspeed = 0", "speed must be between"),
        ("points = [[1, 2]]\n[command]\nforward = 1", "sets the velocity"),
    ],
)
def test_mistakes_are_named(lines, cause, tmp_path):
    (tmp_path / "way.toml").write_text(f'robot = "go2"\n[route]\n{lines}')
    with pytest.raises(sbip.InputError, match=rf"way\.toml.*{cause}"):
        sbip.load_scenario(tmp_path / "way.toml")


def test_abreast_of_the_last_point_is_not_there():
    follower = Follower(Route(points=((2, 0),)))
    follower.steer(np.array([0, 0, 0, 0, 0, 0, 1.0]))
    assert follower.steer(np.array([2, 2.5, 0, 0, 0, 0, 1.0])).lateral < 0 and not follower.finished
    follower.steer(np.array([2, 0.01, 0, 0, 0, 0, 1.0]))
    assert follower.finished
