"""The one path on which a leg's thigh and knee go from standing to reaching over the back.

Seen from the front a leg is only an angle and a reach, so one path holds nearly all that it can do.
It is the shortest that keeps the leg flat, out of the trunk, and out of its neighbour's half.
"""

import numpy as np
from scipy.sparse import diags_array, eye_array, kron
from scipy.sparse.csgraph import dijkstra
from scipy.spatial.transform import Rotation

from sbip.core.signals import Array
from sbip.rising.limbs import Limbs
from sbip.robot import Robot
from sbip.robot.hull import foot_balls, hip_balls
from sbip.robot.legs import at_zero, joint_axis

POSES, FOLDED = 14, 2  # along a sweep, and which of them is the folded one
_BEADS = 5  # spheres that stand for a capsule
_GRID = 0.16  # rad
_WIDEST = 1.1 * np.pi  # from the folded pose
# What a radian of path costs more, for each standing height by which the leg is:
_PROUD, _TRESPASSING = 4.0, 60.0  # beyond the belly; in the trunk or past the robot's middle
_SAG = 0.1  # standing heights kept from the middle: a leg that bears gives way
_REACH = 40.0  # what a standing height of reach over the back is worth


class Leg:
    """A leg's shapes as spheres, and its mass, for many poses at once."""

    def __init__(self, robot: Robot, leg: int, count: int = _BEADS) -> None:
        self.joints = robot.leg_joints[leg]
        model, joints, data = robot.model, self.joints.tolist(), at_zero(robot.model)
        axes = np.array([joint_axis(model, data, joint + 2) for joint in joints])
        self.rolls = float(np.sign(axes[0, 0]))
        """The sign of its first joint's turn about the base's x."""
        self._axes = [data.oMi[j + 2].rotation.T @ a for j, a in zip(joints, axes, strict=True)]
        self._placements = [model.jointPlacements[joint + 2] for joint in joints]
        self.hip = np.array(self._placements[0].translation)
        self.masses = np.array([model.inertias[joint + 2].mass for joint in joints])
        beads = []
        for shape in (*hip_balls(robot), *robot.limbs, *foot_balls(robot)):
            if shape.joint in joints:
                length = float(np.linalg.norm(shape.end - shape.start))
                area = shape.radius * (2 * length / count or np.pi * shape.radius)
                centres = np.linspace(shape.start, shape.end, count if length else 1)
                beads += [(joints.index(shape.joint), c, shape.radius, area) for c in centres]
        links, centres, self.radii, self.areas = map(np.array, zip(*beads, strict=True))
        self.links = links
        self._links = np.append(links, range(3))
        self._points = np.vstack([centres, [model.inertias[joint + 2].lever for joint in joints]])

    def place(self, angles: Array) -> tuple[Array, Array]:
        """For each row of three angles: the spheres' centres, and the leg's first moment."""
        points = np.zeros((len(angles), len(self._points), 3))
        origin, rotation = np.zeros((len(angles), 3)), np.eye(3)[None]
        for link, (placement, axis) in enumerate(zip(self._placements, self._axes, strict=True)):
            origin = origin + rotation @ placement.translation
            turn = Rotation.from_rotvec(angles[:, link, None] * axis).as_matrix()
            rotation, own = rotation @ placement.rotation @ turn, self._links == link
            points[:, own] = origin[:, None] + self._points[own] @ rotation.transpose(0, 2, 1)
        return points[:, :-3], self.masses @ points[:, -3:]

    def in_trunk(self, centres: Array, trunk: Array) -> Array:
        """How deep the shin is in the trunk's box, in each pose. A thigh may begin inside it."""
        shin = self.links == 2
        beyond = np.abs(centres[:, shin] - trunk.mean(axis=0)) - np.ptp(trunk, axis=0) / 2
        return np.max(self.radii[shin] - beyond.max(axis=2), axis=1).clip(0)


def sweep(limbs: Limbs, leg: Leg) -> Array:
    """`POSES` rows of the leg's three angles, of which the first stays as it is standing."""
    standing, folded = limbs.standing[leg.joints], limbs.folded[leg.joints]
    lower = np.maximum(limbs.lower[leg.joints], folded - _WIDEST)
    upper = np.minimum(limbs.upper[leg.joints], folded + _WIDEST)
    thighs, knees = (
        np.linspace(lower[i], upper[i], 2 + int((upper[i] - lower[i]) / _GRID)) for i in (1, 2)
    )
    grid = np.stack(np.meshgrid(standing[:1], thighs, knees, indexing="ij"), -1).reshape(-1, 3)
    centres, trunk = leg.place(grid)[0], limbs.robot.trunk
    proud = np.max(trunk[0, 2] - centres[..., 2] + leg.radii, axis=1).clip(0)
    hips = [
        limbs.robot.model.jointPlacements[j + 2].translation[0]
        for j in limbs.robot.leg_joints[:, 0].tolist()
    ]
    inward = np.sign(np.mean(hips) - centres[0, 0, 0]) * (centres[..., 0] - np.mean(hips))
    trespass = np.max(inward + leg.radii + _SAG * limbs.height, axis=1).clip(0)
    trespass += leg.in_trunk(centres, trunk)
    cost = 1 + (_PROUD * proud + _TRESPASSING * trespass) / limbs.height

    beside = [
        diags_array([1.0, 1.0], offsets=[-1, 1], shape=(len(a),) * 2) for a in (thighs, knees)
    ]
    steps = kron(beside[0], eye_array(len(knees))) + kron(eye_array(len(thighs)), beside[1])
    steps = _GRID * (steps + 1.2 * kron(*beside)) @ diags_array(cost)
    first = int(np.linalg.norm(grid - folded, axis=1).argmin())
    costs, before = dijkstra(steps.tocsr(), indices=first, return_predecessors=True)
    reach = np.max(centres[..., 2] + leg.radii, axis=1)
    path = [int(np.argmin(costs - _REACH * reach / limbs.height))]
    while path[-1] != first:
        path.append(before[path[-1]])
    corners = np.vstack([folded, grid[path[-2::-1]]])
    along = np.append(0, np.abs(np.diff(corners, axis=0)).max(axis=1).cumsum())
    marks = np.linspace(0, along[-1], POSES - FOLDED)
    back = np.column_stack([np.interp(marks, along, angles) for angles in corners.T])
    return np.vstack([np.linspace(standing, folded, FOLDED, endpoint=False), back])
