"""The 95% interval for a mean over replicates, which keeps to the values that the measure can take."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.studies.design import Experiment

TAIL = 0.025
FEWEST_TO_BOUND = 10  # fewer replicates may all have one sign by chance
MOST_TRIALS = 1e10  # which a share that never varies gets
ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Support:
    """For each measure, whether it is a share, and the bounds that its values suggest.

    A cell needs `fewest` replicates for those bounds to be trusted.
    """

    is_share: Array
    lowest: Array
    highest: Array
    fewest: int

    @classmethod
    def of(cls, experiment: Experiment, values: Array) -> Support:
        """`values` is replicates × cells × measures."""
        is_binary = ((values == 0) | (values == 1) | np.isnan(values)).all(axis=(0, 1))
        has_negative, exceeds_one = (values < 0).any(axis=(0, 1)), (values > 1).any(axis=(0, 1))
        return cls(
            is_binary | experiment.percent,
            np.where(has_negative, -np.inf, 0),
            np.where(has_negative | exceeds_one | experiment.non_negative, np.inf, 1),
            0 if experiment.non_negative else FEWEST_TO_BOUND,
        )

    def interval(self, mean: Array, se: Array, size: Array, cubes: Array) -> Array:
        """Its two ends. `cubes` sums those of the values less their mean, in standard errors."""
        from scipy.special import stdtrit

        sizes, places = np.unique(size, return_inverse=True)
        quantile = stdtrit(np.maximum(sizes - 1, 1), 1 - TAIL)[places].reshape(size.shape)
        ends = _skewed_interval(mean, se, quantile, cubes / np.maximum(size * (size - 1), 1) ** 1.5)
        ends = np.where(size >= self.fewest, ends.clip(self.lowest, self.highest), ends)
        shares = self.is_share & ~np.isnan(se)
        ends[:, shares] = _share_interval(
            mean[shares], se[shares], size[shares], quantile[shares], ends[:, shares]
        )
        return ends


def _skewed_interval(mean: Array, se: Array, quantile: Array, skew: Array) -> Array:
    """Student's, lengthened on the side of any `skew` of the mean.

    Where the mean has skewness γ, T + γT²/3 + γ²T³/27 + γ/6 is nearer to symmetric than Student's T, and increases.
    """
    ends = np.array([quantile, -quantile]) - skew / 6
    root = np.cbrt(1 + skew * ends)
    reach = np.maximum(np.abs(3 * ends / (root**2 + root + 1)), quantile) * se
    return np.array([mean - reach[0], mean + reach[1]])


def _share_interval(mean: Array, se: Array, size: Array, quantile: Array, skewed: Array) -> Array:
    """The exact binomial interval, for the number of trials that would give the mean its standard error.

    Student's `quantile` lowers that number, since the error is estimated. No share varies more than a trial does, so
    the number is at least that of the replicates. A share that varies less may be more skewed than so many trials
    are, so its interval also holds the `skewed` one.
    """
    from scipy.special import betaincinv, ndtri

    share = mean.clip(0, 1)
    variance = share * (1 - share)
    squared_error = np.maximum((se * quantile / ndtri(1 - TAIL)) ** 2, variance / MOST_TRIALS)
    trials = np.maximum(variance / np.where(variance > ROUNDING, squared_error, np.inf), size)
    hits, misses = trials * share, trials * (1 - share)
    low = betaincinv(np.maximum(hits, ROUNDING), misses + 1, TAIL)
    high = betaincinv(hits + 1, np.maximum(misses, ROUNDING), 1 - TAIL)
    held = np.where(trials > size, skewed.clip(0, 1), share)
    return np.array([np.minimum(low, held[0]), np.maximum(high, held[1])])
