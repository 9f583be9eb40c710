"""Smoothed and rotated components beside the plain ones."""

from collections.abc import Sequence

import numpy as np

from explorer.plots import colors
from explorer.plots.common import drawn_points
from explorer.plots.data.components import figure_name, grid_axis
from explorer.plots.figures import Axis, Figure
from explorer.plots.layers import Bundle, Layer, Line, Points, Rules
from explorer.stats.checks import Array
from explorer.stats.components.adjustment import HeldOutErrors
from explorer.stats.components.scores import Expansion, ScoredCurves
from explorer.stats.components.truth import true_component
from explorer.stats.spectrum import Spectrum
from explorer.stats.words import number, percent

ERRORS_TITLE = "Variance missed in held-out curves"
CHANNEL_COLORS = tuple(dict.fromkeys([colors.PURPLE, colors.GREEN, *colors.CLASSES]))
ZERO = Rules([0], vertical=False, color=colors.FAINT)


def _drawn(part: Expansion, rows: int | slice) -> tuple[Array, Array]:
    columns = drawn_points(part.grid)
    return part.grid[columns], part.shapes[rows, columns]


def smoothed(
    result: ScoredCurves, plain: ScoredCurves, places: Sequence[Sequence[int]], theory: Spectrum | None
) -> list[Figure]:
    """Component j is drawn in the channels `places[j]`, all from 0. A channel has one colour in all the figures."""
    tints = dict(zip(sorted(set().union(*places)), CHANNEL_COLORS, strict=False))
    return [
        _smoothed_component(
            result, [(result.expansions[at], plain.expansions[at], tints[at]) for at in own], j, theory
        )
        for j, own in enumerate(places)
    ]


def _smoothed_component(
    result: ScoredCurves, parts: Sequence[tuple[Expansion, Expansion, str]], j: int, theory: Spectrum | None
) -> Figure:
    """Each of `parts` is a channel, smoothed and plain, and its colour. The axis follows the plain one alone."""
    layers: list[Layer] = [ZERO]
    for _, rough, color in parts:
        tint, alpha, label = (color, 0.45, "") if rough.channel else (colors.GREY, 1, "plain")
        layers.append(Line(*_drawn(rough, j), color=tint, alpha=alpha, width=1.5, label=label))
    if theory is not None:
        truth = true_component(theory, parts[0][1], j)
        layers.append(Line(theory.grid, truth, width=2, dash="dashed", label="truth"))
    reach = 1.25 * max(float(np.abs(layer.extent()[1]).max()) for layer in layers)
    layers += [
        Line(*_drawn(smooth, j), color=color, width=3, label=smooth.channel or "smoothed")
        for smooth, _, color in parts
    ]
    return Figure(
        f"smoothed-{j + 1}",
        f"Component {j + 1}",
        layers,
        grid_axis(parts[0][0]),
        Axis("weight", (-reach, reach) if reach else None),
        note=percent(result.explained[j]) + "; thin: plain" * (len(parts) > 1),
    )


def held_out_errors(tuning: HeldOutErrors, lam: float) -> Figure:
    least, first = float(tuning.errors.min()), float(tuning.errors[0])
    # The valley is shallow beside the climb that follows it.
    depth = max(4 * (first - least), 0.05 * least, 1e-9)
    layers = [
        Line(tuning.lams, tuning.errors, color=colors.BLUE),
        Points([tuning.lam], [least], color=colors.BLUE, size=11, label=f"chosen: {number(tuning.lam, 2)}"),
        Rules([lam], color=colors.ORANGE, dash="solid", width=2, framed=False),
    ]
    return Figure(
        "held-out",
        ERRORS_TITLE,
        layers,
        Axis("λ", (tuning.lams[0] / 2, tuning.lams[-1] * 2), log=True),
        Axis("share of variance missed", (least - depth / 10, least + depth)),
        gesture="pick",
        hint="click to set λ",
    )


def before_and_after(before: Expansion, after: Expansion, k: int, place: int) -> list[Figure]:
    """The first `k` components in the channel that is drawn in this `place`, on one scale."""
    reach = 1.1 * max(float(np.abs(part.shapes[:k]).max()) for part in (before, after))
    y = Axis("weight" + f" on {after.channel}" * bool(after.channel), (-reach, reach) if reach else None)

    def figure(name: str, title: str, part: Expansion) -> Figure:
        (grid, shapes), coloured = _drawn(part, slice(k)), min(k, len(colors.CLASSES))
        lines = [Line(grid, shapes[j], color=colors.CLASSES[j], label=str(j + 1)) for j in range(coloured)]
        layers = [ZERO, Bundle(grid, shapes[coloured:], color=colors.GREY), *lines]
        return Figure(figure_name(name, place), title, layers, grid_axis(part), y)

    return [figure("before", "Before rotation", before), figure("after", "After rotation", after)]
