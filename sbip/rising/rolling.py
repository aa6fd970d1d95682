"""How long a robot needs to roll upright from any pose and roll, by dynamic programming.

In a step each side may move to a neighbouring pose, and the roll follows the weight's lever. The
times are a feedback law: whatever the roll turns out to be, the legs go where the time is least.
"""

from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sbip.core.signals import Array
from sbip.rising.limbs import Limbs
from sbip.rising.section import CELL, ROLLS, SPLAYS, section_of
from sbip.rising.spacing import Spacing
from sbip.rising.sweep import FOLDED, POSES

Node = tuple[int, int, int, int]
"""The left side's splay and pose, and the right side's."""

_Table = NDArray[Any]

NEVER = 100.0  # steps
UPRIGHT_CELLS = 3  # either side of no roll
_SURE, _HELD = 0.5, 0.1  # levers, per height of the centre of mass: it surely rolls; it stays
_OVERLOADED = 20.0  # steps, for each whole limit by which a drive is too weak
_PACES = (2, 0.8), (4, 1.0)  # substeps, and the most cells in each: a slow roll, and a brisk one
_LIFTING = 0.25  # standing heights per time scale
_BEYOND = 6  # cells past upright, from which a roll the same way must go all round
_LANDING = _BEYOND + 5  # cells in which it comes down on its belly, or goes past it
_TOPPLING = 3.0  # steps, for one that is taken there with nothing to catch the fall
_STEADY = 0.3  # of the height of the centre of mass
_SETTLED = 0.2  # steps


class Rolling:
    """`ways[0]` rolls so that the roll falls, and `ways[1]` so that it grows.

    The table has no momentum, so `ways[2]` and `ways[3]` are the same for a roll that proves brisk.
    """

    def __init__(self, limbs: Limbs) -> None:
        section = section_of(limbs)
        self._angles = angles = section.angles
        stride = max(np.abs(np.diff(angles[:, :, FOLDED:], axis=axis)).max() for axis in (1, 2))
        self.period = float(stride) / limbs.speed
        """Of a step, unless it is one of the long ones between standing and folded."""
        self._free = ~section.blocked

        self._height = height = section.height
        self._limbs, self.spacing = limbs, Spacing(limbs)
        lever = (np.roll(height, 1, axis=4) - np.roll(height, -1, axis=4)) / np.float32(2 * CELL)
        pull = lever / (_SURE * height)
        cost = 1 + _OVERLOADED * (section.strain - 1).clip(0) + section.strain.clip(0, 1) ** 2 / 4
        cost[section.blocked] = NEVER

        goal = np.zeros(height.shape, bool)
        splays = np.abs(angles[:, :, FOLDED] - limbs.folded)[
            [[0], [1]], np.arange(SPLAYS), limbs.robot.leg_joints[:2, :1]
        ]
        left, right = (slice(max(i - 1, 0), i + 2) for i in splays.argmin(axis=1))
        under = slice(FOLDED - 1, FOLDED + 2)
        goal[left, under, right, under, np.arange(-UPRIGHT_CELLS, UPRIGHT_CELLS + 1)] = True
        goal[section.blocked] = False
        self._goal = goal
        # Each way is solved with its rolls in the order in which it passes them.
        self.ways = []
        for pace, sign in product(_PACES, (-1, 1)):
            order = sign * (np.arange(ROLLS) + _BEYOND + 1) % ROLLS
            tables = [np.take(table, order, axis=4) for table in (sign * pull, cost, goal)]
            tables[1][..., -_LANDING:] += _TOPPLING * _unsteadiness(height, sign)[..., None]
            steps = _solve(tables[0], tables[1], tables[2], *pace)
            self.ways.append(np.take(steps, np.argsort(order), axis=4))

    def __deepcopy__(self, _: object) -> "Rolling":
        return self  # it never changes

    def pose(self, node: Node) -> Array:
        return self._angles[0][node[:2]] + self._angles[1][node[2:]]

    def nearest(self, angles: Array) -> Node:
        left, right = np.sum((self._angles - angles) ** 2, axis=3)
        distances = np.where(self._free, left[:, :, None, None] + right, np.inf)
        return _node(np.unravel_index(distances.argmin(), distances.shape))

    def duration(self, node: Node, then: Node, roll: float) -> float:
        """Of a step. One that pushes on the ground is slower, so that it throws nothing."""
        limbs, cell = self._limbs, round(roll / CELL) % ROLLS
        turn = np.abs(self.pose(then) - self.pose(node)).max() / limbs.speed
        lift = (self._height[then][cell] - self._height[node][cell]) / limbs.height
        return float(max(self.period, turn, lift / _LIFTING * limbs.time_scale))

    def has_arrived(self, node: Node, roll: float) -> bool:
        return bool(self._goal[node][round(roll / CELL) % ROLLS])

    def choose(self, way: int, node: Node, roll: float) -> tuple[Node, float]:
        """The best of the node and its neighbours, and the steps that are left from there."""
        cell, share = divmod(roll / CELL, 1)
        firsts = np.maximum(np.subtract(node, 1), 0)
        near = self.ways[way][tuple(slice(a, i + 2) for a, i in zip(firsts, node, strict=True))]
        steps = (1 - share) * near[..., int(cell) % ROLLS] + share * near[
            ..., int(cell + 1) % ROLLS
        ]
        moves = np.abs(np.indices(steps.shape).T + firsts - node).sum(axis=-1).T
        best = np.unravel_index(np.argmin(steps + 0.01 * moves), steps.shape)
        return _node(firsts + best), float(steps[best])


