"""The ground that the trunk follows, as the footholds on seen ground give it.

Under each hip it goes evenly from one foothold to the next, over a stride.
"""

import math

from sbip.core.tuning import Tuning
from sbip.estimation.records import Ahead, Relief, Terrain
from sbip.estimation.support import is_seen
from sbip.estimation.terrain import refit_plane
from sbip.planning.records import LANDINGS, Clock, Floor, Horizon
from sbip.robot.body import Body
from sbip_kernels.compiled import kernel
from sbip_kernels.vectors import blend, clip


@kernel
def lay_floor(
    body: Body,
    tuning: Tuning,
    ahead: Ahead,
    terrain: Terrain,
    relief: Relief,
    clock: Clock,
    horizon: Horizon,
    floor: Floor,
) -> None:
    elapsed, floor.laid_at, seen, aside = ahead.time - floor.laid_at, ahead.time, 0.0, 0.0
    lead = min(2 / (tuning.attitude_bandwidth * clock.period), 1.0)  # the trunk's aim lags so much
    confined = False
    for leg in range(4):
        at, site = LANDINGS * leg, horizon.footholds.next_site[leg]
        seen += relief.trust * is_seen(relief.seen, site) / 4
        aside += horizon.footholds.aside[at] / 4
        for side in range(4):
            confined |= horizon.footholds.room[at, side] < math.inf
        left = horizon.landing_time[at] / clock.period
        share = clip(1 - (1 - lead) * left, 0.0, 1.0) * (left >= 0)
        height = horizon.site[at, 2] + ahead.com[2] - terrain.cover[leg]
        floor.place[leg] = terrain.site[leg] + share * (site - terrain.site[leg])
        floor.height[leg] = terrain.surface[leg] + share * (height - terrain.surface[leg])
    quick, slow = blend(elapsed, body.time_scale / 2), blend(elapsed, clock.period)
    floor.sight += quick * (seen - floor.sight)
    floor.confined += (quick if confined else slow) * (confined - floor.confined)
    floor.aside += blend(elapsed, clock.period / 4) * (aside - floor.aside)
    floor.centre, floor.level, slope = refit_plane(
        floor.place, floor.height, floor.slope, 1.0, body
    )
    # Left and right feet take a step in turn, which is no reason to roll.
    change = (slope - floor.slope) * ahead.heading.conjugate()
    floor.slope += complex(quick * change.real, slow * change.imag) * ahead.heading
