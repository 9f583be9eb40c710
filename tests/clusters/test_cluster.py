"""The partitions, the valleys between their parts, and the choice of their number."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist
from sklearn.metrics import adjusted_rand_score

import explorer as ex
from explorer.stats.clusters import partitions
from explorer.stats.clusters.valleys import deepest, held_out_positions
from tests.calibration.designs import GRID, cd4_like, gaussian
from tests.clusters.populations import ONE, SEVERAL, curves_of, mixture

METHODS = ["kmeans", "mixture", "ward"]


def rng(seed=0):
    return np.random.default_rng(seed)


def three(n=60):
    return mixture([[0], [8], [16]], shares=[0.5, 0.3, 0.2])(rng(), n)


def same(one, other):
    return adjusted_rand_score(one, other) == 1


def test_in_l2_every_curve_is_nearest_to_its_own_mean_on_an_uneven_grid():
    curves = ex.Curves(rng().standard_normal((80, 40)), np.linspace(0, 1, 40) ** 3)
    found = ex.cluster(curves, 3)
    squares = (curves.values[:, None] - found.means()) ** 2 @ curves.weights
    np.testing.assert_array_equal(squares.argmin(axis=1) + 1, found.labels)
    total = ((curves.values - curves.values.mean(axis=0)) ** 2 @ curves.weights).sum()
    assert found.explained == pytest.approx(1 - squares.min(axis=1).sum() / total)


def test_the_tree_is_scipys_on_the_curves_themselves():
    curves = ex.load_curves("growth")
    found, direct = (
        ex.cluster(curves, 4, method="ward"),
        linkage(curves.values * np.sqrt(curves.weights), "ward"),
    )
    np.testing.assert_allclose(found.linkage[:, 2], direct[:, 2])
    assert same(found.labels, fcluster(direct, 4, "maxclust"))
    assert same(found.labels, fcluster(found.linkage, 4, "maxclust")[found.leaves])


def test_the_mahalanobis_metric_is_that_of_the_distance_from_the_mean():
    curves = ex.load_curves("growth")
    space = ex.cluster(curves, 2, metric="mahalanobis", alpha=3.0).space
    lengths = np.linalg.norm(space.coordinates(3.0), axis=1)[space.row]
    np.testing.assert_allclose(lengths, ex.mahalanobis(curves, alpha=3.0).distances)


def test_a_mixture_gives_the_posterior_probabilities_of_its_model():
    curves = mixture([[0], [4]])(rng(), 2000)
    found, score = ex.cluster(curves, 2, method="mixture"), ex.fpca(curves).scores[:, 0]
    # The first score has variance 1 + 2² in units of the clusters' own, and the log odds are 4 times it.
    truth = 1 / (1 + np.exp(-4 * np.abs(score) / score.std() * np.sqrt(5)))
    assert np.abs(found.probabilities.max(axis=1) - truth).mean() < 0.01
    np.testing.assert_array_equal(found.probabilities.argmax(axis=1) + 1, found.labels)


def test_an_empty_valley_is_as_deep_as_the_root_of_the_smaller_number_of_subjects():
    in_second = np.arange(25) >= 16
    assert deepest(3.0 * in_second, in_second, np.arange(25))[-1] == pytest.approx(3)
    tripled = np.repeat(in_second, 3)
    assert deepest(3.0 * tripled, tripled, np.repeat(np.arange(25), 3))[-1] == pytest.approx(3)


@pytest.mark.parametrize("whiten", [False, True])
def test_a_subject_is_placed_by_the_direction_of_the_others(whiten):
    points, in_second = rng().standard_normal((10, 2)), np.arange(10) % 2 == 1
    first, second = points[2::2], points[1::2]
    difference = second.mean(axis=0) - first.mean(axis=0)
    scatter = 3 * np.cov(first.T) + 4 * np.cov(second.T) if whiten else np.eye(2)
    direction = np.linalg.solve(scatter, difference)
    expected = (points[0] - first.mean(axis=0)) @ direction / (difference @ direction)
    assert held_out_positions(points, in_second, np.arange(10), whiten)[0] == pytest.approx(expected)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.sweep
def test_units_order_and_labels_change_nothing(method):
    curves, order = three(), rng().permutation(60)
    found = ex.cluster(curves, method=method)
    assert found.sizes.tolist() == [30, 18, 12]
    assert same(found.labels, curves.info["truth"])
    assert found.stability().min() > 0.9
    other = ex.Curves(7 - 1e-9 * curves.values[order], 5 + 1e3 * GRID, labels=np.arange(60) % 4)
    again = ex.cluster(other, method=method)
    np.testing.assert_array_equal(again.labels, found.labels[order])
    assert again.depth == pytest.approx(found.depth)


@pytest.mark.parametrize("name", [name for name in ONE if "uniform" in name])
@pytest.mark.sweep
def test_a_flat_population_which_is_on_the_brink_of_a_valley_seldom_has_clusters(name):
    draws = rng(3)
    assert np.mean([ex.cluster(ONE[name](draws, n)).n_clusters > 1 for n in [20, 40, 150] * 20]) <= 0.1


@pytest.mark.parametrize("name", [name for name in ONE if "uniform" not in name])
@pytest.mark.sweep
def test_one_population_has_no_clusters(name):
    draws = rng(3)
    assert sum(ex.cluster(ONE[name](draws, n)).n_clusters > 1 for n in [20, 40] * 4 + [150] * 2) <= 1


@pytest.mark.parametrize("name", [name for name in SEVERAL if "3 sd" not in name])
@pytest.mark.sweep
def test_real_clusters_are_found(name):
    curves = SEVERAL[name](rng(), 200)
    found = ex.cluster(curves)
    assert found.n_clusters == len(set(curves.info["truth"]))
    assert found.agreement("truth") > 0.75


def test_a_small_part_in_the_middle_leaves_no_valley():
    amplitudes = np.r_[np.linspace(0, 1, 9), 1.25, 1.375, 1.5, np.linspace(1.75, 2.75, 9)]
    curves = curves_of(amplitudes[:, None] * np.sin(np.pi * GRID))
    found = ex.cluster(curves, 2)
    thirds = partitions.Partition.by_size(np.repeat([0, 1, 2], [9, 3, 9]))
    recipe = type("Fixed", (partitions.Recipe,), {"partition": lambda *_: thirds})("kmeans", None, 1)
    assert not replace(found, recipe=recipe, partition=thirds).separated


@pytest.mark.sweep
def test_an_outlier_neither_makes_nor_hides_clusters():
    outlier = 60 * np.sin(5 * GRID)
    assert ex.cluster(curves_of(np.vstack([gaussian(rng(), 60), outlier]))).n_clusters == 1
    found = ex.cluster(
        curves_of(np.vstack([mixture([[0], [8]])(rng(), 60).values, outlier])), method="kmeans"
    )
    assert found.sizes.tolist() == [30, 30, 1]
    assert "Cluster 3 has too few curves to be judged" in found.conclusion()


@pytest.mark.sweep
def test_replicates_are_no_clusters_and_stay_together():
    subjects = np.repeat(np.arange(5), 12)
    scans = curves_of(gaussian(rng(), 5)[subjects] + 0.01 * gaussian(rng(1), 60))
    assert ex.cluster(scans).n_clusters == 5
    assert ex.cluster(scans.with_subjects(subjects)).n_clusters == 1
    assert ex.cluster(replace(scans, subjects=subjects, labels=np.arange(60) % 12)).n_clusters == 1
    assert not ex.cluster(scans.with_subjects(subjects), 5).separated
    oils = ex.load_curves("mayonnaise")
    labels = ex.cluster(oils, 6).labels
    assert all(len(set(labels[oils.subjects == subject])) == 1 for subject in oils.subjects)


@pytest.mark.sweep
def test_channels_count_alike_whatever_their_units():
    telling, noise = mixture([[0], [8]])(rng(), 80), gaussian(rng(1), 80)
    found = [
        ex.cluster(ex.Curves.of_channels({"a": curves_of(unit * noise), "b": telling}))
        for unit in (1e6, 1e-6)
    ]
    assert same(found[0].labels, telling.info["truth"])
    np.testing.assert_array_equal(found[0].labels, found[1].labels)
    np.testing.assert_allclose(pdist(found[0].space.scores), pdist(found[1].space.scores))
    assert found[0].labelled.channel("b").classes == ("cluster 1", "cluster 2")
    flat = ex.Curves.of_channels({"a": curves_of(0 * noise), "b": telling})
    assert same(ex.cluster(flat, 2).labels, telling.info["truth"])


@pytest.mark.sweep
def test_sparse_visits_are_clustered_by_their_scores():
    found = ex.cluster(cd4_like(rng(), difference=2000).curves)
    assert found.n_clusters == 2
    assert found.agreement() > 0.9


@pytest.mark.parametrize("method", ["auto", *METHODS])
@pytest.mark.sweep
def test_degenerate_curves_are_ordinary(method):
    two_shapes = curves_of(np.repeat(gaussian(rng(), 2), 10, axis=0))
    assert ex.cluster(two_shapes, method=method).sizes.tolist() == [10, 10]
    flat = curves_of(np.linspace(0, 1, 15)[:, None] + 0 * GRID)
    for curves in two_shapes, flat, three().select(slice(3)):
        for k in None, 1, 2:
            found = ex.cluster(curves, k, method=method)
            assert "nan" not in repr(found) + found.method_description()
            assert all(table.columns() for table in found.tables())
    assert "only 3 curves" in ex.cluster(three().select(slice(3)), method=method).conclusion()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_clusters": 0}, "n_clusters must be a whole number from 1 to 12"),
        ({"n_clusters": 13}, "from 1 to 12"),
        ({"method": "dbscan"}, "method must be one of"),
        ({"metric": "l1"}, "metric must be one of"),
        ({"alpha": 1.0}, "belongs to metric"),
        ({"metric": "mahalanobis", "alpha": 0}, "alpha must be"),
        ({"seed": 2**40}, "seed must be"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(ex.InputError, match=message):
        ex.cluster(three(12), **options)


def test_curves_that_cannot_be_clustered_are_refused():
    for curves, message in [
        (np.ones((5, 5)), "Expected Curves"),
        (curves_of(np.ones((5, len(GRID)))), "identical"),
        (three(12).with_subjects(np.arange(12) % 2), "at least 3 subjects"),
        (ex.Curves(rng().random((partitions.MOST_IN_TREE + 1, 2))), "at most 5,000"),
    ]:
        with pytest.raises(ex.InputError, match=message):
            ex.cluster(curves, method="ward")


def test_simulated_means_are_the_stated_distance_apart():
    kernel = ex.kernels.Brownian()
    planted = ex.simulate_clusters(kernel, n_clusters=4, distance=5, component=2, n=4, m=50)
    means, basis = planted.values - ex.simulate(kernel, n=4, m=50).values, ex.spectrum(kernel, planted.grid)
    steps = basis.partial_norms(means - np.roll(means, 1, axis=0))
    np.testing.assert_allclose(steps[:, [0, 2, 10]], [[0, 25, 25]] * 4, atol=1e-9)
