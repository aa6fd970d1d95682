"""The bodies of one kinematic tree: their motion and inertia, and rows for forces on them."""

from sbip.core.signals import Array
from sbip.soil.elements import tangents
from sbip.soil.limit_surface import inner6
from sbip.soil.rows import dofs_of, find_response
from sbip_kernels.compiled import Record, kernel
from sbip_kernels.vectors import Triple, cross, minus, moved, times, triple


@kernel
def along_link(link: Record, local: Triple) -> Triple:
    axes = link.axes
    return (
        axes[0] * local[0] + axes[1] * local[1] + axes[2] * local[2],
        axes[3] * local[0] + axes[4] * local[1] + axes[5] * local[2],
        axes[6] * local[0] + axes[7] * local[1] + axes[8] * local[2],
    )


@kernel
def on_link(link: Record, local: Triple) -> Triple:
    return moved(triple(link.origin), along_link(link, local), 1.0)


@kernel
def linear(spatial: Array) -> Triple:
    return spatial[3], spatial[4], spatial[5]


@kernel
def find_twist(world: Record, link: Record, velocity: Array) -> None:
    for axis in range(6):
        link.twist[axis] = 0.0
    dof = link.last_dof
    while dof >= 0:
        for axis in range(6):
            link.twist[axis] += world.motions[dof, axis] * velocity[dof]
        dof = world.dof_parents[world.tree.dofs[0] + dof]


@kernel
def point_velocity(world: Record, link: Record, point: Triple) -> Triple:
    arm = minus(point, triple(world.pivot))
    return moved(linear(link.twist), cross(triple(link.twist), arm), 1.0)


@kernel
def aim_row(
    world: Record, slot: int, link: int, point: Triple, force: Triple, couple: Triple
) -> None:
    """Make a slot act on a link as this force at a point, with this couple."""
    rows, wrench = world.rows, world.unit_wrenches[slot]
    wrench[0], wrench[1], wrench[2] = moved(
        couple, cross(minus(point, triple(world.pivot)), force), 1.0
    )
    wrench[3], wrench[4], wrench[5] = force
    world.row_links[slot], dof = link, world.links[link].last_dof
    for i in range(dofs_of(rows)):
        rows.jacobian[slot, i] = 0.0
    while dof >= 0:
        rows.jacobian[slot, dof] = inner6(world.motions[dof], wrench)
        dof = world.dof_parents[world.tree.dofs[0] + dof]
    find_response(rows, slot)


@kernel
def aim_contact(world: Record, slot: int, link: int, point: Triple, normal: Triple) -> None:
    """Three slots: along the normal, and along its two tangents."""
    first, second = tangents(normal)
    for offset, direction in enumerate((normal, first, second)):
        aim_row(world, slot + offset, link, point, direction, (0.0, 0.0, 0.0))


@kernel
def invert_mass(world: Record, composite: Array, diagonal: Array) -> None:
    """From MuJoCo's composite inertias, and what is added to the diagonal, as armature is.

    Featherstone's factors M = LᵀDL have the tree's own sparsity, and give the inverse row by row.
    """
    first, last = world.tree.dofs[0], world.tree.dofs[1]
    factor, inverse, parents = world.factor, world.rows.inverse_mass, world.dof_parents
    for i in range(last - first):
        c, spin = composite[world.dof_bodies[first + i]], triple(world.motions[i])
        lever, velocity = (c[6], c[7], c[8]), linear(world.motions[i])
        moment = moved(cross(lever, velocity), (c[0], c[3], c[4]), spin[0])
        moment = moved(moved(moment, (c[3], c[1], c[5]), spin[1]), (c[4], c[5], c[2]), spin[2])
        momentum, j = moment + moved(times(c[9], velocity), cross(spin, lever), 1.0), i
        while j >= 0:
            factor[i, j] = diagonal[first + i] * (i == j)
            for axis in range(6):
                factor[i, j] += momentum[axis] * world.motions[j, axis]
            j = parents[first + j]
    for k in range(last - first - 1, -1, -1):
        i = parents[first + k]
        while i >= 0:
            ratio, j = factor[k, i] / factor[k, k], i
            while j >= 0:
                factor[i, j] -= ratio * factor[k, j]
                j = parents[first + j]
            factor[k, i], i = ratio, parents[first + i]
    for i in range(last - first):
        for j in range(dofs_of(world.rows)):
            inverse[i, j] = 0.0
        above = parents[first + i]
        while above >= 0:
            ratio = factor[i, above]
            for j in range(dofs_of(world.rows)):
                inverse[i, j] -= ratio * inverse[above, j]
            above = parents[first + above]
        own, above = 1 / factor[i, i], parents[first + i]
        while above >= 0:
            own -= factor[i, above] * inverse[i, above]
            above = parents[first + above]
        inverse[i, i] = own
        for j in range(i):
            inverse[j, i] = inverse[i, j]
