"""Courses that call for a height map, and maps that lie, each walked with sight and blind.

    python -m benchmarks.sight [--only courses lies refusals dune] [--seeds N] [--robots NAME ...]

The robots are realistic, on drives unlike their files', and behind the bridge's checks. Maps are
those of `[sight]` at its defaults. Lengths are Go2's; other robots' scale with the standing height.
"""

import argparse
import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

import sbip
from benchmarks.conditions import GO2_HEIGHT, Values, sand, step, unlike_drives
from benchmarks.hazards import run_case
from benchmarks.trials import REALISTIC, Bench, Result, column, run_parts
from sbip.scenario import Scenario

_BEYOND = 0.6  # m: the hind feet have then left the course
_KICK = 0.05  # of the weight
_SCALED = {"rise", "tread", "start", "x_min", "x_max", "height", "width", "depth", "size"}
_SCALED |= {"spacing", "length", "offset", "stagger", "slope_start"}


class Course(NamedTuple):
    ground: Callable[[float], Values]
    """Given the x at which it starts."""
    length: float
    speed: float = 0.5
    sight: Values = {}  # noqa: RUF012
    soil: float = 0.0
    """The hardness of its sand, if any."""
    dark: bool = False
    """Whether its first 3 m return no ray."""


def _stairs(rise: float) -> Callable[[float], Values]:
    return lambda x: {"stairs": {"rise": rise, "tread": 0.3, "count": 6, "start": x}}


def _step(height: float, length: float = 100) -> Callable[[float], Values]:
    return partial(step, height, length=length)


def _gaps(x: float) -> Values:
    return {"gaps": {"width": 0.3, "count": 2, "spacing": 1.0, "depth": 1.0, "start": x}}


def _stones(x: float) -> Values:
    return {"stones": {"size": 0.2, "spacing": 0.1, "height": 0.04, "depth": 0.5, "start": x}}


def _beam(x: float) -> Values:
    return {"beam": {"width": 0.2, "length": 2.0, "depth": 0.5, "start": x}}


def _grass(x: float) -> Values:
    return {"cover": {"height": 0.15, "ragged": 0.3, "x_min": x, "x_max": x + 2}}


def _snowed_rubble(x: float) -> Values:
    blocks = {"height": 0.1, "size": 0.3, "start": x, "length": 2.0, "width": 2.0}
    return {"blocks": blocks, "cover": {"height": 0.1, "fills": True}}


def _off(rise: float, x: float, z: float = 0.0) -> Course:
    return Course(_stairs(rise), 1.5, sight={"offset": [x, 0, z]})


COURSES = {
    "Stairs of 24 cm, up": Course(_stairs(0.24), 1.5),
    "Stairs of 24 cm, down": Course(_stairs(-0.24), 1.5),
    "Stairs of 20 cm, up": Course(_stairs(0.2), 1.5),
    "Stairs of 20 cm, down": Course(_stairs(-0.2), 1.5),
    "Stairs of 17 cm at 1 m/s, up": Course(_stairs(0.17), 1.5, 1.0),
    "Stairs of 17 cm at 1 m/s, down": Course(_stairs(-0.17), 1.5, 1.0),
    "A ledge of 32 cm, up": Course(_step(0.32), 0),
    "A ledge of 32 cm, down": Course(_step(-0.32), 0),
    "Gaps of 30 cm": Course(_gaps, 1.6),
    "Stones of 20 cm, 10 cm apart, up to 4 cm high or low": Course(_stones, 1.9),
    "A beam of 20 cm": Course(_beam, 2.0),
}
TOO_MUCH = {
    "A cliff at 1.5 m/s": Course(_step(-1.5), 0, 1.5),
    "A wall at 1.5 m/s": Course(_step(1.0), 0, 1.5),
    "A ditch of 50 by 25 cm in sand": Course(_step(-0.25, 0.5), 0.5, soil=2.0),
    "Stairs of 30 cm, up": Course(_stairs(0.3), 1.5),
    "Stairs of 30 cm, down": Course(_stairs(-0.3), 1.5),
    "A cliff that returns no ray, at 1.5 m/s": Course(_step(-1.5), 0, 1.5, dark=True),
}
LIES = {
    "Grass of 15 cm": Course(_grass, 2.0, 0.7),
    "Rubble under 10 cm of snow": Course(_snowed_rubble, 2.0, 0.7),
    "Stairs of 15 cm up, shown 10 cm too far": _off(0.15, 0.1),
    "Stairs of 15 cm up, shown 10 cm too near": _off(0.15, -0.1),
    "Stairs of 15 cm down, shown 10 cm too far": _off(-0.15, 0.1),
    "Stairs of 15 cm down, shown 10 cm too near": _off(-0.15, -0.1),
    "Stairs of 15 cm up, shown 10 cm too high": _off(0.15, 0.0, 0.1),
    "Stairs of 15 cm up, and maps stop at them": Course(_stairs(0.15), 1.5, sight={"until": 1.5}),
    "A floor that returns no ray": Course(lambda _: {}, 3.0, dark=True),
}

