"""Figures for distance correlation."""

from collections.abc import Mapping

import numpy as np

from explorer.plots import colors
from explorer.plots.columns import column_axis, data_points, ends_of
from explorer.plots.distances.objects import matrix_figure
from explorer.plots.figures import PENDING, Axis, Board, Figure, Table
from explorer.plots.layers import Bars, Layer, Line, Points, Rules
from explorer.plots.registry import plots_of
from explorer.stats.checks import Array
from explorer.stats.distances.correlation import DistanceCorrelation
from explorer.stats.grids import spread_indices

MATRIX_SIDE, PAIRED_OBJECTS = 100, 36


@plots_of(DistanceCorrelation)
def board(result: DistanceCorrelation, beside: Figure | None = None, waiting: bool = False) -> Board:
    """With `waiting`, the permutations are still to come."""
    upper = [scatter(result)] if result.of_two_columns else matrices(result)
    return Board(
        [
            [*upper, *([beside] if beside else [])],
            [centred_distances(result), permutation_test(result, waiting)],
        ]
    )


def scatter(result: DistanceCorrelation) -> Figure:
    x, y = result.x.values[:, 0], result.y.values[:, 0]
    ends = np.array([x.min(), x.max()])
    line = y.mean() + result.pearson * y.std() / (x.std() or 1) * (ends - x.mean())
    layers = [
        data_points(x, y, color=colors.BLUE),
        Line(ends, line, color=colors.ORANGE, label="all that Pearson's r sees"),
    ]
    across, up = (
        column_axis(name, ends_of(values), dates, 0.05)
        for name, values, dates in zip(result.names, (x, y), result.dates, strict=True)
    )
    return Figure("scatter", "The data", layers, across, up)


def _some_distances(result: DistanceCorrelation, most: int) -> list[Array]:
    rows = spread_indices(result.n, most)
    return [side.select(rows).distances() for side in (result.x, result.y)]


def _centred(distances: Array) -> Array:
    return distances - distances.mean(axis=0) - distances.mean(axis=1, keepdims=True) + distances.mean()


def matrices(result: DistanceCorrelation) -> list[Figure]:
    both = _some_distances(result, MATRIX_SIDE)
    # Along y's leading direction, and among ties along x's, so that shared structure shows as blocks.
    order = np.lexsort([np.linalg.eigh(_centred(matrix))[1][:, 0].round(9) for matrix in both])
    note = "both matrices are in the same order" + f"; {len(order)} of {result.n:,}" * (len(order) < result.n)
    return [
        matrix_figure(f"distances-{side}", f"Distances: {name}", matrix[order][:, order], note)
        for side, name, matrix in zip("xy", result.names, both, strict=True)
    ]


def centred_distances(result: DistanceCorrelation) -> Figure:
    a, b = (_centred(matrix) for matrix in _some_distances(result, PAIRED_OBJECTS))
    pairs, ends = np.triu_indices(len(a)), np.array([a.min(), a.max()])
    a, b, ends = a / (a.std() or 1), b / (b.std() or 1), ends / (a.std() or 1)
    layers = [
        Points(
            a[pairs], b[pairs], color=colors.GREEN, alpha=0.5, size=4, label=f"pairs among {len(a)} objects"
        ),
        Line(ends, result.statistic**2 * ends, label="slope dCor²"),
    ]
    title = "dCor² is the correlation of the centred distances"
    axes = Axis(f"Aᵢⱼ of {result.names[0]}"), Axis(f"Bᵢⱼ of {result.names[1]}")
    return Figure("pairs", title, layers, *axes, note="both standardised")


def permutation_test(result: DistanceCorrelation, waiting: bool) -> Figure:
    title = f"What chance gives when {result.shuffled} are shuffled"
    if not len(result.null):
        return Figure("null", title, message=PENDING if waiting else "No permutations were asked for.")
    pearson = Rules([abs(result.pearson)], color=colors.ORANGE, label=f"|{result.pearson_name}|")
    return chance_figure(title, result.null, result.statistic, pearson)


def chance_figure(title: str, null: Array, observed: float, *more: Layer) -> Figure:
    edges = np.linspace(0, 1, 101)
    layers = [
        Bars(edges, np.histogram(null, edges)[0], color=colors.SKY, label=f"{len(null):,} shuffles"),
        Rules([observed], color=colors.BLUE, dash="solid", width=3, label="observed dCor"),
        *more,
    ]
    return Figure(
        "null", title, layers, Axis("distance correlation", (-0.01, 1.01)), Axis("shuffles", whole=True)
    )


def every_column(x: str, results: Mapping[str, DistanceCorrelation], chosen: str, total: int) -> Figure:
    """`total` counts the other columns, of which `results` may have only some."""
    rows = [
        [name, f"{round(result.pearson, 2) + 0.0:.2f}".replace("-", "−"), f"{result.statistic:.2f}"]
        for name, result in results.items()
    ]
    table = Table(
        ["column", "Pearson's r", "dCor"], rows, list(results).index(chosen) if chosen in results else None
    )
    which = "each column" if len(rows) == total else f"{len(rows)} of {total:,} columns"
    return Figure(
        "columns", f"{x} against {which}", table=table, hint="click a row to test it", gesture="pick"
    )
