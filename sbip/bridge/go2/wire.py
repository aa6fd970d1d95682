"""The bytes of `LowCmd_` and `LowState_`, and their CRC.

A message is held as Unitree's C struct, a NumPy record, because the CRC covers that struct. CDR
pads it differently; one byte permutation, worked out from the fields, goes between the two.
"""

import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Record = NDArray[np.void]

LITTLE_ENDIAN_XCDR1 = b"\x00\x01\x00\x00"


def _struct(name: str, *fields: tuple[Any, ...]) -> np.dtype[np.void]:
    return np.dtype(list(fields), align=True, metadata={"name": name})


_PREFIX = (
    ("head", "u1", 2),
    ("level_flag", "u1"),
    ("frame_reserve", "u1"),
    ("sn", "<u4", 2),
    ("version", "<u4", 2),
    ("bandwidth", "<u2"),
)
_MOTOR_COMMAND = _struct(
    "MotorCmd_",
    ("mode", "u1"),
    *((name, "<f4") for name in ("q", "dq", "tau", "kp", "kd")),
    ("reserve", "<u4", 3),
)
_MOTOR_STATE = _struct(
    "MotorState_",
    ("mode", "u1"),
    *((name, "<f4") for name in ("q", "dq", "ddq", "tau_est", "q_raw", "dq_raw", "ddq_raw")),
    ("temperature", "i1"),
    ("lost", "<u4"),
    ("reserve", "<u4", 2),
)
_IMU_STATE = _struct(
    "IMUState_",
    ("quaternion", "<f4", 4),
    *((name, "<f4", 3) for name in ("gyroscope", "accelerometer", "rpy")),
    ("temperature", "i1"),
)
_BATTERY_STATE = _struct(
    "BmsState_",
    *((name, "u1") for name in ("version_high", "version_low", "status", "soc")),
    ("current", "<i4"),
    ("cycle", "<u2"),
    ("bq_ntc", "i1", 2),
    ("mcu_ntc", "i1", 2),
    ("cell_vol", "<u2", 15),
)
_LOW_COMMAND = _struct(
    "LowCmd_",
    *_PREFIX,
    ("motor_cmd", _MOTOR_COMMAND, 20),
    ("bms_cmd", _struct("BmsCmd_", ("off", "u1"), ("reserve", "u1", 3))),
    ("wireless_remote", "u1", 40),
    ("led", "u1", 12),
    ("fan", "u1", 2),
    ("gpio", "u1"),
    ("reserve", "<u4"),
    ("crc", "<u4"),
)
_LOW_STATE = _struct(
    "LowState_",
    *_PREFIX,
    ("imu_state", _IMU_STATE),
    ("motor_state", _MOTOR_STATE, 20),
    ("bms_state", _BATTERY_STATE),
    ("foot_force", "<i2", 4),
    ("foot_force_est", "<i2", 4),
    ("tick", "<u4"),
    ("wireless_remote", "u1", 40),
    ("bit_flag", "u1"),
    ("adc_reel", "<f4"),
    ("temperature_ntc1", "i1"),
    ("temperature_ntc2", "i1"),
    ("power_v", "<f4"),
    ("power_a", "<f4"),
    ("fan_frequency", "<u2", 4),
    ("reserve", "<u4"),
    ("crc", "<u4"),
)

_MIRRORED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def crc(words: bytes | memoryview) -> int:
    """CRC-32/MPEG-2 of little-endian words, each fed from its top bit.

    zlib's CRC has the same polynomial with every bit mirrored, so mirror what goes in and out.
    """
    mirrored = np.frombuffer(words, "<u4").byteswap().tobytes().translate(_MIRRORED)
    remainder = zlib.crc32(mirrored) ^ 0xFFFFFFFF
    return int.from_bytes(remainder.to_bytes(4, "little").translate(_MIRRORED), "big")


def _scalars(dtype: np.dtype[Any], start: int = 0) -> Iterator[tuple[int, int]]:
    """The offset and size of each number in a C struct."""
    if dtype.subdtype is not None:
        for offset in range(0, dtype.itemsize, dtype.base.itemsize):
            yield from _scalars(dtype.base, start + offset)
    elif dtype.fields is not None:
        for member in dtype.fields.values():
            yield from _scalars(member[0], start + member[1])
    else:
        yield start, dtype.itemsize


class Codec:
    """Turns one kind of message from a record into its CDR bytes, and back."""

    def __init__(self, dtype: np.dtype[np.void]) -> None:
        self.dtype = dtype
        in_struct: list[int] = []
        on_wire: list[int] = []
        self.size = len(LITTLE_ENDIAN_XCDR1)
        for offset, size in _scalars(dtype):
            self.size += -self.size % size
            in_struct += range(offset, offset + size)
            on_wire += range(self.size, self.size + size)
            self.size += size
        # Padding is read from one zero byte, appended to the source.
        self._to_wire = np.full(self.size, -1)
        self._to_wire[on_wire] = in_struct
        self._to_struct = np.full(dtype.itemsize, -1)
        self._to_struct[in_struct] = on_wire

    def blank(self) -> Record:
        return np.zeros((), self.dtype)

    def encode(self, message: Record) -> bytes:
        """The message on the wire, with its CRC worked out."""
        body = message.reshape(1).view(np.uint8)[:-4].tobytes()
        struct = np.frombuffer(body + crc(body).to_bytes(4, "little") + b"\0", np.uint8)
        return LITTLE_ENDIAN_XCDR1 + struct.take(self._to_wire[4:]).tobytes()

    def decode(self, data: bytes) -> Record:
        struct = np.frombuffer(data + b"\0", np.uint8).take(self._to_struct)
        return np.ndarray((), self.dtype, struct)

    def intact(self, data: bytes) -> bool:
        """Whether the bytes carry the right CRC."""
        struct = np.frombuffer(data + b"\0", np.uint8).take(self._to_struct).data
        return crc(struct[:-4]) == int.from_bytes(struct[-4:], "little")


LOW_COMMAND = Codec(_LOW_COMMAND)
LOW_STATE = Codec(_LOW_STATE)
