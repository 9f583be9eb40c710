"""Figures for a study: its means against the theory, and the replicates behind one step of its grid."""

import numpy as np

from explorer.plots.colors import FAINT, GREY, INK
from explorer.plots.figures import Axis, Board, Figure, Table
from explorer.plots.layers import Band, Bundle, Layer, Line, Points, Rules
from explorer.plots.marks import GOLDEN
from explorer.plots.registry import plots_of
from explorer.plots.studies.series import Series
from explorer.stats.checks import Array
from explorer.stats.grids import log_spaced
from explorer.stats.studies.result import StudyResult
from explorer.stats.studies.study import Study
from explorer.stats.words import count

MOST_DOTS = 2400
MOST_NAMED_TICKS = 10
RUNNING_POINTS = 70
# The first intervals are enormous, and would set the scale.
FIRST_BANDED, FIRST_FRAMED = 5, 15


@plots_of(StudyResult)
def board(result: StudyResult, step: int = -1, wanted: int = 0, most: int = 0) -> Board:
    """`step` is the value of the first setting that is shown in detail.

    `wanted` replicates are on their way, and their axis ends at `most`.
    """
    title, wanted = result.design.experiment.title, wanted or result.replicates
    if not result.measures:
        message = (
            f"No result yet, out of {count(wanted, 'replicate')}." if wanted else "It has not been run yet."
        )
        return Board([[Figure("means", title, message=message)]])
    series = Series(result)
    step %= len(series.steps)
    return Board(
        [
            [means_figure(series, step), dots_figure(series, step)],
            [running_figure(series, step, wanted, most or wanted), table_figure(series, step)],
        ],
        heights=(5, 4),
    )


@plots_of(Study)
def board_so_far(study: Study) -> Board:
    return board(study.so_far())


def places(series: Series) -> tuple[Array, bool]:
    """Where the steps lie along the axis, and whether it is logarithmic."""
    if (x := series.result.x) is None:
        return np.arange(len(series.steps), dtype=float), False
    return x, bool(x.min() > 0 and x.max() >= 8 * x.min())


def nearest_step(series: Series, x: float) -> int:
    at, log = places(series)
    return int(np.abs(np.log(at / max(x, 1e-300)) if log else at - x).argmin())


def means_figure(series: Series, step: int) -> Figure:
    result, experiment = series.result, series.result.design.experiment
    at, log = places(series)
    order, size = at.argsort(), len(series.names)
    along = np.log(at) if log else at
    span = np.ptp(along) or 1.0
    # Side by side, so that no error bar hides another; but along a slope that would look like a difference.
    gap = min(0.012, 0.06 / size) if result.design.rate is None else 0
    dodged = along[:, None] + (np.arange(size) - (size - 1) / 2) * span * gap
    ends = np.array([along.min() - 0.06 * span, along.max() + 0.06 * span])
    x, ends = (np.exp(dodged), np.exp(ends)) if log else (dodged, ends)
    low, high = series.by_step(_drawable(series, result.mean, result.interval))
    layers: list[Layer] = [
        Rules([at[step]], color=FAINT, width=26, dash="solid", alpha=0.45),
        *_theory_layers(series, x, order, ends),
        Bundle(x[order].T, series.mean[order].T, series.shades, series.palette, width=1.5, alpha=0.7),
        Bundle(
            np.c_[x.ravel(), x.ravel()],
            np.c_[low.ravel(), high.ravel()],
            np.tile(series.shades, len(at)),
            series.palette,
            width=2.5,
            framed=result.replicates >= FIRST_FRAMED,
        ),
    ]
    for index, (name, color) in enumerate(zip(series.names, series.palette, strict=True)):
        has_mean = ~np.isnan(series.mean[:, index])  # a method may fail in every replicate
        layers.append(Points(x[has_mean, index], series.mean[has_mean, index], 9, color=color, label=name))
    named = len(at) <= MOST_NAMED_TICKS or result.x is None
    ticks = dict(zip(at.tolist(), series.steps, strict=True)) if named else None
    return Figure(
        "means",
        f"{experiment.title}: means with 95% intervals",
        layers,
        Axis(series.axis_name, (ends[0], ends[1]), log=log, ticks=ticks),
        _quantity_axis(series),
        width=3,
        gesture="pick",
    )


