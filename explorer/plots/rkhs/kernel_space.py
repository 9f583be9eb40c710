"""Figures for a kernel and its space."""

import numpy as np

from explorer.plots import colors
from explorer.plots.columns import ends_of, points_axis
from explorer.plots.common import histogram_density, normal_density, s_axis, t_axis
from explorer.plots.figures import Axis, Board, ColorBar, Figure
from explorer.plots.layers import Band, Bars, Bundle, Handles, Layer, Line, Points, Rules
from explorer.plots.registry import plots_of
from explorer.plots.surfaces import HEAT_MAP_SIDE, heat_map
from explorer.plots.text import rich
from explorer.stats.checks import Array
from explorer.stats.grids import second_derivative, spread_indices
from explorer.stats.kernels import Brownian
from explorer.stats.memo import remembered
from explorer.stats.rkhs.space import KernelFunction, KernelInversion, KernelSpace, natural_range
from explorer.stats.words import count, number

PATHS_DRAWN = 12
POINTS_DRAWN = 200


@plots_of(KernelSpace)
def function_board(space: KernelSpace, terms: int = 20, s: float | None = None) -> Board:
    terms = min(terms, len(space.function_sums))
    at = float(np.median(space.curves.grid)) if s is None else s
    return Board(
        [
            [builder(space, terms, at), partial_sums(space, terms)],
            [paths(space, terms), covariance(space), loeve(space)],
        ],
        heights=(10, 9),
    )


@plots_of(KernelFunction)
def sections_board(f: KernelFunction) -> Board:
    ends = np.r_[natural_range(f.kernel), f.points]
    grid = np.union1d(np.linspace(ends.min(), ends.max(), POINTS_DRAWN), f.points)
    return Board(
        [
            [
                Figure(
                    "function",
                    _function_title(f),
                    _function_layers(f, grid),
                    points_axis(f.t_name, ends_of(grid)),
                    Axis("f(t)"),
                )
            ]
        ]
    )


def _function_title(f: KernelFunction) -> str:
    return rich("f = Σ a<sub>j</sub>K(t<sub>j</sub>, ·) has ‖f‖²<sub>K</sub> = {}", f.norm**2)


def _function_layers(f: KernelFunction, grid: Array) -> list[Layer]:
    sections = f.coef[:, None] * f.kernel(f.points, grid)
    return [
        Bundle(grid, sections, color=colors.SKY, width=1.5, label=rich("a<sub>j</sub>K(t<sub>j</sub>, ·)")),
        Line(grid, sections.sum(axis=0), color=colors.BLUE, width=6, alpha=0.6, label="f"),
    ]


@plots_of(KernelInversion)
def operator_board(inversion: KernelInversion) -> Board:
    space, terms = inversion.space, inversion.terms
    return Board(
        [
            [covariance(space), eigenvalues(space, terms), eigenfunctions(space, terms)],
            [image_of_k(space, inversion), inverse_of_k(space, inversion, terms)],
        ]
    )


def builder(space: KernelSpace, terms: int, s: float) -> Figure:
    f, grid = space.f, space.curves.grid
    truncated = space.spectrum.apply(space.values, 0, terms)
    reproduced = space.reproduce(s, terms)
    reach = 2 * np.sqrt(space.curves.mean_variance)
    label = rich("⟨f, K(s, ·)⟩<sub>K</sub> ≈ {}, f(s) = {}", reproduced, float(f(s)[0]))
    return Figure(
        "builder",
        _function_title(f),
        [
            Rules([-reach, reach], vertical=False, alpha=0),
            *_function_layers(f, grid),
            Line(grid, truncated, width=1.5, label="J terms"),
            Points([s], [reproduced], size=13, marker="diamond", color=colors.GREEN, label=label),
            Handles(f.points, f.coef * f.kernel.variance(f.points), color=colors.SKY),
        ],
        t_axis(space.curves),
        Axis("f(t)"),
        width=3,
        hint="click to add or remove a dot, drag to move it",
        gesture="edit",
    )


def partial_sums(space: KernelSpace, terms: int) -> Figure:
    index = np.arange(1, len(space.function_sums) + 1)
    low, high = remembered(space, "band", lambda: np.quantile(space.path_sums, [0.05, 0.95], axis=0))
    limit = space.f.norm**2 or 1.0
    return Figure(
        "partial-sums",
        rich("Σ<sub>j≤J</sub> ⟨·, e<sub>j</sub>⟩²/λ<sub>j</sub>: the squared norm, term by term"),
        [
            Band(index, low, high, color=colors.ORANGE, alpha=0.14, label="90% of paths"),
            Line(index, index, width=1.5, dash="dashed", label="theory: J"),
            Line(index, space.path_sums[0], color=colors.ORANGE, label="a path"),
            Line(index, space.function_sums, color=colors.BLUE, width=3.5, label="f"),
            Rules([limit] if space.f.norm else [], vertical=False, color=colors.BLUE, width=1, dash="dotted"),
            Points([terms], [space.path_sums[0, terms - 1]], color=colors.ORANGE, size=12),
            Points([terms], [space.function_sums[terms - 1]], color=colors.BLUE, size=12),
        ],
        Axis("terms J", log=True, whole=True),
        Axis("partial sum", (min(0.1, limit / 10), 2 * max(high[-1], limit, len(index))), log=True),
        width=2,
    )


