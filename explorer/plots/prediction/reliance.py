"""Where on t a model looks."""

from collections.abc import Sequence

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


def channel_colors(channels: Sequence[str]) -> dict[str, str]:
    return {name: colors.CLASSES[min(at, len(colors.CLASSES) - 1)] for at, name in enumerate(channels)}


def _stacked_bars(reliance: Reliance) -> list[Bars]:
    """The tallest comes first, and each later one covers its foot."""
    named = len(colors.CLASSES) - 1
    heights, bars = np.cumsum(reliance.by_channel, axis=0), []
    for height, (name, color) in zip(
        heights[:named], channel_colors(reliance.channels).items(), strict=False
    ):
        bars.append(Bars(reliance.edges, height, color=color, label=name))
    if len(heights) > named:
        bars.append(Bars(reliance.edges, heights[-1], color=colors.OTHER_CLASSES, label="the others"))
    return bars[::-1]


def stretches(reliance: Reliance, predicts: bool = True, width: int = 1) -> Figure:
    """A model that `predicts` no better than guessing still looks somewhere, which is then no finding."""
    edges, shares, is_main = reliance.edges, reliance.shares, reliance.is_main & predicts
    several = len(reliance.channels) > 1
    # In steps, so that the axis holds still under a slider.
    top = 0.53 if shares.max() < 0.53 else 1.05
    return Figure(
        "reliance",
        "Which parts the model relies on",
        _stacked_bars(reliance)
        if several
        else [
            Bars(edges, np.where(is_main, 0, shares), color=colors.GREY),
            Bars(edges, np.where(is_main, shares, 0), color=colors.GREEN),
        ],
        points_axis(reliance.t_name, (float(edges[0]), float(edges[-1]))),
        Axis("share of the influence", (0, top), percent=True),
        width=width,
        note="the green bars hold half or more" * bool(is_main.any() and not several)
        if predicts
        else "no finding: the model predicts too poorly",
    )