def _node(indices: object) -> Node:
    a, b, c, d = np.asarray(indices).tolist()
    return a, b, c, d


def _unsteadiness(height: _Table, sign: int) -> _Table:
    """By pose, from 0 to 1: how little energy it takes to roll on past upright."""
    barrier = height[..., sign * np.arange(ROLLS // 4)].max(axis=4)
    return np.clip(1 - (barrier / height[..., 0] - 1) / _STEADY, 0, 1)


def _solve(pull: _Table, cost: _Table, goal: _Table, substeps: int, fastest: float) -> _Table:
    """The steps that are left on taking each pose at each roll."""
    onward = (fastest * pull.clip(0, 1) * ~goal).ravel()
    onward[ROLLS - 1 :: ROLLS] = 0
    # Where nothing holds it, it falls back at once and all the way.
    holds = (pull > _HELD) | goal
    holds[..., 0] = True
    rests = np.maximum.accumulate(np.where(holds.ravel(), np.arange(holds.size), 0))
    going, cost = (~goal).ravel().astype(np.float32), cost * ~goal
    steps = np.full(cost.shape, NEVER, np.float32)
    best, spare, total = np.empty_like(steps), np.empty_like(steps), np.inf
    for count in range(int(NEVER)):
        _least_neighbour(steps, best, spare)
        left = best.ravel()[rests] * going
        for _ in range(substeps):
            left[:-1] += onward[:-1] * np.diff(left)
        np.minimum(left.reshape(cost.shape) + cost, NEVER, out=steps)
        if count > POSES and count % 4 == 0:
            total, before = float(steps.mean()), total
            if before - total < _SETTLED:
                break
    return steps


def _least_neighbour(values: _Table, out: _Table, spare: _Table) -> None:
    """As `scipy.ndimage.minimum_filter` over the four axes of a pose, in a tenth of its time."""
    for axis, (given, found) in enumerate(
        ((values, spare), (spare, out), (out, spare), (spare, out))
    ):
        given, found = given.swapaxes(0, axis), found.swapaxes(0, axis)
        np.minimum(given[:-1], given[1:], out=found[:-1])
        found[-1] = given[-1]
        np.minimum(found[1:], given[:-1], out=found[1:])
