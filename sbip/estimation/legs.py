"""Each leg's kinematics and inverse dynamics at the measured state, by Newton and Euler.

The IMU gives the base's motion, so the legs do not depend on each other or on any estimate.
"""

from sbip.estimation.records import Legs, Reading
from sbip.robot.body import Body, Links
from sbip.robot.kinematics import Frame, combine, turn_link
from sbip_kernels.compiled import kernel
from sbip_kernels.vectors import (
    Triple,
    add,
    cross,
    dot,
    minus,
    moved,
    rotate,
    row,
    set_row,
    store,
    times,
    triple,
)
from wbc.dynamics import invert_leg


@kernel
def _carried(acceleration: Triple, spin: Triple, spin_rate: Triple, arm: Triple) -> Triple:
    """The acceleration of another point of the same link."""
    return add(add(acceleration, cross(spin_rate, arm)), cross(spin, cross(spin, arm)))


@kernel
def _turning_momentum(links: Links, link: int, frame: Frame, spin: Triple) -> Triple:
    local = dot(frame[0], spin), dot(frame[1], spin), dot(frame[2], spin)
    x, y, z = (
        row(links.inertia, 3 * link),
        row(links.inertia, 3 * link + 1),
        row(links.inertia, 3 * link + 2),
    )
    return combine(frame, (dot(x, local), dot(y, local), dot(z, local)))


@kernel
def _wrench(
    links: Links,
    link: int,
    frame: Frame,
    origin: Triple,
    acceleration: Triple,
    spin: Triple,
    spin_rate: Triple,
) -> tuple[Triple, Triple]:
    """The force that a link's motion takes, and its moment about the base's origin."""
    arm = combine(frame, row(links.centre, link))
    force = times(links.mass[link], _carried(acceleration, spin, spin_rate, arm))
    gyroscopic = cross(spin, _turning_momentum(links, link, frame, spin))
    moment = add(_turning_momentum(links, link, frame, spin_rate), gyroscopic)
    return force, add(moment, cross(add(origin, arm), force))


@kernel
def measure_legs(body: Body, reading: Reading, legs: Legs) -> None:
    rotation, v, last, links = reading.rotation, reading.v, reading.last_v, body.links
    base = (
        rotate(rotation, (1.0, 0.0, 0.0)),
        rotate(rotation, (0.0, 1.0, 0.0)),
        rotate(rotation, (0.0, 0.0, 1.0)),
    )
    base_spin = combine(base, (v[3], v[4], v[5]))
    change = v[3] - last[3], v[4] - last[4], v[5] - last[5]
    base_spin_rate = combine(base, times(1 / reading.dt, change))
    felt, zero = triple(reading.specific_force), (0.0, 0.0, 0.0)
    total_force, total_moment = _wrench(links, 0, base, zero, felt, base_spin, base_spin_rate)

    for leg in range(4):
        frame, origin, velocity, acceleration = base, zero, zero, felt
        spin, spin_rate = base_spin, base_spin_rate
        for n in range(3):
            link, joint = 1 + 3 * leg + n, body.leg_joints[leg, n]
            arm = combine(frame, row(links.origin, link))
            origin, velocity = add(origin, arm), add(velocity, cross(spin, arm))
            acceleration = _carried(acceleration, spin, spin_rate, arm)
            frame = turn_link(links, link, frame, reading.q[7 + joint])
            axis, speed = frame[2], v[6 + joint]
            legs.acceleration[leg, n] = (speed - last[6 + joint]) / reading.dt
            spin_rate = moved(
                moved(spin_rate, axis, legs.acceleration[leg, n]), cross(spin, axis), speed
            )
            spin = moved(spin, axis, speed)

            force, moment = _wrench(links, link, frame, origin, acceleration, spin, spin_rate)
            total_force, total_moment = add(total_force, force), add(total_moment, moment)
            set_row(legs.axes, 3 * leg + n, axis)
            set_row(legs.origins, n, origin)
            legs.torque[leg, n] = 0.0
            for above in range(n + 1):
                about_joint = minus(moment, cross(row(legs.origins, above), force))
                legs.torque[leg, above] += dot(row(legs.axes, 3 * leg + above), about_joint)

        arm = combine(frame, row(links.foot, leg))
        foot = add(origin, arm)
        set_row(legs.foot, leg, foot)
        set_row(legs.shin, leg, times(-1.0, arm))
        set_row(legs.foot_velocity, leg, add(velocity, cross(spin, arm)))
        set_row(legs.foot_spin, leg, spin)
        for n in range(3):
            lever = cross(row(legs.axes, 3 * leg + n), minus(foot, row(legs.origins, n)))
            set_row(legs.lever, 3 * leg + n, lever)
        first, hip, knee = 3 * leg, body.leg_joints[leg, 1], body.leg_joints[leg, 2]
        sweep = times(v[6 + hip], row(legs.lever, first + 1))
        sweep = moved(sweep, row(legs.lever, first + 2), v[6 + knee])
        legs.skew[leg] = cross(row(legs.axes, first + 1), sweep)[2]
        legs.skew[leg] += cross(base_spin, row(legs.lever, first + 1))[2]
        invert_leg(
            row(legs.lever, first),
            row(legs.lever, first + 1),
            row(legs.lever, first + 2),
            legs.inverse,
            leg,
        )
    store(legs.force, total_force)
    store(legs.moment, total_moment)


@kernel
def contact_velocity(legs: Legs, leg: int, normal: Triple, radius: float) -> Triple:
    """Of the point on which a foot rolls, relative to the base's origin."""
    return moved(row(legs.foot_velocity, leg), cross(normal, row(legs.foot_spin, leg)), radius)
