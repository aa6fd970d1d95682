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


@pytest.mark.parametrize(
    "shape", ['<cylinder radius="0.08" length="0.04"/>', '<mesh filename="wheel.dae"/>']
)
def test_wheels_are_refused_until_a_robot_file_gives_their_radius(shape):
    with pytest.raises(sbip.InputError, match=r"a_wheel is a wheel.*not supported.*foot_radius"):
        load(urdf := wheeled(shape))
    fitting, small = (
        assemble(Source(urdf), Description("dog.urdf", foot_radius=r)) for r in (0.08, 0.022)
    )
    assert feet_of(fitting.robot)[:, 2] == pytest.approx(0.08)
    assert "wheels are locked" in " ".join(fitting.robot.notes)
    assert fitting.doubts == ("wheeled robots are not supported",)
    assert "is larger than the foot radius" in small.doubts[1]


def test_an_ankle_is_no_wheel():
    assert load(wheeled("", "revolute")).foot_radius == 0.025
