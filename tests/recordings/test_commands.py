"""A simulated Go2 leaves a file such as a real one's logger would."""

import json

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import sbip
from sbip.cli import main
from sbip.field.lie import lie_of
from sbip.field.motion import motions_of
from sbip.recordings.logs import recording_of
from sbip.robot.sensors import ImuLever
from tests.recordings.files import EPOCH, GO2, JOINTS, write


def walk(ground, duration):
    values = {"duration": duration, "command.forward": 0.5, "ground": ground}
    return sbip.run(sbip.load_scenario("go2_blind", values))


@pytest.fixture(scope="module")
def raw(tmp_path_factory):
    """It lies for half a second, and the logger pauses for a minute in the middle of the walk."""
    log = walk({}, 6)
    true, lever = recording_of(log, GO2), ImuLever(GO2.imu_position)
    felt = true.linear_acceleration + list(map(lever, true.time, true.angular_velocity))
    angles = Rotation.from_quat(true.orientation).as_euler("xyz")
    columns = {"timestamp": EPOCH + true.time + 60 * (true.time > 3.2)}
    for i, joint in enumerate(JOINTS):
        columns[f"{joint}_q"] = true.joint_positions[:, i]
        columns[f"{joint}_dq"] = true.joint_velocities[:, i]
        columns[f"{joint}_tau"] = true.joint_torques[:, i]
    for i, (axis, angle) in enumerate(zip("xyz", ("roll", "pitch", "yaw"), strict=True)):
        columns |= {angle: angles[:, i], f"gyro_{axis}": true.angular_velocity[:, i]}
        columns[f"acc_{axis}"] = felt[:, i]
    columns = {name: np.r_[np.full(200, values[0]), values] for name, values in columns.items()}
    columns["timestamp"][:200] -= np.arange(200, 0, -1) / 400
    for leg in ("FL", "FR", "RL", "RR"):
        columns[f"{leg}_thigh_q"][:200], columns[f"{leg}_calf_q"][:200] = 1.3, -2.7
    return write(tmp_path_factory.mktemp("raw") / "walk.csv", columns), log["q"][-1, 0]


def test_one_command_maps_the_ground(raw, capsys):
    assert main(["ground", str(raw[0]), "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["firm"] and result["ground"] == {"material": "rigid"}
    assert result["stretches"][-1]["end"] == pytest.approx(raw[1], abs=0.4)


def test_its_report_says_what_the_ground_is(raw, capsys):
    assert main(["report", str(raw[0]), "--label", "<b>lab"]) == 0
    page = raw[0].with_suffix(".html").read_text(encoding="utf-8")
    assert "The ground is a hard, level floor." in page and "&lt;b&gt;lab" in page
    assert main(["report", str(raw[0]), "--time-unit", "ms"]) == 2
    assert "--time-unit does not apply" in capsys.readouterr().err


def test_the_controller_replays_it(raw, capsys):
    assert main(["replay", str(raw[0]), "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["fault"] is None and result["ticks"] == pytest.approx(2400, abs=20)
    assert result["distance"] == pytest.approx(raw[1], rel=0.1)


def test_a_replay_tells_of_a_fault(raw, tmp_path, capsys):
    code = "class Broken:\n    def __init__(self, robot): pass\n    def step(self, *_): 1 / 0\n"
    (tmp_path / "broken_walker.py").write_text(code)
    assert main(["replay", str(raw[0]), "--controller", f"{tmp_path}/broken_walker.py:Broken"]) == 1
    assert "ZeroDivisionError" in capsys.readouterr().out


def test_a_slope_is_not_called_level():
    lie = lie_of(motions_of(recording_of(walk({"slope_deg": 8}, 3), GO2)), GO2)
    assert lie.slope_deg == pytest.approx(8, abs=1) and lie.even and not lie.level
