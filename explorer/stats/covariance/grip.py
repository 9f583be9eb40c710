"""Cox's grid refinement invariance principle: pairs of statistics, of which one settles as m grows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer.stats.checks import Array, InputError, ReadOnlyArrays, one_of, whole_number
from explorer.stats.covariance.comparison import Comparison
from explorer.stats.covariance.inverse_wishart import DEFAULT_DELTA, prior_weight
from explorer.stats.covariance.permutation import demanded_p_value, permuted_step_down
from explorer.stats.covariance.storage import SMALLEST_ORDER, STORAGES, StoredCurves, largest_order, stored_as
from explorer.stats.curves import Curves, centre, require_varying
from explorer.stats.headers import valued
from explorer.stats.kernels import OrnsteinUhlenbeck
from explorer.stats.memo import remembered
from explorer.stats.naming import CurveNaming
from explorer.stats.one_channel import takes_one_channel
from explorer.stats.progress import part, report
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.results import Result
from explorer.stats.rkhs.mahalanobis import mahalanobis, squared_distances
from explorer.stats.spectrum import plain_fpca, require_matrix_size
from explorer.stats.words import number

LEVEL = 0.05
PERMUTATIONS = 999

Row = dict[str, Array | Sequence[float] | float]


@dataclass(frozen=True)
class StatisticWords:
    """`quantities` name the columns of a track's values, and `functional` and `naive` its two versions."""

    quantities: tuple[str, ...]
    functional: str
    naive: str
    method: str


STATISTIC_WORDS = {
    "eigenvalues": StatisticWords(
        ("largest eigenvalue", "second eigenvalue", "third eigenvalue"),
        "weighted by the grid",
        "unweighted",
        "The three largest eigenvalues of the covariance operator, whose integrals weigh each point by its spacing, "
        "were compared with those of the plain covariance matrix of the m numbers.",
    ),
    "mahalanobis": StatisticWords(
        (
            "median Mahalanobis distance",
            "lower quartile of the Mahalanobis distances",
            "upper quartile of the Mahalanobis distances",
        ),
        "regularised by α",
        "not regularised",
        "The curves' regularised Mahalanobis distances from their mean (Bueno-Larraz, 2019), with the α that suited "
        "the finest grid, were compared with the classical distances, which have α = 0.",
    ),
    "prior": StatisticWords(
        ("posterior mean of the variance of a curve's linear trend",),
        "with δ fixed",
        "with dₘ = 2m",
        "The variance of a curve's linear trend was estimated under two inverse-Wishart priors (Dawid, 1981): one "
        f"with δ held at {DEFAULT_DELTA:g}, and one with dₘ = 2m degrees of freedom. Both had as their mean an "
        "Ornstein–Uhlenbeck kernel over the curves' range, scaled to their variance.",
    ),
    "tests": StatisticWords(
        ("p-value needed at a point for a family-wise error of 5%",),
        "by Westfall–Young",
        "by Bonferroni",
        "The p-value that a single point needs for a family-wise error of 5% was found by permutations of the labels "
        "(Westfall and Young, 1993), and compared with Bonferroni's 0.05/m.",
    ),
}


@dataclass(frozen=True, eq=False)
class Track(ReadOnlyArrays):
    """`values` is sizes × quantities; `growth` is that of the first quantity."""

    sizes: Array
    values: Array
    defined: Array

    @property
    def growth(self) -> float:
        """The factor by which it changes as m doubles, over the last two doublings at which it is defined."""
        kept = self.defined & (self.values[:, 0] > 0)
        sizes, values = self.sizes[kept], self.values[kept, 0]
        if len(sizes) < 2:
            return 1.0
        start = np.abs(np.log(sizes[:-1] * 4 / sizes[-1])).argmin()
        return float((values[-1] / values[start]) ** (1 / np.log2(sizes[-1] / sizes[start])))


