import pytest

import sbip
from sbip.robot.assemble import assemble
from sbip.robot.description import Description
from sbip.robot.source import Source
from tests.robot.models import CORNERS, joint, link, quadruped
from tests.robot.test_load import feet_of, load

TURNED = '<collision><origin rpy="1.5708 0 0"/>'


def wheeled(shape, kind="continuous"):
    """The sphere that was each foot is now a motor's housing."""
    return quadruped(
        "".join(
            link(f"{leg}_wheel", 0.5, shape).replace("<collision>", TURNED)
            + joint(f"{leg}5", f"{leg}_shank", f"{leg}_wheel", "0 0 -0.2", kind=kind)
            for leg in CORNERS
        )
    )


@pytest.mark.parametrize("width", [0.04, 0.2])
def test_a_locked_wheel_stands_on_its_rim(width):
    robot = load(wheeled(f'<cylinder radius="0.08" length="{width}"/>'))
    assert robot.feet[0] == "a_wheel" and feet_of(robot)[:, 2] == pytest.approx(0.08)
    assert "wheels are locked" in " ".join(robot.notes)


def test_a_wheel_of_unknown_size_needs_a_radius_that_can_be_its_own():
    urdf = wheeled('<mesh filename="wheel.dae"/>')
    with pytest.raises(sbip.InputError, match=r"a_wheel is a wheel.*foot_radius"):
        load(urdf)
    fitting, small = (
        assemble(Source(urdf), Description("dog.urdf", foot_radius=r)) for r in (0.08, 0.022)
    )
    assert feet_of(fitting.robot)[:, 2] == pytest.approx(0.08) and not fitting.doubts
    assert "is larger than the foot radius" in small.doubts[0]


def test_an_ankle_is_no_wheel():
    assert load(wheeled("", "revolute")).foot_radius == 0.025
