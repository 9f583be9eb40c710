"""Asymptotic non-existence: if the points grow with the curves, as p = κn, P(MLE exists) tends to 0 or to 1.

The threshold is Candès and Sur's. Whitening the values at the p points changes no verdict, so for Gaussian
classes only the distance between the means matters, and not the kernel or the places of the points.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from explorer.stats.checks import Array, number_between, number_from, whole_number
from explorer.stats.progress import report
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.results import Result
from explorer.stats.rkhs.separation import most_with_estimate
from explorer.stats.words import number

SIZES = np.array([10, 20, 40, 80, 160])
STRONGEST_SIGNAL = 8
_SLOPES = np.sinh(np.linspace(0, 4, 401))


@dataclass(frozen=True, eq=False)
class ExistenceLimit(Result):
    """How many points samples of growing size can bear before their logistic MLE is lost.

    Attributes
    ----------
    signal : float
        The RKHS distance between the class means.
    threshold : float
        The number of points per curve beyond which the chance of an MLE tends to 0.
    sizes : ndarray
        The numbers of curves.
    most_points : ndarray
        The largest number of points that leaves an MLE, as samples × `sizes`.

    Methods
    -------
    chance
    """

    signal: float
    sizes: Array
    most_points: Array

    @property
    def threshold(self) -> float:
        return float(existence_threshold(self.signal))

    def chance(self, ratio: float) -> Array:
        """For each of `sizes`, the share of samples that have an MLE with `ratio` points a curve."""
        points = np.maximum(np.round(number_between("ratio", ratio, 0, 1) * self.sizes), 1)
        return (self.most_points >= points).mean(axis=0)

    def conclusion(self) -> str:
        return (
            f"With a signal of {self.signal:g}, the chance of an MLE tends to 1 below {number(self.threshold, 2)} "
            "points per curve, and to 0 above."
        )

    def key_figures(self) -> dict[str, Any]:
        return {
            "signal": self.signal,
            "threshold (points per curve)": self.threshold,
            "samples of each size": len(self.most_points),
        }

    def tables(self) -> list[ResultTable]:
        def borne() -> Columns:
            median = np.median(self.most_points, axis=0)
            return {
                "curves": self.sizes,
                "median of the most points": median,
                "per curve": median / self.sizes,
            }

        def shares() -> Columns:
            column, points = np.array([(at, p) for at, n in enumerate(self.sizes) for p in range(1, n)]).T
            return {
                "curves": self.sizes[column],
                "points": points,
                "points per curve": points / self.sizes[column],
                "share of samples with an MLE": (self.most_points[:, column] >= points).mean(axis=0),
            }

        return [
            ResultTable("Points borne", "The most points at which a sample still has an MLE.", borne),
            ResultTable("Chance by points", "The points were fixed in advance.", shares),
        ]

    def method_description(self) -> str:
        return (
            f"For each size from {self.sizes[0]} to {self.sizes[-1]} curves, {len(self.most_points):,} samples were "
            f"simulated from two equally likely Gaussian classes whose means lay {self.signal:g} apart in the RKHS norm. "
            "Points fixed in advance were added until the classes were separated (Albert and Anderson, 1984). "
            "The threshold adapts that of Candès and Sur (2020) to two Gaussian classes."
        )


def existence_limit(*, signal: float = 1, repeats: int = 60, seed: int = 0) -> ExistenceLimit:
    """Simulate how many points a sample can bear before its logistic MLE is lost, as the sample grows.

    The samples have 10 to 160 curves from two equally likely Gaussian classes. The points are fixed in advance,
    and the first carries the signal.

    Parameters
    ----------
    signal : float
        The RKHS distance between the class means, from 0 to 8.
    repeats : int
        The number of samples of each size.
    seed : int
        Draws the samples.

    Returns
    -------
    ExistenceLimit

    Examples
    --------
    >>> round(ex.existence_limit(signal=0, repeats=1).threshold, 3)
    0.5
    """
    number_from("signal", signal, 0, STRONGEST_SIGNAL)
    repeats = whole_number("repeats", repeats, 1, 10_000)
    rng, most = np.random.default_rng(whole_number("seed", seed, 0)), np.zeros((repeats, len(SIZES)), int)
    for done in range(1, repeats + 1):
        for column, n in enumerate(SIZES):
            # Without a signal the limit is n/2, give or take √n/2, and a signal only lowers it.
            values, positive = rng.standard_normal((n, int(n / 2 + 2 * n**0.5))), rng.random(n) < 0.5
            values[:, 0] += signal * positive
            most[done - 1, column] = most_with_estimate(values, positive)
        report(done / repeats, partial(ExistenceLimit, signal, SIZES, most[:done].copy()))
    return ExistenceLimit(signal, SIZES, most)


def existence_threshold(signal: ArrayLike) -> Array:
    """min over t of E (Z − tV)₊², with Z ~ N(0, 1) and V ~ N(signal/2, 1)."""
    from scipy.special import ndtr

    variance = 1 + _SLOPES**2
    mean = -np.multiply.outer(signal, _SLOPES / np.sqrt(variance)) / 2  # in standard deviations
    density = np.exp(-(mean**2) / 2) / np.sqrt(2 * np.pi)
    return (variance * ((1 + mean**2) * ndtr(mean) + mean * density)).min(axis=-1)
