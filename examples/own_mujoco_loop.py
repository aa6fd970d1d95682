"""sbip's controller inside your own MuJoCo loop, on MuJoCo's own contacts."""

import mujoco
import numpy as np

import sbip
from sbip.sim.model import mujoco_spec

robot = sbip.load_robot("go2")
# Any model of the robot will do, if you put its joints in the order of robot.model.names.
spec = mujoco_spec(robot)
spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=(0, 0, 1))
spec.option.timestep = 0.00125
spec.option.cone, spec.option.impratio = mujoco.mjtCone.mjCONE_ELLIPTIC, 10
model = spec.compile()
data = mujoco.MjData(model)
data.qpos = np.r_[robot.standing[:3], robot.standing[6], robot.standing[3:6], robot.standing[7:]]


def observe() -> sbip.State:
    """Pinocchio's quaternion is xyzw, and its base velocity is in the base frame."""
    to_world = np.empty(9)
    mujoco.mju_quat2Mat(to_world, data.qpos[3:7])
    q = np.r_[data.qpos[:3], data.qpos[4:7], data.qpos[3], data.qpos[7:]]
    return sbip.State(data.time, q, np.r_[data.qvel[:3] @ to_world.reshape(3, 3), data.qvel[3:]])


controller = sbip.LocomotionController(robot, rate=400)  # it works the ground out as it walks
while data.time < 4:
    command = controller.step(observe(), sbip.Velocity(forward=0.5))
    for _ in range(2):
        torque = command.torque + command.kp * (command.position - data.qpos[7:])
        torque += command.kd * (command.velocity - data.qvel[6:])
        data.qfrc_applied[6:] = np.clip(torque, -robot.torque_limits, robot.torque_limits)
        mujoco.mj_step(model, data)

print(f"walked {data.qpos[0]:.2f} m, with the base {data.qpos[2]:.2f} m above the floor")
