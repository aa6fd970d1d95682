"""What the estimators hand on. Each record has one writer. Vectors are in world axes.

A pair (leg, n) is a leg's joint, from hip to knee.
"""

from typing import Annotated

from sbip_kernels.structs import (
    Array,
    Bytes,
    Complexes,
    FootFlags,
    FootPoints,
    FootVectors,
    Integers,
    Matrix,
    PerFoot,
    PerJoint,
    Struct,
    Vector,
)

HISTORY = 128
DRIVE_UNKNOWNS = 11
FILTER_STATES = 30
MARKS = 24
CELLS, POSES, OFFSETS = 128, 128, 11


class Observation(Struct):
    """The last one that the gate accepted, as it came."""

    ticks: int
    time: float
    dt: float
    q: Annotated[Array, 19]  # on sensors, the base's position and linear velocity are zero
    v: Annotated[Array, 18]
    rotation: Matrix  # base to world
    accelerometer: Vector  # in the base's axes
    torque: PerJoint  # over the last tick
    foot_forces: PerFoot
    has_torque: bool
    has_base: bool  # whether the base's position and velocity are given
    refused_time: float  # of the last observation, if that was refused
    frozen_for: float


class Reading(Struct):
    """The same, less the sensors' errors as far as they are known."""

    ticks: int
    time: float
    dt: float
    q: Annotated[Array, 19]
    v: Annotated[Array, 18]
    last_v: Annotated[Array, 18]
    zeros: PerJoint  # what the encoders read beyond the angles in `q`
    rotation: Matrix
    specific_force: Vector  # what an accelerometer reads, but in world axes
    torque: PerJoint
    foot_forces: PerFoot
    has_torque: bool
    has_base: bool


class SpeedModel(Struct):
    speed: PerJoint  # as corrected
    scale: float
    lag: float
    sums: Annotated[Array, 5]  # of the normal equations
    smooth: Annotated[Array, 3, 12]  # the speed, its slope, and the position's
    offset: PerJoint
    stillness: PerJoint  # the seconds of evidence for it
    last_angle: PerJoint
    last_speed: PerJoint


class Commands(Struct):
    """The command for the drives, and a ring of those before it."""

    now: Annotated[Array, 5, 12]  # position, velocity, kp, kd, torque
    count: int
    time: Annotated[Array, HISTORY]
    sent: Annotated[Array, HISTORY, 5, 12]
    planned_change: Annotated[Array, 18]  # the integral of the planned accelerations
    changes: Annotated[Array, HISTORY, 18]  # that integral when each was sent


class Expectation(Struct):
    """What the gait expects of each foot."""

    contact: PerFoot  # 1 in stance, -1 in the air, 0 where it cannot tell
    free: FootFlags  # in mid-swing, where the drives can be learned
    aloft: FootFlags  # at the top of its swing, where it should feel no drag
    unloading: FootFlags
    way: FootPoints  # where a crossing foot is heading; zero if it is not to be watched
    speed: PerFoot  # that way
    load: PerFoot  # as scheduled
    stepping: bool
    peak_load: PerFoot  # with no gait to ask, tells when a foot unloads
    sighted: FootFlags  # it is on its way to ground that is seen
    surface: PerFoot  # the undeformed height of that


class Legs(Struct):
    """Kinematics from the base's origin, and the inverse dynamics of the links alone."""

    foot: FootVectors  # its centre
    shin: FootVectors  # from there to the knee
    foot_velocity: FootVectors
    foot_spin: FootVectors
    inverse: Annotated[Array, 4, 3, 3]  # of each leg's Jacobian
    axes: Annotated[Array, 12, 3]  # of each leg's joints
    lever: Annotated[Array, 12, 3]  # a foot's velocity per unit of each of its joints'
    skew: PerFoot  # its upward speed, per radian that its hip is further on than is read
    acceleration: FootVectors  # of (leg, n), as is the torque
    torque: FootVectors
    force: Vector  # that the whole robot's motion takes
    moment: Vector
    origins: Matrix  # scratch, for the leg in hand


