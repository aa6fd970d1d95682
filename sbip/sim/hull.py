"""The robot as the ground meets it: balls at its feet, joints and corners, and bars between them.

On a plane a capsule or a box touches at its ends, so the balls carry it. The bars are for what can
touch in between: an edge, a crest, or soil in which a limb is buried.
"""

import math
from itertools import product
from typing import NamedTuple

import numpy as np
import pinocchio as pin

from sbip.core.signals import Array
from sbip.robot import Robot

TRUNK = -1  # in place of a link's number
_ROUNDING = 0.25  # of the trunk's edges, in foot radii


class Ball(NamedTuple):
    link: int
    centre: Array
    radius: float
    bearing: float
    """How many feet it counts as, by area."""


class Bar(NamedTuple):
    link: int
    start: Array
    end: Array
    radius: float
    balls: tuple[int, int]
    """Those at its ends."""


def trunk_points(robot: Robot, inset: float = 0.0) -> Array:
    """The corners of the trunk's box, and the middles of its long lower edges."""
    x, y, z = np.add(robot.trunk, [[inset], [-inset]]).T
    return np.array([(i, j, k) for k, i, j in product(z, x, y)] + [(x.mean(), j, z[0]) for j in y])


def hull_of(robot: Robot) -> tuple[list[Ball], list[Bar]]:
    """The first four balls are the feet, and the limbs' bars come before the trunk's."""
    model, data, foot = robot.model, robot.model.createData(), robot.foot_radius
    links = np.argsort(robot.leg_joints.ravel())
    pin.forwardKinematics(model, data, robot.standing)
    centres = [model.frames[model.getFrameId(name)].placement.translation for name in robot.feet]
    balls = [Ball(3 * leg + 2, np.array(centre), foot, 1.0) for leg, centre in enumerate(centres)]

    def ball_at(link: int, centre: Array, radius: float) -> int:
        """An end that lies within a ball already needs none of its own."""
        for index, ball in enumerate(balls):
            apart = np.linalg.norm(standing(ball.link, ball.centre) - standing(link, centre))
            if apart + radius <= ball.radius + 1e-6:
                return index
        balls.append(Ball(link, centre, radius, (radius / foot) ** 2))
        return len(balls) - 1

    def standing(link: int, point: Array) -> Array:
        return np.array(data.oMi[2 + int(robot.leg_joints.flat[link])].act(point))

    bars = []
    for limb in sorted(robot.limbs, key=lambda limb: -limb.radius):
        link = int(links[limb.joint])
        first, last = (ball_at(link, end, limb.radius) for end in (limb.start, limb.end))
        if first != last:
            bars.append(Bar(link, limb.start, limb.end, limb.radius, (first, last)))

    sides = np.ptp(robot.trunk, axis=0)
    rounding, count = min(_ROUNDING * foot, sides.min() / 4), len(balls)
    points = trunk_points(robot, rounding)
    # Each stands for the part of the belly or the back that is nearest to it.
    shares = (
        np.array([1, 1, 1, 1, 2, 2, 2, 2, 2, 2]) / 8 * sides[0] * sides[1] / (math.pi * foot**2)
    )
    balls += [
        Ball(TRUNK, point, rounding, share) for point, share in zip(points, shares, strict=True)
    ]
    for i, j in ((i, i + bit) for i in range(8) for bit in (1, 2, 4) if not i & bit):
        bars.append(Bar(TRUNK, points[i], points[j], rounding, (count + i, count + j)))
    return balls, bars
