"""The `[sensors]` table of a robot file and of a scenario, and the IMU's lever arm."""

import math
from dataclasses import dataclass

from sbip.core.errors import require_between
from sbip.core.signals import Array
from sbip.robot.figures import Triple


@dataclass(frozen=True, kw_only=True)
class SensorErrors:
    """Noise is a standard deviation per sample. A bias, offset or tilt is a size, with no sign."""

    gyro_noise: float | None = None
    gyro_bias: float | None = None
    accelerometer_noise: float | None = None
    accelerometer_bias: float | None = None
    accelerometer_scale_error: float | None = None
    """The share by which it reads high."""
    accelerometer_tilt_deg: float | None = None
    """Of its axes, from those of the gyro and the attitude."""
    accelerometer_rate: float | None = None
    """New values in a second; each is held until the next. Zero for one in every measurement."""
    orientation_noise: float | None = None
    attitude_gain: float | None = None
    """Of the Mahony filter that gives the attitude, 1/s. Zero for the true attitude."""
    imu_tilt_deg: float | None = None
    """Of its mounting."""
    imu_resonance: float | None = None
    """The frequency at which its mount rings, Hz. Zero for a rigid one."""
    imu_delay: float | None = None
    """The age of a reading when it arrives, rounded to a tick."""
    joint_delay: float | None = None
    """Likewise."""
    joint_position_noise: float | None = None
    joint_velocity_noise: float | None = None
    joint_velocity_scale_error: float | None = None
    joint_velocity_filter: float | None = None
    """Its time constant."""
    torque_noise: float | None = None
    """As a share of each joint's torque limit."""
    encoder_step: float | None = None
    """The encoders' resolution."""
    encoder_offset: float | None = None
    """The error of their zero."""
    dropout: float | None = None
    """The share of measurements that hold the last one's values. Half of them hold its time too."""

    def __post_init__(self) -> None:
        require_between(self, 0, 1, "gyro_noise", "gyro_bias", "orientation_noise", "torque_noise")
        require_between(self, 0, 1, "joint_position_noise", "encoder_step", "encoder_offset")
        require_between(
            self, 0, 10, "accelerometer_noise", "accelerometer_bias", "joint_velocity_noise"
        )
        require_between(self, -0.5, 0.5, "accelerometer_scale_error", "joint_velocity_scale_error")
        require_between(self, 0, 45, "imu_tilt_deg", "accelerometer_tilt_deg", "attitude_gain")
        require_between(self, 0, 1e5, "accelerometer_rate", "imu_resonance")
        require_between(self, 0, 0.1, "imu_delay", "joint_delay", "joint_velocity_filter")
        require_between(self, 0, 0.9, "dropout")


class ImuLever:
    """What an accelerometer at `position` feels beyond the base's origin: α × r + ω × (ω × r).

    α is the gyroscope's raw difference. Its noise sums to nothing in an estimator that
    integrates, whereas the lag of a filter would not.
    """

    def __init__(self, position: Triple) -> None:
        self._position, self._time = position, -math.inf
        self._omega = [0.0, 0.0, 0.0]

    def __call__(self, time: float, angular_velocity: Array) -> Triple:
        wx, wy, wz = omega = angular_velocity.tolist()
        rx, ry, rz = self._position
        rate = 1 / (time - self._time) if time > self._time else 0.0
        ax, ay, az = ((new - old) * rate for new, old in zip(omega, self._omega, strict=True))
        along, square = wx * rx + wy * ry + wz * rz, wx * wx + wy * wy + wz * wz
        if math.isfinite(square):
            self._time, self._omega = time, omega
        return (
            ay * rz - az * ry + wx * along - rx * square,
            az * rx - ax * rz + wy * along - ry * square,
            ax * ry - ay * rx + wz * along - rz * square,
        )
