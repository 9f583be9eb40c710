"""The stretch of t that makes a curve odd: the one without which its distance falls the most.

Both distances are those of a regression, r = Lᵀz + ε with white z and ε. With G = LLᵀ and b = Lr over the points
that are kept, D² = ‖r‖² − bᵀ(I + G)⁻¹b. So sums over cells of the grid give D² without any run of those cells.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from explorer.stats.axis_words import axis_title, stretch_text
from explorer.stats.checks import Array, ReadOnlyArrays
from explorer.stats.curves import Curves
from explorer.stats.grids import spread_indices
from explorer.stats.headers import valued
from explorer.stats.memo import remembered
from explorer.stats.naming import Calendar
from explorer.stats.progress import report
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.results import Result
from explorer.stats.rkhs.outlier_groups import Group, robust_stacking
from explorer.stats.rkhs.robust import Measure
from explorer.stats.rkhs.visit_reference import VisitMeasure
from explorer.stats.words import count, paragraph

if TYPE_CHECKING:
    from explorer.stats.rkhs.outliers import Outliers

# A stretch pays this times its share of the range. Below 1, so that a curve can be odd throughout.
PRICE_OF_LENGTH = 0.75
NEARLY_ALL = 0.9  # of the range; a longer stretch is the whole of it
FIRST_CELLS = 12
MOST_COMPONENTS = 30


@dataclass(frozen=True, eq=False)
class OddStretch(ReadOnlyArrays):
    """Where one curve is odd.

    Attributes
    ----------
    row : int
        The curve's place in the data, from 0.
    channels : tuple of str
        The one channel in which it is odd, or else all.
    start, stop : float
        The first and the last point of the stretch.
    where : str
        The same in words, as in "from 11 to 14 years", "throughout" or "in knee from 0.2 to 0.4".
    share : float
        The share of the squared distance that goes when the stretch is left out.
    expected : dict
        For each channel, the curve that its values outside the stretch predict.
    departure, peak, peak_channel
        The largest difference from `expected` in the stretch, with its point and its channel.
    """

    row: int
    channels: tuple[str, ...]
    start: float
    stop: float
    where: str
    share: float
    expected: dict[str, Array]
    departure: float
    peak: float
    peak_channel: str

    def covers(self, grid: Array) -> Array:
        return (grid >= self.start) & (grid <= self.stop)


@dataclass(frozen=True, eq=False)
class OddStretches(Result):
    """The stretch of t that makes each of some curves odd.

    Attributes
    ----------
    rows : ndarray
        The curves' places in the data.
    starts, stops, shares, departures : ndarray
        For each of them, what its `OddStretch` has.
    channels : ndarray
        The name of the channel in which each is odd, or "all channels".
    """

    outliers: Outliers
    rows: Array

    def _each(self, name: str) -> list[Any]:
        return [getattr(self.outliers.odd_stretch(row), name) for row in self.rows]

    @property
    def starts(self) -> Array:
        return np.array(self._each("start"))

    @property
    def stops(self) -> Array:
        return np.array(self._each("stop"))

    @property
    def shares(self) -> Array:
        return np.array(self._each("share"))

    @property
    def departures(self) -> Array:
        return np.array(self._each("departure"))

    @property
    def channels(self) -> Array:
        return np.array([_channel_text(own) for own in self._each("channels")], str)

    def conclusion(self) -> str:
        if not len(self.rows):
            return "No curve is flagged, so there is no odd stretch."
        curves, first = self.outliers.curves, self.outliers.odd_stretch(self.rows[0])
        return (
            f"Of {count(len(self.rows), 'flagged curve')}, the most outlying is {curves.ids[first.row]}. It is odd "
            f"{first.where}, which accounts for {first.share:.0%} of its squared distance."
        )

    def tables(self) -> list[ResultTable]:
        about = paragraph(
            "A row for each flagged curve, the most outlying first. The share is the part of its squared distance that "
            "goes when the stretch is left out. A departure is the value less what the rest of the curve predicts.",
            "It is in the unit of its channel." * bool(self.outliers.curves.further_channels),
        )
        return [ResultTable("Odd stretches", about, self._columns)]

    def _columns(self) -> Columns:
        curves = self.outliers.curves
        calendar, axis = Calendar.of(curves.t_name), axis_title(curves.t_name)
        as_given = np.asarray if calendar is None else calendar.dates
        columns = {
            f"odd from {axis}": as_given(self.starts),
            f"odd to {axis}": as_given(self.stops),
            "share of the squared distance": self.shares,
            f"largest departure at {axis}": as_given(self._each("peak")),
        }
        if curves.further_channels:
            columns = {"channel": self.channels, **columns, "largest departure": self.departures}
            columns["channel of that departure"] = np.array(self._each("peak_channel"))
        else:
            columns[valued("largest departure", curves.naming)] = self.departures
        if not curves.design.independent:
            columns["curve number"] = self.rows + 1
        return curves.naming.per_curve(columns, self.rows)

    def method_description(self) -> str:
        curves = self.outliers.curves
        return paragraph(
            "By a device of FDA Explorer's own, a flagged curve's odd stretch was the interval whose omission removed "
            f"the largest share of its squared distance, less {PRICE_OF_LENGTH} times the interval's share of "
            f"{'its visits' if curves.sparse else 'the range'}.",
            "It was sought in each channel, and in all at once." * bool(curves.further_channels),
            "A stretch describes a verdict, and is no further test.",
        )


@dataclass(frozen=True)
class _Regression:
    """On the scale of the measure, and with the channels end to end, a curve is mean + sd · (Lᵀz + ε)."""

    mean: Array
    sd: Array
    loadings: Array


def odd_stretch(found: Outliers, row: int) -> OddStretch:
    if row not in (known := _known(found, row)):
        known[row] = _explained(found, found.group_of(row), row)
    return known[row]


def stretches_of(found: Outliers, rows: Array) -> dict[int, OddStretch]:
    stretches = {}
    for index, row in enumerate(rows.tolist()):
        report(index / len(rows))
        stretches[row] = odd_stretch(found, row)
    return stretches


def count_unexplained(found: Outliers, rows: Array) -> int:
    """How many of these curves' stretches have yet to be sought."""
    return sum(row not in _known(found, row) for row in rows.tolist())


