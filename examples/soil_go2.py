"""sbip's controller on sand, in MuJoCo Menagerie's Go2 scene as it is.

git clone https://github.com/google-deepmind/mujoco_menagerie
python examples/soil_go2.py mujoco_menagerie/unitree_go2/scene.xml [PICTURE.png]
"""

import sys

import mujoco
import numpy as np
from PIL import Image

import sbip
import sbip.soil

model = mujoco.MjModel.from_xml_path(sys.argv[1])
bed = sbip.soil.Bed(model, floor="floor", law="granular", hardness=2.0)

robot, data = sbip.load_robot(sys.argv[1]), mujoco.MjData(model)
joints = [model.joint(name) for name in list(robot.model.names)[2:]]
angles, speeds = [joint.qposadr[0] for joint in joints], [joint.dofadr[0] for joint in joints]
motors = [model.actuator_trnid[:, 0].tolist().index(joint.id) for joint in joints]
data.qpos[:7], data.qpos[angles] = (*robot.standing[:3], 1, 0, 0, 0), robot.standing[7:]

controller = sbip.LocomotionController(robot, rate=1 / model.opt.timestep)
to_world = np.empty((3, 3))
while data.time < 5:
    # Pinocchio's quaternion is xyzw, and its base velocity is in the base frame.
    mujoco.mju_quat2Mat(to_world.ravel(), data.qpos[3:7])
    q = np.r_[data.qpos[:3], data.qpos[4:7], data.qpos[3], data.qpos[angles]]
    v = np.r_[data.qvel[:3] @ to_world, data.qvel[3:6], data.qvel[speeds]]
    command = controller.step(sbip.State(data.time, q, v), sbip.Velocity(forward=0.5))
    servo = command.kp * (command.position - q[7:]) + command.kd * (command.velocity - v[6:])
    data.ctrl[motors] = command.torque + servo
    bed.step(data)

print(f"walked {data.qpos[0]:.2f} m, and left {len(bed.prints)} prints")
if sys.argv[2:]:
    camera = mujoco.MjvCamera()
    camera.lookat, camera.distance = data.qpos[:3] - (0.35, 0, 0.15), 1.4
    camera.azimuth, camera.elevation = 60, -28
    with mujoco.Renderer(model, 400, 640) as renderer:
        renderer.update_scene(data, camera)
        bed.draw(renderer.scene)
        Image.fromarray(renderer.render()).save(sys.argv[2])
