"""On-board sensors, with the errors that a scenario gives them."""

import math
from typing import Any

import numpy as np
import pinocchio as pin
from scipy.linalg import expm

from sbip.core.signals import GRAVITY, Array, Measurement
from sbip.robot import Robot
from sbip.sim.points import base_axis
from sbip_kernels.compiled import Box, Record, kernel, layout, new_boxed_record
from sbip_kernels.quaternions import Quaternion, product, quaternion, small_turn, unit, up_of
from sbip_kernels.vectors import add, cross, dot, norm, rotate, store, times, triple

# Where each sensor is in the vector of readings.
_ANGLES, _SPEEDS, _TORQUES, _FEET, _GYRO, _ACCELEROMETER, _ATTITUDE = 0, 12, 24, 36, 40, 43, 46
_READINGS = 50
_FOOT_DRIFT = 0.05  # of the weight, in a second
_MOUNT_DAMPING = 0.1  # a damping ratio

_ERRORS = layout(
    period=float,
    support=3,  # what an accelerometer at rest on the ground feels
    bias=_READINGS,
    deviation=_READINGS,
    noise=_READINGS,
    mounting=(3, 3),  # from the base's axes to the IMU's
    mounting_quaternion=4,
    accelerometer=(3, 3),  # from the IMU's axes to what it reads
    accelerometer_rate=float,
    ringing=(2, 2),  # moves the mount's offset from its base, and that offset's rate, on by a tick
    attitude_gain=float,
    encoder_step=float,
    speed_scale=float,
    speed_response=float,
    foot_gain=float,
    foot_drift=4,
    # What is carried from tick to tick:
    ticks=np.int64,
    speeds=12,
    mount=(6, 2),  # the angular velocity and the specific force that it passes on, and their rates
    attitude=4,
    readings=_READINGS,
)


class SensorModel:
    """Turns the truth into readings. The same seed gives the same errors."""

    def __init__(self, robot: Robot, sensors: Any, loads: Array, rate: float, seed: int) -> None:
        """`sensors` has a number for every key. Stuck foot sensors stay at `loads`."""
        self._random = random = np.random.default_rng([seed, 1])
        self._box, errors = new_boxed_record(_ERRORS)
        self._noise, self._newest = errors.noise, errors.readings
        self.support, errors.support = errors.support, (0, 0, GRAVITY)
        self._has_feet, self._dropout = sensors.foot_forces != "absent", sensors.dropout
        signs = random.choice([-1.0, 1.0], _READINGS)
        alive = sensors.foot_forces in ("working", "drifting")
        for first, last, bias, deviation in (
            (_ANGLES, _SPEEDS, sensors.encoder_offset, sensors.joint_position_noise),
            (_SPEEDS, _TORQUES, 0, sensors.joint_velocity_noise),
            (_TORQUES, _FEET, 0, sensors.torque_noise * robot.torque_limits),
            (_FEET, _GYRO, 0, alive * sensors.foot_force_noise),
            (_GYRO, _ACCELEROMETER, sensors.gyro_bias, sensors.gyro_noise),
            (_ACCELEROMETER, _ATTITUDE, sensors.accelerometer_bias, sensors.accelerometer_noise),
            (_ATTITUDE, _READINGS, 0, sensors.orientation_noise),
        ):
            errors.bias[first:last] = bias * signs[first:last]
            errors.deviation[first:last] = deviation
        self.encoder_offsets = errors.bias[_ANGLES:_SPEEDS]
        mounting = self._tilt(sensors.imu_tilt_deg)
        errors.mounting, errors.mounting_quaternion = mounting.T, pin.Quaternion(mounting).coeffs()
        skew = self._tilt(sensors.accelerometer_tilt_deg)
        errors.accelerometer = (1 + sensors.accelerometer_scale_error) * skew
        errors.period, errors.accelerometer_rate = 1 / rate, sensors.accelerometer_rate or rate
        if angular := math.tau * sensors.imu_resonance:
            mount = np.array([[0, 1], [-(angular**2), -2 * _MOUNT_DAMPING * angular]])
            errors.ringing = expm(mount / rate)
        errors.attitude_gain, errors.encoder_step = sensors.attitude_gain, sensors.encoder_step
        errors.speed_scale = 1 + sensors.joint_velocity_scale_error
        errors.speed_response = 1 / (1 + rate * sensors.joint_velocity_filter)
        errors.foot_gain = alive
        if sensors.foot_forces == "stuck":
            errors.bias[_FEET:_GYRO] = loads
        if sensors.foot_forces == "drifting":
            errors.foot_drift = _FOOT_DRIFT * robot.mass * GRAVITY * signs[_FEET:_GYRO]
        self._noisy = bool(errors.deviation.any())
        self._lags = round(sensors.joint_delay * rate), round(sensors.imu_delay * rate)
        self._is_prompt = not (any(self._lags) or self._dropout)
        self._readings = self._newest if self._is_prompt else np.zeros(_READINGS)
        self._history: list[Array] = []
        self._time = 0.0

    def _tilt(self, degrees: float) -> Array:
        direction = self._random.uniform(0, math.tau)
        axis = np.array([math.cos(direction), math.sin(direction), 0])
        return np.array(pin.exp3(math.radians(degrees) * axis))

    def reorient(self) -> None:
        """After a turn that no gyro felt, the IMU's filter starts again from the truth."""
        self._box["ticks"], self._history = 0, []

    def read(self, world: Box, time: float) -> None:
        if self._noisy:
            self._random.standard_normal(out=self._noise)
        _read(world, self._box)
        if self._is_prompt:
            self._time = time
            return
        luck = self._random.random() if self._history else 1.0
        past = self._history or [self._newest.copy()] * (max(self._lags) + 1)
        self._history = [self._newest.copy(), *past[:-1]]
        if luck >= self._dropout:
            self._readings[:_GYRO] = self._history[self._lags[0]][:_GYRO]
            self._readings[_GYRO:] = self._history[self._lags[1]][_GYRO:]
        if luck >= self._dropout / 2:
            self._time = time

    @property
    def foot_forces(self) -> Array | None:
        return self._readings[_FEET:_GYRO] if self._has_feet else None

    def measurement(self) -> Measurement:
        readings = self._readings
        return Measurement(
            self._time,
            readings[_ANGLES:_SPEEDS],
            readings[_SPEEDS:_TORQUES],
            readings[_TORQUES:_FEET],
            readings[_ATTITUDE:],
            readings[_GYRO:_ACCELEROMETER],
            readings[_ACCELEROMETER:_ATTITUDE],
            self.foot_forces,
        )


