"""A URDF and what its robot file says become a Robot; the rest is derived."""

from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any

import numpy as np
import pinocchio as pin

from sbip.core.errors import InputError
from sbip.core.signals import LEGS, Array
from sbip.core.tuning import derive_tuning
from sbip.robot import geometry
from sbip.robot.description import Description
from sbip.robot.drives import DriveFigures, with_drives
from sbip.robot.geometry import Foot
from sbip.robot.legs import (
    AXES,
    BASE,
    Legs,
    at_zero,
    find_axes,
    find_legs,
    hold_others,
    in_order,
    link_frame,
    move_base_frame,
)
from sbip.robot.limbs import find_limbs
from sbip.robot.limits import limits_in_degrees, settle_inertias, settle_limits
from sbip.robot.quadruped import Robot
from sbip.robot.source import Source
from sbip.robot.stance import derive_stance
from sbip.robot.urdf import Shape, parse_urdf
from sbip.robot.wheels import find_wheel, wheel_doubts

_LEG_LENGTHS = (0.02, 5.0)


@dataclass(frozen=True)
class Assembly:
    """A robot, with the choices behind it as robot-file keys."""

    robot: Robot
    choices: dict[str, Any]
    assumed_limits: tuple[str, ...]
    doubts: tuple[str, ...]
    """What looks wrong in the model, and can no longer be seen in the robot."""
    source: Source


def assemble(source: Source, given: Description) -> Assembly:
    whole, shapes = parse_urdf(source.urdf)
    legs = find_legs(whole, given.feet)
    carriers = {joint for leg in legs for joint in list(whole.supports[leg[0]])[:-1]}
    on_trunk = [
        s for s in shapes if whole.frames[link_frame(whole, s.link)].parentJoint in carriers
    ]
    wheels = [find_wheel(whole, leg[2]) for leg in legs]
    model, legs, held = hold_others(whole, legs, given.held)
    model.armature[6:] = [source.armature.get(name, 0.0) for name in list(model.names)[2:]]
    notes = [*source.notes, *settle_inertias(model)]
    if given.mass is not None:
        _set_mass(model, given.mass)
    doubts = limits_in_degrees(model, given.limits)
    if wheel := next(filter(None, wheels), None):
        doubts += wheel_doubts(wheel, given.foot_radius)
    if unasked := [name for name in held if name not in given.held]:
        notes.append(f"holding still the joints that are not in a leg: {', '.join(unasked)}")

    feet = _feet(model, shapes, legs, given)
    if given.foot_offset is None:
        feet = [each.hub if each else foot for each, foot in zip(wheels, feet, strict=True)]
    length = _leg_length(model, legs, feet)
    forward, up = find_axes(model, legs, given.forward, given.up)
    if (forward, up) != (given.forward or "+x", given.up or "+z"):
        notes.append(f"taking the model's {forward} as forward and {up} as up")
    notes += _place_base_frame(model, legs, AXES[forward], AXES[up], length)
    ordered = in_order(model, legs)
    feet = [feet[legs.index(leg)] for leg in ordered]
    if given.feet and ordered != legs:
        raise InputError(f"feet must be in the order FL, FR, RL, RR: {[f.link for f in feet]}")
    legs = ordered

    radii = [foot.radius for foot in feet if foot.radius]
    radius = given.foot_radius or max(radii, default=geometry.FOOT_RADIUS_SHARE * length)
    if not (given.foot_radius or radii):
        notes.append(f"the feet have no collision spheres; assuming a radius of {radius:.3g} m")
    if wheel:
        notes.append(f"its wheels are locked, as balls of radius {radius:.3g} m; it may not walk")
    if radius > length / 2:
        raise InputError(f"a foot radius of {radius:g} m is too large for a leg of {length:.3g} m")
    frames = tuple(geometry.add_foot_frame(model, foot) for foot in feet)
    assumed = settle_limits(model, legs, given.limits, length)
    notes += dict.fromkeys(assumed.values())

    angles, knees = np.array(given.standing), None
    if given.standing is None:
        depth = None if given.height is None else given.height - radius
        try:
            angles, knees = derive_stance(model, legs, frames, given.knees, depth)
        except InputError as error:
            raise InputError("; ".join([str(error), *doubts])) from None
    joints = np.array(legs, dtype=np.int64) - BASE - 1
    standing = _standing(model, joints, frames, angles, radius, length)
    trunk = np.array(given.trunk or geometry.trunk_box(model, on_trunk, legs, length))
    if standing[2] + trunk[0, 2] <= 0:
        raise InputError("its trunk is in the ground when it stands; check trunk and height")
    name = given.name or PurePath(given.urdf).stem
    limbs = find_limbs(model, shapes, legs, frames, radius)
    timing = _timing(model, source, notes)
    robot = Robot(name, model, frames, radius, standing, joints, trunk, tuple(notes), limbs=limbs)
    derive_tuning(given.tuning, robot.mass, robot.standing_height)  # refuses what cannot be
    robot = replace(
        robot,
        tuning=given.tuning,
        motors=given.motors,
        sensors=given.sensors,
        imu_position=given.imu_position,
    )
    choices = {
        "forward": forward,
        "up": up,
        "feet": [foot.link for foot in feet],
        "foot_offset": np.array([foot.offset for foot in feet]),
        "knees": knees,
        "held": held,
    }
    robot = with_drives(with_drives(robot, timing), given.drives)
    return Assembly(robot, choices, tuple(assumed), doubts, source)


