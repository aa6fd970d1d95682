"""The drives' armature, friction and delay, learned by a Kalman filter from the legs in the air.

    delivered torque − the links' inverse dynamics = armature·q̈ + friction·sign q̇ + viscous·q̇ − Jᵀ·f

A free leg has no f, so it shows the three figures; what they leave in any leg is the ground's
doing. The delay is the age of the command that explains the measured torque. With no torque
measured, the delayed command stands in for it, and the delay joins the other unknowns, with how
far the motors weaken at speed.
"""

import math

from sbip.core.tuning import Tuning
from sbip.estimation.history import LONGEST_DELAY, drive_law, sent_at
from sbip.estimation.records import (
    DRIVE_UNKNOWNS,
    Commands,
    DriveModel,
    Expectation,
    GearFit,
    Legs,
    Reading,
)
from sbip.robot.body import Body
from sbip.robot.envelope import available_torque
from sbip_kernels.compiled import kernel
from sbip_kernels.vectors import blend, clip

_DELAY = 9  # its place among the unknowns; the motors' weakening comes after it
_SECANT = 0.004  # s either way, over which the torque's slope with the delay is taken
_STICTION_SPEED = 0.06  # rad per time scale, below which dry friction fades
# Standard deviations of the robot file's errors, in the robot's weight, height and time scale.
# They span the published figures for Go2.
_ARMATURE_DOUBT, _FRICTION_DOUBT, _VISCOUS_DOUBT = 0.006, 0.006, 0.06
_DELAY_DOUBT = 0.015  # s
_FORGETTING = 300.0  # s in which those doubts return
_DELAY_FORGETTING = 30.0
_TORQUE_NOISE = 0.006  # of weight × height
_NOISE_MEMORY = 0.1  # time scales: the misses are not white
_SCATTER_GAIN = 0.02  # for each such memory
_BRUSH = 2.0  # standard deviations: a larger miss does not widen the scatter further
_MODEL_ERROR = 0.15  # the share of a link's own torque that stays in doubt
_JOLT = 0.7  # and of a sudden change of torque
_SATURATED = 0.9  # of the torque limit; and of the speed limit, near which motors weaken:
_WEAKENED = 0.6


@kernel
def friction_sign(speed: float, body: Body) -> float:
    return speed / math.sqrt(speed * speed + (_STICTION_SPEED / body.time_scale) ** 2)


@kernel
def learn_drives(
    body: Body,
    tuning: Tuning,
    reading: Reading,
    legs: Legs,
    commands: Commands,
    expectation: Expectation,
    gears: GearFit,
    drives: DriveModel,
) -> None:
    dt, first, delay = reading.dt, reading.ticks == 1, drives.unknowns[_DELAY]
    if first:
        delay = drives.unknowns[_DELAY] = min(body.delay, LONGEST_DELAY)
    _forget(body, 1e9 if first else dt, drives)
    sooner, later = max(delay - _SECANT, 0.0), delay + _SECANT
    moment = sent_at(commands, reading.time - dt - delay)
    newer = sent_at(commands, reading.time - dt - sooner)
    older = sent_at(commands, reading.time - dt - later)
    smoothing = 1.0 if first else blend(dt, tuning.force_filter)
    noise = _TORQUE_NOISE * body.weight * body.height
    evidence = information = 0.0
    for leg in range(4):
        for n in range(3):
            joint, acceleration = body.leg_joints[leg, n], legs.acceleration[leg, n]
            # Torques are means over the last tick, so take the motion at its middle.
            speed = reading.v[6 + joint] - acceleration * dt / 2
            angle = reading.q[7 + joint] + reading.zeros[joint] - speed * dt / 2
            limit = body.torque_limit[joint]
            due = drive_law(commands, moment, joint, angle, speed)
            slope = drive_law(commands, older, joint, angle, speed)
            slope = (slope - drive_law(commands, newer, joint, angle, speed)) / (later - sooner)
            obeys = abs(due) < _SATURATED * limit
            obeys &= due * speed < 0 or abs(speed) < _WEAKENED * body.speed_limit[joint]
            if reading.has_torque:
                delivered, miss = reading.torque[joint], reading.torque[joint] - due
                weight = obeys / (noise * noise + miss * miss)
                evidence += weight * slope * miss
                information += weight * slope * slope
                slope = lacking = 0.0
            else:
                delivered = clip(due, -limit, limit)
                onward = speed * math.copysign(1.0, due)
                weakest = limit * available_torque(onward / body.speed_limit[joint])
                lacking = delivered - clip(due, -weakest, weakest)

            regressors = acceleration, friction_sign(speed, body), speed, -slope, lacking
            drives.rubbing[leg, n] = abs(delivered) * regressors[1]
            unexplained = delivered - gears.loss * drives.rubbing[leg, n]
            unexplained -= legs.torque[leg, n] + slope * delay
            for i in range(3):
                unexplained -= body.drives[joint, i] * regressors[i]
            drives.unexplained[leg, n] += smoothing * (unexplained - drives.unexplained[leg, n])
            raw, filtered = -unexplained, -drives.unexplained[leg, n]
            for i in range(5):
                smooth = drives.regressors[leg, n, i]
                drives.regressors[leg, n, i] = smooth = smooth + smoothing * (
                    regressors[i] - smooth
                )
                raw += regressors[i] * drives.unknowns[_place(n, i)]
                filtered += smooth * drives.unknowns[_place(n, i)]
            drives.raw_contact_torque[leg, n], drives.contact_torque[leg, n] = raw, filtered
            variance = _find_gain(leg, n, drives)
            error = _MODEL_ERROR * (
                legs.torque[leg, n] + drives.armature[joint] * drives.regressors[leg, n, 0]
            )
            # Backlash, flex and the speed's filter let a change of torque show before its effect.
            change = delivered - drives.smooth_torque[leg, n]
            drives.smooth_torque[leg, n] += smoothing * change
            drives.jolt[leg, n] += smoothing * (abs(change) - drives.jolt[leg, n])
            jolt = _JOLT * drives.jolt[leg, n] * (reading.ticks > 20)
            drives.doubt[leg, n] = math.sqrt(variance + drives.scatter[n] + error**2 + jolt**2)
            if expectation.free[leg] and (abs(due) < _SATURATED * limit or reading.has_torque):
                _learn(n, filtered, variance, noise, dt / (_NOISE_MEMORY * body.time_scale), drives)
    _learn_delay(evidence, information, dt / (_NOISE_MEMORY * body.time_scale), drives)
    _publish(body, drives)