class DriveModel(Struct):
    """The drives as learned, and the joint torques that they leave to the ground."""

    armature: PerJoint
    friction: PerJoint
    viscous_friction: PerJoint
    delay: float
    rubbing: FootVectors  # the torque that (leg, n) loses per unit of the gears' loss
    contact_torque: FootVectors  # Jᵀ·f of (leg, n), filtered
    raw_contact_torque: FootVectors
    doubt: FootVectors  # in the filtered one
    # Corrections to the robot file's three figures for each kind of joint; delay; weakening.
    unknowns: Annotated[Array, DRIVE_UNKNOWNS]
    covariance: Annotated[Array, DRIVE_UNKNOWNS, DRIVE_UNKNOWNS]
    gain: Annotated[Array, DRIVE_UNKNOWNS]
    regressors: Annotated[Array, 4, 3, 5]
    unexplained: FootVectors
    smooth_torque: FootVectors
    jolt: FootVectors  # how far the torque has lately been from that
    scatter: Vector  # the mean square miss in swing, for each kind of joint


class GearFit(Struct):
    loss: float
    mean: Vector  # the scale less one, the skew and the loss
    covariance: Matrix
    smooth: Annotated[Array, 2, 3]


class Contacts(Struct):
    force: FootVectors
    raw_force: FootVectors
    load: PerFoot  # the force along the ground's normal
    doubt: PerFoot  # in the force
    flex: FootVectors  # from where the encoders have each foot to where its force has bent it
    flex_rate: FootVectors
    raw_flex: PerFoot  # upward, and not filtered
    raw_flex_rate: PerFoot
    # Each contact point's velocity less the base's, filtered as the force and so the flex are:
    smooth_motion: FootVectors
    slide: FootVectors  # how far it has lately slid, beyond what a foot that holds may
    touching: FootFlags
    slipping: FootFlags
    blocked: FootFlags
    age: PerFoot  # since the foot last landed or left
    unfelt: PerFoot  # for how long a foot that landed has seemed to be in the air
    since_stop: PerFoot  # since a joint of the leg was last at the end of its range
    sensor_error: PerFoot  # how far each foot's own sensor has lately been from the load


class Frame(Struct):
    """The odometry frame, in the world's."""

    origin: complex
    height: float
    heading: complex
    has_place: bool  # from an outside fix, as the next two are
    has_height: bool
    has_heading: bool
    first_place: complex  # of the first fix, and where the odometry then was
    first_here: complex
    refused: int  # fixes in a row


class BaseFilter(Struct):
    """The mean is in the odometry frame. `kalman.py` has the order of the errors."""

    covariance: Annotated[Array, FILTER_STATES, FILTER_STATES]
    error: Annotated[Array, FILTER_STATES]  # found in this tick, and not yet in the mean
    row: Annotated[Array, FILTER_STATES]  # of the measurement in hand
    gain: Annotated[Array, FILTER_STATES]
    attitude: Annotated[Array, 4]
    velocity: Vector
    position: Vector
    gyro_bias: Vector
    accelerometer_bias: Vector
    shear: float  # the ground's compliance sideways, over its normal one
    pivot: float  # the share of its depth in soil, above a foot, at which a buried leg turns
    creep: float  # how fast a stepping foot sinks beyond its ground's law, over the robot's speed
    # What each leg's first two encoders read beyond their angles; the hip's has half of the knee's.
    zeros: Annotated[Array, 2, 4]
    surface: PerFoot
    frame: Frame
    last_spin: Vector
    last_felt: Vector
    lasting: complex  # the horizontal acceleration, filtered
    # Since the covariance was last brought up to date:
    span: float
    missed: Vector  # the variance of the velocity that fell between samples
    missed_turn: float


class Stance(Struct):
    """Integrals over the filter's present span, for each foot, weighted by the trust in it."""

    time: PerFoot
    miss: FootVectors  # how fast it seemed to move, beyond what its leg and the ground explain
    pressing: PerFoot  # the rate at which its load grew
    sinking: PerFoot  # and at which it is believed to have sunk
    shearing: FootVectors  # its velocity per unit of the filter's `shear`, and of its `pivot`
    sweep: FootVectors
    flexing: FootVectors
    creeping: PerFoot
    skew: PerFoot


