"""`effects` against closed forms, dense algebra, spm1d and nlme."""

import numpy as np
import pytest
from scipy import stats

import explorer as ex
from explorer.stats.effects import bootstrap
from explorer.stats.effects.model import linear_model
from explorer.stats.effects.words import band_description
from tests.calibration import designs
from tests.effects import coverage
from tests.invariance import several_seeds

WALKING = ex.load_curves("walking_force")


def fitted(study, seed=0, **options):
    curves, terms, _ = study(np.random.default_rng(seed))
    return ex.effects(curves, terms, draws=199, **options)


def marked(regions):
    return {point for start, stop in np.array(regions, int) for point in range(start, stop + 1)}


def test_two_groups_give_welchs_t():
    fit = fitted(coverage.groups([7, 19], [3, 1]))
    first, second = (fit.curves.of_classes(label).values for label in (0, 1))
    np.testing.assert_allclose(fit.estimates["label"], second.mean(axis=0) - first.mean(axis=0))
    welch = stats.ttest_ind(second, first, equal_var=False).statistic
    np.testing.assert_allclose(fit.estimates["label"] / fit.standard_errors["label"], welch)


def test_pairs_give_students_t_on_the_means_of_their_trials():
    pair = WALKING.of_classes("fast", "slow").select(slice(3, None))  # so that the numbers of trials differ
    fast, slow = (
        [
            pair.values[(pair.subjects == one) & (pair.labels == speed)].mean(axis=0)
            for one in set(pair.subjects)
        ]
        for speed in pair.classes
    )
    estimate = linear_model(pair).estimates["speed"]
    np.testing.assert_allclose(estimate.statistic, stats.ttest_rel(slow, fast).statistic)
    np.testing.assert_allclose(estimate.freedom, 9)


def test_an_interaction_is_a_difference_of_differences_and_a_main_effect_their_plain_mean():
    rng = np.random.default_rng(0)
    a, b = np.divmod(np.repeat(np.arange(4), [3, 9, 5, 4]), 2)
    curves = ex.Curves(rng.normal(size=(21, 6)), info={"a": a == 1, "b": b == 1})
    (m00, m01), (m10, m11) = (
        [curves.values[(a == i) & (b == j)].mean(axis=0) for j in (0, 1)] for i in (0, 1)
    )
    fit = ex.effects(curves, "a:b", draws=199)
    np.testing.assert_allclose(fit.estimates["a:b"], (m11 - m10) - (m01 - m00))
    np.testing.assert_allclose(fit.estimates["a"], (m10 + m11 - m00 - m01) / 2)
    np.testing.assert_allclose([*fit.fitted_means("a:b").values()], [m00, m01, m10, m11])


def test_errors_and_degrees_of_freedom_match_the_dense_formulas():
    fit = fitted(coverage.visits)
    curves, share = fit.curves, fit.model.correlation
    same = curves.subjects[:, None] == curves.subjects

    def inverse_root(matrix):
        values, vectors = np.linalg.eigh(matrix)
        return vectors / np.sqrt(values) @ vectors.T

    whiten = inverse_root(share * same + (1 - share) * np.eye(curves.n))
    x, y = whiten @ np.c_[np.ones(curves.n), curves.info["score"]], whiten @ curves.values
    slope, annihilator = np.linalg.pinv(x)[1], np.eye(curves.n) - x @ np.linalg.pinv(x)
    scores = np.unique(same, axis=0) * (inverse_root(annihilator * same) @ slope) @ annihilator
    np.testing.assert_allclose(fit.estimates["score"], slope @ y)
    np.testing.assert_allclose(fit.standard_errors["score"], np.linalg.norm(scores @ y, axis=0))
    roots = np.linalg.eigvalsh(scores @ scores.T)
    assert fit.model.least_freedom("score") == pytest.approx(roots.sum() ** 2 / (roots**2).sum())


@pytest.mark.parametrize("study", [coverage.mixed, coverage.visits, coverage.covariate(20)])
def test_a_draw_of_the_bootstrap_equals_fitting_its_errors_afresh(study):
    model = fitted(study).model
    [fit], rng = model.fits, np.random.default_rng(1)
    errors, signs = bootstrap._unit_errors(fit), rng.choice([-1.0, 1.0], (1, model.design.n_subjects))
    drawn = signs[0, fit.subject, None] * errors
    residuals = drawn - fit.basis @ (fit.basis.T @ drawn)
    for contrast in model.contrasts.values():
        sandwich = fit.sandwich(contrast.weights)
        vectors, roles = bootstrap._vectors(sandwich)
        quick = bootstrap._squared_t(
            bootstrap._flipped(fit, errors, vectors, sandwich.corrected, signs), roles
        )
        variance = (fit.by_subject(sandwich.corrected[:, None] * residuals) ** 2).sum(axis=0)
        np.testing.assert_allclose(quick[0], (sandwich.weights @ drawn) ** 2 / variance, rtol=1e-3, atol=1e-5)


