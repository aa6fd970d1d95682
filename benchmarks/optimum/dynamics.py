"""A robot's full rigid-body dynamics as CasADi functions, from its Pinocchio model.

q is the base's position, its roll, pitch and yaw, and the joints. v is the derivative of q.
"""

import casadi as ca
import numpy as np
import pinocchio as pin

from sbip.core.signals import Array
from sbip.robot import Robot
from sbip.sim.model import joint_axes

SIZE = 18
_X, _Y, _Z = np.eye(3)


class Dynamics:
    """Feet and knees are columns, in the order FL, FR, RL, RR, in the world's axes."""

    def __init__(self, robot: Robot) -> None:
        model = robot.model
        q, v, a = (ca.SX.sym(name, SIZE) for name in "qva")
        forces, gravity = ca.SX.sym("forces", 3, 4), ca.SX.sym("gravity")
        rotations, origins, twists = _links(robot, q, v)

        soles, slips, knees = [], [], []
        for name in robot.feet:
            frame = model.frames[model.getFrameId(name)]
            link, centre = frame.parentJoint - 1, frame.placement.translation
            rotation, twist = rotations[link], twists[link]
            # The foot is a ball. The force acts at its lowest point, so a foot that holds rolls.
            arm = centre - robot.foot_radius * rotation[2, :].T
            soles.append(origins[link] + rotation @ centre - robot.foot_radius * _Z)
            slips.append(rotation @ (twist[:3] + ca.cross(twist[3:], arm)))
            knees.append(origins[link])

        wrenches = []
        for inertia, rotation, twist in zip(model.inertias[1:], rotations, twists, strict=True):
            change = ca.jtimes(twist, ca.vertcat(q, v), ca.vertcat(v, a))
            change[:3] += gravity * rotation[2, :].T
            momentum = inertia.matrix() @ twist
            linear, angular = momentum[:3], momentum[3:]
            turning = ca.vertcat(
                ca.cross(twist[3:], linear),
                ca.cross(twist[3:], angular) + ca.cross(twist[:3], linear),
            )
            wrenches.append(inertia.matrix() @ change + turning)
        # By virtual power: each wrench through the transpose of its twist's Jacobian.
        motions, loads = ca.vertcat(*twists, *slips), ca.vertcat(*wrenches, -ca.vec(forces))
        torques = ca.jtimes(motions, v, loads, True) + model.armature * a

        options = {"cse": True}
        self.inverse = ca.Function("inverse", [q, v, a, forces, gravity], [torques], options)
        """Generalised forces, with the rotors' inertia but no friction."""
        points = [ca.horzcat(*each) for each in (soles, slips, knees)]
        self.feet = ca.Function("feet", [q, v], points, options)
        """Each foot's lowest point, the velocity of the material there, and each knee."""


def _links(robot: Robot, q: ca.SX, v: ca.SX) -> tuple[list[ca.SX], list[ca.SX], list[ca.SX]]:
    """Each link's rotation, origin and twist in its own frame, the trunk first."""
    roll, pitch, yaw = _turn(_X, q[3]), _turn(_Y, q[4]), _turn(_Z, q[5])
    rotations, origins = [yaw @ pitch @ roll], [q[:3]]
    angular = _X * v[3] + roll.T @ (_Y * v[4] + pitch.T @ (_Z * v[5]))
    twists = [ca.vertcat(rotations[0].T @ v[:3], angular)]
    for joint, axis in enumerate(joint_axes(robot)):
        placement, parent = robot.model.jointPlacements[joint + 2], robot.model.parents[joint + 2]
        above, offset = twists[parent - 1], placement.translation
        turn = placement.rotation @ _turn(axis, q[6 + joint])
        origins.append(origins[parent - 1] + rotations[parent - 1] @ offset)
        rotations.append(rotations[parent - 1] @ turn)
        linear = turn.T @ (above[:3] + ca.cross(above[3:], offset))
        twists.append(ca.vertcat(linear, turn.T @ above[3:] + axis * v[6 + joint]))
    return rotations, origins, twists


def _turn(axis: Array, angle: ca.SX) -> ca.SX:
    along = np.outer(axis, axis)
    return along + (np.eye(3) - along) * ca.cos(angle) + pin.skew(axis) * ca.sin(angle)


def mirror(robot: Robot) -> Array:
    """The matrix that swaps left and right in v, and in q less the standing pose."""
    model, data = robot.model, robot.model.createData()
    axes = pin.computeJointJacobians(model, data, robot.standing)[3:]
    matrix = np.zeros((SIZE, SIZE))
    matrix[:6, :6] = np.diag([1, -1, 1, -1, 1, -1])
    joints = 6 + robot.leg_joints
    for one, other in zip(joints.ravel(), joints[[1, 0, 3, 2]].ravel(), strict=True):
        matrix[one, other] = np.sign(axes[:, one] @ (axes[:, other] * [-1, 1, -1]))
    return matrix
