"""The simulated arm. MuJoCo gives the dynamics and integrates; the forces on it are ours."""

import math
from typing import Any

import mujoco
import numpy as np
import pinocchio as pin

from sbip.arm.forces import CELL, DOFS, apply_forces
from sbip.arm.model import TIP, Arm, ArmMeasurement
from sbip.arm.workcell import Workcell, tilted_axes
from sbip.core.errors import InputError
from sbip.core.signals import GRAVITY, Array, JointCommand
from sbip.sim.model import set_inertia, wxyz
from sbip.sim.simulator import BadCommand, BlowUp
from sbip.soil.tables import tabulate
from sbip.soil.timestep import LONGEST
from sbip_kernels.compiled import new_boxed_record
from wbc.force import Frame

__all__ = ["ArmSimulation", "arm_spec"]

_PHASE = 0.1  # rad of the tool's bounce in a substep
_SHORTEST = 2e-5


def arm_spec(arm: Arm) -> Any:
    """The arm as an `MjSpec` with the same dynamics, and a site at the tool's tip."""
    model, data, spec = arm.model, arm.model.createData(), mujoco.MjSpec()
    spec.compiler.degree, spec.option.gravity = False, (0, 0, -GRAVITY)
    bodies = [spec.worldbody]
    for index in range(1, model.njoints):
        placement = model.jointPlacements[index]
        body = bodies[-1].add_body(pos=placement.translation, quat=wxyz(placement.rotation))
        linear, angular = np.split(
            pin.computeJointJacobian(model, data, arm.start, index)[:, index - 1], 2
        )
        kind = mujoco.mjtJoint.mjJNT_HINGE if angular.any() else mujoco.mjtJoint.mjJNT_SLIDE
        body.add_joint(
            name=model.names[index], type=kind, axis=angular if angular.any() else linear
        )
        set_inertia(body, model.inertias[index])
        bodies.append(body)
    tip = model.frames[model.getFrameId(TIP)].placement
    bodies[-1].add_site(name=TIP, pos=tip.translation, quat=wxyz(tip.rotation))
    return spec


