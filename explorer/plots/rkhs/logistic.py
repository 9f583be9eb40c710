"""Figures for the RKHS logistic model."""

from typing import Any

import numpy as np

from explorer.plots import colors
from explorer.plots.common import Colors, class_layers, curve_names, t_axis
from explorer.plots.figures import Axis, Board, Figure, or_message
from explorer.plots.layers import Bundle, Handles, Layer, Line, Points, Rules
from explorer.plots.marks import GOLDEN, ZERO_LINE, line_with_points
from explorer.plots.registry import plots_of
from explorer.plots.rkhs.separation import straight_boundary
from explorer.plots.text import rich
from explorer.stats.checks import Array
from explorer.stats.grids import spread_indices
from explorer.stats.rkhs.diagnostics import LogisticValidation
from explorer.stats.rkhs.logistic import LogisticFit, logistic
from explorer.stats.rkhs.point_validation import MOST_POINTS_TRIED
from explorer.stats.words import class_name

MOST_DOTS = 400


@plots_of(LogisticFit)
def fit_board(fit: LogisticFit) -> Board:
    last = or_message("error", "Held-out error", lambda: errors(fit, fit.validate(), None))
    return board(fit, colors.class_colors(fit.curves.classes), None, None, last)


def board(
    fit: LogisticFit, palette: Colors, truth: Array | None, runaway: Array | None, last: Figure
) -> Board:
    """`truth` is the true slope, and `runaway` the iterates of a maximum-likelihood estimate that does not exist."""
    return Board(
        [
            [chosen_points(fit, palette), profile(fit), slope(fit, truth, runaway)],
            [plane(fit, palette, runaway), probabilities(fit, palette, runaway), last],
        ]
    )


def chosen_points(fit: LogisticFit, palette: Colors) -> Figure:
    curves = fit.curves
    top = np.full(len(fit.points), curves.values.max())
    return Figure(
        "points",
        "The points that the model reads",
        [
            *class_layers(curves, palette),
            Rules(fit.points, dash="solid", width=2),
            Handles(fit.points, top, upright=True, color=colors.GREEN),
        ],
        t_axis(curves),
        Axis(curves.value_name),
        hint="drag; click to add or remove",
        gesture="edit",
    )


def profile(fit: LogisticFit) -> Figure:
    grid, count = fit.curves.grid, len(fit.points)
    profiles = np.where(np.isfinite(fit.profiles), fit.profiles, np.nan)
    seen = [(point, row, np.isfinite(row)) for point, row in zip(fit.points, profiles, strict=True)]
    peaks = [
        np.interp(point, grid[known], row[known]) if known.any() else np.nan for point, row, known in seen
    ]
    bridged = [np.interp(grid, grid[known], row[known]) if known.any() else row for _, row, known in seen]
    label = (
        "each point, given the others"
        if fit.chosen_by == "hand" or fit.refine
        else "one line per point, light to dark"
    )
    return Figure(
        "profile",
        "Likelihood profile",
        [
            Bundle(
                grid,
                np.array(bridged),
                np.arange(1, count + 1) / count,
                colors.SEQUENCE,
                2,
                color=colors.GREEN,
                label=label,
            ),
            Points(fit.points, peaks, size=10, label="chosen"),
            ZERO_LINE,
        ],
        t_axis(fit.curves),
        Axis("log-likelihood"),
    )


def slope(fit: LogisticFit, truth: Array | None, runaway: Array | None) -> Figure:
    grid = fit.curves.grid
    layers: list[Layer] = []
    if runaway is None:
        layers.append(Line(grid, fit.slope, color=colors.GREEN, width=3.5, label="estimate"))
        layers.append(Points(fit.points, np.interp(fit.points, grid, fit.slope), color=colors.GREEN, size=10))
    else:
        layers.append(
            Bundle(grid, runaway[1:, 1:] @ fit.sections, color=colors.PURPLE, label="iterates: no limit")
        )
    if truth is not None:
        layers.append(
            Line(grid, truth, width=2, dash="dashed", label=rich("truth μ<sub>1</sub> − μ<sub>0</sub>"))
        )
    title = rich("Slope β = Σ β<sub>j</sub>K(t<sub>j</sub>, ·)")
    return Figure("slope", title, layers, t_axis(fit.curves), Axis("slope β(t)"))


