"""What the planning stages hand on. Each record has one writer.

A horizontal vector is a complex number, in world axes unless a field says otherwise.
"""

from enum import IntEnum
from typing import Annotated

from sbip_kernels.structs import (
    Array,
    Bytes,
    Complexes,
    FootFlags,
    FootPoints,
    FootVectors,
    Integers,
    PerFoot,
    Struct,
    Vector,
)

INTERVALS = 9
LANDINGS = 2  # the most that one foot makes within the MPC's window
VARIABLES = 2 * INTERVALS + 2 * 4 * LANDINGS
ROW = VARIABLES + 1


class FootState(IntEnum):
    STANCE = 0
    SLIPPING = 1  # in stance, but sliding: it is asked for little sideways force
    SEARCHING = 2  # due on the ground but not felt: its load drives it down
    UNLOADING = 3
    SWING = 4
    RETRYING = 5  # blocked: it slides up the riser, and crosses when it is over the edge
    STOPPING = 6  # blocked too late for that: it lands where it is
    REACHING = (
        7  # has searched well below the expected ground: it is stretched out and bears nothing
    )


class Obstacle(IntEnum):
    """Why the robot has given up."""

    NONE = 0
    WALL = 1
    SLOPE = 2
    ICE = 3
    SOFT_GROUND = 4
    UNKNOWN = 5


class Orders(Struct):
    """The user's gait and pose."""

    may_step: bool
    checked: bool  # whether the user's driver has been found sound
    offsets: PerFoot
    landing: float  # the share of a stride at which a foot lands: one less the duty
    width: float
    pose: Annotated[Array, 4]  # height, roll, pitch, yaw
    soft_pendulum: bool  # whether the MPC's model lets the feet sink
    soft_contact: bool  # whether the whole-body controller's does


class Caution(Struct):
    alert: float  # 0 to 1: how high the steps are, for fear of obstacles
    alert_left: float  # s
    alert_place: complex  # where the base was at the last stumble
    hurry: float  # 0 to 1: how quick and wide they are, to catch a push
    soil: float  # 0 to 1: how far the ground yields under the feet, and stays so
    slick: float  # 0 to 1: how far the ground is too slippery to shift the load about
    slow: float  # 0 to 1: how slowly the knees lift a foot, for the robot's size
    shortfall: float  # how far a descending foot has lately been behind its path, of the height
    strain: float  # 0 to 1: how far that shows the legs to be at their limit
    labour: float  # 0 to 1: how hard the going is for slow knees
    upset: float  # 0 to 1: how far the feet are too unsure to hold the trunk stiffly
    disturbance: float  # the recent velocity error, as a share of the pace
    barrier: FootPoints  # where each foot was last blocked
    barrier_way: FootPoints  # the way that it was going; zero if there is none
    barrier_top: PerFoot  # the height of the ground beyond, or the least that it can be
    riser: PerFoot  # the rise of the tallest such barrier in the way of the foot's next step
    dune: float  # how far it is climbing steep soil, from 0 to 1
    wading: float  # the clearance, of the height, that keeps a swing foot from dragging in soil
    slid: FootFlags  # back down a slope, in this stance
    slides: float  # a fading count of those
    backsliding: bool  # too many have
    blocks: PerFoot  # how often it has been blocked, since it last got past
    high_step: float  # the clearance when alert
    stumbles: float  # blocked feet, fading with time


class Goal(Struct):
    """The user's command, made into a motion that the robot can follow."""

    limited_velocity: complex  # in the heading frame, as is the next
    velocity: complex  # with a little more to make up the lag
    yaw_rate: float
    yaw_acceleration: float
    hip_speed: float  # the fastest hip's, with sideways motion counted extra
    asked_speed: float  # the same before any limit
    lag: complex  # how far the base has fallen behind the command
    moves: bool  # whether the goal takes steps


class Headway(Struct):
    """Whether the robot is getting anywhere."""

    asked: Vector
    effort: float  # the share of the command to follow
    obstacle: Obstacle
    progress: float  # the share of the limited command that it has lately made
    climb: float  # the gradient that it has lately been asked to go up
    stalled: float  # s
    rested: float  # s since it gave up
    asked_then: Vector


class Stride(Struct):
    chosen_at: float
    transfer: float  # seconds to pass the load from foot to foot
    swing: float  # seconds that a foot bears nothing
    extraction: float  # the first of those, spent rising to the surface
    landing: float  # the share of a stride at which a foot lands
    width: float
    length: float  # of the stance, as a multiple of the standing one
    clearance: float  # above the undeformed surface
    margin: float  # the part of that which is for ground that the feet have not shown
    descent: float  # the gradient down which it walks
    landing_speed: float
    lift_speed: float  # at which a foot is planned to rise
    swing_acceleration: float  # at which it can be swept forward
    sinking_speed: float  # the fastest that a foot should sink or rise
    height: float  # of the base above the undeformed surface
    tallness: float  # how far above the usual walking height it is frugal to go
    longest_drop: float  # from the base to the bottom of a foot
    reach: float  # of a foot, either way from under its hip
    top_speed: float
    counter_pitch: float  # the trunk's pitch per metre of the feet's summed travel
    natural_swing: float  # the swing that balances best, were energy free
    most_flight: float  # the share of a stride that the legs and the ground can afford
    wariness: float  # 0 to 1: how far sureness comes before energy
    thrift: float  # 0 to 1: how far the steps are low and light, to save energy
    give: float  # the sinkage ratio of the ground that springs back
    smoothness: float  # 0 to 1: how much grip and load there is to spare for a smooth ride


