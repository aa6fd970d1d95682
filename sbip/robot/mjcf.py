"""MuJoCo compiles an MJCF file, and the robot in it is written out as URDF."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

import mujoco
import numpy as np
import pinocchio as pin

from sbip.core.errors import InputError
from sbip.core.files import MAX_TEXT_BYTES, read_bytes, read_text
from sbip.core.signals import Array
from sbip.robot.actuators import delays, is_enabled, torque_limit, with_rotors
from sbip.robot.source import MAX_FILES, Source
from sbip.robot.urdf import MAX_LINKS, origin_keys, xml_tree

_GEOM, _JOINT = mujoco.mjtGeom, mujoco.mjtJoint
_KINDS = {int(_JOINT.mjJNT_HINGE): "revolute", int(_JOINT.mjJNT_SLIDE): "prismatic"}
_END = 0.85  # of the way along a mesh, where its foot is taken to begin
_GIMBAL_SHARE = 1e-6  # of a body's mass, for the link between two of its joints


def read_mjcf(path: Path) -> Source:
    includes = _includes(path)
    try:
        try:
            model = _compile(_spec(path, includes), with_tips=True)
        except ValueError:  # their meshes may be missing
            model = _compile(_spec(path, includes), with_tips=False)
    except (ValueError, mujoco.FatalError) as error:
        cause = " ".join(str(error).split()).removeprefix("Error: ")[:300]
        raise InputError(f"MuJoCo refuses it: {cause}") from None
    if not 1 < model.nbody <= MAX_LINKS:
        raise InputError(f"has {model.nbody - 1} bodies; a robot needs between 1 and {MAX_LINKS}")
    # A scene may hold other things; the robot is the tree with the most joints.
    root = np.bincount(model.body_rootid, model.body_jntnum)[1:].argmax() + 1
    bodies = np.flatnonzero(model.body_rootid == root).tolist()
    joints = [j for j in range(model.njnt) if model.jnt_bodyid[j] in bodies[1:]]
    armature = {_name(model.joint(j)): with_rotors(model, j, "armature") for j in joints}
    unmodelled = {
        "joint springs": any(_has(model, f"jnt_stiffness{each}", joints) for each in ("", "poly")),
        "nonlinear damping": _has(model, "dof_dampingpoly", model.jnt_dofadr[joints])
        or _has(model, "actuator_dampingpoly", slice(None)),
        "gravity compensation": model.body_gravcomp[bodies].any(),
        "ball joints' motion": (model.jnt_type[joints] == _JOINT.mjJNT_BALL).any(),
        "tendons": model.ntendon,
        "equality constraints": model.neq,
        "keyframes; a robot file's standing key sets the pose": model.nkey,
    }
    notes = tuple(f"leaving out its {what}" for what, found in unmodelled.items() if found)
    timing = {_name(model.joint(j)): delays(model, j) for j in joints}
    urdf = _urdf(model, bodies, path.stem)
    return Source(urdf, tuple(includes.values()), armature, notes, timing)


def _has(model: Any, figure: str, places: Any) -> bool:
    """Older releases of MuJoCo lack some figures."""
    return hasattr(model, figure) and bool(getattr(model, figure)[places].any())


def _includes(path: Path) -> dict[str, Path]:
    """The files that MuJoCo will read. It would not say in which of them a mistake is."""
    files, named = [path], {}
    for file in files:
        try:
            if b"\0" in read_bytes(file, MAX_TEXT_BYTES):
                raise InputError("MuJoCo reads only UTF-8; save it so")
            tree = xml_tree(read_text(file))
        except InputError as error:
            raise InputError(f"{file}: {error}" if file != path else str(error)) from None
        copies = 1.0
        for element in tree.iter("replicate"):
            copies *= float(re.sub(r"\D", "", element.get("count", "")) or 1)
        if len(files) > MAX_FILES or copies > 10 * MAX_LINKS:
            raise InputError(f"is past the limit of {MAX_FILES} files or {10 * MAX_LINKS} replicas")
        for element in (*tree.iter("include"), *tree.iterfind(".//asset/model")):
            name = element.get("file", "")
            places = [folder / name.replace("\\", "/") for folder in (path.parent, file.parent)]
            found = next((place for place in places if place.is_file()), None)
            if found is None:
                raise InputError(f"{file.name} includes {name!r}, but there is no {places[0]}")
            files.append(found)
            named[name] = found
    return named


def _spec(path: Path, includes: Mapping[str, Path]) -> Any:
    if path.suffix == ".xml":  # MuJoCo chooses its reader by this, in lower case
        return mujoco.MjSpec.from_file(str(path))
    contents = {name: file.read_bytes() for name, file in includes.items()}
    spec = mujoco.MjSpec.from_string(read_text(path), include=contents)
    spec.modelfiledir = f"{path.parent}/"
    return spec


def _compile(spec: Any, with_tips: bool) -> Any:
    """With only the meshes that give a body its mass, or that alone show where a limb ends."""
    rule, needed = spec.compiler.inertiafromgeom, set()
    groups = range(spec.compiler.inertiagrouprange[0], spec.compiler.inertiagrouprange[1] + 1)
    for body in spec.bodies:
        stated = body.explicitinertial and rule != mujoco.mjtInertiaFromGeom.mjINERTIAFROMGEOM_TRUE
        bare = not (body.bodies or body.sites) and all(geom.meshname for geom in body.geoms)
        for geom in body.geoms:
            is_tip = with_tips and bare and (geom.contype or geom.conaffinity)
            massive = geom.density > 0 if np.isnan(geom.mass) else geom.mass > 0
            weighs = massive and not stated and geom.group in groups and body.name != "world"
            geom.material = ""
            if geom.meshname and (weighs or is_tip):
                needed.add(geom.meshname)
            elif geom.meshname or geom.hfieldname:
                # Others may refer to it, so it stays, as a kind of shape that is not read.
                geom.meshname = geom.hfieldname = ""
                geom.type, geom.size, geom.mass = _GEOM.mjGEOM_ELLIPSOID, (1e-3,) * 3, 0
    for marked in (*spec.sites, *spec.tendons):
        marked.material = ""
    unneeded = [m for m in spec.meshes if (m.name or Path(m.file).stem) not in needed]
    for asset in (*unneeded, *spec.materials, *spec.textures, *spec.hfields, *spec.skins):
        asset.delete() if hasattr(asset, "delete") else spec.delete(asset)  # MuJoCo 3.3.0, or later
    return spec.compile()


def _name(part: Any) -> str:
    return str(part.name or f"unnamed_{part.id}")


def _placement(position: Array, wxyz: Array) -> pin.SE3:
    return pin.SE3(pin.Quaternion(*wxyz).matrix(), np.array(position))


def _urdf(model: Any, bodies: list[int], name: str) -> str:
    robot = Element("robot", name=name)
    # A URDF link's frame is at its joint, where a body's need not be: each body in its link.
    in_link: dict[int, pin.SE3] = {}
    taken = set(map(_name, (*map(model.body, bodies), *map(model.joint, range(model.njnt)))))

    def fresh(wanted: str) -> str:
        while wanted in taken:
            wanted += "_"
        taken.add(wanted)
        return wanted

    for index in bodies:
        body, frame = model.body(index), pin.SE3.Identity()
        if index != bodies[0]:
            above = int(body.parentid[0])
            parent, frame = (
                _name(model.body(above)),
                in_link[above] * _placement(body.pos, body.quat),
            )
            own = [
                int(j)
                for j in np.flatnonzero(model.jnt_bodyid == index)
                if model.jnt_type[j] in _KINDS
            ]
            if not own:
                _add_joint(robot, fresh(f"{_name(body)}_fixed"), parent, _name(body), frame)
                frame = pin.SE3.Identity()
            for joint in own:
                child = _name(body) if joint == own[-1] else fresh(f"{_name(body)}_gimbal")
                frame = _add_moving_joint(robot, model, joint, parent, child, frame)
                if joint != own[-1]:
                    mass = _GIMBAL_SHARE * body.mass[0]
                    _add_link(robot, child, mass, _GIMBAL_SHARE * body.inertia, pin.SE3.Identity())
                parent = child
        in_link[index] = frame
        centre = frame * _placement(body.ipos, body.iquat)
        link = _add_link(robot, _name(body), body.mass[0], body.inertia, centre)
        link.extend(_shapes(model, index, frame))
        for mark, place in _marks(model, index):
            SubElement(robot, "link", name=(child := fresh(mark)))
            _add_joint(robot, fresh(f"{child}_fixed"), _name(body), child, frame * place)
    return tostring(robot, "unicode")


def _marks(model: Any, body: int) -> Iterator[tuple[str, pin.SE3]]:
    """A body's sites or, at the end of a limb that has none, the far end of its meshes."""
    sites = [model.site(i) for i in np.flatnonzero(model.site_bodyid == body)]
    yield from ((_name(site), _placement(site.pos, site.quat)) for site in sites)
    clouds = []
    for geom in map(model.geom, np.flatnonzero(model.geom_bodyid == body)):
        if geom.type[0] == _GEOM.mjGEOM_MESH:
            mesh, place = model.mesh(geom.dataid[0]), _placement(geom.pos, geom.quat)
            vertices = model.mesh_vert[mesh.vertadr[0] :][: mesh.vertnum[0]]
            clouds.append(vertices @ place.rotation.T + place.translation)
    if clouds and not sites and body not in model.body_parentid:
        reach = np.linalg.norm(points := np.vstack(clouds), axis=1)
        end = points[reach > _END * reach.max()]
        yield f"{_name(model.body(body))}_tip", pin.SE3(np.eye(3), (end.min(0) + end.max(0)) / 2)


