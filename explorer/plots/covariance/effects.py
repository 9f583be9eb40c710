"""Figures for effect curves and their simultaneous bands. While the bootstrap runs, there is a model and no fit."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from explorer.plots import colors
from explorer.plots.common import curve_layers, t_axis
from explorer.plots.covariance.pieces import SHADING, shaded
from explorer.plots.figures import Axis, Board, Figure, Table
from explorer.plots.layers import Band, Bundle, Interval, Layer, Line, Rules, Text
from explorer.plots.limits import padded
from explorer.plots.registry import plots_of
from explorer.stats.checks import Array
from explorer.stats.effects.inference import Effects
from explorer.stats.effects.model import LinearModel
from explorer.stats.effects.terms import Contrast, Term
from explorer.stats.headers import level_text
from explorer.stats.naming import with_unit
from explorer.stats.words import number, p_value_text

PANELS = 3
SIZE_WIDTH = 0.065  # of the whole row, for a written number
WIDEST_LEVEL = 0.99  # the axes make room for this band, so that they hold still while the level moves
MOST_USUAL_WIDTHS = 1.5
ZERO = Rules([0], vertical=False, color=colors.GREY, dash="solid", width=1)
COMPARISONS = "comparisons"


@dataclass(frozen=True)
class Truths:
    """A simulation's effects by the sorted names of a term's columns: as they are, and at the end of their slider."""

    current: Mapping[tuple[str, ...], Array]
    largest: Mapping[tuple[str, ...], Array]

    def of(self, term: Term, points: int) -> tuple[Array, Array]:
        names, none = tuple(sorted(term.names)), np.zeros(points)
        return self.current.get(names, none), self.largest.get(names, none)


@plots_of(Effects)
def effects_board(fit: Effects) -> Board:
    return board(fit.model, fit, 0.95, fit.model.leading_contrast, None)


def board(
    model: LinearModel, fit: Effects | None, level: float, chosen: Contrast, truths: Truths | None
) -> Board:
    above = [
        effect_figure(name, model, fit, level, contrast, truths)
        for name, contrast in panels(model, chosen).items()
    ]
    below = [fitted_figure(model, chosen.term), p_value_figure(model, fit, level)]
    if len(model.contrasts) > 1:
        below.append(comparisons_figure(model, fit, chosen))
    return Board([above, below])


def panels(model: LinearModel, chosen: Contrast) -> dict[str, Contrast]:
    """The chosen comparison among its neighbours, by the names of their figures."""
    every = list(model.contrasts.values())
    start = max(min(list(model.contrasts).index(chosen.name) // PANELS * PANELS, len(every) - PANELS), 0)
    return {f"effect-{at}": contrast for at, contrast in enumerate(every[start : start + PANELS], 1)}


def band_layer(fit: Effects | None, name: str, level: float, color: str, label: str = "") -> Band:
    """Without a fit it is empty, so that the figure keeps its layers."""
    if fit is None:
        return Band([], [], [], color=color, alpha=0.22, label=label)
    return Band(fit.curves.grid, *fit.band(name, level), color=color, alpha=0.22, label=label)


def steady_limits(fit: Effects, names: list[str]) -> Interval:
    """Where few subjects were seen a band is vast, and may run off the plot."""
    low, high = np.array([fit.band(name, WIDEST_LEVEL) for name in names]).swapaxes(0, 1)
    middle, reach = (
        np.array([fit.estimates[name] for name in names]),
        MOST_USUAL_WIDTHS * np.nanmedian(high - low),
    )
    reach += np.nanmax(np.abs(middle))
    return padded(np.append(np.clip([low, high], middle - reach, middle + reach), 0), 0.1)


def effect_figure(
    name: str,
    model: LinearModel,
    fit: Effects | None,
    level: float,
    contrast: Contrast,
    truths: Truths | None,
) -> Figure:
    curves, values = model.curves, model.estimates[contrast.name].values
    layers: list[Layer] = [
        ZERO,
        band_layer(fit, contrast.name, level, colors.PURPLE, f"{level_text(level)} band"),
        Line(curves.grid, values, color=colors.PURPLE, width=3),
    ]
    limits = None if fit is None else steady_limits(fit, [contrast.name])
    if truths is not None:
        truth, largest = truths.of(model.term(contrast.term), curves.m)
        layers.append(Line(curves.grid, truth, width=1.5, dash="dashed", label="truth"))
        if fit is not None:
            low, high = fit.band(contrast.name, WIDEST_LEVEL)
            limits = padded(np.r_[low - truth, high - truth + largest, 0], 0.1)
    marked, sizes = np.zeros(curves.m, bool), Text([], [], (), framed=False)
    if fit is not None and limits is not None:
        marked, sizes = fit.marked(contrast.name, level), _sizes(fit, contrast.name, level, limits)
    quantity = "difference" if all(step.to for step in contrast.steps) else "change per unit"
    figure = Figure(
        name,
        contrast.title,
        [*layers, sizes],
        y=Axis(with_unit(quantity, curves.value_name), limits),
        note=SHADING,
        gesture="pick" if len(model.contrasts) > 1 else None,
    )
    return shaded(curves, marked, figure)


def _sizes(fit: Effects, name: str, level: float, limits: Interval) -> Text:
    """Each stretch's largest effect, written just outside the band, unless a larger one is in the way."""
    grid, values, (low, high) = fit.curves.grid, fit.estimates[name], fit.band(name, level)
    width = SIZE_WIDTH * min(len(fit.model.contrasts), PANELS) * np.ptp(grid)
    written: list[int] = []
    for peak in sorted((own.peak for own in fit.stretches(name, level)), key=lambda at: -abs(values[at])):
        if not any(abs(grid[peak] - grid[at]) < width and values[peak] * values[at] > 0 for at in written):
            written.append(peak)
    peaks, height = np.array(written, int), limits[1] - limits[0]
    outside = np.where(values[peaks] > 0, high[peaks] + 0.05 * height, low[peaks] - 0.05 * height)
    return Text(
        grid[peaks].clip(grid[0] + width / 2, grid[-1] - width / 2),
        outside.clip(limits[0] + 0.04 * height, limits[1] - 0.04 * height),
        [number(size) for size in values[peaks]],
        framed=False,
    )


