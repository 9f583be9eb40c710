import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.calibration import calibration_curve
from sklearn.metrics import balanced_accuracy_score
from sklearn.neighbors import KNeighborsClassifier

import explorer as ex
from explorer.stats.classes import assign_folds
from explorer.stats.progress import listening
from explorer.stats.rkhs import tuning
from explorer.stats.rkhs.classify import ORDER_OF_WORK
from explorer.stats.rkhs.methods import METHODS, Training
from tests.invariance import disguised

BROWNIAN = ex.kernels.Brownian()
GROWTH = ex.load_curves("growth")
THREE = ex.simulate_classes(BROWNIAN, n_classes=3, signal=2, n=61, m=12)


def test_both_mahalanobis_rules_against_their_definitions():
    training, root = Training(THREE, THREE.labels), np.sqrt(THREE.weights)
    ridge = training.alphas(np.array([5.0]))[0] * np.eye(12)
    x, groups = THREE.values * root, [THREE.values[THREE.labels == own] * root for own in range(3)]
    pooled = sum((len(group) - 1) * np.cov(group.T) for group in groups) / 58
    metric = np.linalg.solve(pooled + ridge, np.linalg.solve(pooled + ridge, pooled))
    expected = {
        "mahalanobis": [-np.vecdot((x - group.mean(0)) @ metric, x - group.mean(0)) / 2 for group in groups],
        "mahalanobis-per-class": [
            multivariate_normal(group.mean(0), np.cov(group.T) + ridge).logpdf(x) for group in groups
        ],
    }
    for method, scores in expected.items():
        found = METHODS[method].train(training, np.array([5.0]))(THREE.values)[0]
        np.testing.assert_allclose(
            np.diff(found), np.diff(np.transpose(scores) + np.log([21, 20, 20])), atol=1e-8
        )


@pytest.mark.parametrize("k", [1, 5])
def test_neighbours_against_scikit_learn(k):
    old, new = (ex.simulate_classes(BROWNIAN, n=60, m=12, seed=seed) for seed in (0, 1))
    peer = KNeighborsClassifier(k).fit(old.values * np.sqrt(old.weights), old.labels)
    ours = ex.classify(old, method="neighbours", derivative=0, setting=k)
    assert ours.predict(new).tolist() == peer.predict(new.values * np.sqrt(new.weights)).tolist()


def test_a_folds_predictions_use_nothing_from_that_fold():
    """With the fold's other curves spoilt, the one left as it was gets the same probabilities."""
    folds = assign_folds(THREE, 0)
    kept, *spoilt = np.flatnonzero(folds == 0)
    values = THREE.values.copy()
    values[spoilt, 1:] *= -3  # the first column fixes the order, and with it the folds
    other = ex.Curves(values, THREE.grid, THREE.labels)
    assert (assign_folds(other, 0) == folds).all()
    first, second = (ex.classify(curves, derivative=0).cv_probabilities for curves in (THREE, other))
    np.testing.assert_allclose(first[kept], second[kept], atol=1e-9)
    assert np.abs(first - second)[folds == 1].max() > 0.01


