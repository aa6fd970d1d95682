"""The feet's spheres and the trunk's box, from a URDF's frames and primitive shapes.

Meshes are never opened, so a robot is the same with or without them.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pinocchio as pin

from sbip.core.errors import InputError
from sbip.core.signals import Array
from sbip.robot.legs import Legs, at_zero, joint_axis, link_frame
from sbip.robot.urdf import Shape

# Shares of the leg's length, typical of the quadrupeds whose URDFs state them.
FOOT_RADIUS_SHARE = 0.05
_TRUNK_MARGIN_SHARE = 0.12


@dataclass(frozen=True, eq=False)
class Foot:
    """A sphere centred at `offset` in a link's frame. The URDF may not give its radius."""

    link: str
    offset: Array
    radius: float | None = None


def _across(vector: Array, axis: Array) -> Array:
    return np.array(vector - axis * (axis @ vector))


def leg_segments(model: pin.Model, data: pin.Data, leg: Sequence[int], foot: Array) -> Array:
    """The thigh and the shank, as vectors in the plane in which the knee bends."""
    hip, knee = data.oMi[leg[1]].translation, data.oMi[leg[2]].translation
    axis = joint_axis(model, data, leg[2])
    return np.array([_across(knee - hip, axis), _across(foot - knee, axis)])


def foot_centre(model: pin.Model, data: pin.Data, foot: Foot) -> Array:
    return np.array(data.oMf[link_frame(model, foot.link)].act(foot.offset))


def find_foot(
    model: pin.Model, shapes: Sequence[Shape], leg: Sequence[int], link: str | None
) -> Foot:
    """The foot at the far end of a shank, or on the named link.

    A sphere is the best evidence, then a link of its own, then the tip of the shank's shapes.
    """
    data = at_zero(model)
    frames = {f.name: f for f in model.frames if f.type == pin.BODY and f.parentJoint == leg[2]}
    links = [link] if link else sorted(frames)
    own = [shape for shape in shapes if shape.link in links and shape.half_size.min() > 0]

    def reach(foot: Foot) -> float:
        shank = leg_segments(model, data, leg, foot_centre(model, data, foot))[1]
        return float(np.linalg.norm(shank))

    thigh = float(np.linalg.norm(leg_segments(model, data, leg, np.zeros(3))[0]))
    origin = max((Foot(name, np.zeros(3)) for name in links), key=reach)
    round_ones = [
        Foot(shape.link, np.array(shape.placement.translation), float(shape.half_size[0]))
        for shape in own
        if shape.kind == "sphere" or (shape.kind == "cylinder" and _is_wheel(shape))
    ]
    for foot in sorted(round_ones, key=reach, reverse=True)[:1]:
        if reach(foot) > max(0.8 * reach(origin), 0.4 * thigh):
            return foot
    if reach(origin) > 0.4 * thigh:
        return origin
    tips = [
        Foot(shape.link, np.array(shape.placement.act(sign * extent)))
        for shape in own
        for extent in np.diag(shape.half_size)
        for sign in (-1, 1)
    ]
    tip = max(tips, key=reach, default=origin)
    if reach(tip) <= 0.4 * thigh:
        raise InputError(
            f"nothing shows where the leg ends below joint {model.names[leg[2]]!r}: "
            "add a foot link, or give feet and foot_offset in a robot file"
        )
    return tip


def _is_wheel(cylinder: Shape) -> bool:
    return bool(cylinder.half_size[2] < cylinder.half_size[0])


def add_foot_frame(model: pin.Model, foot: Foot) -> str:
    """The name of a frame at the sphere's centre: the link's own, if that is unambiguous."""
    names = [frame.name for frame in model.frames]
    if not foot.offset.any() and names.count(foot.link) == 1:
        return foot.link
    name = f"{foot.link}_centre"
    while name in names:
        name += "_"
    parent = link_frame(model, foot.link)
    placement = model.frames[parent].placement * pin.SE3(np.eye(3), foot.offset)
    model.addFrame(
        pin.Frame(name, model.frames[parent].parentJoint, parent, placement, pin.OP_FRAME)
    )
    return name


def trunk_box(model: pin.Model, shapes: Sequence[Shape], legs: Legs, leg_length: float) -> Array:
    """A box around the trunk's shapes or, if those are only its sensors, around the hips."""
    data = at_zero(model)
    hips = np.array([data.oMi[leg[0]].translation for leg in legs])
    corners = [shape.corners(data.oMf[link_frame(model, shape.link)]) for shape in shapes]
    if any(np.ptp(box[:, 0]) > 0.3 * np.ptp(hips[:, 0]) for box in corners):
        points = np.vstack([hips, *corners])
        return np.array([points.min(axis=0), points.max(axis=0)])
    margin = _TRUNK_MARGIN_SHARE * leg_length
    return np.array([hips.min(axis=0) - margin, hips.max(axis=0) + margin])