def _numbers(**values: Any) -> dict[str, str]:
    return {key: " ".join(map(repr, np.ravel(value).tolist())) for key, value in values.items()}


def _add_link(robot: Element, name: str, mass: float, moments: Array, axes: pin.SE3) -> Element:
    link = SubElement(robot, "link", name=name)
    inertial = SubElement(link, "inertial")
    SubElement(inertial, "origin", _numbers(xyz=axes.translation))
    SubElement(inertial, "mass", _numbers(value=mass))
    inertia = (axes.rotation * moments) @ axes.rotation.T
    entries = {f"i{'xyz'[i]}{'xyz'[j]}": inertia[i, j] for i in range(3) for j in range(i, 3)}
    SubElement(inertial, "inertia", _numbers(**entries))
    return link


def _add_joint(robot: Element, name: str, parent: str, child: str, origin: pin.SE3) -> Element:
    joint = SubElement(robot, "joint", name=name, type="fixed")
    SubElement(joint, "parent", link=parent)
    SubElement(joint, "child", link=child)
    SubElement(joint, "origin", origin_keys(origin))
    return joint


def _add_moving_joint(
    robot: Element, model: Any, index: int, parent: str, child: str, body: pin.SE3
) -> pin.SE3:
    """Its angles are MuJoCo's own. Takes the body's place in the parent; gives it in the child."""
    source = model.joint(index)
    kind, anchor = _KINDS[int(source.type[0])], pin.SE3(np.eye(3), np.array(source.pos))
    to_zero = -source.qpos0[0] * source.axis
    twist = np.r_[0, 0, 0, to_zero] if kind == "revolute" else np.r_[to_zero, 0, 0, 0]
    joint = _add_joint(robot, _name(source), parent, child, body * anchor * pin.exp6(twist))
    joint.set("type", kind if source.limited[0] or kind == "prismatic" else "continuous")
    SubElement(joint, "axis", _numbers(xyz=source.axis))
    lower, upper = source.range * source.limited[0]
    limits = _numbers(lower=lower, upper=upper, effort=torque_limit(model, index), velocity=0)
    SubElement(joint, "limit", limits)
    friction = source.frictionloss[0] * is_enabled(model, "FRICTIONLOSS", "CONSTRAINT")
    damping = with_rotors(model, index, "damping") * is_enabled(model, "DAMPER", "PASSIVE")
    SubElement(joint, "dynamics", _numbers(damping=damping, friction=friction))
    return anchor.inverse()


def _shapes(model: Any, body: int, frame: pin.SE3) -> Iterator[Element]:
    paired = {*model.pair_geom1, *model.pair_geom2}
    for geom in map(model.geom, np.flatnonzero(model.geom_bodyid == body)):
        rod = _numbers(radius=geom.size[0], length=2 * geom.size[1])
        known = {
            _GEOM.mjGEOM_SPHERE: ("sphere", _numbers(radius=geom.size[0])),
            _GEOM.mjGEOM_BOX: ("box", _numbers(size=2 * geom.size)),
            _GEOM.mjGEOM_CYLINDER: ("cylinder", rod),
            _GEOM.mjGEOM_CAPSULE: ("capsule", rod),
        }
        if shape := known.get(_GEOM(geom.type[0])):
            collides = geom.contype[0] or geom.conaffinity[0] or geom.id in paired
            part = Element("collision" if collides else "visual")
            SubElement(part, "origin", origin_keys(frame * _placement(geom.pos, geom.quat)))
            SubElement(SubElement(part, "geometry"), *shape)
            yield part
