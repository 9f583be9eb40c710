"""scikit-learn wrappers. `X` has a row for each curve and a column for each point of `grid` (default: even).

A classifier's or regressor's setting, when left at None, is chosen by cross-validation on the training data. Give `fit`
the `groups`, which say whose each curve is, and those folds keep each subject whole.
"""

from __future__ import annotations

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    OutlierMixin,
    RegressorMixin,
    TransformerMixin,
)
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from explorer.stats.checks import Array, number_between
from explorer.stats.curves import Curves
from explorer.stats.prediction.regress import regress
from explorer.stats.rkhs.classify import classify
from explorer.stats.rkhs.methods import AUTO, MACHINE, setting_name
from explorer.stats.rkhs.outlier_rule import OutlierRule
from explorer.stats.rkhs.variable_selection import select_points
from explorer.stats.spectrum import plain_fpca

Grid = ArrayLike | None


class _OnCurves(BaseEstimator):
    grid: Grid

    def _training(self, X: ArrayLike) -> Curves:
        return Curves(validate_data(self, X, ensure_min_samples=2, ensure_min_features=2), self.grid)

    def _labelled(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Curves:
        X, y = validate_data(self, X, y, ensure_min_samples=2, ensure_min_features=2)
        check_classification_targets(y)
        self.classes_ = np.unique(y)
        if len(self.classes_) < 2:
            raise ValueError("y has only one class, and at least two are needed.")
        return Curves(X, self.grid, y, subjects=groups)

    def _new(self, X: ArrayLike) -> Curves:
        check_is_fitted(self)
        return Curves(validate_data(self, X, reset=False), self.grid)


class _Classifier(ClassifierMixin, _OnCurves):
    """`rule_` has the `method`, `derivative` and `setting` that were used."""

    _method: ClassVar[str]
    derivative: int | None
    seed: int

    def _chosen_method(self) -> str:
        return self._method

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        method = self._chosen_method()
        setting = None if method == AUTO else getattr(self, setting_name(method))
        curves = self._labelled(X, y, groups)
        self.rule_ = classify(
            curves, method=method, derivative=self.derivative, setting=setting, seed=self.seed
        )
        return self

    def predict_proba(self, X: ArrayLike) -> Array:
        curves = self._new(X)
        return self.rule_.predict_proba(curves)

    def predict(self, X: ArrayLike) -> Array:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]


class AutoClassifier(_Classifier):
    """The average of the kernel machine and three RKHS rules, with calibrated probabilities."""

    _method = AUTO

    def __init__(self, *, derivative: int | None = None, grid: Grid = None, seed: int = 0) -> None:
        self.derivative, self.grid, self.seed = derivative, grid, seed


class KernelClassifier(_Classifier):
    """The kernel machine; `ridge` is a multiple of each kernel matrix's mean eigenvalue."""

    _method = MACHINE

    def __init__(
        self, ridge: float | None = None, *, derivative: int | None = None, grid: Grid = None, seed: int = 0
    ) -> None:
        self.ridge, self.derivative, self.grid, self.seed = ridge, derivative, grid, seed


class _AtPoints(_Classifier):
    def __init__(
        self, n_points: int | None = None, *, derivative: int | None = 0, grid: Grid = None, seed: int = 0
    ) -> None:
        self.n_points, self.derivative, self.grid, self.seed = n_points, derivative, grid, seed


class RKHSLogistic(_AtPoints):
    """Firth's logistic regression at greedily chosen points."""

    _method = "logistic"


class RKVSClassifier(_AtPoints):
    """Fisher's rule at the points that RKVS chooses."""

    _method = "rkvs"


class MahalanobisClassifier(_Classifier):
    """The nearest class mean by the α-Mahalanobis distance; the effective `dimension` sets α."""

    def __init__(
        self,
        dimension: float | None = None,
        *,
        per_class: bool = False,
        derivative: int | None = 0,
        grid: Grid = None,
        seed: int = 0,
    ) -> None:
        self.dimension, self.per_class = dimension, per_class
        self.derivative, self.grid, self.seed = derivative, grid, seed

    def _chosen_method(self) -> str:
        return "mahalanobis-per-class" if self.per_class else "mahalanobis"


class CentroidClassifier(_Classifier):
    """Delaigle and Hall's centroid rule."""

    _method = "centroid"

    def __init__(
        self, n_components: int | None = None, *, derivative: int | None = 0, grid: Grid = None, seed: int = 0
    ) -> None:
        self.n_components, self.derivative, self.grid, self.seed = n_components, derivative, grid, seed


class L2Logistic(_Classifier):
    """Logistic regression on the whole curve; `ridge` is a share of the curves' total variance."""

    _method = "l2-logistic"

    def __init__(
        self, ridge: float | None = None, *, derivative: int | None = 0, grid: Grid = None, seed: int = 0
    ) -> None:
        self.ridge, self.derivative, self.grid, self.seed = ridge, derivative, grid, seed


