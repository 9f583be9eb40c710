"""The group tests say what they did, and why they found little."""

import numpy as np
import pytest

import explorer as ex
from explorer.plots.covariance.groups import p_value_figure
from tests.calibration import designs
from tests.covariance.test_group_designs import within_subjects


def shifted_groups(sizes, shift=3):
    labels = np.repeat(list("abcd")[: len(sizes)], sizes)
    return np.random.default_rng(0).normal(size=(len(labels), 40)) + shift * (labels == "b")[:, None], labels


def pointwise(values, labels):
    ids = [f"shop{row}" for row in range(len(labels))]
    return ex.pointwise_test(ex.Curves(values, np.arange(40), labels, ids), permutations=999)


@pytest.mark.parametrize(
    ("curves", "said", "unsaid"),
    [
        (within_subjects(8, 2), "square of the paired t", "Forsythe"),
        (within_subjects(8, 3), "repeated-measures", "Forsythe"),
        (within_subjects(8, 2).select(slice(1, None)), "missed a group", "paired t"),
        (within_subjects(8, 2).with_subjects(None), "Forsythe", "repeated"),
    ],
)
def test_the_description_names_the_statistic_of_the_design(curves, said, unsaid):
    told = ex.pointwise_test(curves, permutations=19).method_description()
    assert said in told
    assert unsaid not in told


def test_one_outlier_does_not_hide_a_plain_difference():
    values, labels = shifted_groups([12, 12, 12, 12], shift=5)
    values[-1] += 18
    test = pointwise(values, labels)
    assert np.mean(test.p_values <= 0.05) > 0.9
    assert "cautious" not in test.conclusion()


def test_a_test_that_outliers_made_cautious_names_the_worst():
    values, labels = shifted_groups([12, 12, 12, 12], shift=6)
    values[[30, 47]] += [[12], [20]]
    assert "curve shop47 lies far from its group" in pointwise(values, labels).conclusion()


def test_a_test_that_a_tiny_group_made_cautious_names_it():
    values, labels = shifted_groups([20, 20, 2])
    values[-1] += 3
    test = pointwise(values, labels)
    assert "may miss real differences, because group c has only 2 curves" in test.conclusion()


def test_a_floor_under_the_drawn_p_values_is_told():
    assert "drawn down to 0.001" in p_value_figure(pointwise(*shifted_groups([20, 20])), 0.05).note


@pytest.mark.sweep
@pytest.mark.parametrize("sizes", [[12, 12, 12, 12], [10, 30]])
def test_rare_outliers_raise_no_false_alarms(sizes):
    rng, labels, alarms = np.random.default_rng(0), np.repeat(np.arange(len(sizes)), sizes), []
    for seed in range(600):
        values = designs.gaussian(rng, len(labels))[:, ::3] + 10 * (rng.random((len(labels), 1)) < 0.03)
        curves, options = ex.Curves(values, labels=labels), {"permutations": 99, "seed": seed}
        alarms.append(
            [ex.pointwise_test(curves, **options).p_values.min(), ex.mean_test(curves, **options).p_value]
        )
    assert (np.array(alarms) <= 0.05).mean(axis=0).max() <= 0.07