class Clock(Struct):
    """A foot unloads up to the phase `transfer`, swings up to `landing`, then takes load."""

    phase: PerFoot
    stepping: FootFlags  # whether this stride has a step in it for the foot
    walking: bool  # whether later strides will
    period: float
    transfer: float
    landing: float
    width: float
    tempo: float  # below one while a blocked foot tries again
    slow_for: float  # seconds for which that will last


class Schedule(Struct):
    clock: Clock
    state: Annotated[Integers, 4]  # each a FootState
    progress: PerFoot  # through the swing
    swing_time: float  # at the present tempo
    share: PerFoot  # of the ground's push
    share_rate: PerFoot
    held: PerFoot  # the load that a foot met on landing early, and keeps until more is due
    push: float  # as a multiple of the weight
    bounce: Annotated[Array, 2]  # the height and speed that a flight phase adds
    buried: float  # how deep the feet have lately been when their swing began
    idle: float  # seconds since there was a reason to step


class Swing(Struct):
    position: FootVectors  # of the bottom of the foot
    velocity: FootVectors
    acceleration: FootVectors
    target: FootPoints
    committed: FootFlags  # too near its landing for the target to move
    state: Annotated[Integers, 4]  # the FootState that the path was laid for
    start: FootPoints
    hurdle: PerFoot  # the height to pass before crossing
    top: PerFoot  # the least height to rise to
    apex: PerFoot  # its place in the swing, from 0 to 1
    crossing_time: PerFoot  # zero until the foot sets off across
    riser_way: FootPoints  # the way that a blocked foot was going
    edge: PerFoot  # its height when it was last against the riser
    over: FootFlags  # whether it has got over that edge


class Trunk(Struct):
    """The wanted height and attitude."""

    heading: complex
    twist: complex  # that heading from the feet's, while standing; zero while walking
    tilt: Vector  # roll, pitch, and yaw from the heading
    tilt_rate: Vector
    counter_pitch: Vector  # against the swing legs; its rate; its acceleration
    height: float
    climb: float


class Preview(Struct):
    """Horizontal vectors are in the heading frame, from the present centre of mass."""

    time: Annotated[Array, INTERVALS + 1]
    turn: Annotated[Complexes, INTERVALS + 1]  # the heading at each node
    share: Annotated[Array, INTERVALS, 4]  # of the load
    foothold: Annotated[Integers, INTERVALS, 4]  # which landing a foot stands on; -1: none yet
    site: Annotated[Complexes, INTERVALS, 4]  # where that would be if the command were kept
    sinkage: Annotated[Array, INTERVALS + 1, 4]
    com_height: Annotated[Array, INTERVALS + 1]
    arm: Annotated[Array, INTERVALS]  # h, the pendulum's height
    gain: Annotated[Array, INTERVALS]  # (g + z̈)/h
    reaction: Annotated[Complexes, INTERVALS]  # the acceleration that swinging legs cause
    leg_velocity: Annotated[Complexes, INTERVALS + 1]  # the CoM's velocity less the base's
    landing_time: Annotated[Array, 4, LANDINGS]  # negative where there is none
    landing_place: Annotated[Complexes, 4, LANDINGS]  # the usual one, from the CoM at that time
    present: FootPoints
    velocity: complex  # of the CoM, now
    wanted: complex  # the base's


class Problem(Struct):
    """The MPC's QP. A predicted quantity is a row: a coefficient for each variable, a constant."""

    shift_weight: float
    lateral_weight: float
    offset_weight: float
    capture: float  # s: a usual foothold moves by this times the velocity's error
    count: int  # the variables in use, numbered in the order in which they take effect
    hessian: Annotated[Array, VARIABLES, VARIABLES]  # the lower triangle
    gradient: Annotated[Array, VARIABLES]
    lower: Annotated[Array, VARIABLES]
    upper: Annotated[Array, VARIABLES]
    position: Annotated[Complexes, ROW]
    velocity: Annotated[Complexes, INTERVALS + 1, ROW]
    zmp: Annotated[Complexes, INTERVALS, ROW]
    foothold: Annotated[Complexes, 4, LANDINGS, ROW]
    offset_variable: Annotated[Integers, 4, LANDINGS]
    shift_variable: int  # the first interval's
    load_slope: Annotated[Array, 4, 2]  # each foot's relative load per unit of those two shifts
    error: Annotated[Array, 2, VARIABLES]


class Solution(Struct):
    x: Annotated[Array, VARIABLES]
    capped: bool  # feasible, but short of the optimum
    factor: Annotated[Array, VARIABLES, VARIABLES]
    free: Annotated[Integers, VARIABLES]
    held: Annotated[Bytes, VARIABLES]  # at a bound
    slope: Annotated[Array, VARIABLES]
    step: Annotated[Array, VARIABLES]


class Plan(Struct):
    made_at: float
    time: Annotated[Array, INTERVALS + 1]
    base_velocity: Annotated[Complexes, INTERVALS + 1]
    load_factor: PerFoot  # on each foot's scheduled load
    foothold: FootPoints
    offset: FootPoints  # of each foothold from its usual place, in the heading frame
    zmp: complex
    # The QP leaves these at zero; the nonlinear MPC chooses them.
    haste: float  # how much faster than its derived period the gait's clock runs
    sets_lift: bool
    lift: float  # the vertical acceleration


class Planning(Struct):
    """All zeros takes up the robot as it stands."""

    caution: Caution
    headway: Headway
    stride: Stride
    goal: Goal
    schedule: Schedule
    swing: Swing
    trunk: Trunk
    preview: Preview
    problem: Problem
    solution: Solution
    plan: Plan
