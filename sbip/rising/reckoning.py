"""Where the robot is while it is off its feet, so that it rises into the frame that it fell in."""

import math

import numpy as np
import pinocchio as pin

from sbip.core.signals import GRAVITY, Fix, Measurement, State
from sbip.rising.felt import Calm, Felt, feel
from sbip.rising.limbs import Limbs

_DOUBT, _HEADING_DOUBT = 1.0, 0.1  # standing heights and rad, on rising


class Reckoning:
    """Follows the IMU from the walker's last belief. A true state is simply passed on.

    The accelerometer is integrated only until a tumble is over, as its bias would soon carry a
    lying robot away. From then on the robot is taken to roll without slip.
    """

    def __init__(self, limbs: Limbs, believed: State | None, seen: State | Measurement) -> None:
        self._limbs, self._seen, felt = limbs, seen, feel(seen)
        self.has_frame = believed is not None
        self._position, self._velocity, self._turn = np.zeros(3), np.zeros(3), np.eye(3)
        self._radius = np.ptp(limbs.stance[:, 1]) / 4
        self._tumbled: float | None = 0.0
        self._calm = Calm(limbs.time_scale)
        if believed is not None:
            rotation = feel(believed).rotation
            self._position, self._velocity = believed.q[:3].copy(), rotation @ believed.v[:3]
            turn = rotation @ felt.rotation.T
            heading = math.atan2(turn[1, 0] - turn[0, 1], turn[0, 0] + turn[1, 1])
            self._turn = pin.rpy.rpyToMatrix(0, 0, heading)

    def follow(self, seen: State | Measurement, felt: Felt, dt: float) -> None:
        self._seen = seen
        if isinstance(seen, State):
            return
        rotation = self._turn @ felt.rotation
        spin = rotation @ felt.spin
        rolling = self._radius * np.array([spin[1], -spin[0], 0.0])
        if self._tumbled is not None:
            self._tumbled += dt
            self._velocity += dt * (rotation @ seen.linear_acceleration - (0, 0, GRAVITY))
            if self._calm.has_come(felt.spin, dt):
                # What speed is left is error, which grew steadily.
                self._position[:2] -= (self._velocity - rolling)[:2] * self._tumbled / 2
                self._tumbled = None
        if self._tumbled is None:
            self._velocity = rolling
        self._position[:2] += dt * self._velocity[:2]

    @property
    def state(self) -> State:
        if isinstance(self._seen, State):
            return self._seen
        felt = feel(self._seen)
        rotation = self._turn @ felt.rotation
        q = np.concatenate([self._position, pin.Quaternion(rotation).coeffs(), felt.angles])
        level = self._velocity * (1, 1, 0)
        return State(felt.time, q, np.concatenate([level @ rotation, felt.spin, felt.speeds]))

    def fix(self) -> Fix:
        felt = feel(self._seen)
        nose = self._turn @ felt.rotation[:, 0]
        heading, doubt = math.atan2(nose[1], nose[0]), _DOUBT * self._limbs.height
        return Fix(felt.time, self._position, heading, doubt, _HEADING_DOUBT)
