"""The one owner of step timing, and of each foot's state. A reflex is a transition.

STANCE → UNLOADING → SWING → STANCE      by the clock; a foot that is felt early lands early
SWING → RETRYING, or STOPPING if late    when it is blocked
any in the air → SEARCHING → STANCE      when its time is up and it has found no ground
SEARCHING → REACHING → STANCE            when it has gone well below the expected ground
STANCE ⇄ SLIPPING, STANCE → SEARCHING    when it slides, or loses the ground
STANCE → SOUNDING → SEARCHING            while standing, to feel for ground that is not seen
"""

from sbip.core.tuning import Tuning
from sbip.estimation.records import Ahead, Contacts, Terrain
from sbip.estimation.relief import PLAY
from sbip.estimation.support import LEVEL
from sbip.planning.clock import advance_clock, is_standing, start_walking
from sbip.planning.economy import STRONGEST
from sbip.planning.goal import RIPPLE, STILL
from sbip.planning.records import FootState, Goal, Orders, Schedule, Sounding, Stride, Swing
from sbip.planning.sounding import is_aloft
from sbip.robot.body import Body
from sbip_kernels.compiled import kernel
from sbip_kernels.vectors import add, flat, length, minus, norm, row, triple

EARLIEST_LANDING, LATEST_RETRY = 0.55, 0.7  # of the swing
_RETRY_TRAVEL = 1.25  # high steps that a retrying foot covers, up and down
_LONGEST_BALANCE = 2.7  # time scales for which two feet can keep the robot up
_TOPPLING = 0.7  # of the way from the feet's centre to their edge, for the capture point


@kernel
def is_airborne(state: int) -> bool:
    return state >= FootState.SWING.value


@kernel
def advance_gait(
    body: Body,
    tuning: Tuning,
    orders: Orders,
    ahead: Ahead,
    contacts: Contacts,
    terrain: Terrain,
    sounding: Sounding,
    goal: Goal,
    stride: Stride,
    swing: Swing,
    schedule: Schedule,
) -> None:
    clock = schedule.clock
    if clock.period == 0:
        clock.landing, clock.width, clock.tempo = min(orders.landing, 0.5), orders.width, 1.0
    clock.period = (stride.transfer + stride.swing) / clock.landing
    clock.transfer = stride.transfer / clock.period
    _start_or_stop(body, orders, ahead, goal, stride, schedule)
    under_way = schedule.idle == 0
    for leg in range(4):
        under_way &= clock.stepping[leg] != 0
    before = clock.phase[0], clock.phase[1], clock.phase[2], clock.phase[3]
    strides = clock.tempo * ahead.dt / clock.period
    advance_clock(orders, strides, stride.landing if under_way else min(orders.landing, 0.5), clock)

    clock.slow_for = 0.0
    for leg in range(4):
        progress = (clock.phase[leg] - clock.transfer) / (clock.landing - clock.transfer)
        was, new_stride = schedule.state[leg], clock.phase[leg] < before[leg] - 0.5
        if is_aloft(leg, sounding):
            schedule.state[leg], schedule.progress[leg] = FootState.SOUNDING, 0.0
            continue
        was = FootState.SEARCHING.value if was == FootState.SOUNDING else was
        lifts = new_stride and clock.stepping[leg] != 0
        overreached = terrain.beyond[leg] > PLAY / 2 * body.height
        centre = add(row(ahead.foot, leg), (0.0, 0.0, body.foot_radius))
        stretched = norm(minus(centre, row(ahead.hip, leg))) > body.longest_leg
        overreached |= was == FootState.REACHING or (stretched and was == FootState.SEARCHING)
        state = next_state(was, lifts, progress, overreached, contacts, swing, leg)
        if terrain.sighted[leg] and state == FootState.STANCE and was == FootState.SWING:
            # Well above the seen ground, it is the shin that has been felt.
            aloft = ahead.foot[leg, 2] - terrain.foreseen[leg] > 2 * LEVEL * body.height
            state = was if aloft and progress < 1 else state
        if state == FootState.RETRYING and was != state:
            in_the_air = progress * stride.swing + _retry_time(body, tuning)
            if in_the_air > _LONGEST_BALANCE * body.time_scale:
                state = FootState.STOPPING.value
        schedule.state[leg], schedule.progress[leg] = state, progress
        if state == FootState.RETRYING:
            left = (1 - progress) * stride.swing
            if was != state:
                clock.tempo = min(clock.tempo, left / _retry_time(body, tuning))
            clock.slow_for = max(clock.slow_for, left / clock.tempo)
    if clock.slow_for == 0:
        clock.tempo = 1.0
        _wait_for_swings(body, stride, swing, schedule)
    schedule.swing_time = stride.swing / clock.tempo


