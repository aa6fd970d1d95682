"""On a real Go2's recordings, on realistic simulated robots, and through the bridge.

python -m benchmarks.real [--only recordings speeds springs lift bridge] [--recordings FILE ...]
                          [--peer POLICY.toml] [--seeds N] [--trials N]

The recordings must be of a level, hard floor.
"""

import argparse
import tempfile
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pinocchio as pin

import sbip
from benchmarks.conditions import draw_trial, springs
from benchmarks.hazards import shortfall
from benchmarks.steady import realistic
from benchmarks.trials import Bench, Result, column, finished, run_parts, walk
from sbip.analysis.kpi import heading_velocity
from sbip.bridge import drive
from sbip.bridge.go2.limits import cautious_go2
from sbip.bridge.modes import Mode
from sbip.recordings.replay import replay_recording
from sbip.scenario import Scenario
from sbip.sim.simulator import Simulation

GO2 = sbip.load_robot("go2")
_STILL, _STILL_ROWS = 0.18, 100  # rad/s, which is five times the noise; rows for which it must last
_WALKS = (("rigid", 0.5), ("rigid", 1), ("rigid", 2), ("firm_sand", 1), ("loose_sand", 1))
_RIDES = ((0, 0, 1), (0, 0, -1), (1, 0, 0), (0, 1, 0))  # m/s²
_RATE = 500


def plain_filter(measurements: list[sbip.Measurement], loads: np.ndarray) -> np.ndarray:
    """The base's height by the usual Kalman filter: a loaded foot is still, the attitude exact.

    It is given our estimator's loads, and learns the accelerometer's bias.
    """
    model, data = GO2.model, GO2.model.createData()
    frames = [model.getFrameId(name) for name in GO2.feet]
    mean, covariance, heights = np.zeros(3), np.diag([0.0, 0.25, 0.1]), []  # height, climb, bias
    steps = np.diff([each.time for each in measurements], prepend=measurements[0].time)
    for seen, dt, load in zip(measurements, steps, loads, strict=True):
        q = np.r_[0, 0, 0, seen.orientation, seen.joint_positions]
        v = np.r_[0, 0, 0, seen.angular_velocity, seen.joint_velocities]
        pin.forwardKinematics(model, data, q, v)
        move = np.array([[1, dt, 0], [0, 1, -dt], [0, 0, 1]])
        felt = data.oMi[1].rotation[2] @ seen.linear_acceleration
        mean = move @ mean + [0, dt * (felt - 9.81), 0]
        covariance = move @ covariance @ move.T + dt * np.diag([0, 0.01, 4e-4])
        for frame in np.array(frames)[load > 0.25 * GO2.mass * 9.81].tolist():
            foot = pin.getFrameVelocity(model, data, frame, pin.LOCAL_WORLD_ALIGNED).linear[2]
            gain = covariance[1] / (covariance[1, 1] + 0.01)
            mean, covariance = (
                mean - gain * (mean[1] + foot),
                covariance - np.outer(gain, covariance[1]),
            )
        heights.append(mean[0])
    return np.array(heights)


def follow(path: Path) -> Result:
    recording = sbip.load_recording(path, GO2)
    measurements, estimator, rows = list(recording), sbip.Estimator(GO2, _RATE), []
    for measurement in measurements:
        estimator.update(measurement)
        state, feet = estimator.state, estimator.telemetry[0]["planned_feet"][:, 2]
        speed, stiffness = np.linalg.norm(state.v[:3]), estimator.ground.stiffness
        rows.append([speed, stiffness, state.q[2], *feet, *state.foot_forces])
    table = np.array(rows)
    speed, stiffness, height, feet, loads = *table.T[:3], table[:, 3:7], table[:, 7:]
    floor = np.average(feet[-_STILL_ROWS:], weights=loads[-_STILL_ROWS:].clip(min=0))
    plain = plain_filter(measurements, loads)[-1] + height[0] - height[-1] + floor
    moving = np.abs([each.joint_velocities for each in measurements]).max(axis=1) > _STILL
    still = np.convolve(moving, np.ones(_STILL_ROWS), "same") == 0
    replayed = replay_recording(recording, sbip.LocomotionController(GO2, rate=_RATE))
    return {
        "standing": speed[still].max(initial=0),
        "height": abs(floor),
        "plain": abs(plain),
        "softest": stiffness.min(),
        "replayed": replayed.least_stiffness,
        "fault": replayed.fault,
    }


def recordings(bench: Bench) -> None:
    if not (paths := bench.some(bench.arguments.recordings)):
        return
    runs = bench.run({(): paths}, follow)[()]
    bench.table(f"Over {len(runs)} recordings.", "", "Median", "Worst")
    for label, key, worst in (
        ("Believed speed while standing, m/s", "standing", np.max),
        ("Height error at the end, m", "height", np.max),
        ("The same, by a plain Kalman filter", "plain", np.max),
        ("The softest ground believed, N/m", "softest", np.min),
        ("The same, by the whole controller in open loop", "replayed", np.min),
    ):
        bench.row([label, np.median(column(runs, key)), worst(column(runs, key))])
    bench.row(["Faults of the whole controller", None, sum(bool(run["fault"]) for run in runs)])


