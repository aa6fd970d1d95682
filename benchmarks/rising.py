"""Getting up from random fallen poses, and routes with falls and with outside fixes.

    python -m benchmarks.rising [--only grounds robots bare reach falls routes fixes]
                                [--trials N] [--folder URDFS]

The robots are realistic, and run behind the bridge's limits and stops. A trial drops a limp robot
in a random attitude with random joint angles, and asks it to stand up and walk once it lies still.
"""

import argparse
import math
from collections import Counter
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

import sbip
from benchmarks.robots import COLLECTION, FROUDE_SPEED, quadrupeds
from benchmarks.trials import REALISTIC, Bench, Result, column, run_parts
from sbip.bridge.guarded import Guarded
from sbip.core.signals import GRAVITY
from sbip.rising.felt import feel
from sbip.rising.sweep import Leg
from sbip.robot.hull import lowest_points
from sbip.robot.posture import Postures
from sbip.runner.locomotion import controller_for
from sbip.scenario import Scenario
from sbip.sim.model import trunk_points
from sbip.sim.simulator import FALL_TILT_DEG, Simulation
from sbip.sweep.challenges import natural_speed

COLLIDING = {"build.legs_collide": True}
SAND = {"ground.material": "loose_sand"}
GROUNDS = {
    "floor": {},
    "floor, MuJoCo's contacts": {"simulator": "mujoco"},
    "foam": {"ground.material": "foam"},
    "firm sand": {"ground.material": "firm_sand"},
    "loose sand": SAND,
    "15° slope": {"ground.slope_deg": 15},
    "15° dune": SAND | {"ground.slope_deg": 15},
    "10 cm blocks": {"ground.blocks": {"height": 0.1, "start": -3, "length": 8, "width": 6}},
}
_FLOORS = {"sbip": "floor", "mujoco": "floor, MuJoCo's contacts"}
_TUMBLE, _LONGEST, _WALK = 1.5, 15.0, 1.0  # s
_TICKS_PER_LOOK, _STILL = 50, 0.02  # m/s and rad/s
_FELLING = 5.0  # m/s
_FIXES = {"fixes": {"rate": 1, "accuracy": 0.1}}
robot_named = cache(sbip.load_robot)


class Trial(NamedTuple):
    robot: str
    ground: str
    seed: int


def fallen(robot: sbip.Robot, scenario: Scenario) -> Simulation:
    """At rest on its side or back. A drop that ends on the belly is too easy, and is redrawn."""
    simulation = Simulation(robot, scenario, scenario.controller.rate, scenario.seed)
    random, damping = np.random.default_rng([scenario.seed, 30]), Postures(robot).damping
    damping.kd = damping.kd.clip(max=0.07 * robot.mass * GRAVITY * robot.standing_height)
    reach = np.linspace(-1.5, 1.5, 7) * robot.standing_height
    while feel(simulation.state).tilt < math.radians(FALL_TILT_DEG):
        q = _random_pose(robot, random)
        q[2] += simulation.relief.height(reach[:, None], reach).max() + 0.02
        simulation.reset()
        simulation.place(q)
        while simulation.time < _TUMBLE:
            for _ in range(_TICKS_PER_LOOK):
                simulation.advance(damping)
            if np.abs(simulation.truth["v"]).max() < _STILL:
                break
    return simulation


@cache
def _judge_of(robot: sbip.Robot) -> Simulation:
    return Simulation(robot, Scenario(robot="", simulator="mujoco").with_values(COLLIDING))


def _random_pose(robot: sbip.Robot, random: np.random.Generator) -> np.ndarray:
    """Just touching z = 0, with each joint within 90° of standing and the legs apart."""
    judge, q = _judge_of(robot), robot.standing.copy()
    lower = np.maximum(robot.lower_limits, q[7:] - math.pi / 2)
    upper = np.minimum(robot.upper_limits, q[7:] + math.pi / 2)
    angles = random.uniform((math.pi / 3, -0.5, 0), (5 * math.pi / 3, 0.5, math.tau))
    q[2], q[3:7] = 10.0, Rotation.from_euler("xyz", angles).as_quat()
    while True:
        q[7:] = random.uniform(lower, upper)
        judge.place(q)
        if not judge.data.ncon:
            break
    corners = q[:3] + Rotation.from_quat(q[3:7]).apply(trunk_points(robot))
    q[2] -= min(corners[:, 2].min(), lowest_points(robot, q)[:, 2].min())
    return q


