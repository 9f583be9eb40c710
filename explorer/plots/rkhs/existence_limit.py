"""Figures for the limit of P(MLE exists) as the points grow with the curves."""

import numpy as np

from explorer.plots import colors
from explorer.plots.figures import Axis, Board, Figure
from explorer.plots.layers import Band, Layer, Line, Points, Rules, Text
from explorer.plots.marks import line_with_points
from explorer.plots.registry import plots_of
from explorer.plots.rkhs.existence import CHANCE
from explorer.stats.rkhs.existence_limit import SIZES, ExistenceLimit, existence_threshold

_RATIO = Axis("points per curve κ = p/n", (0, 0.8))
_SIGNALS = np.linspace(0, 5, 26)
_SIZE_COLORS = {0: colors.AMBER, 2: colors.SKY, 4: colors.BLUE}


@plots_of(ExistenceLimit)
def board(result: ExistenceLimit, ratio: float = 0.5) -> Board:
    """Until the first samples are drawn, only the theory is shown."""
    return Board([[by_ratio(result, ratio)], [by_size(result, ratio), phases(result, ratio)]])


def by_ratio(result: ExistenceLimit, ratio: float) -> Figure:
    limit = result.threshold
    layers: list[Layer] = []
    for column, color in _SIZE_COLORS.items():
        n, most = result.sizes[column], result.most_points[:, column]
        points = np.arange(1, n * bool(len(most)))
        chance = (most >= points[:, None]).sum(axis=1) / max(len(most), 1)
        layers.append(Line(points / n, chance, color=color, label=f"n = {n}"))
    layers += [
        Line([0, limit, limit, 1], [1, 1, 0, 0], width=1.5, dash="dashed", label="theory: n → ∞"),
        Rules([ratio], color=colors.PURPLE, dash="solid", width=2, label="this κ"),
    ]
    return Figure("by-ratio", "How often an MLE exists, by points per curve", layers, _RATIO, CHANCE)


def by_size(result: ExistenceLimit, ratio: float) -> Figure:
    chance = result.chance(ratio) if len(result.most_points) else np.empty(0)
    layers = [
        Rules([float(ratio < result.threshold)], vertical=False, label="the limit"),
        *line_with_points(result.sizes[: len(chance)], chance, colors.PURPLE, "simulated"),
    ]
    sizes = Axis("curves n", (0.9 * SIZES[0], 1.1 * SIZES[-1]), log=True, ticks={n: str(n) for n in SIZES})
    return Figure("by-size", f"As n grows, with p = {ratio:g} n points", layers, sizes, CHANCE)


def phases(result: ExistenceLimit, ratio: float) -> Figure:
    boundary = existence_threshold(_SIGNALS)
    return Figure(
        "phases",
        "A stronger signal leaves room for fewer points",
        [
            Band(_SIGNALS, 0 * _SIGNALS, boundary, color=colors.SKY, alpha=0.35),
            Line(_SIGNALS, boundary, width=1.5, label="the threshold"),
            Text([0.8, 3.7], [0.1, 0.6], ["an MLE exists", "no MLE"]),
            Points([result.signal], [ratio], color=colors.PURPLE, size=14, label="these settings"),
        ],
        Axis("signal ‖β‖", (-0.1, 5.1)),
        Axis("κ = p/n", _RATIO.limits),
    )
