"""A URDF as people have it becomes a Pinocchio model, or an error that names the cause.

Only what bears on the dynamics reaches Pinocchio's parser, so meshes and plugins never matter.
"""

import math
import re
from collections import Counter
from dataclasses import dataclass
from itertools import product
from xml.etree.ElementTree import Element, SubElement, TreeBuilder, tostring
from xml.parsers import expat

import numpy as np
import pinocchio as pin

from sbip.core.errors import InputError, unknown_choice
from sbip.core.signals import Array

MAX_LINKS = 1000
_MOVING = {"revolute": "revolute", "continuous": "revolute", "prismatic": "prismatic"}
_FREE = ("floating", "planar")
_RIGID = ("fixed", *_FREE)
_INERTIA = ("ixx", "ixy", "ixz", "iyy", "iyz", "izz")
_CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))


@dataclass(frozen=True, eq=False)
class Shape:
    """A sphere, box or cylinder on a link. `half_size` is that of the box around it."""

    link: str
    kind: str
    placement: pin.SE3
    half_size: Array

    def corners(self, link_placement: pin.SE3) -> Array:
        placement = link_placement * self.placement
        return np.array(placement.translation + (_CORNERS * self.half_size) @ placement.rotation.T)


def parse_urdf(text: str) -> tuple[pin.Model, list[Shape]]:
    """The free-floating model, and its links' primitive shapes. An absent limit reads as zero."""
    source = parse_xml(text)
    links, joints = source.findall("link"), source.findall("joint")
    for element in (*links, *joints):
        if any(re.search(r"\$[{(]", value) for value in _dynamic_attributes(element)):
            raise _unexpanded()
    root = _root_link(links, joints)
    clean = Element("robot", name=source.get("name") or "robot")
    clean.extend([*map(_clean_link, links), *map(_clean_joint, joints)])
    passed = _skip_dummy_roots(clean, root)
    model = pin.buildModelFromXML(tostring(clean, "unicode"), pin.JointModelFreeFlyer())
    floating = {j.get("name") for j in joints if j.get("type", "").strip().lower() in _FREE}
    apart = _restore_dummy_roots(model, passed, floating)
    return model, [shape for link in links for shape in _shapes(link) if shape.link not in apart]


def _unexpanded() -> InputError:
    return InputError("is an unexpanded xacro; expand it first, or end its name in .xacro")


def without_declaration(text: str) -> str:
    """The text is decoded already, and people put comments before the declaration."""
    return re.sub(r"<\?xml\s[^>]*\?>", "", text, count=1)


def xml_tree(text: str) -> Element:
    def refuse_entities(*_: object) -> None:
        raise InputError("declares XML entities, which a model has no use for")

    # Namespaces stay unresolved, as in ROS: Gazebo's tags often use prefixes never declared.
    parser, builder = expat.ParserCreate(), TreeBuilder()
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.EntityDeclHandler = refuse_entities
    try:
        parser.Parse(without_declaration(text), True)
    except expat.ExpatError as error:
        raise InputError(f"is not well-formed XML: {error}") from None
    return builder.close()


def parse_xml(text: str) -> Element:
    root = xml_tree(text)
    if root.tag != "robot":
        raise InputError(f"is not a URDF: its top element is <{root.tag}>, not <robot>")
    if any(element.tag.startswith("xacro:") for element in root.iter()):
        raise _unexpanded()
    return root


def _dynamic_attributes(element: Element) -> list[str]:
    parts = (part for part in element.iter() if part.tag != "mesh")
    return [value for part in parts for value in part.attrib.values()]


def _end(joint: Element, which: str) -> str:
    end = joint.find(which)
    return "" if end is None else end.get("link", "")


def _root_link(links: list[Element], joints: list[Element]) -> str:
    """The name of the root, once the links are known to form one tree."""
    if not 0 < len(links) <= MAX_LINKS:
        raise InputError(f"has {len(links)} links; a robot needs between 1 and {MAX_LINKS}")
    for what, elements in (("link", links), ("joint", joints)):
        for name, times in Counter(element.get("name") for element in elements).items():
            if not name or times > 1:
                raise InputError(f"{what} {name!r} is defined twice" if name else f"unnamed {what}")
    names = {link.attrib["name"] for link in links}
    parents: dict[str, str] = {}
    for joint, which in product(joints, ("parent", "child")):
        if _end(joint, which) not in names:
            raise InputError(f"{_label(joint)}: its {which} {_end(joint, which)!r} is not a link")
    for joint in joints:
        if _end(joint, "child") in parents:
            raise InputError(f"{_label(joint)} closes a loop; the links must form a tree")
        parents[_end(joint, "child")] = _end(joint, "parent")
    roots = sorted(names - parents.keys())
    if len(roots) > 1:
        raise InputError(f"the links {', '.join(roots[:5])} are not joined to each other")
    reached = set(roots)
    while grown := {child for child, parent in parents.items() if parent in reached} - reached:
        reached |= grown
    if reached != names:
        raise InputError(f"link {min(names - reached)!r} is in a loop; the links must form a tree")
    return roots[0]


