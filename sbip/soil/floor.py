"""The floor of a user's model: its shape, the geoms that could touch it, and their foot."""

import math
from typing import Any, NamedTuple

import mujoco
import numpy as np

from sbip.core.errors import InputError, unknown_choice
from sbip.core.signals import GRAVITY, Array
from sbip.soil.hull import CAPSULE, SPHERE
from sbip.soil.relief import Floor
from sbip.soil.solids import solid_of

_PLANE, _FIELD = int(mujoco.mjtGeom.mjGEOM_PLANE), int(mujoco.mjtGeom.mjGEOM_HFIELD)
_STEEPEST_DEG = 60
_MOST_NODES = 5e6
_NEVER = -1e10  # a margin at which no contact is found
# A floor that is switched off has no use for its `solimp`. That keeps this mark and its masks, for
# the next soil on the model or on a copy of it.
_TAKEN = -1.0


class Foot(NamedTuple):
    load: float
    radius: float
    print_radius: float
    place: Array
    """Where its tree starts, seen from above."""


def find_floor(model: Any, name: str | int) -> int:
    floors = np.flatnonzero(np.isin(model.geom_type, (_PLANE, _FIELD))).tolist()
    if not floors:
        raise InputError("the model has no plane or height field for the soil to replace")
    choices = {model.geom(geom).name or geom: geom for geom in floors}
    if name not in [*choices, *floors]:
        raise unknown_choice(
            "floor, a plane's or height field's name or number", name, map(str, choices)
        )
    floor = choices.get(name, name)
    moving = model.body_weldid[model.geom_bodyid[floor]]
    if moving or model.body_mocapid[model.body_rootid[model.geom_bodyid[floor]]] >= 0:
        raise InputError(f"the floor {name!r} can move; soil must be fixed to the world")
    return int(floor)


def _masks(model: Any, floor: int) -> tuple[int, int]:
    mark, contype, conaffinity = model.geom_solimp[floor, :3]
    if mark != _TAKEN:
        contype, conaffinity = model.geom_contype[floor], model.geom_conaffinity[floor]
    return int(contype), int(conaffinity)


def touching(model: Any, floor: int) -> list[int]:
    """The geoms that move, and that MuJoCo's masks or pairs let touch the floor."""
    contype, conaffinity = _masks(model, floor)

    def masked(kind: Any, affinity: Any) -> Any:
        return (kind & conaffinity) | (affinity & contype)

    if masked(model.flex_contype, model.flex_conaffinity).any():
        raise InputError("the soil cannot bear a flex; give it a floor of its own, by its contype")
    bodies, own = model.geom_bodyid, model.geom_bodyid[floor]
    signatures = (np.minimum(bodies, own) << 16) + np.maximum(bodies, own)
    able = (masked(model.geom_contype, model.geom_conaffinity) != 0) & ~np.isin(
        signatures, model.exclude_signature
    )
    able[model.pair_geom1[model.pair_geom2 == floor]] = True
    able[model.pair_geom2[model.pair_geom1 == floor]] = True
    able &= (model.body_dofnum[model.body_weldid[bodies]] > 0) & (model.geom_type > _FIELD)
    if not able.any():
        raise InputError("nothing that moves can touch the floor; check contype and conaffinity")
    return np.flatnonzero(able).tolist()


def switch_off(model: Any, floor: int) -> None:
    model.geom_solimp[floor, :3] = _TAKEN, *_masks(model, floor)
    model.geom_contype[floor] = model.geom_conaffinity[floor] = 0
    model.pair_margin[(model.pair_geom1 == floor) | (model.pair_geom2 == floor)] = _NEVER
    body = model.geom_bodyid[floor]
    for whole, parts in (
        (model.body_contype, model.geom_contype),
        (model.body_conaffinity, model.geom_conaffinity),
    ):
        whole[body] = np.bitwise_or.reduce(parts[model.geom_bodyid == body])


def shape_of(model: Any, pose: Any, floor: int) -> Floor:
    """Its heights above its own origin."""
    axes = pose.geom_xmat[floor].reshape(3, 3)
    is_plane = model.geom_type[floor] == _PLANE
    if axes[2, 2] < (math.cos(math.radians(_STEEPEST_DEG)) if is_plane else 1 - 1e-9):
        raise InputError(
            f"the floor must face up: only a plane may lean, by up to {_STEEPEST_DEG}°"
        )
    if is_plane:
        return Floor((-axes[0, 2] / axes[2, 2], -axes[1, 2] / axes[2, 2]))
    field = model.hfield(model.geom_dataid[floor])
    heights, half = field.size[2] * field.data.astype(float), field.size[:2]
    cells, middle = 2 * half / np.subtract(heights.shape[::-1], 1), pose.geom_xpos[floor, :2]
    if axes[0, 0] > 1 - 1e-12 and math.isclose(*cells):
        return Floor(heights=heights, cell=cells[0], origin=tuple(middle - half))
    from scipy.ndimage import map_coordinates

    # A relief's cells are square, and along the world's axes.
    reach = np.abs(axes[:2, :2]) @ half
    cell = max(cells.min() / 2, math.sqrt(4 * reach.prod() / _MOST_NODES))
    xs, ys = (np.arange(-each, each + cell, cell) for each in reach)
    places = (np.stack(np.meshgrid(xs, ys), axis=-1) @ axes[:2, :2] + half) / cells
    heights = map_coordinates(heights, (places[..., 1], places[..., 0]), order=1, mode="nearest")
    return Floor(heights=heights, cell=cell, origin=tuple(middle - reach))


def foot_of(model: Any, pose: Any, geoms: list[int]) -> Foot:
    """The laws are a foot's. That is the lowest geom at the end of a limb of the heaviest tree."""
    roots = model.body_rootid[model.geom_bodyid[geoms]]
    root = roots[model.body_subtreemass[roots].argmax()]
    geoms = [geom for geom, own in zip(geoms, roots, strict=True) if own == root]
    inner = set()
    for body in model.geom_bodyid[geoms]:
        while body := model.body_parentid[body]:
            inner.add(body)

    def measures(geom: int) -> tuple[float, float, float]:
        """Its lowest height, the radius of its plan area, and that of its prints."""
        axes, (radius, half, _) = pose.geom_xmat[geom].reshape(3, 3), model.geom_size[geom]
        height = pose.geom_xpos[geom, 2]
        if model.geom_type[geom] in (SPHERE, CAPSULE):
            half *= model.geom_type[geom] == CAPSULE
            return round(height - radius - half * abs(axes[2, 2]), 6), radius, radius
        solid = solid_of(model, geom, 0.0)
        plan, points = np.abs(solid.areas @ axes[2]).sum() / 2, solid.vertices @ axes.T
        # A blade that stands on its edge has almost no plan.
        radius = max(math.sqrt(plan / math.pi), np.ptp(points, axis=0).max() / 10)
        width = plan / np.ptp(points[:, :2], axis=0).max()
        return round(height + points[:, 2].min(), 6), radius, max(width, radius / 2) / 4

    _, radius, print_radius = min(measures(g) for g in geoms if model.geom_bodyid[g] not in inner)
    load = float(model.body_subtreemass[root]) * GRAVITY / 2
    return Foot(load, float(radius), float(print_radius), pose.xpos[root, :2].copy())