def get_up(trial: Trial, watch: Callable[..., None] | None = None) -> Result:
    """`time` is when it is upright and stepping, if it then walks on for a second.

    Legs have `met` if MuJoCo finds them touching after they were driven and apart.
    """
    robot = robot_named(trial.robot)
    scenario = Scenario(robot=trial.robot, seed=trial.seed)
    scenario = scenario.with_values(REALISTIC | COLLIDING | GROUNDS[trial.ground])
    simulation, controller = fallen(robot, scenario), controller_for(scenario, robot)
    guarded = Guarded(controller, robot, simulation.rate)
    velocity = sbip.Velocity(FROUDE_SPEED * natural_speed(robot))
    guarded.stand_up()
    speeds = simulation.truth["v"][0, 6:]
    start, since, fastest, were_apart, met = simulation.time, None, np.zeros(12), False, False
    while not guarded.fault and (since or simulation.time) < start + _LONGEST:
        simulation.advance(command := guarded.step(simulation.measurement, velocity))
        if watch:
            watch(simulation, controller)
        if controller.mode != "upright":
            fastest = np.maximum(fastest, np.abs(speeds))
            if scenario.simulator == "mujoco" and command.kp[0]:
                touch = _legs_touch(simulation)
                were_apart, met = were_apart or not touch, met or (were_apart and touch)
        elif since is None and controller.status.walking:
            since, falls = simulation.time, simulation.falls
        elif since and simulation.time > since + _WALK:
            if simulation.falls > falls:
                break
            share = float(np.max(fastest / robot.speed_limits))
            return {"time": since - start, "fastest": share, "met": met}
    return {"failure": guarded.fault or ("it fell again" if since else "out of time"), "met": met}


def _legs_touch(simulation: Simulation) -> bool:
    return bool(simulation.model.geom_bodyid[simulation.data.contact.geom].all(axis=1).any())


def _seeds(bench: Bench, most: int = 10**6) -> list[int]:
    first = bench.arguments.first_seed
    return bench.some(range(first, first + min(bench.arguments.trials, most)))


def _table(bench: Bench, what: str, cases: list[tuple[str, str, str]]) -> None:
    seeds = _seeds(bench)
    bench.table(
        f"{what} walking again, of {len(seeds)} fallen poses from seed {seeds[0]}.",
        *("Robot", "Ground", "In 5 s", "In 10 s", f"In {_LONGEST:g} s", "Median, s", "Legs met"),
        *("Fastest joint, of its limit", "Commonest failure"),
    )
    for name, source, ground in cases:
        runs = bench.run({(): [Trial(source, ground, seed) for seed in seeds]}, get_up)[()]
        times, good = column(runs, "time"), [run for run in runs if "time" in run]
        counts = (int(np.sum(times <= limit)) for limit in (5, 10, _LONGEST))
        median = float(np.median(column(good, "time"))) if good else None
        fastest = max((run["fastest"] for run in good), default=None)
        failures = Counter(run["failure"] for run in runs if "failure" in run).most_common(1)
        met = sum(run["met"] for run in runs) if "simulator" in GROUNDS[ground] else None
        bench.row([name, ground, *counts, median, met, fastest, failures[0][0] if failures else ""])


def grounds(bench: Bench) -> None:
    _table(bench, "A Go2", [("go2", "go2", ground) for ground in GROUNDS])


def _on_floors(bench: Bench, what: str, sources: dict[str, str]) -> None:
    for simulator in bench.arguments.simulators:
        cases = [(*each, _FLOORS[simulator]) for each in sources.items()]
        _table(bench, f"{what}, in {simulator},", cases)


def robots(bench: Bench) -> None:
    _on_floors(bench, "Other robots", {name: name for name in bench.robots if name != "go2"})


def _bare(bench: Bench) -> dict[str, str]:
    return {name: str(path) for name, path in quadrupeds(bench.arguments.folder).items()}


def bare(bench: Bench) -> None:
    """Without those that `reach` shows to have no way off their backs."""
    able = {name: path for name, path in _bare(bench).items() if not _reach(path).is_stranded}
    _on_floors(bench, "Bare URDFs", able)


class Reach(NamedTuple):
    past_back: float
    shift: float
    half_width: float

    @property
    def is_stranded(self) -> bool:
        """Its legs can neither push on the floor, nor move its weight past the back's edge."""
        return self.past_back < 0 and self.shift < self.half_width


def _reach(source: str) -> Reach:
    robot, highest, shifts = robot_named(source), -math.inf, np.zeros(2)
    trunk = robot.model.inertias[1]
    for leg in (Leg(robot, number) for number in range(4)):
        lower, upper = robot.lower_limits[leg.joints], robot.upper_limits[leg.joints]
        axes = np.linspace(lower.clip(-math.pi), upper.clip(max=math.pi), 25).T
        spheres, moments = leg.place(np.stack(np.meshgrid(*axes), -1).reshape(-1, 3))
        highest = max(highest, (spheres[..., 2] + leg.radii).max())
        shifts += moments[:, 1].min(), moments[:, 1].max()
    shift = np.abs(shifts + trunk.mass * trunk.lever[1]).max() / robot.mass
    return Reach(*map(float, (highest - robot.trunk[1, 2], shift, robot.trunk[1, 1])))


