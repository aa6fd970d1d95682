"""Robots and simple ways to drive them, for tests of the simulation."""

from dataclasses import replace
from functools import cache

import numpy as np
import pinocchio as pin

import sbip
from sbip.robot.drives import DriveFigures, with_drives
from sbip.sim.settings import Payload, Setup
from sbip.sim.simulator import Simulation

ROBOTS = ("anymal_c", "go2", "solo12")
ZERO = np.zeros(12)
LIMP = sbip.JointCommand(ZERO, ZERO, ZERO, ZERO, ZERO)

IDEAL = DriveFigures(
    armature=0, friction=0, viscous_friction=0, compliance=0, delay=0, torque_lag=0
)


@cache
def robot_named(name):
    """With ideal drives, whatever its file says. A test that needs others states them."""
    return with_drives(sbip.load_robot(name), IDEAL)


def simulate(name="go2", rate=400, seed=0, substeps=None, **setup):
    return Simulation(robot_named(name), Setup(**setup), rate, seed, substeps=substeps)


def block(name="solo12", rate=400, substeps=None, **setup):
    """A robot that is one rigid body, balanced over its feet."""
    robot = robot_named(name)
    model = robot.model.copy()
    model.armature = np.r_[np.zeros(6), np.full(12, 1e7)]
    data = model.createData()
    com = pin.centerOfMass(model, data, robot.standing)
    pin.framesForwardKinematics(model, data, robot.standing)
    middle = np.mean([data.oMf[model.getFrameId(f)].translation for f in robot.feet], axis=0)
    x, y = (middle + 20 * (middle - com))[:2]
    ballast = Payload(mass=robot.mass / 20, position=(x, y, 0.0))
    setup = Setup(payload=ballast, **setup)
    return Simulation(replace(robot, model=model), setup, rate, substeps=substeps)


def mass_of(simulation):
    return simulation.robot.mass + simulation.setup.payload.mass


def holding(simulation, offset=0.0):
    """The command that keeps the present posture."""
    limits, now = simulation.robot.torque_limits, simulation.truth[0]
    return sbip.JointCommand(now["q"][7:] + offset, ZERO, 5 * limits, limits / 10, +now["torque"])


def trace(simulation, seconds, command=LIMP):
    """The truth after each tick."""
    rows = []
    for _ in range(round(seconds * simulation.rate)):
        simulation.advance(command)
        rows.append(simulation.truth.copy())
    return np.concatenate(rows)


def lift(simulation, height, velocity=(0, 0, 0)):
    """Put the standing pose this high over level ground."""
    q = simulation.robot.standing.copy()
    q[2] += height
    simulation.place(q, np.r_[velocity, np.zeros(15)])


def fixed_in_the_air(name="go2", **setup):
    """A robot falling freely, whose trunk is too heavy to be moved by its legs."""
    robot = robot_named(name)
    model = robot.model.copy()
    model.inertias[1] = pin.Inertia(1e6, np.zeros(3), 1e6 * np.eye(3))
    simulation = Simulation(replace(robot, model=model), sbip.Scenario(robot=name, **setup))
    lift(simulation, 100)
    return simulation


class Hold:
    """A controller with nothing but `step`."""

    def __init__(self, name="go2"):
        self.limits, self.command, self.seen = robot_named(name).torque_limits, None, []

    def step(self, observation, velocity):
        self.seen.append((observation, velocity))
        if self.command is None:
            is_state = isinstance(observation, sbip.State)
            joints = observation.q[7:] if is_state else observation.joint_positions
            self.command = sbip.JointCommand(joints, ZERO, 5 * self.limits, self.limits / 10, ZERO)
        return self.command
