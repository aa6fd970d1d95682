import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import sbip
from benchmarks.study import study_of
from sbip.cli import main
from sbip.sweep import envelope
from sbip.sweep.challenges import CHALLENGES, with_sinkage_ratio
from sbip.sweep.envelope import bisect, plan_searches, run_envelope
from sbip.sweep.survival import failure

GOOD = {"slip_per_metre": 0.1, "peak_torque_share": 1.0, "peak_speed_share": 0.9}


@settings(derandomize=True, deadline=None)
@given(st.floats(-1, 4), st.integers(1, 8))
def test_bisection_brackets_the_edge_with_levels_that_were_tried(edge, steps):
    trials = bisect(lambda x: {"level": x, "failure": "no" if x > edge else None}, 1, 3, steps)
    good = [trial["level"] for trial in trials if trial["failure"] is None]
    bad = [trial["level"] for trial in trials if trial["failure"]]
    assert len(trials) <= steps + 1
    if edge < 1:
        assert (good, min(bad)) == ([], 1)
    elif edge >= 3:
        assert (max(good), bad) == (3, [])
    else:
        assert max(good) <= edge < min(bad) == max(good) + 2 / 2**steps


def test_softer_ground_keeps_its_damping_ratio():
    robot = sbip.load_robot("go2")
    ground = with_sinkage_ratio(sbip.load_scenario("go2_soft"), robot, 0.5).ground
    assert robot.mass * 9.81 / 2 / ground.stiffness == pytest.approx(0.5 * robot.standing_height)
    assert ground.damping / math.sqrt(ground.stiffness) == pytest.approx(40 / math.sqrt(800))


def test_slopes_are_up_down_and_across_the_way_the_robot_faces():
    scenario = sbip.load_scenario("go2_soft", {"start.heading_deg": 300})
    cases = CHALLENGES["slope"].cases(scenario, sbip.load_robot("go2"), None)(12)
    assert [(case.ground.slope_direction_deg - 300) % 360 for case in cases] == [0, 180, 90]


def walk(forward=0.5, lateral=0.0, yaw=0.0, status="completed"):
    """The log of a robot that faces north-west, nose down, asked for 0.5 m/s."""
    heading = Rotation.from_euler("z", 2.4)
    base = heading * Rotation.from_euler("y", 0.4)
    q, v = np.zeros((10, 19)), np.zeros((10, 18))
    q[:, 3:7] = base.as_quat()
    v[:, :3] = base.inv().apply(heading.apply([forward, lateral, 0.2]))
    v[:, 3:6] = base.inv().apply([0, 0, yaw])
    robot = {"standing_height": 0.3, "mass": 16, "foot_radius": 0.02}
    return sbip.Log(
        {"q": q, "v": v, "command": np.tile([0.5, 0, 0], (10, 1))},
        {"robot": robot, "outcome": {"status": status, "reason": "why"}},
    )


@pytest.mark.parametrize(
    ("log", "kpis", "reason"),
    [
        (walk(), {"slip_per_metre": 0.29}, None),
        (walk(forward=0.46), {}, None),
        (walk(forward=0.44), {}, "off the command: by 0.06 m/s"),
        (walk(lateral=0.1), {}, "off the command: by 0.10 m/s"),
        (walk(yaw=-0.2), {}, "off the command: by 0.20 rad/s"),
        (walk(), {"peak_speed_share": 1.05}, "over a joint's speed limit: 1.05 of it"),
        (walk(), {"slip_per_metre": 0.31}, "slipping: 0.31 m per metre"),
        (walk(status="blew_up"), {}, "blew up: why"),
    ],
)
def test_staying_upright_is_not_enough(log, kpis, reason):
    assert failure(sbip.load_scenario("go2_soft"), log, GOOD | kpis) == reason


def test_sand_is_judged_by_headway_and_stays_sand_as_it_softens():
    sand, robot = sbip.load_scenario("go2_sand"), sbip.load_robot("go2")
    ploughing = GOOD | {"slip_per_metre": 0.9}
    assert failure(sand, walk(), ploughing) is None
    assert "off the command" in failure(sand, walk(forward=0.3), ploughing)
    load = robot.mass * 9.81 / 2
    (soil,) = with_sinkage_ratio(sand, robot, 0.2).ground.soils(load, robot.foot_radius)
    assert soil.law == "granular"
    assert soil.sinkage_under(load) == pytest.approx(0.2 * robot.standing_height, rel=0.02)


def test_an_envelope_without_any_limit_is_a_failure(monkeypatch, tmp_path, capsys):
    monkeypatch.setattr(envelope.runner, "run", lambda *_: walk(status="fell"))
    monkeypatch.setattr(envelope.kpi, "kpis", lambda log: GOOD)
    monkeypatch.setattr("sbip.cli.envelope.Workers", lambda *_: InProcess())
    assert main(["envelope", "go2_soft", "--out", str(tmp_path)]) == 1
    assert "no limit was found" in capsys.readouterr().err


class InProcess:
    say = print

    def map(self, function, items):
        yield from ((index, function(item)) for index, item in items.items())


def test_a_map_finds_the_edge_of_a_made_up_robot(monkeypatch, tmp_path):
    """It keeps up to stiffness / 1000 m/s, and twice that with the soft planner."""

    def run(scenario, controller):
        top = scenario.ground.stiffness / 1000 * (2 if scenario.controller.planner == "soft" else 1)
        return walk(status="completed" if scenario.command.forward <= top else "fell")

    monkeypatch.setattr(envelope.runner, "run", run)
    monkeypatch.setattr(envelope.kpi, "kpis", lambda log: GOOD)
    over = ("ground.stiffness", [50, 1000])
    searches = plan_searches(sbip.load_scenario("go2_soft"), ["speed"], over, compare=True)
    results, folder = run_envelope(searches, tmp_path, InProcess())
    rows = results["searches"]
    assert [row["limit"] for row in rows[::2]] == [None] * 4
    for row, top in zip(rows[1::2], (1, 1, 2, 2), strict=True):
        assert row["limit"] <= top < row["fails_at"] < row["limit"] + 0.05
        assert row["failure"] == "fell: why"
    assert (folder / "envelope.png").read_bytes().startswith(b"\x89PNG")


def test_pushes_come_at_four_phases_of_the_real_stride():
    scenario = sbip.load_scenario("go2_soft", {"duration": 4})
    cases = CHALLENGES["push"].cases(scenario, sbip.load_robot("go2"), None)(0.3)
    gaps = np.diff([case.pushes[0].time for case in cases])
    height = sbip.run(scenario)["foot_position"][400:, 0, 2]
    lifts = np.flatnonzero(np.diff((height > height.mean()).astype(int)) > 0)
    assert gaps == pytest.approx([np.diff(lifts).mean() / 400 / 4] * 3, rel=0.1)


def test_the_studys_grounds_are_equally_soft_for_both_robots():
    ratios = []
    for name in ("anymal_c", "solo12"):
        robot, ground = sbip.load_robot(name), study_of(name, 1, 2).scenarios[0].ground
        sinkage = robot.mass / ground.stiffness / robot.standing_height
        ratios.append((sinkage, ground.damping / math.sqrt(ground.stiffness * robot.mass)))
    assert ratios[0] == pytest.approx(ratios[1])
