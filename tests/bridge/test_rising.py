"""A fallen Go2 behind the bridge, what its operator sees, and routes with outside fixes."""

import math
import os
import pty
import time
from contextlib import suppress

import numpy as np
import pytest

import sbip
from sbip.bridge import Request, ros
from sbip.bridge.dashboard import Dashboard, Readout, lines_of
from sbip.bridge.replay import replay
from sbip.bridge.serve import Journey, lying_go2
from sbip.field.route import Route
from sbip.rising.felt import feel
from sbip.sim.settings import Push
from tests.bridge.rig import Participant, Rig, assert_within_limits, go2, is_damping
from tests.bridge.test_modes import Buttons


@pytest.fixture(autouse=True)
def quick_start(monkeypatch):
    monkeypatch.setattr("sbip.bridge.go2.backend._QUIET", 0.02)


def simulated(values):
    scenario = sbip.Scenario(robot="go2", realistic=True).with_values(values)
    rig = Rig(lying_go2(sbip.load_robot("go2"), scenario))
    rig.controller = sbip.LocomotionController(go2(), rate=500)
    rig.node, rig.buttons = ros.Ros(rig.network, go2()), Buttons()
    return rig


def drive(rig, folder, script, **options):
    def whole():
        yield from rig.until("passive")
        yield from script()
        rig.buttons.pending += [Request.STOP, Request.QUIT]

    rig.script, meta = whole(), {"controller": {"rate": 500}}
    return rig.drive(folder, [rig.node, rig.buttons], meta=meta, **options)


def call(rig):
    Participant(rig).writer(ros.STAND_UP_CALLS).write(ros.Trigger(7, rig.ticks, 0))


def answers(rig):
    return [(each.success, each.message) for _, each in rig.traffic[ros.STAND_UP_ANSWERS.topic]]


def pose(x, y, heading, variance=0.0, heading_variance=0.0, age=0.0):
    stamp = ros.Time(*divmod(time.time_ns() - round(1e9 * age), 10**9))
    turn = ros.Quaternion(0, 0, math.sin(heading / 2), math.cos(heading / 2))
    covariance = np.diag([variance, variance, 0, 0, 0, heading_variance]).ravel().tolist()
    uncertain = ros.UncertainPose(ros.Pose(ros.Point(x, y, 0), turn), covariance)
    return ros.StampedPose(ros.Header(stamp, "map"), uncertain)


def test_on_its_back_it_rights_itself_when_asked_and_never_before(tmp_path):
    rig, shown = simulated({"start.pose": "back"}), []
    journey = Journey(rig.plant.state)

    def script():
        yield 0.3
        yield from rig.press("Start")
        yield from rig.press("L2", "Up")
        yield 0.3
        assert not rig.traffic["rt/lowcmd"] and not rig.calls()
        yield from rig.press("Up")
        yield from rig.until("stand up")
        yield from rig.until("stand up")
        yield from rig.until("stand")
        yield 0.5
        journey.add(rig.plant.state)

    drive(rig, tmp_path, script, show=shown.append)
    assert rig.lines[1].startswith("not armed: tilt: 1") and "press u" in rig.lines[1]
    assert rig.lines[-4:-1] == ["righting", "stand up", "stand"]
    assert journey.height > 0.2 and not (journey.fell or journey.is_tipped)
    assert ("sport", 1005) not in [call[1:] for call in rig.calls()]
    assert_within_limits(rig.commands()[1])
    assert replay(rig.log, 0.0).first_difference is None
    assert shown[1].warning.startswith("tilt") and shown[-1].mode == "stand"
    assert shown[-1].speed < 0.1 and shown[-1].battery == 100 and shown[-1].ground is not None


def test_the_stop_button_works_while_it_rolls_and_no_program_undoes_it(tmp_path):
    rig = simulated({"start.pose": "side"})

    def script():
        call(rig)
        yield from rig.until("righting")
        while not rig.standin.command.kp.any():
            yield
        yield 0.2
        rig.pressed = rig.time
        yield from rig.press("B")
        call(rig)
        Participant(rig).writer(ros.STAND_UP).write(ros.Empty(0))
        yield 0.5

    assert drive(rig, tmp_path, script).fault == "stop button"
    times, rows = rig.commands()
    assert times[~is_damping(rows)].max() == pytest.approx(rig.pressed, abs=0.006)
    assert answers(rig)[0] == (True, "") and "stop button" in answers(rig)[1][1]


