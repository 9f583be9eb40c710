"""The posterior of a covariance function under an inverse-Wishart prior, which is again an inverse Wishart."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer.stats.checks import Array, InputError, number_between, one_of
from explorer.stats.covariance.bases import (
    base_kernel,
    degrees_of_freedom,
    deviations,
    gaussian_sampling_error,
    mean_variance,
    sample_covariance,
    sampling_error,
    surface_average,
)
from explorer.stats.covariance.inverse_wishart import InverseWishart, prior_weight, square_root
from explorer.stats.covariance.posterior_base import CovariancePosterior
from explorer.stats.curves import Curves
from explorer.stats.kernel_words import kernel_words
from explorer.stats.kernels import Kernel, require_kernel
from explorer.stats.memo import remembered
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.words import percent


@dataclass(frozen=True)
class ErrorParabola:
    """Mean squared error of wB + (1 − w)·(sample covariance), against the prior's weight w."""

    sample: float
    prior: float
    cross: float

    def __call__(self, weight: Array | float) -> Array | float:
        return (
            weight**2 * self.prior + 2 * weight * (1 - weight) * self.cross + (1 - weight) ** 2 * self.sample
        )


@dataclass(frozen=True, eq=False)
class ConjugatePosterior(CovariancePosterior[InverseWishart]):
    """A `CovariancePosterior` under an inverse-Wishart prior.

    Attributes
    ----------
    delta : float
        The prior's strength δ. It counts as δ − 2 curves.
    prior_weight : float
        The prior's share in the posterior mean.
    """

    delta: float
    matched: bool  # whether B was scaled to the curves
    base: Kernel  # before that
    degrees: str

    @property
    def prior_weight(self) -> float:
        return float(prior_weight(self.delta, self.curves.design.n_subjects))

    def _plain_law(self) -> InverseWishart:
        return self.law

    def error(self, truth: Array | None = None) -> ErrorParabola:
        """Against `truth`, or else estimated from the sample's fourth moments, as Ledoit and Wolf do."""
        curves = self.curves
        if truth is not None:
            sample, prior = self.sample - truth, self.prior_mean - truth
            return ErrorParabola(*(surface_average(curves, x) for x in (sample**2, prior**2, sample * prior)))
        variance = sampling_error(curves)
        apart = surface_average(curves, (self.prior_mean - self.sample) ** 2)
        return ErrorParabola(variance, max(apart - variance, 0), 0)

    def expected_error(self, truth: Array) -> ErrorParabola:
        """The mean of `error` over Gaussian samples of this size, from Cov(V̂ᵢⱼ, V̂ₖₗ) = (VᵢₖVⱼₗ + VᵢₗVⱼₖ)/ν.

        A matched B is its shape times the sample's mean variance, and so has noise of its own.
        """
        curves, freedom = self.curves, self.freedom
        weights, square = curves.weights / curves.weights.sum(), surface_average(curves, truth**2)
        variance = float(weights @ truth.diagonal())
        sample = gaussian_sampling_error(curves, truth)
        if not self.matched:
            return ErrorParabola(sample, surface_average(curves, (self.prior_mean - truth) ** 2), 0)
        shape = self.prior_mean / mean_variance(curves)
        bias = surface_average(curves, (variance * shape - truth) ** 2)
        noise = surface_average(curves, shape**2) * 2 * square / freedom
        return ErrorParabola(
            sample, bias + noise, 2 * surface_average(curves, shape * ((truth * weights) @ truth)) / freedom
        )

    def conclusion(self) -> str:
        return (
            f"The posterior mean of the covariance is {percent(self.prior_weight)} prior and "
            f"{percent(1 - self.prior_weight)} sample covariance."
        )

    def key_figures(self) -> dict[str, Any]:
        own = {"prior strength δ": self.delta, "the prior's share in the posterior mean": self.prior_weight}
        return super().key_figures() | own

    def method_description(self) -> str:
        strength = "twice as many degrees of freedom as points, so that " * (self.degrees == "2m")
        scaled = ", scaled to the curves' mean variance" * self.matched
        return self._description(
            f"The prior was an inverse Wishart (Dawid, 1981) with {strength}δ = {self.delta:.4g}, which counts as "
            f"{self.delta - 2:.4g} curves. Its mean was {kernel_words(self.base)}{scaled}."
        )


def conjugate_posterior(
    curves: Curves, base: Kernel | None, match_variance: bool, degrees: str, delta: float, seed: int
) -> ConjugatePosterior:
    one_of("degrees", degrees, ("fixed", "2m"))
    strength = curves.m + 1.0 if degrees == "2m" else number_between("delta", delta, 2)
    prior_mean, prior_root, centred = _parts(curves, base, match_variance)
    freedom = degrees_of_freedom(curves)
    law = InverseWishart(
        delta=strength + freedom,
        scale=(strength - 2) * prior_mean + freedom * sample_covariance(curves),
        root=np.hstack([np.sqrt(strength - 2) * prior_root, centred.T]),
    )
    unscaled = base_kernel(curves, base, match_variance=False)
    return ConjugatePosterior(curves, prior_mean, law, seed, strength, match_variance, unscaled, degrees)


def _parts(curves: Curves, base: Kernel | None, match_variance: bool) -> tuple[Array, Array, Array]:
    """B, a root of it and the centred curves: all that δ does not touch."""

    def compute() -> tuple[Array, Array, Array]:
        mean = base_kernel(curves, base, match_variance)(curves.grid, curves.grid)
        if not mean.any():
            raise InputError("The base kernel has no variance anywhere on the curves' grid.")
        return mean, square_root(mean), deviations(curves)

    if base is not None:
        require_kernel("base", base)
    return remembered(curves, "covariance", compute, version=(base, match_variance))


def blend_errors_table(posterior: ConjugatePosterior, truth: Array | None, deltas: Array) -> ResultTable:
    def errors() -> Columns:
        weights = prior_weight(deltas, posterior.curves.design.n_subjects)
        columns = {"prior strength δ": deltas, "the prior's share in the posterior mean": weights}
        if truth is None:
            return columns | {"estimated mean squared error": posterior.error()(weights)}
        return columns | {
            "mean squared error": posterior.error(truth)(weights),
            "mean squared error expected over many samples": posterior.expected_error(truth)(weights),
        }

    about = "The error that the posterior mean would have under each δ, averaged over the covariance surface."
    if truth is None:
        about += " A negative estimate of the prior's own error is taken as 0."
    return ResultTable("Error by prior strength", about, errors)
