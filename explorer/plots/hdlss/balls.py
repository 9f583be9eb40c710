"""Figures for Lᵖ balls and the inscribed sphere."""

import math
from functools import lru_cache

import numpy as np

from explorer.plots import colors
from explorer.plots.figures import Axis, Board, Figure
from explorer.plots.hdlss.dimension import CIRCLE, LANDMARKS, d_axis, d_rule, norm_name, square_axes, through
from explorer.plots.layers import Band, Bundle, Interval, Layer, Line, Mesh, Points, Rules
from explorer.plots.limits import either_side, stepped
from explorer.plots.registry import plots_of
from explorer.plots.text import rich
from explorer.stats.checks import Array
from explorer.stats.grids import log_spaced
from explorer.stats.hdlss.balls import (
    InscribedSphere,
    UnitBall,
    heading,
    horizon,
    log_ball_volume,
    onto_ball,
    p_text,
)
from explorer.stats.hdlss.norms import NormConcentration
from explorer.stats.hdlss.vectors import HIGHEST_DIMENSION

AZIMUTH, ELEVATION = 25, 20
FACETS_A_SIDE = 10
SHADING = colors.gradient(colors.BLUE, colors.SKY, colors.FAINT)


@plots_of(UnitBall)
def board(
    ball: UnitBall,
    norms: NormConcentration | None = None,
    azimuth: float = AZIMUTH,
    elevation: float = ELEVATION,
) -> Board:
    top = [flat_balls(ball), solid_ball(ball.p, azimuth, elevation), equal_volumes(ball)]
    return Board([top, [volumes(ball), *([equal_volume_norms(norms)] if norms else [])]])


def _each_ball(p: float, outlines: dict[float, Array]) -> list[Layer]:
    return [
        through(outlines[p], color=colors.BLUE, width=7, alpha=0.4, label=f"p = {p_text(p)}"),
        *(through(outlines[q], color=color, width=2, label=norm_name(q)) for q, color in LANDMARKS.items()),
    ]


def flat_balls(ball: UnitBall) -> Figure:
    layers = _each_ball(ball.p, {p: onto_ball(CIRCLE, p) for p in (*LANDMARKS, ball.p)})
    return Figure(
        "flat", "Unit balls in two dimensions", layers, *square_axes(1.1, "x₁", "x₂"), equal_scales=True
    )


@lru_cache(maxsize=8)
def solid_ball(p: float, azimuth: float, elevation: float) -> Figure:
    """A grid on a cube, pulled in to the ball: its lines then follow the edges of both cube and octahedron."""
    u, v = np.meshgrid(*2 * [np.linspace(-1, 1, FACETS_A_SIDE + 1)])
    face = np.stack([u, v, np.ones_like(u)], axis=-1)
    faces = np.array([sign * np.roll(face, turn, axis=-1) for sign in (1, -1) for turn in range(3)])
    corners = faces[:, :-1, :-1], faces[:, :-1, 1:], faces[:, 1:, 1:], faces[:, 1:, :-1]
    (cos, sin), (level, rise) = heading(azimuth), heading(elevation)
    view = np.array([[cos, -sin, 0], [sin * rise, cos * rise, level], [-sin * level, -cos * level, rise]])
    facets = onto_ball(np.stack(corners, axis=-2).reshape(-1, 4, 3), p) @ view.T
    normals = np.cross(facets[:, 2] - facets[:, 0], facets[:, 3] - facets[:, 1])
    normals /= (np.linalg.norm(normals, axis=1) * np.sign((normals * facets[:, 0]).sum(axis=1)))[:, None]
    front = normals[:, 2] > 0
    light = (1 + normals[front] @ [-0.6, 0.65, 0.45]) / 2
    return Figure(
        "solid",
        rich("The {} ball in three dimensions", norm_name(p)),
        [Mesh(facets[front, :, 0], facets[front, :, 1], light**2, SHADING)],
        *square_axes(1.08 * 3 ** max(0.5 - 1 / p, 0)),
        hint="drag to turn",
        gesture="turn",
        equal_scales=True,
    )


def equal_volumes(ball: UnitBall) -> Figure:
    d = max(ball.d, 2)
    layers = _each_ball(ball.p, {p: UnitBall(d, p).section(CIRCLE) for p in (*LANDMARKS, ball.p)})
    return Figure(
        "equal",
        f"At equal volume, d = {d:,}: a cut",
        layers,
        Axis("along an axis", (-2.8, 2.8)),
        Axis("along a diagonal", (-2.2, 2.2)),
        equal_scales=True,
    )


