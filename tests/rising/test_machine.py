"""Getting up and lying down in a user's own loop."""

import copy
from dataclasses import astuple, replace

import numpy as np
import pytest

import sbip
from benchmarks.rising import Trial, get_up, robot_named
from sbip.control.rising import WithRising
from sbip.rising.felt import feel
from sbip.sim.simulator import Simulation
from tests.sim.rig import Hold

FORWARD = sbip.Velocity(0.3)


class Loop:
    def __init__(self, pose, controller=None, **values):
        self.robot, values = robot_named("go2"), {"start.pose": pose, "realistic": True} | values
        self.plant = Simulation(self.robot, sbip.Scenario(robot="go2").with_values(values), 500)
        self.controller = controller or sbip.LocomotionController(self.robot, rate=500)
        self.modes, self.commands, self.tamper = [], [], lambda seen: seen

    def run(self, seconds, until=None):
        for _ in range(round(500 * seconds)):
            command = self.controller.step(self.tamper(self.plant.measurement), FORWARD)
            self.plant.advance(command)
            self.commands.append(astuple(command))
            if self.modes[-1:] != [self.controller.mode]:
                self.modes.append(self.controller.mode)
            if self.controller.mode == until:
                break

    def only_damped(self, ticks=0):
        return not np.array(self.commands)[-ticks:, [1, 2, 4]].any()


@pytest.mark.parametrize("pose", ["lying", "side", "back"])
def test_it_lies_still_until_it_is_asked_and_then_gets_up_and_walks(pose):
    loop = Loop(pose)
    loop.run(0.3)
    assert loop.only_damped() and loop.controller.status.fault is None
    loop.controller.stand_up()
    loop.run(6, until="upright")
    assert loop.modes == ["resting", *["righting"] * (pose != "lying"), "rising", "upright"]
    start = loop.plant.state.q[:2]
    loop.run(1.5)
    assert np.linalg.norm(loop.plant.state.q[:2] - start) > 0.2 and not loop.plant.falls


def test_it_stops_lies_down_and_rises_into_the_frame_that_it_left():
    loop = Loop("standing")
    loop.run(1.5)
    loop.controller.lie_down()
    loop.plant.may_lie = True
    loop.run(6, until="resting")
    loop.run(0.1)
    assert loop.only_damped(50) and loop.plant.state.q[2] < 0.4 * loop.robot.standing_height
    loop.controller.stand_up()
    loop.run(3, until="upright")
    loop.run(0.2)
    assert loop.modes == ["upright", "lowering", "resting", "rising", "upright"]
    assert loop.plant.state.q[0] > 0.3
    assert loop.controller.state.q[:2] == pytest.approx(loop.plant.state.q[:2], abs=0.1)


def test_a_fall_is_a_fault_that_only_asking_clears():
    loop = Loop("standing", pushes=[{"time": 0.7, "lateral": 6}], **{"build.legs_collide": True})
    loop.run(3, until="fault")
    loop.run(1.5)
    assert "tipped over" in loop.controller.status.fault and loop.only_damped(750)
    loop.controller.stand_up()
    assert loop.controller.status.fault is None
    loop.run(8, until="upright")
    assert loop.modes[-1] == "upright" and feel(loop.plant.state).tilt < 0.1


def test_a_tumble_through_an_upright_pose_is_one_fall():
    plant = Loop("standing").plant
    hold, q = Hold().step(plant.state, FORWARD), plant.state.q + np.eye(19)[2] * 9
    plant.place(q, 15 * np.eye(18)[3])
    for _ in range(500):
        plant.advance(hold)
    assert plant.falls == 1


def test_asking_clears_no_other_fault():
    loop = Loop("back")
    loop.controller.stand_up()
    loop.run(0.3)
    loop.tamper = lambda seen: replace(seen, joint_positions=np.full(12, np.nan))
    loop.run(0.1)
    loop.tamper = lambda seen: seen
    loop.controller.stand_up()
    loop.run(0.1)
    assert loop.controller.status.mode == "fault" and loop.only_damped(50)


def test_a_robot_that_is_only_said_to_be_on_its_back_is_not_thrown_over():
    loop = Loop("lying")
    loop.tamper = lambda seen: replace(seen, orientation=np.roll(seen.orientation, 1))
    loop.controller.stand_up()
    loop.run(2.0, until="fault")
    assert "xyzw" in loop.controller.fault and loop.only_damped()


def test_it_gives_up_with_a_reason_when_its_drives_are_too_weak(monkeypatch):
    monkeypatch.setattr("sbip.rising.machine.TRIES", 2)
    loop = Loop("back", payload={"mass": 150.0})
    loop.controller.stand_up()
    loop.run(15, until="fault")
    assert "did not stand up in 2 tries" in loop.controller.fault


def test_a_copy_made_while_it_rolls_goes_on_alike():
    loop = Loop("side")
    loop.controller.stand_up()
    loop.run(0.8)
    twin, seen = copy.deepcopy(loop.controller), loop.plant.measurement
    assert np.array_equal(astuple(twin.step(seen)), astuple(loop.controller.step(seen)))


def test_any_walker_is_stood_up_and_sees_only_a_standing_robot():
    walker = Hold()
    loop = Loop("back", WithRising(walker, robot_named("go2"), 500))
    loop.controller.stand_up()
    loop.run(6, until="upright")
    loop.run(0.1)
    assert len(walker.seen) == 50 and max(feel(seen).tilt for seen, _ in walker.seen) < 0.1


@pytest.mark.parametrize(
    "trial",
    [
        Trial("go2", "loose sand", 0),
        Trial("go2", "floor, MuJoCo's contacts", 13),  # its legs lie crossed
        Trial("solo12", "floor, MuJoCo's contacts", 5),  # it lands with speed enough to roll on
    ],
)
def test_from_a_random_pose_it_walks_again_behind_the_bridges_stops(trial):
    result = get_up(trial)
    assert result.get("time", np.inf) < 5 and not result["met"]