def _label(element: Element) -> str:
    return f"{element.tag} {element.get('name')!r}"


def _numbers(owner: Element, path: str, key: str, default: str = "0") -> list[float]:
    """An attribute under `owner`, which holds as many numbers as its default does."""
    element, size = owner.find(path), len(default.split())
    text = (default if element is None else element.get(key, "")).strip() or default
    try:
        values = [float(word) for word in text.split()]
    except ValueError:
        values = []
    bounded = path not in ("limit", "safety_controller")
    if len(values) != size or (bounded and not all(abs(v) < 1e9 for v in values)):
        wanted = "a finite number" if size == 1 else f"{size} finite numbers between spaces"
        advice = " (decimals take a point)" if "," in text else ""
        raise InputError(
            f"{_label(owner)}: {path} {key} must be {wanted}{advice}, not {text!r:.60}"
        )
    return values


def _words(values: list[float] | Array) -> str:
    return " ".join(repr(float(value)) for value in values)


def placement_of(owner: Element, path: str = "origin") -> pin.SE3:
    """An origin, turned by `rpy` or by URDF 1.1's `quat_xyzw`."""
    xyz, rpy = (np.array(_numbers(owner, path, key, "0 0 0")) for key in ("xyz", "rpy"))
    if owner.find(f"{path}[@quat_xyzw]") is None:
        return pin.SE3(pin.rpy.rpyToMatrix(rpy), xyz)
    xyzw = np.array(_numbers(owner, path, "quat_xyzw", "0 0 0 1"))
    if owner.find(f"{path}[@rpy]") is not None or not xyzw.any():
        raise InputError(
            f"{_label(owner)}: {path} takes either rpy or a quat_xyzw that is not zero"
        )
    return pin.SE3(pin.Quaternion(xyzw / np.linalg.norm(xyzw)).matrix(), xyz)


def origin_keys(placement: pin.SE3) -> dict[str, str]:
    # At a pitch of a quarter turn any yaw will do, if the roll is what then remains.
    turn = placement.rotation
    yaw = math.atan2(turn[1, 0], turn[0, 0]) if math.hypot(*turn[:2, 0]) > 1e-12 else 0.0
    rest = pin.rpy.rpyToMatrix(0, 0, -yaw) @ turn
    rpy = [math.atan2(-rest[1, 2], rest[1, 1]), math.atan2(-rest[2, 0], rest[0, 0]), yaw]
    return {"xyz": _words(placement.translation), "rpy": _words(rpy)}


def _origin(owner: Element, path: str) -> dict[str, str]:
    if owner.find(f"{path}[@quat_xyzw]") is not None:
        return origin_keys(placement_of(owner, path))
    return {key: _words(_numbers(owner, path, key, "0 0 0")) for key in ("xyz", "rpy")}


def _clean_link(link: Element) -> Element:
    clean = Element("link", name=link.attrib["name"])
    (mass,) = _numbers(link, "inertial/mass", "value")
    if mass < 0:
        raise InputError(f"{_label(link)} has a negative mass")
    if mass > 0:
        inertial = SubElement(clean, "inertial")
        SubElement(inertial, "origin", _origin(link, "inertial/origin"))
        SubElement(inertial, "mass", value=repr(mass))
        moments = {key: _words(_numbers(link, "inertial/inertia", key)) for key in _INERTIA}
        SubElement(inertial, "inertia", moments)
    return clean


def _clean_joint(joint: Element) -> Element:
    kind = joint.get("type", "").strip().lower()
    if kind not in (*_MOVING, *_RIGID):
        raise unknown_choice(f"type of {_label(joint)}:", kind, (*_MOVING, *_RIGID))
    moves = kind in _MOVING and joint.find("mimic") is None
    clean = Element("joint", name=joint.attrib["name"], type=_MOVING[kind] if moves else "fixed")
    if clean.get("name") == "root_joint":  # Pinocchio's name for the floating base
        clean.set("name", "root_joint_in_urdf")
    SubElement(clean, "origin", _origin(joint, "origin"))
    for which in ("parent", "child"):
        SubElement(clean, which, link=_end(joint, which))
    if not moves:
        return clean
    axis = np.array(_numbers(joint, "axis", "xyz", "1 0 0"))
    if np.linalg.norm(axis) < 1e-9:
        raise InputError(f"{_label(joint)} has a zero axis")
    SubElement(clean, "axis", xyz=_words(axis / np.linalg.norm(axis)))
    lower, upper = _range(joint) if kind != "continuous" else (0.0, 0.0)
    limit = SubElement(clean, "limit", lower=repr(lower), upper=repr(upper))
    for key in ("effort", "velocity"):
        (value,) = _numbers(joint, "limit", key)
        limit.set(key, repr(value if 0 < value < math.inf else 0.0))
    losses = {key: _numbers(joint, "dynamics", key)[0] for key in ("damping", "friction")}
    SubElement(clean, "dynamics", {key: repr(max(value, 0.0)) for key, value in losses.items()})
    return clean


