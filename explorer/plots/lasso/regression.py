"""Figures for ℓ₁ and ℓ₂ penalties on coefficients."""

from collections.abc import Mapping, Sequence

import numpy as np

from explorer.plots import colors
from explorer.plots.columns import column_axis, data_points, ends_of, points_axis
from explorer.plots.figures import Axis, Board, Figure, Table
from explorer.plots.layers import Band, Bundle, Layer, Line, Points, Rules
from explorer.plots.limits import either_side, stepped
from explorer.plots.marks import FILLED_KEY
from explorer.plots.registry import plots_of
from explorer.stats.checks import Array
from explorer.stats.grids import spread_indices
from explorer.stats.lasso.bases import Basis
from explorer.stats.lasso.regression import Lasso, LassoPath
from explorer.stats.memo import remembered
from explorer.stats.words import number

COLORS, NAMES = {"l1": colors.BLUE, "l2": colors.ORANGE}, {"l1": "ℓ₁", "l2": "ℓ₂"}
KEYS = {"l1": "ℓ₁, the lasso", "l2": "ℓ₂, ridge"}
MOST_PATHS, MOST_DOTS, MOST_LISTED, MOST_NAMED = 30, 600, 30, 6


@plots_of(Lasso)
def board(fit: Lasso) -> Board:
    lower = [selected(fit)] if fit.path.validation is None else [validation([fit]), selected(fit)]
    if fit.path.source is not None:
        lower.append(fitted_curves(fit))
    return Board([[path(fit), coefficients([fit])], lower])


