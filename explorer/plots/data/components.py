"""Figures for functional principal components."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from explorer.plots import colors
from explorer.plots.colouring import Colouring
from explorer.plots.columns import points_axis
from explorer.plots.common import MOST_CHANNELS_DRAWN, curve_layers, drawn_points, drawn_rows, t_axis
from explorer.plots.data.summary import curves_figure
from explorer.plots.figures import Axis, Board, Figure
from explorer.plots.layers import Bars, Bundle, Layer, Line, Points, Rules
from explorer.plots.registry import plots_of
from explorer.plots.text import drawn_note, rich
from explorer.stats.checks import Array
from explorer.stats.components.joint import JointFPCA
from explorer.stats.components.scores import Expansion, ScoredCurves
from explorer.stats.curves import Curves
from explorer.stats.grids import spread_indices
from explorer.stats.spectrum import FPCA, Spectrum
from explorer.stats.words import count, percent

MOST_SCORES_DRAWN = 2000
FEWEST_BARS = 20


@plots_of(FPCA)
@plots_of(JointFPCA)
def board(result: ScoredCurves) -> Board:
    shown = range(min(3, len(result.eigenvalues)))
    parts = result.expansions
    shares = np.array([part.shares[shown] for part in parts])
    # Each component is drawn in the channels that hold most of it, in their own order.
    drawn = np.sort(np.argsort(-shares, axis=0, kind="stable")[:MOST_CHANNELS_DRAWN], axis=0)
    modes = [
        [mode(result, parts[at], j, figure_name(f"mode-{j + 1}", place)) for j, at in enumerate(row)]
        for place, row in enumerate(drawn)
    ]
    return Board([[scree(result, len(shown)), scores(result, 0, shown[-1] and 1)], *modes])


def figure_name(name: str, place: int) -> str:
    """For the channel drawn in this place, from 0."""
    return name + f"-channel-{place + 1}" * (place > 0)


def grid_axis(part: Expansion) -> Axis:
    return points_axis(part.naming.t_name, (float(part.grid[0]), float(part.grid[-1])))


def scree(result: ScoredCurves, k: int, theory: Spectrum | None = None) -> Figure:
    size = min(len(result.eigenvalues), max(FEWEST_BARS, -(-k // 10) * 10))
    index, edges, shares = np.arange(1, size + 1), np.arange(size + 1) + 0.5, result.explained[:size]
    layers: list[Layer] = [
        Bars(edges, shares, color=colors.FAINT),
        Bars(edges, shares * (index <= k), color=colors.SKY, label="first k"),
        Line(index, result.cumulative[:size], width=1.5, label="total"),
        Points(index, result.cumulative[:size], size=4),
    ]
    if theory is not None:
        totals = np.cumsum(theory.eigenvalues[:size]) / theory.eigenvalues.sum()
        layers.append(
            Line(index[: len(totals)], totals, color=colors.ORANGE, width=2, dash="dashed", label="theory")
        )
    return Figure(
        "scree",
        "Share of the variance",
        layers,
        Axis("component j", (0.4, size + 0.6), whole=True),
        Axis("share", (0, 1.04), percent=True),
        note=f"k = {k}",
        gesture="pick",
    )


def mode(result: ScoredCurves, part: Expansion, j: int, name: str) -> Figure:
    """Component `j`, from 0, added to the mean of one channel and taken from it."""
    columns = drawn_points(part.grid)
    grid, mean = part.grid[columns], part.mean[columns]
    change = 2 * np.sqrt(result.eigenvalues[j]) * part.components[j, columns]
    # A small component would vanish against the mean's own range.
    wanted = 0.06 * np.ptp(mean) / (np.abs(change).max() or np.inf)
    times = next((step for step in (1000, 100, 50, 20, 10, 5, 2) if step <= wanted), 1)
    step = rich("{}√λ<sub>{}</sub>e<sub>{}</sub>", 2 * times, j + 1, j + 1)
    if not result.adjustment.plain:
        step = rich("{} sd", 2 * times)
    share = f"{part.shares[j]:.0%} in {part.channel}" if part.channel else percent(result.explained[j])
    return Figure(
        name,
        f"{result.component_name(j).capitalize()}: {share}",
        [
            Line(grid, mean, width=1.5, label="μ"),
            Line(grid, mean + times * change, color=colors.PURPLE, label=rich("+ {}", step)),
            Line(grid, mean - times * change, color=colors.GREEN, dash="dashed", label=rich("− {}", step)),
        ],
        grid_axis(part),
        Axis(part.naming.value_name),
    )


def scored_rows(result: ScoredCurves) -> Array:
    return spread_indices(len(result.scores), MOST_SCORES_DRAWN)


def scores(
    result: ScoredCurves,
    across: int,
    up: int,
    selected: Sequence[int] = (),
    row: int | None = None,
    colouring: Colouring | None = None,
) -> Figure:
    """`across` and `up` are components, and `selected` and `row` are curves, all from 0. The colours are the classes'."""
    rows, n = scored_rows(result), len(result.scores)
    x, y = result.scores[:, across], result.scores[:, up]
    names = [f"{result.ids[at]}{', mostly filled in' * int(result.mostly_filled[at])}" for at in rows]
    colouring, size = colouring or Colouring.of_labels(result.labels, n), 7 if n < 500 else 4
    layers: list[Layer] = [
        Rules([0], color=colors.FAINT),
        Rules([0], vertical=False, color=colors.FAINT),
        Points(
            x[rows],
            y[rows],
            shade=colouring.shade[rows],
            palette=colouring.palette,
            alpha=0.75,
            size=size,
            names=names,
        ),
        *colouring.keys,
    ]
    lit = np.array(selected, int)[spread_indices(len(selected), MOST_SCORES_DRAWN)]
    followed = [] if row is None else [row]
    layers += [
        Points(x[lit], y[lit], hollow=True, size=size + 3, alpha=0.7),
        Points(x[followed], y[followed], marker="diamond", size=15, label="rebuilt" * len(followed)),
    ]
    return Figure(
        "scores",
        "Scores",
        layers,
        Axis(f"{result.component_name(across)} ({percent(result.explained[across])})"),
        Axis(f"{result.component_name(up)} ({percent(result.explained[up])})"),
        note=drawn_note(len(rows), n),
        color_bar=colouring.color_bar,
        gesture="lasso",
        hint="draw a loop to select",
    )


