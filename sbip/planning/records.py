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
    PerJoint,
    Struct,
    Vector,
)

NODES = 14
LANDINGS = 2  # the most that one foot makes within the MPC's horizon
WIDTH = 96  # of a row: a coefficient for each of the QP's variables, then a constant
ONE = WIDTH - 1
BLOCKS = 6  # of seen ground, along a swing
COSTS, BOUNDS, HELD = 512, 640, 96  # the most squares and bounds in a QP, and that it may be at
# Where a node's rows begin. All are in world axes; the CoM is from its present place.
COM, VELOCITY, ATTITUDE, MOMENTUM, FORCE, MOMENT = range(0, 18, 3)
SINKAGE, LEG_LENGTH, NODE_ROWS = 18, 22, 26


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
    SOUNDING = 8  # feels for unseen ground, while the others stand


class Obstacle(IntEnum):
    """Why the robot has given up."""

    NONE = 0
    WALL = 1
    SLOPE = 2
    ICE = 3
    SOFT_GROUND = 4
    UNKNOWN = 5
    DROP = 6
    UNSEEN = 7
    STALLING = 8  # it has not given up yet


class Orders(Struct):
    """The user's gait and pose."""

    may_step: bool
    checked: bool  # whether the user's driver has been found sound
    offsets: PerFoot
    landing: float  # the share of a stride at which a foot lands: one less the duty
    width: float
    pose: Annotated[Array, 4]  # height, roll, pitch, yaw
    scarcity: PerJoint  # how much dearer than usual each motor's heat is: zero if it is cool
    soft_pendulum: bool  # whether the MPC's model lets the feet sink
    soft_contact: bool  # whether the whole-body controller's does


class Goal(Struct):
    """The user's command, made into a motion that the robot can follow."""

    final_velocity: complex  # in the heading frame, as are the next two
    limited_velocity: complex  # on its way to that
    velocity: complex  # with a little more to make up the lag
    acceleration: float  # the most that the ground and the legs allow
    yaw_rate: float
    hip_speed: float  # the fastest hip's, with sideways motion counted extra
    lag: complex  # how far the base has fallen behind the command
    footing: complex  # the feet's centre from the base, when it came to stand
    error: float  # the recent size of the velocity's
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


class Outlook(Struct):
    """The seen ground along each foot's way."""

    way: complex  # in the heading frame
    turn: int  # the foot that is to be looked at next
    braking: float
    obstacle: Annotated[Integers, 4]
    room: PerFoot  # before that, from the foot's standing place
    last_foothold: PerFoot  # likewise: it is beyond the room if the step before is refused too
    step: PerFoot  # the tallest that is near, up or down
    tread: float  # from one step of a flight to the next; zero if there is no flight
    leap: PerFoot  # the longest stretch near with no foothold
    fastest: PerFoot  # for the steps
    gropes: FootFlags  # it may land on unknown ground
    speed: float  # from which the robot can slow in time for all of those
    refusal: int  # an Obstacle
    resolve: float  # the share of the recent time for which there was one
    waits: bool  # for a foot to feel unseen ground
    nearest: int  # to that ground


class Sounding(Struct):
    """The latest feeling for unseen ground."""

    under_way: bool
    done: bool  # and not cut short by a step
    bears: bool
    leg: int
    home: complex  # where the foot stood
    home_level: float  # above the other feet
    site: complex  # where it feels
    base: complex  # over the other three feet, and low enough to reach
    base_height: float
    move: int
    left: float  # seconds of that
    aim: complex
    aim_height: float


class Stride(Struct):
    chosen_at: float
    shape: Annotated[Array, 4]  # the logarithms of its period, landing, transfer and tallness
    fastest: Annotated[Array, 4]  # and of the top speed's
    period: float
    transfer: float  # seconds to pass the load from foot to foot
    swing: float  # seconds that a foot bears nothing
    landing: float  # the share of a stride at which a foot lands
    track: float  # as a multiple of the standing one
    clearance: float  # above the undeformed surface
    landing_speed: float
    swing_acceleration: float  # at which a foot can be swept forward
    height: float  # of the base above the surface
    feasible_speed: float
    top_speed: float
    # The believed ground, for the robot as a whole:
    elastic: float
    plastic: float
    lag: float
    cover: float
    friction: float
    step: float  # as in Outlook, as is the next
    leap: float
    behind: float  # how much further than planned a foot has lately trailed
    delay: float  # from a sensor to the drives
    stroke: float  # that a leg keeps in hand, to reach down with
    error: float  # of the velocity, that the next steps are expected to catch
    foot_mass: Annotated[Array, 2]  # forward and upward, with the rotors as learned
    swing_heat: Annotated[Array, 2]
    weight: float


class Clock(Struct):
    """A foot unloads up to the phase `transfer`, swings up to `landing`, then takes load."""

    phase: PerFoot
    stepping: FootFlags  # whether this stride has a step in it for the foot
    walking: bool  # whether later strides will
    period: float
    transfer: float
    landing: float
    width: float
    tempo: float  # below one while a foot needs more time
    slow_for: float  # seconds for which that will last


