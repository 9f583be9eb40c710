"""How many clusters there are, and how well they hold when subjects are drawn again."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.clusters.partitions import MIXTURE, NoMixture, Recipe
from explorer.stats.clusters.space import Space
from explorer.stats.clusters.valleys import ClusterSeparation, needed_depth
from explorer.stats.progress import report

ALWAYS_TRIED, MOST_TRIED = 8, 20
LOOK_AHEAD = 2  # past the best number so far
RESAMPLES = 20
RESAMPLED_STARTS = 3
MOST_RESAMPLED = 1000  # subjects


@dataclass(frozen=True)
class Search:
    """The best `k` of a recipe, how many of its parts are separated clusters, and the depth for each k that was tried."""

    recipe: Recipe
    k: int
    n_separated: int
    depths: dict[int, float]


def search(space: Space, recipe: Recipe, rival_k: int = 1) -> Search:
    """For the most separated clusters, with the fewest strays. A mixture is slow, and looks only a little ahead."""
    most = min(MOST_TRIED, space.n_distinct, int(space.design.n_subjects / needed_depth(recipe) ** 2))
    best_k, n_separated, depths = 1, 1, {}
    for k in range(2, most + 1):
        if k > max(best_k, rival_k) + LOOK_AHEAD and (recipe.method == MIXTURE or k > ALWAYS_TRIED):
            break
        report(k / (most + 1))
        try:
            separation = ClusterSeparation.of(space, recipe, k)
        except NoMixture:
            break
        depths[k] = separation.depth
        if separation.n_separated > n_separated:
            best_k, n_separated = k, separation.n_separated
    return Search(recipe, best_k, n_separated, depths)


def stability(space: Space, recipe: Recipe, k: int) -> Array:
    """Each cluster's Jaccard similarity with its best match among half of the subjects, averaged over halves."""
    part, subjects = recipe.partition(space, k).part, space.design.n_subjects
    if k == 1:
        return np.ones(1)
    rng, quicker = np.random.default_rng(recipe.seed), replace(recipe, starts=RESAMPLED_STARTS)
    size = min(max((subjects + 1) // 2, min(2 * k, subjects - 1)), MOST_RESAMPLED)
    sums, counts = np.zeros(k), np.zeros(k)
    for done in range(RESAMPLES):
        report(done / RESAMPLES)
        rows = np.flatnonzero(np.isin(space.subject, rng.permutation(subjects)[:size]))
        is_drawn = np.bincount(part[rows], minlength=k) > 0
        counts += is_drawn
        with suppress(NoMixture):  # then no cluster was found again
            half = space.select(rows)
            again = quicker.partition(half, min(int(is_drawn.sum()), half.n_distinct))
            sums += _best_matches(part[rows], again.part, k)
    return sums / np.where(counts > 0, counts, np.nan)


def _best_matches(part: Array, other: Array, k: int) -> Array:
    shared = cross_table(part, other, k)
    return (shared / (shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared)).max(axis=1)


def cross_table(part: Array, other: Array, k: int) -> Array:
    """How many rows lie in each of the k parts and each of the `other` groups. Both count from 0."""
    columns = other.max() + 1
    return np.bincount(part * columns + other, minlength=k * columns).reshape(k, columns)
