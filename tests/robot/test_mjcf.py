import mujoco
import numpy as np
import pinocchio as pin
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sbip
from sbip.cli import main
from tests.robot.models import CORNERS


def leg(name, x, y, twist):
    """With what URDF cannot say: anchors off the body's origin, and a reference angle."""
    return f"""
    <body name="{name}_hip" pos="{0.2 * x} {0.06 * y} 0">
      <joint name="{name}1" axis="1 0 0" pos="{twist / 1000} 0 0"/><geom size="0.04"/>
      <body name="{name}_thigh" pos="0 {0.05 * y} -0.02" euler="0 {twist} 0">
        <joint name="{name}2" pos="0 0 0.02" ref="{twist}"/>
        <geom type="capsule" size="0.02" fromto="0 0 0.02 0 0 -0.18"/>
        <body name="{name}_shank" pos="0 0 -0.18">
          <joint name="{name}3" class="knee"/>
          <geom type="capsule" size="0.012" fromto="0 0 0 0 0 -0.2"/>
          <body pos="0 0 -0.2"><geom size="0.025"/></body>
    </body></body></body>"""


def dog(twist=20):
    motors = "".join(
        f'<motor joint="{n}1" gear="10" ctrlrange="-2 2"/>'
        f'<position joint="{n}2" kp="50" ctrlrange="-1 1" forcerange="-24 24"/>'
        f'<motor joint="{n}3" ctrlrange="-90 90"/>'
        for n in CORNERS
    )
    legs = "".join(leg(name, *corner, twist) for name, corner in CORNERS.items())
    return f"""<!-- dög --><mujoco>
    <default><joint axis="0 1 0" range="-160 160" armature="0.01" damping="0.3" frictionloss="0.2"/>
      <default class="knee"><joint armature="0.02" actuatorfrcrange="-35 35"/></default></default>
    <asset><mesh name="shell" file="absent.stl"/><texture name="t" type="2d" file="absent.png"/>
      <material name="m" texture="t"/></asset>
    <worldbody><body name="trunk" pos="1 2 0.4"><freejoint/>
      <inertial pos="0.01 0 0" euler="5 90 15" mass="8" diaginertia="0.15 0.13 0.04"/>
      <geom type="mesh" mesh="shell" material="m"/><geom type="box" size="0.25 0.1 0.05"/>
      {legs}</body></worldbody><actuator>{motors}</actuator></mujoco>"""


SCENE = """<mujoco><include file="parts/dog.xml"/><worldbody><geom type="plane" size="0 0 1"/>
  <body><freejoint/><geom size="0.1"/></body></worldbody></mujoco>"""


def saved(folder, text, name="dog.xml", **how):
    (path := folder / name).parent.mkdir(exist_ok=True)
    path.write_text(text, **{"encoding": "utf-8"} | how)
    return path


def without_assets(text):
    text = text[: text.index("<asset>")] + text[text.index("</asset>") + 8 :]
    return text.replace('<geom type="mesh" mesh="shell" material="m"/>', "")


@settings(max_examples=6, derandomize=True, deadline=None)
@given(st.integers(-40, 40), st.integers(0, 1000))
def test_the_dynamics_are_mujocos_own(tmp_path_factory, twist, seed):
    robot = sbip.load_robot(saved(tmp_path_factory.mktemp("dog"), dog(twist)))
    model = mujoco.MjModel.from_xml_string(without_assets(dog(twist)))
    model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_CONSTRAINT
    data, random = mujoco.MjData(model), np.random.default_rng(seed)
    q, (v, a) = pin.neutral(robot.model), random.normal(size=(2, 18))
    q[7:], v[:6] = random.uniform(-2, 2, 12), 0
    assert list(robot.model.names)[2:] == [model.joint(1 + i).name for i in range(12)]
    data.qpos[7:], data.qvel, data.qacc = q[7:], v, a
    mujoco.mj_inverse(model, data)
    ours = pin.rnea(robot.model, robot.model.createData(), q, v, a) + robot.model.damping * v
    assert ours == pytest.approx(data.qfrc_inverse, abs=1e-7)


