"""Fits the law of the paths: a scale, an average of simple kernels, and then Fisher scoring with that as the prior."""

from __future__ import annotations

import numpy as np

from explorer.stats.checks import Array, InputError
from explorer.stats.completion import MOST_CURVES_FITTED, MOST_SPLINES
from explorer.stats.design import Design
from explorer.stats.grids import spread_indices
from explorer.stats.kernels import Gaussian, Matern, OrnsteinUhlenbeck
from explorer.stats.progress import report
from explorer.stats.rkhs.log_scale import LogScale
from explorer.stats.trajectories.law import PathLaw
from explorer.stats.trajectories.likelihood import Likelihood, Sample, Spread
from explorer.stats.trajectories.means import MeanPrior, Means
from explorer.stats.trajectories.scale import Scale
from explorer.stats.visit_blocks import Splines, deviance_terms

KERNELS = [
    *map(OrnsteinUhlenbeck, (0.5, 3)),
    *map(Matern, (0.2, 0.5, 1.5)),
    *map(Gaussian, (0.15, 0.3, 1)),
]
NOISE_RATIOS = np.array([1e-4, 0.003, 0.02, 0.07, 0.2, 0.5, 1.2, 4])  # to the variance of the paths
PILOT_KERNELS = [Matern(0.3), Matern(1)]
PILOT_VISITS = 4000
ROUGHNESS_POINTS = 80
PRIOR_SUBJECTS = 8
LEAST_VARIANCE = 1e-8  # of all the values' variance
TOLERANCE = 0.1  # the fall in deviance that a step promises
LONGEST_STEP = 2  # in the logarithm of a variance
MOST_STEPS, MOST_HALVINGS = 200, 12


def fit_law(values: Array, grid: Array, design: Design) -> PathLaw:
    """`values` has NaN where there was no visit, and every curve has one."""
    splines, weight = Splines.on(grid, MOST_SPLINES), 1 / np.bincount(design.subject)[design.subject]
    centres = splines.centres
    sample = Sample(values, splines.at(grid), design.group, weight)
    pilot = _pilot(sample)
    scale, residuals = _scale_and_residuals(pilot, centres)
    start, variances = _averaged_kernels(pilot, residuals, [kernel(centres, centres) for kernel in KERNELS])
    return _scored(sample, splines, scale, start, float(variances @ _unresolved_shares(splines, grid)))


def _unresolved_shares(splines: Splines, grid: Array) -> Array:
    """For each kernel, the share of its variance that is too fine for the splines."""
    times = grid[spread_indices(len(grid), ROUGHNESS_POINTS)]
    axes, shares = np.linalg.qr(splines.at(times))[0], (times - times[0]) / np.ptp(times)
    resolved = np.array([np.vdot(axes, kernel(shares, shares) @ axes) for kernel in KERNELS])
    return np.maximum(1 - resolved / len(times), 0)


def _pilot(sample: Sample) -> Sample:
    """Enough curves to choose a scale and a prior. Their levels pick them, so that their order plays no part."""
    n, mean_visits = len(sample.values), min(sample.seen.sum() / len(sample.values), MOST_SPLINES)
    most = min(MOST_CURVES_FITTED, int(PILOT_VISITS / mean_visits))
    if n <= most:
        return sample
    middles = (2 * np.arange(most) + 1) * n // (2 * most)
    rows = np.argsort(np.nansum(sample.values, axis=1) / sample.seen.sum(axis=1), kind="stable")[middles]
    group = np.unique(sample.group[rows], return_inverse=True)[1]
    return Sample(sample.values[rows], sample.basis, group, sample.weight[rows])


def _scale_and_residuals(pilot: Sample, centres: Array) -> tuple[Scale, Array]:
    """The scale by Box and Cox's likelihood under a rough covariance; and on it, the visits less their means."""
    observed, basis = pilot.values[pilot.seen], pilot.basis
    plain = Scale.of(observed)(pilot.values)
    # With the visits taken as independent, every curve is a row of ordinary least squares.
    members = pilot.group == np.arange(pilot.group.max() + 1)[:, None]
    information = (basis.T * (members @ (1.0 * pilot.seen))[:, None]) @ basis
    totals = members @ np.nan_to_num(plain) @ basis
    prior = MeanPrior.loose(centres, len(totals))
    residuals = plain - (prior.fit(information, totals).coefficients @ basis.T)[pilot.group]
    rough = _averaged_kernels(pilot, residuals, [kernel(centres, centres) for kernel in PILOT_KERNELS], 2)[0]
    likelihood = Likelihood(pilot, rough)
    prior = MeanPrior.likeliest(centres, likelihood.information, likelihood.totals(plain))

    def residuals_of(values: Array) -> Array:
        return likelihood.residuals(likelihood.means(prior, values), values)

    def variance(seen: Array) -> float:
        values = np.zeros(plain.shape)
        values[pilot.seen] = (seen - seen.mean()) / seen.std()
        return likelihood.squares(residuals_of(values)) / pilot.size * seen.var()

    scale = Scale.of(observed, LogScale.best(observed, variance))
    return scale, residuals_of(scale(pilot.values))


