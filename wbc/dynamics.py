"""Rigid-body dynamics of a quadruped by Pinocchio, and the feet derived from its results."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Annotated

import numpy as np
import pinocchio as pin
from numpy.typing import ArrayLike

from sbip_kernels.compiled import entry_point, kernel
from sbip_kernels.structs import Array, FootVectors, Integers, Struct
from sbip_kernels.vectors import Triple, cross, dot, moved
from wbc.bias import Inertias, fill_bias, screw
from wbc.records import Dynamics

__all__ = ["RigidBodies", "invert_leg"]

# Relative to the norm of a leg's Jacobian. The first is a knee about 0.1 rad from straight.
_SINGULAR_DETERMINANT = 0.01
_SINGULAR_DAMPING = 0.02


class _Legs(Struct):
    joints: Annotated[Integers, 4, 3]
    foot_offset: FootVectors
    inertias: Inertias


class RigidBodies:
    """`update()` fills `dynamics` for what `q`, `v` and the joints' `armature` now hold.

    The armature is added to the model's own.
    """

    def __init__(
        self,
        model: pin.Model,
        feet: Sequence[str],
        leg_joints: ArrayLike,
        state: tuple[Array, Array, Array],
        dynamics: Dynamics,
    ) -> None:
        if (model.nq, model.nv, model.njoints) != (19, 18, 14):
            raise ValueError("the model needs a free-flyer base and twelve revolute joints")
        legs = _Legs()
        legs.joints[:] = leg_joints
        for leg, name in enumerate(feet):
            if not model.existFrame(name):
                raise ValueError(f"the model has no frame {name!r}")
            frame = model.frames[model.getFrameId(name)]
            if list(model.supports[frame.parentJoint])[2:] != list(legs.joints[leg] + 2):
                raise ValueError(f"{name!r} does not end the leg of joints {legs.joints[leg]}")
            legs.foot_offset[leg] = frame.placement.translation
        for link, inertia in enumerate(model.inertias):
            legs.inertias.mass[link], legs.inertias.centre[link] = inertia.mass, inertia.lever
            legs.inertias.moments[3 * link : 3 * link + 3] = inertia.inertia
        legs.inertias.gravity = model.gravity.linear
        self._data = data = model.createData()  # the views below live as long as it does
        # In the world's frame, it also leaves the joints' placements and Jacobians behind.
        self.crba = partial(pin.crba, model, data, state[0], pin.Convention.WORLD)
        views = (*state, data.M, data.J, _placements(data), legs, dynamics)
        self.call = (_fill_dynamics, *views)
        """The kernel and its arguments, for a caller that compiles several at once."""

    @cached_property
    def update(self) -> Callable[[], None]:
        crba, fill = self.crba, partial(entry_point(*self.call), *self.call[1:])

        def update() -> None:
            crba()
            fill()

        return update


def _placements(data: pin.Data) -> Array:
    """Every joint's placement as one live array: three columns of rotation, then the origin."""
    parts = [(placement.rotation, placement.translation) for placement in data.oMi]
    start = parts[0][0].ctypes.data
    offsets = [part.ctypes.data - start for pair in parts for part in pair]
    if offsets != [96 * joint + part for joint in range(len(parts)) for part in (0, 72)]:
        raise RuntimeError("this build of Pinocchio does not share its memory with NumPy")
    return np.lib.stride_tricks.as_strided(parts[0][0], (len(parts), 4, 3), (96, 24, 8))


@kernel
def _fill_dynamics(
    q: Array,
    v: Array,
    armature: Array,
    mass: Array,
    jacobian: Array,
    placements: Array,
    legs: _Legs,
    dynamics: Dynamics,
) -> None:
    dynamics.q[18] = q[18]
    for i in range(18):
        dynamics.q[i], dynamics.v[i] = q[i], v[i]
        for j in range(i + 1):
            dynamics.mass_matrix[i, j] = dynamics.mass_matrix[j, i] = mass[j, i]
    for joint in range(12):
        dynamics.mass_matrix[6 + joint, 6 + joint] += armature[joint]
    for i in range(3):
        for j in range(3):
            dynamics.rotation[i, j] = placements[1, j, i]
    _fill_centroid(dynamics)
    fill_bias(legs.inertias, legs.joints, placements, jacobian, dynamics)
    for leg in range(4):
        knee = legs.joints[leg, 2] + 2
        for i in range(3):
            position = placements[knee, 3, i]
            for j in range(3):
                position += placements[knee, j, i] * legs.foot_offset[leg, j]
            dynamics.foot_position[leg, i] = position
        _fill_foot(dynamics, jacobian, legs, leg)
        _invert_leg(dynamics, legs, leg)


