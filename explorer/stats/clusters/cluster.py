"""Clusters of curves: the public function and its result."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from explorer.stats import progress
from explorer.stats.attributes import as_labels
from explorer.stats.checks import Array, InputError, one_of, whole_number
from explorer.stats.classes import has_class
from explorer.stats.clusters import tables, words
from explorer.stats.clusters.choice import Search, search, stability
from explorer.stats.clusters.partitions import KMEANS, METHODS, MIXTURE, Partition, Recipe, tree
from explorer.stats.clusters.space import METRICS, Space
from explorer.stats.clusters.valleys import ClusterSeparation
from explorer.stats.curves import Curves, require_curves
from explorer.stats.design import ClusterLabels, Design, means_by
from explorer.stats.memo import cached_property
from explorer.stats.naming import same_entries
from explorer.stats.prediction.variables import named_column
from explorer.stats.result_tables import ResultTable, side_by_side
from explorer.stats.results import Result
from explorer.stats.visits import predicted_paths

AUTO = "auto"
MOST_CLUSTERS = 50
LARGEST_SEED = 2**32 - 1


@dataclass(frozen=True, eq=False)
class Clusters(Result):
    """Curves split into clusters, and the evidence that these are more than slices of one population.

    Attributes
    ----------
    labels : ndarray
        Each curve's cluster, from 1 for the largest. Tests and classifiers refuse them: see `labelled`.
    n_clusters : int
        How many there are. It is 1 if the automatic choice found none.
    method : str
        The one that was used.
    alpha : float or None
        The α of the Mahalanobis metric, if that was used.
    sizes : ndarray
        The number of curves in each cluster.
    separated : bool
        Whether every two clusters have a valley between them. Those of fewer than five subjects are not judged.
    depth : float
        Of the shallowest valley, in standard errors; NaN if there are no two clusters to judge.
    depths : dict
        The same for each number of clusters that the automatic choice tried.
    explained : float
        The share of the L² variance that lies between the clusters.
    probabilities : ndarray or None
        Curves × clusters, for a mixture.
    linkage : ndarray
        Ward's tree in SciPy's form. Curve i is its leaf `leaves[i]`.
    labelled : Curves
        The curves with their clusters as labels, to draw, summarise or select by. The former labels stay in `info`.
        Clusters differ by construction, so a test or an error rate on them raises an `InputError`.

    Methods
    -------
    means
    stability
    agreement
    as_labels_of
    """

    curves: Curves
    space: Space
    recipe: Recipe
    partition: Partition
    depths: Mapping[int, float]
    searched: tuple[str, ...]  # the methods among which the number was chosen; none if it was given

    @cached_property
    def part(self) -> Array:
        """Each curve's cluster, from 0."""
        return self.partition.part[self.space.row]

    @property
    def labels(self) -> Array:
        return (self.part + 1).view(ClusterLabels)

    @property
    def n_clusters(self) -> int:
        return self.partition.k

    @property
    def method(self) -> str:
        return self.recipe.method

    @property
    def alpha(self) -> float | None:
        return self.recipe.alpha

    @property
    def sizes(self) -> Array:
        return np.bincount(self.part)

    @property
    def subject_counts(self) -> Array:
        return Design(self.space.subject, self.partition.part).sizes

    @property
    def separation(self) -> ClusterSeparation:
        return ClusterSeparation.of(self.space, self.recipe, self.n_clusters)

    @property
    def separated(self) -> bool:
        return self.separation.holds

    @property
    def depth(self) -> float:
        return self.separation.depth

    @cached_property
    def explained(self) -> float:
        part, scores = self.partition.part, self.space.scores
        between = np.bincount(part) @ np.sum(means_by(part, scores) ** 2, axis=1)
        return float(between / np.sum(scores**2)) if self.n_clusters > 1 else 0.0

    @property
    def probabilities(self) -> Array | None:
        chances = self.partition.probabilities
        return None if chances is None else chances[self.space.row]

    @property
    def linkage(self) -> Array:
        return tree(self.space, self.alpha)

    @property
    def leaves(self) -> Array:
        return self.space.row

    @cached_property
    def labelled(self) -> Curves:
        return self.as_labels_of(self.curves)

    def as_labels_of(self, curves: Curves) -> Curves:
        """As `labelled`, for the same curves in another form, such as before a derivative or with more channels."""
        require_curves(curves)
        if curves.n != self.curves.n or not same_entries(curves.ids, self.curves.ids):
            raise InputError("These are not the curves that were clustered: their ids differ.")
        digits = len(str(self.n_clusters))  # so that the names sort as their numbers do
        names = np.array([f"cluster {label:0{digits}}" for label in range(1, self.n_clusters + 1)])
        labels, former = names[self.part].view(ClusterLabels), curves.labels
        is_described = former is None or any(same_entries(own, former) for own in curves.info.values())
        added: Any = {} if is_described else {"label": former}
        info: Any = side_by_side(curves.info, added, {"cluster": labels})
        return replace(curves, labels=labels, info=info)

    def means(self, channel: str | None = None) -> Array:
        """Clusters × points: the mean curves, of the first channel by default. Replicates count as one curve."""
        curves = self.curves.channel(self.curves.channels[0] if channel is None else channel)
        members = (np.arange(self.n_clusters)[:, None] == self.part) * self.curves.design.trial_weights
        return members @ predicted_paths(curves).values / members.sum(axis=1, keepdims=True)

    def stability(self) -> Array:
        """For each cluster, from 0 to 1, how well it is found again in 20 random halves of the subjects."""
        return self.recipe.kept(self.space, stability, self.n_clusters)

    def agreement(self, column: str | None = None) -> float:
        """The adjusted Rand index with a column of `info`, or with the labels: 1 if they agree, and 0 by chance."""
        from sklearn.metrics import adjusted_rand_score

        if column is None and self.curves.labels is None:
            raise InputError("These curves have no labels: name a column of their info.")
        entries = as_labels(
            self.curves.labels if column is None else named_column(self.curves, column, "comparison")
        )
        known = (entries != "") & has_class(entries)
        return float(adjusted_rand_score(entries[known], self.part[known]))

    def conclusion(self) -> str:
        return " ".join(words.verdict(self))

    def key_figures(self) -> dict[str, Any]:
        figures: dict[str, Any] = {"curves": self.curves.n, "clusters": self.n_clusters}
        if self.n_clusters > 1:
            figures["share of the variance between clusters"] = self.explained
        if np.isfinite(self.depth):
            figures["depth of the shallowest valley (standard errors)"] = self.depth
            figures["depth needed"] = self.separation.needed
        return figures | ({} if self.alpha is None else {"regularisation α": self.alpha})

    def tables(self) -> list[ResultTable]:
        return tables.of(self)

    def method_description(self) -> str:
        return words.method_description(self)