# spm1d 0.4.55 on each subject's mean curves: nonparam.ttest_paired(a, b).inference(0.05, two_tailed=True, iterations=-1)
@pytest.mark.parametrize(
    ("speeds", "critical", "regions"),
    [
        (("normal", "fast"), 4.196, [(1, 31), (41, 66), (94, 94), (96, 96)]),
        (("slow", "fast"), 3.960, [(1, 30), (37, 65), (77, 84), (94, 99)]),
        (("slow", "normal"), 4.247, [(1, 27), (36, 61), (76, 86)]),
    ],
)
def test_pairs_of_speeds_agree_with_spm1d(speeds, critical, regions):
    pair = WALKING.of_classes(*speeds)
    fit = ex.effects(pair)
    assert set(np.flatnonzero(abs(fit.model.estimates["speed"].statistic) > critical)) == marked(regions)
    assert marked(fit.regions("speed")) <= marked(regions) == marked(ex.pointwise_test(pair).regions())
    assert len(marked(fit.regions("speed"))) >= 0.94 * len(marked(regions))


@pytest.mark.sweep
def test_covariates_of_repeated_scans_agree_with_nlme():
    # coef(gls(y ~ pasat + sex + visit, correlation = corCompSymm(0.81862714, ~ 1 | subject, fixed = TRUE)))
    by_nlme = {
        "pasat": [0.000943972544, 0.0006825333163],
        "sex": [0.028020584290, 0.0053698448291],
        "visit": [0.011671001172, 0.0047769820943],
    }
    scans = ex.load_curves("dti_visits")
    fit = ex.effects(scans.select(~scans.filled.any(axis=1)), list(by_nlme), draws=199)
    for name, at_15_and_42 in by_nlme.items():
        np.testing.assert_allclose(fit.estimates[name][[14, 41]], at_15_and_42, rtol=1e-6)
    assert "share one slope on pasat" in fit.conclusion()
    assert set(fit.to_frame("Curves left out")["has no value for"]) == {"pasat"}
    assert len(fit.left_out) == 42


def test_a_split_tells_opposite_slopes_apart():
    rng, subject = np.random.default_rng(0), np.repeat(np.arange(30), 3)
    usual, change = rng.normal(size=30)[subject], np.tile([-1, 0, 1], 30)
    values = (2 * usual - change)[:, None] + 0.1 * rng.normal(size=(90, 5))
    curves = ex.Curves(values, subjects=subject, info={"dose": usual + change, "usual": usual})
    fit = ex.effects(curves, "dose", split="dose", draws=199)
    np.testing.assert_allclose(fit.estimates["dose between subjects"], 2, atol=0.05)
    np.testing.assert_allclose(fit.estimates["dose within subjects"], -1, atol=0.05)
    assert fit.to_frame("Terms")["compared"].tolist() == ["between subjects", "within subjects"]
    with pytest.raises(ex.InputError, match="usual is not one"):
        ex.effects(curves, "usual", split="usual")


@pytest.mark.parametrize("level", [0.8, 0.95, 0.99])
def test_a_band_leaves_out_zero_just_where_the_p_value_is_small(level):
    fit = ex.effects(WALKING, draws=999)
    for name in fit.comparisons["speed"]:
        low, high = fit.band(name, level)
        np.testing.assert_array_equal((low > 0) | (high < 0), fit.p_values[name] <= round(1 - level, 9))
    each = [fit.p_values[name] for name in fit.comparisons["speed"]]
    np.testing.assert_array_equal(fit.p_values["speed"], np.min(each, axis=0))


@several_seeds
def test_units_origins_and_the_order_of_rows_change_nothing(seed):
    fit, rng = fitted(coverage.visits, seed), np.random.default_rng(seed)
    curves, order = fit.curves, rng.permutation(fit.curves.n)
    scale, unit = 10 ** rng.uniform(-5, 6, 2)
    other = ex.Curves(
        scale * (curves.values[order] + 40),
        7 * curves.grid - 3,
        subjects=curves.subjects[order],
        info={"score": unit * (curves.info["score"][order] + 1000)},
    )
    again = ex.effects(other, "score", draws=199)
    np.testing.assert_allclose(np.array(again.band("score")) * unit / scale, fit.band("score"), atol=1e-4)
    np.testing.assert_allclose(again.p_values["score"], fit.p_values["score"], atol=1e-6)


