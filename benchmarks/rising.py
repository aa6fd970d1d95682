"""Getting up from random fallen poses, and routes with falls and with outside fixes.

    python -m benchmarks.rising [--only grounds robots routes fixes falls] [--trials N]
                                [--folder URDFS]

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
_TUMBLE, _LONGEST, _WALK = 1.5, 15.0, 1.0  # s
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
            simulation.advance(damping)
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
    """`time` is when it is upright and stepping, if it then walks on for a second."""
    robot = robot_named(trial.robot)
    scenario = Scenario(robot=trial.robot, seed=trial.seed)
    scenario = scenario.with_values(REALISTIC | COLLIDING | GROUNDS[trial.ground])
    simulation, controller = fallen(robot, scenario), controller_for(scenario, robot)
    guarded = Guarded(controller, robot, simulation.rate)
    velocity = sbip.Velocity(FROUDE_SPEED * natural_speed(robot))
    guarded.stand_up()
    start, since, fastest, touching = simulation.time, None, 0.0, 0
    while not guarded.fault and (since or simulation.time) < start + _LONGEST:
        simulation.advance(guarded.step(simulation.measurement, velocity))
        if watch:
            watch(simulation, controller)
        if controller.mode != "upright":
            speeds = simulation.truth["v"][0, 6:] / robot.speed_limits
            fastest = max(fastest, np.abs(speeds).max())
            touching += scenario.simulator == "mujoco" and _legs_touch(simulation)
        elif since is None and controller.status.walking:
            since, falls = simulation.time, simulation.falls
        elif since and simulation.time > since + _WALK:
            if simulation.falls > falls:
                break
            return {"time": since - start, "fastest": fastest, "touching": touching}
    return {"failure": guarded.fault or ("it fell again" if since else "out of time")}


def _legs_touch(simulation: Simulation) -> bool:
    return bool(simulation.model.geom_bodyid[simulation.data.contact.geom].all(axis=1).any())


def _table(bench: Bench, cases: list[tuple[str, str, str]]) -> None:
    first, count = bench.arguments.first_seed, bench.arguments.trials
    seeds = bench.some(range(first, first + count))
    bench.table(
        f"Walking again, of {len(seeds)} fallen poses from seed {first}.",
        *("Robot", "Ground", "In 5 s", "In 10 s", f"In {_LONGEST:g} s", "Median, s"),
        *("Fastest joint, of its limit", "Commonest failure"),
    )
    for name, source, ground in cases:
        runs = bench.run({(): [Trial(source, ground, seed) for seed in seeds]}, get_up)[()]
        times, good = column(runs, "time"), [run for run in runs if "time" in run]
        counts = (int(np.sum(times <= limit)) for limit in (5, 10, _LONGEST))
        median = float(np.median(column(good, "time"))) if good else None
        fastest = max((run["fastest"] for run in good), default=None)
        failures = Counter(run["failure"] for run in runs if "failure" in run).most_common(1)
        bench.row([name, ground, *counts, median, fastest, failures[0][0] if failures else ""])


def grounds(bench: Bench) -> None:
    _table(bench, [("go2", "go2", ground) for ground in GROUNDS])


def robots(bench: Bench) -> None:
    sources = {name: name for name in bench.robots if name != "go2"}
    sources |= {f"{name}, bare": str(p) for name, p in quadrupeds(bench.arguments.folder).items()}
    _table(bench, [(*each, ground) for each in sources.items() for ground in list(GROUNDS)[:2]])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--first-seed", type=int, default=10_000, help="tuning used those below")
    parser.add_argument("--folder", type=Path, default=COLLECTION, help="of bare URDFs")
    run_parts(parser, {"grounds": grounds, "robots": robots})
