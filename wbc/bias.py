"""The Coriolis, centrifugal and gravity forces, from what Pinocchio's `crba` leaves behind.

`nonLinearEffects` gives the same, but would first place every link a second time.
Twists and wrenches are in world axes, about the world's origin.
"""

from typing import Annotated

from sbip_kernels.compiled import kernel
from sbip_kernels.structs import Array, Integers, Struct, Vector
from sbip_kernels.vectors import Triple, add, cross, dot, moved, row, times, triple
from wbc.records import Dynamics

Screw = tuple[Triple, Triple]
"""The linear part, then the angular."""


class Inertias(Struct):
    """Of the link after each of Pinocchio's joints, in that joint's frame."""

    mass: Annotated[Array, 14]
    centre: Annotated[Array, 14, 3]
    moments: Annotated[Array, 42, 3]  # three rows each, about the centre
    gravity: Vector


@kernel
def fill_bias(
    inertias: Inertias, leg_joints: Integers, placements: Array, jacobian: Array, dynamics: Dynamics
) -> None:
    """Newton and Euler's recursion, with no joint accelerating."""
    zero = (0.0, 0.0, 0.0)
    base = zero, zero
    for j in range(6):
        base = _plus(base, screw(jacobian, j), dynamics.v[j])
    falling = times(-1.0, triple(inertias.gravity)), zero
    total = _wrench(inertias, placements, 1, base, falling)
    for leg in range(4):
        twist, rate = base, falling
        for n in range(3):
            j = 6 + leg_joints[leg, n]
            (lever, axis), (velocity, spin) = screw(jacobian, j), twist
            swept = add(cross(spin, lever), cross(velocity, axis)), cross(spin, axis)
            rate = _plus(rate, swept, dynamics.v[j])
            twist = _plus(twist, (lever, axis), dynamics.v[j])
            wrench = _wrench(inertias, placements, j - 4, twist, rate)
            total, dynamics.bias[j] = _plus(total, wrench, 1.0), 0.0
            for above in range(n + 1):
                j = 6 + leg_joints[leg, above]
                dynamics.bias[j] += _power(screw(jacobian, j), wrench)
    for j in range(6):
        dynamics.bias[j] = _power(screw(jacobian, j), total)


@kernel
def screw(jacobian: Array, j: int) -> Screw:
    return (
        (jacobian[0, j], jacobian[1, j], jacobian[2, j]),
        (jacobian[3, j], jacobian[4, j], jacobian[5, j]),
    )


@kernel
def _plus(first: Screw, second: Screw, scale: float) -> Screw:
    return moved(first[0], second[0], scale), moved(first[1], second[1], scale)


@kernel
def _power(twist: Screw, wrench: Screw) -> float:
    return dot(twist[0], wrench[0]) + dot(twist[1], wrench[1])


@kernel
def _wrench(inertias: Inertias, placements: Array, link: int, twist: Screw, rate: Screw) -> Screw:
    """What a link needs to move so."""
    (velocity, spin), (acceleration, spin_rate), frame = twist, rate, placements[link]
    centre, momentum, moment = row(frame, 3), (0.0, 0.0, 0.0), (0.0, 0.0, 0.0)
    own_spin = dot(row(frame, 0), spin), dot(row(frame, 1), spin), dot(row(frame, 2), spin)
    own_rate = (
        dot(row(frame, 0), spin_rate),
        dot(row(frame, 1), spin_rate),
        dot(row(frame, 2), spin_rate),
    )
    for i in range(3):
        axis, moments = row(frame, i), row(inertias.moments, 3 * link + i)
        centre = moved(centre, axis, inertias.centre[link, i])
        momentum = moved(momentum, axis, dot(moments, own_spin))
        moment = moved(moment, axis, dot(moments, own_rate))
    turning = cross(spin, add(velocity, cross(spin, centre)))
    force = times(inertias.mass[link], add(add(acceleration, cross(spin_rate, centre)), turning))
    return force, add(add(moment, cross(spin, momentum)), cross(centre, force))
