"""Where on t a model looks."""

import numpy as np

from explorer.plots import colors
from explorer.plots.columns import points_axis
from explorer.plots.figures import Axis, Board, Figure
from explorer.plots.layers import Bars
from explorer.plots.registry import plots_of
from explorer.stats.prediction.reliance import Reliance


@plots_of(Reliance)
def reliance_board(reliance: Reliance) -> Board:
    return Board([[stretches(reliance)]])


def stretches(reliance: Reliance, width: int = 1) -> Figure:
    edges, shares, is_main = reliance.edges, reliance.shares, reliance.is_main
    # In steps, so that the axis holds still under a slider.
    top = 0.53 if shares.max() < 0.53 else 1.05
    return Figure(
        "reliance",
        "Where the model looks",
        [
            Bars(edges, np.where(is_main, 0, shares), color=colors.GREY),
            Bars(edges, np.where(is_main, shares, 0), color=colors.GREEN),
        ],
        points_axis(reliance.t_name, (float(edges[0]), float(edges[-1]))),
        Axis("share of its reliance", (0, top), percent=True),
        width=width,
        note="the green bars make up half" * bool(is_main.any()),
    )
