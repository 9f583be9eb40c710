"""An inverse problem: what was observed, what is recovered, and why it is hard."""

import numpy as np

from explorer.plots.colors import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, SKY
from explorer.plots.columns import column_axis, data_points, value_axis, variable_axis
from explorer.plots.figures import Axis, Board, Figure
from explorer.plots.layers import Band, Bundle, Layer, Line, Points, Rules
from explorer.plots.registry import plots_of
from explorer.plots.regularisation.spline import Truth
from explorer.plots.regularisation.tuning import risk_figure, score_figure
from explorer.stats.checks import Array
from explorer.stats.grids import spread_indices
from explorer.stats.naming import Variable
from explorer.stats.regularisation.functionals import Radiance
from explorer.stats.regularisation.inverse import InverseFit
from explorer.stats.regularisation.inverse_tables import recovered_quantity


def _t_axis(fit: InverseFit, name: str) -> Axis:
    return column_axis(name, (fit.origin, fit.origin + fit.span), fit.data.predictors[0].is_date)


def recovered_figure(fit: InverseFit, tuned: InverseFit, truth: Truth | None, guess: Truth | None) -> Figure:
    grid = fit.origin + fit.span * np.linspace(0, 1, 200)
    layers: list[Layer] = [Band(grid, *fit.band(grid), color=SKY, alpha=0.35, label="95% band", framed=False)]
    if fit.steps:
        steps = fit.iterates(grid)[:-1]
        layers.append(Bundle(grid, steps, color=GREY, label="Gauss–Newton steps", framed=False))
    if guess is not None:
        layers.append(Line(grid, guess(grid), color=PURPLE, width=1.5, label="guess", framed=False))
    if truth is not None:
        layers.append(Line(grid, truth(grid), width=2, dash="dashed", label="truth"))
    layers.append(Line(grid, fit.predict(grid), color=BLUE, width=3, label="estimate", framed=False))
    # The axis holds still, so that too small a λ is seen to leave it.
    steady = tuned.predict(grid) if truth is None else truth(grid)
    room = 0.3 * (np.ptp(steady) or 1)
    simulated = Variable("temperature f(s) (K)" if isinstance(fit.functionals, Radiance) else "f(s)")
    ends = float(steady.min() - room), float(steady.max() + room)
    y = variable_axis(simulated if truth else recovered_quantity(fit), ends, 0)
    x = _t_axis(fit, "s" if truth else fit.data.predictors[0].name)
    return Figure("recovered", "The recovered function", layers, x, y, width=3)


def observed_figure(fit: InverseFit) -> Figure:
    used = fit.data.used
    rows = used[spread_indices(len(used), 300)]
    layers = [
        data_points(fit.data.x[used], fit.data.y[used]),
        Line(
            fit.data.x[rows], fit.fitted[rows], color=BLUE, label="what the estimate would give", framed=False
        ),
    ]
    x, y = _t_axis(fit, fit.data.predictors[0].name), value_axis(fit.data.response, fit.data.y)
    return Figure("observed", "What is observed", layers, x, y, 2)


def singular_figure(tuned: InverseFit) -> Figure:
    system = tuned.singular
    index = np.arange(1, len(system.values) + 1)
    layers = [
        Line(index, system.values, color=INK, width=2),
        Points(index, system.values, color=INK, size=5, label="how much of each wave gets through"),
    ]
    return Figure(
        "singular", "Singular values", layers, Axis("wave j, slow to fast", whole=True), Axis("σⱼ", log=True)
    )


def picard_figure(tuned: InverseFit) -> Figure:
    system = tuned.singular
    index = np.arange(1, len(system.values) + 1)
    layers = [
        Rules([system.noise], vertical=False, color=ORANGE, label="noise"),
        Points(index, system.coefficients, color=GREEN, size=6, label="in the data"),
    ]
    return Figure(
        "picard", "The size of each wave", layers, Axis("wave j", whole=True), Axis("|⟨y, uⱼ⟩|", log=True)
    )


@plots_of(InverseFit)
def inverse_board(
    fit: InverseFit,
    tuned: InverseFit | None = None,
    truth: Truth | None = None,
    errors: Array | None = None,
    guess: Truth | None = None,
) -> Board:
    tuned = tuned or fit
    risk = [] if errors is None else [risk_figure(tuned, fit.lam, errors, "True error of f")]
    below = [singular_figure(tuned), picard_figure(tuned), score_figure(tuned, fit.lam), *risk]
    return Board([[recovered_figure(fit, tuned, truth, guess), observed_figure(fit)], below], (4, 3))
