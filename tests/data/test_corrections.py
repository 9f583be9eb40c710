"""Transforms, baselines, scatter correction and averaging."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, signal

import explorer as ex
from explorer.stats.checks import InputError
from explorer.stats.intake import Intake
from explorer.stats.preparation import corrections
from explorer.stats.preparation.baselines import under_peaks
from explorer.stats.preparation.steps import STIFFNESS_RANGE, before_smoothing, rows_behind
from explorer.stats.visits import has_raw_visits, visits

T = np.linspace(0, 1, 200)


def peak(centre, width, t=T):
    return np.exp(-(((t - centre) / width) ** 2) / 2)


def spectra(n=24, seed=0, t=T):
    rng = np.random.default_rng(seed)
    pure = peak(0.3, 0.03, t) + rng.uniform(0.3, 0.9, (n, 1)) * peak(0.7, 0.04, t) + 0.3 * t
    scattered = rng.uniform(0.2, 0.6, (n, 1)) + rng.uniform(0.5, 2, (n, 1)) * pure
    return ex.Curves(scattered + 0.01 * rng.normal(size=pure.shape), t, np.arange(n) % 2)


def changed(curves, place, to):
    values = curves.values.copy()
    values[place] = to
    return replace(curves, values=values)


def as_saved(curves):
    return ex.Curves(visits(curves), curves.grid)


@pytest.fixture(scope="module")
def counts():
    """Skewed visits, which the model on their own scale fills with some negative values."""
    rng, t = np.random.default_rng(1), np.linspace(0, 1, 20)
    values = np.exp(8 + rng.normal(size=(60, 1)) + 2 * rng.normal(size=(60, 1)) * t)
    seen = rng.random(values.shape).argsort(axis=1) < 4
    curves = ex.Curves(np.where(seen, values, np.nan), t)
    assert curves.values.min() < 0
    return curves


@pytest.mark.parametrize(
    ("how", "function", "name", "expected"),
    [
        ("log", np.log, "height (cm)", "log(height/cm)"),
        ("log", np.log, "speed (m/s)", "log(speed/(m/s))"),
        ("sqrt", np.sqrt, "count", "√(count)"),
    ],
)
def test_a_transform_changes_the_values_and_their_name(how, function, name, expected):
    prepared = ex.prepare(curves := replace(spectra(), value_name=name), transform=how)
    assert_array_equal(prepared.values, function(curves.values))
    assert prepared.value_name == expected


def test_visits_stay_visits_and_gaps_are_filled_on_the_new_scale(counts):
    prepared = ex.prepare(counts, transform="log")
    assert has_raw_visits(prepared)
    assert_array_equal(prepared.filled, counts.filled)
    assert_allclose(prepared.values, ex.Curves(np.log(visits(counts)), counts.grid).values)


def test_a_transform_takes_visits_too_few_to_fill_from(counts):
    window = ex.prepare(counts, stop=0.2, transform="log")
    assert window.filled.all(axis=1).any()
    assert_allclose(visits(window), np.log(visits(counts)[:, : window.m]))
    fit, alike = (
        ex.fpca(ex.prepare(counts, transform="log"), n_components=2),
        ex.Curves(np.log(visits(counts)), counts.grid),
    )
    expected = ex.fpca(alike, n_components=2).transform(alike)
    assert_allclose(fit.transform(counts.select([3])), expected[[3]])
    assert_allclose(fit.transform(alike), expected)


def test_a_value_outside_the_domain_is_named_and_each_remedy_works():
    curves = changed(replace(spectra(), ids=[f"s{row}" for row in range(24)]), (6, -1), 0)
    with pytest.raises(InputError, match=r"Curve s6 \(number 7\) is 0 at 1, .* or take the square root"):
        ex.prepare(curves, transform="log", exclude=[1, 2])
    assert ex.prepare(curves, transform="log", exclude=[7]).n == 23
    assert ex.prepare(curves, transform="log", stop=0.9).values.min() > -3
    assert ex.prepare(curves, transform="sqrt").values[6, -1] == 0
    with pytest.raises(InputError, match=r"is -1 at 0, and a square root .* 2 more curves"):
        ex.prepare(changed(curves, (slice(3), 0), -1), transform="sqrt")


def test_new_curves_may_be_negative_where_the_training_curves_were_cropped():
    curves = changed(spectra(), (slice(None), slice(20)), -1)
    prepared = ex.prepare(curves, start=T[20], transform="log")
    assert_allclose(Intake.of(prepared).take(curves).values, prepared.values)


def test_trends_are_those_of_scipy_and_numpy():
    curves = spectra()
    assert_allclose(ex.prepare(curves, baseline="linear").values, signal.detrend(curves.values), atol=1e-12)
    uneven = replace(curves, grid=1e6 + 100 * T**2)
    fits = [np.polynomial.Polynomial.fit(uneven.grid, row, 2)(uneven.grid) for row in uneven.values]
    assert_allclose(ex.prepare(uneven, baseline="quadratic").values, uneven.values - fits, atol=1e-10)


def test_the_asymmetric_baseline_is_the_minimum_that_a_general_solver_finds():
    """Here the baseline has a free value at each point, and no splines."""
    values, m = spectra(1).values, len(T)
    bends = np.diff(np.eye(m), 2, axis=0) * np.sqrt(m * (m - 1) ** 3 * (0.15 / 2 / np.pi) ** 4)

    def roots(z):
        return np.sqrt(np.where(values[0] > z, 0.01, 0.99))

    found = optimize.least_squares(
        lambda z: np.r_[roots(z) * (z - values[0]), bends @ z],
        np.zeros(m),
        lambda z: np.vstack([np.diag(roots(z)), bends]),
        method="lm",
    )
    assert_allclose(under_peaks(values, T, 0.15)[0], found.x, atol=1e-3)


@pytest.mark.parametrize("noise", [0, 0.01])
@pytest.mark.parametrize("m", [300, 20_000])
def test_the_default_stiffness_keeps_peaks_and_removes_a_broad_hump(m, noise):
    t = np.linspace(0, 1, m)
    peaks = peak(0.2, 0.004, t) + 0.5 * peak(0.45, 0.008, t) + 0.8 * peak(0.8, 0.01, t)
    signal = peaks + noise * np.random.default_rng(0).normal(size=m)
    prepared = ex.prepare(ex.Curves(signal + 3 * peak(0.4, 0.3, t), t), baseline="asymmetric")
    errors = prepared.values - signal
    assert np.sqrt(np.mean(errors**2)) < 0.04
    assert np.abs(errors).max() < 0.12  # at the ends, where the baseline runs straight


@pytest.mark.parametrize("stiffness", STIFFNESS_RANGE)
def test_the_asymmetric_baseline_ignores_units_lines_and_other_curves(stiffness):
    values = spectra(300).values
    baselines = under_peaks(values, T, stiffness)
    assert_allclose(under_peaks(1e-30 * values, 4000 + 1e3 * T, stiffness), 1e-30 * baselines, rtol=1e-5)
    assert_allclose(under_peaks(values + 50 * T, T, stiffness) - 50 * T, baselines, atol=1e-6)
    assert_allclose(under_peaks(values[-1:], T, stiffness), baselines[-1:], atol=1e-9)
    residuals = values - baselines
    assert_allclose((np.where(residuals > 0, 0.01, 0.99) * residuals).mean(axis=1), 0, atol=1e-7)
    lines = np.array([0 * T, 0 * T + 0.1, 3 - T])
    assert_allclose(under_peaks(lines, T, stiffness), lines, atol=1e-13)


def test_scatter_correction_is_a_regression_on_the_mean_of_the_kept_curves():
    curves = changed(spectra(), 0, -5 * peak(0.3, 0.03))
    kept = curves.values[1:]
    slopes, levels = np.polyfit(kept.mean(axis=0), kept.T, 1)[:, :, None]
    assert_allclose(ex.prepare(curves, normalise="msc", exclude=[1]).values, (kept - levels) / slopes)


def test_pure_scatter_is_removed_altogether():
    curves = ex.Curves([level + gain * peak(0.5, 0.1) for level, gain in ((0, 1), (3, 0.001), (-6, 4.999))])
    assert_allclose(ex.prepare(curves, normalise="msc").values, [2 * peak(0.5, 0.1) - 1] * 3, atol=1e-10)


@pytest.mark.parametrize(
    ("odd", "harm"),
    [(-peak(0.3, 0.03), "upside down"), (0.1, "blow it up"), (np.arange(200) % 2 + T / 9, "blow it up")],
)
def test_a_curve_that_does_not_follow_the_mean_is_named(odd, harm):
    curves = changed(spectra(), 4, odd)
    with pytest.raises(InputError, match=f"Curve 5 does not follow the mean curve.*{harm}"):
        ex.prepare(curves, normalise="msc", exclude=[2])
    with pytest.raises(InputError, match="Curve 5 does not follow"):
        Intake.of(ex.prepare(spectra(), normalise="msc")).take(curves)


def test_curves_corrected_by_their_own_mean_are_brought_to_the_training_one():
    old, new = spectra(), spectra(6, seed=1)
    intake = Intake.of(ex.prepare(old, normalise="msc"))
    assert_allclose(intake.take(ex.prepare(new, normalise="msc")).values, intake.take(new).values)
    slopes = ex.prepare(old, normalise="msc", derivative=1)
    assert_array_equal(Intake.of(slopes).take(slopes.select([2])).values, slopes.values[[2]])
    with pytest.raises(InputError, match="by their own mean curve"):
        Intake.of(slopes).take(ex.prepare(new, normalise="msc", derivative=1))


@pytest.mark.parametrize(
    "steps",
    [
        {"transform": "log"},
        {"transform": "sqrt", "normalise": "centre"},
        {"baseline": "quadratic"},
        {"baseline": "asymmetric", "stiffness": 0.4},
        {"normalise": "msc"},
        {"normalise": "msc", "derivative": 1, "smooth": False},
        {"start": 0.1, "transform": "log", "baseline": "linear", "normalise": "msc", "lam": 1e-8, "m": 50},
    ],
    ids=str,
)
def test_new_curves_get_the_same_steps_once(steps):
    curves = spectra()
    prepared = ex.prepare(curves, **steps)
    intake, few = Intake.of(prepared), slice(10)
    # A second baseline changes too little for saved curves to be recognised by it.
    saved = [] if "stiffness" in steps else [as_saved(prepared)]
    for new in (curves, prepared, *saved):
        assert_allclose(intake.take(new.select(few)).values, prepared.values[few], atol=1e-9)
    assert_allclose(intake.take(curves.select([5])).values, prepared.values[[5]], atol=1e-9)


@pytest.mark.parametrize(
    "steps", [{"transform": "log"}, {"transform": "sqrt"}, {"baseline": "asymmetric"}], ids=str
)
def test_raw_curves_that_look_prepared_still_get_their_steps(steps):
    rng = np.random.default_rng(0)
    curves = ex.Curves(
        np.exp(rng.normal(size=(30, 1)) + rng.normal(size=(30, 1)) * T + 0.1 * rng.normal(size=(30, 200)))
    )
    prepared = ex.prepare(curves, **steps)
    one_by_one = [Intake.of(prepared).take(curves.select([row])).values[0] for row in range(curves.n)]
    assert_allclose(one_by_one, prepared.values, atol=1e-9)


def test_saved_slopes_of_detrended_curves_are_not_differentiated_again():
    slopes = ex.prepare(ex.load_curves("growth"), baseline="linear", derivative=1)
    assert_array_equal(Intake.of(slopes).take(as_saved(slopes)).values, slopes.values)


def test_the_steps_come_in_the_stated_order():
    curves = spectra().with_subjects(np.arange(24) // 4)
    steps = [
        {"start": 0.1},
        {"exclude": [3]},
        {"transform": "sqrt"},
        {"baseline": "asymmetric"},
        {"normalise": "msc"},
        {"average": True},
        {"derivative": 1},
        {"m": 40},
    ]
    at_once = ex.prepare(curves, **{name: value for step in steps for name, value in step.items()})
    for step in steps:
        curves = ex.prepare(curves, **step)
    assert_allclose(at_once.values, curves.values, atol=1e-9)


def test_a_later_setting_does_not_repeat_the_baseline(monkeypatch):
    calls, curves = [], spectra()
    monkeypatch.setattr(corrections, "under_peaks", lambda *given: calls.append(1) or under_peaks(*given))
    for later in ({}, {"exclude": [2]}, {"lam": 1e-6}, {"m": 30}, {"normalise": "msc"}):
        ex.prepare(curves, start=0.1, baseline="asymmetric", **later)
    assert len(calls) == 1
    early = {
        "transform": "log",
        "baseline": "asymmetric",
        "normalise": "msc",
        "average": True,
        "exclude": [2],
    }
    for lam in (1e-6, 1e-5):
        ex.prepare(curves, lam=lam, **early)
    assert before_smoothing(curves, **early) is before_smoothing(curves, **early)
    assert len(calls) == 2


def test_averaging_keeps_a_paired_design_and_agrees_with_pandas():
    walking = ex.load_curves("walking_force")
    means = ex.prepare(walking, average=True, exclude=[2])
    table = walking.to_frame().drop(index=1, columns="trial").groupby(["subject", "speed"], sort=False).mean()
    assert_allclose(means.values, table)
    assert list(zip(means.ids, means.labels, strict=True)) == list(table.index)
    assert means.design.describe() == "10 subjects, 3 conditions each"
    assert list(means.info) == ["subject", "speed"]
    assert "the column “trial”," in means.notes[-1]
    for row in (0, 1, 29):
        assert_allclose(
            walking.values[rows_behind(walking, row, None, [2], True)].mean(axis=0), means.values[row]
        )
    assert rows_behind(walking, 1, None, [2], False).tolist() == [2]


def test_averaging_uses_observed_values_and_keeps_what_descriptions_hold():
    values = np.arange(5.0)[:, None] ** 2 + np.arange(6)
    values[0, 1] = values[2:4, 3] = np.nan
    info = {
        "who": ["ann", "ann", "bo", "bo", ""],
        "sex": ["", "f", "m", "m", "f"],
        "mass": [60, 62, 80, np.nan, 70],
        "scan temperature": [20.5, 21.5, 20, 20, 19],
        "visit": [1, 2, 1, 3, 1],
        "file": list("abcde"),
    }
    means = ex.prepare(ex.Curves(values, ids=info["file"], info=info, subjects="who"), average=True)
    assert_allclose(means.values, [[0.5, 2, 2.5, 3.5, 4.5, 5.5], 6.5 + np.arange(6), 16 + np.arange(6)])
    assert np.argwhere(means.filled).tolist() == [[1, 3]]
    assert means.ids.tolist() == ["ann", "bo", "e"]
    assert {name: entries.tolist() for name, entries in means.info.items()} == {
        "who": ["ann", "bo", ""],
        "sex": ["f", "m", "f"],
        "mass": [61, 80, 70],
        "scan temperature": [21, 20, 19],
    }
    assert "the columns “visit” and “file”," in means.notes[-1]


def test_averaged_visits_are_pooled_and_stay_visits(counts):
    means = ex.prepare(counts.with_subjects(np.arange(60) // 2), average=True)
    assert has_raw_visits(means)
    assert_array_equal(means.observed, counts.observed[::2] | counts.observed[1::2])


def test_with_nothing_to_average_a_note_says_so():
    means = ex.prepare(spectra(), average=True)
    assert_array_equal(means.values, spectra().values)
    assert "nothing was averaged" in means.notes[-1]


def test_a_fit_to_averages_that_takes_each_new_curve_alone_says_so():
    curves = spectra().with_subjects(np.arange(24) // 4)
    means = ex.prepare(curves, transform="log", average=True)
    with pytest.warns(UserWarning, match="means of replicates"):
        taken = Intake.of(means).take(curves)
    assert_array_equal(taken.ids, curves.ids)
    assert_allclose(taken.values, np.log(curves.values))
    assert_allclose(Intake.of(means).take(means).values, means.values)


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        ({"transform": "exp"}, "none, log, sqrt"),
        ({"baseline": "cubic"}, "none, linear"),
        ({"baseline": "linear", "stiffness": 1}, "has a stiffness"),
        ({"baseline": "asymmetric", "stiffness": 1e5}, "between 0.01 and 20"),
        ({"baseline": "quadratic", "stop": T[2]}, "at least 4 points"),
        ({"average": "no"}, "True or False"),
    ],
)
def test_bad_options_are_refused(steps, words):
    with pytest.raises(InputError, match=words):
        ex.prepare(spectra(), **steps)


def test_centred_curves_have_no_mean_to_correct_scatter_by():
    with pytest.raises(InputError, match="that is flat"):
        ex.prepare(ex.prepare(spectra(), normalise="centre"), normalise="msc")
