"""A curve that has no label belongs to no class, in every method that judges a result by the labels."""

import numpy as np
import pytest

import explorer as ex
from explorer.stats.design import UNLABELLED


@pytest.fixture(scope="module")
def curves():
    """Two classes far apart. A third of each has lost its label."""
    random, side = np.random.default_rng(0), np.arange(90) % 2
    values = random.normal(size=(90, 20)) + 8 * side[:, None]
    labels = np.where(np.arange(90) % 3, np.array(["a", "b"])[side], UNLABELLED)
    return ex.Curves(values, np.arange(20), labels)


def test_clusters_agree_fully_with_the_labels_that_there_are(curves):
    assert ex.cluster(curves, 2).agreement() == 1


def test_distance_correlation_leaves_them_out(curves):
    known = curves.of_classes("a", "b")
    found, expected = (ex.distance_correlation(one, one.labels, permutations=0) for one in (curves, known))
    assert found.left_out == 30
    assert found.statistic == pytest.approx(expected.statistic)


def test_independent_directions_are_judged_without_them(curves):
    errors = ex.ica(curves, n_components=2).pca_errors
    assert (errors.best[0], errors.guessing) == (0, 0.5)
