"""Every quadruped of MuJoCo Menagerie from its own MJCF, with that file's drives.

Go2 also trots inside its own scene, stepped by MuJoCo alone.

    git clone https://github.com/google-deepmind/mujoco_menagerie
    python -m benchmarks.menagerie mujoco_menagerie [MORE MODELS ...]
"""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
import pinocchio as pin

import sbip
from benchmarks.robots import trot_each
from benchmarks.trials import Bench, run_parts
from sbip.sweep.challenges import natural_speed
from sbip.sweep.trial import FROUDE_SPEED

MODELS = (
    "anybotics_anymal_b/anymal_b.xml",
    "anybotics_anymal_c/anymal_c.xml",
    "boston_dynamics_spot/spot.xml",
    "google_barkour_v0/barkour_v0.xml",
    "google_barkour_vb/barkour_vb.xml",
    "unitree_a1/a1.xml",
    "unitree_go1/go1.xml",
    "unitree_go2/go2.xml",
)


def trot_in(
    scene: Path, model: Any, step: Callable[[Any], None], asked: sbip.Velocity, duration: float
) -> Iterator[tuple[Any, sbip.LocomotionController]]:
    """The data before each step. The time step and the motors are as the scene's file has them."""
    robot = sbip.load_robot(scene)
    data, names = mujoco.MjData(model), list(robot.model.names)[2:]
    joints = [model.joint(name) for name in names]
    angles, speeds = [j.qposadr[0] for j in joints], [j.dofadr[0] for j in joints]
    motors = [model.actuator_trnid[:, 0].tolist().index(joint.id) for joint in joints]
    data.qpos[:7], data.qpos[angles] = (*robot.standing[:3], 1, 0, 0, 0), robot.standing[7:]
    controller = sbip.LocomotionController(robot, rate=1 / model.opt.timestep)
    while data.time < duration:
        q = np.r_[data.qpos[:3], np.roll(data.qpos[3:7], -1), data.qpos[angles]]
        v = np.r_[
            data.qvel[:3] @ pin.Quaternion(q[3:7]).matrix(), data.qvel[3:6], data.qvel[speeds]
        ]
        command = controller.step(sbip.State(data.time, q, v), asked)
        servo = command.kp * (command.position - q[7:]) + command.kd * (command.velocity - v[6:])
        data.ctrl[motors] = command.torque + servo
        yield data, controller
        step(data)


def models(bench: Bench) -> None:
    paths = *(bench.arguments.folder / name for name in MODELS), *bench.arguments.more
    trot_each(bench, "Models with their own drives", {path.stem: path for path in paths})


def in_its_own_scene(bench: Bench) -> None:
    scene, duration = bench.arguments.folder / "unitree_go2/scene.xml", bench.seconds(20)
    model, lowest = mujoco.MjModel.from_xml_path(str(scene)), np.inf
    asked = sbip.Velocity(FROUDE_SPEED * natural_speed(sbip.load_robot(scene)))
    for data, controller in trot_in(scene, model, partial(mujoco.mj_step, model), asked, duration):  # noqa: B007
        lowest = min(lowest, data.qpos[2])
    bench.table("Go2 in its own scene.", "Asked, m", "Walked, m", "Lowest base, m", "Fault")
    bench.row([asked.forward * duration, data.qpos[0], lowest, controller.status.fault])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="a checkout of Menagerie")
    parser.add_argument("more", type=Path, nargs="*", help="other models, such as a xacro")
    run_parts(parser, {"models": models, "scene": in_its_own_scene}, robots=())
