"""Figures for outliers, depth and the Mahalanobis boxplot."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from explorer.plots import colors
from explorer.plots.common import (
    MOST_CHANNELS_DRAWN,
    MOST_DOTS_DRAWN,
    MOST_HIGHLIGHTED,
    curve_layers,
    curve_names,
    drawn_points,
    drawn_rows,
    some_curves,
    t_axis,
)
from explorer.plots.figures import Axis, Board, Figure, Table
from explorer.plots.gestures import Picked
from explorer.plots.layers import Band, Bundle, Layer, Line, Points, Rules
from explorer.plots.registry import plots_of
from explorer.plots.rkhs.mahalanobis import against_law
from explorer.stats.checks import Array
from explorer.stats.curves import Curves
from explorer.stats.grids import log_spaced, spread_indices
from explorer.stats.memo import remembered
from explorer.stats.rkhs.contamination import ContaminatedCurves
from explorer.stats.rkhs.fitted_law import FittedLaw
from explorer.stats.rkhs.outlier_groups import Group
from explorer.stats.rkhs.outliers import FunctionalBoxplot, Outliers
from explorer.stats.words import class_name, p_value

MOST_OUTLIERS_LISTED = 40
MOST_DOTS = 400
SMALLEST_DRAWN = 1e-10
P_VALUE_AXIS = Axis(
    "p-value",
    (-0.4, 10.5),
    ticks={0.0: "1", 2.0: "0.01", 4.0: "10⁻⁴", 6.0: "10⁻⁶", 8.0: "10⁻⁸", 10.0: "≤10⁻¹⁰"},
)
_FLAGGED = colors.gradient("#ffffff", colors.PURPLE)[16]


@plots_of(Outliers)
def board(result: Outliers, row: int | None = None, planted: Array | None = None) -> Board:
    """`row` is the curve to follow, by default the most outlying. `planted` marks a simulation's outliers."""
    row = int(result.ranking[0]) if row is None else row
    channels = [
        flagged_curves(result, row, place)
        for place in range(len(result.curves.channels))[:MOST_CHANNELS_DRAWN]
    ]
    return Board(
        [
            [*channels, boxplot(result.boxplot(result.group_of(row).label))],
            [ranked(result, row, planted), p_values(result, row), law(result, row)],
        ],
        heights=(10, 9),
    )


@plots_of(FunctionalBoxplot)
def boxplot_board(parts: FunctionalBoxplot) -> Board:
    return Board([[boxplot(parts)]])


@plots_of(ContaminatedCurves)
def planted_board(sample: ContaminatedCurves) -> Board:
    curves = sample.curves
    layers = [
        *curve_layers(curves, color=colors.GREY, alpha=0.35),
        some_curves(curves, np.flatnonzero(sample.planted), color=colors.PURPLE, label="planted"),
    ]
    return Board(
        [[Figure("planted", "Outliers among the rest", layers, t_axis(curves), Axis(curves.value_name))]]
    )


def joined_visits(curves: Curves) -> Array:
    """Straight lines from visit to visit, and NaN before the first and after the last."""

    def joined(values: Array, seen: Array) -> Array:
        if not seen.any():
            return np.full(curves.m, np.nan)
        return np.interp(curves.grid, curves.grid[seen], values[seen], np.nan, np.nan)

    return remembered(curves, "joined", lambda: np.array(list(map(joined, curves.values, curves.observed))))


def row_under(curves: Curves, click: Picked) -> int:
    """The curve that passes nearest to a click."""
    if curves.sparse:
        heights = joined_visits(curves)[:, np.abs(curves.grid - click.x).argmin()]
    else:
        heights = curves.at(np.clip(click.x, curves.grid[0], curves.grid[-1]))[:, 0]
    return int(np.nan_to_num(np.abs(heights - click.y), nan=np.inf).argmin())


