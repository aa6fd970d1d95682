"""The gait's clock: how much of the weight each foot is due to bear, now and ahead.

A foot's phase runs from 0 to 1 over a stride. It unloads up to `transfer`, swings up to `landing`,
takes load for another `transfer`, and bears for the rest. Load moves in ramps because ground that
gives way takes it no faster than the foot can sink.
"""

import math

from sbip.planning.records import Clock, Orders
from sbip_kernels.compiled import kernel
from sbip_kernels.vectors import clip

_MORPH_RATE = 0.24  # of a stride per stride: how fast one gait turns into another
_LEAD_IN = 0.5  # of a step: time to lean before the first foot unloads


@kernel
def steps_in(clock: Clock, leg: int, phase: float) -> bool:
    """Whether the foot takes a step in the stride of this phase, which runs on past one."""
    return clock.stepping[leg] != 0 if phase < 1 else clock.walking


@kernel
def due_load(clock: Clock, leg: int, phase: float) -> float:
    """The foot's load at that phase, from 0 to 1."""
    if not steps_in(clock, leg, phase):
        return 1.0
    phase -= math.floor(phase)
    return clip(max(clock.transfer - phase, phase - clock.landing) / clock.transfer, 0.0, 1.0)


@kernel
def strides_in(clock: Clock, time: float) -> float:
    return (time - (1 - clock.tempo) * min(time, clock.slow_for)) / clock.period


@kernel
def time_for(clock: Clock, strides: float) -> float:
    time = strides * clock.period
    return min(time / clock.tempo, time + (1 - clock.tempo) * clock.slow_for)


@kernel
def support(clock: Clock, total_load: float) -> float:
    """The ground's push as a multiple of the weight. Only a gait with flight lets it vary."""
    if clock.landing <= 0.5:
        return 1.0
    return total_load / (4 * (1 - clock.landing))


@kernel
def is_standing(clock: Clock) -> bool:
    """Whether no foot has anything left to do but bear."""
    standing = not clock.walking
    for leg in range(4):
        standing &= not clock.stepping[leg] or clock.phase[leg] >= clock.landing + clock.transfer
    return standing


@kernel
def start_walking(orders: Orders, at_once: bool, clock: Clock) -> None:
    """From four feet down, in the wanted gait's order."""
    clock.landing, clock.width = min(orders.landing, 0.5), orders.width
    lead = 1e-6 if at_once else _LEAD_IN * clock.landing
    for leg in range(4):
        clock.phase[leg] = (-orders.offsets[leg] - lead) % 1.0
        clock.stepping[leg] = False
    clock.walking = True


@kernel
def advance_clock(orders: Orders, strides: float, landing: float, clock: Clock) -> None:
    """Move on, and a little further towards the wanted gait."""
    morph = _MORPH_RATE * strides
    clock.landing += clip(landing - clock.landing, -morph, morph)
    clock.width += clip(orders.width - clock.width, -morph, morph)
    leader = clock.phase[0] + orders.offsets[0]
    for leg in range(4):
        # The bias sends both hind feet the same way round when they are half a stride out.
        behind = (leader - orders.offsets[leg] - clock.phase[leg] + 0.51) % 1.0 - 0.51
        clock.phase[leg] += strides + clip(behind, -morph / 2, morph / 2)  # two may close in
        if clock.phase[leg] >= 1:
            clock.phase[leg] -= 1
            clock.stepping[leg] = clock.walking
