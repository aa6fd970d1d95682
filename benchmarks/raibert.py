"""Our controller with its MPC replaced by Raibert's footholds and a static split of forces."""

from functools import partial

import numpy as np
import pinocchio as pin

import sbip
from benchmarks.trials import REALISTIC
from sbip.bridge.guarded import Guarded
from sbip.core.signals import GRAVITY, Array

# The best of a grid, by the hard trials below seed 64. Gains are in the pendulum's time constant.
GAINS = {"track": 1.0, "catch": 0.6, "drive": 0.7}


def _plan(stance: Array, time: float, now: sbip.Situation) -> sbip.Steps:
    attitude = pin.Quaternion(now.state.q[3:7]).matrix()
    heading = np.exp(1j * np.arctan2(attitude[1, 0], attitude[0, 0]))
    velocity = complex(*(attitude @ now.state.v[:3])[:2])
    error = velocity - heading * complex(now.command.forward, now.command.lateral)
    middle = now.until_landing + now.stance_time / 2
    places = (stance[:, 0] + 1j * GAINS["track"] * stance[:, 1]) * heading
    places = complex(*now.state.q[:2]) + places * np.exp(1j * now.command.yaw * middle)
    places += velocity * middle + GAINS["catch"] * time * error
    acceleration = -GAINS["drive"] / time * error
    acceleration /= max(abs(acceleration) / (GRAVITY / 2), 1)
    footholds = np.column_stack([places.real, places.imag])
    return sbip.Steps(footholds, [acceleration.real, acceleration.imag])


def controller(robot: sbip.Robot) -> Guarded:
    """Behind the bridge's stops, as ours is."""
    data, rate = robot.model.createData(), REALISTIC["controller.rate"]
    pin.framesForwardKinematics(robot.model, data, robot.standing)
    feet = np.array([data.oMf[robot.model.getFrameId(foot)].translation for foot in robot.feet])
    centre = pin.centerOfMass(robot.model, data, robot.standing)
    stance = feet - feet.mean(axis=0) + centre
    planner = partial(_plan, stance, np.sqrt(robot.standing_height / GRAVITY))
    return Guarded(sbip.LocomotionController(robot, planner=planner, rate=rate), robot, rate)