def flagged_layers(
    result: Outliers, curves: Curves, row: int, selected: Array | None = None
) -> tuple[list[Layer], list[Layer], list[Layer]]:
    """For one channel's `curves`: all of them, those that are flagged or `selected`, and the one that is followed."""
    marked: list[tuple[Array, dict[str, Any]]] = [
        (
            result.ranking[: min(result.flagged.sum(), MOST_HIGHLIGHTED)],
            {"color": colors.PURPLE, "label": "flagged"},
        )
    ]
    if selected is not None and len(selected):
        marked.append((selected[:MOST_HIGHLIGHTED], {"color": colors.BLUE, "label": "selected"}))
    label = f"curve {curves.naming.short_text(row)}"
    if curves.sparse:
        return (
            _visit_layers(curves, drawn_rows(curves), color=colors.GREY, alpha=0.35),
            [layer for rows, style in marked for layer in _visit_layers(curves, rows, **style)],
            _visit_layers(curves, np.array([row]), color=colors.ORANGE, label=label, width=2.5),
        )
    return (
        curve_layers(curves, color=colors.GREY, alpha=0.35),
        [some_curves(curves, rows, **style) for rows, style in marked],
        [Line(curves.grid, curves.values[row], color=colors.ORANGE, label=label)],
    )


def flagged_curves(result: Outliers, row: int, place: int) -> Figure:
    """In the channel at this `place`."""
    curves = result.curves.channel(result.curves.channels[place])
    return Figure(
        "outliers" + f"-{place + 1}" * bool(place),
        "Flagged curves among the rest" + ", from visit to visit" * curves.sparse,
        [layer for layers in flagged_layers(result, curves, row) for layer in layers],
        t_axis(curves),
        Axis(curves.value_name),
        hint="click one to follow it",
        gesture="pick",
    )


def _visit_layers(
    curves: Curves, rows: Array, color: str, alpha: float = 1, label: str = "", width: float = 1
) -> list[Layer]:
    columns = drawn_points(curves.grid)
    lines, names = joined_visits(curves)[np.ix_(rows, columns)], curve_names(curves, rows)
    own, column = np.argwhere(curves.observed[rows])[
        spread_indices(curves.observed[rows].sum(), MOST_DOTS_DRAWN)
    ].T
    return [
        Bundle(curves.grid[columns], lines, names=names, color=color, alpha=alpha, label=label, width=width),
        Points(
            curves.grid[column], curves.values[rows[own], column], color=color, alpha=alpha, size=3 * width
        ),
    ]


def boxplot(parts: FunctionalBoxplot) -> Figure:
    curves = parts.paths
    return Figure(
        "boxplot",
        "Mahalanobis boxplot"
        + " of predicted paths" * parts.curves.sparse
        + ("" if parts.label is None else f": {class_name(parts.label)}"),
        [
            some_curves(curves, parts.flagged_rows, color=colors.PURPLE, alpha=0.35, label="flagged"),
            Band(curves.grid, *parts.box, color=colors.SKY, alpha=0.55, label="deepest half"),
            Bundle(curves.grid, parts.whiskers, color=colors.BLUE, width=2, label="all unflagged"),
            Line(
                curves.grid,
                curves.values[parts.deepest],
                label=f"deepest: {curves.naming.short_text(parts.deepest)}",
            ),
        ],
        t_axis(curves),
        Axis(curves.value_name),
    )


def ranked(
    result: Outliers, row: int, planted: Array | None, where: Mapping[int, str] | None = None
) -> Figure:
    """`where` tells where the flagged curves are odd, as far as that is known. It takes the depths' place."""
    curves, listed = result.curves, result.ranking[: min(MOST_OUTLIERS_LISTED, result.judged.sum())]
    columns = {
        "Rank": [str(rank) for rank in range(1, len(listed) + 1)],
        "Curve": curve_names(curves, listed),
        "p-value": [p_value(p) for p in result.p_values[listed]],
    }
    if where is not None:
        columns["Odd"] = [where.get(own, "…") if result.flagged[own] else "" for own in listed]
    else:
        columns["Depth"] = [f"{depth:.3f}" for depth in result.depth[listed]]
    if (filled := result.mostly_filled[listed]).any():
        seen = zip(curves.observed[listed].sum(axis=1), filled, strict=True)
        columns["Mostly filled"] = [f"yes: {own} seen" if mostly else "no" for own, mostly in seen]
    tints = {"p-value": [_FLAGGED * own for own in result.flagged[listed].tolist()]}
    return Figure(
        "ranked",
        "Most outlying first",
        table=ranking_table(columns, tints, listed, row, planted),
        note="tinted if flagged",
        hint="click a row",
        gesture="pick",
    )