def _known(found: Outliers, row: int) -> dict[int, OddStretch]:
    return remembered(found.group_of(row), "odd stretches", dict)


def _explained(found: Outliers, group: Group, row: int) -> OddStretch:
    curves, measure, names = found.curves, group.measure, found.curves.channels
    assert isinstance(measure, Measure | VisitMeasure)
    if isinstance(measure, VisitMeasure):
        seen, lengths = curves.observed[row], np.ones(curves.m)
        sd = np.full(curves.m, np.sqrt(measure.model.noise))
        model = _Regression(measure.model.mean, sd, measure.model.loadings / sd)
    else:
        seen, lengths = np.ones(curves.m, bool), curves.weights
        model = _without_own_subject(found, group, measure, row)
    residuals = (_as_measured(curves, group, np.array([row])) - model.mean) / model.sd
    terms = np.vstack([model.loadings, residuals]).reshape(-1, len(names), curves.m)[..., seen]
    inside, share = most_telling(terms, lengths[seen])

    rest, beside = terms[:-1, ~inside], terms[-1, ~inside]
    scores = np.linalg.solve(np.eye(len(rest)) + rest @ rest.T, rest @ beside)
    expected = model.mean + model.sd * (scores @ model.loadings)
    expected = (expected if measure.log_scale is None else measure.log_scale.inverse(expected)) + group.centre
    spreads = robust_stacking(curves).spreads[:, None] if curves.further_channels else np.ones((1, 1))
    expected = expected.reshape(len(names), -1) * spreads

    departures = (np.array([own.values[row] for own in curves.each_channel]) - expected)[:, seen]
    channel, peak = np.unravel_index(
        np.where(inside, np.abs(departures) / spreads, -1).argmax(), inside.shape
    )
    points = curves.grid[seen]
    start, stop = points[inside.any(axis=0)][[0, -1]].tolist()
    channels = tuple(name for name, own in zip(names, inside, strict=True) if own.any())
    is_whole = len(points) > 1 and inside.any(axis=0).all()
    span = "throughout" if is_whole else stretch_text(curves.t_name, curves.grid, start, stop)
    return OddStretch(
        row=row,
        channels=channels,
        where=f"in {_channel_text(channels)} {span}" if curves.further_channels else span,
        start=start,
        stop=stop,
        share=share,
        expected=dict(zip(names, expected, strict=True)),
        departure=float(departures[channel, peak]),
        peak=float(points[peak]),
        peak_channel=names[channel],
    )


def _channel_text(channels: tuple[str, ...]) -> str:
    return channels[0] if len(channels) == 1 else "all channels"


