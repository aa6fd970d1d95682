"""The MPC's model as NumPy arrays, and a user's own terms in it."""

import math
from collections.abc import Iterator, MutableMapping
from dataclasses import dataclass
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sbip.core.errors import InputError, unknown_choice
from sbip.core.signals import Array
from sbip.estimation.records import Ahead
from sbip.planning.records import (
    ATTITUDE,
    BOUNDS,
    COM,
    COSTS,
    LANDINGS,
    MOMENTUM,
    NODE_ROWS,
    ONE,
    SINKAGE,
    VELOCITY,
    WIDTH,
    Horizon,
    Model,
    Program,
    Weights,
)
from sbip.robot.body import Body


@dataclass(frozen=True, eq=False)
class Forecast:
    """What the MPC predicts, in SI units and the axes of a `Situation`. The first axis is the node.

    But for `time` and `contacts`, the last axis holds how a value depends on the QP's variables. So
    slices, sums and multiples of these arrays are predictions too.
    """

    time: Array
    """Seconds from now."""
    contacts: NDArray[np.bool_]
    com: Array
    velocity: Array
    """Of the CoM."""
    attitude: Array
    """A rotation vector from the wanted one."""
    momentum: Array
    """The angular one, about the CoM."""
    forces: Array
    """By node, foot and axis."""
    sinkage: Array
    footholds: Array
    """By foot and axis, x and y: each one's next landing."""


@dataclass(frozen=True, eq=False)
class Term:
    """Costs `weight` times the square of how far each of `values` is from `target`.

    With `lower` or `upper` in its place, it is a constraint that gives way at that price.
    """

    values: Array
    """From a `Forecast`."""
    target: ArrayLike | None = None
    lower: ArrayLike = -math.inf
    upper: ArrayLike = math.inf
    weight: float = 1.0


def forecast(body: Body, ahead: Ahead, horizon: Horizon, model: Model) -> Forecast:
    nodes = horizon.nodes
    rows = model.rows.reshape(-1, NODE_ROWS, WIDTH)[:nodes].copy()
    rows[:, COM : COM + 3, ONE] += ahead.com
    forces = _affine(model.force[: 4 * nodes], model.force_variable[: 4 * nodes], body.weight)
    sites = horizon.site[::LANDINGS, :2] + ahead.com[:2]
    return Forecast(
        time=horizon.time[:nodes].copy(),
        contacts=horizon.down[: 4 * nodes].reshape(nodes, 4) != 0,
        com=rows[:, COM : COM + 3],
        velocity=rows[:, VELOCITY : VELOCITY + 3],
        attitude=rows[:, ATTITUDE : ATTITUDE + 3],
        momentum=rows[:, MOMENTUM : MOMENTUM + 3],
        forces=forces.reshape(nodes, 4, 3, WIDTH),
        sinkage=rows[:, SINKAGE : SINKAGE + 4],
        footholds=_affine(sites, model.foothold_variable[::LANDINGS], body.height),
    )


def _affine(usual: Array, first: NDArray[np.int64], unit: float) -> Array:
    """Vectors that depart from `usual` by the variables from `first` on, where there are any."""
    rows, axes = np.zeros((*usual.shape, WIDTH)), np.arange(usual.shape[1])
    which = np.flatnonzero(first >= 0)[:, None]
    rows[..., ONE], rows[which, axes, first[which] + axes] = usual, unit
    return rows


def add_term(term: Term, program: Program) -> None:
    """One that is not a number spoils the QP, so that it has no solution."""
    if not isinstance(term, Term) or np.shape(term.values)[-1:] != (WIDTH,):
        raise TypeError(f"a term must be a sbip.Term of a Forecast's values, not {term!r:.60}")
    rows, weight = np.array(term.values, float).reshape(-1, WIDTH), _checked("weight", term.weight)
    lower, upper, target = (
        np.broadcast_to(np.array(each, float), np.shape(term.values)[:-1]).ravel()
        for each in (term.lower, term.upper, 0.0 if term.target is None else term.target)
    )
    is_bound = bool(np.isfinite([lower, upper]).any())
    if is_bound and term.target is not None:
        raise InputError("a Term takes a target, or else lower and upper: give two Terms for both")
    used, most = (program.bounds, BOUNDS) if is_bound else (program.costs, COSTS - 1)
    if used + len(rows) > most:
        raise InputError(f"a Term has {len(rows)} values, and there is room for {most - used}")
    rows[:, ONE] -= target
    new = slice(used, used + len(rows))
    if not (np.isfinite(rows).all() and (lower <= upper).all()):
        program.hessian[0] = np.nan
    elif is_bound and weight > 0:
        program.bound_rows[new], program.give[new] = rows, 1 / weight
        program.lower[new], program.upper[new], program.bounds = lower, upper, new.stop
    elif term.target is not None:
        program.hessian[: program.variables] += weight * rows[:, : program.variables].T @ rows
        program.squares[new], program.costs = math.sqrt(weight) * rows, new.stop


def _checked(name: str, weight: object) -> float:
    if not (isinstance(weight, Real) and 0 <= float(weight) <= 1e9):
        raise InputError(f"{name} must be a number from 0 to 1e9, not {weight!r:.40}")
    return float(weight)


class NamedWeights(MutableMapping[str, float]):
    """A live view of the MPC's weights."""

    def __init__(self, weights: Weights) -> None:
        self._weights, self._names = weights, Weights.dtype.names or ()

    def __getitem__(self, name: str) -> float:
        if name not in self._names:
            raise KeyError(name)
        return self._weights[name]

    def __setitem__(self, name: str, weight: float) -> None:
        if name not in self._names:
            raise unknown_choice("weight", name, self._names)
        setattr(self._weights, name, _checked(f"the weight {name!r}", weight))

    def __delitem__(self, name: str) -> None:
        self[name] = 0.0

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return repr(dict(self))
