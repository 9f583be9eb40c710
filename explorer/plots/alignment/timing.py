"""When each curve has a feature: on the curves, by class, and as a list."""

from dataclasses import replace

import numpy as np

from explorer.plots import colors
from explorer.plots.alignment import warps
from explorer.plots.colouring import Colouring
from explorer.plots.columns import points_axis
from explorer.plots.common import MOST_DOTS_DRAWN, crowd_layers, curve_names, drawn_rows, t_axis
from explorer.plots.figures import EXPORT_HINT, MOST_ROWS_LISTED, Axis, Board, Figure, Table
from explorer.plots.layers import Layer, Points, Rules
from explorer.plots.marks import GOLDEN
from explorer.plots.registry import plots_of
from explorer.plots.text import drawn_note
from explorer.stats.alignment.align import Alignment
from explorer.stats.alignment.step import span_header
from explorer.stats.alignment.timing import MOST_COMPARED, Timing
from explorer.stats.checks import Array
from explorer.stats.curves import Curves
from explorer.stats.grids import spread_indices


@plots_of(Timing)
def timing_board(found: Timing) -> Board:
    return Board([[_on_curves(found), _by_class(found)]])


def feature_board(found: Timing, fit: Alignment) -> Board:
    means = warps.means_figure(fit, channel=found.channel)
    chosen = Rules([] if found.place is None else [found.place], color=colors.INK)
    means = replace(means, layers=[*means.layers, chosen], gesture="pick", hint="click a feature")
    return Board([[_on_curves(found), _by_class(found)], [means, _listed(found)]], heights=(6, 5))


def _dots(curves: Curves, rows: Array, x: Array, y: Array) -> Points:
    colouring, size = Colouring.of_labels(curves.labels, curves.n), 7 if len(rows) < 200 else 4
    names = curve_names(curves, rows)
    return Points(x, y, size, names=names, shade=colouring.shade[rows], palette=colouring.palette)


def _on_curves(found: Timing) -> Figure:
    curves, title = found.measured, "The raw curves"
    layers = crowd_layers(warps.joined(curves), alpha=0.25)
    if found.turn is not None:
        rows = drawn_rows(curves)
        rows = rows[~np.isnan(found.times[rows])]
        layers.append(_dots(curves, rows, found.times[rows], found.heights[rows]))
        title = f"Where each curve has {found.feature}"
    return Figure(
        "curves", title, layers, t_axis(curves), warps.value_axis(curves), note=warps.gaps_note(curves)
    )


def _by_class(found: Timing) -> Figure:
    curves, is_split = found.curves, 1 < len(found.classes) <= MOST_COMPARED
    some = spread_indices(len(found.rows), MOST_DOTS_DRAWN)
    rows, names = found.rows[some], found.class_names if is_split else ["all curves"]
    level = found.design.group[some] * is_split
    means = found.means if is_split else np.array([np.concatenate(found.subject_times).mean()])
    layers: list[Layer] = [
        _dots(curves, rows, found.times[rows], 0.6 * (rows * GOLDEN % 1 - 0.5) - level),
        Points(means, -np.arange(len(means)), marker="diamond", size=16, label="mean"),
    ]
    times = Axis(span_header(found.quantity, curves.t_name))
    if found.turn is not None:
        low, high = np.nanmin(found.times), np.nanmax(found.times)
        margin = warps.MARGIN * max(high - low, np.ptp(curves.grid) / 10)
        times = points_axis(curves.t_name, (float(low - margin), float(high + margin)))
    ticks = {-float(place): name for place, name in enumerate(names)}
    title = f"The {found.quantity}" + ", by class" * is_split
    note = drawn_note(len(rows), len(found.rows))
    return Figure("times", title, layers, times, Axis(limits=(0.5 - len(names), 0.5), ticks=ticks), note=note)


def _listed(found: Timing) -> Figure:
    curves, rows = found.curves, np.arange(min(found.curves.n, MOST_ROWS_LISTED))
    carried = ~found.are_own & found.seeks_own
    cells = [
        [name, "flat", ""]
        if np.isnan(time)
        else [name, found.time_text(time), "read from its warp" * bool(carried[row])]
        for row, name, time in zip(rows, curve_names(curves, rows), found.times[rows], strict=True)
    ]
    return Figure(
        "list",
        "Each curve",
        table=Table(["Curve", found.quantity[0].upper() + found.quantity[1:], ""], cells),
        note=f"the first {len(rows)} of {curves.n:,}" * (len(rows) < curves.n),
        hint=EXPORT_HINT,
    )
