"""What the back end of a real robot may add to `Backend`. Each member is optional."""

from collections.abc import Callable
from typing import Protocol

from sbip.core.backend import Backend
from sbip.core.signals import Array, JointCommand

Sender = Callable[[], None]


class Hardware(Backend, Protocol):
    """When no new reading arrives in a period or two, `step` gives the last one again."""

    @property
    def fault(self) -> str | None:
        """What is wrong now that only the driver can see, such as a drive's error flag."""

    @property
    def temperatures(self) -> Array:
        """Each motor's, in °C."""

    @property
    def battery(self) -> float | None:
        """Its charge in %, if that is known."""

    @property
    def state_rate(self) -> float | None:
        """The readings that it sends in a second, if that is known."""

    @property
    def trouble(self) -> str | None:
        """A reason to lie down in good order, such as a lost remote."""

    @property
    def warning(self) -> str | None:
        """What the operator should be told on arming."""

    def engage(self) -> None:
        """Take the motors, or raise `RunError`. Until the first call, `step` only listens."""

    def second_sender(self, command: JointCommand, /) -> Callable[[], Sender]:
        """A picklable function that connects from another process, to send this one command."""