class Schedule(Struct):
    clock: Clock
    state: Annotated[Integers, 4]  # each a FootState
    progress: PerFoot  # through the swing
    swing_time: float  # at the present tempo
    idle: float  # seconds since there was a reason to step


class Hurdles(Struct):
    """Swings over seen steps. A complex number is along a foot's way, and up."""

    planned: FootFlags
    way: FootPoints
    count: Annotated[Integers, 4]
    blocks: Annotated[Array, 4, BLOCKS, 3]  # where each begins and ends, and its top
    first: FootPoints  # the acceleration now, and at the landing
    last: FootPoints
    # Of the swing in hand:
    progress: float
    left: float
    facing: float  # the cosine from its way to the heading
    hip: complex
    hip_travel: complex


class Swing(Struct):
    position: FootVectors  # of the bottom of the foot
    velocity: FootVectors
    acceleration: FootVectors
    target: FootPoints
    landing_height: PerFoot
    committed: FootFlags  # the target may no longer move
    state: Annotated[Integers, 4]  # the FootState that the path was laid for
    start: FootPoints
    hurdle: PerFoot  # the height to pass before crossing
    top: PerFoot  # the least height to rise to
    fold: PerFoot  # the shortest that the leg has time to get
    needs: PerFoot  # the seconds that the foot, from where it is, takes to its target at full speed
    apex: PerFoot  # its place in the swing, from 0 to 1
    crossing: FootFlags
    riser_way: FootPoints  # the way that a blocked foot was going
    edge: PerFoot  # its height when it was last against the riser
    over: FootFlags  # whether it has got over that edge
    rim: PerFoot  # the height of the ground at its start
    sighted: FootFlags  # the target is on seen ground
    surface: PerFoot  # the undeformed height there
    hurdles: Hurdles


class Trunk(Struct):
    """The wanted height and attitude."""

    heading: complex
    twist: complex  # that heading from the feet's, while standing; zero while walking
    tilt: Vector  # roll, pitch, and yaw from the heading
    tilt_rate: Vector
    sag: complex  # the integral of the error in roll and pitch, which the MPC aims beyond
    height: float
    climb: float
    slope: complex  # of the ground that it follows


class Step(Struct):
    """One that a foothold is being chosen for. Places are in the world."""

    leg: int
    heading: complex
    level: float  # the seen height that the foot comes from
    tallest: float  # how far it may climb at no cost
    speed: float  # of the trunk
    hip: complex  # in mid-stance
    travel: complex  # from there to the lift-off
    aimed: complex  # where the foot was last meant to land
    gropes: bool


class Footholds(Struct):
    """What the seen ground allows of each landing."""

    step: Step
    room: Annotated[Array, 4 * LANDINGS, 4]  # to move in: ahead, left, behind and right
    aside: Annotated[Array, 4 * LANDINGS]  # how far to the left of Raibert's it is
    next_site: FootPoints  # in the world


class Floor(Struct):
    """The plane of the ground under the hips."""

    laid_at: float
    sight: float  # the share of the next footholds that are on ground that is seen and believed
    confined: float  # 0 to 1: whether edges keep the next footholds from moving
    aside: float  # how far to the left the good ground lies
    place: FootPoints
    height: PerFoot
    centre: complex
    level: float
    slope: complex


class Horizon(Struct):
    """The motion about which the MPC is linearised. Places are from the present CoM.

    A pair (node, leg) is at 4·node + leg, and a pair (leg, landing) at LANDINGS·leg + landing.
    """

    nodes: int
    time: Annotated[Array, NODES]
    turn: Annotated[Complexes, NODES]  # since now
    com: Annotated[Array, NODES, 3]
    velocity: Annotated[Array, NODES, 3]
    lean: Annotated[Complexes, NODES]  # the ground's horizontal force over its vertical one
    load: Annotated[Array, NODES * 4]  # each foot's share of the weight; zero if it bears none
    room: Annotated[Array, NODES * 4]  # the share of its strength that it may use by then
    down: Annotated[Bytes, NODES * 4]  # on the ground, if only just
    landing: Annotated[Integers, NODES * 4]  # which one the foot last made; -1: none yet
    landing_time: Annotated[Array, 4 * LANDINGS]  # negative where there is none
    site: Annotated[Array, 4 * LANDINGS, 3]  # Raibert's foothold, on the undeformed surface
    descends: Annotated[Bytes, 4 * LANDINGS]  # it is a step below where the foot last stood
    present: FootVectors  # likewise, where each foot stands
    footholds: Footholds
    # What the legs' own motion adds to the trunk's:
    leg_velocity: Annotated[Complexes, NODES]  # the CoM's less the base's
    leg_momentum: Annotated[Array, NODES, 3]
    leg_turning: Annotated[Array, NODES, 3]  # its integral
    attitude: Vector  # now, as a rotation vector from the wanted one
    spin: Vector  # wanted
    standing: bool
    sight: float  # as in Floor, as is the next
    confined: float
    rest: complex  # where the CoM is then to stay
    remainder: Annotated[Array, NODES, 3]  # of the ground's moment, that linearising leaves out


