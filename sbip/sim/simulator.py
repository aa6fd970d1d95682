"""The simulated robot. MuJoCo gives the dynamics and integrates; the forces on it are ours."""

import math
from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from sbip.core.errors import InputError, RunError
from sbip.core.signals import GRAVITY, Array, JointCommand, Measurement, State
from sbip.robot import Robot
from sbip.robot.drives import DriveFigures, with_drives
from sbip.robot.hull import foot_balls
from sbip.sim.model import mujoco_spec, trunk_points
from sbip.sim.posture import first_posture
from sbip.sim.realism import flaws_of, with_masses_off
from sbip.sim.records import DOFS, WORLD
from sbip.sim.sensors import SensorModel
from sbip.sim.settings import Push, Setup
from sbip.sim.stock import StockStepper, add_ground, let_legs_collide
from sbip.sim.substep import BAD_COMMAND, begin_substep, end_tick, finish_substep, read_pose
from sbip.sim.transmission import longest_timestep
from sbip.soil.laws import Soil, damping_for
from sbip.soil.materials import is_rigid
from sbip.soil.relief import Relief
from sbip.soil.timestep import substeps_per_tick
from sbip.soil.world import World
from sbip_kernels.compiled import new_boxed_record

__all__ = ["BadCommand", "BlowUp", "Simulation"]

FALL_TILT_DEG = 60.0
# A robot that is down has risen, and so can fall, once it is this upright and high:
_LEVEL = math.cos(math.radians(35))
_CLEAR, _EXTENDED = 0.2, 0.7  # of the standing height: above the ground, and above its feet
_TOUCHING = 1e-4
_SETTLED = 100.0  # m of slip, far past any shear modulus
_LEAST_FLEX = 0.005  # rad at the torque limit, of a drive that has backlash or a lossy gear
_RUBBER_DAMPING = 0.25  # a damping ratio
_NO_ROTORS = DriveFigures(armature=0, friction=0, viscous_friction=0)
_IDENTITY = np.eye(DOFS)
_OWN_FIELDS = "body", "drives", "ground_work", "legs", "push", "tick", "truth"


class BlowUp(RunError):
    """The integration diverged. That says nothing of whether the robot would have fallen."""


class BadCommand(RunError):
    """A joint command was not five vectors of twelve finite numbers."""