def plane(fit: LogisticFit, palette: Colors, runaway: Array | None) -> Figure:
    """The values at the first two points; with one point, the value there against the curve's number."""
    curves, count = fit.curves, len(fit.points)
    shown = fit if count <= 2 else logistic(curves, points=fit.points[:2], balanced=fit.balanced)
    coef = np.r_[shown.intercept, shown.coef] if runaway is None or count > 2 else runaway[-1]
    values = curves.at(shown.points)
    label = "boundary" if runaway is None or count > 2 else "a separating line"
    boundary: Layer
    if count == 1:
        y, y_axis = np.arange(1.0, curves.n + 1), Axis("curve number", whole=True)
        boundary = Rules(
            [-coef[0] / coef[1]] if coef[1] else [], dash="solid", width=2, label=label, framed=False
        )
    else:
        y, y_axis = values[:, 1], Axis(curves.value_names(shown.points[:2])[1])
        boundary = straight_boundary(coef, values.mean(axis=0), np.ptp(values, axis=0), width=2, label=label)
    title = {1: "The boundary at one point", 2: "The decision boundary"}.get(
        count, "Firth's boundary for the first two points"
    )
    layers = [*_by_class(fit, palette, values[:, 0], y), boundary]
    return Figure("plane", title, layers, Axis(curves.value_names(shown.points[:1])[0]), y_axis)


def probabilities(fit: LogisticFit, palette: Colors, runaway: Array | None) -> Figure:
    from scipy.special import expit

    name = f"probability of {class_name(fit.curves.classes[1])}"
    if runaway is None:
        strips = fit.positive + 0.7 * (np.arange(fit.curves.n) * GOLDEN % 1 - 0.5)
        layers = [
            Rules([0.5], label="threshold"),
            *_by_class(fit, palette, fit.predict_proba(fit.curves)[:, 1], strips),
        ]
        axes = Axis(f"fitted {name}", (-0.04, 1.04)), Axis(limits=(-0.5, 1.5), hidden=True)
        return Figure("probabilities", "Fitted probabilities, by true class", layers, *axes)
    y_axis = Axis(name, (-0.08, 1.08))
    scores = runaway[:, :1] + runaway[:, 1:] @ fit.curves.at(fit.points).T
    sizes = scores.std(axis=1)
    x = np.sinh(np.linspace(-5, 5, 161)) / np.sinh(5) * np.abs(scores[-1]).max() / sizes[-1]
    steps = Bundle(x, expit(np.outer(sizes[1:], x)), color=colors.PURPLE, label="iterates")
    dots = _by_class(fit, palette, scores[-1] / sizes[-1], fit.positive.astype(float))
    return Figure(
        "probabilities",
        "Probabilities harden into a step",
        [steps, *dots],
        Axis("standardised score"),
        y_axis,
    )


def error_layers(
    held_out: LogisticValidation | None, search: str, size: float, bayes_error: float | None, **mark: Any
) -> list[Layer]:
    """The errors along the `search`, and a `mark` at this fit's `size`. Until `held_out` is ready, the axes stand empty."""
    sizes, values = np.empty((2, 0)) if held_out is None else (held_out.sizes, held_out.errors)
    x, y = np.empty((2, 0)) if held_out is None else np.array([[size], [held_out.error]])
    layers: list[Layer] = [
        Rules([0, 0.25], vertical=False, alpha=0),
        *line_with_points(sizes, values, colors.GREY, search),
        Points(x, y, size=13, **mark),
    ]
    if bayes_error is not None:
        layers.append(Rules([bayes_error], vertical=False, label="Bayes error"))
    return layers


def errors(fit: LogisticFit, held_out: LogisticValidation | None, bayes_error: float | None) -> Figure:
    count = len(fit.points)
    mark = {"hand": "your points", "count": "this fit", "cross-validation": "automatic"}[fit.chosen_by]
    layers = error_layers(held_out, "greedy", count, bayes_error, color=colors.GREEN, label=mark)
    x_axis = Axis("number of points", (0.5, max(MOST_POINTS_TRIED, count) + 0.5), whole=True)
    title = "Held-out error, " + ("working…" if held_out is None else "five folds")
    return Figure("error", title, layers, x_axis, Axis("error", percent=True))


def iterates(fit: LogisticFit, runaway: Array) -> Figure:
    values = fit.curves.at(fit.points)
    layers: list[Layer] = []
    for path, color, label in (
        (runaway, colors.PURPLE, "maximum likelihood"),
        (fit.iterates(firth=True), colors.GREEN, "Firth"),
    ):
        index, size = np.arange(len(path)), (path[:, 1:] @ values.T).std(axis=1)
        layers += line_with_points(index, size, color, label)
    return Figure(
        "iterates",
        "Newton's iterates run away",
        layers,
        Axis("iteration", whole=True),
        Axis("sd of the log-odds"),
    )


def _by_class(fit: LogisticFit, palette: Colors, x: Array, y: Array) -> list[Layer]:
    rows = np.argsort(fit.positive, kind="stable")[spread_indices(fit.curves.n, MOST_DOTS)]
    layers: list[Layer] = []
    for positive, label in enumerate(fit.curves.classes):
        members = rows[fit.positive[rows] == positive]
        layers.append(
            Points(
                x[members],
                y[members],
                marker="triangle" if positive else "circle",
                names=curve_names(fit.curves, members),
                color=palette[label],
                alpha=0.65,
                label=class_name(label),
            )
        )
    return layers
