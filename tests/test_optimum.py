"""The energy's limit rests on the true dynamics."""

import numpy as np
import pinocchio as pin
import pytest

import sbip
from benchmarks.optimum.dynamics import Dynamics, mirror
from benchmarks.optimum.gait import configuration
from benchmarks.optimum.problem import Task, TrotProblem

G = 9.81


def velocity(q, v):
    """Pinocchio's, from the rates of the position and of roll, pitch and yaw."""
    turn = pin.rpy.rpyToMatrix(q[3:6])
    return np.r_[turn.T @ v[:3], pin.rpy.computeRpyJacobian(q[3:6]) @ v[3:6], v[6:]]


@pytest.mark.parametrize("name", ["go2", "anymal_c"])
def test_the_dynamics_are_pinocchios(name):
    robot, random = sbip.load_robot(name), np.random.default_rng(0)
    model, data, dynamics = robot.model, robot.model.createData(), Dynamics(robot)
    (q, v, a), forces = random.uniform(-1, 1, (3, 18)), random.uniform(-50, 50, (3, 4))
    ahead, behind = (velocity(q + h * v, v + h * a) for h in (1e-6, -1e-6))
    pose, twist = configuration(q), velocity(q, v)
    wanted = pin.rnea(model, data, pose, twist, (ahead - behind) / 2e-6).copy()
    soles, slips, _ = (each.full() for each in dynamics.feet(q, v))
    down = np.array([0, 0, -robot.foot_radius])
    for leg, frame in enumerate(map(model.getFrameId, robot.feet)):
        jacobian = pin.computeFrameJacobian(model, data, pose, frame, pin.LOCAL_WORLD_ALIGNED)
        rolling = jacobian[:3] - pin.skew(down) @ jacobian[3:]
        wanted -= rolling.T @ forces[:, leg]
        assert soles[:, leg] == pytest.approx(data.oMf[frame].translation + down)
        assert slips[:, leg] == pytest.approx(rolling @ twist)
    wanted = np.array([velocity(q, unit) for unit in np.eye(18)]) @ wanted
    assert dynamics.inverse(q, v, a, forces, G).full().ravel() == pytest.approx(wanted, abs=1e-6)

    rest, swap = np.r_[np.zeros(6), robot.standing[7:]], mirror(robot)
    image = dynamics.feet(rest + swap @ (q - rest), v)[0].full()
    assert image[:, [1, 0, 3, 2]] * [[1], [-1], [1]] == pytest.approx(soles, abs=1e-3)


def test_a_trot_bears_the_weight_and_its_drives_pay_for_what_is_lost():
    robot, damping = sbip.load_robot("go2"), 40
    problem = TrotProblem(robot, soft=True, flight=True, intervals=6)
    trot = problem.solve(Task(1.5, (800, damping), period=0.5, duty=0.45), 0.5)
    assert trot.q[-1, 0] == pytest.approx(1.5 * 0.25)
    assert trot.mean(trot.forces[..., 2]).sum() == pytest.approx(robot.mass * G, rel=0.01)
    soles = [problem.dynamics.feet(q, 0)[0].full()[2] for q in trot.q]
    sinking = -np.diff(soles, axis=0) / np.diff(trot.time)[:, None]
    lost = trot.mean(trot.forces[..., 2] * sinking).sum()
    lost += trot.mean(robot.dry_friction * np.abs(trot.joint_speeds)).sum()
    work = trot.mean(trot.torques * trot.joint_speeds).sum()
    assert work == pytest.approx(lost, rel=0.05) and trot.joules_per_metre > lost / 1.5
