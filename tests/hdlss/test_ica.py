import numpy as np
import pytest
from scipy import stats
from sklearn.decomposition import FastICA
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.naive_bayes import GaussianNB

import explorer as ex
from explorer.app.lessons import lesson_file, read_lesson
from explorer.pages.ica.model import IcaModel
from explorer.stats.hdlss.sphering import sphered
from tests.invariance import disguised

OUTLINES = ex.load_curves("cortical_outline")


def mixture(n=2000):
    rng = np.random.default_rng(0)
    sources = np.c_[rng.uniform(-1, 1, n), rng.laplace(size=n), rng.exponential(size=n)]
    return sources, sources @ rng.standard_normal((3, 6)) + 5


@pytest.mark.parametrize(("contrast", "fun"), [("kurtosis", "cube"), ("tanh", "logcosh"), ("gauss", "exp")])
@pytest.mark.parametrize(("search", "algorithm"), [("sequential", "deflation"), ("simultaneous", "parallel")])
def test_against_scikit_learn_and_the_true_sources(contrast, fun, search, algorithm):
    sources, X = mixture()
    result = ex.ica(X, contrast=contrast, search=search, start="pca")
    assert result.converged.all()
    peer = FastICA(algorithm=algorithm, fun=fun, whiten=False, w_init=np.eye(3), tol=1e-12).fit(
        result.sphered.z
    )
    np.testing.assert_allclose(np.abs(result.rotation @ peer.components_.T), np.eye(3), atol=1e-3)
    assert np.abs(np.corrcoef(sources.T, result.scores.T)[:3, 3:]).max(axis=1).min() > 0.99
    assert (result.agreement == 1).all()


def test_scores_directions_and_components_fit_together():
    _, X = mixture(300)
    result = ex.ica(X, sort=True)
    np.testing.assert_allclose(np.cov(result.scores.T, ddof=0), np.eye(3), atol=1e-9)
    np.testing.assert_allclose(X.mean(axis=0) + result.scores @ result.components, X, atol=1e-9)
    np.testing.assert_allclose(stats.zscore(X @ result.directions.T), result.scores, atol=1e-9)
    np.testing.assert_allclose(result.kurtosis, np.sort(stats.kurtosis(result.scores)))


@pytest.mark.parametrize("example", [ex.slanted_clouds, ex.split_x])
@pytest.mark.parametrize("seed", range(4))
def test_ica_separates_what_pca_does_not(example, seed):
    result = ex.ica(example(seed=seed), contrast="kurtosis")
    assert result.errors.each.min() < 0.04 < 0.1 < result.pca_errors.each.min()
    np.testing.assert_allclose(result.kurtosis_along(result.angles), result.kurtosis)


def test_an_outlier_is_named():
    values = np.random.default_rng(1).uniform(size=(80, 5))
    values[17] += 4
    result = ex.ica(ex.Curves(values, ids=[f"c{row}" for row in range(80)]), contrast="kurtosis")
    assert [name for name in result.outliers if name] == ["c17"]
    assert ex.ica(np.tile(values, (3, 1)), contrast="kurtosis").outlier_rows.max() % 80 == 17
    values[17] -= 4
    assert not any(ex.ica(values, contrast="kurtosis").outliers)


def test_the_remedies_tame_the_outliers_of_the_outlines():
    def worst(**options):
        return ex.ica(OUTLINES, contrast="kurtosis", **options).kurtosis.max()

    assert max(worst(n_components=4), worst(sphere=True)) < worst() / 2
    on_sphere = sphered(ex.as_cases(mixture(50)[1]), 3, on_sphere=True).z
    # Sphering is linear, so the points still satisfy one quadratic equation.
    terms = np.c_[
        np.ones(50), on_sphere, *(on_sphere[:, i] * on_sphere[:, j] for i in range(3) for j in range(i + 1))
    ]
    assert np.linalg.matrix_rank(terms, 1e-6) == 9


def test_the_lessons_plain_search_is_caught_in_a_cycle_and_not_merely_slow(monkeypatch):
    scene = next(scene for scene in read_lesson(lesson_file(IcaModel)) if "stabilise" in scene.settings)
    monkeypatch.setattr("explorer.stats.hdlss.pursuit.MOST_ITERATIONS", 20_000)
    fit = IcaModel(**scene.settings).components.result
    assert not fit.converged.any()
    assert len(fit.steps[0]) == 19_999
    np.testing.assert_allclose(fit.steps[0][400:], 0.307, atol=1e-3)

    z, start = fit.sphered.z, fit.rotation[0]
    w = start
    for _ in range(2):
        w = z.T @ (z @ w) ** 3 / len(z) - 3 * w
        w /= np.linalg.norm(w)
    assert abs(w @ start) == pytest.approx(1, abs=1e-9)


