"""How often the maximum-likelihood estimate exists, against the curves, the grid and the number of points."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from explorer.stats import words
from explorer.stats.checks import Array, InputError, ReadOnlyArrays, whole_number
from explorer.stats.classes import positive_class
from explorer.stats.curves import Curves
from explorer.stats.grids import spread_indices
from explorer.stats.memo import remembered
from explorer.stats.one_channel import takes_one_channel
from explorer.stats.progress import report
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.results import Result
from explorer.stats.rkhs.firth import DesignMatrix, estimate
from explorer.stats.rkhs.separation import most_with_estimate
from explorer.stats.rkhs.sign_choice import class_gaps
from explorer.stats.rkhs.variable_selection import learned_pivots

MOST_POINTS = 15
FEWEST_CURVES, MOST_CURVES = 6, 200
# Shares of the range: each new point halves a gap, so that the first p are always well spread.
FIXED_POINTS = np.array([8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15]) / 16
SAMPLES_FITTED = 3


@dataclass(frozen=True, eq=False)
class Shares(ReadOnlyArrays):
    """The share of samples that have an MLE, as sizes × points: with points chosen from each, or fixed.

    It is NaN where the grid does not have so many points to read.
    """

    sizes: Array
    chosen: Array
    fixed: Array

    def at(self, n_points: int) -> Shares:
        """With so many points, at the sizes that have them."""
        chosen, fixed = self.chosen[:, n_points - 1], self.fixed[:, n_points - 1]
        known = ~np.isnan(chosen)
        return Shares(self.sizes[known], chosen[known], fixed[known])


@dataclass(frozen=True, eq=False)
class MleExistence(Result):
    """How often a logistic model has a maximum-likelihood estimate.

    Attributes
    ----------
    n, m : int
        The numbers of curves in a sample, and of points in the grid.
    repeats : int
        The number of samples.
    chosen, fixed : ndarray
        The share of the samples that have an MLE with 1, 2, … points: chosen from each sample, or fixed in advance.
    theory : ndarray
        The same at fixed points if fair coins gave the labels.
    firth, mle : ndarray
        The standard deviation of the fitted log-odds in a few samples, as samples × points.
        It is NaN where the estimate does not exist.
    """

    n: int
    m: int
    repeats: int
    by_n: Shares
    by_m: Shares
    firth: Array
    mle: Array

    @property
    def chosen(self) -> Array:
        """At this n and m, with 1, 2, … points, up to as many as the curves have."""
        return self.by_m.chosen[-1]

    @property
    def fixed(self) -> Array:
        return self.by_m.fixed[-1]

    @property
    def theory(self) -> Array:
        return cover_probability(self.n, np.arange(1, len(self.chosen) + 1))

    def conclusion(self) -> str:
        chosen, fixed = (int((shares >= 0.5).sum()) for shares in (self.chosen, self.fixed))
        up_to = f"up to {words.count(chosen, 'point')}"
        return (
            f"At least half of the samples of {self.n} curves have an MLE with {up_to} chosen from "
            f"the data, and with up to {fixed} fixed in advance. At most {len(self.chosen)} were tried."
        )

    def key_figures(self) -> dict[str, Any]:
        return {"samples": self.repeats, "curves in each": self.n, "grid points": self.m}

    def tables(self) -> list[ResultTable]:
        def by_points() -> Columns:
            return {
                "points": np.arange(1, len(self.chosen) + 1),
                **share_columns(self.chosen, self.fixed),
                "theory for fixed points and no signal": self.theory,
            }

        def sizes() -> Columns:
            sample, last = np.nonzero(~np.isnan(self.firth))
            return {
                "sample": sample + 1,
                "points": last + 1,
                "sd of Firth's log-odds": self.firth[sample, last],
                "sd of the MLE's log-odds": np.nan_to_num(self.mle[sample, last], nan=np.inf),
            }

        samples = f"Each share is of {self.repeats:,} samples"
        about_sizes = (
            "The size of the estimates at chosen points in a few samples. It is infinite where no MLE exists."
        )
        return [
            ResultTable(
                "By number of points", f"{samples} of {self.n} curves, on a grid of {self.m:,}.", by_points
            ),
            ResultTable(
                "By number of curves",
                f"{samples}, on a grid of {self.m:,}.",
                lambda: _shares_in_rows("curves", self.by_n),
            ),
            ResultTable(
                "By grid", f"{samples} of {self.n} curves.", lambda: _shares_in_rows("grid points", self.by_m)
            ),
            *(
                [ResultTable("Size of the estimates", about_sizes, sizes)]
                if not np.isnan(self.firth).all()
                else []
            ),
        ]

    def method_description(self) -> str:
        return (
            f"From the curves, {self.repeats:,} random samples of {self.n} were drawn without regard to class or subject, "
            "and as many of other sizes and on coarser grids. A sample had a maximum-likelihood estimate if its classes "
            "overlapped at the points read (Albert and Anderson, 1984). These were either spread evenly in advance, or "
            "chosen to separate the class means (Berrendero, Cuevas and Torrecilla, 2018), which finds separation less "
            "often than a search of all subsets would. The theory for fixed points and no signal is that of Cover (1965)."
        )


@takes_one_channel
def mle_existence(curves: Curves, *, n: int = 30, repeats: int = 100, seed: int = 0) -> MleExistence:
    """Find how often a logistic MLE exists in samples of these curves, against n, the grid and the number of points.

    Points are chosen by RKVS, unless a single one separates. A search of all subsets would find separation more
    often, so the shares for chosen points are upper bounds from two points on.

    Parameters
    ----------
    curves : Curves
        With two classes.
    n : int
        The size of each sample. Samples of other sizes, and on coarser grids, are drawn too.
    repeats : int
        The number of samples of each kind.
    seed : int
        Draws the samples.

    Returns
    -------
    MleExistence

    Examples
    --------
    >>> study = ex.mle_existence(ex.load_curves("growth").thinned(5), n=10, repeats=3)
    >>> study.chosen.shape
    (5,)
    """
    positive, most = positive_class(curves), min(curves.n, MOST_CURVES)
    if most < FEWEST_CURVES:
        raise InputError(f"This needs at least {FEWEST_CURVES} curves, and there are {curves.n}.")
    n, repeats = whole_number("n", n, FEWEST_CURVES, most), whole_number("repeats", repeats, 1, 10_000)
    others = np.geomspace(FEWEST_CURVES, most, 6).round().astype(int)
    ns = np.union1d(np.delete(others, np.abs(np.log(others / n)).argmin()), [n])  # n replaces the nearest
    ms = np.unique(np.geomspace(min(curves.m, 5), curves.m, 4).round().astype(int))
    designs = [(size, curves.m) for size in ns] + [(n, size) for size in ms[:-1]]
    rng = np.random.default_rng(whole_number("seed", seed, 0))
    readable = {m: readable_points(curves, m) for m in ms}
    exists, sizes = np.zeros((2, len(designs), readable[curves.m])), []
    for row, (_, m) in enumerate(designs):
        exists[:, row, readable[m] :] = np.nan

    def result(exists: Array, sizes: Array, done: int) -> MleExistence:
        chosen, fixed = exists / done
        rows = np.r_[len(ns) : len(designs), ns.searchsorted(n)]
        by_n, by_m = Shares(ns, chosen[: len(ns)], fixed[: len(ns)]), Shares(ms, chosen[rows], fixed[rows])
        return MleExistence(n, curves.m, done, by_n, by_m, sizes[:, 0], sizes[:, 1])

    for done in range(1, repeats + 1):
        order = rng.permutation(curves.n)
        for row, (size, m) in enumerate(designs):
            values = curves.values[np.ix_(order[:size], spread_indices(curves.m, m))]
            classes = positive[order[:size]]
            for way, columns in enumerate(_columns(values, classes)):
                exists[way, row, : most_with_estimate(columns, classes)] += 1
        if done <= SAMPLES_FITTED:
            sizes.append(
                _estimate_sizes(curves.values[order[:n]], positive[order[:n]])[:, : readable[curves.m]]
            )
        report(done / repeats, partial(result, exists.copy(), np.array(sizes), done))
    return result(exists, np.array(sizes), repeats)


def readable_points(curves: Curves, m: int) -> int:
    """How many of `m` evenly spread points a model can read before the others only repeat them."""

    def count() -> int:
        values = curves.values[:, spread_indices(curves.m, m)]
        return max(len(learned_pivots(values, positive_class(curves).astype(int), MOST_POINTS).columns), 1)

    return remembered(curves, ("readable points", m), count)


def cover_probability(n: ArrayLike, n_points: ArrayLike) -> Array:
    """P(MLE exists) at points fixed in advance, if fair coins gave the labels: Cover's count of dichotomies."""

    def one(size: int, count: int) -> float:
        return 1 - sum(math.comb(size - 1, k) for k in range(count + 1)) / 2 ** (size - 1)

    return np.vectorize(lambda size, count: one(int(size), int(count)), otypes=[float])(n, n_points)


