"""Cox's series prior V = k Σ wᵢZᵢZᵢᵀ, and its posterior density with k and the mean integrated out."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from explorer.stats.checks import Array, InputError, number_between, whole_number
from explorer.stats.covariance.bases import (
    base_kernel,
    degrees_of_freedom,
    require_dense_sample,
    sample_covariance,
)
from explorer.stats.covariance.inverse_wishart import square_root, streams
from explorer.stats.curves import Curves, require_varying
from explorer.stats.headers import covariance_table
from explorer.stats.kernel_words import kernel_words
from explorer.stats.kernels import Kernel, Matern
from explorer.stats.one_channel import takes_one_channel
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.results import Result
from explorer.stats.words import number, percent

USUAL_POINTS, MOST_POINTS, MOST_TERMS = 30, 40, 200
DEFAULT_DECAY, DEFAULT_OFFSET = 2.0, 20.0
K_SHAPE, K_SCALE = 2.0, 1.0  # of k's inverse gamma law, whose mean is 1
# Added to the diagonals of B and the sample covariance, as a share of their mean: either may be singular.
NUGGET = 1e-8
LEAST_BALANCE = 0.55  # of the variance; a base that suits the curves seldom leaves less
OTHER_BASES = [(reach, nu) for reach in (0.1, 0.3, 1, 3, 10) for nu in (0.5, 1, 1.5, 2.5)]
SCALINGS = {
    "none": "",
    "mean": ", scaled to the curves' mean variance",
    "pointwise": ", scaled to the curves' variance at each point",
}


@dataclass(frozen=True, eq=False)
class SeriesPrior(Result):
    """Cox's series prior V = k Σ wᵢZᵢZᵢᵀ for a covariance function.

    Attributes
    ----------
    curves : Curves
        The curves, on the working grid.
    mean : ndarray
        The prior's mean B, as points × points.
    weights : ndarray
        The wᵢ, which add up to 1.

    Methods
    -------
    draws
    terms
    """

    curves: Curves
    mean: Array
    weights: Array
    decay: float
    offset: float
    base: Kernel  # before it was scaled
    base_was_chosen: bool  # to suit the curves, and not by the analyst
    scaling: str  # a key of SCALINGS

    def terms(self, count: int, seed: int) -> Array:
        """√(kwᵢ) Zᵢ, as draws × terms × points. More terms leave the earlier Zᵢ as they are."""
        normal, gamma = streams(whole_number("seed", seed, 0))
        paths = normal.standard_normal((len(self.weights), whole_number("count", count, 1), self.curves.m))
        sizes = np.outer(K_SCALE / gamma.gamma(K_SHAPE, size=count), self.weights)
        return np.sqrt(sizes)[..., None] * paths.swapaxes(0, 1) @ square_root(self.mean)

    def draws(self, count: int = 4, seed: int = 0) -> Array:
        """So many draws of V from the prior, as draws × points × points."""
        terms = self.terms(count, seed)
        return terms.mT @ terms

    @property
    def effective_terms(self) -> float:
        """So many terms of equal weight would let V stray as far from B."""
        return float(1 / (self.weights**2).sum())

    def conclusion(self) -> str:
        return (
            f"The first of the {len(self.weights)} terms has {percent(self.weights[0])} of the weight, and they "
            f"count as {number(self.effective_terms)} equal ones."
        )

    def key_figures(self) -> dict[str, Any]:
        return {
            "working grid points": self.curves.m,
            "terms of the series": len(self.weights),
            "equal terms that they count as": self.effective_terms,
        }

    def tables(self) -> list[ResultTable]:
        def weights() -> Columns:
            return {"term": np.arange(1, len(self.weights) + 1), "weight of the term": self.weights}

        return [
            ResultTable(
                "Series weights", "A row for each term of the series. The weights add up to 1.", weights
            ),
            covariance_table("Prior mean", "prior mean of the covariance", self.curves, lambda: self.mean),
        ]

    def method_description(self) -> str:
        return (
            f"The prior was a series (Cox, undated) of {len(self.weights)} squared Gaussian processes on a working grid "
            f"of {self.curves.m} points, times an inverse gamma factor. Term i had a weight in proportion to "
            f"(i + {self.offset:g}) to the power −{self.decay:g}, a form that is FDA Explorer's own. The prior's mean was "
            f"{kernel_words(self.base)}{SCALINGS[self.scaling]}"
            f"{'; it was chosen so as not to conflict with their covariance' * self.base_was_chosen}."
        )


@takes_one_channel
def series_prior(
    curves: Curves,
    *,
    base: Kernel | None = None,
    match_variance: bool = True,
    terms: int | None = None,
    decay: float = DEFAULT_DECAY,
    offset: float = DEFAULT_OFFSET,
    working_points: int | None = None,
) -> SeriesPrior:
    """Set up Cox's prior V = k Σ wᵢZᵢZᵢᵀ for these curves, with Zᵢ ~ GP(0, B).

    This prior has light tails, so a B of the wrong shape drags V with it. Without a `base`, Cox's exp(−|s − t|)
    gives way in that case to a Matérn kernel, which if need be follows the curves' variance along t.

    Parameters
    ----------
    curves : Curves
        Of four or more subjects, and not sparse.
    base : Kernel, optional
        The prior's mean B.
    match_variance : bool
        Whether B is scaled to the curves' variance.
    terms : int, optional
        Where the series is cut; by default at twice the number of working points.
    decay, offset : float
        The weights are wᵢ ∝ (i + offset)^−decay.
    working_points : int, optional
        At most so many of the grid's points are used: 30 by default, and no more than 40.

    Returns
    -------
    SeriesPrior

    Examples
    --------
    >>> prior = ex.series_prior(ex.load_curves("growth"), working_points=10)
    >>> prior.draws(3).shape
    (3, 10, 10)
    """
    require_dense_sample(curves)
    points = USUAL_POINTS if working_points is None else working_points
    if whole_number("working_points", points, 2, MOST_POINTS) < curves.m:
        curves = curves.thinned(points)
        require_varying(curves, 4)
    count = 2 * curves.m if terms is None else whole_number("terms", terms, 1, MOST_TERMS)
    if count < curves.m:
        raise InputError(f"terms must be at least the {curves.m} working points, or V would be singular.")
    places = np.arange(1, count + 1) + number_between("offset", offset, -1)
    weights = (places / places[0]) ** -number_between("decay", decay, 1, 5)

    def with_base(kernel: Kernel | None) -> SeriesPrior:
        return SeriesPrior(
            curves,
            base_kernel(curves, kernel, match_variance)(curves.grid, curves.grid),
            weights / weights.sum(),
            decay,
            offset,
            base=base_kernel(curves, kernel, match_variance=False),
            base_was_chosen=base is None and match_variance,
            scaling="mean" if match_variance else "none",
        )

    prior = with_base(base)
    if not prior.base_was_chosen:
        return prior
    tolerated = 0.05 + 0.4 * curves.m / curves.design.n_subjects  # what sampling noise alone can produce
    kept = _balance(prior).trace() / sample_covariance(curves).trace()
    if _conflict(prior) < tolerated and kept > LEAST_BALANCE:
        return prior
    others = [Matern(reach, nu).on(curves.grid[0], curves.grid[-1]) for reach, nu in OTHER_BASES]
    stationary = [prior, *map(with_base, others)]
    best = min(stationary, key=_conflict)
    # Variances taken from the sample count it twice, so they come last.
    return (
        best
        if _conflict(best) < min(tolerated / 2, 0.3)
        else min([best, *map(_following_variance, stationary)], key=_conflict)
    )


def _following_variance(prior: SeriesPrior) -> SeriesPrior:
    """B keeps its correlations, and takes the sample's variance at each t."""
    factors = np.sqrt(sample_covariance(prior.curves).diagonal() / prior.mean.diagonal())
    return replace(prior, mean=prior.mean * np.outer(factors, factors), scaling="pointwise")


