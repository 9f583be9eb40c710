"""Figures for common principal components."""

import numpy as np

from explorer.plots import colors
from explorer.plots.common import Colors, class_keys, drawn_rows, histogram_density, normal_density, t_axis
from explorer.plots.covariance.pieces import class_shades
from explorer.plots.figures import Axis, Board, Figure, Table, or_message
from explorer.plots.layers import Band, Bars, Bundle, Layer, Line, Points, Rules
from explorer.plots.registry import plots_of
from explorer.plots.text import rich
from explorer.stats.checks import Array
from explorer.stats.covariance.common_axes import DirectionVariances
from explorer.stats.covariance.common_components import CommonComponents
from explorer.stats.covariance.efficiency import CommonPcaEfficiency
from explorer.stats.covariance.ladder import MODELS, FluryLadder
from explorer.stats.words import class_name, number, p_value

MOST_DRAWN, MOST_WITH_LEGENDS = 6, 3
SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
FIRST_COUNTED = 10  # a variance from fewer samples would set the scale
PROPOSALS = {"pooled": ("Proposal 1", "σ²", colors.PURPLE), "efficient": ("Proposal 2", "θ²", colors.GREEN)}


@plots_of(CommonComponents)
def board(fit: CommonComponents, palette: Colors | None = None, extremes: Array | None = None) -> Board:
    """`extremes` are rows of eigenvalues that the axes should have room for, so as to hold still."""
    named = palette or colors.class_colors(fit.curves.classes)
    tints = tuple(named[label] for label in fit.curves.classes)
    above = [component_figure(fit, j, tints) for j in range(min(len(fit.components), MOST_DRAWN))]
    below = [
        eigenvalue_figure(fit, tints, extremes),
        or_message("ladder", "The ladder", lambda: ladder_figure(fit.ladder)),
    ]
    return Board([above, [*([scores_figure(fit, tints, extremes)] if len(above) > 1 else []), *below]])


def component_figure(fit: CommonComponents, j: int, tints: colors.Palette) -> Figure:
    grid, (low, high) = fit.curves.grid, fit.bands()[:, j]
    names = [class_name(label) for label in fit.curves.classes]
    layers = [
        Band(grid, low, high, color=colors.GREY, alpha=0.35, label="95% band"),
        Bundle(grid, fit.own_components[:, j], class_shades(tints), colors.CLASSES, width=2, names=names),
        Line(grid, fit.components[j], width=3, label="common"),
    ]
    if len(fit.components) <= MOST_WITH_LEGENDS:
        layers += class_keys(fit.curves.classes, tints)
    reach = float(max(1.2 * np.abs(fit.components).max(), np.abs(fit.own_components).max()))
    step = 10 ** np.floor(np.log10(reach))  # a round reach seldom changes
    reach = 1.08 * step * np.ceil(reach / step)
    return Figure(
        f"component-{j + 1}",
        rich(
            "φ<sub>{}</sub> is not identified" if j + 1 in fit.too_close else "Eigenfunction φ<sub>{}</sub>",
            j + 1,
        ),
        layers,
        t_axis(fit.curves),
        Axis("φ" + str(j + 1).translate(SUBSCRIPTS), (-reach, reach)),
        note="in colour: each group's own estimate",
    )


def scores_figure(fit: CommonComponents, tints: colors.Palette, extremes: Array | None) -> Figure:
    rows, around = drawn_rows(fit.curves), np.linspace(0, 2 * np.pi, 49)
    ellipses = 2 * np.linalg.cholesky(fit.covariances[:, :2, :2]) @ [np.cos(around), np.sin(around)]
    x, y = fit.scores[rows, :2].T
    layers = [
        Points(x, y, 4, shade=class_shades(tints)[fit.index[rows]], palette=colors.CLASSES, alpha=0.6),
        Bundle(ellipses[:, 0], ellipses[:, 1], class_shades(tints), colors.CLASSES, width=2.5),
        *class_keys(fit.curves.classes, tints),
    ]
    axes = [Axis("score on φ₁"), Axis("score on φ₂")]
    if extremes is not None:
        reaches = (3.2 * np.sqrt(extremes.max(axis=0))).tolist()
        axes = [Axis(axis.label, (-reach, reach)) for axis, reach in zip(axes, reaches, strict=False)]
    return Figure(
        "scores",
        "Scores in each group",
        layers,
        axes[0],
        axes[1],
        note="a tilted ellipse has other directions",
    )


def eigenvalue_figure(fit: CommonComponents, tints: colors.Palette, extremes: Array | None) -> Figure:
    order = np.arange(1, len(fit.components) + 1)
    x = (order + 0.4 * ((np.arange(len(tints))[:, None] + 0.5) / len(tints) - 0.5)).ravel()
    shades, intervals = np.repeat(class_shades(tints), len(order)), fit.eigenvalue_intervals()
    layers: list[Layer] = [
        Bundle(np.c_[x, x], intervals.reshape(2, -1).T, shades, colors.CLASSES, width=2.5),
        Points(x, fit.eigenvalues.ravel(), 9, shade=shades, palette=colors.CLASSES),
    ]
    layers += class_keys(fit.curves.classes, tints)
    if extremes is not None:
        layers.append(Points([1, 1], [extremes.min() / 2.5, extremes.max() * 1.3], alpha=0))
    axis = Axis("component j", (0.5, len(order) + 0.5), ticks={float(j): str(j) for j in order})
    return Figure(
        "eigenvalues", "Eigenvalues, with 95% intervals", layers, axis, Axis("eigenvalue λᵢⱼ", log=True)
    )