class Estimate(Struct):
    position: Vector
    velocity: Vector
    velocity_doubt: Vector  # its standard deviation
    heading: complex  # of unit length
    foot: FootVectors  # the bottom of each foot
    foot_velocity: FootVectors  # of its contact point
    activity: PerFoot  # how fast each foot's load has lately been changing
    settled_force: FootVectors  # as the ground's spring feels it, behind its damper
    peak_load: PerFoot  # the most of that since the foot landed: soil yields only beyond it
    landing_site: FootPoints
    since_landing: PerFoot
    stance: Stance
    disagreement: Vector  # of the feet with the filter, lately: forward, left and up
    strayed: Vector  # how far the stepping feet have all seemed to go since they last agreed


class Payload(Struct):
    """Steady loads on the base that the model lacks."""

    mass: float  # of the robot with them
    force: Vector
    moment: Vector
    carried: bool  # something other than the feet bears the robot
    borne: float  # the share of the weight that it bears
    heading_force: Vector  # the same in the heading frame, in which they are steady
    heading_moment: Vector
    age: float
    unexplained_force: Vector  # at this tick, of which those are the means
    unexplained_moment: Vector


class Imbalance(Struct):
    """The mean side force, yaw moment and forward force that the feet leave unexplained."""

    span: float  # since the last correction
    miss: Annotated[Array, 3]
    effect: Annotated[Array, 3, 8]  # of each of the filter's zeros


class GroundFit(Struct):
    """The spring and damper under each foot, and the friction."""

    compliance: PerFoot  # 1/stiffness: zero on rigid ground
    lag: PerFoot  # damping/stiffness
    rebound: PerFoot  # 1 for a spring, 0 for soil that stays down
    friction: float
    confidence: PerFoot
    stated: Vector  # the compliance, lag and friction that the user gave; zeros if none
    # As believed before the present loading:
    prior: Annotated[Array, 4, 2]
    informed: FootFlags  # by a fit of the foot's own
    witness: Annotated[Array, 8]  # each foot's last compliance, then its present; negative if none
    settled_load: PerFoot  # as the believed spring feels it, behind its damper
    lowest: Annotated[Array, 4, 2]  # the foot's height and that load, at its deepest
    recovering: FootFlags
    # The present loading:
    entry: PerFoot  # how far the foot had sunk by the time that it was felt
    onset: PerFoot  # its height when it last bore nothing
    fitting: FootFlags
    age: PerFoot
    origin: PerFoot  # the foot's height and load when it began
    origin_load: PerFoot
    load_range: Annotated[Array, 4, 2]
    smooth_load: PerFoot
    block: Annotated[Array, 4, 4]  # integrals of 1, height, force and speed since the last update
    mean: FootVectors  # surface (from the origin, at the origin's load), compliance, lag
    covariance: Annotated[Array, 12, 3]


class Terrain(Struct):
    """The ground as the planner needs it."""

    # Soil stays down, so the planner takes the bottom of a print for the surface, under a cover.
    surface: PerFoot  # the height that the ground springs back to, where each foot last stood
    cover: PerFoot  # from there up to the undeformed ground
    site: FootPoints  # and where that was
    compliance: PerFoot
    elastic: PerFoot  # the part of that which springs back
    lag: PerFoot
    unfelt: float  # 0 to 1: how far the robot steps on ground that its feet have not yet felt
    friction: float
    centre: complex  # of the plane through the four
    level: float  # its height there
    fitted_slope: complex  # of the plane through the feet
    slope: complex  # what is believed of that gradient
    normal: Vector
    surprise: float  # how far from the expected height a foot has just landed; else zero
    roughness: float  # the usual size of that
    landing_height: PerFoot
    sighted: FootFlags  # as in Expectation, with the height that the foot is due to land at
    foreseen: PerFoot
    beyond: PerFoot  # how far below a searching foot the ground is guessed to be
    landing_site: FootPoints
    guessed_load: PerFoot  # from which a standing foot's landing height was worked out; or zero
    slid: PerFoot  # the height that a foot has lost since it landed, by sliding down a slope
    peak_load: PerFoot


