"""The path of a foot in trouble: one that is blocked, or that finds no ground.

A blocked foot keeps a light touch on the riser and slides up it. So it rises no higher than it
must, does not strike the riser a second time, and knows the height of the ground beyond.
"""

from sbip.core.tuning import Tuning
from sbip.estimation.records import Ahead, Terrain
from sbip.planning.records import FootState, Swing
from sbip.robot.body import Body
from sbip_kernels.compiled import kernel
from sbip_kernels.structs import Array
from sbip_kernels.vectors import direction, flat, inner, moved, row, set_level, set_row, triple

ABOVE_EDGE = 0.18  # of the height: the top of a swing, over a barrier's
_RETRY_APEX = 0.63  # of the time left
_PRESSING_LEAD = 0.01  # of the height: the aim, into the riser
_PRESSING_ON = 0.22  # of the time after the apex
_REACHING_SPEED = 0.6  # of the pace
_REACHING_LEAD = 0.2  # of the height: the most that the aim is below a reaching foot


@kernel
def reach_down(leg: int, begins: bool, body: Body, ahead: Ahead, swing: Swing) -> None:
    """Along with the trunk, so as to land ahead of it still, and always a little lower."""
    if begins:
        set_row(swing.position, leg, row(ahead.foot, leg))
    set_row(
        swing.velocity,
        leg,
        (ahead.velocity[0], ahead.velocity[1], ahead.velocity[2] - _REACHING_SPEED * body.pace),
    )
    set_row(
        swing.position, leg, moved(row(swing.position, leg), row(swing.velocity, leg), ahead.dt)
    )
    set_row(swing.acceleration, leg, (0.0, 0.0, 0.0))
    swing.position[leg, 2] = max(
        swing.position[leg, 2], ahead.foot[leg, 2] - _REACHING_LEAD * body.height
    )
    swing.target[leg], swing.committed[leg] = flat(row(swing.position, leg)), True
    swing.landing_height[leg] = swing.position[leg, 2]


@kernel
def meet_riser(
    leg: int,
    progress: float,
    body: Body,
    tuning: Tuning,
    ahead: Ahead,
    terrain: Terrain,
    swing: Swing,
) -> None:
    """Stop pushing. With time in hand, climb; without, land here."""
    here = swing.start[leg] = flat(row(ahead.foot, leg))
    swing.riser_way[leg], swing.crossing[leg] = direction(swing.target[leg] - here), True
    set_level(swing.position, leg, here)
    set_level(swing.velocity, leg, 0j)
    set_level(swing.acceleration, leg, 0j)
    if swing.state[leg] == FootState.STOPPING:
        swing.target[leg], swing.committed[leg] = here, True
        return
    swing.top[leg] = max(
        terrain.surface[leg] + tuning.high_step, swing.position[leg, 2] + ABOVE_EDGE * body.height
    )
    swing.apex[leg], swing.committed[leg] = progress + _RETRY_APEX * (1 - progress), False
    swing.over[leg], swing.edge[leg] = False, ahead.foot[leg, 2]


@kernel
def climb_riser(
    leg: int, progress: float, body: Body, tuning: Tuning, ahead: Ahead, swing: Swing
) -> None:
    """Hold the path to the riser until the foot is over its edge. It is met as the ground is."""
    way, foot = swing.riser_way[leg], flat(row(ahead.foot, leg))
    swing.edge[leg] = ahead.foot[leg, 2]
    swing.over[leg] = inner(foot - swing.start[leg], way) > body.foot_radius
    if swing.over[leg]:
        return
    aim, speed = inner(swing.start[leg], way), 0.0
    if progress < swing.apex[leg] + _PRESSING_ON * (1 - swing.apex[leg]):
        speed = max(inner(flat(row(ahead.foot_velocity, leg)), way), 0.0)
        trunk = max(inner(flat(triple(ahead.velocity)), way), 0.0)
        speed += tuning.landing_speed + trunk
        aim = inner(foot, way) + _PRESSING_LEAD * body.height
    set_along(swing.position, leg, way, aim)
    set_along(swing.velocity, leg, way, speed)
    set_along(swing.acceleration, leg, way, 0.0)


@kernel
def set_along(vectors: Array, leg: int, way: complex, value: float) -> None:
    level = flat(row(vectors, leg))
    set_level(vectors, leg, level + (value - inner(level, way)) * way)
