"""The one owner of contact: each foot's force, and whether it touches, slips or is blocked.

Whether it touches is a sum of log-odds: from its force, measured against its planned load and
the doubt in that force; from the gait's phase; and from its height above the expected surface.
"""

import math

from sbip.core.signals import GRAVITY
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
    minus,
    moved,
    norm,
    rotate,
    row,
    set_row,
    times,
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
_DOUBTS = 1.2  # standard deviations that a blocking force must stand out by
_HELD_BACK = 0.4  # of its planned speed: a foot that goes faster is not blocked
_GRIPPIEST = 1.5  # friction: a foot that is held back by less is on top of the ground
_STOPPED = 0.4  # of the pace: a foot's speed that is a unit of log-odds against its landing
_SLIPPING = 0.15  # of the pace
_SOIL_DRAG, _SOIL_SLIP = 2.0, 0.5  # more of each, per unit of a print's depth over the height
_SPRING_SLIP = 1.5  # per unit of sinkage ratio: such ground may give sideways too
_KNEE_DEEP = 0.45  # the sinkage ratio at which a dragging knee resists as much as an obstacle
BACKLASH = 0.015  # rad, which the foot has at the leg's length
FLEX_DOUBT = 0.5  # of the leg's give
_AT_STOP, _NEAR_STOP = 0.01, 0.07  # rad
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
        _find_flex(leg, body, reading, legs, drives, contacts)
        if reading.ticks == 1:
            contacts.load[leg] = contacts.force[leg, 2]
            contacts.touching[leg], contacts.age[leg] = True, _STANDING
            continue
        normal, force = triple(terrain.normal), row(contacts.force, leg)
        contacts.load[leg] = dot(force, normal)
        contacts.since_stop[leg] += reading.dt
        room = 0.0
        for n in range(3):
            joint = body.leg_joints[leg, n]
            angle = reading.q[7 + joint]
            room = min(body.upper_stop[joint] - angle, angle - body.lower_stop[joint])
            # What a stop does to a joint reads as a force at the foot, until the filter forgets it.
            contacts.since_stop[leg] *= room >= _AT_STOP
        reach = norm(minus(row(legs.foot, leg), rotate(reading.rotation, row(body.hip, leg))))
        # An encoder's offset hides where the knee's stop is, so a landing must bend it to count.
        straight = room < _NEAR_STOP and reach > body.longest_leg
        if straight and room < _AT_STOP:
            contacts.load[leg] = 0.0  # it is the stop that holds the knee
        _weigh_sensor(leg, body, reading, contacts)

        above = estimate.foot[leg, 2] - expected_surface(
            terrain, leg, flat(row(estimate.foot, leg))
        )
        spread = _FORCE_SPREAD * tuning.touch_force + contacts.doubt[leg] / 2
        # Once it has landed, its load must be nearer to the plan's than to none. Or the phase
        # would keep a long leg, whose load is doubtful, standing on air or on a grazing shin.
        has_landed = contacts.touching[leg] != 0 or contacts.unfelt[leg] > 0
        least = max(tuning.touch_force, has_landed * expectation.load[leg] / 2)
        odds = (contacts.load[leg] - least) / spread
        odds += _PHASE_ODDS * expectation.contact[leg]
        odds -= clip(above / (_HEIGHT_SPREAD * body.height + terrain.roughness), 0.0, _HEIGHT_ODDS)
        motion = add(triple(estimate.velocity), row(legs.foot_velocity, leg))
        if not contacts.touching[leg] and expectation.contact[leg] < 1:  # ground stops a foot
            odds -= dot(motion, motion) / (_STOPPED * body.pace) ** 2
        contacts.age[leg] += reading.dt
        was_touching = contacts.touching[leg]
        if was_touching:
            contacts.unfelt[leg] = contacts.unfelt[leg] + reading.dt if odds < _LEAVES else 0.0
            patience = (_PATIENCE * body.time_scale + drives.delay) * expectation.contact[leg]
            contacts.touching[leg] = contacts.unfelt[leg] <= max(patience, 0.0)
        else:  # a riser pushes sideways, and is nothing to stand on
            upward = expectation.contact[leg] >= 1 or force[2] > length(flat(force))
            contacts.touching[leg] = odds > _LANDS and upward and not straight
            contacts.unfelt[leg] *= expectation.contact[leg] >= 1 and not contacts.touching[leg]
        if contacts.touching[leg] != was_touching:
            contacts.age[leg] = 0.0

        against = -inner(flat(force), expectation.way[leg])
        soil = terrain.cover[leg] / body.height
        give = terrain.elastic[leg] * body.weight / (2 * body.height)
        blocking = tuning.block_force * (1 + _SOIL_DRAG * soil + (give / _KNEE_DEEP) ** 4)
        contacts.blocked[leg] = against > blocking + _DOUBTS * contacts.doubt[leg]
        contacts.blocked[leg] &= (
            inner(flat(motion), expectation.way[leg]) < _HELD_BACK * expectation.speed[leg]
        )
        contacts.blocked[leg] &= against > _GRIPPIEST * force[2]  # or it has only landed
        contacts.blocked[leg] &= contacts.since_stop[leg] > 3 * tuning.force_filter
        _watch_slide(leg, body, tuning, reading, legs, estimate, terrain, contacts)


