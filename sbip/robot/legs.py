"""Which of a model's joints are its legs, and which way is forward. Names play no part."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
import pinocchio as pin

from sbip.core.errors import InputError, unknown_choice
from sbip.core.signals import LEGS, Array
from sbip.robot.description import Axis

Legs = list[list[int]]
"""Each leg's three joints, hip to knee, as Pinocchio numbers them."""

BASE = 1
AXES: dict[Axis, Array] = {
    "+x": np.array([1.0, 0, 0]), "+y": np.array([0, 1.0, 0]), "+z": np.array([0, 0, 1.0]),
    "-x": np.array([-1.0, 0, 0]), "-y": np.array([0, -1.0, 0]), "-z": np.array([0, 0, -1.0]),
}  # fmt: skip
_MOST_LIMBS = 12


def at_zero(model: pin.Model) -> pin.Data:
    """The placements of joints and frames, and the joints' axes, with every angle zero."""
    data = model.createData()
    pin.computeJointJacobians(model, data, pin.neutral(model))
    pin.updateFramePlacements(model, data)
    return data


def joint_axis(model: pin.Model, data: pin.Data, joint: int) -> Array:
    return np.array(data.J[3:, model.idx_vs[joint]])


def link_frame(model: pin.Model, link: str) -> int:
    if not model.existFrame(link, pin.BODY):
        links = [frame.name for frame in model.frames if frame.type == pin.BODY]
        raise unknown_choice("link", link, links)
    return int(model.getFrameId(link, pin.BODY))


def find_legs(model: pin.Model, feet: Sequence[str] | None) -> Legs:
    """The legs that end in `feet` or, without those, the four limbs most like each other."""
    limbs = _limbs_to(model, feet) if feet else _four_alike(model, _limbs(model))
    legs, data = [limb[:3] for limb in limbs], at_zero(model)
    for joint in np.ravel(legs).tolist():
        if not joint_axis(model, data, joint).any():
            raise InputError(f"joint {model.names[joint]!r} slides; leg joints must be revolute")
    return legs


def _limbs(model: pin.Model) -> Legs:
    """The unbranched runs of joints that end in a tip."""
    parents = list(model.parents)
    limbs = [[joint] for joint in range(BASE + 1, model.njoints) if joint not in parents]
    for limb in limbs:
        while parents[limb[0]] != BASE and parents.count(parents[limb[0]]) == 1:
            limb.insert(0, parents[limb[0]])
    return limbs


def _limbs_to(model: pin.Model, feet: Sequence[str]) -> Legs:
    paths = [list(model.supports[model.frames[link_frame(model, f)].parentJoint]) for f in feet]
    limbs = [[j for j in path if sum(j in other for other in paths) == 1] for path in paths]
    for foot, limb in zip(feet, limbs, strict=True):
        if len(limb) < 3:
            raise InputError(f"foot {foot!r} has {len(limb)} joints of its own; a leg needs three")
    return limbs


def _four_alike(model: pin.Model, limbs: Legs) -> Legs:
    # A fourth joint is a wheel or an ankle, and is held still.
    candidates = [limb for limb in limbs if len(limb) in (3, 4)]
    if not 4 <= len(candidates) <= _MOST_LIMBS:
        sizes = ", ".join(str(len(limb)) for limb in limbs[:_MOST_LIMBS])
        found = f"{len(limbs)} limbs, with {sizes} joints" if limbs else "no moving joint"
        raise InputError(f"is not a quadruped with three joints in each leg: it has {found}")
    data = at_zero(model)
    hips = np.array([data.oMi[limb[0]].translation for limb in candidates])
    masses = [sum(model.inertias[joint].mass for joint in limb) for limb in candidates]
    thighs = [(data.oMi[limb[1]].inverse() * data.oMi[limb[2]]).translation for limb in candidates]
    traits = np.log(np.column_stack([masses, np.linalg.norm(thighs, axis=1)]) + 1e-9)

    def unlikeness(four: tuple[int, ...]) -> float:
        # The corners of a rectangle are equally far from its centre.
        radii = np.linalg.norm(hips[list(four)] - hips[list(four)].mean(axis=0), axis=1)
        return float(np.ptp(traits[list(four)], axis=0).sum() + np.ptp(np.log(radii + 1e-9)))

    best = list(min(combinations(range(len(candidates)), 4), key=unlikeness))
    alike = int((np.abs(traits - traits[best].mean(axis=0)).max(axis=1) < 0.05).sum())
    if alike >= 6:
        raise InputError(f"is not a quadruped: it has {alike} legs")
    return [candidates[index] for index in best]


