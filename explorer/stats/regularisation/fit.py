"""What every fitted model offers, and the rule by which a reduced basis grows."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from statistics import NormalDist
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

import numpy as np

from explorer.stats.checks import Array, InputError, number_between
from explorer.stats.memo import cached_property
from explorer.stats.progress import report
from explorer.stats.regularisation.fit_tables import Estimate, fit_figures
from explorer.stats.regularisation.losses import Adjusted, Loss
from explorer.stats.regularisation.observations import Observations, complete
from explorer.stats.regularisation.problem import Problem
from explorer.stats.regularisation.rows import WhitenedRows, blocks, unwhitened
from explorer.stats.regularisation.solver import Solution, solve
from explorer.stats.regularisation.tuning import Search, Tuning, score
from explorer.stats.regularisation.whitening import INDEPENDENT, Noise, Whitening
from explorer.stats.results import Result
from explorer.stats.row_naming import require_ids

Basis = TypeVar("Basis")


def checked_lam(lam: float | None) -> float | None:
    return None if lam is None else number_between("lam", lam, 0, 1e100)


def frozen(values: Array) -> Array:
    values.flags.writeable = False
    return values


def noise_of(solution: Solution) -> Noise:
    rows, loss = solution.problem.rows, solution.loss
    if isinstance(rows, WhitenedRows):
        return rows.whitening.noise
    return loss.noise if isinstance(loss, Adjusted) else INDEPENDENT


def knot_counts(first: int, most: int) -> list[int]:
    counts = [min(first, most)]
    while counts[-1] < most:
        counts.append(most if 3.5 * counts[-1] > most else round(2.5 * counts[-1]))
    return counts


class Grown(NamedTuple, Generic[Basis]):
    basis: Basis
    search: Search
    solution: Solution
    knots: int


def grow(
    counts: list[int],
    build: Callable[[int], tuple[Basis, Search]],
    lam: float | None,
    share: float,
    misses: Callable[[Solution, int], bool],
) -> Grown[Basis]:
    """The first basis of which the fit uses at most `share`, and in whose residuals `misses` finds nothing.

    A given λ leaves residuals that say nothing of the basis, so it gets a wider margin instead.
    """
    share *= 2 / 3 if lam else 1
    for index, count in enumerate(counts):
        report(index / len(counts))
        basis, search = build(count)
        solution = solve(search.problem, search.y, lam, search.loss) if lam else search.chosen()
        if count == counts[-1] or (solution.df <= share * count and (lam or not misses(solution, count))):
            return Grown(basis, search, solution, count)
        del basis, search, solution  # or two large designs would be held at once
    raise ValueError("counts is empty")


@dataclass(frozen=True, eq=False)
class PenalisedFit(Result):
    """What splines, surfaces, inverse problems and ANOVA models have in common.

    Attributes
    ----------
    fitted, sd : ndarray
        The estimate at each row given, on the scale of y, and its posterior standard deviation.
        They are NaN only where x is missing.
    lam, df, score : float
        λ, the degrees of freedom tr A(λ), and the tuning score.
    sigma : float or None
        The standard deviation of the noise, under squared loss.
    n, n_missing : int
        The rows used, and those left out.
    noise, loss, tuning : object
        What the noise was taken to be (`kind`, `rho`), the cost of a misfit, and the `Tuning` of λ.
    limited : bool
        Whether the reduced basis, at its largest, still limits the fit.

    Methods
    -------
    predict
    predict_sd
    band
    at
    with_ids
    """

    data: Observations
    search: Search
    solution: Solution
    most_df: float  # beyond this the reduced basis limits the fit
    constraints: Array | None
    lam_given: bool = field(kw_only=True)

    has_one_lam: ClassVar[bool] = True

    @property
    def lam(self) -> float:
        return self.solution.lam

    @property
    def df(self) -> float:
        return self.solution.df

    @property
    def n(self) -> int:
        return len(self.data.used)

    @property
    def n_missing(self) -> int:
        return len(self.data.y) - self.n

    @property
    def loss(self) -> Loss:
        return self.solution.loss

    @property
    def criterion(self) -> str:
        return self.search.criterion or self.loss.criterion

    @property
    def limited(self) -> bool:
        return self.df > self.most_df

    @property
    def tuning(self) -> Tuning:
        return self.search.tuning

    @property
    def lam_range(self) -> tuple[float, float]:
        """The λ over which the fit changes, as far as its basis can follow."""
        tuning = self.tuning
        free, most = self.search.problem.free, min(self.most_df, 0.97 * tuning.dfs[-1])
        lams = [tuning.lam, *tuning.lams[(tuning.dfs > free + 0.01) & (tuning.dfs < most)]]
        return float(min(*lams, tuning.lam / 30)), float(max(*lams, tuning.lam * 3))

    @property
    def sigma(self) -> float | None:
        """The estimated standard deviation of the noise, under squared loss; with weights, in a row of average weight."""
        variance = self.solution.dispersion / (1 if self._whitening is None else self._whitening.variance)
        return float(np.sqrt(variance)) if self.loss.criterion == "GCV" else None

    @property
    def noise(self) -> Noise:
        """What the noise was taken to be: its `kind`, and its correlation `rho` between neighbours."""
        return noise_of(self.solution)

    @property
    def _whitening(self) -> Whitening | None:
        rows = self.solution.problem.rows
        return rows.whitening if isinstance(rows, WhitenedRows) else None

    @property
    def _values(self) -> Array:
        """Lᵢf for each row used."""
        solution = self.solution
        return (
            solution.values
            if self._whitening is None
            else unwhitened(solution.problem.rows).times(solution.coef)
        )

    @cached_property
    def score(self) -> float:
        return score(self.solution) if self.search.criterion != "GML" else self.tuning.score_at(self.lam)

    @cached_property
    def fitted(self) -> Array:
        return frozen(self._mean(self._by_row(self._values, self._link)))

    @cached_property
    def sd(self) -> Array:
        fit = self._posterior_fit()
        variance = self._by_row(fit.solution.variance(unwhitened(fit.solution.problem.rows)), fit._variance)
        link = self._by_row(fit._values, fit._link)
        return frozen(self.loss.spread(link, np.minimum(np.sqrt(variance), self.loss.largest_sd(link))))

    def at(self, lam: float | None) -> Self:
        """The fit for another λ, from the same factorisation. None leaves it as it is."""
        if (lam := checked_lam(lam)) is None:
            return self
        old = self.solution
        new = solve(old.problem, old.y, lam, old.loss, start=old, constraints=self.constraints)
        return replace(self, solution=new, lam_given=True)

    def predict(self, x: Any) -> Array:
        """The estimate at new points."""
        return self._mean(self._where_known(self._points(x), self._link))

    def predict_sd(self, x: Any) -> Array:
        """The posterior standard deviation of the estimate at new points."""
        return self.loss.spread(*self._posterior(self._points(x)))

    def band(self, x: Any, *, level: float = 0.95) -> Array:
        """Two rows: the ends of Wahba's Bayesian intervals, whose coverage is `level` on average over x."""
        estimate = self.estimate_at(self._points(x), number_between("level", level, 0, 1))
        return np.array([estimate.low, estimate.high])

    def estimate_at(self, points: Array, level: float = 0.95) -> Estimate:
        """At points in the form of `data.x`."""
        link, sd = self._posterior(points)
        reach = self._quantile((1 + level) / 2) * sd
        own = self._where_known(points, self._link) if self._averages else link
        mean, low, high = self._mean(
            np.array([own, np.minimum(link - reach, own), np.maximum(link + reach, own)])
        )
        return Estimate(mean, self.loss.spread(link, sd), low, high)

    def grid_points(self) -> Array:
        """Where a table shows f between the data, in the form of `data.x`."""
        raise NotImplementedError

    def key_figures(self) -> dict[str, Any]:
        return fit_figures(self)

    def renamed(self, **names: Any) -> Self:
        """The same fit, with these fields of its Observations replaced."""
        return replace(self, data=replace(self.data, **names))

    def with_ids(self, ids: Any) -> Self:
        """The same fit, whose table of rows starts with the columns of the DataFrame `ids`."""
        require_ids(ids, len(self.data.y))
        return self.renamed(
            keys={str(name): ids[name].to_numpy(copy=True) for name in ids} | dict(self.data.keys)
        )

    def risks(self, truth: Array) -> Array:
        """The mean squared error for each of `tuning.lams`, given the true mean of every row."""
        if np.shape(truth) != self.data.y.shape:
            raise InputError(f"truth must have one value for each of the {len(self.data.y)} rows.")
        wanted, problem, path = np.asarray(truth)[self.data.used, None], self.search.problem, self.search.path
        rows = unwhitened(problem.rows)
        fits = (
            self.loss.mean(rows.times(problem.expand(path[part].T)))
            for part in blocks(len(path), 20 * self.n)
        )
        return np.concatenate([((fitted - wanted) ** 2).mean(axis=0) for fitted in fits])

    def _quantile(self, share: float) -> float:
        """Student's with subjects, since a few of them say little of how much they vary."""
        if not self.noise.subjects:
            return NormalDist().inv_cdf(share)
        from scipy.special import stdtrit

        return float(stdtrit(max(self.noise.subjects - 1, 1), share))

    def _posterior(self, points: Array) -> tuple[Array, Array]:
        fit = self._posterior_fit()
        link = self._where_known(points, fit._link)
        return link, fit._sd(link, self._where_known(points, fit._variance))

    def _sd(self, link: Array, variance: Array) -> Array:
        """The loss's limit holds only among the data, and not where f is less sure than at any row."""
        sd, largest = np.sqrt(variance), self.loss.largest_sd(link)
        if not (sd > largest).any():
            return sd
        among = variance <= 1.1 * self.solution.variance(self.solution.problem.rows).max()
        return np.where(among, np.minimum(sd, largest), sd)

    @property
    def _averages(self) -> bool:
        return self.loss.likelihood or (self._whitening is not None and self.noise.correlated)

    def _posterior_fit(self) -> Self:
        """What the bands come from: this fit, or where its one λ was tuned and is poorly known, the average over λ."""
        tuned = "tuning" in vars(self.search) and self.lam == self.tuning.lam
        if tuned and self._averages and self.has_one_lam and self.constraints is None:
            return replace(self, solution=self.search.averaged)
        return self

    def _by_row(self, known: Array, compute: Callable[[Array], Array]) -> Array:
        values = np.empty(len(self.data.y))
        values[self.data.used] = known
        if self.n_missing:
            rest = np.setdiff1d(np.arange(len(values)), self.data.used, assume_unique=True)
            values[rest] = self._where_known(self.data.x[rest], compute)
        return values

    def _where_known(self, points: Array, compute: Callable[[Array], Array]) -> Array:
        values = np.full(len(points), np.nan)
        if (known := complete(points)).any():
            values[known] = compute(points[known])
        return values

    def _mean(self, link: Array) -> Array:
        return self.loss.mean(link)

    def _points(self, x: Any) -> Array:
        """What the user gives, in the form of `data.x`."""
        raise NotImplementedError

    def _link(self, points: Array) -> Array:
        raise NotImplementedError

    def _variance(self, points: Array) -> Array:
        raise NotImplementedError


class Probe:
    """Fixed functionals in a problem's diagonal form, so that a new λ costs two matrix-vector products."""

    def __init__(self, problem: Problem, rows: Array) -> None:
        self.rows = problem.reduce(rows.T).T
        self.squares = self.rows**2

    def mean(self, solution: Solution) -> Array:
        return self.rows @ solution.coordinates

    def variance(self, solution: Solution) -> Array:
        if solution.inverse.ndim == 1:
            return solution.dispersion * (self.squares @ solution.inverse)
        return solution.dispersion * np.einsum("ij,ij->i", self.rows @ solution.inverse, self.rows).clip(0)
