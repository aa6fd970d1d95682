"""The zeros of the legs' first encoders, learned from the balance of the whole robot.

A wrong zero turns a leg's force sideways, and its foot by centimetres. Odometry does not show that,
as the foot stays as far out all through its stance. But the feet's forces then fail to add up:

    unexplained force and moment = Σ zero·∂(a foot's force and moment)/∂angle

Each pair of feet in a trot gives a side force and a yaw moment, which makes four equations.
"""

from sbip.estimation.odometry import ZERO_DOUBT, ZERO_MEMORY
from sbip.estimation.records import Abduction, Contacts, Expectation, Legs, Payload, Reading
from sbip.robot.body import STOP_MARGIN, Body
from sbip_kernels.compiled import kernel
from sbip_kernels.vectors import clip, cross, direction, flat, inner, rotate, row, triple

_SPAN = 0.25  # time scales that are averaged: the jolt of a landing is then within one sample
_NOISE = 0.03  # of the weight, or that times the height, in such a sample
_DOUBTS = 3.0  # standard deviations: a larger miss is a push, or a shin on the ground


@kernel
def learn_abduction(
    body: Body,
    reading: Reading,
    legs: Legs,
    expectation: Expectation,
    contacts: Contacts,
    payload: Payload,
    fit: Abduction,
) -> None:
    """While it steps: at rest, the joints' friction holds any side force between the feet."""
    if reading.has_base or not (expectation.stepping and reading.has_torque):
        return
    left = 1j * direction(complex(reading.rotation[0, 0], reading.rotation[1, 0]))
    share = reading.dt / (_SPAN * body.time_scale * body.weight)
    fit.miss[0] += share * inner(flat(triple(payload.unexplained_force)), left)
    fit.miss[1] += share * payload.unexplained_moment[2] / body.height
    for leg in range(4):
        if contacts.touching[leg]:
            axis = rotate(reading.rotation, row(body.links.axes, 3 * (1 + 3 * leg) + 2))
            force, lever = row(contacts.raw_force, leg), row(legs.lever, 3 * leg)
            turned = cross(force, axis)
            moment = cross(row(legs.foot, leg), turned)[2] - cross(lever, force)[2]
            fit.effect[0, leg] += share * inner(flat(turned), left)
            fit.effect[1, leg] += share * moment / body.height
    fit.span += reading.dt
    if fit.span >= _SPAN * body.time_scale:
        _correct(fit)


@kernel
def _correct(fit: Abduction) -> None:
    """A Kalman filter's update by each of the two equations."""
    for equation in range(2):
        variance, miss = _NOISE**2, fit.miss[equation]
        for i in range(4):
            fit.gain[i] = ZERO_DOUBT**2 * fit.effect[equation, i]
            for j in range(4):
                fit.gain[i] -= fit.known[i, j] * fit.effect[equation, j]
            variance += fit.gain[i] * fit.effect[equation, i]
        weight = (miss * miss < _DOUBTS**2 * variance) / variance
        for i in range(4):
            step = weight * miss * fit.gain[i]
            fit.zeros[i] = clip(fit.zeros[i] + step, -STOP_MARGIN, STOP_MARGIN)
            fit.miss[1] -= step * fit.effect[1, i]
            for j in range(4):
                fit.known[i, j] *= 1 - fit.span / (2 * ZERO_MEMORY)
                fit.known[i, j] += weight * fit.gain[i] * fit.gain[j]
    fit.span = 0.0
    fit.miss.fill(0.0)
    fit.effect.fill(0.0)
