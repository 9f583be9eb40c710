"""Figures of two channels that may vary together."""

from dataclasses import replace

import numpy as np

from explorer.plots import colors
from explorer.plots.colouring import Colouring
from explorer.plots.columns import drawn, points_axis
from explorer.plots.data.summary import SIGNED
from explorer.plots.distances.dependence import chance_figure
from explorer.plots.figures import Axis, Board, ColorBar, Figure
from explorer.plots.layers import Band, Layer, Line, Points
from explorer.plots.registry import plots_of
from explorer.plots.surfaces import heat_map
from explorer.stats.axis_words import point_text, value_at
from explorer.stats.components.covariation import Covariation
from explorer.stats.words import number

Place = tuple[int, int]


@plots_of(Covariation)
def board(result: Covariation, place: Place | None = None, rho: float | None = None) -> Board:
    """`place` is a row and a column of the correlations, and `rho` the true one where s = t."""
    place = place or result.strongest
    return Board(
        [[correlations(result, place), scatter(result, place)], [along(result, place, rho), chance(result)]]
    )


def _points_axis(result: Covariation, side: int) -> Axis:
    axis = points_axis(result.namings[0].t_name, (float(result.grid[0]), float(result.grid[-1])))
    return replace(axis, label=f"{result.channels[side]}: {axis.label if axis.label != 't' else 'st'[side]}")


def _at(result: Covariation, index: int) -> str:
    return point_text(result.namings[0].t_name, result.grid, result.grid[index])


def correlations(result: Covariation, place: Place) -> Figure:
    s, t = result.grid[list(place)]
    layers = [
        heat_map(result.correlation.T, result.grid, (-1, 1), SIGNED),
        Points([s], [t], hollow=True, size=14),
    ]
    return Figure(
        "correlations",
        "Correlation r(s, t)" + " within classes" * result.within_classes,
        layers,
        _points_axis(result, 0),
        _points_axis(result, 1),
        color_bar=ColorBar(SIGNED, (-1, 1)),
        gesture="pick",
        hint="click a pair of points",
    )


def scatter(result: Covariation, place: Place) -> Figure:
    """The axes have room for every pair of points, so that they hold still."""
    shown, naming = drawn(len(result.rows)), result.namings[0]
    rows, colouring = result.rows[shown], Colouring.of_labels(naming.labels, len(naming.ids))
    x, y = (values[shown, at] for values, at in zip(result.deviations, place, strict=True))
    mean = "class mean" if result.within_classes else "mean"
    reaches = [1.05 * float(np.abs(values).max()) for values in result.deviations]
    across, up = [
        Axis(f"{own.value_name} − {mean}", (-reach, reach))
        for own, reach in zip(result.namings, reaches, strict=True)
    ]
    names = [str(name) for name in naming.ids[rows]]
    points = Points(x, y, shade=colouring.shade[rows], palette=colouring.palette, alpha=0.75, names=names)
    some = f"; {len(rows):,} of {len(result.rows):,} drawn" * (len(rows) < len(result.rows))
    return Figure(
        "scatter",
        "The curves at s and t",
        [points, *colouring.keys],
        across,
        up,
        note=f"r = {number(result.correlation[place], 2)}{some}",
    )


def along(result: Covariation, place: Place, rho: float | None) -> Figure:
    grid, reach, row = result.grid, np.full(2, result.threshold), place[0]
    layers: list[Layer] = [
        Band(grid[[0, -1]], -reach, reach, color=colors.FAINT, alpha=0.6, label="chance, over the whole map"),
        Line(grid, result.correlation.diagonal(), color=colors.BLUE, label="r(t, t)"),
    ]
    if rho is not None:
        layers.append(Line(grid[[0, -1]], [rho, rho], width=2, dash="dashed", label="true r(t, t)"))
    layers += [
        Line(grid, result.correlation[row], color=colors.ORANGE, label="r(s, t)"),
        Points([grid[place[1]]], [result.correlation[place]], color=colors.ORANGE, size=11),
    ]
    return Figure(
        "along",
        "Correlation along the curve",
        layers,
        _points_axis(result, 1),
        Axis("correlation", (-1.05, 1.05)),
        note=value_at(result.channels[0], _at(result, row)),
        gesture="pick",
    )


def chance(result: Covariation) -> Figure:
    return chance_figure("What chance gives for the whole curves", result.null, result.statistic)
