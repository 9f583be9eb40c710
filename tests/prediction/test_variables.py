"""Responses, covariates and splits as files have them."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import explorer as ex
from explorer.stats.prediction.task import TITLES
from explorer.stats.prediction.variables import response_columns, split_columns
from tests import readable

CASES = Path(__file__).parents[1] / "cases"
BASE = ex.simulate_response(ex.kernels.Brownian(), n=40, m=12, noise=0.05).curves
Y, ROWS = BASE.info["y"], np.arange(40)
SETS = np.where(ROWS < 30, "Train", "Test")


def described(**info):
    return replace(BASE, info={"y": Y} | info)


def with_entry(column, entry, row=3):
    return np.array([entry if at == row else own for at, own in enumerate(column)], object)


@pytest.mark.parametrize(
    ("info", "options", "cause"),
    [
        ({"y": SETS}, {}, "holds text, such as 'Train' for curve 1, and not numbers: use classify"),
        ({"y": with_entry(Y.astype(str), "<0.5")}, {}, "has '<0.5' for curve 4, which is not a number"),
        ({"y": np.full(40, 7.5)}, {}, "is 7.5 for every training curve"),
        ({"y": np.full(40, np.nan)}, {}, "is empty for every curve"),
        ({"y": np.where(ROWS < 5, Y, np.nan)}, {}, "known for 5 different curves"),
        ({"y": with_entry(Y, np.inf)}, {}, "infinite"),
        ({"y": np.datetime64("2024-01-01") + ROWS.astype("m8[D]")}, {}, "holds dates"),
        ({}, {"response": "octane"}, "no column 'octane' for the response: they have 'y'"),
        ({}, {"response": Y[:5]}, "one entry for each of the 40 curves"),
        ({}, {"covariates": ["y"]}, "cannot be a covariate too"),
        ({"twice": 2 * Y}, {"covariates": ["twice"]}, "follows exactly from the covariates"),
        ({"age": with_entry(ROWS, None)}, {"covariates": ["age"]}, "missing for 1 curve, such as 4"),
        ({"site": ["A"] * 40}, {"covariates": ["site"]}, "the same for every training curve"),
        ({"site": [f"S{row % 18}" for row in ROWS]}, {"covariates": ["site"]}, "17 terms"),
        ({"set": with_entry(SETS, "")}, {"split": "set"}, "is empty for curve 4"),
        ({"set": with_entry(SETS, "spare")}, {"split": "set"}, "has 'spare' for curve 4"),
        ({"set": ["Train"] * 40}, {"split": "set"}, "0 different curves with a response in its test set"),
        ({}, {"lam": 1}, "lam belongs to the method smooth"),
        ({}, {"method": "points", "points": [2]}, "outside the curves' range"),
        ({}, {"method": "points", "points": [0.5], "n_points": 2}, "not both"),
    ],
)
def test_a_sentence_names_the_cause(info, options, cause):
    with pytest.raises(ex.InputError, match=cause):
        ex.regress(described(**info), **{"response": "y", "method": "pcr"} | options)


@pytest.mark.parametrize("gap", [np.nan, None, "", pd.NA])
def test_curves_without_a_response_are_predicted_and_not_learned_from(gap):
    fit = ex.regress(described(y=with_entry(Y.astype(str), gap)), "y", method="smooth")
    rest = ex.regress(BASE.select(ROWS != 3), "y", method="smooth")
    assert fit.cv_rmse == rest.cv_rmse
    assert "no y for 1 curve, so it is predicted" in fit.conclusion()
    row = fit.to_frame("Curves without a response").iloc[0]
    assert (row["id"], row["predicted y"]) == (4, pytest.approx(rest.predict(BASE)[3]))
    assert row["lower 95% limit"] < Y[3] < row["upper 95% limit"]
    assert 4 not in fit.to_frame()["id"].tolist()


@pytest.mark.parametrize("method", TITLES)
@pytest.mark.sweep
def test_covariates_join_every_method_in_their_own_units(method):
    age, site = np.random.default_rng(1).normal(50, 9, 40), np.resize(["north", "south", "west"], 40)
    curves = described(y=Y + 0.2 * age + 3 * (site == "west"), age=age, site=site)
    fit = ex.regress(curves, "y", method=method, covariates=["age", "site"])
    expected = {"age": 0.2, "site: south against north": 0, "site: west against north": 3}
    assert fit.covariate_coef == pytest.approx(expected, abs=0.1)
    assert fit.cv_rmse < 0.25 < 0.8 < fit.validate().baseline_rmse < 1.3
    readable.assert_readable_tables(fit.tables(), ["t", "y"])
    if fit.is_linear:
        by_hand = (
            fit.intercept
            + BASE.values @ fit.value_coef
            + np.c_[age, site == "south", site == "west"] @ [*fit.covariate_coef.values()]
        )
        np.testing.assert_allclose(fit.predict(curves), by_hand)
    with pytest.raises(ex.InputError, match="new curves have no column 'age'"):
        fit.predict(BASE)
    with pytest.raises(ex.InputError, match="'east' as its site"):
        fit.predict(described(age=age, site=with_entry(site, "east")))


@pytest.mark.parametrize(
    "info",
    [
        {"set": SETS},
        {"set": np.where(ROWS < 30, "CAL", " val ")},
        {"set": np.where(ROWS < 9, "validation", SETS)},
        {"train": ROWS < 30},
        {"is_test": 1 * (ROWS >= 30)},
    ],
)
def test_a_given_split_takes_the_place_of_the_folds(info):
    [name] = split_columns(described(**info).info)
    fit, alone = (
        ex.regress(described(**info), "y", method="pcr", split=name),
        ex.regress(BASE.select(slice(30)), "y", method="pcr"),
    )
    np.testing.assert_allclose(fit.validate().predicted, alone.predict(BASE)[30:])
    np.testing.assert_allclose(fit.predict(BASE), alone.predict(BASE))
    assert fit.to_frame()["id"].tolist() == list(range(31, 41))


def test_a_subject_on_both_sides_of_a_split_is_refused():
    with pytest.raises(ex.InputError, match="10 subjects on both sides"):
        ex.regress(described(set=SETS).with_subjects(ROWS % 30), "y", split="set")


def test_the_columns_of_real_files():
    assay, minerals = (
        ex.read_curves(CASES / f"{name}.csv") for name in ("split_and_assay", "three_responses")
    )
    assert (response_columns(assay), split_columns(assay.info)) == (["assay"], ["Set"])
    assert response_columns(minerals) == ["Calcite", "Gypsum", "Mica"]
    assert response_columns(ex.load_curves("dti_visits")) == ["pasat", "visit"]
    assert response_columns(ex.load_curves("walking_force")) == []


AWKWARD = {
    "six curves": lambda: (BASE.select(slice(6)), Y[:6]),
    "two points": lambda: (BASE.thinned(2), Y),
    "flat curves": lambda: (ex.Curves(np.outer(Y, np.ones(9))), Y + ROWS % 2),
    "no noise": lambda: (BASE, BASE.values[:, 4]),
    "one unlike response": lambda: (BASE, 1.0 * (ROWS == 0)),
    "one unlike curve": lambda: (ex.Curves(np.outer(ROWS == 0, BASE.grid), subjects=ROWS // 2), Y),
    "a point where all agree": lambda: (ex.Curves(np.c_[np.zeros(40), BASE.values]), Y),
    "tiny units": lambda: (ex.Curves(1e-30 * BASE.values, 1e-20 * BASE.grid), 1e30 * Y),
}


@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.sweep
def test_degenerate_input_is_ordinary(name):
    curves, y = AWKWARD[name]()
    for fit in ex.compare_regressions(curves, y).fits.values():
        assert np.isfinite([fit.cv_rmse, *fit.predictions(curves).low, *fit.reliance.shares]).all()
        readable.assert_readable_tables(fit.tables(), ["t"])
        readable.assert_sentences(fit.conclusion())
