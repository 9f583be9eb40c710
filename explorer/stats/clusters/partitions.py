"""Three ways to split a space into k parts. Each gives every row a part, numbered from 0 by falling size."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from explorer.stats.checks import Array, InputError, ReadOnlyArrays
from explorer.stats.clusters.space import Space
from explorer.stats.design import means_by
from explorer.stats.memo import remembered
from explorer.stats.progress import report
from explorer.stats.threads import one_thread

KMEANS, MIXTURE, WARD = "kmeans", "mixture", "ward"
METHODS = {KMEANS: "k-means", MIXTURE: "Gaussian mixture", WARD: "Ward's dendrogram"}
STARTS = 10
STARTING_SCORES = 20  # the starts of k-means use only these, and the best one is finished on all
MOST_IN_TREE = 5000
MOST_BY_SPLITTING = 10  # that start of a mixture needs the fits with all smaller k
MOST_EM_STEPS = 300
VARIANCE_FLOOR = 1e-4  # of each score's variance

T = TypeVar("T")


class NoMixture(InputError):
    """No fit converged with a curve in each of its parts."""


@dataclass(frozen=True, eq=False)
class Partition(ReadOnlyArrays):
    """A mixture also has each row's `probabilities` of the parts, and says whether they have `own_covariances`."""

    part: Array
    probabilities: Array | None = None
    own_covariances: bool = False

    @classmethod
    def by_size(cls, part: Array, probabilities: Array | None = None, own: bool = False) -> "Partition":
        used, first, index, sizes = np.unique(
            part, return_index=True, return_inverse=True, return_counts=True
        )
        order = np.lexsort((first, -sizes))
        return cls(
            np.argsort(order)[index], None if probabilities is None else probabilities[:, used[order]], own
        )

    @property
    def k(self) -> int:
        return int(self.part.max()) + 1


@dataclass(frozen=True)
class Recipe:
    """`alpha` is None for the L² metric."""

    method: str
    alpha: float | None
    seed: int
    starts: int = STARTS

    def partition(self, space: Space, k: int) -> Partition:
        if k == 1:
            return Partition(np.zeros(space.n, int))
        return self.kept(space, {KMEANS: _kmeans, MIXTURE: _mixture, WARD: _ward}[self.method], k)

    def kept(self, space: Space, compute: Callable[[Space, "Recipe", int], T], k: int) -> T:
        """Computed once for each k, so that a slider can come back to it."""
        known: dict[Any, T] = remembered(space, self.method, dict, version=self)
        if (compute, k) not in known:
            known[compute, k] = compute(space, self, k)
        return known[compute, k]


def _kmeans(space: Space, recipe: Recipe, k: int) -> Partition:
    from sklearn.cluster import KMeans

    points = space.coordinates(recipe.alpha)
    points = points / np.abs(points).max()
    with one_thread():
        part = (
            KMeans(k, n_init=recipe.starts, random_state=recipe.seed).fit(points[:, :STARTING_SCORES]).labels_
        )
        if points.shape[1] > STARTING_SCORES:
            part = KMeans(k, init=means_by(part, points), n_init=1, tol=0).fit(points).labels_
    return Partition.by_size(part)


def tree(space: Space, alpha: float | None) -> Array:
    """SciPy's linkage matrix."""
    from scipy.cluster.hierarchy import linkage

    if space.n > MOST_IN_TREE:
        raise InputError(
            f"A dendrogram takes at most {MOST_IN_TREE:,} curves, and there are {space.n:,}: use k-means."
        )
    return remembered(space, "tree", lambda: linkage(space.coordinates(alpha), "ward"), version=alpha)


def _ward(space: Space, recipe: Recipe, k: int) -> Partition:
    from scipy.cluster.hierarchy import fcluster

    merges = tree(space, recipe.alpha).copy()
    merges[:, 2] = np.arange(len(merges))  # so that equal heights can be cut between
    return Partition.by_size(fcluster(merges, k, "maxclust"))


def _mixture(space: Space, recipe: Recipe, k: int) -> Partition:
    """The best by BIC of one shared covariance, from two starts, and of a covariance for each part."""
    points = space.leading / space.leading.std(axis=0)
    starts = [replace(recipe, method=KMEANS).partition(space, k).part]
    if k <= MOST_BY_SPLITTING:
        with suppress(NoMixture):
            starts.append(_best_split(points, recipe.partition(space, k - 1).part))
    report()
    with one_thread():
        fits = [_em(points, start, "tied") for start in starts]
        shared = min(fits, key=lambda fit: fit.bic(points)).predict(points)
        if np.bincount(shared, minlength=k).min() > 2 * points.shape[1]:
            fits.append(_em(points, shared, "full"))
        sound = [fit for fit in fits if fit.converged_ and len(np.unique(fit.predict(points))) == k]
        if not sound:
            raise NoMixture(
                f"No Gaussian mixture with {k} clusters fits these curves: take fewer, or use k-means."
            )
        best = min(sound, key=lambda fit: fit.bic(points))
        return Partition.by_size(
            best.predict(points), best.predict_proba(points), best.covariance_type == "full"
        )


def _em(points: Array, start: Array, covariance: str) -> Any:
    from sklearn.mixture import GaussianMixture

    means, floor = means_by(start, points), VARIANCE_FLOOR * np.eye(points.shape[1])
    residuals = points - means[start]
    precision = np.linalg.inv(residuals.T @ residuals / len(points) + floor)
    precision = (precision + precision.T) / 2
    return GaussianMixture(
        len(means),
        covariance_type=covariance,
        reg_covar=VARIANCE_FLOOR,
        max_iter=MOST_EM_STEPS,
        init_params="random_from_data",  # the quickest, and the given values replace it
        weights_init=np.bincount(start) / len(start),
        means_init=means,
        precisions_init=precision if covariance == "tied" else np.array([precision] * len(means)),
        random_state=0,
    ).fit(points)


def _best_split(points: Array, part: Array) -> Array:
    """One more part, by the cut along a score that most raises the likelihood under a shared covariance.

    It finds clusters that differ on a small component, which k-means passes over.
    """
    residuals = points - means_by(part, points)[part]
    precision = np.linalg.inv(
        residuals.T @ residuals + VARIANCE_FLOOR * len(points) * np.eye(points.shape[1])
    )
    best_gain, moved = -np.inf, np.array([], int)
    for own in np.flatnonzero(np.bincount(part) > 1):
        rows = np.flatnonzero(part == own)
        before = np.arange(1, len(rows))
        share = before / len(rows)
        entropy = -len(rows) * (share * np.log(share) + (1 - share) * np.log1p(-share))
        for score in points[rows].T:
            order = rows[np.argsort(score, kind="stable")]
            sums = residuals[order].cumsum(axis=0)[:-1]
            explained = ((sums @ precision) * sums).sum(axis=1) / (before * (1 - share))
            gains = -len(points) / 2 * np.log1p(-explained) - entropy
            # Shaving off a few points costs little and gains nothing, so cuts near the ends come last.
            gains -= len(points) * (np.minimum(share, 1 - share) < 0.1)
            if gains.max() > best_gain:
                best_gain, moved = gains.max(), order[: gains.argmax() + 1]
    split = part.copy()
    split[moved] = part.max() + 1
    return split