@kernel
def _read(world_box: Box, errors_box: Box) -> None:
    world, errors = world_box[0], errors_box[0]
    truth, drives, out = world.truth, world.drives, errors.readings
    for i in range(_ACCELEROMETER):
        out[i] = _error(errors, i)
    for joint in range(12):
        angle, speed = truth.q[7 + joint], truth.v[6 + joint]
        if drives.is_flexible:
            angle, speed = drives.rotor_angle[joint], drives.rotor_speed[joint]
        angle, step = out[_ANGLES + joint] + angle, errors.encoder_step
        out[_ANGLES + joint] = step * np.rint(angle / step) if step > 0 else angle
        errors.speeds[joint] += errors.speed_response * (speed - errors.speeds[joint])
        out[_SPEEDS + joint] += errors.speed_scale * errors.speeds[joint]
        out[_TORQUES + joint] += truth.torque[joint] / drives.gain[joint]
    for leg in range(4):
        out[_FEET + leg] += errors.foot_gain * world.normal_force[leg]
        out[_FEET + leg] += errors.foot_drift[leg] * truth.time
    _read_imu(world, errors)
    errors.ticks += 1


@kernel
def _error(errors: Record, i: int) -> float:
    return errors.bias[i] + errors.deviation[i] * errors.noise[i]


@kernel
def _read_imu(world: Record, errors: Record) -> None:
    truth, body, out, mount = world.truth, world.body, errors.readings, errors.mount
    felt = add(triple(world.acceleration), triple(errors.support))
    felt = (
        dot(base_axis(body, 0), felt),
        dot(base_axis(body, 1), felt),
        dot(base_axis(body, 2), felt),
    )
    spin = rotate(errors.mounting, (truth.v[3], truth.v[4], truth.v[5]))
    for i, value in enumerate(spin + rotate(errors.mounting, felt)):
        offset, rate = (mount[i, 0] - value) * (errors.ticks > 0), mount[i, 1]
        mount[i, 0] = value + errors.ringing[0, 0] * offset + errors.ringing[0, 1] * rate
        mount[i, 1] = errors.ringing[1, 0] * offset + errors.ringing[1, 1] * rate
    felt = mount[3, 0], mount[4, 0], mount[5, 0]
    samples = errors.accelerometer_rate * errors.period
    is_new = math.floor(errors.ticks * samples + 1e-9) > (errors.ticks - 1) * samples + 1e-9
    for axis, value in enumerate(rotate(errors.accelerometer, felt)):
        out[_GYRO + axis] += mount[axis, 0]
        if is_new:
            out[_ACCELEROMETER + axis] = value + _error(errors, _ACCELEROMETER + axis)

    turned = product(quaternion(truth.q, 3), quaternion(errors.mounting_quaternion, 0))
    if errors.attitude_gain > 0 and errors.ticks > 0:
        turned = _mahony(errors, felt)
    else:  # gravity holds an IMU's roll and pitch, but its heading drifts with the gyro's bias
        drift = errors.bias[_GYRO + 2] * truth.time / 2
        turned = product((0.0, 0.0, math.sin(drift), math.cos(drift)), turned)
    store(errors.attitude, (turned[0], turned[1], turned[2]))
    errors.attitude[3] = turned[3]
    jitter = _error(errors, _ATTITUDE), _error(errors, _ATTITUDE + 1), _error(errors, _ATTITUDE + 2)
    for i, value in enumerate(product(turned, small_turn(jitter))):
        out[_ATTITUDE + i] = value


@kernel
def _mahony(errors: Record, felt: tuple[float, float, float]) -> Quaternion:
    """The gyro's integral, drawn towards taking the specific force for the vertical."""
    attitude, out = quaternion(errors.attitude, 0), errors.readings
    pull = times(errors.attitude_gain / (norm(felt) + 1e-9), cross(felt, up_of(attitude)))
    spin = add((out[_GYRO], out[_GYRO + 1], out[_GYRO + 2]), pull)
    return unit(product(attitude, small_turn(times(errors.period, spin))))
