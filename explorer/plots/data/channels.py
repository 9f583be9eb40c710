"""Figures of several channels: side by side, and against each other."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from explorer.plots.colouring import Colouring
from explorer.plots.common import curve_names, curves_board, drawn_points, drawn_rows
from explorer.plots.data.summary import FEW_CURVES, curves_figure
from explorer.plots.figures import Axis, Board, Figure, KeptRange
from explorer.plots.layers import Bundle, Layer, Line, Points
from explorer.plots.registry import plots_of
from explorer.plots.text import drawn_note
from explorer.stats.curves import Curves

MOST_SIDE_BY_SIDE, MOST_PLOTTED = 3, 8


@plots_of(Curves)
def every_channel_board(curves: Curves) -> Board:
    if not curves.further_channels:
        return curves_board(curves)
    figures = [
        *side_by_side(curves, curves.channels[:MOST_PLOTTED]),
        against_figure(curves, *curves.channels[:2]),
    ]
    if len(curves.channels) > MOST_PLOTTED:
        figures[0] = replace(figures[0], note=f"{MOST_PLOTTED} of {len(curves.channels)} channels are drawn")
    return Board([figures[at : at + MOST_SIDE_BY_SIDE] for at in range(0, len(figures), MOST_SIDE_BY_SIDE)])


def in_view(curves: Curves, chosen: Sequence[str]) -> list[str]:
    """The `chosen` channels, and as many of the others as fit beside them."""
    names = list(dict.fromkeys([*chosen, *curves.channels]))[:MOST_SIDE_BY_SIDE]
    return sorted(names, key=curves.channels.index)


def figure_name(place: int) -> str:
    return f"curves {place + 1}" if place else "curves"


def side_by_side(
    curves: Curves, names: Sequence[str], *, hint: str = "", crop: KeptRange | None = None
) -> list[Figure]:
    return [
        replace(curves_figure(curves.channel(name), name, hint=hint, crop=crop), name=figure_name(place))
        for place, name in enumerate(names)
    ]


def against_figure(curves: Curves, across: str, up: str) -> Figure:
    """Each curve as a path in the plane of two channels, with the mean's path on top."""
    rows, columns = drawn_rows(curves), drawn_points(curves.grid)
    pair = curves.channel(across), curves.channel(up)
    x, y = (np.where(own.completed, np.nan, own.values)[np.ix_(rows, columns)] for own in pair)
    colouring = Colouring.of_labels(curves.labels, curves.n)
    shade, palette = colouring.shade[rows], colouring.palette
    alpha = 0.55 if curves.n <= FEW_CURVES else 0.3
    layers: list[Layer] = [Bundle(x, y, shade, palette, alpha=alpha, names=curve_names(curves, rows))]
    if any(own.sparse for own in pair):  # a lone visit makes no line
        row, column = np.nonzero(~np.isnan(x + y))
        layers.append(Points(x[row, column], y[row, column], size=3, shade=shade[row], palette=palette))
    else:
        mean_x, mean_y = (own.values[:, columns].mean(axis=0) for own in pair)
        layers += [
            Line(mean_x, mean_y, label="mean"),
            Points(mean_x[:1], mean_y[:1], size=10, label="its start"),
        ]
    layers += colouring.keys
    note = drawn_note(len(rows), curves.n)
    x_axis, y_axis = (Axis(own.value_name) for own in pair)
    return Figure("against", f"{up} against {across}", layers, x_axis, y_axis, note=note)
