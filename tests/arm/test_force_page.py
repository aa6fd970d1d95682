"""docs/force-control.md stays true to the code."""

import re
from pathlib import Path

import numpy as np
import pinocchio as pin
import pytest

PAGE = (Path(__file__).parents[2] / "docs/force-control.md").read_text(encoding="utf-8")


def test_the_example_holds_the_arm_up_and_creeps_down():
    names = {}
    exec(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1], names)
    arm, tool = names["arm"], names["tool"]
    gravity = pin.computeGeneralizedGravity(arm.model, arm.model.createData(), arm.start)
    wrench = np.linalg.solve(tool.jacobian.T, names["torque"] - gravity)
    assert wrench == pytest.approx([0, 0, -0.01 * names["damping"], 0, 0, 0], abs=1e-6)
