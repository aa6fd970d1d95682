"""Soil in other people's models: `python -m benchmarks.bed MENAGERIE`.

MENAGERIE is a checkout of github.com/google-deepmind/mujoco_menagerie. It needs Gymnasium's MuJoCo
environments too.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium
import mujoco
import numpy as np

import sbip
from benchmarks import bed_rigs as rigs
from benchmarks.menagerie import trot_in
from benchmarks.soil import in_turn
from benchmarks.trials import print_table
from sbip.core.signals import Array
from sbip.soil import Bed

# Slip, then the means of sinkage in mm, pull in N and load in N, of the straight runs of a smooth
# wheel in github.com/qishuny/3D-RFT-wheel, output/all_smooth_data_2.mat.
WHEEL = np.array(
    [
        (-0.7, 32.0, -24.1, 21.8),
        (-0.5, 23.3, -17.2, 23.2),
        (-0.2, 14.7, -7.3, 23.7),
        (0.0, 14.1, -1.3, 24.6),
        (0.23, 17.5, 0.7, 24.6),
        (0.5, 22.4, 1.0, 25.3),
        (0.75, 25.1, 0.8, 24.0),
        (0.9, 25.4, 1.5, 25.7),
    ]
)
GROUNDS: dict[str, dict[str, Any]] = {
    "loose_sand": {"material": "loose_sand"},
    "mud": {"material": "mud"},
    "springs": {"stiffness": 2e4},
}


def plates(_: argparse.Namespace) -> None:
    ways = {
        "Pressed": (0, 0, -1),
        "Dragged": (1, 0, 0),
        "Askew": (0.6, 0.8, 0),
        "Both": (0.6, 0, -0.8),
    }
    rows = []
    for name in rigs.PLATES:
        errors = []
        for way, depth in ((np.array(w), d) for w in ways.values() for d in (0.01, 0.02, 0.05)):
            plate, length = rigs.Plate(name, hardness=2.0), -depth / way[2] if way[2] else 0.1
            plate.move((0, 0, -depth - length * way[2]), 1)
            expected = rigs.sand_force(name, depth, way, 2.0)
            errors.append(
                np.linalg.norm(plate.move(length * way, 2) - expected) / np.linalg.norm(expected)
            )
        rows.append(
            (name.capitalize(), *(f"{100 * e:.1f}" for e in np.reshape(errors, (4, 3)).max(1)))
        )
    print_table("Plates in sand.", ("Largest error, %", *ways), rows)


def _fitted_wheel(miss: Callable[[Array], float]) -> tuple[float, Array, Array]:
    """The hardness at which `miss` of the sinkages' log ratios is zero; the sinkages and pulls."""
    slips, sinkages, _, loads = WHEEL.T
    hardness = 1.0
    for _ in range(4):
        used = round(hardness, 2)
        runs = [rigs.driven_wheel(*run, hardness=used) for run in zip(slips, loads, strict=True)]
        sunk, pulled = np.transpose(runs) * [[1e3], [1]]
        hardness = used * np.exp(1.6 * miss(np.log(sunk / sinkages)))
    return used, sunk, pulled


def wheel(arguments: argparse.Namespace) -> None:
    """A hardness is fitted to all the sinkages, and another to the driven runs' worst."""
    slips, sinkages, pulls, loads = WHEEL.T
    used, sunk, pulled = _fitted_wheel(np.mean)
    driven = _fitted_wheel(lambda logs: (logs[slips >= 0].min() + logs[slips >= 0].max()) / 2)
    rows = [
        (
            f"Sinkage at hardness {hardness}, mm",
            *(f"{a:.1f} ({a / b - 1:+.0%})" for a, b in zip(found, sinkages, strict=True)),
        )
        for hardness, found in ((used, sunk), driven[:2])
    ]
    by_law = (1e3 * rigs.wheel_by_the_law(*run, used) for run in zip(slips, loads, strict=True))
    rows.append((f"The published law alone at {used}, mm", *(f"{each:.1f}" for each in by_law)))
    cells = (f"{a:.1f} ({b:.1f})" for a, b in zip(pulled, pulls, strict=True))
    rows.append((f"Pull at {used}, N (measured)", *cells))
    print_table("A wheel in sand.", ("Slip", *(f"{slip:g}" for slip in slips)), rows)
    if arguments.plot:
        from matplotlib.figure import Figure

        figure = Figure((7.5, 2.8), layout="constrained")
        panels = ("Sinkage, mm", sunk, sinkages), ("Pull, N", pulled, pulls)
        for axes, (label, found, measured) in zip(figure.subplots(1, 2), panels, strict=True):
            axes.plot(slips, found, label=f"Bed, hardness {used}")
            axes.plot(slips, measured, "ko", label="measured")
            axes.set(xlabel="Slip", ylabel=label, ylim=(min(0, 1.1 * measured.min()), None))
            axes.grid(alpha=0.3)
        axes.legend()
        figure.savefig(arguments.plot, dpi=100)


