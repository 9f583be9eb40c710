"""Figures for the angles and distances within a sample."""

import math

import numpy as np

from explorer.plots import colors
from explorer.plots.common import histogram_density
from explorer.plots.figures import Axis, Board, ColorBar, Figure
from explorer.plots.hdlss.dimension import d_axis, d_rule, square_axes, through
from explorer.plots.layers import Bars, Bundle, Image, Line, Points
from explorer.plots.registry import plots_of
from explorer.stats.hdlss.balls import heading
from explorer.stats.hdlss.simplex import SampleSimplex


@plots_of(SampleSimplex)
def board(result: SampleSimplex) -> Board:
    return Board(
        [[angles(result), triangles(result)], [angle_rate(result), distances(result)]], heights=(11, 9)
    )


def angles(result: SampleSimplex) -> Figure:
    # An odd number of bins puts 90° in the middle of one.
    edges = np.linspace(0, 180, 92)
    theory = result.angle_probabilities(edges) / np.diff(edges)
    return Figure(
        "angles",
        "The angle between two vectors",
        [
            Bars(edges, histogram_density(result.angles, edges), color=colors.SKY, label="all pairs"),
            Line((edges[1:] + edges[:-1]) / 2, theory, width=2, label="Gaussian law: sinᵈ⁻²θ"),
        ],
        Axis("angle θ (degrees)", (0, 180), ticks={angle: f"{angle}°" for angle in range(0, 181, 45)}),
        Axis("density"),
        width=3,
    )


def triangles(result: SampleSimplex) -> Figure:
    corners = result.triangles()[:, [0, 1, 2, 0]]
    return Figure(
        "triangles",
        "The triangles that three vectors make",
        [
            Bundle(
                corners[..., 0], corners[..., 1], color=colors.BLUE, alpha=0.25, label="triples, laid flat"
            ),
            through(
                math.sqrt(2 / 3) * heading([90, 210, 330, 90]).T, width=2, dash="dashed", label="side √(2d)"
            ),
        ],
        square_axes(1.2)[0],
        Axis(limits=(-0.8, 1.2), hidden=True),
        width=2,
        equal_scales=True,
    )


def angle_rate(result: SampleSimplex) -> Figure:
    d = result.vectors.dimensions
    return Figure(
        "angle-rate",
        "How far the angles are from 90°",
        [
            Points(d, result.angle_spreads, color=colors.BLUE, size=5, label="simulated"),
            Line(d, np.degrees(d**-0.5), width=2, label="theory: 1/√d radians"),
            d_rule(result.d),
        ],
        d_axis(d[-1]),
        Axis("root mean square (degrees)", log=True),
        width=3,
    )


def distances(result: SampleSimplex) -> Figure:
    side, limits = (0.5, result.vectors.n + 0.5), (0.5, 2.5)
    return Figure(
        "distances",
        "The distance between every two vectors",
        [Image(result.distance_matrix, side, side, limits, colors.HEAT)],
        Axis("vector", side, whole=True),
        Axis("vector", side, whole=True),
        width=2,
        color_bar=ColorBar(colors.HEAT, limits, "distance ÷ √d"),
    )