def _range(joint: Element) -> tuple[float, float]:
    """The limits, narrowed to the safety controller's. Two zeros mean none."""
    lower, upper = -math.inf, math.inf
    for path, keys, absent in (
        ("limit", ("lower", "upper"), ("0", "0")),
        ("safety_controller", ("soft_lower_limit", "soft_upper_limit"), ("-inf", "inf")),
    ):
        (low,), (high,) = (_numbers(joint, path, *pair) for pair in zip(keys, absent, strict=True))
        if low != high:
            lower, upper = max(lower, low), min(upper, high)  # in this order, NaN is passed over
    if math.isinf(lower) and math.isinf(upper):
        return 0.0, 0.0
    # An open end is a full turn past zero, or past the other end.
    return (
        lower if math.isfinite(lower) else min(upper, 0) - math.tau,
        upper if math.isfinite(upper) else max(lower, 0) + math.tau,
    )


def _skip_dummy_roots(robot: Element, root: str) -> list[tuple[Element, pin.SE3]]:
    """Put the base frame on the trunk, whatever a `world` or `base_footprint` link above it says.

    Quarter turns are kept: they are how a model drawn with y up is set upright. Gives the joints
    that were passed, with their true origins.
    """
    masses = {link.get("name"): _numbers(link, "inertial/mass", "value")[0] for link in robot}
    passed = []
    while masses[root] <= 1e-3 * sum(masses.values()):
        below = [joint for joint in robot.findall("joint") if _end(joint, "parent") == root]
        if len(below) != 1 or below[0].get("type") != "fixed":
            break
        passed.append((below[0], placement_of(below[0])))
        turns = np.array(_numbers(below[0], "origin", "rpy", "0 0 0")) / (math.pi / 2)
        kept = turns.round() * (math.pi / 2) * np.allclose(turns, turns.round(), atol=0.01)
        below[0].findall("origin")[0].attrib.update(xyz="0 0 0", rpy=_words(kept))
        root = _end(below[0], "child")
    return passed


def _restore_dummy_roots(
    model: pin.Model, passed: list[tuple[Element, pin.SE3]], floating: set[str | None]
) -> set[str]:
    """Their frames go back to where ROS has them. Gives those that are then not on the trunk."""
    apart, worlds = set(), list[pin.Frame]()
    for joint, origin in reversed(passed):
        below, dummy = (model.getFrameId(_end(joint, end), pin.BODY) for end in ("child", "parent"))
        frame = model.frames[dummy]
        place = model.frames[below].placement * origin.inverse()
        if worlds or joint.get("name") in floating or frame.name in ("odom", "map"):
            worlds.append(frame)
        if worlds or not place.isApprox(frame.placement):
            apart.add(frame.name)
        frame.placement = place
    for frame in worlds:  # what the robot moves in is not one of its links
        frame.type = pin.OP_FRAME
    return apart


def _shapes(link: Element) -> list[Shape]:
    """The link's collision primitives or, lacking those, the ones that draw it."""
    for role in ("collision", "visual"):
        shapes = []
        for part in link.findall(role):
            owner = Element("link", link.attrib)
            owner.extend(part)
            if (shape := _shape(owner)) is not None:
                shapes.append(shape)
        if shapes:
            return shapes
    return []


def _shape(owner: Element) -> Shape | None:
    geometry = owner.find("geometry/*")
    if geometry is None or geometry.tag not in ("box", "sphere", "cylinder", "capsule"):
        return None
    path = f"geometry/{geometry.tag}"
    if geometry.tag == "box":
        half_size = np.array(_numbers(owner, path, "size", "0 0 0")) / 2
    else:
        (radius,), (length,) = _numbers(owner, path, "radius"), _numbers(owner, path, "length")
        half_size = np.array([radius, radius, length / 2 + radius * (geometry.tag != "cylinder")])
    return Shape(owner.attrib["name"], geometry.tag, placement_of(owner), half_size)
