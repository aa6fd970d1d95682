"""Where on the network a robot is, and the DDS settings that reach it."""

import socket
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from xml.sax.saxutils import quoteattr

from sbip.core.errors import InputError, unknown_choice

LOOPBACK = "lo0" if sys.platform == "darwin" else "lo"
_HIGHEST_DOMAIN = 232  # above it, the UDP ports that DDS derives overflow
_ROBOT_DOMAIN, _SIMULATOR_DOMAIN = 0, 1


@dataclass(frozen=True)
class Address:
    interface: str
    domain: int

    @property
    def configuration(self) -> str:
        """Cyclone DDS's XML. On loopback, multicast is off and the only peer is this machine."""
        name = quoteattr(self.interface)
        if self.interface == LOOPBACK:
            settings = (
                f'<General><Interfaces><NetworkInterface name={name} multicast="false"/>'
                "</Interfaces><AllowMulticast>false</AllowMulticast></General>"
                "<Discovery><ParticipantIndex>auto</ParticipantIndex>"
                '<Peers><Peer Address="127.0.0.1"/></Peers></Discovery>'
            )
        else:
            settings = (
                f"<General><Interfaces><NetworkInterface name={name}/></Interfaces></General>"
            )
        return f'<CycloneDDS><Domain Id="any">{settings}</Domain></CycloneDDS>'

    def __str__(self) -> str:
        return f"interface {self.interface}, domain {self.domain}"


def resolve(interface: str = LOOPBACK, domain: int | None = None) -> Address:
    """Check a user's choice. The domain defaults to Unitree's: 1 on loopback, 0 on a robot."""
    names = [name for _, name in socket.if_nameindex()]
    if interface not in names:
        raise unknown_choice("network interface", interface, names)
    if domain is None:
        domain = _SIMULATOR_DOMAIN if interface == LOOPBACK else _ROBOT_DOMAIN
    if not 0 <= domain <= _HIGHEST_DOMAIN:
        raise InputError(f"the DDS domain must be from 0 to {_HIGHEST_DOMAIN}, not {domain}")
    if find_spec("cyclonedds") is None:
        raise InputError("DDS needs the 'bridge' extra: pip install 'sbip[bridge]'")
    return Address(interface, domain)
