"""The shapes of a quadruped's legs that `Robot.limbs` leaves out, and where all of them are."""

import numpy as np
import pinocchio as pin

from sbip.core.signals import Array
from sbip.robot.quadruped import Capsule, Robot

_HIP_RADIUS = 0.11  # of the leg's length: Go2's and ANYmal C's hip motors both have about this
_INSIDE_BELLY = 0.8  # of the belly's depth below the hips


def foot_balls(robot: Robot) -> list[Capsule]:
    frames = (robot.model.frames[robot.model.getFrameId(name)] for name in robot.feet)
    centres = ((frame.parentJoint - 2, np.array(frame.placement.translation)) for frame in frames)
    return [Capsule(joint, centre, centre, robot.foot_radius) for joint, centre in centres]


def hip_balls(robot: Robot) -> list[Capsule]:
    """The motor that drives each thigh, whose outer face is the thigh's own."""
    balls, placements = [], robot.model.jointPlacements
    for (first, hip, knee), foot in zip(robot.leg_joints.tolist(), foot_balls(robot), strict=True):
        thigh = next((limb for limb in robot.limbs if limb.joint == hip), None)
        if thigh is None:
            continue
        length = np.linalg.norm(placements[knee + 2].translation) + np.linalg.norm(foot.end)
        belly = placements[first + 2].translation[2] - robot.trunk[0, 2]
        radius = max(float(min(_HIP_RADIUS * length, _INSIDE_BELLY * belly)), thigh.radius)
        outward = placements[first + 2].rotation[1] * np.sign(placements[first + 2].translation[1])
        centre = placements[hip + 2].act(thigh.start) - (radius - thigh.radius) * outward
        balls.append(Capsule(first, centre, centre, radius))
    return balls


def lowest_points(robot: Robot, q: Array) -> Array:
    """The bottom of each foot, hip and end of a limb, in the world."""
    data = robot.model.createData()
    pin.forwardKinematics(robot.model, data, q)
    return np.array(
        [
            data.oMi[shape.joint + 2].act(end) - (0, 0, shape.radius)
            for shape in (*robot.limbs, *foot_balls(robot), *hip_balls(robot))
            for end in (shape.start, shape.end)
        ]
    )
