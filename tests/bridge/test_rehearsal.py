"""What was rehearsed in a simulation is what the bridge drives, and its stops let that pass."""

from dataclasses import replace

import numpy as np
import pytest

import sbip
from benchmarks.trials import REALISTIC
from sbip.bridge import Limits
from sbip.bridge.go2.limits import cautious_go2
from sbip.bridge.guarded import Guarded
from sbip.bridge.rehearsal import controller_settings, load_rehearsal
from sbip.bridge.safety import Supervisor
from sbip.cli import main


def guarded_walk(values, limits=None):
    robot = sbip.load_robot("go2")
    scenario = sbip.Scenario(robot="go2", duration=6, command=sbip.Velocity(0.5))
    guard = Guarded(sbip.LocomotionController(robot, rate=500), robot, 500, limits)
    log = sbip.run(scenario.with_values(REALISTIC | {"ground.material": "rigid"} | values), guard)
    return log, guard


def test_a_hard_push_trips_no_stop():
    log, guard = guarded_walk({"pushes": [{"time": 2, "lateral": 1.5}]})
    assert guard.fault is None and log["q"][-1, 1] > 0.1 and log["q"][-1, 2] > 0.2


def test_a_stop_ends_in_damping():
    pushes = [{"time": 2, "lateral": 1.5}]
    _, guard = guarded_walk({"pushes": pushes}, replace(Limits(), tilt_deg=4))
    assert "tilt" in guard.fault


def first_stop(reading, may_tilt=False):
    """Seconds for which a standing Go2's first knee may read so."""
    robot = sbip.load_robot("go2")
    supervisor, (name, value) = Supervisor(robot, Limits(), 0.002), reading
    rest = robot.standing[7:], np.zeros(12), np.zeros(12), [0, 0, 0, 1], np.zeros(3), [0, 0, 9.81]
    for time in np.arange(0, 0.5, 0.002):
        seen = sbip.Measurement(time, *(np.array(each, float) for each in rest))
        getattr(seen, name)[2] = value
        if supervisor.check_sensors(seen, None, time, False, may_tilt):
            return time
    return np.inf


def test_a_blow_is_no_fault_unless_it_lasts():
    knee = sbip.load_robot("go2").torque_limits[2]
    torques = [first_stop(("joint_torques", share * knee)) for share in (1.15, 1.3, 1.6)]
    assert torques == pytest.approx([np.inf, 0.07, 0.01], abs=0.005)
    stops = [first_stop(("joint_positions", -3.2), may_tilt) for may_tilt in (False, True)]
    assert stops == pytest.approx([0.01, 0.25], abs=0.005)


def test_the_gait_and_the_tuning_are_the_scenarios(tmp_path):
    path = tmp_path / "rehearsed.toml"
    path.write_text('version = 1\n[controller]\ngait = "walk"\n[tuning]\nfriction = 0.4\n')
    settings = controller_settings(load_rehearsal(path, None))
    assert (settings["gait"], settings["tuning"]) == ("walk", {"friction": 0.4})


def test_a_schedule_is_refused_and_not_dropped(tmp_path, capsys):
    path = tmp_path / "timed.toml"
    path.write_text("version = 1\n[[schedule]]\ntime = 1\nvelocity = { forward = 0.3 }\n")
    assert main(["bridge", "--scenario", str(path)]) == 2
    assert "[[schedule]]" in capsys.readouterr().err


def test_another_kind_of_robot_is_refused():
    with pytest.raises(sbip.InputError, match="must be a Go2"):
        cautious_go2("solo12")