def _conflict(prior: SeriesPrior) -> float:
    """Roughly how far the prior would drag V from the sample covariance, squared and relative to its size."""
    sample = sample_covariance(prior.curves)
    return float(((_balance(prior) - sample) ** 2).sum() / (sample**2).sum())


def _balance(prior: SeriesPrior) -> Array:
    """Roughly where V will settle. It errs on the low side."""
    density = SeriesDensity(prior)
    variances, k = density.balance()
    return (density.to_grid * k * variances) @ density.to_grid.T


class SeriesDensity:
    """In coordinates z where each Zᵢ is standard normal and the sum of squares is diagonal, diag(s).

    With A = z diag(w) zᵀ and ν degrees of freedom, the log density is
    −½|z|² − (ν/2) log det A − (a + νm/2) log(b + ½ Σ sᵣ(A⁻¹)ᵣᵣ).   z is chains × points × terms.
    """

    def __init__(self, prior: SeriesPrior) -> None:
        self.weights, self.freedom = prior.weights, degrees_of_freedom(prior.curves)
        base, sample = prior.mean, sample_covariance(prior.curves)
        nugget = NUGGET * np.eye(len(base))
        root = np.linalg.cholesky(base + nugget * base.diagonal().mean())
        whitener = np.linalg.inv(root)
        squares, turn = np.linalg.eigh(whitener @ (sample + nugget * sample.diagonal().mean()) @ whitener.T)
        self.squares = self.freedom * np.maximum(squares, 1e-14 * squares[-1])
        self.to_grid = root @ turn
        self.shape = K_SHAPE + self.freedom * len(base) / 2
        # On small matrices each NumPy call counts, so the gradient's constants are ready.
        self._halves, self._weighted_squares = self.squares / 2, self.shape * self.squares
        self._freedoms = self.freedom * np.eye(len(base))

    def gram(self, z: Array) -> Array:
        return (z * self.weights) @ z.mT

    def rate(self, inverse: Array) -> Array:
        """Given z, k is inverse gamma with this scale and with `shape`."""
        return K_SCALE + inverse.diagonal(0, 1, 2).dot(self._halves)

    def log_density(self, z: Array, inverse: Array) -> Array:
        """`inverse` is A⁻¹."""
        volume = self.freedom * np.linalg.slogdet(inverse)[1]
        return (volume - (z * z).sum(axis=(1, 2))) / 2 - self.shape * np.log(self.rate(inverse))

    def gradient(self, z: Array) -> tuple[Array, Array]:
        """With A⁻¹, which it finds on the way."""
        weighted = z * self.weights
        inverse = np.linalg.inv(weighted @ z.mT)
        factor = inverse * (self._weighted_squares / self.rate(inverse)[:, None, None]) - self._freedoms
        return factor @ inverse @ weighted - z, inverse

    def covariances(self, z: Array, rate: Array, rng: np.random.Generator) -> Array:
        """V on the grid for each chain, with a fresh k."""
        return (rate / rng.gamma(self.shape, size=len(z)))[:, None, None] * self.gram(self.to_grid @ z)

    def row_scales(self) -> Array:
        """Roughly how large each row of z will be."""
        return np.sqrt(self.balance()[0])[:, None]

    def balance(self) -> tuple[Array, float]:
        """The diagonal of A, and k, at which prior and data pull equally; as if the weights were equal."""
        count = len(self.weights)
        slack = self.freedom - len(self.weights)
        k = self.squares.mean() / self.freedom
        for _ in range(100):
            reach = np.sqrt(slack**2 + 4 * count * self.squares / k)
            variances = 2 * self.squares / k / (reach + slack) if slack > 0 else (reach - slack) / (2 * count)
            k = (K_SCALE + (self.squares / variances).sum() / 2) / self.shape
        return variances, k