def speeds(bench: Bench) -> None:
    headings = "Flaws", "Ground", "m/s", "Controller", "Finished", "Speed", "Range", "RMSE", "CoT"
    bench.table("A realistic Go2, blind. Means are of the runs that finished.", *headings)
    groups = {
        (size, ground, speed, "policy" if policy else "sbip"): realistic(
            bench,
            {"flaw_scale": size, "ground.material": ground, "command.forward": speed}
            | {"controller.policy": policy},
            10,
        )
        for size in (1, 2)
        for ground, speed in bench.some(_WALKS)
        for policy in dict.fromkeys((None, bench.arguments.peer))
    }
    for label, runs in bench.run(groups, walk).items():
        done = [run for run in runs if run["completed"]] or runs
        speed = column(done, "mean_speed")
        error = np.hypot(column(done, "heading_rmse"), column(done, "lateral_rmse")).mean()
        spread = f"{speed.min():.2f} to {speed.max():.2f}"
        bench.row([*label, finished(runs), speed.mean(), spread, error, column(done, "cot").mean()])


def believed(scenario: Scenario) -> Result:
    controller = sbip.LocomotionController(GO2, rate=_RATE)
    sbip.run(scenario, controller)
    return {"error": controller.ground.stiffness / scenario.ground.stiffness - 1}


def on_springs(bench: Bench) -> None:
    bench.table("The stiffness believed after 6 s at 0.5 m/s, % high.", "N/m", "Median", "Range")
    unit = GO2.mass * 9.81 / (2 * GO2.standing_height)
    groups = {
        (k,): realistic(bench, {"ground": springs(GO2, unit / k), "command.forward": 0.5}, 6)
        for k in bench.some((500, 800, 1500, 3000))
    }
    for label, runs in bench.run(groups, believed).items():
        errors = 100 * column(runs, "error")
        bench.row([*label, np.median(errors), f"{errors.min():.0f} to {errors.max():.0f}"])


def ride(case: tuple[Scenario, Iterable[float]]) -> Result:
    """The floor accelerates for 1.5 s, keeps its speed for 1 s, and stops again."""
    scenario, acceleration = case
    simulation = Simulation(GO2, scenario, _RATE, scenario.seed)
    controller, seen, error = sbip.LocomotionController(GO2, rate=_RATE), simulation.reset(), 0.0
    while simulation.time < scenario.duration and not (simulation.fell or controller.fault):
        sign = int(1 < simulation.time < 2.5) - int(3.5 < simulation.time < 5)
        simulation.accelerate_floor(np.multiply(sign, acceleration))
        seen = simulation.step(controller.step(seen, scenario.command))
        error = max(error, np.linalg.norm(controller.state.v[:3] - simulation.state.v[:3]))
    return {"completed": not (simulation.fell or controller.fault), "error": error}


def lift(bench: Bench) -> None:
    bench.table("A floor that accelerates at 1 m/s².", "Along", "m/s", "Stays up", "Speed error")
    groups = {
        (str(way), speed): [(each, way) for each in realistic(bench, {"command.forward": speed}, 6)]
        for speed in bench.some((0, 0.5))
        for way in bench.some(_RIDES)
    }
    for label, runs in bench.run(groups, ride).items():
        bench.row([*label, finished(runs), column(runs, "error").max()])


def bridged(scenario: Scenario) -> Result:
    """`drive` at its defaults, on the simulator's clock. It stands the robot up first."""
    plant = Simulation(GO2, replace(scenario, pushes=()), _RATE, scenario.seed)
    robot, rows, began = cautious_go2(), [], []

    def hear(text: str) -> None:
        if text == Mode.WALK.label:
            began.append(plant.time)
            plant.add_pushes(replace(push, time=push.time + plant.time) for push in scenario.pushes)

    class Operator:
        def poll(self) -> tuple[list[Any], sbip.Velocity]:
            return [], scenario.orders(plant.time - began[0] if began else 0).velocity

    def watch(*_: Any) -> None:
        rows.append((plant.time, plant.fell, *plant.truth["q"][0], *plant.truth["v"][0]))

    with tempfile.TemporaryDirectory() as folder:
        outcome = drive(
            plant,
            robot,
            sbip.LocomotionController(robot, rate=_RATE),
            folder,
            arm=True,
            duration=scenario.duration,
            sources=[Operator()],
            observers=[watch],
            clock=lambda: plant.time,
            say=hear,
        )
    times = {text: time for time, text in outcome.events}
    start, end = times.get(Mode.WALK.label, np.inf), times.get(Mode.STOP.label, np.inf)
    table = np.array([row for row in rows if start <= row[0] < end]).reshape(-1, 39)
    if table[:, 1].any():
        return {"failure": "fell"}
    if outcome.fault:
        return {"failure": "stopped", "reason": outcome.fault}
    asked = [scenario.orders(time - start).velocity for time in table[:, 0]]
    made = heading_velocity(table[:, 2:21], table[:, 21:])
    return {"failure": shortfall(np.array([(a.forward, a.lateral) for a in asked]), made[:, :2])}


def bridge(bench: Bench) -> None:
    first = bench.arguments.first_seed
    seeds = bench.some(range(first, first + bench.arguments.trials))
    runs = bench.run({(): [draw_trial("go2", seed).scenario for seed in seeds]}, bridged)[()]
    failures = [run["failure"] for run in runs]
    bench.table("Ordinary trials through the bridge.", "Passed", "Fell", "Stopped", "Short")
    bench.row(
        [f"{failures.count(None)}/{len(runs)}", *map(failures.count, ("fell", "stopped", "short"))]
    )
    for seed, run in zip(seeds, runs, strict=True):
        if "reason" in run:
            print(f"\nSeed {seed}: {run['reason']}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--recordings", nargs="+", type=Path, default=[])
    parser.add_argument("--peer", help="a policy file")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--trials", type=int, default=96)
    parser.add_argument("--first-seed", type=int, default=10_000, help="tuning used those below")
    parts = {"recordings": recordings, "speeds": speeds, "springs": on_springs}
    run_parts(parser, parts | {"lift": lift, "bridge": bridge})
