"""What the figures of several chapters share: curves, their classes and clicks on them, and densities."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from explorer.plots.colors import BLUE, FAINT, INK, class_colors
from explorer.plots.columns import points_axis
from explorer.plots.figures import Axis, Board, Figure
from explorer.plots.gestures import Picked
from explorer.plots.layers import Band, Bundle, Layer, LegendKey, Points
from explorer.stats.checks import Array
from explorer.stats.curves import Curves
from explorer.stats.grids import interpolate, spread_indices
from explorer.stats.memo import remembered
from explorer.stats.words import class_name

MOST_CURVES_DRAWN = 400
MOST_POINTS_DRAWN = 600
MOST_VERTICES_DRAWN = 110_000
MOST_DOTS_DRAWN = 4000
MOST_HIGHLIGHTED = 80
MOST_CHANNELS_DRAWN = 3
FEW_GAPS = 0.05  # of all values
CLICK_REACH = 0.05  # of the curves' range

Colors = Mapping[object, str]


def t_axis(curves: Curves) -> Axis:
    return points_axis(curves.t_name, (float(curves.grid[0]), float(curves.grid[-1])))


def s_axis(curves: Curves) -> Axis:
    """The second axis of a surface over (s, t)."""
    return replace(t_axis(curves), label="s") if curves.t_name == "t" else t_axis(curves)


def drawn_rows(curves: Curves) -> Array:
    most = min(MOST_CURVES_DRAWN, MOST_VERTICES_DRAWN // min(curves.m, MOST_POINTS_DRAWN))
    return spread_indices(curves.n, most)


def drawn_points(grid: Array) -> Array:
    return spread_indices(len(grid), MOST_POINTS_DRAWN)


def curve_names(curves: Curves, rows: Array) -> list[str]:
    known: dict[int, str] = remembered(curves, "names", dict)
    numbers = np.arange(curves.n)[rows].tolist()
    known.update({row: curves.naming.curve_text(row) for row in numbers if row not in known})
    return [known[row] for row in numbers]


def curve_layers(curves: Curves, shade: Array | None = None, **style: Any) -> list[Layer]:
    """All the curves; or, if that is too many to draw, a stated subset over the envelope of all.

    Filled gaps are dotted, and dark if they are few. A curve that was mostly filled in has a dot at each observation.
    """
    rows, columns = drawn_rows(curves), drawn_points(curves.grid)
    grid, drawn = curves.grid[columns], remembered(curves, "drawn", lambda: _Drawn(curves, rows, columns))
    shades = None if shade is None else shade[rows]
    layers: list[Layer] = [Bundle(grid, drawn.observed, shades, names=drawn.names, **style)]
    if drawn.gapped.any():
        dotted: dict[str, Any] = {"dash": "dotted", "label": "filled in"}
        own: dict[str, Any] = style if drawn.many_gaps else {"color": INK, "width": 2}
        tones = shades[drawn.gapped] if shades is not None and drawn.many_gaps else None
        layers.append(Bundle(grid, drawn.gaps, tones, **own | dotted))
    if drawn.sparse.any():
        row, column = np.nonzero(~np.isnan(drawn.observed) & drawn.sparse[:, None])
        some = spread_indices(len(row), MOST_DOTS_DRAWN)
        row, column = row[some], column[some]
        look = {name: style[name] for name in ("color", "palette") if name in style}
        tones = None if shades is None else shades[row]
        layers.append(
            Points(grid[column], drawn.observed[row, column], size=3, shade=tones, label="observed", **look)
        )
    if len(rows) < curves.n:
        label = f"range of all {curves.n:,}; {len(rows)} drawn"
        layers.insert(0, Band(grid, *drawn.envelope, color=FAINT, alpha=0.6, label=label))
    return layers


def some_curves(curves: Curves, rows: Array, shade: Array | None = None, **style: Any) -> Bundle:
    """The first of these rows, to be drawn over the rest."""
    rows, columns = rows[:MOST_HIGHLIGHTED], drawn_points(curves.grid)
    values, shade = curves.values[np.ix_(rows, columns)], None if shade is None else shade[rows]
    return Bundle(curves.grid[columns], values, shade, names=curve_names(curves, rows), **style)


class _Drawn:
    def __init__(self, curves: Curves, rows: Array, columns: Array) -> None:
        values, filled = curves.values[np.ix_(rows, columns)], curves.filled[np.ix_(rows, columns)]
        touching = filled.copy()  # a gap is joined to its neighbours
        touching[:, 1:] |= filled[:, :-1]
        touching[:, :-1] |= filled[:, 1:]
        self.gapped, self.sparse = filled.any(axis=1), filled.mean(axis=1) >= 0.5
        self.many_gaps = filled.mean() > FEW_GAPS
        self.observed = np.where(filled, np.nan, values)
        self.gaps = np.where(touching, values, np.nan)[self.gapped]
        self.names = curve_names(curves, rows)
        extremes = (np.min, np.max) if len(rows) < curves.n else ()
        self.envelope = [extreme(curves.values, axis=0)[columns] for extreme in extremes]


def nearest_curve(curves: Curves, click: Picked) -> int | None:
    """The drawn curve under a click, or None if the click is far from all."""
    rows, grid = drawn_rows(curves), curves.grid
    values = curves.values[rows]
    distances = np.abs(interpolate(values, grid, np.clip(click.x, grid[0], grid[-1]))[:, 0] - click.y)
    return int(rows[distances.argmin()]) if distances.min() <= CLICK_REACH * np.ptp(values) else None


def nearest_point(x: Array, y: Array, click: Picked) -> int:
    """In units of the points' range along each axis. Some may be NaN."""
    across, up = (
        (own - at) / (np.nanmax(own) - np.nanmin(own) or 1) for own, at in ((x, click.x), (y, click.y))
    )
    return int(np.nanargmin(np.hypot(across, up)))


