"""The chapter's tables and figures hold the right numbers under the user's own names."""

import math

import numpy as np
import pandas as pd
import pytest

import explorer as ex
from explorer.plots.registry import board_of
from tests import readable
from tests.sessions import open_session

COLUMNS = ["concentration of sodium in serum", "concentration of sodium in urine", "pulse"]


@pytest.fixture
def clinic():
    """Only the pulse tells the arms apart, and it is highest under the drug."""
    arms = np.resize(["placebo", "drug", "withdrawn"], 45)
    values = np.random.default_rng(0).normal(size=(45, 3)) * [100, 1, 2] + np.outer(
        arms == "drug", [0, 0, 12]
    )
    table = pd.DataFrame(values, columns=COLUMNS)
    return table.assign(patient_id=[f"P{at:02}" for at in range(45)], arm=arms)


def rule_for(table, **options):
    return ex.discriminant(ex.table_cases(table, label="arm", **options).of_classes("drug", "placebo"))


def figure(result, name):
    return next(one for one in board_of(result).figures if one.name == name)


def test_a_rule_can_be_applied_from_its_tables_alone(clinic):
    fit = rule_for(clinic)
    direction, scores = fit.to_frame().set_index("column"), fit.to_frame("Scores")
    joined = scores.merge(clinic, on=["patient_id", "arm"])
    assert len(joined) == 30
    by_hand = joined[COLUMNS] @ direction["coefficient of the raw value in the score"]
    np.testing.assert_allclose(
        by_hand + fit.key_figures()["intercept of the score"], joined["training score towards placebo"]
    )
    assert direction["direction towards placebo (standardised columns)"]["pulse"] < -0.9
    for arm in "drug", "placebo":
        np.testing.assert_allclose(direction[f"mean of {arm}"], clinic[clinic.arm == arm][COLUMNS].mean())
    assert (scores["held-out prediction"] != scores.arm).mean() == fit.key_figures()["held-out error"] < 0.1


def test_rows_without_a_unique_id_keep_their_numbers(clinic):
    rows = (np.flatnonzero(clinic.arm != "withdrawn") + 1).tolist()
    assert rule_for(clinic.drop(columns="patient_id")).to_frame("Scores").row.tolist() == rows
    repeated = clinic.assign(patient_id=[f"P{at // 3}" for at in range(45)])
    scores = rule_for(repeated).to_frame("Scores")
    assert (list(scores)[:3], scores.row.tolist()) == (["patient_id", "row", "arm"], rows)


@pytest.mark.parametrize("as_index", [False, True])
def test_a_frame_and_a_series_keep_their_names(clinic, as_index):
    table = clinic.set_index("patient_id") if as_index else clinic
    scores = ex.ica(table.drop(columns="arm"), table.arm).to_frame("Scores")
    assert scores.iloc[:, :2].to_dict("list") == clinic[["patient_id", "arm"]].to_dict("list")


def test_labels_given_beside_curves_replace_their_own():
    growth = ex.load_curves("growth")
    tall = pd.Series(np.where(growth.values[:, -1] > 172, "tall", "short"), name="stature")
    fit = ex.discriminant(growth, tall, method="mean-difference")
    assert fit.to_frame("Scores").stature.tolist() == tall.tolist()
    direction = fit.to_frame()
    assert direction["age (years)"].tolist() == growth.grid.tolist()
    np.testing.assert_allclose(
        direction["mean of tall (height, cm)"], growth.values[tall == "tall"].mean(axis=0)
    )


@pytest.mark.sweep
@pytest.mark.parametrize("standardise", [False, True])
def test_standardising_is_said_wherever_it_matters(clinic, standardise):
    rule = rule_for(clinic, standardise=standardise)
    plane = ex.ica(ex.table_cases(clinic, label="arm", columns=COLUMNS[1:], standardise=standardise))
    space = ex.ica(ex.table_cases(clinic, label="arm", standardise=standardise))
    texts = [
        rule.to_frame().columns[1],
        space.to_frame("Loadings").columns[2],
        *(one.x.label for one in board_of(rule).figures),
        figure(plane, "original").y.label,
        figure(space, "change").x.label,
        figure(space, "case").x.label,
        open_session("ica", clinic, form="table", standardise=standardise).frame().caption,
    ]
    assert ["standard" in text for text in texts] == [standardise] * len(texts)
    assert ("without standardising" in rule.method_description()) != standardise
    assert figure(plane, "original").y.label.startswith("pulse")


def test_long_names_stay_distinct_on_an_axis(clinic):
    assert len(set(figure(rule_for(clinic), "change").y.ticks.values())) == 3


def test_loadings_rebuild_the_cases_from_their_scores(clinic):
    fit = ex.ica(ex.table_cases(clinic, label="arm"))
    loadings, scores = (
        fit.to_frame("Loadings").set_index("column"),
        fit.to_frame("Scores").filter(like="score"),
    )
    rebuilt = scores.to_numpy() @ loadings.filter(like="change").T + loadings["mean"]
    np.testing.assert_allclose(rebuilt, clinic[list(loadings.index)])
    standardised = (clinic[COLUMNS] - loadings["mean"]) / clinic[COLUMNS].std()
    projected = standardised @ loadings["weight in direction 2 (standardised columns)"]
    assert np.corrcoef(projected, scores.iloc[:, 1])[0, 1] == pytest.approx(1)
    errors = fit.to_frame("Errors")
    np.testing.assert_array_equal(errors["held-out error of direction j alone"], fit.errors.each)
    np.testing.assert_array_equal(
        errors["held-out error of the best j principal components"], fit.pca_errors.best
    )


