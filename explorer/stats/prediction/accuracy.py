"""What held-out predictions say about a regression: its errors with their uncertainty, and prediction intervals."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.design import Design
from explorer.stats.rkhs.error_rates import SHARED_TRAINING

Interval = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Accuracy:
    """Every interval is for 95% and counts subjects. `in_folds` says that the predictions share training curves."""

    measured: Array
    predicted: Array
    design: Design
    in_folds: bool

    @property
    def errors(self) -> Array:
        return self.predicted - self.measured

    @property
    def rmse(self) -> float:
        return float(np.sqrt(np.square(self.errors).mean()))

    @property
    def rmse_interval(self) -> Interval:
        """On the scale of logarithms, where a mean of squares is nearer to normal."""
        half_width = self._half_width(_relative(np.square(self.errors)), least_variance=2) / 2
        return self.rmse * float(np.exp(-half_width)), self.rmse * float(np.exp(half_width))

    @property
    def r_squared(self) -> float:
        """Not a number if the measured values are all alike."""
        return 1 - self.rmse**2 / float(self.measured.var() or np.nan)

    @property
    def r_squared_interval(self) -> Interval:
        spread = np.square(self.measured - self.measured.mean())
        half_width = self._half_width(_relative(np.square(self.errors)) - _relative(spread))
        unexplained = 1 - self.r_squared
        return 1 - unexplained * float(np.exp(half_width)), 1 - unexplained * float(np.exp(-half_width))

    @property
    def bias(self) -> float:
        return float(self.errors.mean())

    @property
    def bias_interval(self) -> Interval:
        half_width = self._half_width(self.errors)
        return self.bias - half_width, self.bias + half_width

    def beats(self, other: Accuracy) -> bool:
        """Whether the 95% interval of the difference in mean squared error lies below 0."""
        excess = np.square(self.errors) - np.square(other.errors)
        return bool(excess.mean() + self._half_width(excess) < 0)

    def margin(self, level: float) -> float:
        """A new subject's error is within this with probability `level`, if it is exchangeable with the held-out ones.

        Of k subjects' errors, the i-th smallest exceeds a new one with probability i/(k + 1). Beyond the largest,
        only a normal law can say more.
        """
        sizes, subjects = np.abs(self.errors), self.design.n_subjects
        order = np.argsort(sizes)
        chances = np.cumsum(1 / np.bincount(self.design.subject)[self.design.subject][order]) / (subjects + 1)
        margin = float(np.interp(level, np.r_[0, chances], np.r_[0, sizes[order]]))
        return (
            margin if level <= chances[-1] else max(margin, self.rmse * _student(subjects, (1 + level) / 2))
        )

    def _half_width(self, terms: Array, least_variance: float = 0) -> float:
        """Half the width of an interval for the mean of `terms`. A small sample seldom shows their whole tail."""
        design, subjects = self.design, self.design.n_subjects
        totals = np.bincount(design.subject, terms - terms.mean())
        variance = max(totals @ totals / design.n**2 * subjects / (subjects - 1), least_variance / design.n)
        return _student(subjects - 1, 0.975) * float(
            np.sqrt(variance * (SHARED_TRAINING if self.in_folds else 1))
        )


def _relative(squares: Array) -> Array:
    return squares / (squares.mean() or 1)


def _student(freedom: int, probability: float) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(freedom, probability))