def fitted_figure(model: LinearModel, term: str) -> Figure:
    curves, means = model.curves, model.fitted_means(term)
    layers = curve_layers(curves, color=colors.FAINT, alpha=0.6)
    if len(means) > len(colors.CLASSES):
        layers.append(
            Bundle(curves.grid, np.array([*means.values()]), names=list(means), color=colors.BLUE, width=2)
        )
    else:
        layers += [
            Line(curves.grid, mean, color=color, label=setting)
            for (setting, mean), color in zip(means.items(), colors.CLASSES, strict=False)
        ]
    title = f"Fitted means by {model.term(term).title}"
    return Figure("fitted", title, layers, t_axis(curves), Axis(curves.value_name))


def p_value_figure(model: LinearModel, fit: Effects | None, level: float) -> Figure:
    grid, floor = model.curves.grid, 0.001 if fit is None else 1 / (fit.draws + 1)
    palette = colors.class_colors([term.name for term in model.terms])
    layers: list[Layer] = [
        Line(
            [] if fit is None else grid,
            [] if fit is None else fit.p_values[term.name],
            color=palette[term.name],
            label=term.title,
        )
        for term in model.terms
    ]
    layers.append(Rules([1 - level], vertical=False, label="level"))
    y = Axis("adjusted p-value", (floor / 1.5, 1.5), log=True)
    return Figure("p-values", "Each term's p-value at every point", layers, t_axis(model.curves), y)


def comparisons_figure(model: LinearModel, fit: Effects | None, chosen: Contrast) -> Figure:
    rows = [
        [contrast.title, "…" if fit is None else p_value_text(fit.p_values[name].min(), fit.draws)]
        for name, contrast in model.contrasts.items()
    ]
    table = Table(["comparison", "adjusted"], rows, list(model.contrasts).index(chosen.name))
    return Figure(COMPARISONS, "Every comparison", table=table, gesture="pick", hint="click one to follow it")
