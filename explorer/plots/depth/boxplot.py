"""Sun and Genton's functional boxplot, and how its fences compare with the p-values."""

import numpy as np

from explorer.plots import colors
from explorer.plots.common import curve_names, drawn_points, some_curves, t_axis
from explorer.plots.figures import Axis, Board, Figure
from explorer.plots.layers import Band, Bundle, Layer, Line, Rules
from explorer.plots.registry import plots_of
from explorer.plots.rkhs.outliers import (
    MOST_OUTLIERS_LISTED,
    P_VALUE_AXIS,
    level_rule,
    quantile_places,
    ranking_table,
    verdict_points,
)
from explorer.stats.checks import Array
from explorer.stats.depth.boxplot import USUAL_FACTOR, SunGentonBoxplot
from explorer.stats.rkhs.outlier_groups import FEWEST_CURVES
from explorer.stats.rkhs.outliers import Outliers
from explorer.stats.words import class_name, p_value

Panel = tuple[object, str]  # a class and a channel
MOST_PANELS, PANELS_IN_A_ROW = 12, 3
FARTHEST_DRAWN = 5
_OUTSIDE = colors.gradient("#ffffff", colors.AMBER)[24]


@plots_of(SunGentonBoxplot)
def board(parts: SunGentonBoxplot) -> Board:
    drawn = figures(parts, panels_around(parts, int(parts.ranking[0]), MOST_PANELS))
    return Board([drawn[start : start + PANELS_IN_A_ROW] for start in range(0, len(drawn), PANELS_IN_A_ROW)])


def panels_around(parts: SunGentonBoxplot, row: int, most: int) -> list[Panel]:
    """If not all fit: a run of classes that holds this row's, and first the channels in which it leaves the box."""
    curves = parts.curves
    place = next(at for at, box in enumerate(parts.boxes) if row in box.peers.rows)
    box, channels = parts.boxes[place], list(curves.channels)
    if len(channels) > most:
        channels = sorted(channels, key=lambda name: -box.reach(name, curves, np.array([row]))[0])[:most]
    size = most // len(channels)
    start = max(min(place - place % size, len(parts.boxes) - size), 0)
    return [(label, channel) for label in parts.labels[start : start + size] for channel in channels]


def panel_name(place: int) -> str:
    return f"boxplot-{place + 1}"


def figures(parts: SunGentonBoxplot, panels: list[Panel], row: int | None = None) -> list[Figure]:
    every = len(parts.boxes) * len(parts.curves.channels)
    note = f"{len(panels)} of {every} boxplots" * (len(panels) < every)
    return [_panel(parts, panel, panel_name(place), row, note) for place, panel in enumerate(panels)]


def _panel(parts: SunGentonBoxplot, panel: Panel, name: str, row: int | None, note: str) -> Figure:
    label, channel = panel
    curves, rows = parts.curves.channel(channel), parts.box(label).peers.rows
    columns = drawn_points(curves.grid)
    lines = {line: values[columns] for line, values in parts.lines(label, channel=channel).items()}
    grid, low, high = curves.grid[columns], lines["bottom of the box"], lines["top of the box"]
    whiskers, fences = (
        np.array([lines[f"lower {line}"], lines[f"upper {line}"]]) for line in ("whisker", "fence")
    )
    if parts.box(label).peers.small:
        fences, note = fences[:0], "too few for fences"
    outside = rows[parts.outside[rows]]
    layers: list[Layer] = [
        Band(grid, low, high, color=colors.SKY, alpha=0.55, label="central half"),
        some_curves(curves, outside[np.argsort(-parts.reach[outside])], color=colors.AMBER, label="outside"),
        Bundle(grid, whiskers, color=colors.BLUE, width=1.5, label="whiskers"),
        Bundle(grid, fences, color=colors.GREY, width=1.5, dash="dashed", label="fences"),
        Line(grid, lines["median curve"], width=2, label="median"),
    ]
    if row is not None:
        key = f"curve {curves.naming.short_text(row)}" * (row in rows)
        layers.append(some_curves(curves, rows[rows == row], color=colors.ORANGE, width=2.5, label=key))
    # The axis holds the usual fences, and stays still while they are moved.
    margin, values = USUAL_FACTOR * (high - low), curves.values[np.ix_(rows, columns)]
    bottom, top = min(values.min(), (low - margin).min()), max(values.max(), (high + margin).max())
    room = 0.04 * (top - bottom) or 1
    named = [class_name(label)] * (label is not None) + [channel] * bool(parts.curves.further_channels)
    return Figure(
        name,
        "Sun and Genton's boxplot" + f": {', '.join(named)}" * bool(named),
        layers,
        t_axis(curves),
        Axis(curves.value_name, (float(bottom - room), float(top + room))),
        note=note,
        gesture="pick",
    )


def farthest(parts: SunGentonBoxplot, found: Outliers, row: int, planted: Array | None) -> Figure:
    listed = parts.ranking[:MOST_OUTLIERS_LISTED]
    columns = {
        "Curve": curve_names(parts.curves, listed),
        "Reach": ["no fences" if np.isnan(reach) else f"{reach:.3g}" for reach in parts.reach[listed]],
        "Band depth": [f"{depth:.3f}" for depth in parts.depth[listed]],
        "p-value": [p_value(found.p_values[own]) if found.judged[own] else "" for own in listed],
    }
    tints = {"Reach": [_OUTSIDE * own for own in parts.outside[listed].tolist()]}
    return Figure(
        "farthest",
        "Farthest from the box first",
        table=ranking_table(columns, tints, listed, row, planted),
        note="reach: distance from the box, in box heights; tinted if outside",
        hint="click a row",
        gesture="pick",
    )


def places(parts: SunGentonBoxplot, found: Outliers) -> tuple[Array, Array]:
    return np.minimum(parts.reach, FARTHEST_DRAWN), quantile_places(found)[1]


def against_p_values(parts: SunGentonBoxplot, found: Outliers, row: int) -> Figure:
    title, (x, y) = "The fences against the p-values", places(parts, found)
    if not np.isfinite(x + y).any():
        return Figure(
            "two-rules",
            title,
            message=f"Fences take {FEWEST_CURVES} subjects or trials, and no set has so many.",
        )
    ticks = {float(at): "≥" * (at == FARTHEST_DRAWN) + str(at) for at in range(FARTHEST_DRAWN + 1)}
    return Figure(
        "two-rules",
        title,
        [
            *verdict_points(parts.curves, x, y, found.flagged, row),
            level_rule(found),
            Rules([parts.factor], color=colors.AMBER, label="fences", framed=False),
        ],
        Axis("reach, in heights of the box", (-0.15, FARTHEST_DRAWN + 0.15), ticks=ticks),
        P_VALUE_AXIS,
        note=f"ringed: curve {parts.curves.naming.short_text(row)}" * bool(np.isfinite(x[row] + y[row])),
        gesture="pick",
    )
