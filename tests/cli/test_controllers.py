"""A policy, a user's controller, gait and ground law in every command; and repeating their logs."""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

import sbip
from sbip.cli import main
from sbip.core.files import bundled
from sbip.soil.laws import LAWS
from tests.policy.networks import gentle, policy_file, save_network

SHORT = ["go2_soft", "--duration", "0.1"]
MODULE = """
import sbip
from sbip.soil.laws import register_law

print("chatter")
register_law("stiffer", lambda sinkage, rate, soil: 3 * soil.stiffness * sinkage + 40 * rate)

class Hold:
    def __init__(self, robot):
        self.pose = robot.standing[7:]

    def step(self, observation, velocity):
        print("chatter")
        zero = 0 * self.pose
        return sbip.JointCommand(self.pose, zero, zero + 60, zero + 2, zero)

def broken(robot):
    controller = Hold(robot)
    controller.pose = None
    return controller
"""


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr("sbip.cli.run._draw", lambda *_: {})  # most of a short run's time
    Path("my_own.py").write_text(MODULE)
    yield
    sys.modules.pop("my_own", None)
    LAWS.pop("stiffer", None)


def printed(capfd, *words, status=0):
    capfd.readouterr()
    assert main([*map(str, words), "--json"]) == status
    return json.loads(capfd.readouterr().out)


def refusal(capfd, *words):
    capfd.readouterr()
    assert main([*map(str, words)]) == 2
    return capfd.readouterr().err


def test_a_policys_log_is_repeated_and_replayed_after_its_network_is_replaced(capfd, tmp_path):
    Path("nets").mkdir()
    policy_file("nets")
    Path("nets/mine.toml").write_text(
        'robot = "go2"\nduration = 0.1\ncontroller.policy = "policy.toml"'
    )
    first = printed(capfd, "run", "nets/mine.toml")["log"]
    assert (sbip.load_log(first)["command_kp"] == 60).all()
    save_network("nets/net.onnx", gentle(seed=1))
    assert printed(capfd, "run", first)["repeat"]["matched"]
    assert printed(capfd, "replay", first)["same"]
    assert not printed(capfd, "replay", first, "--controller", "nets/policy.toml", status=1)["same"]
    ours = printed(capfd, "run", first, "--controller", "sbip")
    assert (ours["repeat"]["matched"], ours["repeat"]["first_difference"]) == (False, 0)
    assert "planned_com" in sbip.load_log(ours["log"])


@pytest.mark.parametrize("robot", ["dog/robot.toml", "dog/go2.urdf"])
def test_a_log_outlives_edits_to_its_robot(capfd, robot):
    urdf = shutil.copytree(bundled("robots") / "go2", Path("dog")) / "go2.urdf"
    first = printed(capfd, "run", *SHORT, "--set", f"robot={robot}")["log"]
    urdf.write_text(urdf.read_text().replace("6.921", "9"))
    assert printed(capfd, "run", first)["repeat"]["matched"]
    edited = printed(capfd, "run", first, "--set", f"robot={robot}")
    masses = [sbip.load_log(log).meta["robot"]["mass"] for log in (first, edited["log"])]
    assert "repeat" not in edited and np.diff(masses) == pytest.approx(9 - 6.921)
    shutil.rmtree("dog")
    assert sbip.load_robot(sbip.load_scenario(first).robot).mass == masses[0]


def test_a_log_that_cannot_stand_in_for_its_robot_is_refused(capfd, tmp_path):
    urdf = Path(shutil.copy(bundled("robots") / "go2/go2.urdf", tmp_path))
    Path("dog.toml").write_text(f"urdf = '{urdf}'")
    first = printed(capfd, "run", *SHORT, "--set", "robot=dog.toml")["log"]
    urdf.write_text(urdf.read_text().replace("6.921", "9"))
    assert "(dog.toml, go2.urdf) have changed since the run" in refusal(capfd, "run", first)


