"""A sweep's bookkeeping, with a formula in place of the simulation."""

import csv
import json
import shutil
from dataclasses import replace

import pytest
from scipy import stats

from sbip import Log
from sbip.control.adapter import Factory
from sbip.core.files import bundled
from sbip.sweep import run_sweep, sweep_from_table
from sbip.sweep.results import collect
from sbip.sweep.workers import Crash


class Formula:
    """Workers whose run of stiffness k and seed s walks k + s² metres, and falls if k < 2."""

    def __init__(self, stop_after=None, crash_on=()):
        self.stop_after, self.crash_on, self.done = stop_after, crash_on, []
        self.said = []
        self.say = self.said.append

    def map(self, function, items):
        for index, (scenario, _) in reversed(items.items()):
            if len(self.done) == self.stop_after:
                raise KeyboardInterrupt
            self.done.append(index)
            stiffness = scenario.ground.stiffness
            kpis = {"fell": stiffness < 2, "distance": stiffness + scenario.seed**2, "cot": None}
            record = {"kpis": kpis, "outcome": {}, "error": None}
            yield index, Crash("boom") if index in self.crash_on else (record, Log({}))


def sweep(**keys):
    table = {"robot": "go2", "sweep": {"ground.stiffness": [1, 10], "repeats": 3}}
    return sweep_from_table(table | keys, "test")


def rows(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def test_falls_are_counted_and_the_rest_are_averaged(tmp_path):
    results, _ = run_sweep(sweep(), tmp_path, Formula())
    fallen, upright = results["groups"]
    assert (fallen["falls"], fallen["kpis"]["distance"]["mean"]) == (3, None)
    low, high = stats.ttest_1samp([10, 11, 14], 0).confidence_interval(0.95)
    assert upright["kpis"]["distance"] == pytest.approx(
        {"mean": 35 / 3, "low": low, "high": high, "count": 3}
    )
    assert json.loads((tmp_path / "sweep.json").read_text()) == results
    assert [float(row["distance"]) for row in rows(tmp_path / "runs.csv")] == [1, 2, 5, 10, 11, 14]
    assert float(rows(tmp_path / "summary.csv")[1]["distance_high"]) == pytest.approx(high)


def test_an_interrupted_sweep_does_only_what_is_left(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        run_sweep(sweep(), tmp_path / "a", Formula(stop_after=4))
    (tmp_path / "a/finished/5.json").write_text('{"kpis": ')
    again = Formula()
    resumed, folder = run_sweep(sweep(), tmp_path / "a", again)
    assert (sorted(again.done), folder) == ([0, 1, 5], tmp_path / "a")
    assert resumed == run_sweep(sweep(), tmp_path / "b", Formula())[0]


def test_a_crashed_run_is_reported_and_tried_again(tmp_path):
    results, _ = run_sweep(sweep(), tmp_path, Formula(crash_on=[4]))
    assert [run["error"] for run in results["runs"]] == [None] * 4 + ["boom", None]
    assert (results["groups"][1]["errors"], results["groups"][1]["falls"]) == (1, 0)
    again = Formula()
    run_sweep(sweep(), tmp_path, again)
    assert again.done == [4]


def test_edits_are_run_afresh_and_earlier_results_are_kept(tmp_path):
    urdf = tmp_path / "dog.urdf"
    shutil.copy(bundled("robots") / "go2/go2.urdf", urdf)
    out = tmp_path / "out"
    run_sweep(sweep(robot=str(urdf)), out, Formula())
    first = (out / "sweep.json").read_bytes()
    longer, heavier = Formula(), Formula()
    assert run_sweep(sweep(robot=str(urdf), duration=3), out, longer)[1] == out / "scenario-2"
    urdf.write_text(urdf.read_text().replace("6.921", "8"))
    assert run_sweep(sweep(robot=str(urdf)), out, heavier)[1] == out / "scenario-3"
    assert len(longer.done) == len(heavier.done) == 6
    assert (out / "sweep.json").read_bytes() == first


def test_a_users_text_stays_text_in_a_spreadsheet(tmp_path):
    axes = {"ground.stiffness": [5], "description": ['=1+1, "x"'], "command.forward": [-0.5]}
    run_sweep(sweep(sweep=axes), tmp_path, Formula())
    (row,) = rows(tmp_path / "runs.csv")
    assert (row["description"], row["command.forward"]) == ('\'=1+1, "x"', "-0.5")


def test_an_edited_table_outlives_a_rerun(tmp_path):
    run_sweep(sweep(), tmp_path, Formula(crash_on=[4]))
    (tmp_path / "runs.csv").write_text("my notes")
    for _ in range(2):
        again = Formula()
        run_sweep(sweep(), tmp_path, again)
    assert (tmp_path / "runs.csv").read_text() == "my notes"
    assert sorted(path.name for path in tmp_path.glob("*.csv")) == [
        "runs-2.csv",
        "runs.csv",
        "summary.csv",
    ]
    assert [row["error"] for row in rows(tmp_path / "runs-2.csv")] == [""] * 6
    assert "the results are in runs-2.csv" in again.said[0]


def test_controllers_are_compared_seed_by_seed():
    grid = sweep(sweep={"controller.planner": ["rigid", "soft"], "repeats": 4})
    distances = [10, 20, 30, 40, 11, 21.5, 31.2, 0]
    records = {
        i: {"kpis": {"fell": not distance, "distance": distance}, "outcome": {}, "error": None}
        for i, distance in enumerate(distances)
    }
    (difference,) = collect(grid, records)["differences"]
    low, high = stats.ttest_rel(distances[4:7], distances[:3]).confidence_interval(0.95)
    assert (difference["baseline"], difference["pairs"]) == ("rigid", 3)
    assert difference["kpis"]["distance"] == pytest.approx(
        {"mean": 3.7 / 3, "low": low, "high": high, "count": 3}
    )


def test_a_users_code_is_resumed_but_its_results_are_never_reused(tmp_path):
    mine = replace(sweep(), factories={0: Factory("mine", rows)})
    with pytest.raises(KeyboardInterrupt):
        run_sweep(mine, tmp_path, Formula(stop_after=4))
    rest, afresh = Formula(), Formula()
    assert run_sweep(mine, tmp_path, rest)[1] == tmp_path
    assert run_sweep(mine, tmp_path, afresh)[1] == tmp_path / "scenario-2"
    assert (len(rest.done), len(afresh.done)) == (2, 6)
