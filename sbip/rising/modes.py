"""What a robot is doing, apart from where it walks."""

from enum import StrEnum


class Mode(StrEnum):
    RESTING = "resting"
    RIGHTING = "righting"
    RISING = "rising"
    UPRIGHT = "upright"
    LOWERING = "lowering"
    FAULT = "fault"
