"""The soil against its laws, measurements and another simulator: `python -m benchmarks.soil`.

`--chrono PYTHON` names an interpreter that has `pychrono` 7, whose vehicle module holds SCM.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import mujoco
import numpy as np

from benchmarks import soil_rigs as rigs
from benchmarks.trials import print_table
from sbip.core.signals import Array
from sbip.sim.settings import Blocks, Terrain
from sbip.sim.simulator import Simulation
from sbip.soil.laws import bearing_area

# n, k_c, k_φ, c in kPa, and φ in degrees.
WONG = {
    "sand": (1.1, 0.99, 1528, 1.04, 28),
    "mud": (0.5, 0.77, 51.9, 5.17, 11),
    "snow": (1.6, 4.37, 197, 1.03, 19.7),
    "lunar": (1.0, 1.4, 820, 0.17, 35),
}
SHEAR_MODULUS = 0.01
# Peak lift and thrust in Yuma sand, in N, by the leg's curvature: Li et al., figure S12.
LEGS = {1: ("C-leg", 16.3, 10.5), 0: ("Flat", 7.2, 9.0), -1: ("Reversed C", 1.5, 4.4)}


def worst(found: Array, expected: Array) -> str:
    return f"{100 * np.abs(found / expected - 1).max():.2f} %"


def penetration() -> None:
    depth, pressure = (v[19:] for v in rigs.pressed_plate(2.0, 0.04))
    plate = worst(pressure, 2e6 * depth)
    depth, force = (v[7:] for v in rigs.pressed_sphere(Terrain(hardness=2.0, density=0), 0.1))
    sphere = worst(force, 2 * np.array([rigs.published_sphere(0.023, each)[2] for each in depth]))
    rows = [("A level plate, 2 to 40 mm deep", plate), ("Go2's foot, 2 to 100 mm deep", sphere)]
    print_table("Plates in sand.", ("Pressed into sand", "Largest error of the force"), rows)


def fitted_legs() -> tuple[float, Array, Array]:
    """The one hardness that fits all six peaks in ratio, and the peaks found and measured."""
    found = np.array([rigs.rotating_leg(curvature, 1.0) for curvature in LEGS])
    measured = np.array([peaks for _, *peaks in LEGS.values()])
    hardness = float(np.exp(np.log(measured / found).mean()))
    return hardness, hardness * found, measured


def legs() -> None:
    hardness, found, measured = fitted_legs()
    rows = [
        (name, *(f"{a:.1f} ({b:.1f}; {a / b - 1:+.0%})" for a, b in zip(ours, theirs, strict=True)))
        for (name, *_), ours, theirs in zip(LEGS.values(), found, measured, strict=True)
    ]
    print_table(
        "Legs in sand.",
        (f"Hardness {hardness:.2f}", "Lift, N (measured)", "Thrust, N (measured)"),
        rows,
    )


def wong_curves(material: str) -> tuple[tuple[Array, Array], tuple[Array, Array]]:
    """The simulated and the published pressure against sinkage, then shear against slip."""
    n, cohesive, frictional, cohesion, angle = WONG[material]
    # The rig is far faster than a bevameter, so what is assumed of speed and ploughing is off.
    ground, radius = (
        Terrain(material=material, thickness=10, damping=1e-3, drag=0, suction=0),
        0.023,
    )
    depth, force = (v[19:] for v in rigs.pressed_sphere(ground, 0.1))
    pressure = (
        force / bearing_area(depth, radius),
        1e3 * (cohesive / radius + frictional) * depth**n,
    )
    slip, shear, normal = (v[7:] for v in rigs.sheared_foot(ground, 0.04, 0.05))
    strength = 1e3 * cohesion * np.pi * radius**2 + normal * np.tan(np.radians(angle))
    return pressure, (shear, strength * (1 - np.exp(-slip / SHEAR_MODULUS)))


def wong() -> None:
    rows = [(f"`{name}`", *(worst(*pair) for pair in wong_curves(name))) for name in WONG]
    print_table(
        "Bekker's soils.",
        ("Largest error", "Pressure, 5 to 100 mm deep", "Shear, 1 to 50 mm of slip"),
        rows,
    )


def beside_chrono(python: str) -> None:
    cases = [("sand", "go2", slope) for slope in (0, 10, 15, 20)]
    cases += [("sand", "anymal_c", 15), ("sand", "solo12", 15), ("lunar", "go2", 15)]
    asked = []
    for material, name, slope in cases:
        robot, (n, cohesive, frictional, cohesion, angle) = rigs.robot_named(name), WONG[material]
        soil = [1e3 * frictional, 1e3 * cohesive, n, 1e3 * cohesion, angle, SHEAR_MODULUS]
        asked.append([robot.mass / 4, robot.foot_radius, slope, soil])
    script = Path(__file__).with_name("soil_chrono.py")
    answers = json.loads(
        subprocess.check_output([python, script], input=json.dumps(asked).encode())
    )
    rows = []
    for case, given, theirs in zip(cases, asked, answers, strict=True):
        cells = (
            rigs.foot_on_cells(*given, slip_is_the_soils) for slip_is_the_soils in (False, True)
        )
        results = 1e3 * np.array([rigs.loaded_foot(*case), *cells, theirs])
        rows.append((*case, *(f"{sinkage:.0f}, {abs(slip):.1f}" for sinkage, slip in results)))
    models = "sbip", "Cells, the foot's j", "Cells, their own j", "SCM"
    print_table("Beside Chrono.", ("Sinkage and slip, mm", "Foot", "Slope, °", *models), rows)


def stride(simulation: Simulation, commands: list) -> None:
    for command in commands:
        simulation.advance(command)
    if simulation.fell:
        raise SystemExit(f"the trot fell on {simulation.setup.ground}")


def bare_mujoco(commands: list) -> Callable[[], None]:
    """The same model and drives' law in a user's own loop, with no sensors and no log."""
    stock = rigs.go2_on(Terrain(), "mujoco")
    model, data = stock.model, stock.data
    angles, speeds, torques = data.qpos[7:], data.qvel[6:], data.qfrc_applied[6:]

    def run() -> None:
        for command in commands:
            for _ in range(stock.substeps):
                torques[:] = command.kp * (command.position - angles) - command.kd * speeds
                mujoco.mj_step(model, data)

    return run


def in_turn(runs: dict[str, Callable[[], None]], rounds: int) -> dict[str, float]:
    """The median CPU time of each, taken in turn so that they meet the same machine."""
    times: dict[str, list[float]] = {name: [] for name in runs}
    for _ in range(rounds):
        for name, run in runs.items():
            started = time.process_time()
            run()
            times[name].append(time.process_time() - started)
    return {name: float(np.median(each)) for name, each in times.items()}


def speed() -> None:
    commands = rigs.blind_trot()
    with tempfile.TemporaryDirectory() as folder:
        np.save(path := Path(folder, "map.npy"), 0.01 * np.sin(np.mgrid[:400, :400].sum(0) / 10))
        mapped = Terrain(hardness=2.0, heightmap=str(path), heightmap_cell=0.05)
    grounds = {
        "Sand of hardness 1": Terrain(hardness=1.0),
        "Sand of hardness 2": Terrain(hardness=2.0),
        "Sand on a height map of 5 cm cells": mapped,
        "`mud`": Terrain(material="mud"),
        "A floor": Terrain(),
        "Blocks of 1 cm": Terrain(blocks=Blocks(height=0.01, start=-4)),
    }
    runs = {name: partial(stride, rigs.go2_on(each), commands) for name, each in grounds.items()}
    runs["stock"] = partial(stride, rigs.go2_on(Terrain(), "mujoco"), commands)
    times = in_turn(runs | {"bare": bare_mujoco(commands)}, 30)
    rows = [
        (
            name,
            f"{1e6 * times[name] / len(commands):.0f}",
            *(f"{times[name] / times[peer]:.2f}" for peer in ("stock", "bare")),
        )
        for name in grounds
    ]
    print_table(
        "The time of a tick.",
        ("Go2 trots on", "µs a tick", 'Over `"mujoco"`', "Over bare `mj_step`"),
        rows,
    )

    fresh, travelled = (rigs.go2_on(Terrain(hardness=2.0)) for _ in range(2))
    for _ in range(600):
        stride(travelled, commands)
    path = travelled.time, len(travelled.footprints), np.hypot(*travelled.state.q[:2])
    pair = {"fresh": fresh, "travelled": travelled}
    times = in_turn({name: partial(stride, each, commands) for name, each in pair.items()}, 30)
    print("\nAfter {:.0f} s, {} prints and {:.0f} m,".format(*path), end=" ")
    print(f"a tick takes {times['travelled'] / times['fresh']:.2f} times as long as at the start.")


_LOAD = """
import sys, time
import sbip
from sbip.sim.simulator import Simulation
robot, scenario = sbip.load_robot("go2"), sbip.Scenario(robot="go2")
Simulation(robot, scenario)
peak = lambda: int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) * 1024 / 1e6
before, started, size = peak(), time.process_time(), "refused"
try:
    scenario = scenario.with_values({"ground": {"heightmap": sys.argv[1], "heightmap_cell": 0.05}})
    Simulation(robot, scenario)
    size = f"{len(scenario.ground.heightmap) / 1e6:.1f}"
