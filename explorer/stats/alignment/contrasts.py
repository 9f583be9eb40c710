"""Differences between the classes' means of one number, with subjects as the units of evidence."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.design import Design

ROUNDING = 1e-7  # of the range of t, which is the unit of the numbers here


@dataclass(frozen=True)
class Contrast:
    """The mean of the `second` group less that of the `first`. The limits and p allow for the number of contrasts."""

    first: int
    second: int
    difference: float
    low: float
    high: float
    p_value: float


def contrasts(values: Array, design: Design, level: float) -> list[Contrast]:
    """Every pair of the groups that have two subjects or more, with Bonferroni's correction."""
    from scipy.special import stdtr, stdtrit

    table = np.full((design.n_subjects, len(design.sizes)), np.nan)
    table[design.cells.subject, design.cells.group] = design.average(values)
    pairs, found = list(combinations(np.flatnonzero(design.sizes > 1).tolist(), 2)), []
    for first, second in pairs:
        difference, error, freedom = _difference(table[:, [first, second]])
        margin = error * stdtrit(freedom, 1 - (1 - level) / 2 / len(pairs))
        p_value = min(2 * len(pairs) * stdtr(freedom, -abs(difference) / error), 1)
        found.append(
            Contrast(first, second, difference, difference - margin, difference + margin, float(p_value))
        )
    return found


def _difference(pair: Array) -> tuple[float, float, float]:
    """From subjects × 2, with NaN where one was not seen: the estimate, its standard error and degrees of freedom.

    The variance sums the subjects' own contributions. That is Welch's test if none is in both groups, and the
    paired t-test if all are.
    """
    seen = ~np.isnan(pair)
    sizes, means = seen.sum(axis=0), np.nanmean(pair, axis=0)
    contributions = np.where(seen, pair - means, 0) / np.sqrt(sizes * (sizes - 1)) @ [-1, 1]
    pattern = seen @ [1, 2]
    variances, subjects = np.bincount(pattern, contributions**2), np.bincount(pattern)
    if (variance := variances.sum()) < ROUNDING**2:
        return float(means[1] - means[0]), ROUNDING, float(sizes.min() - 1)
    freedom = variance**2 / (variances**2 / np.maximum(subjects - 1, 1)).sum()
    return float(means[1] - means[0]), float(np.sqrt(variance)), float(freedom)
