"""The classifiers. Each is trained for a whole list of settings at once, since they share most of the work.

A trained one maps curves' values to scores, settings × curves × classes, of which the largest wins.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from explorer.stats.checks import Array, InputError
from explorer.stats.classes import class_means, within_class_residuals
from explorer.stats.curves import Curves
from explorer.stats.memo import cached_property
from explorer.stats.progress import report
from explorer.stats.rkhs.mahalanobis import alphas_for_dimensions
from explorer.stats.rkhs.ridge import RIDGES, ridge_path
from explorer.stats.rkhs.selection import GreedyPath, PointModel
from explorer.stats.rkhs.variable_selection import learned_pivots
from explorer.stats.spectrum import PrincipalComponents, plain_fpca

Scorer = Callable[[Array], Array]
# A tuned logistic path ends when a point raises the log-likelihood by less: the sample is separated.
LEAST_GAIN = 0.5
DISTANCES_PER_BLOCK = 1_000_000


@dataclass(frozen=True, eq=False)
class Training:
    """`index` numbers the classes from 0, and each of them is present."""

    curves: Curves
    index: Array

    @cached_property
    def log_priors(self) -> Array:
        return np.log(np.bincount(self.index) / self.curves.n)

    @cached_property
    def means(self) -> Array:
        return class_means(self.curves.values, self.index)

    @cached_property
    def within(self) -> PrincipalComponents:
        residuals = within_class_residuals(self.curves.values, self.index)
        if not residuals.any():
            raise InputError(
                "The curves of each class are identical, so they have no covariance to work with."
            )
        return plain_fpca(Curves(residuals, self.curves.grid))

    def alphas(self, dimensions: Array) -> Array:
        values = self.within.eigenvalues
        return alphas_for_dimensions(values, np.minimum(dimensions, 0.95 * len(values)))

    def one_against_rest(self, train: Callable[[Array], Scorer]) -> Scorer:
        """`train` takes who is in a class, and its result gives log-odds as settings × curves."""
        classes = len(self.log_priors)
        rules = [train(self.index == own) for own in range(classes == 2, classes)]

        def scores(values: Array) -> Array:
            log_odds = np.stack([rule(values) for rule in rules], axis=-1)
            return log_odds * [-0.5, 0.5] if classes == 2 else -np.logaddexp(0, -log_odds)

        return scores

    def nearest_mean(self, weights: Array) -> Scorer:
        """−½ Σ wⱼ⟨x − m_k, eⱼ⟩² for each row of weights, less what is common to the classes."""
        pairs, centre = self.within, self.means.mean(axis=0)
        means = pairs.coefficients(self.means - centre)
        slopes = weights[:, :, None] * means.T
        offsets = (weights @ means.T**2 / 2)[:, None]
        return lambda values: pairs.coefficients(values - centre) @ slopes - offsets


def centroid_weights(eigenvalues: Array, counts: Array) -> Array:
    return (np.arange(len(eigenvalues)) < counts[:, None]) / eigenvalues


def _centroid(training: Training, counts: Array) -> Scorer:
    return training.nearest_mean(centroid_weights(training.within.eigenvalues, counts))


def _shared_mahalanobis(training: Training, dimensions: Array) -> Scorer:
    """The smallest M²_α(x, m_k) − 2 log π_k."""
    eigenvalues, log_priors = training.within.eigenvalues, training.log_priors
    shifted = eigenvalues + training.alphas(dimensions)[:, None]
    nearest = training.nearest_mean(eigenvalues / shifted / shifted)
    return lambda values: nearest(values) + log_priors


def _separate_mahalanobis(training: Training, dimensions: Array) -> Scorer:
    """The Gaussian rule with covariances K_k + αI. By M_α alone, the widest or smallest class would take all."""
    curves, alphas = training.curves, training.alphas(dimensions)[:, None]
    members = [curves.select(training.index == own) for own in range(len(training.means))]
    spectra = [plain_fpca(own) if (own.values != own.values[0]).any() else None for own in members]

    def scores(values: Array) -> Array:
        columns = []
        for mean, pairs in zip(training.means, spectra, strict=True):
            outside, inside = np.square(values - mean) @ curves.weights, 0
            if pairs is not None:
                squares = pairs.coefficients(values - mean).T ** 2
                outside = np.maximum(outside - squares.sum(axis=0), 0)
                volume = np.log1p(pairs.eigenvalues / alphas).sum(axis=1, keepdims=True)
                inside = 1 / (pairs.eigenvalues + alphas) @ squares + volume
            columns.append(inside + outside / alphas)
        return training.log_priors - np.stack(columns, axis=-1) / 2

    return scores


def _rkvs(training: Training, counts: Array) -> Scorer:
    pivots = learned_pivots(training.curves.values, training.index, int(counts.max()))
    rows = np.minimum(counts, len(pivots.columns)) - 1
    return lambda values: pivots.scores(values[:, pivots.columns])[rows]


def _logistic(training: Training, counts: Array) -> Scorer:
    def train(positive: Array) -> Scorer:
        path = GreedyPath(training.curves.values, positive)
        models: list[PointModel] = []
        ended = False
        for count in counts:
            model = models[-1] if ended else path.model(int(count))
            ended = bool(models) and model.log_likelihood < models[-1].log_likelihood + LEAST_GAIN
            models.append(model)
        return lambda values: np.array([model.log_odds(values) for model in models])

    return training.one_against_rest(train)


def _l2_logistic(training: Training, ridges: Array) -> Scorer:
    pairs = plain_fpca(training.curves)

    def train(positive: Array) -> Scorer:
        intercepts, slopes = ridge_path(pairs, positive, ridges)
        weighted = slopes * training.curves.weights
        return lambda values: intercepts[:, None] + weighted @ (values - pairs.mean).T

    return training.one_against_rest(train)


def _neighbours(training: Training, counts: Array) -> Scorer:
    """A class scores by the distance to its own (k + 1)/2-th nearest curve.

    Of two classes, the one with the majority among the k nearest curves then wins.
    """
    curves = training.curves
    centre, root = curves.values.mean(axis=0), np.sqrt(curves.weights)
    members = [(curves.values[training.index == own] - centre) * root for own in range(len(training.means))]
    floor, ranks = 1e-12 * (curves.mean_variance or 1) * curves.weights.sum(), counts // 2

    def scores(values: Array) -> Array:
        points, columns = (values - centre) * root, []
        for own in members:
            nearest = _least_squared_distances(points, own, min(int(ranks.max()) + 1, len(own)))
            # A class with too few curves is put well behind its farthest.
            columns.append(nearest[:, np.minimum(ranks, len(own) - 1)] * np.where(ranks < len(own), 1, 100))
        return -np.log(np.maximum(np.stack(columns, axis=-1), floor)).swapaxes(0, 1)

    return scores


def _least_squared_distances(points: Array, others: Array, count: int) -> Array:
    """Points × `count`, in increasing order."""
    lengths, least = np.vecdot(others, others), []
    for block in np.array_split(points, -(-len(points) * len(others) // DISTANCES_PER_BLOCK)):
        report()
        squares = lengths - 2 * block @ others.T
        squares.partition(count - 1)
        least.append(np.sort(squares[:, :count]))
    return np.vstack(least) + np.vecdot(points, points)[:, None]


@dataclass(frozen=True)
class Method:
    """`settings` are the values that cross-validation tries, simplest first."""

    title: str
    train: Callable[[Training, Array], Scorer]
    setting: str
    settings: Array


_COUNTS = np.array([1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 25, 32])
_DIMENSIONS = np.array([1.0, 2, 3, 5, 7, 10, 14, 20, 28, 40])
AUTO, MACHINE, TWO_POINTS = "auto", "kernel", "two-points"
METHODS = {
    TWO_POINTS: Method("Two points", _rkvs, "n_points", np.array([2])),
    "rkvs": Method("Variable selection", _rkvs, "n_points", _COUNTS[:-2]),
    "l2-logistic": Method("L² logistic", _l2_logistic, "ridge", RIDGES),
    "neighbours": Method("Nearest neighbours", _neighbours, "n_neighbours", np.array([25, 15, 9, 5, 3, 1])),
    "centroid": Method("Centroid rule", _centroid, "n_components", _COUNTS),
    "mahalanobis": Method("Mahalanobis, shared", _shared_mahalanobis, "dimension", _DIMENSIONS),
    "mahalanobis-per-class": Method(
        "Mahalanobis, per class", _separate_mahalanobis, "dimension", _DIMENSIONS
    ),
    "logistic": Method("RKHS logistic", _logistic, "n_points", np.arange(1, 7)),
}
TITLES = {AUTO: "Automatic", MACHINE: "Kernel machine"} | {
    name: method.title for name, method in METHODS.items()
}


def setting_name(method: str) -> str:
    return "ridge" if method == MACHINE else METHODS[method].setting
