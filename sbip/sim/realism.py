"""What `realistic = true` stands for: the flaws of a real robot, where a scenario states none.

docs/simulation.md says which sizes were measured on a Go2, and which are guesses.
"""

from dataclasses import fields, replace
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pinocchio as pin

from sbip.core.signals import GRAVITY
from sbip.robot import Robot
from sbip.robot.drives import leg_compliance
from sbip.robot.sensors import SensorErrors
from sbip.sim.settings import Build, Drives, Sensors, Setup

_Table = TypeVar("_Table", Build, Drives, Sensors)

_SENSORS = SensorErrors(
    gyro_noise=0.009,
    gyro_bias=0.007,
    accelerometer_noise=0.05,
    accelerometer_scale_error=-0.03,
    accelerometer_tilt_deg=1.7,
    accelerometer_rate=198.0,
    imu_resonance=60.0,
    imu_delay=0.008,
    joint_delay=0.004,
    joint_velocity_noise=0.035,
    joint_velocity_scale_error=0.06,
    joint_velocity_filter=0.005,
    torque_noise=0.002,
    encoder_offset=0.05,
    dropout=0.1,
)
_DRIVES = Drives(backlash=0.015, torque_shortfall=0.15, gear_loss=0.06)
_MASS_ERROR = 0.2
_ATTITUDE_GAIN = 1.0
_SPREAD = 2.0  # times more or less, by the seed: of that gain, and of the flex
_FLEX = 0.074  # rad under weight × height, where the robot file states none: as Go2's
_IN_THE_FEET = 0.28  # of a leg's whole give
# How a flaw's key goes with its size, where not in proportion.
_POWERS = {"accelerometer_rate": -1.0, "imu_resonance": -0.5}


class Flaws(NamedTuple):
    """A scenario's tables of these names, with a number for every error."""

    sensors: Any
    drives: Any
    build: Any


def flaws_of(setup: Setup, robot: Robot, seed: int) -> Flaws:
    """The scenario's own figures come first, then the robot file's, then the usual ones."""
    sensors, drives, build = setup.sensors, setup.drives, setup.build
    if build.legs_collide is None:
        build = replace(build, legs_collide=setup.gets_up)
    if setup.realistic:
        gain, flex = _SPREAD ** np.random.default_rng([seed, 3]).uniform(-1, 1, 2)
        compliance = robot.compliance
        if not compliance.any():
            compliance = compliance + _FLEX / (robot.mass * GRAVITY * robot.standing_height)
        in_joints = flex * (1 - _IN_THE_FEET) * compliance[robot.leg_joints]
        in_feet = _IN_THE_FEET * leg_compliance(replace(robot, compliance=compliance))
        usual = _given(_SENSORS) | {"attitude_gain": gain * _ATTITUDE_GAIN} | _given(robot.sensors)
        size = setup.flaw_scale
        sensors = _filled(sensors, usual, size)
        drives = _filled(drives, _given(_DRIVES) | {"compliance": in_joints}, size)
        build = _filled(build, {"mass_error": _MASS_ERROR, "foot_compliance": in_feet}, size)
    return Flaws(
        _filled(sensors, {each.name: 0.0 for each in fields(SensorErrors)}),
        _filled(drives, dict.fromkeys(("backlash", "torque_shortfall", "gear_loss"), 0.0)),
        _filled(build, {each.name: 0.0 for each in fields(Build)}),
    )


def with_masses_off(robot: Robot, error: float, seed: int) -> Robot:
    """The trunk, and each kind of link, is this share heavier or lighter, as the seed picks."""
    if not error:
        return robot
    model = robot.model.copy()
    factors = 1 + error * np.random.default_rng([seed, 4]).choice([-1.0, 1.0], 4)
    for links, factor in zip([[1], *(robot.leg_joints.T + 2).tolist()], factors, strict=True):
        for link in links:
            was = model.inertias[link]
            model.inertias[link] = pin.Inertia(factor * was.mass, was.lever, factor * was.inertia)
    return replace(robot, model=model)


def _given(table: object) -> dict[str, Any]:
    return {name: value for name, value in vars(table).items() if value is not None}


def _filled(table: _Table, values: dict[str, Any], size: float = 1.0) -> _Table:
    missing = {name: value for name, value in values.items() if getattr(table, name) is None}
    sized = {name: np.multiply(x, size ** _POWERS.get(name, 1)) for name, x in missing.items()}
    return replace(table, **{name: value.tolist() for name, value in sized.items()})
