"""A back end for another robot, and its conformance test: python -m examples.own_backend"""

import numpy as np

import sbip
from sbip.bridge.conformance import check_backend

SLOTS = np.array([3, 4, 5, 9, 10, 11, 0, 1, 2, 6, 7, 8])  # the vendor's slot for each of our joints


class VendorSdk:
    """Stands in for a maker's library: a hanging robot, in degrees, with its own motor order."""

    def __init__(self, degrees: np.ndarray) -> None:
        self.degrees, self.speeds, self.torques = degrees, np.zeros(12), np.zeros(12)
        self.microseconds, self.wxyz, self.gyro, self.g = 0, [1, 0, 0, 0], [0, 0, 0], [0, 0, 1]

    def exchange(self, table: np.ndarray) -> None:
        degrees, speeds, kp, kd, torques = table
        self.torques = torques + kp * (degrees - self.degrees) + kd * (speeds - self.speeds)
        self.speeds = self.speeds + np.degrees(self.torques / 0.05) * 0.002
        self.degrees = self.degrees + self.speeds * 0.002
        self.microseconds += 2000


class OwnBackend:
    def __init__(self, sdk: VendorSdk) -> None:
        self.sdk = sdk

    def reset(self) -> sbip.Measurement:
        sdk = self.sdk
        return sbip.Measurement(
            time=sdk.microseconds / 1e6,
            joint_positions=np.radians(sdk.degrees[SLOTS]),
            joint_velocities=np.radians(sdk.speeds[SLOTS]),
            joint_torques=sdk.torques[SLOTS],
            orientation=np.array(sdk.wxyz)[[1, 2, 3, 0]],
            angular_velocity=np.radians(sdk.gyro),
            linear_acceleration=9.81 * np.array(sdk.g),
        )

    def step(self, command: sbip.JointCommand) -> sbip.Measurement:
        table = np.empty((5, 12))
        table[:2, SLOTS] = np.degrees([command.position, command.velocity])
        table[2:4, SLOTS] = np.radians([command.kp, command.kd])  # per rad becomes per degree
        table[4, SLOTS] = command.torque
        self.sdk.exchange(table)
        return self.reset()

    def close(self) -> None:
        """This SDK has no connection to close."""


if __name__ == "__main__":
    robot = sbip.load_robot("go2")
    backend = OwnBackend(VendorSdk(np.degrees(robot.standing[7:])[SLOTS.argsort()]))
    print(check_backend(backend, robot, move=True) or "conforms")
