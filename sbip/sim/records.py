"""The data of the compiled simulation step. Vectors are in world axes unless they say otherwise."""

import numpy as np

from sbip.soil.records import Capacity, world_fields
from sbip_kernels.compiled import layout

DOFS, TRUNK_POINTS = 18, 10
# Where the forces of the joints, and between the legs, are among the rows. The ground's follow.
DRIVE, DRY, LIMIT, CROSSING, GROUND = 0, 12, 24, 36, 52

BODY = layout(
    feet=(np.int64, 4),  # their places among the balls
    knees=(np.int64, 4),  # MuJoCo's numbers of the shanks
    trunk_points=(TRUNK_POINTS, 3),  # in the base frame
    trunk_centre=3,  # of mass, in the base frame
    # What MuJoCo found for the present substep:
    position=3,
    rotation=(3, 3),
    velocity=DOFS,  # in MuJoCo's layout
    angles=12,
    knee_positions=(4, 3),
    free_force=DOFS,  # all but that of the rows
)

# A foot, thigh, knee or shin, as a capsule.
SHAPE = layout(leg=np.int64, link=np.int64, radius=float, local=(2, 3), ends=(2, 3))
LEGS = layout(
    count=np.int64,
    shapes=(SHAPE, 16),
    gap=float,  # no two legs are nearer than this
)

DRIVES = layout(
    torque_limit=12,
    speed_limit=12,
    lower=12,
    upper=12,
    gain=12,
    viscous=12,
    dry=12,
    response=float,  # the share of its way that a lagging torque goes in a substep
    torque=12,  # in the last substep
    corner_speed=float,  # negative without a torque–speed curve
    encoder_offset=12,
    is_flexible=np.bool_,  # whether the rotors move apart from the links, by what follows
    stiffness=12,
    backlash=12,
    gear_loss=float,
    armature=12,
    rotor_angle=12,
    rotor_speed=12,
)

# One row of a log. Torque, force and slip are means over the tick that has just ended.
TRUTH = layout(
    time=float,
    q=19,
    v=18,
    torque=12,
    com=3,
    foot_position=(4, 3),
    foot_velocity=(4, 3),
    foot_force=(4, 3),
    foot_slip=4,
    sinkage=4,
    trunk_clearance=float,
    knee_clearance=float,
    contacts=(np.uint8, 4),
)

# Means over the tick in progress.
TICK = layout(
    torque=12,
    foot_force=(4, 3),
    normal_force=4,
    foot_slip=4,
    acceleration=3,
)

WORLD = layout(
    **world_fields(
        Capacity(
            DOFS, DOFS, links=16, balls=80, bars=32, solids=1, faces=96, elements=512, slots=1024
        )
    ),
    body=BODY,
    legs=LEGS,
    drives=DRIVES,
    ground_work=float,  # done on the robot so far, J
    push=3,
    substeps=np.int64,
    tick=TICK,
    truth=TRUTH,
    # For the sensors: the last tick's means.
    normal_force=4,
    acceleration=3,
)
