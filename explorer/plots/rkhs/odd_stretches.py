"""Figures of where the flagged curves are odd."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from explorer.plots import colors
from explorer.plots.common import MOST_CHANNELS_DRAWN, drawn_points, t_axis
from explorer.plots.figures import Axis, Board, Figure
from explorer.plots.layers import Band, Bundle, Layer, Line, Points, Rules
from explorer.plots.registry import plots_of
from explorer.plots.rkhs.outliers import MOST_OUTLIERS_LISTED, flagged_layers, joined_visits
from explorer.stats.checks import Array
from explorer.stats.curves import Curves
from explorer.stats.headers import valued
from explorer.stats.rkhs.odd_stretches import OddStretch, OddStretches, stretches_of
from explorer.stats.rkhs.outliers import Outliers


@plots_of(OddStretches)
def board(result: OddStretches) -> Board:
    found, row = result.outliers, int(result.outliers.ranking[0])
    channels = telling_channels(found, row, MOST_CHANNELS_DRAWN)
    listed = stretches_of(found, listed_outliers(found))
    curves = [stretches_figure(found, name, row, np.empty(0, int), listed) for name in channels]
    return Board([curves, [departure_figure(found, row)]])


def listed_outliers(found: Outliers) -> Array:
    return found.ranking[: min(found.flagged.sum(), MOST_OUTLIERS_LISTED)]


def telling_channels(found: Outliers, row: int, most: int) -> list[str]:
    """If not all fit, the first is the one in which this curve departs most."""
    names = list(found.curves.channels)
    if len(names) > most and found.judged[row]:
        names = list(dict.fromkeys([found.odd_stretch(row).peak_channel, *names]))
    return names[:most]


def figure_name(curves: Curves, channel: str) -> str:
    place = curves.channels.index(channel)
    return "curves" + f"-{place + 1}" * bool(place)


def channel_of(curves: Curves, figure: str) -> str | None:
    return next((channel for channel in curves.channels if figure_name(curves, channel) == figure), None)


def stretches_figure(
    found: Outliers, channel: str, row: int, selected: Array, listed: Mapping[int, OddStretch]
) -> Figure:
    curves, every = found.curves.channel(channel), found.curves.channels
    crowd, flagged, followed = flagged_layers(found, curves, row, selected)
    others = [stretch for stretch in listed.values() if stretch.row != row]
    own = [found.odd_stretch(row)] if found.flagged[row] else []
    layers = [
        *crowd,
        *(replace(layer, alpha=0.45) for layer in flagged),
        *_thickened(curves, channel, others, colors.PURPLE, "thick: odd stretch"),
        *(replace(layer, width=1.5) if isinstance(layer, Line) else layer for layer in followed),
        *_thickened(curves, channel, own, colors.ORANGE, ""),
    ]
    named = f": {channel}" * (len(every) > 1) + f" (of {len(every)} channels)" * (len(every) > 2)
    return Figure(
        figure_name(found.curves, channel),
        "Where the flagged curves are odd" + named,
        layers,
        t_axis(curves),
        Axis(curves.value_name),
        note=f"stretches of the first {MOST_OUTLIERS_LISTED}"
        * int(found.flagged.sum() > MOST_OUTLIERS_LISTED),
        gesture="pick",
    )


def _thickened(
    curves: Curves, channel: str, stretches: list[OddStretch], color: str, label: str
) -> list[Layer]:
    """With a dot at the largest departure, since a stretch may be a single point."""
    stretches = [stretch for stretch in stretches if channel in stretch.channels]
    columns, values = (
        drawn_points(curves.grid),
        joined_visits(curves) if curves.sparse else curves.values,
    )
    grid = curves.grid[columns]
    lines = [np.where(stretch.covers(grid), values[stretch.row, columns], np.nan) for stretch in stretches]
    peaked = [stretch for stretch in stretches if stretch.peak_channel == channel]
    heights = [values[stretch.row, np.searchsorted(curves.grid, stretch.peak)] for stretch in peaked]
    return [
        Bundle(grid, np.reshape(lines, (-1, len(grid))), color=color, width=3, label=label),
        Points([stretch.peak for stretch in peaked], heights, color=color, size=8),
    ]


def departure_figure(found: Outliers, row: int) -> Figure:
    """The curve less what its values outside the stretch predict, which shows even where the curves are crowded."""
    name = found.curves.naming.short_text(row)
    if not found.judged[row]:
        return Figure("departure", f"Curve {name}", message="This curve has no observed value.")
    stretch = found.odd_stretch(row)
    curves, channel = found.curves.channel(stretch.peak_channel), stretch.peak_channel
    seen = curves.observed[row] if curves.sparse else slice(None)
    grid, departures = curves.grid[seen], (curves.values[row] - stretch.expected[channel])[seen]
    inside, is_odd = stretch.covers(grid), found.flagged[row]
    color, label = (colors.ORANGE, "odd stretch") if is_odd else (colors.GREY, "least usual stretch")
    if curves.sparse:
        marks: list[Layer] = [
            Points(grid[~inside], departures[~inside], label="other visits"),
            Points(grid[inside], departures[inside], color=color, size=10, label=label),
        ]
    else:
        marks = [
            Band(
                grid[inside], np.zeros(inside.sum()), departures[inside], color=color, alpha=0.4, label=label
            ),
            Line(grid, departures, width=1.5),
            Points([stretch.peak], [stretch.departure], color=color, size=8),
        ]
    is_whole = inside.all() and len(stretch.channels) == len(found.curves.channels)
    return Figure(
        "departure",
        f"Curve {name}, minus {'the mean' if is_whole else 'what the rest of it predicts'}",
        [Rules([0], vertical=False, color=colors.GREY), *marks],
        t_axis(curves),
        Axis(valued("departure", curves.naming)),
        note=f"the stretch makes {stretch.share:.0%} of its squared distance",
    )
