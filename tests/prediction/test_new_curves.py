"""New curves that were not measured as the training curves were, and new subjects with several curves."""

import numpy as np
import pytest

import explorer as ex

GRID = np.linspace(0, 1, 101)


def bumps(n, seed):
    """A narrow bump somewhere, whose sign is the class and whose height is the response."""
    rng = np.random.default_rng(seed)
    height = rng.uniform(2, 5, n) * (-1) ** np.arange(n)
    values = height[:, None] * np.exp(-(((GRID - rng.uniform(0.25, 0.75, (n, 1))) / 0.025) ** 2) / 2)
    return ex.Curves(values + rng.normal(0, 1, values.shape), GRID, height > 0, info={"height": height})


@pytest.mark.sweep
def test_a_classifier_is_no_surer_of_coarser_curves_than_it_is_right():
    fit, new = ex.classify(bumps(120, 0)), bumps(400, 1).thinned(11)
    right = (fit.predict(new) == new.labels).mean()
    assert fit.predict_proba(new).max(axis=1).mean() == pytest.approx(right, abs=0.1)
    assert 1 - fit.suited_to(new).cv_error == pytest.approx(right, abs=0.1)
    assert fit.suited_to(bumps(3, 2)) is fit


@pytest.mark.sweep
def test_intervals_cover_for_coarser_curves_and_say_why_they_are_wider():
    fit, new = ex.regress(bumps(150, 0), "height"), bumps(400, 1).thinned(11)
    low, high = fit.predict_interval(new)
    assert 0.9 < np.mean((low <= new.info["height"]) & (new.info["height"] <= high)) < 0.99
    assert "only 11 points" in fit.predictions(new).conclusion()
    assert "only" not in fit.predictions(bumps(3, 2)).conclusion()


def test_far_coarser_curves_are_refused_if_the_training_curves_were_smoothed():
    fit = ex.regress(ex.prepare(bumps(30, 0), derivative=1), "height", method="pcr", n_components=2)
    with pytest.raises(ex.InputError, match="have 11 points, and the training curves were smoothed from 101"):
        fit.predict(bumps(3, 1).thinned(11))


def test_curves_that_were_put_on_a_finer_grid_need_no_second_model():
    coarse = bumps(30, 0).thinned(26)
    fit = ex.regress(ex.prepare(coarse, m=80), "height", method="pcr", n_components=2)
    assert fit.suited_to(coarse) is fit


def test_a_new_subjects_scans_are_averaged_and_a_marked_one_is_named():
    meat = ex.load_curves("tecator").thinned(25)
    fit, new = (
        ex.regress(meat.select(slice(100)), "fat", method="pcr", n_components=8),
        meat.select(slice(100, 106)),
    )
    values = new.values + np.outer([0, 0, 0, 1, 0, 0], np.sin(new.grid))
    found = fit.predictions(ex.Curves(values, new.grid, ids=list("AAABBB"), info={"fat": new.info["fat"]}))
    table = found.to_frame("Predictions by subject")
    np.testing.assert_allclose(table["mean predicted fat"], found.predicted.reshape(2, 3).mean(axis=1))
    assert table["curves unlike the training curves"].tolist() == [0, 1]
    assert "1 (B) is unlike" in found.conclusion()
    np.testing.assert_array_equal(found.to_frame()["measured fat"], new.info["fat"])


def test_numbered_batches_are_a_factor_in_any_notation():
    curves, batch = bumps(30, 0).thinned(11), np.arange(30) % 3
    response = curves.values[:, 4] + np.array([0, 5, -5])[batch]

    def fitted(codes):
        own = ex.Curves(curves.values, curves.grid, info={"batch": codes})
        return ex.regress(own, response, method="points", n_points=1, covariates=["batch"])

    assert list(fitted(batch + 1).covariate_coef.values()) == pytest.approx([5, -5])
    again = ex.Curves(curves.values, curves.grid, info={"batch": batch + 1.0})
    np.testing.assert_allclose(fitted(batch + 1).predict(again), response, atol=1e-9)
    assert list(fitted(10 * batch).covariate_coef) == ["batch"]


def test_a_stretch_that_only_corrects_for_a_baseline_does_not_outweigh_the_band():
    rng = np.random.default_rng(1)
    amount, *others = rng.normal(size=(4, 50, 1))
    shapes = np.exp(-(((GRID - 0.5) / 0.06) ** 2) / 2), GRID**2, 1 + 0 * GRID
    values = 0.3 * amount * np.exp(-(((GRID - 0.42) / 0.03) ** 2) / 2) + 0.02 * rng.normal(size=(50, 101))
    values += sum(own * shape for own, shape in zip(others, shapes, strict=True))
    fit = ex.regress(ex.Curves(values, GRID), amount[:, 0] + 0.2 * rng.normal(size=50), method="smooth")
    [(start, stop)] = fit.reliance.main_stretches
    assert start <= 0.42 <= stop < start + 0.1


def test_a_classifier_says_when_it_does_not_beat_guessing():
    curves = bumps(40, 0).thinned(5)
    noise = ex.Curves(curves.values, labels=np.arange(40) < 20)
    assert "not clearly better" in ex.classify(noise, method="two-points", derivative=0).conclusion()
    growth = ex.classify(ex.load_curves("growth"), method="two-points", derivative=0)
    assert "not clearly better" not in growth.conclusion()
