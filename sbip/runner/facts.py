"""What a log says of its robot, so that it can be judged and drawn without the robot's files."""

from typing import Any

from sbip.robot import Robot
from sbip.robot.motors import copper_losses
from sbip.sim.model import joint_axes

__all__ = ["robot_facts"]


def robot_facts(robot: Robot) -> dict[str, Any]:
    """Plain values. In the skeleton a parent is a place in the joint vector, or -1 for the base."""
    model, axes = robot.model, joint_axes(robot)
    joints = [
        {
            "parent": model.parents[index] - 2,
            "position": model.jointPlacements[index].translation.tolist(),
            "rotation": model.jointPlacements[index].rotation.tolist(),
            "axis": axes[index - 2].tolist(),
        }
        for index in range(2, model.njoints)
    ]
    frames = [model.frames[model.getFrameId(name)] for name in robot.feet]
    feet = [
        {"parent": frame.parentJoint - 2, "position": frame.placement.translation.tolist()}
        for frame in frames
    ]
    limbs = [
        {
            "parent": limb.joint,
            "ends": [limb.start.tolist(), limb.end.tolist()],
            "radius": limb.radius,
        }
        for limb in robot.limbs
    ]
    motors = robot.motors
    return {
        "name": robot.name,
        "mass": robot.mass,
        "joint_names": list(model.names)[2:],
        "leg_joints": robot.leg_joints.tolist(),
        "torque_limits": robot.torque_limits.tolist(),
        "speed_limits": robot.speed_limits.tolist(),
        "lower_limits": robot.lower_limits.tolist(),
        "upper_limits": robot.upper_limits.tolist(),
        "standing_height": robot.standing_height,
        "foot_radius": robot.foot_radius,
        "trunk": robot.trunk.tolist(),
        "motors": {
            "copper_losses": copper_losses(robot).tolist(),
            "stated": motors.resistance is not None,
            "idle_power": motors.idle_power,
            "battery": motors.battery,
        },
        "skeleton": {"joints": joints, "feet": feet, "limbs": limbs},
    }