def go2(arguments: argparse.Namespace) -> None:
    """The same file's robot and the same controller, told its true state, in both."""
    path, rows = arguments.menagerie / "unitree_go2/scene.xml", []
    for name, ground in (
        ("Hardness 1", {"hardness": 1.0}),
        ("Hardness 2", {"hardness": 2.0}),
        ("Hardness 4", {"hardness": 4.0}),
        ("`mud`", {"material": "mud"}),
        ("`foam`", {"material": "foam"}),
    ):
        asked = sbip.Velocity(0.5)
        scenario = sbip.Scenario(robot=str(path), duration=8, command=asked)
        robot = sbip.load_robot(path)
        log = sbip.run(scenario.with_values({"ground": ground}), sbip.LocomotionController(robot))
        ours = _figures(log["q"][:, 0], log["sinkage"])
        theirs, alike = (
            _trot_in_bed(path, model, ground)
            for model in (mujoco.MjModel.from_xml_path(str(path)), with_our_shins(path))
        )
        pairs = zip((*theirs, alike[0]), (*ours, ours[0]), strict=True)
        rows.append((name, *(f"{a:.3g} ({b:.3g}; {a / b - 1:+.0%})" for a, b in pairs)))
    headings = "Sinkage, mm", "Speed, m/s", "Sinkage with sbip's shins, mm"
    print_table("Go2 in a bed.", ("Menagerie's Go2 (in sbip's simulator)", *headings), rows)


def with_our_shins(scene: Path) -> Any:
    """The file's cylinders end above the foot. sbip's simulator has one capsule down to it."""
    spec, robot = mujoco.MjSpec.from_file(str(scene)), sbip.load_robot(scene)
    for limb in robot.limbs[1::2]:
        shin = spec.joint(robot.model.names[2 + limb.joint]).parent
        for geom in (geom for geom in shin.geoms if not geom.name):
            geom.contype = geom.conaffinity = 0
        ends, kind = [*limb.start, *limb.end], mujoco.mjtGeom.mjGEOM_CAPSULE
        shin.add_geom(type=kind, fromto=ends, size=[limb.radius, 0, 0])
    return spec.compile()


def _trot_in_bed(scene: Path, model: Any, ground: dict[str, Any]) -> tuple[float, float]:
    feet, places, sinkages = [model.geom(leg).id for leg in ("FL", "FR", "RL", "RR")], [], []
    for data, _ in trot_in(scene, model, Bed(model, **ground).step, sbip.Velocity(0.5), 8):
        places.append(data.qpos[0])
        sinkages.append(model.geom_size[feet, 0] - data.geom_xpos[feet, 2])
    return _figures(places, sinkages)


def _figures(places: Any, sinkages: Any) -> tuple[float, float]:
    """Over the last four seconds of eight: the mean sinkage of the deepest foot, and the speed."""
    half = len(places) // 2
    return 1e3 * np.max(sinkages[half:], axis=1).mean(), (places[-1] - places[half]) / 4


def models(arguments: argparse.Namespace) -> dict[str, Callable[[], Any]]:
    folder = Path(gymnasium.__file__).parent / "envs/mujoco/assets"
    return {
        "Ant": partial(mujoco.MjModel.from_xml_path, str(folder / "ant.xml")),
        "Humanoid": partial(mujoco.MjModel.from_xml_path, str(folder / "humanoid.xml")),
        "OP3": partial(on_mesh_feet, arguments.menagerie / "robotis_op3/scene.xml"),
    }


def on_mesh_feet(scene: Path) -> Any:
    """OP3's file has meshes for its feet, but collides two boxes in the place of each."""
    spec = mujoco.MjSpec.from_file(str(scene))
    for side in "lr":
        foot = spec.body(f"{side}_ank_roll_link")
        for geom in foot.geoms:
            geom.contype = geom.conaffinity = 0
        foot.add_geom(
            type=mujoco.mjtGeom.mjGEOM_MESH, meshname=f"{side}l6c", contype=1, conaffinity=1
        )
    return spec.compile()