def test_a_scene_gives_its_robot_with_the_files_drives(tmp_path):
    saved(tmp_path, dog(), "parts/dog.xml", encoding="utf-8-sig", newline="\r\n")
    robot = sbip.load_robot(saved(tmp_path, SCENE, "Scene.XML"))
    assert robot.torque_limits.tolist() == [20, 24, 35] * 4
    assert robot.model.armature[6:].tolist() == [0.01, 0.01, 0.02] * 4
    assert robot.dry_friction.tolist() == [0.2] * 12
    assert robot.upper_limits == pytest.approx(np.radians(160))
    assert robot.foot_radius == 0.025


def test_a_leg_that_is_only_a_mesh_ends_where_the_mesh_does(tmp_path):
    corners = " ".join(
        f"{x} {y} {z}" for x in (-0.01, 0.01) for y in (-0.01, 0.01) for z in (0, -0.2)
    )
    text = dog().replace("<asset>", f'<asset><mesh name="shin" vertex="{corners}"/>')
    text = text.replace(
        'type="capsule" size="0.012" fromto="0 0 0 0 0 -0.2"', 'type="mesh" mesh="shin"'
    )
    text = text.replace('<body pos="0 0 -0.2"><geom size="0.025"/></body>', "")
    model = (robot := sbip.load_robot(saved(tmp_path, text))).model
    foot = model.frames[model.getFrameId(robot.feet[0])]
    assert foot.placement.translation == pytest.approx([0, 0, -0.2], abs=1e-6)
    assert model.inertias[foot.parentJoint].mass == pytest.approx(1000 * 0.02 * 0.02 * 0.2)


def test_what_is_left_out_is_said(tmp_path):
    robot = sbip.load_robot(saved(tmp_path, dog().replace('armature="0.02"', 'stiffness="2"')))
    assert "leaving out its joint springs" in robot.notes