def test_a_logs_copies_stay_in_their_own_folder(tmp_path):
    log = sbip.run(sbip.load_scenario("go2_soft", {"duration": 0.01}))
    log.meta["inputs"] = {"robot": {str(tmp_path / "planted"): next(iter(log.files))}}
    with pytest.raises(sbip.InputError, match="cannot stand in"):
        sbip.load_scenario(log.save("log.npz"))
    assert not Path("planted").exists()


def test_a_log_of_a_users_code_is_repeated_only_when_the_code_is_named(capfd):
    own = ["--controller", "my_own:Hold"]
    first = printed(capfd, "run", *SHORT, *own)["log"]
    del sys.modules["my_own"]
    for command in ("run", "replay", "envelope", "sweep"):
        assert "made by 'my_own:Hold', and a log holds no code" in refusal(capfd, command, first)
    assert "my_own" not in sys.modules
    assert printed(capfd, "run", first, *own)["repeat"]["matched"]
    assert printed(capfd, "replay", first, "--controller", "my_own.py:Hold")["same"]


def test_a_gait_given_in_python_is_refused_and_one_in_the_scenario_is_repeated(capfd):
    amble = sbip.Gait((0.0, 0.5, 0.65, 0.15), duty=0.6)
    scenario = sbip.load_scenario("go2_soft", {"duration": 0.6})
    controller = sbip.LocomotionController(sbip.load_robot("go2"), gait=amble)
    sbip.run(scenario, controller).save("object.npz")
    assert "made by 'LocomotionController'" in refusal(capfd, "run", "object.npz")
    log = sbip.run(scenario.with_values({"controller.gait": amble}))
    assert (log["planned_contacts"][:, 0] != log["planned_contacts"][:, 3]).any()
    assert printed(capfd, "run", log.save("table.npz"))["repeat"]["matched"]


def test_a_log_on_a_users_ground_law_is_reported_without_it(capfd):
    first = printed(capfd, "run", *SHORT, "--import", "my_own", "--set", "ground.law=stiffer")
    del LAWS["stiffer"]
    assert main(["report", first["log"]]) == 0
    assert "unknown law 'stiffer'" in refusal(capfd, "run", first["log"])


def test_a_controller_that_raises_leaves_its_files(capfd):
    result = printed(capfd, "run", *SHORT, "--controller", "my_own:broken", status=1)
    assert "TypeError" in result["outcome"]["reason"]
    assert "in step" in sbip.load_log(result["log"]).meta["traceback"]


def test_a_sweep_runs_each_controller_on_a_users_law(capfd):
    names = ["sbip", str(policy_file(".")), "my_own:Hold"]
    words = [word for name in names for word in ("--controller", name)]
    words += ["--set", "ground.law=stiffer", "--logs", "--jobs", 1, "--out", "out"]
    results = printed(capfd, "sweep", *SHORT, *words)
    metas = [sbip.load_log(f"out/{run['log']}").meta for run in results["runs"]]
    assert [meta["controller"] for meta in metas] == ["scenario", "scenario", "my_own:Hold"]
    assert ["policy" in meta["scenario"]["controller"] for meta in metas] == [False, True, False]
    assert metas[2]["nominal_ground"]["stiffness"] == pytest.approx(2400)
    assert [each["settings"]["controllers"] for each in results["differences"]] == names[1:]
    assert Path("out/differences.csv").is_file()


def test_an_envelope_is_found_for_a_policy_and_for_a_users_controller(capfd):
    words = ["--controller", policy_file("."), "--controller", "my_own:Hold", "--jobs", 1]
    words += ["--find", "push", "--steps", 1, "--duration", 0.4, "--set", "command.forward=0"]
    rows = printed(capfd, "envelope", "go2_soft", *words)["searches"]
    assert [row["settings"]["controllers"] for row in rows] == ["policy.toml", "my_own:Hold"]
    assert all(row["failure"] and not row["error"] for row in rows)
    assert rows[0]["trials"][0]["kpis"] != rows[1]["trials"][0]["kpis"]
