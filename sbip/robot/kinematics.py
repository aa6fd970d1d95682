"""One leg's forward and inverse kinematics, in the base's frame."""

import math

from sbip.robot.body import Body, Links
from sbip_kernels.compiled import kernel
from sbip_kernels.structs import Array
from sbip_kernels.vectors import Triple, add, clip, cross, dot, minus, moved, row, times

Frame = tuple[Triple, Triple, Triple]
"""A link's x, y and z axes; or a Jacobian's columns."""

_DAMPING = 0.01  # of the height: keeps a step finite where a leg is singular
_AT_END = 0.2  # of its bounds: a knee held to less is at the end of its range, not of its speed
_LARGEST_STEP = 0.4  # rad


@kernel
def of_leg(values: Array, first: int, leg: int, body: Body) -> Triple:
    """A leg's three entries of a vector whose joints start at `first`."""
    joints = body.leg_joints
    return (
        values[first + joints[leg, 0]],
        values[first + joints[leg, 1]],
        values[first + joints[leg, 2]],
    )


@kernel
def combine(frame: Frame, weights: Triple) -> Triple:
    return moved(moved(times(weights[0], frame[0]), frame[1], weights[1]), frame[2], weights[2])


@kernel
def turn_link(links: Links, link: int, parent: Frame, angle: float) -> Frame:
    x, y = (
        combine(parent, row(links.axes, 3 * link)),
        combine(parent, row(links.axes, 3 * link + 1)),
    )
    cos, sin = math.cos(angle), math.sin(angle)
    return moved(times(cos, x), y, sin), moved(times(cos, y), x, -sin), cross(x, y)


@kernel
def place_leg(links: Links, leg: int, angles: Triple) -> tuple[Triple, Frame, Frame]:
    """The foot's centre, its Jacobian, and the joints' axes."""
    link = 1 + 3 * leg
    hip = turn_link(links, link, ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)), angles[0])
    thigh = turn_link(links, link + 1, hip, angles[1])
    shank = turn_link(links, link + 2, thigh, angles[2])
    from_knee = combine(shank, row(links.foot, leg))
    from_thigh = add(from_knee, combine(thigh, row(links.origin, link + 2)))
    from_hip = add(from_thigh, combine(hip, row(links.origin, link + 1)))
    jacobian = cross(hip[2], from_hip), cross(thigh[2], from_thigh), cross(shank[2], from_knee)
    return add(row(links.origin, link), from_hip), jacobian, (hip[2], thigh[2], shank[2])


@kernel
def foot_drift(jacobian: Frame, axes: Frame, speeds: Triple) -> Triple:
    """A foot's acceleration while its joints keep these speeds."""
    drift = spin = (0.0, 0.0, 0.0)
    for n in range(3):
        own = times(speeds[n], axes[n])
        drift = add(drift, cross(moved(own, spin, 2.0), times(speeds[n], jacobian[n])))
        spin = add(spin, own)
    return drift


@kernel
def joints_for(jacobian: Frame, motion: Triple, body: Body) -> Triple:
    """The joints' motion that best gives the foot's. A joint whose column is zero is left out."""
    a, b, c = jacobian
    damping = (_DAMPING * body.height) ** 2
    x = dot(a, a) + damping, dot(a, b), dot(a, c)
    y = dot(a, b), dot(b, b) + damping, dot(b, c)
    z = dot(a, c), dot(b, c), dot(c, c) + damping
    adjugate = cross(y, z), cross(z, x), cross(x, y)
    return times(
        1 / dot(x, adjugate[0]), combine(adjugate, (dot(a, motion), dot(b, motion), dot(c, motion)))
    )


@kernel
def follow(jacobian: Frame, motion: Triple, lowest: Triple, highest: Triple, body: Body) -> Triple:
    """The same within bounds. What the knee cannot do, the hip does as far as it can."""
    joints = joints_for(jacobian, motion, body)
    knee = clip(joints[2], lowest[2], highest[2])
    if knee != joints[2] and abs(knee) < _AT_END * (highest[2] - lowest[2]):
        rest = moved(motion, jacobian[2], -knee)
        joints = joints_for((jacobian[0], jacobian[1], (0.0, 0.0, 0.0)), rest, body)
    return clip(joints[0], lowest[0], highest[0]), clip(joints[1], lowest[1], highest[1]), knee


@kernel
def step_towards(
    leg: int, foot: Triple, angles: Triple, lowest: Triple, highest: Triple, body: Body
) -> Triple:
    """One Newton step towards the angles that put the foot there, or as near as they can."""
    now, jacobian, _ = place_leg(body.links, leg, angles)
    step = follow(jacobian, minus(foot, now), minus(lowest, angles), minus(highest, angles), body)
    largest = max(abs(step[0]), abs(step[1]), abs(step[2]), _LARGEST_STEP)
    return moved(angles, step, _LARGEST_STEP / largest)