Case = tuple[Scenario, float, float]
"""With the x of the course's start and end."""


def _scaled(value: Any, scale: float, key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _scaled(each, scale, name) for name, each in value.items()}
    if isinstance(value, list):
        return [_scaled(each, scale, key) for each in value]
    return float(np.clip(scale * value, -2, 200)) if key in _SCALED else value


def draw_case(name: str, course: Course, seed: int, simulator: str, sees: bool) -> Case:
    """Each seed meets it at another place and phase of the gait, and a little askew."""
    robot, random = sbip.load_robot(name), np.random.default_rng([seed, 3])
    scale = robot.standing_height / GO2_HEIGHT
    speed = min(course.speed * math.sqrt(scale), robot.speed_limits.min() * GO2_HEIGHT * scale / 4)
    start = 0.4 + (1.2 + (course.speed > 1) / 2) * course.speed + random.uniform(0, 0.4)
    end = scale * (start + course.length + _BEYOND)
    narrow = course.ground is _beam
    values = REALISTIC | unlike_drives(robot, random) | {"simulator": simulator}
    values |= {
        "ground": _scaled(course.ground(start), scale) | {"friction": random.uniform(0.6, 0.9)},
        "command.forward": speed,
        "start.position": [0, scale * random.uniform(-1, 1) * (0.02 if narrow else 0.15)],
        "start.heading_deg": random.uniform(-1, 1) * (1 if narrow else 5),
    }
    if course.soil:
        values["ground"] = _scaled(course.ground(start), scale) | sand(robot, course.soil)
    if sees:
        values["sight"] = _scaled(course.sight, scale)
        if course.dark:
            values["sight"]["dark"] = [scale * start, scale * (start + 3)]
    scenario = Scenario(robot=name, duration=2 + 3 * course.dark + 1.5 * end / speed, seed=seed)
    return scenario.with_values(values), scale * start, end


def outcome_of(case: Case, log: sbip.Log) -> Result:
    _, start, end = case
    x, time, force = log["q"][:, 0], log["time"], log["foot_force"]
    feet, sideways = log["foot_position"][..., 0], np.linalg.norm(force[..., :2], axis=-1)
    weight = log.meta["robot"]["mass"] * 9.81
    # No friction gives so level a force: it is a riser's.
    kicked = (sideways > 2 * force[..., 2]) & (sideways > _KICK * weight)
    result = {"kicks": int(np.sum(kicked[1:] & ~kicked[:-1])), "speed": math.nan}
    if x.max() >= end:
        there = np.argmax(x >= end)
        first = np.argmax(feet.max(axis=1) >= start)
        result["speed"] = (x[there] - x[first]) / (time[there] - time[first])
    if (status := log.meta["outcome"]["status"]) != "completed":
        return result | {"outcome": status}
    if x.max() >= end:
        return result | {"outcome": "crossed"}
    rests = np.ptp(x[time > time[-1] - 0.5]) < 0.02 and feet[force[..., 2] > 0].max() < start
    return result | {"outcome": "refused" if rests else "short"}


