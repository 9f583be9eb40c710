"""What a posterior of V says about the mean function and the leading eigenfunctions."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer.stats.checks import Array, InputError, number_between, whole_number
from explorer.stats.covariance.bases import sample_covariance, subject_means
from explorer.stats.covariance.posterior_base import CovariancePosterior
from explorer.stats.covariance.series_posterior import SeriesPosterior
from explorer.stats.curves import Curves, centre
from explorer.stats.grids import spread_indices
from explorer.stats.headers import level_text, limit_columns, valued
from explorer.stats.kernels import Tabulated
from explorer.stats.progress import report
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.results import Result
from explorer.stats.spectrum import spectrum
from explorer.stats.words import number

MOST_POINTS = 64
BLOCK = 25


@dataclass(frozen=True, eq=False)
class PosteriorFunctions(Result):
    """The mean function and the leading eigenpairs under a posterior of the covariance V.

    Each band or interval has its lower and upper limits along the first axis.

    Attributes
    ----------
    curves : Curves
        The curves, at the points of the functions below.
    mean, mean_band : ndarray
        The mean function, and its pointwise credible band.
    components, component_bands : ndarray
        The eigenfunctions of the posterior mean of V, as rows, and their bands.
    eigenvalues, eigenvalue_intervals : ndarray
        Posterior medians, and their credible intervals.
    level : float
        The probability of each band and interval.
    draws : int
        How many draws of V they rest on.
    """

    curves: Curves
    mean: Array
    mean_band: Array
    components: Array
    component_bands: Array
    component_draws: Array
    eigenvalues: Array
    eigenvalue_intervals: Array
    draws: int
    level: float
    posterior: CovariancePosterior

    @property
    def mean_margin(self) -> float:
        """Half the width of the mean's band, averaged over the points."""
        return float((self.mean_band[1] - self.mean).mean())

    def conclusion(self) -> str:
        unmixed = isinstance(self.posterior, SeriesPosterior) and not self.posterior.converged
        lower, upper = map(number, self.eigenvalue_intervals[:, 0])
        return "The chains have not converged, so this is not yet the posterior. " * unmixed + (
            f"The leading eigenvalue is {number(self.eigenvalues[0])}, and between {lower} and {upper} with "
            f"{level_text(self.level)} probability. The mean function is known to within ±{number(self.mean_margin)} "
            "on average."
        )

    def key_figures(self) -> dict[str, Any]:
        margin = f"average half-width of the mean's {level_text(self.level)} band"
        return self.posterior.key_figures() | {
            valued(margin, self.curves.naming): self.mean_margin,
            "draws behind the bands": self.draws,
        }

    def tables(self) -> list[ResultTable]:
        def eigenvalues() -> Columns:
            order = np.arange(1, len(self.eigenvalues) + 1)
            medians = {"component": order, "posterior median of the eigenvalue": self.eigenvalues}
            return medians | limit_columns("the eigenvalue", self.eigenvalue_intervals, self.level)

        def functions() -> Columns:
            mean = {"mean": self.mean} | limit_columns("the mean", self.mean_band, self.level)
            columns = {valued(header, self.curves.naming): values for header, values in mean.items()}
            for j, component in enumerate(self.components, 1):
                columns[f"eigenfunction {j}"] = component
                columns |= limit_columns(f"eigenfunction {j}", self.component_bands[:, j - 1], self.level)
            return self.curves.naming.per_point(self.curves.grid, columns)

        return [
            ResultTable("Eigenvalues", "A row for each component, with its credible interval.", eigenvalues),
            ResultTable(
                "Mean and eigenfunctions",
                "A row for each point. An eigenfunction has norm 1 in L², and the limits are of pointwise credible bands.",
                functions,
            ),
        ]

    def method_description(self) -> str:
        return (
            f"{self.posterior.method_description()} Pointwise {level_text(self.level)} credible bands for the mean and "
            f"the leading eigenfunctions, and intervals for their eigenvalues, came from {self.draws:,} posterior draws "
            f"of the covariance at {self.curves.m} points."
        )


