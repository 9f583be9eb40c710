"""Figures for a regression on curves."""

from collections.abc import Sequence

import numpy as np

from explorer.plots import colors
from explorer.plots.common import curve_layers, curve_names, drawn_points, some_curves, t_axis
from explorer.plots.figures import Axis, Board, ColorBar, Figure, Table
from explorer.plots.layers import Band, Bundle, Handles, Interval, Layer, Line, Points, Rules
from explorer.plots.limits import either_side, stepped
from explorer.plots.marks import ZERO_LINE
from explorer.plots.prediction.reliance import channel_colors, stretches
from explorer.plots.registry import plots_of
from explorer.stats.channels import Stacking
from explorer.stats.checks import Array
from explorer.stats.curves import Curves
from explorer.stats.grids import spread_indices
from explorer.stats.memo import remembered
from explorer.stats.naming import with_unit
from explorer.stats.prediction.averaging import Average
from explorer.stats.prediction.machine import RIDGES, KernelFit
from explorer.stats.prediction.regress import Regression
from explorer.stats.prediction.regress_tables import SETTING_TITLES, choosing_words
from explorer.stats.prediction.task import POINTS, SMOOTH, Recipe
from explorer.stats.prediction.validation import RegressionValidation
from explorer.stats.prediction.validation_tables import share_text
from explorer.stats.words import count, number

MOST_DOTS = 1000
HEADROOM = 1.1
SMALLEST_SLOPE = 8  # the axis is at most this many times as high as the slope


@plots_of(Regression)
def regression_board(fit: Regression) -> Board:
    return fit_board(fit, fit.validate())


@plots_of(RegressionValidation)
def validation_board(held_out: RegressionValidation) -> Board:
    return Board([[against_measured(held_out), residuals(held_out)]])


def fit_board(
    fit: Regression,
    held_out: RegressionValidation | None,
    selected: Sequence[int] = (),
    truth: Array | None = None,
) -> Board:
    """`selected` are rows of the curves, and `truth` is the true slope. `held_out` is None until it is ready."""
    points = fit.points if fit.method == POINTS and not fit.curves.further_channels else None
    curves = curves_by_response(
        fit.curves.channel(fit.reliance.main_channel), fit.measured, fit.response_name, selected, points
    )
    above = [
        curves,
        model_figure(fit, truth),
        stretches(fit.reliance, held_out is None or held_out.beats_baseline),
    ]
    if held_out is None:
        message = "The held-out errors are not ready."
        return Board([above, [Figure("measured", "Predicted against measured", message=message)]])
    error = errors_by_setting(fit, held_out) if fit.is_linear else errors_by_ridge(fit)
    return Board([above, [against_measured(held_out, selected), error, residuals(held_out, selected)]])


def curves_by_response(
    curves: Curves, measured: Array, name: str, selected: Sequence[int] = (), points: Array | None = None
) -> Figure:
    """With `points`, it has a handle on each."""
    known = ~np.isnan(measured)
    limits = float(measured[known].min()), float(measured[known].max())
    shade, alpha = (measured[known] - limits[0]) / (limits[1] - limits[0]), 0.15 if len(selected) else 0.6
    if known.all():
        crowd = curve_layers(curves, shade, palette=colors.RAMP, alpha=alpha)
    else:
        with_response = remembered(
            curves, "with response", lambda: curves.select(known), version=known.tobytes()
        )
        crowd = [
            some_curves(curves, np.flatnonzero(~known), color=colors.GREY, alpha=alpha, label="no response"),
            *curve_layers(with_response, shade, palette=colors.RAMP, alpha=alpha),
        ]
    top: list[Layer] = [some_curves(curves, np.array(selected, int), color=colors.ORANGE, width=2)]
    if points is not None:
        heights = np.full(len(points), remembered(curves, "highest", curves.values.max))
        top += [
            Rules(points, dash="solid", width=2),
            Handles(points, heights, upright=True, color=colors.GREEN),
        ]
    return Figure(
        "curves",
        f"In orange: {count(len(selected), 'selected curve')}"
        if len(selected)
        else "The curves, by their response",
        [*crowd, *top],
        t_axis(curves),
        Axis(curves.value_name),
        color_bar=ColorBar(colors.RAMP, limits, name),
        hint="drag; click to add or remove" * (points is not None),
        gesture=None if points is None else "edit",
    )


def model_figure(fit: Regression, truth: Array | None = None) -> Figure:
    if isinstance(fit.model, Average):
        return members(fit.model)
    if fit.curves.further_channels:
        return channel_slopes(fit)
    if fit.method == POINTS:
        return point_coefficients(fit, None if truth is None else truth * fit.curves.weights)
    return slope(fit, truth)


