"""The state as it will be when the coming command acts: after the delay, and half a tick more."""

import math

from sbip.core.signals import GRAVITY
from sbip.estimation.history import sent_at
from sbip.estimation.records import (
    Ahead,
    Commands,
    DriveModel,
    Estimate,
    Expectation,
    Payload,
    Prediction,
    Reading,
    Terrain,
)
from sbip.robot.body import Body
from sbip_kernels.compiled import kernel
from sbip_kernels.vectors import (
    Triple,
    add,
    blend,
    copy,
    cross,
    direction,
    dot,
    moved,
    rotate,
    row,
    set_row,
    store,
    times,
    triple,
)
from wbc.records import Dynamics

_RINGING = 0.008  # s: an IMU's mount rings more quickly, and feedback on that would feed it
LEAST_LAG = 0.1  # time scales: the ground's law is followed no faster than this


@kernel
def predict(
    body: Body,
    reading: Reading,
    commands: Commands,
    drives: DriveModel,
    estimate: Estimate,
    terrain: Terrain,
    expectation: Expectation,
    prediction: Prediction,
) -> None:
    """The commands still on their way are taken to do what they were planned to."""
    q, v, lead = prediction.q, prediction.v, drives.delay + body.period / 2
    older, newer, fraction = sent_at(commands, reading.time - reading.dt - drives.delay)
    for i in range(18):
        arrived = (1 - fraction) * commands.changes[older, i] + fraction * commands.changes[
            newer, i
        ]
        v[i] = (
            commands.planned_change[i] - arrived + (estimate.velocity[i] if i < 3 else reading.v[i])
        )
    gain = 1.0 if reading.ticks == 1 or reading.has_base else blend(reading.dt, _RINGING)
    for axis in range(3):
        prediction.spin[axis] += gain * (v[3 + axis] - prediction.spin[axis])
        v[3 + axis] = prediction.spin[axis]
        prediction.position[axis] = (
            estimate.position[axis] + lead * (estimate.velocity[axis] + v[axis]) / 2
        )
        prediction.velocity[axis], v[axis] = v[axis], 0.0
    for joint in range(12):
        q[7 + joint] = reading.q[7 + joint] + lead * (reading.v[6 + joint] + v[6 + joint]) / 2
    for leg in range(4 * reading.has_torque):  # the links are not quite where the motors are
        for n in range(3):
            joint = body.leg_joints[leg, n]
            q[7 + joint] += body.compliance[joint] * drives.contact_torque[leg, n]
    turn = reading.v[3] + v[3], reading.v[4] + v[4], reading.v[5] + v[5]
    _turn(times(lead / 4, turn), reading, prediction)

    for leg in range(4):
        lag = max(terrain.lag[leg], LEAST_LAG * body.time_scale)
        load = body.weight / 4 if reading.ticks == 1 else expectation.load[leg]
        peak = prediction.peak_load[leg] = max(prediction.peak_load[leg], load) * (load > 0)
        gap = terrain.elastic[leg] * (load - peak) + terrain.compliance[leg] * peak
        gap -= prediction.sinkage[leg]
        change = gap if reading.ticks == 1 or load == 0 else blend(reading.dt, lag) * gap
        prediction.sinkage[leg] += change
        prediction.sinkage_rate[leg] = (gap - change) / lag


@kernel
def _turn(half: Triple, reading: Reading, prediction: Prediction) -> None:
    """The attitude after a small turn, of which this is half, in the base's axes."""
    axis, scalar = (reading.q[3], reading.q[4], reading.q[5]), reading.q[6]
    scale = 1 / math.sqrt(1 + dot(half, half))
    turned = times(scale, add(moved(axis, half, scalar), cross(axis, half)))
    prediction.q[3], prediction.q[4], prediction.q[5] = turned
    prediction.q[6] = scale * (scalar - dot(axis, half))


@kernel
def locate(
    body: Body,
    reading: Reading,
    payload: Payload,
    prediction: Prediction,
    dynamics: Dynamics,
    ahead: Ahead,
) -> None:
    """Carry the feet and the centre of mass from the base's origin into the world."""
    position, velocity = triple(prediction.position), triple(prediction.velocity)
    rotation, own = dynamics.rotation, body.mass / payload.mass
    ahead.time += reading.dt
    ahead.dt, ahead.mass = reading.dt, payload.mass
    ahead.heading = direction(complex(rotation[0, 0], rotation[1, 0]))
    store(ahead.position, position)
    store(ahead.velocity, velocity)
    store(ahead.spin, rotate(rotation, (dynamics.v[3], dynamics.v[4], dynamics.v[5])))
    offset = times(1 / (payload.mass * GRAVITY), (payload.moment[1], -payload.moment[0], 0.0))
    store(ahead.com, add(moved(position, triple(dynamics.com), own), offset))
    store(ahead.com_velocity, moved(velocity, triple(dynamics.com_velocity), own))
    store(ahead.angular_momentum, triple(dynamics.angular_momentum))
    store(ahead.outside_force, triple(payload.force))
    store(ahead.outside_moment, triple(payload.moment))
    copy(ahead.sinkage, prediction.sinkage)
    copy(ahead.peak_load, prediction.peak_load)
    copy(ahead.sinkage_rate, prediction.sinkage_rate)
    for leg in range(4):
        set_row(ahead.hip, leg, add(position, rotate(rotation, row(body.hip, leg))))
        set_row(ahead.foot, leg, add(position, row(dynamics.foot_position, leg)))
        ahead.foot[leg, 2] -= body.foot_radius
        set_row(ahead.foot_velocity, leg, add(velocity, row(dynamics.foot_velocity, leg)))
