"""Figures for independent components: all the directions, one of them, and how the search went."""

from dataclasses import replace

import numpy as np

from explorer.plots import colors
from explorer.plots.common import Colors, normal_density
from explorer.plots.figures import Axis, Board, ColorBar, Figure, Table, or_message
from explorer.plots.hdlss.cases import (
    case_figure,
    case_keys,
    case_points,
    change_figure,
    columns_figure,
    drawn,
    jitter,
    palette_of,
)
from explorer.plots.layers import Bars, Bundle, Image, Layer, Line, Points, Rules
from explorer.plots.limits import stepped
from explorer.plots.registry import plots_of
from explorer.plots.text import drawn_note, joined_notes, rich
from explorer.stats.checks import Array
from explorer.stats.hdlss.cases import Cases
from explorer.stats.hdlss.direction_errors import DirectionErrors
from explorer.stats.hdlss.ica import IndependentComponents
from explorer.stats.hdlss.pursuit import SAME, SETTLED
from explorer.stats.words import percent

MOST_GALLERY_POINTS = 6000


def directions_board(
    result: IndependentComponents, index: int, row: int, outline: bool, chosen: Colors | None = None
) -> Board:
    """Follows the direction `index` and the case `row`."""
    cases, palette = result.cases, palette_of(result.cases, chosen)
    role = ": the outlier behind it" if result.outlier_rows[index] == row else " against the rest"
    filled = " (mostly filled in)" if cases.mostly_filled[row] else ""
    case = case_figure(rich("Case {}{}{}", cases.ids[row], filled, role), cases, row, outline)
    if result.converged[index]:
        followed = [
            histogram(f"Scores on direction {index + 1}", cases, result.scores[:, index], palette),
            direction_figure(result, index, outline),
            case,
        ]
    else:
        followed = [convergence(result, index), case]
    return Board([[gallery(result, index, row, palette), summary(result, index)], followed])


def starts_board(result: IndependentComponents, index: int) -> Board:
    errors = or_message(
        "best", "The best few directions together", lambda: best_few(result.errors, result.pca_errors)
    )
    return Board(
        [
            [agreement(result, index), replace(summary(result, index), width=2)],
            [convergence(result, index), errors],
        ]
    )


def direction_figure(result: IndependentComponents, index: int, outline: bool) -> Figure:
    cases, change = result.cases, 3 * result.components[index]
    if cases.curves is None:
        quantity = "change" + " (standard deviations)" * cases.standardise
        figure = columns_figure(
            "change", f"Direction {index + 1} by column", cases, change * cases.scale, quantity
        )
        return replace(figure, note=joined_notes("as the score rises by 3", figure.note))
    ends = [("−3 sd", colors.GREEN), ("+3 sd", colors.PURPLE)]
    return change_figure(f"Direction {index + 1} as a change of shape", cases.curves, change, ends, outline)


