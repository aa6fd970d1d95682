"""Recordings as CSV: both Universal Robots recorders' dialects, and plain tables."""

from sbip.profiler.recording.reader import MAX_ROWS, read_recording

__all__ = ["MAX_ROWS", "read_recording"]
