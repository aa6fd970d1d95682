"""The walking benchmarks still run, and the trials are drawn as stated."""

import runpy
import sys
from pathlib import Path

import pytest

import sbip
from benchmarks.conditions import ORDINARY, draw_trial
from benchmarks.hazards import attempt, run_case
from benchmarks.sand import measure
from benchmarks.trials import NOISE


@pytest.mark.parametrize(("name", "part"), [("drives", "floor"), ("edges", "slope")])
def test_a_quick_run_prints_rows(name, part, monkeypatch, capsys):
    options = ["--quick", "--only", part, "--robots", "go2", "--jobs", "1"]
    monkeypatch.setattr(sys, "argv", [name, *options])
    monkeypatch.delitem(sys.modules, f"benchmarks.{name}", raising=False)
    runpy.run_module(f"benchmarks.{name}", run_name="__main__")
    assert "\n| go2" in capsys.readouterr().out


def test_a_controller_that_believes_in_a_floor_is_worse_on_springs():
    springs = {"ground": {"stiffness": 800, "damping": 40}, "command.forward": 0.5}
    scenario = sbip.Scenario(robot="go2", duration=3).with_values(NOISE | springs)
    ours, ablated = (
        measure((scenario, who)) for who in ("sbip", "benchmarks.sand:believing_in_a_floor")
    )
    assert ours["slip_per_metre"] < ablated["slip_per_metre"] / 2


def test_a_seed_names_a_trial_and_the_hazards_take_turns():
    trials = [draw_trial("go2", seed) for seed in range(8)]
    assert tuple(trial.hazard for trial in trials) == ORDINARY
    assert draw_trial("go2", 3) == trials[3] != draw_trial("go2", 11)


def test_a_trial_is_failed_by_standing_still():
    scenario = sbip.Scenario(robot="go2", duration=2, command=sbip.Velocity(0.5), realistic=True)
    assert attempt((scenario, "sbip")) == {"failure": None}
    standing = scenario.with_values({"controller.gait": "stand"})
    assert attempt((standing, "sbip")) == {"failure": "short"}


def test_a_checkout_in_its_own_process_walks_as_it_does_in_ours(monkeypatch):
    monkeypatch.setenv("SBIP_EARLIER", str(Path(sbip.__file__).parents[1]))
    scenario = draw_trial("go2", 0).scenario.with_values({"duration": 1.0, "schedule": []})
    remote = run_case((scenario, "benchmarks.earlier:controller"))
    assert remote["q"] == pytest.approx(sbip.run(scenario)["q"], abs=1e-3)
