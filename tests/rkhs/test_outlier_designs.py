"""Outliers among repeated trials and sparse visits, and among new curves."""

from dataclasses import replace
from io import StringIO

import numpy as np
import pandas as pd
import pytest

import explorer as ex
from explorer.app.export.spreadsheet import spreadsheet
from explorer.estimators import OutlierDetector
from explorer.plots.gestures import Picked
from explorer.stats.rkhs.trials import Trials
from explorer.stats.rkhs.visit_reference import marginal_squares
from explorer.stats.visits import visit_model, visits
from tests.invariance import disguised
from tests.rkhs.outlier_samples import T, at_visits, gaussian, repeated, strides
from tests.sessions import assert_presentable, open_session

WAVE = 3 * np.sin(20 * T)


def test_a_curve_is_measured_without_its_subject():
    rng = np.random.default_rng(0)
    subject, values = rng.permutation(np.repeat(np.arange(9), [2, 3, 4] * 3)), rng.standard_normal((27, 4))
    members = rng.random(27) < 0.8

    def scatter(rows):
        return np.cov(values[rows].T) * (rows.sum() - 1) + 0.7 * np.eye(4)

    white = (values - values[members].mean(axis=0)) @ np.linalg.cholesky(np.linalg.inv(scatter(members)))
    expected = []
    for row, own in zip(values, subject, strict=True):
        others = members & (subject != own)
        away = row - values[others].mean(axis=0)
        expected.append(away @ np.linalg.solve(scatter(others), away))
    np.testing.assert_allclose(Trials.of(subject).held_out_squares(white, members), expected)


@pytest.mark.parametrize(
    ("trials", "agreement", "conditions"),
    [
        ([3] * 20, 0, 1),
        ([3] * 20, 0.95, 1),
        ([1, 2, 3, 30] * 6, 0.8, 1),
        ([6] * 12, 0.9, 2),
        ([20] * 4, 0.9, 1),
    ],
)
@pytest.mark.parametrize("within_classes", [True, False])
@pytest.mark.sweep
def test_the_rate_holds_among_repeated_trials(trials, agreement, conditions, within_classes):
    rng = np.random.default_rng(0)
    samples = [repeated(rng, trials, agreement, conditions) for _ in range(25)]
    flagged = [ex.outliers(curves, within_classes=within_classes).flagged for curves in samples]
    assert 0.002 <= np.mean(flagged) <= 0.025


def test_a_wild_subjects_trials_do_not_vouch_for_each_other():
    curves = repeated(np.random.default_rng(0), [6] * 12, 0.9)
    curves = replace(curves, values=curves.values + np.outer(curves.subjects == 0, WAVE))
    assert np.flatnonzero(ex.outliers(curves).flagged).tolist() == list(range(6))
    detector = OutlierDetector(0.01).fit(curves.values, groups=curves.subjects)
    np.testing.assert_allclose(detector.score_samples(curves.values), ex.outliers(curves).p_values)


@pytest.mark.sweep
def test_the_rate_holds_when_subjects_differ_in_a_few_ways_and_trials_by_noise():
    rng = np.random.default_rng(0)
    p_values = np.array([ex.outliers(strides(rng, 12, 6)).p_values for _ in range(300)])
    assert 0.005 <= (p_values < 0.01).mean() <= 0.015
    assert 0.035 <= (p_values < 0.05).mean() <= 0.055


@pytest.mark.parametrize("n", [10, 20, 60])
def test_copies_of_each_curve_are_no_new_evidence(n):
    once = ex.Curves(gaussian(np.random.default_rng(0), n))
    copied = ex.outliers(once.select(np.repeat(np.arange(n), 4)))
    np.testing.assert_allclose(copied.p_values[::4], ex.outliers(once).p_values, atol=1e-3)


def test_a_few_subjects_are_each_judged_by_their_own_trials():
    curves = repeated(np.random.default_rng(0), [15] * 3, 0.99)
    found = ex.outliers(replace(curves, values=curves.values + np.outer(np.arange(45) == 20, WAVE / 8)))
    assert (found.within, found.ranking[0], found.flagged[20]) == ("subjects", 20, True)
    with pytest.raises(ex.InputError, match="come from 6: rank them with mahalanobis"):
        ex.outliers(repeated(np.random.default_rng(0), [2] * 6, 0.5, conditions=2))


