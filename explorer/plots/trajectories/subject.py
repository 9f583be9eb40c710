"""Figures of one subject."""

import numpy as np

from explorer.plots import colors
from explorer.plots.common import drawn_points, t_axis
from explorer.plots.figures import Axis, Board, Figure
from explorer.plots.layers import Band, Bundle, Handles, Interval, Layer, Line, Points
from explorer.plots.registry import plots_of
from explorer.plots.trajectories.cohort import MARGIN
from explorer.stats.checks import Array
from explorer.stats.headers import level_text
from explorer.stats.naming import with_unit
from explorer.stats.trajectories.subject import SubjectPath


@plots_of(SubjectPath)
def subject_board(subject: SubjectPath) -> Board:
    return Board([[path_figure(subject), narrowing(subject)]])


def path_figure(subject: SubjectPath, truth: Array | None = None, editable: bool = False) -> Figure:
    cohort, at, level = subject.cohort, drawn_points(subject.grid), level_text(subject.level)
    grid, known, time = subject.grid[at], subject.known, subject.forecast_time
    mean = cohort.law.mean_paths(grid).expected()[subject.group]
    layers: list[Layer] = [
        Band(
            grid,
            *np.array(subject.interval)[:, at],
            color=colors.SKY,
            alpha=0.18,
            label=f"{level} of measurements",
        ),
        Band(grid, *np.array(subject.band)[:, at], color=colors.BLUE, alpha=0.25, label=f"{level} band"),
        Line(grid, mean, color=colors.GREY, width=2, dash="dotted", label="mean"),
        Line(grid, subject.path[at], color=colors.BLUE, label="path"),
        Line([time, time], subject.forecast_interval, color=colors.GREEN, width=2),
        Points([time], [subject.forecast], color=colors.GREEN, size=14, marker="diamond", label="forecast"),
    ]
    if truth is not None:
        layers.append(Line(grid, truth[at], width=2, dash="dashed", label="truth"))
    times, values = subject.times, subject.values
    if editable:
        layers.append(Handles(times, values, color=colors.ORANGE, label="visits"))
    else:
        layers += [
            Points(times[:known], values[:known], color=colors.ORANGE, size=10, label="known"),
            Points(
                times[known:],
                values[known:],
                color=colors.ORANGE,
                size=10,
                hollow=True,
                label="not yet known",
            ),
        ]
    return Figure(
        "path",
        f"The path of {subject.name}",
        layers,
        t_axis(cohort.curves),
        Axis(cohort.curves.value_name, _steady_limits(subject, grid)),
        hint="click to add or remove a visit; drag one" * editable,
        gesture="edit" if editable else None,
    )


def _steady_limits(subject: SubjectPath, grid: Array) -> Interval:
    """They hold the usual values and all the subject's own, whichever are known, with room for a band about those."""
    low, high = subject.cohort.law.mean_paths(grid).interval(0.95)
    room = 2 * MARGIN * np.mean(high - low)
    return (
        float(min(low.min(), subject.values.min(initial=np.inf)) - room),
        float(max(high.max(), subject.values.max(initial=-np.inf) + room)),
    )


def narrowing(subject: SubjectPath) -> Figure:
    counts, widths, _ = subject.stages
    return Figure(
        "width",
        "The band's mean width",
        [
            Line(counts, widths, color=colors.BLUE),
            Points(counts, widths, color=colors.BLUE, size=5),
            Points([subject.known], [subject.width], color=colors.ORANGE, size=12),
        ],
        _visits_axis(counts),
        Axis(with_unit("width", subject.cohort.value_name), (0, 1.1 * float(widths.max()))),
    )


def forecast_by_visits(subject: SubjectPath) -> Figure:
    counts, _, found = subject.stages
    limits, cohort = np.transpose(found.interval(subject.level)), subject.cohort
    return Figure(
        "forecast",
        f"The forecast for {cohort.time_text(subject.forecast_time)}",
        [
            Bundle(np.c_[counts, counts], limits, color=colors.GREEN, width=2),
            Points(counts, found.expected(), color=colors.GREEN, size=10, marker="diamond"),
            Points([subject.known], [subject.forecast], color=colors.ORANGE, size=14, marker="diamond"),
        ],
        _visits_axis(counts),
        Axis(cohort.curves.value_name),
    )


def _visits_axis(counts: Array) -> Axis:
    return Axis("visits known", (-0.5, float(counts[-1]) + 0.5), whole=True)
