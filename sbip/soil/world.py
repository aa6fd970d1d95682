"""The ground and the bodies that meet it, in one record, and the stages of a step on it.

A step of one tree is `locate_tree`, `invert_mass`, `predict`, `World.add_rows`, `solve_rows` and
`settle`. The caller may add rows of its own before the solve.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sbip.core.signals import Array
from sbip.soil.contacts import APPROACH, add_pressures, settle_ball
from sbip.soil.hull import describe_hull
from sbip.soil.laws import ELASTIC_GIVE, Soil
from sbip.soil.materials import is_rigid
from sbip.soil.obstacles import add_obstacles
from sbip.soil.ploughs import add_sand, settle_plough
from sbip.soil.relief import Relief
from sbip.soil.rows import dofs_of
from sbip.soil.tables import tabulate
from sbip_kernels.compiled import Box, Record, kernel

_FIGURES = (
    "friction",
    "shear_compliance",
    "rebound",
    "drag",
    "suction",
    "hardness",
    "density",
    "cohesion",
    "shear_modulus",
    "exponent",
    "bearing_modulus",
    "cohesive_modulus",
)


class World:
    """Fills and drives a record that has `world_fields`."""

    def __init__(
        self,
        box: Box,
        model: Any,
        geoms: Sequence[int],
        relief: Relief,
        soils: Sequence[Soil],
        print_radius: float,
    ) -> None:
        self.box, self.relief, self.grids, self.soils = box, relief, relief.grids, soils
        self.record = record = box.view(np.recarray)[0]
        record.load, record.foot_radius = soils[0].load, soils[0].foot_radius
        record.print_radius, record.up = print_radius, (0, 0, 1)
        self.spheres = describe_hull(record, model, geoms)
        """The place in `balls` of each geom that is a sphere."""
        last = record.trees[record.tree_count - 1]["links"][1]
        self.links = record.links[:last].view(np.recarray)
        ends = (
            self.links.balls.max(),
            record.solids[: self.links.solids.max()]["balls"].max(initial=0),
        )
        self.balls = record.balls[: max(ends)].view(np.recarray)
        box["relief"] = relief.box
        self.has_obstacles = relief.terraces.levels.size > 1 or bool(record.relief.is_curved)
        self._has_sand = any(soil.hardness for soil in soils)
        self._has_pressures = any(not soil.hardness or soil.thickness for soil in soils)
        record.has_rigid = any(is_rigid(soil) and not soil.hardness for soil in soils)
        record.reach = APPROACH * (self._has_pressures or self.has_obstacles)
        for entry, soil in zip(record.soils.view(np.recarray), soils, strict=False):
            nominal = soil.nominal()
            entry.stiffness, entry.damping = nominal.stiffness, nominal.damping
            entry.is_rigid = is_rigid(soil) and not soil.hardness
            entry.print_share, entry.print_limit = soil.footprint_of(print_radius)
            if soil.unloading is not None:
                entry.unloading = soil.unloading
            if soil.hardness:
                entry.cover = soil.thickness or np.inf
                entry.retardation = soil.damping * ELASTIC_GIVE / soil.load
            for name in _FIGURES:
                entry[name] = getattr(soil, name)
        self.set_laws(soils)
        self.forget_contacts()

    def set_laws(self, laws: Sequence[Soil], depth: float = 0.0) -> None:
        """Tabulate one for each soil, to at least `depth`. Of sand, that is the base under it."""
        laws = [law.firm_base() if law.hardness else law for law in laws]
        spans, tables = zip(*(tabulate(law, depth) for law in laws), strict=True)
        self.record.soils["span"][: len(spans)], self._tables = spans, np.array(tables)

    def add_rows(self) -> None:
        """The stages are called one by one, so that those that are not needed are not compiled."""
        if self._has_pressures:
            add_pressures(self.box, self._tables)
        if self._has_sand:
            add_sand(self.box)
        if self.has_obstacles:
            add_obstacles(self.box, self.grids)

    def forget_contacts(self) -> None:
        """For bodies that have been moved at once: they enter the ground anew."""
        balls, rows = self.balls, self.record.rows
        balls.level, balls.sinkage, balls.deepest, balls.mark = np.inf, 0.0, 0.0, 0.0
        balls.floor, balls.slip, balls.shear, balls.wedging = 0.0, 0.0, 0.0, 0.0
        balls.hollow = 0.0
        self.links.plough.motion, self.links.wrench = (0, 0, -1, 0, 0, 0), 0.0
        rows.force[: rows.used], rows.step = 0.0, rows.step + 2

    def reset(self) -> None:
        self.forget_contacts()
        self.record.prints[:] = 0.0

    @property
    def prints(self) -> Array:
        """Rows of x, y and depth: the prints that can be met again."""
        prints = self.record.prints
        return np.array(prints[prints[..., 2] > 0])


@kernel
def predict(world: Record, force: Array) -> None:
    """The tree's velocity at the end of the step under a generalised force, before any rows."""
    rows = world.rows
    for i in range(dofs_of(rows)):
        acceleration = 0.0
        for j in range(dofs_of(rows)):
            acceleration += rows.inverse_mass[i, j] * force[j]
        rows.velocity[i] = world.velocity[i] + rows.timestep * acceleration
    rows.count = rows.block_count = 0


@kernel
def settle(world: Record) -> None:
    """After the solve: carry the ground's state on to the next step."""
    for index in range(world.near_count):
        settle_ball(world, world.balls[world.near[index]])
    for index in range(world.tree.links[0], world.tree.links[1]):
        settle_plough(world.rows, world.links[index].plough)
