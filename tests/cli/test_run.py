import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import sbip
from sbip.cli import main
from sbip.core.output import claimed_folder

SHORT = ["go2_soft", "--duration", "0.6"]


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def printed(capfd, *words, status=0):
    assert main([*words, "--json"]) == status
    return json.loads(capfd.readouterr().out)


def test_a_run_is_saved_and_can_be_repeated_from_its_log(capfd, tmp_path):
    noisy = ["--set", "drives.gain_error=0.05", "--set", "seed=3", "--set", "controller.state=true"]
    first = printed(capfd, "run", *SHORT, *noisy, "--out", "out")
    log = sbip.load_log(first["log"])
    assert first["fell"] is False
    assert first["distance"] == sbip.kpis(log)["distance"] > 0
    assert (tmp_path / first["plot"]).read_bytes().startswith(b"\x89PNG")

    saved = (tmp_path / "out/log.npz").read_bytes()
    second = printed(capfd, "run", "out", "--out", "out")
    assert second["repeat"]["matched"] is True
    assert second["log"] == "out/go2_soft-2/log.npz"
    assert (tmp_path / "out/log.npz").read_bytes() == saved
    assert np.array_equal(sbip.load_log(second["log"])["q"], log["q"])


def test_a_fall_is_told_and_exits_with_one(capfd, tmp_path):
    push = "pushes=[{time=0.1, lateral=8}]"
    assert main(["run", "go2_soft", "--duration", "3", "--set", push]) == 1
    assert "Failed at" in capfd.readouterr().out
    assert json.loads((tmp_path / "runs/go2_soft/kpis.json").read_text())["fell"] is True


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("run missing.toml", "no such scenario file"),
        ("run go2_sfot", "did you mean 'go2_soft'"),
        ("run --set robot=spot", "unknown robot"),
        ("run --set ground.stifness=1", "did you mean 'stiffness'"),
        ("run --set ground.stiffness=-1", "stiffness must be"),
        ("run --set ground", "KEY=VALUE"),
        ("run --duration nan", "finite"),
        ("run --duration 1e6", "limit of 3600 s"),
        ("run --video a.avi", ".mp4"),
        ("run --out taken", "a file has that name"),
        ("run go2_planners", "sbip sweep"),
        ("sweep go2_soft", "[sweep] table"),
        ("sweep go2_planners --jobs 0", "jobs must be"),
        ("envelope --find height", "choose from: softest"),
        ("envelope --over sinkage_ratio=0.1", "sets sinkage_ratio itself"),
        ("envelope --find speed --over sinkage_ratio=soft", "above 0"),
        ("envelope --find speed --set command.forward=1", "leave out --set command.forward"),
        ("envelope --compare --set controller.planner=rigid", "--compare sets"),
        ("envelope --over seed=1,2 --set seed=3", "--over sets seed"),
        ("run --set " + "a." * 2000 + "a=1", "at most 20 dotted parts"),
        ("run --set a=" + "[" * 100 + "]" * 100, "limit is 20 levels"),
        ("run --controller mine", "MODULE:FACTORY"),
        ("run --controller no_such_module:make", "No module named"),
        ("run --controller math:sine", "did you mean 'sin"),
        ("run --controller builtins:id", "must be an object with a step method"),
        ("run --controller math:sin", "made no controller: TypeError"),
        ("run --controller absent.toml", "no such policy file"),
        ("run --set controller.policy=os:getcwd", "no such policy file"),
        ("envelope --steps 99", "steps must be"),
    ],
    ids=lambda text: text[:50],
)
def test_bad_input_gets_one_line_and_leaves_nothing(words, cause, capfd, tmp_path):
    (tmp_path / "taken").touch()
    assert main(words.split()) == 2
    out, error = capfd.readouterr()
    assert (out, error.count("\n")) == ("", 1)
    assert cause in error
    assert [path.name for path in tmp_path.iterdir()] == ["taken"]


def test_a_sweep_on_two_jobs_equals_its_runs_made_one_by_one(capfd):
    short = {"duration": 0.4, "ground.roughness": 0.003, "ground.stiffness": 900}
    alone = [
        sbip.kpis(sbip.run(sbip.load_scenario("go2_soft", short | {"seed": s}))) for s in (0, 1)
    ]
    assert alone[0]["distance"] != alone[1]["distance"]
    changes = [word for key, value in short.items() for word in ("--set", f"{key}={value}")]
    words = ["go2_soft", *changes, "--set", "sweep.repeats=2", "--out", "out", "--jobs", "2"]
    runs = printed(capfd, "sweep", *words)["runs"]
    assert [run["kpis"] for run in runs] == alone
    assert len(sbip.load_log(f"out/{runs[1]['preview']}")) > 1


def test_a_table_that_is_set_keeps_its_siblings(capfd):
    words = ["go2_blind", "--duration", "0.05", "--set", 'controller={planner="rigid"}']
    settings = sbip.load_log(printed(capfd, "run", *words)["log"]).meta["scenario"]["controller"]
    assert (settings["planner"], settings["state"]) == ("rigid", "estimated")


def test_a_name_cannot_steer_the_terminal(capfd):
    name = "\x1b]0;x\x07\x9b2J"
    assert (
        main(["run", "go2_soft", "--duration", "0.05", "--set", f"name={name}", "--out", name]) == 0
    )
    assert main(["run", f"{name}.toml"]) == 2
    said = "".join(capfd.readouterr())
    assert said.count(r"\x1b]0;x\x07\x9b2J") >= 3
    assert not set(said) & set("\x1b\x07\x9b")


def test_a_closed_pipe_ends_in_silence():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [sys.executable, "-m", "sbip", "list"], stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_folder_is_taken_only_while_its_run_lives(capfd, tmp_path, number):
    (tmp_path / "slow.py").write_text(
        "import time\ndef make(robot):\n    print('begun', flush=True)\n    time.sleep(60)"
    )
    words = ["run", *SHORT, "--out", "out"]
    command = [sys.executable, "-m", "sbip", *words, "--controller", "slow:make"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert "begun\n" in process.stderr
        with claimed_folder([Path("out"), Path("other")], []) as folder:
            assert folder.name == "other"
        process.send_signal(number)
    assert Path("out").exists() == (number == signal.SIGKILL)
    assert Path(printed(capfd, *words)["log"]) == Path("out/log.npz")
    assert not Path("out/.running").exists()
