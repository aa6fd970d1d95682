"""What the feet have found in their way: where each met a barrier, and how high that is."""

from sbip.estimation.records import Ahead, Contacts, Terrain
from sbip.planning.gait import LATEST_RETRY, is_airborne
from sbip.planning.records import Caution, FootState, Schedule
from sbip.robot.body import Body
from sbip_kernels.compiled import kernel
from sbip_kernels.vectors import blend, flat, inner, length, row

_STUMBLE_MEMORY = 10.0  # time scales
_PAST = 0.1  # of the height: a foot this far beyond where it was blocked has got over
_SLIDE, _SLIDE_MEMORY = 0.07, 8.0  # of the height, lost in one stance; time scales
_BACKSLIDING, _RECOVERED = 1.6, 0.2  # recent slides
_LOOSE = 0.8  # in soil every foot slides
LEAST_DUNE = 0.13  # of `Caution.dune`: less may be only the unevenness of prints
_AT_RISER, _TREAD = 0.04, 0.6  # of the height, beyond a barrier: where its top begins and ends
_NEXT_STEP = 0.5  # of the height: a barrier this near is in the way of a foot's next step


@kernel
def watch_feet(
    body: Body,
    ahead: Ahead,
    contacts: Contacts,
    terrain: Terrain,
    way: complex,
    schedule: Schedule,
    caution: Caution,
) -> bool:
    """A foot has met a barrier if it is blocked, or if one after another slides back down a slope.

    True if one has just now.
    """
    stumbled = False
    caution.stumbles *= 1 - blend(ahead.dt, _STUMBLE_MEMORY * body.time_scale)
    caution.slides *= 1 - blend(ahead.dt, _SLIDE_MEMORY * body.time_scale)
    for leg in range(4):
        foot, state = flat(row(ahead.foot, leg)), schedule.state[leg]
        sliding = terrain.slid[leg] > _SLIDE * body.height and caution.soil < _LOOSE
        sliding &= not is_airborne(state) and inner(terrain.slope, way) > 0
        caution.slides += sliding and not caution.slid[leg]
        caution.slid[leg] = sliding or (caution.slid[leg] and not is_airborne(state))
        caution.backsliding = caution.slides > (_RECOVERED if caution.backsliding else _BACKSLIDING)

        beyond = inner(foot - caution.barrier[leg], caution.barrier_way[leg]) / body.height
        if state == FootState.RETRYING and beyond < _AT_RISER:
            caution.barrier_top[leg] = max(caution.barrier_top[leg], ahead.foot[leg, 2])
        elif contacts.touching[leg] and not is_airborne(state) and _AT_RISER < beyond < _TREAD:
            caution.barrier_top[leg] = terrain.surface[leg]
        far = length(foot - caution.barrier[leg]) > body.height
        if (beyond > _PAST and not caution.backsliding) or far or caution.alert_left <= 0:
            caution.blocks[leg] = 0.0
        lowest_top = ahead.foot[leg, 2]
        if caution.blocks[leg] > 0:
            lowest_top = max(lowest_top, caution.barrier_top[leg])
        # A foot that a dune stops too late for a second try has only landed.
        landing = caution.dune > LEAST_DUNE and schedule.progress[leg] > LATEST_RETRY
        if contacts.blocked[leg] and state == FootState.SWING and not landing:
            caution.stumbles += 1
            caution.blocks[leg] += 1
        elif sliding:
            caution.blocks[leg] = max(caution.blocks[leg], 1.0)
        else:
            continue
        stumbled, caution.barrier[leg], caution.barrier_way[leg] = True, foot, way
        caution.barrier_top[leg] = lowest_top
    return stumbled


@kernel
def foresee_risers(body: Body, ahead: Ahead, terrain: Terrain, caution: Caution) -> None:
    """A riser that stopped one foot will stop the next."""
    for leg in range(4):
        caution.riser[leg] = 0.0
        for other in range(4):
            way = caution.barrier_way[other]
            gap = inner(caution.barrier[other] - flat(row(ahead.foot, leg)), way) / body.height
            if way != 0 and caution.alert > 0 and -_PAST < gap < _NEXT_STEP:
                rise = caution.barrier_top[other] - terrain.surface[leg]
                caution.riser[leg] = max(caution.riser[leg], rise)
