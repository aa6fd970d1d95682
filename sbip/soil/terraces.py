"""All that has vertical faces, as a grid of level rectangles."""

from typing import NamedTuple

import numpy as np

from sbip.core.signals import Array
from sbip.soil.shape import COURSES, EDGE, Landform

__all__ = ["Terraces", "terraces_of"]


class Terraces(NamedTuple):
    """`levels[i, j]` lies from `xs[i]` to `xs[i + 1]`, and from `ys[j]` to `ys[j + 1]`."""

    xs: Array
    ys: Array
    levels: Array


def terraces_of(ground: Landform, seed: int) -> Terraces:
    rectangles = [(*step.bounds, step.height) for step in ground.steps]
    for course in filter(None, (getattr(ground, key) for key in COURSES)):
        rectangles += course.rectangles(seed)
    table = np.reshape(rectangles, (-1, 5))
    xs, ys = (np.unique([-EDGE, *sides.ravel(), EDGE]) for sides in (table[:, :2], table[:, 2:4]))
    levels = np.zeros((len(xs) - 1, len(ys) - 1))
    spans = np.searchsorted(xs, table[:, :2]), np.searchsorted(ys, table[:, 2:4])
    for i, j, height in zip(*spans, table[:, 4], strict=True):
        levels[slice(*i), slice(*j)] += height
    return Terraces(xs, ys, levels)
