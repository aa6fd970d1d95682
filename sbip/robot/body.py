"""A robot as the kernels see it: its links, and the numbers that gains and timings come from."""

import math
from typing import Annotated

import numpy as np
import pinocchio as pin

from sbip.core.signals import GRAVITY
from sbip.robot import Robot
from sbip.robot.motors import copper_losses
from sbip_kernels.structs import (
    Array,
    FootPoints,
    FootVectors,
    Integers,
    Matrix,
    PerFoot,
    PerJoint,
    Struct,
)

STOP_MARGIN = 0.08  # rad that a joint keeps from its stops
_RAISED = 0.3  # of the height: a foot that steps onto a kerb
_FOLDING = 0.5  # time scales in which a knee must fold, to be back by the end of a swing
_STRAIGHTEST = 0.96  # of a straight leg's length: beyond it a knee has no leverage left


class Links(Struct):
    """Link 0 is the trunk, and 1 + 3·leg + n follows a leg's joint n, turning about its own z."""

    origin: Annotated[Array, 13, 3]  # in its parent's frame, as are the axes at zero angle
    axes: Annotated[Array, 39, 3]  # x, y and z of each
    mass: Annotated[Array, 13]
    centre: Annotated[Array, 13, 3]
    inertia: Annotated[Array, 39, 3]  # about the centre
    foot: FootVectors  # in the shank's frame


class Body(Struct):
    mass: float
    weight: float
    height: float  # of the base, standing
    time_scale: float  # √(height/g)
    pace: float  # √(g·height)
    foot_radius: float
    stance: FootPoints  # the standing feet, about their centre
    hip: FootVectors  # in the base frame, on the first joint's axis: a leg's length is from here
    hip_height: float
    leg_offset: float  # of a foot from its leg's first joint, along the hip's axis
    trunk_depth: float  # below the base frame
    longest_leg: float  # from hip to foot centre
    standing_leg: float
    shortest_leg: float  # in the leg's own plane
    folded_leg: float  # the shortest that a swing has time for
    straight_leg: float  # the thigh and the shank together
    raised_reach: Annotated[Array, 4, 2]  # of a raised foot, behind and before its standing place
    knee_way: PerFoot  # 1 if it points forward, -1 if back
    overhang: float  # of the trunk, beyond the standing feet
    tallest_step: float  # that is taken down when it is seen
    upward_step: float  # and up, where a foot must also rise past the edge in time
    kneeward_step: float  # and up by a leg whose knee leads: that must pass over the edge
    longest_leap: float  # from one seen foothold to the next
    climbing: float  # the most speed times a seen step's height
    lift_speed: float  # of a foot, upward and forward, at the joints' speed limits
    swing_speed: float
    swing_acceleration: float  # of a foot, forward, at the torque limits
    # The robot's linear, then angular, momentum per unit of each foot's velocity from the base.
    leg_momentum: Annotated[Array, 24, 3]
    inertia: Matrix  # about the centre of mass, with the feet held still
    inverse_inertia: Matrix
    foot_mass: Annotated[Array, 2]  # the links' inertia as felt at a foot, forward and upward
    gearing: Annotated[Array, 2, 3]  # each joint's speed per unit of a foot's, likewise
    swing_heat: Annotated[Array, 2]  # a leg's, per square of its foot's acceleration, likewise
    power: float  # the heat of a hip that gives weight × height: the unit of the planner's costs
    links: Links

    leg_joints: Annotated[Integers, 4, 3]
    standing: PerJoint
    torque_limit: PerJoint
    speed_limit: PerJoint
    lower: PerJoint  # the range to work in, short of the stops and of a straight knee
    upper: PerJoint
    lower_stop: PerJoint
    upper_stop: PerJoint
    link_inertia: PerJoint  # the least that a joint feels, its neighbours being free; no armature
    drives: Annotated[Array, 12, 3]  # the robot file's armature, dry and viscous friction
    compliance: PerJoint
    copper: PerJoint  # heat per square of torque
    holding: PerJoint  # the torque that a leg's own weight takes
    delay: float  # the robot file's, with its torque lag
    period: float  # the nominal time between calls


def describe_body(robot: Robot, rate: float, body: Body) -> None:
    """Fill the record from the model in its standing pose."""
    body.mass, body.weight = robot.mass, robot.mass * GRAVITY
    body.height, body.foot_radius = robot.standing_height, robot.foot_radius
    body.time_scale = np.sqrt(body.height / GRAVITY)
    body.pace, body.period = body.height / body.time_scale, 1 / rate
    body.trunk_depth = -robot.trunk[0][2]
    _describe_joints(robot, body)
    _describe_links(robot, body.links)
    _describe_legs(robot, body)
    _describe_steps(robot, body)


