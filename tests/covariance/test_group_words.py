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


def dropping_out(groups):
    """Visits of groups that differ throughout. The first group is hardly seen after t = 20."""
    random, labels = np.random.default_rng(0), np.repeat(list("abc")[:groups], 60)
    values = random.normal(size=(len(labels), 1)) + random.normal(0, 0.2, (len(labels), 40))
    values += 3 * (labels == "b")[:, None]
    values[random.random(values.shape) > 0.15] = np.nan
    values[2:60, 20:] = np.nan
    values[:, 0] = random.normal(size=len(labels))
    return ex.Curves(values, np.arange(40), labels)


def test_where_a_group_was_hardly_seen_nothing_is_said_to_be_tested():
    test = ex.pointwise_test(dropping_out(2), permutations=199)
    assert test.tested[:12].all()
    assert not test.tested[20:].any()
    assert "Too few subjects of a were measured from t = " in test.conclusion()
    assert "to 39, so nothing could be tested there" in test.conclusion()
    assert f"at {test.tested.sum()} of 40 points" in test.method_description()
    table = test.to_frame("p-values")
    np.testing.assert_array_equal(table["unadjusted p-value"].notna(), test.tested)
    for line in p_value_figure(test, 0.05).layers[:3]:
        np.testing.assert_array_equal(np.isfinite(line.y), test.tested)


def test_the_other_groups_are_still_compared_where_one_is_lacking():
    test = ex.pointwise_test(dropping_out(3), permutations=199)
    assert (test.p_values[25:] <= 0.05).all()
    assert "so the test lacks a group there" in test.conclusion()
