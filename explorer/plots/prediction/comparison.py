"""Figures that compare methods of regression."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from explorer.plots import colors
from explorer.plots.common import t_axis
from explorer.plots.figures import Axis, Board, Figure
from explorer.plots.layers import Line, Points, Rules
from explorer.plots.limits import padded
from explorer.plots.marks import line_with_points
from explorer.plots.method_rows import interval_rows, row_axis
from explorer.plots.prediction.regression import against_measured, curves_by_response, model_figure
from explorer.plots.prediction.reliance import stretches
from explorer.plots.registry import plots_of
from explorer.stats.checks import Array
from explorer.stats.naming import with_unit
from explorer.stats.prediction.comparison import RegressionComparison
from explorer.stats.prediction.regress import Regression
from explorer.stats.prediction.regress_tables import describe
from explorer.stats.prediction.simulation import RESPONSE, SimulatedResponse
from explorer.stats.prediction.task import AUTO, TITLES
from explorer.stats.words import count, number


@plots_of(RegressionComparison)
def comparison_board(comparison: RegressionComparison, chosen: str = AUTO) -> Board:
    if chosen not in comparison.fits:
        waiting = Figure(
            "measured", "Predicted against measured", message=f"“{TITLES[chosen]}” has not finished."
        )
        return Board([[errors(comparison, chosen), waiting]])
    fit, title = comparison[chosen], TITLES[chosen]
    measured = replace(
        against_measured(fit.validate(), linked=False), title=f"{title}: predicted against measured"
    )
    return Board(
        [
            [errors(comparison, chosen), measured],
            [model_figure(fit), stretches(fit.reliance, fit.validate().beats_baseline)],
        ]
    )


def errors(comparison: RegressionComparison, chosen: str) -> Figure:
    fits = [comparison[method] for method in comparison.methods]
    ends = np.reshape([fit.validate().rmse_interval for fit in fits], (-1, 2))
    right, name = 1.1 * float(ends.max(initial=0)) or 1, fits[0].response_name if fits else ""
    baseline = [fit.validate().baseline_rmse for fit in fits[:1]]
    without, is_near = (
        "".join(f"without the curves: {number(rmse)}" for rmse in baseline),
        max(baseline, default=0) < right,
    )
    scores = {method: number(rmse) for method, rmse in zip(comparison.methods, comparison.rmse, strict=True)}
    return Figure(
        "methods",
        "Error on the same held-out curves",
        [
            Rules(baseline, color=colors.GREY, label=without * is_near, framed=False),
            *interval_rows(
                TITLES, comparison.methods, comparison.rmse, ends, chosen, [describe(fit) for fit in fits]
            ),
        ],
        Axis(with_unit("held-out RMSE", name), (-0.02 * right, right)),
        row_axis(TITLES, scores),
        note=without * (not is_near),
        hint="click a method",
        gesture="pick",
    )


@plots_of(SimulatedResponse)
def simulation_board(truth: SimulatedResponse) -> Board:
    curves = truth.curves
    line = Line(curves.grid, truth.slope)
    true_slope = Figure("slope", "The true slope β(t)", [line], t_axis(curves), Axis("slope"))
    return Board([[curves_by_response(curves, curves.info[RESPONSE], RESPONSE), true_slope]])


def accumulated(truth: SimulatedResponse, smooth: Regression, points: Regression) -> Figure:
    """On this scale a slope and a few coefficients can be drawn together: the second make a staircase."""
    grid = truth.curves.grid

    def line(coef: Array, **style: Any) -> Line:
        return Line(grid, np.cumsum(coef), **style)

    return Figure(
        f"accumulated-{truth.kind}",
        f"A {truth.kind} slope, accumulated",
        [
            line(smooth.value_coef, color=colors.GREEN, label="smooth slope"),
            line(points.value_coef, color=colors.ORANGE, label=count(len(points.points), "point")),
            line(truth.value_coef, width=2, dash="dashed", label="truth"),
        ],
        t_axis(truth.curves),
        Axis("integral of β up to t", padded(np.cumsum(truth.value_coef), 0.5)),
    )


def true_errors(
    truth: SimulatedResponse, smooth: float, by_count: Mapping[int, float], chosen: int
) -> Figure:
    return Figure(
        f"true-errors-{truth.kind}",
        f"True error, with a {truth.kind} slope",
        [
            Rules([truth.noise], vertical=False, label="the noise"),
            Rules(
                [smooth], vertical=False, color=colors.GREEN, dash="solid", width=2.5, label="smooth slope"
            ),
            *line_with_points(list(by_count), list(by_count.values()), colors.ORANGE, "a few points"),
            Points([chosen], [by_count[chosen]], color=colors.ORANGE, size=14),
        ],
        Axis("number of points", (0.5, len(by_count) + 0.5), whole=True),
        Axis("RMSE on all new curves", padded(np.array([truth.noise, smooth, *by_count.values()]), 0.08)),
    )
