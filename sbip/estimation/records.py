"""What the estimators hand on. Each record has one writer. Vectors are in world axes.

A pair (leg, n) is a leg's joint, from hip to knee.
"""

from typing import Annotated

from sbip_kernels.structs import (
    Array,
    Complexes,
    FootFlags,
    FootPoints,
    FootVectors,
    Matrix,
    PerFoot,
    PerJoint,
    Struct,
    Vector,
)

HISTORY = 128
DRIVE_UNKNOWNS = 10
FILTER_STATES = 7
FOOTPRINTS = 16


class Reading(Struct):
    """The last observation that the gate accepted."""

    ticks: int
    time: float
    dt: float
    q: Annotated[Array, 19]  # on sensors, the base's position and linear velocity are zero
    v: Annotated[Array, 18]
    last_v: Annotated[Array, 18]
    rotation: Matrix  # base to world
    specific_force: Vector  # what an accelerometer reads, but in world axes
    torque: PerJoint  # over the last tick
    foot_forces: PerFoot
    has_torque: bool
    has_base: bool  # whether the base's position and velocity are given
    refused_time: float  # of the last observation, if that was refused
    frozen_for: float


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
    unloading: FootFlags
    way: FootPoints  # where a crossing foot is heading; zero if it is not to be watched
    load: PerFoot  # as scheduled
    stepping: bool
    peak_load: PerFoot  # with no gait to ask, tells when a foot unloads


class Legs(Struct):
    """Kinematics from the base's origin, and the inverse dynamics of the links alone."""

    foot: FootVectors  # its centre
    foot_velocity: FootVectors
    foot_spin: FootVectors
    inverse: Annotated[Array, 4, 3, 3]  # of each leg's Jacobian
    acceleration: FootVectors  # of (leg, n), as is the torque
    torque: FootVectors
    force: Vector  # that the whole robot's motion takes
    moment: Vector
    axes: Matrix  # scratch, for the leg in hand
    origins: Matrix


class DriveModel(Struct):
    """The drives as learned, and the joint torques that they leave to the ground."""

    armature: PerJoint
    friction: PerJoint
    viscous_friction: PerJoint
    delay: float
    contact_torque: FootVectors  # Jᵀ·f of (leg, n), filtered
    raw_contact_torque: FootVectors
    doubt: FootVectors  # in the filtered one
    # Corrections to the robot file's three figures for each kind of joint, then the delay.
    unknowns: Annotated[Array, DRIVE_UNKNOWNS]
    covariance: Annotated[Array, DRIVE_UNKNOWNS, DRIVE_UNKNOWNS]
    gain: Annotated[Array, DRIVE_UNKNOWNS]
    regressors: Annotated[Array, 4, 3, 4]
    unexplained: FootVectors
    scatter: Vector  # the mean square miss in swing, for each kind of joint


class Contacts(Struct):
    force: FootVectors
    raw_force: FootVectors
    load: PerFoot  # the force along the ground's normal
    doubt: PerFoot  # in the force
    touching: FootFlags
    slipping: FootFlags
    blocked: FootFlags
    age: PerFoot  # since the foot last landed or left
    unfelt: PerFoot  # for how long a touching foot has seemed to be in the air
    since_stop: PerFoot  # since a joint of the leg was last at the end of its range
    sensor_error: PerFoot  # how far each foot's own sensor has lately been from the load


class VelocityFilter(Struct):
    """Velocity, accelerometer bias, and the ground's shear compliance over its normal one."""

    mean: Annotated[Array, FILTER_STATES]
    covariance: Annotated[Array, FILTER_STATES, FILTER_STATES]
    gain: Annotated[Array, FILTER_STATES]
    last_reading: Vector
    activity: PerFoot  # how fast each foot's load has lately been changing
    settled_force: FootVectors  # as the ground's spring feels it, behind its damper
    peak_load: PerFoot  # the most of that since the foot landed: soil yields only beyond it
    landing_site: FootPoints
    landing_height: PerFoot
    since_landing: PerFoot


class Estimate(Struct):
    position: Vector
    velocity: Vector
    heading: complex  # of unit length
    foot: FootVectors  # the bottom of each foot
    foot_velocity: FootVectors  # of its contact point
    kalman: VelocityFilter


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
    unknown: float  # and of which it has not been told either
    friction: float
    centre: complex  # of the plane through the four
    level: float  # its height there
    slope: complex  # its gradient
    normal: Vector
    surprise: float  # how far from the expected height a foot has just landed; else zero
    roughness: float  # the usual size of that
    landing_height: PerFoot
    beyond: PerFoot  # how far below a searching foot the ground is guessed to be
    landing_site: FootPoints
    guessed_load: PerFoot  # from which a standing foot's landing height was worked out; or zero
    slid: PerFoot  # the height that a foot has lost since it landed, by sliding down a slope
    peak_load: PerFoot
    print_count: int
    print_site: Annotated[Complexes, FOOTPRINTS]
    print_height: Annotated[Array, FOOTPRINTS]


class Prediction(Struct):
    """The state when the coming command acts. The base is at rest at the origin of q and v."""

    q: Annotated[Array, 19]
    v: Annotated[Array, 18]
    position: Vector
    velocity: Vector
    sinkage: PerFoot  # by the ground's law, under the planned forces
    sinkage_rate: PerFoot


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
