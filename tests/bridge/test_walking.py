"""The real controller and the simulated Go2: in one process on the robot's clock, then in two."""

import json

import numpy as np
import pytest

import sbip
from sbip.bridge import ros
from sbip.bridge.go2.standin import Link
from sbip.bridge.modes import Mode
from sbip.bridge.serve import Journey, lying_go2
from sbip.cli import main
from tests.bridge.rig import Participant, Rig, assert_within_limits, go2, is_damping


@pytest.fixture(scope="module")
def walk(tmp_path_factory):
    """Unknown soft ground, with 5 % of the packets lost and 10 ms of delay."""
    plant = lying_go2(sbip.load_robot("go2"), sbip.load_scenario("go2_soft"))
    rig = Rig(plant, Link(loss=0.05, delay=0.01))
    rig.controller, rig.journey = sbip.LocomotionController(go2(), rate=500), Journey(plant.state)
    node, cmd_vel = ros.Ros(rig.network, go2()), Participant(rig).writer(ros.CMD_VEL)

    def script():
        yield from rig.until("walk")
        start = rig.time
        while True:
            if rig.time - start > 1.5:
                cmd_vel.write(ros.Twist(ros.Vector3(0.3, 0.0, 0.0), ros.Vector3(0.0, 0.0, 0.5)))
            rig.journey.add(plant.state)
            yield 0.1

    rig.script = script()
    rig.drive(
        tmp_path_factory.mktemp("walk"),
        [node],
        observers=[node.publish],
        arm=True,
        velocity=sbip.Velocity(0.3),
        duration=3.5,
        meta={"controller": {"rate": 500}},
    )
    return rig


def test_it_stands_up_trots_turns_and_lies_down_over_a_poor_link(walk):
    journey = walk.journey
    assert walk.outcome.fault is None and not journey.fell
    assert walk.lines[1:] == ["stand up", "stand", "walk", "stop", "lie down", "passive"]
    assert journey.distance == pytest.approx(0.3 * 3.5, rel=0.3)
    assert journey.turn == pytest.approx(0.5 * 2, rel=0.3)
    assert journey.highest > 0.18 and journey.height < 0.05
    rows = walk.commands()[1]
    assert_within_limits(rows)
    assert is_damping(rows[-1])
    place = walk.traffic["rt/odom"][-1][1].pose.pose.position
    assert (place.x, place.y) == pytest.approx(walk.plant.state.q[:2], abs=0.25)


def test_its_log_replays_exactly_and_makes_a_report(walk, tmp_path, capsys):
    assert main(["replay", str(walk.outcome.log), "--json", "--tolerance", "0"]) == 0
    assert json.loads(capsys.readouterr().out)["ticks"] > 1500
    assert main(["report", str(walk.outcome.log), "--out", str(tmp_path / "run.html")]) == 0


def test_a_simulated_run_replays_exactly_unless_it_is_altered(tmp_path):
    schedule = [{"time": 0.2, "gait": "walk", "pose": {"height": -0.02}}]
    log = sbip.run(sbip.load_scenario("go2_soft", {"duration": 0.5, "schedule": schedule}))
    assert main(["replay", str(log.save(tmp_path / "same.npz")), "--tolerance", "0"]) == 0
    log["v"][100, 0] += 0.01
    assert main(["replay", str(log.save(tmp_path / "altered.npz"))]) == 1


@pytest.mark.usefixtures("walk")  # which has compiled everything
def test_the_two_commands_find_each_other_on_loopback(domain, start, tmp_path):
    """It only stands: on a busy machine the robot does not wait for a late command."""
    (tmp_path / "busy.toml").write_text("timeout = 5.0")
    robot = start("sbip", "serve", "go2_sight", "--domain", domain, "--json")
    assert "lies on interface lo" in robot.stderr.readline()
    options = ("--arm", "--map", "go2", "--limits", tmp_path / "busy.toml", "--out", tmp_path)
    bridge = start("sbip", "bridge", "--domain", domain, "--json", *options)
    said = ""
    while "\nstand\n" not in said or "a map was dropped: it may be transposed" not in said:
        said += (line := bridge.stderr.readline())
        assert line, f"the bridge ended before the robot stood and a map came: {said}"
    bridge.terminate()
    outcome = json.loads(bridge.communicate(timeout=120)[0])
    robot.terminate()
    truth = json.loads(robot.communicate(timeout=120)[0])
    assert bridge.returncode == 1 and outcome["fault"] is not None
    assert truth["released"] and truth["maps"] and truth["highest"] > 0.18
    assert truth["bad_commands"] == truth["unreleased_commands"] == 0
    modes = sbip.load_log(outcome["log"])["mode"]
    assert modes[-1] == Mode.DAMPING and np.any(modes == Mode.STAND_UP)
