"""The figures on which landmarks are chosen, and each curve's own are dragged."""

from dataclasses import replace

import numpy as np

from explorer.plots import colors
from explorer.plots.alignment import warps
from explorer.plots.common import curve_names, drawn_rows, t_axis
from explorer.plots.figures import Board, Figure
from explorer.plots.layers import Handles, Points, Rules
from explorer.stats.alignment.align import Alignment
from explorer.stats.alignment.simulation import WarpedSample
from explorer.stats.alignment.warps import values_at

OWN = "own"


def editing_board(fit: Alignment, amount: float, row: int, truth: WarpedSample | None = None) -> Board:
    """`row` is the curve whose landmarks can be dragged."""
    name = fit.leading_channel
    raw, curves = fit.curves.channel(name), warps.curves_figure(fit, name, amount)
    moved = fit.partly_aligned(amount).channel(name).values[row]
    picked = warps.drawn_line(raw.grid, moved, color=colors.AMBER)
    curves = replace(curves, layers=[*curves.layers, picked], gesture="pick", hint="click one to edit it")
    below = [warps.moves_figure(fit, name, amount, truth), _means(fit, truth), warps.shares_figure(fit)]
    return Board([[curves, _own_landmarks(fit, row)], below], heights=(6, 5))


def _own_landmarks(fit: Alignment, row: int) -> Figure:
    raw, times = fit.curves.channel(fit.leading_channel), fit.landmark_times
    heights, rows = values_at(raw.values, raw.grid, times), drawn_rows(raw)
    layers = [
        Points(
            times[rows].ravel(),
            heights[rows].ravel(),
            color=colors.GREY,
            size=5,
            label="all curves' landmarks",
        ),
        warps.drawn_line(raw.grid, raw.values[row], color=colors.AMBER),
        Handles(times[row], heights[row], upright=True, color=colors.GREEN),
    ]
    return Figure(
        OWN,
        f"Before alignment: curve {curve_names(raw, np.array([row]))[0]}",
        layers,
        t_axis(raw),
        warps.value_axis(raw),
        note="" if fit.leading.warped.are_own[row].all() else "placed by its warp",
        gesture="edit",
        hint="drag its landmarks",
    )


def _means(fit: Alignment, truth: WarpedSample | None) -> Figure:
    figure, aligned = warps.means_figure(fit, truth), fit.aligned.channel(fit.leading_channel)
    heights = np.interp(fit.landmarks, aligned.grid, aligned.values.mean(axis=0))
    marks = (
        Rules(fit.landmarks, color=colors.GREEN),
        Handles(fit.landmarks, heights, upright=True, color=colors.GREEN),
    )
    return replace(
        figure,
        title="The mean's landmarks",
        layers=[*figure.layers, *marks],
        gesture="edit",
        hint="drag; click to add or remove",
    )
