"""What held-out predictions say about a logistic model: its error, ROC curve and calibration."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer.stats.checks import Array, ReadOnlyArrays
from explorer.stats.curves import Curves
from explorer.stats.design import Design
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.results import Result
from explorer.stats.rkhs.error_rates import (
    error_figures,
    error_interval,
    error_phrase,
    guessing_error,
    interval_sentence,
    wilson_interval,
)
from explorer.stats.rkhs.wording import folds_phrase, probability_columns
from explorer.stats.words import class_name

MOST_BINS, CURVES_PER_BIN = 8, 15


@dataclass(frozen=True, eq=False)
class Calibration(ReadOnlyArrays):
    """For bins of equally many curves: the mean prediction, the share of class 1, and its 95% interval."""

    predicted: Array
    observed: Array
    low: Array
    high: Array


@dataclass(frozen=True, eq=False)
class LogisticValidation(Result):
    """A logistic model's predictions for curves that it never saw.

    Attributes
    ----------
    log_odds : ndarray
        For each curve, of the label that sorts last.
    probabilities : ndarray
        Curves × 2, for the labels in sorted order.
    error : float
        The share of the curves that were misclassified.
    interval : (float, float)
        A 95% interval for the error. It counts subjects, not curves.
    roc : ndarray
        The false and the true positive rates, as two rows.
    auc : float
        The area under the ROC curve.
    sizes, errors : ndarray
        Other numbers of points, numbers of components or ridges, and their held-out errors.
    """

    curves: Curves
    log_odds: Array
    seed: int
    repeated_choices: str  # what each fold chose afresh, if anything
    size_name: str
    sizes: Array
    errors: Array

    @property
    def design(self) -> Design:
        return self.curves.design

    @property
    def probabilities(self) -> Array:
        return class_probabilities(self.log_odds)

    @property
    def positive(self) -> Array:
        return self.design.group == 1

    @property
    def error(self) -> float:
        return float(((self.log_odds > 0) != self.positive).mean())

    @property
    def interval(self) -> tuple[float, float]:
        return error_interval(self.error, self.design)

    @property
    def roc(self) -> Array:
        """The false and the true positive rates, as two rows. Tied curves make one step."""
        _, rank = np.unique(-self.log_odds, return_inverse=True)
        counts = [np.bincount(rank, members) / members.sum() for members in (~self.positive, self.positive)]
        return np.cumsum(np.pad(counts, [(0, 0), (1, 0)]), axis=1)

    @property
    def auc(self) -> float:
        false, true = self.roc
        return float(np.trapezoid(true, false))

    @property
    def calibration(self) -> Calibration:
        count = int(np.clip(self.design.cells.n // CURVES_PER_BIN, 2, MOST_BINS))
        bins = np.array_split(np.argsort(self.log_odds, kind="stable"), count)
        observed = np.array([self.positive[rows].mean() for rows in bins])
        return Calibration(
            np.array([self.probabilities[rows, 1].mean() for rows in bins]),
            observed,
            *wilson_interval(observed, np.array([self.design.select(rows).effective_size for rows in bins])),
        )

    def conclusion(self) -> str:
        return f"The model {error_phrase(self.error, self.interval)}. The area under its ROC curve is {self.auc:.3f}."

    def key_figures(self) -> dict[str, Any]:
        return error_figures(self.error, self.interval) | {
            "error of always naming the larger class": guessing_error(self.curves),
            "area under the held-out ROC curve": self.auc,
        }

    def tables(self) -> list[ResultTable]:
        return [
            _predictions_table(self),
            *_errors_tables(self),
            _roc_table(self),
            _calibration_table(self),
        ]

    def method_description(self) -> str:
        afresh = f", with {self.repeated_choices} chosen afresh in each fold" if self.repeated_choices else ""
        return f"The error was estimated by {folds_phrase(self.curves, self.seed)}{afresh}. {interval_sentence(self.curves)}"


def class_probabilities(log_odds: Array) -> Array:
    """Curves × 2, from the log-odds of the second class."""
    from scipy.special import expit

    return expit(np.outer(log_odds, [-1, 1]))


def _predictions_table(held_out: LogisticValidation) -> ResultTable:
    def predictions() -> Columns:
        curves = held_out.curves
        columns = probability_columns(curves.classes, held_out.probabilities, "held-out probability")
        return curves.naming.per_curve(columns)

    about = "A row for each curve, predicted by a model that was fitted without the curve's fold."
    return ResultTable("Held-out predictions", about, predictions)


def _errors_tables(held_out: LogisticValidation) -> list[ResultTable]:
    """There is none until the first size has been tried."""
    about = "The share of curves misclassified, on the same folds, by simpler and by richer models."
    columns = {held_out.size_name: held_out.sizes, "held-out error": held_out.errors}
    return [ResultTable("Held-out errors", about, lambda: columns)] if len(held_out.sizes) else []


def _roc_table(held_out: LogisticValidation) -> ResultTable:
    negative, positive = map(class_name, held_out.curves.classes)

    def rates() -> Columns:
        false, true = held_out.roc
        return {
            f"false positive rate (share of {negative} called {positive})": false,
            f"true positive rate (share of {positive} called {positive})": true,
        }

    about = f"A row for each threshold on the held-out probability of {positive}, from the highest down."
    return ResultTable("ROC curve", about, rates)


def _calibration_table(held_out: LogisticValidation) -> ResultTable:
    positive = class_name(held_out.curves.classes[1])

    def bins() -> Columns:
        found = held_out.calibration
        return {
            f"mean held-out probability of {positive}": found.predicted,
            f"observed share of {positive}": found.observed,
            "lower 95% limit of the share": found.low,
            "upper 95% limit of the share": found.high,
        }

    return ResultTable("Calibration", "The curves in equal groups, by their held-out probability.", bins)