@dataclass(frozen=True, eq=False)
class GridRefinement(Result):
    """A statistic in a sound and a naive version, as the same curves are stored more finely.

    Attributes
    ----------
    statistic, storage : str
        As they were chosen.
    sizes : ndarray
        The numbers per curve, m.
    functional, naive : Track
        The version that treats the curves as functions, and the one that treats them as lists of m numbers. Each has
        `values`, as sizes × quantities, and `growth`, the factor by which the first quantity changes as m doubles.
    extras : dict
        For "prior": the sample's and the prior's value, and each prior's first two moments.
    """

    statistic: str
    storage: str
    sizes: Array
    functional: Track
    naive: Track
    extras: dict[str, Array]
    naming: CurveNaming
    seed: int

    def _versions(self) -> dict[str, Track]:
        words = STATISTIC_WORDS[self.statistic]
        return {words.functional: self.functional, words.naive: self.naive}

    def conclusion(self) -> str:
        quantity = STATISTIC_WORDS[self.statistic].quantities[0]
        values = " and ".join(
            f"{number(track.values[-1, 0])} {words}" for words, track in self._versions().items()
        )
        sentence = f"At m = {self.sizes[-1]:,} the {quantity} is {values}."
        if self.naive.defined.sum() < 2:
            return sentence
        return (
            f"{sentence} Doubling m multiplies the first by {number(self.functional.growth)} and the second by "
            f"{number(self.naive.growth)}."
        )

    def key_figures(self) -> dict[str, Any]:
        return {"curves": len(self.naming.ids)} | {
            f"factor as m doubles, {words}": track.growth
            for words, track in self._versions().items()
            if track.defined.sum() > 1
        }

    def finest_figures(self) -> dict[str, float]:
        """Both versions of the statistic at the largest of the sizes."""
        quantity = STATISTIC_WORDS[self.statistic].quantities[0]
        return {
            f"{quantity}, {words}, at m = {self.sizes[-1]}": track.values[-1, 0]
            for words, track in self._versions().items()
        }

    def tables(self) -> list[ResultTable]:
        words = STATISTIC_WORDS[self.statistic]

        def with_its_unit(header: str) -> str:
            return valued(header, self.naming, 2) if self.statistic == "prior" else header

        def by_size() -> Columns:
            columns = {"numbers per curve": self.sizes}
            for at, quantity in enumerate(words.quantities):
                columns[with_its_unit(f"{quantity}, {words.functional}")] = self.functional.values[:, at]
                columns[with_its_unit(f"{quantity}, {words.naive}")] = self.naive.values[:, at]
            if self.statistic == "mahalanobis":
                columns["the covariance matrix has an inverse"] = self.naive.defined
            if self.statistic == "prior":
                fixed, growing = self.extras["functional_moments"], self.extras["naive_moments"]
                columns |= {
                    with_its_unit("sample variance of the trend"): self.extras["sample"],
                    with_its_unit("prior mean of that variance"): self.extras["prior"],
                    "prior mean, relative to that on the finest grid": fixed[:, 0],
                    f"relative second moment of the prior {words.functional}": fixed[:, 1],
                    f"relative second moment of the prior {words.naive}": growing[:, 1],
                }
            return columns

        about = "A row for each way of storing the same curves. A sound statistic settles as the numbers per curve grow."
        return [ResultTable("Statistic by size", about, by_size)]

    def method_description(self) -> str:
        sizes = f"{self.sizes[0]:,}" + f" to {self.sizes[-1]:,}" * (len(self.sizes) > 1)
        shuffles = f" There were {PERMUTATIONS} permutations (seed {self.seed}), the same for every m."
        return (
            f"To check the grid refinement invariance principle (Cox, undated), the same {len(self.naming.ids):,} curves "
            f"were stored as m = {sizes} {STORAGES[self.storage]}. {STATISTIC_WORDS[self.statistic].method}"
            f"{shuffles * (self.statistic == 'tests')}"
        )


@takes_one_channel
def grid_refinement(
    curves: Curves,
    *,
    statistic: str = "eigenvalues",
    storage: str = "grid",
    sizes: Sequence[int] | None = None,
    seed: int = 0,
) -> GridRefinement:
    """Follow a statistic in a sound and a naive version as the same curves are stored more finely.

    Parameters
    ----------
    curves : Curves
        Four or more, and not sparse.
    statistic : {"eigenvalues", "mahalanobis", "prior", "tests"}
        The last needs labelled groups.
    storage : {"grid", "bspline", "fourier"}
        As in `stored_as`.
    sizes : sequence of int, optional
        The numbers per curve; by default from 4 to the most that the grid allows.
    seed : int
        Fixes the permutations of "tests".

    Returns
    -------
    GridRefinement

    Examples
    --------
    >>> path = ex.grid_refinement(ex.simulate(ex.kernels.Brownian()))
    >>> round(path.functional.growth, 1), round(path.naive.growth, 1)
    (1.0, 2.0)
    """
    require_varying(curves, 4)
    if curves.sparse:
        raise InputError(
            "Much of these curves is filled in, so a finer grid holds no more data: use fpca for their "
            "eigenvalues, or pointwise_test to compare groups."
        )
    one_of("statistic", statistic, STATISTICS)
    largest = largest_order(curves, storage)
    if sizes is None:
        steps = round(2 * np.log2(largest / SMALLEST_ORDER)) + 1
        sizes = np.geomspace(SMALLEST_ORDER, largest, steps).round().astype(int).tolist()
    orders = np.unique([whole_number("Each size", m, SMALLEST_ORDER, largest) for m in sizes])
    if not len(orders):
        raise InputError("sizes must hold at least one size.")
    rows = []
    for step, m in enumerate(orders.tolist()):
        report(step / len(orders))
        with part(step, len(orders)):
            rows.append(STATISTICS[statistic](curves, stored_as(curves, m=m, storage=storage), seed))
    columns = {name: np.array([row[name] for row in rows]) for name in rows[0]}
    everywhere = np.ones(len(orders), bool)
    functional = Track(orders, columns.pop("functional"), everywhere)
    naive = Track(orders, columns.pop("naive"), columns.pop("defined", everywhere))
    return GridRefinement(statistic, storage, orders, functional, naive, columns, curves.naming, seed)


