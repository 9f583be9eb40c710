"""ANOVA models and surfaces, when rows come several to a subject."""

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import block_diag
from scipy.special import expit

import explorer as ex
from explorer.app.export.script import script
from explorer.stats.design import Design
from explorer.stats.regularisation.observations import make_loss
from explorer.stats.regularisation.subject_folds import SubjectFolds, SubjectScorer
from tests.regularisation.longitudinal import TERMS, performance, study
from tests.sessions import assert_presentable, open_session


@pytest.mark.parametrize("loss", ["squared", "bernoulli"])
def test_the_score_is_that_of_refitting_and_its_gradient_is_exact(loss, rng):
    from sklearn.linear_model import LogisticRegression, Ridge

    x, subject, ridge = rng.normal(size=(60, 4)), np.arange(60) // 5, np.array([1, 2, 3, 4.0])
    y = 1.0 * (x[:, 0] + rng.normal(size=60) > 0)
    scorer = SubjectScorer(x, y, make_loss(loss, y), SubjectFolds.of(Design.of(60, subject), x))
    scaled, f = x / np.sqrt(2 * ridge), np.empty(60)
    for own in subject == np.arange(12)[:, None]:
        peer = Ridge(0.5) if loss == "squared" else LogisticRegression(tol=1e-10)
        peer.set_params(fit_intercept=False).fit(scaled[~own], y[~own])
        f[own] = scaled[own] @ peer.coef_.ravel()
    found = scorer(ridge)
    assert found.score == pytest.approx(scorer.loss.terms(y, f)[0].mean(), rel=1e-5)
    nudges = np.exp(1e-3 * np.eye(4))
    slopes = [(scorer(ridge * nudge).score - scorer(ridge / nudge).score) / 2e-3 for nudge in nudges]
    np.testing.assert_allclose(found.gradient, slopes, rtol=1e-3, atol=1e-7)


def test_a_linear_model_is_generalised_least_squares():
    table = study(0)
    fit = ex.ss_anova(table, "y", ["age", "time"], linear=["age", "time"])
    rho, x = fit.folds.correlation, np.c_[np.ones(len(table)), table.age, table.time]
    covariance = block_diag(*[rho + (1 - rho) * np.eye(size) for size in np.bincount(table.patient)])
    weighted = np.linalg.solve(covariance, x)
    coef = np.linalg.solve(weighted.T @ x, weighted.T @ table.y)
    assert 0.5 < rho < 0.9
    assert list(fit.slopes.values()) == pytest.approx(coef[1:])
    np.testing.assert_allclose(fit.fitted, x @ coef)
    np.testing.assert_allclose(fit.sd, fit.predict_sd(table))


@pytest.mark.parametrize("slopes", [0, 1])
@pytest.mark.sweep
def test_subjects_levels_and_slopes_are_not_taken_for_effects(slopes):
    age_covered, time_covered, age_df, age_found, joint_found, time_found = performance(40, slopes=slopes)
    assert min(age_covered, time_covered) >= 0.9
    assert age_df < 3
    assert max(age_found, joint_found) <= 0.07
    assert time_found == 1


def test_a_real_interaction_is_found():
    assert performance(5, joint=1)[4] == 1


def test_bernoulli_bands_cover_the_populations_risk():
    covered, levels = [], np.random.default_rng(0).normal(0, 3, 2000)
    for seed in range(10):
        table = study(seed, 40, binary=True)
        low, high = ex.ss_anova(table, "y", ["age", "time"]).band(table)
        risk = expit(np.sin(3 * table.time.to_numpy())[:, None] + levels).mean(axis=1)
        covered.append(np.mean((low < risk) & (risk < high)))
    assert np.mean(covered) >= 0.88


def test_who_the_subjects_are():
    table = study(1, 12)
    table.loc[3, "y"] = np.nan
    text = table.assign(patient=table.patient.map("P{}".format))
    fit = ex.ss_anova(table, "y", TERMS)
    assert (fit.design.n_subjects, fit.design.n) == (12, len(table) - 1)
    for other in (
        ex.ss_anova(table.drop(columns="patient"), "y", TERMS, subjects=table.patient),
        ex.ss_anova(text.sample(frac=1, random_state=0), "y", TERMS, subjects="patient"),
    ):
        np.testing.assert_allclose(other.predict(table), fit.fitted, atol=0.02)
    assert ex.ss_anova(table, "y", TERMS, subjects=False).design.independent
    assert ex.ss_anova(text, "y", ["time", "patient"]).design.independent
    with pytest.raises(ex.InputError, match="at least 3"):
        ex.ss_anova(table, "y", TERMS, subjects=table.patient % 2)


@pytest.mark.parametrize(("view", "binary"), [("terms", False), ("whole", False), ("terms", True)])
def test_the_anova_page(view, binary):
    table = study(2, binary=binary)
    session = open_session("anova", (table), view=view)
    assert_presentable(frame := session.frame())
    assert session.model.variables == ["age", "time"]
    assert "30 subjects, 3 to 9 rows each" in frame.answer
    assert "Little is added by the main effect of age" in frame.answer
    assert_presentable(session.frame([{"factor": "0.01"}]))
    exec(script(session.model), variables := {"data": table})
    assert variables["results"]["score"] == pytest.approx(session.model.fit.score)
    assert "independent rows" in session.frame([{"subjects": "(none)"}]).answer
    assert session.model.fit.design.independent


@pytest.fixture
def stations(rng):
    station = np.repeat(np.arange(40), 5)
    (east, north), level = rng.random((2, 40))[:, station], rng.normal(size=40)[station]
    rain = east + level + rng.normal(0, 0.05, 200)
    return pd.DataFrame({"station": station, "a": east, "b": north, "rain": rain})


def test_a_surface_is_fitted_to_the_subjects_means(stations):
    means = stations.groupby("station").mean()
    for fit in (
        lambda table, **options: ex.thin_plate(table[["a", "b"]], table.rain, **options),
        lambda table, **options: ex.sphere_spline(60 * table.a, 90 * table.b, table.rain, **options),
    ):
        averaged = fit(stations, subjects=stations.station)
        np.testing.assert_allclose(averaged.fitted, fit(means).fitted, atol=1e-6)
        assert averaged.df < 15 < 35 < fit(stations).df
        with pytest.raises(ex.InputError, match="use ss_anova"):
            fit(stations, subjects=stations.station // 2)


def test_the_surfaces_page(stations):
    session = open_session("surfaces", (stations))
    assert_presentable(frame := session.frame())
    assert (session.model.east, session.model.north, session.model.response) == ("a", "b", "rain")
    assert "40 subjects, 5 rows each" in frame.answer
    assert session.model.fit.n == 40
    assert "200 independent rows" in session.frame([{"subjects": "(none)"}]).answer
