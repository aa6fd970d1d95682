"""Topics and their types."""

from dataclasses import dataclass
from typing import Any

from cyclonedds.idl import make_idl_struct
from cyclonedds.idl.annotations import autoid, final


@dataclass(frozen=True)
class Channel:
    """A topic. With a codec, its samples are CDR bytes; without, they are instances of `kind`."""

    topic: str
    kind: Any
    codec: Any = None


def message(package: str, name: str, /, **fields: Any) -> Any:
    """A final, keyless struct, named as ROS 2 and Unitree name theirs."""
    space = package if package.endswith(".srv") else f"{package}.msg"
    return final(autoid("sequential")(make_idl_struct(name, f"{space}.dds_.{name}", fields)))
