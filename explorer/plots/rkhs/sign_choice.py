"""Figures for the sign-choice property."""

import numpy as np

from explorer.plots import colors
from explorer.plots.figures import Axis, Board, Figure
from explorer.plots.layers import Band, Bundle, Layer, Line, Points, Rules
from explorer.plots.marks import ZERO_LINE
from explorer.plots.registry import plots_of
from explorer.stats.checks import Array
from explorer.stats.rkhs.sign_choice import DECADES, STEPS_PER_DECADE, SignChoice
from explorer.stats.words import number

DECADES_IN_WINDOW = 2
# The window ends this far beyond the instant that it is centred on, in decades.
MARGIN = 0.3
_DEPTH = Axis(
    "t, on a logarithmic scale",
    (-DECADES - 0.5, 0.5),
    ticks={-40: "10⁻⁴⁰", -30: "10⁻³⁰", -20: "10⁻²⁰", -10: "10⁻¹⁰", 0: "1"},
)


@plots_of(SignChoice)
def board(result: SignChoice, depth: float | None = None) -> Board:
    """`depth` is −log₁₀ of the instant to look at, by default the latest that separates the classes."""
    step = step_at(result, result.separating_depth or 0 if depth is None else depth)
    return Board([[whole(result), window(result, step)], [gaps(result, step), chance(result, step)]])


def step_at(result: SignChoice, depth: float) -> int:
    return min(round(depth * STEPS_PER_DECADE), len(result.depths) - 1)


def _paths(result: SignChoice, steps: slice, unit: int) -> tuple[Array, list[Layer]]:
    """In units of the time at step `unit` and of its square root, in which Brownian motion looks the same."""
    t = 10 ** (result.depths[unit] - result.depths[steps])
    values = result.scaled[:, steps] * np.sqrt(t)
    return t, [
        Bundle(t, values[result.positive == own], color=colors.CLASSES[own], width=1.6, label=f"class {own}")
        for own in (0, 1)
    ]


def whole(result: SignChoice) -> Figure:
    layers = _paths(result, slice(4 * STEPS_PER_DECADE), 0)[1]
    return Figure(
        "paths", "Brownian paths with arbitrary labels", layers, Axis("time t", (0, 1)), Axis("path x(t)")
    )


def window(result: SignChoice, step: int) -> Figure:
    steps = slice(
        max(step - round(MARGIN * STEPS_PER_DECADE), 0), step + DECADES_IN_WINDOW * STEPS_PER_DECADE
    )
    shade = (result.positive + 0.5) / 2
    verdict = "the classes are separated" if result.gaps[step] > 0 else "the classes overlap"
    return Figure(
        "window",
        f"Zoomed in on t₀ = {number(result.times[step], 2)}: {verdict}",
        [
            ZERO_LINE,
            Rules([1], color=colors.GREEN, dash="solid"),
            *_paths(result, steps, step)[1],
            Points(
                np.ones(len(shade)), result.scaled[:, step], shade=shade, palette=colors.CLASSES[:2], size=11
            ),
        ],
        Axis("t ÷ t₀", (0, 2)),
        Axis("x(t) ÷ √t₀", (-3, 3)),
    )


def gaps(result: SignChoice, step: int) -> Figure:
    x, separated = -result.depths, result.gaps > 0
    return Figure(
        "gaps",
        "The gap between the classes at each instant",
        [
            Line(x, result.gaps, color=colors.GREY, width=0.8),
            Rules([0], vertical=False),
            Points(x[separated], result.gaps[separated], color=colors.GREEN, size=6, label="separated"),
            Points(
                x[result.signs_match],
                result.gaps[result.signs_match],
                size=11,
                hollow=True,
                label="by sign alone",
            ),
            Rules([x[step]], color=colors.GREEN, dash="solid", width=2),
        ],
        _DEPTH,
        Axis("gap ÷ √t"),
        hint="click to go there",
        gesture="pick",
    )


def chance(result: SignChoice, step: int) -> Figure:
    x = -result.depths
    return Figure(
        "chance",
        f"Chance that some instant from t to 1 separates {len(result.positive)} paths",
        [
            Band(x[::5], 0 * x[::5], result.chance[::5], color=colors.SKY, alpha=0.3),
            Line(x[::5], result.chance[::5], color=colors.BLUE, label="simulated"),
            Rules([1], vertical=False, label="the limit as t → 0"),
            Points([x[step]], [result.chance[step]], color=colors.GREEN, size=12),
        ],
        _DEPTH,
        Axis("chance", (0, 1.05), percent=True),
    )
