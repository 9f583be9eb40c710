"""Objects as a pedigree, as a matrix, and as points coloured by an outcome."""

from typing import Any

import numpy as np

from explorer.plots import colors
from explorer.plots.common import class_keys
from explorer.plots.figures import Axis, Board, ColorBar, Figure
from explorer.plots.layers import Bundle, Image, Layer, Points, Text
from explorer.plots.registry import plots_of
from explorer.stats.attributes import as_numbers, is_text, present
from explorer.stats.checks import Array
from explorer.stats.distances.examples import Pedigree

OUTCOME = colors.gradient(colors.BLUE, colors.GREY, colors.ORANGE)


class Colouring:
    """Colours objects by a column of numbers or of labels; with none, all alike."""

    def __init__(self, n: int, name: str = "", outcome: Any = None) -> None:
        self.keys: list[Layer] = []
        self.bar: ColorBar | None = None
        self.palette: colors.Palette = (colors.BLUE, colors.BLUE)
        self.shade, self.known = np.zeros(n), np.ones(n, bool)
        if outcome is None or not (known := present(np.asarray(outcome))).any():
            return
        self.known = known
        if is_text(outcome):
            labels, index = np.unique(np.asarray(outcome)[known].astype(str), return_inverse=True)
            self.palette = tuple(colors.class_colors(list(labels)).values())
            self.shade[known] = (index + 0.5) / len(labels)
            self.keys = class_keys([str(label) for label in labels], self.palette)
        else:
            values = as_numbers(outcome, name=name)[known]
            self.palette, self.shade[known] = OUTCOME, (values - values.min()) / (np.ptp(values) or 1)
            self.bar = ColorBar(OUTCOME, (float(values.min()), float(values.max())), name)

    def points(self, places: Array, rows: Array, ids: Array, **style: Any) -> list[Layer]:
        """`places` and `ids` belong to the objects `rows`."""
        known, (x, y), names = self.known[rows], places.T, ids.astype(str)
        shade = self.shade[rows][known]
        layers: list[Layer] = [
            Points(
                x[known], y[known], shade=shade, palette=self.palette, names=names[known].tolist(), **style
            )
        ]
        if not known.all():
            layers.append(Points(x[~known], y[~known], color=colors.GREY, hollow=True, **style))
        return layers


def chart_places(pedigree: Pedigree) -> Array:
    return np.c_[pedigree.place, -pedigree.generation]


def pedigree_chart(pedigree: Pedigree, colouring: Colouring, chosen: int | None = None) -> Figure:
    places, ids = chart_places(pedigree), pedigree.dissimilarities.ids
    children = np.flatnonzero(pedigree.parents[:, 0] >= 0)
    (x, y), (one, other) = places[children].T, pedigree.place[pedigree.parents[children]].T
    middle = (one + other) / 2
    lines = np.c_[one, other, middle, middle, x, x], y[:, None] + [1, 1, 1, 0.45, 0.45, 0]
    layers: list[Layer] = [Bundle(*lines, color=colors.GREY, width=1.5)]
    for rows, marker in (
        (np.flatnonzero(pedigree.female), "circle"),
        (np.flatnonzero(~pedigree.female), "square"),
    ):
        layers += colouring.points(places[rows], rows, ids[rows], size=16, marker=marker)
    layers.append(Text(places[:, 0], places[:, 1] - 0.28, list(map(str, ids))))
    if chosen is not None:
        layers.append(Points(places[[chosen], 0], places[[chosen], 1], size=24, hollow=True))
    return Figure(
        "pedigree",
        "A simulated pedigree",
        layers,
        Axis(hidden=True),
        Axis(limits=(-4.5, -0.7), hidden=True),
        color_bar=colouring.bar,
        note="women round, men square",
        hint="click a person to make them the new one" * (chosen is not None),
        gesture=None if chosen is None else "pick",
    )


@plots_of(Pedigree)
def pedigree_board(pedigree: Pedigree) -> Board:
    return Board([[pedigree_chart(pedigree, Colouring(len(pedigree.trait), "trait", pedigree.trait))]])


def matrix_figure(name: str, title: str, values: Array, note: str = "") -> Figure:
    side, limits = (0.5, len(values) + 0.5), (0.0, float(np.nanmax(values)) or 1.0)
    return Figure(
        name,
        title,
        [Image(values, side, side, limits, colors.HEAT)],
        Axis("object", side, whole=True),
        Axis("object", side, whole=True),
        color_bar=ColorBar(colors.HEAT, limits, "dissimilarity"),
        note=note,
    )