def curves_board(curves: Curves) -> Board:
    layers = curve_layers(curves, alpha=0.4) if curves.labels is None else class_layers(curves)
    return Board([[Figure("curves", "Curves", layers, t_axis(curves), Axis(curves.value_name))]])


def class_layers(curves: Curves, colors: Colors | None = None, alpha: float = 0.4) -> list[Layer]:
    """The curves coloured by class."""
    colors = colors or class_colors(curves.classes)
    palette = tuple(colors[label] for label in curves.classes)
    index = np.searchsorted(np.array(curves.classes), np.asarray(curves.labels))
    keys = [
        Bundle(curves.grid[:2], np.empty((0, 2)), color=color, label=name)
        for color, name in _class_legend(curves.classes, palette).items()
    ]
    return [*curve_layers(curves, (index + 0.5) / len(palette), palette=palette, alpha=alpha), *keys]


def crowd_layers(curves: Curves, alpha: float = 0.5) -> list[Layer]:
    """The curves coloured by class, or blue if they have none."""
    if curves.labels is None:
        return curve_layers(curves, color=BLUE, alpha=alpha)
    return class_layers(curves, alpha=alpha)


def _class_legend(classes: Sequence[object], palette: Sequence[str]) -> dict[str, str]:
    """The words for each colour. `palette` has one for each class, and classes that share one are counted."""
    sharing: dict[str, list[object]] = {}
    for label, color in zip(classes, palette, strict=True):
        sharing.setdefault(color, []).append(label)
    return {
        color: class_name(labels[0]) if len(labels) == 1 else f"the other {len(labels):,} classes"
        for color, labels in sorted(sharing.items(), key=lambda item: len(item[1]))
    }


def class_keys(classes: Sequence[object], tints: Sequence[str]) -> list[Layer]:
    """Empty layers that put the classes' colours in a legend."""
    return [
        LegendKey([], [], color=color, label=name) for color, name in _class_legend(classes, tints).items()
    ]


def normal_density(x: Array, mean: float, sd: float) -> Array:
    return np.exp(-(((x - mean) / sd) ** 2) / 2) / (sd * np.sqrt(2 * np.pi))


def histogram_density(values: Array, edges: Array) -> Array:
    """Values beyond the edges still count towards the total."""
    return np.histogram(values, edges)[0] / (len(values) * np.diff(edges))
