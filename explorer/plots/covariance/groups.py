"""Figures for tests of equal group means."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from explorer.plots import colors
from explorer.plots.common import Colors, class_keys, class_layers
from explorer.plots.covariance.effects import ZERO, band_layer, steady_limits
from explorer.plots.covariance.pieces import SHADING, class_shades, shaded
from explorer.plots.figures import Axis, Board, Figure
from explorer.plots.layers import Bars, Bundle, Interval, Layer, Line, Points, Rules
from explorer.plots.limits import padded
from explorer.plots.registry import plots_of
from explorer.stats.checks import Array
from explorer.stats.classes import subsample
from explorer.stats.covariance.false_alarms import LEVELS, FalseAlarms
from explorer.stats.covariance.mean_distance import MeanTest
from explorer.stats.covariance.permutation import PointwiseTest
from explorer.stats.effects.inference import Effects
from explorer.stats.headers import class_texts, level_text
from explorer.stats.naming import with_unit
from explorer.stats.words import class_name, p_value_text

# Simulated curves move with the headline slider, and a denser tangle is slow to paint.
MOST_VERTICES, FEWEST_CURVES = 6000, 30
# One for each pair of up to three groups, and none of those groups' own.
PAIR_COLORS = colors.PURPLE, colors.SKY, colors.CLASSES[6]
CORRECTIONS = {
    "westfall_young": ("Westfall–Young", colors.PURPLE),
    "bonferroni": ("Bonferroni", colors.GREEN),
    "unadjusted": ("unadjusted", colors.GREY),
}


@dataclass(frozen=True, eq=False)
class Simulation:
    """The true mean of each group, and limits that hold for any size of the difference."""

    means: Array
    curve_limits: Interval
    mean_limits: Interval
    difference_limits: Interval


def simulation(means: Array, noise: Array, largest_means: Array) -> Simulation:
    """`largest_means` are those at the far end of the slider."""
    spread = np.abs(largest_means - largest_means.mean(axis=0)).max()
    reach = float(spread + 2.5 * noise.std() * np.sqrt((len(means) - 1) / len(noise)))
    extremes = np.r_[noise.min(), noise.max(axis=0) + largest_means.max(axis=0)]
    band = 5 * float(noise.std(axis=0).max() * np.sqrt(2 * len(means) / len(noise)))
    return Simulation(
        means, padded(extremes, 0.02), (-reach, reach), (-band, largest_means.max() + 0.7 * band)
    )


@plots_of(PointwiseTest)
def pointwise_board(test: PointwiseTest) -> Board:
    above, below = board(
        test, test.differences, None, 0.05, colors.class_colors(test.curves.classes), None
    ).rows
    return Board([above, below[:1]])


def board(
    test: PointwiseTest,
    bands: Effects | None,
    overall: MeanTest | None,
    level: float,
    palette: Colors,
    truth: Simulation | None,
) -> Board:
    above = [curves_figure(test, level, palette, truth), differences_figure(test, bands, level, truth)]
    if len(test.sizes) > len(PAIR_COLORS):
        above.insert(1, deviations_figure(test, level, palette, truth))
    return Board([above, [p_value_figure(test, level), distance_figure(overall)]])


def curves_figure(test: PointwiseTest, level: float, palette: Colors, truth: Simulation | None) -> Figure:
    curves, most = test.curves, max(MOST_VERTICES // test.curves.m, FEWEST_CURVES)
    drawn = subsample(curves, n=most) if truth and curves.n > 1.25 * most else curves
    figure = Figure(
        "curves",
        "The groups, shaded where they differ",
        class_layers(drawn, palette, alpha=0.5),
        y=Axis(curves.value_name, truth.curve_limits if truth else None),
        width=3,
        note=f"{most} of {curves.n:,} curves drawn" * (drawn is not curves),
    )
    return shaded(curves, test.p_values <= level, figure)


def differences_figure(
    test: PointwiseTest, bands: Effects | None, level: float, truth: Simulation | None
) -> Figure:
    """Of more than three groups, only the two that are furthest apart, at a marked point if there is one."""
    curves, means = test.curves, test.compared_means
    pairs, groups = list(combinations(range(len(means)), 2)), class_texts(curves.naming, curves.classes)
    names = dict(zip(pairs, [""] * len(pairs) if bands is None else bands.estimates, strict=True))
    drawn = pairs
    if len(pairs) > len(PAIR_COLORS):
        marked = test.p_values <= level
        furthest = test.furthest_apart(int(np.where(marked | ~marked.any(), test.widest_gaps, 0).argmax()))
        drawn = [pair for pair in pairs if set(pair) == set(furthest)] or pairs[:1]
    layers: list[Layer] = [ZERO]
    for (base, to), color in zip(drawn, PAIR_COLORS, strict=False):
        layers += [
            band_layer(bands, names[base, to], 1 - level, color),
            Line(
                curves.grid,
                means[to] - means[base],
                color=color,
                width=3,
                label=f"{groups[to]} − {groups[base]}",
            ),
        ]
    limits = None if bands is None else steady_limits(bands, [names[pair] for pair in drawn])
    if truth:
        expected = np.array([truth.means[to] - truth.means[base] for base, to in drawn])
        layers.append(Bundle(curves.grid, expected, width=1.5, dash="dashed", label="truth"))
        limits = truth.difference_limits
    title = "Differences" if len(drawn) > 1 else "Difference"
    title += f", with {level_text(1 - level)} band{'s' * (len(drawn) > 1)}" * (bands is not None)
    note = f"largest of {len(pairs)} pairs" if drawn is not pairs else ""
    y = Axis(with_unit("difference", curves.value_name), limits)
    return shaded(curves, test.p_values <= level, Figure("means", title, layers, y=y, width=2, note=note))


def deviations_figure(test: PointwiseTest, level: float, palette: Colors, truth: Simulation | None) -> Figure:
    curves = test.curves
    tints, names = zip(*((palette[label], class_name(label)) for label in curves.classes), strict=True)
    weights = test.sizes[:, None] * ~np.isnan(test.means)  # a group may have no value at some t
    apart = test.means - np.nansum(weights * test.means, axis=0) / weights.sum(axis=0).clip(1)
    layers: list[Layer] = [
        ZERO,
        Bundle(curves.grid, apart, class_shades(tints), colors.CLASSES, width=3, names=names),
        *class_keys(curves.classes, tints),
    ]
    if truth:
        expected = truth.means - np.average(truth.means, 0, test.sizes)
        layers.append(Bundle(curves.grid, expected, width=1.5, dash="dashed", label="truth"))
    y = Axis(with_unit("difference", curves.value_name), truth.mean_limits if truth else None)
    figure = Figure("deviations", "Means less the overall mean", layers, y=y, width=2)
    return shaded(curves, test.p_values <= level, figure)


def p_value_figure(test: PointwiseTest, level: float) -> Figure:
    grid, floor = test.curves.grid, 1 / (len(test.maxima) + 1)
    found = {"unadjusted": test.unadjusted, "bonferroni": test.bonferroni, "westfall_young": test.p_values}
    lines = [
        Line(
            grid,
            np.where(test.tested, p_values.clip(floor), np.nan),
            width=width,
            label=CORRECTIONS[name][0],
            color=CORRECTIONS[name][1],
        )
        for (name, p_values), width in zip(found.items(), (2, 2, 3.5), strict=True)
    ]
    layers = [*lines, Rules([level], vertical=False, label=f"level {level:g}")]
    y = Axis("p-value", (min(floor, level) / 1.5, 1.5), log=True)
    note = f"{SHADING}; drawn down to {floor:.2g}" + "; gaps: not tested" * (not test.tested.all())
    figure = Figure("p-values", "A p-value at every point", layers, y=y, width=3, note=note)
    return shaded(test.curves, test.p_values <= level, figure)


@plots_of(MeanTest)
def distance_board(test: MeanTest) -> Board:
    return Board([[distance_figure(test)]])


def distance_figure(test: MeanTest | None) -> Figure:
    """Without a test, its empty frame: the page keeps its layout while the labels are shuffled."""
    x, y = Axis("Mahalanobis distance between means"), Axis("shuffles", (0, 1.1), hidden=True)
    if test is None:
        return Figure("distance", "Whole curves: shuffling…", [Rules([])], x, y, 2)
    edges = np.linspace(0, 1.05 * test.permuted.max() or 1, 36)
    heights = np.histogram(test.permuted, edges)[0]
    layers = [
        Bars(edges, heights / heights.max(), color=colors.GREY, label="labels shuffled"),
        Rules([test.distance], color=colors.PURPLE, width=3, dash="solid", label="observed"),
    ]
    x = replace(x, limits=(0, 1.02 * test.ceiling))
    return Figure(
        "distance", f"Whole curves: {p_value_text(test.p_value, len(test.permuted))}", layers, x, y, 2
    )


@plots_of(FalseAlarms)
def alarms_board(alarms: FalseAlarms, level: float = 0.05) -> Board:
    rates, samples = alarms.rates(level), len(alarms.smallest)
    by_size: list[Layer] = [Rules([level], vertical=False, label=f"level {level_text(level)}")]
    by_level: list[Layer] = [Line([0, 0.25], [0, 0.25], width=1.5, dash="dashed", label="as promised")]
    intervals, shares = alarms.intervals(level), alarms.rates_by_level()
    for name, (label, color) in CORRECTIONS.items():
        by_size += [
            Line(alarms.sizes, rates[name], color=color, label=label),
            Points(alarms.sizes, rates[name], color=color, size=10),
            Bundle(
                np.c_[alarms.sizes, alarms.sizes],
                np.column_stack(intervals[name]),
                color=color,
            ),
        ]
        by_level.append(Line(LEVELS, shares[name], color=color, label=label))
    by_level.append(Rules([level], color=colors.GREY, dash="dotted"))
    y = Axis("samples with a false alarm", (-0.02, 1.02), percent=True)
    sizes, promised = Axis("grid size m", log=True, whole=True), Axis("level", (0, 0.255), percent=True)
    figures = [
        Figure("alarms", f"No true difference: {samples:,} samples", by_size, sizes, y),
        Figure("levels", f"At every level, for m = {alarms.sizes[-1]}", by_level, promised, y),
    ]
    return Board([figures])