@kernel
def _place(n: int, figure: int) -> int:
    return 3 * n + figure if figure < 3 else _DELAY + figure - 3


@kernel
def _forget(body: Body, dt: float, drives: DriveModel) -> None:
    torque, time = body.weight * body.height, body.time_scale
    doubts = (
        _ARMATURE_DOUBT * torque * time * time,
        _FRICTION_DOUBT * torque,
        _VISCOUS_DOUBT * torque * time,
    )
    for i in range(DRIVE_UNKNOWNS):
        prior = (doubts[i % 3] if i < _DELAY else _DELAY_DOUBT if i == _DELAY else 1.0) ** 2
        if drives.covariance[i, i] < prior:
            drives.covariance[i, i] += prior * blend(
                dt, _FORGETTING if i != _DELAY else _DELAY_FORGETTING
            )


@kernel
def _find_gain(leg: int, n: int, drives: DriveModel) -> float:
    """Fill `gain` with covariance·regressors, and return the variance of a joint's torque."""
    drives.gain.fill(0.0)
    for figure in range(5):
        place, regressor = _place(n, figure), drives.regressors[leg, n, figure]
        for i in range(DRIVE_UNKNOWNS):
            drives.gain[i] += drives.covariance[place, i] * regressor
    variance = 0.0
    for figure in range(5):
        variance += drives.gain[_place(n, figure)] * drives.regressors[leg, n, figure]
    return max(variance, 0.0)


@kernel
def _update(miss: float, variance: float, drives: DriveModel) -> None:
    for i in range(DRIVE_UNKNOWNS):
        step = drives.gain[i] / variance
        drives.unknowns[i] += step * miss
        for j in range(DRIVE_UNKNOWNS):
            drives.covariance[i, j] -= step * drives.gain[j]


@kernel
def _learn(
    n: int, excess: float, variance: float, noise: float, samples: float, drives: DriveModel
) -> None:
    """A brush with the ground is far from what is expected, and counts for little."""
    usual = noise * noise + drives.scatter[n]
    surprise = 1 + excess * excess / (usual + variance)
    _update(-excess, variance + usual * surprise / min(samples, 1.0), drives)
    square = min(excess * excess, _BRUSH**2 * usual)
    drives.scatter[n] += _SCATTER_GAIN * min(samples, 1.0) * (square - drives.scatter[n])


@kernel
def _learn_delay(evidence: float, information: float, samples: float, drives: DriveModel) -> None:
    if information > 0:
        for i in range(DRIVE_UNKNOWNS):
            drives.gain[i] = drives.covariance[_DELAY, i]
        variance = drives.gain[_DELAY] + 1 / (information * min(samples, 1.0))
        _update(evidence / information, variance, drives)


@kernel
def _publish(body: Body, drives: DriveModel) -> None:
    drives.delay = drives.unknowns[_DELAY] = clip(drives.unknowns[_DELAY], 0.0, LONGEST_DELAY)
    for leg in range(4):
        for n in range(3):
            joint = body.leg_joints[leg, n]
            drives.armature[joint] = max(body.drives[joint, 0] + drives.unknowns[3 * n], 0.0)
            drives.friction[joint] = max(body.drives[joint, 1] + drives.unknowns[3 * n + 1], 0.0)
            drives.viscous_friction[joint] = max(
                body.drives[joint, 2] + drives.unknowns[3 * n + 2], 0.0
            )