except sbip.InputError:
    pass
print(f"{peak() - before:.0f} {time.process_time() - started:.2f} {size}")
"""


def maps() -> None:
    """Each in a process of its own, whose peak memory Linux reports."""
    from PIL import Image

    y, x = np.mgrid[:2000, :2000] * 0.05
    dunes = 1 + np.sin(x / 5) * np.cos(y / 7) + np.random.default_rng(0).uniform(0, 0.005, x.shape)
    header = "ncols 2000\nnrows 2000\nxllcorner -50\nyllcorner -50\ncellsize 0.05"
    writers: dict[str, Callable[[Path], object]] = {
        "2000.npy": lambda path: np.save(path, dunes),
        "2000.png": Image.fromarray((1000 * dunes).astype(np.uint16)).save,
        "2000.asc": lambda path: np.savetxt(path, dunes, "%.4f", header=header, comments=""),
        "2000.csv": lambda path: np.savetxt(path, dunes, "%.4f", ","),
        "2000-18-digits.csv": lambda path: np.savetxt(path, dunes, delimiter=","),
        "4000.npy": lambda path: np.save(path, np.zeros((4000, 4000))),
        "4000.csv": lambda path: path.write_text(("0.125," * 3999 + "0\n") * 4000),
    }
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, write in writers.items():
            write(path := Path(folder, name))
            rows.append(
                (
                    name,
                    *subprocess.check_output(
                        [sys.executable, "-c", _LOAD, path], text=True
                    ).split(),
                )
            )
            path.unlink()
    print_table(
        "Height maps.", ("A square map", "Added peak memory, MB", "CPU, s", "In the log, MB"), rows
    )


def main() -> None:
    parts = {part.__name__: part for part in (penetration, legs, wong, speed, maps)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="*", choices=parts, default=parts)
    parser.add_argument("--chrono", metavar="PYTHON")
    arguments = parser.parse_args()
    for name in arguments.only:
        parts[name]()
    if arguments.chrono:
        beside_chrono(arguments.chrono)


if __name__ == "__main__":
    main()