@pytest.mark.sweep
def test_with_arbitrary_labels_and_repeated_curves_every_error_is_at_chance():
    errors = []
    for seed in range(10):
        noise = ex.simulate(BROWNIAN, n=40, m=10, seed=seed, shift=np.zeros(10))
        errors.append(
            ex.compare_classifiers(noise.select(np.arange(80) // 2), derivative=0).column("cv_error")
        )
    np.testing.assert_allclose(np.mean(errors, axis=0), 0.5, atol=0.09)


def test_auto_leaves_linear_rules_when_the_means_agree():
    chosen = ex.classify(
        ex.simulate_classes(BROWNIAN, difference="covariance", signal=5, n=100, m=12), derivative=0
    )
    assert next(iter(chosen.weights)) == "per-class Mahalanobis rule"
    assert chosen.cv_error < 0.25


@pytest.mark.parametrize("subjects", [3, 4])
def test_a_paired_study_with_fewer_subjects_than_folds_has_an_error(subjects):
    values = np.random.default_rng(0).normal(size=(4 * subjects, 12))
    labels = np.arange(len(values)) % 2
    curves = ex.Curves(values + 9 * labels[:, None], labels=labels, subjects=np.arange(len(values)) // 4)
    assert ex.classify(curves).cv_error == 0


def test_a_derivative_is_taken_when_levels_hide_the_shape():
    curves = ex.simulate_classes(BROWNIAN, signal=6, n=60, m=20)
    values = curves.values + 100 * np.random.default_rng(0).standard_normal((60, 1))
    chosen = ex.classify(ex.Curves(values, curves.grid, curves.labels), method="neighbours")
    assert chosen.derivative > 0
    assert chosen.cv_error < 0.15


def test_the_comparison_arrives_method_by_method_and_is_free_of_units():
    seen = []
    with listening(lambda share, so_far: so_far and seen.append(so_far().methods)):
        comparison = ex.compare_classifiers(GROWTH, derivative=0)
    assert list(map(set, seen)) == [set(ORDER_OF_WORK[:count]) for count in range(1, 11)]
    best = comparison["auto"]
    assert best.cv_interval[0] < best.cv_error < 0.05
    assert best.confusion.sum(axis=1).tolist() == [39, 54]
    assert np.trace(best.confusion) == (best.cv_predictions == GROWTH.labels).sum()
    other, order = disguised(GROWTH, 1)
    for method, again in ex.compare_classifiers(other, derivative=0).classifiers.items():
        np.testing.assert_allclose(
            again.cv_probabilities, comparison[method].cv_probabilities[order], atol=1e-4
        )


def test_new_curves_on_another_grid():
    tecator = ex.load_curves("tecator")
    rule = ex.classify(tecator, method="neighbours", derivative=2)
    assert (rule.predict(tecator.thinned(45)) == rule.predict(tecator)).mean() > 0.97
    with pytest.raises(ex.InputError, match="must cover the range"):
        rule.predict(tecator.select(columns=slice(50)))


def test_the_nested_error_is_computed_only_when_it_is_read():
    curves = THREE.select()
    fit = ex.classify(curves)
    fit.predict(curves)
    assert {without for _, without in tuning.Folds.of(curves, 0)._tuned} == {None}
    assert fit.cv_error == ex.classify(THREE).cv_error
    assert sum(fit.weights.values()) == pytest.approx(1)


def test_balanced_accuracy_and_subjects_against_plain_counts():
    walks = ex.load_curves("walking_force").thinned(20).select(slice(170))
    fit = ex.classify(walks, method="rkvs", derivative=0, setting=3)
    assert fit.cv_balanced_accuracy == pytest.approx(
        balanced_accuracy_score(walks.labels, fit.cv_predictions)
    )
    by_curve = fit.to_frame("Held-out predictions").groupby(["subject", "speed"])
    by_subject = fit.to_frame("Held-out predictions by subject").set_index(["subject", "speed"]).sort_index()
    assert by_subject["curves misclassified"].tolist() == by_curve["misclassified"].sum().tolist()
    np.testing.assert_allclose(
        by_subject["mean held-out probability of slow"], by_curve["held-out probability of slow"].mean()
    )
    assert fit.cv_subject_error == by_subject["misclassified"].mean()


@pytest.mark.sweep
def test_it_says_when_two_points_do_as_well_as_the_best():
    growth = ex.compare_classifiers(GROWTH, derivative=0)
    assert growth.two_points_suffice
    assert "18 years does about as well" in growth.conclusion()
    clusters = ex.simulate_classes(BROWNIAN, difference="clusters", signal=5, n=80, m=20)
    noise = ex.simulate(BROWNIAN, n=40, m=10, shift=np.zeros(10))
    for curves in clusters, noise:
        assert not ex.compare_classifiers(curves, derivative=0).two_points_suffice


@pytest.mark.parametrize(("difference", "prior"), [("points", 0.5), ("smooth", 0.2), ("clusters", 0.5)])
@pytest.mark.sweep
def test_the_automatic_probabilities_are_calibrated_on_new_curves(difference, prior):
    said, happened = [], []
    for seed in range(15):
        curves = ex.simulate_classes(BROWNIAN, difference=difference, signal=2, n=600, m=20, seed=seed)
        curves = curves.select(
            (curves.labels == 0) | (np.random.default_rng(seed).random(600) < prior / (1 - prior))
        )
        new = curves.select(slice(100, None))
        said.extend(ex.classify(curves.select(slice(100))).predict_proba(new)[:, 1])
        happened.extend(new.labels)
    np.testing.assert_allclose(*calibration_curve(happened, said, n_bins=5, strategy="quantile"), atol=0.05)


@pytest.mark.parametrize("method", ["auto", "neighbours", "l2-logistic"])
@pytest.mark.sweep
def test_a_large_sample_is_tuned_on_a_part_and_trained_on_the_whole(method, monkeypatch):
    curves = ex.simulate_classes(BROWNIAN, n_classes=3, signal=3, n=450, m=12)
    curves = curves.select((curves.labels < 2) | (np.arange(450) < 15))  # a rare class must stay in the part
    whole = ex.classify(curves, method=method, derivative=0)
    assert whole.cv_error > 0
    monkeypatch.setattr(tuning, "MOST_TUNED", 100)
    assert ex.classify(curves.select(), method=method, derivative=0).cv_error == pytest.approx(
        whole.cv_error, abs=0.04
    )
