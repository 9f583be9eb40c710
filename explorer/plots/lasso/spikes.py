"""Figures for a smooth curve with spikes."""

import numpy as np

from explorer.plots import colors
from explorer.plots.columns import column_axis, data_points, drawn, ends_of
from explorer.plots.figures import Axis, Board, Figure
from explorer.plots.layers import Bundle, Layer, Line, Points, Rules
from explorer.plots.registry import plots_of
from explorer.stats.checks import Array
from explorer.stats.lasso.spikes import SmoothWithSpikes

MOST_SPIKES_DRAWN = 500


@plots_of(SmoothWithSpikes)
def board(fit: SmoothWithSpikes, truth: Array | None = None) -> Board:
    return Board([[both_parts(fit, truth)], [residuals(fit), tuning(fit)]], heights=(12, 9))


def _largest_spikes(fit: SmoothWithSpikes) -> Array:
    return np.sort(np.argsort(-np.abs(fit.spikes))[: min(fit.flagged.sum(), MOST_SPIKES_DRAWN)])


def _x_axis(fit: SmoothWithSpikes) -> Axis:
    return column_axis(fit.names[0], ends_of(fit.x), fit.argument.is_date)


def both_parts(fit: SmoothWithSpikes, truth: Array | None) -> Figure:
    x, smooth, rows, spiked = fit.x, fit.smooth, drawn(len(fit.x)), _largest_spikes(fit)
    layers: list[Layer] = [data_points(x, fit.y, size=5)]
    if truth is not None:
        layers.append(Line(x, truth, width=1.5, dash="dashed", label="true smooth part"))
    stems = np.c_[x[spiked], x[spiked]], np.c_[smooth[spiked], fit.fitted[spiked]]
    layers += [
        Line(x[rows], fit.plain[rows], color=colors.ORANGE, width=1.5, label="a spline alone"),
        Bundle(stems[0], stems[1], color=colors.GREEN, width=2.5, label="spikes s"),
        Line(x[rows], smooth[rows], color=colors.BLUE, width=3, label="smooth part f"),
        Points(x[spiked], fit.y[spiked], color=colors.GREEN),
    ]
    return Figure(
        "parts",
        "A smooth curve plus spikes",
        layers,
        _x_axis(fit),
        Axis(fit.names[1]),
        note="a spike is its residual less τ",
    )


def residuals(fit: SmoothWithSpikes) -> Figure:
    scaled, spiked = (fit.y - fit.smooth) / fit.sigma, _largest_spikes(fit)
    layers = [
        data_points(fit.x, scaled, size=5, label=""),
        Points(fit.x[spiked], scaled[spiked], color=colors.GREEN),
        Rules([-fit.threshold, fit.threshold], vertical=False, label="±τ"),
    ]
    low, high = ends_of((fit.y - fit.plain) / fit.sigma)  # which no slider changes
    y_axis = Axis("residual (y − f)/σ", (min(1.2 * low - 1, -5), max(1.2 * high + 1, 5)))
    return Figure("residuals", "A residual beyond τ becomes a spike", layers, _x_axis(fit), y_axis)


def tuning(fit: SmoothWithSpikes) -> Figure:
    lams, scores = fit.tuning.lams, fit.tuning.scores
    best = np.interp(-np.log(fit.tuning.lam), -np.log(lams), scores)
    layers = [
        Line(lams, scores, color=colors.BLUE),
        Points([fit.tuning.lam], [best], color=colors.BLUE, size=10, label="automatic"),
        Rules([fit.lam], dash="solid", label="this λ", framed=False),
    ]
    name = fit.tuning.criterion
    y_axis = Axis(f"{name} ÷ σ²", log=name != "GCV")  # held-out errors span decades
    title = f"{name} without the spikes, at the automatic τ"
    return Figure("tuning", title, layers, Axis("λ", log=True), y_axis)