@pytest.mark.parametrize(
    ("text", "encoding", "cause"),
    [
        (None, "", r"includes 'parts/dog\.xml', but there is no"),
        (dog()[:-20], "utf-8", r"dog\.xml: is not well-formed XML.*line"),
        (dog().replace("armature", "armatur"), "utf-8", "MuJoCo refuses it.*armatur"),
        (dog().replace('joint="a1"', 'joint="z"'), "utf-8", "MuJoCo refuses it.*'z'"),
        (dog(), "utf-16", r"dog\.xml: MuJoCo reads only UTF-8"),
        ('<mujoco><include file="parts/dog.xml"/></mujoco>', "utf-8", "limit of 200 files"),
        ('<mujoco><replicate count="1000000"/></mujoco>', "utf-8", "replicas"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_broken_file_is_named_with_the_cause(text, encoding, cause, tmp_path, capfd):
    if text:
        saved(tmp_path, text, "parts/dog.xml", encoding=encoding)
    with pytest.raises(sbip.InputError, match=rf"scene\.xml: .*{cause}") as caught:
        sbip.load_robot(saved(tmp_path, SCENE, "scene.xml"))
    assert "\n" not in str(caught.value) and capfd.readouterr() == ("", "")


def test_it_walks_and_its_log_outlives_an_edit_of_an_included_file(tmp_path, capsys):
    part, scene = saved(tmp_path, dog(), "parts/dog.xml"), saved(tmp_path, SCENE, "scene.xml")
    assert main(["robot", "check", str(scene)]) == 0
    assert "Nothing is wrong" in capsys.readouterr().out
    log = sbip.run(sbip.Scenario(robot=str(scene), duration=0.1)).save(tmp_path / "log.npz")
    part.write_text(dog().replace('mass="8"', 'mass="9"'), encoding="utf-8")
    assert main(["run", str(log), "--out", str(tmp_path / "again")]) == 0
    assert "matches the log exactly" in "".join(capsys.readouterr())


MOTOR = '<motor joint="a1" gear="10" ctrlrange="-2 2"/>'
DRIVES = {
    "after a pid": ('<pid joint="b1" kp="9" forcerange="-1 1"/>' + MOTOR, ""),
    "after an orientation": ('<orientation site="s" refsite="r" kp="1"/>' + MOTOR, ""),
    "disabled": (MOTOR + '<motor joint="a1" group="3" armature="1"/>', 'actuatorgroupdisable="3"'),
    "with a damper": (MOTOR + '<damper joint="a1" kv="1" ctrlrange="0 1"/>', ""),
    "one each way": (
        '<motor joint="a1" ctrlrange="0 30"/><motor joint="a1" gear="-2" ctrlrange="0 11"/>',
        "",
    ),
    "by voltage": (
        '<dcmotor joint="a1" motorconst=".1" resistance=".5" ctrlrange="-24 24" gear="6"/>',
        "",
    ),
    "integrating": (
        '<general joint="a1" dyntype="integrator" ctrlrange="-1 1" actrange="-7 7" gainprm="3"/>',
        "",
    ),
}


@pytest.mark.skipif(mujoco.mj_version() < 4_000_000, reason="these actuators are newer")
@pytest.mark.parametrize("name", DRIVES)
def test_a_drive_gives_what_it_gives_in_mujoco_at_full_command(tmp_path, name):
    actuators, option = DRIVES[name]
    text = without_assets(dog()).replace(MOTOR, actuators)
    text = text.replace("<freejoint/>", '<freejoint/><site name="s"/>')
    text = text.replace("<worldbody>", f'<option {option}/><worldbody><site name="r"/>')
    model = mujoco.MjModel.from_xml_string(text)
    data, torques = mujoco.MjData(model), []
    for command in np.random.default_rng(0).choice([-1e3, 1e3], (40, model.nu)):
        data.ctrl, data.act = command, np.clip(command[0], -7, 7)
        mujoco.mj_forward(model, data)
        torques.append(data.qfrc_actuator[6:].copy())
    robot = sbip.load_robot(saved(tmp_path, text))
    either_way = np.minimum(np.max(torques, axis=0), -np.min(torques, axis=0))
    assert robot.torque_limits == pytest.approx(either_way)
    rotors = model.dof_M0[6] - mujoco.MjModel.from_xml_string(without_assets(dog())).dof_M0[6]
    assert robot.model.armature[6] == pytest.approx(0.01 + rotors)


def test_losses_that_the_file_switches_off_are_off(tmp_path):
    text = dog().replace("<asset>", '<option><flag frictionloss="disable"/></option><asset>')
    assert not sbip.load_robot(saved(tmp_path, text)).dry_friction.any()


def test_keyframes_are_not_dropped_in_silence(tmp_path):
    text = dog().replace("</mujoco>", '<keyframe><key name="home"/></keyframe></mujoco>')
    assert "keyframes" in " ".join(sbip.load_robot(saved(tmp_path, text)).notes)


def test_a_filter_is_a_lag_and_a_delay_is_a_delay(tmp_path):
    late = 'delay="0.01" nsample="9"' * hasattr(mujoco.MjsActuator, "delay")
    slow = MOTOR.replace("<motor", f'<general dyntype="filter" dynprm="0.004" {late}')
    robot = sbip.load_robot(path := saved(tmp_path, dog().replace(MOTOR, slow)))
    assert (robot.delay, robot.torque_lag) == (0.01 * bool(late), 0.004)
    assert "the longest delay" in " ".join(robot.notes)
    file = saved(tmp_path, f'urdf = "{path.name}"\ndrives.delay = 0.002', "dog.toml")
    assert sbip.load_robot(file).delay == 0.002


def test_a_wheel_is_refused(tmp_path):
    wheeled = dog().replace('<geom size="0.025"/>', '<joint range="0 0"/><geom size="0.08"/>')
    with pytest.raises(sbip.InputError, match="wheeled robots are not supported"):
        sbip.load_robot(saved(tmp_path, wheeled))