def members(average: Average) -> Figure:
    rows = []
    for member, weight in zip(average.members, average.weights, strict=True):
        if isinstance(member, KernelFit):
            rows.append([member.kernel.kind, member.kernel.view.short_title, f"{weight:.0%}"])
        else:
            rows.append([member.title.removeprefix("model at "), "curves", f"{weight:.0%}"])
    return Figure("weights", "What is averaged", table=Table(["Kernel or model", "Reads", "Weight"], rows))


def slope(fit: Regression, truth: Array | None) -> Figure:
    curves = fit.curves
    layers: list[Layer] = []
    drawn = drawn_points(curves.grid)
    grid, reach = curves.grid[drawn], np.abs(fit.slope).max()
    usual = np.abs(fit.path.coef(fit.path.best)[:, 0] / curves.weights).max()
    if fit.method == SMOOTH:
        low, high = fit.band()
        layers.append(Band(grid, low[drawn], high[drawn], color=colors.GREEN, alpha=0.18, label="95% band"))
        reach = max(reach, np.abs([low, high]).max())
    lines: list[Layer] = [
        ZERO_LINE,
        Line(grid, fit.slope[drawn], color=colors.GREEN, label="estimate"),
    ]
    if truth is not None:
        lines.append(Line(grid, truth[drawn], width=2, dash="dashed", label="truth"))
        reach = max(reach, min(np.abs(truth).max(), 2 * usual))
    return Figure(
        "slope",
        "The slope β(t)",
        [*layers, *lines],
        t_axis(curves),
        Axis("slope", _slope_limits(2 * usual, HEADROOM * reach)),
    )


def channel_slopes(fit: Regression) -> Figure:
    """Each is multiplied by its channel's standard deviation, so that they share an axis."""
    curves, spreads = fit.curves, Stacking.of(fit.curves).spreads
    drawn, at_points = drawn_points(curves.grid), fit.method == POINTS
    grid, bands = curves.grid[drawn], fit.band() if fit.method == SMOOTH else None
    layers: list[Layer] = [ZERO_LINE]
    for at, (name, color) in enumerate(channel_colors(curves.channels).items()):
        label = name * (at < len(colors.CLASSES) - 1)
        if at_points:
            own = fit.point_channels == name
            points, coef = fit.points[own], spreads[at] * fit.coef[own]
            layers.append(Bundle(np.c_[points, points], np.c_[0 * coef, coef], color=color, width=2.5))
            layers.append(Points(points, coef, color=color, size=10, label=label))
            continue
        if bands is not None and label:
            low, high = (spreads[at] * limit[at, drawn] for limit in bands)
            layers.append(Band(grid, low, high, color=color, alpha=0.15))
        layers.append(Line(grid, spreads[at] * fit.slope[at, drawn], color=color, label=label))
    usual = np.abs(fit.path.coef(fit.path.best).reshape(-1, curves.m) / (1 if at_points else curves.weights))
    shown = bands or (fit.value_coef if at_points else fit.slope)
    now = np.abs(np.array(shown) * spreads[:, None])
    return Figure(
        "slope",
        "The coefficient of each point" if at_points else "The slope β(t) of each channel",
        layers,
        t_axis(curves),
        Axis("per standard deviation of the channel", _slope_limits(2 * usual.max(), HEADROOM * now.max())),
        note="with 95% bands" * (bands is not None),
    )


def point_coefficients(fit: Regression, truth: Array | None) -> Figure:
    """`truth` is the true coefficient of every point of the grid."""
    points, coef = fit.points, fit.coef
    layers: list[Layer] = [
        ZERO_LINE,
        Bundle(np.c_[points, points], np.c_[0 * coef, coef], color=colors.GREEN, width=2.5),
        Points(points, coef, color=colors.GREEN, size=10, label="estimate"),
    ]
    if truth is not None:
        layers.append(Line(fit.curves.grid, truth, width=2, dash="dashed", label="truth"))
    one_point = np.abs(fit.task.learner.path(Recipe(POINTS)).coef(1)).max()
    limits = either_side(stepped(HEADROOM * np.abs(coef).max(), 2 * one_point))
    return Figure(
        "slope", "The coefficient of each point", layers, t_axis(fit.curves), Axis("coefficient", limits)
    )


def _slope_limits(usual: float, needed: float) -> Interval:
    """A much smoother slope is so much smaller that it would look flat, so there the axis shrinks too."""
    while 0 < needed < usual / SMALLEST_SLOPE:
        usual /= SMALLEST_SLOPE
    return either_side(stepped(needed, usual))


def response_limits(held_out: RegressionValidation) -> Interval:
    """The measured range with a margin, which grows only if predictions would fall outside."""
    measured = held_out.task.cases.targets
    middle, half = (measured.max() + measured.min()) / 2, np.ptp(measured) / 2
    reach = stepped(np.abs(held_out.predicted - middle).max(), 1.4 * half)
    return float(middle - reach), float(middle + reach)


