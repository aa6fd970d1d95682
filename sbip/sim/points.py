"""Points fixed to the robot's trunk and legs: their motion, and rows for forces on them."""

from sbip.core.signals import Array
from sbip.sim.rows import DOFS, find_response
from sbip_kernels.compiled import Record, kernel
from sbip_kernels.vectors import Triple, cross, dot, moved, triple


@kernel
def base_axis(body: Record, axis: int) -> Triple:
    return body.rotation[0, axis], body.rotation[1, axis], body.rotation[2, axis]


@kernel
def on_link(body: Record, link: int, local: Array) -> Triple:
    origin, axes = body.link_origins[link + 1], body.link_axes[link + 1]
    return (
        origin[0] + axes[0] * local[0] + axes[1] * local[1] + axes[2] * local[2],
        origin[1] + axes[3] * local[0] + axes[4] * local[1] + axes[5] * local[2],
        origin[2] + axes[6] * local[0] + axes[7] * local[1] + axes[8] * local[2],
    )


@kernel
def point_velocity(body: Record, link: int, point: Triple) -> Triple:
    """Of a point on a link. The legs' links are numbered from 0, hip to shin; the trunk is -1."""
    velocity = triple(body.velocity)
    arm = moved(point, triple(body.position), -1.0)
    for axis in range(3):
        velocity = moved(velocity, cross(base_axis(body, axis), arm), body.velocity[3 + axis])
    for level in range(link % 3 + 1 if link >= 0 else 0):
        joint = body.leg_joints[link // 3, level]
        arm = moved(point, triple(body.anchors[joint]), -1.0)
        velocity = moved(velocity, cross(triple(body.axes[joint]), arm), body.velocity[6 + joint])
    return velocity


@kernel
def aim_row(world: Record, slot: int, link: int, point: Triple, direction: Triple) -> None:
    """Make a slot's force act along `direction` at such a point."""
    body, jacobian = world.body, world.rows.jacobian
    for i in range(6, DOFS):
        jacobian[slot, i] = 0.0
    moment = cross(moved(point, triple(body.position), -1.0), direction)
    for axis in range(3):
        jacobian[slot, axis] = direction[axis]
        jacobian[slot, 3 + axis] = dot(base_axis(body, axis), moment)
    for level in range(link % 3 + 1 if link >= 0 else 0):
        joint = body.leg_joints[link // 3, level]
        moment = cross(moved(point, triple(body.anchors[joint]), -1.0), direction)
        jacobian[slot, 6 + joint] = dot(triple(body.axes[joint]), moment)
    find_response(world.rows, slot)


@kernel
def tangents(normal: Triple) -> tuple[Triple, Triple]:
    """Two that turn smoothly with the normal, and are x and y where that is z."""
    lean = 1 / (1 + normal[2])
    first = 1 - normal[0] * normal[0] * lean, -normal[0] * normal[1] * lean, -normal[0]
    return first, cross(normal, first)


@kernel
def in_contact_axes(direction: Triple, normal: Triple) -> Triple:
    first, second = tangents(normal)
    return dot(direction, normal), dot(direction, first), dot(direction, second)


@kernel
def aim_contact(world: Record, slot: int, link: int, point: Triple, normal: Triple) -> None:
    """Three slots: along the normal, and along its two tangents."""
    first, second = tangents(normal)
    for offset, direction in enumerate((normal, first, second)):
        aim_row(world, slot + offset, link, point, direction)


@kernel
def share_along(start: Triple, span: Triple, point: Triple) -> float:
    """How far along a line segment, from 0 to 1, it comes nearest to a point."""
    return min(max(dot(moved(point, start, -1.0), span) / dot(span, span), 0.0), 1.0)
