"""Legs that cannot keep to a path: knees that give, and hips of short range."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sbip
from sbip.control.command import stance_speeds
from sbip.control.joint_paths import aim_joints
from sbip.control.senses import new_records
from sbip.planning.records import FootState
from sbip.robot.kinematics import place_leg
from tests.control.walking import robot

THIGH = SHANK = 0.213  # Go2's


def aim(r):
    p, known = r.planning, (r.body, r.tuning, r.dynamics, r.ahead, r.relief)
    aim_joints(*known, p.goal, p.outlook, p.stride, p.schedule, p.swing, r.paths)


def in_mid_swing(quadruped, leg):
    """The records of a robot in its standing pose, and the centre of that leg's foot."""
    r = new_records(quadruped, None, 400, None)
    standing = quadruped.standing[7 + quadruped.leg_joints[leg]]
    r.dynamics.q, r.dynamics.rotation = quadruped.standing, np.eye(3)
    r.dynamics.mass_matrix, r.paths.on_path[leg] = np.eye(18), standing
    r.planning.schedule.state[leg], r.planning.schedule.progress[leg] = FootState.SWING, 0.4
    return r, np.array(place_leg(r.body.links, leg, tuple(standing))[0])


@pytest.mark.parametrize(("spin", "moves"), [((1, 0, 0), 0), ((0, 1, 0), 0), ((0, 0, 1), 1)])
def test_a_swinging_foot_tips_with_the_trunk_but_does_not_turn_with_it(spin, moves):
    go2 = robot("go2")
    r = new_records(go2, None, 400, None)
    standing = go2.standing[7 + go2.leg_joints[0]]
    foot, jacobian, _ = place_leg(r.body.links, 0, tuple(standing))
    r.dynamics.q, r.dynamics.rotation = go2.standing, np.eye(3)
    r.dynamics.mass_matrix, r.paths.on_path[0], r.ahead.spin = np.eye(18), standing, spin
    r.planning.schedule.state[0] = FootState.SWING
    r.planning.swing.position[0] = np.subtract(foot, [0, 0, go2.foot_radius])
    aim(r)
    motion = r.paths.speeds[0] @ np.array(jacobian)
    assert motion == pytest.approx(-moves * np.cross(spin, foot), abs=0.01)


@settings(max_examples=20, deadline=None, derandomize=True)
@given(leg=st.integers(0, 3), inboard=st.floats(0, 0.15), ahead=st.floats(-0.15, 0.15))
def test_a_foot_that_is_raised_inboard_does_not_flip_its_leg(leg, inboard, ahead):
    anymal = robot("anymal_c")
    r = new_records(anymal, None, 400, None)
    p, standing = r.planning, anymal.standing[7 + anymal.leg_joints[leg]]
    foot = np.array(place_leg(r.body.links, leg, tuple(standing))[0])
    r.dynamics.q, r.dynamics.rotation = anymal.standing, np.eye(3)
    r.dynamics.mass_matrix = np.eye(18)
    p.swing.fold[leg] = r.body.folded_leg
    raised = np.array([ahead, -np.sign(foot[1]) * inboard, 0.4])
    for tick, share in enumerate(np.sin(np.linspace(0, np.pi, 80))):
        p.schedule.state[leg] = FootState.SWING if tick else FootState.STANCE
        p.swing.position[leg] = foot + share * raised - [0, 0, anymal.foot_radius]
        aim(r)
        knee = r.paths.on_path[leg, 2]
        assert abs(knee) < 2.6 and abs(r.paths.on_path[leg, 1]) < 2.4
    assert r.paths.on_path[leg] == pytest.approx(standing, abs=0.01)


@settings(max_examples=20, deadline=None, derandomize=True)
@given(leg=st.integers(0, 3), inboard=st.floats(0.08, 0.2), rise=st.floats(0.1, 0.2))
def test_a_leg_that_climbs_keeps_out_from_under_the_belly(leg, inboard, rise):
    go2 = robot("go2")
    r, foot = in_mid_swing(go2, leg)
    swing, outward = r.planning.swing, np.sign(foot[1])
    swing.hurdles.planned[leg], swing.surface[leg] = True, rise
    for share in np.linspace(0, 1, 40):
        swing.position[leg] = foot + share * np.array([0, -outward * inboard, rise])
        aim(r)
        assert outward * r.paths.on_path[leg, 0] > -0.5


@pytest.mark.parametrize(("rise", "share"), [(0.05, 1), (0.4, 0)])
def test_a_climbing_foot_that_is_held_below_its_hip_is_asked_for_no_speed(rise, share):
    r, foot = in_mid_swing(robot("go2"), 2)
    swing = r.planning.swing
    swing.hurdles.planned[2], swing.surface[2], swing.velocity[2] = True, 0.24, (0, 0, 0.5)
    for height in np.linspace(0, rise, 40):
        swing.position[2] = foot + np.array([0, 0, height])
        r.dynamics.q[7 + r.body.leg_joints[2]] = r.paths.on_path[2]
        aim(r)
    jacobian = np.array(place_leg(r.body.links, 2, tuple(r.paths.on_path[2]))[1])
    assert r.paths.speeds[2] @ jacobian == pytest.approx([0, 0, 0.5 * share], abs=0.02)


