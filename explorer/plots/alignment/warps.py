"""Figures of an alignment: the curves on their way, the warps, the means and the shares of the variance."""

from dataclasses import replace
from typing import Any

import numpy as np

from explorer.plots import colors
from explorer.plots.common import (
    FEW_GAPS,
    MOST_CHANNELS_DRAWN,
    crowd_layers,
    curve_layers,
    drawn_points,
    drawn_rows,
    t_axis,
)
from explorer.plots.figures import Axis, Board, Figure
from explorer.plots.layers import Band, Bundle, Layer, Line
from explorer.plots.limits import either_side, padded, stepped
from explorer.plots.registry import plots_of
from explorer.plots.text import joined_notes
from explorer.stats.alignment.align import Alignment
from explorer.stats.alignment.simulation import WarpedSample
from explorer.stats.alignment.step import LONGEST_GAP, span_header
from explorer.stats.checks import Array
from explorer.stats.curves import Curves
from explorer.stats.grids import nearest_indices, spread_indices
from explorer.stats.memo import remembered
from explorer.stats.words import count, percent

WARP_POINTS = 60  # a warp is smooth
TRUE_WARPS_DRAWN = 6
MARGIN = 0.05


@plots_of(Alignment)
def warps_board(fit: Alignment, amount: float = 1, truth: WarpedSample | None = None) -> Board:
    """The curves are drawn with this `amount` of their warps."""
    names = fit.curves.channels[:MOST_CHANNELS_DRAWN]
    curves = [curves_figure(fit, name, amount) for name in names]
    if fit.is_by_channel:
        return Board([curves, [moves_figure(fit, name, amount) for name in names]], heights=(6, 5))
    moves, rest = moves_figure(fit, names[0], amount, truth), [means_figure(fit, truth), shares_figure(fit)]
    return Board([[*curves, moves], rest] if len(curves) == 1 else [curves, [moves, *rest]], heights=(6, 5))


@plots_of(WarpedSample)
def sample_board(truth: WarpedSample) -> Board:
    curves, grid = truth.curves, truth.curves.grid
    shape = Line(grid, truth.shape, dash="dashed", label="true shape")
    moves = Bundle(grid, (truth.warps - grid)[drawn_rows(curves)], color=colors.BLUE, alpha=0.5)
    return Board(
        [
            [
                Figure(
                    "curves", "Curves", [*crowd_layers(curves), shape], t_axis(curves), value_axis(curves)
                ),
                Figure("warps", "The true warps", [moves], t_axis(curves), Axis("γ(t) − t")),
            ]
        ]
    )


def drawn_curves(fit: Alignment, channel: str, amount: float) -> Curves:
    """With this `amount` of their warps. Their gaps are judged before the move, which changes their lengths."""
    raw, shown = fit.curves.channel(channel), fit.partly_aligned(amount).channel(channel)
    if not _has_many_gaps(raw):
        return shown
    origins = nearest_indices(raw.grid, raw.grid + amount * (fit.warps_of(channel) - raw.grid))
    return replace(shown, filled=np.take_along_axis(joined(raw).filled, origins, axis=1))


def joined(curves: Curves) -> Curves:
    """Of many gaps only the long ones stay marked, since the eye cannot follow a curve that is mostly dots."""
    if not _has_many_gaps(curves):
        return curves
    return remembered(curves, "short gaps joined", lambda: replace(curves, filled=_long_gaps(curves)))


def _has_many_gaps(curves: Curves) -> bool:
    return bool(curves.filled.mean() > FEW_GAPS)


def _long_gaps(curves: Curves) -> Array:
    grid, filled = curves.grid, curves.filled
    last_seen = np.maximum.accumulate(np.where(filled, grid[0], grid), axis=1)
    next_seen = np.minimum.accumulate(np.where(filled, grid[-1], grid)[:, ::-1], axis=1)[:, ::-1]
    return next_seen - last_seen > LONGEST_GAP * np.ptp(grid)


def gaps_note(*raw: Curves) -> str:
    return "joined across short gaps" * any(map(_has_many_gaps, raw))


def value_axis(curves: Curves) -> Axis:
    """It covers the curves however they are warped."""
    return Axis(curves.value_name, remembered(curves, "value limits", lambda: padded(curves.values, MARGIN)))


def drawn_line(grid: Array, values: Array, **style: Any) -> Line:
    drawn = drawn_points(grid)
    return Line(grid[drawn], values[drawn], **style)


