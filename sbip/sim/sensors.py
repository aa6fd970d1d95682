"""On-board sensors, with the errors that a scenario gives them."""

import math

import numpy as np
import pinocchio as pin

from sbip.core.signals import GRAVITY, Array, Measurement
from sbip.robot import Robot
from sbip.sim.points import base_axis
from sbip.sim.settings import Sensors
from sbip_kernels.compiled import Box, kernel, layout, new_boxed_record
from sbip_kernels.vectors import dot, moved, triple

# Where each sensor is in the vector of readings.
_ANGLES, _SPEEDS, _TORQUES, _GYRO, _ACCELEROMETER, _FEET, _ATTITUDE = 0, 12, 24, 36, 39, 42, 46
_READINGS = 49
_FOOT_DRIFT = 0.05  # of the weight, in a second

_ERRORS = layout(
    bias=_READINGS,
    deviation=_READINGS,
    noise=_READINGS,
    mounting=(3, 3),  # the IMU's axes in the base frame
    mounting_quaternion=4,
    encoder_step=float,
    foot_gain=float,
    foot_drift=4,
    readings=_READINGS,
    orientation=4,
)


class SensorModel:
    """Turns the truth into readings. The same seed gives the same errors."""

    def __init__(self, robot: Robot, sensors: Sensors, loads: Array, seed: int) -> None:
        """`loads` are the first normal forces, at which stuck foot sensors stay."""
        self._random = random = np.random.default_rng([seed, 1])
        self._box, errors = new_boxed_record(_ERRORS)
        self._noise, self._readings = errors.noise, errors.readings
        self._orientation = errors.orientation
        self._has_feet = sensors.foot_forces != "absent"
        signs = random.choice([-1.0, 1.0], _READINGS)
        alive = sensors.foot_forces in ("working", "drifting")
        for first, last, bias, deviation in (
            (_ANGLES, _SPEEDS, sensors.encoder_offset, sensors.joint_position_noise),
            (_SPEEDS, _TORQUES, 0, sensors.joint_velocity_noise),
            (_TORQUES, _GYRO, 0, sensors.torque_noise * robot.torque_limits),
            (_GYRO, _ACCELEROMETER, sensors.gyro_bias, sensors.gyro_noise),
            (_ACCELEROMETER, _FEET, sensors.accelerometer_bias, sensors.accelerometer_noise),
            (_FEET, _ATTITUDE, 0, alive * sensors.foot_force_noise),
            (_ATTITUDE, _READINGS, 0, sensors.orientation_noise),
        ):
            errors.bias[first:last] = bias * signs[first:last]
            errors.deviation[first:last] = deviation
        direction = random.uniform(0, 2 * np.pi)
        axis = np.array([math.cos(direction), math.sin(direction), 0])
        errors.mounting = pin.exp3(math.radians(sensors.imu_tilt_deg) * axis)
        errors.mounting_quaternion = pin.Quaternion(np.array(errors.mounting)).coeffs()
        errors.encoder_step = sensors.encoder_step
        errors.foot_gain = alive
        if sensors.foot_forces == "stuck":
            errors.bias[_FEET:_ATTITUDE] = loads
        if sensors.foot_forces == "drifting":
            errors.foot_drift = _FOOT_DRIFT * robot.mass * GRAVITY * signs[_FEET:_ATTITUDE]
        self._noisy = bool(errors.deviation.any())

    def read(self, world: Box) -> None:
        if self._noisy:
            self._random.standard_normal(out=self._noise)
        _read(world, self._box)

    @property
    def foot_forces(self) -> Array | None:
        return self._readings[_FEET:_ATTITUDE] if self._has_feet else None

    def measurement(self, time: float) -> Measurement:
        readings = self._readings
        return Measurement(
            time,
            readings[_ANGLES:_SPEEDS],
            readings[_SPEEDS:_TORQUES],
            readings[_TORQUES:_GYRO],
            self._orientation,
            readings[_GYRO:_ACCELEROMETER],
            readings[_ACCELEROMETER:_FEET],
            self.foot_forces,
        )


Quaternion = tuple[float, float, float, float]


@kernel
def _product(a: Quaternion, b: Quaternion) -> Quaternion:
    return (
        a[3] * b[0] + a[0] * b[3] + a[1] * b[2] - a[2] * b[1],
        a[3] * b[1] + a[1] * b[3] + a[2] * b[0] - a[0] * b[2],
        a[3] * b[2] + a[2] * b[3] + a[0] * b[1] - a[1] * b[0],
        a[3] * b[3] - a[0] * b[0] - a[1] * b[1] - a[2] * b[2],
    )


@kernel
def _read(world_box: Box, errors_box: Box) -> None:
    world, errors = world_box[0], errors_box[0]
    truth, out = world.truth, errors.readings
    for i in range(_READINGS):
        out[i] = errors.bias[i] + errors.deviation[i] * errors.noise[i]
    for joint in range(12):
        angle, step = out[_ANGLES + joint] + truth.q[7 + joint], errors.encoder_step
        out[_ANGLES + joint] = step * np.rint(angle / step) if step > 0 else angle
        out[_SPEEDS + joint] += truth.v[6 + joint]
        out[_TORQUES + joint] += truth.torque[joint] / world.drives.gain[joint]
    for leg in range(4):
        out[_FEET + leg] += errors.foot_gain * world.normal_force[leg]
        out[_FEET + leg] += errors.foot_drift[leg] * truth.time
    felt = moved(triple(world.acceleration), (0.0, 0.0, 1.0), GRAVITY)
    for axis in range(3):
        along = dot(base_axis(world.body, axis), felt)
        for i in range(3):
            out[_GYRO + i] += errors.mounting[axis, i] * truth.v[3 + axis]
            out[_ACCELEROMETER + i] += errors.mounting[axis, i] * along

    # Gravity holds an IMU's roll and pitch, but its heading drifts with the gyro's bias.
    drift, mount = errors.bias[_GYRO + 2] * truth.time / 2, errors.mounting_quaternion
    turned = (truth.q[3], truth.q[4], truth.q[5], truth.q[6])
    turned = _product((0.0, 0.0, math.sin(drift), math.cos(drift)), turned)
    turned = _product(turned, (mount[0], mount[1], mount[2], mount[3]))
    jitter = out[_ATTITUDE] / 2, out[_ATTITUDE + 1] / 2, out[_ATTITUDE + 2] / 2
    turned = _product(turned, (jitter[0], jitter[1], jitter[2], 1.0))
    for i in range(4):
        errors.orientation[i] = turned[i] / math.sqrt(1 + dot(jitter, jitter))