def reach(bench: Bench) -> None:
    bench.table(
        "On its back: how far the legs reach past it, and how far they can move the weight.",
        *("Robot", "Reach past the back, m", "Shift, m", "Half the back's width, m", "Stranded"),
    )
    for name, source in _bare(bench).items():
        bench.row([name, *(found := _reach(source)), "yes" if found.is_stranded else "no"])


def fall(seed: int) -> Result:
    """Felled by a push from the side, as it walks."""
    robot, random = robot_named("go2"), np.random.default_rng([seed, 31])
    push = {"time": random.uniform(1, 1.5), "lateral": random.choice([-1, 1]) * _FELLING}
    values = REALISTIC | COLLIDING | GROUNDS["firm sand"] | {"pushes": [push]}
    scenario = Scenario(robot="go2", seed=seed).with_values(values)
    simulation, controller = Simulation(robot, scenario, 500, seed), controller_for(scenario, robot)
    driven, work, fastest = 0.0, 0.0, 0.0
    while simulation.time < push["time"] + 2:
        command = controller.step(simulation.measurement, sbip.Velocity(0.5))
        simulation.advance(command)
        speeds = simulation.truth["v"][0, 6:]
        if controller.fault:
            work += simulation.truth["torque"][0] @ speeds / simulation.rate
            fastest = max(fastest, np.abs(speeds / robot.speed_limits).max())
        else:
            driven += (feel(simulation.state).tilt > math.radians(40)) / simulation.rate
    return {"fell": simulation.fell, "driven": driven, "work": work, "fastest": fastest}


def falls(bench: Bench) -> None:
    runs = bench.run({(): _seeds(bench, 10)}, fall)[()]
    fell = [run for run in runs if run["fell"]]
    bench.table(
        f"A Go2 pushed at {_FELLING:g} m/s on firm sand: the worst of the falls.",
        *("Fell", "Driven past 40°, s", "Joints' work from then on, J", "Fastest joint, of limit"),
    )
    worst = (max((float(run[key]) for run in fell), default=None) for key in list(runs[0])[1:])
    bench.row([f"{len(fell)}/{len(runs)}", *worst])


def _route(bench: Bench, seed: int, points: list[list[float]], values: Result) -> Scenario:
    scenario = Scenario(robot="go2", seed=seed, duration=bench.seconds(240))
    return scenario.with_values(REALISTIC | {"route.points": points} | values)


def routes(bench: Bench) -> None:
    def felled(seed: int, fixes: Result) -> Scenario:
        random = np.random.default_rng([seed, 32])
        times, ways = 8 + 21 * np.arange(5) + random.random(5), random.choice([-1, 1], 5)
        pushes = [
            {"time": t, "lateral": _FELLING * way} for t, way in zip(times, ways, strict=True)
        ]
        values = GROUNDS["firm sand"] | {"controller.get_up": True} | fixes
        values["pushes"] = [] if bench.arguments.quick else pushes
        return _route(bench, seed, [[25, 0], [25, 25]], values)

    bench.table(
        f"50 m over firm sand, with five pushes of {_FELLING:g} m/s.",
        *("Position from", "Finished", "Within 0.5 m of the end", "Fewest falls", "Worst miss, m"),
    )
    for name, fixes, count in (("a fix a second", _FIXES, 10), ("odometry alone", {}, 3)):
        runs = bench.run({(): [felled(seed, fixes) for seed in _seeds(bench, count)]}, follow)[()]
        counts = (f"{column(runs, key).sum():g}/{len(runs)}" for key in ("finished", "arrived"))
        bench.row([name, *counts, int(column(runs, "falls").min()), column(runs, "miss").max()])


def fixes(bench: Bench) -> None:
    bench.table(
        "60 m on a floor, with two corners.", "Position from", "Runs", "Worst path error, m"
    )
    for name, given, count in (("a fix a second", _FIXES, 5), ("odometry alone", {}, 1)):
        points = [[20, 0], [20, 20], [0, 20]]
        scenarios = [_route(bench, seed, points, given) for seed in _seeds(bench, count)]
        runs = bench.run({(): scenarios}, follow)[()]
        bench.row([name, len(runs), column(runs, "path_error").max()])


def follow(scenario: Scenario) -> Result:
    log = sbip.run(scenario)
    finished = log.meta["outcome"]["route_finished"] is not None
    miss = math.dist(log["q"][-1, :2], scenario.route.points[-1])
    return sbip.kpis(log) | {"finished": finished, "miss": miss}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--first-seed", type=int, default=10_000, help="tuning used those below")
    parser.add_argument("--folder", type=Path, default=COLLECTION, help="of bare URDFs")
    parser.add_argument("--simulators", nargs="+", choices=_FLOORS, default=list(_FLOORS))
    parts = grounds, robots, bare, reach, falls, routes, fixes
    run_parts(parser, {part.__name__: part for part in parts})


if __name__ == "__main__":
    from benchmarks import rising  # a worker cannot find the cached functions of `__main__`

    rising.main()