@pytest.mark.parametrize("search", ["sequential", "simultaneous"])
def test_a_direction_that_did_not_converge_has_no_numbers(search):
    noise = np.random.default_rng(0).normal(size=(30, 8))
    fit = ex.ica(noise, np.arange(30) % 2, search=search, stabilise=False, restarts=0)
    assert not fit.converged.all()
    readable.assert_readable_tables(fit.tables())
    headers = [header for table in fit.tables() for header in table.columns()]
    assert sum(header.startswith("score on") for header in headers) == fit.converged.sum()
    assert fit.to_frame()[~fit.converged].iloc[:, 2:].select_dtypes(float).isna().all(axis=None)
    assert "did not converge" in fit.conclusion()
    assert "with the search's start" not in fit.conclusion()


def test_printing_starts_no_long_cross_validation():
    fit = ex.discriminant(ex.two_gaussians(d=1300, n=200).cases, method="mean-difference")
    assert "has not been cross-validated" in " ".join(repr(fit).split())
    assert "held_out_scores" not in vars(fit)
    assert f"{fit.cv_error:.1%} of held-out cases" in fit.conclusion()


def test_a_rule_too_small_to_cross_validate_still_prints():
    fit = ex.discriminant(ex.two_gaussians(d=3, n=4).cases)
    assert "has not been cross-validated" in fit.conclusion()
    assert not fit.to_frame("Scores").filter(like="held-out").size


def test_a_paired_shuffle_test_says_that_it_is(clinic):
    paired = clinic.assign(patient_id=[f"P{at // 3}" for at in range(45)])
    test = ex.shuffle_test(rule_for(paired).cases, method="global", shuffles=19)
    assert "within subjects" in test.conclusion()
    assert "each of the 15 subjects" in test.method_description()
    np.testing.assert_array_equal(test.to_frame()["held-out error with shuffled labels"], test.cv_errors)
    first = test.to_frame("First shuffle")
    wrong = (first["held-out score towards placebo, shuffled labels, within subjects"] > 0) != (
        first["shuffled label"] == "placebo"
    )
    assert wrong.mean() == test.first.cv_error


def test_a_method_that_cannot_be_fitted_has_no_column(clinic):
    sweep = ex.error_by_dimension(rule_for(clinic).cases, methods=["osp", "global"])
    table = sweep.to_frame()
    assert list(table) == [
        "dimension d",
        "held-out error (Fisher, global)",
        "training error (Fisher, global)",
    ]
    np.testing.assert_array_equal(table.iloc[:, 1], sweep.errors["global"])
    assert "Orthogonal" not in sweep.method_description()


def test_the_geometry_tables_against_closed_forms():
    volumes = ex.unit_ball(d=5, p=3).to_frame("Volumes").set_index("dimension d")
    assert volumes["log₁₀ volume of the L1 unit ball"][5] == pytest.approx(math.log10(2**5 / 120))
    spheres = ex.inscribed_sphere(d=777).to_frame().set_index("dimension d")
    assert spheres["sticks out of the cube"][[9, 10, 777]].tolist() == [False, True, True]
    vectors = ex.random_vectors(n=6, d=40)
    x = vectors.to_frame().set_index("coordinate")
    norms = ex.norm_concentration(vectors, d=7, p=1)
    np.testing.assert_allclose(norms.to_frame()["L1 norm in 7 dimensions"], x[:7].abs().sum(), 1e-5)
    assert norms.to_frame("By dimension")["mean L∞ norm"].iloc[-1] == pytest.approx(x.abs().max().mean())
    pairs = ex.sample_simplex(vectors, d=40).to_frame().set_index(["first vector", "second vector"])
    assert pairs["distance ÷ √d"][2, 5] == pytest.approx(math.dist(x["vector 2"], x["vector 5"]) / 40**0.5)


@pytest.mark.sweep
@pytest.mark.parametrize("page", ["fisher", "ica"])
def test_a_page_gives_a_table_its_names_back(page, clinic):
    session = open_session(page, clinic, form="table")
    readable.assert_readable_figures(session.frame().board.figures)
    tables = {table.title: table.columns() for table in session.model.tables()}
    assert list(tables["Scores"])[:2] == ["patient_id", "arm"]
    assert tables["Direction" if page == "fisher" else "Loadings"]["column"].tolist() == COLUMNS


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("page", "settings"),
    [
        *(
            ("fisher", {"method": method, "n": 10})
            for method in ("within", "mean-difference", "svm", "dwd", "osp")
        ),
        ("ica", {"example": "planted", "contrast": "least-kurtosis", "sphere": True}),
        ("ica", {"data": "cortical_outline", "stabilise": False, "search": "simultaneous"}),
        ("geometry", {"distribution": "student", "p": 6, "d": 1}),
        ("geometry", {"distribution": "student", "p": "inf", "view": "balls", "d": 100_000}),
    ],
)
def test_other_settings_stand_alone_too(page, settings):
    model = open_session(page, **settings).model
    readable.assert_readable_tables(model.tables())
    readable.assert_readable_key_figures(model.tab.key_figures())
    readable.assert_cites_known_works(model.tab.method_description())