def test_what_has_not_converged_is_no_answer():
    cycling = ex.ica(OUTLINES, n_components=8, contrast="kurtosis", stabilise=False)
    assert not cycling.converged.any()
    assert not any(cycling.outliers)
    with pytest.raises(ex.InputError, match="No direction converged"):
        _ = cycling.errors
    assert ex.ica(OUTLINES, contrast="kurtosis", search="simultaneous").converged.all()
    # The second direction is only what the first leaves over.
    assert not ex.ica(ex.split_x(), contrast="kurtosis", stabilise=False).converged.any()


def test_restarts_do_not_change_the_answer():
    alone, checked = (ex.ica(OUTLINES, n_components=5, restarts=restarts) for restarts in (0, 6))
    np.testing.assert_allclose(alone.scores, checked.scores, atol=1e-6)


def test_least_kurtosis_is_the_minimum_over_all_angles():
    result = ex.minimise_kurtosis(ex.split_x(), trim=False)
    assert result.kurtosis[0] == pytest.approx(result.kurtosis_along(np.arange(0, 180, 0.02)).min(), abs=1e-5)


@pytest.mark.sweep
def test_least_kurtosis_finds_planted_humps_among_outliers_more_often_than_fastica():
    direct, fast = [], []
    for seed in range(40):
        planted = ex.planted_humps(n=200, d=10, seed=seed)
        direct.append(planted.recovery(ex.minimise_kurtosis(planted.cases.values).scores)[0] > 0.9)
        fast.append(planted.recovery(ex.ica(planted.cases.values, restarts=0).scores).max() > 0.9)
    assert np.mean(direct) >= 0.9
    assert np.mean(fast) < 0.7


def test_clean_cases_are_kept_and_a_cluster_of_outliers_is_not():
    values = ex.planted_humps(outliers=0).cases.values.copy()
    assert ex.minimise_kurtosis(values, starts=2).set_aside.sum() <= 1
    values[:15] += 4
    assert ex.minimise_kurtosis(values, starts=2).set_aside[:15].all()


def test_errors_are_those_of_naive_bayes():
    result = ex.ica(ex.table_cases(ex.load_table("iris"), label="species"))
    folds, labels = PredefinedSplit(result.cases.folds(0)), result.cases.labels

    def error(columns):
        return np.mean(cross_val_predict(GaussianNB(), result.scores[:, columns], labels, cv=folds) != labels)

    np.testing.assert_allclose(result.errors.each, [error([column]) for column in range(4)])
    assert result.errors.of_best(4) == pytest.approx(error(slice(None)))


def test_choosing_the_best_within_folds_does_not_flatter_noise():
    rng = np.random.default_rng(0)
    found = [ex.ica(rng.normal(size=(60, 12)), np.arange(60) % 2, restarts=0).errors for _ in range(12)]
    assert (
        np.mean([errors.of_best(1) for errors in found]) > 0.45 > np.mean([np.nanmin(e.each) for e in found])
    )


@pytest.mark.parametrize("method", [ex.ica, ex.minimise_kurtosis])
def test_units_origins_and_order_change_nothing(method):
    curves = ex.load_curves("growth")
    changed, order = disguised(curves, 2)
    first, second = (method(each, n_components=4) for each in (curves, changed))
    np.testing.assert_allclose(second.scores, first.scores[order], atol=1e-2)


@pytest.mark.parametrize("method", [ex.ica, ex.minimise_kurtosis])
def test_degenerate_samples(method):
    _, X = mixture(100)
    padded = method(np.c_[np.tile(X, (2, 1)), np.full(200, 0.1)])
    np.testing.assert_allclose(np.sort(padded.kurtosis), np.sort(method(X).kurtosis), atol=0.3)
    assert np.abs(padded.directions[:, -1]).max() < 1e-9
    assert method(X[:, 0]).converged.tolist() == [True]
    with pytest.raises(ex.InputError, match="span only 3 dimensions"):
        method(X, n_components=4)
    with pytest.raises(ex.InputError, match="identical"):
        method(np.ones((9, 3)))
    with pytest.raises(ex.InputError, match="at least 4 cases"):
        method(X[:3])


def test_the_noise_reference_matches_a_search_of_noise_and_not_one_of_humps():
    for n, k in (60, 20), (200, 10):
        found = [
            ex.minimise_kurtosis(np.random.default_rng(seed).normal(size=(n, k)), starts=25, trim=False)
            for seed in range(1, 4)
        ]
        assert np.mean([one.kurtosis[0] for one in found]) == pytest.approx(found[0].noise_kurtosis, abs=0.1)
    humps = ex.minimise_kurtosis(ex.planted_humps().cases)
    assert humps.kurtosis[0] < humps.noise_kurtosis - 0.4