class NeighboursClassifier(_Classifier):
    """Nearest neighbours in L²."""

    _method = "neighbours"

    def __init__(
        self, n_neighbours: int | None = None, *, derivative: int | None = 0, grid: Grid = None, seed: int = 0
    ) -> None:
        self.n_neighbours, self.derivative, self.grid, self.seed = n_neighbours, derivative, grid, seed


class _Regressor(RegressorMixin, _OnCurves):
    """`regression_` is what `ex.regress` returns."""

    _method: ClassVar[str]
    seed: int

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        X, y = validate_data(self, X, y, ensure_min_samples=2, ensure_min_features=2, y_numeric=True)
        settings = {name: value for name, value in self.get_params().items() if name != "grid"}
        self.regression_ = regress(Curves(X, self.grid, subjects=groups), y, method=self._method, **settings)
        return self

    def predict(self, X: ArrayLike) -> Array:
        curves = self._new(X)
        return self.regression_.predict(curves)

    def predict_interval(self, X: ArrayLike, level: float = 0.95) -> tuple[Array, Array]:
        """(low, high), from the errors on held-out subjects."""
        curves = self._new(X)
        return self.regression_.predict_interval(curves, level)


class _Averaging(_Regressor):
    def __init__(self, *, grid: Grid = None, seed: int = 0) -> None:
        self.grid, self.seed = grid, seed


class AutoRegressor(_Averaging):
    """The average of the best kernels and linear models."""

    _method = AUTO


class KernelRegressor(_Averaging):
    """The kernel machine."""

    _method = MACHINE


class SmoothSlopeRegressor(_Regressor):
    """The functional linear model; `lam` is the price of the slope's roughness."""

    _method = "smooth"

    def __init__(self, lam: float | None = None, *, grid: Grid = None, seed: int = 0) -> None:
        self.lam, self.grid, self.seed = lam, grid, seed


class PointRegressor(_Regressor):
    """Least squares at greedily chosen points."""

    _method = "points"

    def __init__(self, n_points: int | None = None, *, grid: Grid = None, seed: int = 0) -> None:
        self.n_points, self.grid, self.seed = n_points, grid, seed


class _OnComponents(_Regressor):
    def __init__(self, n_components: int | None = None, *, grid: Grid = None, seed: int = 0) -> None:
        self.n_components, self.grid, self.seed = n_components, grid, seed


class PLSRegressor(_OnComponents):
    """Partial least squares in L²."""

    _method = "pls"


class PCRegressor(_OnComponents):
    """Least squares on functional principal components."""

    _method = "pcr"


class PointSelector(SelectorMixin, _OnCurves):
    """Keeps the columns that RKVS chooses; `points_` has them in the order chosen."""

    def __init__(self, n_points: int = 2, *, grid: Grid = None) -> None:
        self.n_points, self.grid = n_points, grid

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        curves = self._labelled(X, y)
        self.points_ = select_points(curves, n_points=self.n_points).points
        self.support_ = np.isin(
            curves.grid if self.grid is None else np.asarray(self.grid, float), self.points_
        )
        return self

    def _get_support_mask(self) -> Array:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


class FPCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, _OnCurves):
    """Scores on the functional principal components, which are orthonormal in L²."""

    def __init__(self, n_components: int | None = None, *, grid: Grid = None) -> None:
        self.n_components, self.grid = n_components, grid

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        pairs = self.spectrum_ = plain_fpca(self._training(X), n_components=self.n_components)
        self.mean_, self.components_ = pairs.mean, pairs.components
        self.explained_variance_ = pairs.eigenvalues
        self._n_features_out = len(pairs.eigenvalues)
        return self

    def transform(self, X: ArrayLike) -> Array:
        curves = self._new(X)
        return self.spectrum_.coefficients(curves.values - self.mean_)

    def inverse_transform(self, X: ArrayLike) -> Array:
        """The curves, with their points in increasing order."""
        check_is_fitted(self)
        return self.mean_ + check_array(X) @ self.components_


class OutlierDetector(OutlierMixin, _OnCurves):
    """−1 for a curve whose p-value is below `level`. Training curves are judged as `ex.outliers` judges them.

    `groups` says whose each training curve is.
    """

    def __init__(
        self, level: float = 0.05, *, dimension: float | None = None, law: str = "auto", grid: Grid = None
    ) -> None:
        self.level, self.dimension, self.law, self.grid = level, dimension, law, grid

    def fit(self, X: ArrayLike, y: object = None, groups: ArrayLike | None = None) -> Self:
        curves = self._training(X).with_subjects(groups)
        self.offset_ = number_between("level", self.level, 0, 1)
        self.rule_ = OutlierRule.of(curves, self.dimension, False, self.law)
        return self

    def score_samples(self, X: ArrayLike) -> Array:
        """The p-values."""
        curves = self._new(X)
        return self.rule_.p_values(curves)

    def decision_function(self, X: ArrayLike) -> Array:
        return self.score_samples(X) - self.offset_

    def predict(self, X: ArrayLike) -> Array:
        return np.where(self.decision_function(X) < 0, -1, 1)
