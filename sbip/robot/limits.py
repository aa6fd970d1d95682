"""Limits and inertias that a robot could really have, in place of a URDF's placeholders."""

import math

import numpy as np
import pinocchio as pin

from sbip.core.errors import InputError
from sbip.core.signals import GRAVITY
from sbip.robot.description import Limits
from sbip.robot.legs import BASE, Legs

# (least believable, assumed, most believable). Torque is in units of weight × leg length, speed
# of √(g / leg length). Real quadrupeds have 0.16 to 0.7 of the first and 2 to 12 of the second.
_TORQUE = (0.02, 0.4, 10.0)
_SPEED = (0.3, 5.0, 40.0)
_WIDEST_ANGLE = 100.0
_DEGREES = (15.0, 360.0)  # placeholders for "no limit" are a few turns, or far more than this


def limits_in_degrees(model: pin.Model, given: Limits) -> tuple[str, ...]:
    """A warning, if the model's own ranges are used and look like degrees."""
    ends = np.abs([model.lowerPositionLimit[7:], model.upperPositionLimit[7:]]).max(axis=0)
    suspects = np.flatnonzero((ends >= _DEGREES[0]) & (ends <= _DEGREES[1])).tolist()
    if not suspects or None not in (given.lower, given.upper):
        return ()
    name, end = model.names[BASE + 1 + suspects[0]], ends[suspects[0]]
    return (f"the range of {name} reaches {end:g} rad; is it in degrees?",)


def settle_limits(model: pin.Model, legs: Legs, given: Limits, leg_length: float) -> dict[str, str]:
    """Write the true limits into the model. Returns a note for each kind that was assumed."""
    joints, notes = np.array(legs) - BASE - 1, {}
    torque, speed = np.array(model.effortLimit), np.array(model.velocityLimit)
    weight = pin.computeTotalMass(model) * GRAVITY
    for name, unit, values, shares, scale in (
        ("torque", "N·m", torque[6:], _TORQUE, weight * leg_length),
        ("speed", "rad/s", speed[6:], _SPEED, math.sqrt(GRAVITY / leg_length)),
    ):
        least, assumed, most = np.multiply(shares, scale)
        absurd = (values < least) | (values > most)
        if getattr(given, name) is not None:
            values[joints] = getattr(given, name)
        elif absurd.any():
            notes[name] = (
                f"{absurd.sum()} {name} limits are absent or not believable "
                f"({values[absurd][0]:g}); assuming {assumed:.3g} {unit}"
            )
            values[absurd] = assumed
    model.upperEffortLimit, model.lowerEffortLimit = torque, -torque
    model.upperVelocityLimit, model.lowerVelocityLimit = speed, -speed

    lower, upper = model.lowerPositionLimit[7:], model.upperPositionLimit[7:]
    free = (lower == upper) | (upper - lower > _WIDEST_ANGLE)
    lower[free], upper[free] = -2 * math.pi, 2 * math.pi
    for values, stated in ((lower, given.lower), (upper, given.upper)):
        if stated is not None:
            values[joints] = stated
    if free.any() and None in (given.lower, given.upper):
        notes["lower"] = notes["upper"] = f"{free.sum()} joints have no range; assuming ±2π"
    for index in np.flatnonzero(lower >= upper).tolist():
        name = model.names[BASE + 1 + index]
        raise InputError(f"joint {name!r} has a lower limit that is not below its upper limit")
    return notes


def settle_inertias(model: pin.Model) -> list[str]:
    """Refuse massless bodies, and round up the inertias that no solid has. Returns notes."""
    repaired = []
    for joint in range(BASE, model.njoints):
        body = model.inertias[joint]
        link = next(f.name for f in model.frames if f.type == pin.BODY and f.parentJoint == joint)
        if body.mass <= 1e-9:
            raise InputError(
                f"link {link!r} has zero mass; the trunk and leg links need <inertial>"
            )
        moments, axes = np.linalg.eigh(body.inertia)
        # A solid's second moments along its axes are positive: the triangle inequality.
        spreads = moments.sum() / 2 - moments
        if spreads.min() <= 0:
            spreads = np.maximum(spreads, max(1e-3 * spreads.max(), 1e-6 * body.mass))
            inertia = axes @ np.diag(spreads.sum() - spreads) @ axes.T
            model.inertias[joint] = pin.Inertia(body.mass, body.lever, (inertia + inertia.T) / 2)
            repaired.append(link)
    return [f"no solid has the inertia of {', '.join(repaired)}; rounded up"] if repaired else []
