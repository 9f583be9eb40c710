"""Figures for the invariance of the α-Mahalanobis distance."""

import numpy as np

from explorer.plots import colors
from explorer.plots.common import some_curves, t_axis
from explorer.plots.figures import Axis, Board, Figure
from explorer.plots.layers import Line, Points
from explorer.plots.registry import plots_of
from explorer.plots.text import drawn_note
from explorer.stats.grids import spread_indices
from explorer.stats.rkhs.isometries import Invariance
from explorer.stats.rkhs.mahalanobis import Mahalanobis

CURVES_DRAWN = 20
MOST_DOTS = 400


@plots_of(Invariance)
def board(result: Invariance) -> Board:
    return Board(
        [
            [
                curves(result, result.original, "original", "The curves", colors.GREY),
                curves(result, result.isometric, "isometric", "After an isometry U", colors.BLUE),
                curves(result, result.tilted, "tilted", "After a tilt, which is invertible", colors.PURPLE),
            ],
            [
                distances(result, result.isometric, "kept", "Distances after the isometry", colors.BLUE),
                distances(result, result.tilted, "changed", "Distances after the tilt", colors.PURPLE),
            ],
        ]
    )


def curves(result: Invariance, shown: Mahalanobis, name: str, title: str, color: str) -> Figure:
    sample, farthest = shown.curves, int(result.original.distances.argmax())
    rows = spread_indices(sample.n, CURVES_DRAWN)
    return Figure(
        name,
        title,
        [
            some_curves(sample, rows, color=color, alpha=0.5),
            Line(
                sample.grid,
                sample.values[farthest],
                color=colors.ORANGE,
                label=f"curve {sample.ids[farthest]}",
            ),
        ],
        t_axis(sample),
        Axis(sample.value_name),
        note=drawn_note(len(rows), sample.n),
    )


def distances(result: Invariance, after: Mahalanobis, name: str, title: str, color: str) -> Figure:
    before = result.original.distances
    rows, ends = np.argsort(before)[spread_indices(len(before), MOST_DOTS)], [before.min(), before.max()]
    return Figure(
        name,
        title,
        [
            Line(ends, ends, width=1.5, dash="dashed", label="unchanged"),
            Points(before[rows], after.distances[rows], color=color, alpha=0.6),
        ],
        Axis("distance before"),
        Axis("distance after"),
    )
