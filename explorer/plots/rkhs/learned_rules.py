"""Figures for variable selection and the centroid rule."""

import numpy as np

from explorer.plots import colors
from explorer.plots.common import class_layers, t_axis
from explorer.plots.figures import Axis, Board, Figure
from explorer.plots.layers import Layer, Line, Points, Rules, Text
from explorer.plots.marks import ZERO_LINE, line_with_points
from explorer.plots.registry import plots_of
from explorer.stats.checks import Array
from explorer.stats.grids import trapezoid_weights
from explorer.stats.naming import with_unit
from explorer.stats.rkhs.learned_rules import CentroidRule, LearnedRules
from explorer.stats.rkhs.variable_selection import PointSelection

POINTS_NUMBERED = 5


@plots_of(LearnedRules)
def board(result: LearnedRules, size: int | None = None) -> Board:
    """`size` is the number of points and of components."""
    size, ideal = size or min(5, len(result.points)), result.ideal
    selection = errors(
        result, size, "selection", result.selection_errors, ideal.selection_errors if ideal else None
    )
    centroid = errors(
        result, size, "centroid", result.centroid_errors, ideal.centroid_errors if ideal else None
    )
    return Board([[chosen(result, size), selection], [direction(result, size), centroid]])


@plots_of(PointSelection)
def selection_board(result: PointSelection) -> Board:
    counts = np.arange(1, len(result.points) + 1)
    layers = line_with_points(counts, result.distances, colors.GREEN, "")
    growth = Figure(
        "distances", "Distance between the class means", layers, Axis("points", whole=True), Axis("distance")
    )
    lines = Rules(result.points, dash="solid", label="chosen")
    axes = t_axis(result.curves), Axis(result.curves.value_name)
    return Board(
        [[Figure("points", "The chosen points", [*class_layers(result.curves), lines], *axes), growth]]
    )


def chosen(result: LearnedRules, size: int) -> Figure:
    grid, points = result.given.grid, result.points[:size]
    heights = np.interp(points, grid, result.shift)
    layers: list[Layer] = [Line(grid, result.shift, width=1.5, dash="dashed", label="shift μ")]
    if (ideal := result.ideal) is not None:
        best = ideal.points[:size]
        layers += [
            Line(grid, ideal.approximations[size - 1], color=colors.BLUE, width=2),
            Points(
                best,
                np.interp(best, grid, result.shift),
                color=colors.BLUE,
                size=15,
                hollow=True,
                label="K and μ known",
            ),
        ]
    first, lift = slice(POINTS_NUMBERED), 0.09 * (np.ptp(result.shift) or 1)
    layers += [
        Points(points, heights, color=colors.GREEN, size=9, label="from the sample"),
        Text(
            points[first],
            heights[first] + lift,
            [str(at + 1) for at in range(size)][first],
            color=colors.GREEN,
        ),
    ]
    y_axis = Axis(
        with_unit("mean difference", result.given.value_name),
        (result.shift.min() - lift, result.shift.max() + 2 * lift),
    )
    title = "The points that variable selection (RKVS) chooses"
    return Figure("chosen", title, layers, t_axis(result.given), y_axis)


def direction(result: LearnedRules, size: int) -> Figure:
    curves, psi = result.given, result.directions[size - 1]
    layers = [
        ZERO_LINE,
        Line(
            curves.grid,
            psi / (np.abs(psi).max() or 1),
            color=colors.PURPLE,
            label=f"from the sample, r = {size}",
        ),
    ]
    return Figure(
        "direction",
        "The centroid rule projects on ψ",
        layers,
        t_axis(curves),
        Axis("ψ(t) ÷ its peak", (-1.1, 1.1)),
    )


def errors(result: LearnedRules, size: int, name: str, learned: Array, ideal: Array | None) -> Figure:
    title, unit, color = {
        "selection": ("RKVS with Fisher's rule", "points", colors.GREEN),
        "centroid": ("Delaigle and Hall's centroid rule", "components", colors.PURPLE),
    }[name]
    sizes = np.arange(1, len(learned) + 1)
    layers: list[Layer] = [Rules([size], color=colors.GREY, dash="dotted")]
    if result.ideal is not None and ideal is not None:
        layers += [
            Rules([result.ideal.bayes_error], vertical=False, label="Bayes error"),
            Line(sizes[: len(ideal)], ideal, color=colors.BLUE, label="K and μ known"),
        ]
    layers += line_with_points(
        sizes, learned, color, "held out" if ideal is None else "learned, on new curves"
    )
    top = 0.1 * np.ceil(10.5 * max(result.selection_errors.max(), result.centroid_errors.max(), 0.01))
    return Figure(
        name, title, layers, Axis(unit, whole=True), Axis("error", (-0.03 * top, top), percent=True)
    )


@plots_of(CentroidRule)
def rule_board(rule: CentroidRule) -> Board:
    curves = rule.curves
    line = Line(rule.points, rule.coef / trapezoid_weights(rule.points), color=colors.PURPLE)
    return Board(
        [[Figure("direction", "The rule projects on ψ", [line], t_axis(curves), Axis("direction ψ(t)"))]]
    )
