"""An axis's limits: with a margin, or in steps, so that they hold still while a slider moves."""

import math

import numpy as np

from explorer.plots.layers import Interval, Values


def stepped(extent: float, usual: float, step: float = 2) -> float:
    """`usual`, or that times the least power of `step` that covers `extent`. It is never 0."""
    usual = float(usual or extent or 1)
    return usual * step ** math.ceil(math.log(extent / usual, step)) if extent > usual else usual


def either_side(reach: float) -> Interval:
    return -reach, reach


def padded(values: Values, margin: float) -> Interval:
    """Their range, with this share of it added at each end."""
    low, high = float(np.min(values)), float(np.max(values))
    room = margin * (high - low) or abs(high) or 1.0
    return low - room, high + room