def _eigenvalues(whole: Curves, stored: StoredCurves, seed: int) -> Row:
    """The three largest, of the operator and of the plain covariance matrix of the stored numbers."""

    def leading(rows: Array) -> Array:
        gram = rows.T @ rows if len(rows) > rows.shape[1] else rows @ rows.T
        return np.linalg.eigvalsh(gram)[:-4:-1].clip(0) / (len(rows) - 1)

    weighted = centre(stored.curves.values) * np.sqrt(stored.curves.weights)
    return {"functional": leading(weighted), "naive": leading(centre(stored.numbers))}


def _mahalanobis(whole: Curves, stored: StoredCurves, seed: int) -> Row:
    """The median and quartiles of the distances, at the α that suits the finest grid and at α = 0."""
    basis = plain_fpca(stored.curves)
    alpha = remembered(whole, "default alpha", lambda: mahalanobis(whole).alpha)
    functional, naive = (
        np.quantile(squared_distances(basis, a) ** 0.5, [0.5, 0.25, 0.75]) for a in (alpha, 0)
    )
    # Beyond this the covariance matrix has no inverse, a fixed end or two apart.
    invertible = len(basis.eigenvalues) >= stored.numbers.shape[1] - 2
    return {"functional": functional, "naive": naive, "defined": invertible}


def _prior(whole: Curves, stored: StoredCurves, seed: int) -> Row:
    """q = ⟨f, Vf⟩, the variance of a curve's linear trend. Under IW(δ, (δ − 2)B) it is (δ − 2)⟨f, Bf⟩/χ²_δ."""
    curves, m = stored.curves, stored.numbers.shape[1]
    trend = _trend(curves)
    sample = float(np.var(centre(curves.values) @ trend, ddof=1))
    base = _base_variance(whole, curves.grid, stored.functional(trend))
    limit = remembered(whole, "trend variance", lambda: _base_variance(whole, whole.grid, _trend(whole)))
    row: Row = {"sample": sample, "prior": base}
    for name, delta in (("functional", DEFAULT_DELTA), ("naive", m + 1.0)):
        row[name] = [sample + float(prior_weight(delta, curves.n)) * (base - sample)]
        row[f"{name}_moments"] = [base / limit, (base / limit) ** 2 * (delta - 2) / (delta - 4)]
    return row


def _trend(curves: Curves) -> Array:
    length = curves.grid[-1] - curves.grid[0]
    return np.sqrt(12) * ((curves.grid - curves.grid[0]) / length - 0.5) * curves.weights / length


def _base_variance(whole: Curves, grid: Array, weights: Array) -> float:
    require_matrix_size(len(grid))
    correlation = OrnsteinUhlenbeck(float(grid[-1] - grid[0]))(grid, grid)
    return float(weights @ correlation @ weights) * whole.mean_variance


def _tests(whole: Curves, stored: StoredCurves, seed: int) -> Row:
    """How small a p-value must be, among m points, for a family-wise error of 5%."""
    m = stored.numbers.shape[1]
    # One order of the rows gives every m the same permutations.
    comparison = Comparison.of(whole, seed)
    _, maxima = permuted_step_down(comparison, stored.curves.thinned(m).values, PERMUTATIONS, seed)
    return {"functional": [demanded_p_value(maxima, comparison.design, LEVEL)], "naive": [LEVEL / m]}


STATISTICS = {"eigenvalues": _eigenvalues, "mahalanobis": _mahalanobis, "prior": _prior, "tests": _tests}