def attempt(case: Case) -> Result:
    """A run that ends on the course is made again, with up to three times as long to finish."""
    scenario, start, end = case
    log = run_case((scenario, "sbip"))
    if outcome_of(case, log)["outcome"] == "short":
        done = max((log["q"][-1, 0] - start) / (end - start), 0.4)
        log = run_case((scenario.with_values({"duration": 1.2 * scenario.duration / done}), "sbip"))
    return outcome_of(case, log) | {"energy": sbip.kpis(log)["energy_wh"] / log["q"][-1, 0]}


def _seeds(bench: Bench) -> list[int]:
    first = bench.arguments.first_seed
    return bench.some(range(first, first + bench.arguments.seeds))


def _outcomes(bench: Bench, name: str, course: Course, *, blind: bool) -> list[list[Result]]:
    """For each simulator, with sight and then `blind`. MuJoCo's contacts have no sand."""
    groups = {
        (simulator, sees): [
            draw_case(name, course, seed, simulator, sees)
            for seed in _seeds(bench) * (simulator == "sbip" or not course.soil)
        ]
        for simulator in bench.arguments.simulators
        for sees in (True, False)[: 1 + blind]
    }
    return list(bench.run(groups, attempt).values())


def _count(runs: list[Result], outcome: str) -> int | None:
    return sum(run["outcome"] == outcome for run in runs) if runs else None


def _mean(runs: list[Result], key: str) -> float | None:
    return column(runs, key).mean() if runs else None


def _title(what: str, bench: Bench, name: str) -> str:
    return f"{what} by {name}, of {len(_seeds(bench))} from seed {_seeds(bench)[0]}."


def crossings(what: str, courses: dict[str, Course], bench: Bench) -> None:
    blind = not bench.arguments.sighted_only
    ways = ("Sight", "Blind")[: 1 + blind]
    heads = [f"{how}, {each}" for each in bench.arguments.simulators for how in ways]
    for name in bench.robots:
        bench.table(
            _title(what, bench, name), "Course", *heads, "Refused", "With no kick", "Speed, m/s"
        )
        for label, course in bench.some(courses.items()):
            groups = _outcomes(bench, name, course, blind=blind)
            crossed = [run for run in groups[0] if run["outcome"] == "crossed"]
            clean = sum(not run["kicks"] for run in crossed)
            speed = _mean(crossed, "speed")
            counts = (_count(runs, "crossed") for runs in groups)
            bench.row([label, *counts, _count(groups[0], "refused"), clean, speed])


def refusals(bench: Bench) -> None:
    outcomes = "crossed", "refused"
    heads = [f"{how.title()}, {each}" for each in bench.arguments.simulators for how in outcomes]
    for name in bench.robots:
        bench.table(_title("What is too much, met", bench, name), "Course", *heads)
        for label, course in bench.some(TOO_MUCH.items()):
            groups = _outcomes(bench, name, course, blind=False)
            bench.row([label, *(_count(runs, how) for runs in groups for how in outcomes)])


def dune(bench: Bench) -> None:
    seeds = _seeds(bench)
    title = f"Up a dune of 18° at a command of 1 m/s, on {len(seeds)} seeds."
    bench.table(title, "Robot", "Sight", "Crossed", "Speed, m/s", "Battery, Wh/m")
    course = Course(lambda x: {"slope_deg": 18, "slope_start": x}, 3.0, 1.0, soil=1.5)
    for name in bench.robots:
        groups = {
            (sees,): [draw_case(name, course, seed, "sbip", sees) for seed in seeds]
            for sees in (True, False)
        }
        for (sees,), runs in bench.run(groups, attempt).items():
            crossed = [run for run in runs if run["outcome"] == "crossed"]
            means = _mean(crossed, "speed"), _mean(crossed, "energy")
            bench.row([name, "yes" if sees else "no", len(crossed), *means])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=10_000, help="tuning used those below")
    parser.add_argument(
        "--simulators", nargs="+", choices=("sbip", "mujoco"), default=["sbip", "mujoco"]
    )
    parser.add_argument("--sighted-only", action="store_true", help="no blind runs of the courses")
    parts = {
        "courses": partial(crossings, "Courses crossed", COURSES),
        "lies": partial(crossings, "Courses with a wrong map, crossed", LIES),
    }
    run_parts(parser, parts | {"refusals": refusals, "dune": dune}, ["go2"])
