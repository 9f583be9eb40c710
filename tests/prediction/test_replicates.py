"""New curves for a model that was fitted to means of replicates."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import explorer as ex
from explorer.app.export.script import script
from tests.sessions import assert_presentable, open_session

GRID = np.linspace(0, 1, 31)
pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def scans(samples, seed, each=5):
    """Most of the error of a prediction comes from the single scan."""
    rng = np.random.default_rng(seed)
    protein = np.repeat(rng.normal(12, 2, samples), each)
    seen = protein + rng.normal(0, 1, protein.shape)
    values = 3 + 2 * GRID + 0.05 * seen[:, None] * np.exp(-(((GRID - 0.5) / 0.1) ** 2))
    values = rng.uniform(0.7, 1.3, (len(seen), 1)) * (values + rng.normal(0, 0.01, values.shape))
    names = np.repeat([f"S{seed}-{number}" for number in range(samples)], each)
    labels = np.where(protein > 12, "high", "low")
    return ex.Curves(values, GRID, labels, names, info={"sample": names, "protein": protein})


def regression(curves, **steps):
    return ex.regress(ex.prepare(curves, average=True, **steps), "protein", method="pcr", n_components=2)


def test_the_intervals_of_new_means_cover_and_few_are_marked():
    found = regression(scans(150, 0), normalise="standardise").predictions(scans(300, 1))
    assert found.curves.n == 300
    assert 0.91 < np.mean((found.low <= found.measured) & (found.measured <= found.high)) < 0.99
    assert found.unusual.mean() < 0.05
    assert not found.caution
    assert set(found.to_frame()["replicates averaged"]) == {5}


@pytest.mark.parametrize(
    "steps",
    [
        {},
        {"normalise": "standardise"},
        {"transform": "log", "start": 0.1},
        {"normalise": "msc", "derivative": 1},
    ],
)
def test_the_training_scans_given_again_become_the_training_means(steps):
    curves = scans(20, 0)
    fit = regression(curves, **steps)
    expected = fit.predict(fit.curves)
    assert_allclose(fit.predictions(curves).predicted, expected)
    order = np.random.default_rng(0).permutation(100)
    assert_allclose(fit.predict(curves.select(order)), np.repeat(expected, 5)[order])
    assert_array_equal(fit.unusual(curves), np.repeat(fit.unusual(fit.curves), 5))


@pytest.mark.parametrize(("align", "shared"), [("none", False), ("shift", False), ("shift", True)])
def test_each_channel_is_averaged_after_its_own_steps(align, shared):
    curves = ex.Curves.of_channels({"a": (one := scans(12, 0)), "b": ex.prepare(one, transform="sqrt")})
    means = ex.prepare(curves, normalise="msc", average=True, align=align, shared_warp=shared)
    for training in (means, means.channel("b")):
        fit = ex.regress(training, "protein", method="pcr", n_components=2)
        assert_allclose(fit.predictions(curves).predicted, fit.predict(training), rtol=1e-2)


def test_coarser_scans_still_get_a_coarser_model():
    found = regression(scans(20, 0), normalise="msc").predictions(scans(4, 1).thinned(11))
    assert found.curves.n == 4
    assert "only 11 points" in found.conclusion()


def test_fewer_replicates_are_named_and_a_bare_array_comes_with_a_warning():
    fit, new = regression(scans(20, 0)), scans(4, 1).select(slice(2, None))
    assert "1 of the new means (S1-0) has fewer" in fit.predictions(new).conclusion()
    with pytest.warns(UserWarning, match="intervals are too narrow"):
        assert len(fit.predict_interval(new)[0]) == 18


def test_scans_are_grouped_by_the_training_column_or_else_taken_alone():
    fit, new = regression(scans(20, 0)), scans(4, 1)
    assert fit.predictions(ex.Curves(new.values, GRID, info=new.info)).curves.n == 4
    alone = fit.predictions(ex.Curves(new.values, GRID))
    assert alone.curves.n == 20
    assert "nothing says which" in alone.caution
    assert alone.caution in alone.method_description()


def test_a_subjects_conditions_are_not_mixed_for_want_of_labels():
    walking = ex.load_curves("walking_force").thinned(20)
    fit = ex.classify(ex.prepare(walking, average=True), method="centroid", derivative=0)
    assert_allclose(fit.predictions(walking).probabilities, fit.predict_proba(fit.curves))
    unlabelled = ex.Curves(walking.values, walking.grid, subjects=walking.subjects)
    assert fit.predictions(unlabelled).curves.n == walking.n
    with pytest.warns(UserWarning, match="probabilities are too sure"):
        fit.predict(unlabelled)


def test_an_alignment_takes_the_means():
    fit = ex.align(ex.prepare(scans(8, 0), average=True), method="shift")
    assert fit.transform(scans(3, 1)).aligned.n == 3


@pytest.mark.parametrize(
    ("page", "settings"),
    [("regression", {"view": "predict", "method": "pls"}), ("classify", {"derivative": "0"})],
)
def test_the_page_and_its_script_give_a_prediction_for_each_new_sample(
    page, settings, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    scans(24, 0).to_frame().to_csv("old.csv", index=False)
    scans(4, 1).select(slice(1, None)).to_frame().to_csv("new.csv", index=False)
    means = ex.prepare(ex.read_curves("old.csv"), average=True)
    session = open_session(page, means, new_curves=tmp_path / "new.csv", **settings)
    assert_presentable(frame := session.frame())
    results = session.model.results()
    assert results["new"]["ids"].tolist() == ["S1-0", "S1-1", "S1-2", "S1-3"]
    assert "(S1-0) has fewer" in results["caution"]
    assert "which left 4 means" in frame.answer
    assert results["caution"] in session.model.tab.method_description()
    exec(script(session.model), {"data": means})
    printed = capsys.readouterr().out
    assert "S1-3" in printed
    assert "(S1-0) has fewer" in " ".join(printed.split())