def cluster(
    curves: Curves,
    n_clusters: int | None = None,
    *,
    method: str = AUTO,
    metric: str = "l2",
    alpha: float | None = None,
    seed: int = 0,
) -> Clusters:
    """Find clusters of curves, or that there are none.

    Parts count as clusters only if subjects thin out between every two of them, which they do not in one Gaussian
    or skewed population. A subject's curves within one class are averaged first, and so share a cluster; otherwise
    the labels play no part. Channels are used together, and sparse visits through their conditional scores.

    Parameters
    ----------
    curves : Curves
        At least three.
    n_clusters : int, optional
        Up to 50. By default, the number with the most separated clusters, or 1.
    method : {"auto", "kmeans", "mixture", "ward"}
        k-means takes the best of ten starts. The Gaussian mixture is fitted to at most 8 scores, and finds long or
        unequal clusters. Ward's dendrogram takes up to 5,000 curves. "auto" is k-means, unless `n_clusters` is left
        open and a mixture separates more clusters.
    metric : {"l2", "mahalanobis"}
        The α-Mahalanobis metric lets small components count as much as large ones. It only starts a mixture, which
        learns its own metric.
    alpha : float, optional
        In the units of the eigenvalues. By default it gives 5 effective dimensions, or fewer below 84 subjects.
    seed : int
        Fixes the starts and the resamples.

    Returns
    -------
    Clusters

    Examples
    --------
    >>> found = ex.cluster(ex.load_curves("phoneme"))
    >>> found.n_clusters, found.separated
    (4, True)
    >>> ex.cluster(ex.load_curves("growth")).n_clusters
    1
    """
    require_curves(curves)
    one_of("method", method, (AUTO, *METHODS))
    one_of("metric", metric, METRICS)
    seed, space = whole_number("seed", seed, 0, LARGEST_SEED), Space.of(curves)
    recipe = Recipe(KMEANS if method == AUTO else method, space.chosen_alpha(metric, alpha), seed)
    if n_clusters is not None:
        k = whole_number("n_clusters", n_clusters, 1, most_clusters(curves))
        return Clusters(curves, space, recipe, recipe.partition(space, k), {}, ())
    methods = (KMEANS, MIXTURE) if method == AUTO else (method,)
    searches: list[Search] = []
    for done, own in enumerate(methods):
        with progress.part(done, len(methods)):
            searches.append(search(space, replace(recipe, method=own), searches[0].k if searches else 1))
    best = max(searches, key=lambda found: found.n_separated)
    return Clusters(curves, space, best.recipe, best.recipe.partition(space, best.k), best.depths, methods)


def most_clusters(curves: Curves) -> int:
    return min(MOST_CLUSTERS, Space.of(curves).n_distinct)
