"""The arm's code stays off the quadruped's path."""

import subprocess
import sys

SCRIPT = """
import sys
import sbip, sbip.analysis.plot, sbip.analysis.report, sbip.runner.locomotion, sbip.sweep
sbip.load_scenario(sys.argv[1])
print(any(name.startswith(("sbip.arm", "wbc.force")) for name in sys.modules))
"""


def test_only_an_arms_scenario_loads_the_arm():
    for scenario, loaded in (("go2_soft", b"False"), ("ur5_press", b"True")):
        assert subprocess.check_output([sys.executable, "-c", SCRIPT, scenario]).strip() == loaded
