"""Dai and Genton's plot of magnitude against shape."""

import numpy as np

from explorer.plots import colors
from explorer.plots.common import curve_names
from explorer.plots.figures import Axis, Board, Figure
from explorer.plots.layers import Layer, Points
from explorer.plots.registry import plots_of
from explorer.plots.rkhs.outliers import verdict_points
from explorer.stats.checks import Array
from explorer.stats.depth.directional import DirectionalOutlyingness


@plots_of(DirectionalOutlyingness)
def board(result: DirectionalOutlyingness) -> Board:
    names = curve_names(result.curves, np.arange(result.curves.n))
    return Board([[_figure(result, [Points(*places(result), color=colors.BLUE, alpha=0.7, names=names)])]])


def places(result: DirectionalOutlyingness) -> tuple[Array, Array]:
    """The root of VO has the unit of MO, and keeps one wild shape from flattening the rest."""
    return result.magnitude, np.sqrt(result.shape)


def magnitude_shape(
    result: DirectionalOutlyingness, flagged: Array, row: int, selected: Array, planted: Array | None
) -> Figure:
    x, y = places(result)
    layers = verdict_points(result.curves, x, y, flagged, row)
    if planted is not None:
        layers.append(Points(x[planted], y[planted], size=11, marker="square", hollow=True, label="planted"))
    layers.append(Points(x[selected], y[selected], color=colors.BLUE, size=10, hollow=True))
    return _figure(result, layers)


def _figure(result: DirectionalOutlyingness, layers: list[Layer]) -> Figure:
    return Figure(
        "magnitude-shape",
        "Magnitude against shape",
        layers,
        Axis("magnitude ‖MO‖" if result.curves.further_channels else "magnitude: from low to high"),
        Axis("oddness of shape"),
        gesture="lasso",
        hint="click a point, or draw a loop",
    )
