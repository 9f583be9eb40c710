"""A smoothing spline with its band, and as a Bayes estimate."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from explorer.plots.colors import BLUE, GREEN, INK, ORANGE, PURPLE, SKY
from explorer.plots.columns import data_points, ends_of, value_axis, variable_axis
from explorer.plots.figures import Axis, Board, Figure
from explorer.plots.layers import Band, Bundle, Handles, Layer, Line, Points, Rules
from explorer.plots.limits import padded
from explorer.plots.registry import plots_of
from explorer.plots.regularisation.tuning import df_figure, extremes, lam_note, risk_figure, score_figure
from explorer.stats.checks import Array
from explorer.stats.grids import log_spaced
from explorer.stats.memo import remembered
from explorer.stats.regularisation.fit_tables import fitted_quantity
from explorer.stats.regularisation.spline import SplineFit

Axes = tuple[Axis, Axis]
Truth = Callable[[Array], Array]
MOST_DRAWS_DRAWN = 15
EDIT_HINT = "click to add or remove a point, drag to move one"


def _observed(fit: SplineFit) -> tuple[Array, Array]:
    return fit.data.x[fit.data.used], fit.data.y[fit.data.used]


def _grid(fit: SplineFit, size: int) -> Array:
    """Broken at each jump."""
    low, high = ends_of(fit.data.x[fit.data.used])
    grid = np.linspace(low, high, size)
    for jump in fit.jumps:
        grid = np.insert(grid, grid.searchsorted(jump), jump + 1e-6 * fit.span * np.array([-1, 1]))
    return grid


def own_axes(fit: SplineFit) -> Axes:
    """They reach over the rows that lack only y, too."""
    data = fit.data
    y = data.response if data.event is None else fitted_quantity(fit)
    return variable_axis(data.predictors[0], ends_of(data.x)), value_axis(y, data.y)


def fit_figure(
    fit: SplineFit, axes: Axes, truth: Truth | None = None, extra: Sequence[Layer] = (), note: str = ""
) -> Figure:
    grid = _grid(fit, 300 if len(fit.basis.knots) < 250 else 1500)
    layers: list[Layer] = [
        Band(grid, *fit.band(grid), color=SKY, alpha=0.35, label="95% Bayesian band", framed=False),
        data_points(*_observed(fit)),
    ]
    if truth is not None:
        layers.append(Line(grid, truth(grid), width=2, dash="dashed", label="truth"))
    layers.append(Line(grid, fit.predict(grid), color=BLUE, width=3, label="spline", framed=False))
    figure = Figure("fit", "The spline", [*layers, *extra], *axes, note=note)
    editable = any(isinstance(layer, Handles) for layer in extra)
    return replace(figure, gesture="edit", hint=EDIT_HINT) if editable else figure


def editing_layers(fit: SplineFit, x: Array, y: Array, added: Array) -> list[Layer]:
    """The handles are the jump, if there is one, and then the points `x`, `y`. They lie unseen over the marks."""
    jumps = fit.jumps
    height = np.full(len(jumps), np.mean(ends_of(_observed(fit)[1])))
    layers: list[Layer] = [
        Points(added[:, 0], added[:, 1], color=PURPLE, size=11, label="yours" * bool(len(added)))
    ]
    if len(jumps):
        layers.append(Rules(jumps, color=ORANGE))
        layers.append(Points(jumps, height, color=ORANGE, size=20, marker="diamond", label="jump"))
    return [*layers, Handles(np.r_[jumps, x], np.r_[height, y], size=0, framed=False)]


@plots_of(SplineFit)
def spline_board(
    fit: SplineFit, tuned: SplineFit | None = None, main: Figure | None = None, risks: Array | None = None
) -> Board:
    tuned = tuned or fit
    risk = [] if risks is None else [risk_figure(tuned, fit.lam, risks)]
    below = [score_figure(tuned, fit.lam), *risk, df_figure(tuned, fit)]
    return Board([[main or fit_figure(fit, own_axes(fit))], below], (3, 2))


def comparison_board(fit: SplineFit, tuned: SplineFit, axes: Axes, truth: Truth | None) -> Board:
    """Wahba's first figure: λ too small, too large and by cross-validation."""

    def panel(name: str, title: str, shown: SplineFit) -> Figure:
        figure = fit_figure(shown, axes, truth, note=lam_note(shown))
        return replace(figure, name=name, title=title, layers=figure.layers[1:])

    def still() -> list[Figure]:
        large, small = extremes(tuned)
        chosen = panel("chosen", f"λ by {tuned.tuning.criterion}", tuned)
        return [panel("small", "λ too small", small), panel("large", "λ too large", large), chosen]

    small, large, chosen = remembered(tuned, "compared", still)
    return Board([[small, large], [chosen, panel("yours", "Your λ", fit)]])


def _prior_figure(fit: SplineFit, tuned: SplineFit, grid: Array, axes: Axes, seed: int) -> Figure:
    """The axis holds still, so that the paths are seen to calm down as λ grows."""
    paths = fit.draws(grid, count=8, seed=seed, prior=True)
    layer = Bundle(grid, paths, color=GREEN, label="8 draws, around the smoothest fit")
    usual = tuned.draws(grid, count=8, seed=seed, prior=True)
    ends = ends_of(np.r_[ends_of(_observed(fit)[1]), np.quantile(usual, [0.01, 0.99])])
    kind = ("Wiener", "integrated Wiener", "twice integrated Wiener")[fit.basis.order - 1]
    y = replace(axes[1], limits=padded(ends, 0.05))
    return Figure("prior", f"Before the data: {kind} paths", [layer], axes[0], y)


def bayes_board(fit: SplineFit, tuned: SplineFit, axes: Axes, count: int, seed: int) -> Board:
    """Paths of the prior, the same paths once they have seen the data, and their average."""
    grid, shown = _grid(fit, 200), min(count, MOST_DRAWS_DRAWN)
    draws, spline = fit.draws(grid, count=count, seed=seed), fit.predict(grid)
    numbers = log_spaced(count, 40)
    averages = draws.cumsum(axis=0)[numbers - 1] / numbers[:, None]
    gaps = np.sqrt(((averages - spline) ** 2).mean(axis=1))
    spread = np.sqrt(np.mean(fit.predict_sd(grid) ** 2))
    posterior: list[Layer] = [
        data_points(*_observed(fit)),
        Bundle(grid, draws[:shown], color=SKY, label=f"{shown} draw{'s' * (shown > 1)}", framed=False),
        Line(grid, spline, color=BLUE, width=4, label="spline", framed=False),
        Line(
            grid,
            averages[-1],
            color=ORANGE,
            width=2,
            dash="dashed",
            label=f"average of {count:,}",
            framed=False,
        ),
    ]
    closing = [
        Line(numbers, spread / np.sqrt(numbers), color=INK, width=2, dash="dashed", label="posterior sd/√N"),
        Line(numbers, gaps, color=ORANGE, label="these draws"),
        Points(numbers[-1:], gaps[-1:], color=ORANGE),
    ]
    return Board(
        [
            [Figure("posterior", "After the data: posterior draws", posterior, *axes)],
            [
                _prior_figure(fit, tuned, grid, axes, seed),
                Figure(
                    "average",
                    "The average's distance from the spline",
                    closing,
                    Axis("draws N", log=True, whole=True),
                    Axis("root mean square", log=True),
                ),
            ],
        ],
        (3, 2),
    )
