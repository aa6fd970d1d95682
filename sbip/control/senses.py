"""The gate and the estimators, for the controller or alone."""

import cmath
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from sbip.control.records import Records
from sbip.core.errors import InputError
from sbip.core.signals import Array, Fix, Ground, Measurement, State
from sbip.core.tuning import check_keys, derive_tuning
from sbip.estimation.fixes import take_fix, world_covariance
from sbip.estimation.gate import Verdict, take_measurement, take_state
from sbip.estimation.ground import start_ground
from sbip.planning.terms import weigh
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
    if r.tuning.tallest_step:
        r.body.tallest_step = r.body.upward_step = r.body.kneeward_step = r.tuning.tallest_step
    weigh(r.body, r.tuning, r.weights)
    r.expectation.contact[:] = 1
    r.terrain.normal[2] = r.reading.q[6] = 1
    r.reading.q[7:], r.reading.rotation = robot.standing[7:], np.eye(3)
    r.observation.refused_time, r.kalman.frame.heading = np.nan, 1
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
    """Write `r.observation`, or return the `Verdict` against the observation."""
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
                    time, angles, speeds, torques, attitude, spin, felt, feet, r.body, r.observation
                )
        elif isinstance(seen, State) and seen.q.shape == (19,) and seen.v.shape == (18,):
            return take_state(time, seen.q, seen.v, feet, r.body, r.observation)
    except (AttributeError, TypeError, ValueError, OverflowError):
        pass
    return Verdict.MISSHAPEN


def odometry_state(r: Records) -> State:
    """In the frame that the controller plans in, which never jumps."""
    reading, estimate = r.reading, r.estimate
    state = State(reading.time, reading.q, reading.v, r.contacts.load)
    state.q[:3], state.v[:3] = estimate.position, estimate.velocity @ reading.rotation
    if reading.has_torque:  # the links are not quite where the motors are
        joints = r.body.leg_joints
        state.q[7 + joints] += r.body.compliance[joints] * r.drives.contact_torque
    return state


class Senses:
    """What the controller and the estimator alone both believe of the base."""

    _records: Records

    @property
    def state(self) -> State:
        """From sensors alone its origin is where the robot began, until it is given a fix."""
        return _believed_state(self._records)

    @property
    def covariance(self) -> Array:
        """Of the position, attitude and velocity in the world's axes, then of the gyro's and the
        accelerometer's biases: 15 by 15. Zero when the state is given."""
        return world_covariance(self._records.kalman) * (not self._records.reading.has_base)

    def locate(self, fix: Fix) -> bool:
        """Take an outside position or heading. `state` is in the fixes' frame from then on.

        False if it is left out: over 2 s old, far from what is believed, or beside a true state.
        """
        if not isinstance(fix, Fix):
            raise InputError(f"locate takes a sbip.Fix, not {fix!r:.40}")
        return take_fix(fix, self._records.reading, self._records.kalman)


def _believed_state(r: Records) -> State:
    state, frame = odometry_state(r), r.kalman.frame
    q, half = state.q, cmath.sqrt(frame.heading)
    place = frame.origin + frame.heading * complex(q[0], q[1])
    tilt, turn = half * complex(q[3], q[4]), half * complex(q[6], q[5])
    q[:7] = place.real, place.imag, q[2] + frame.height, tilt.real, tilt.imag, turn.imag, turn.real
    return state
