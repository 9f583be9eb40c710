"""Sun and Genton's functional boxplot, which orders the curves by their modified band depth."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer.stats.checks import Array, InputError, ReadOnlyArrays, number_between
from explorer.stats.curves import Curves
from explorer.stats.depth.peers import Peers, peer_sets, peers_sentence
from explorer.stats.headers import valued
from explorer.stats.memo import cached_property, remembered
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.results import Result
from explorer.stats.rkhs.outlier_groups import FEWEST_CURVES, require_spread
from explorer.stats.words import count, paragraph

USUAL_FACTOR = 1.5
VALUES_AT_ONCE = 200_000
ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Box(ReadOnlyArrays):
    """The central half of some `peers`. `low` and `high` have its envelope for each channel."""

    peers: Peers
    deepest: int
    low: dict[str, Array]
    high: dict[str, Array]

    def reach(self, channel: str, curves: Curves, rows: Array) -> Array:
        """How far the observed values in these rows get outside the box, in its heights."""
        own, low, high = curves.channel(channel), self.low[channel], self.high[channel]
        values = own.values[rows]
        # Where the box has no height, as where all curves start from 0, rounding error must cross no fence.
        heights = np.maximum(high - low, ROUNDING * ((high - low).max() or np.ptp(own.values) or 1))
        beyond = np.maximum(values - high, low - values)
        beyond /= heights
        return beyond.max(axis=1, where=own.observed[rows], initial=0)


@dataclass(frozen=True, eq=False)
class SunGentonBoxplot(Result):
    """Sun and Genton's functional boxplot. Its fences are a rule of thumb, with no stated error rate.

    Attributes
    ----------
    depth : ndarray
        Each curve's modified band depth: the share of pairs of curves that enclose it, averaged over t.
    central : ndarray
        True for the deepest half, whose envelope is the box.
    reach : ndarray
        How far each curve gets outside the box, in heights of the box at that point. NaN where there are no fences.
    outside : ndarray
        True for each curve that crosses a fence, since its `reach` is over `factor`.
    labels : list
        The classes that have a boxplot each, or None alone if there is one for all the curves.
    within : str
        As in `Outliers`.
    factor : float
        As it was given.

    Methods
    -------
    lines
    """

    curves: Curves
    factor: float
    within: str
    boxes: tuple[Box, ...]
    depth: Array
    central: Array
    reach: Array

    @cached_property
    def outside(self) -> Array:
        # Whole numbers often lie on a fence, and must stay inside it in any unit.
        return self.reach > self.factor + ROUNDING

    @property
    def labels(self) -> list[object]:
        return [box.peers.label for box in self.boxes]

    @property
    def ranking(self) -> Array:
        """The rows, farthest from the box first."""
        return np.lexsort((self.depth, -self.reach))

    def box(self, label: object) -> Box:
        if label not in self.labels:
            raise InputError(f"label must be one of {self.labels}, not {label!r}.")
        return self.boxes[self.labels.index(label)]

    def lines(self, label: object = None, *, channel: str | None = None) -> dict[str, Array]:
        """The fences, whiskers, box and median of one class and channel, by name and from the bottom up."""
        box, channel = self.box(label), channel or self.curves.channels[0]
        values, rows = self.curves.channel(channel).values, box.peers.rows
        low, high, inside = box.low[channel], box.high[channel], values[rows[~self.outside[rows]]]
        margin = np.nan if box.peers.small else self.factor * (high - low)
        return {
            "lower fence": low - margin,
            "lower whisker": inside.min(axis=0),
            "bottom of the box": low,
            "median curve": values[box.deepest],
            "top of the box": high,
            "upper whisker": inside.max(axis=0),
            "upper fence": high + margin,
        }

    def conclusion(self) -> str:
        crossing, unfenced = int(self.outside.sum()), int(np.isnan(self.reach).sum())
        return paragraph(
            f"{crossing:,} of {self.curves.n:,} curves cross{'es' * (crossing == 1)} the fences at "
            f"{self.factor:.3g} times the box{f' within {self.within}' * bool(self.within)}.",
            f"For {count(unfenced, 'curve')}, the set is too small to have fences." * bool(unfenced),
        )

    def key_figures(self) -> dict[str, Any]:
        return {"factor of the fences": self.factor, "curves that cross a fence": int(self.outside.sum())}

    def tables(self) -> list[ResultTable]:
        by_curve = (
            "A row for each curve, the farthest from the box first. Its reach is how far it gets outside the box, "
            "in heights of the box at that point."
        )
        by_point = (
            "A row for each point of each boxplot. The box is the envelope of the deepest half of the curves, and the "
            "whiskers are that of the curves that cross no fence."
        )
        return [
            ResultTable("Band depths", by_curve, self._depth_columns),
            ResultTable("Sun and Genton's boxplot", by_point, self._line_columns),
        ]

    def _depth_columns(self) -> Columns:
        rows = self.ranking
        columns = {"modified band depth": self.depth, "in the central half": self.central}
        if not np.isnan(self.reach).all():
            columns |= {"reach beyond the box": self.reach, "crosses a fence": self.outside}
        columns["curve number"] = np.arange(1, self.curves.n + 1)
        return self.curves.naming.per_curve({header: own[rows] for header, own in columns.items()}, rows)

    def _line_columns(self) -> Columns:
        curves, columns = self.curves, {}
        if self.within:
            name = curves.naming.label_name if self.within == "classes" else "judged within"
            columns[name] = np.repeat(np.array(self.labels), curves.m)
        for channel in curves.channels:
            parts = [self.lines(label, channel=channel) for label in self.labels]
            naming = curves.channel(channel).naming
            for line in parts[0]:
                header = valued(f"{channel}: {line}" if curves.further_channels else line, naming)
                if not np.isnan(values := np.concatenate([part[line] for part in parts])).all():
                    columns[header] = values
        return curves.naming.per_point(np.tile(curves.grid, len(self.boxes)), columns)

    def method_description(self) -> str:
        return paragraph(
            "In the functional boxplot of Sun and Genton (2011), the curves were ordered by their modified band depth "
            "(López-Pintado and Romo, 2009). The box is the envelope of the deepest half, and the fences lie "
            f"{self.factor:.3g} times its height beyond it. They are a rule of thumb, with no stated error rate.",
            peers_sentence(self.curves, self.within),
            "The depth was averaged over the channels (Ieva and Paganoni, 2013), and each had its own fences."
            * bool(self.curves.further_channels),
            f"A set of fewer than {FEWEST_CURVES} was given no fences."
            * any(box.peers.small for box in self.boxes),
        )


def sun_genton_boxplot(
    curves: Curves, *, factor: float = USUAL_FACTOR, within_classes: bool = True
) -> SunGentonBoxplot:
    """Make Sun and Genton's functional boxplot: the deepest curve, the central half, and fences around it.

    It finds curves that leave the crowd, and is blind to odd shapes within it, which `outliers` finds.

    Parameters
    ----------
    curves : Curves
        At least eight, and not sparse. Several channels share one depth.
    factor : float
        The fences lie so many heights of the box beyond it.
    within_classes : bool
        Whether each class has a boxplot of its own.

    Returns
    -------
    SunGentonBoxplot

    Examples
    --------
    >>> growth = ex.load_curves("growth")
    >>> boxplot = ex.sun_genton_boxplot(growth)
    >>> growth.ids[boxplot.outside].tolist()
    ['girl08']
    """
    require_spread(curves)
    factor, within_classes = number_between("factor", factor, 0), bool(within_classes)
    parts = remembered(curves, ("band depth", within_classes), lambda: _ordered(curves, within_classes))
    return SunGentonBoxplot(curves, factor, *parts)


def _ordered(curves: Curves, within_classes: bool) -> tuple[str, tuple[Box, ...], Array, Array, Array]:
    """All that does not depend on the factor."""
    within, sets = peer_sets(curves, within_classes, "Sun and Genton's boxplot")
    channels = {name: curves.channel(name) for name in curves.channels}
    depth, central, reach = np.empty(curves.n), np.empty(curves.n, bool), np.full(curves.n, np.nan)
    boxes = []
    for peers in sets:
        rows = peers.rows
        values = {name: own.values[rows] for name, own in channels.items()}
        depth[rows] = np.mean([band_depth(own, curves.weights, peers.weights) for own in values.values()], 0)
        # A curve that is mostly filled in lies deep only because the filling is typical.
        merit = depth[rows] - curves.mostly_filled[rows]
        central[rows] = half = _upper_half(merit, peers.weights)
        low, high = (
            {name: end(own[half], axis=0) for name, own in values.items()} for end in (np.min, np.max)
        )
        boxes.append(Box(peers, int(rows[merit.argmax()]), low, high))
        if not peers.small:
            reach[rows] = np.max([boxes[-1].reach(name, curves, rows) for name in channels], axis=0)
    return within, tuple(boxes), depth, central, reach


def band_depth(values: Array, lengths: Array, weights: Array) -> Array:
    """A pair encloses a value unless both lie below it or both above, so sorting each point is enough."""
    n, m = values.shape
    missed, step = np.zeros(n), max(VALUES_AT_ONCE // n, 1)
    for start in range(0, m, step):
        block = np.ascontiguousarray(values[:, start : start + step].T)
        order = block.argsort(axis=1)
        ranked, own = np.sort(block, axis=1), weights[order]
        below = own.cumsum(axis=1) - own
        above = n - below - own
        if (tied := ranked[:, 1:] == ranked[:, :-1]).any():
            below[:, 1:][tied], above[:, :-1][tied] = 0, 0
            below = np.maximum.accumulate(below, axis=1)
            above = np.maximum.accumulate(above[:, ::-1], axis=1)[:, ::-1]
        pairs = below * (below - 1).clip(0) + above * (above - 1).clip(0)
        missed += np.bincount(order.ravel(), (pairs * lengths[start : start + step, None]).ravel(), n)
    return 1 - missed / (lengths.sum() * max(n * (n - 1), 1))


def _upper_half(merit: Array, weights: Array) -> Array:
    """Curves that tie with the last one are in it too, so that the order of the rows does not matter."""
    order = np.argsort(-merit)
    last = order[np.searchsorted(weights[order].cumsum(), len(merit) / 2 * (1 - ROUNDING))]
    return merit >= merit[last] - ROUNDING
