"""A text file of any usual encoding, as blocks of whole lines."""

import codecs
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from sbip.core.errors import InputError
from sbip.core.files import encoding_of

FIRST_BLOCK = 1 << 20
BLOCK = 1 << 21
MAX_LINE = 1 << 20

_BINARY = "is a binary file, not a CSV recording or an sbip log"
_OTHER_FORMATS = {
    b"PK\x03\x04": "a zip archive or a spreadsheet; save it as CSV",
    b"\xd0\xcf\x11\xe0": "a spreadsheet; save it as CSV",
    b"\x1f\x8b": "compressed with gzip; unpack it first",
}


def blocks(file: BinaryIO) -> Iterator[bytes]:
    """Blocks of UTF-8. Each ends with a line end, unless the file does not."""
    raw = file.read(FIRST_BLOCK)
    _refuse_other_formats(raw)
    length = len(raw.rstrip(b"\0"))  # a crash can leave NULs after the last row
    if (encoding := encoding_of(raw[: length + -length % 4])) is None:
        raise InputError(_BINARY)
    decoder = (
        None
        if encoding.lower().startswith("utf-8")
        else codecs.getincrementaldecoder(encoding)("replace")
    )
    rest, first = b"", True
    while raw:
        # Ending on a line end spares copying the block twice.
        text = rest + (decoder.decode(raw).encode() if decoder else raw + file.readline(MAX_LINE))
        if first:
            text = text.removeprefix(codecs.BOM_UTF8)
            _refuse_binary(text)
        end = (text.rfind(b"\n") + 1) or (text.rfind(b"\r") + 1)
        if end:
            yield text[:end]
        rest, first = text[end:], False
        if len(rest) >= MAX_LINE:
            raise InputError(f"has a line longer than the limit of {MAX_LINE >> 20} MB")
        raw = file.read(BLOCK)
    if rest := rest.rstrip(b"\x1a\0"):
        yield rest


def count_lines(text: bytes, end: int | None = None) -> int:
    """Line ends as an editor counts them: CR CR LF is one."""
    codes = np.frombuffer(text, np.uint8)[:end]
    return int(np.count_nonzero(codes == ord("\n")) or np.count_nonzero(codes == ord("\r")))


def _refuse_other_formats(head: bytes) -> None:
    for mark, what in _OTHER_FORMATS.items():
        if head.startswith(mark):
            raise InputError(f"is a binary file, {what}")
    lines = head[:65536].splitlines()
    if any(line.startswith((b"DOUBLE", b"VECTOR", b"UINT", b"INT32")) for line in lines[1:3]):
        raise InputError("is a binary RTDE recording, not text: record again without --binary")


def _refuse_binary(head: bytes) -> None:
    start = head[:4096].rstrip(b"\0") or head[:4096]
    if sum(byte < 32 and byte not in b"\t\n\r\f\x1a" for byte in start) > len(start) / 100:
        raise InputError(_BINARY)