def test_the_distance_of_visits_is_that_of_their_marginal_law():
    curves = ex.Curves(*at_visits(np.random.default_rng(0), 40))
    model, expected = visit_model(curves), []
    for values, seen in zip(curves.values, curves.observed, strict=True):
        away = (values - model.mean)[seen]
        covariance = model.covariance[np.ix_(seen, seen)] + model.noise * np.eye(seen.sum())
        expected.append(away @ np.linalg.solve(covariance, away))
    np.testing.assert_allclose(marginal_squares(model, visits(curves)), expected)


@pytest.fixture(scope="module")
def cohort():
    """Subjects 0 and 1 are wild: one lies high, and one zigzags inside the others' range."""
    values, grid = at_visits(np.random.default_rng(0), 300)
    values = values[np.argsort(np.isnan(values).sum(axis=1))]
    values[0] += 1500
    values[1] += 400 * (-1) ** np.cumsum(~np.isnan(values[1]))
    return ex.Curves(values, grid)


def test_sparse_visits(cohort):
    found = ex.outliers(cohort)
    assert found.flagged[:2].all()
    assert found.flagged[2:].mean() <= 0.03
    assert found.mostly_filled.all()
    # Being seen often makes no curve look odd.
    assert abs(np.corrcoef(found.p_values, cohort.observed.sum(axis=1))[0, 1]) < 0.15


def test_filled_values_play_no_part(cohort):
    spoilt = replace(cohort, values=np.where(cohort.filled, 1e6, cohort.values))
    other, order = disguised(cohort, 0)
    np.testing.assert_array_equal(ex.outliers(spoilt).p_values, ex.outliers(cohort).p_values)
    moved = ex.outliers(replace(other, filled=cohort.filled[order]))
    np.testing.assert_allclose(moved.p_values, ex.outliers(cohort).p_values[order], rtol=1e-4)


def test_a_small_sparse_class_has_its_own_mean():
    values, grid = at_visits(np.random.default_rng(0), 70)
    treated = np.arange(70) < 10
    assert ex.outliers(ex.Curves(values + 900 * treated[:, None], grid, treated)).flagged.sum() <= 2


def test_the_plain_distance_refuses_sparse_curves(cohort):
    with pytest.raises(ex.InputError, match="use outliers"):
        ex.mahalanobis(cohort)
    with pytest.raises(ex.InputError, match="without that step"):
        ex.outliers(ex.prepare(cohort, derivative=1))


def test_new_sparse_subjects_are_judged_by_their_visits(cohort):
    values, grid = at_visits(np.random.default_rng(1), 300)
    values[0] += 1500
    flagged = ex.outliers(cohort).unusual(ex.Curves(values, grid))
    assert flagged[0]
    assert flagged[1:].mean() <= 0.03
    with pytest.raises(ex.InputError, match="no value in the range"):
        ex.outliers(cohort).unusual(ex.Curves(values, grid + 100))


def test_new_curves_are_prepared_once_and_their_grid_is_checked():
    rng = np.random.default_rng(0)
    old, values = (gaussian(rng, 100, False) + rng.normal(0, 0.01, (100, 60)) + 50 for _ in range(2))
    values[0] += WAVE / 5
    found, new = ex.outliers(ex.prepare(ex.Curves(old), derivative=1)), ex.Curves(values)
    assert found.unusual(new)[0]
    assert found.unusual(new).sum() <= 5
    np.testing.assert_array_equal(found.unusual(ex.prepare(new, derivative=1)), found.unusual(new))
    with pytest.raises(ex.InputError, match="must cover the range"):
        found.unusual(ex.Curves(values, T / 2))