@kernel
def _fill_centroid(dynamics: Dynamics) -> None:
    """The base rows of the mass matrix hold the total mass, its centre and the momentum."""
    inertia, rotation = dynamics.mass_matrix, dynamics.rotation
    mass = inertia[0, 0]
    centre = (inertia[5, 1] / mass, inertia[3, 2] / mass, inertia[4, 0] / mass)
    linear = angular = (0.0, 0.0, 0.0)
    for j in range(18):
        linear = moved(linear, (inertia[j, 0], inertia[j, 1], inertia[j, 2]), dynamics.v[j])
        angular = moved(angular, (inertia[j, 3], inertia[j, 4], inertia[j, 5]), dynamics.v[j])
    angular = moved(angular, cross(centre, linear), -1.0)
    for i in range(3):
        axis = (rotation[i, 0], rotation[i, 1], rotation[i, 2])
        dynamics.com[i] = dynamics.q[i] + dot(axis, centre)
        dynamics.com_velocity[i] = dot(axis, linear) / mass
        dynamics.angular_momentum[i] = dot(axis, angular)


@kernel
def _fill_foot(dynamics: Dynamics, jacobian: Array, legs: _Legs, leg: int) -> None:
    """Walk down the leg with twists taken at the point where the foot now is."""
    position = dynamics.foot_position
    foot = (position[leg, 0], position[leg, 1], position[leg, 2])
    velocity = spin = drift = (0.0, 0.0, 0.0)
    for k in range(9):
        j = k if k < 6 else legs.joints[leg, k - 6] + 6
        lever, axis = screw(jacobian, j)
        lever = moved(lever, cross(axis, foot), 1.0)
        speed = dynamics.v[j]
        if k >= 6:
            drift = moved(moved(drift, cross(spin, lever), speed), cross(velocity, axis), speed)
        velocity, spin = moved(velocity, lever, speed), moved(spin, axis, speed)
        for i in range(3):
            dynamics.foot_jacobian[leg, i, j] = lever[i]
    drift = moved(drift, cross(spin, velocity), 1.0)
    for i in range(3):
        dynamics.foot_velocity[leg, i] = velocity[i]
        dynamics.foot_spin[leg, i] = spin[i]
        dynamics.foot_drift[leg, i] = drift[i]


@kernel
def _invert_leg(dynamics: Dynamics, legs: _Legs, leg: int) -> None:
    jacobian = dynamics.foot_jacobian
    i, j, k = legs.joints[leg, 0] + 6, legs.joints[leg, 1] + 6, legs.joints[leg, 2] + 6
    a = (jacobian[leg, 0, i], jacobian[leg, 1, i], jacobian[leg, 2, i])
    b = (jacobian[leg, 0, j], jacobian[leg, 1, j], jacobian[leg, 2, j])
    c = (jacobian[leg, 0, k], jacobian[leg, 1, k], jacobian[leg, 2, k])
    dynamics.leg_singular[leg] = invert_leg(a, b, c, dynamics.leg_inverse, leg)


@kernel
def invert_leg(a: Triple, b: Triple, c: Triple, inverses: Array, leg: int) -> bool:
    """(JᵀJ + λ²)⁻¹·Jᵀ from J's columns. λ rises from zero near a singularity, which gives True."""
    adjugate = (cross(b, c), cross(c, a), cross(a, b))
    determinant = dot(a, adjugate[0])
    size = dot(a, a) + dot(b, b) + dot(c, c)
    nearness = 1.0 - determinant * determinant / (_SINGULAR_DETERMINANT**2 * size * size * size)
    if nearness > 0.0:
        damping = _SINGULAR_DAMPING**2 * size * nearness
        x = (dot(a, a) + damping, dot(a, b), dot(a, c))
        y = (dot(a, b), dot(b, b) + damping, dot(b, c))
        z = (dot(a, c), dot(b, c), dot(c, c) + damping)
        determinant = dot(x, cross(y, z))
        x, y, z = cross(y, z), cross(z, x), cross(x, y)
        zero = (0.0, 0.0, 0.0)
        adjugate = (
            moved(moved(moved(zero, a, x[0]), b, x[1]), c, x[2]),
            moved(moved(moved(zero, a, y[0]), b, y[1]), c, y[2]),
            moved(moved(moved(zero, a, z[0]), b, z[1]), c, z[2]),
        )
    scale = 1.0 / determinant
    for row in range(3):
        for column in range(3):
            inverses[leg, row, column] = scale * adjugate[row][column]
    return nearness > 0.0
