"""A least-squares fit, the basis that it is made of, and the choice of its size."""

import numpy as np

from explorer.plots.colors import BLUE, CLASSES, GREEN, INK, ORANGE
from explorer.plots.columns import data_points, ends_of, value_axis, variable_axis
from explorer.plots.figures import Axis, Board, Figure
from explorer.plots.layers import Bundle, Layer, Line, Points, Rules
from explorer.plots.registry import plots_of
from explorer.plots.regularisation.spline import Truth
from explorer.plots.regularisation.tuning import valley
from explorer.stats.checks import Array
from explorer.stats.regularisation.basis_fit import BasisFit
from explorer.stats.regularisation.regression_bases import FOURIER

TINTS = CLASSES[:6]
MOST_WAVES_DRAWN = 5
POINTS_PER_FUNCTION = 8


@plots_of(BasisFit)
def board(fit: BasisFit, truth: Truth | None = None, risks: Array | None = None) -> Board:
    x = variable_axis(fit.data.predictors[0], ends_of(fit.data.x))
    grid = np.linspace(fit.basis.low, fit.basis.high, max(300, POINTS_PER_FUNCTION * fit.size))
    scores = _by_size("score", "GCV score", fit, fit.scores, valley("score", fit.scores, 8), "chosen")
    below = [_functions(fit, grid, x), scores]
    if risks is not None:
        below.append(
            _by_size("risk", "True error", fit, risks, valley("mean squared error", risks, 1000), "best")
        )
    return Board([[_fit(fit, grid, x, truth)], below], (3, 2))


def _fit(fit: BasisFit, grid: Array, x: Axis, truth: Truth | None) -> Figure:
    data = fit.data
    layers: list[Layer] = [data_points(data.x[data.used], data.y[data.used])]
    if truth is not None:
        layers.append(Line(grid, truth(grid), width=2, dash="dashed", label="truth"))
    layers.append(Line(grid, fit.predict(grid), color=BLUE, width=3, label="fit", framed=False))
    if len(knots := fit.basis.knots):
        layers.append(
            Points(
                knots,
                fit.predict(knots),
                color=ORANGE,
                marker="diamond",
                size=10,
                label="knots",
                framed=False,
            )
        )
    return Figure("fit", "The least-squares fit", layers, x, value_axis(data.response, data.y))


def _functions(fit: BasisFit, grid: Array, x: Axis) -> Figure:
    """Waves overlap everywhere, so only the last few are drawn. A B-spline is drawn where it is not zero."""
    functions, order, note = fit.basis(grid).T, np.arange(fit.size), ""
    if fit.basis.kind == FOURIER:
        order, limits = order[-MOST_WAVES_DRAWN:], (-1.1, 1.1)
        note = f"the last {MOST_WAVES_DRAWN} of {fit.size}" * (fit.size > MOST_WAVES_DRAWN)
        across, up = grid, functions[order]
    else:
        limits = (0, 1.05)
        across, up = _supports(grid, functions)
    layer = Bundle(across, up, (order % len(TINTS) + 0.5) / len(TINTS), TINTS, width=1.5)
    return Figure("basis", "The basis", [layer], x, Axis("φ(x)", limits), note=note)


def _supports(grid: Array, functions: Array) -> tuple[Array, Array]:
    """Rows of x and of y, with only the points at or beside which a function is not zero."""
    there = functions > 0
    there |= np.roll(there, 1, axis=1) | np.roll(there, -1, axis=1)
    # One more point on each side becomes the NaN that breaks a periodic spline's line.
    kept = there | np.roll(there, 1, axis=1)
    columns = np.argsort(~kept, axis=1, kind="stable")[:, : kept.sum(axis=1).max()]
    return grid[columns], np.take_along_axis(np.where(there, functions, np.nan), columns, axis=1)


def _by_size(name: str, title: str, fit: BasisFit, values: Array, y: Axis, word: str) -> Figure:
    sizes, least = fit.sizes, values.argmin()
    line, mark = (BLUE, BLUE) if name == "score" else (INK, GREEN)
    layers = [
        Line(sizes, values, color=line),
        Points([sizes[least]], [values[least]], color=mark, size=11, label=f"{word}: {sizes[least]}"),
        Rules([fit.size], color=ORANGE, dash="solid", width=2, framed=False),
    ]
    x = Axis("functions K", (sizes[0] / 1.1, sizes[-1] * 1.1), log=True)
    return Figure(name, title, layers, x, y, gesture="pick")