class Weights(Struct):
    """Of the MPC's terms. Lengths are in standing heights, speeds in paces, forces in weights."""

    forward: float  # the base's velocity
    sideways: float
    vertical: float
    height: float  # and, while it stands, its place
    roll: float
    pitch: float
    yaw: float
    roll_rate: float  # the whole robot's angular momentum, as the trunk's spin
    pitch_rate: float
    yaw_rate: float
    capture: float  # time scales for which the last node's error is taken to last
    heat: float  # in the windings
    work: float  # of a leg's stroke into the ground
    load: float  # a foot's, from the gait's share
    shear: float
    force_rate: float
    foothold: float  # from Raibert's, as a share of the room that friction leaves
    swing: float  # the heat of changing a swinging foot's aim
    # Of going beyond a limit:
    torque: float
    joint_range: float
    knee_speed: float
    reach: float
    descent: float  # a leg's length, at a foothold down a step: the foot then only lands late
    edge: float  # a foothold's, of seen ground that it can stand on


class Program(Struct):
    """A QP: a sum of squares of rows, and bounds on others."""

    hessian: Annotated[Array, WIDTH, WIDTH]  # its upper half; the last column is the gradient
    squares: Annotated[Array, COSTS, WIDTH]
    bound_rows: Annotated[Array, BOUNDS, WIDTH]
    row: Annotated[Array, WIDTH]  # the one in hand
    lower: Annotated[Array, BOUNDS]
    upper: Annotated[Array, BOUNDS]
    give: Annotated[Array, BOUNDS]  # one over the weight of going beyond; zero for a hard bound
    first_square: Annotated[Integers, WIDTH]  # that each variable may be in
    variables: int
    costs: int
    bounds: int


class Solution(Struct):
    x: Annotated[Array, WIDTH]  # the last is one
    free: Annotated[Array, WIDTH]  # the optimum with no bounds
    root: Annotated[Array, WIDTH, WIDTH]  # the Hessian's upper Cholesky factor, less its diagonal
    factor: Annotated[Array, WIDTH, WIDTH]  # the same with each row over that diagonal
    response: Annotated[Array, HELD, WIDTH]  # of x to each held bound's multiplier
    coupling: Annotated[Array, HELD, HELD]  # the Cholesky factor of the held bounds' Gram matrix
    pivot: Annotated[Array, WIDTH]
    held: Annotated[Integers, HELD]
    side: Annotated[Array, HELD]
    gap: Annotated[Array, HELD]
    multiplier: Annotated[Array, HELD]
    wanted: Annotated[Array, HELD]
    is_held: Annotated[Bytes, BOUNDS]
    iterations: int
    capped: bool  # some bounds are not yet met


class Model(Struct):
    """The predicted motion, as rows in the QP's variables."""

    rows: Annotated[Array, NODES * NODE_ROWS, WIDTH]
    yielded: Annotated[Array, 4, WIDTH]  # the plastic part of each foot's sinkage
    settled: Annotated[Array, 4, WIDTH]  # what its sinkage tends to
    arm: Annotated[Array, 3, WIDTH]  # from the CoM to the foot in hand
    force_variable: Annotated[Integers, NODES * 4]  # the first of three; -1 where there is none
    foothold_variable: Annotated[Integers, 4 * LANDINGS]  # the first of two, likewise
    force: Annotated[Array, NODES * 4, 3]  # with the variables at zero
    peak_load: PerFoot
    knee: Annotated[Array, NODES * 4]  # its lever
    angles: FootVectors  # of each leg, at the node in hand


class Plan(Struct):
    made_at: float
    state: Annotated[Integers, 4]  # the FootStates that it was made for
    nodes: int
    time: Annotated[Array, NODES]
    com: Annotated[Array, NODES, 3]
    velocity: Annotated[Array, NODES, 3]  # of the base, as is the next
    spin: Annotated[Array, NODES, 3]
    force: Annotated[Array, NODES * 4, 3]
    foothold: FootPoints
    zmp: complex


class Setpoint(Struct):
    """The plan at the present tick."""

    com: Vector
    velocity: Vector
    spin: Vector
    acceleration: Vector
    turning: Vector
    force: FootVectors
    force_rate: PerFoot


class Planning(Struct):
    """All zeros takes up the robot as it stands."""

    headway: Headway
    outlook: Outlook
    sounding: Sounding
    stride: Stride
    goal: Goal
    schedule: Schedule
    swing: Swing
    trunk: Trunk
    horizon: Horizon
    floor: Floor
    plan: Plan
    setpoint: Setpoint


class Scratch(Struct):
    """The MPC's working memory, which no solve carries over to the next."""

    program: Program
    solution: Solution
    model: Model
