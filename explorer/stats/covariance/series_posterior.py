"""The posterior of a covariance function under the series prior, from Markov chains."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer.stats.axis_words import point_text
from explorer.stats.checks import Array, InputError, one_of, whole_number
from explorer.stats.covariance.bases import gaussian_sampling_error, surface_average
from explorer.stats.covariance.chains import CHAINS, SAMPLER_NAMES, SAMPLERS, Chains, run_chains
from explorer.stats.covariance.diagnostics import MOST_R_HAT
from explorer.stats.covariance.posterior_base import CovariancePosterior
from explorer.stats.covariance.series_prior import SeriesPrior
from explorer.stats.curves import Curves
from explorer.stats.headers import squared
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.words import number

MOST_KEPT = 4_000_000  # draws × points²: each sampler's record then stays under about 100 MB
# Even a perfect prior moves the sample covariance by only its sampling error, on average.
MOST_SAMPLING_ERRORS = 2.5
HARMLESS_SHIFT = 0.15  # squared, and relative to the sample covariance's size
LEAST_VARIANCE_KEPT = 0.7
SAMPLER_WORDS = {
    "hamiltonian": "Hamiltonian Monte Carlo (Neal, 2011)",
    "metropolis": "Metropolis–Hastings, one term at a time",
}


class PriorConflictError(InputError):
    """The series prior has overruled the curves. `mean` is the posterior mean that was refused."""

    mean: Array


@dataclass(frozen=True, eq=False)
class SeriesPosterior(CovariancePosterior[Chains]):
    """A `CovariancePosterior` under the series prior, from Markov chains. Its `curves` are on the working grid.

    Attributes
    ----------
    converged : bool
        Whether R̂ is at most 1.01 and both effective sample sizes are at least 400.
    r_hat, folded_r_hat : float
        The largest R̂ over the entries of V, and the same for the chains' spread alone.
    ess, tail_ess : float
        The least effective sample size, of the bulk and of the 5% and 95% quantiles.
    runs : dict
        Each sampler's chains, with the same five diagnostics. The posterior is the first one's.
    prior : SeriesPrior
        The prior that was used.
    """

    prior: SeriesPrior
    runs: dict[str, Chains]

    @property
    def r_hat(self) -> float:
        return self.law.r_hat

    @property
    def folded_r_hat(self) -> float:
        return self.law.folded_r_hat

    @property
    def ess(self) -> float:
        return self.law.ess

    @property
    def tail_ess(self) -> float:
        return self.law.tail_ess

    @property
    def converged(self) -> bool:
        return self.law.converged

    @property
    def variance_ratio(self) -> float:
        """Of the posterior mean to the sample covariance, summed over the working grid."""
        return float(self.mean.trace() / self.sample.trace())

    def conclusion(self) -> str:
        fault = chains_fault(self.law)
        doubt = f"The chains {fault}, so this is not yet the posterior. " * bool(fault)
        return (
            f"{doubt}On a working grid of {self.curves.m} points, the mean of the draws has "
            f"{number(self.variance_ratio)} times the sample's variance."
        )

    def key_figures(self) -> dict[str, Any]:
        return super().key_figures() | {
            "terms of the series": len(self.prior.weights),
            "posterior variance over the sample's": self.variance_ratio,
            "largest R̂": self.r_hat,
            "least effective sample size": self.ess,
            "least effective sample size in the tails": self.tail_ess,
            "converged": self.converged,
        }

    def tables(self) -> list[ResultTable]:
        return [*super().tables(), _diagnostics_table(self.runs)]

    def method_description(self) -> str:
        (name, chains), *others = self.runs.items()
        compared = "".join(f" {SAMPLER_WORDS[other]}, was run for comparison only." for other, _ in others)
        verdict = f"the chains {fault}" if (fault := chains_fault(chains)) else "the chains had converged"
        return self._description(
            f"{self.prior.method_description()} "
            f"The posterior was sampled by {SAMPLER_WORDS[name]}, with {CHAINS} chains that each kept "
            f"{chains.entries.shape[1] - chains.warmup:,} draws after a warm-up of {chains.warmup:,} "
            f"(seed {self.seed}).{compared} By the rank-based R̂ and effective sample sizes "
            f"(Vehtari et al., 2021), {verdict}."
        )


def series_posterior(prior: SeriesPrior, sampler: str, draws: int, seed: int) -> SeriesPosterior:
    one_of("sampler", sampler, (*SAMPLERS, "both"))
    names = list(SAMPLERS) if sampler == "both" else [sampler]

    def wrap(runs: dict[str, Chains]) -> SeriesPosterior:
        return SeriesPosterior(prior.curves, prior.mean, runs[names[0]], seed, prior, runs)

    draws = whole_number("draws", draws, 20, MOST_KEPT // prior.curves.m**2)
    posterior = run_chains(prior, names, draws, seed, wrap)
    # Metropolis chains that have not mixed are far from the sample for a reason of their own.
    if prior.base_was_chosen and (sampler != "metropolis" or posterior.converged):
        _require_agreement(posterior)
    return posterior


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


def chains_fault(chains: Chains) -> str:
    """What follows "The chains" unless they have converged, such as "have not mixed (R̂ = 1.210)"."""
    if chains.converged:
        return ""
    if not chains.finished:
        return f"have not finished (R̂ = {chains.r_hat:.3f})"
    if chains.diagnostics.agree:
        return f"are too short ({chains.ess:,.0f} effective draws, {chains.tail_ess:,.0f} in the tails)"
    if chains.diagnostics.bulk_r_hat.max() <= MOST_R_HAT:
        return f"differ in their spread (folded R̂ = {chains.folded_r_hat:.3f})"
    return f"have not mixed (R̂ = {chains.r_hat:.3f})"


def _diagnostics_table(runs: Mapping[str, Chains]) -> ResultTable:
    attributes = {
        "largest R̂": "r_hat",
        "largest folded R̂": "folded_r_hat",
        "least effective sample size": "ess",
        "least effective sample size in the tails": "tail_ess",
        "converged": "converged",
        "share of moves accepted": "acceptance",
        "processor time (s)": "seconds",
    }

    def diagnostics() -> Columns:
        columns = {
            header: [getattr(run, name) for run in runs.values()] for header, name in attributes.items()
        }
        return {"sampler": [SAMPLER_NAMES[name] for name in runs]} | columns

    about = "A row for each sampler, for the entry of the covariance at which its chains did worst."
    return ResultTable("Chain diagnostics", about, diagnostics)


def traces_table(runs: Mapping[str, Chains], curves: Curves, s: float) -> ResultTable:
    """The variance at the grid point nearest to `s`."""

    def traces() -> Columns:
        row, first = int(np.abs(curves.grid - s).argmin()), next(iter(runs.values()))
        point = point_text(curves.t_name, curves.grid, curves.grid[row])
        iterations = np.arange(1, first.entries.shape[1] + 1)
        return {"iteration": iterations, "warm-up": iterations <= first.warmup} | {
            f"{squared('variance', curves.naming)} at {point}, {SAMPLER_NAMES[name]} chain {chain}": trace
            for name, run in runs.items()
            for chain, trace in enumerate(run.trace(row, row), 1)
        }

    return ResultTable("Traces", "A row for each iteration. Those of the warm-up were not used.", traces)
