"""The one owner of contact: each foot's force, and whether it touches, slips or is blocked.

Whether it touches is a sum of log-odds: from its force, measured against the doubt in that force;
from the gait's phase; and from its height above the expected surface.
"""

import math

from sbip.core.tuning import Tuning
from sbip.estimation.legs import contact_velocity
from sbip.estimation.records import (
    Contacts,
    DriveModel,
    Estimate,
    Expectation,
    Legs,
    Reading,
    Terrain,
)
from sbip.estimation.terrain import expected_surface
from sbip.robot.body import Body
from sbip_kernels.compiled import kernel
from sbip_kernels.vectors import (
    add,
    blend,
    clip,
    dot,
    flat,
    inner,
    length,
    moved,
    norm,
    row,
    set_row,
    triple,
)

_MOST_FORCE = 5.0  # of the weight, as are the next two
_SENSOR_TOLERANCE, _WORST_SENSOR = 0.03, 0.3
_SENSOR_MEMORY = 5.0  # time scales
_FORCE_SPREAD = 0.35  # of the touch force: a unit of log-odds, with no doubt
_PHASE_ODDS = 1.5
_HEIGHT_ODDS, _HEIGHT_SPREAD = 1.5, 0.05  # the most, and the share of the height for one unit
_LANDS, _LEAVES = 1.0, -0.5  # log-odds
_PATIENCE = 0.16  # time scales for which a foot that should be down may go unfelt
_DOUBTS = 2.5  # standard deviations that a blocking force must stand out by
_SLIPPING = 0.15  # of the pace
_SOIL_DRAG, _SOIL_SLIP = 2.0, 0.5  # more of each, per unit of a print's depth over the height
_SPRING_SLIP = 1.5  # per unit of sinkage ratio: such ground may give sideways too
_KNEE_DEEP = 0.45  # the sinkage ratio at which a dragging knee resists as much as an obstacle
_AT_STOP = 0.01  # rad
_STANDING = 1e3  # s: the age of a contact that was there from the start


@kernel
def sense_contacts(
    body: Body,
    tuning: Tuning,
    reading: Reading,
    legs: Legs,
    drives: DriveModel,
    expectation: Expectation,
    estimate: Estimate,
    terrain: Terrain,
    contacts: Contacts,
) -> None:
    for leg in range(4):
        _find_force(leg, body, legs, drives, contacts)
        if reading.ticks == 1:
            contacts.load[leg] = contacts.force[leg, 2]
            contacts.touching[leg], contacts.age[leg] = True, _STANDING
            continue
        normal, force = triple(terrain.normal), row(contacts.force, leg)
        contacts.load[leg] = dot(force, normal)
        at_stop = False
        for n in range(3):
            joint = body.leg_joints[leg, n]
            angle = reading.q[7 + joint]
            at_stop |= (
                min(body.upper_stop[joint] - angle, angle - body.lower_stop[joint]) < _AT_STOP
            )
        # What a stop does to a joint reads as a force at the foot, until the filter forgets it.
        contacts.since_stop[leg] = 0.0 if at_stop else contacts.since_stop[leg] + reading.dt
        if at_stop and norm(row(legs.foot, leg)) > body.height:
            contacts.load[leg] = 0.0  # it is the stop that holds the knee
        _weigh_sensor(leg, body, reading, contacts)

        above = estimate.foot[leg, 2] - expected_surface(
            terrain, leg, flat(row(estimate.foot, leg))
        )
        spread = _FORCE_SPREAD * tuning.touch_force + contacts.doubt[leg] / 2
        odds = (contacts.load[leg] - tuning.touch_force) / spread
        odds += _PHASE_ODDS * expectation.contact[leg]
        odds -= clip(above / (_HEIGHT_SPREAD * body.height + terrain.roughness), 0.0, _HEIGHT_ODDS)
        contacts.age[leg] += reading.dt
        was_touching = contacts.touching[leg]
        if was_touching:
            contacts.unfelt[leg] = contacts.unfelt[leg] + reading.dt if odds < _LEAVES else 0.0
            patience = (_PATIENCE * body.time_scale + drives.delay) * expectation.contact[leg]
            contacts.touching[leg] = contacts.unfelt[leg] <= max(patience, 0.0)
        else:  # a riser pushes sideways, and is nothing to stand on
            upward = expectation.contact[leg] >= 1 or force[2] > length(flat(force))
            contacts.touching[leg], contacts.unfelt[leg] = odds > _LANDS and upward, 0.0
        if contacts.touching[leg] != was_touching:
            contacts.age[leg] = 0.0

        against = -inner(flat(force), expectation.way[leg])
        soil = terrain.cover[leg] / body.height
        give = terrain.elastic[leg] * body.weight / (2 * body.height)
        blocking = tuning.block_force * (1 + _SOIL_DRAG * soil + (give / _KNEE_DEEP) ** 4)
        contacts.blocked[leg] = against > blocking + _DOUBTS * contacts.doubt[leg]
        contacts.blocked[leg] &= contacts.since_stop[leg] > 3 * tuning.force_filter
        velocity = add(
            triple(estimate.velocity), contact_velocity(legs, leg, normal, body.foot_radius)
        )
        sliding = norm(moved(velocity, normal, -dot(velocity, normal)))
        settled = contacts.touching[leg] and contacts.age[leg] > tuning.odometry_delay
        slip = _SLIPPING + _SOIL_SLIP * soil + _SPRING_SLIP * give
        contacts.slipping[leg] = settled and sliding > slip * body.pace


@kernel
def _find_force(leg: int, body: Body, legs: Legs, drives: DriveModel, contacts: Contacts) -> None:
    force = raw = (0.0, 0.0, 0.0)
    variance = 0.0
    for n in range(3):
        per_torque = legs.inverse[leg, n, 0], legs.inverse[leg, n, 1], legs.inverse[leg, n, 2]
        force = moved(force, per_torque, drives.contact_torque[leg, n])
        raw = moved(raw, per_torque, drives.raw_contact_torque[leg, n])
        variance += dot(per_torque, per_torque) * drives.doubt[leg, n] ** 2
    most = _MOST_FORCE * body.weight
    set_row(contacts.force, leg, force)
    set_row(contacts.raw_force, leg, raw)
    for axis in range(3):
        contacts.force[leg, axis] = clip(contacts.force[leg, axis], -most, most)
        contacts.raw_force[leg, axis] = clip(contacts.raw_force[leg, axis], -most, most)
    contacts.doubt[leg] = math.sqrt(variance / 2)  # along one direction, of the leg's two main ones


@kernel
def _weigh_sensor(leg: int, body: Body, reading: Reading, contacts: Contacts) -> None:
    """A foot's own sensor counts only while it agrees with the joint torques."""
    tolerance = _SENSOR_TOLERANCE * body.weight
    error = reading.foot_forces[leg] - contacts.load[leg]
    worst = _WORST_SENSOR * body.weight
    size = abs(error) if abs(error) < worst else worst  # NaN too
    forgetting = blend(reading.dt, _SENSOR_MEMORY * body.time_scale)
    contacts.sensor_error[leg] += forgetting * (size - contacts.sensor_error[leg])
    if max(size, contacts.sensor_error[leg]) < tolerance:
        contacts.load[leg] += error / 2