def curves_figure(fit: Alignment, channel: str, amount: float) -> Figure:
    raw, moved = fit.curves.channel(channel), drawn_curves(fit, channel, amount)
    title = {0.0: "The raw curves", 1.0: "The aligned curves"}.get(
        amount, f"{amount:.0%} of the way to aligned"
    )
    place, channels = fit.curves.channels.index(channel), len(fit.curves.channels)
    some = f"{MOST_CHANNELS_DRAWN} of {channels} channels drawn" * (
        channels > MOST_CHANNELS_DRAWN and not place
    )
    return Figure(
        f"curves-{place + 1}" if place else "curves",
        title + f": {channel}" * (channels > 1),
        [*crowd_layers(moved), drawn_line(raw.grid, moved.values.mean(axis=0), label="mean")],
        t_axis(raw),
        value_axis(raw),
        note=joined_notes(gaps_note(raw), some),
    )


def _moves(fit: Alignment, warps: Array) -> Curves:
    drawn, curves = spread_indices(fit.curves.m, WARP_POINTS), fit.curves
    return Curves((warps - curves.grid)[:, drawn], curves.grid[drawn], curves.labels, curves.ids)


def _warps_title(fit: Alignment, channel: str) -> str:
    return f"The warps{f' of {channel}' * fit.is_by_channel}: above 0, a curve runs late"


def moves_figure(fit: Alignment, channel: str, amount: float, truth: WarpedSample | None = None) -> Figure:
    curves, place = fit.curves, fit.curves.channels.index(channel)
    moves = remembered(fit, ("moves", channel), lambda: _moves(fit, fit.warps_of(channel)))
    layers = crowd_layers(Curves(amount * moves.values, moves.grid, curves.labels, curves.ids))
    if truth is not None:
        some = _moves(fit, truth.warps).values[:TRUE_WARPS_DRAWN]
        label = f"true, for {count(len(some), 'curve')}"
        layers.append(Bundle(moves.grid, some, dash="dashed", width=1.5, label=label))
    limits = either_side(stepped(np.abs(moves.values).max(), np.ptp(curves.grid) / 8))
    y = Axis(span_header("γ(t) − t", curves.t_name), limits)
    return Figure(
        f"warps-{place + 1}" if place else "warps", _warps_title(fit, channel), layers, t_axis(curves), y
    )


def means_figure(fit: Alignment, truth: WarpedSample | None = None, channel: str | None = None) -> Figure:
    name = channel or fit.leading_channel
    raw, aligned = fit.curves.channel(name), fit.aligned.channel(name)
    layers: list[Layer] = [
        drawn_line(raw.grid, raw.values.mean(axis=0), color=colors.GREY, label="before"),
        drawn_line(raw.grid, aligned.values.mean(axis=0), color=colors.GREEN, label="after"),
    ]
    if truth is not None:
        layers.append(drawn_line(raw.grid, truth.shape, width=1.5, dash="dashed", label="truth"))
    return Figure("means", "The mean, before and after", layers, t_axis(raw), value_axis(raw))


def shares_figure(fit: Alignment) -> Figure:
    """The two areas are in the proportion of the shares."""
    drawn = drawn_points(fit.curves.grid)
    grid, (total, left) = fit.curves.grid[drawn], (variance[drawn] for variance in fit.variances)
    top = total.max() or 1
    return Figure(
        "shares",
        "The variance, in two parts",
        [
            Band(
                grid,
                left / top,
                np.maximum(total, left) / top,
                color=colors.AMBER,
                alpha=0.6,
                label=f"timing, {percent(fit.timing_share)}",
            ),
            Band(
                grid,
                0 * grid,
                left / top,
                color=colors.PURPLE,
                alpha=0.6,
                label=f"amplitude, {percent(fit.amplitude_share)}",
            ),
            Line(grid, total / top, width=1.5, label="total"),
        ],
        t_axis(fit.curves),
        Axis("variance ÷ its peak", (0, max(1.1, float(left.max() / top)))),
    )


def new_board(fit: Alignment, new: Alignment) -> Board:
    """The `new` curves over those that made the template, before and after."""
    name = fit.leading_channel
    raw, move = fit.curves.channel(name), span_header("γ(t) − t", fit.curves.t_name)

    def figure(key: str, title: str, old: Curves, own: Curves, quantity: str, note: str = "") -> Figure:
        layers = [
            *curve_layers(old, color=colors.FAINT),
            *curve_layers(own, color=colors.ORANGE, width=1.5, label="new"),
        ]
        return Figure(key, title, layers, t_axis(old), Axis(quantity), note=note)

    def curves(key: str, title: str, amount: float) -> Figure:
        old, own = drawn_curves(fit, name, amount), drawn_curves(new, name, amount)
        return figure(key, title, old, own, raw.value_name, gaps_note(raw, new.curves.channel(name)))

    above = [curves("new", "Before alignment", 0), curves("new-aligned", "After alignment", 1)]
    old, own = _moves(fit, fit.warps_of(name)), _moves(new, new.warps_of(name))
    moves = figure("warps", _warps_title(fit, name), old, own, move)
    return Board([above, [moves]], heights=(6, 5))
