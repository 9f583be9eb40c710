"""The lasso's tables, figures and methods say what each number is."""

import numpy as np
import pandas as pd
import pytest

import explorer as ex
from explorer.plots.registry import board_of
from explorer.stats.lasso.column_axis import UNNAMED, axis_in_names
from tests.sessions import open_session

WAVELENGTHS = np.arange(900, 940, 2)


def visits(n=40):
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "patient_id": [f"P{at}" for at in range(n)],
            "day": pd.date_range("2023-01-01", periods=n, freq="3D")[::-1],
            "dose": random.uniform(0, 900, n),
        }
    )
    table["pain"] = np.arange(n) / 10 + table.dose / 300 + random.normal(0, 0.1, n)
    table.loc[2, "pain"] = np.nan
    return table


def spectra(headings):
    values = np.random.default_rng(0).normal(size=(30, len(headings))).cumsum(axis=1)
    return pd.DataFrame(values, columns=headings).assign(protein=values[:, 5])


def frames_of(model):
    return {table.title: pd.DataFrame(table.columns()) for table in model.tables()}


def test_the_table_has_both_scales_and_predicts_by_itself():
    table = visits()
    fit = ex.lasso(table.drop(columns="pain"), table.pain, lam=0.01)
    terms, rows = fit.to_frame("Coefficients"), fit.to_frame("Fitted values")
    assert terms.term.tolist() == ["(intercept)", "day (days since 1970)", "dose"]
    used = table.dropna()
    x = np.c_[ex.as_numbers(used.day), used.dose]
    intercept, *slopes = terms["lasso coefficient per unit"]
    np.testing.assert_allclose(rows["lasso fit of pain"], intercept + x @ slopes)
    standardised = ex.lasso((x - x.mean(axis=0)) / x.std(axis=0), used.pain, lam=0.01, standardise=False)
    np.testing.assert_allclose(terms["lasso coefficient per standard deviation"][1:], standardised.coef)
    assert rows.patient_id.tolist() == used.patient_id.tolist()
    assert rows.row.tolist() == (used.index + 1).tolist()
    for one, words in (fit, "coefficient per SD of predictor"), (standardised, "coefficient"):
        assert [figure.y.label for figure in board_of(one).figures[:2]] == [words] * 2
    assert "was standardised" in fit.method_description()
    assert "were not standardised" in standardised.method_description()


def test_a_fit_that_keeps_nothing_lists_its_intercept():
    table = visits()
    listed = ex.lasso(table[["dose"]], table.pain, lam=100).to_frame()
    assert listed.to_dict("list") == {
        "term": ["(intercept)"],
        "lasso coefficient per unit": [pytest.approx(table.pain.mean())],
    }


def test_the_path_of_a_fit_at_a_given_lam_stands_alone_too():
    table = visits()
    path = ex.lasso(table[["dose"]], table.pain, lam=0.1).path
    assert "not cross-validated" in path.conclusion()
    assert list(path.to_frame())[2:] == ["coefficient of dose, per unit"]
    assert [figure.name for figure in board_of(path).figures] == ["path-l1"]


def test_an_index_of_names_comes_back():
    table = visits().set_index("patient_id")
    rows = ex.lasso(table[["dose"]], table.pain, lam=0.1).to_frame("Fitted values")
    assert rows.patient_id.tolist() == table.dropna().index.tolist()


@pytest.mark.parametrize(
    ("pattern", "name"),
    [
        ("nm_{}", "nm"),
        ("nm-{}", "nm"),
        ("{} cm-1", "cm-1"),
        ("shift {} (ppm)", "shift (ppm)"),
        ("{}", UNNAMED),
    ],
)
def test_spectra_are_drawn_against_their_wavelengths(pattern, name):
    table = spectra([pattern.format(wavelength) for wavelength in WAVELENGTHS])
    fit = ex.lasso(table.drop(columns="protein"), table.protein, lam=0.1)
    figure = board_of(fit).figures[1]
    assert figure.x.label == name
    assert 910 in figure.layers[-1].x
    assert fit.to_frame()[name][1] == 910


def test_columns_that_are_only_counted_or_unrelated_have_no_axis():
    assert axis_in_names([f"x{r}" for r in range(1, 20)]) is None
    assert axis_in_names([*(f"nm_{wavelength}" for wavelength in WAVELENGTHS), "age"]) is None
    assert axis_in_names(["dose1", "dose3"]) is None


