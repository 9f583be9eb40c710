"""Cases as coloured points, and a direction or a case as a shape: an outline, a curve or a table's columns."""

from typing import Any

import numpy as np

from explorer.plots import colors
from explorer.plots.columns import ends_of
from explorer.plots.common import MOST_POINTS_DRAWN, Colors, class_keys, curve_layers, drawn_rows, t_axis
from explorer.plots.figures import Axis, Figure
from explorer.plots.layers import Bundle, Layer, Line, Rules
from explorer.plots.marks import FILLED_KEY, GOLDEN, marked_points
from explorer.stats.checks import Array
from explorer.stats.curves import Curves
from explorer.stats.grids import spread_indices
from explorer.stats.hdlss.balls import heading
from explorer.stats.hdlss.case_tables import dimension_names
from explorer.stats.hdlss.cases import Cases

MOST_POINTS = 1000
MOST_COLUMNS = 10
LONGEST_NAME = 27


def palette_of(cases: Cases, chosen: Colors | None) -> colors.Palette:
    chosen = chosen or colors.class_colors(cases.classes)
    return tuple(chosen[label] for label in cases.classes) or (colors.BLUE,)


def case_points(
    x: Array, y: Array, cases: Cases, rows: Array, palette: colors.Palette, **style: Any
) -> list[Layer]:
    """A point for each of `rows`, hollow if its curve is mostly filled in."""
    filled = cases.mostly_filled[rows] if cases.mostly_filled.any() else None
    return marked_points(x, y, cases.class_index[rows], filled, palette, **style)


def case_keys(cases: Cases, palette: colors.Palette) -> list[Layer]:
    keys = class_keys(cases.classes, palette[: len(cases.classes)])
    if cases.mostly_filled.any():
        keys.append(FILLED_KEY)
    return keys


def drawn(cases: Cases) -> Array:
    """A spread of rows that does not fall in step with alternating labels."""
    return np.sort(np.argsort(jitter(cases.n))[:MOST_POINTS])


def jitter(n: int) -> Array:
    """A height from −½ to ½ for each case, which it keeps from frame to frame."""
    return (np.arange(1, n + 1) * GOLDEN) % 1 - 0.5


def is_outline(cases: Cases) -> bool:
    """Whether the curves are a radius by an angle in degrees, all the way round."""
    curves = cases.curves
    return curves is not None and curves.t_name == "angle (degrees)" and np.ptp(curves.grid) > 350


def change_figure(
    title: str, curves: Curves, change: Array, ends: list[tuple[str, str]], outline: bool
) -> Figure:
    """The mean curve, moved by ∓`change`; `ends` has the label and colour of each."""
    mean = curves.values.mean(axis=0)
    lines = [
        Line(*_trace(curves, mean, outline), color=colors.GREY, width=1.5, label="mean"),
        *(
            Line(*_trace(curves, mean + sign * change, outline), color=color, width=2, label=label)
            for sign, (label, color) in zip((-1, 1), ends, strict=True)
        ),
    ]
    return Figure("change", title, lines, *_axes(curves, outline), equal_scales=outline)


def case_figure(title: str, cases: Cases, row: int, outline: bool) -> Figure:
    if cases.curves is None:
        deviations = (cases.values[row] - cases.values.mean(axis=0)) * cases.scale
        return columns_figure(
            "case",
            title,
            cases,
            deviations,
            "standard deviations from the mean" if cases.standardise else "value − mean",
        )
    curves = cases.curves
    if outline:
        outlines = _trace(curves, curves.values[drawn_rows(curves)], True, 125)
        rest: list[Layer] = [Bundle(*outlines, color=colors.FAINT, label="all")]
    else:
        rest = curve_layers(curves, color=colors.FAINT, label="all")
    line = Line(*_trace(curves, curves.values[row], outline), width=2, label="this case")
    return Figure("case", title, [*rest, line], *_axes(curves, outline), equal_scales=outline)


def columns_figure(name: str, title: str, cases: Cases, values: Array, quantity: str) -> Figure:
    """A bar for each column, or for those with the largest values."""
    columns = np.sort(np.argsort(-np.abs(values), kind="stable")[:MOST_COLUMNS])
    places = -np.arange(len(columns), dtype=float)
    names = [_shortened(name) for name in dimension_names(cases, columns)]
    bars = Bundle(np.outer(values[columns], [0, 1]), np.c_[places, places], color=colors.GREEN, width=10)
    return Figure(
        name,
        title,
        [Rules([0], color=colors.GREY, dash="solid"), bars],
        Axis(quantity),
        Axis(
            limits=(places[-1] - 0.6, 0.6),
            ticks=dict(zip(places, names, strict=True)),
        ),
        note=f"the largest {MOST_COLUMNS} of {cases.d:,} columns" if cases.d > MOST_COLUMNS else "",
    )


def _shortened(name: str) -> str:
    """Long names often differ only at their ends."""
    half = LONGEST_NAME // 2
    return name if len(name) <= LONGEST_NAME else f"{name[:half]}…{name[-half:]}"


def column_axis_names(cases: Cases) -> list[str]:
    """For columns that are drawn as the methods see them."""
    treatment = "standardised" if cases.standardise else "centred"
    return [f"{name}, {treatment}" for name in dimension_names(cases)]


def _trace(
    curves: Curves, values: Array, outline: bool, most: int = MOST_POINTS_DRAWN
) -> tuple[Array, Array]:
    columns = spread_indices(curves.m, most)
    if not outline:
        return curves.grid[columns], values[..., columns]
    # The grid is one turn, whatever its unit; its last point is a step short of the first.
    turn = np.ptp(curves.grid) + np.diff(curves.grid).mean()
    columns = np.r_[columns, 0]
    up, right = heading(360 * (curves.grid[columns] - curves.grid[0]) / turn)
    return values[..., columns] * right, values[..., columns] * up


def _axes(curves: Curves, outline: bool) -> tuple[Axis, Axis]:
    if not outline:
        return t_axis(curves), Axis(curves.value_name)
    # The widest reach of any case, which stays the same from one direction or case to the next.
    x, y = (1.06 * side for side in _trace(curves, curves.values.max(axis=0), True))
    return Axis(limits=ends_of(x), hidden=True), Axis(limits=ends_of(y), hidden=True)