def test_a_new_curve_is_judged_in_its_class_or_else_the_likeliest():
    values, labels = gaussian(np.random.default_rng(0), 88), np.repeat([0, 1, 2, 2], [40, 40, 5, 3])
    curves = ex.Curves(values + 10 * labels[:, None], labels=labels)
    found, new = ex.outliers(curves.select(slice(85))), curves.values[85:]
    assert not found.unusual(ex.Curves(new)).any()
    assert found.unusual(ex.Curves(new, labels=[0, 1, 2])).tolist() == [True, True, False]


@pytest.mark.parametrize("data", ["tecator", "cd4", "walking_force"])
def test_the_pages_words_and_figures_agree_with_the_flags(data):
    model = open_session("mahalanobis", view="outliers", data=data, level=0.05).model
    found, figures = model.tab.outliers, {figure.name: figure for figure in model.tab.board().figures}
    assert f"{found.flagged.sum()} of {found.curves.n} curves" in model.tab.answer()
    assert sum(any(tints) for tints in figures["ranked"].table.tints) == found.flagged.sum()
    _, clean, flagged, level, _ = figures["p-values"].layers
    assert len(flagged.y) == found.flagged.sum()
    assert max(clean.y) <= level.at[0] < min(flagged.y)
    if not found.group_of(model.curve - 1).gaussian:
        _, clean, flagged, cut, _ = figures["robust-law"].layers
        assert max(clean.x) <= cut.at[0] < min(flagged.x)
    marked = "mostly filled" in model.tab.answer(), "Mostly filled" in figures["ranked"].table.header
    assert marked == (data == "cd4",) * 2


def test_the_simulation_keeps_the_gaussian_law():
    assert open_session("mahalanobis", view="outliers").model.tab.outliers.law == "gaussian"


def test_a_mostly_filled_curve_is_marked_and_is_not_the_deepest():
    values = gaussian(np.random.default_rng(0), 60)
    values[7, 5:] = np.nan
    curves = ex.Curves(values)
    for result in ex.outliers(curves), ex.mahalanobis(curves):
        assert np.flatnonzero(result.mostly_filled).tolist() == [7]
    assert ex.outliers(curves).depth.argmax() == 7 != ex.outliers(curves).boxplot().deepest


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("classes", [1, 2, 30])
def test_a_curve_with_no_visit_left_gets_no_verdict_and_changes_no_other(classes):
    cd4 = ex.load_curves("cd4")
    curves = ex.prepare(ex.Curves(visits(cd4), cd4.grid, np.arange(cd4.n) % classes), start=6)
    seen = curves.observed.any(axis=1)
    found, without = ex.outliers(curves), ex.outliers(curves.select(seen))
    assert 0 < seen.sum() < curves.n
    np.testing.assert_array_equal(found.judged, seen)
    assert np.isnan([found.p_values, found.gaussian_p_values, found.depth])[:, ~seen].all()
    assert not found.flagged[~seen].any()
    assert seen[found.ranking[: seen.sum()]].all()
    np.testing.assert_allclose(found.p_values[seen], without.p_values)


@pytest.mark.filterwarnings("error")
def test_the_page_says_which_curves_were_not_judged():
    curves = ex.prepare(ex.load_curves("cd4"), start=6)
    seen = curves.observed.any(axis=1)
    session = open_session("mahalanobis", (curves), view="outliers", curve=int(seen.argmin()) + 1)
    model = session.model
    assert_presentable(session.frame())
    assert f"of {seen.sum()} curves" in model.tab.answer()
    assert f"has no p-value. Not judged: {(~seen).sum()} curves" in model.tab.answer()
    for figure in model.tab.board().figures:
        picked = model.tab.on_gesture(Picked(figure.name, 10.0, 1.0))
        assert seen[picked["curve"] - 1]


@pytest.mark.parametrize("data", ["tecator", "cd4"])
def test_the_outliers_view_exports_every_table_that_it_offers(data):
    model = open_session("mahalanobis", view="outliers", data=data).model
    tables = {table.title: pd.read_csv(StringIO(spreadsheet(model, table.title))) for table in model.tables()}
    np.testing.assert_allclose(tables["Distances"]["robust distance"], model.tab.outliers.distances)
