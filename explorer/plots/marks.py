"""Layers that the figures of several chapters share."""

from typing import Any

from explorer.plots import colors
from explorer.plots.layers import Layer, Line, Points, Rules, Values
from explorer.stats.checks import Array

FILLED_KEY = Points([], [], color=colors.GREY, hollow=True, label="mostly filled in")
ZERO_LINE = Rules([0], vertical=False, color=colors.GREY, dash="dotted")
GOLDEN = (5**0.5 - 1) / 2  # its multiples, modulo 1, spread points evenly, and alike in every frame


def class_points(x: Array, y: Array, class_index: Array, palette: colors.Palette, **style: Any) -> Points:
    return Points(x, y, shade=(class_index + 0.5) / len(palette), palette=palette, **style)


def marked_points(
    x: Array, y: Array, class_index: Array, filled: Array | None, palette: colors.Palette, **style: Any
) -> list[Layer]:
    """Coloured by class, and hollow where a curve is mostly `filled` in."""
    if filled is None:
        return [class_points(x, y, class_index, palette, **style)]
    layers: list[Layer] = [class_points(x[~filled], y[~filled], class_index[~filled], palette, **style)]
    for index, color in enumerate(palette):
        own = filled & (class_index == index)
        layers.append(Points(x[own], y[own], color=color, hollow=True, **style))
    return layers


def line_with_points(x: Values, y: Values, color: str, label: str) -> list[Layer]:
    return [Line(x, y, color=color, width=2), Points(x, y, color=color, label=label)]
