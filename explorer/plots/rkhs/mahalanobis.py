"""Figures for the α-Mahalanobis distance."""

import numpy as np

from explorer.plots import colors
from explorer.plots.common import curve_layers, histogram_density, t_axis
from explorer.plots.figures import Axis, Board, ColorBar, Figure
from explorer.plots.layers import Band, Bars, Layer, Line, Points, Rules
from explorer.plots.registry import plots_of
from explorer.plots.text import rich
from explorer.stats.checks import Array
from explorer.stats.grids import log_spaced
from explorer.stats.memo import remembered
from explorer.stats.rkhs.mahalanobis import Mahalanobis
from explorer.stats.weighted_chisq import WeightedChiSquare
from explorer.stats.words import count

_LAW_EDGES = np.linspace(0, 4, 33)
_LAW_PLACES = np.exp(0.35 * np.sinh(np.linspace(-2.7, 2.08, 36)))  # closest at the mean, where the peak is


@plots_of(Mahalanobis)
def board(result: Mahalanobis, row: int | None = None, automatic: Mahalanobis | None = None) -> Board:
    """`row` is the curve to follow, by default the farthest. `automatic` is the result at the automatic α."""
    row = int(result.distances.argmax()) if row is None else row
    return Board(
        [
            [projection(result, row), coloured_curves(result, row, automatic or result)],
            [weights(result, automatic), law(result, row), refinement(result)],
        ],
        heights=(10, 9),
    )


def projection(result: Mahalanobis, row: int) -> Figure:
    curves = result.curves
    return Figure(
        "projection",
        rich("Curve {} and its projection on H(K)", curves.ids[row]),
        [
            Rules([0], vertical=False, color=colors.GREY, label="the mean μ"),
            Line(
                curves.grid,
                curves.values[row] - result.basis.mean,
                color=colors.ORANGE,
                width=1.5,
                label="x − μ",
            ),
            Line(
                curves.grid,
                result.projection(row) - result.basis.mean,
                color=colors.BLUE,
                width=3.5,
                label=rich("x<sub>α</sub> − μ"),
                framed=False,
            ),
        ],
        t_axis(curves),
        Axis(f"{curves.value_name} − mean"),
    )


def coloured_curves(result: Mahalanobis, row: int, automatic: Mahalanobis) -> Figure:
    curves, distances = result.curves, result.distances
    limits = float(distances.min()), float(distances.max())
    # The farthest are drawn last, in an order that α leaves alone, so that a move sends only new colours.
    rows = np.argsort(automatic.distances)
    shown = remembered(curves, "by distance", lambda: curves.select(rows), version=rows.tobytes())
    shade = (distances[rows] - limits[0]) / (limits[1] - limits[0] or 1)
    return Figure(
        "curves",
        "All curves, coloured by distance",
        [
            *curve_layers(shown, shade, palette=colors.DISTANCE),
            Line(curves.grid, curves.values[row], color=colors.ORANGE, label=f"curve {curves.ids[row]}"),
        ],
        t_axis(curves),
        Axis(curves.value_name),
        color_bar=ColorBar(colors.DISTANCE, limits, rich("M<sub>α</sub>")),
        hint="click one to follow it",
        gesture="pick",
    )


def weights(result: Mahalanobis, automatic: Mahalanobis | None) -> Figure:
    index = np.arange(1, len(result.shrinkage) + 1)
    layers: list[Layer] = []
    if automatic is not None:
        layers.append(Line(index, automatic.shrinkage, color=colors.GREY, width=1.5, label="automatic α"))
    dots = log_spaced(len(index), 50) - 1
    layers += [
        Rules([1], vertical=False, color=colors.ORANGE, label="naive"),
        Points(index[dots], result.shrinkage[dots], color=colors.BLUE, label="this α"),
    ]
    return Figure(
        "weights",
        rich("Weights w<sub>j</sub> = λ<sub>j</sub>/(λ<sub>j</sub> + α)"),
        layers,
        Axis("component j", log=True, whole=True),
        Axis("weight", (-0.04, 1.06)),
    )


def law(result: Mahalanobis, row: int) -> Figure:
    squares = result.distances**2
    title, label = rich("M<sub>α</sub>² against its Gaussian law"), rich("Σ w<sub>j</sub>²χ²")
    return against_law("law", title, squares, squares[row], result.law, label)


def against_law(
    name: str, title: str, squares: Array, own: float, law: WeightedChiSquare, label: str
) -> Figure:
    """In units of the law's mean and peak, so that both axes hold still. `own` is the followed curve's square."""
    relative, top = squares / law.mean, _LAW_EDGES[-1]
    density = remembered(law, "density", lambda: law.pdf(_LAW_PLACES * law.mean) * law.mean)
    heights = histogram_density(np.minimum(relative, top), _LAW_EDGES)
    peak, beyond = max(density.max(), heights.max()), int((relative > top).sum())
    return Figure(
        name,
        title,
        [
            Bars(_LAW_EDGES, heights / peak, color=colors.SKY, alpha=0.8, label="curves"),
            Line(_LAW_PLACES, density / peak, width=2, label=label),
            Rules([min(own / law.mean, top)], color=colors.ORANGE, dash="solid", width=2),
        ],
        Axis("squared distance ÷ its mean", (0, top + 0.05)),
        Axis("density ÷ its peak", (0, 1.05)),
        note=f"the last bar includes {count(beyond, 'curve')} off the scale" if beyond else "",
    )


def refinement(result: Mahalanobis) -> Figure:
    steps = result.refinement
    layers: list[Layer] = []
    for squares, color, label in (
        (steps.naive, colors.ORANGE, "naive, α = 0"),
        (steps.regularised, colors.BLUE, rich("M<sub>α</sub>²")),
    ):
        low, high = np.quantile(squares, [0.05, 0.95], axis=1)
        layers += [
            Band(steps.sizes, low, high, color=color, alpha=0.15),
            Line(steps.sizes, squares.mean(axis=1), color=color, label=label),
        ]
    rank = len(result.basis.eigenvalues)
    if rank < result.curves.m - 1:
        layers.append(Rules([rank], vertical=False, color=colors.GREY, dash="dotted", label="rank of K"))
    else:
        layers.append(Line(steps.sizes, steps.sizes, width=1.5, dash="dashed", label="theory: m"))
    return Figure(
        "refinement",
        "The distances as the grid is refined",
        layers,
        Axis("grid size m", whole=True),
        Axis("squared distance"),
        note="mean, 90% band",
    )
