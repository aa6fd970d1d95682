"""From the belly to four loaded feet, and back."""

import math

import numpy as np

from sbip.core.signals import Array
from sbip.rising.felt import Felt
from sbip.rising.limbs import Glide, Limbs, ease

_DRAW, _RISE, _SETTLE, _PATIENCE, _LOWER, _REST = 2.0, 4.5, 0.5, 5.0, 8.0, 1.5  # time scales
_LYING = 0.6  # of the standing depth
_DIAGONALS = np.array([1.0, -1.0, -1.0, 1.0])
_EVENING = 0.5  # heights per time scale, for a whole weight on one diagonal
_MOST_UNEVEN = 0.2  # heights by which a leg may differ from the others' plane
_STEEPEST = 0.5  # the tangent of a lean that is still corrected
_STOOD = 0.15  # heights by which a leg may be short
_CALM = 0.1  # rad per time scale
_TOPPLED = math.radians(50)


def is_lying(limbs: Limbs, felt: Felt) -> bool:
    return limbs.depth(felt.angles) < _LYING * limbs.standing_depth


class Lift:
    """Draws the feet in under the hips, then raises the trunk straight against gravity."""

    def __init__(self, limbs: Limbs, felt: Felt) -> None:
        self._limbs, self._up = limbs, felt.up
        self._angles = limbs.folded if is_lying(limbs, felt) else felt.angles
        self._drawing = Glide(limbs, felt.angles, self._angles, _DRAW * limbs.time_scale)
        self._first = limbs.feet(self._angles)
        self._elapsed = self._twist = self._calm = 0.0
        self.done = False
        self.failure: str | None = None

    def step(self, felt: Felt, dt: float) -> Array:
        limbs = self._limbs
        torques = limbs.own_weight(felt)
        if self._drawing.progress < 1:
            self._up = felt.up
            return limbs.servo(felt, *self._drawing.advance(dt), torques)
        scales, joints = dt / limbs.time_scale, limbs.robot.leg_joints
        self._elapsed += scales
        share, rate = ease(self._elapsed, _RISE)
        jacobians = limbs.jacobians(self._angles)
        inverses = _damped_inverse(jacobians, limbs.height)

        # Whatever the ground's shape, the trunk loads one diagonal as much as the other.
        strain = (limbs.kp * (self._angles - felt.angles))[joints]
        loads = -np.einsum("lji,lj->li", inverses, strain) @ felt.up
        self._twist += _EVENING * scales * (_DIAGONALS @ loads) / limbs.weight
        self._twist = min(max(self._twist, -_MOST_UNEVEN), _MOST_UNEVEN)

        # Slowly: the servos lag, so a quick correction feeds the sway of a top-heavy robot.
        self._up = self._up + min(scales / _RISE, 1.0) * (felt.up - self._up)
        lean = (self._up[:2] / max(self._up[2], 0.1)).clip(-_STEEPEST, _STEEPEST)
        way = limbs.stance - self._first
        way[:, :2] -= lean * limbs.standing_depth
        places = self._first + share * way
        places[:, 2] += limbs.height * self._twist * _DIAGONALS
        angles, speeds = self._angles.copy(), np.zeros(12)
        turns = np.einsum("lij,lj->li", inverses, places - limbs.feet(angles))
        angles[joints] += turns.clip(-2 * limbs.speed * dt, 2 * limbs.speed * dt)
        self._angles = angles.clip(limbs.lower, limbs.upper)
        speeds[joints] = np.einsum("lij,lj->li", inverses, rate / limbs.time_scale * way)
        torques[joints] -= min(self._elapsed, 1.0) * limbs.weight / 4 * felt.up @ jacobians
        self._judge(felt, scales)
        return limbs.servo(felt, self._angles, speeds, torques)

    def _judge(self, felt: Felt, scales: float) -> None:
        limbs = self._limbs
        if felt.tilt > _TOPPLED:
            self.failure = "it topples as it rises"
        if self._elapsed < _RISE:
            return
        is_calm = np.linalg.norm(felt.spin) * limbs.time_scale < _CALM
        self._calm = self._calm + scales if is_calm else 0.0
        # Friction may hold a foot beside its place. Its first step mends that.
        misses = np.abs((limbs.feet(felt.angles) - limbs.feet(self._angles)) @ felt.up)
        is_overdue = self._elapsed > _RISE + _PATIENCE
        if misses.max() < _STOOD * limbs.height:
            self.done = self._calm > _SETTLE or is_overdue
        elif is_overdue:
            errors = np.abs(felt.angles - self._angles)
            name = limbs.robot.model.names[int(errors.argmax()) + 2]
            self.failure = f"{name} stays {errors.max():.2f} rad short"


class Lowering:
    """Folds the legs. The torque that held the robot up fades out, so that there is no jolt."""

    def __init__(self, limbs: Limbs, felt: Felt, last: Array) -> None:
        self._limbs = limbs
        self._glide = Glide(limbs, felt.angles, limbs.folded, _LOWER * limbs.time_scale)
        self._carried = np.nan_to_num(last[4] + last[2] * (last[0] - felt.angles))
        self.done = False
        self.failure: str | None = None

    def step(self, felt: Felt, dt: float) -> Array:
        angles, speeds = self._glide.advance(dt)
        self.done = self._glide.progress > 1 + _REST / _LOWER
        fading = max(0.0, 1 - self._glide.progress) * self._carried
        return self._limbs.servo(felt, angles, speeds, fading)


def _damped_inverse(jacobians: Array, height: float) -> Array:
    transposed = jacobians.transpose(0, 2, 1)
    damped = transposed @ jacobians + (0.02 * height) ** 2 * np.eye(3)
    return np.asarray(np.linalg.solve(damped, transposed), float)