def hold_others(
    model: pin.Model, legs: Legs, held: Mapping[str, float]
) -> tuple[pin.Model, Legs, dict[str, float]]:
    """The model with only its legs moving, their new numbers, and where the rest are held."""
    others = [j for j in range(BASE + 1, model.njoints) if not any(j in leg for leg in legs)]
    places = {model.names[joint]: model.idx_qs[joint] for joint in others}
    for name in held:
        if name not in places:
            raise unknown_choice("joint in [held]", name, places or ["(it has only leg joints)"])
    if not others:
        return model, legs, {}
    q = pin.neutral(model)
    for name, place in places.items():
        lower, upper = model.lowerPositionLimit[place], model.upperPositionLimit[place]
        q[place] = held.get(name, np.clip(0.0, lower, upper) if lower < upper else 0.0)
    reduced = pin.buildReducedModel(model, others, q)
    renumbered = [[reduced.getJointId(model.names[joint]) for joint in leg] for leg in legs]
    return reduced, renumbered, {name: float(q[place]) for name, place in places.items()}


def find_axes(
    model: pin.Model, legs: Legs, forward: Axis | None, up: Axis | None
) -> tuple[Axis, Axis]:
    """Forward and up in the URDF's base frame: +x and +z, unless the hips say otherwise."""
    data = at_zero(model)
    hips = np.array([data.oMi[leg[0]].translation for leg in legs])
    spread, names = np.ptp(hips, axis=0), list(AXES)
    if up is None:
        flattest = 2 if spread[2] <= 2 * spread.min() + 1e-6 else int(spread.argmin())
        drop = np.mean([data.oMi[leg[2]].translation for leg in legs] - hips, axis=0)
        # With z up a folded leg may point anywhere, so only another axis takes its sign from it.
        up = names[flattest + 3 * (flattest != 2 and drop[flattest] > 1e-6)]
    if forward is None:
        first, second = np.flatnonzero(AXES[up] == 0)
        # Knees bend along the body, whichever way the hips turn first.
        knees = np.abs([joint_axis(model, data, leg[2]) for leg in legs]).mean(axis=0)
        forward = names[second if spread[second] > spread[first] and knees[first] > 0.8 else first]
    if AXES[forward] @ AXES[up] != 0:
        raise InputError(f"forward ({forward}) and up ({up}) must be different axes")
    return forward, up


def move_base_frame(model: pin.Model, new_frame: pin.SE3) -> None:
    """Express, in place, everything that the base carries in another frame fixed to it."""
    change = new_frame.inverse()
    model.inertias[BASE] = change.act(model.inertias[BASE])
    for joint in range(BASE + 1, model.njoints):
        if model.parents[joint] == BASE:
            model.jointPlacements[joint] = change * model.jointPlacements[joint]
    for index, frame in enumerate(model.frames):
        if frame.parentJoint == BASE and frame.type != pin.JOINT:
            model.frames[index].placement = change * frame.placement


def in_order(model: pin.Model, legs: Legs) -> Legs:
    """The legs as FL, FR, RL, RR."""
    data = at_zero(model)
    corners = np.array(
        [data.oMi[leg[0]].translation + data.oMi[leg[1]].translation for leg in legs]
    )
    corners -= corners.mean(axis=0)
    places = [2 * int(x < 0) + int(y < 0) for x, y, _ in corners]
    for place, name in enumerate(LEGS):
        if place not in places:
            raise InputError(f"has no leg at its {name} corner; are forward and up right?")
    return [legs[places.index(place)] for place in range(4)]
