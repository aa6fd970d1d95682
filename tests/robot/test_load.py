import math

import numpy as np
import pinocchio as pin
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sbip
from benchmarks.variations import vary
from sbip.core.files import bundled, read_text
from sbip.robot.assemble import assemble
from sbip.robot.description import Description
from sbip.robot.review import review
from sbip.robot.source import Source
from sbip.robot.urdf import parse_urdf
from tests.robot import models
from tests.robot.models import joint, link, quadruped, without

URDFS = {"anymal_c": "anymal.urdf", "go2": "go2.urdf", "solo12": "solo12.urdf"}


def load(urdf, **keys):
    return assemble(Source(urdf), Description("dog.urdf", **keys)).robot


def feet_of(robot):
    data = robot.model.createData()
    pin.framesForwardKinematics(robot.model, data, robot.standing)
    return np.array([data.oMf[robot.model.getFrameId(foot)].translation for foot in robot.feet])


def angles_of(robot):
    return robot.standing[7:][robot.leg_joints]


def mass_matrix(robot):
    order = [*range(6), *(6 + robot.leg_joints.ravel())]
    return pin.crba(robot.model, robot.model.createData(), robot.standing)[np.ix_(order, order)]


def assert_stands(robot):
    feet = feet_of(robot)
    assert (robot.model.nq, robot.model.nv) == (19, 18)
    assert feet[:, 2] == pytest.approx(robot.foot_radius, abs=1e-6)
    assert np.sign(feet[:, :2]).tolist() == [[1, 1], [1, -1], [-1, 1], [-1, -1]]
    assert review(robot).warnings == []


@pytest.fixture(scope="module")
def plain():
    return load(quadruped())


@pytest.mark.parametrize(
    ("name", "mass", "torques", "speeds"),
    [
        ("anymal_c", 52.13, [80] * 3, [7.5] * 3),
        ("go2", 16.09, [23.7, 23.7, 45.43], [30.1, 30.1, 15.7]),
        ("solo12", 2.5, [2.7] * 3, [40] * 3),
    ],
)
def test_bundled_robots_stand_with_their_real_limits(name, mass, torques, speeds):
    robot = sbip.load_robot(name.upper())
    assert_stands(robot)
    assert robot.notes == ()
    assert robot.mass == pytest.approx(mass, abs=0.01)
    assert robot.torque_limits[robot.leg_joints].tolist() == [torques] * 4
    assert robot.speed_limits[robot.leg_joints].tolist() == [speeds] * 4
    assert robot.model.lowerEffortLimit[6:].tolist() == (-robot.torque_limits).tolist()


@pytest.mark.parametrize("name", URDFS)
def test_a_bare_urdf_gives_what_its_robot_file_states(name):
    path = bundled("robots") / name / URDFS[name]
    bare, stated = sbip.load_robot(path), sbip.load_robot(name)
    assert_stands(bare)
    assert bare.feet == stated.feet
    assert bare.foot_radius == pytest.approx(stated.foot_radius, rel=0.1)
    assert bare.standing_height == pytest.approx(stated.standing_height, rel=0.1)
    assert bare.torque_limits == pytest.approx(stated.torque_limits, rel=0.2)

    direct = pin.buildModelFromUrdf(str(path), pin.JointModelFreeFlyer())
    q, v = bare.standing, np.linspace(-1, 1, 18)
    forces = [pin.rnea(model, model.createData(), q, v, v) for model in (direct, bare.model)]
    assert forces[0] == pytest.approx(forces[1], abs=1e-10)


@settings(max_examples=8, derandomize=True, deadline=None)
@given(st.sampled_from(sorted(URDFS)), st.integers(0, 10**6))
def test_a_scaled_renamed_and_reordered_robot_is_similar(name, seed):
    urdf = read_text(bundled("robots") / name / URDFS[name])
    variation = vary(urdf, seed)
    first, second = load(urdf), load(variation.urdf)
    assert feet_of(second) == pytest.approx(feet_of(first) * variation.size, abs=1e-7)
    assert angles_of(second) == pytest.approx(angles_of(first), abs=1e-7)
    assert second.trunk == pytest.approx(first.trunk * variation.size)
    assert second.torque_limits[second.leg_joints] == pytest.approx(
        first.torque_limits[first.leg_joints] * variation.mass * variation.size
    )


