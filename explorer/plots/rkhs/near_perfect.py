"""Figures for near-perfect classification."""

import numpy as np

from explorer.plots import colors
from explorer.plots.common import (
    MOST_POINTS_DRAWN,
    Colors,
    class_layers,
    histogram_density,
    normal_density,
    t_axis,
)
from explorer.plots.figures import Axis, Board, Figure
from explorer.plots.layers import Bars, Bundle, Line, Points, Rules
from explorer.plots.registry import plots_of
from explorer.stats.checks import Array
from explorer.stats.grids import log_spaced, spread_indices
from explorer.stats.naming import with_unit
from explorer.stats.rkhs.near_perfect import ErrorCurve, NearPerfect
from explorer.stats.rkhs.shifts import SHAPES, ShiftFamily
from explorer.stats.words import class_name, number

CURVES_DRAWN = 24
POINTS_DRAWN = 150
REACH = 12  # of the scores' axis, in standard deviations
WIDEST_GAP_DRAWN = 2 * (REACH - 3)


@plots_of(NearPerfect)
def board(result: NearPerfect, palette: Colors | None = None) -> Board:
    palette = palette or colors.class_colors(result.curves.classes)
    by_grid = errors(
        result, result.by_grid, "by-grid", "Error as the grid is refined", "grid size m", result.curves.m
    )
    by_components = errors(
        result,
        result.by_components,
        "by-components",
        "Error as components are added",
        "components r",
        result.n_components,
    )
    return Board(
        [
            [classes(result, palette), scores(result, palette)],
            [approximation(result), by_components, by_grid],
        ]
    )


@plots_of(ShiftFamily)
def family_board(family: ShiftFamily) -> Board:
    grid, examples = family.examples()
    layers = [
        Line(grid, shift, color=color, label=f"γ = {gamma:g}")
        for (gamma, shift), color in zip(examples.items(), colors.CLASSES, strict=False)
    ]
    return Board([[Figure("shifts", f"The shifts {SHAPES[family.shape]}", layers, Axis("t"), Axis("shift"))]])


def classes(result: NearPerfect, palette: Colors) -> Figure:
    curves = result.curves
    members = [np.flatnonzero(curves.labels == label) for label in curves.classes]
    rows = [own[spread_indices(len(own), CURVES_DRAWN // 2)] for own in members]
    columns = _columns(result)
    shown = curves.select(np.sort(np.concatenate(rows)), columns)
    base = curves.values[members[0]].mean(axis=0) if result.estimated else np.zeros(curves.m)
    means = [
        Line(shown.grid, (base + index * result.shift)[columns], color=palette[label], width=4)
        for index, label in enumerate(curves.classes)
    ]
    title = f"The two means, among {shown.n:,} of {curves.n:,} curves"
    layers = [*class_layers(shown, palette), *means]
    return Figure("classes", title, layers, t_axis(curves), Axis(curves.value_name))


def scores(result: NearPerfect, palette: Colors) -> Figure:
    # Past this gap the humps would leave the frame, so the empty middle is cut out.
    cut = max(result.distance - WIDEST_GAP_DRAWN, 0) / 2
    values = np.clip(np.sign(result.scores) * np.maximum(np.abs(result.scores) - cut, 0), -REACH, REACH)
    edges, x = np.linspace(-REACH, REACH, 49), np.linspace(-4, 4, 41)
    labels, shares = result.curves.classes, np.array([1 - result.prior, result.prior])
    bars = [
        Bars(
            edges,
            share * histogram_density(values[result.curves.labels == label], edges),
            color=palette[label],
            alpha=0.45,
            label=class_name(label),
        )
        for label, share in zip(labels, shares, strict=True)
    ]
    humps = Bundle(
        x + np.array([[-1], [1]]) * (result.distance / 2 - cut),
        np.outer(shares, normal_density(x, 0, 1)),
        [0, 1],
        tuple(palette[label] for label in labels),
        width=2,
    )
    return Figure(
        "scores",
        f"{'Held-out scores' if result.estimated else 'Scores'}: D = {number(result.distance)} sd apart",
        [*bars, humps, Rules([result.threshold], label="threshold")],
        Axis("score (sd), middle cut out" if cut else "score (standard deviations)", (-REACH, REACH)),
        Axis("density × prior", (0, 0.65 * shares.max())),
    )


def errors(
    result: NearPerfect, curve: ErrorCurve, name: str, title: str, x_label: str, current: int
) -> Figure:
    dots = log_spaced(len(curve.sizes), 30) - 1
    theory, observed = (
        ("Gaussian plug-in", "held out") if result.estimated else ("Bayes error", "on the sample")
    )
    return Figure(
        name,
        title,
        [
            Rules([current], color=colors.GREY, dash="dotted"),
            Points(curve.sizes[dots], curve.empirical[dots], color=colors.GREEN, size=8, label=observed),
            Line(curve.sizes[dots], curve.bayes[dots], label=theory),
        ],
        Axis(x_label, log=True, whole=True),
        Axis("error", (-0.02, max(0.52, float(curve.empirical.max()) + 0.02)), percent=True),
    )


def approximation(result: NearPerfect) -> Figure:
    columns, count = _columns(result), result.n_components
    grid, steps = result.curves.grid[columns], result.approximations([1, 2, 4, 8, count])[:, columns]
    return Figure(
        "approximation",
        "Approaching the shift from within H(K)",
        [
            Bundle(grid, steps[:-1], color=colors.GREY, label="r = 1, 2, 4, 8"),
            Line(grid, steps[-1], color=colors.GREEN, width=4, label=f"r = {count}"),
            Line(grid, result.shift[columns], width=1.5, label="shift μ"),
        ],
        t_axis(result.curves),
        Axis(with_unit("mean difference", result.curves.value_name)),
    )


def _columns(result: NearPerfect) -> Array:
    """A simulated shift is redrawn at every move, and has no narrow peak to lose."""
    return spread_indices(result.curves.m, MOST_POINTS_DRAWN if result.estimated else POINTS_DRAWN)
