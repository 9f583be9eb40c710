"""What a plot is made of. Arrays are a layer's data; every other field is its style."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from explorer.plots.colors import INK, Palette
from explorer.stats.checks import Array

Interval = tuple[float, float]
Values = Array | Sequence[float]
Dash = Literal["solid", "dashed", "dotted"]


@dataclass(frozen=True, eq=False, kw_only=True)
class Layer:
    color: str = INK
    alpha: float = 1.0
    label: str = ""  # for the legend; plain text, or Markup
    framed: bool = True  # whether the axes make room for it

    def extent(self) -> tuple[Values, Values]:
        """The x and y values that the axes should cover."""
        return (), ()


@dataclass(frozen=True, eq=False)
class Marks(Layer):
    x: Values
    y: Values

    def extent(self) -> tuple[Values, Values]:
        return self.x, self.y

    def vertices(self) -> Array:
        """x and y along a new last axis."""
        return np.stack(np.broadcast_arrays(self.x, self.y), axis=-1)


@dataclass(frozen=True, eq=False)
class Line(Marks):
    width: float = 2.5
    dash: Dash = "solid"


@dataclass(frozen=True, eq=False)
class Points(Marks):
    size: float = 7
    marker: Literal["circle", "triangle", "diamond", "square"] = "circle"
    hollow: bool = False
    names: Sequence[str] | None = None  # shown under the pointer
    shade: Values | None = None  # from 0 to 1, a place on `palette` for each
    palette: Palette = ()


@dataclass(frozen=True, eq=False)
class Handles(Points):
    """Points that can be dragged; if `upright`, from anywhere above or below them too."""

    size: float = 15
    upright: bool = False


@dataclass(frozen=True, eq=False)
class LegendKey(Points):
    """It has no points, and only puts a colour in the legend."""


@dataclass(frozen=True, eq=False)
class Text(Marks):
    text: Sequence[str] = ()
    align: Literal["left", "center", "right"] = "center"


@dataclass(frozen=True, eq=False)
class Bundle(Marks):
    """Many lines: `y` has a row for each, and `x` is their common grid, or has rows too. NaN breaks a line.

    `shade`, from 0 to 1, places each on `palette`.
    """

    shade: Values | None = None
    palette: Palette = ()
    width: float = 1
    names: Sequence[str] | None = None
    dash: Dash = "solid"


@dataclass(frozen=True, eq=False)
class Mesh(Marks):
    """Polygons, painted in order: `x` and `y` have a row of corners for each."""

    shade: Values = ()
    palette: Palette = ()
    outlined: bool = True


@dataclass(frozen=True, eq=False)
class Band(Layer):
    x: Values
    low: Values
    high: Values

    def extent(self) -> tuple[Values, Values]:
        return self.x, np.r_[self.low, self.high]


@dataclass(frozen=True, eq=False)
class Bars(Layer):
    edges: Array
    heights: Values

    def extent(self) -> tuple[Values, Values]:
        return self.edges, np.r_[0, self.heights]


@dataclass(frozen=True, eq=False)
class Image(Layer):
    """`z[i, j]` is the value at (x_j, y_i), in equal cells that fill the two intervals. NaN is clear."""

    z: Array
    x: Interval
    y: Interval
    limits: Interval
    palette: Palette

    def extent(self) -> tuple[Values, Values]:
        return self.x, self.y


@dataclass(frozen=True, eq=False)
class Rules(Layer):
    """Lines across the whole plot."""

    at: Values
    vertical: bool = True
    width: float = 1.5
    dash: Dash = "dashed"

    def extent(self) -> tuple[Values, Values]:
        return (self.at, ()) if self.vertical else ((), self.at)