class Trail(Struct):
    """A ring of the base's recent poses."""

    count: int
    time: Annotated[Array, POSES]
    position: Annotated[Array, POSES, 3]
    heading: Annotated[Complexes, POSES]


class View(Struct):
    """The seen surface. The cell (i, j) is at (i, j)·cell, and is kept at [j, i] modulo CELLS."""

    heights: Annotated[Array, CELLS, CELLS]  # NaN where unknown
    sightings: Annotated[Bytes, CELLS, CELLS]  # in how many maps running, up to a few
    cell: float  # zero until the first map
    west: int  # the first cell of the window, as is the next
    south: int
    lift: float  # from those heights to the odometry's
    shift: complex  # from a place to where the maps show it
    noise: float  # the standard deviation of a map's heights
    grain: float  # the cell of the maps, or of the view if that is larger
    # The newest map:
    time: float
    scale: complex  # from a place to that map's own cells, with the next
    offset: complex
    rise: float  # from its heights to the odometry's
    rows_left: int


class Alignment(Struct):
    """For each of a square grid of offsets of the maps."""

    odds: Annotated[Array, OFFSETS**2]  # the logarithm of the evidence for it
    depth: Annotated[Array, OFFSETS**2]


class Relief(Struct):
    """What is seen, and a ring of marks where a foot has stood or a leg has been blocked."""

    seen: View
    alignment: Alignment
    map_age: float
    trust: float  # 0 to 1, in the view
    map_error: float  # the standard deviation of the support from where the view foretold it
    last_depth: float  # the latest of `depth`
    top: Annotated[Array, MARKS]  # of a footprint's ground, undeformed
    depth: Annotated[Array, MARKS]  # of that under the seen surface; NaN if it cannot be told
    leg: Annotated[Integers, MARKS]  # that made a footprint
    has_slid: FootFlags  # off an edge, since it landed
    renewed: int  # the mark whose depth was measured last
    lift: float  # the view's, that `top` has followed
    steps: float  # the share of the feet's slope that is seen to be made of steps
    time: float
    count: int
    site: Annotated[Complexes, MARKS]
    height: Annotated[Array, MARKS]  # of the surface; of a barrier, the least that its top can be
    way: Annotated[Complexes, MARKS]  # into a barrier; zero for a footprint
    surprise: Annotated[Array, MARKS]  # how far the ground was from what was believed
    made_at: Annotated[Array, MARKS]
    footprint: Annotated[Integers, 4]  # each foot's latest mark of either kind
    barrier: Annotated[Integers, 4]
    blocks: PerFoot  # how often each has been blocked, since it last got past
    was_blocked: FootFlags
    startle: float  # the largest recent surprise, and where the base then was
    startled_at: complex
    rise: float  # how much higher than believed that ground may be
    rising: float
    falling: float
    doubt: float  # the standard deviation of the height of untouched ground about the robot
    wading: PerFoot  # how far soil reaches above its believed surface, as the drag on a swing shows
    normal: Vector  # under a foot: the slope's, or upright where the slope is made of steps


class Prediction(Struct):
    """The state when the coming command acts. The base is at rest at the origin of q and v."""

    q: Annotated[Array, 19]
    v: Annotated[Array, 18]
    position: Vector
    velocity: Vector
    spin: Vector  # filtered
    sinkage: PerFoot  # by the ground's law, under the planned forces
    sinkage_rate: PerFoot
    peak_load: PerFoot  # planned, since the foot landed: soil yields only beyond it


class Ahead(Struct):
    """That state, with the payload, in the world."""

    time: float  # since the start, with no jumps
    dt: float
    position: Vector
    velocity: Vector
    spin: Vector
    heading: complex
    mass: float
    com: Vector
    com_velocity: Vector
    angular_momentum: Vector
    outside_force: Vector
    outside_moment: Vector
    hip: FootVectors
    foot: FootVectors  # the bottom of each foot
    foot_velocity: FootVectors  # of its centre
    sinkage: PerFoot
    sinkage_rate: PerFoot
    peak_load: PerFoot
