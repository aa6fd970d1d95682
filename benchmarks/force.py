"""The figures and plots of docs/force-control.md.

python -m benchmarks.force [speed] [wipe] [probe] [plots]
"""

import argparse
import time
from functools import partial
from pathlib import Path

import numpy as np
import pinocchio as pin

import sbip
from benchmarks.trials import print_table
from sbip.arm.controller import ArmController
from sbip.arm.model import TIP, ArmMeasurement
from sbip.probe import probe
from wbc.force import Target

PLOT = Path(__file__).parents[1] / "docs/images/force-control.png"
QUADRUPED_NOISE = {
    "gyro_noise": 0.005,
    "accelerometer_noise": 0.05,
    "orientation_noise": 0.001,
    "joint_position_noise": 1e-4,
    "joint_velocity_noise": 0.02,
    "torque_noise": 0.005,
}
KINDS = {
    "impedance": "ur5_impedance",
    "admittance": "ur5_guide",
    "direct": "ur5_press",
    "hybrid": "ur5_wipe",
}


def speed() -> None:
    """Each controller replays the measurements of its own scenario, in turns with a peer."""
    rows = []
    for kind, name in KINDS.items():
        scenario = sbip.load_scenario(name)
        log, design = sbip.run(scenario), scenario.design()
        controller = ArmController(design.arm, design.controller())
        peer = partial(_textbook, design.arm.model, design.arm.model.createData())
        target = Target(design.arm.tip_position, design.arm.tip_rotation)
        target.wrench[:3], times = log["reference_force"][0], []
        for i in range(len(log)):
            seen = ArmMeasurement(
                log["time"][i], log["q"][i], log["v"][i], log["measured_wrench"][i]
            )
            if not scenario.hand:
                target.position, target.twist[:3] = (
                    log["reference_position"][i],
                    log["reference_velocity"][i],
                )
            start = time.perf_counter()
            controller.step(seen, target)
            middle = time.perf_counter()
            peer(seen, target)
            times.append((middle - start, time.perf_counter() - middle))
        median, tail = np.percentile(times, [50, 99], axis=0) * 1e6
        rows.append((kind, float(median[0]), float(tail[0]), float(median[0] / median[1])))
    print_table(
        "A step's time.", ["Controller", "median, µs", "p99, µs", "over textbook impedance"], rows
    )


def _textbook(model: pin.Model, data: pin.Data, seen: ArmMeasurement, target: Target) -> np.ndarray:
    """Impedance as a tutorial writes it on Pinocchio: no checks, limits or task frame."""
    q, v, tip = seen.joint_positions, seen.joint_velocities, model.getFrameId(TIP)
    jacobian = pin.computeFrameJacobian(model, data, q, tip, pin.LOCAL_WORLD_ALIGNED)
    pose = pin.updateFramePlacement(model, data, tip)
    error = np.concatenate(
        [target.position - pose.translation, pin.log3(target.rotation @ pose.rotation.T)]
    )
    return jacobian.T @ (2000 * error - 100 * (jacobian @ v)) + pin.nonLinearEffects(
        model, data, q, v
    )


def wipe() -> None:
    rows = []
    for material in "sponge", "hand", "wood", "steel":
        row = [material]
        for name in "ur5_wipe", "ur5_wipe_tilted":
            runs = [_kpis(name, {"surface.material": material, "seed": seed}) for seed in range(3)]
            row += [
                10 * max(r["force_error"] for r in runs),
                1e3 * max(r["path_error"] for r in runs),
            ]
        rows.append(row)
    headings = "Wiping", "Force error, %", "Path error, mm", "At 20°: force", "path"
    print_table("Wiping with 10 N; the worst of three seeds.", headings, rows)


def _kpis(name: str, values: dict) -> dict:
    return sbip.kpis(sbip.run(sbip.load_scenario(name, values)))


def probes() -> None:
    rows = []
    for name in "anymal_c_soft", "go2_soft", "solo12_soft", "ur5_press":
        table, errors, covered = "surface" if name == "ur5_press" else "ground", [], []
        for seed, stiffness in enumerate([500, 1750, 5000, 2e4, 1e5]):
            for damping in 20, 75, 300:
                values = {table: {"stiffness": stiffness, "damping": damping}, "seed": seed}
                if table == "ground":
                    values["sensors"] = QUADRUPED_NOISE
                fit = probe(sbip.load_scenario(name, values)).fit
                errors.append((fit.stiffness / stiffness - 1, fit.damping / damping - 1))
                covered += [
                    fit.stiffness_interval[0] <= stiffness <= fit.stiffness_interval[1],
                    fit.damping_interval[0] <= damping <= fit.damping_interval[1],
                ]
        worst = 100 * np.abs(errors).max(axis=0)
        rows.append((name, *worst.tolist(), f"{sum(covered)} of {len(covered)}"))
    headings = "Probing", "Stiffness error, %", "Damping error, %", "Intervals that held the truth"
    print_table("Probing; the worst of 15 grounds.", headings, rows)


def plots() -> None:
    from matplotlib.figure import Figure

    def admittance(mass: float, damping: float) -> dict:
        return {"controller": {"kind": "admittance", "force": 10, "mass": mass, "damping": damping}}

    panels = [
        ("Direct force: first contact", "ur5_press", (0, 1.5),
         {"unguarded": {"controller.approach_speed": 0}, "guarded": {}}),
        ("Impedance: a step into the surface", "ur5_impedance", (0, 1),
         {"B = 20 N·s/m": {"controller.damping": 20}, "B = 600 N·s/m": {}}),
        ("Admittance: pressing on wood", "ur5_press", (0, 1.5),
         {"2 kg, 40 N·s/m": admittance(2, 40), "10 kg, 1000 N·s/m": admittance(10, 1000)}),
        ("Hybrid: wiping a 20° slope", "ur5_wipe_tilted", (4, 13.5),
         {"level task frame": {"controller.tilt_deg": 0}, "aligned": {}}),
    ]  # fmt: skip
    figure = Figure(figsize=(8.5, 4.8), layout="constrained")
    for axes, (title, name, span, cases) in zip(figure.subplots(2, 2).flat, panels, strict=True):
        for (label, values), colour in zip(cases.items(), ("#d55e00", "#0072b2"), strict=True):
            log = sbip.run(sbip.load_scenario(name, values | {"duration": span[1]}))
            shown = log["time"] >= span[0]
            axes.plot(log["time"][shown], log["pressing_force"][shown], colour, lw=1, label=label)
        axes.set(
            xlabel="time, s", ylabel="force, N", xlim=span, ylim=(0, 1.25 * axes.get_ylim()[1])
        )
        axes.set_title(title, fontsize=10)
        axes.legend(fontsize=8, frameon=False, ncols=2, loc="upper right")
        axes.spines[["top", "right"]].set_visible(False)
    PLOT.parent.mkdir(exist_ok=True)
    figure.savefig(PLOT, dpi=90)
    print(PLOT)


def main() -> None:
    parts = {"speed": speed, "wipe": wipe, "probe": probes, "plots": plots}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; all but plots by default")
    chosen = parser.parse_args().parts or ["speed", "wipe", "probe"]
    if unknown := set(chosen) - set(parts):
        parser.error(f"unknown part {unknown.pop()!r}; choose from {', '.join(parts)}")
    for name in chosen:
        parts[name]()


if __name__ == "__main__":
    main()
