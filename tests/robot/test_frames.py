"""With what robot_state_publisher makes of the URDF, the published frames must form one tree."""

import numpy as np
import pinocchio as pin
import pytest

from sbip.robot.frames import LinkTree
from sbip.robot.urdf import parse_xml, placement_of
from tests.robot.models import joint, quadruped
from tests.robot.test_load import load

MARKER = '<link name="{}"><visual><geometry><box size=".01 .01 .01"/></geometry></visual></link>'
OWN = quadruped().replace('"trunk"', '"base_link"')


def under(root, urdf, trunk="base_link", **how):
    mount = joint("mount", root, trunk, **{"kind": "fixed", "xyz": "0.1 0 0.4"} | how)
    return urdf.replace("</robot>", f"{MARKER.format(root)}{mount}</robot>")


CASES = {
    "footprint": (under("base_footprint", OWN, rpy="0 0 0.3"), {}),
    "facing backward": (OWN, {"forward": "-x"}),
    "footprint, facing backward": (under("base_footprint", OWN), {"forward": "-x"}),
    "no base_link": (under("base_footprint", quadruped(), "trunk"), {}),
    "floating": (under("world", OWN, kind="floating"), {}),
}


@pytest.mark.parametrize("case", CASES)
def test_the_urdfs_own_joints_lead_from_odom_to_the_true_feet(case):
    urdf, keys = CASES[case]
    robot, random = load(urdf, **keys), np.random.default_rng(0)
    model, data, tree = robot.model, robot.model.createData(), LinkTree(robot.model)
    q, v = pin.neutral(model), random.normal(size=18)
    q[:7] = pin.SE3ToXYZQUAT(pin.exp6(random.normal(size=6)))
    pin.forwardKinematics(model, data, q, v)
    pin.updateFramePlacements(model, data)

    mounts = [("odom", tree.top.name, pin.XYZQUATToSE3(tree.top.pose(q))), *tree.above_root]
    for each in parse_xml(urdf).findall("joint"):
        if each.get("type") != "floating":
            ends = (each.find(end).get("link") for end in ("parent", "child"))
            mounts.append((*ends, placement_of(each)))
    parents = {child: (parent, place) for parent, child, place in mounts}
    assert len(parents) == len(mounts)

    def in_odom(link):
        return (
            pin.SE3.Identity() if link == "odom" else in_odom(parents[link][0]) * parents[link][1]
        )

    for foot in robot.feet:
        assert in_odom(foot).isApprox(data.oMf[model.getFrameId(foot)], 1e-9)
    assert tree.base.name == "base_link"
    assert in_odom("base_link").isApprox(pin.XYZQUATToSE3(tree.base.pose(q)), 1e-9)
    if model.existFrame("base_link"):
        twist = pin.getFrameVelocity(model, data, model.getFrameId("base_link")).vector
        assert tree.base.twist(v) == pytest.approx(twist)
    assert robot.trunk == pytest.approx(load(quadruped()).trunk)