@plots_of(FluryLadder)
def ladder_board(ladder: FluryLadder) -> Board:
    return Board([[ladder_figure(ladder)]])


def ladder_figure(ladder: FluryLadder) -> Figure:
    steps = zip(MODELS, ladder.statistics, ladder.df, ladder.p_values, ladder.overall_p_values, strict=False)
    rows = [
        [model, f"{statistic:,.1f}", str(df), p_value(p), p_value(overall)]
        for model, statistic, df, p, overall in steps
    ]
    table = Table(
        ["Model", "χ²", "df", "p vs next", "p vs unrelated"],
        [*rows, [MODELS[-1], "", "", "", ""]],
        MODELS.index(ladder.verdict()),
    )
    note = "the p-values are corrected, and so differ from those of χ²"
    return Figure("ladder", "The ladder: from equal to unrelated", table=table, note=note)


@plots_of(CommonPcaEfficiency)
def efficiency_board(
    study: CommonPcaEfficiency, pair: tuple[int, int] | None = None, wanted: int = 0
) -> Board:
    """`pair` counts from 0; by default it is the one with the most to gain. `wanted` samples are on their way."""
    j, m = pair or study.theory.best_pair
    samples = np.arange(1, len(study.pooled) + 1)
    widest = np.sqrt(study.theory.pooled[j, m])
    reach = float(min(4 * widest, 2 * np.abs(study.pooled[:, j, m]).max()))
    edges, x = np.linspace(-reach, reach, 46), np.linspace(-reach, reach, 200)
    axis = Axis(f"√N ⟨φ̂, φ⟩ for components {j + 1} and {m + 1}", (-reach, reach))
    shown = np.unique(np.geomspace(min(FIRST_COUNTED, len(samples)), len(samples), 120).astype(int)) - 1
    narrowest = min(np.sqrt(study.theory.efficient[j, m]), reach / 4)
    density = Axis("density", (0, 0.48 / narrowest))
    spreads: list[Figure] = []
    running: list[Layer] = []
    for name, (title, symbol, color) in PROPOSALS.items():
        errors, variance = getattr(study, name)[:, j, m], getattr(study.theory, name)[j, m]
        layers: list[Layer] = [
            Bars(edges, histogram_density(errors, edges), color=color, alpha=0.6, label="simulated")
        ]
        running.append(
            Line(samples[shown], (np.cumsum(errors**2) / samples)[shown], color=color, label=title)
        )
        if np.isfinite(variance):
            layers.append(
                Line(x, normal_density(x, 0, np.sqrt(variance)), label=f"{symbol} = {number(variance)}")
            )
            running.append(Rules([variance], vertical=False, color=color, label=symbol))
        spreads.append(
            Figure(name, f"{title}, {name}: variance {number((errors**2).mean())}", layers, axis, density)
        )
    counts = Axis("samples", (samples[shown[0]], 1.1 * max(wanted, len(samples))), log=True, whole=True)
    settling = Figure("running", "Variance as samples come in", running, counts, Axis("variance"))
    return Board([spreads, [settling, pairs_figure(study, (j, m))]])


@plots_of(DirectionVariances)
def variances_board(variances: DirectionVariances) -> Board:
    names = [f"{j + 1} and {m + 1}" for j, m in zip(*variances.pairs, strict=True)]
    places = np.arange(len(names), dtype=float)
    layers = []
    for name, (title, _, color) in PROPOSALS.items():
        values = getattr(variances, name)[variances.pairs]
        layers.append(
            Points(places, np.where(np.isinf(values), np.nan, values), 11, color=color, label=title)
        )
    x = Axis(
        "pair of components", (-0.5, len(names) - 0.5), ticks=dict(zip(places.tolist(), names, strict=True))
    )
    y = Axis("variance of √N ⟨φ̂, φ⟩", log=True)
    note = "an infinite variance is not drawn" * bool(np.isinf(variances.pooled).any())
    return Board([[Figure("variances", "How far an estimate strays", layers, x, y, note=note)]])


def pairs_figure(study: CommonPcaEfficiency, chosen: tuple[int, int]) -> Figure:
    pairs = [(int(j), int(m)) for j, m in zip(*study.theory.pairs, strict=True)]
    found = study.simulated
    columns = study.theory.pooled, found.pooled, study.theory.efficient, found.efficient
    rows = [[f"{j + 1} and {m + 1}", *(number(column[j, m]) for column in columns)] for j, m in pairs]
    table = Table(["Pair", "σ²", "Proposal 1", "θ²", "Proposal 2"], rows, pairs.index(chosen))
    return Figure(
        "pairs", "Theory and simulation", table=table, hint="click a pair to follow it", gesture="pick"
    )
