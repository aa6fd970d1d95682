"""The Go2's hand-held remote, which arrives as 40 bytes of every state."""

import struct
from dataclasses import dataclass

KEYS = (
    *("R1", "L1", "Start", "Select", "R2", "L2", "F1", "F2"),
    *("A", "B", "X", "Y", "Up", "Right", "Down", "Left"),
)
_LAYOUT = struct.Struct("<2xH3f4xf16x")
_HEADER = b"\x55\x51"  # any but zeros, which are what a remote that is off leaves


@dataclass(frozen=True, slots=True)
class Remote:
    """The keys held, and the sticks from −1 to 1: x to the right, y away from the holder."""

    keys: frozenset[str] = frozenset()
    left_x: float = 0.0
    right_x: float = 0.0
    right_y: float = 0.0
    left_y: float = 0.0

    @classmethod
    def decode(cls, data: bytes) -> "Remote":
        word, *sticks = _LAYOUT.unpack(data)
        held = [key for bit, key in enumerate(KEYS) if word >> bit & 1] if word else ()
        return cls(frozenset(held), *sticks)

    def encode(self) -> bytes:
        word = sum(1 << KEYS.index(key) for key in self.keys)
        return (
            _HEADER + _LAYOUT.pack(word, self.left_x, self.right_x, self.right_y, self.left_y)[2:]
        )
