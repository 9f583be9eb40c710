"""PCA against ICA in the plane, in the original and the sphered scale."""

import numpy as np

from explorer.plots import colors
from explorer.plots.figures import Axis, Board, Figure
from explorer.plots.hdlss.cases import case_keys, column_axis_names, drawn, is_outline, jitter, palette_of
from explorer.plots.hdlss.dimension import square_axes, through
from explorer.plots.hdlss.ica import directions_board, histogram, signed
from explorer.plots.layers import Bundle, Layer, Line, Rules, Text
from explorer.plots.marks import class_points
from explorer.plots.registry import plots_of
from explorer.stats.checks import Array
from explorer.stats.curves import centre
from explorer.stats.hdlss.balls import heading
from explorer.stats.hdlss.ica import IndependentComponents
from explorer.stats.words import percent

PCA, ICA, PROBE = colors.PURPLE, colors.GREEN, colors.INK
ANGLES = np.linspace(0, 180, 121)


@plots_of(IndependentComponents)
def board(result: IndependentComponents) -> Board:
    if result.cases.curves is None and result.cases.d == len(result.rotation) == 2:
        return plane_board(result, result.angles[0])
    return directions_board(result, 0, result.farthest_rows[0], is_outline(result.cases))


def plane_board(result: IndependentComponents, angle: float) -> Board:
    """`angle` turns a direction in the sphered scale."""
    cases, filters = result.cases, result.sphered.filters @ result.cases.span.basis
    original = _cloud(
        result,
        centre(cases.values) * cases.scale,
        cases.span.basis,
        result.rotation @ filters,
        heading(angle) @ filters,
    )
    sphered = _cloud(result, result.sphered.z, np.eye(2), result.rotation, heading(angle))
    title = f"At θ = {angle:.0f}°: kurtosis {signed(float(result.kurtosis_along(angle)))}"
    return Board(
        [
            [
                Figure(
                    "original",
                    "Standardised scale" if cases.standardise else "Original scale",
                    original[0],
                    *square_axes(original[1], *column_axis_names(cases)),
                    equal_scales=True,
                ),
                Figure(
                    "sphered",
                    "Sphered: variance 1 in every direction",
                    sphered[0],
                    *square_axes(sphered[1], "z₁", "z₂"),
                    equal_scales=True,
                ),
                histogram(title, cases, result.along(angle), palette_of(cases, None), 1.1),
            ],
            [kurtosis_by_angle(result, angle), strips(result)],
        ],
        heights=(11, 9),
    )


def _cloud(
    result: IndependentComponents, points: Array, principal: Array, independent: Array, probe: Array
) -> tuple[list[Layer], float]:
    """The layers, and how far the axes must reach."""
    cases, rows, palette = result.cases, drawn(result.cases), palette_of(result.cases, None)
    reach = 1.25 * float(np.quantile(np.abs(points), 0.99))
    x, y = points[rows].T
    layers: list[Layer] = [
        *case_keys(cases, palette),
        class_points(x, y, cases.class_index[rows], palette, size=5, alpha=0.75),
    ]
    for directions, shown, color, name in (
        (principal, [0, 1], PCA, "PC"),
        (independent, np.flatnonzero(result.converged), ICA, "IC"),
    ):
        tips = reach * directions[shown] / np.linalg.norm(directions[shown], axis=1, keepdims=True)
        # The two methods' names go at opposite ends, where they cannot collide.
        tips *= np.where(tips[:, 1:] < 0, -1, 1) * (1 if name == "IC" else -1)
        layers += [
            Bundle(
                tips[:, :1] * [-0.8, 0.8], tips[:, 1:] * [-0.8, 0.8], color=color, width=2.5, label=f"{name}A"
            ),
            Text(0.93 * tips[:, 0], 0.93 * tips[:, 1], [f"{name}{at + 1}" for at in shown], color=color),
        ]
    ends = np.outer(probe / np.linalg.norm(probe), [-0.8 * reach, 0.8 * reach])
    return [*layers, through(ends.T, color=PROBE, width=2.5, dash="dashed", label="θ")], reach


def kurtosis_by_angle(result: IndependentComponents, angle: float) -> Figure:
    return Figure(
        "kurtosis",
        "Kurtosis in every direction",
        [
            Rules([0], vertical=False, color=colors.GREY, label="Gaussian"),
            Rules([0, 90, 180], color=PCA, dash="solid", width=2, label="PCA"),
            Rules(result.angles[result.converged], color=ICA, dash="solid", width=2, label="ICA"),
            Line(ANGLES, result.kurtosis_along(ANGLES)),
            Rules([angle], color=PROBE, label="θ"),
        ],
        Axis("angle θ in the sphered scale", (-2, 182), ticks={at: f"{at}°" for at in range(0, 181, 45)}),
        Axis("excess kurtosis"),
        hint="click to set θ",
        gesture="pick",
    )


def strips(result: IndependentComponents) -> Figure:
    cases, rows, errors = result.cases, drawn(result.cases), result.known_errors
    principal = cases.span.coordinates / cases.span.coordinates.std(axis=0)
    shown = np.r_[True, True, result.converged]
    scores, names = np.c_[principal, result.scores][rows][:, shown], ["PC1", "PC2", "IC1", "IC2"]
    if errors is not None:
        rates = np.r_[result.pca_errors.each, errors.each]
        names = [f"{name}: {percent(rate)}" for name, rate in zip(names, rates, strict=True)]
    heights = 0.7 * jitter(cases.n)[rows, None] - np.flatnonzero(shown)
    palette, classes = palette_of(cases, None), np.repeat(cases.class_index[rows], shown.sum())
    return Figure(
        "strips",
        "Projections" + ", with their held-out errors" * (errors is not None),
        [
            *case_keys(cases, palette),
            class_points(scores.ravel(), heights.ravel(), classes, palette, size=4, alpha=0.75),
        ],
        Axis("score (standard deviations)"),
        Axis(
            limits=(-3.5, 0.5),
            ticks={-at: name if shown[at] else "not converged" for at, name in enumerate(names)},
        ),
    )
