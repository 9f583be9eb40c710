"""A first look: a small figure for each check, under its sentence."""

from collections.abc import Callable
from dataclasses import replace
from functools import singledispatch

import numpy as np

from explorer.plots import colors
from explorer.plots.alignment.warps import drawn_line
from explorer.plots.clusters.members import scores_figure
from explorer.plots.colouring import Colouring
from explorer.plots.common import curve_layers, t_axis
from explorer.plots.covariance.groups import differences_figure
from explorer.plots.data.components import mode
from explorer.plots.figures import PENDING, Axis, Board, Figure, Link
from explorer.plots.layers import Band, Bundle, Layer
from explorer.plots.prediction.regression import against_measured
from explorer.plots.registry import plots_of
from explorer.stats.checks import Array
from explorer.stats.curves import Curves
from explorer.stats.grids import spread_indices
from explorer.stats.memo import remembered
from explorer.stats.overview.check import Check
from explorer.stats.overview.descriptions import Contents, Variation
from explorer.stats.overview.first_look import FirstLook
from explorer.stats.overview.groups import GroupDifferences
from explorer.stats.overview.hints import ClusterHint, TimingHint
from explorer.stats.overview.odd_curves import OddCurves
from explorer.stats.overview.prediction import PredictedClasses, PredictedNumbers
from explorer.stats.overview.replicates import ReplicateHint
from explorer.stats.visits import predicted_paths
from explorer.stats.words import class_name

MOST_CURVES, MOST_POINTS = 80, 150  # the figures are small
MOST_EXTREME, MOST_MARKED = 8, 20
MOST_IN_LEGEND, MOST_NAMED_BARS = 4, 6
FEWEST_IN_ROW = 3


@plots_of(FirstLook)
def board(
    look: FirstLook, link_of: Callable[[Check], Link | None] = lambda check: None, every_hint: bool = False
) -> Board:
    """A check that is still to come keeps its place, and a hint shows only if it has found something."""
    shown = [
        check for check in look.checks.values() if every_hint or look.found[check.topic] or not check.is_hint
    ]
    figures = [replace(_card(check, look.level), link=link_of(check)) for check in shown]
    figures += [
        Figure(kind.topic, kind.title, message=PENDING)
        for kind in look.waiting
        if every_hint or not kind.is_hint
    ]
    across = len(figures) if len(figures) <= FEWEST_IN_ROW else len(figures) // 2
    return Board([row for row in (figures[:across], figures[across:]) if row])


def _card(check: Check, level: float) -> Figure:
    figure = _figure(check, level)
    crowded = sum(bool(layer.label) for layer in figure.layers) > MOST_IN_LEGEND
    layers = [replace(layer, label="") for layer in figure.layers] if crowded else figure.layers
    return Figure(
        check.topic,
        check.title,
        layers,
        figure.x,
        figure.y,
        note=figure.note * isinstance(check, Contents),
        sentence=check.sentence(level),
        stands_out=bool(check.findings(level)),
    )


def _some(curves: Curves) -> Curves:
    """Of the first channel: the most extreme curves, and others at random, since a file may be sorted in any rhythm."""

    def chosen() -> Curves:
        values = curves.values
        departures = np.abs(values - np.median(values, axis=0)) / (values.std(axis=0) + np.finfo(float).tiny)
        priority = np.random.default_rng(0).random(curves.n)
        priority[np.argsort(-departures.max(axis=1))[:MOST_EXTREME]] = -1
        rows = np.sort(np.argsort(priority)[:MOST_CURVES])
        return curves.channel(curves.channels[0]).select(rows, spread_indices(curves.m, MOST_POINTS))

    return remembered(curves, "drawn in a first look", chosen)


def _on_curves(curves: Curves, layers: list[Layer]) -> Figure:
    return Figure("", "", layers, t_axis(curves), Axis(curves.value_name))


def _crowd(curves: Curves) -> Bundle:
    some = _some(predicted_paths(curves) if curves.sparse else curves)
    return Bundle(some.grid, some.values, color=colors.GREY, alpha=0.3)