@pytest.mark.parametrize("leg", [0, 3])
def test_the_hip_points_a_leg_whose_knee_is_late_at_its_path(leg):
    anymal = robot("anymal_c")
    r, foot = in_mid_swing(anymal, leg)
    p, standing = r.planning, anymal.standing[7 + anymal.leg_joints[leg]]
    wanted = np.add(foot, [0, 0, 0.2])
    p.swing.position[leg] = wanted - [0, 0, anymal.foot_radius]
    for _ in range(10):
        aim(r)

    def miss(angles):  # forward, with the knee where it is
        return abs(place_leg(r.body.links, leg, (*angles[:2], standing[2]))[0][0] - wanted[0])

    assert miss(r.paths.on_path[leg]) > 0.2 and miss(r.paths.angles[leg]) < 0.1


@pytest.mark.parametrize("leg", [0, 3])
@pytest.mark.parametrize(("bent", "share"), [(0.6, 0.97), (1.4, 0.88)])
def test_a_knee_that_is_late_in_folding_gets_nearly_its_rated_speed(leg, bent, share):
    anymal = robot("anymal_c")
    r, foot = in_mid_swing(anymal, leg)
    p, joints = r.planning, anymal.leg_joints[leg]
    p.swing.position[leg] = np.subtract(foot, [0, 0, anymal.foot_radius])
    r.dynamics.q[7 + joints[2]] *= bent
    aim(r)
    assert abs(r.paths.speeds[leg, 2]) == pytest.approx(share * anymal.speed_limits[joints[2]])


@settings(max_examples=30, deadline=None, derandomize=True)
@given(leg=st.integers(0, 3), inboard=st.floats(0, 0.4), ahead=st.floats(-0.3, 0.3))
def test_however_late_a_knee_is_the_hip_is_asked_for_angles_that_it_has(leg, inboard, ahead):
    anymal = robot("anymal_c")
    r, foot = in_mid_swing(anymal, leg)
    p, joints = r.planning, anymal.leg_joints[leg]
    p.swing.position[leg] = np.add(foot, [ahead, -np.sign(foot[1]) * inboard, 0.3])
    for _ in range(20):
        aim(r)
        side, hip, _ = r.paths.angles[leg]
        assert anymal.lower_limits[joints[0]] <= side <= anymal.upper_limits[joints[0]]
        assert abs(hip - anymal.standing[7 + joints[1]]) < 1.6


@pytest.mark.parametrize("name", ["go2", "anymal_c", "solo12"])
@pytest.mark.parametrize("leg", [0, 3])
def test_the_hip_goes_with_a_searching_knee_so_that_the_foot_goes_straight_down(name, leg):
    r = new_records(robot(name), None, 400, None)
    p, joints = r.planning, r.body.leg_joints[leg]
    jacobian = np.array(place_leg(r.body.links, leg, tuple(r.body.standing[joints]))[1]).T
    r.dynamics.leg_inverse[leg], r.dynamics.v[6 + joints[2]] = np.linalg.inv(jacobian), 2.0

    p.schedule.state[leg] = FootState.SEARCHING
    side, hip, knee = stance_speeds(leg, r.body, r.dynamics, r.ahead, p)
    alone, together = jacobian @ [0, 0, 2.0], jacobian @ [side, hip, 2.0]
    assert knee == 0 and np.hypot(*alone[:2]) > 0.9 * abs(alone[2])
    assert np.hypot(*together[:2]) < 0.03 * abs(together[2])


def go2_with_hips_that_stop_at(angle, folder):
    model = ElementTree.parse(Path(__file__).parents[2] / "robots/go2/go2.urdf")
    for leg in ("FL", "FR"):
        model.find(f"joint[@name='{leg}_thigh_joint']/limit").set("upper", str(angle))
    model.write(folder / "stiff.urdf")
    return sbip.load_robot(folder / "stiff.urdf")


@pytest.mark.parametrize("stop", [1.2, 1.35])
def test_a_raised_foot_trails_as_far_as_a_two_link_leg_with_its_hip_at_the_stop(stop, tmp_path):
    stiff = go2_with_hips_that_stop_at(stop, tmp_path)
    body = new_records(stiff, None, 400, None).body
    hip = stiff.leg_joints[0, 1]
    standing = np.array(place_leg(body.links, 0, tuple(body.standing[stiff.leg_joints[0]]))[0])
    ahead, _, up = standing - body.hip[0]
    below_knee = -up - 0.3 * body.height - THIGH * np.cos(body.upper[hip])
    behind = THIGH * np.sin(body.upper[hip]) - np.sqrt(SHANK**2 - below_knee**2)
    assert body.raised_reach[0, 0] == pytest.approx(behind + ahead, abs=0.005)
    assert body.raised_reach[2, 0] > 0.9 * body.height
