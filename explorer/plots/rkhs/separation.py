"""Figures for a sample's verdict: overlap, quasi-separation or separation."""

from typing import Any

import numpy as np

from explorer.plots import colors
from explorer.plots.figures import Axis, Board, Figure
from explorer.plots.layers import Handles, Interval, Layer, Line, Points, Rules
from explorer.plots.marks import ZERO_LINE
from explorer.plots.registry import plots_of
from explorer.stats.checks import Array
from explorer.stats.rkhs.firth import ITERATES_SHOWN
from explorer.stats.rkhs.separation import Separation
from explorer.stats.words import class_name

_SIZES = 30 * np.linspace(0, 1, 41) ** 2


@plots_of(Separation)
def board(result: Separation, frame: tuple[Interval, Interval] | None = None) -> Board:
    """With `frame`, the limits of both axes, the points can be dragged."""
    sample = plane(result, frame) if result.values.shape[1] == 2 else scores(result)
    return Board([[sample], [ray(result), iterates(result)]], heights=(11, 8))


def _class_marks(result: Separation, x: Array, y: Array) -> list[Layer]:
    return [
        Points(
            x[result.labels == label],
            y[result.labels == label],
            color=colors.CLASSES[own],
            marker="triangle" if own else "circle",
            size=15,
            label=class_name(label),
        )
        for own, label in enumerate(np.unique(result.labels).tolist())
    ]


def straight_boundary(coef: Array, centre: Array, scale: Array, **style: Any) -> Line:
    """coef₀ + coef₁x + coef₂y = 0, through its point nearest to `centre` and long enough to cross the frame."""
    normal = coef[1:] * scale
    size = np.linalg.norm(normal) or np.nan
    foot = -(coef[0] + coef[1:] @ centre) * normal / size**2
    ends = centre + scale * (foot + np.outer([-2, 2], [-normal[1], normal[0]]) / size)
    return Line(ends[:, 0], ends[:, 1], framed=False, **style)


def plane(result: Separation, frame: tuple[Interval, Interval] | None) -> Figure:
    (x, y), centre, scale = (
        result.values.T,
        result.values.mean(axis=0),
        np.ptp(frame or result.values.T, axis=1),
    )
    label = "maximum likelihood" if result.exists else "a separating line"
    touching = "on every such line" if result.on_boundary.any() else ""
    layers: list[Layer] = [
        straight_boundary(result.direction, centre, scale, color=colors.PURPLE, label=label),
        straight_boundary(result.firth, centre, scale, color=colors.GREEN, label="Firth"),
        *([] if frame is None else [Handles(x, y, size=4)]),
        *_class_marks(result, x, y),
        Points(x[result.on_boundary], y[result.on_boundary], size=27, hollow=True, label=touching),
    ]
    across, up = frame or (None, None)
    return Figure(
        "plane",
        f"The sample: {result.verdict}",
        layers,
        Axis(result.column_names[0], across),
        Axis(result.column_names[1], up),
        hint="drag a point; click to add or remove" if frame else "",
        gesture="edit" if frame else None,
    )


def scores(result: Separation) -> Figure:
    x = result.direction[0] + result.values @ result.direction[1:]
    layers = [*_class_marks(result, x, np.arange(1.0, len(x) + 1)), Rules([0], color=colors.PURPLE)]
    return Figure("plane", f"The sample: {result.verdict}", layers, Axis("score"), Axis("row", whole=True))


def ray(result: Separation) -> Figure:
    plain, penalised = result.along_ray(_SIZES)
    peak = np.empty(0) if result.mle is None else result.log_odds_sd(result.mle[None])
    return Figure(
        "ray",
        "The likelihood as the purple line's slope steepens",
        [
            ZERO_LINE,
            Line(
                _SIZES,
                plain,
                color=colors.PURPLE,
                label="likelihood" if result.exists else "likelihood: it never turns down",
            ),
            Line(_SIZES, penalised, color=colors.GREEN, label="with Firth's penalty"),
            Points(peak, result.along_ray(peak)[0], color=colors.PURPLE, size=12),
        ],
        Axis("steepness: sd of the log-odds", (0, _SIZES[-1])),
        Axis("log-likelihood", (1.25 * plain[0], -0.08 * plain[0])),
    )


def iterates(result: Separation) -> Figure:
    layers: list[Layer] = []
    for path, color, label in (
        (result.mle_iterates, colors.PURPLE, "maximum likelihood"),
        (result.firth_iterates, colors.GREEN, "Firth"),
    ):
        steps = np.arange(ITERATES_SHOWN + 1)  # a fit that has settled stays where it is
        layers.append(
            Points(
                steps,
                result.log_odds_sd(path)[steps.clip(0, len(path) - 1)],
                color=color,
                size=9,
                label=label,
            )
        )
    title = "Newton's iterates " + ("settle" if result.exists else "run away")
    axes = (
        Axis("iteration", (-0.5, ITERATES_SHOWN + 0.5), whole=True),
        Axis("steepness", (-2, 2 * _SIZES[-1])),
    )
    return Figure("iterates", title, layers, *axes)
