"""The compiled calls of a `Bed`: they take MuJoCo's state, and hand it the soil's wrenches."""

from sbip.core.signals import Array
from sbip.soil.links import invert_mass, linear
from sbip.soil.locating import locate_tree
from sbip.soil.records import Capacity, world_fields
from sbip.soil.rows import clear_rows, solve_rows
from sbip.soil.world import predict, settle
from sbip_kernels.compiled import Box, kernel, layout
from sbip_kernels.vectors import clip, cross, minus, moved, norm, row, store, times, triple

ROOM = Capacity(
    tree_dofs=136,
    dofs=8192,
    links=1024,
    balls=32768,
    bars=8192,
    solids=1024,
    faces=65536,
    elements=8192,
    slots=16384,
)
# MuJoCo's own constraints are a step behind, so there is no gain in solving more exactly.
_PROGRESS, _SWEEPS = 0.03, 30

SCENE = layout(
    **world_fields(ROOM),
    work=float,  # done on the bodies so far, J
    damping_share=float,  # how much of the joints' damping the integrator takes implicitly
    # What else it takes so, and the actuators' armature, for each degree of freedom:
    servo_damping=ROOM.dofs,
    servo_stiffness=ROOM.dofs,
    servo_armature=ROOM.dofs,
    diagonal=ROOM.dofs,
    last_constraint=ROOM.dofs,  # MuJoCo's force in the last step
    constraint_force=ROOM.dofs,  # the guess of it for this one
    soil_force=ROOM.dofs,
    free_force=ROOM.tree_dofs,
    own_wrenches=(ROOM.links, 6),  # the user's `xfrc_applied`, while the soil's is added to it
)


@kernel
def look(
    box: Box,
    grids: Array,
    tree: int,
    xpos: Array,
    xmat: Array,
    cdof: Array,
    subtree_com: Array,
    qvel: Array,
    applied: Array,
    gravity: Array,
) -> int:
    """Locate a tree, and return how many of its balls could touch the surface in this step."""
    world = box[0]
    if tree == 0:
        clear_rows(world.rows, 0)
        up = moved((0.0, 0.0, 1e-9), triple(gravity), -1.0)
        store(world.up, times(1 / norm(up), up))
    locate_tree(world, grids, tree, xpos, xmat, cdof, subtree_com, qvel)
    for index in range(world.tree.links[0], world.tree.links[1]):
        for i in range(6):
            world.own_wrenches[index, i] = applied[world.links[index].body, i]
            world.links[index].wrench[i] = 0.0
    for dof in range(world.tree.dofs[0], world.tree.dofs[1]):
        world.soil_force[dof] = 0.0
    world.rows.count = world.rows.block_count = 0
    return world.touching


@kernel
def begin(box: Box, composite: Array, armature: Array, damping: Array, smooth: Array) -> None:
    """Foresee the tree's step without the soil, as the integrator would take it."""
    world = box[0]
    h, first = world.rows.timestep, world.tree.dofs[0]
    for dof in range(first, world.tree.dofs[1]):
        spring = h * world.servo_stiffness[dof]
        drag = world.damping_share * damping[dof] + world.servo_damping[dof] + spring
        world.diagonal[dof] = armature[dof] + world.servo_armature[dof] + h * drag
        force = smooth[dof] + world.constraint_force[dof]
        world.free_force[dof - first] = force - spring * world.velocity[dof - first]
    invert_mass(world, composite, world.diagonal)
    predict(world, world.free_force)


@kernel
def finish(box: Box, xipos: Array, applied: Array) -> bool:
    """Solve the rows and add their wrenches to `applied`. Returns whether they all had room."""
    world = box[0]
    rows, first = world.rows, world.tree.dofs[0]
    if rows.is_full:
        return False
    solve_rows(rows, _PROGRESS, _SWEEPS)
    settle(world)
    for index in range(rows.count):
        for slot in range(rows.active[index], rows.active[index] + rows.width[rows.active[index]]):
            link, force = world.links[world.row_links[slot]], rows.force[slot]
            wrench, arm = (
                world.unit_wrenches[slot],
                minus(triple(world.pivot), row(xipos, link.body)),
            )
            moment = moved(triple(wrench), cross(arm, linear(wrench)), 1.0)
            for i, value in enumerate(linear(wrench) + moment):
                link.wrench[i] += force * value
                applied[link.body, i] += force * value
            for i in range(rows.dofs):
                world.soil_force[first + i] += force * rows.jacobian[slot, i]
    for i in range(rows.dofs):
        world.work += rows.timestep / 2 * world.soil_force[first + i] * world.velocity[i]
    return True


@kernel
def release(box: Box, applied: Array, qvel: Array, constraint: Array) -> None:
    """After MuJoCo's step: give the user's wrenches back as they were."""
    world = box[0]
    for index in range(world.trees[world.tree_count - 1].links[1]):
        for i in range(6):
            applied[world.links[index].body, i] = world.own_wrenches[index, i]
    for dof in range(len(qvel)):
        world.work += world.rows.timestep / 2 * world.soil_force[dof] * qvel[dof]
        # Only what has lasted two steps: the soil would push against a blow that is already over.
        now, before = constraint[dof], world.last_constraint[dof]
        world.constraint_force[dof] = clip(now, min(before, 0.0), max(before, 0.0))
        world.last_constraint[dof] = now