def paths(space: KernelSpace, terms: int) -> Figure:
    grid = space.curves.grid
    shown = space.paths[spread_indices(space.curves.n, PATHS_DRAWN)]
    return Figure(
        "paths",
        "Paths of the process, centred",
        [
            Bundle(grid, shown[1:], color=colors.GREY, alpha=0.6),
            Line(grid, shown[0], color=colors.ORANGE, width=2, label="a path"),
            Line(
                grid,
                space.spectrum.apply(shown[0], 0, terms),
                width=2,
                label=f"its first {count(terms, 'term')}",
            ),
        ],
        t_axis(space.curves),
        Axis(space.curves.value_name),
    )


def covariance(space: KernelSpace) -> Figure:
    grid = space.curves.grid
    even = np.linspace(grid[0], grid[-1], min(HEAT_MAP_SIDE, 2 * len(grid)))
    surface = remembered(space.f.kernel, ("surface", even.tobytes()), lambda: space.f.kernel(even, even))
    limits = float(min(surface.min(), 0.9 * surface.max())), float(surface.max())
    return Figure(
        "covariance",
        "The kernel K(s, t)",
        [heat_map(surface, even, limits)],
        t_axis(space.curves),
        s_axis(space.curves),
        color_bar=ColorBar(colors.HEAT, limits),
    )


def loeve(space: KernelSpace) -> Figure:
    sd = max(space.f.norm, float(space.loeve.std())) or 1.0
    edges, x = np.linspace(-4 * sd, 4 * sd, 25), np.linspace(-4 * sd, 4 * sd, 161)
    theory = normal_density(x, 0, max(space.f.norm, sd / 50))
    sample = f"variance {number(float(space.loeve.var(ddof=1)))}"
    return Figure(
        "loeve",
        rich("Loève's isometry: the law of Σ a<sub>j</sub>X(t<sub>j</sub>)"),
        [
            Bars(edges, histogram_density(space.loeve, edges), color=colors.SKY, alpha=0.8, label=sample),
            Line(x, theory, width=2, label=f"N(0, {number(space.f.norm**2)})"),
        ],
        Axis("Σ aⱼX(tⱼ), one value per curve"),
        Axis("density"),
    )


def eigenvalues(space: KernelSpace, terms: int) -> Figure:
    values = space.spectrum.eigenvalues
    index = np.arange(1, len(values) + 1)
    layers: list[Layer] = [
        Points(index, values, color=colors.FAINT, size=6),
        Points(index[:terms], values[:terms], color=colors.BLUE, label="the first J"),
    ]
    if space.f.kernel == Brownian():
        layers.append(
            Line(index, ((index - 0.5) * np.pi) ** -2, width=1.5, dash="dashed", label="((j − ½)π)⁻²")
        )
    return Figure(
        "eigenvalues",
        rich("Eigenvalues λ<sub>j</sub>"),
        layers,
        Axis("term j", log=True, whole=True),
        Axis("eigenvalue λⱼ", log=True),
    )


def eigenfunctions(space: KernelSpace, terms: int) -> Figure:
    grid, functions = space.curves.grid, space.spectrum.components
    leading = [
        Line(grid, function, color=color, label=rich("e<sub>{}</sub>", j))
        for j, (function, color) in enumerate(zip(functions[:3], colors.CLASSES, strict=False), 1)
    ]
    last = Line(grid, functions[terms - 1], color=colors.GREY, width=1, label=rich("e<sub>{}</sub>", terms))
    title = rich("Eigenfunctions e<sub>j</sub>")
    return Figure("eigenfunctions", title, [*leading, last], t_axis(space.curves), Axis("eⱼ(t)"))


def image_of_k(space: KernelSpace, inversion: KernelInversion) -> Figure:
    grid = space.curves.grid
    return Figure(
        "image",
        "K smooths: g = Kh, with a little noise",
        [
            Line(grid, inversion.clean, color=colors.BLUE, width=5, alpha=0.5, label="g"),
            Line(grid, inversion.noisy, color=colors.ORANGE, width=1.5, label="g + noise"),
        ],
        t_axis(space.curves),
        Axis("g(t)"),
    )


def inverse_of_k(space: KernelSpace, inversion: KernelInversion, terms: int) -> Figure:
    grid = space.curves.grid
    reach = 3 * float(np.abs(inversion.source).max()) or 1.0
    # Far beyond the frame a line is slow to draw and looks the same.
    wild, truncated = np.clip([inversion.inverse, inversion.truncated_inverse], -20 * reach, 20 * reach)
    layers: list[Layer] = [
        Line(grid, wild, color=colors.ORANGE, width=1, alpha=0.6, label="K⁻¹(g + noise)"),
        Line(grid, inversion.source, color=colors.BLUE, width=5, alpha=0.5, label="K⁻¹g = h"),
        Line(grid, truncated, color=colors.GREEN, label=f"with {count(terms, 'term')}"),
    ]
    if space.f.kernel == Brownian():
        layers.append(
            Line(grid[1:-1], -second_derivative(inversion.clean, grid), width=1.5, dash="dashed", label="−g″")
        )
    title = "K⁻¹ undoes it: h from the noisy g"
    return Figure("inverse", title, layers, t_axis(space.curves), Axis("h(t)", (-reach, reach)))
