"""A regression's predictions for curves that it never saw."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.curves import Curves
from explorer.stats.design import Design
from explorer.stats.memo import cached_property
from explorer.stats.prediction import validation_tables
from explorer.stats.prediction.accuracy import Accuracy, Interval
from explorer.stats.prediction.task import Learner, Recipe, Task
from explorer.stats.result_tables import ResultTable
from explorer.stats.results import Result


@dataclass(frozen=True, eq=False)
class RegressionValidation(Result):
    """A regression's errors on held-out curves: those of five folds, or of a given test set.

    Attributes
    ----------
    rows : ndarray
        The positions of the held-out curves among all the curves.
    measured, predicted : ndarray
        The response of each, and its prediction from choices and fits that never saw its subject.
    rmse, r_squared, bias : float
        The root mean squared error, 1 less the share of the response's variance that is left, and the mean of
        predicted minus measured.
    rmse_interval, r_squared_interval, bias_interval : (float, float)
        95% intervals, which count subjects.
    baseline_rmse : float
        The error of predicting without the curves: by the mean, or by the covariates alone.
    beats_baseline : bool
        Whether the error is below that one beyond doubt, at 95%.
    """

    curves: Curves
    response_name: str
    task: Task
    split: str | None
    seed: int
    predicted: Array

    @classmethod
    def of(
        cls, curves: Curves, name: str, task: Task, recipe: Recipe, split: str | None, seed: int
    ) -> RegressionValidation:
        def predict(learner: Learner, values: Array, covariates: Array) -> Array:
            return learner.fit(recipe).predict(values, covariates)[:, 0]

        return cls(curves, name, task, split, seed, task.held_out(predict))

    @property
    def rows(self) -> Array:
        return self.task.known[self.task.tested]

    @property
    def measured(self) -> Array:
        return self.task.measured[self.rows]

    @cached_property
    def accuracy(self) -> Accuracy:
        subject = np.unique(self.task.cases.subject[self.task.tested], return_inverse=True)[1]
        return Accuracy(self.measured, self.predicted, Design(subject, 0 * subject), self.split is None)

    @cached_property
    def baseline(self) -> Accuracy:
        def predict(learner: Learner, values: Array, covariates: Array) -> Array:
            return covariates @ learner.cases.covariate_coef(learner.cases.targets)[:, 0]

        return Accuracy(self.measured, self.task.held_out(predict), self.accuracy.design, self.split is None)

    @property
    def rmse(self) -> float:
        return self.accuracy.rmse

    @property
    def rmse_interval(self) -> Interval:
        return self.accuracy.rmse_interval

    @property
    def r_squared(self) -> float:
        return self.accuracy.r_squared

    @property
    def r_squared_interval(self) -> Interval:
        return self.accuracy.r_squared_interval

    @property
    def bias(self) -> float:
        return self.accuracy.bias

    @property
    def bias_interval(self) -> Interval:
        return self.accuracy.bias_interval

    @property
    def baseline_rmse(self) -> float:
        return self.baseline.rmse

    @property
    def beats_baseline(self) -> bool:
        return self.accuracy.beats(self.baseline)

    def conclusion(self) -> str:
        return validation_tables.conclusion(self, "The model")

    def key_figures(self) -> dict[str, Any]:
        return validation_tables.key_figures(self)

    def tables(self) -> list[ResultTable]:
        return validation_tables.tables(self.curves, lambda: self)

    def method_description(self) -> str:
        return validation_tables.method_description(self.curves, self.split, self.seed)
