"""One call for the posterior of a covariance function under any of the three priors."""

from typing import Any

import numpy as np

from explorer.stats.checks import Array, InputError, number_between, whole_number
from explorer.stats.covariance.bases import (
    base_kernel,
    degrees_of_freedom,
    deviations,
    gaussian_sampling_error,
    require_dense_sample,
    sample_covariance,
    surface_average,
)
from explorer.stats.covariance.chains import SAMPLERS, Chains, run_chains
from explorer.stats.covariance.inverse_wishart import DEFAULT_DELTA, InverseWishart, square_root
from explorer.stats.covariance.mixture import mixture_posterior
from explorer.stats.covariance.results import ConjugatePosterior, MixturePosterior, SeriesPosterior
from explorer.stats.covariance.series_prior import DEFAULT_DECAY, DEFAULT_OFFSET, SeriesPrior, series_prior
from explorer.stats.curves import Curves
from explorer.stats.kernels import Kernel, require_kernel
from explorer.stats.memo import remembered
from explorer.stats.one_channel import takes_one_channel
from explorer.stats.spectrum import require_matrix_size

DEFAULT_DRAWS = 1500
MOST_KEPT = 4_000_000  # draws × points²: each sampler's record then stays under about 100 MB
# Even a perfect prior moves the sample covariance by only its sampling error, on average.
MOST_SAMPLING_ERRORS = 2.5
HARMLESS_SHIFT = 0.15  # squared, and relative to the sample covariance's size
LEAST_VARIANCE_KEPT = 0.7


class PriorConflictError(InputError):
    """The series prior has overruled the curves. `mean` is the posterior mean that was refused."""

    mean: Array


@takes_one_channel
def covariance_posterior(
    curves: Curves,
    *,
    prior: str = "inverse-wishart",
    base: Kernel | None = None,
    match_variance: bool = True,
    degrees: str = "fixed",
    delta: float = DEFAULT_DELTA,
    terms: int | None = None,
    decay: float = DEFAULT_DECAY,
    offset: float = DEFAULT_OFFSET,
    working_points: int | None = None,
    sampler: str = "hamiltonian",
    draws: int = DEFAULT_DRAWS,
    seed: int = 0,
) -> Any:
    """Give the posterior of the curves' covariance function V under one of three priors.

    V is the covariance of a single curve, and the degrees of freedom count subjects. The bands widen for
    heavy tails. Curves that the series prior's own base would overrule are refused.

    Parameters
    ----------
    curves : Curves
        Of four or more subjects, and not sparse.
    prior : {"inverse-wishart", "series", "mixture"}
        The first is IW(dₘ, (dₘ − m − 1)B), and the second V = k Σ wᵢZᵢZᵢᵀ with Zᵢ ~ GP(0, B). The mixture has base
        kernels of its own, and no options.
    base : Kernel, optional
        The prior's mean B; by default exp(−|s − t|) over the curves' range.
    match_variance : bool
        Whether B is scaled to the curves' variance.
    degrees : {"fixed", "2m"}
        For the inverse Wishart: hold δ = dₘ − m + 1 at `delta`, or take dₘ = 2m.
    delta : float
        The inverse Wishart's strength, above 2.
    terms, decay, offset, working_points : optional
        For the series prior, as in `series_prior`.
    sampler : {"hamiltonian", "metropolis", "both"}
        For the series prior.
    draws : int
        For the series prior: how many each of its four chains keeps.
    seed : int
        Fixes the chains, and any draws and bands.

    Returns
    -------
    CovariancePosterior
        A `ConjugatePosterior`, a `SeriesPosterior` or a `MixturePosterior`.

    Examples
    --------
    >>> posterior = ex.covariance_posterior(ex.load_curves("growth"), delta=10)
    >>> posterior.mean.shape, posterior.prior_weight
    ((31, 31), 0.08)
    """
    require_dense_sample(curves)
    seed = whole_number("seed", seed, 0)
    if prior == "series":
        chosen = series_prior(
            curves,
            base=base,
            match_variance=match_variance,
            terms=terms,
            decay=decay,
            offset=offset,
            working_points=working_points,
        )
        posterior = _sampled(chosen, sampler, draws, seed)
        # Metropolis chains that have not mixed are far from the sample for a reason of their own.
        if base is None and match_variance and (sampler != "metropolis" or posterior.converged):
            _require_agreement(posterior)
        return posterior
    require_matrix_size(curves.m)
    if prior == "mixture":
        if base is not None:
            raise InputError("The mixture weighs base kernels of its own: leave out base.")
        law = mixture_posterior(curves)
        return MixturePosterior(curves, law.base_part / law.prior_weight, law, seed)
    if prior != "inverse-wishart":
        raise InputError(f"prior must be 'inverse-wishart', 'series' or 'mixture', not {prior!r}.")
    if degrees not in ("fixed", "2m"):
        raise InputError(f"degrees must be 'fixed' or '2m', not {degrees!r}.")
    strength = curves.m + 1.0 if degrees == "2m" else number_between("delta", delta, 2)
    prior_mean, prior_root, centred = _parts(curves, base, match_variance)
    freedom = degrees_of_freedom(curves)
    conjugate = InverseWishart(
        delta=strength + freedom,
        scale=(strength - 2) * prior_mean + freedom * sample_covariance(curves),
        root=np.hstack([np.sqrt(strength - 2) * prior_root, centred.T]),
    )
    unscaled = base_kernel(curves, base, match_variance=False)
    return ConjugatePosterior(
        curves, prior_mean, conjugate, seed, strength, match_variance, unscaled, degrees
    )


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


def _require_agreement(posterior: SeriesPosterior) -> None:
    curves, sample = posterior.curves, posterior.sample
    allowed = MOST_SAMPLING_ERRORS * gaussian_sampling_error(curves, sample)
    shift, size = (surface_average(curves, surface**2) for surface in (posterior.mean - sample, sample))
    shrunk = posterior.mean.trace() < LEAST_VARIANCE_KEPT * sample.trace()
    if shrunk or shift > max(allowed, HARMLESS_SHIFT * size):
        error = PriorConflictError(
            "No base kernel suits these curves, and the series prior would overrule their covariance: "
            "use the inverse-Wishart prior."
        )
        error.mean = posterior.mean
        raise error


def _sampled(prior: SeriesPrior, sampler: str, draws: int, seed: int) -> SeriesPosterior:
    if sampler not in (*SAMPLERS, "both"):
        raise InputError(f"sampler must be 'hamiltonian', 'metropolis' or 'both', not {sampler!r}.")
    names = list(SAMPLERS) if sampler == "both" else [sampler]

    def wrap(runs: dict[str, Chains]) -> SeriesPosterior:
        return SeriesPosterior(prior.curves, prior.mean, runs[names[0]], seed, prior, runs)

    return run_chains(
        prior, names, whole_number("draws", draws, 20, MOST_KEPT // prior.curves.m**2), seed, wrap
    )