def test_the_stance_follows_the_closed_form(plain):
    assert_stands(plain)
    thigh = math.acos(0.75)
    assert angles_of(plain) == pytest.approx(np.tile([0, thigh, -2 * thigh], (4, 1)), abs=0.08)
    assert plain.standing_height == pytest.approx(0.75 * 0.4 + models.FOOT_RADIUS)
    centre = pin.centerOfMass(plain.model, plain.model.createData(), plain.standing)
    assert feet_of(plain)[:, :2].mean(axis=0) == pytest.approx(centre[:2], abs=1e-6)
    assert plain.trunk.tolist() == [[-0.25, -0.1, -0.05], [0.25, 0.1, 0.05]]


@pytest.mark.parametrize(
    ("knees", "signs"),
    [("forward", [1, 1, 1, 1]), ("inward", [-1, -1, 1, 1]), ("outward", [1, 1, -1, -1])],
)
def test_knees_and_height_can_be_chosen(knees, signs):
    robot = load(quadruped(), knees=knees, height=0.28)
    assert np.sign(angles_of(robot)[:, 2]).tolist() == signs
    assert robot.standing_height == pytest.approx(0.28)


def test_the_limits_decide_which_way_knees_bend():
    urdf = quadruped()
    for name in "abcd":
        start = urdf.index(f'<joint name="{name}3"')
        urdf = urdf[:start] + urdf[start:].replace('lower="-2.8"', 'lower="0.3"', 1)
    assert (angles_of(load(urdf))[:, 2] > 1).all()


WORLD = '<link name="world"/>'
SAME_ROBOT = {
    "continuous joints": quadruped().replace("revolute", "continuous"),
    "floating root": quadruped(WORLD + joint("w", "world", "trunk", "1 2 3", kind="floating")),
    "turned root": quadruped(WORLD + joint("w", "world", "trunk", kind="fixed", rpy="0 0 0.4")),
    "y up": quadruped(WORLD + joint("w", "world", "trunk", kind="fixed", rpy="-1.5708 0 0")),
    "y forward": quadruped(WORLD + joint("w", "world", "trunk", kind="fixed", rpy="0 0 1.5708")),
    "massless sensor": quadruped('<link name="imu"/>' + joint("i", "trunk", "imu", kind="fixed")),
    "gazebo prefix": quadruped("<gazebo><sensor:camera/><p a='$(find x)'/></gazebo>"),
    "missing mesh": quadruped().replace(
        "</link>",
        '<visual><geometry><mesh filename="package://a/b.dae"/></geometry></visual></link>',
    ),
    "joint named as link": quadruped().replace('joint name="a4"', 'joint name="a_foot"'),
    "joint named as the base": quadruped().replace('joint name="a1"', 'joint name="root_joint"'),
    "no limits": without(quadruped(), "limit"),
    "long axes": quadruped().replace('axis xyz="0 1 0"', 'axis xyz=" 0  2.0\n0"'),
    "text before the declaration": "\n<!-- licence -->\n" + quadruped(),
}


@pytest.mark.parametrize("case", SAME_ROBOT)
def test_untidy_urdfs_give_the_same_robot(case, plain):
    robot = load(SAME_ROBOT[case])
    assert feet_of(robot) == pytest.approx(feet_of(plain), abs=1e-9)
    assert mass_matrix(robot) == pytest.approx(mass_matrix(plain), abs=1e-9)


def test_a_base_frame_far_from_the_trunk_is_brought_back(plain):
    far = link("mast", 1e-1) + joint("m", "mast", "trunk", "0 0 -0.5", kind="fixed")
    robot = load(quadruped(far))
    assert robot.standing_height == pytest.approx(plain.standing_height)
    assert robot.model.inertias[1].lever[2] == pytest.approx(0.5 * 0.1 / 8.1)


def test_joints_zeroed_in_any_posture_give_the_same_feet(plain):
    urdf = quadruped().replace(
        '0 0 -0.2" rpy="0 0 0"/><axis xyz="0 1 0"', '0 0 -0.2" rpy="0 -1.2 0"/><axis xyz="0 -1 0"'
    )
    assert feet_of(load(urdf)) == pytest.approx(feet_of(plain), abs=1e-9)


