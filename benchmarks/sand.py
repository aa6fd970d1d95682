"""Speed, steadiness and energy on ground that gives way, blind, beside other controllers.

    python -m benchmarks.sand [--only paces tops dunes robots ablation] [--seeds N]
                              [--controller sbip POLICY.toml MODULE:FACTORY ...]

The robots are realistic. Figures are means over the seeds that did not fall, of
the last four seconds; slip and the cost of transport are of the whole run.
"""

import argparse
from collections.abc import Iterable

import sbip
from benchmarks.conditions import Values, sand
from benchmarks.hazards import Case
from benchmarks.steady import compare, realistic, tracking
from benchmarks.trials import Bench, Result, run_parts
from sbip.runner.choice import choose
from sbip.sweep.challenges import natural_speed

_DURATION = 9.0
_FOOT_OF_THE_DUNE = 0.9  # m
_SPRINGS = (1500, 50), (800, 40), (500, 30)
_FIGURES = {
    "speed": "Speed, m/s",
    "forward": "Forward RMSE, m/s",
    "planar": "Planar RMSE, m/s",
    "slip_per_metre": "Slip per metre",
    "cot": "Cost of transport",
    "peak_speed_share": "Peak joint speed / limit",
}
_ABLATIONS: dict[str, tuple[Values, str]] = {
    "as it is": ({}, "sbip"),
    "a LIP in the MPC": ({"controller.planner": "lip"}, "sbip"),
    "rigid contact": ({"controller.contact": "rigid"}, "sbip"),
    "no ground estimate": ({}, "benchmarks.sand:believing_in_a_floor"),
}


def believing_in_a_floor(robot: sbip.Robot) -> sbip.LocomotionController:
    """It keeps every reflex, but knows of no spring and no soil."""
    floor = sbip.Ground(stiffness=1e6, damping=1e3, friction=0.7)
    return sbip.LocomotionController(robot, ground_estimator=lambda _: floor)


def measure(case: Case) -> Result:
    scenario, choice = case[0], choose(case[1])
    return tracking(sbip.run(scenario.with_values(choice.values), choice.factory))


def _cases(bench: Bench, name: str, speed: float, values: Values, who: str) -> list[Case]:
    values = {"robot": name, "command.forward": speed} | values
    return [(scenario, who) for scenario in realistic(bench, values, _DURATION)]


def _sand(name: str, hardness: float, slope: float = 0) -> Values:
    dune = {"slope_deg": slope, "slope_start": _FOOT_OF_THE_DUNE} if slope else {}
    return {"ground": sand(sbip.load_robot(name), hardness) | dune}


def _grounds() -> dict[str, Values]:
    springs = {f"{k} N/m": {"ground": {"stiffness": k, "damping": c}} for k, c in _SPRINGS}
    return {"floor": {}, "sand 2": _sand("go2", 2), "sand 0.75": _sand("go2", 0.75), **springs}


def _beside_peers(bench: Bench, title: str, cases: Iterable[tuple[str, float, Values]]) -> None:
    rows: dict[tuple[object, ...], list[Case]] = {
        (ground, speed, who): _cases(bench, "go2", speed, values, who)
        for ground, speed, values in bench.some(cases)
        for who in bench.arguments.controller
    }
    compare(bench, title, rows, measure, _FIGURES)


def paces(bench: Bench) -> None:
    cases = ((ground, 1.0, values) for ground, values in _grounds().items())
    _beside_peers(bench, "Go2 at 1 m/s. Sand is named by its hardness.", cases)


def tops(bench: Bench) -> None:
    asked = ("floor", 2.0), ("floor", 3.0), ("floor", 3.3), ("sand 2", 2.5), ("sand 2", 3.0)
    cases = ((ground, speed, _grounds()[ground]) for ground, speed in asked)
    _beside_peers(bench, "Go2 running.", cases)


def dunes(bench: Bench) -> None:
    cases = ((f"{angle}°", 0.7, _sand("go2", 2, angle)) for angle in (15, 20, 22, 25))
    _beside_peers(bench, "Go2 up a dune of hardness 2.", cases)


def robots(bench: Bench) -> None:
    """At Go2's 0.5 m/s by similarity, on sands in which each sinks as far for its height."""
    rows: dict[tuple[object, ...], list[Case]] = {}
    for name in bench.robots:
        speed = 0.5 * natural_speed(sbip.load_robot(name)) / natural_speed(sbip.load_robot("go2"))
        for hardness in (2, 0.75):
            cases = _cases(bench, name, speed, _sand(name, hardness), "sbip")
            rows[f"sand {hardness}", speed, name] = cases
    compare(bench, "Each robot on sand scaled to its weight and feet.", rows, measure, _FIGURES)


def ablation(bench: Bench) -> None:
    grounds = _grounds() | {"20°": _sand("go2", 2, 20)}
    asked = ("sand 0.75", 1.0), ("sand 2", 2.5), ("20°", 0.7), ("800 N/m", 1.0)
    rows: dict[tuple[object, ...], list[Case]] = {
        (ground, speed, part): _cases(bench, "go2", speed, grounds[ground] | values, who)
        for ground, speed in bench.some(asked)
        for part, (values, who) in _ABLATIONS.items()
    }
    compare(bench, "Go2 with parts of the ground's model left out.", rows, measure, _FIGURES)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=10_000, help="tuning used those below")
    parser.add_argument("--controller", nargs="+", default=["sbip"])
    parts = paces, tops, dunes, robots, ablation
    run_parts(parser, {part.__name__: part for part in parts})