def _columns(values: Array, positive: Array) -> tuple[Array, Array]:
    """The values at chosen points, and at fixed ones. A sample of one class has no estimate anywhere."""
    if positive.all() or not positive.any() or (values == values[0]).all():
        return values[:, :0], values[:, :0]
    values = values[:, np.ptp(values, axis=0) > 0]
    gaps = class_gaps(values, positive)
    chosen = learned_pivots(values, positive.astype(int), MOST_POINTS).columns
    if gaps.max() >= 0:
        chosen = np.r_[gaps.argmax(), chosen[chosen != gaps.argmax()]][:MOST_POINTS]
    fixed = dict.fromkeys((FIXED_POINTS * values.shape[1]).astype(int).tolist())
    return values[:, chosen], values[:, list(fixed)]


def _estimate_sizes(values: Array, positive: Array) -> Array:
    columns, sizes = _columns(values, positive)[0], np.full((2, MOST_POINTS), np.nan)
    for row, most in enumerate([columns.shape[1], most_with_estimate(columns, positive)]):
        for count in range(1, most + 1):
            try:
                coef = estimate(DesignMatrix.of(columns[:, :count], positive), firth=row == 0)
            except InputError:
                break
            sizes[row, count - 1] = (columns[:, :count] @ coef[1:]).std()
    return sizes


def share_columns(chosen: Array, fixed: Array) -> dict[str, Array]:
    return {
        "share of samples with an MLE, at chosen points": chosen,
        "share of samples with an MLE, at fixed points": fixed,
    }


def _shares_in_rows(size_name: str, shares: Shares) -> Columns:
    known = size, last = np.nonzero(~np.isnan(shares.chosen))
    return {size_name: shares.sizes[size], "points": last + 1} | share_columns(
        shares.chosen[known], shares.fixed[known]
    )