def gallery_points(result: IndependentComponents) -> tuple[Array, Array, Array]:
    """The rows drawn, and where each is for each direction. Every direction's farthest case is among them."""
    n, k = result.scores.shape
    usual = np.argsort(jitter(n))[: MOST_GALLERY_POINTS // k]
    rows = np.union1d(usual, np.abs(result.scores).argmax(axis=0))
    return rows, np.arange(1, k + 1) + 0.6 * jitter(n)[rows, None], result.scores[rows]


def gallery(result: IndependentComponents, index: int, row: int, palette: colors.Palette) -> Figure:
    rows, x, y = gallery_points(result)
    good, k = result.converged, len(result.converged)
    shown = np.repeat(rows, good.sum())
    layers: list[Layer] = [
        *case_keys(result.cases, palette),
        *case_points(
            x[:, good].ravel(), y[:, good].ravel(), result.cases, shown, palette, size=4.5, alpha=0.8
        ),
        Rules([index + 1], color=colors.AMBER, alpha=0.2, dash="solid", width=20),
        Points(
            [index + 1 + 0.6 * jitter(result.cases.n)[row]], [result.scores[row, index]], size=13, hollow=True
        ),
    ]
    if not good.all():
        layers.append(
            Points(
                x[:, ~good].ravel(), y[:, ~good].ravel(), color=colors.FAINT, size=4, label="not converged"
            )
        )
    return Figure(
        "gallery",
        "Every case on every direction"
        if len(rows) == result.cases.n
        else f"{len(rows):,} of the cases on every direction",
        layers,
        _direction_axis(k),
        Axis("score (standard deviations)"),
        width=3,
        hint="click a point to see its case",
        gesture="pick",
    )


def summary(result: IndependentComponents, index: int) -> Figure:
    errors, outliers, agreed = result.known_errors, result.outliers, result.agreement
    rows = []
    for at, converged in enumerate(result.converged):
        error = "–" if errors is None or not converged else percent(errors.each[at])
        cells = [signed(result.kurtosis[at]), error, f"{agreed[at]:.0%}", outliers[at]]
        rows.append([str(at + 1), *(cells if converged else ["–", "–", "–", "not converged"])])
    header = ["", "kurtosis", "error", "starts", "outlier"]
    note = "error: on held-out cases; starts: the share that agree"
    return Figure(
        "summary",
        "The directions",
        table=Table(header, rows, index),
        width=2,
        note=note,
        hint="click a row",
        gesture="pick",
    )


def signed(kurtosis: float) -> str:
    return f"{kurtosis:.2f}".replace("-", "−")


def histogram(title: str, cases: Cases, scores: Array, palette: colors.Palette, top: float = 0.55) -> Figure:
    """Each class's share of the density, over the Gaussian that ICA measures against. `top` is the usual height."""
    reach = 3.5 * max(np.ceil(np.abs(scores).max() / 3.5), 1)
    edges, x = np.linspace(-reach, reach, 37), np.linspace(-3.5, 3.5, 61)
    bars = [
        Bars(
            edges,
            np.histogram(scores[cases.class_index == at], edges)[0] / (cases.n * np.diff(edges)),
            color=color,
            alpha=0.6,
        )
        for at, color in enumerate(palette)
    ]
    rows = drawn(cases)
    rug = case_points(scores[rows], 0.06 * jitter(cases.n)[rows] - 0.05, cases, rows, palette, size=4)
    layers = [
        *case_keys(cases, palette),
        *bars,
        *rug,
        Line(x, normal_density(x, 0, 1), width=1.5, dash="dashed", label="Gaussian"),
    ]
    y_axis = Axis("density", (-0.1, stepped(max(np.max(bar.heights) for bar in bars), top, 1.4)))
    return Figure(
        "scores",
        title,
        layers,
        Axis("score (standard deviations)", (-reach, reach)),
        y_axis,
        note=drawn_note(len(rows), cases.n),
    )


def agreement(result: IndependentComponents, index: int) -> Figure:
    k, starts = result.matches.shape
    title = "Do other starts find the same directions?"
    if not starts:
        return Figure("agreement", title, message="The search was run from one start only.", width=3)
    if not result.converged.any():
        reason = "No direction converged, so there is none to compare."
        return Figure("agreement", title, message=reason, width=3)
    matches = np.where(result.converged, result.matches.T, np.nan)
    return Figure(
        "agreement",
        title,
        [
            Image(matches, (0.5, k + 0.5), (0.5, starts + 0.5), (0.5, 1), colors.HEAT),
            Rules([index + 0.5, index + 1.5], color=colors.AMBER, dash="solid", width=3),
        ],
        _direction_axis(k),
        Axis("random start", (0.5, starts + 0.5), ticks=_whole_ticks(starts)),
        width=3,
        color_bar=ColorBar(colors.HEAT, (0.5, 1), "correlation"),
        note=f"a correlation of {SAME} counts as the same"
        + "; blank: not converged" * (not result.converged.all()),
        gesture="pick",
    )


def convergence(result: IndependentComponents, index: int) -> Figure:
    steps = np.full((len(result.steps), max(2, *map(len, result.steps))), np.nan)
    for line, moves in zip(steps, result.steps, strict=True):
        line[: len(moves)] = np.maximum(moves, SETTLED / 10)
    iterations, converged = np.arange(1, steps.shape[1] + 1), result.converged[index]
    return Figure(
        "convergence",
        f"Direction {index + 1} {'converged' if converged else 'did not converge'}",
        [
            Bundle(iterations, steps, color=colors.FAINT, label="all directions"),
            Rules([SETTLED], vertical=False, label="converged"),
            Line(
                iterations,
                steps[index],
                color=colors.GREEN if converged else colors.PURPLE,
                label=f"direction {index + 1}",
            ),
        ],
        Axis("iteration", log=True, whole=True),
        Axis("size of the step", log=True),
    )


@plots_of(DirectionErrors)
def errors_board(errors: DirectionErrors) -> Board:
    return Board([[best_few(errors)]])


def best_few(found: DirectionErrors, principal: DirectionErrors | None = None) -> Figure:
    layers: list[Layer] = [Rules([found.guessing], vertical=False, label="guessing")]
    for errors, color, label in (principal, colors.GREY, "PCA"), (found, colors.GREEN, "these directions"):
        if errors is None:
            continue
        counts = np.arange(1, len(errors.best) + 1)
        layers += [
            Line(counts, errors.best, color=color, label=label),
            Points(counts, errors.best, color=color),
        ]
    return Figure(
        "best",
        "The best few directions together",
        [*layers, Rules([0], vertical=False, color=colors.FAINT, dash="solid")],
        replace(_direction_axis(len(found.each)), label="directions used, chosen within each fold"),
        Axis("held-out error", percent=True),
    )


def _direction_axis(count: int) -> Axis:
    return Axis("direction", (0.4, count + 0.6), ticks=_whole_ticks(count))


def _whole_ticks(count: int) -> dict[float, str]:
    return {at: str(at) for at in range(1, count + 1) if count <= 20 or at % (5 if count <= 30 else 10) == 0}
