"""The components of an ANOVA model, what each adds, and views of the whole fit."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from explorer.plots.colors import HEAT, SPREAD
from explorer.plots.columns import data_points, ends_of, scale_label, value_axis
from explorer.plots.figures import Axis, Board, ColorBar, Figure, Table, or_message
from explorer.plots.layers import Interval, Line
from explorer.plots.limits import padded
from explorer.plots.registry import plots_of
from explorer.plots.regularisation.effects import (
    curve_figure,
    is_map,
    levels_figure,
    map_figure,
    plane_of,
    values_of,
)
from explorer.plots.regularisation.maps import RELIEF_AXES, SIGNED, TURN_HINT, relief
from explorer.plots.text import joined_notes
from explorer.stats.checks import Array
from explorer.stats.memo import remembered
from explorer.stats.regularisation.anova_effect import AnovaEffect
from explorer.stats.regularisation.anova_fit import AnovaFit
from explorer.stats.regularisation.fit_tables import Estimate, fitted_quantity, link_name
from explorer.stats.regularisation.terms import Term, term_name
from explorer.stats.words import listing, number

Truths = Mapping[str, Callable[[Array], Array]]  # main effects, by their variable
MOST_PANELS = 7


def _signed(values: Array, label: str, least: float = 0) -> ColorBar:
    reach = max(float(np.abs(values).max()), least) or 1
    return ColorBar(SIGNED, (-reach, reach), label)


def _trend_map(fit: AnovaFit, tuned: AnovaFit, along: str, place: str, name: str) -> Figure:
    trend, variable = fit.trend(along, over=place), fit.layout.margins[along].variable
    step = "log " * variable.log + along if variable.log or not variable.dates else "day"
    bar = _signed(_shown(tuned.trend(along, over=place)).mean, f"{link_name(fit)} per {step}")
    return map_figure(trend, trend.mean, name, f"The trend in {along}, by {place}", bar)


def _shown(effect: AnovaEffect) -> Estimate:
    """Without what a regional map leaves blank, which must not set its scale."""
    return remembered(effect, "shown", lambda: effect.tabulated()[1])


def _term_figure(fit: AnovaFit, tuned: AnovaFit, term: Term, limits: Interval, truths: Truths) -> Figure:
    name, title = "term-" + "-".join(term), term_name(term)
    if trend := fit.trend_of(term):
        return _trend_map(fit, tuned, *trend, name)
    effect, y = fit.effect(term), Axis("effect on " * (fit.event is None) + link_name(fit), limits)
    if len(effect.axes) == 1:
        figure, grid = curve_figure(effect, name, title, y), effect.axes[0]
        if term[0] not in truths:
            return figure
        truth = Line(grid, truths[term[0]](grid), width=1.5, dash="dashed", label="truth")
        return replace(figure, layers=[*figure.layers, truth])
    if not is_map(effect):
        return levels_figure(effect, name, title, y, False)
    bar = _signed(
        _shown(tuned.effect(term)).mean,
        y.label,
        (limits[1] - limits[0]) / 6,
    )
    return map_figure(effect, effect.mean, name, title, bar, whole=False)


def _common_limits(tuned: AnovaFit) -> Interval:
    """One scale for all the curves, so that their sizes can be compared."""
    singles = [tuned.effect(term) for term in tuned.terms if not term[1:]]
    curves = [each for each in singles if each.mean.ndim == 1]
    ends = [np.quantile(end, [0.03, 0.97]) for each in curves for end in (each.low, each.high)]
    return padded(ends_of(np.concatenate([[0], *ends, *(each.mean for each in curves)])), 0.1)


def gains_figure(fit: AnovaFit) -> Figure:
    rows = [
        [
            str(term),
            f"{df:.1f}",
            number(lam, 2) if lam else "none",
            f"{100 * gain:+,.{int(abs(gain) < 0.1) + (abs(gain) < 0.01)}f}%".replace("-", "−"),
        ]
        for term, df, lam, gain in zip(*fit.summary.values(), strict=True)
    ]
    note = f"“adds” is the rise in {fit.criterion} without it, at the best λ"
    return Figure("gains", "What each term adds", table=Table(["term", "df", "λ", "adds"], rows), note=note)


@plots_of(AnovaFit)
def terms_board(fit: AnovaFit, tuned: AnovaFit | None = None, truths: Truths | None = None) -> Board:
    tuned = tuned or fit
    limits = remembered(tuned, "limits", lambda: _common_limits(tuned))
    leading = sorted(fit.terms, key=tuned.gains.__getitem__, reverse=True)[:MOST_PANELS]
    figures = [
        or_message(
            "term-" + "-".join(term),
            term_name(term),
            partial(_term_figure, fit, tuned, term, limits, truths or {}),
        )
        for term in fit.terms
        if term in leading
    ]
    gains = gains_figure(fit)
    undrawn = f"only the {MOST_PANELS} that add most are drawn" * (len(fit.terms) > MOST_PANELS)
    figures.append(replace(gains, note=joined_notes(gains.note, undrawn)))
    half = (len(figures) + 1) // 2
    return Board([figures[:half], figures[half:]])


def _sd_map(effect: AnovaEffect, steady: AnovaEffect, name: str, of: str) -> Figure:
    bar = ColorBar(SPREAD, (0, float(_shown(steady).sd.max()) or 1), "posterior sd")
    return map_figure(effect, effect.sd, name, f"The {of}'s uncertainty", bar)


@plots_of(AnovaEffect)
def effect_board(effect: AnovaEffect) -> Board:
    title, quantity = listing([each.name for each in effect.variables]), effect.quantity
    if is_map(effect):
        bar = ColorBar(HEAT, ends_of(_shown(effect).mean), scale_label(quantity))
        return Board(
            [
                [
                    map_figure(effect, effect.mean, "effect", title, bar),
                    _sd_map(effect, effect, "sd", "estimate"),
                ]
            ]
        )
    y = value_axis(quantity, np.r_[effect.low, effect.high])
    if len(effect.axes) == 2:
        return Board([[levels_figure(effect, "effect", title, y, False)]])
    return Board([[curve_figure(effect, "effect", title, y)]])


def whole_board(
    fit: AnovaFit, tuned: AnovaFit, names: Sequence[str], view: Callable[[], tuple[float, float]]
) -> Board:
    """The fit over one place, or over one or two other variables. Only a relief asks for the `view`."""
    on_map = fit.layout.margins[names[0]].variable.kind == "place"
    effect, steady = (each.section(*names, average=on_map) for each in (fit, tuned))
    data = fit.data
    what = data.response if fit.event is None else fitted_quantity(fit)
    others = [name for name in fit.layout.margins if name not in names]
    note = ("averaged over {}" if on_map else "{} at the median").format(", ".join(others)) * bool(others)
    if not is_map(effect):
        y = value_axis(what, data.y)
        if len(names) == 2:
            figure = levels_figure(effect, "whole", f"The whole fit, by {listing(names)}", y, True)
        else:
            figure = curve_figure(effect, "whole", "The whole fit", y)
            points = data_points(values_of(effect, effect.variables[0])[:, 0], data.y[data.used])
            figure = replace(figure, layers=[points, *figure.layers[1:]])
        return Board([[replace(figure, note=joined_notes(figure.note, note), width=2), gains_figure(fit)]])
    bar = ColorBar(HEAT, ends_of(_shown(steady).mean), scale_label(what))
    title = f"The mean, by {names[0]}" if on_map else "From above, with the data"
    flat = map_figure(effect, effect.mean, "whole", title, bar)
    flat, spread = (
        replace(flat, note=joined_notes(note, flat.note)),
        _sd_map(effect, steady, "whole-sd", "fit"),
    )
    if trend := next(
        (found for term in fit.terms if names[0] in term and (found := fit.trend_of(term))), None
    ):
        slopes, usual = (each.trend(trend[0], over=trend[1]) for each in (fit, tuned))
        return Board(
            [
                [flat, _trend_map(fit, tuned, *trend, "trend")],
                [spread, _sd_map(slopes, usual, "trend-sd", "trend")],
            ]
        )
    if effect.region is not None:  # a relief could leave nothing blank
        return Board([[flat, spread], [gains_figure(fit)]], (2, 1))
    (east, north), variables = plane_of(effect)
    layers = relief(east, north, effect.mean, variables, bar.limits, view(), HEAT)
    solid = Figure(
        "solid", f"The fitted {bar.label}", layers, *RELIEF_AXES, note=note, gesture="turn", hint=TURN_HINT
    )
    return Board([[solid, flat], [gains_figure(fit), spread]], (4, 3))
