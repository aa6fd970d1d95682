"""Keeps the legs apart, though they sag under load and start from anywhere.

A servo is overdamped, so it moves as fast as its set-point leads it. A leg's lead towards another
is held to a share of the room that is left between them, as measured: a control barrier function.
"""

import math

import numpy as np
from numpy.typing import NDArray

from sbip.core.signals import Array
from sbip.rising.felt import Felt
from sbip.rising.limbs import Limbs
from sbip.rising.sweep import Leg
from sbip.robot.legs import at_zero, joint_axis
from sbip_kernels.compiled import kernel
from sbip_kernels.vectors import Triple, clip, cross, dot, minus, moved, norm, row, set_row, times

_BEADS = 12  # spheres for a capsule: so many leave it nearly smooth
_MARGIN, _NEAR = 0.08, 0.4  # standing heights: the gap that is kept, and the widest that matters
_SHARE = 1.0  # of the room, by which a set-point may lead
_SHORT = 0.1  # standing heights: a lever this short hardly moves a leg out of the way


class Spacing:
    def __init__(self, limbs: Limbs) -> None:
        robot, data = limbs.robot, at_zero(limbs.robot.model)
        legs = [Leg(robot, number, _BEADS) for number in range(4)]
        self._limbs, self._joints = limbs, np.array(robot.leg_joints)
        joints = (self._joints.ravel() + 2).tolist()
        origins = np.array([data.oMi[joint].translation for joint in joints])
        axes = np.array([joint_axis(robot.model, data, joint) for joint in joints])
        centres = [leg.place(np.zeros((1, 3)))[0][0] for leg in legs]
        # A joint's axis is carried along as a second point on it.
        self._points = np.vstack([origins, origins + axes, *centres])
        beads = (3 * number + leg.links for number, leg in enumerate(legs))
        self._links = np.concatenate([np.arange(12), np.arange(12), *beads])
        self._radii = np.concatenate([np.zeros(24), *(leg.radii for leg in legs)])
        order = self._joints.ravel()
        self._order, self._lags = order, (limbs.kd / limbs.kp)[order]
        self._range = np.array([robot.lower_limits[order], robot.upper_limits[order]])
        self(Felt(0.0, limbs.standing, np.zeros(12), np.eye(3), np.zeros(3)), *np.zeros((2, 12)))

    def __deepcopy__(self, _: object) -> "Spacing":
        return self  # it remembers nothing

    def __call__(self, felt: Felt, angles: Array, speeds: Array) -> Array:
        """The set-point that is nearest to `angles` and drives no leg into another."""
        order, points = self._order, self._points.copy()
        motion = np.array([felt.angles, felt.speeds, angles, speeds])[:, order].copy()
        _pose(points, self._links, motion[0])
        shapes = points, self._links, self._radii
        _give_way(*shapes, motion, self._lags, self._range, self._limbs.height)
        spaced = np.empty(12)
        spaced[order] = motion[2]
        return spaced


@kernel
def _pose(points: Array, links: NDArray[np.intp], angles: Array) -> None:
    """From where the points are with every joint at zero."""
    for joint in range(12):
        origin = row(points, joint)
        axis = minus(row(points, 12 + joint), origin)
        cosine, sine = math.cos(angles[joint]), math.sin(angles[joint])
        for i in range(len(points)):
            if links[i] >= joint and links[i] // 3 == joint // 3:
                arm = minus(row(points, i), origin)
                point = moved(moved(origin, arm, cosine), cross(axis, arm), sine)
                set_row(points, i, moved(point, axis, (1 - cosine) * dot(axis, arm)))


@kernel
def _lever(points: Array, joint: int, link: int, bead: int, away: Triple) -> float:
    origin = row(points, joint)
    motion = cross(minus(row(points, 12 + joint), origin), minus(row(points, bead), origin))
    return dot(motion, away) if joint <= link else 0.0


@kernel
def _give_way(
    points: Array,
    links: NDArray[np.intp],
    radii: Array,
    motion: Array,
    lags: Array,
    limits: Array,
    height: float,
) -> None:
    """`motion` has the measured angles and speeds, then those wanted. It changes its third row."""
    for i in range(24, len(points)):
        own = links[i] - links[i] % 3
        for j in range(24, len(points)):
            other, apart = links[j] - links[j] % 3, minus(row(points, i), row(points, j))
            touching = radii[i] + radii[j]
            if own == other or dot(apart, apart) > (touching + _NEAR * height) ** 2:
                continue
            away = times(1 / (norm(apart) + 1e-9), apart)
            levers = (
                _lever(points, own, links[i], i, away),
                _lever(points, own + 1, links[i], i, away),
                _lever(points, own + 2, links[i], i, away),
            )
            lack = _SHARE * (touching + _MARGIN * height - norm(apart))
            for k in range(3):
                coming = _lever(points, other + k, links[j], j, away) * motion[1, other + k]
                lead = motion[2, own + k] - motion[0, own + k] + lags[own + k] * motion[3, own + k]
                lack += lags[other + k] * coming - levers[k] * lead
            step = max(lack, 0.0) / (dot(levers, levers) + (_SHORT * height) ** 2)
            for k in range(3):
                wanted = motion[2, own + k] + step * levers[k]
                motion[2, own + k] = clip(wanted, limits[0, own + k], limits[1, own + k])
