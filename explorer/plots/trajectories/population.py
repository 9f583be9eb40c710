"""Figures of the fitted model, and of its check."""

import numpy as np

from explorer.plots import colors
from explorer.plots.common import curve_names, t_axis
from explorer.plots.figures import Axis, Board, Figure
from explorer.plots.layers import Band, Bundle, Layer, Line, Points, Rules
from explorer.plots.marks import ZERO_LINE
from explorer.plots.registry import plots_of
from explorer.plots.text import drawn_note
from explorer.plots.trajectories.cohort import class_tints, value_axis, value_limits, visit_dots
from explorer.stats.checks import Array
from explorer.stats.grids import spread_indices
from explorer.stats.headers import level_text
from explorer.stats.memo import remembered
from explorer.stats.naming import with_unit
from explorer.stats.trajectories.population import Population
from explorer.stats.trajectories.trajectories import Trajectories
from explorer.stats.trajectories.validation import TrajectoryValidation
from explorer.stats.words import percent

MOST_MEANS = len(colors.CLASSES)
MOST_DOTS = 1000
LEVELS = np.r_[np.linspace(0.05, 0.95, 19), 0.99]


@plots_of(Trajectories)
def trajectories_board(fit: Trajectories) -> Board:
    return population_board(fit.population)


@plots_of(Population)
def population_board(
    population: Population, k: int = 3, true_mean: Array | None = None, true_noise: float | None = None
) -> Board:
    return Board(
        [
            [means(population, true_mean), spreads(population, true_noise)],
            [components(population, k), scores(population)],
        ]
    )


def means(population: Population, truth: Array | None) -> Figure:
    cohort, grid, (lows, highs) = population.cohort, population.grid, population.mean_band
    layers: list[Layer] = [remembered(population, "visits", lambda: visit_dots(population.paths))]
    tints = class_tints(cohort) if cohort.classes else (colors.BLUE,)
    for place, name in enumerate(population.mean_names[:MOST_MEANS]):
        layers += [
            Band(grid, lows[place], highs[place], color=tints[place], alpha=0.25),
            Line(grid, population.means[place], color=tints[place], label=name),
        ]
    if truth is not None:
        layers.append(Line(cohort.grid, truth, width=2, dash="dashed", label="truth"))
    note = f"{MOST_MEANS} of {len(cohort.classes)} classes" * (len(cohort.classes) > MOST_MEANS)
    return Figure(
        "mean", "The mean, with its 95% band", layers, t_axis(cohort.curves), value_axis(cohort), note=note
    )


def spreads(population: Population, true_noise: float | None) -> Figure:
    cohort, grid = population.cohort, population.grid
    layers: list[Layer] = [
        Line(grid, population.path_sd, color=colors.BLUE, label="between paths"),
        Line(grid, population.noise_sd, color=colors.ORANGE, label="noise"),
    ]
    if true_noise is not None:
        layers.append(Rules([true_noise], vertical=False, label="true noise"))
    top = 1.15 * float(max(population.path_sd.max(), population.noise_sd.max(), true_noise or 0))
    y_axis = Axis(with_unit("standard deviation", cohort.value_name), (0, top))
    return Figure("spread", "Real differences and noise", layers, t_axis(cohort.curves), y_axis)


def components(population: Population, k: int) -> Figure:
    shown = zip(population.components[:k], population.explained, colors.CLASSES, strict=False)
    layers: list[Layer] = [ZERO_LINE]
    for number, (component, share, color) in enumerate(shown, 1):
        layers.append(Line(population.grid, component, color=color, label=f"{number}: {percent(share)}"))
    reach = 1.1 * float(np.abs(population.components[: max(k, 4)]).max())
    x_axis = t_axis(population.cohort.curves)
    return Figure("components", "The components", layers, x_axis, Axis("component", (-reach, reach)))


def scores(population: Population) -> Figure:
    title, paths = "Each curve's expected scores", population.paths
    if population.scores.shape[1] < 2:
        return Figure("scores", title, message="The paths differ in one way only.")
    rows, tints = spread_indices(paths.curves.n, MOST_DOTS), class_tints(paths.cohort)
    dots = Points(
        population.scores[rows, 0],
        population.scores[rows, 1],
        size=6,
        alpha=0.7,
        names=curve_names(paths.curves, rows),
        shade=(paths.group[rows] + 0.5) / len(tints),
        palette=tints,
    )
    note = drawn_note(len(rows), paths.curves.n)
    return Figure(
        "scores", title, [dots], Axis("score on component 1"), Axis("score on component 2"), note=note
    )


@plots_of(TrajectoryValidation)
def validation_board(held_out: TrajectoryValidation, level: float = 0.95) -> Board:
    return Board([[against_measured(held_out, level), coverage(held_out, level)]])


def against_measured(held_out: TrajectoryValidation, level: float) -> Figure:
    cohort, (low, high), total = held_out.paths.cohort, held_out.interval(level), len(held_out.rows)
    some = spread_indices(total, MOST_DOTS)
    some = some[np.argsort(held_out.predicted[some])]
    x, y, limits = held_out.predicted[some], held_out.measured[some], value_limits(cohort)
    missed = (y < low[some]) | (y > high[some])
    names = curve_names(cohort.curves, held_out.rows[some])
    layers = [
        Bundle(
            np.c_[x, x],
            np.c_[low[some], high[some]],
            color=colors.SKY,
            alpha=0.3,
            label=f"{level_text(level)} interval",
        ),
        Line(limits, limits, width=1.5, dash="dashed"),
        Points(x, y, color=colors.BLUE, size=5, alpha=0.7, names=names),
        Points(x[missed], y[missed], color=colors.ORANGE, size=7, label="outside it"),
    ]
    return Figure(
        "measured",
        "Held out: each last visit against its forecast",
        layers,
        Axis(f"forecast {cohort.value_name}"),
        Axis(f"measured {cohort.value_name}", limits),
        note=drawn_note(len(some), total),
    )


def coverage(held_out: TrajectoryValidation, level: float) -> Figure:
    shares = remembered(held_out, "coverage", lambda: [held_out.coverage(own) for own in LEVELS])
    layers = [
        Line([0, 1], [0, 1], width=1.5, dash="dashed", label="as promised"),
        Line(LEVELS, shares, color=colors.BLUE, label="held out"),
        Points([level], [held_out.coverage(level)], color=colors.ORANGE, size=12),
    ]
    axes = (
        Axis("the intervals' level", (0, 1.02), percent=True),
        Axis("visits within them", (0, 1.02), percent=True),
    )
    return Figure("coverage", "Do the intervals keep their promise?", layers, *axes)
