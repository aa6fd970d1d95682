"""The data of the compiled simulation step. Vectors are in world axes unless they say otherwise."""

import numpy as np

from sbip.sim.rows import DOFS, ROWS
from sbip.soil.footprints import CELLS
from sbip.soil.laws import STROKE_NODES
from sbip.soil.relief import RELIEF
from sbip.soil.shape import MAX_REGIONS
from sbip_kernels.compiled import layout

TRUNK_POINTS, MAX_BALLS, MAX_BARS, LIMBS = 10, 30, 20, 8
PIECES = 3  # into which soil divides a limb
MAX_PLOUGHS = MAX_BALLS + LIMBS * PIECES

# Where each force is among the rows. A contact takes three slots: normal, then two tangents.
DRIVE, DRY, LIMIT = 0, 12, 24
# Within a ball's slots: the surface, three walls, and suction. A bar has two edges and a crest.
WALLS, SUCTION, BALL_SLOTS, BAR_SLOTS = 3, 12, 13, 9
FIRST_BALL = 36
FIRST_BAR = FIRST_BALL + MAX_BALLS * BALL_SLOTS
TRUNK_FACE = FIRST_BAR + MAX_BARS * BAR_SLOTS
FIRST_PLOUGH = TRUNK_FACE + 3

BODY = layout(
    leg_joints=(np.int64, (4, 3)),
    link_bodies=(np.int64, 13),  # MuJoCo's numbers for the trunk, then the legs' links
    foot_radius=float,
    load=float,  # half the weight
    trunk_points=(TRUNK_POINTS, 3),  # in the base frame
    trunk_centre=3,  # of mass, in the base frame
    # What MuJoCo found for the present substep:
    position=3,
    rotation=(3, 3),
    velocity=DOFS,  # in MuJoCo's layout
    angles=12,
    anchors=(12, 3),
    axes=(12, 3),
    link_origins=(13, 3),
    link_axes=(13, 9),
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

SOIL = layout(
    span=float,  # the depth of the last row of its table
    cover=float,  # the depth at which its table begins: that of the base under sand
    is_rigid=np.bool_,
    stiffness=float,
    damping=float,
    friction=float,
    shear_compliance=float,
    rebound=float,
    unloading=STROKE_NODES,
    drag=float,
    suction=float,
    hardness=float,
    cohesion=float,
    shear_modulus=float,
    exponent=float,
    bearing_modulus=float,  # the pressure on a buried limb, over its depth to the exponent
    give_damping=float,  # of a plough's spring
    print_share=float,
    print_limit=float,
)

BALL = layout(
    link=np.int64,
    local=3,
    radius=float,
    bearing=float,
    wedging=float,  # the logarithm of how much a firmer ground overhead has stiffened its soil
    centre=3,
    soil=np.int64,
    level=float,  # of the terrace on which it is
    sinkage=float,
    normal=3,
    floor=float,  # the depth of the print in which it is
    deepest=3,  # x, y and the sinkage where that was greatest since it entered the ground
    shear=2,  # the stretch of the sideways springs
    slip=float,  # since it entered the ground
)

BAR = layout(link=np.int64, ends=(2, 3), radius=float, balls=(np.int64, 2))

# Something buried in soil that yields. Its vectors are in contact axes.
PLOUGH = layout(
    buried=np.bool_,
    was_buried=np.bool_,
    damping=float,
    spring=3,  # the force of the soil's elastic give
    motion=3,  # the mean direction in which it has lately yielded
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
    rows=ROWS,
    body=BODY,
    drives=DRIVES,
    relief=RELIEF,
    soils=(SOIL, MAX_REGIONS + 1),
    balls=(BALL, MAX_BALLS),
    ball_count=np.int64,
    bars=(BAR, MAX_BARS),
    bar_count=np.int64,
    ploughs=(PLOUGH, MAX_PLOUGHS),
    prints=(CELLS, CELLS, 3),
    ground_work=float,  # done on the robot so far, J
    push=3,
    substeps=np.int64,
    tick=TICK,
    truth=TRUTH,
    # For the sensors: the last tick's means.
    normal_force=4,
    acceleration=3,
)
