from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from examples import own_backend
from sbip import load_robot
from sbip.bridge.conformance import check_backend
from sbip.robot.posture import Postures
from tests.bridge.rig import Rig, go2, hanging, hurry_the_exercise, postures

SWAPPED = [3, 4, 5, 0, 1, 2, *range(6, 12)]
MIRRORED = np.array([1, 1, -1] + [1] * 9)


@pytest.fixture(autouse=True)
def hurried(monkeypatch):
    hurry_the_exercise(monkeypatch)


def misreading(name, change):
    backend = hanging(postures().standing)
    read = backend.reset
    backend.reset = lambda: replace(m := read(), **{name: change(getattr(m, name))})
    return backend


def miscommanding(change):
    backend = hanging(postures().standing)
    step = backend.step
    backend.step = lambda command: step(change(command))
    return backend


def test_the_example_is_short_and_conforms():
    assert len(Path(own_backend.__file__).read_text().splitlines()) < 60
    assert check_backend(hanging(postures().standing), go2(), move=True) == []


def test_the_go2_back_end_conforms_and_is_silent_unless_it_may_move():
    rig = Rig()
    assert check_backend(rig.backend, go2()) == []
    assert not rig.traffic["rt/lowcmd"] and not rig.calls()


@pytest.mark.parametrize(
    ("name", "change", "problem"),
    [
        ("orientation", lambda q: np.roll(q, 1), "must be x, y, z, w"),
        ("orientation", lambda q: 2 * q, "unit quaternion"),
        ("linear_acceleration", lambda a: -a, "linear_acceleration is"),
        ("linear_acceleration", lambda a: a / 9.81, "linear_acceleration is"),
        ("angular_velocity", lambda w: w + 0.3, "at rest"),
        ("joint_positions", np.degrees, "check the unit"),
        ("joint_positions", lambda q: q[:8], "has shape (8,)"),
        ("joint_torques", lambda t: t * np.nan, "joint_torques is not finite"),
        ("time", lambda t: 1000 * t, "must be in seconds"),
        ("time", lambda t: 0.0, "does not advance"),
        ("time", lambda t: -t, "backwards"),
        ("joint_velocities", lambda v: -v, "velocity adds up"),
        ("joint_positions", lambda q: q[SWAPPED], "FL_hip_joint was commanded, but FR_hip_joint"),
    ],
)
def test_a_wrong_reading_is_named(name, change, problem):
    assert problem in check_backend(misreading(name, change), go2(), move=True)[0]


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        (lambda c: replace(c, torque=c.torque * MIRRORED), "command's torque"),
        (lambda c: replace(c, velocity=0 * c.velocity), "command's velocity"),
        (lambda c: replace(c, kp=0 * c.kp, kd=0 * c.kd), "FL_hip_joint moved +0.00 rad"),
        (lambda c: c.kd.__imul__(2) is None or c, "changed the command"),
    ],
)
def test_a_wrong_command_is_named(change, problem):
    assert problem in check_backend(miscommanding(change), go2(), move=True)[0]


@pytest.mark.parametrize("name", ["go2", "anymal_c", "solo12"])
def test_the_folded_pose_draws_the_feet_straight_up(name):
    robot = load_robot(name)
    poses = Postures(robot)
    standing, folded = poses.feet(poses.standing), poses.feet(poses.folded)
    assert folded[:, :2] == pytest.approx(standing[:, :2], abs=1e-3)
    assert poses.is_lying(poses.folded) and not poses.is_lying(poses.standing)
    assert (robot.lower_limits < poses.folded).all() and (poses.folded < robot.upper_limits).all()
