"""How near `sbip robot calibrate` comes to a simulated Go2's truth, and how often it says so.

python -m benchmarks.calibration [--policy FILE] [--seeds FIRST END]
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

import sbip
from benchmarks.trials import print_table
from sbip.recordings.calibration import calibrate
from sbip.recordings.logs import recording_of
from sbip.robot.drives import leg_compliance
from sbip.sim.realism import with_masses_off

SCHEDULE = [
    {"time": 3.0, "velocity": {"forward": 0.6}},
    {"time": 7.0, "velocity": {"forward": 0.3, "yaw": 0.7}},
    {"time": 10.0, "velocity": {"lateral": 0.3}},
]


def trial(seed: int, realistic: bool, policy: str | None) -> tuple[sbip.Log, dict[str, Any]]:
    """A walk of a robot with figures drawn at random, and what a robot file should say of it."""
    draw, robot = np.random.default_rng(seed).uniform, sbip.load_robot("go2")
    truth: dict[str, Any] = {
        "drives.armature": draw([0.002, 0.002, 0.008], [0.01, 0.01, 0.025]),
        "drives.friction": draw(0.1, 0.6, 3),
        "drives.viscous_friction": draw(0, 0.12, 3),
        "drives.compliance": draw(5e-4, 2e-3),
        "sensors.gyro_noise": draw(0.003, 0.012),
        "sensors.gyro_bias": draw(0, 0.01),
        "sensors.accelerometer_noise": draw(0.03, 0.1),
        "sensors.accelerometer_scale_error": draw(-0.04, 0.02),
        "sensors.accelerometer_tilt_deg": draw(0, 2),
        "sensors.accelerometer_rate": draw(150, 250),
        "sensors.joint_velocity_noise": draw(0.01, 0.05),
        "sensors.joint_velocity_scale_error": draw(0, 0.08),
        "sensors.joint_velocity_filter": draw(0, 0.006),
        "sensors.torque_noise": draw(0.001, 0.003),
    }
    foot, error = draw(0, 1.5e-5), draw(0, 0.2)
    values = {key: np.asarray(value).tolist() for key, value in truth.items()}
    values |= {"build.foot_compliance": foot, "build.mass_error": error, "realistic": realistic}
    values |= {"controller.state": "estimated", "controller.policy": policy, "seed": seed}
    values |= {"schedule": SCHEDULE, "duration": 13}
    log = sbip.run(sbip.Scenario(robot="go2").with_values(values))
    # In the N·m that the drives report.
    scale = np.abs(log["measured_joint_torques"]).mean(axis=0) / np.abs(log["torque"]).mean(axis=0)
    scale = scale[robot.leg_joints].mean(axis=0)
    for key in ("drives.armature", "drives.friction", "drives.viscous_friction"):
        truth[key] = truth[key] * scale
    truth["mass"] = with_masses_off(robot, error, seed).mass * scale[2]
    truth["drives.compliance"] += foot / leg_compliance(replace(robot, compliance=np.ones(12)))
    truth["drives.compliance"] /= scale[2]
    if realistic:  # its attitude follows its accelerometer
        del truth["sensors.accelerometer_tilt_deg"]
    return log, truth


def judge(trials: list[tuple[sbip.Log, dict[str, Any]]]) -> Iterator[tuple[Any, ...]]:
    robot, rows = sbip.load_robot("go2"), defaultdict(list)
    for log, truth in trials:
        for key, figure in calibrate([recording_of(log, robot)]).figures.items():
            if key in truth:
                parts = truth[key], figure.value, figure.low, figure.high
                rows[key] += np.column_stack([np.ravel(each) for each in parts]).tolist()
    for key, found in rows.items():
        true, value, low, high = np.transpose(found)
        error, held = np.sqrt(np.mean((value - true) ** 2)), np.sum((low <= true) & (true <= high))
        yield f"`{key}`", np.abs(true).mean(), error, np.mean(high - value), f"{held}/{len(true)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--policy", help="a policy file, to walk as well as sbip's controller")
    parser.add_argument("--seeds", type=int, nargs=2, default=(100, 110))
    arguments = parser.parse_args()
    for realistic in (False, True):
        walkers = dict.fromkeys([None, arguments.policy])
        trials = [trial(s, realistic, each) for s in range(*arguments.seeds) for each in walkers]
        upright = [each for each in trials if not sbip.kpis(each[0])["fell"]]
        title = f"{'Realistic' if realistic else 'Plain'} robots."
        headings = "Key", "True", "RMS error", "Half the interval", "Intervals that held the truth"
        print_table(title, headings, judge(upright))
        print(f"\n{len(upright)} of {len(trials)} walks ended upright.")


if __name__ == "__main__":
    main()