def drawn_dots(held_out: RegressionValidation) -> Array:
    return spread_indices(len(held_out.rows), MOST_DOTS)


def _dots(held_out: RegressionValidation, x: Array, y: Array, selected: Sequence[int]) -> list[Layer]:
    drawn, rows = drawn_dots(held_out), held_out.rows
    lit = np.flatnonzero(np.isin(rows, selected))[:MOST_DOTS]
    names = remembered(held_out.task, "names", lambda: curve_names(held_out.curves, rows[drawn]))
    return [
        Points(
            x[drawn], y[drawn], color=colors.BLUE, alpha=0.65, size=7 if len(drawn) < 300 else 4, names=names
        ),
        Points(x[lit], y[lit], color=colors.ORANGE, size=9),
    ]


def against_measured(
    held_out: RegressionValidation, selected: Sequence[int] = (), linked: bool = True
) -> Figure:
    name, limits = held_out.response_name, response_limits(held_out)
    low, high = map(share_text, held_out.r_squared_interval)
    some = f"; {MOST_DOTS:,} of {len(held_out.rows):,} drawn" * (len(held_out.rows) > MOST_DOTS)
    return Figure(
        "measured",
        "Held out: predicted against measured",
        [
            Line(limits, limits, width=1.5, dash="dashed"),
            *_dots(held_out, held_out.measured, held_out.predicted, selected),
        ],
        Axis(f"measured {name}", limits),
        Axis(f"predicted {name}", limits),
        note=f"R² {share_text(held_out.r_squared)} (95%: {low} to {high}){some}"
        * bool(np.isfinite(held_out.r_squared)),
        hint="draw a loop" * linked,
        gesture="lasso" if linked else None,
    )


def residuals(held_out: RegressionValidation, selected: Sequence[int] = ()) -> Figure:
    name, limits, errors = held_out.response_name, response_limits(held_out), held_out.accuracy.errors
    low, high = held_out.bias_interval
    reach = stepped(1.05 * np.abs(errors).max(), held_out.baseline_rmse / 2**20)
    return Figure(
        "residuals",
        "Held-out errors",
        [
            Band(limits, [low, low], [high, high], color=colors.GREEN, alpha=0.2),
            Rules([0], vertical=False),
            *_dots(held_out, held_out.predicted, errors, selected),
        ],
        Axis(f"predicted {name}", limits),
        Axis(with_unit("predicted − measured", name), either_side(reach)),
        note=f"bias {number(held_out.bias, 2)} (95%: {number(low, 2)} to {number(high, 2)})",
        hint="draw a loop",
        gesture="lasso",
    )


def errors_by_setting(fit: Regression, held_out: RegressionValidation) -> Figure:
    curve, is_smooth = fit.error_curve(), fit.method == SMOOTH
    settings = curve.settings
    low, high = (settings.min() / 2, settings.max() * 2) if is_smooth else (0.5, len(settings) + 0.5)
    own = fit.setting or 0
    return Figure(
        "errors",
        "Error as the model is tuned",
        [
            Line(settings, curve.training, color=colors.GREY, width=1.5, dash="dotted", label="training"),
            Line(settings, curve.choosing, color=colors.GREY, width=2, label="inner folds"),
            Line(settings, curve.held_out, color=colors.BLUE, width=2, label="held out"),
            Rules([curve.automatic], label="chosen"),
            Points([own], [held_out.rmse], color=colors.GREEN, size=13),
        ],
        Axis(SETTING_TITLES[fit.method], (min(low, own), max(high, own)), log=is_smooth, whole=not is_smooth),
        _error_axis(fit, curve.choosing, held_out.rmse),
    )


def errors_by_ridge(fit: Regression) -> Figure:
    kernel = fit.leading_kernel
    layers = [
        Line(RIDGES, kernel.held_out_rmse, color=colors.GREY, width=2, label=choosing_words(fit)),
        Rules([kernel.ridge], label="automatic"),
    ]
    x_axis = Axis("ridge λ ÷ mean eigenvalue", log=True)
    return Figure(
        "errors", "Error of the best kernel", layers, x_axis, _error_axis(fit, kernel.held_out_rmse)
    )


def _error_axis(fit: Regression, errors: Array, marked: float = 0) -> Axis:
    """Wild errors at the flexible end would flatten the part that matters, so only a `marked` one gets room."""
    spread = float(fit.task.learner.cases.targets.std())
    top = max(min(1.3 * max(spread, errors.min()), 5 * errors.min()), 1e-6 * spread)
    return Axis(with_unit("RMSE", fit.response_name), (0, stepped(1.05 * marked, top)))