@kernel
def _watch_slide(
    leg: int,
    body: Body,
    tuning: Tuning,
    reading: Reading,
    legs: Legs,
    estimate: Estimate,
    terrain: Terrain,
    contacts: Contacts,
) -> None:
    """A foot slips once it has gone fast for further than its leg's play and flex explain."""
    dt, normal, flex_rate = reading.dt, triple(terrain.normal), row(contacts.flex_rate, leg)
    gained = times(dt, minus(triple(reading.specific_force), (0.0, 0.0, GRAVITY)))
    before = minus(row(contacts.smooth_motion, leg), gained)
    now = contact_velocity(legs, leg, normal, body.foot_radius)
    smooth = moved(
        before, minus(now, before), 1.0 if reading.ticks == 2 else blend(dt, tuning.force_filter)
    )
    set_row(contacts.smooth_motion, leg, smooth)

    velocity = add(add(triple(estimate.velocity), smooth), flex_rate)
    slide = moved(row(contacts.slide, leg), moved(velocity, normal, -dot(velocity, normal)), dt)
    soil = terrain.cover[leg] / body.height
    give = terrain.elastic[leg] * body.weight / (2 * body.height)
    usual = (_SLIPPING + _SOIL_SLIP * soil + _SPRING_SLIP * give) * body.pace
    play = BACKLASH * body.height + FLEX_DOUBT * norm(row(contacts.flex, leg))
    distance = clip(norm(slide) - usual * dt, 0.0, play + usual * dt)
    distance *= contacts.touching[leg] and contacts.age[leg] > tuning.odometry_delay
    set_row(contacts.slide, leg, times(distance / (norm(slide) + 1e-12), slide))
    contacts.slipping[leg] = distance > play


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
def _find_flex(
    leg: int, body: Body, reading: Reading, legs: Legs, drives: DriveModel, contacts: Contacts
) -> None:
    """The encoders are on the motors, so they take a leg's own give for the ground's."""
    flex, raw = (0.0, 0.0, 0.0), 0.0
    for n in range(3 * reading.has_torque):
        per_torque = times(body.compliance[body.leg_joints[leg, n]], row(legs.lever, 3 * leg + n))
        flex = moved(flex, per_torque, drives.contact_torque[leg, n])
        raw += per_torque[2] * drives.raw_contact_torque[leg, n]
    rate = (reading.ticks > 1) / reading.dt
    set_row(contacts.flex_rate, leg, times(rate, minus(flex, row(contacts.flex, leg))))
    set_row(contacts.flex, leg, flex)
    contacts.raw_flex_rate[leg], contacts.raw_flex[leg] = rate * (raw - contacts.raw_flex[leg]), raw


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
