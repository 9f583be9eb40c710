"""Figures that every prior has: the mean and eigenfunctions, and the table of errors."""

import numpy as np

from explorer.plots import colors
from explorer.plots.common import curve_layers, t_axis
from explorer.plots.figures import Axis, Board, Figure, Table
from explorer.plots.layers import Band, Bundle, Layer, Line, Points, Rules
from explorer.plots.registry import plots_of
from explorer.plots.text import rich
from explorer.stats.covariance.error_table import CovarianceErrors
from explorer.stats.covariance.functions import PosteriorFunctions
from explorer.stats.headers import level_text
from explorer.stats.kernels import Kernel
from explorer.stats.spectrum import Spectrum, spectrum
from explorer.stats.words import number

ESTIMATORS = {
    "sample": ("Sample covariance", colors.ORANGE),
    "fixed": ("δ fixed", colors.BLUE),
    "2m": ("dₘ = 2m", colors.GREEN),
    "mixture": ("Mixture", colors.PURPLE),
    "series": ("Series", colors.AMBER),
}


@plots_of(PosteriorFunctions)
def functions_board(found: PosteriorFunctions, kernel: Kernel | None = None) -> Board:
    """`kernel` is the truth, if the curves are centred and simulated."""
    curves = found.curves
    truth = None if kernel is None else spectrum(kernel, curves.grid)
    layers = [
        *curve_layers(curves, color=colors.GREY, alpha=0.3),
        Band(
            curves.grid,
            *found.mean_band,
            color=colors.BLUE,
            alpha=0.3,
            label=f"{level_text(found.level)} band",
        ),
        Line(curves.grid, found.mean, color=colors.BLUE, width=3, label="posterior"),
    ]
    if truth is not None:
        layers.append(Rules([0], vertical=False, width=2, label="truth"))
    mean = Figure("mean", "The mean function μ", layers, t_axis(curves), Axis(curves.value_name), width=2)
    components = [component_figure(found, j, truth) for j in range(len(found.components))]
    return Board([[mean, eigenvalue_figure(found, truth)], components])


def component_figure(found: PosteriorFunctions, j: int, truth: Spectrum | None) -> Figure:
    grid = found.curves.grid
    layers: list[Layer] = [
        Band(
            grid,
            *found.component_bands[:, j],
            color=colors.BLUE,
            alpha=0.16,
            label=f"{level_text(found.level)} band, draws",
        ),
        Bundle(grid, found.component_draws[:, j], color=colors.BLUE, alpha=0.4, framed=False),
        Line(grid, found.components[j], color=colors.BLUE, width=3.5, label="posterior"),
    ]
    if truth is not None:
        sign = np.copysign(1, truth.coefficients(found.components[j])[j])
        layers.append(Line(grid, sign * truth.components[j], 2, "dashed", label="truth"))
    return Figure(
        f"component-{j + 1}",
        rich("Eigenfunction e<sub>{}</sub>", j + 1),
        layers,
        t_axis(found.curves),
        Axis("eigenfunction"),
    )


def eigenvalue_figure(found: PosteriorFunctions, truth: Spectrum | None) -> Figure:
    order = np.arange(1, len(found.eigenvalues) + 1)
    layers: list[Layer] = [
        Bundle(
            np.c_[order, order],
            found.eigenvalue_intervals.T,
            color=colors.BLUE,
            width=3,
            label=f"{level_text(found.level)} interval",
        ),
        Points(order, found.eigenvalues, 11, color=colors.BLUE),
    ]
    if truth is not None:
        layers.append(Points(order, truth.eigenvalues[: len(order)], 13, "diamond", True, label="truth"))
    x = Axis("component j", (0.5, len(order) + 0.5), ticks={float(j): str(j) for j in order})
    return Figure("eigenvalues", "Eigenvalues", layers, x, Axis("eigenvalue λⱼ", log=True))


@plots_of(CovarianceErrors)
def errors_board(table: CovarianceErrors) -> Board:
    names, tints = zip(*(ESTIMATORS[name] for name in table.estimators), strict=True)
    rows = [
        [f"m = {m}", number(errors[0], 2), *(f"{number(e, 2)} ({e / errors[0]:.2f}×)" for e in errors[1:])]
        for m, errors in zip(table.sizes, table.mean, strict=True)
    ]
    layers: list[Layer] = [Rules([1], vertical=False, color=tints[0], width=2, dash="solid", label="sample")]
    for column in range(1, len(names)):
        x, ratio = np.arange(len(table.sizes)) + 0.1 * (column - len(names) / 2), table.ratio[:, column]
        ends = ratio[:, None] * np.exp(np.outer(table.ratio_se[:, column] / ratio, [-2, 2]))
        layers += [
            Bundle(np.c_[x, x], ends, color=tints[column], width=2),
            Points(x, ratio, 12, color=tints[column], label=names[column]),
        ]
    sizes = Axis(
        "grid size m",
        (-0.5, len(table.sizes) - 0.5),
        ticks={float(at): str(m) for at, m in enumerate(table.sizes)},
    )
    scatter = [
        Points(
            table.errors[:, -1, 0],
            table.errors[:, -1, column],
            6,
            color=tints[column],
            alpha=0.7,
            label=names[column],
        )
        for column in range(1, len(names))
    ]
    diagonal = np.quantile(table.errors[:, -1, 0], [0, 1])
    singles = Figure(
        "singles",
        f"The errors of single samples, at m = {table.sizes[-1]}",
        [*scatter, Line(diagonal, diagonal, color=tints[0], width=2, label="no better, no worse")],
        Axis("error of the sample covariance", log=True),
        Axis("error of the posterior mean", log=True),
    )
    ratios = Figure(
        "ratios", "Error relative to the sample covariance", layers, sizes, Axis("ratio", log=True)
    )
    title = f"Mean squared error over {len(table.errors):,} samples"
    above = Figure(
        "table", title, table=Table(["Grid", *names], rows), note="in brackets, relative to the sample's"
    )
    return Board([[above], [ratios, singles]], heights=(3, 7))