class ArmSimulation:
    """A backend that advances by 1/`rate` seconds a step.

    After each step `q`, `v`, `tip_position`, `tip_rotation` and `twist` are the truth, and `torque`
    and `wrench` (applied by the tool, about its tip) are true means over that step.
    """

    def __init__(self, arm: Arm, cell: Workcell, rate: float = 500, seed: int = 0) -> None:
        if arm.model.nv > DOFS:
            raise InputError(f"an arm may have at most {DOFS} joints, not {arm.model.nv}")
        self.arm, self.rate, self.seed, self._errors = arm, rate, seed, cell.sensors
        self.model = arm_spec(arm).compile()
        self.model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_CONSTRAINT
        self.data = data = mujoco.MjData(self.model)
        self.substeps = _substeps(arm, cell, rate)
        self.model.opt.timestep = 1 / (rate * self.substeps)
        self._box, record = new_boxed_record(CELL)
        self._describe(record, cell)
        self._blank, joints = self._box.copy(), arm.model.nv
        self.hand: Array = record.hand
        """Rows: the position and the velocity of the hand, for the caller to move."""
        self._wrench_sum, self._torque_sum = record.wrench, record.torque[:joints]
        self._padded_inverse = record.rows.inverse_mass[:joints, :joints]
        self._inverse, self._identity = np.empty((joints, joints)), np.eye(joints)
        self._jacobian = np.empty((6, joints))
        self._linear, self._angular = self._jacobian[:3], self._jacobian[3:]
        self.q, self.v, self.tip_position = data.qpos, data.qvel, data.site_xpos[0]
        self.tip_rotation = data.site_xmat[0].reshape(3, 3)
        forces = data.qfrc_bias, data.qfrc_applied
        self._views = self.q, self.v, *forces, self.tip_position, data.site_xmat[0]
        errors = cell.sensors
        encoders = errors.joint_position_noise, errors.joint_velocity_noise
        wrist = errors.force_noise, errors.moment_noise
        self._deviation = np.repeat([*encoders, *wrist], [joints, joints, 3, 3])
        self.reset()

    def _describe(self, record: Any, cell: Workcell) -> None:
        arm, radius = self.arm, self.arm.settings.tool_radius
        record.rows.timestep, record.radius = self.model.opt.timestep, radius
        record.torque_limit[: arm.model.nv] = arm.model.effortLimit
        record.viscous, record.hand[0] = arm.settings.joint_damping, arm.tip_position
        if cell.hand:
            record.hand_stiffness, record.hand_damping = cell.hand.stiffness, cell.hand.damping
        self._table = np.zeros((1, 1))
        if cell.surface is None:
            return
        soil, axes = cell.surface.soil(radius), tilted_axes(cell.surface.tilt_deg)
        record.span, self._table = tabulate(soil)
        record.has_surface, record.axes, record.friction = True, axes.T, soil.friction
        offset = cell.hole.offset if cell.hole else (0, 0)
        record.origin = arm.tip_position + axes @ (*offset, -radius - cell.surface.gap)
        if cell.hole:
            record.hole_radius, record.chamfer = radius + cell.hole.clearance, cell.hole.chamfer
            record.hole_depth = cell.hole.depth

    def reset(self) -> ArmMeasurement:
        self._box[:], self._ticks = self._blank, 0
        self._random = np.random.default_rng([self.seed, 3])
        self._bias = self._errors.force_bias * self._random.choice([-1.0, 1.0], 3)
        mujoco.mj_resetData(self.model, self.data)
        self.q[:] = self.arm.start
        self._look()
        self.twist, self.wrench, self.torque = np.zeros(6), np.zeros(6), np.array(self._views[2])
        return self._measure(np.zeros(3))

    def step(self, command: JointCommand, /) -> ArmMeasurement:
        packed = self._pack(command)
        self._wrench_sum[:] = self._torque_sum[:] = 0
        for _ in range(self.substeps):
            if not apply_forces(self._box, self._table, packed, self._jacobian, self._views):
                raise BlowUp(f"the simulation blew up numerically at {self.time:.3f} s")
            mujoco.mj_step2(self.model, self.data)
            self._look()
        self._ticks += 1
        self.wrench, self.torque = (
            self._wrench_sum / self.substeps,
            self._torque_sum / self.substeps,
        )
        before, self.twist = self.twist, self._jacobian.dot(self.v)
        return self._measure((self.twist[:3] - before[:3]) * self.rate)

    def close(self) -> None:
        """A simulation holds nothing that needs releasing."""

    @property
    def time(self) -> float:
        return self._ticks / self.rate

    def _pack(self, command: JointCommand) -> Array:
        try:
            vectors = command.position, command.velocity, command.kp, command.kd, command.torque
            packed = np.array(vectors, dtype=float).reshape(5, len(self.q))
        except (AttributeError, TypeError, ValueError):
            raise BadCommand(
                f"a joint command must be five vectors of {len(self.q)} numbers"
            ) from None
        if not np.isfinite(packed).all():
            raise BadCommand(f"the joint command at {self.time:.3f} s is not finite")
        return packed

    def _look(self) -> None:
        model, data = self.model, self.data
        mujoco.mj_step1(model, data)
        mujoco.mj_solveM(model, data, self._inverse, self._identity)
        mujoco.mj_jacSite(model, data, self._linear, self._angular, 0)
        self._padded_inverse[:] = self._inverse

    def _measure(self, acceleration: Array) -> ArmMeasurement:
        """The sensor is between the flange and the tool, so it also feels the tool's inertia."""
        joints = len(self.q)
        read = np.concatenate((self.q, self.v, self.wrench))
        read += self._deviation * self._random.standard_normal(len(read))
        read[-6:-3] += self._bias + self.arm.settings.tool_mass * acceleration
        return ArmMeasurement(self.time, read[:joints], read[joints:-6], read[-6:])


def _substeps(arm: Arm, cell: Workcell, rate: float) -> int:
    frame = Frame(arm.model, TIP)
    frame.update(arm.start, np.zeros(arm.model.nv))
    stiffness, _ = cell.impedance(arm.settings.tool_radius) or (1.0, 0.0)
    timestep = min(LONGEST, _PHASE * math.sqrt(frame.reflected_mass()[:3].min() / stiffness))
    return math.ceil(1 / (rate * max(timestep, _SHORTEST)) - 1e-9)
