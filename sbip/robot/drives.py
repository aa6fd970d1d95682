"""A robot's joint drives: the `[drives]` table of a robot file, and of a scenario."""

from dataclasses import dataclass, replace

import numpy as np
import pinocchio as pin

from sbip.core.errors import require_between
from sbip.robot.figures import PerLeg
from sbip.robot.quadruped import Robot


@dataclass(frozen=True, kw_only=True)
class DriveFigures:
    """What is left out stays as the robot has it."""

    armature: float | PerLeg | None = None
    """The rotor's inertia as the joint feels it, kg·m²."""
    friction: float | PerLeg | None = None
    """Coulomb friction, N·m."""
    viscous_friction: float | PerLeg | None = None
    """N·m·s/rad."""
    compliance: float | PerLeg | None = None
    """How far a link gives from where its encoder has it, in rad per N·m. Include the foot's
    give."""
    delay: float | None = None
    """From a command to its arrival at the drive."""
    torque_lag: float | None = None
    """The time constant with which the torque follows the drive's own law."""

    def __post_init__(self) -> None:
        require_between(self, 0, 100, "armature", "friction", "viscous_friction")
        require_between(self, 0, 0.5, "delay", "compliance")
        require_between(self, 0, 0.1, "torque_lag")


def with_drives(robot: Robot, figures: DriveFigures) -> Robot:
    """A copy of the robot, with these figures in place of its own."""
    model = robot.model.copy()
    for name, given in (
        ("armature", figures.armature),
        ("upperDryFrictionLimit", figures.friction),
        ("damping", figures.viscous_friction),
    ):
        if given is not None:
            values = np.array(getattr(model, name))
            values[6 + robot.leg_joints] = given
            setattr(model, name, values)
    model.lowerDryFrictionLimit = -model.upperDryFrictionLimit
    compliance = robot.compliance.copy()
    if figures.compliance is not None:
        compliance[robot.leg_joints] = figures.compliance
    return replace(
        robot,
        model=model,
        compliance=compliance,
        delay=robot.delay if figures.delay is None else figures.delay,
        torque_lag=robot.torque_lag if figures.torque_lag is None else figures.torque_lag,
    )


def leg_compliance(robot: Robot) -> float:
    """How far a standing leg gives under its load, in m/N: the mean of the four."""
    model, data, axes = robot.model, robot.model.createData(), pin.LOCAL_WORLD_ALIGNED
    levers = [
        pin.computeFrameJacobian(model, data, robot.standing, model.getFrameId(foot), axes)[2, 6:]
        for foot in robot.feet
    ]
    return float(np.mean(np.square(levers) @ robot.compliance))