def _describe_steps(robot: Robot, body: Body) -> None:
    """What the legs' lengths allow, or else their speeds. The shares are from trials."""
    rise, way = body.lift_speed * body.time_scale, body.swing_speed * body.time_scale
    body.tallest_step = min(0.85 * body.longest_leg, rise)
    body.upward_step = min(body.tallest_step, 0.8 * rise)
    body.kneeward_step = min(body.longest_leg - 0.45 * body.straight_leg, body.upward_step)
    body.longest_leap = min(1.3 * body.height, way / 2)
    body.climbing = min(0.18 * body.pace * body.height, rise * body.lift_speed / 7)
    body.overhang = max(abs(robot.trunk[:, 0]).max() - body.stance[0].real, 0.0)


def _describe_joints(robot: Robot, body: Body) -> None:
    model, standing = robot.model, robot.standing[7:]
    body.leg_joints, body.standing = robot.leg_joints, standing
    body.torque_limit, body.speed_limit = robot.torque_limits, robot.speed_limits
    body.lower_stop, body.upper_stop = robot.lower_limits, robot.upper_limits
    body.drives = np.column_stack([model.armature[6:], robot.dry_friction, model.damping[6:]])
    body.compliance, body.delay = robot.compliance, robot.delay + robot.torque_lag
    body.lower = np.minimum(robot.lower_limits + STOP_MARGIN, standing)
    body.upper = np.maximum(robot.upper_limits - STOP_MARGIN, standing)
    extremes = []
    for foot, knee in zip(robot.feet, robot.leg_joints[:, 2], strict=True):
        angles, lengths, body.straight_leg = _knee_range(
            robot, foot, body.lower[knee], body.upper[knee]
        )
        body.lower[knee], body.upper[knee] = angles.min(), angles.max()
        soon = abs(angles - standing[knee]) <= _FOLDING * body.speed_limit[knee] * body.time_scale
        extremes.append((lengths.min(), lengths[soon].min(), lengths.max()))
    body.shortest_leg, body.folded_leg, _ = np.max(extremes, axis=0)
    body.longest_leg = np.min(extremes, axis=0)[2]


def _knee_range(robot: Robot, foot: str, lower: float, upper: float) -> tuple[Array, Array, float]:
    """The angles of a knee that is bent its own way; the leg's lengths at them, and straight."""
    model = robot.model
    frame = model.frames[model.getFrameId(foot)]
    knee, placement = model.joints[frame.parentJoint], model.jointPlacements[frame.parentJoint]
    axis = pin.computeJointJacobian(model, model.createData(), robot.standing, knee.id)
    axis = axis[3:, knee.idx_v]
    thigh, shank = (
        each - axis * (axis @ each)
        for each in (-placement.inverse().translation, frame.placement.translation)
    )
    straight = np.arctan2(np.cross(shank, thigh) @ axis, shank @ thigh)
    standing = robot.standing[knee.idx_q]
    bend = (standing - straight + np.pi) % (2 * np.pi) - np.pi
    bends = np.r_[bend, np.linspace(0, np.copysign(np.pi, bend), 300)]
    a, b, angles = np.linalg.norm(thigh), np.linalg.norm(shank), standing + bends - bend
    lengths = np.sqrt(np.abs(a * a + b * b + 2 * a * b * np.cos(bends)))
    usable = (lower <= angles) & (angles <= upper) & (lengths <= _STRAIGHTEST * (a + b))
    usable[0] = True
    return angles[usable], lengths[usable], float(a + b)


def _describe_links(robot: Robot, links: Links) -> None:
    model, data = robot.model, robot.model.createData()

    def add(link: int, placement: pin.SE3, inertia: pin.Inertia) -> None:
        rows = slice(3 * link, 3 * link + 3)
        links.origin[link], links.axes[rows] = placement.translation, placement.rotation.T
        links.mass[link], links.centre[link] = inertia.mass, inertia.lever
        links.inertia[rows] = inertia.inertia

    add(0, pin.SE3.Identity(), model.inertias[1])
    for leg, joints in enumerate(robot.leg_joints):
        parent = pin.SE3.Identity()
        for n, joint in enumerate((joints + 2).tolist()):
            axis = pin.computeJointJacobian(model, data, robot.standing, joint)[3:, 4 + joint]
            rotation = pin.Quaternion.FromTwoVectors(np.array([0.0, 0.0, 1.0]), axis).matrix()
            own = pin.SE3(rotation, np.zeros(3))
            placement = parent.inverse() * model.jointPlacements[joint] * own
            add(1 + 3 * leg + n, placement, own.actInv(model.inertias[joint]))
            parent = own
        foot = model.frames[model.getFrameId(robot.feet[leg])].placement.translation
        links.foot[leg] = parent.actInv(foot)


