"""TSID and placo, each in a process and an environment of its own: they pin other Pinocchios."""

import json
import os
import subprocess
import sys
import venv
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pinocchio as pin

from benchmarks.speed.recording import Recording
from sbip.core.files import bundled

REQUIREMENTS = {
    "tsid": ("tsid==1.7.1", "pin==3.4.0", "cmeel-urdfdom<5", "cmeel-tinyxml2<11"),
    "placo": ("placo==0.10.2",),
}


class Peer:
    def __init__(self, name: str, home: Path, ticks: Path) -> None:
        command = [_interpreter(name, home), Path(__file__).with_name(f"{name}_worker.py"), ticks]
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=_environment()
        )
        self.torques = np.array([row or [np.nan] * 12 for row in self._answer()])

    def time(self, start: int, stop: int) -> list[float]:
        print(start, stop, file=self._process.stdin, flush=True)
        return self._answer()

    def close(self) -> None:
        self._process.communicate()

    def _answer(self) -> list:
        if not (line := self._process.stdout.readline()):
            raise SystemExit(f"{self._process.args[1].name} ended early")
        return json.loads(line)


def write_ticks(recording: Recording, path: Path) -> Path:
    """The states and tasks as a peer takes them: accelerations wanted, in world axes."""
    requests, robot, base = recording.requests, recording.robot, []
    for q, v, request in zip(recording.q, recording.v, requests, strict=True):
        linear, angular = np.linalg.lstsq(request["base_rows"], request["base_target"])[0].reshape(
            2, 3
        )
        rotation = pin.Quaternion(q[3:7]).matrix()
        base.append(np.r_[rotation @ (linear + np.cross(v[3:6], v[:3])), rotation @ angular])
    np.savez(
        path,
        urdf=str(_write_urdf(robot, path.with_suffix(".urdf"))),
        feet=[f"foot_{leg}" for leg in range(4)],
        torque_limits=recording.limits["torque"][0],
        friction=requests["friction"].max(),
        max_force=requests["max_force"].max(),
        swing_weight=requests["swing_weight"][0],
        q=recording.q,
        v=recording.v,
        stance=requests["stance"],
        base=base,
        foot=requests["foot_acceleration"],
    )
    return path


def _write_urdf(robot: object, path: Path) -> Path:
    """The robot's own URDF without its shapes, and with a frame at the centre of each foot."""
    tree = ElementTree.parse(next((bundled("robots") / robot.name).glob("*.urdf")))
    for link in tree.findall("link"):
        link[:] = link.findall("inertial")
    original = pin.buildModelFromXML(ElementTree.tostring(tree.getroot(), "unicode"))
    for leg, foot in enumerate(robot.feet):
        frame = robot.model.frames[robot.model.getFrameId(foot)]
        knee = robot.model.names[frame.parentJoint]
        shank = tree.find(f"joint[@name='{knee}']/child").get("link")
        assert original.getJointId(knee) == frame.parentJoint - 1
        ElementTree.SubElement(tree.getroot(), "link", name=f"foot_{leg}")
        joint = ElementTree.SubElement(tree.getroot(), "joint", name=f"ankle_{leg}", type="fixed")
        ElementTree.SubElement(joint, "parent", link=shank)
        ElementTree.SubElement(joint, "child", link=f"foot_{leg}")
        ElementTree.SubElement(joint, "origin", xyz=" ".join(map(str, frame.placement.translation)))
    tree.write(path)
    return path


def _environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def _interpreter(name: str, home: Path) -> Path:
    folder, wanted = home / name, " ".join((*REQUIREMENTS[name], sys.version))
    python, receipt = folder / "bin/python", folder / "installed.txt"
    if not (receipt.exists() and receipt.read_text() == wanted):
        print(f"Installing {REQUIREMENTS[name][0]} into {folder}", file=sys.stderr)
        venv.create(folder, with_pip=True)
        install = [python, "-m", "pip", "install", "-qq", "--only-binary", ":all:", "--no-compile"]
        if subprocess.run([*install, *REQUIREMENTS[name]], env=_environment()).returncode:
            raise SystemExit(f"{name} could not be installed for this Python and platform")
        receipt.write_text(wanted)
    return python
