"""Soil in the place of the floor of any MuJoCo model."""

import os
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import mujoco
import numpy as np

from sbip.core.errors import InputError, RunError, unknown_choice
from sbip.core.files import build
from sbip.core.signals import Array
from sbip.soil.coupling import ROOM, SCENE, begin, finish, look, release
from sbip.soil.floor import find_floor, foot_of, shape_of, switch_off, touching
from sbip.soil.picture import markers
from sbip.soil.relief import Relief
from sbip.soil.terrain import Start, Terrain
from sbip.soil.world import World
from sbip_kernels.compiled import new_boxed_record

__all__ = ["Bed"]

LONGEST_STEP = 0.01
_TABLE_DEPTH = 0.3  # m: a user's rig may press far harder than its own weight does
_KINDS = mujoco.mjtIntegrator


class Bed:
    """Takes the place of `floor`, a plane or a height field, whose own contacts it switches off.

    `ground` are the keys of a scenario's `[ground]`, and `seed` picks its bumps and blocks. Keys
    such as `stiffness` say what a foot of `foot_radius` feels under `load`. Unless given, these are
    the size of the lowest geom at the end of a limb, and half the weight of the heaviest tree.
    """

    def __init__(
        self,
        model: Any,
        floor: str | int = "floor",
        *,
        seed: int = 0,
        load: float | None = None,
        foot_radius: float | None = None,
        **ground: Any,
    ) -> None:
        if not isinstance(model, mujoco.MjModel):
            raise InputError(f"a bed needs a mujoco.MjModel, not {type(model).__name__}")
        for name, value in (("load", load), ("foot_radius", foot_radius)):
            if value is not None and not (
                isinstance(value, int | float | np.number) and 0 < float(value) < np.inf
            ):
                raise InputError(f"{name} must be a number above zero, not {value!r}")
        if not (isinstance(seed, int | np.integer) and seed >= 0):
            raise InputError(f"seed must be a whole number from 0, not {seed!r}")
        self._keys: dict[str, Any] = dict(
            ground, floor=floor, seed=seed, load=load, foot_radius=foot_radius
        )
        self.model, self.terrain = model, build(Terrain, _plain(ground), "the soil")
        self.floor = find_floor(model, floor)
        pose, geoms = mujoco.MjData(model), touching(model, self.floor)
        mujoco.mj_kinematics(model, pose)
        shape, foot = shape_of(model, pose, self.floor), foot_of(model, pose, geoms)
        if shape.heights is not None and self.terrain.heightmap is not None:
            raise InputError(f"the floor {floor!r} is a height field already: give no heightmap")
        self.load, self.foot_radius = load or foot.load, foot_radius or foot.radius
        (x, y), origin = foot.place.tolist(), pose.geom_xpos[self.floor]
        z = float(origin[2] + np.dot(shape.tilt, foot.place - origin[:2]))
        self.relief = Relief(self.terrain, Start(position=(x, y), height=z), seed, shape)
        """The undeformed surface: `relief.height(x, y)`."""
        self._box, self._record = new_boxed_record(SCENE)
        soils = self.terrain.soils(self.load, self.foot_radius)
        self._world = World(
            self._box, model, geoms, self.relief, soils, foot_radius or foot.print_radius
        )
        self._world.set_laws(soils, _TABLE_DEPTH)
        self._world.balls.leaves_prints = True
        self._bodies, self._wrenches = self._world.links.body, self._world.links.wrench
        self._links = {int(body): link for link, body in enumerate(self._bodies)}
        self._trees, self._options = range(self._record.tree_count), model.opt
        self._data: Any = None
        self._time = 0.0
        self._follow_options()
        switch_off(model, self.floor)

    def step(self, data: Any, nstep: int = 1) -> None:
        """In the place of `mujoco.mj_step(model, data, nstep)`."""
        if data is not self._data or data.time != self._time:
            self._follow(data)
        if (self._options.timestep, self._options.integrator) != self._settings:
            self._follow_options()
        model, box, world = self.model, self._box, self._world
        for _ in range(nstep):
            mujoco.mj_step1(model, data)
            mujoco.mj_fwdActuation(model, data)
            mujoco.mj_fwdAcceleration(model, data)
            has_room = True
            for tree in self._trees:
                if look(box, world.grids, tree, *self._kinematics) or world.has_obstacles:
                    begin(box, *self._dynamics)
                    world.add_rows()
                    has_room &= finish(box, *self._outputs)
            try:
                if not has_room:
                    raise RunError(f"more than {ROOM.slots // 3} points are in the soil at once")
                self._integrate(model, data)
            finally:
                release(box, *self._results)
        self._time = data.time

    def force(self, body: str | int) -> Array:
        """The soil's force on a body in the last step, in the world's axes."""
        return self.wrench(body)[:3]

    def wrench(self, body: str | int) -> Array:
        """That force, then its moment about the body's centre of mass, as in `xfrc_applied`."""
        model = self.model
        number = (
            mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_BODY, body)
            if isinstance(body, str)
            else body
        )
        if number not in range(model.nbody):
            raise unknown_choice(
                "body", body, filter(None, (model.body(i).name for i in range(model.nbody)))
            )
        link = self._links.get(number)
        return np.zeros(6) if link is None else np.array(self._wrenches[link])

    def reset(self) -> None:
        """Forget the prints."""
        self._world.reset()
        self._record.work, self._data = 0.0, None

    def find_body_forces(self, data: Any) -> None:
        """`mj_rnePostConstraint`, with the soil's wrenches in `cfrc_ext` as a floor's would be."""
        own = data.xfrc_applied.copy()
        data.xfrc_applied[self._bodies] += self._wrenches
        mujoco.mj_rnePostConstraint(self.model, data)
        data.xfrc_applied = own

    def draw(self, scene: Any, around: Any = None) -> None:
        """Add the surface and its prints to an `MjvScene`, and hide the floor.

        They are finest `around` a point, which is by default amid the bodies.
        """
        geoms, kind = scene.geoms, mujoco.mjtGeom.mjGEOM_TRIANGLE
        for geom in geoms[: scene.ngeom]:
            if geom.objtype == mujoco.mjtObj.mjOBJ_GEOM and geom.objid == self.floor:
                geom.type = mujoco.mjtGeom.mjGEOM_NONE
        shapes = list(self.markers(scene.maxgeom - scene.ngeom, around))
        for geom, shape in zip(geoms[scene.ngeom :], shapes, strict=False):
            mujoco.mjv_initGeom(geom, kind, *shape)
            geom.specular = 0
            if hasattr(geom, "castshadow"):  # MuJoCo 4, where they would speckle each other
                geom.castshadow = 0
        scene.ngeom = min(scene.ngeom + len(shapes), scene.maxgeom)

    def markers(self, most: int, around: Any = None) -> Iterator[tuple[Array, Array, Array, Array]]:
        """What `draw` adds, as the arguments of `mjv_initGeom`. It makes the floor transparent."""
        self.model.geom_rgba[self.floor, 3] = 0
        return markers(self._world, around, most)

    @property
    def prints(self) -> Array:
        """Rows of x, y and depth."""
        return self._world.prints

    @property
    def work(self) -> float:
        """What the soil has done on the bodies since the last reset, in J."""
        return float(self._record.work)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy has the same prints. It is made anew, since a bed is many views of one record."""
        return partial(type(self), **self._keys), (self.model,), np.array(self._record.prints)

    def __setstate__(self, prints: Array) -> None:
        self._record.prints = prints

    def _follow(self, data: Any) -> None:
        """Data that is new, or has been reset, has no history in the soil."""
        if not isinstance(data, mujoco.MjData) or data.xpos.shape != self.model.body_pos.shape:
            raise InputError("a bed steps a mujoco.MjData of its own model")
        self._world.forget_contacts()
        self._record.constraint_force[:] = self._record.last_constraint[:] = 0.0
        self._data, model = data, self.model
        # Each attribute of MjData makes a new view, which takes longer than most of its uses.
        applied = data.xfrc_applied
        self._kinematics = (
            data.xpos,
            data.xmat,
            data.cdof,
            data.subtree_com,
            data.qvel,
            applied,
            model.opt.gravity,
        )
        self._dynamics = data.crb, model.dof_armature, model.dof_damping, data.qfrc_smooth
        self._outputs = data.xipos, applied
        self._results = applied, data.qvel, data.qfrc_constraint

    def _follow_options(self) -> None:
        """Take in the time step, and what the integrator treats implicitly."""
        model, record, h = self.model, self._record, self._options.timestep
        if not 0 < h <= LONGEST_STEP * (1 + 1e-9):
            raise InputError(
                f"the soil needs a time step of at most {LONGEST_STEP:g} s, not {h:g}: "
                "shorten model.opt.timestep"
            )
        kind = _KINDS(self._options.integrator).name.removeprefix("mjINT_")
        self._settings, record.rows.timestep = (h, self._options.integrator), h
        self._integrate = _runge_kutta if kind == "RK4" else mujoco.mj_step2
        record.hold, record.damping_share = (0.5, 0.5) if kind == "RK4" else (0.0, 1.0)
        direct = model.actuator_trntype == mujoco.mjtTrn.mjTRN_JOINT
        dofs = model.jnt_dofadr[model.actuator_trnid[direct, 0]]

        def on_dofs(values: Array) -> Array:
            geared = np.maximum(values[direct], 0) * model.actuator_gear[direct, 0] ** 2
            return np.bincount(dofs, geared, ROOM.dofs).astype(float)

        affine = model.actuator_biastype == mujoco.mjtBias.mjBIAS_AFFINE
        kp, kv = (on_dofs(-model.actuator_biasprm[:, i] * affine) for i in (1, 2))
        kp[: model.nv] += model.jnt_stiffness[model.dof_jntid]
        record.servo_damping = kv * (kind not in ("EULER", "RK4"))
        record.servo_stiffness = kp * (kind == "DISCRETE")
        record.servo_armature = on_dofs(getattr(model, "actuator_armature", 0.0 * affine))


def _runge_kutta(model: Any, data: Any) -> None:
    """`mj_step2` would take Euler's step in its place. The soil's wrenches hold through it."""
    mujoco.mj_forwardSkip(model, data, mujoco.mjtStage.mjSTAGE_VEL, 0)
    mujoco.mj_checkAcc(model, data)
    mujoco.mj_RungeKutta(model, data, 4)


def _plain(value: Any) -> Any:
    """Keys as a scenario file would hold them."""
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items() if each is not None}
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return os.fspath(value) if isinstance(value, os.PathLike) else value
