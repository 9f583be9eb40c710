"""Greedy choice of the points at which a logistic model reads the curves."""

from dataclasses import dataclass

import numpy as np

from explorer.stats.checks import Array, InputError
from explorer.stats.memo import cached_property
from explorer.stats.progress import part, report
from explorer.stats.rkhs import firth
from explorer.stats.rkhs.scan import Candidates

MOST_SWEEPS = 5
# A point moves only for a gain in log-likelihood that is beyond the fits' own error.
LEAST_GAIN_TO_MOVE = 0.01


@dataclass(frozen=True)
class PointModel:
    """Firth's fit at some columns; `coef` is in the design's basis."""

    columns: list[int]
    design: firth.DesignMatrix
    coef: Array
    log_likelihood: float

    @cached_property
    def coefficients(self) -> Array:
        """In the data's units, intercept first."""
        return self.design.in_data_units(self.coef)

    def log_odds(self, values: Array) -> Array:
        return self.coefficients[0] + values[:, self.columns] @ self.coefficients[1:]


class GreedyPath:
    """Points in the order chosen, each maximising the likelihood at its Firth fit. Grows on demand.

    Visitors share the paths of the built-in samples. A lock would let a paused job hold up the others, so two
    threads may both take a step, and they find the same.
    """

    def __init__(self, values: Array, positive: Array, balanced: bool = False) -> None:
        self.values, self.positive, self.balanced = values, positive, balanced
        design = self._design(values[:, :0])
        log_odds = np.log((design.counts @ positive + 0.5) / (design.counts @ ~positive + 0.5))
        self._empty = PointModel([], design, np.array([log_odds]), -np.inf)
        # By the number of points; None if there is no room for so many.
        self._models: dict[int, PointModel | None] = {}
        self._refined: dict[int, PointModel] = {}
        self._profiles: dict[int, Array] = {}

    @cached_property
    def _candidates(self) -> Candidates:
        return Candidates.of(self.values, self.positive)

    def model(self, count: int, refine: bool = False) -> PointModel:
        """With `count` points, or as many as there is room for. `refine` moves each given the others."""
        with part(0, 1 + refine):
            model = self._greedy(min(count, len(self.values) - 2))
        if not refine:
            return model
        if (size := len(model.columns)) not in self._refined:
            with part(1, 2):
                self._refined[size] = self._refine(model)
        return self._refined[size]

    def profiles(self, count: int) -> Array:
        """Row j: the log-likelihood over the grid at greedy step j."""
        for step in range(count):
            if step not in self._profiles:
                with part(step, count):
                    self._profiles[step] = self._profile(self.model(step))
        return np.array([self._profiles[step] for step in range(count)])

    def profiles_given_others(self, at_points: Array) -> Array:
        """Row j: the log-likelihood as point j moves over the grid and the others stay."""
        count, profiles = at_points.shape[1], []
        for moving in range(count):
            report(moving / count)
            profiles.append(self._profile(self._fitted([], np.delete(at_points, moving, axis=1))))
        return np.array(profiles)

    def _greedy(self, count: int) -> PointModel:
        model = self._empty
        for size in range(1, count + 1):
            if size not in self._models:
                report((size - 1) / count)
                self._models[size] = self._with_best_point(model)
            if (larger := self._models[size]) is None:
                break
            model = larger
        return model

    def _design(self, columns: Array) -> firth.DesignMatrix:
        return firth.DesignMatrix.of(columns, self.positive, self.balanced)

    def _fitted(self, columns: list[int], at_points: Array) -> PointModel:
        design = self._design(at_points)
        return PointModel(columns, design, firth.fit(design, firth=True)[0][-1], -np.inf)

    def _profile(self, model: PointModel) -> Array:
        return self._candidates.profile(model.design, model.coef)

    def _with_best_point(self, model: PointModel) -> PointModel | None:
        if (found := self._candidates.best(model.design, model.coef)) is None:
            return None
        best, fit = found
        if fit.distance > firth.BEST_CANDIDATE_TOLERANCE:
            raise InputError(f"Firth's fit with {len(model.columns) + 1} points did not converge: use fewer.")
        columns = [*model.columns, best]
        return PointModel(columns, self._design(self.values[:, columns]), fit.coef, float(fit.log_likelihood))

    def _refine(self, model: PointModel) -> PointModel:
        """Take the points in turn, until none of them has a better place."""
        queue, count = list(model.columns), len(model.columns)
        settled = 1  # the last point is the best given the others
        for turn in range(MOST_SWEEPS * count):
            if settled >= count:
                break
            report(turn / (MOST_SWEEPS * count))
            moving, *others = queue
            moved = self._with_best_point(self._fitted(others, self.values[:, others]))
            if moved is not None and moved.log_likelihood > model.log_likelihood + LEAST_GAIN_TO_MOVE:
                model, queue, settled = moved, moved.columns, 1
            else:
                queue, settled = [*others, moving], settled + 1
        return model
