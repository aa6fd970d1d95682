"""The controller of another checkout, on a bundled robot, in this one's trials.

    git worktree add ../earlier 958b2d5
    SBIP_EARLIER=../earlier python -m benchmarks.hazards --controller benchmarks.earlier:controller

Two versions of a package cannot share a process, so it runs in its own. No stop of the bridge acts.
"""

import os
import pickle
import subprocess
import sys
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

import sbip

_RATE = 500


@cache
def _server(_: int) -> subprocess.Popen[bytes]:
    """One for each process."""
    checkout = Path(os.environ.get("SBIP_EARLIER", "?")).resolve()
    if not (checkout / "sbip").is_dir():
        raise sbip.InputError("set SBIP_EARLIER to the folder of a checkout")
    command, pipe = [sys.executable, "-P", __file__], subprocess.PIPE
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment)


def _ask(request: object) -> Any:
    server = _server(os.getpid())
    assert server.stdin and server.stdout
    pickle.dump(request, server.stdin)
    server.stdin.flush()
    return pickle.load(server.stdout)


class _Remote:
    fault: str | None = None

    def __init__(self, robot: sbip.Robot) -> None:
        self._name = robot.name

    def reset(self) -> None:
        self.fault = _ask(self._name)

    def step(self, seen: sbip.Measurement, velocity: sbip.Velocity) -> sbip.JointCommand:
        command, self.fault = _ask((asdict(seen), asdict(velocity)))
        return sbip.JointCommand(**command)


controller = _Remote


def _serve() -> None:
    requests, answers = sys.stdin.buffer, sys.stdout.buffer
    while requests.peek(1):
        request, answer = pickle.load(requests), None
        if isinstance(request, str):
            walker = sbip.LocomotionController(sbip.load_robot(request), rate=_RATE)
        else:
            command = walker.step(sbip.Measurement(**request[0]), sbip.Velocity(**request[1]))
            answer = asdict(command), walker.status.fault
        pickle.dump(answer, answers)
        answers.flush()


if __name__ == "__main__":
    _serve()
