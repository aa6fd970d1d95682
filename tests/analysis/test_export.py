import csv
import json
import sys

import numpy as np
import pytest
from mcap.reader import make_reader

from sbip.cli import main
from sbip.core.log import Log
from tests.analysis.logs import altered, arm_log, statue


def test_csv_holds_every_number_exactly_under_its_name(tmp_path):
    log = statue(push=2.5)
    log.save(tmp_path / "log.npz")
    assert main(["export", str(tmp_path)]) == 0
    table = np.genfromtxt(tmp_path / "log.csv", delimiter=",", names=True)
    whole = np.hstack([values.reshape(len(log), -1) for values in log.channels.values()])
    np.testing.assert_array_equal(table.tolist(), whole)
    knee = log.meta["robot"]["joint_names"][2]
    for name, values in {
        "foot_force_RL_z": log["foot_force"][:, 2, 2],
        "q_qw": log["q"][:, 6],
        f"v_{knee}": log["v"][:, 8],
        f"torque_{knee}": log["torque"][:, 2],
        "command_forward": log["command"][:, 0],
    }.items():
        np.testing.assert_array_equal(table[name], values)


def test_a_heading_never_becomes_a_formula(tmp_path):
    Log({"time": np.zeros(1), '=cmd|"a",b': np.zeros(1)}).save(tmp_path / "log.npz")
    assert main(["export", str(tmp_path)]) == 0
    with (tmp_path / "log.csv").open() as file:
        assert next(csv.reader(file)) == ["time", '\'=cmd|"a",b']


def test_mcap_reads_back_with_its_schema_frames_and_scenario(tmp_path):
    log = statue()
    log = altered(log, tick_time=np.where(np.arange(len(log)) == 40, np.nan, log["tick_time"]))
    log.save(tmp_path / "log.npz")
    assert main(["export", str(tmp_path), "--out", str(tmp_path / "run.mcap")]) == 0
    with (tmp_path / "run.mcap").open("rb") as file:
        reader = make_reader(file, validate_crcs=True)
        ticks, frames = (list(reader.iter_messages([topic])) for topic in ("/sbip", "/tf"))
        (about,) = reader.iter_metadata()
    assert len(ticks) == len(frames) == len(log)
    schema, _, message = ticks[40]
    values = json.loads(message.data)
    assert message.log_time == 100_000_000
    assert (values["sinkage"]["FR"], values["tick_time"]) == (log["sinkage"][40, 1], None)
    assert json.loads(schema.data)["properties"].keys() == values.keys()
    base = json.loads(frames[40][2].data)["transforms"][0]
    assert [*base["translation"].values(), *base["rotation"].values()] == log["q"][40, :7].tolist()
    assert json.loads(about.metadata["scenario"]) == log.meta["scenario"]


@pytest.mark.parametrize(("command", "name"), [("export", "out.csv"), ("report", "out.html")])
def test_an_earlier_result_is_kept(tmp_path, capsys, command, name):
    statue().save(tmp_path / "log.npz")
    (tmp_path / name).write_text("earlier")
    assert main([command, str(tmp_path), "--out", str(tmp_path / name)]) == 0
    assert (tmp_path / name).read_text() == "earlier"
    assert capsys.readouterr().out.strip() == str(tmp_path / name.replace(".", "-2."))


def test_a_missing_extra_is_named_and_leaves_no_file(tmp_path, capsys, monkeypatch):
    arm_log().save(tmp_path / "log.npz")
    monkeypatch.setitem(sys.modules, "mcap.writer", None)
    assert main(["export", str(tmp_path), "--format", "mcap"]) == 2
    assert "'.[mcap]'" in capsys.readouterr().err
    assert not (tmp_path / "log.mcap").exists()


def test_an_arms_exported_csv_profiles_like_its_log(tmp_path, capsys):
    arm_log().save(tmp_path / "log.npz")
    assert main(["export", str(tmp_path)]) == 0
    results = []
    for name in ("log.npz", "log.csv"):
        capsys.readouterr()
        assert main(["profile", str(tmp_path / name), "--json", "--window", "4", "28"]) == 0
        results.append(json.loads(capsys.readouterr().out)["axes"])
    for axis, measures in results[0].items():
        assert results[1][axis] == pytest.approx(measures, abs=1e-7)
