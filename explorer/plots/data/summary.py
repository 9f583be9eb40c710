"""Figures of a sample: its curves, its means and bands by class, and its covariance."""

import numpy as np

from explorer.plots import colors
from explorer.plots.common import crowd_layers, drawn_points, s_axis, t_axis
from explorer.plots.figures import Axis, Board, ColorBar, Figure, KeptRange
from explorer.plots.layers import Band, Bundle, Layer, Line
from explorer.plots.registry import plots_of
from explorer.plots.surfaces import heat_map
from explorer.stats.curves import Curves
from explorer.stats.grids import spread_indices
from explorer.stats.naming import with_unit
from explorer.stats.preparation.summary import CurveSummary
from explorer.stats.words import class_name

FEW_CURVES = 50
MOST_GREY_MEANS = 100
SIGNED = colors.gradient(colors.BLUE, colors.SKY, "#f7f7f7", colors.AMBER, colors.ORANGE)


@plots_of(CurveSummary)
def board(summary: CurveSummary) -> Board:
    return Board([[curves_figure(summary.curves)], [means_figure(summary), surface_figure(summary)]])


def curves_figure(
    curves: Curves, title: str = "Curves", *, hint: str = "", crop: KeptRange | None = None
) -> Figure:
    layers = crowd_layers(curves, alpha=0.75 if curves.n <= FEW_CURVES else 0.4)
    axes = t_axis(curves), Axis(curves.value_name)
    return Figure("curves", title, layers, *axes, gesture="pick" if hint else None, crop=crop, hint=hint)


def means_figure(summary: CurveSummary, *, confidence: bool = False) -> Figure:
    """Classes that have no colour of their own are grey lines without a band."""
    curves = summary.curves
    title = "Means with 95% intervals" if confidence else "Means ± 1 sd"
    if np.isnan(summary.means).all():
        return Figure("means", title, message="No class has enough observed values for a mean.")
    columns, classes = drawn_points(curves.grid), curves.classes or (None,)
    grid, palette = curves.grid[columns], colors.class_colors(classes)
    coloured = len(classes) if len(classes) <= len(colors.CLASSES) else len(colors.CLASSES) - 1
    widths = (summary.margins() if confidence else summary.sd)[:coloured]
    bands: list[Layer] = []
    lines: list[Layer] = []
    for row, label in enumerate(classes[:coloured]):
        mean, width = summary.means[row, columns], widths[row, columns]
        name = f"{'all' if label is None else class_name(label)} ({summary.sizes[row]:,})"
        if not (known := ~np.isnan(summary.means[row])).any():
            continue
        # A band can have no holes, so where there is no interval it closes to a line.
        middle, reach = np.interp(grid, curves.grid[known], summary.means[row, known]), np.nan_to_num(width)
        bands.append(Band(grid, middle - reach, middle + reach, color=palette[label], alpha=0.18))
        lines.append(Line(grid, mean, color=palette[label], label=name))
    notes = ["none where a class has one subject"] * bool(np.isnan(widths).any())
    if others := len(classes) - coloured:
        rows = coloured + spread_indices(others, MOST_GREY_MEANS)
        names, key = [class_name(classes[row]) for row in rows], f"the other {others:,} classes"
        key += f"; {len(rows)} drawn" * (len(rows) < others)
        means = summary.means[np.ix_(rows, columns)]
        bands.insert(0, Bundle(grid, means, color=colors.OTHER_CLASSES, alpha=0.6, names=names))
        lines.append(Bundle(grid[:2], np.empty((0, 2)), color=colors.OTHER_CLASSES, label=key))
        notes.insert(0, f"bands for {coloured} of {len(classes):,} classes")
    axes = t_axis(curves), Axis(curves.value_name)
    return Figure("means", title, bands + lines, *axes, note="; ".join(notes))


def surface_figure(summary: CurveSummary, *, correlation: bool = False) -> Figure:
    title, curves = "Correlation" if correlation else "Covariance K(s, t)", summary.curves
    surface = summary.correlation if correlation else summary.covariance
    if not (top := float(np.abs(surface).max())):
        return Figure("surface", title, message="This takes at least two curves that differ.")
    lowest = float(np.clip(surface.min(), 0, 0.99 * top))
    limits, palette = ((-top, top), SIGNED) if surface.min() < -0.05 * top else ((lowest, top), colors.HEAT)
    return Figure(
        "surface",
        title,
        [heat_map(surface, summary.surface_grid, limits, palette)],
        t_axis(curves),
        s_axis(curves),
        color_bar=ColorBar(palette, limits, "" if correlation else with_unit("K", curves.value_name, 2)),
    )