def _describe_legs(robot: Robot, body: Body) -> None:
    model, data = robot.model, robot.model.createData()
    frames = [model.getFrameId(foot) for foot in robot.feet]
    q = np.array(robot.standing)
    momentum = pin.computeCentroidalMap(model, data, q).copy()
    inertia = pin.crba(model, data, q).copy()
    pin.computeJointJacobians(model, data, q)
    pin.updateFramePlacements(model, data)

    speeds, efforts = [], []
    body.inertia, body.copper = momentum[3:, 3:6], copper_losses(robot)
    body.foot_mass[:] = body.gearing[:] = body.swing_heat[:] = 0
    for leg, (frame, joints) in enumerate(zip(frames, robot.leg_joints, strict=True)):
        jacobian = pin.getFrameJacobian(model, data, frame, pin.LOCAL_WORLD_ALIGNED)
        inverse = np.linalg.pinv(jacobian[:3, 6 + joints])
        leg_inertia = inertia[np.ix_(6 + joints, 6 + joints)]
        body.leg_momentum[6 * leg : 6 * leg + 6] = momentum[:, 6 + joints] @ inverse
        body.inertia -= momentum[3:, 6 + joints] @ inverse @ jacobian[:3, 3:6]
        body.swing_heat += body.copper[joints] @ (leg_inertia @ inverse[:, ::2]) ** 2 / 4
        speeds.append(1 / np.abs(inverse / robot.speed_limits[joints, None]).max(axis=0))
        efforts.append(np.abs(leg_inertia @ inverse[:, 0] / robot.torque_limits[joints]).max())
        bare = leg_inertia - np.diag(model.armature[6 + joints])
        body.link_inertia[joints] = 1 / np.diag(np.linalg.inv(bare))
        body.foot_mass += np.diag(inverse.T @ bare @ inverse)[::2] / 4
        body.gearing += np.abs(inverse.T[::2]) / 4

    stance = np.array([complex(*data.oMf[frame].translation[:2]) for frame in frames])
    body.stance = stance - stance.mean()
    for leg, (side, hip, _) in enumerate((robot.leg_joints + 2).tolist()):
        origin, axis = (
            data.oMi[side].translation,
            pin.getJointJacobian(model, data, side, pin.WORLD),
        )
        axis = axis[3:, 4 + side]
        body.hip[leg] = origin + axis * (axis @ (data.oMi[hip].translation - origin)) - q[:3]
        knee = data.oMi[int(robot.leg_joints[leg, 2]) + 2].translation
        ends = data.oMi[hip].translation + data.oMf[frames[leg]].translation
        body.knee_way[leg] = math.copysign(1, knee[0] - ends[0] / 2)
    body.hip_height = body.hip[:, 2].mean()
    side, hip = (robot.leg_joints[0, :2] + 2).tolist()
    arm = data.oMf[frames[0]].translation - data.oMi[side].translation
    body.leg_offset = abs(arm @ pin.getJointJacobian(model, data, hip, pin.WORLD)[3:, 4 + hip])
    body.longest_leg = np.hypot(body.longest_leg, body.leg_offset)
    body.straight_leg = np.hypot(body.straight_leg, body.leg_offset)
    body.standing_leg = math.dist(data.oMf[frames[0]].translation - q[:3], body.hip[0])
    body.raised_reach[:] = [_raised_reach(robot, data, leg, body) for leg in range(4)]
    body.swing_acceleration = 1 / max(efforts)
    body.swing_speed, _, body.lift_speed = np.min(speeds, axis=0)
    body.inverse_inertia[:] = np.linalg.inv(body.inertia)
    body.power = body.copper[hip - 2] * (body.weight * body.height) ** 2
    body.holding = pin.computeGeneralizedGravity(model, data, q)[6:]


def _raised_reach(robot: Robot, data: pin.Data, leg: int, body: Body) -> tuple[float, float]:
    """From the side, over the ranges of the hip and the knee. A short hip range leaves little.

    `data` holds the standing pose's placements and Jacobians.
    """
    model = robot.model
    standing = complex(*data.oMf[model.getFrameId(robot.feet[leg])].translation[::2])
    feet = np.array([standing])
    for joint in robot.leg_joints[leg, :0:-1].tolist():
        pivot = complex(*data.oMi[joint + 2].translation[::2])
        about_y = pin.getJointJacobian(model, data, joint + 2, pin.WORLD)[4, 6 + joint]
        ends = np.clip([body.lower[joint], body.upper[joint]] - body.standing[joint], -np.pi, np.pi)
        turns = np.exp(-1j * np.sign(about_y) * np.linspace(ends[0], ends[1], 200))
        feet = pivot + np.outer(feet - pivot, turns).ravel()
    raised = feet[(standing.imag + _RAISED * body.height < feet.imag) & (feet.imag < pivot.imag)]
    ahead = raised.real - standing.real
    return -ahead.min(initial=0.0), ahead.max(initial=0.0)