class Simulation:
    """A backend that advances by 1/`rate` seconds a step.

    It goes on after a fall, with the trunk resting on the ground. `substeps` overrides the number
    of integration steps in a period, which is otherwise derived from the ground and the robot.
    """

    def __init__(
        self,
        robot: Robot,
        setup: Setup | None = None,
        rate: float = 400,
        seed: int = 0,
        *,
        substeps: int | None = None,
    ) -> None:
        if not 1 <= rate <= 1e5:
            raise InputError(f"the rate must be between 1 and 100000 Hz, not {rate!r}")
        self.setup = setup = setup or Setup()
        self.flaws = flaws_of(setup, robot, seed)
        """The sensors, drives and build that are simulated."""
        self.robot = with_masses_off(
            with_drives(robot, self.flaws.drives), self.flaws.build.mass_error, seed
        )
        self.rate, self.seed, drives = rate, seed, self.flaws.drives
        self._is_flexible = bool(self.robot.compliance.any() or drives.backlash or drives.gear_loss)
        self._stiffness = 1 / np.maximum(self.robot.compliance, _LEAST_FLEX / robot.torque_limits)
        self._is_stock = setup.simulator == "mujoco"
        try:
            self.relief = Relief(setup.ground, setup.start, seed)
            self._soils = setup.ground.soils(robot.mass * GRAVITY / 2, robot.foot_radius)
            self._posture = first_posture(self.robot, setup, self.relief, self._soils)
        except InputError as error:
            raise InputError(f"{setup.source}: {error}") from None
        self._grids = self.relief.grids
        self._build_model()
        self.substeps = substeps or self._substeps_needed()
        self.timestep = self.model.opt.timestep = 1 / (rate * self.substeps)
        self._box, self._world = new_boxed_record(WORLD)
        self._describe_ground()
        self._describe_robot()
        if self.flaws.build.legs_collide and not self._is_stock:
            self._describe_legs()
        self._blank = {name: self._box[name].copy() for name in _OWN_FIELDS}
        self._push = self._world.push
        self.truth: NDArray[Any] = np.asarray(self._box)["truth"]
        """A live one-element structured array: the true values that a log keeps."""
        self._q, self._v = self.truth["q"][0], self.truth["v"][0]
        self._substep = (
            StockStepper(self.model, self.data, robot, self._box, self.flaws.build.foot_compliance)
            if self._is_stock
            else self._own_substep
        )
        self.reset()

    def reset(self) -> Measurement:
        for name, blank in self._blank.items():
            self._box[name] = blank
        self.ground.reset()
        self._ticks, self.model.opt.gravity = 0, (0, 0, -GRAVITY)
        self.fall: str | None = None
        """Why the robot counts as fallen, until it stands again."""
        self.falls, self._down_at = 0, 0.0
        self.may_lie = False
        """Set it while the robot means to lie down: its trunk may then reach the ground."""
        self._has_risen = self.setup.start.posture == "standing"
        self._is_overturned = self.setup.start.posture in ("side", "back")
        self._commands: deque[Array] = deque()
        self._pushes: list[Push] = []
        self.add_pushes(self.setup.pushes)
        self._shoves: list[tuple[float, float, Array]] = []
        q, torque, forces, motions = self._posture
        mujoco.mj_resetData(self.model, self.data)
        self.data.qpos = np.concatenate([q[:3], np.roll(q[3:7], 1), q[7:]])
        self._look()
        balls, ploughs, feet = self.ground.balls, self.ground.links.plough, self._world.body.feet
        loads = np.maximum(np.sum(forces * balls.normal[feet], axis=1), 0)
        # The feet have settled: the soil bears them, and its shear strength has built up.
        balls.slip[feet], ploughs.motion[balls.link[feet], :3] = _SETTLED, motions
        ploughs.preload[balls.link[feet]] = np.linalg.norm(forces, axis=1)
        tick = self._world.tick
        tick.torque, tick.foot_force, tick.normal_force = torque, forces, loads
        self._rest_rotors(torque)
        self._sensors = SensorModel(self.robot, self.flaws.sensors, loads, self.rate, self.seed)
        self._world.drives.encoder_offset = self._sensors.encoder_offsets
        self._end_tick()
        return self.measurement

    def step(self, command: JointCommand, /) -> Measurement:
        self.advance(command)
        return self.measurement

    def advance(self, command: JointCommand, /) -> None:
        """`step`, for a caller that wants no measurement."""
        self._queue(command)
        if self._pushes or self._shoves:
            self._update_push()
        for _ in range(self.substeps):
            trouble = self._substep(self._commands.popleft())
            if trouble == BAD_COMMAND:
                raise BadCommand(f"the joint command at {self.time:.3f} s is not finite")
            if trouble:
                raise BlowUp(f"the simulation blew up numerically at {self.time:.3f} s")
            self._look()
        self._ticks += 1
        self._end_tick()

    def close(self) -> None:
        """A simulation holds nothing that needs releasing."""

    def accelerate_floor(self, acceleration: Array) -> None:
        """From now on the ground rides in a lift or a vehicle. The truth is relative to it."""
        self.model.opt.gravity = -np.add(acceleration, (0, 0, GRAVITY))
        self._sensors.support[:] = -self.model.opt.gravity

    def add_pushes(self, pushes: Iterable[Push]) -> None:
        """For those whose time is known only once the run is under way."""
        self._pushes = sorted([*self._pushes, *pushes], key=lambda push: push.time, reverse=True)

    def place(self, q: Array, v: Array | None = None) -> None:
        """Move the robot at once to a state in Pinocchio's layout, as for a drop test."""
        if not np.array_equal(q[3:7], self._q[3:7]):
            self._sensors.reorient()
        self.data.qpos = np.concatenate([q[:3], np.roll(q[3:7], 1), q[7:]])
        self.data.qvel = np.zeros(DOFS) if v is None else v
        mujoco.mju_rotVecQuat(self.data.qvel[:3], self.data.qvel[:3].copy(), self.data.qpos[3:7])
        self.ground.balls.level, self.ground.balls.sinkage = np.inf, 0.0
        self.ground.links.plough.preload = self._world.legs.gap = 0.0
        self._look()
        self._rest_rotors(np.zeros(12))
        self._end_tick()

    @property
    def time(self) -> float:
        return self._ticks / self.rate

    @property
    def state(self) -> State:
        """The true state. Its foot forces are those that the foot sensors read, if any."""
        return State(self.time, self._q, self._v, self._sensors.foot_forces)

    @property
    def measurement(self) -> Measurement:
        return self._sensors.measurement()

    @property
    def fell(self) -> bool:
        return self.falls > 0

    @property
    def ground_work(self) -> float:
        """What the ground has done on the robot since the start, in J."""
        return float(self._world.ground_work)

    @property
    def footprints(self) -> Array:
        """Rows of x, y and depth: the prints that the feet can meet again."""
        return self.ground.prints

    def _build_model(self) -> None:
        links = with_drives(self.robot, _NO_ROTORS) if self._is_flexible else self.robot
        spec = mujoco_spec(links, self.setup.payload)
        if self._is_stock:
            add_ground(spec, self.robot, self.setup, self.relief, self._soils[0].friction)
            if self.flaws.build.legs_collide:
                let_legs_collide(spec, self.robot)
        self.model = model = spec.compile()
        self.data = data = mujoco.MjData(model)
        if not self._is_stock:  # contacts, limits and friction are rows of our solver
            model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_CONSTRAINT
            model.dof_damping[:] = 0
        self._site_ids = [model.site(name).id for name in self.robot.feet]
        # Each attribute of MjData makes a new view, which takes longer than most of its uses.
        self._pose = data.qpos, data.qvel, data.xpos, data.xmat, data.cdof, data.subtree_com
        self._applied, self._com = data.qfrc_applied, data.subtree_com
        self._dynamics = data.crb, model.dof_armature, data.qfrc_bias, self._applied

    def _substeps_needed(self) -> int:
        needed = substeps_per_tick(1 / self.rate, self._soils, self._foot_mass())
        if not self._is_flexible:
            return needed
        inverse_mass = np.zeros((DOFS, DOFS))
        mujoco.mj_solveM(self.model, self.data, inverse_mass, _IDENTITY)
        longest = longest_timestep(self._stiffness, inverse_mass[6:, 6:])
        return max(needed, math.ceil(1 / (self.rate * longest)))

    def _rest_rotors(self, torque: Array) -> None:
        drives, body = self._world.drives, self._world.body
        drives.torque = torque
        twist = torque / self._stiffness + np.sign(torque) * drives.backlash / 2
        drives.rotor_angle, drives.rotor_speed = body.angles + twist, body.velocity[6:]

    def _foot_mass(self) -> float:
        self.data.qpos[7:] = self.robot.standing[7:]
        mujoco.mj_step1(self.model, self.data)
        jacobian, response = np.zeros((2, 3, DOFS))
        mobility = 0.0
        for site in self._site_ids:
            mujoco.mj_jacSite(self.model, self.data, jacobian, None, site)
            mujoco.mj_solveM(self.model, self.data, response, jacobian)
            mobility = max(mobility, jacobian[2] @ response[2])
        return 1 / mobility

    def _describe_robot(self) -> None:
        world, robot, settings = self._world, self.robot, self.flaws.drives
        world.substeps, body, drives = self.substeps, world.body, world.drives
        body.knees = self.model.jnt_bodyid[1 + robot.leg_joints[:, 2]]
        body.trunk_points, body.trunk_centre = trunk_points(robot), self.model.body_ipos[1]
        drives.torque_limit, drives.speed_limit = robot.torque_limits, robot.speed_limits
        drives.lower, drives.upper = robot.lower_limits, robot.upper_limits
        random = np.random.default_rng([self.seed, 2])
        drives.gain = 1 + settings.gain_error * random.choice([-1.0, 1.0], 12)
        drives.gain /= 1 + settings.torque_shortfall * random.random(12)
        drives.is_flexible, drives.stiffness = self._is_flexible, self._stiffness
        drives.backlash, drives.gear_loss = settings.backlash, settings.gear_loss
        drives.armature = robot.model.armature[6:]
        drives.viscous, drives.dry = robot.model.damping[6:], robot.dry_friction
        if not (self._is_stock or self._is_flexible):
            # This much more inertia makes the viscous torque implicit.
            self.model.dof_armature[6:] += self.timestep * drives.viscous
        drives.response = -math.expm1(-self.timestep / robot.torque_lag) if robot.torque_lag else 1
        drives.corner_speed = -1 if settings.corner_speed is None else settings.corner_speed

    def _describe_ground(self) -> None:
        model, names, radius = self.model, self.robot.feet, self.robot.foot_radius
        if self._is_stock:  # MuJoCo finds its own contacts, so only the feet need following there
            geoms = feet = [int(model.body(name).geomadr[0]) for name in names]
        else:
            feet = [model.geom(name).id for name in names]
            geoms = feet + [geom for geom in range(model.ngeom) if geom not in feet]
        self._world.rows.timestep = self.timestep
        self.ground = ground = World(self._box, model, geoms, self.relief, self._soils, radius)
        """The soil, and the robot's shapes in it."""
        self._world.body.feet = balls = [ground.spheres[geom] for geom in feet]
        ground.balls.is_resolved[balls] = ground.balls.leaves_prints[balls] = True
        if rubber := self.flaws.build.foot_compliance:
            ground.set_laws([_in_series(s, rubber) if is_rigid(s) else s for s in self._soils])

    def _describe_legs(self) -> None:
        robot, legs, bodies = self.robot, self._world.legs, self.ground.links.body.tolist()
        shapes = (*robot.limbs, *foot_balls(robot))
        legs.count = len(shapes)
        for record, shape in zip(legs.shapes.view(np.recarray), shapes, strict=False):
            record.leg = np.argwhere(robot.leg_joints == shape.joint)[0, 0]
            record.link = bodies.index(self.model.jnt_bodyid[1 + shape.joint])
            record.radius, record.local = shape.radius, (shape.start, shape.end)

    def _own_substep(self, command: Array) -> int:
        if not begin_substep(self._box, command, *self._dynamics):
            return BAD_COMMAND
        self.ground.add_rows()
        trouble = finish_substep(self._box, self._applied)
        if not trouble:
            mujoco.mj_step2(self.model, self.data)
        return trouble

    def _look(self) -> None:
        mujoco.mj_step1(self.model, self.data)
        read_pose(self._box, self._grids, *self._pose)

    def _queue(self, command: JointCommand) -> None:
        """Line the command up once for each substep, behind those that the delay holds back."""
        try:
            vectors = command.position, command.velocity, command.kp, command.kd, command.torque
            packed = np.array(vectors, dtype=float).reshape(5, 12)
        except (AttributeError, TypeError, ValueError):
            raise BadCommand("a joint command must be five vectors of 12 numbers") from None
        held = 0 if self._ticks else round(self.robot.delay / self.timestep)
        self._commands.extend([packed] * (held + self.substeps))

    def _update_push(self) -> None:
        """The mean force over the coming tick, so that each impulse is exact."""
        now, end = self.time, (self._ticks + 1) / self.rate
        while self._pushes and self._pushes[-1].time < end:
            push, rotation = self._pushes.pop(), self._world.body.rotation
            heading = math.atan2(rotation[1, 0], rotation[0, 0])
            level = complex(push.forward, push.lateral) * np.exp(1j * heading)
            impulse = self.model.body_subtreemass[1] * np.array(
                [level.real, level.imag, push.upward]
            )
            self._shoves.append((push.time, push.time + push.duration, impulse / push.duration))
        self._shoves = [shove for shove in self._shoves if shove[1] > now]
        self._push[:] = 0
        for first, last, force in self._shoves:
            self._push += force * (min(last, end) - max(first, now)) * self.rate

    def _end_tick(self) -> None:
        clearance, upright = end_tick(self._box, self._grids, self.time, self._pose[0], self._com)
        self._sensors.read(self._box, self.time)
        if not self._has_risen:
            height = self.robot.standing_height
            above = self._q[2] - self.truth["foot_position"][0, :, 2].mean()
            is_high = above + self.robot.foot_radius > _EXTENDED * height
            if not (upright > _LEVEL and clearance > _CLEAR * height and is_high):
                self._down_at = self.time
            elif self.time - self._down_at > 2 * math.sqrt(height / GRAVITY):  # not in a tumble
                self._has_risen, self._is_overturned, self.fall = True, False, None
        if upright < math.cos(math.radians(FALL_TILT_DEG)):
            if self._has_risen or (self.fall is None and not self._is_overturned):
                self._note_fall(f"the trunk tilted past {FALL_TILT_DEG:g}°")
        elif self._has_risen and clearance <= _TOUCHING:
            self._has_risen, self._down_at = False, self.time
            if not self.may_lie:
                self._note_fall("the trunk reached the ground")

    def _note_fall(self, reason: str) -> None:
        self.fall, self.falls, self._has_risen = reason, self.falls + 1, False
        self._down_at = self.time


def _in_series(rigid: Soil, rubber: float) -> Soil:
    stiffness = 1 / (1 / rigid.stiffness + rubber)
    damping = damping_for(_RUBBER_DAMPING, stiffness, rigid.load)
    return replace(rigid, stiffness=stiffness, damping=damping)