def _theory_layers(series: Series, at: Array, order: Array, ends: Array) -> list[Layer]:
    """`at` is where each mean is drawn, as steps × series."""
    design = series.result.design
    if (rate := design.rate) is not None and series.result.x is not None and len(at) > 1:
        # Theory gives the slope alone, so each line passes through the middle of its series.
        heights = np.exp(np.log(series.mean / at**rate).mean(axis=0))
        x, lines, label = ends, np.outer(heights, ends**rate), f"slope {rate:.3g}".replace("-", "−")
    else:
        known = ~np.isnan(series.theory).all(axis=0)
        x, lines, label = at[order].T[known], series.theory[order].T[known], design.experiment.theory_name
        if len(lines) and (lines == lines[:, :1]).all():
            x, lines = ends, np.unique(lines[:, :1], axis=0).repeat(2, axis=1)
    return [Bundle(x, lines, color=INK, width=1.8, dash="dashed", label=label)] if len(lines) else []


def table_figure(series: Series, step: int) -> Figure:
    result, title = series.result, f"Mean ± standard error{series.place(step)}"
    failed = result.failed[series.cells_at(step)].repeat(len(result.measures))
    columns = {
        "": series.names,
        "mean": [series.estimate(step, index) for index in range(len(series.names))],
    }
    if not np.isnan(series.theory).all():
        columns[result.design.experiment.theory_name] = [series.text(value) for value in series.theory[step]]
    columns["failed"] = [f"{amount:,}" for amount in failed]
    total = len(result.failed_tasks)
    note = f"{count(result.replicates, 'replicate')}; " + (
        f"{total:,} failed in all, most often with {next(iter(result.failures)).partition(':')[0]}"
        if total
        else "none failed"
    )
    table = Table(list(columns), list(zip(*columns.values(), strict=True)))
    return Figure("table", title, table=table, note=note, width=2)


def running_figure(series: Series, step: int, wanted: int, most: int) -> Figure:
    result, most = series.result, max(most, 2)
    stops = log_spaced(most, RUNNING_POINTS)
    counts = np.r_[stops[stops < result.replicates], result.replicates]
    mean, interval = result.running(series.cells_at(step), counts)
    low, high = _drawable(series, mean, interval).reshape(2, len(counts), -1)
    means, layers = mean.reshape(len(counts), -1), []
    for index, color in enumerate(series.palette):
        kept = (counts >= FIRST_BANDED) & ~np.isnan(low[:, index])
        layers.append(
            Band(counts[kept], low[kept, index], high[kept, index], color=color, alpha=0.18, framed=False)
        )
    late, theory = counts >= FIRST_FRAMED, series.theory[step]
    room = np.r_[
        np.fmin.reduce(low[late], None, initial=np.nan), np.fmax.reduce(high[late], None, initial=np.nan)
    ]
    room = room[~np.isnan(room)]
    return Figure(
        "running",
        f"The mean settles{series.place(step)}",
        [
            Rules([wanted], color=GREY, dash="dotted", label=f"R = {wanted:,}"),
            *layers,
            Points(np.ones(len(room)), room, alpha=0),
            Rules(np.unique(theory[~np.isnan(theory)]), vertical=False),
            Bundle(counts, means.T, series.shades, series.palette, width=2.2),
            *(
                Line([], [], color=color, label=name)
                for name, color in zip(series.names, series.palette, strict=True)
            ),
        ],
        Axis("replicates", (1, 1.15 * most), log=True, whole=True),
        _quantity_axis(series),
        width=3,
        note="with 95% bands",
    )


def dots_figure(series: Series, step: int) -> Figure:
    size, result = len(series.names), series.result
    values = series.by_step(result.values)[: max(MOST_DOTS // size, 1), step]
    replicate, index = np.nonzero(~np.isnan(values))
    rows, has_mean = -np.arange(size, dtype=float), ~np.isnan(series.mean[step])
    # A dot keeps its place as others join it.
    heights = rows[index] + 0.6 * ((replicate * GOLDEN + 0.5) % 1 - 0.5)
    layers = [
        Points(
            values[replicate, index],
            heights,
            5,
            shade=series.shades[index],
            palette=series.palette,
            alpha=0.55,
        ),
        Bundle(
            np.c_[series.theory[step], series.theory[step]],
            rows[:, None] + [-0.45, 0.45],
            width=1.8,
            dash="dashed",
        ),
        Points(series.mean[step, has_mean], rows[has_mean], 13, "diamond", label="mean"),
    ]
    return Figure(
        "dots",
        f"Each replicate{series.place(step)}",
        layers,
        _quantity_axis(series),
        Axis("", (0.45 - size, 0.55), ticks=dict(zip(rows.tolist(), series.names, strict=True))),
        width=2,
        note=f"the first {len(values):,}" if len(values) < result.replicates else "",
    )


def _quantity_axis(series: Series) -> Axis:
    experiment = series.result.design.experiment
    return Axis(experiment.quantity, log=series.log, percent=experiment.percent)


def _drawable(series: Series, mean: Array, interval: Array) -> Array:
    """An interval from a few replicates may pass what its axis can show."""
    return np.maximum(interval, mean / 10) if series.log else interval
