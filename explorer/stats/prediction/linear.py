"""What the linear regressions on a curve share: each is fitted along a whole path of settings."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.grids import trapezoid_weights
from explorer.stats.memo import cached_property
from explorer.stats.prediction.averaging import Candidate, first_least, risks
from explorer.stats.prediction.cases import Cases
from explorer.stats.prediction.ridge import RidgePath

MOST_COMPONENTS = 40


@dataclass(frozen=True, eq=False)
class LinearFit:
    """y = Σ coefⱼ x(tⱼ) over the grid, plus the covariates' part."""

    title: str
    setting: float
    coef: Array
    covariate_coef: Array

    def predict(self, values: Array, covariates: Array) -> Array:
        return values @ self.coef + covariates @ self.covariate_coef


class LinearPath(ABC):
    """`settings` are those that cross-validation tries, simplest first."""

    name: ClassVar[str]
    caution: ClassVar[float] = 0.5  # standard errors by which a more flexible setting must win
    settings: Array

    def __init__(self, cases: Cases) -> None:
        self.cases = cases

    @abstractmethod
    def coef(self, setting: float) -> Array:
        """Of the curve's values, as a column."""

    @abstractmethod
    def held_out_residuals(self) -> Array:
        """Settings × curves × 1."""

    def error_freedom(self) -> Array:
        return self.cases.n_subjects - self.cases.covariate_basis.shape[1] - self.settings

    @cached_property
    def residuals(self) -> Array:
        return self.held_out_residuals()

    @cached_property
    def held_out_rmse(self) -> Array:
        return np.sqrt(np.square(self.residuals).mean(axis=(1, 2)))

    @cached_property
    def risks(self) -> Array:
        return risks(self.residuals, self.error_freedom(), self.cases.targets)

    @cached_property
    def _best_place(self) -> int:
        return first_least(self.risks, self.caution * np.sqrt(2 / self.cases.n_subjects))

    @property
    def best(self) -> float:
        return self.settings[self._best_place].item()

    def fit(self, setting: float | None = None) -> LinearFit:
        setting = self.best if setting is None else self.possible(setting)
        coef, cases = self.coef(setting), self.cases
        covariate_coef = cases.covariate_coef(cases.targets - cases.values @ coef)
        return LinearFit(self.name, setting, coef, covariate_coef)

    def possible(self, setting: float) -> float:
        """No more points or components than the sample has room for."""
        return min(int(setting), len(self.settings))

    def predictions(self, settings: Array, values: Array, covariates: Array) -> Array:
        """Settings × curves."""
        coef, cases = np.hstack([self.coef(self.possible(setting)) for setting in settings]), self.cases
        covariate_coef = cases.covariate_coef(cases.targets - cases.values @ coef)
        return (values @ coef + covariates @ covariate_coef).T

    def candidate(self) -> Candidate[LinearFit]:
        best = self._best_place
        return Candidate(self.residuals[best], float(self.risks[best]), self.fit)


class ComponentPath(LinearPath):
    """A regression on so many directions, all of which lie in the span of the principal components."""

    most: ClassVar[int] = MOST_COMPONENTS

    def __init__(self, cases: Cases) -> None:
        super().__init__(cases)
        self.root_weights = np.tile(np.sqrt(trapezoid_weights(cases.grid)), cases.n_channels)[:, None]
        self.principal = RidgePath.of_features(cases, cases.values * self.root_weights.T)
        rank = min(len(self.principal.eigenvalues), self.most)
        self.settings = np.arange(1, max(rank, 1) + 1)


class PrincipalPath(ComponentPath):
    """The components themselves are those of all the cases, so only the regression on them is held out."""

    name = "regression on principal components"

    def _kept(self, counts: Array) -> Array:
        return 1.0 * (np.arange(len(self.principal.eigenvalues)) < counts[:, None])

    def coef(self, setting: float) -> Array:
        return self.root_weights * self.principal.coef(self._kept(np.array([setting]))[0])

    def held_out_residuals(self) -> Array:
        return self.principal.held_out_residuals(self._kept(self.settings))
