"""The gate and the estimators, for the controller or alone."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from sbip.control.records import Records
from sbip.core.errors import InputError
from sbip.core.signals import Ground, Measurement, State
from sbip.core.tuning import check_keys, derive_tuning
from sbip.estimation.gate import Verdict, take_measurement, take_state
from sbip.estimation.ground import start_ground
from sbip.robot import Robot
from sbip.robot.body import describe_body

_NO_SENSORS = np.full(4, np.nan)
_RATES = (50, 20_000)


def new_records(
    robot: Robot, ground: Ground | None, rate: float, tuning: Mapping[str, float] | None
) -> Records:
    """With all that is known before the first observation."""
    if not isinstance(robot, Robot):
        raise InputError(f"robot must come from sbip.load_robot, not be {robot!r}")
    if not (ground is None or isinstance(ground, Ground)):
        raise InputError(f"ground must be a sbip.Ground or None, not {ground!r}")
    if not (isinstance(rate, Real) and _RATES[0] <= float(rate) <= _RATES[1]):
        raise InputError(
            f"rate must be from {_RATES[0]} to {_RATES[1]} calls per second, not {rate!r}"
        )
    given = {**robot.tuning, **check_keys({} if tuning is None else tuning)}
    r = Records()
    r.tuning.restore(bytes(derive_tuning(given, robot.mass, robot.standing_height)))
    describe_body(robot, rate, r.body)
    r.expectation.contact[:] = 1
    r.terrain.normal[2] = r.reading.q[6] = 1
    r.reading.q[7:], r.reading.rotation = robot.standing[7:], np.eye(3)
    r.reading.refused_time = np.nan
    r.payload.mass, r.drives.delay = robot.mass, r.body.delay
    r.drives.armature, r.drives.friction, r.drives.viscous_friction = r.body.drives.T
    if ground is not None:
        r.ground.stated[:] = (
            1 / ground.stiffness,
            ground.damping / ground.stiffness,
            ground.friction,
        )
    start_ground(r.body, r.tuning, r.ground)
    r.terrain.compliance, r.terrain.lag = r.ground.compliance, r.ground.lag
    r.terrain.friction = r.ground.friction
    return r


def gate(seen: Any, r: Records) -> int:
    """Write `r.reading`, or return the `Verdict` against the observation."""
    try:
        time, feet = float(seen.time), seen.foot_forces
        if feet is None or feet.shape != (4,):
            feet = _NO_SENSORS
        if isinstance(seen, Measurement):
            angles, speeds, torques = (
                seen.joint_positions,
                seen.joint_velocities,
                seen.joint_torques,
            )
            attitude, spin, felt = seen.orientation, seen.angular_velocity, seen.linear_acceleration
            joints_fit = angles.shape == speeds.shape == torques.shape == (12,)
            if joints_fit and attitude.shape == (4,) and spin.shape == felt.shape == (3,):
                return take_measurement(
                    time, angles, speeds, torques, attitude, spin, felt, feet, r.body, r.reading
                )
        elif isinstance(seen, State) and seen.q.shape == (19,) and seen.v.shape == (18,):
            return take_state(time, seen.q, seen.v, feet, r.body, r.reading)
    except (AttributeError, TypeError, ValueError, OverflowError):
        pass
    return Verdict.MISSHAPEN


def believed_state(r: Records) -> State:
    reading, estimate = r.reading, r.estimate
    state = State(reading.time, reading.q, reading.v, r.contacts.load)
    state.q[:3], state.v[:3] = estimate.position, estimate.velocity @ reading.rotation
    return state
