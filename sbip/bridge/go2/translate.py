"""Between Unitree's conventions and ours: motor order, quaternion order and the IMU's place."""

import math

import numpy as np

from sbip.bridge.go2.wire import LOW_COMMAND, Record
from sbip.core.signals import Array, JointCommand, Measurement
from sbip.robot.sensors import ImuLever

RATE = 500.0
MOTORS = np.array([3, 4, 5, 0, 1, 2, 9, 10, 11, 6, 7, 8])
"""The slot of each of our joints: Unitree's legs are FR, FL, RR, RL."""
FEET = np.array([1, 0, 3, 2])
SERVO_MODE = 0x01

_NO_POSITION, _NO_VELOCITY = 2.146e9, 16000.0
_FROM_WXYZ, _TO_WXYZ = np.array([1, 2, 3, 0]), np.array([3, 0, 1, 2])


class CommandEncoder:
    """Turns a `JointCommand` into the bytes of a `LowCmd_`."""

    def __init__(self) -> None:
        self._message = LOW_COMMAND.blank()
        self._message["head"] = (0xFE, 0xEF)
        self._message["level_flag"] = 0xFF
        motors = self._message["motor_cmd"]
        motors["mode"], motors["q"], motors["dq"] = SERVO_MODE, _NO_POSITION, _NO_VELOCITY
        self._columns = [motors[name] for name in ("q", "dq", "kp", "kd", "tau")]

    def __call__(self, command: JointCommand) -> bytes:
        q, dq, kp, kd, tau = self._columns
        q[MOTORS], dq[MOTORS], tau[MOTORS] = command.position, command.velocity, command.torque
        kp[MOTORS], kd[MOTORS] = command.kp, command.kd
        return LOW_COMMAND.encode(self._message)


def read_command(message: Record) -> JointCommand:
    """What a `LowCmd_` asks of the drives. A motor in mode 0 is off."""
    motors = message["motor_cmd"][MOTORS]
    on = motors["mode"] != 0
    values = (np.where(on, motors[name], 0.0) for name in ("q", "dq", "kp", "kd", "tau"))
    return JointCommand(*values)


def read_state(message: Record, time: float, lever: ImuLever) -> Measurement:
    """Foot forces are left out: their unit and offset are unknown."""
    motors, imu = message["motor_state"], message["imu_state"]
    spin = imu["gyroscope"]
    return Measurement(
        time,
        motors["q"][MOTORS],
        motors["dq"][MOTORS],
        motors["tau_est"][MOTORS],
        imu["quaternion"][_FROM_WXYZ],
        spin,
        imu["accelerometer"] - np.array(lever(time, spin)),
    )


def write_state(message: Record, measurement: Measurement, lever: ImuLever) -> None:
    motors, imu = message["motor_state"], message["imu_state"]
    motors["q"][MOTORS] = measurement.joint_positions
    motors["dq"][MOTORS] = measurement.joint_velocities
    motors["tau_est"][MOTORS] = measurement.joint_torques
    imu["quaternion"] = measurement.orientation[_TO_WXYZ]
    imu["rpy"] = roll_pitch_yaw(measurement.orientation)
    imu["gyroscope"] = spin = measurement.angular_velocity
    imu["accelerometer"] = measurement.linear_acceleration + lever(measurement.time, spin)
    message["tick"] = round(measurement.time * 1000) % 2**32
    if measurement.foot_forces is not None:
        message["foot_force"][FEET] = np.rint(measurement.foot_forces).clip(-32768, 32767)


def roll_pitch_yaw(orientation: Array) -> tuple[float, float, float]:
    x, y, z, w = orientation.tolist()
    return (
        math.atan2(2 * (w * x + y * z), 1 - 2 * (x * x + y * y)),
        math.asin(max(-1.0, min(1.0, 2 * (w * y - z * x)))),
        math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z)),
    )
