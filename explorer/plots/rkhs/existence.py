"""Figures for how often the maximum-likelihood estimate exists."""

import numpy as np

from explorer.plots import colors
from explorer.plots.figures import Axis, Board, Figure
from explorer.plots.layers import Bundle, Layer, Line, Points, Rules
from explorer.plots.marks import line_with_points
from explorer.plots.registry import plots_of
from explorer.stats.checks import Array
from explorer.stats.rkhs.existence import MOST_POINTS, MleExistence, Shares, cover_probability

CHANCE = Axis("P(MLE exists)", (-0.04, 1.04), percent=True)
_POINTS = Axis("points p", (0.5, MOST_POINTS + 0.5), whole=True)


@plots_of(MleExistence)
def board(result: MleExistence, n_points: int = 3) -> Board:
    counts = np.arange(1, len(result.chosen) + 1)
    own, n_points = Shares(counts, result.chosen, result.fixed), min(n_points, len(counts))
    dense = np.unique(np.geomspace(result.by_n.sizes[0], result.by_n.sizes[-1], 40).round())
    by_points = shares("by-points", own, n_points, _POINTS, (counts, result.theory))
    by_n = shares(
        "by-n",
        result.by_n.at(n_points),
        result.n,
        Axis("curves n", log=True, whole=True),
        (dense, cover_probability(dense, n_points)),
    )
    by_m = shares("by-m", result.by_m.at(n_points), result.m, Axis("grid size m", log=True, whole=True), None)
    return Board([[by_points, sizes(result, n_points)], [by_n, by_m]])


def shares(name: str, found: Shares, current: int, axis: Axis, cover: tuple[Array, Array] | None) -> Figure:
    layers: list[Layer] = [
        Rules([current], color=colors.GREY, dash="dotted"),
        *line_with_points(found.sizes, found.chosen, colors.PURPLE, "points chosen"),
        *line_with_points(found.sizes, found.fixed, colors.BLUE, "fixed in advance"),
    ]
    if cover is not None:
        layers.append(Line(*cover, width=1.5, dash="dashed", label="theory: fixed, no signal"))
    return Figure(name, f"How often an MLE exists, by {axis.label}", layers, axis, CHANCE)


def sizes(result: MleExistence, n_points: int) -> Figure:
    """Where an MLE is lost, its line leaves through the top of the frame."""
    top = 3 * max(np.nanmax(np.r_[result.firth.ravel(), result.mle.ravel(), 1]), 10)
    lost = np.isnan(result.mle) & ~np.isnan(result.firth)
    first_lost = lost & (lost.cumsum(axis=1) == 1)
    counts = np.arange(1, lost.shape[1] + 1)
    escaping, places = np.where(first_lost, top, result.mle), counts[first_lost.nonzero()[1]]
    return Figure(
        "sizes",
        f"The size of the estimate in {len(result.firth)} of the samples",
        [
            Rules([n_points], color=colors.GREY, dash="dotted"),
            Bundle(counts, result.firth, color=colors.GREEN, width=2.5, label="Firth"),
            Bundle(counts, escaping, color=colors.PURPLE, width=2.5, label="maximum likelihood"),
            Points(
                places,
                np.full(len(places), top),
                color=colors.PURPLE,
                marker="triangle",
                size=13,
                label="infinite",
            ),
        ],
        _POINTS,
        Axis("sd of the log-odds", (0.3, 1.3 * top), log=True),
    )
