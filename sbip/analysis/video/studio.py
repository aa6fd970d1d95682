"""One log's robot and ground in MuJoCo's renderer. Nothing is simulated: poses are set."""

from typing import Any

import mujoco
import numpy as np
import pinocchio as pin
from numpy.typing import NDArray

from sbip.analysis.locomotion_panels import attitude
from sbip.analysis.sight import Sightings, targets_of
from sbip.analysis.skeleton import frames
from sbip.analysis.video.camera import Camera
from sbip.analysis.video.ground import NODES, DentedGround
from sbip.analysis.video.shapes import BASE, Shape, robot_shapes
from sbip.core.log import Log
from sbip.core.signals import Array
from sbip.sim.marks import LIFT, MOST_DOTS, add_dots, add_marks

_TRUNK, _LEG = (0.16, 0.45, 0.70, 1), (0.36, 0.38, 0.42, 1)
# As XML, because MuJoCo 3.3 and 4 name a light's type differently in Python.
_SUN = """<mujoco><worldbody>
<light directional="true" dir="-0.3 0.3 -1" diffuse="0.5 0.5 0.5" specular="0.1 0.1 0.1"/>
</worldbody></mujoco>"""
_FOOTHOLD = np.array([[1, 0.3, 0, 1]] * 4)
_SKY = (0.93, 0.95, 0.97)
_RELIEF = 12  # standing heights between the lowest and highest ground that can be drawn
_SMOOTHING = 0.5  # s on each side, over which the camera averages the robot's position