def linked_curves(curves: Curves, selected: Sequence[int], colouring: Colouring | None = None) -> Figure:
    """The selected curves stand out, and the rest fade."""
    if not len(selected):
        figure = curves_figure(curves, "Curves", hint="click one to rebuild it")
        if colouring is None:
            return figure
        return replace(
            figure, layers=curve_layers(curves, colouring.shade, palette=colouring.palette, alpha=0.6)
        )
    columns = drawn_points(curves.grid)
    lit = np.array(selected, int)[spread_indices(len(selected), len(drawn_rows(curves)))]
    colouring = colouring or Colouring.of_labels(curves.labels, curves.n)
    values = curves.values[np.ix_(lit, columns)]
    layers = [
        *curve_layers(curves, color=colors.GREY, alpha=0.25),
        *colouring.keys,
        Bundle(curves.grid[columns], values, colouring.shade[lit], colouring.palette, width=1.5),
    ]
    title = f"{count(len(selected), 'curve')} selected" + f", {len(lit)} drawn" * (len(lit) < len(selected))
    return Figure("curves", title, layers, t_axis(curves), Axis(curves.value_name), gesture="pick")


def rebuilt(result: Expansion, curves: Curves, row: int, k: int, *, centred: bool) -> Figure:
    """`curves` are those of this channel."""
    columns = drawn_points(curves.grid)
    grid, mean = curves.grid[columns], result.mean[columns]
    origin = mean if centred else 0
    curve, filled = curves.values[row, columns] - origin, curves.filled[row, columns]
    layers: list[Layer] = [
        Line(grid, mean - origin, color=colors.GREY, width=1.5, dash="dashed", label="mean μ"),
        Line(grid, np.where(curves.completed[row, columns], np.nan, curve), width=1.5, label="the curve"),
        Line(
            grid,
            result.reconstruct(k, row)[columns] - origin,
            color=colors.PURPLE,
            width=3.5,
            alpha=0.85,
            label="rebuilt",
        ),
    ]
    # The axis has room for every k, so that it holds still.
    terms = result.scores[row, :, None] * result.components[:, columns]
    every = np.vstack([curve, np.vstack([mean - origin, terms]).cumsum(axis=0)])
    margin = 0.05 * (np.ptp(every) or abs(every.max()) or 1)
    if filled.any():
        sparse = filled.mean() >= 0.5
        marked, label = (~filled, "observed") if sparse else (filled, "filled in")
        layers.append(Points(grid[marked], curve[marked], size=6, hollow=not sparse, label=label))
    return Figure(
        "rebuilt",
        f"Curve {curves.ids[row]} from {count(k, 'component')}",
        layers,
        t_axis(curves),
        Axis(result.naming.value_name + " − mean" * centred, (every.min() - margin, every.max() + margin)),
    )
