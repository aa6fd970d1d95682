"""How fast and how accurate the simulation is: `python -m benchmarks.simulation`."""

import time
import tracemalloc
from dataclasses import replace

import numpy as np

import sbip
from sbip.analysis.kpi import heading_velocity
from sbip.runner.locomotion import controller_for
from sbip.sim.settings import Terrain
from sbip.sim.simulator import Simulation
from sbip.soil.materials import MATERIALS

SCENARIOS = ("anymal_c_soft", "go2_soft", "solo12_soft")
SECONDS = 6.0
FINER = 8


class Playback:
    def __init__(self, log: sbip.Log) -> None:
        fields = (log[f"command_{name}"] for name in ("position", "velocity", "kp", "kd", "torque"))
        self.commands = iter([sbip.JointCommand(*row) for row in zip(*fields, strict=True)])

    def step(self, *_: object) -> sbip.JointCommand:
        return next(self.commands)


def timed(scenario: sbip.Scenario, controller: Playback | None = None) -> tuple[sbip.Log, float]:
    marks: list[float] = []
    log = sbip.run(scenario, controller, progress=lambda _: marks.append(time.process_time()))
    return log, log["time"][-1] / (marks[-1] - marks[0])


def speed(scenario: sbip.Scenario) -> str:
    """Simulated time over CPU time: of a walk, and of its commands played back."""
    log, whole = timed(scenario)
    plant = timed(scenario, Playback(log))[1]
    fell = "  fell" if log.meta["outcome"]["fell"] else ""
    return f"whole {whole:5.1f}x  plant and log {plant:5.1f}x{fell}"


def walk(scenario: sbip.Scenario, refinement: int) -> np.ndarray:
    """Heading and lateral RMSE, slip and peak sinkage, with a shorter substep."""
    robot, rate = sbip.load_robot(scenario.robot), scenario.controller.rate
    substeps = refinement * Simulation(robot, scenario, rate).substeps
    simulation = Simulation(robot, scenario, rate, substeps=substeps)
    controller, ticks = controller_for(scenario, robot), []
    while simulation.time < scenario.duration:
        simulation.advance(controller.step(simulation.state, scenario.command))
        ticks.append(simulation.truth.copy())
    rows = np.concatenate(ticks)[round(2 * rate) :]
    error = heading_velocity(rows["q"], rows["v"])[:, :2] - (scenario.command.forward, 0)
    rmse = np.sqrt(np.mean(error**2, axis=0))
    return np.array([*rmse, rows["foot_slip"].sum() / rate, rows["sinkage"].max()])


def growth(scenario: sbip.Scenario) -> str:
    sbip.run(replace(scenario, duration=0.1))
    started = time.process_time()
    sbip.run(scenario)
    seconds = time.process_time() - started
    tracemalloc.start()
    log = sbip.run(scenario)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    size = sum(values.nbytes for values in log.channels.values())
    return f"{seconds:5.2f} s of CPU, log {size / 1e6:5.1f} MB, peak memory {peak / 1e6:.1f} MB"


def main() -> None:
    scenarios = [replace(sbip.load_scenario(name), duration=SECONDS) for name in SCENARIOS]
    print("Speed")
    for scenario in scenarios:
        print(f"  {scenario.name:14} own ground  {speed(scenario)}")
        for material in ("rigid", "mud"):
            other = replace(scenario, ground=Terrain(material=material))
            print(f"  {scenario.name:14} {material:11} {speed(other)}")

    print(f"Heading RMSE, lateral RMSE, slip and peak sinkage; then with substeps {FINER}x shorter")
    for scenario in scenarios:
        usual, fine = (walk(scenario, refinement).round(4) for refinement in (1, FINER))
        print(f"  {scenario.name:14} {usual} {fine}")

    print("Growth with the duration")
    for duration in (SECONDS, 10 * SECONDS):
        print(f"  {duration:3.0f} s: {growth(replace(scenarios[1], duration=duration))}")

    print("Sinkage at rest under half the weight, mm")
    for scenario in scenarios:
        robot = sbip.load_robot(scenario.robot)
        load = robot.mass * 9.81 / 2
        depths = {m: 1e3 * load / Terrain(material=m).nominal(robot).stiffness for m in MATERIALS}
        print(f"  {robot.name:14}", ", ".join(f"{m} {depth:.3g}" for m, depth in depths.items()))


if __name__ == "__main__":
    main()
