"""The compiled reader of ordinary rows. `Dialect.numbers` is its plain twin, and takes the rest."""

import numpy as np
from numpy.typing import NDArray

from sbip.core.signals import Array
from sbip.profiler.recording.dialect import Dialect
from sbip_kernels.compiled import kernel

Indices = NDArray[np.int64]

_LF, _CR, _SPACE, _QUOTE, _PLUS, _MINUS, _ZERO, _NINE, _LOWER_E, _UPPER_E = b'\n\r "+-09eE'
_POWERS = np.array([float(10**exponent) for exponent in range(100)])
_STRIDE = 64
_FULL = 10**17  # one more digit still fits in 63 bits


def scan(block: bytes, dialect: Dialect) -> tuple[Array, Indices]:
    """The numbers of each non-empty line, and (row, start, end) of those left to the plain reader.

    The block must end with a line end. Up to 15 digits are read exactly, more to within 2 ulp.
    """
    used, first, twin = np.unique(dialect.places, return_index=True, return_inverse=True)
    # A used cell has its place in the row of values; any other, minus the way to the next used.
    cells = np.arange(dialect.width)
    slots = cells - np.append(used, dialect.width)[np.searchsorted(used, cells)]
    slots[used] = first
    text = np.frombuffer(block, np.uint8)
    marks = ord(dialect.separator), ord(dialect.decimal)
    for shortest_line in (2 * dialect.width, 2):
        most = len(text) // shortest_line + 1
        values, unread = np.empty((most, len(twin))), np.empty((most, 3), np.int64)
        rows, left = _scan(text, *marks, slots, values, unread)
        if rows < most:
            break
    if len(used) < len(twin):  # two roles are mapped to one column
        values = values[:, first[twin]]
    return values[:rows], unread[:left]


@kernel
def _scan(
    text: NDArray[np.uint8],
    separator: int,
    decimal: int,
    slots: Indices,
    values: Array,
    unread: Indices,
) -> tuple[int, int]:
    at = rows = left = 0
    while at < len(text) and rows < len(values):
        if text[at] == _LF or text[at] == _CR:
            at += 1
            continue
        start, cell, ordinary = at, 0, True
        while True:
            if 0 < cell < len(slots) and slots[cell] < -2 and slots[cell - 1] >= 0:
                at, passed = _leap(text, at, separator, -slots[cell] - 1)
                cell += passed
            while text[at] == _SPACE:
                at += 1
            quoted = text[at] == _QUOTE
            if cell >= len(slots):
                pass  # only empty cells may follow the last column
            elif slots[cell] >= 0:
                mark = decimal if quoted or decimal != separator else -1
                value, at = _number(text, at + quoted, mark)
                values[rows, slots[cell]] = value
                ordinary = value == value and (not quoted or text[at] == _QUOTE)
                at += quoted and ordinary
                while text[at] == _SPACE and separator != _SPACE:
                    at += 1
            elif quoted:
                at += 1
                while text[at] != _QUOTE and text[at] != _LF and text[at] != _CR:
                    at += 1
                at += text[at] == _QUOTE
            elif separator == _SPACE and text[at] <= _CR:
                ordinary = False
            else:
                while text[at] != separator and text[at] > _CR:
                    at += 1
            cell += 1
            if not ordinary or text[at] != separator:
                break
            at += 1
        if not ordinary or cell < len(slots) or (text[at] != _LF and text[at] != _CR):
            while text[at] != _LF and text[at] != _CR:
                at += 1
            unread[left, 0], unread[left, 1], unread[left, 2] = rows, start, at
            left += 1
        rows += 1
    return rows, left


@kernel
def _leap(text: NDArray[np.uint8], at: int, separator: int, most: int) -> tuple[int, int]:
    """Pass up to `most` plain cells, a vector of bytes at a time: a cell start, and how many."""
    start, passed, mark = at, 0, np.uint8(separator)
    while at + _STRIDE < len(text):
        count, odd = np.uint8(0), False
        for i in range(_STRIDE):
            # Unsigned indices spare the check for negative ones, which would stop vectorising.
            byte, before = text[np.uint64(at + i)], text[np.uint64(at + i - 1)]
            count = np.uint8(count + (byte == mark))
            odd |= (byte == _LF) | (byte == _CR) | (byte == _QUOTE)
            odd |= (byte == _SPACE) & (before == _SPACE)
        if odd or passed + count > most:
            break
        at, passed = at + _STRIDE, passed + int(count)
    while at > start and text[at - 1] != separator:
        at -= 1
    return at, passed


@kernel
def _number(text: NDArray[np.uint8], at: int, decimal: int) -> tuple[float, int]:
    """The number that starts here, or NaN, and where it ends."""
    sign = -1.0 if text[at] == _MINUS else 1.0
    if text[at] == _MINUS or text[at] == _PLUS:
        at += 1
    mantissa = digits = exponent = fraction = 0
    while True:
        if _ZERO <= text[at] <= _NINE:
            digits += 1
            if mantissa < _FULL:
                mantissa = 10 * mantissa + (np.int64(text[at]) - _ZERO)  # type: ignore[assignment]
                exponent -= fraction
            else:
                exponent += 1 - fraction
        elif text[at] == decimal and not fraction:
            fraction = 1
        else:
            break
        at += 1
    if text[at] == _LOWER_E or text[at] == _UPPER_E:
        direction = -1 if text[at + 1] == _MINUS else 1
        at += 2 if text[at + 1] == _MINUS or text[at + 1] == _PLUS else 1
        first, power = at, 0
        while _ZERO <= text[at] <= _NINE and power < 1000:
            power = 10 * power + (np.int64(text[at]) - _ZERO)  # type: ignore[assignment]
            at += 1
        exponent += direction * power
        digits *= at > first
    if digits == 0 or abs(exponent) >= len(_POWERS):
        return np.nan, at
    size = mantissa / _POWERS[-exponent] if exponent < 0 else mantissa * _POWERS[exponent]
    return sign * size, at
