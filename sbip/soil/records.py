"""The data of the compiled soil. Vectors are in world axes unless they say otherwise.

Twists and wrenches are MuJoCo's: the angular part first, about the centre of mass of their tree.
"""

from typing import Any, NamedTuple

import numpy as np

from sbip.soil.elements import elements_layout
from sbip.soil.footprints import CELLS
from sbip.soil.laws import STROKE_NODES
from sbip.soil.relief import RELIEF
from sbip.soil.rows import CLAIM, rows_layout
from sbip.soil.shape import MAX_REGIONS
from sbip_kernels.compiled import layout

RANGE = (np.int64, 2)  # the first, and one past the last
PIECES = 3  # into which soil divides a bar
SURFACE, SUCTION, WALLS = 0, 1, 2  # a ball's claims; there are three walls
EDGES = 3  # a bar's first claims: two edges and a crest. Its pieces follow.
BOX, CYLINDER, ELLIPSOID, MESH = range(4)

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
    density=float,
    cohesion=float,
    shear_modulus=float,
    exponent=float,
    bearing_modulus=float,  # the pressure under a foot, over its depth to the exponent
    cohesive_modulus=float,  # Bekker's k_c, by which that is more under something narrower
    retardation=float,  # of sand's elastic give: its damping over its stiffness
    print_share=float,
    print_limit=float,
)

# A sphere, the end of a capsule, or with no radius a vertex of a solid.
BALL = layout(
    link=np.int64,
    local=3,
    radius=float,
    width=float,  # Bekker's b
    bearing=float,  # how many feet it counts as, by area
    meets_rigid=np.bool_,  # whether it can be the lowest point of its geom
    is_resolved=np.bool_,  # a foot whose bounce the time step was chosen for
    leaves_prints=np.bool_,
    neck_count=np.int64,
    necks=(np.int64, 2),  # the balls at the far ends of the bars that leave it
    neck_cosines=2,  # of the angles that those hide
    centre=3,
    soil=np.int64,
    level=float,  # of the terrace on which it is
    wedging=float,  # the logarithm of how much a firmer ground overhead has stiffened its soil
    sinkage=float,
    deepest=float,  # since it entered the ground
    normal=3,
    floor=float,  # the depth of the print in which it is
    mark=3,  # x, y and the sinkage of the print that it will leave
    hollow=3,  # x, y and the depth of the floor where it last bore
    shear=2,  # the stretch of the sideways springs
    slip=float,  # since it entered the ground
    claims=(CLAIM, WALLS + 3),
)

# The side of a capsule, or else an edge of the solid that it names.
BAR = layout(
    link=np.int64,
    ends=(2, 3),
    radius=float,
    balls=RANGE,  # those at its ends
    hidden=2,  # the share of its length that is inside each of them
    solid=np.int64,
    claims=(CLAIM, EDGES + PIECES),
)

FACE = layout(balls=(np.int64, 3), normal=3, area=float)

# A convex geom, as triangles between balls. Its centre and axes (rows) are in its link's frame.
SOLID = layout(
    kind=np.int64,
    link=np.int64,
    centre=3,
    axes=(3, 3),
    size=3,  # half of each side of its bounding box
    rounding=float,  # of a box's edges
    balls=RANGE,
    props=np.int64,  # how many of those, from the first, slide to its lowest points
    faces=RANGE,
    is_near=np.bool_,
    claims=(CLAIM, 2),  # a face against a corner, and drag
)

# What a link has in sand. Its twists and wrenches have the linear part first, about `centre`, and
# the angular part is scaled by `gyration`, so that a twist's size is the elements' RMS speed.
PLOUGH = layout(
    claims=(CLAIM, 1),
    block=np.int64,
    centre=3,
    gyration=(3, 3),  # the Cholesky factor of the elements' second moment
    motion=6,  # the unit twist along which it has lately yielded
    flow=float,
    spring=6,  # the wrench of the sand's elastic give
    preload=float,  # the size of the force with which it starts, if it starts buried
    stiffness=float,
    gain=float,
    wrenches=(2, 6),  # along `motion`, and against it
    first_forces=(2, 3),  # the parts of those on the link's first ball
    first_share=float,  # of the strength
)

LINK = layout(
    body=np.int64,
    last_dof=np.int64,  # within its tree
    balls=RANGE,  # the round ones
    bars=RANGE,
    solids=RANGE,
    origin=3,
    axes=9,
    twist=6,
    wrench=6,  # of the ground in the last step, about the link's own centre of mass
    plough=PLOUGH,
)

TREE = layout(root=np.int64, dofs=RANGE, links=RANGE)


class Capacity(NamedTuple):
    tree_dofs: int
    dofs: int
    links: int
    balls: int
    bars: int
    solids: int
    faces: int
    elements: int  # of one link
    slots: int


def world_fields(room: Capacity) -> dict[str, Any]:
    """What a record must have for the soil's kernels to work on it."""
    return {
        "load": float,
        "foot_radius": float,
        "print_radius": float,
        "reach": float,  # how near to the surface a point can need rows, per second of a step
        "has_rigid": np.bool_,
        "up": 3,  # against gravity
        "hold": float,  # the share of a step by which the integrator delays a force
        "tree": TREE,  # the one that is being solved, to which the next fields belong
        "pivot": 3,
        "near_count": np.int64,
        "near": (np.int64, room.balls),  # the balls that have been located
        "touching": np.int64,  # how many of them are within reach of the surface
        "velocity": room.tree_dofs,
        "motions": (room.tree_dofs, 6),  # the twist of each degree of freedom
        "factor": (room.tree_dofs, room.tree_dofs),
        "rows": rows_layout(room.tree_dofs, room.slots, room.links),
        "unit_wrenches": (room.slots, 6),
        "row_links": (np.int64, room.slots),
        "elements": elements_layout(room.elements),
        "sunk_ball": np.int64,  # one that is in the same sand as those
        "dof_parents": (np.int64, room.dofs),  # within their trees
        "dof_bodies": (np.int64, room.dofs),
        "tree_count": np.int64,
        "trees": (TREE, room.links),
        "links": (LINK, room.links),
        "balls": (BALL, room.balls),
        "bars": (BAR, room.bars),
        "solids": (SOLID, room.solids),
        "faces": (FACE, room.faces),
        "relief": RELIEF,
        "soils": (SOIL, MAX_REGIONS + 1),
        "prints": (CELLS, CELLS, 3),
    }