def test_an_arm_with_three_joints_is_held_and_not_taken_for_a_leg():
    arm = link("e0", 0.2) + link("e1", 0.2) + link("e2", 0.3)
    arm += joint("0", "trunk", "e0", "0.1 0 0.05") + joint("1", "e0", "e1", "0 0 0.1")
    arm += joint("2", "e1", "e2", "0 0 0.1")
    upright, bent = load(quadruped(arm)), load(quadruped(arm), held={"1": math.pi / 2})
    assert upright.feet == ("a_foot", "b_foot", "c_foot", "d_foot")
    assert upright.mass == pytest.approx(models.MASS + 0.7)
    moved = bent.model.inertias[1].lever - upright.model.inertias[1].lever
    assert moved == pytest.approx(np.array([0.1, 0, -0.1]) * 0.3 / 8.7)
    assert "holding still" in upright.notes[0]


def test_a_spine_and_ankles_are_held(plain):
    urdf = quadruped(link("rear", 1e-12) + joint("spine", "trunk", "rear"))
    for name in "cd":
        urdf = urdf.replace(
            f'"trunk"/><child link="{name}_hip"', f'"rear"/><child link="{name}_hip"'
        )
    robot = load(urdf.replace('type="fixed"', 'type="revolute"'))
    assert feet_of(robot) == pytest.approx(feet_of(plain), abs=1e-9)


def test_a_leg_without_a_foot_link_ends_where_its_shank_does(plain):
    def keep(element):
        return not element.get("name").endswith(("_foot", "4"))

    urdf = without(without(quadruped(), "link", keep), "joint", keep)
    with pytest.raises(sbip.InputError, match="where the leg ends"):
        load(urdf)
    box = '<geometry><box size="0.02 0.02 0.2"/></geometry>'
    rod = f'<collision><origin xyz="0 0 -0.1"/>{box}</collision>'
    robot = load(urdf.replace('_shank">', f'_shank">{rod}'), foot_radius=models.FOOT_RADIUS)
    assert feet_of(robot) == pytest.approx(feet_of(plain), abs=1e-9)


@pytest.mark.parametrize("value", ["0", "-1", "1e6", "inf", "0.01"])
def test_absurd_limits_are_replaced_and_said_to_be(value):
    robot = load(quadruped().replace('"25"', f'"{value}"').replace('"20"', f'"{value}"'))
    assert robot.torque_limits == pytest.approx(0.4 * models.MASS * 9.81 * 0.4)
    assert robot.speed_limits == pytest.approx(5 * math.sqrt(9.81 / 0.4))
    assert len(robot.notes) == 2


def test_point_masses_get_the_inertia_of_a_solid():
    robot = load(without(quadruped(), "inertia"))
    for body in list(robot.model.inertias)[1:]:
        least, middle, most = np.linalg.eigvalsh(body.inertia)
        assert least + middle > most > 0
    assert "rounded up" in robot.notes[0]


def test_weak_drives_are_pointed_out():
    robot = load(quadruped().replace('"25"', '"6"'))
    # A knee holds half the weight, less its own shank's, at its distance from the foot.
    lever = 0.2 * abs(np.sin(angles_of(robot)[0, 1:].sum()))
    assert review(robot).trot_load == pytest.approx(models.MASS * 9.81 / 2 * lever / 6)
    assert "torque limit" in review(robot).warnings[0]


