"""What the posterior of a covariance function V offers under every prior. The curves' mean has a flat prior."""

from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

import numpy as np

from explorer.stats.axis_words import point_text
from explorer.stats.checks import Array, number_between, whole_number
from explorer.stats.covariance.bases import (
    degrees_of_freedom,
    sample_covariance,
    surface_average,
    tail_inflation,
)
from explorer.stats.covariance.inverse_wishart import DEFAULT_DELTA, InverseWishart
from explorer.stats.curves import Curves
from explorer.stats.headers import covariance_table, level_text, limit_columns, squared
from explorer.stats.memo import cached_property
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.results import Result
from explorer.stats.words import number


class Law(Protocol):
    @property
    def mean(self) -> Array: ...
    @property
    def sd(self) -> Array: ...
    def draws(self, count: int, seed: int, at: Array) -> Array: ...
    def row_draws(self, row: int, count: int, seed: int) -> Array: ...
    def row_band(self, row: int, level: float, seed: int) -> Array: ...


L = TypeVar("L", bound=Law, covariant=True)


@dataclass(frozen=True, eq=False)
class CovarianceSlice(Result):
    """The posterior of V(s, ·): the covariance of one point with every other.

    Attributes
    ----------
    s : float
        The grid point, which is number `row`, from 0.
    mean : ndarray
        The posterior mean.
    lower, upper : ndarray
        The limits of a pointwise credible band at `level`.
    draws : ndarray
        A row for each draw from the posterior.
    """

    s: float
    row: int
    mean: Array
    lower: Array
    upper: Array
    draws: Array
    level: float
    posterior: "CovariancePosterior"

    @property
    def point(self) -> str:
        """`s` in words."""
        curves = self.posterior.curves
        return point_text(curves.t_name, curves.grid, self.s)

    def conclusion(self) -> str:
        mean, lower, upper = (number(values[self.row]) for values in (self.mean, self.lower, self.upper))
        return (
            f"At {self.point} the variance is put at {mean}, and lies between {lower} and {upper} with "
            f"{level_text(self.level)} probability."
        )

    def tables(self) -> list[ResultTable]:
        def section() -> Columns:
            posterior, naming = self.posterior, self.posterior.curves.naming
            quantity = f"{squared('covariance', naming)} with the value at {self.point}"
            columns = {f"posterior mean of the {quantity}": self.mean}
            columns |= limit_columns(f"the {quantity}", (self.lower, self.upper), self.level)
            columns[f"sample {quantity}"] = posterior.sample[self.row]
            columns[f"prior mean of the {quantity}"] = posterior.prior_mean[self.row]
            return naming.per_point(posterior.curves.grid, columns)

        return [
            ResultTable(
                "Slice", "A row for each point. The limits are of a pointwise credible band.", section
            )
        ]

    def method_description(self) -> str:
        return self.posterior.method_description()


@dataclass(frozen=True, eq=False)
class CovariancePosterior(Result, Generic[L]):
    """The posterior of a covariance function V. Each prior has a subclass, with some attributes of its own.

    Attributes
    ----------
    curves : Curves
        The curves, on the grid of the matrices below.
    mean, sd : ndarray
        The posterior mean and standard deviation of V, as points × points.
    sample, prior_mean : ndarray
        The sample covariance and the prior's mean.
    inflation : float
        How many of these subjects say as much about V as one with Gaussian curves: 1, unless the tails are heavy.

    Methods
    -------
    slice
    draw
    """

    curves: Curves
    prior_mean: Array
    law: L
    seed: int

    @property
    def sample(self) -> Array:
        return sample_covariance(self.curves)

    @property
    def freedom(self) -> int:
        """The sample covariance's degrees of freedom: one less than the subjects."""
        return degrees_of_freedom(self.curves)

    @cached_property
    def mean(self) -> Array:
        return self.law.mean

    @property
    def inflation(self) -> float:
        return tail_inflation(self.curves)

    @cached_property
    def spread(self) -> Law:
        """The law behind `sd`, the draws and the bands. `law` assumes Gaussian curves, and is too sure of others."""
        return self.law if self.inflation == 1 else self._plain_law().discounted(self.inflation)

    def _plain_law(self) -> InverseWishart:
        """With this mean, and as sure of it as the default prior would be."""
        return InverseWishart.with_mean(self.mean, DEFAULT_DELTA + self.freedom)

    @cached_property
    def sd(self) -> Array:
        return self.spread.sd

    def draw(self) -> Array:
        """One draw of V from the posterior."""
        return self.spread.draws(1, self.seed, np.arange(self.curves.m))[0]

    def slice(self, s: float, *, level: float = 0.95, draws: int = 5) -> CovarianceSlice:
        """At the grid point nearest to `s`, with a pointwise credible band."""
        self.curves.at(s)  # refuses a point outside the range
        row = int(np.abs(self.curves.grid - s).argmin())
        lower, upper = self.spread.row_band(row, number_between("level", level, 0, 1), self.seed)
        paths = self.spread.row_draws(row, whole_number("draws", draws, 0), self.seed)
        return CovarianceSlice(
            float(self.curves.grid[row]), row, self.mean[row], lower, upper, paths, level, self
        )

    def squared_errors(self, truth: Array) -> dict[str, float]:
        """Of each estimate, averaged over the surface."""
        estimates = {"posterior": self.mean, "sample": self.sample, "prior": self.prior_mean}
        return {
            name: surface_average(self.curves, (values - truth) ** 2) for name, values in estimates.items()
        }

    def key_figures(self) -> dict[str, Any]:
        return {
            "subjects": self.curves.design.n_subjects,
            "grid points": self.curves.m,
            "inflation of variances for heavy tails": self.inflation,
        }

    def tables(self) -> list[ResultTable]:
        curves = self.curves

        def variances() -> Columns:
            surfaces = {
                "posterior mean of the variance": self.mean,
                "sample variance": self.sample,
                "prior mean of the variance": self.prior_mean,
            }
            columns = {
                squared(header, curves.naming): surface.diagonal() for header, surface in surfaces.items()
            }
            return curves.naming.per_point(curves.grid, columns)

        return [
            ResultTable("Variance", "The variance of a single curve at each point.", variances),
            covariance_table(
                "Posterior mean", "posterior mean of the covariance", curves, lambda: self.mean, in_full=True
            ),
            covariance_table(
                "Posterior sd", "posterior sd of the covariance", curves, lambda: self.sd, in_full=True
            ),
            covariance_table("Sample covariance", "sample covariance", curves, lambda: self.sample),
            covariance_table("Prior mean", "prior mean of the covariance", curves, lambda: self.prior_mean),
        ]

    def _description(self, prior: str) -> str:
        """`prior` has the sentences that are the prior's own."""
        curves = self.curves
        sentences = [
            f"The covariance function of the {curves.n:,} curves was estimated at {curves.m:,} points in a Bayesian "
            "model with Gaussian curves and a flat prior on their mean (Cox, undated).",
            prior,
        ]
        if curves.classes:
            sentences.append(
                "The classes were ignored, so the covariance is about the mean of all the curves."
            )
        if not curves.design.independent:
            sentences.append(
                f"Each of the {curves.design.n_subjects:,} subjects weighed the same, and the degrees of freedom "
                "counted subjects."
            )
        if self.inflation > 1:
            sentences.append(
                "The curves had heavy tails, so standard deviations and bands were widened as if the sample were "
                f"{number(self.inflation, 2)} times smaller."
            )
        return " ".join(sentences)
