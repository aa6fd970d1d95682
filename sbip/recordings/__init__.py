"""What a real robot's sensors recorded: reading it, and calibrating a robot file from it."""

from sbip.recordings.load import load_recording
from sbip.recordings.recording import Recording

__all__ = ["Recording", "load_recording"]