def volumes(ball: UnitBall) -> Figure:
    d = horizon(ball.d)
    lines = {p: np.c_[d, log_ball_volume(d, p) / math.log(10)] for p in (*LANDMARKS, ball.p)}
    return Figure(
        "volumes",
        "The volumes of the unit balls",
        [*_each_ball(ball.p, lines), d_rule(ball.d)],
        Axis("dimension d", (0, 1.02 * d[-1]), whole=True),
        Axis("log₁₀ volume"),
    )


def equal_volume_norms(norms: NormConcentration) -> Figure:
    d, every = norms.vectors.dimensions, [*norms.landmarks(), norms]
    limits = [limit for other in every if (limit := other.equal_volume_limit) is not None]
    return Figure(
        "resolved",
        "The norms, measured in balls of volume 1",
        [
            *_each_ball(norms.p, {other.p: np.c_[d, other.equal_volume_path] for other in every}),
            Rules(limits, vertical=False, width=1, label="limits"),
            d_rule(norms.d),
        ],
        d_axis(d[-1]),
        Axis("mean ‖X‖ₚ ÷ the ball's radius", (1, 7)),
        note="only p = ∞ keeps growing" * (every[2].limit is None),
    )


@plots_of(InscribedSphere)
def sphere_board(sphere: InscribedSphere) -> Board:
    return Board([[sphere_cut(sphere)], [sphere_radius(sphere), sphere_volume(sphere)]], heights=(3, 2))


def sphere_cut(sphere: InscribedSphere) -> Figure:
    """The plane through one axis and the diagonal of the others holds four of the balls' centres."""
    across, radius = math.sqrt(sphere.d - 1), sphere.radius
    square = np.array([[1, 1], [-1, 1], [-1, -1], [1, -1], [1, 1]])
    balls = (square[:4] * [across, 1])[:, None] + CIRCLE
    x, y = radius * CIRCLE[120::-1].T
    outside = np.maximum(y, 2)
    return Figure(
        "cut",
        f"A cut through the cube in {sphere.d:,} dimension{'s' * (sphere.d > 1)}",
        [
            Band(x, -y, y, color=colors.ORANGE, alpha=0.15),
            Band(x, np.full_like(x, 2), outside, color=colors.ORANGE, alpha=0.5, label="outside the cube"),
            Band(x, -outside, np.full_like(x, -2), color=colors.ORANGE, alpha=0.5),
            through(square * [max(2 * across, 1e-3), 2], label="cube [−2, 2]ᵈ"),
            Bundle(
                balls[..., 0], balls[..., 1], color=colors.BLUE, width=2.5, label="4 of the 2ᵈ unit balls"
            ),
            through(radius * CIRCLE, color=colors.ORANGE, width=3, label="the sphere between them"),
        ],
        Axis("along the diagonal of the other axes", _cut_limits(max(2 * across, 1))),
        Axis("along one axis", _cut_limits(max(radius, 2))),
        equal_scales=True,
    )


def _cut_limits(extent: float) -> Interval:
    return either_side(3.2 * stepped(extent / 3.1, 1, 1.6))


def sphere_radius(sphere: InscribedSphere) -> Figure:
    d = log_spaced(max(sphere.d, HIGHEST_DIMENSION), 80)[1:]
    return Figure(
        "radius",
        "Its radius",
        [
            Rules([2], vertical=False, label="the cube's faces"),
            Line(d, np.sqrt(d) - 1, color=colors.ORANGE, label="√d − 1"),
            Points([9], [2], size=9, label="d = 9"),
            d_rule(sphere.d),
        ],
        d_axis(d[-1]),
        Axis("radius", log=True),
    )


def sphere_volume(sphere: InscribedSphere) -> Figure:
    d = np.r_[2, 5, 10, horizon(max(sphere.d, 2000))[1:]]
    return Figure(
        "share",
        "Its volume against the cube's",
        [
            Rules([0], vertical=False, label="equal, just before d = 1,206"),
            Line(d, [InscribedSphere(int(each)).log10_volume_ratio for each in d], color=colors.ORANGE),
            d_rule(sphere.d),
        ],
        Axis("dimension d", (0, 1.02 * d[-1]), whole=True),
        Axis("log₁₀ of the volumes' ratio"),
    )
