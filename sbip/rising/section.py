"""The robot seen from the front, as it rolls over the ground.

The two legs of a side move together, each by its first joint and along its sweep. For every pose of
the two sides and every roll, the ground holds the centre of mass at some height. The robot rolls
the way in which that height falls.
"""

from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from sbip.core.signals import Array
from sbip.rising.limbs import USABLE, Limbs
from sbip.rising.sweep import POSES, Leg, sweep

SPLAYS, ROLLS = 7, 48
CELL = 2 * np.pi / ROLLS
_GIVE = 0.03  # of the standing height: the sinkage by which the ground's pressure grows e times
_CLEARANCE = 0.03  # of the standing height, between legs
_EDGE_POINTS = 8


class Section(NamedTuple):
    """Tables go by the left side's splay and pose, then the right side's, then the roll."""

    angles: Array
    """Each side's, by its splay and pose: a joint vector, with zeros for the other side."""
    height: Array
    strain: Array
    """The largest share of its usable torque that a joint needs."""
    blocked: NDArray[np.bool_]
    """Where legs would meet, at any roll."""


class _Side(NamedTuple):
    angles: Array
    centres: list[Array]
    """Of the front leg's spheres, and the hind leg's."""
    radii: list[Array]
    bearing: Array
    moment: Array
    splay_step: float
    strength: float
    stroke: Array
    """The work that it can do from each pose to the next."""


def section_of(limbs: Limbs) -> Section:
    robot, give = limbs.robot, _GIVE * limbs.height
    rolls = CELL * np.arange(ROLLS)
    down = -np.array([np.zeros(ROLLS), np.sin(rolls), np.cos(rolls)])
    left, right = (_side(limbs, legs, down, give) for legs in ((0, 2), (1, 3)))
    bearing = _trunk_bearing(robot.trunk, down, give) + left.bearing[:, None] + right.bearing
    trunk = robot.model.inertias[1]
    mass_centre = (trunk.mass * trunk.lever + left.moment[:, None] + right.moment) / robot.mass
    # The area is that of a foot, so that a foot alone touches without sinking.
    height = give * np.log(bearing / (np.pi * robot.foot_radius**2)) - mass_centre @ down
    height = height.reshape(SPLAYS, POSES, SPLAYS, POSES, ROLLS).astype(np.float32)
    # By virtual work, a joint's torque is the weight times the height that it gains per radian.
    strain = np.zeros_like(height)
    for axis, side, spread in ((0, left, (..., None, None, None)), (2, right, (..., None))):
        splaying = np.abs(np.gradient(height, side.splay_step, axis=axis)) / side.strength
        sweeping = np.abs(np.gradient(height, axis=axis + 1)) / side.stroke[spread]
        strain = np.maximum(strain, limbs.weight * np.maximum(splaying, sweeping), dtype=np.float32)
    blocked = np.zeros((SPLAYS * POSES,) * 2, bool)
    for i, j in product(range(2), repeat=2):
        blocked |= _gaps(left, i, right, j) < _CLEARANCE * limbs.height
    blocked |= (np.diag(_gaps(left, 0, left, 1)) < 0)[:, None] | (
        np.diag(_gaps(right, 0, right, 1)) < 0
    )
    angles = np.array([left.angles, right.angles]).reshape(2, SPLAYS, POSES, 12)
    return Section(angles, height, strain, blocked.reshape(height.shape[:4]))


def _side(limbs: Limbs, numbers: tuple[int, int], down: Array, give: float) -> _Side:
    legs = [Leg(limbs.robot, number) for number in numbers]
    firsts = [leg.joints[0] for leg in legs]
    signs = np.array([leg.rolls for leg in legs])
    ends = np.sort(signs * (np.array([limbs.lower, limbs.upper]) - limbs.standing)[:, firsts], 0)
    least, most = max(ends[0].max(), -np.pi / 2), min(ends[1].min(), np.pi / 2)
    splays, step = np.linspace(least, most, SPLAYS, retstep=True)
    angles, centres = np.zeros((SPLAYS * POSES, 12)), []
    bearing, moment = np.zeros((len(angles), ROLLS)), np.zeros((len(angles), 3))
    for leg in legs:
        own = (sweep(limbs, leg) + splays[:, None, None] * (leg.rolls, 0, 0)).reshape(-1, 3)
        own = own.clip(limbs.lower[leg.joints], limbs.upper[leg.joints])
        angles[:, leg.joints] = own
        spheres, first_moment = leg.place(own)
        centres.append(spheres)
        bearing += leg.areas @ np.exp((spheres @ down + leg.radii[:, None]) / give)
        moment += first_moment
    strength = USABLE * float(limbs.robot.torque_limits[firsts].sum())
    stroke = _stroke(limbs, legs, angles[:POSES])
    radii = [leg.radii for leg in legs]
    return _Side(angles, centres, radii, bearing, moment, max(float(step), 1e-3), strength, stroke)


def _stroke(limbs: Limbs, legs: list[Leg], poses: Array) -> Array:
    """The two legs share a side's load by their levers about the middle, so one may bear it all."""
    turns = np.abs(np.gradient(poses, axis=0)) * USABLE * limbs.robot.torque_limits
    tips = []
    for leg in legs:
        spheres = leg.place(poses[:, leg.joints])[0]
        reach = np.linalg.norm(spheres[..., 1:] - leg.hip[1:], axis=2) + leg.radii
        tips.append(spheres[np.arange(POSES), reach.argmax(axis=1), 0])
    middle = (legs[0].hip[0] + legs[1].hip[0]) / 2
    front = ((middle - tips[1]) / (tips[0] - tips[1])).clip(1e-3, 1 - 1e-3)
    works = [turns[:, leg.joints].max(axis=1) for leg in legs]
    return np.minimum(works[0] / front, works[1] / (1 - front)).clip(1e-9)


def _trunk_bearing(trunk: Array, down: Array, give: float) -> Array:
    corners = trunk[[0, 0, 1, 1], :].copy()
    corners[:, 1] = trunk[[0, 1, 1, 0], 1]
    edges = np.roll(corners, -1, axis=0) - corners
    points = corners + np.arange(_EDGE_POINTS)[:, None, None] / _EDGE_POINTS * edges
    areas = np.ptp(trunk[:, 0]) * np.linalg.norm(edges[:, 1:], axis=1) / _EDGE_POINTS
    return np.sum(areas @ np.exp(points @ down / give), axis=0)


def _gaps(one: _Side, i: int, other: _Side, j: int) -> Array:
    """Between two legs, for each pose of the one and of the other."""
    here, there = one.centres[i], other.centres[j]
    gaps = cdist(there.transpose(1, 0, 2).reshape(-1, 3), here.reshape(-1, 3))
    gaps = gaps.reshape(there.shape[1], len(there), -1)
    gaps = np.min(gaps - other.radii[j][:, None, None], axis=0)
    return np.min(gaps.reshape(len(there), len(here), -1) - one.radii[i], axis=2).T
