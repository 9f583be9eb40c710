"""Figures for the concentration of Lᵖ norms."""

import math

import numpy as np

from explorer.plots import colors
from explorer.plots.common import histogram_density, normal_density
from explorer.plots.figures import Axis, Board, Figure
from explorer.plots.hdlss.dimension import CIRCLE, LANDMARKS, d_axis, d_rule, norm_name, square_axes, through
from explorer.plots.layers import Bars, Bundle, Layer, Line, Points, Rules
from explorer.plots.registry import plots_of
from explorer.plots.text import rich
from explorer.stats.hdlss.balls import onto_ball, p_text
from explorer.stats.hdlss.norms import NormConcentration
from explorer.stats.hdlss.vectors import RandomVectors

PATHS_DRAWN = 30
COORDINATES_DRAWN = 1000


@plots_of(NormConcentration)
def board(result: NormConcentration) -> Board:
    return Board([[funnel(result), shell(result)], [growth(result), rate(result)]], heights=(11, 9))


@plots_of(RandomVectors)
def vectors_board(vectors: RandomVectors) -> Board:
    drawn, edges = vectors.coordinates[:COORDINATES_DRAWN], np.linspace(-5, 5, 51)
    layers = [
        Bars(
            edges, histogram_density(drawn.ravel(), edges), color=colors.SKY, label=vectors.distribution.title
        ),
        Line(edges, normal_density(edges, 0, 1), width=2, dash="dashed", label="Gaussian density"),
    ]
    note = f"the first {len(drawn):,} of each vector" * (len(drawn) < len(vectors.coordinates))
    return Board(
        [[Figure("coordinates", "The coordinates", layers, Axis("value"), Axis("density"), note=note)]]
    )


def funnel(result: NormConcentration) -> Figure:
    d, law, paths = result.vectors.dimensions, result.vectors.distribution, result.scaled_paths
    layers: list[Layer] = [Bundle(d, paths.T[:PATHS_DRAWN], color=colors.BLUE, alpha=0.35, label="vectors")]
    if result.limit is not None:
        layers.append(Rules([result.limit], vertical=False, width=2, label="limit"))
    elif result.p == math.inf:
        layers.append(Line(d, law.maximum(d), width=2, dash="dashed", label=law.maximum_rate))
    low, high = result.quantile(0.025, d), result.quantile(0.975, d)
    if low is not None and high is not None:
        layers.append(Bundle(d, np.array([low, high]), color=colors.ORANGE, width=2, label="95% in theory"))
    top = 2.4 * result.limit if result.limit else 1.5 * np.median(paths[-1])
    return Figure(
        "funnel",
        rich("The {} norm, scaled, as coordinates are added", norm_name(result.p)),
        [*layers, d_rule(result.d)],
        d_axis(d[-1]),
        Axis("largest |xᵢ|" if result.p == math.inf else "scaled norm", (0, top)),
        width=3,
        note="" if result.limit or result.p == math.inf else "E|X|ᵖ is infinite: no limit",
    )


def shell(result: NormConcentration) -> Figure:
    """Each vector at its own norm, along the ray of its first two coordinates."""
    unit = result.limit if result.limit and result.p < math.inf else np.median(result.scaled)
    rays = onto_ball(result.vectors.coordinates[:2].T.astype(float), result.p)
    points = rays * (result.scaled / unit)[:, None]
    return Figure(
        "shell",
        "Each vector's distance from the centre",
        [
            through(onto_ball(CIRCLE, result.p), width=1.5, label=rich("{} sphere", norm_name(result.p))),
            Points(*points.T, color=colors.BLUE, alpha=0.8, label="each vector, at its norm"),
        ],
        *square_axes(1.7),
        width=2,
        equal_scales=True,
    )


def growth(result: NormConcentration) -> Figure:
    d = result.vectors.dimensions
    lines = [
        Line(d, other.paths.mean(axis=1), color=LANDMARKS[other.p], width=2, label=norm_name(other.p))
        for other in result.landmarks()
    ]
    return Figure(
        "growth",
        "How each norm grows with d",
        [
            Line(
                d,
                result.paths.mean(axis=1),
                color=colors.BLUE,
                width=7,
                alpha=0.4,
                label=f"p = {p_text(result.p)}",
            ),
            *lines,
            d_rule(result.d),
        ],
        d_axis(d[-1]),
        Axis("mean ‖X‖ₚ", log=True),
        note="slope 1/p",
    )


def rate(result: NormConcentration) -> Figure:
    d = result.vectors.dimensions
    layers: list[Layer] = [Points(d, result.spreads, color=colors.BLUE, size=5, label="simulated")]
    low, high = result.quantile(0.25, d), result.quantile(0.75, d)
    if low is not None and high is not None:
        label = "exact" if result.p == math.inf else "theory: 1/√d"
        layers.append(Line(d, high - low, width=2, label=label, framed=False))
    return Figure(
        "rate",
        "The spread of the scaled norm",
        [*layers, d_rule(result.d)],
        d_axis(d[-1]),
        Axis("interquartile range", log=True),
        note="" if low is not None else "tails too heavy for the rate 1/√d",
    )
