"""The share of a motor's torque that its gear loses, learned from the legs on the ground.

A torque read from current is too high while a joint drives its load, and too low while it yields.
The feet's summed load shows that, against what the whole robot's motion takes:

    Σ load = scale·needed + skew·d(needed)/dt − loss·Σ (load per torque)·|torque|·sign q̇

The scale is an unknown mass or torque constant, and the skew the IMU's lateness.
"""

from sbip.estimation.records import Contacts, DriveModel, GearFit, Legs, Reading
from sbip.robot.body import Body
from sbip_kernels.compiled import kernel
from sbip_kernels.vectors import blend, clip, dot, row, triple

_SMOOTHING = 0.015  # s, twice over
_DOUBTS = 0.3, 0.01, 0.1  # of the scale, the skew in s, and the loss, before any evidence
_FORGETTING = 100.0  # s in which those return
_NOISE, _NOISE_MEMORY = 0.1, 0.1  # of the weight, and s
_MOST_LOSS = 0.35


@kernel
def learn_gears(
    body: Body, reading: Reading, legs: Legs, contacts: Contacts, drives: DriveModel, fit: GearFit
) -> None:
    dt, lost, load = reading.dt, 0.0, 0.0
    for leg in range(4):
        load += contacts.raw_force[leg, 2]
        for n in range(3):
            lost += legs.inverse[leg, n, 2] * drives.rubbing[leg, n]
    first = reading.ticks == 1
    gain, before = 1.0 if first else blend(dt, _SMOOTHING), fit.smooth[1, 0]
    for i, value in enumerate((legs.force[2], lost, load - fit.loss * lost)):
        fit.smooth[0, i] += gain * (value / body.weight - fit.smooth[0, i])
        fit.smooth[1, i] += gain * (fit.smooth[0, i] - fit.smooth[1, i])
        if fit.covariance[i, i] < _DOUBTS[i] ** 2:
            fit.covariance[i, i] += _DOUBTS[i] ** 2 * (1.0 if first else dt / _FORGETTING)
    if first or not reading.has_torque:
        return

    needed = fit.smooth[1, 0]
    effects = needed, (needed - before) / dt, -fit.smooth[1, 1]
    miss = fit.smooth[1, 2] - needed - dot(triple(fit.mean), effects)
    covariance = fit.covariance
    gains = (
        dot(row(covariance, 0), effects),
        dot(row(covariance, 1), effects),
        dot(row(covariance, 2), effects),
    )
    # A hand or a trunk on the ground leaves a large miss, which counts for little.
    scale = 1 / (dot(gains, effects) + (_NOISE**2 + miss * miss) * _NOISE_MEMORY / dt)
    for i in range(3):
        fit.mean[i] += gains[i] * scale * miss
        for j in range(3):
            covariance[i, j] -= gains[i] * gains[j] * scale
    fit.loss = clip(fit.mean[2], 0.0, _MOST_LOSS)
