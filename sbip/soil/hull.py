"""A model's geoms as the ground meets them: balls, bars between balls, and solids.

On a plane a capsule touches at its ends, so its two balls carry it. Its bar is for what can touch
in between: an edge, a crest, or soil in which it is buried. Any other shape is a solid, whose
vertices are balls of no radius.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any, NamedTuple

import mujoco
import numpy as np
from numpy.typing import NDArray

from sbip.core.errors import InputError
from sbip.core.signals import Array
from sbip.soil.elements import PER_BALL, PER_BAR
from sbip.soil.records import BOX, CYLINDER, MESH
from sbip.soil.solids import Solid, solid_of
from sbip_kernels.compiled import Record

SPHERE, CAPSULE = int(mujoco.mjtGeom.mjGEOM_SPHERE), int(mujoco.mjtGeom.mjGEOM_CAPSULE)
_ROUNDING = 0.25  # of a box's edges, in foot radii


@dataclass(eq=False)
class _Ball:
    body: int
    local: Array
    radius: float
    posed: Array
    """Its centre in two poses of the model."""
    necks: list[tuple["_Ball", float]] = field(default_factory=list)


class _Bar(NamedTuple):
    body: int
    ends: Array
    radius: float
    balls: list[_Ball]


def geom_axes(model: Any, geom: int) -> Array:
    """As rows, in its body's frame."""
    axes = np.empty(9)
    mujoco.mju_quat2Mat(axes, model.geom_quat[geom])
    return axes.reshape(3, 3).T


def describe_hull(world: Record, model: Any, geoms: Sequence[int]) -> dict[int, int]:
    """Fill in the trees, links and shapes. Returns the ball of each sphere among the geoms.

    A link's first ball is its first sphere.
    """
    spheres, balls, bars = _round_parts(model, geoms)
    bodies = sorted({int(model.geom_bodyid[geom]) for geom in geoms})
    writer = _Writer(world, model)
    numbers = {ball: i for i, ball in enumerate(sorted(balls, key=lambda ball: ball.body))}
    for ball in numbers:
        record = writer.take("balls", 1)[0]
        record.link, record.local, record.radius = bodies.index(ball.body), ball.local, ball.radius
        record.width, record.bearing = ball.radius, (ball.radius / world.foot_radius) ** 2
        record.meets_rigid, record.neck_count = True, min(len(ball.necks), 2)
        for i, (other, cosine) in enumerate(ball.necks[:2]):
            record.necks[i], record.neck_cosines[i] = numbers[other], cosine
    for index, body in enumerate(bodies):
        link, own = writer.link(body), [numbers[ball] for ball in balls if ball.body == body]
        link.balls = min(own, default=0), max(own, default=-1) + 1
        before = dict(writer.counts)
        for bar in (bar for bar in bars if bar.body == body):
            record, length = writer.take("bars", 1)[0], math.dist(*bar.ends)
            record.link, record.ends, record.radius, record.solid = index, bar.ends, bar.radius, -1
            record.balls = [numbers[ball] for ball in bar.balls]
            inside = np.sqrt([max(ball.radius**2 - bar.radius**2, 0) for ball in bar.balls])
            record.hidden = inside / max(length, 1.001 * inside.sum())
        writer.solids(index, [geom for geom in geoms if model.geom_bodyid[geom] == body])
        link.bars, link.solids = (
            (before[name], writer.counts[name]) for name in ("bars", "solids")
        )
        elements = PER_BALL * len(own) + PER_BAR * sum(bar.body == body for bar in bars)
        elements += writer.counts["faces"] - before["faces"]
        if elements >= len(world.elements.areas):
            raise InputError(f"the body {model.body(body).name!r} has too many geoms for the soil")
    world.tree_count = writer.counts["trees"]
    return {geom: numbers[ball] for geom, ball in spheres.items()}


def _round_parts(
    model: Any, geoms: Sequence[int]
) -> tuple[dict[int, _Ball], list[_Ball], list[_Bar]]:
    poses = mujoco.MjData(model), mujoco.MjData(model)
    mujoco.mj_integratePos(model, poses[1].qpos, np.sin(1.0 + np.arange(model.nv)), 0.5)
    for pose in poses:
        mujoco.mj_kinematics(model, pose)

    def ball_at(geom: int, local: Array) -> _Ball:
        body = int(model.geom_bodyid[geom])
        posed = [pose.xpos[body] + pose.xmat[body].reshape(3, 3) @ local for pose in poses]
        return _Ball(body, local, float(model.geom_size[geom, 0]), np.array(posed))

    def shared(end: _Ball) -> _Ball:
        """An end that lies within a ball in any pose, as at a joint, needs none of its own."""
        for ball in balls:
            if (
                np.linalg.norm(ball.posed - end.posed, axis=1).max() + end.radius
                <= ball.radius + 1e-6
            ):
                return ball
        balls.append(end)
        return end

    spheres = {g: ball_at(g, model.geom_pos[g]) for g in geoms if model.geom_type[g] == SPHERE}
    balls, bars = list(spheres.values()), []
    capsules = [geom for geom in geoms if model.geom_type[geom] == CAPSULE]
    for geom in sorted(capsules, key=lambda geom: -model.geom_size[geom, 0]):
        radius, half = model.geom_size[geom, :2]
        ends = model.geom_pos[geom] + np.outer((-half, half), geom_axes(model, geom)[2])
        pair = [shared(ball_at(geom, end)) for end in ends]
        if pair[0] is not pair[1]:
            bars.append(_Bar(int(model.geom_bodyid[geom]), ends, radius, pair))
            for ball, other in (pair, pair[::-1]):
                ball.necks.append((other, math.sqrt(max(1 - (radius / ball.radius) ** 2, 0))))
    return spheres, balls, bars