def _timing(model: pin.Model, source: Source, notes: list[str]) -> DriveFigures:
    """All the drives share one delay and one lag."""
    delays = np.array([source.delays.get(name, (0.0, 0.0)) for name in list(model.names)[2:]])
    delay, lag = delays.max(axis=0).tolist()
    if np.ptp(delays, axis=0).any():
        notes.append(f"giving all its drives the longest delay and lag: {delay:g} s and {lag:g} s")
    return DriveFigures(delay=delay or None, torque_lag=lag or None)


def _set_mass(model: pin.Model, mass: float) -> None:
    """The trunk makes up the difference: it is what carries a battery or a sensor."""
    trunk = model.inertias[BASE]
    legs = pin.computeTotalMass(model) - trunk.mass
    if mass <= legs:
        raise InputError(f"mass must be more than that of the legs, {legs:.3g} kg, not {mass:g}")
    scale = (mass - legs) / trunk.mass
    model.inertias[BASE] = pin.Inertia(mass - legs, trunk.lever, scale * trunk.inertia)


def _feet(model: pin.Model, shapes: list[Shape], legs: Legs, given: Description) -> list[Foot]:
    if given.foot_offset is not None and given.feet is None:
        raise InputError("foot_offset needs feet, the links that it is measured from")
    if given.feet is None or given.foot_offset is None:
        links = given.feet or (None,) * 4
        return [geometry.find_foot(model, shapes, legs[i], links[i]) for i in range(4)]
    radii = {shape.link: float(shape.half_size[0]) for shape in shapes if shape.kind == "sphere"}
    offsets = np.broadcast_to(given.foot_offset, (4, 3))
    feet = [Foot(link, np.array(offsets[i])) for i, link in enumerate(given.feet)]
    return [replace(foot, radius=radii.get(foot.link)) for foot in feet]


def _leg_length(model: pin.Model, legs: Legs, feet: list[Foot]) -> float:
    data = at_zero(model)
    segments = [
        geometry.leg_segments(model, data, leg, geometry.foot_centre(model, data, foot))
        for leg, foot in zip(legs, feet, strict=True)
    ]
    lengths = np.linalg.norm(segments, axis=2)
    length = float(lengths.sum(axis=1).mean())
    if not _LEG_LENGTHS[0] < length < _LEG_LENGTHS[1]:
        raise InputError(f"its legs are {length:.3g} m long; a model's lengths are in metres")
    if lengths.min() < 0.1 * length:
        raise InputError("a leg lacks a thigh or a shank: its joints must be hip, hip and knee")
    return length


def _place_base_frame(
    model: pin.Model, legs: Legs, forward: Array, up: Array, leg_length: float
) -> list[str]:
    """Turn the base frame to x forward and z up, and bring it back if it lies off the trunk."""
    data = at_zero(model)
    centre = np.mean([data.oMi[leg[0]].translation for leg in legs], axis=0)
    astray = bool(np.linalg.norm(centre) > 0.25 * leg_length)
    frame = pin.SE3(np.column_stack([forward, np.cross(up, forward), up]), centre * astray)
    if not frame.isIdentity():
        move_base_frame(model, frame)
    moved = f"moving the base frame by {np.linalg.norm(centre):.3g} m, to the middle of the hips"
    return [moved] if astray else []


def _standing(
    model: pin.Model,
    joints: Any,
    feet: tuple[str, ...],
    angles: Array,
    radius: float,
    length: float,
) -> Array:
    """The configuration with these angles in which the feet just touch z = 0."""
    q, data = pin.neutral(model), model.createData()
    q[7 + joints] = angles
    outside = (q < model.lowerPositionLimit) | (q > model.upperPositionLimit)
    for index in np.flatnonzero(outside[7:]).tolist():
        name, angle = model.names[BASE + 1 + index], q[7 + index]
        raise InputError(f"standing puts joint {name!r} at {angle:g} rad, outside its limits")
    pin.framesForwardKinematics(model, data, q)
    heights = np.array([data.oMf[model.getFrameId(foot)].translation[2] for foot in feet])
    if np.ptp(heights) > 0.02 * length:
        raise InputError(
            f"standing leaves foot {LEGS[heights.argmax()]} {np.ptp(heights):.3f} m off the ground"
        )
    q[2] = radius - heights.min()
    return np.array(q)