def _averaged_kernels(
    pilot: Sample, residuals: Array, kernels: list[Array], stride: int = 1
) -> tuple[Spread, Array]:
    """The mean of the kernels and ratios of noise, each at its best scale and weighed by its likelihood.

    With it comes the variance that each kernel contributes.
    """
    ratios = NOISE_RATIOS[::stride]
    volumes, squares = deviance_terms(pilot.blocks, residuals, kernels, ratios, pilot.weight)
    variances = np.maximum(squares / pilot.size, LEAST_VARIANCE)
    deviances = volumes + pilot.size * np.log(variances)
    shares = np.exp((deviances.min() - deviances) / 2)
    variances *= shares / shares.sum()
    eigenvalues, axes = np.linalg.eigh(np.tensordot(variances.sum(axis=1), kernels, 1))
    root = axes * np.sqrt(np.maximum(eigenvalues, 1e-8 * eigenvalues[-1]))
    return Spread(root[:, ::-1], float(variances.sum(axis=0) @ ratios)), variances.sum(axis=1)


def _penalty(spread: Spread, start: Spread) -> tuple[float, Array, Array]:
    """An inverse Wishart prior about the `start`: its deviance, then the gradient and information of its logarithm.

    It is the deviance of so many further subjects, whose coefficients and noise were seen to have the start's spread.
    """
    relative, directions = np.linalg.solve(spread.root, start.root), spread.directions.copy()
    relative, noise = relative @ relative.T, start.noise / spread.noise
    # The components that are scaled together count as one.
    shares = np.where(directions[-1].diagonal() > 0, 1 / directions[-1].trace(), 1)
    variances = np.linalg.eigvalsh(relative[np.ix_(shares == 1, shares == 1)])
    variances = np.r_[variances, relative[-1, -1], noise]
    flat = (directions * shares).reshape(len(directions), -1)
    gradient = np.r_[flat @ (relative - np.eye(len(relative))).ravel(), noise - 1]
    information = np.diag(np.r_[np.zeros(len(directions)), noise])
    information[:-1, :-1] = flat @ (directions @ relative).reshape(len(directions), -1).T
    deviance = np.sum(variances - np.log(variances))
    return PRIOR_SUBJECTS * deviance, PRIOR_SUBJECTS / 2 * gradient, PRIOR_SUBJECTS / 2 * information


def _scored(sample: Sample, splines: Splines, scale: Scale, start: Spread, roughness: float) -> PathLaw:
    values, likelihood = scale(sample.values), Likelihood(sample, start)
    prior = MeanPrior.likeliest(splines.centres, likelihood.information, likelihood.totals(values))

    def assess(at: Likelihood) -> tuple[float, Means, list[Array]]:
        means, (penalty, *derivatives) = at.means(prior, values), _penalty(at.spread, start)
        return at.volume + at.squares(values) + means.deviance + penalty, means, derivatives

    deviance, means, of_prior = assess(likelihood)
    for steps in range(MOST_STEPS):
        report(steps / (steps + 3))
        gradient, information = map(np.add, likelihood.derivatives(means, values), of_prior)
        step = np.linalg.solve(information, gradient)
        if step @ gradient < TOLERANCE:
            break
        step *= min(1, LONGEST_STEP / np.abs(step).max())
        for _ in range(MOST_HALVINGS):
            tried = Likelihood(sample, likelihood.spread.moved(step))
            if (outcome := assess(tried))[0] < deviance:
                break
            step /= 2
        else:  # what is left to gain is lost in rounding
            break
        likelihood, (deviance, means, of_prior) = tried, outcome
    else:
        raise InputError("The fit of the paths did not converge: crop the curves to where most have visits.")
    spread = likelihood.spread
    size = len(spread.root)
    relative = np.concatenate([spread.directions, -np.eye(size)[None]])
    errors = np.tensordot(np.linalg.inv(np.linalg.cholesky(information)), relative, 1)
    subjects = sample.weight @ (sample.seen.sum(axis=1) > 1)
    return PathLaw(
        splines,
        scale,
        means.coefficients,
        means.errors,
        spread.covariance,
        spread.noise,
        min(roughness, spread.noise),
        spread.root @ errors @ spread.root.T,
        float(max(subjects - 1, 2)),
    )