def test_copies_of_a_subjects_curves_are_no_evidence():
    fit = fitted(coverage.groups([8, 8]))
    rows = np.repeat(np.arange(16), 5)
    copied = ex.Curves(fit.curves.values[rows], fit.curves.grid, fit.curves.labels[rows], subjects=rows)
    np.testing.assert_allclose(
        ex.effects(copied, draws=199).standard_errors["label"], fit.standard_errors["label"]
    )


def test_filled_values_are_no_evidence():
    fit = fitted(coverage.gaps)
    seen = np.where(fit.curves.completed, np.nan, fit.curves.values)
    welch = stats.ttest_ind(seen[1::2], seen[::2], equal_var=False, nan_policy="omit").statistic
    np.testing.assert_allclose(fit.model.estimates["label"].statistic, welch)


@pytest.mark.sweep
def test_sparse_visits_are_pooled_and_more_widely_where_they_are_few():
    curves = designs.cd4_like(np.random.default_rng(0), difference=400, uneven=True).curves
    fit = ex.effects(curves, draws=199)
    assert fit.estimates["label"].mean() == pytest.approx(400, abs=80)
    assert fit.marked("label", 0.95).mean() > 0.5
    assert "an average over 7 points" in fit.conclusion()
    assert "windows of their own" in band_description(fit)
    few = ex.effects(curves.select(slice(14)), draws=199)
    assert "where few curves were seen" in few.conclusion()
    assert np.isfinite(few.band("label")).all()


def test_a_point_where_all_curves_agree_shows_no_effect():
    values = np.c_[np.full(12, 0.1), np.random.default_rng(0).normal(size=(12, 4))]
    fit = ex.effects(ex.Curves(values, labels=np.arange(12) % 2), draws=199)
    assert (fit.p_values["label"][0], *np.array(fit.band("label"))[:, 0]) == (1, 0, 0)


@pytest.mark.parametrize("names", [("10", "9", "100"), (10, 9, 100), ("b", "B", "a"), (0.5, -1.0, 2.0)])
def test_the_tests_sizes_and_limits_belong_to_the_groups_that_they_name(names):
    group = np.arange(30) % 3
    values = np.random.default_rng(0).normal(size=(30, 4)) + np.array([20, 0, 5])[group, None]
    [row] = (
        ex.pointwise_test(ex.Curves(values, labels=np.array(names)[group]), permutations=199)
        .to_frame("Where the means differ")
        .to_dict("records")
    )
    higher, lower = row["groups furthest apart"].split(" − ")
    assert (higher.split()[-1], lower.split()[-1]) == (str(names[0]), str(names[1]))
    size, _, low, high = list(row.values())[-4:]
    assert 17 < low < size < high < 23


@pytest.mark.parametrize(
    ("terms", "options", "cause"),
    [
        ("height", {}, "height"),
        (None, {}, "no term to fit"),
        (3, {}, "list of names"),
        ("age:age", {}, "different columns"),
        (["age", "months"], {}, "months cannot be told from that of age"),
        ("site", {}, "Only one curve has 'c' for site"),
        ("same", {}, "can have no effect"),
        ("age", {"factors": ["months"]}, "not among the terms"),
        ("age", {"draws": 10}, "draws"),
    ],
)
def test_what_cannot_be_estimated_is_refused_with_the_reason(terms, options, cause):
    age = np.arange(9.0)
    info = {"age": age, "months": 12 * age, "site": list("aaaabbbbc"), "same": np.ones(9)}
    with pytest.raises(ex.InputError, match=cause):
        ex.effects(ex.Curves(np.random.default_rng(0).normal(size=(9, 5)), info=info), terms, **options)


@pytest.mark.parametrize(
    ("name", "level", "cause"),
    [
        ("speed", 0.95, "several comparisons"),
        ("pace", 0.95, "no effect 'pace'"),
        ("speed: slow - fast", 0.05, "confidence"),
        ("speed: slow - fast", 0.999, "too few"),
    ],
)
def test_a_band_that_does_not_exist_is_refused(name, level, cause):
    with pytest.raises(ex.InputError, match=cause):
        ex.effects(WALKING, draws=199).band(name, level)


@pytest.mark.sweep
@pytest.mark.parametrize(
    "study",
    [
        "unbalanced, 8, 15 and 40, the first twice as spread",
        "skewed, 10 and 40",
        "small, 6 pairs",
        "10 subjects in 3 conditions",
        "covariate between and within 30 subjects",
    ],
)
def test_bands_cover_the_whole_curve(study):
    """The range is 95% give or take three standard errors."""
    for share in coverage.coverage(coverage.STUDIES[study], 400).values():
        assert 0.917 <= share <= 0.983
