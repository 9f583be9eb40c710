"""The group tests on repeated, paired, unbalanced and sparse studies."""

from itertools import product
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import explorer as ex
from explorer.app.catalogue import find_page
from tests.calibration import designs

CASES = Path(__file__).parents[1] / "cases"


def within_subjects(n, k, seed=0, effect=0.0):
    rng, subject, condition = (
        np.random.default_rng(seed),
        np.repeat(np.arange(n), k),
        np.tile(np.arange(k), n),
    )
    values = (
        10 * designs.gaussian(rng, n)[subject]
        + designs.gaussian(rng, n * k)
        + effect * (condition == 1)[:, None]
    )
    return ex.Curves(values, designs.GRID, condition, subjects=subject)


def test_two_conditions_are_the_sign_flip_max_t_test():
    curves = within_subjects(9, 2, effect=1.2)
    differences = curves.values[1::2] - curves.values[::2]
    flipped = np.array(list(product([1, -1], repeat=9)))[:, :, None] * differences
    squares = stats.ttest_1samp(flipped, 0, axis=1).statistic ** 2
    test = ex.pointwise_test(curves, permutations=40_000)
    np.testing.assert_allclose(test.statistic, squares[0], rtol=1e-7)
    np.testing.assert_allclose(test.unadjusted, stats.ttest_1samp(differences, 0).pvalue, rtol=1e-7)
    assert test.p_values.min() == pytest.approx(
        (squares.max(axis=1) >= squares[0].max() - 1e-9).mean(), abs=0.004
    )


def test_three_conditions_have_greenhouse_and_geissers_f():
    curves = within_subjects(8, 3, effect=1)
    test, table = ex.pointwise_test(curves, permutations=19), curves.values[:, 4].reshape(8, 3)
    contrasts = table @ np.array([[1, -1, 0] / np.sqrt(2), [1, 1, -2] / np.sqrt(6)]).T
    covariance = np.cov(contrasts.T)
    f = 8 * (contrasts.mean(axis=0) ** 2).sum() / covariance.trace()
    freedom = covariance.trace() ** 2 / (covariance**2).sum()
    assert test.statistic[4] == pytest.approx(f)
    assert test.unadjusted[4] == pytest.approx(stats.f.sf(f, freedom, 7 * freedom), rel=0.1)


def test_a_plain_paired_effect_is_found_only_by_pairing():
    curves = ex.read_curves(CASES / "before_after.csv")
    assert max(ex.pointwise_test(curves).p_values.min(), ex.mean_test(curves).p_value) < 0.01
    assert ex.pointwise_test(curves.with_subjects(None)).p_values.min() > 0.5


def test_two_who_missed_a_condition_do_not_drown_the_pairs():
    curves = within_subjects(15, 2, effect=2).select(np.delete(np.arange(30), [0, 3]))
    test, pairs_alone = (
        ex.pointwise_test(own, permutations=999) for own in (curves, curves.select(slice(2, None)))
    )
    assert test.p_values.min() < 0.05
    assert np.median(test.statistic / pairs_alone.statistic) > 0.8


def test_copies_of_a_curve_are_no_new_evidence():
    curves = ex.with_bump(ex.simulate(ex.kernels.Brownian(), n=16, m=12), effect=1.5)
    copied = curves.select(np.repeat(np.arange(16), np.arange(16) % 4 + 1))
    np.testing.assert_allclose(ex.pointwise_test(copied).p_values, ex.pointwise_test(curves).p_values)
    assert ex.mean_test(copied).p_value == ex.mean_test(curves).p_value
    np.testing.assert_allclose(ex.summarise(copied).margins(), ex.summarise(curves).margins(), atol=1e-12)
    tripled = ex.common_pca(curves.select(np.repeat(np.arange(16), 3)), n_components=2)
    single = ex.common_pca(curves, n_components=2)
    for read in (
        lambda fit: fit.ladder.p_values,
        lambda fit: fit.bands(),
        lambda fit: fit.eigenvalue_intervals(),
    ):
        np.testing.assert_allclose(read(tripled), read(single), atol=1e-7)


