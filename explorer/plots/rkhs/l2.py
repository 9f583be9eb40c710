"""Figures for the L² logistic model beside the RKHS one."""

import numpy as np

from explorer.plots import colors
from explorer.plots.common import t_axis
from explorer.plots.figures import Axis, Board, Figure
from explorer.plots.layers import Layer, Line, Points, Rules
from explorer.plots.marks import ZERO_LINE
from explorer.plots.registry import plots_of
from explorer.plots.rkhs.logistic import error_layers
from explorer.plots.text import rich
from explorer.stats.rkhs.diagnostics import LogisticValidation
from explorer.stats.rkhs.gaussian_cases import GaussianCase
from explorer.stats.rkhs.l2 import L2LogisticFit
from explorer.stats.rkhs.logistic import LogisticFit


@plots_of(L2LogisticFit)
def board(fit: L2LogisticFit) -> Board:
    return Board([[rkhs_slopes(fit, None, None), l2_slope(fit, None), errors(fit, fit.validate(), None)]])


@plots_of(GaussianCase)
def case_board(case: GaussianCase) -> Board:
    shift = Figure("shift", "The mean difference μ", [Line(case.grid, case.shift)], Axis("t"), Axis("μ(t)"))
    return Board([[shift, norms(case)]])


def rkhs_slopes(fit: L2LogisticFit, rival: LogisticFit | None, case: GaussianCase | None) -> Figure:
    grid = fit.curves.grid
    layers: list[Layer] = [Line(grid, fit.rkhs_slope, color=colors.PURPLE, width=3, label="L² model: Kb")]
    if rival is not None:
        layers += [
            Line(grid, rival.slope, color=colors.GREEN, width=3, label="RKHS model"),
            Points(rival.points, np.interp(rival.points, grid, rival.slope), color=colors.GREEN, size=10),
        ]
    if case is not None:
        truth = rich("truth μ<sub>1</sub> − μ<sub>0</sub>")
        layers.append(Line(grid, case.shift, width=2, dash="dashed", label=truth))
    return Figure("slopes", "The slope in H(K)", layers, t_axis(fit.curves), Axis("slope β(t)"))


def l2_slope(fit: L2LogisticFit, case: GaussianCase | None) -> Figure:
    grid, note = fit.curves.grid, ""
    layers: list[Layer] = [
        ZERO_LINE,
        Line(grid, fit.slope, color=colors.PURPLE, width=3, label="estimate"),
    ]
    if case is not None and case.l2_slope is not None:
        layers.append(Line(grid, case.l2_slope, width=2, dash="dashed", label="truth"))
    elif case is not None and case.spikes.size:
        layers.append(Rules(case.spikes, width=2, label="truth: two spikes, which are no function"))
    elif case is not None:
        note = "there is no true slope"
    return Figure("l2-slope", "The slope in L²", layers, t_axis(fit.curves), Axis("slope b(t)"), note=note)


def norms(case: GaussianCase) -> Figure:
    """Each sum is divided by its value at ten terms, so that one axis serves both. They may coincide."""
    layers = [
        Line(np.arange(1, len(sums) + 1), sums / sums[:10][-1], color=color, width=width, label=label)
        for sums, color, width, label in (
            (case.l2_sums, colors.PURPLE, 4.5, rich("‖K⁻¹μ‖<sub>2</sub>², for L²")),
            (case.rkhs_sums, colors.GREEN, 2, rich("‖μ‖<sub>K</sub>², for RKHS")),
        )
    ]
    y_axis = Axis("partial sum ÷ the tenth", (0.1, 100), log=True)
    return Figure(
        "norms", "A model holds if its sum levels off", layers, Axis("terms", log=True, whole=True), y_axis
    )


def errors(fit: L2LogisticFit, held_out: LogisticValidation | None, bayes_error: float | None) -> Figure:
    size, mark = fit.ridge or fit.n_components or 0, "automatic" if fit.tuned else "this fit"
    layers = error_layers(held_out, "", size, bayes_error, color=colors.PURPLE, label=mark)
    x_axis = (
        Axis("ridge", (3e-9, 3), log=True)
        if fit.ridge
        else Axis("components", (0.8, 45), log=True, whole=True)
    )
    note = "working…" if held_out is None else ""
    return Figure(
        "l2-error", "Held-out error of the L² model", layers, x_axis, Axis("error", percent=True), note=note
    )
