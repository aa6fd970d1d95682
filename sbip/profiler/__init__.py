"""The tracking profiler: error, delay and gain, jerk, vibration, drift, saturation, integrity."""

from sbip.profiler.measure import profile
from sbip.profiler.result import Profile, over_repeats
from sbip.profiler.settings import Settings
from sbip.profiler.tracking import Track

__all__ = ["Profile", "Settings", "Track", "over_repeats", "profile"]