REFUSED = {
    "2 limbs, with 3, 3 joints": quadruped(corners={"a": (0, 1), "b": (0, -1)}),
    "it has 6 legs": quadruped(corners=models.CORNERS | {"e": (0, 1), "f": (0, -1)}),
    "unexpanded xacro": quadruped('<xacro:include filename="leg.xacro"/>'),
    "xacro; expand it": quadruped().replace('"25"', '"${effort}"'),
    "'trunk' has zero mass": without(quadruped(), "inertial"),
    "'a_hip' has zero mass": quadruped().replace('"0.5"/>', '"0"/>', 1),
    "negative mass": quadruped().replace('"8.0"', '"-8"'),
    "well-formed XML.*line": quadruped()[:-200],
    "top element is <sdf>": "<sdf/>",
    "XML entities": '<!DOCTYPE r [<!ENTITY a "b">]><robot/>',
    "decimals take a point": quadruped().replace('"8.0"', '"8,0"'),
    "finite number": quadruped().replace('"8.0"', '"nan"'),
    "'trunk' is defined twice": quadruped(link("trunk")),
    "not joined": quadruped(link("stray")),
    "'nothing' is not a link": quadruped(joint("j", "trunk", "nothing")),
    "closes a loop": quadruped(joint("j", "a_foot", "b_foot")),
    "is in a loop": quadruped(joint("j", "a_foot", "trunk")),
    "zero axis": quadruped().replace('"1 0 0"', '"0 0 0"'),
    "slides": quadruped().replace('"a3" type="revolute"', '"a3" type="prismatic"'),
    "type of joint": quadruped().replace("revolute", "hinge"),
    "in metres": quadruped().replace("0 0 -0.2", "0 0 -200"),
    "cannot stand": quadruped().replace("2.8", "0.2"),
    "not below its upper": quadruped().replace('lower="-2.8"', 'lower="3"'),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_cannot_work_is_refused_with_its_cause(cause, tmp_path, capfd):
    path = tmp_path / "dog.urdf"
    path.write_text(REFUSED[cause], encoding="utf-8")
    with pytest.raises(sbip.InputError, match=rf"dog\.urdf: .*{cause}"):
        sbip.load_robot(path)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("version = 2", "upgrade"),
        ("foot_raduis = 0.02", "did you mean 'foot_radius'"),
        ('feet = ["b_foot", "a_foot", "c_foot", "d_foot"]', "order FL, FR, RL, RR"),
        ('feet = ["a_fot", "b_foot", "c_foot", "d_foot"]', "did you mean 'a_foot'"),
        ('feet = ["a_hip", "b_foot", "c_foot", "d_foot"]', "a leg needs three"),
        ("standing = [0, 3, -1]", "outside its limits"),
        ("standing = [[0, 1, -2], [0, 1, -2], [0, 1, -2], [0, 0.5, -1]]", "off the ground"),
        ("standing = [0, 1, -2]\nheight = 0.3", "either standing"),
        ("height = 3", "cannot stand"),
        ('up = "+x"\nforward = "-x"', "different axes"),
        ("limits.torque = -1", "positive"),
        ("held.a1 = 0.1", r"joint in \[held\]"),
    ],
)
def test_mistakes_in_a_robot_file_are_named(lines, cause, tmp_path):
    (tmp_path / "dog.urdf").write_text(quadruped(), encoding="utf-8")
    (tmp_path / "dog.toml").write_text(f'urdf = "dog.urdf"\n{lines}')
    with pytest.raises(sbip.InputError, match=rf"dog\.toml.*{cause}"):
        sbip.load_robot(tmp_path / "dog.toml")


def test_an_edited_file_shows_its_edits(tmp_path):
    path = tmp_path / "dog.URDF"
    for mass, encoding in ((8.0, "utf-16"), (9.0, "cp1252")):
        path.write_text(quadruped().replace('"8.0"', f'"{mass}"'), encoding, newline="\r\n")
        assert sbip.load_robot(str(path)).mass == pytest.approx(mass + 6)


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.floats(-3, 3), st.sampled_from([0.3, math.pi / 2, -math.pi / 2]), st.floats(-3, 3))
def test_a_quaternion_turns_an_origin_as_its_angles_do(roll, pitch, yaw):
    turn = pin.rpy.rpyToMatrix(roll, pitch, yaw)
    xyzw = " ".join(map(str, 2 * pin.Quaternion(turn).coeffs()))
    mount = joint("i", "trunk", "imu", kind="fixed").replace('rpy="0 0 0"', f'quat_xyzw="{xyzw}"')
    model, _ = parse_urdf(quadruped('<link name="imu"/>' + mount))
    assert model.frames[model.getFrameId("imu")].placement.rotation == pytest.approx(turn, abs=1e-7)


def test_friction_soft_limits_and_open_ends_are_read():
    more = '<dynamics friction="0.3"/><safety_controller k_velocity="1" soft_lower_limit="-2.5"/>'
    robot = load(quadruped().replace("</joint>", f"{more}</joint>").replace('"2.8"', '"inf"'))
    assert robot.dry_friction.tolist() == [0.3] * 12
    assert robot.lower_limits.tolist() == [-2.5] * 12
    assert robot.upper_limits == pytest.approx(2 * math.pi)


def test_hips_that_pitch_first_do_not_turn_a_wide_robot_sideways():
    wide = quadruped(corners={name: (x / 2, 3 * y) for name, (x, y) in models.CORNERS.items()})
    for name in "abcd":
        for number, old, new in (("1", "1 0 0", "0 1 0"), ("2", "0 1 0", "1 0 0")):
            start = wide.index(f'<joint name="{name}{number}"')
            wide = wide[:start] + wide[start:].replace(f'"{old}"', f'"{new}"', 1)
    assert load(wide).feet == ("a_foot", "b_foot", "c_foot", "d_foot")