@plots_of(LassoPath)
def path_board(result: LassoPath) -> Board:
    if result.validation is None:  # that of a fit at a given λ
        return Board([[path(result.at(result.lams[len(result.lams) // 2]))]])
    return board(result.at())


def curves(
    fits: Sequence[Lasso], basis: Basis, x: Array, y: Array, axis: Axis, truth: Array | None
) -> Figure:
    grid = basis.grid()
    design = remembered(basis, "drawn", lambda: basis(grid))
    complete = ~np.isnan(x + y)
    layers: list[Layer] = [data_points(x[complete], y[complete], size=5)]
    if truth is not None:
        layers.append(Line(x, truth, width=1.5, dash="dashed", label="truth"))
    for fit in reversed(fits):
        penalty = fit.path.penalty
        width = 3.0 if penalty == "l1" else 1.5
        values = fit.predict(design)
        # The ends of a flat stretch are enough to draw it.
        bends = np.r_[True, (np.diff(values[:-1]) != 0) | (np.diff(values[1:]) != 0), True]
        layers.append(
            Line(
                grid[bends],
                values[bends],
                color=COLORS[penalty],
                width=width,
                label=KEYS[penalty],
                framed=False,
            )
        )
    return Figure("fits", "Two penalties on one basis", layers, axis, Axis(fits[0].path.response), width=2)


def path(fit: Lasso, truth: Array | None = None) -> Figure:
    whole = fit.path
    paths, note = remembered(whole, ("paths", truth is None), lambda: _paths(whole, truth))
    title = "ℓ₁: the coefficients as λ grows" if whole.penalty == "l1" else "ℓ₂: the coefficients as λ grows"
    layers = [*paths, Rules([fit.lam], dash="solid", width=2, label="this λ", framed=False)]
    return Figure(f"path-{whole.penalty}", title, layers, Axis("λ", log=True), Axis(_scale(whole)), note=note)


def _scale(whole: LassoPath) -> str:
    """The name of an axis of coefficients, which are drawn as they are penalised."""
    return "coefficient per SD of predictor" if whole.standardise else "coefficient"


def _paths(whole: LassoPath, truth: Array | None) -> tuple[list[Layer], str]:
    """The largest, with a note if that is not all."""
    reach, steps = np.abs(whole.coefs).mean(axis=0), spread_indices(len(whole.lams), 40)
    drawn = np.argsort(-reach, kind="stable")[: min(np.count_nonzero(reach), MOST_PATHS)]
    groups = {"": (drawn, COLORS[whole.penalty], 1.0 if len(drawn) > 10 else 2.5)}
    if truth is not None:
        groups = {
            "noise": (drawn[truth[drawn] == 0], colors.GREY, 1),
            "real": (drawn[truth[drawn] != 0], colors.BLUE, 2.5),
        }
    layers: list[Layer] = [
        Bundle(
            whole.lams[steps],
            whole.coefs[steps].T[rows],
            color=color,
            width=width,
            label=label,
            names=whole.terms(rows),
        )
        for label, (rows, color, width) in groups.items()
    ]
    return layers, f"the largest {MOST_PATHS}" * int(np.count_nonzero(reach) > MOST_PATHS)


def coefficients(fits: Sequence[Lasso], truth: Array | None = None) -> Figure:
    first = fits[0].path
    places = np.arange(1, len(first.names) + 1) if first.axis is None else first.axis.points
    layers: list[Layer] = [Rules([0], vertical=False, color=colors.GREY, dash="solid", width=1)]
    for fit in reversed(fits):
        penalty, values = fit.path.penalty, fit.penalised_coef
        if penalty == "l2":
            some, size = spread_indices(len(places), MOST_DOTS), 4 if len(places) > MOST_NAMED else 10
            label = KEYS["l2"] + f", {MOST_DOTS} of them" * (len(places) > MOST_DOTS)
            layers.append(Points(places[some], values[some], color=COLORS[penalty], size=size, label=label))
            continue
        used = np.flatnonzero(values)
        stems = np.repeat(places[used, None], 2, axis=1), values[used, None] * [0, 1]
        layers += [
            Bundle(stems[0], stems[1], color=colors.BLUE, width=1.5),
            Points(
                places[used],
                values[used],
                color=colors.BLUE,
                label=KEYS["l1"],
                names=first.terms(used),
            ),
        ]
    if truth is not None:
        real = truth != 0
        layers.append(Points(places[real], (truth * first.scale)[real], hollow=True, size=12, label="truth"))
    note = "SD: standard deviation" * first.standardise
    y_axis = Axis(_scale(first), _limits(fits, truth))
    return Figure("coefficients", "The coefficients", layers, _columns_axis(first, places), y_axis, note=note)


def _columns_axis(whole: LassoPath, places: Array) -> Axis:
    slack = max(0.02 * np.ptp(places), np.ptp(places) / max(2 * len(places) - 2, 1)) or 0.5
    limits = places.min() - slack, places.max() + slack
    if whole.axis is not None:
        return points_axis(whole.axis.name, limits)
    if whole.noun == "predictor" and len(places) <= MOST_NAMED:
        ticks = {
            float(place): name[:12]
            for place, name in zip(places, whole.terms(np.arange(len(places))), strict=True)
        }
        return Axis(whole.noun, limits, ticks=ticks)
    return Axis(f"{whole.noun} number", limits, whole=True)


def _limits(fits: Sequence[Lasso], truth: Array | None) -> tuple[float, float]:
    """Room for the truth and the automatic fits, doubled when a small λ needs more."""
    tuned = [fit.path.coefs[fit.path.cv_errors.argmin()] for fit in fits if fit.path.validation is not None]
    present = np.abs([fit.penalised_coef for fit in fits]).max()
    usual = np.abs(np.concatenate([[0], *tuned, [] if truth is None else truth * fits[0].path.scale])).max()
    return either_side(1.05 * stepped(present, 1.2 * (usual or present or 1)))


def validation(
    fits: Sequence[Lasso], truths: Mapping[str, Array] | None = None, rule: str = "least"
) -> Figure:
    """`truths` holds the true error along a penalty's path, where it is known."""
    layers: list[Layer] = []
    for fit in fits:
        whole, color = fit.path, COLORS[fit.path.penalty]
        assert whole.validation is not None
        errors, spread, best = (
            whole.cv_errors,
            whole.validation.standard_errors[0],
            whole.best(rule if whole.penalty == "l1" else "least"),
        )
        layers += [
            Band(whole.lams, errors - spread, errors + spread, color=color, alpha=0.15),
            Line(whole.lams, errors, color=color, label=NAMES[whole.penalty]),
            Points([best], errors[whole.lams == best], color=color, size=10),
            Rules([fit.lam], color=color, dash="solid", framed=False),
        ]
        if truths and whole.penalty in truths:
            layers.append(
                Line(whole.lams, truths[whole.penalty], width=1.5, dash="dashed", label="true error")
            )
    axes = Axis("λ", log=True), Axis("mean squared error", log=True)
    return Figure(
        "validation",
        "Five-fold cross-validation",
        layers,
        axes[0],
        axes[1],
        note="the dot marks the automatic λ",
    )


def fitted_curves(fit: Lasso) -> Figure:
    y, filled, color = fit.path.y, fit.path.mostly_filled, COLORS[fit.path.penalty]
    fitted, ends = fit.fitted, [y.min(), y.max()]
    layers: list[Layer] = [
        Line(ends, ends, color=colors.GREY, width=1, dash="dotted"),
        Points(y[~filled], fitted[~filled], color=color, size=6),
    ]
    if filled.any():
        layers += [Points(y[filled], fitted[filled], color=color, size=6, hollow=True), FILLED_KEY]
    name, is_date = fit.path.response, fit.path.outcome.is_date
    across, up = (
        column_axis(label, ends_of(np.r_[y, fitted]), is_date, 0.05) for label in (name, f"fitted {name}")
    )
    return Figure("fitted", "Each curve's fitted value", layers, across, up)


def selected(fit: Lasso, truth: Array | None = None) -> Figure:
    used = fit.selected
    if not len(used):
        return Figure("selected", "The columns in use", message="At this λ the model is just the mean.")
    whole, listed = fit.path, used[:MOST_LISTED]
    columns = (
        {"per unit": fit.coef, "per SD": fit.penalised_coef}
        if whole.standardise
        else {"coefficient": fit.coef}
    )
    if truth is not None:
        columns["truth, per unit"] = truth
    rows = [
        [name, *(number(values[r]) for values in columns.values())]
        for r, name in zip(listed, whole.terms(listed), strict=True)
    ]
    table = Table([whole.noun, *columns], rows)
    note = "their coefficients, strongest first" + f"; {MOST_LISTED} of {len(used)}" * (
        len(used) > MOST_LISTED
    )
    return Figure("selected", "The columns in use", table=table, note=note)