def _as_measured(curves: Curves, group: Group, rows: Array) -> Array:
    measure = group.measure
    assert isinstance(measure, Measure | VisitMeasure)
    values = curves.values[rows]
    if curves.further_channels:
        values = robust_stacking(curves).stacked([own.values[rows] for own in curves.each_channel])
    values = values - group.centre
    return values if measure.log_scale is None else measure.log_scale(values)


def _without_own_subject(found: Outliers, group: Group, measure: Measure, row: int) -> _Regression:
    """A curve that shaped the covariance would explain itself, so its subject is taken out of that again."""
    curves, space, scatter = found.curves, measure.space, measure.scatter
    directions = remembered(group, "directions", lambda: scatter.vectors[:, :MOST_COMPONENTS].T @ space.basis)
    mean = space.origin + scatter.mean @ space.basis / space.root
    # A pooled covariance was fitted to the curves of every group.
    members = (np.flatnonzero(found.judged) if group.pooled else group.rows)[scatter.members]
    subject = np.arange(curves.n) if found.within == "subjects" else curves.design.subject
    own = np.intersect1d(members[subject[members] == subject[row]], group.rows)

    residuals, others = _as_measured(curves, group, own) - mean, max(len(members) - len(own), 2)
    scores = residuals * space.root @ directions.T
    total = scores.sum(axis=0)
    sums = np.diag((len(members) - 1) * scatter.eigenvalues[:MOST_COMPONENTS])
    variances, vectors = np.linalg.eigh(
        (sums - scores.T @ scores - np.outer(total, total) / others) / (others - 1)
    )
    loadings = (vectors * np.sqrt(variances.clip(0) / scatter.alpha)).T @ directions
    return _Regression(mean - residuals.sum(axis=0) / others, np.sqrt(scatter.alpha) / space.root, loadings)


def most_telling(terms: Array, lengths: Array) -> tuple[Array, float]:
    """A mask over channels × points, and its share of D². `terms` has the rows of L and then r, in that shape.

    Every run of a dozen cells is tried, and then the ends of the best are moved by ever shorter steps.
    """
    size = len(lengths)
    best_among = partial(_best_run, terms, np.r_[0, lengths.cumsum()] / lengths.sum())
    channels, start, stop, share = best_among(spread_indices(size + 1, FIRST_CELLS + 1))
    step = -(-size // FIRST_CELLS)
    while step > 1:
        step = (step + 1) // 2
        near = np.add.outer([start, stop], [-step, 0, step]).clip(0, size)
        channels, start, stop, share = best_among(np.union1d(near, [0, size]))
    if lengths[start:stop].sum() > NEARLY_ALL * lengths.sum():
        channels, start, stop, share = best_among(np.array([0, size]))
    inside = np.zeros(terms.shape[1:], bool)
    inside[channels, start:stop] = True
    return inside, share


def _best_run(terms: Array, length_before: Array, edges: Array) -> tuple[slice, int, int, float]:
    """Among the runs between two `edges`, in one channel or in all."""
    by_channel, n_channels = terms.swapaxes(0, 1), terms.shape[1]
    cells = [by_channel[..., start:stop] @ by_channel[..., start:stop].mT for start, stop in pairwise(edges)]
    sums = np.cumsum([np.zeros_like(cells[0]), *cells], axis=0)  # edges × channels × terms × terms
    whole, widths = sums[-1].sum(axis=0), np.full(n_channels, 1 / n_channels)
    if n_channels > 1:
        sums, widths = np.concatenate([sums, sums.sum(axis=1, keepdims=True)], axis=1), np.r_[widths, 1]
    first, last = np.triu_indices(len(edges), 1)
    shares = 1 - _squares(whole - (sums[last] - sums[first])) / max(_squares(whole), 1e-300)
    lengths = np.outer(length_before[edges[last]] - length_before[edges[first]], widths)
    run, channel = np.unravel_index((shares - PRICE_OF_LENGTH * lengths).argmax(), shares.shape)
    channels = slice(channel, channel + 1) if channel < n_channels else slice(None)
    return channels, int(edges[first[run]]), int(edges[last[run]]), float(shares[run, channel].clip(0, 1))


def _squares(products: Array) -> Array:
    """D² = ‖r‖² − bᵀ(I + G)⁻¹b, from the products of the terms with each other."""
    gram, b = products[..., :-1, :-1], products[..., :-1, -1:]
    return products[..., -1, -1] - (b * np.linalg.solve(np.eye(b.shape[-2]) + gram, b)).sum(axis=(-2, -1))