class _Writer:
    """Hands out the records of a world in order."""

    def __init__(self, world: Record, model: Any) -> None:
        self.world, self.model = world, model
        self.counts = dict.fromkeys(("trees", "links", "balls", "bars", "solids", "faces"), 0)
        if model.nv > len(world.dof_parents):
            raise InputError(f"the soil takes at most {len(world.dof_parents)} degrees of freedom")
        world.dof_bodies[: model.nv] = model.dof_bodyid

    def take(self, name: str, count: int) -> Any:
        records, first = self.world[name].view(np.recarray), self.counts[name]
        if first + count > len(records):
            raise InputError(
                f"too many geoms can touch the floor: the soil has room for {len(records)} {name}"
            )
        self.counts[name] += count
        return records[first : first + count]

    def link(self, body: int) -> Record:
        model, world, root = self.model, self.world, self.model.body_rootid[body]
        dofs = np.flatnonzero(model.body_rootid[model.dof_bodyid] == root)
        if len(dofs) > len(world.velocity):
            raise InputError(
                f"the tree of the body {model.body(root).name!r} has {len(dofs)} degrees of "
                f"freedom, and the soil takes at most {len(world.velocity)}"
            )
        trees = world.trees.view(np.recarray)
        if not self.counts["trees"] or trees[self.counts["trees"] - 1].root != root:
            tree = self.take("trees", 1)[0]
            tree.root, tree.dofs, tree.links = root, (dofs[0], dofs[-1] + 1), self.counts["links"]
            world.dof_parents[dofs] = np.maximum(model.dof_parentid[dofs] - dofs[0], -1)
        link, moving = self.take("links", 1)[0], model.body_weldid[body]
        link.body = body
        link.last_dof = model.body_dofadr[moving] + model.body_dofnum[moving] - 1 - dofs[0]
        trees[self.counts["trees"] - 1].links[1] = self.counts["links"]
        return link

    def solids(self, link: int, geoms: list[int]) -> None:
        """Of one body. A face that is inside another of its geoms meets no soil."""
        model, others = (
            self.model,
            [g for g in geoms if self.model.geom_type[g] not in (SPHERE, CAPSULE)],
        )
        solids = {geom: solid_of(model, geom, self.world.foot_radius) for geom in others}
        for geom, solid in solids.items():
            areas = solid.areas
            points = solid.vertices[solid.triangles].mean(axis=1)
            points += 1e-5 * areas / np.maximum(np.linalg.norm(areas, axis=1, keepdims=True), 1e-30)
            points = model.geom_pos[geom] + points @ geom_axes(model, geom)
            bare = np.linalg.norm(areas, axis=1) > 1e-12
            for other in set(geoms) - {geom}:
                local = (points - model.geom_pos[other]) @ geom_axes(model, other).T
                radius, half = model.geom_size[other, :2]
                if other in solids:
                    bare &= ~solids[other].contains(local)
                else:
                    local[:, 2] -= local[:, 2].clip(-half, half) * (
                        model.geom_type[other] == CAPSULE
                    )
                    bare &= np.linalg.norm(local, axis=1) > radius
            self._solid(link, geom, solid, bare)

    def _solid(self, link: int, geom: int, solid: Solid, bare: NDArray[np.bool_]) -> None:
        model, counts, axes = self.model, self.counts, geom_axes(self.model, geom)
        origin, size = model.geom_pos[geom], np.ptp(solid.vertices, axis=0) / 2
        middle = solid.vertices.min(axis=0) + size if solid.kind == MESH else np.zeros(3)
        if solid.kind != MESH:
            size = model.geom_size[geom][[0, 0, 1] if solid.kind == CYLINDER else [0, 1, 2]]
        record, first = self.take("solids", 1)[0], counts["balls"] + solid.props
        record.kind, record.link, record.props, record.size = solid.kind, link, solid.props, size
        record.centre, record.axes = origin + middle @ axes, axes
        record.balls = counts["balls"], first + len(solid.vertices)
        record.faces = counts["faces"], counts["faces"] + bare.sum()
        props, balls = self.take("balls", solid.props), self.take("balls", len(solid.vertices))
        props.link, props.meets_rigid, props.normal, props.width = link, True, (0, 0, 1), size.min()
        balls.link, balls.meets_rigid = link, solid.corners
        balls.local = origin + solid.vertices @ axes
        # The radius of a round plate, or the shorter side of any other.
        balls.width = np.median(size) * (1 if solid.props else 2)
        faces, areas = self.take("faces", bare.sum()), solid.areas[bare] @ axes
        faces.balls, faces.area = first + solid.triangles[bare], np.linalg.norm(areas, axis=1)
        faces.normal = areas / faces.area[:, None]
        if solid.kind == BOX:
            record.rounding = min(_ROUNDING * self.world.foot_radius, size.min() / 2)
            signs = np.array(list(product((-1, 1), repeat=3)))
            ends = origin + signs * (size - record.rounding) @ axes
            pairs = np.array([(i, i + bit) for i in range(8) for bit in (1, 2, 4) if not i & bit])
            bars = self.take("bars", len(pairs))
            bars.link, bars.solid, bars.radius = link, counts["solids"] - 1, record.rounding
            bars.ends, bars.balls = ends[pairs], first + np.flatnonzero(solid.corners)[pairs]