def posterior_functions(
    posterior: CovariancePosterior, *, n_components: int = 3, level: float = 0.95, draws: int = 400
) -> PosteriorFunctions:
    """Give the mean function and the leading eigenpairs, with pointwise credible bands.

    Parameters
    ----------
    posterior : CovariancePosterior
        From `covariance_posterior`.
    n_components : int
        How many eigenpairs.
    level : float
        The probability of each band.
    draws : int
        The bands come from so many draws of V, on at most 64 of the grid's points.

    Returns
    -------
    PosteriorFunctions

    Examples
    --------
    >>> posterior = ex.covariance_posterior(ex.load_curves("growth"))
    >>> ex.posterior_functions(posterior, n_components=2, draws=100).component_bands.shape
    (2, 2, 31)
    """
    if not isinstance(posterior, CovariancePosterior):
        raise InputError(f"Expected the result of covariance_posterior, not {type(posterior).__name__}.")
    at = spread_indices(posterior.curves.m, MOST_POINTS)
    curves = posterior.curves.select(columns=at)
    count = whole_number("n_components", n_components, 1, len(at))
    draws = whole_number("draws", draws, 20, 20_000)
    ends = (1 + np.array([-1, 1]) * number_between("level", level, 0, 1)) / 2
    central = spectrum(Tabulated(posterior.mean[np.ix_(at, at)], curves.grid), curves.grid).components[:count]
    root, readers, blocks = np.sqrt(curves.weights), central * curves.weights, []
    for start in range(0, draws, BLOCK):
        report(start / draws)
        surfaces = posterior.spread.draws(min(BLOCK, draws - start), posterior.seed * draws + start, at)
        values, vectors = np.linalg.eigh(root[:, None] * surfaces * root)
        values = values[:, ::-1][:, :count]
        if posterior.inflation > 1:
            # So few degrees of freedom push a draw's own eigenvalues apart, as sampling has already done once.
            values = np.vecdot(readers @ surfaces, readers)
        blocks.append((surfaces.diagonal(0, 1, 2), values, vectors.mT[:, ::-1][:, :count] / root))
    variances, eigenvalues, components = map(np.concatenate, zip(*blocks, strict=True))
    components *= np.copysign(1, (components * central) @ curves.weights)[..., None]
    mean = subject_means(curves).mean(axis=0)
    reach = _normal_mixture_quantile(np.sqrt(variances * _share_of_variance(curves)), ends[1])
    return PosteriorFunctions(
        curves=curves,
        mean=mean,
        mean_band=mean + np.outer([-1, 1], reach),
        components=central,
        component_bands=np.quantile(components, ends, axis=0),
        component_draws=components[:8],
        eigenvalues=np.median(eigenvalues, axis=0),
        eigenvalue_intervals=np.quantile(eigenvalues, ends, axis=0),
        draws=draws,
        level=level,
        posterior=posterior,
    )


def _share_of_variance(curves: Curves) -> Array | float:
    """Var μ(t) / V(t, t). It is 1/n for n subjects, and less as far as averaging a subject's curves steadies them."""
    if curves.design.independent:
        return 1 / curves.n
    between, total = centre(subject_means(curves)).var(axis=0, ddof=1), sample_covariance(curves).diagonal()
    return np.divide(between, total, out=np.ones(curves.m), where=between > 0) / curves.design.n_subjects


def _normal_mixture_quantile(sds: Array, probability: float) -> Array:
    """Given V, μ(t) is normal with these `sds`. The mixture's distribution function is concave
    above 0, so Newton's method climbs to the quantile from there."""
    from scipy.special import ndtr

    sds, x = np.maximum(sds, 1e-9 * sds.max()), np.zeros(sds.shape[1])
    for _ in range(30):
        gap = probability - ndtr(x / sds).mean(axis=0)
        if gap.max() < 1e-8:
            break
        x += gap / (np.exp(-((x / sds) ** 2) / 2) / sds).mean(axis=0) * np.sqrt(2 * np.pi)
    return x
