"""The watchdog's own line to the robot. It imports little, so that the watchdog starts fast."""

from sbip.bridge.dds.address import Address
from sbip.bridge.dds.network import Network
from sbip.bridge.go2 import idl


class RepeatingSender:
    def __init__(self, address: Address, command: bytes) -> None:
        self._network = Network(address)
        self._writer = self._network.writer(idl.COMMANDS)
        self._command = command

    def __call__(self) -> None:
        self._writer.write(self._command)
