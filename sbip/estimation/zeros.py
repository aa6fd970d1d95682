"""The zeros of each leg's first two encoders, from the balance of the whole robot.

A wrong zero turns a leg's force, and moves its foot by centimetres. Odometry does not show the
first joint's, and shows the hip's only on firm ground. But the feet's forces then fail to add up:

    unexplained force and moment = Σ zero·∂(a foot's force and moment)/∂angle

Each pair of feet in a trot gives a forward force, a side force and a yaw moment.
"""

from sbip.estimation.kalman import ZEROS, absorb, clear_row, innovation, predicted_variance, update
from sbip.estimation.records import (
    BaseFilter,
    Contacts,
    Expectation,
    Imbalance,
    Legs,
    Payload,
    Reading,
)
from sbip.robot.body import Body
from sbip_kernels.compiled import kernel
from sbip_kernels.vectors import cross, direction, flat, row, triple

_SPAN = 0.25  # time scales that are averaged: the jolt of a landing is then within one sample
_NOISE = 0.03, 0.03, 0.12  # of the weight: each equation's scatter, the last at a run in sand
_DOUBTS = 3.0  # standard deviations: a larger miss is a push, or a shin on the ground


@kernel
def learn_zeros(
    body: Body,
    reading: Reading,
    legs: Legs,
    expectation: Expectation,
    contacts: Contacts,
    payload: Payload,
    kalman: BaseFilter,
    imbalance: Imbalance,
) -> None:
    """While it steps: at rest, the joints' friction holds any level force between the feet."""
    if reading.has_base or not (expectation.stepping and reading.has_torque):
        return
    nose = direction(complex(reading.rotation[0, 0], reading.rotation[1, 0]))
    share = reading.dt / (_SPAN * body.time_scale * body.weight)
    to_nose, miss, effect = share * nose.conjugate(), imbalance.miss, imbalance.effect
    unexplained = to_nose * flat(triple(payload.unexplained_force))
    miss[0] += unexplained.imag
    miss[1] += share * payload.unexplained_moment[2] / body.height
    miss[2] += (unexplained - to_nose * flat(triple(payload.force))).real
    for leg in range(4):
        force = row(contacts.raw_force, leg)
        for n in range(2 * contacts.touching[leg]):
            turned = cross(force, row(legs.axes, 3 * leg + n))
            moment = cross(row(legs.foot, leg), turned)[2]
            moment -= cross(row(legs.lever, 3 * leg + n), force)[2]
            level, moment = to_nose * flat(turned), share * moment / body.height
            if n == 0:
                effect[0, leg] += level.imag
                effect[1, leg] += moment
            else:  # soil and gears drag on left and right alike, so only their difference tells
                for side, sign in ((leg, 0.5), (leg ^ 1, -0.5)):
                    effect[1, 4 + side] += sign * moment
                    effect[2, 4 + side] += sign * level.real
    imbalance.span += reading.dt
    if imbalance.span >= _SPAN * body.time_scale:
        _correct(imbalance, kalman)


@kernel
def _correct(imbalance: Imbalance, kalman: BaseFilter) -> None:
    for equation, noise in enumerate(_NOISE):
        clear_row(kalman)
        for i in range(8):
            kalman.row[ZEROS + i] = imbalance.effect[equation, i]
        miss = innovation(imbalance.miss[equation], kalman)
        variance = predicted_variance(kalman) + noise**2
        if miss * miss < _DOUBTS**2 * variance:
            update(miss, variance, kalman)
    absorb(kalman)
    imbalance.span = 0.0
    imbalance.miss.fill(0.0)
    imbalance.effect.fill(0.0)
