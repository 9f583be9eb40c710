"""Quick signs of correlated noise in a fit that took it to be independent. Only they start the costly search."""

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.regularisation.problem import Problem

# Fewer than these, in one series or in all together, cannot tell correlated noise from a wiggly curve.
FEWEST_ROWS, FEWEST_VALUES = 20, 60
# In standard errors: of the neighbours' likeness alone, and of its sum with the energy near the cut-off.
ALIKE, ALIKE_AND_ROUGH = 3.0, 3.7
FEWEST_ROUGH_DF = 22
# The mean and standard deviation of a squared normal variable that is cut off at 4.
CUT_SQUARE_MEAN, CUT_SQUARE_SD = 0.92, 1.11
# Neighbouring fourth differences have the correlation −4/5 in white noise, and −3/4 in a random walk.
SMOOTH_AT_EVERY_SCALE = -0.5
ROUNDING = 1e-10  # of the range of y
LONGEST_IN_CURVES = 1 / 20  # of the grid's range: what lasts longer is a curve's own course
LEVELS_OFF = 0.85  # of a random walk's growth
UNEVEN_ROUGHNESS = 4  # the mean over the median


def hints_at_correlation(
    problem: Problem, y: Array, residuals: Array, coordinates: Array, lams: Array
) -> bool:
    """Each column of `y` and `residuals` is a series in order of x, and each of `coordinates` is its fit.

    GCV answers correlated noise by following it. That leaves neighbouring residuals more alike than it leaves those
    of white noise, or energy to spare in the waves that it only just gave up.
    """
    if (n := len(y)) < FEWEST_ROWS or y.size < FEWEST_VALUES:
        return False
    precision = problem.precision(lams)
    kept = problem.information / precision
    evidence, df = likeness(residuals, kept), kept.sum(axis=1)
    mean_df = df.sum() / len(df)
    # Many series together make a trace of bias significant, so each must show a standard error on average.
    if evidence >= max(ALIKE, np.sqrt(y.shape[1])) or mean_df > max(FEWEST_ROUGH_DF, n / 4):
        return not _has_no_noise(y)
    if mean_df <= max(FEWEST_ROUGH_DF, np.sqrt(n)):
        return False
    energy = (coordinates.T * precision) ** 2 / np.maximum(problem.information, 1e-300)
    variances = _squares(residuals) / np.maximum(n - df, 1)
    return evidence + _spare_energy(energy / variances[:, None], df) >= ALIKE_AND_ROUGH and not _has_no_noise(
        y
    )


def likeness(residuals: Array, kept: Array) -> float:
    """Durbin and Watson's statistic in standard errors, taking the jth direction to be a wave of j half-periods.

    `kept` has a row for each column of `residuals`: the share of each direction that its fit kept.
    """
    n, kept, squares = len(residuals), kept[:, : len(residuals)], _squares(residuals)
    lost = kept * (2 - kept)
    cosines = np.cos(np.arange(kept.shape[1]) * (np.pi / n))
    left = np.maximum(n - lost.sum(axis=1), 1)
    excess = np.einsum("ij,ij->j", residuals[1:], residuals[:-1]) / squares + lost @ cosines / left
    # The narrower the band of waves that is left, the less the statistic can vary.
    return float(excess @ (n / np.sqrt(left))) / np.sqrt(len(squares))


def _squares(residuals: Array) -> Array:
    return np.einsum("ij,ij->j", residuals, residuals) + 1e-300


def _spare_energy(energy: Array, df: Array) -> float:
    """In standard errors, among the directions about the dfth. `energy` is in units of the noise's variance."""
    share = np.arange(energy.shape[1]) / df[:, None]
    near = np.minimum(energy[(share >= 0.7) & (share < 1.7)], 4)
    return float((near - CUT_SQUARE_MEAN).sum() / CUT_SQUARE_SD / np.sqrt(max(len(near), 1)))


def is_rough_by_nature(y: Array) -> bool:
    """Whether curves, a column each, are rough only in places, as spectra are, or at every scale, as random walks are.

    The squared second differences of a random walk grow with their lag, while those of noise level off.
    """
    if len(y) < FEWEST_ROWS:
        return False

    def roughness(lag: int) -> Array:
        return _squares((y[2 * lag :] - 2 * y[lag:-lag] + y[: -2 * lag]).T)

    finest = roughness(1)
    if finest.mean() > UNEVEN_ROUGHNESS * np.sort(finest)[len(finest) // 2]:
        return True
    lags = [lag for lag in (2, 4, 8, 16, 32, 64) if lag <= max(4, LONGEST_IN_CURVES * len(y))]
    return all(roughness(lag).mean() > LEVELS_OFF * lag * finest.mean() for lag in lags)


def _has_no_noise(y: Array) -> bool:
    """Whether even the finest detail is smooth, as in a spectrum or a computed curve."""
    detail = np.diff(y, 4, axis=0)
    smooth = np.vdot(detail[1:], detail[:-1]) >= SMOOTH_AT_EVERY_SCALE * np.vdot(detail, detail)
    return bool(smooth or np.mean(np.abs(detail) <= ROUNDING * np.ptp(y)) > 0.9)
