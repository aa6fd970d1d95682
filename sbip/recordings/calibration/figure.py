"""A measured figure with its interval, and the regression that gives most of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from sbip.core.signals import Array

FEWEST_BLOCKS = 4
_HUBER = 1.5  # deviations, past which a row counts for less


@dataclass(frozen=True)
class Figure:
    """With its 95 % interval. Those of the drives have three values, hip to knee."""

    value: Array
    low: Array
    high: Array


class Scatter(NamedTuple):
    """An estimate, and how far its interval reaches by the scatter between parts of the log."""

    value: Array
    reach: Array

    def figure(self, share: float, least: ArrayLike = 0.0, floor: float = 0.0) -> Figure:
        """The method's own error, a share of the value and an amount, widens the interval."""
        value = np.maximum(self.value, floor)
        reach = np.sqrt(self.reach**2 + (share * value) ** 2 + np.square(least))
        return Figure(value, np.maximum(value - reach, floor), value + reach)


def mean_of(samples: ArrayLike) -> Scatter | None:
    """Of one value for each part of the log. A part far from the rest counts for less."""
    found = regress([(np.ones((1, 1)), np.array([value])) for value in np.ravel(samples)])
    return found and Scatter(found.value[0], found.reach[0])


def regress(blocks: Sequence[tuple[Array, Array]], aligned: float = 0.0) -> Scatter | None:
    """Huber's, on blocks of effects and values. A block's rows err alike, so it is jackknifed.

    What the model lacks is the same in every block. The share `aligned` of the misfit is taken to
    be such, and to mimic each effect.
    """
    blocks = [block for block in blocks if len(block[1])]
    if (count := len(blocks)) < FEWEST_BLOCKS:
        return None
    effects, values = (np.concatenate(each) for each in zip(*blocks, strict=True))
    weights = np.ones(len(values))
    for _ in range(8):
        weighted = effects * weights[:, None]
        normal, moment = weighted.T @ effects, weighted.T @ values
        misfit = np.abs(values - effects @ (best := _solve(normal, moment)))
        weights = 1 / np.maximum(misfit / (_HUBER * 1.48 * np.median(misfit) + 1e-300), 1)
    parts = [slice(*ends) for ends in pairwise(np.cumsum([0, *(len(b[1]) for b in blocks)]))]
    others = [
        _solve(normal - weighted[p].T @ effects[p], moment - weighted[p].T @ values[p])
        for p in parts
    ]
    chance = stdtrit(count - 1, 0.975) ** 2 * (count - 1) * np.var(others, axis=0)
    leverage = [_solve(normal, unit) @ unit for unit in np.eye(len(best))]
    return Scatter(best, np.sqrt(chance + aligned**2 * (weights @ misfit**2) * np.array(leverage)))


def _solve(normal: Array, moment: Array) -> Array:
    scale = 1 / np.sqrt(np.diag(normal).clip(1e-30))
    return np.array(
        scale * np.linalg.lstsq(normal * np.outer(scale, scale), moment * scale, 1e-10)[0]
    )
