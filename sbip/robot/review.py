"""Whether a robot that loads can also be expected to walk."""

from dataclasses import dataclass

import numpy as np
import pinocchio as pin

from sbip.core.signals import GRAVITY, LEGS
from sbip.robot.quadruped import Robot

_TROT_PAIRS = ((0, 3), (1, 2))
_HEAVY_LOAD = 0.8
_OFF_CENTRE = 0.3
_NEAR_LIMIT = 0.1
_NEAR_SINGULAR = 0.08
# Mass over the cube of the leg's length, kg/m³. Real quadrupeds have about 70 to 500.
_DENSITIES = (5.0, 5000.0)
_LEAST_GYRATION = 0.05  # the trunk's radius of gyration, over the distance across its hips
_BESIDE = 0.4  # of a link's length: how far its centre of mass may lie from it


@dataclass(frozen=True)
class Review:
    """Static figures of the standing pose, and what is worrying in them."""

    trot_load: float
    """The largest share of a torque limit that standing on a diagonal pair takes."""
    warnings: list[str]


def _implausible(robot: Robot) -> list[str]:
    """Masses and inertias that do not fit the robot's size: wrong units, or a turned frame."""
    model, found = robot.model, []
    spans = {}  # each thigh and shank, in its own frame
    for (_, hip, knee), foot in zip((robot.leg_joints + 2).tolist(), robot.feet, strict=True):
        spans[hip] = model.jointPlacements[knee].translation
        spans[knee] = model.frames[model.getFrameId(foot)].placement.translation
    length = sum(np.linalg.norm(span) for span in spans.values()) / 4
    if not _DENSITIES[0] < robot.mass / length**3 < _DENSITIES[1]:
        found.append(
            f"{robot.mass:.4g} kg does not fit legs of {length:.2g} m; are the masses in kilograms?"
        )
    hips = [
        model.jointPlacements[joint + 2].translation for joint in robot.leg_joints[:, 0].tolist()
    ]
    across = np.linalg.norm(np.ptp(hips, axis=0))
    misfits, beside = [], []
    for joint in range(1, model.njoints):
        body = model.inertias[joint]
        link = f"the link of {model.names[joint]}" if joint > 1 else "the trunk"
        moment = np.linalg.eigvalsh(body.inertia)[-1]
        least, most = (0, length) if joint > 1 else (_LEAST_GYRATION * across, across + length)
        if not least <= np.sqrt(moment / body.mass) <= most:
            misfits.append(
                f"an inertia of {moment:.3g} kg·m² does not fit {link}, of {body.mass:.3g} kg; "
                "is it in those units?"
            )
        if (span := spans.get(joint)) is not None:
            gap = np.linalg.norm(
                body.lever - span * np.clip(body.lever @ span / (span @ span), 0, 1)
            )
            if gap > _BESIDE * np.linalg.norm(span):
                beside.append(
                    f"the mass of {link} lies {gap:.3f} m beside it; is its <inertial> turned?"
                )
    return found + misfits[:1] + beside[:1]


def review(robot: Robot) -> Review:
    model, data, q = robot.model, robot.model.createData(), robot.standing
    names, warnings = list(model.names)[2:], _implausible(robot)
    frames = [model.getFrameId(foot) for foot in robot.feet]
    gravity = np.array(pin.computeGeneralizedGravity(model, data, q)[6:])
    jacobians = [
        pin.computeFrameJacobian(model, data, q, frame, pin.LOCAL_WORLD_ALIGNED)[:3, 6:]
        for frame in frames
    ]
    lifts = np.array([jacobian[2] for jacobian in jacobians]) * robot.mass * GRAVITY / 2
    torques = np.abs([gravity - lifts[a] - lifts[b] for a, b in _TROT_PAIRS]).max(axis=0)
    loads = torques / robot.torque_limits
    if loads.max() > _HEAVY_LOAD:
        warnings.append(
            f"standing on two legs takes {loads.max():.0%} of the torque limit of "
            f"{names[loads.argmax()]}; check the masses and limits, or stand higher"
        )

    pin.framesForwardKinematics(model, data, q)
    feet = np.array([data.oMf[frame].translation[:2] for frame in frames])
    offset = pin.centerOfMass(model, data, q)[:2] - feet.mean(axis=0)
    if (np.abs(offset) > _OFF_CENTRE * np.ptp(feet, axis=0) / 2).any():
        warnings.append(
            f"the centre of mass is {np.linalg.norm(offset):.3f} m off the feet's middle"
        )

    room = np.minimum(q[7:] - robot.lower_limits, robot.upper_limits - q[7:])
    if room.min() < _NEAR_LIMIT:
        warnings.append(f"{names[room.argmin()]} stands {room.min():.2f} rad from its limit")
    for leg, joints, jacobian in zip(LEGS, robot.leg_joints, jacobians, strict=True):
        gains = np.linalg.svd(jacobian[:, joints], compute_uv=False)
        if gains[-1] < _NEAR_SINGULAR * gains[0]:
            warnings.append(f"leg {leg} stands almost straight, so it cannot reach down")

    losses = model.upperDryFrictionLimit[6:] + model.damping[6:] * robot.speed_limits / 2
    if (losses > robot.torque_limits / 2).any():
        joint = names[(losses / robot.torque_limits).argmax()]
        warnings.append(f"the model's damping and friction take most of the torque of {joint}")
    return Review(float(loads.max()), warnings)
