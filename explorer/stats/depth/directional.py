"""Dai and Genton's directional outlyingness, which parts an odd magnitude from an odd shape."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.curves import Curves
from explorer.stats.depth.peers import Peers, peer_sets, peers_sentence
from explorer.stats.memo import cached_property, remembered
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.results import Result
from explorer.stats.rkhs.outlier_groups import FEWEST_CURVES, require_spread
from explorer.stats.words import count, number, paragraph

DIRECTIONS = 24
VALUES_AT_ONCE = 200_000
ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class DirectionalOutlyingness(Result):
    """Each curve's magnitude and shape, from O(t) = (x(t) − median)/MAD. They describe, and flag nothing.

    Attributes
    ----------
    magnitude : ndarray
        MO, the mean of O over t. It is positive for a curve that lies high. With several channels, it is MO's length.
    shape : ndarray
        VO, the variance of O over t. It is 0 for a curve that keeps its place in the crowd.
    by_channel : ndarray
        MO, as curves × channels.
    within : str
        As in `Outliers`.
    """

    curves: Curves
    within: str
    pooled: bool
    by_channel: Array
    shape: Array

    @cached_property
    def magnitude(self) -> Array:
        several = self.curves.further_channels
        return np.linalg.norm(self.by_channel, axis=1) if several else self.by_channel[:, 0]

    def conclusion(self) -> str:
        ids, farthest, oddest = self.curves.ids, np.abs(self.magnitude).argmax(), self.shape.argmax()
        return (
            f"Of {count(self.curves.n, 'curve')}, {ids[farthest]} is the most outlying in magnitude "
            f"(MO = {number(self.magnitude[farthest])}), and {ids[oddest]} in shape (VO = {number(self.shape[oddest])})."
        )

    def tables(self) -> list[ResultTable]:
        def columns() -> Columns:
            curves, parts = self.curves, {"magnitude (MO)": self.magnitude, "shape (VO)": self.shape}
            if curves.further_channels:
                headers = [f"magnitude in {name}" for name in curves.channels]
                parts |= dict(zip(headers, self.by_channel.T, strict=True))
            return curves.naming.per_curve(parts)

        about = (
            "A row for each curve. Its outlyingness at a point is its distance from the median there, in median "
            "absolute deviations. The magnitude is the mean of that along the curve, and the shape is its variance."
        )
        return [ResultTable("Magnitude and shape", about, columns)]

    def method_description(self) -> str:
        return paragraph(
            "Magnitude and shape were the mean and the variance along each curve of its directional outlyingness "
            "(Dai and Genton, 2018), in median absolute deviations from the pointwise median. They played no part "
            "in any verdict.",
            peers_sentence(self.curves, self.within),
            "The channels were standardised at each point, and the outlyingness was the largest over their axes and "
            f"{DIRECTIONS} fixed directions." * bool(self.curves.further_channels),
            f"A set of fewer than {FEWEST_CURVES} was given the pooled deviation." * self.pooled,
        )


def directional_outlyingness(curves: Curves, *, within_classes: bool = True) -> DirectionalOutlyingness:
    """Measure how outlying each curve is in magnitude and in shape, for Dai and Genton's magnitude–shape plot.

    Parameters
    ----------
    curves : Curves
        At least eight, and not sparse. Several channels are used jointly.
    within_classes : bool
        Whether a curve with a label is measured within its own class.

    Returns
    -------
    DirectionalOutlyingness

    Examples
    --------
    >>> sample = ex.contaminated(3, share=0.05)
    >>> found = ex.directional_outlyingness(sample.curves)
    >>> sample.planted[np.argsort(-found.shape)[:6]].tolist()
    [True, True, True, True, True, False]
    """
    require_spread(curves)
    within_classes = bool(within_classes)
    parts = remembered(curves, ("outlyingness", within_classes), lambda: _measured(curves, within_classes))
    return DirectionalOutlyingness(curves, *parts)


def _measured(curves: Curves, within_classes: bool) -> tuple[str, bool, Array, Array]:
    within, sets = peer_sets(curves, within_classes, "The plot of magnitude against shape")
    # Channels × points × curves, since the medians are taken over the curves.
    scores = np.array([_standardised(own.values.T, sets) for own in curves.each_channel])
    if len(scores) > 1:
        step = max(VALUES_AT_ONCE // curves.n, 1)
        for block in np.split(scores, range(step, curves.m, step), axis=1):
            sizes = np.linalg.norm(block, axis=0)
            block *= _stahel_donoho(block, sets) / np.where(sizes > 0, sizes, 1)
    shares = curves.weights / curves.weights.sum()
    means = shares @ scores
    scores -= means[:, None]
    scores *= scores
    return within, any(peers.small for peers in sets), means.T, (shares @ scores).sum(axis=0)


def _stahel_donoho(scores: Array, sets: list[Peers]) -> Array:
    """The outlyingness of each value along the direction in which it is largest."""
    if len(scores) == 2:
        angles = (np.arange(DIRECTIONS) + 0.5) * np.pi / DIRECTIONS
        directions = np.c_[np.cos(angles), np.sin(angles)]
    else:
        directions = np.random.default_rng(0).normal(size=(DIRECTIONS, len(scores)))
        directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    largest = np.abs(scores).max(axis=0)
    for direction in directions:
        np.maximum(largest, np.abs(_standardised(np.tensordot(direction, scores, 1), sets, 1)), out=largest)
    return largest


def _standardised(values: Array, sets: list[Peers], default_mad: float | None = None) -> Array:
    """(x − median)/MAD, for points × curves. Where most curves agree, the `default_mad` stands in for 0."""
    residuals, weights = np.array(values, order="C"), np.empty(values.shape[1])
    places: list[slice | Array] = [slice(None)] if len(sets) == 1 else [peers.rows for peers in sets]
    for own, peers in zip(places, sets, strict=True):
        residuals[:, own] -= _median(residuals[:, own], peers.weights)
        weights[own] = peers.weights
    sizes = np.abs(residuals)
    pooled = _median(sizes, weights) if any(peers.small for peers in sets) else None
    for own, peers in zip(places, sets, strict=True):
        mad = pooled if pooled is not None and peers.small else _median(sizes[:, own], peers.weights)
        stand_in = default_mad or mad.mean() or sizes.mean() or 1
        residuals[:, own] /= np.where(mad > ROUNDING * stand_in, mad, stand_in)
    return residuals


def _median(values: Array, weights: Array) -> Array:
    """Of each row, as a column. Sorting is quicker than `np.median`."""
    ranked, n = np.sort(values, axis=1), len(weights)
    if np.ptp(weights) < ROUNDING:
        return ranked[:, [(n - 1) // 2, n // 2]].mean(axis=1, keepdims=True)
    shares = weights[values.argsort(axis=1)].cumsum(axis=1) / weights.sum()
    middle = np.column_stack([(shares < 0.5 + slack).sum(axis=1) for slack in (-ROUNDING, ROUNDING)])
    return np.take_along_axis(ranked, middle, axis=1).mean(axis=1, keepdims=True)