@pytest.mark.sweep
@pytest.mark.parametrize("kind", ["curves", "prefixed", "falling", "dates"])
def test_the_page_names_the_axis_of_a_spectrum(kind, tmp_path):
    headings = {
        "curves": WAVELENGTHS,
        "prefixed": [f"nm_{wavelength}" for wavelength in WAVELENGTHS],
        "falling": [f"nm_{wavelength}" for wavelength in WAVELENGTHS[::-1]],
        "dates": pd.date_range("2023-01-01", periods=20, freq="2D").strftime("%Y-%m-%d"),
    }[kind]
    table = spectra(headings)
    table.to_csv(data := tmp_path / "spectra.csv", index=False)
    if kind == "curves":
        data = ex.Curves(
            table.iloc[:, :-1].to_numpy(), WAVELENGTHS, info=table[["protein"]], t_name="colour (nm)"
        )
    session = open_session("lasso", data)
    name, place = {
        "curves": ("colour (nm)", 910),
        "prefixed": ("nm", 910),
        "falling": ("nm", 928),
        "dates": ("days since 2023-01-01", 10),
    }[kind]
    assert session.frame().board.figures[1].x.label == ("date" if kind == "dates" else name)
    assert frames_of(session.model)["Columns in use"][name][1] == place


@pytest.mark.sweep
@pytest.mark.parametrize(("view", "title"), [("basis", "Fitted values"), ("spikes", "Curve and spikes")])
def test_the_page_gives_back_ids_and_dates(view, title):
    table = visits()
    rows = frames_of(open_session("lasso", table, view=view, x="day", y="pain").model)[title]
    given = table.iloc[rows.row - 1]
    assert len(rows) == len(table) - 1
    for name in "patient_id", "day", "pain":
        assert rows[name].tolist() == given[name].tolist()


def test_the_page_tells_the_lasso_from_the_ridge():
    model = open_session("lasso", size=7, n=40).model
    terms, results = frames_of(model)["Coefficients"], model.results()
    for method in "lasso", "ridge":
        own = results[method]
        np.testing.assert_array_equal(terms[f"{method} coefficient"], [own["intercept"], *own["coef"]])
        assert model.tab.key_figures()[f"{method}: mean squared error from the truth"] == own["risk"]


@pytest.mark.sweep
def test_the_method_and_the_error_say_how_lam_was_chosen():
    tuned, by_hand = (open_session("lasso", "mcycle", **lam).model for lam in ({}, {"lam": 2}))
    figures = tuned.tab.key_figures()
    assert (
        figures["lasso: held-out mean squared error with λ tuned inside each fold"]
        == tuned.fit.path.honest_error()
    )
    assert "was set" not in tuned.tab.method_description()
    assert (
        by_hand.tab.key_figures()["lasso: held-out mean squared error at this λ"]
        == by_hand.fit.held_out_error()
    )
    assert "was set to λ = 2.00" in by_hand.tab.method_description()


def test_spikes_are_listed_with_their_rows_largest_first():
    table = visits().assign(pain=np.random.default_rng(0).normal(size=40))
    table.loc[[9, 30], "pain"] += [20, -40]
    fit = ex.smooth_with_spikes(table.day, table.pain, threshold=6)
    listed = fit.to_frame("Spikes")
    assert listed.day.tolist() == table.day[[30, 9]].tolist()
    assert listed.row.tolist() == [31, 10]
    assert np.sign(listed["spike in pain"]).tolist() == [-1, 1]
    assert "generalised cross-validation" in fit.method_description()
    calm = fit.refit(lam=1, threshold=1e3)
    assert "Spikes" not in [table.title for table in calm.tables()]
    assert "set by hand" in calm.method_description()


@pytest.mark.sweep
def test_a_given_lam_may_lie_below_the_path_of_a_wide_table():
    sample = ex.simulate_sparse(n=100, p=1200, seed=1)
    path = ex.lasso(sample.x, sample.y, lam=1).path
    fit = path.at(path.lams[-1] / 50)
    correlations = 2 * (sample.y - fit.fitted) @ (sample.x / path.scale) / len(sample.y)
    np.testing.assert_allclose(
        correlations[fit.selected], fit.lam * np.sign(fit.coef[fit.selected]), rtol=1e-4
    )
    assert np.abs(correlations).max() < 1.0001 * fit.lam


def test_a_link_to_predictors_that_are_lacking_says_why():
    model = open_session("lasso", view="variables").model
    [problem] = model.apply({"predictors": "x,y"})
    assert "needs at least two columns" in problem
