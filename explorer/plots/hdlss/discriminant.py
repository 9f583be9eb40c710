"""Figures for a linear rule on data: its projections, its direction as a shape, and shuffled labels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from explorer.plots import colors
from explorer.plots.common import Colors
from explorer.plots.figures import Axis, Board, Figure, or_message
from explorer.plots.hdlss.cases import (
    case_keys,
    case_points,
    change_figure,
    columns_figure,
    drawn,
    is_outline,
    jitter,
    palette_of,
)
from explorer.plots.layers import Bars, Layer, Rules
from explorer.plots.registry import plots_of
from explorer.plots.text import drawn_note
from explorer.stats.checks import Array
from explorer.stats.hdlss.cases import Cases
from explorer.stats.hdlss.discriminant import Discriminant, ShuffleTest
from explorer.stats.words import class_name, number


@plots_of(Discriminant)
def board(fit: Discriminant) -> Board:
    held_out = or_message("projections", "Projections", lambda: held_out_projections(fit))
    return Board([[held_out, shape_change(fit, is_outline(fit.cases))]])


def projections(
    title: str, samples: dict[str, tuple[Cases, Array]], palette: colors.Palette, extra: Sequence[Layer] = ()
) -> Figure:
    """A strip of scores for each of `samples`, the first on top."""
    layers: list[Layer] = [Rules([0], label="boundary"), *extra]
    for strip, (cases, scores) in enumerate(samples.values()):
        rows = drawn(cases)
        heights = 0.75 * jitter(cases.n)[rows] - strip
        style = {"size": 8 if len(rows) <= 100 else 5, "alpha": 0.8}
        layers += case_points(scores[rows], heights, cases, rows, palette, **style)
    return Figure(
        "projections",
        title,
        [*case_keys(cases, palette), *layers],
        Axis("distance from the boundary" + ", after standardising" * cases.standardise),
        Axis(limits=(0.5 - len(samples), 0.5), ticks={-strip: name for strip, name in enumerate(samples)}),
        note=drawn_note(len(rows), cases.n),
    )


def held_out_projections(
    fit: Discriminant, chosen: Colors | None = None, title: str = "Projections on the fitted direction"
) -> Figure:
    samples = {"training": (fit.cases, fit.scores), "held out": (fit.cases, fit.held_out_scores)}
    return projections(title, samples, palette_of(fit.cases, chosen))


def shape_change(fit: Discriminant, outline: bool, chosen: Colors | None = None) -> Figure:
    cases = fit.cases
    if cases.curves is None:
        title = f"The direction: positive towards {class_name(cases.classes[1])}"
        quantity = "weight of the standardised column" if cases.standardise else "weight"
        return columns_figure("change", title, cases, fit.direction, quantity)
    # The classes' own gap is often too small to see, so the step is as long as a typical curve's deviation.
    step = max(np.linalg.norm(cases.span.coordinates) / np.sqrt(cases.n), fit.gap / 2)
    ends = [
        (f"towards {class_name(label)}", color)
        for label, color in zip(cases.classes, palette_of(cases, chosen), strict=True)
    ]
    figure = change_figure(
        "The direction as a change of shape", cases.curves, step * fit.change, ends, outline
    )
    return replace(figure, note=f"magnified {number(2 * step / fit.gap, 2)} times")


@plots_of(ShuffleTest)
def shuffle_board(test: ShuffleTest) -> Board:
    return Board([shuffle_figures(test)])


def shuffle_figures(test: ShuffleTest) -> list[Figure]:
    return [
        _errors("training-errors", "Training error", test.training_errors, test.fit.training_error, test),
        _errors("held-out-errors", "Held-out error", test.cv_errors, test.cv_error, test),
    ]


def _errors(name: str, title: str, shuffled: Array, true: float, test: ShuffleTest) -> Figure:
    # Errors are multiples of 1/n, so each bin holds the same number of possible values.
    n = test.fit.cases.n
    edges = (np.arange(0, n + n // 30 + 2, n // 30 + 1) - 0.5) / n
    return Figure(
        name,
        f"{title} under {len(shuffled):,} shuffles",
        [
            Bars(edges, np.histogram(shuffled, edges)[0], color=colors.GREY, label="shuffled labels"),
            Rules([true], color=colors.GREEN, dash="solid", width=3, label="true labels"),
        ],
        Axis("error", (-0.03, max(0.75, shuffled.max() + 0.03, true + 0.03)), percent=True),
        Axis("shuffles", whole=True),
    )
