from itertools import pairwise

import mujoco
import numpy as np
import pinocchio as pin
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sbip.arm.forces import rim_distance
from sbip.arm.model import TIP, ArmSettings, load_arm
from sbip.arm.simulator import ArmSimulation, arm_spec
from sbip.arm.workcell import ArmSensors, Workcell, Workpiece
from sbip.core.errors import InputError, RunError
from sbip.core.files import bundled
from sbip.core.signals import JointCommand
from wbc.force import Frame, Impedance, Spring, Target

ARM = load_arm("ur5")
URDF = (bundled("robots") / "ur5/ur5.urdf").read_text()


def drive(plant, wrench, duration, damping=200):
    """Apply a wrench at the tool, whose orientation is held."""
    law = Impedance(Frame(ARM.model, TIP), Spring((0, 50), [damping] * 3 + [3, 3, 1]))
    target, seen, zero = (
        Target(ARM.tip_position, ARM.tip_rotation, wrench=wrench),
        plant.reset(),
        np.zeros(6),
    )
    for _ in range(round(duration * plant.rate)):
        torque = law.step(seen.time, seen.joint_positions, seen.joint_velocities, target)
        seen = plant.step(JointCommand(zero, zero, zero, zero, torque))
    return seen


@pytest.mark.parametrize("elbow", ["revolute", "prismatic"])
def test_mujoco_and_pinocchio_have_the_same_arm(elbow, tmp_path):
    (path := tmp_path / "arm.urdf").write_text(
        URDF.replace('"wrist_1_joint" type="revolute"', f'"wrist_1_joint" type="{elbow}"')
    )
    arm = load_arm(str(path), ArmSettings(flange="tool0", start=(0.2, -1.4, 1.7, 0.1, -1.0, 0.3)))
    model = arm_spec(arm).compile()
    data, (q, v, a) = mujoco.MjData(model), np.random.default_rng(0).uniform(-1, 1, (3, 6))
    data.qpos, data.qvel, data.qacc = q, v, a
    mujoco.mj_inverse(model, data)
    assert data.qfrc_inverse == pytest.approx(pin.rnea(arm.model, arm.model.createData(), q, v, a))
    tip = Frame(arm.model, TIP)
    tip.update(q, v)
    assert data.site_xpos[0] == pytest.approx(tip.position)


@pytest.mark.parametrize("stiffness", [2e3, 1e6])
def test_the_surface_gives_by_force_over_stiffness_and_the_sensor_reads_it(stiffness):
    cell = Workcell(
        surface=Workpiece(stiffness=stiffness, gap=0), sensors=ArmSensors(force_bias=0.5)
    )
    plant = ArmSimulation(ARM, cell)
    seen = drive(plant, [0, 0, -20, 0, 0, 0], 1.0)
    assert ARM.tip_position[2] - plant.tip_position[2] == pytest.approx(20 / stiffness, rel=2e-3)
    assert plant.wrench[2] == pytest.approx(-20, rel=2e-3)
    assert abs(seen.wrench - plant.wrench)[:3] == pytest.approx(0.5, abs=1e-3)


@pytest.mark.parametrize(("push", "friction"), [(5, 5), (12, 8)])
def test_the_tool_sticks_inside_the_friction_cone_and_slides_outside(push, friction):
    plant = ArmSimulation(ARM, Workcell(surface=Workpiece(material="wood", friction=0.4, gap=0)))
    drive(plant, [0, push, -20, 0, 0, 0], 1.0)
    assert plant.wrench[1] == pytest.approx(friction, rel=0.02)
    assert plant.twist[1] == pytest.approx((push - friction) / 200, abs=5e-4)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.floats(-3, 3), st.floats(-3, 3))
def test_the_rim_of_a_hole_is_as_far_as_its_nearest_point(out, up):
    steps = np.linspace(0, 1, 4001)[:, None]
    corners = np.array([[9, 0], [1, 0], [0, -1], [0, -9]])
    outline = np.vstack([a + steps * (b - a) for a, b in pairwise(corners)])
    inside = out > 0 and up < 0 and up < out - 1
    distance, *normal = rim_distance(out, up, 1.0)
    nearest = np.linalg.norm(outline - (out, up), axis=1).min()
    assert distance == pytest.approx(-nearest if inside else nearest, abs=2e-3)
    assert np.linalg.norm(outline - ((out, up) - distance * np.array(normal)), axis=1).min() < 2e-3


@pytest.mark.parametrize("torque", [np.full(6, np.nan), np.zeros(5)])
def test_a_bad_command_is_refused(torque):
    with pytest.raises(RunError, match="joint command"):
        ArmSimulation(ARM, Workcell()).step(JointCommand(*np.zeros((4, 6)), torque))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({}, "needs a flange.*tool0"),
        ({"flange": "tool"}, "did you mean 'tool0'"),
        ({"flange": "forearm_link"}, "six joints"),
        ({"flange": "tool0"}, "needs a start.*elbow_joint"),
        ({"flange": "tool0", "start": (0, -80, 90, 0, 0, 0)}, "shoulder_lift_joint at -80"),
        ({"flange": "tool0", "start": (0,) * 6}, "singular"),
    ],
)
def test_a_urdf_that_cannot_be_used_says_why(keys, message):
    with pytest.raises(InputError, match=message):
        load_arm(str(bundled("robots") / "ur5/ur5.urdf"), ArmSettings(**keys))
