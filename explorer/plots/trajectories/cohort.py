"""Figures of all the subjects: their visits, their paths and their forecasts."""

import numpy as np

from explorer.plots import colors
from explorer.plots.common import MOST_DOTS_DRAWN, class_keys, curve_names, drawn_rows, t_axis
from explorer.plots.figures import Axis, Board, Figure, Table
from explorer.plots.gestures import Picked
from explorer.plots.layers import Bundle, Interval, Layer, Line, Points
from explorer.plots.limits import padded
from explorer.plots.registry import plots_of
from explorer.plots.text import drawn_note
from explorer.stats.axis_words import axis_title, tick_texts
from explorer.stats.grids import spread_indices
from explorer.stats.headers import level_text
from explorer.stats.memo import remembered
from explorer.stats.trajectories.cohort import Cohort
from explorer.stats.trajectories.forecasts import Forecasts
from explorer.stats.trajectories.paths import Paths
from explorer.stats.trajectories.simulation import SimulatedVisits

MARGIN = 0.08  # of the values' range
MOST_LISTED = 100
MOST_PATHS_POINTS = 100


def value_limits(cohort: Cohort) -> Interval:
    """They hold every visit, so that all subjects are drawn on one scale."""
    return padded(cohort.value_range, MARGIN)


def value_axis(cohort: Cohort) -> Axis:
    return Axis(cohort.curves.value_name, value_limits(cohort))


def class_tints(cohort: Cohort) -> tuple[str, ...]:
    return tuple(colors.class_colors(cohort.classes).values()) or (colors.GREY,)


def visit_dots(paths: Paths) -> Points:
    row, column = np.nonzero(paths.used)
    some, tints = spread_indices(len(row), MOST_DOTS_DRAWN), class_tints(paths.cohort)
    return Points(
        paths.curves.grid[column[some]],
        paths.curves.values[row[some], column[some]],
        size=3,
        alpha=0.45,
        shade=(paths.group[row[some]] + 0.5) / len(tints),
        palette=tints,
        label="visits" if len(some) == len(row) else f"{len(some):,} of {len(row):,} visits",
        color=colors.GREY,
    )


def _drawn_paths(paths: Paths) -> Bundle:
    def bundle() -> Bundle:
        rows, tints = drawn_rows(paths.curves), class_tints(paths.cohort)
        grid = paths.grid[spread_indices(len(paths.grid), MOST_PATHS_POINTS)]
        return Bundle(
            grid,
            paths.posterior.on(grid, rows).expected(),
            (paths.group[rows] + 0.5) / len(tints),
            palette=tints,
            names=curve_names(paths.curves, rows),
            alpha=0.35 if len(rows) > 20 else 0.9,
        )

    return remembered(paths, "drawn", bundle)


def all_paths(paths: Paths, row: int | None = None) -> Figure:
    """With a `row`, that path stands out, and a click picks another."""
    crowd, cohort, n = _drawn_paths(paths), paths.cohort, paths.curves.n
    tints, drawn = class_tints(cohort), [at for at in range(len(cohort.classes)) if at in paths.group]
    layers: list[Layer] = [
        crowd,
        *class_keys([cohort.classes[at] for at in drawn], [tints[at] for at in drawn]),
    ]
    if row is not None:
        layers.append(
            Line(crowd.x, paths.posterior.on(np.asarray(crowd.x), row).expected(), color=colors.INK)
        )
    return Figure(
        "all",
        "Everybody's path, from all their visits",
        layers,
        t_axis(cohort.curves),
        value_axis(cohort),
        note=drawn_note(len(crowd.y), n),
        hint="click a path" * (row is not None),
        gesture=None if row is None else "pick",
    )


def clicked_row(paths: Paths, click: Picked) -> int:
    crowd = _drawn_paths(paths)
    heights = np.array([np.interp(click.x, crowd.x, path) for path in crowd.y])
    return int(drawn_rows(paths.curves)[np.abs(heights - click.y).argmin()])


def listed(found: Forecasts) -> Figure:
    cohort, first, rows = found.cohort, slice(MOST_LISTED), []
    t_name, (lows, highs) = cohort.curves.t_name, found.interval
    times = tick_texts(t_name, cohort.grid, found.times[first])
    for name, time, *values in zip(found.ids, times, found.expected, lows, highs, strict=False):
        expected, low, high = cohort.amounts(*values)
        rows.append([str(name), time, expected, f"{low} to {high}"])
    header = ["Subject", axis_title(t_name), "Expected", f"{level_text(found.level)} of measurements"]
    some = f": the first {MOST_LISTED} of {len(found.ids):,}" * (len(found.ids) > MOST_LISTED)
    return Figure("forecasts", f"Forecasts{some}", table=Table(header, rows))


@plots_of(Paths)
def paths_board(paths: Paths) -> Board:
    return Board([[all_paths(paths)]])


@plots_of(Forecasts)
def forecasts_board(found: Forecasts) -> Board:
    some, (low, high) = spread_indices(len(found.times), MOST_LISTED), found.interval
    order = some[np.argsort(found.expected[some])]
    ranks = np.arange(1, len(order) + 1)
    layers = [
        Bundle(np.c_[ranks, ranks], np.c_[low[order], high[order]], color=colors.SKY, width=2),
        Points(ranks, found.expected[order], color=colors.BLUE, names=list(map(str, found.ids[order]))),
    ]
    x_axis = Axis(f"{len(order):,} of {len(found.times):,} curves, in order", whole=True)
    title = f"Forecasts, with {level_text(found.level)} intervals"
    return Board([[Figure("forecasts", title, layers, x_axis, Axis(found.cohort.curves.value_name))]])


@plots_of(SimulatedVisits)
def simulation_board(truth: SimulatedVisits) -> Board:
    curves, rows = truth.curves, np.arange(min(truth.curves.n, 3))
    layers: list[Layer] = []
    for row, color in zip(rows, colors.CLASSES, strict=False):
        seen = curves.observed[row]
        layers += [
            Line(curves.grid, truth.paths[row], color=color),
            Points(curves.grid[seen], curves.values[row, seen], color=color),
        ]
    return Board(
        [[Figure("paths", "The first paths, with their visits", layers, t_axis(curves), Axis("x(t)"))]]
    )