def ranking_table(
    columns: dict[str, list[str]], tints: dict[str, list[str]], listed: Array, row: int, planted: Array | None
) -> Table:
    """Of the `listed` curves, with `row` highlighted. `tints` has the colours of some of the `columns`."""
    if planted is not None:
        columns = columns | {"Planted": ["yes" if own else "no" for own in planted[listed]]}
    every_tint = zip(*(tints.get(header, [""] * len(listed)) for header in columns), strict=True)
    chosen = listed.tolist().index(row) if row in listed else None
    return Table(list(columns), list(zip(*columns.values(), strict=True)), chosen, list(every_tint))


def quantile_places(result: Outliers) -> tuple[Array, Array]:
    """For each curve, −log₁₀ of the p-value that its rank would have without outliers, and of its own."""
    expected = (result.ranks - 0.5) / result.judged.sum()
    return -np.log10(expected), -np.log10(np.maximum(result.p_values, SMALLEST_DRAWN))


def _ranks_drawn(n: int) -> Array:
    return log_spaced(n, MOST_DOTS) - 1 if n > MOST_DOTS else np.arange(n)


def level_rule(result: Outliers) -> Rules:
    return Rules([-np.log10(result.level)], vertical=False, color=colors.PURPLE, label="level", framed=False)


def verdict_points(curves: Curves, x: Array, y: Array, flagged: Array, row: int) -> list[Layer]:
    """A point for each curve that has a place. The crowd holds them all, so that a move of the level leaves it alone."""
    placed = np.flatnonzero(np.isfinite(x + y))
    crowd, marked = placed[spread_indices(len(placed), MOST_DOTS_DRAWN)], placed[flagged[placed]]
    followed = placed[placed == row]
    return [
        Points(x[crowd], y[crowd], color=colors.GREY, size=6, names=curve_names(curves, crowd)),
        Points(x[marked], y[marked], color=colors.PURPLE, label="flagged", names=curve_names(curves, marked)),
        Points(x[followed], y[followed], color=colors.ORANGE, size=15, hollow=True),
    ]


def p_values(result: Outliers, row: int) -> Figure:
    x, y = quantile_places(result)
    shown, reach = result.ranking[_ranks_drawn(int(result.judged.sum()))], np.nanmax(x)
    layers: list[Layer] = [Line([0, reach], [0, reach], width=1.5, label="no outliers")]
    for rows, color in (
        (shown[~result.flagged[shown]], colors.GREY),
        (shown[result.flagged[shown]], colors.PURPLE),
    ):
        layers.append(Points(x[rows], y[rows], color=color, names=curve_names(result.curves, rows)))
    layers += [
        level_rule(result),
        Points([x[row]], [y[row]], color=colors.ORANGE, size=14, hollow=True),
    ]
    return Figure(
        "p-values",
        "p-values against chance",
        layers,
        Axis("expected p-value", ticks={power: f"{10.0**-power:g}" for power in range(int(reach) + 1)}),
        P_VALUE_AXIS,
        gesture="pick",
    )


def law(result: Outliers, row: int) -> Figure:
    group, own = result.group_of(row), result.distances[row] ** 2
    if isinstance(group.law, FittedLaw):
        return _fitted_tail(result, group, own)
    title = (
        "D² of the logarithms against its law"
        if group.logarithmic
        else "Robust distances D² against their law"
    )
    return against_law("robust-law", title, group.squares, own, group.law, "Gaussian")


def _fitted_tail(result: Outliers, group: Group, own: float) -> Figure:
    """The law meets the level at the cut, so the flagged curves are exactly those to its right."""
    n, median = len(group.rows), group.law.quantile(0.5)
    ranks = _ranks_drawn(n)
    order = np.argsort(-group.squares)[ranks]
    x, y = np.maximum(group.squares[order] / median, 0.01), (ranks + 0.5) / n
    flagged, places = result.flagged[group.rows[order]], np.geomspace(x.min(), 2 * x.max(), 80)
    cut = group.law.quantile(1 - result.level) / median
    return Figure(
        "robust-law",
        "D² of the logarithms, and its fitted law" if group.logarithmic else "D² and its fitted law",
        [
            Line(places, group.law.sf(places * median).clip(1e-12), width=1.5, label="fitted"),
            Points(x[~flagged], y[~flagged], color=colors.GREY, size=5),
            Points(x[flagged], y[flagged], color=colors.PURPLE),
            Rules([cut], color=colors.PURPLE, label="cut", framed=False),
            Rules([own / median], color=colors.ORANGE, dash="solid", width=2, framed=False),
        ],
        Axis("squared distance ÷ its median", log=True),
        Axis("share farther", (0.2 / n, 1.2), log=True),
    )
