"""One call for the posterior of a covariance function under any of the three priors."""

from typing import Any

from explorer.stats.checks import InputError, one_of, whole_number
from explorer.stats.covariance.bases import require_dense_sample
from explorer.stats.covariance.conjugate import conjugate_posterior
from explorer.stats.covariance.inverse_wishart import DEFAULT_DELTA
from explorer.stats.covariance.mixture import mixture_posterior
from explorer.stats.covariance.series_posterior import series_posterior
from explorer.stats.covariance.series_prior import DEFAULT_DECAY, DEFAULT_OFFSET, series_prior
from explorer.stats.curves import Curves
from explorer.stats.kernels import Kernel
from explorer.stats.one_channel import takes_one_channel
from explorer.stats.spectrum import require_matrix_size

DEFAULT_DRAWS = 1500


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
    if one_of("prior", prior, ("inverse-wishart", "series", "mixture")) == "series":
        chosen = series_prior(
            curves,
            base=base,
            match_variance=match_variance,
            terms=terms,
            decay=decay,
            offset=offset,
            working_points=working_points,
        )
        return series_posterior(chosen, sampler, draws, seed)
    require_matrix_size(curves.m)
    if prior == "inverse-wishart":
        return conjugate_posterior(curves, base, match_variance, degrees, delta, seed)
    if base is not None:
        raise InputError("The mixture weighs base kernels of its own: leave out base.")
    return mixture_posterior(curves, seed)
