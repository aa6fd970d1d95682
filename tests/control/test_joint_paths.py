"""Legs that cannot keep to a path: knees that lag, and hips of short range."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sbip
from sbip.control.joint_paths import aim_joints
from sbip.control.senses import new_records
from sbip.mechanics.kinematics import place_leg
from sbip.planning.records import FootState
from tests.control.walking import robot

THIGH = SHANK = 0.213  # Go2's


def bearing_error(leg, lift, labour):
    """Seen from the hip, between a foot's path and where it goes while its knee has not moved."""
    anymal = robot("anymal_c")
    r = new_records(anymal, None, 400, None)
    p, joints = r.planning, anymal.leg_joints[leg]
    standing = anymal.standing[7 + joints]
    wanted = np.array(place_leg(r.body.links, leg, tuple(standing))[0]) + np.array([0, 0, lift])
    r.dynamics.q, r.dynamics.rotation, r.dynamics.mass_matrix = (
        anymal.standing,
        np.eye(3),
        np.eye(18),
    )
    p.swing.position[leg] = wanted - [0, 0, anymal.foot_radius]
    p.caution.labour = labour
    for state in [FootState.STANCE] + 6 * [FootState.SWING]:
        p.schedule.state[leg] = state
        aim_joints(r.body, r.tuning, r.dynamics, r.ahead, p.caution, p.schedule, p.swing, r.paths)
    foot = place_leg(r.body.links, leg, (*r.paths.angles[leg, :2], standing[2]))[0]
    made, aimed = (complex(*(np.array(each) - r.body.hip[leg])[::2]) for each in (foot, wanted))
    return abs(np.angle(made / aimed))


@settings(max_examples=12, deadline=None, derandomize=True)
@given(leg=st.integers(0, 3), lift=st.floats(0.03, 0.15))
def test_the_hip_points_a_leg_at_its_path_however_far_the_knee_lags(leg, lift):
    assert bearing_error(leg, lift, labour=1) < 0.15 * bearing_error(leg, lift, labour=0)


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
