"""Layers that several of this chapter's figures share."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from explorer.plots import colors
from explorer.plots.common import MOST_POINTS_DRAWN, curve_names, histogram_density
from explorer.plots.figures import Axis, Figure
from explorer.plots.layers import Bars, Bundle, Layer, Line, Points, Rules, Values
from explorer.stats.checks import Array
from explorer.stats.curves import Curves
from explorer.stats.grids import spread_indices
from explorer.stats.memo import remembered
from explorer.stats.weighted_chisq import WeightedChiSquare
from explorer.stats.words import count

MOST_HIGHLIGHTED = 80
_LAW_EDGES = np.linspace(0, 4, 33)
_LAW_PLACES = np.exp(0.35 * np.sinh(np.linspace(-2.7, 2.08, 36)))  # closest at the mean, where the peak is


def some_curves(curves: Curves, rows: Array, shade: Array | None = None, **style: Any) -> Bundle:
    """The first of these rows, to be drawn over the rest."""
    rows, columns = rows[:MOST_HIGHLIGHTED], spread_indices(curves.m, MOST_POINTS_DRAWN)
    values, shade = curves.values[np.ix_(rows, columns)], None if shade is None else shade[rows]
    return Bundle(curves.grid[columns], values, shade, names=curve_names(curves, rows), **style)


def dotted_line(x: Values, y: Values, color: str, label: str) -> list[Layer]:
    return [Line(x, y, color=color, width=2), Points(x, y, color=color, label=label)]


def against_law(
    name: str, title: str, squares: Array, own: float, law: WeightedChiSquare, label: str
) -> Figure:
    """In units of the law's mean and peak, so that both axes hold still. `own` is the followed curve's square."""
    relative, top = squares / law.mean, _LAW_EDGES[-1]
    density = remembered(law, "density", lambda: law.pdf(_LAW_PLACES * law.mean) * law.mean)
    heights = histogram_density(np.minimum(relative, top), _LAW_EDGES)
    peak, beyond = max(density.max(), heights.max()), int((relative > top).sum())
    return Figure(
        name,
        title,
        [
            Bars(_LAW_EDGES, heights / peak, color=colors.SKY, alpha=0.8, label="curves"),
            Line(_LAW_PLACES, density / peak, width=2, label=label),
            Rules([min(own / law.mean, top)], color=colors.ORANGE, dash="solid", width=2),
        ],
        Axis("squared distance ÷ its mean", (0, top + 0.05)),
        Axis("density ÷ its peak", (0, 1.05)),
        note=f"the last bar includes {count(beyond, 'curve')} off the scale" if beyond else "",
    )


def straight_boundary(coef: Array, centre: Array, scale: Array, **style: Any) -> Line:
    """coef₀ + coef₁x + coef₂y = 0, through its point nearest to `centre` and long enough to cross the frame."""
    normal = coef[1:] * scale
    size = np.linalg.norm(normal) or np.nan
    foot = -(coef[0] + coef[1:] @ centre) * normal / size**2
    ends = centre + scale * (foot + np.outer([-2, 2], [-normal[1], normal[0]]) / size)
    return Line(ends[:, 0], ends[:, 1], framed=False, **style)


def interval_rows(
    titles: Mapping[str, str],
    methods: Sequence[str],
    errors: Array,
    ends: Array,
    chosen: str,
    details: Sequence[str],
) -> list[Layer]:
    """A row for each of the `titles`, from the top. The `methods` have their errors and intervals drawn."""
    y = np.array([-float(list(titles).index(method)) for method in methods])
    picked = np.array([method == chosen for method in methods], bool)
    return [
        Bundle(ends, np.c_[y, y], color=colors.GREY, width=3, label="95% interval"),
        Points(errors, y, size=10, names=details),
        Points(errors[picked], y[picked], color=colors.GREEN, size=15),
    ]


def row_axis(titles: Mapping[str, str], errors: Mapping[str, str]) -> Axis:
    """The errors follow the names, since at the end of its interval one would be read as that limit."""
    names = [f"{title}: {errors[method]}" if method in errors else title for method, title in titles.items()]
    return Axis(
        limits=(0.5 - len(titles), 0.5), ticks={-float(place): name for place, name in enumerate(names)}
    )


def row_at(titles: Mapping[str, str], height: float) -> str:
    return list(titles)[int(np.clip(round(-height), 0, len(titles) - 1))]
