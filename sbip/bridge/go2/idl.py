"""Unitree's topics and their DDS types.

Every 8-bit field is an octet. Cyclone DDS 0.10.2, which the robot runs, has no `uint8` or `int8`,
and crashes when it discovers a type that declares one.
"""

from typing import Any

import numpy as np
from cyclonedds.idl import Endianness, types

from sbip.bridge.dds.channels import Channel, message
from sbip.bridge.go2.wire import LITTLE_ENDIAN_XCDR1, LOW_COMMAND, LOW_STATE, Codec

_NUMBERS = {
    "u1": types.byte,
    "i1": types.byte,
    "u2": types.uint16,
    "i2": types.int16,
    "u4": types.uint32,
    "i4": types.int32,
    "f4": types.float32,
}


def declare(dtype: np.dtype[Any]) -> Any:
    """The DDS type of one of the records in `wire`, with the library's own slow codec."""
    if dtype.subdtype is not None:
        return types.array[declare(dtype.base), dtype.shape[0]]
    if dtype.names is None or dtype.metadata is None:
        return _NUMBERS[dtype.str[1:]]
    fields = {name: declare(dtype[name]) for name in dtype.names}
    return message("unitree_go", dtype.metadata["name"], **fields)


def _as_bytes(topic: str, codec: Codec) -> Channel:
    """The library's codec takes most of a tick, so a sample only carries its bytes, as `.data`."""
    kind = declare(codec.dtype)

    def deserialize(data: bytes) -> Any:
        if data[:2] != LITTLE_ENDIAN_XCDR1[:2]:
            fields = kind.__idl__.deserialize(data)
            data = kind.__idl__.serialize(fields, use_version_2=False, endianness=Endianness.Little)
        sample = object.__new__(kind)
        sample.data = data
        return sample

    kind.serialize = lambda sample, **_: sample.data
    kind.deserialize = staticmethod(deserialize)
    return Channel(topic, kind, codec)


COMMANDS = _as_bytes("rt/lowcmd", LOW_COMMAND)
STATES = _as_bytes("rt/lowstate", LOW_STATE)

_API = "unitree_api"
Identity = message(_API, "RequestIdentity_", id=types.int64, api_id=types.int64)
Lease = message(_API, "RequestLease_", id=types.int64)
Policy = message(_API, "RequestPolicy_", priority=types.int32, noreply=bool)
RequestHeader = message(_API, "RequestHeader_", identity=Identity, lease=Lease, policy=Policy)
Request = message(
    _API, "Request_", header=RequestHeader, parameter=str, binary=types.sequence[types.byte]
)
Status = message(_API, "ResponseStatus_", code=types.int32)
ResponseHeader = message(_API, "ResponseHeader_", identity=Identity, status=Status)
Response = message(
    _API, "Response_", header=ResponseHeader, data=str, binary=types.sequence[types.byte]
)


def requests(service: str) -> Channel:
    return Channel(f"rt/api/{service}/request", Request)


def responses(service: str) -> Channel:
    return Channel(f"rt/api/{service}/response", Response)