def test_a_fall_pauses_a_route_until_ros_asks(tmp_path):
    rig = simulated({"build.legs_collide": True, "ground.material": "firm_sand"})

    def script():
        call(rig)
        yield from rig.until("walk")
        rig.plant.add_pushes([Push(time=rig.plant.time + 1, lateral=4.0)])
        yield from rig.until("damping")
        rig.fell = rig.time
        yield 1.5
        rig.asked = rig.time
        call(rig)
        yield from rig.until("righting")
        yield from rig.until("stand")
        rig.falls = rig.plant.falls  # a tumble may end on its feet, from which it topples again
        yield from rig.until("arrived")
        rig.end = rig.plant.state

    outcome = drive(rig, tmp_path, script, route=Route(points=((1, 0), (1, 3.5))))
    times, rows = rig.commands()
    assert is_damping(rows[(times > rig.fell) & (times < rig.asked)]).all()
    assert outcome.arrived and rig.plant.falls == rig.falls > 0 and feel(rig.end).tilt < 0.3
    assert math.dist(rig.end.q[:2], (1, 3.5)) < 1
    assert replay(rig.log, 0.0).first_difference is None


def test_a_route_follows_poses_from_ros_in_any_frame(tmp_path):
    rig = simulated({"sensors.gyro_bias": 0.05})
    writer = Participant(rig).writer(ros.POSE)

    def script():
        call(rig)
        yield from rig.until("stand up")
        yield from rig.until("stand")
        rig.goal = rig.plant.state.q[:2] + 3 * feel(rig.plant.state).rotation[:2, 0]
        while "arrived" not in rig.lines:
            (x, y), nose = rig.plant.state.q[:2], feel(rig.plant.state).rotation[:2, 0]
            heading = math.atan2(nose[1], nose[0]) + math.pi / 2
            message = pose(10 - y, 20 + x, heading, 1e-4, 1e-4)
            message.header.stamp = ros.Time(0, 0)  # the rig's clock is not the host's
            writer.write(message)
            yield 0.2
        rig.end = rig.plant.state.q[:2]

    drive(rig, tmp_path, script, route=Route(points=((3, 0),)), fixes=rig.node.fix)
    assert "the route follows outside fixes" in rig.lines
    assert rig.end == pytest.approx(rig.goal, abs=0.2)
    assert replay(rig.log, 0.0).first_difference is None


def test_a_pose_becomes_a_fix_on_the_robots_clock():
    rig = Rig()
    node, write = ros.Ros(rig.network, go2()), Participant(rig).writer(ros.POSE).write
    write(pose(1, 2, -2.5, 0.04, 0.01, age=30))
    fix = node.fix(100.0)
    assert (*fix.position, fix.heading) == pytest.approx((1, 2, -2.5))
    assert (fix.accuracy, fix.heading_accuracy) == pytest.approx((0.2, 0.1))
    assert 60 < fix.time <= 70
    write(pose(1, 2, 0, 0.04, 1e6))
    assert node.fix(101.0).heading is None
    write(pose(math.nan, 2, 0))
    assert node.fix(102.0) is None


def test_the_dashboard_shows_what_is_known_and_never_waits_for_its_terminal():
    asked, ground = sbip.Velocity(0.4), sbip.Ground(800, 40)
    full = Readout("walk", asked, 0.39, 87.0, ("FL_calf_joint", 41.0), ground, "a\x1b[2J\nwall")
    assert lines_of(full, 0.4)[1] == "battery 87 % · FL_calf_joint 41 °C · ground 800 N/m, 40 N·s/m"
    assert lines_of(Readout("passive", asked, *[None] * 5), 0.4)[1:] == ("", "")
    screen, terminal = pty.openpty()
    board = Dashboard(terminal, lambda: 0.4)
    board.show(full)
    text = os.read(screen, 1000).decode()
    assert "walk · 0.39 m/s" in text and "\x1b[2J" not in text
    os.set_blocking(terminal, False)
    with suppress(BlockingIOError):
        while True:
            os.write(terminal, bytes(100))
    os.set_blocking(terminal, True)
    board.show(full)
    board.say("nobody reads this")
    os.close(screen)
    board.close()
    os.close(terminal)