def test_sham_arms_of_real_walkers_seldom_differ():
    walking, rng, alarms = ex.load_curves("walking_force").thinned(21), np.random.default_rng(0), []
    for _ in range(150):
        arms = (rng.permutation(10) % 2)[walking.design.subject]
        curves = ex.Curves(walking.values, walking.grid, arms, subjects=walking.subjects)
        alarms.append(
            [
                ex.pointwise_test(curves, permutations=99).p_values.min(),
                ex.mean_test(curves, permutations=99).p_value,
            ]
        )
    assert (np.array(alarms) <= 0.05).mean(axis=0).max() <= 0.07


@pytest.mark.parametrize("skewed", [False, True])
def test_a_small_group_of_twice_the_spread_among_three(skewed):
    rng, labels, alarms = np.random.default_rng(0), np.repeat([0, 1, 2], [8, 15, 40]), 0
    for seed in range(500):
        noise = designs.gaussian(rng, 63)[:, ::3]
        values = (np.exp(noise) - np.exp(0.5) if skewed else noise) * (1 + (labels == 0))[:, None]
        alarms += (
            ex.pointwise_test(ex.Curves(values, labels=labels), permutations=99, seed=seed).p_values.min()
            <= 0.05
        )
    assert alarms / 500 <= 0.07


@pytest.mark.sweep
def test_a_difference_in_sparse_visits_has_its_size_and_its_place():
    rng, grid = np.random.default_rng(0), ex.load_curves("cd4").grid
    truth, estimates, covered, marked = 200 * np.clip(grid / 12, 0, 1), [], [], []
    for _ in range(8):
        study = designs.cd4_like(rng, n=366, difference=truth)
        summary = ex.summarise(study.curves)
        estimates.append((summary.means[1] - summary.means[0])[grid >= 12].mean())
        covered.append(np.abs(summary.means - [study.mean, study.mean + truth]) <= summary.margins())
        marked.append(ex.pointwise_test(study.curves, permutations=199).p_values <= 0.05)
    assert np.mean(estimates) == pytest.approx(200, rel=0.15)
    assert np.mean(covered) >= 0.9
    assert not np.array(marked)[:, grid <= 0].any()
    assert np.array(marked)[:, grid >= 12].mean() > 0.3


def test_an_early_difference_is_not_carried_into_the_time_after_dropouts():
    rng, labels = np.random.default_rng(0), np.arange(400) % 2
    values = designs.gaussian(rng, 400) + 2 * labels[:, None] * (designs.GRID < 0.7)
    values[np.ix_(np.arange(400) % 10 < 6, designs.GRID >= 0.7)] = np.nan
    curves = ex.Curves(values, designs.GRID, labels)
    np.testing.assert_array_equal(
        ex.pointwise_test(curves, permutations=199).p_values <= 0.05, designs.GRID < 0.7
    )
    np.testing.assert_allclose(ex.summarise(curves).means[1], np.nanmean(values[1::2], axis=0))


def test_groups_that_share_no_subjects_with_paired_ones_are_refused():
    labels, subjects = np.repeat(["before", "after", "control"], 5), np.r_[0:5, 0:5, 5:10]
    curves = ex.Curves(designs.gaussian(np.random.default_rng(0), 15), labels=labels, subjects=subjects)
    with pytest.raises(ex.InputError, match="'after' and 'control' do not"):
        ex.pointwise_test(curves)


def answer(page, curves, **settings):
    model = find_page(page)(data=curves)
    assert model.apply(settings) == []
    model.results()
    return str(model.answer())


def test_the_page_says_when_there_are_too_few_pairs_to_find_anything():
    assert "no p-value can be below 0.13" in answer("groups", within_subjects(4, 2, effect=50))


@pytest.mark.parametrize("page", ["groups", "common-pca"])
def test_the_page_names_the_groups_that_it_leaves_out(page):
    curves = ex.Curves(designs.gaussian(np.random.default_rng(0), 33 * 5), labels=np.arange(33 * 5) % 33)
    assert "Left out: 3 of 33 groups (30, 31, 32); at most 30" in answer(page, curves)


def test_the_page_gives_t_its_digits_and_p_its_floor():
    grid, labels = np.linspace(2019, 2020, 30), np.arange(40) % 2
    values = designs.gaussian(np.random.default_rng(0), 40) + 9 * labels[:, None] * (abs(grid - 2019.5) < 0.1)
    text = answer("groups", ex.Curves(values, grid, labels))
    assert "from t = 2019.414 to 2019.586" in text
    assert "p ≤ 0.001" in text
