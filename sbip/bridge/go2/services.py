"""Unitree's remote calls, and the sequence that takes the motors from the factory controller."""

import json
import time
from collections.abc import Callable

from sbip.bridge.dds.network import Network
from sbip.bridge.go2 import idl
from sbip.core.errors import RunError

SWITCHER, CHECK_MODE, SELECT_MODE, RELEASE_MODE = "motion_switcher", 1001, 1002, 1003
SPORT, DAMP, STAND_UP, LIE_DOWN = "sport", 1001, 1004, 1005

_PATIENCE = 5.0  # s for an answer, as in Unitree's examples
_RESEND = 1.0
_ATTEMPTS = 3
_POLL = 0.5


class NoAnswerError(RunError):
    """A service is absent or silent."""


class RefusalError(RunError):
    """A service answered with a code other than zero."""


class Service:
    def __init__(self, network: Network, name: str) -> None:
        self._network, self._name = network, name
        self._requests = network.writer(idl.requests(name))
        self._responses = network.reader(idl.responses(name), depth=16)
        self._identity = time.monotonic_ns()

    def call(self, api: int, once: bool = False) -> str:
        """Unless `once`, the request is sent again each second until it is answered."""
        now, asked = self._network.now, set()
        deadline, resend = now() + _PATIENCE, now()
        while now() < deadline:
            if now() >= resend and self._requests.matched and self._responses.matched:
                self._identity += 1
                asked.add(self._identity)
                identity = idl.Identity(self._identity, api)
                header = idl.RequestHeader(identity, idl.Lease(0), idl.Policy(0, False))
                self._requests.write(idl.Request(header, "{}", []))
                resend = deadline if once else now() + _RESEND
            for response in self._responses.take(0.02):
                if response.header.identity.id not in asked:
                    continue
                if code := response.header.status.code:
                    raise RefusalError(f"service {self._name} refused call {api} with code {code}")
                return str(response.data)
        raise NoAnswerError(f"service {self._name} did not answer call {api} in {_PATIENCE:g} s")


class FactoryController:
    """The controller that drives the motors from power-on."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._switcher = Service(network, SWITCHER)
        self._sport = Service(network, SPORT)

    def mode(self) -> str:
        """Its name, which is empty once it is released."""
        answer = self._switcher.call(CHECK_MODE)
        try:
            name = json.loads(answer)["name"]
        except (ValueError, KeyError, TypeError):
            name = None
        if not isinstance(name, str):
            raise RunError(f"service {SWITCHER} named no mode in its answer {answer[:80]!r}")
        return name

    def release(self, comes_to_lie: Callable[[float], bool], has_fallen: bool = False) -> None:
        """Lay the robot down and release it. `comes_to_lie(timeout)` watches the sensors.

        As in Unitree's examples, what counts is the posture and the mode, not a call's code.
        """
        if self._clears(0.0):
            return
        refusal = ""
        for _ in range(_ATTEMPTS):
            try:
                self._sport.call(DAMP if has_fallen else LIE_DOWN)
            except (NoAnswerError, RefusalError):  # a robot that lies already may refuse
                if not comes_to_lie(1.0):
                    raise
            if not comes_to_lie(2 * _PATIENCE):
                raise RunError("the robot did not lie down, and would drop if it were released")
            try:
                self._switcher.call(RELEASE_MODE, once=True)
            except (NoAnswerError, RefusalError) as error:
                refusal = f"; {error}"
            if self._clears(_PATIENCE):
                return
        raise RunError(f"mode {self.mode()!r} is still active after {_ATTEMPTS} releases{refusal}")

    def _clears(self, timeout: float) -> bool:
        """Whether the mode is gone, or goes in time. A busy switcher is asked again."""
        start = self._network.now()
        while True:
            waited = self._network.now() - start
            try:
                if not (name := self.mode()) or waited >= timeout:
                    return not name
            except RefusalError:
                if waited >= _PATIENCE:
                    raise
            self._network.sleep(_POLL)