class Flailing:
    """Random controls, held for five steps, from the first pose again every 2000.

    They span `reach` of their range.
    """

    def __init__(self, model: Any, ground: dict[str, Any] | None, reach: float = 1.0) -> None:
        self.model, self.data = model, mujoco.MjData(model)
        self.bounds = reach * model.actuator_ctrlrange.T
        self.bed = None if ground is None else Bed(model, **ground)
        self.step = self.bed.step if self.bed else partial(mujoco.mj_step, model)
        self.random, self.most_work, self.blow_ups = np.random.default_rng(0), -np.inf, 0

    def episode(self, is_watched: bool = False) -> None:
        mujoco.mj_resetData(self.model, self.data)
        if self.bed:
            self.bed.reset()
        for control in self.random.uniform(*self.bounds, (400, self.model.nu)):
            self.data.ctrl = control
            for _ in range(5):
                self.step(self.data)
                if is_watched and self.bed and self.bed.work:
                    self.most_work = max(self.most_work, self.bed.work)
        self.blow_ups += bool(self.data.warning.number.any())


def random_steps(arguments: argparse.Namespace) -> None:
    rows = []
    for name, load in models(arguments).items():
        for ground, share in zip(GROUNDS, (1, 0.1, 0.1), strict=True):
            run, episodes = Flailing(load(), GROUNDS[ground]), round(share * arguments.steps / 2000)
            for _ in range(episodes):
                run.episode(is_watched=True)
            rows.append(
                (name, ground, f"{2000 * episodes:,}", run.blow_ups, f"{run.most_work:.2g}")
            )
    print_table(
        "Random steps.",
        ("Model", "Ground", "Steps", "Blow-ups", "The soil's most work so far, J"),
        rows,
    )


def speed(arguments: argparse.Namespace) -> None:
    rows, loads = [], models(arguments)
    cases = [(f"{name}, flailing", load, 1.0) for name, load in loads.items()]
    for name, load, reach in (*cases, ("OP3, standing", loads["OP3"], 0.01)):
        grounds = (GROUNDS | {"floor": None}).items()
        times = in_turn({key: Flailing(load(), each, reach).episode for key, each in grounds}, 9)
        rows.append((name, times["floor"] / 2000, times))
    # A trot is recorded on each ground and played again, so that the controller is not timed.
    path, runs = arguments.menagerie / "unitree_go2/scene.xml", {}
    for key, ground in (GROUNDS | {"floor": None}).items():
        run = Flailing(mujoco.MjModel.from_xml_path(str(path)), ground)
        steps = trot_in(path, run.model, run.step, sbip.Velocity(0.5), 4)
        runs[key] = partial(
            _replay, run, [(data.qpos.copy(), data.ctrl.copy()) for data, _ in steps]
        )
    times = in_turn(runs, 21)
    rows.append(("Go2, trotting", times["floor"] / 2000, times))
    print_table(
        "The time of a step.",
        ("Over `mj_step` on the floor", "That, µs", *GROUNDS),
        [
            (n, f"{1e6 * us:.0f}", *(f"{t[key] / t['floor']:.2f}" for key in GROUNDS))
            for n, us, t in rows
        ],
    )


def _replay(run: Flailing, steps: list[Any]) -> None:
    mujoco.mj_resetData(run.model, run.data)
    run.data.qpos = steps[0][0]
    if run.bed:
        run.bed.reset()
    for _, control in steps:
        run.data.ctrl = control
        run.step(run.data)


_FIRST_USE = """
import gymnasium, sbip.soil
env = sbip.soil.OnSoil(gymnasium.make("Ant-v5"), floor="floor", material="{}")
env.reset()
for _ in range(50): env.step(env.action_space.sample())
"""


def first_use(_: argparse.Namespace) -> None:
    rows = []
    for material in ("loose_sand", "mud"):
        with tempfile.TemporaryDirectory() as cache:
            cells = []
            for _ in range(2):
                before = sum(os.times()[2:4])
                command = [sys.executable, "-c", _FIRST_USE.format(material)]
                subprocess.run(command, env=os.environ | {"NUMBA_CACHE_DIR": cache}, check=True)
                cells.append(f"{sum(os.times()[2:4]) - before:.1f}")
        rows.append((material, *cells))
    print_table("First use.", ("A whole script, CPU s", "Nothing compiled", "Again"), rows)


def main() -> None:
    parts = {p.__name__: p for p in (plates, wheel, go2, speed, first_use, random_steps)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("menagerie", type=Path)
    parser.add_argument("--only", nargs="*", choices=parts, default=parts)
    parser.add_argument("--steps", type=int, default=1_000_000)
    parser.add_argument("--plot", metavar="PNG", help="where to draw the wheel's curves")
    arguments = parser.parse_args()
    for name in arguments.only:
        parts[name](arguments)


if __name__ == "__main__":
    main()
