"""Loads that the model lacks: what the feet leave unexplained of the whole robot's momentum."""

import math
from enum import IntEnum

from sbip.core.signals import GRAVITY
from sbip.estimation.records import Contacts, Estimate, Expectation, Legs, Payload, Reading
from sbip.robot.body import Body
from sbip.robot.envelope import TIPPED_DEG
from sbip_kernels.compiled import kernel
from sbip_kernels.vectors import blend, clip, cross, flat, minus, row, shorten, store, triple

_QUICKEST, _STEADIEST = 0.5, 4.0  # time scales: weight is learned at once, and then held
_MOST_PULL = 0.4  # of the weight: what feet hold on usual ground, with some grip left to walk
_MOST_MOMENT = 0.5  # of weight × height, that one sample counts for
_HEAVIEST, _LIGHTEST = 1.5, -0.3  # of the weight
_LIFTED, _SET_DOWN = 0.75, 0.55  # the share of the weight that something else bears
_STANDING_FILTER, _WALKING_FILTER = 0.08, 1.0  # of that share, in time scales
_TIPPED = math.cos(math.radians(TIPPED_DEG))


class Footing(IntEnum):
    ON_FEET = 0
    CARRIED = 1
    TIPPED = 2


@kernel
def estimate_payload(
    body: Body,
    reading: Reading,
    legs: Legs,
    expectation: Expectation,
    contacts: Contacts,
    estimate: Estimate,
    payload: Payload,
) -> int:
    """Returns the robot's `Footing`."""
    payload.mass = body.mass - payload.force[2] / GRAVITY
    if reading.rotation[2, 2] < _TIPPED:
        return Footing.TIPPED.value
    if reading.ticks == 1:
        return Footing.ON_FEET.value
    force, moment = triple(legs.force), triple(legs.moment)
    for leg in range(4):
        foot = row(contacts.raw_force, leg)
        if not contacts.touching[leg]:  # no plan has the drag on a swing in it
            foot = 0.0, 0.0, foot[2]
        force, moment = minus(force, foot), minus(moment, cross(row(legs.foot, leg), foot))
    store(payload.unexplained_force, force)
    store(payload.unexplained_moment, moment)

    dt, weight = reading.dt, body.weight
    memory = _WALKING_FILTER if expectation.stepping else _STANDING_FILTER
    payload.borne += blend(dt, memory * body.time_scale) * (
        clip(force[2] / weight, -2.0, 2.0) - payload.borne
    )
    payload.carried = payload.borne > (_SET_DOWN if payload.carried else _LIFTED)
    if payload.carried:
        payload.age = 0.0
        payload.heading_force.fill(0.0)
        return Footing.CARRIED.value

    payload.age += dt
    quick = blend(
        dt, clip(payload.age / 2, _QUICKEST * body.time_scale, _STEADIEST * body.time_scale)
    )
    slow, to_heading = blend(dt, _STEADIEST * body.time_scale), estimate.heading.conjugate()
    sideways, tipping = flat(force) * to_heading, flat(moment) * to_heading
    forces, moments = payload.heading_force, payload.heading_moment
    # Leaning harder than the feet can hold gains nothing, and against a wall it would wind up.
    pull = flat(triple(forces))
    pull += slow * shorten(sideways - pull, _MOST_PULL * weight)
    pull = shorten(pull, _MOST_PULL * weight)
    forces[0], forces[1] = pull.real, pull.imag
    forces[2] += quick * clip(force[2] - forces[2], -weight, weight)
    forces[2] = clip(forces[2], -_HEAVIEST * weight, -_LIGHTEST * weight)
    most = _MOST_MOMENT * weight * body.height
    for axis, value in enumerate((tipping.real, tipping.imag, moment[2])):
        moments[axis] += (quick if axis < 2 else slow) * clip(value - moments[axis], -most, most)

    sideways, tipping = (
        flat(triple(forces)) * estimate.heading,
        flat(triple(moments)) * estimate.heading,
    )
    store(payload.force, (sideways.real, sideways.imag, forces[2]))
    store(payload.moment, (tipping.real, tipping.imag, moments[2]))
    return Footing.ON_FEET.value
