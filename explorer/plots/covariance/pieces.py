"""What this chapter's figures share."""

from dataclasses import replace

import numpy as np

from explorer.plots.colors import AMBER, CLASSES, Palette
from explorer.plots.common import t_axis
from explorer.plots.figures import Board, Figure
from explorer.plots.layers import Band
from explorer.stats.checks import Array
from explorer.stats.curves import Curves
from explorer.stats.stretches import runs

SHADING = "shaded: significant"
WAITING = "The computation has no result yet. If it was stopped, start it again."


def waiting_board(title: str) -> Board:
    return Board([[Figure("waiting", title, message=WAITING)]])


def shaded(curves: Curves, marked: Array, figure: Figure) -> Figure:
    """Puts `figure` over t. Each marked point shades the stretch nearer to it than to its neighbours."""
    grid = curves.grid
    edges = np.r_[grid[0], (grid[1:] + grid[:-1]) / 2, grid[-1]]
    x = np.repeat(edges[runs(marked, np.arange(len(grid))) + np.array([0, 1])].ravel(), 2)
    low, high = figure.padded_limits(1, margin=2)
    top = np.tile([low, high, high, low], len(x) // 4)
    band = Band(x, np.full(len(x), low), top, color=AMBER, alpha=0.16, framed=False)
    # Last, so that a move of the level repaints nothing under it.
    return replace(figure, layers=[*figure.layers, band], x=t_axis(curves))


def class_shades(tints: Palette) -> Array:
    """Places on the palette CLASSES. A layer whose palette stays the same is kept as groups come and go."""
    return (np.array([CLASSES.index(tint) for tint in tints]) + 0.5) / len(CLASSES)
