"""Plots, described apart from the library that draws them."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from sbip.core.log import Log
from sbip.core.signals import Array

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")
GREY = 6
TIME = "Time (s)"
Style = Literal["solid", "dash", "dot", "points"]


def nth_style(index: int) -> Style:
    """Changes each time that the colours have all been used."""
    styles: tuple[Style, ...] = ("solid", "dash", "dot")
    return styles[index // len(COLOURS) % len(styles)]


@dataclass(frozen=True, eq=False)
class Series:
    """What happened is solid, what was wanted is dashed, and what was estimated is dotted."""

    name: str
    time: Array
    """Or whatever else runs across the panel."""
    values: Array
    colour: int = 0
    style: Style = "solid"
    scale: float = 1.0
    """From the values to the panel's unit."""
    group: str = ""
    """Series of one group are shown and hidden together."""
    width: float = 1.3
    row: int = 0
    reach: Array | None = None
    """Of the interval around each value."""

    def points(self, most: int) -> tuple[Array, Array]:
        if self.style == "points" or self.reach is not None:
            return self.time, self.values * self.scale
        time, values = thin(self.time, self.values, most)
        return time, values * self.scale


@dataclass(frozen=True, eq=False)
class Panel:
    title: str
    unit: str
    series: list[Series]
    limits: dict[str, float] = field(default_factory=dict)
    """Horizontal lines, by label."""
    lanes: tuple[str, ...] = ()
    """Labels for the values 0, 1, ..., from the top down."""
    logarithmic: bool = False
    rows: tuple[str, ...] = ()
    """The names of plots that are stacked, to one scale."""
    across: str = TIME
    categories: tuple[str, ...] = ()
    """Labels for the values 0, 1, ... across."""
    logarithmic_across: bool = False
    name: str = ""
    """Of the quantity, where the title says more."""
    legend: str = ""
    """What tells the series apart."""

    @property
    def is_timed(self) -> bool:
        return self.across == TIME


def thin(time: Array, values: Array, most: int) -> tuple[Array, Array]:
    """About `most` of the samples: the ends, and each stretch's lowest and highest."""
    values = np.where(np.isfinite(values), values, np.nan)
    if len(values) <= most:
        return time, values
    size = -(-2 * len(values) // most)
    stretches = np.pad(values, (0, -len(values) % size), "edge").reshape(-1, size)
    missing = np.isnan(stretches)
    starts = np.arange(len(stretches)) * size
    lowest = starts + np.where(missing, np.inf, stretches).argmin(axis=1)
    highest = starts + np.where(missing, -np.inf, stretches).argmax(axis=1)
    rows = np.unique(np.minimum([*lowest, *highest, 0, len(values)], len(values) - 1))
    return time[rows], values[rows]


def with_unit(name: str, unit: str) -> str:
    return f"{name} ({unit})" if unit and name else name or unit


def tick_panel(log: Log) -> Panel:
    time = log["time"]
    if "tick_time" not in log or len(time) < 2:
        return Panel("Tick time", "ms", [])
    series = Series("controller", time, log["tick_time"], 6, scale=1e3, width=0.8)
    period = float(np.median(np.diff(time))) * 1e3
    return Panel("Tick time", "ms", [series], {"period": period}, logarithmic=True)