class Studio:
    """Needs a current OpenGL context for as long as it lives."""

    def __init__(self, log: Log, width: int, height: int, view: Camera) -> None:
        self.log, self.ground, self.view = log, DentedGround(log), view
        self.size, self.sightings = self.ground.size, Sightings(log)
        self.targets = targets_of(log, self.ground.rows) if self.sightings else None
        self.model = self._build(robot_shapes(log), width, height)
        self.data = mujoco.MjData(self.model)
        self.scene = mujoco.MjvScene(self.model, self.model.ngeom + 10 + MOST_DOTS)
        self.scene.flags[mujoco.mjtRndFlag.mjRND_FOG] = True
        self.context = mujoco.MjrContext(self.model, mujoco.mjtFontScale.mjFONTSCALE_100)
        self.viewport = mujoco.MjrRect(0, 0, width, height)
        self.camera = mujoco.MjvCamera()
        self.camera.distance, self.camera.elevation = view.distance * self.size, -view.elevation
        self.camera.azimuth = view.azimuth + np.degrees(attitude(log)[self.ground.rows[0], 2])

    def close(self) -> None:
        self.context.free()

    def picture(self, row: int) -> NDArray[np.uint8]:
        time, rows = self.log["time"], self.ground.rows
        base = self.log["q"][rows[np.abs(time[rows] - time[row]) <= _SMOOTHING], :3].mean(axis=0)
        floor = self.ground.floor(base)
        # Everything is drawn relative to this point: the renderer has single precision.
        origin = np.array([*base[:2], floor])
        middle, heights, colours = self.ground.around(origin[:2], row)
        depth = _RELIEF * self.size
        layers = [heights, self.ground.cover_around(middle)] if self.ground.cover else [heights]
        self.model.hfield_data[:] = np.clip((np.array(layers) - floor) / depth + 0.5, 0, 1).ravel()
        texture = self.model.texture("ground")
        texture.data[:] = colours[::-1]
        for layer in range(len(layers)):
            mujoco.mjr_uploadHField(self.model, self.context, layer)
        mujoco.mjr_uploadTexture(self.model, self.context, texture.id)

        (positions,), (rotations,) = frames(self.log, np.array([row]))
        self.data.mocap_pos[:-1] = positions - origin
        self.data.mocap_quat[:-1] = [_wxyz(rotation) for rotation in rotations]
        self.data.mocap_pos[-1] = *(middle - origin[:2]), -depth / 2
        mujoco.mj_kinematics(self.model, self.data)
        mujoco.mj_camlight(self.model, self.data)
        self.camera.lookat[:] = 0, 0, 0.45 * self.size
        everything, options = mujoco.mjtCatBit.mjCAT_ALL, mujoco.MjvOption()
        mujoco.mjv_updateScene(
            self.model, self.data, options, None, self.camera, everything, self.scene
        )
        if self.targets is not None:
            self._show_sight(row, origin, self.targets[np.searchsorted(rows, row)] - origin)
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self.context)
        mujoco.mjr_render(self.viewport, self.scene, self.context)
        pixels = np.empty((self.viewport.height, self.viewport.width, 3), np.uint8)
        mujoco.mjr_readPixels(pixels, None, self.viewport, self.context)
        return pixels[::-1]

    def _show_sight(self, row: int, origin: Array, targets: Array) -> None:
        size = np.array([1.5 * self.ground.radius, 1.5 * self.ground.radius, 0.01 * self.size])
        targets = np.add(targets[np.isfinite(targets[:, 0])], (0, 0, LIFT * self.size))
        add_marks(self.scene, mujoco.mjtGeom.mjGEOM_ELLIPSOID, size, targets, _FOOTHOLD)
        add_dots(self.scene, self.sightings.latest(row) - origin, 0.0, self.size)

    def _build(self, shapes: list[Shape], width: int, height: int) -> mujoco.MjModel:
        spec = mujoco.MjSpec.from_string(_SUN)
        spec.compiler.inertiafromgeom = False
        spec.stat.extent, spec.stat.center = self.size, (0, 0, 0)
        look = spec.visual
        look.global_.offwidth, look.global_.offheight, look.global_.fovy = width, height, 30
        look.map.fogstart, look.map.fogend = self.view.distance + np.array([0.6, 3.2])
        look.map.znear, look.map.zfar, look.rgba.fog = 0.5, 20, (*_SKY, 1)
        look.quality.shadowsize, look.quality.offsamples, look.quality.numquads = 0, 4, 1
        look.headlight.ambient, look.headlight.diffuse = [0.4] * 3, [0.3] * 3
        look.headlight.specular = [0.0] * 3
        count = len(self.log.meta["robot"]["joint_names"]) + 1
        bodies = [spec.worldbody.add_body(mocap=True) for _ in range(count)]
        for i, shape in enumerate(shapes):
            _add_shape(spec, bodies[shape.frame], shape, f"mesh {i}")
        self._add_ground(spec)
        return spec.compile()

    def _add_ground(self, spec: mujoco.MjSpec) -> None:
        flat = mujoco.mjtBuiltin.mjBUILTIN_FLAT
        sky = mujoco.mjtTexture.mjTEXTURE_SKYBOX
        spec.add_texture(type=sky, builtin=flat, rgb1=_SKY, rgb2=_SKY, width=8, height=48)
        plane = mujoco.mjtTexture.mjTEXTURE_2D
        spec.add_texture(name="ground", type=plane, builtin=flat, width=NODES, height=NODES)
        material = spec.add_material(name="ground", specular=0)
        material.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = "ground"
        half = self.ground.half_width
        size = half, half, _RELIEF * self.size, 0.01
        looks: dict[str, dict[str, Any]] = {"ground": {"material": "ground"}}
        if self.ground.cover:
            looks["cover"] = {"rgba": (*self.ground.cover.colour, 0.55)}
        body, kind = spec.worldbody.add_body(mocap=True), mujoco.mjtGeom.mjGEOM_HFIELD
        for name, look in looks.items():
            spec.add_hfield(name=name, size=size, nrow=NODES, ncol=NODES, userdata=[0] * NODES**2)
            body.add_geom(type=kind, hfieldname=name, contype=0, **look)


def _add_shape(spec: mujoco.MjSpec, body: mujoco.MjsBody, shape: Shape, name: str) -> None:
    geom = body.add_geom(
        type=getattr(mujoco.mjtGeom, f"mjGEOM_{shape.kind.upper()}"),
        pos=shape.placement.translation,
        quat=_wxyz(shape.placement.rotation),
        rgba=_TRUNK if shape.frame == BASE else _LEG,
        contype=0,
        conaffinity=0,
    )
    if shape.faces is None:
        geom.size = np.maximum(shape.size, 1e-6)
    else:
        shell = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL
        spec.add_mesh(
            name=name, uservert=shape.size.ravel(), userface=shape.faces.ravel(), inertia=shell
        )
        geom.meshname = name


def _wxyz(rotation: Array) -> Array:
    return np.roll(pin.Quaternion(np.array(rotation)).coeffs(), 1)
