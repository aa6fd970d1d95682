"""What a trot looks like, in the figures that a controller's designer asks for."""

import numpy as np
import pinocchio as pin

from benchmarks.optimum.dynamics import Dynamics
from benchmarks.optimum.problem import Trot
from sbip.core.signals import GRAVITY, Array
from sbip.robot import Robot
from sbip.robot.motors import drive_power


def describe(robot: Robot, trot: Trot) -> dict[str, object]:
    """Pairs are front and rear, and triples are abduction, hip and knee, over all four legs."""
    q, v, feet = trot.q, trot.v, Dynamics(robot).feet
    soles = np.array([feet(*state)[0].full().T for state in zip(q, v, strict=True)])
    hips = np.array([_hips(robot, each) for each in q])
    # FL and RR, and then their mirror images FR and RL, make one stride of a front and a rear leg.
    times = np.r_[trot.time, trot.time[-1] + trot.time[1:]]
    ahead, height, aside = (
        np.r_[each[:, [0, 3]], each[1:, [1, 2]]]
        for each in ((soles - hips)[..., 0], soles[..., 2], np.abs(soles[..., 1] - q[:, 1:2]))
    )
    lift_off = np.abs(times - trot.duty * trot.period).argmin()
    forces = np.r_[trot.forces[:, [0, 3]], trot.forces[:, [1, 2]]][:lift_off]
    middles = (times[1:] + times[:-1])[:lift_off] / (2 * times[lift_off])
    load = forces[..., 2].mean(axis=1) / (robot.mass * GRAVITY / 2)
    pushed = np.diff(times)[:lift_off] @ np.abs(forces).sum(axis=1)
    work, heat = trot.torques * trot.joint_speeds, trot.losses * trot.torques**2
    drawn = drive_power(trot.losses, trot.torques, trot.joint_speeds)
    swinging = np.zeros(work.shape, bool)
    swinging[:, robot.leg_joints] = ~trot.forces.any(axis=2)[..., None]

    def by_joint(values: Array) -> Array:
        return trot.mean(values)[robot.leg_joints].sum(axis=0)

    def mean(knots: Array) -> float:
        return float(trot.mean((knots[1:] + knots[:-1]) / 2))

    return {
        "Battery, J/m": trot.joules_per_metre,
        "Period, s": trot.period,
        "Duty factor": trot.duty,
        "Trunk above the undisturbed ground, m": mean(q[:, 2]),
        "Its bounce, peak to peak, m": np.ptp(q[:, 2]),
        "Forward speed's RMS ripple, m/s": mean((v[:, 0] - trot.task.speed) ** 2) ** 0.5,
        "Mean pitch, nose down, °": np.degrees(mean(q[:, 4])),
        "Roll, pitch, yaw, ±°": np.degrees(np.ptp(np.r_[q, q * _mirrored(q)][:, 3:6], axis=0) / 2),
        "Stance width, m": 2 * aside[: lift_off + 1].mean(axis=0),
        "Lands ahead of its hip, m": ahead[0],
        "Leaves ahead of its hip, m": ahead[lift_off],
        "Knee at mid-stance, rad": q[lift_off // 2, 6 + robot.leg_joints[[0, 3], 2]],
        "Deepest sinkage, m": np.maximum(-height.min(axis=0), 0),
        "Swing height, m": height.max(axis=0),
        "Vertical force over half the weight, at 10, 30 … 90 % of stance": np.interp(
            np.arange(0.1, 1, 0.2), middles, load
        ),
        "Mean forward, sideways force over vertical": pushed[:2] / pushed[2],
        "Impulse of a landing, N·s": trot.impulses[[0, 3], 2],
        "Heat, W": by_joint(heat),
        "Motoring work, W": by_joint(np.maximum(work, 0)),
        "Braking work, W": by_joint(np.maximum(-work, 0)),
        "Drawn in swing, W": by_joint(drawn * swinging),
        "Drawn in stance, W": by_joint(drawn * ~swinging),
        "Peak torque / limit": np.abs(trot.torques / robot.torque_limits).max(),
        "Peak joint speed / limit": np.abs(trot.joint_speeds / robot.speed_limits).max(),
    }


def _mirrored(q: Array) -> Array:
    return np.r_[1, -1, 1, -1, 1, -1, np.ones(q.shape[1] - 6)]


def _hips(robot: Robot, q: Array) -> Array:
    data = robot.model.createData()
    pin.forwardKinematics(robot.model, data, configuration(q))
    return np.array([data.oMi[int(hip) + 2].translation for hip in robot.leg_joints[:, 1]])


def configuration(q: Array) -> Array:
    """Pinocchio's, from one with roll, pitch and yaw."""
    return np.r_[q[:3], pin.Quaternion(pin.rpy.rpyToMatrix(q[3:6])).coeffs(), q[6:]]