def _marked(curves: Curves, rows: Array, color: str, label: str = "") -> Bundle:
    paths, columns = (
        predicted_paths(curves) if curves.sparse else curves,
        spread_indices(curves.m, MOST_POINTS),
    )
    values = paths.values[np.ix_(rows[:MOST_MARKED], columns)]
    return Bundle(curves.grid[columns], values, color=color, width=1.8, label=label)


@singledispatch
def _figure(check: Check, level: float) -> Figure:
    raise TypeError(f"No figure for {type(check).__name__}")


@_figure.register
def _contents(check: Contents, level: float) -> Figure:
    some = _some(check.curves)
    colouring = Colouring.of_labels(some.labels, some.n)
    layers = curve_layers(some, colouring.shade, palette=colouring.palette, alpha=0.45)
    note = f"{some.n} drawn" * (some.n < check.curves.n)
    return replace(_on_curves(some, [*layers, *colouring.keys]), note=note)


@_figure.register
def _variation(check: Variation, level: float) -> Figure:
    figure = mode(check.components, check.components.expansions[check.leading_channel], 0, "")
    labels = "mean", "with more of it", "with less"
    return replace(
        figure, layers=[replace(layer, label=own) for layer, own in zip(figure.layers, labels, strict=True)]
    )


@_figure.register
def _odd_curves(check: OddCurves, level: float) -> Figure:
    search = check.at(level)
    rows = search.ranking[: max(search.flagged.sum(), 1)]
    curves = search.curves.channel(search.odd_stretch(int(rows[0])).peak_channel)
    color, label = (colors.ORANGE, "odd") if search.flagged.any() else (colors.INK, "the farthest")
    return _on_curves(curves, [_crowd(curves), _marked(curves, rows, color, label)])


@_figure.register
def _groups(check: GroupDifferences, level: float) -> Figure:
    test = check.shown(level).clearest
    # Nothing is shaded unless the first look as a whole counts the difference.
    return differences_figure(test, None, level * bool(check.differing(level)), None)


@_figure.register
def _numbers(check: PredictedNumbers, level: float) -> Figure:
    return against_measured(check.shown, linked=False)


@_figure.register
def _classes(check: PredictedClasses, level: float) -> Figure:
    counts, classes = check.classifier.confusion, check.classifier.curves.classes
    recognised, tints = counts.diagonal() / counts.sum(axis=1), colors.class_colors(classes)
    # The bars lie flat, since names side by side would run into each other.
    bars: list[Layer] = [
        Band([0, share], [-place - 0.35] * 2, [-place + 0.35] * 2, color=tints[label])
        for place, (label, share) in enumerate(zip(classes, recognised, strict=True))
    ]
    named = classes if len(classes) <= MOST_NAMED_BARS else ()
    names: dict[float, str] = {-place: class_name(label) for place, label in enumerate(named)}
    y = Axis("" if names else check.name, (0.4 - len(classes), 0.6), ticks=names)
    return Figure("", "", bars, Axis("recognised", (0, 1.03), percent=True), y)


@_figure.register
def _replicates(check: ReplicateHint, level: float) -> Figure:
    curves, tints = check.curves, (colors.ORANGE, colors.BLUE, colors.GREEN)
    sets = [
        _marked(curves, rows, tint, "a colour for each set" * (tint == tints[0]))
        for rows, tint in zip(check.sets, tints, strict=False)
    ]
    return _on_curves(curves, [_crowd(curves), *sets])


@_figure.register
def _timing(check: TimingHint, level: float) -> Figure:
    fit = check.alignment
    raw, aligned = (curves.channel(fit.leading_channel) for curves in (fit.curves, fit.aligned))
    means = [
        drawn_line(raw.grid, raw.values.mean(axis=0), label="mean"),
        drawn_line(raw.grid, aligned.values.mean(axis=0), color=colors.GREEN, label="mean if aligned"),
    ]
    return _on_curves(raw, [_crowd(raw), *means])


@_figure.register
def _clusters(check: ClusterHint, level: float) -> Figure:
    figure = scores_figure(check.clusters, None)
    return replace(figure, layers=[replace(layer, label="") for layer in figure.layers])