@kernel
def _wait_for_swings(body: Body, stride: Stride, swing: Swing, schedule: Schedule) -> None:
    """A foot that lands short trails further at its next lift, and so on until the robot falls."""
    clock, slowest = schedule.clock, min(stride.swing / (_LONGEST_BALANCE * body.time_scale), 1.0)
    for leg in range(4):
        progress = schedule.progress[leg]
        left, needed = (1 - progress) * stride.swing, swing.needs[leg] / STRONGEST
        if schedule.state[leg] == FootState.SWING and abs(progress - 0.5) < 0.4 and needed > left:
            clock.tempo = max(min(clock.tempo, left / needed), slowest)
            clock.slow_for = max(clock.slow_for, left / clock.tempo)


@kernel
def _retry_time(body: Body, tuning: Tuning) -> float:
    return max(tuning.retry_time, _RETRY_TRAVEL * tuning.high_step / body.lift_speed)


@kernel
def next_state(
    state: int,
    new_stride: bool,
    progress: float,
    overreached: bool,
    contacts: Contacts,
    swing: Swing,
    leg: int,
) -> int:
    touching = contacts.touching[leg]
    if new_stride:
        state = FootState.UNLOADING.value
    if state == FootState.UNLOADING:
        return FootState.SWING.value if progress >= 0 else state
    if not is_airborne(state) or progress >= 1:
        if not touching:
            return FootState.REACHING.value if overreached else FootState.SEARCHING.value
        return FootState.SLIPPING.value if contacts.slipping[leg] else FootState.STANCE.value
    if state == FootState.SWING and contacts.blocked[leg]:
        return FootState.RETRYING.value if progress < LATEST_RETRY else FootState.STOPPING.value
    earliest = swing.apex[leg] if state == FootState.RETRYING else EARLIEST_LANDING
    return FootState.STANCE.value if touching and progress > earliest else state


@kernel
def _start_or_stop(
    body: Body, orders: Orders, ahead: Ahead, goal: Goal, stride: Stride, schedule: Schedule
) -> None:
    """Step while asked to move, or to keep balance; otherwise come to rest on four feet."""
    clock = schedule.clock
    if clock.walking:
        drifting = length(flat(triple(ahead.velocity))) > RIPPLE * body.pace
        restless = drifting or goal.hip_speed > STILL * body.pace
    else:
        restless = _is_toppling(body, ahead, stride, schedule)
    if orders.may_step and orders.checked and (goal.moves or restless):
        schedule.idle = 0.0
        if is_standing(clock):
            start_walking(orders, restless, clock)
    else:
        schedule.idle = ahead.dt if restless else schedule.idle + ahead.dt
        if schedule.idle > clock.period and clock.landing <= 0.5:
            clock.walking = False


@kernel
def _is_toppling(body: Body, ahead: Ahead, stride: Stride, schedule: Schedule) -> bool:
    capture = flat(triple(ahead.com)) + body.time_scale * flat(triple(ahead.com_velocity))
    centre, feet = 0j, 0
    for leg in range(4):
        if schedule.state[leg] != FootState.SOUNDING:
            centre, feet = centre + flat(row(ahead.foot, leg)), feet + 1
    capture = (capture - centre / feet) * ahead.heading.conjugate()
    room = complex(body.stance[0].real, body.stance[0].imag * min(stride.track, 1.0))
    return max(abs(capture.real / room.real), abs(capture.imag / room.imag)) > _TOPPLING
