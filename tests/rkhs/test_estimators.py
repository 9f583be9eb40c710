from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import explorer as ex
from explorer import estimators
from explorer.stats.rkhs.methods import METHODS

GROWTH = ex.load_curves("growth")
X, Y, GRID = GROWTH.values, GROWTH.labels, GROWTH.grid


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize(
    "estimator",
    [
        estimators.AutoClassifier(derivative=0),
        estimators.RKHSLogistic(1),
        estimators.RKVSClassifier(),
        estimators.MahalanobisClassifier(),
        estimators.MahalanobisClassifier(per_class=True),
        estimators.CentroidClassifier(),
        estimators.L2Logistic(0.01),
        estimators.NeighboursClassifier(),
        estimators.KernelClassifier(derivative=0),
        estimators.AutoRegressor(),
        estimators.KernelRegressor(),
        estimators.SmoothSlopeRegressor(),
        estimators.PointRegressor(),
        estimators.PLSRegressor(),
        estimators.PCRegressor(),
        estimators.PointSelector(),
        estimators.FPCA(),
        estimators.OutlierDetector(),
    ],
    ids=repr,
)
@pytest.mark.sweep
def test_scikit_learns_own_checks(estimator, monkeypatch):
    for name, method in METHODS.items():  # two settings make a search, and the checks fit a hundred times
        if name != "kernel":  # its ridges cost nothing
            monkeypatch.setitem(METHODS, name, replace(method, settings=method.settings[:2]))
    results = check_estimator(estimator, on_fail=None)
    assert len(results) > 30
    assert not {
        check["check_name"]: str(check["exception"])[:200] for check in results if check["status"] == "failed"
    }


def test_in_pipelines_and_searches():
    for first in estimators.FPCA(4, grid=GRID), estimators.PointSelector(3, grid=GRID):
        assert cross_val_score(make_pipeline(first, LogisticRegression(max_iter=1000)), X, Y).mean() > 0.88
    search = GridSearchCV(estimators.RKHSLogistic(grid=GRID), {"n_points": [1, 2]}, cv=3).fit(X, Y)
    assert search.best_params_ == {"n_points": 2}
    assert search.predict(X).tolist() == ex.logistic(GROWTH, n_points=2).predict(GROWTH).tolist()


def test_they_agree_with_the_functions():
    pca = estimators.FPCA(grid=GRID)
    np.testing.assert_allclose(pca.fit_transform(X), ex.fpca(GROWTH).scores, atol=1e-9)
    np.testing.assert_allclose(pca.inverse_transform(pca.transform(X)), X)
    sample, fresh = ex.contaminated(3), ex.contaminated(3, seed=1)
    detector = estimators.OutlierDetector(0.01).fit(sample.curves.values)
    np.testing.assert_allclose(
        detector.score_samples(sample.curves.values), ex.outliers(sample.curves).p_values
    )
    assert ((detector.predict(fresh.curves.values) == -1) == fresh.planted).mean() > 0.95


def test_a_regressor_agrees_with_regress():
    petrol = ex.load_curves("gasoline").thinned(30)
    model = estimators.SmoothSlopeRegressor(grid=petrol.grid).fit(petrol.values, petrol.info["octane"])
    fit = ex.regress(petrol, "octane", method="smooth")
    np.testing.assert_allclose(model.predict_interval(petrol.values), fit.predict_interval(petrol))


def test_the_detector_is_calibrated_on_new_curves_after_a_large_noisy_sample():
    old, new = np.random.default_rng(0).standard_normal((2, 700, 200))
    assert 0.025 < (estimators.OutlierDetector(0.05).fit(old).predict(new) == -1).mean() < 0.075
