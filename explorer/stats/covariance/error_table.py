"""Cox's table of mean squared errors, over many samples instead of one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from explorer.stats.checks import Array, InputError, whole_number
from explorer.stats.covariance.bases import sample_covariance
from explorer.stats.covariance.inverse_wishart import DEFAULT_DELTA
from explorer.stats.covariance.posterior import covariance_posterior
from explorer.stats.covariance.series_posterior import PriorConflictError
from explorer.stats.covariance.series_prior import DEFAULT_DECAY, DEFAULT_OFFSET, MOST_POINTS
from explorer.stats.curves import Curves
from explorer.stats.kernel_words import kernel_words
from explorer.stats.kernels import Kernel
from explorer.stats.progress import part, report
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.results import Result
from explorer.stats.simulate import simulate
from explorer.stats.words import count, listing, number

# Short chains do: their noise adds under 1% of the posterior variance to an error.
ESTIMATORS: dict[str, dict[str, Any]] = {
    "fixed": {"degrees": "fixed"},
    "2m": {"degrees": "2m"},
    "mixture": {"prior": "mixture", "base": None},
    "series": {"prior": "series", "draws": 60, "working_points": MOST_POINTS},
}
ESTIMATOR_NAMES = {
    "sample": "sample covariance",
    "fixed": "inverse Wishart with δ fixed",
    "2m": "inverse Wishart with dₘ = 2m",
    "mixture": "mixture of inverse Wisharts",
    "series": "series prior",
}


@dataclass(frozen=True, eq=False)
class CovarianceErrors(Result):
    """The mean squared errors of estimators of a covariance, over simulated samples.

    Attributes
    ----------
    sizes : tuple
        The numbers of grid points.
    estimators : tuple
        Their names, "sample" first.
    errors : ndarray
        Samples × sizes × estimators.
    mean : ndarray
        Its mean over the samples.
    ratio, ratio_se : ndarray
        The ratio of `mean` to the sample covariance's, and its standard error.
    """

    kernel: Kernel
    n: int
    seed: int
    options: dict[str, Any]
    sizes: tuple[int, ...]
    estimators: tuple[str, ...]
    errors: Array

    @property
    def mean(self) -> Array:
        return self.errors.mean(axis=0)

    @property
    def ratio(self) -> Array:
        return self.mean / self.mean[:, :1]

    @property
    def ratio_se(self) -> Array:
        """Small, since all the estimators see the same samples."""
        return (
            (self.errors - self.ratio * self.errors[..., :1]).std(axis=0)
            / self.mean[:, :1]
            / len(self.errors) ** 0.5
        )

    def conclusion(self) -> str:
        best = 1 + self.ratio[-1, 1:].argmin()
        return (
            f"Over {count(len(self.errors), 'sample')} of {self.n:,} curves at {self.sizes[-1]} points, the best prior "
            f"is the {ESTIMATOR_NAMES[self.estimators[best]]}, with {number(self.ratio[-1, best])} times the sample "
            "covariance's error."
        )

    def key_figures(self) -> dict[str, Any]:
        return {"samples": len(self.errors), "curves in each sample": self.n}

    def tables(self) -> list[ResultTable]:
        names = [ESTIMATOR_NAMES[name] for name in self.estimators]

        def means() -> Columns:
            return {
                "grid points": np.repeat(self.sizes, len(names)),
                "estimator": names * len(self.sizes),
                "mean squared error": self.mean.ravel(),
                "ratio to the sample covariance's error": self.ratio.ravel(),
                "standard error of the ratio": self.ratio_se.ravel(),
            }

        def singles() -> Columns:
            columns = zip(names, self.errors.reshape(-1, len(names)).T, strict=True)
            return {
                "sample": np.repeat(np.arange(1, len(self.errors) + 1), len(self.sizes)),
                "grid points": np.tile(self.sizes, len(self.errors)),
            } | {f"mean squared error of the {name}": errors for name, errors in columns}

        return [
            ResultTable(
                "Table of errors",
                "An estimate's squared error is averaged over the covariance surface, and then over the samples.",
                means,
            ),
            ResultTable("Errors in each sample", "A row for each simulated sample on each grid.", singles),
        ]

    def method_description(self) -> str:
        options, priors = self.options, [ESTIMATOR_NAMES[name] for name in self.estimators[1:]]
        sentences = [
            "The sample covariance was compared with posterior means (Cox, undated) on "
            f"{count(len(self.errors), 'simulated sample')} (seed {self.seed}) of {self.n:,} Gaussian curves, whose "
            f"covariance was {kernel_words(self.kernel)}.",
            f"The priors were {listing(f'the {prior}' for prior in priors)}.",
            f"The squared error was averaged over grids of {listing(self.sizes)} points on [0, 1].",
        ]
        if "fixed" in self.estimators:
            sentences.append(f"The fixed δ (Dawid, 1981) was {options.get('delta', DEFAULT_DELTA):.4g}.")
        if "series" in self.estimators:
            offset, decay = options.get("offset", DEFAULT_OFFSET), options.get("decay", DEFAULT_DECAY)
            sentences.append(
                f"The series had weights in proportion to (i + {offset:g}) to the power −{decay:g}."
            )
        if set(self.estimators[1:]) != {"mixture"}:
            base = options.get("base")
            unless = " (or, for the series, a Matérn kernel where that conflicted with the sample)"
            usual = "an Ornstein–Uhlenbeck kernel over the whole range" + unless * (
                "series" in self.estimators
            )
            named = usual if base is None else kernel_words(base)
            scaled = ", scaled to the sample's variance" * options.get("match_variance", True)
            sentences.append(f"Apart from the mixture, a prior's mean was {named}{scaled}.")
        return " ".join(sentences)


def covariance_errors(
    kernel: Kernel,
    *,
    n: int = 50,
    sizes: Sequence[int] = (10, 30),
    estimators: Sequence[str] = ("fixed", "2m", "mixture"),
    samples: int = 100,
    seed: int = 0,
    **options: Any,
) -> CovarianceErrors:
    """Simulate Cox's table: the mean squared error of the sample covariance and of posterior means.

    Parameters
    ----------
    kernel : Kernel
        The true covariance of the Gaussian curves, on [0, 1].
    n : int
        The curves in each sample.
    sizes : sequence of int
        The same curves are seen on grids of all these sizes.
    estimators : sequence of str
        Among "fixed" and "2m", which are inverse Wisharts, "mixture" and "series".
    samples : int
        How many are simulated.
    seed : int
        Fixes the samples.
    **options : optional
        Such as `base`, `delta` or `decay`. They go to `covariance_posterior`.

    Returns
    -------
    CovarianceErrors

    Examples
    --------
    >>> errors = ex.covariance_errors(ex.kernels.Brownian(), sizes=[50], estimators=["2m"], samples=10)
    >>> errors.ratio > 1
    array([[False,  True]])
    """
    if not set(estimators) <= ESTIMATORS.keys() or not len(estimators) or not len(sizes):
        raise InputError(f"Give at least one size, and estimators among {', '.join(ESTIMATORS)}.")
    for m in sizes:
        whole_number("Each size", m, 2, MOST_POINTS if "series" in estimators else 1000)
    samples = whole_number("samples", samples, 1, 100_000)
    seeds = np.random.default_rng(whole_number("seed", seed, 0)).integers(2**31, size=samples).tolist()
    errors = np.empty((samples, len(sizes), 1 + len(estimators)))
    table = partial(CovarianceErrors, kernel, n, seed, options, tuple(sizes), ("sample", *estimators))
    for sample, own_seed in enumerate(seeds):
        for size, m in enumerate(sizes):
            curves = simulate(kernel, n=n, m=m, seed=own_seed)
            with part(sample * len(sizes) + size, samples * len(sizes)):
                means = [_posterior_mean(curves, own_seed, options | ESTIMATORS[name]) for name in estimators]
            estimates = np.array([sample_covariance(curves), *means])
            errors[sample, size] = ((estimates - kernel(curves.grid, curves.grid)) ** 2).mean(axis=(1, 2))
        report((sample + 1) / samples, partial(table, errors[: sample + 1]))
    return table(errors)


def _posterior_mean(curves: Curves, seed: int, options: dict[str, Any]) -> Array:
    """A prior's worst samples count too, though a user would be refused them."""
    try:
        return covariance_posterior(curves, seed=seed, **options).mean
    except PriorConflictError as refused:
        return refused.mean
