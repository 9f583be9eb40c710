"""Figures for the expanding-dimension example, and for errors against the dimension."""

from dataclasses import replace

import numpy as np

from explorer.plots import colors
from explorer.plots.common import normal_density
from explorer.plots.figures import Axis, Board, Figure
from explorer.plots.hdlss.cases import case_keys, palette_of
from explorer.plots.hdlss.dimension import d_axis, through
from explorer.plots.hdlss.discriminant import projections
from explorer.plots.layers import Bundle, Layer, Line, Points, Rules
from explorer.plots.marks import class_points
from explorer.plots.registry import plots_of
from explorer.stats.checks import Array
from explorer.stats.hdlss.discriminant import Discriminant
from explorer.stats.hdlss.expanding import DimensionSweep, TwoGaussians
from explorer.stats.hdlss.rules import METHODS

# Blue and orange are the classes'.
METHOD_COLORS = dict(zip(METHODS, [colors.PURPLE, colors.GREEN, *colors.CLASSES[:3:-1]], strict=True))
SHORT_NAMES = dict(
    zip(METHODS, ["Fisher, within", "Fisher, global", "means", "SVM", "DWD", "subspaces"], strict=True)
)
FAR = 20


def plane(example: TwoGaussians, fit: Discriminant) -> Figure:
    """The plane of the first axis and the fitted direction, with the rule's boundary where it cuts it."""
    along, across = fit.coef[0], np.linalg.norm(fit.coef[1:])
    second_axis = fit.coef[1:] / (across or 1)
    palette, reach = palette_of(fit.cases, None), example.shift + 3.2
    clouds = [
        class_points(
            cases.values[:, 0],
            cases.values[:, 1:] @ second_axis,
            cases.class_index,
            palette,
            size=size,
            alpha=alpha,
        )
        for cases, size, alpha in [(example.new_cases, 4, 0.45), (example.cases, 8, 1)]
    ]
    direction, ends = np.array([along, across]), np.array([[-FAR], [FAR]])
    arc = np.linspace(0, np.arctan2(across, along), 20)
    arrow = np.vstack([1.2 * np.c_[np.cos(arc), np.sin(arc)], [np.nan] * 2, ends * direction])
    return Figure(
        "plane",
        f"The fitted direction is {example.angle(fit):.0f}° from the best",
        [
            Rules([0], vertical=False, width=2, label="best direction"),
            through(arrow, color=METHOD_COLORS[fit.method], width=3, label="fitted"),
            through(
                ends * [-across, along] - fit.intercept * direction,
                color=colors.GREY,
                width=1.5,
                label="boundary",
            ),
            *case_keys(fit.cases, palette),
            *clouds,
        ],
        Axis("first coordinate", (-reach, reach)),
        Axis("the rest of the fitted direction", (-2.4, 2.4) if example.d <= 150 else (-4.8, 4.8)),
        note="faint: new data",
        equal_scales=True,
    )


def example_projections(example: TwoGaussians, fit: Discriminant) -> Figure:
    new, palette, reach = example.new_cases, palette_of(fit.cases, None), example.shift + 3.2
    low, high, sd = example.score_law(fit)
    x = np.array([[low], [high]]) + sd * np.linspace(-3.5, 3.5, 41)
    bells = np.tile(2.1 * sd * normal_density(x[0], low, sd) - 1.42, (2, 1))
    samples = {"training": (fit.cases, fit.scores), "new": (new, fit.decision_function(new))}
    laws = Bundle(x, bells, [0.25, 0.75], palette, width=2)
    figure = projections("Projections on the fitted direction", samples, palette, [laws])
    return replace(figure, x=Axis(figure.x.label, (-reach, reach)), note="curves: theory")


@plots_of(DimensionSweep)
def sweep_board(sweep: DimensionSweep) -> Board:
    return Board([[errors(sweep), *([angles(sweep)] if sweep.angles else [])]])


def errors(sweep: DimensionSweep, method: str | None = None, now: tuple[int, float] | None = None) -> Figure:
    """`now` is the present dimension and error of `method`."""
    d = sweep.dimensions
    layers = _against_d(sweep, sweep.errors, method, now)
    if method is not None:
        color = METHOD_COLORS[method]
        layers.append(Line(d, sweep.training_errors[method], color=color, dash="dotted", label="training"))
    if sweep.bayes_error is not None:
        layers.append(Rules([sweep.bayes_error], vertical=False, label="Bayes"))
    worst = max(np.nanmax(values, initial=0.5) for values in sweep.errors.values())
    return Figure(
        "errors",
        f"{sweep.error_name.capitalize()} against d",
        layers,
        _dimension_axis(sweep),
        Axis("error", (-0.02, worst + 0.04), percent=True),
        width=2,
    )


def angles(sweep: DimensionSweep, method: str | None = None, now: tuple[int, float] | None = None) -> Figure:
    return Figure(
        "angles",
        "Angle to the best direction",
        _against_d(sweep, sweep.angles or {}, method, now),
        _dimension_axis(sweep),
        Axis("angle", (-3, 105), ticks={angle: f"{angle}°" for angle in (0, 30, 60, 90)}),
    )


def _dimension_axis(sweep: DimensionSweep) -> Axis:
    highest = sweep.dimensions[-1]
    return d_axis(highest, "dimension d" + f" (pale line: d = n = {sweep.n:,})" * bool(sweep.n <= highest))


def _against_d(
    sweep: DimensionSweep, values: dict[str, Array], method: str | None, now: tuple[int, float] | None
) -> list[Layer]:
    layers: list[Layer] = [Rules([sweep.n], color=colors.FAINT, dash="solid", width=4, framed=False)]
    for name in sweep.fitted_methods:
        line, width = values[name], 3.5 if name == method else 1.5
        layers.append(
            Line(sweep.dimensions, line, color=METHOD_COLORS[name], width=width, label=SHORT_NAMES[name])
        )
    return layers if now is None else [*layers, Points([now[0]], [now[1]], size=13, label=f"d = {now[0]:,}")]
