"""A quadruped as the controller and the simulator see it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pinocchio as pin
from numpy.typing import NDArray

from sbip.core.signals import Array
from sbip.robot.figures import Motors, Triple
from sbip.robot.sensors import SensorErrors


@dataclass(frozen=True, eq=False)
class Capsule:
    """All within `radius` of a line that is fixed in a joint's frame."""

    joint: int
    """Its place in a joint vector."""
    start: Array
    end: Array
    radius: float


@dataclass(frozen=True, eq=False)
class Robot:
    """Four legs of three joints on a floating base whose x points forward and z up.

    Joint vectors are in the model's order. The model carries the true limits, and the drives'
    armature and friction.
    """

    name: str
    model: pin.Model
    feet: tuple[str, ...]
    """The frames at the centres of the foot spheres: FL, FR, RL, RR."""
    foot_radius: float
    standing: Array
    """q of the nominal pose, on rigid ground at z = 0."""
    leg_joints: NDArray[np.int64]
    """Each leg's three places in a joint vector, hip to knee."""
    trunk: Array
    """The lowest and highest corners of a box around the trunk, in the base frame."""
    notes: tuple[str, ...] = ()
    """What had to be assumed or repaired in loading it."""
    delay: float = 0.0
    """From a command to its arrival at the drives."""
    torque_lag: float = 0.0
    """The time constant with which a drive's torque follows its own law."""
    limbs: tuple[Capsule, ...] = ()
    """The thighs, knees and shins, as they meet the ground."""
    tuning: Mapping[str, float] = field(default_factory=dict)
    """The robot file's `[tuning]`."""
    motors: Motors = field(default_factory=Motors)
    """Its `[motors]`."""
    compliance: Array = field(default_factory=lambda: np.zeros(12))
    """How far each link gives from where its encoder has it, in rad per N·m."""
    imu_position: Triple = (0.0, 0.0, 0.0)
    """In the base frame."""
    sensors: SensorErrors = field(default_factory=SensorErrors)
    """Its `[sensors]`."""

    @property
    def mass(self) -> float:
        return float(pin.computeTotalMass(self.model))

    @property
    def standing_height(self) -> float:
        return float(self.standing[2])

    @property
    def torque_limits(self) -> Array:
        return np.array(self.model.effortLimit[6:])

    @property
    def speed_limits(self) -> Array:
        return np.array(self.model.velocityLimit[6:])

    @property
    def dry_friction(self) -> Array:
        return np.array(self.model.upperDryFrictionLimit[6:])

    @property
    def lower_limits(self) -> Array:
        return np.array(self.model.lowerPositionLimit[7:])

    @property
    def upper_limits(self) -> Array:
        return np.array(self.model.upperPositionLimit[7:])
