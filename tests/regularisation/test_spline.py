import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.interpolate import make_smoothing_spline

import explorer as ex

TRUTH = ex.simulate_scatter().truth
LOSSES = ["squared", "bernoulli", "poisson", "huber", "quantile"]


def sample(n, rng):
    x = 3 * rng.random(n)
    return x, TRUTH(x) + 0.2 * rng.normal(size=n)


def rms(values):
    return np.sqrt(np.mean(values**2))


@pytest.mark.parametrize("tuning", ["plain", "guarded"])
def test_the_crash_data_match_gss(tuning, reference, rows):
    table, known = ex.load_table("mcycle"), reference["mcycle_cubic"]
    fit = ex.smoothing_spline(table["times"], table["accel"], tuning=tuning)
    assert fit.score == pytest.approx(known["gcv"], rel=1e-7)
    assert fit.sigma**2 == pytest.approx(known["variance"], rel=1e-4)
    assert_allclose(fit.fitted[rows], known["fitted"], atol=0.005)
    assert_allclose(fit.sd[rows], known["posterior_sd"], atol=0.001)


@pytest.mark.parametrize(("n", "tolerance"), [(80, 1e-8), (1500, 2e-3)])
def test_a_given_lam_matches_scipy(n, tolerance, rng):
    x = np.linspace(0, 1, n)
    y = np.sin(9 * x) + 0.2 * rng.normal(size=n)
    theirs, fit = make_smoothing_spline(x, y, lam=n * 1e-7), ex.smoothing_spline(x, y, lam=1e-7)
    assert_allclose(fit.predict(x[:-1] + 0.3 / n), theirs(x[:-1] + 0.3 / n), atol=tolerance)
    assert_allclose(fit.derivative(x), theirs(x, 1), atol=300 * tolerance)


def test_it_is_the_posterior_under_an_integrated_wiener_prior(rng):
    x = np.r_[0, np.sort(rng.random(28)), 1]
    y, new = np.sin(5 * x) + 0.2 * rng.normal(size=30), np.array([0.2, 0.55, 1.3])
    fit = ex.smoothing_spline(x, y, lam=1e-4)

    def prior(s, t):
        low, high = np.minimum.outer(s, t), np.maximum.outer(s, t)
        return 1e6 * (1 + np.outer(s, t)) + fit.sigma**2 / (30 * 1e-4) * low**2 * (3 * high - low) / 6

    weights = np.linalg.solve(prior(x, x) + fit.sigma**2 * np.eye(30), prior(x, new)).T
    assert_allclose(fit.predict(new), weights @ y, atol=1e-4)
    assert_allclose(
        fit.predict_sd(new), np.sqrt(np.diag(prior(new, new) - weights @ prior(x, new))), rtol=0.01
    )
    draws = fit.draws(new[:2], count=20_000)
    assert_allclose(draws.mean(axis=0), fit.predict(new[:2]), atol=0.003)
    assert_allclose(draws.std(axis=0), fit.predict_sd(new[:2]), rtol=0.02)
    # Under the prior, f′ is a Wiener process.
    paths = fit.draws([0.2, 0.201, 0.7, 0.701], count=5000, prior=True)
    assert np.var(paths @ [1, -1, -1, 1] / 0.001) == pytest.approx(0.5 * fit.solution.prior_scale, rel=0.1)


@pytest.mark.parametrize("order", [1, 2, 3])
def test_a_periodic_spline_is_a_fourier_filter(order, rng):
    x, y = np.arange(48) / 2, rng.normal(size=48)
    lam = 25.0 ** (-2 * order)
    aliases = np.arange(1, 48)[:, None] + 48 * np.arange(-20_000, 20_001)
    strength = ((2 * np.pi * aliases) ** (-2.0 * order)).sum(axis=1)
    expected = np.fft.ifft(np.fft.fft(y) * np.r_[1, strength / (strength + lam)]).real
    fit = ex.smoothing_spline(x, y, order=order, lam=lam, period=24)
    assert_allclose(fit.fitted, expected, atol=1e-5)
    assert_allclose(fit.predict(x + 72.1), fit.predict(x + 0.1), atol=1e-9)


@pytest.mark.parametrize("order", [1, 2, 3])
def test_a_huge_lam_leaves_the_least_squares_polynomial(order, rng):
    x, y = sample(300, rng)
    fit, new = ex.smoothing_spline(x, y, order=order, lam=1e12), np.linspace(-2, 5, 9)
    assert_allclose(fit.predict(new), np.polyval(np.polyfit(x, y, order - 1), new), atol=1e-6)
    assert fit.df == pytest.approx(order)


@pytest.mark.parametrize("loss", LOSSES)
def test_units_dates_and_order_change_nothing(loss, rng):
    x, y = ex.simulate_scatter(loss=loss, n=150).table.values()
    fit, shuffled = ex.smoothing_spline(x, y, loss=loss), rng.permutation(150)
    stamps = pd.Timestamp("2024-03-01") + pd.to_timedelta(np.round(x * 86400), unit="s")
    forms = [
        x * 0.001,
        x * 86400 + 1.7e9,
        stamps,
        pd.Series(stamps.tz_localize("Asia/Tokyo")),
        stamps.astype(str),
    ]
    for form in forms:
        other = ex.smoothing_spline(form, y, loss=loss)
        assert_allclose(other.fitted, fit.fitted, atol=1e-5)
        assert_allclose(other.predict(form[:3]), fit.fitted[:3], atol=1e-5)
        assert other.lam == pytest.approx(fit.lam, rel=1e-3)
    assert_allclose(
        ex.smoothing_spline(x[shuffled], y[shuffled], loss=loss).fitted, fit.fitted[shuffled], atol=1e-8
    )
    if loss not in ("bernoulli", "poisson"):
        for scale, shift in (1e-9, 0), (1e3, 1e9):
            moved = ex.smoothing_spline(x, scale * y + shift, loss=loss)
            assert_allclose((moved.fitted - shift) / scale, fit.fitted, atol=1e-4)


AWKWARD = {
    "near-ties": lambda rng: np.repeat(3 * rng.random(250), 2) + 1e-12 * rng.random(500),
    "ties": lambda rng: rng.integers(0, 31, 500) / 10,
    "jittered design": lambda rng: rng.integers(0, 31, 500) / 10 + 1e-9 * rng.random(500),
    "one far point": lambda rng: np.r_[3 * rng.random(499), 3000],
    "skewed": lambda rng: rng.lognormal(-1, 2, 500),
    "a wide gap": lambda rng: np.r_[rng.random(250), 50 + rng.random(250)],
}


@pytest.mark.parametrize("order", [1, 2, 3])
@pytest.mark.parametrize("design", AWKWARD)
def test_awkward_designs(design, order, rng):
    x = AWKWARD[design](rng)
    fit = ex.smoothing_spline(x, TRUTH(x) + 0.2 * rng.normal(size=500), order=order)
    assert rms(fit.fitted - TRUTH(x)) < 0.09
    assert 0.17 < fit.sigma < 0.23
    assert fit.df == pytest.approx(np.sum(fit.sd**2) / fit.sigma**2, rel=1e-3)


def test_rows_with_gaps_are_left_out_and_counted(rng):
    x, y = sample(60, rng)
    fit = ex.smoothing_spline(np.r_[np.nan, 1.0, x], pd.Series([0.3, None, *y], dtype="Float64"))
    clean = ex.smoothing_spline(x, y)
    assert (fit.n, fit.n_missing) == (60, 2)
    assert_allclose(fit.fitted, np.r_[np.nan, clean.predict(1.0), clean.fitted])
    assert_allclose(fit.sd, np.r_[np.nan, clean.predict_sd(1.0), clean.sd])


@pytest.mark.parametrize("loss", ["squared", "huber", "quantile"])
@pytest.mark.parametrize("slope", [0, 2])
def test_data_without_noise(slope, loss):
    x = np.arange(30.0)
    assert_allclose(ex.smoothing_spline(x, 5 + slope * x, loss=loss).fitted, 5 + slope * x, atol=1e-6)


def test_the_default_does_not_interpolate_where_plain_gcv_does():
    dfs, risks = np.empty((2, 2, 150))
    for seed in range(150):
        x, y = ex.simulate_scatter(n=20, seed=seed).table.values()
        fits = [ex.smoothing_spline(x, y, tuning="plain"), ex.smoothing_spline(x, y)]
        dfs[:, seed], risks[:, seed] = [fit.df for fit in fits], [rms(fit.fitted - TRUTH(x)) for fit in fits]
    assert (dfs[0] > 17).sum() >= 5
    assert dfs[1].max() < 16
    assert risks[1].mean() < risks[0].mean()


@pytest.mark.parametrize(
    ("loss", "curve", "n", "repeats"),
    [
        ("squared", "wahba", 100, 150),
        ("bernoulli", "cycle", 300, 30),
        ("poisson", "cycle", 100, 30),
        ("huber", "wahba", 100, 20),
        ("quantile", "wahba", 200, 20),
    ],
)
def test_each_loss_is_tuned_well_and_its_band_covers(loss, curve, n, repeats):
    covered, inefficiency = [], []
    for seed in range(repeats):
        example = ex.simulate_scatter(loss=loss, curve=curve, n=n, seed=seed, quantile=0.75)
        x, y = example.table.values()
        fit, truth = ex.smoothing_spline(x, y, loss=loss, quantile=0.75), example.truth(x)
        low, high = fit.band(x)
        covered.append(np.mean((low < truth) & (truth < high)))
        inefficiency.append(np.mean((fit.fitted - truth) ** 2) / fit.risks(truth).min())
    assert 0.92 <= np.mean(covered) <= 0.98
    assert np.median(inefficiency) < 1.3


def test_a_quantile_has_its_share_below_and_huber_ignores_a_wild_point(rng):
    x, y = sample(2000, rng)
    assert np.mean(y < ex.smoothing_spline(x, y, loss="quantile", quantile=0.9).fitted) == pytest.approx(
        0.9, abs=0.01
    )
    y[0] = 1e6
    assert rms(ex.smoothing_spline(x[:200], y[:200], loss="huber").fitted - TRUTH(x[:200])) < 0.08


@pytest.mark.parametrize(("curve", "n", "error"), [("waves", 5000, 0.05), ("wahba", 100_000, 0.005)])
def test_the_reduced_basis_grows_as_needed(curve, n, error, rng):
    truth, x = ex.simulate_scatter(curve=curve).truth, 3 * rng.random(n)
    fit = ex.smoothing_spline(x, truth(x) + 0.2 * rng.normal(size=n))
    assert rms(fit.fitted - truth(x)) < error
    assert not fit.limited


def test_waves_too_fast_for_the_first_basis_are_found(rng):
    x = np.linspace(0, 1, 3000)
    truth = 0.3 * np.sin(2 * np.pi * 70 * x)
    assert rms(ex.smoothing_spline(x, truth + 0.2 * rng.normal(size=3000)).fitted - truth) < 0.07


def test_constraints_hold_between_the_points_and_at_every_lam():
    fine = np.linspace(0, 3, 3001)
    x, y = ex.simulate_scatter(curve="peaks").table.values()
    assert ex.smoothing_spline(x, y).predict(fine).min() < 0
    positive = ex.smoothing_spline(x, y, positive=True, jumps=[1.5])
    falling = ex.smoothing_spline(x, y, monotone="decreasing", jumps=[0.7])
    for lam in None, 1e-10, 1.0:
        assert positive.at(lam)._link(np.linspace(x[0], x[-1], 3001)).min() > -1e-9
        assert np.diff(falling.at(lam).predict(fine)).max() < 1e-9


def test_counts_over_four_decades(rng):
    x = np.linspace(0, 1, 150)
    rate = 0.05 + 1000 * np.exp(-(((x - 0.4) / 0.08) ** 2)) + 100 * np.exp(-(((x - 0.8) / 0.05) ** 2))
    assert (
        np.mean((ex.smoothing_spline(x, rng.poisson(rate), loss="poisson").fitted - rate) ** 2 / rate) < 0.5
    )


def test_a_jump_is_estimated_with_its_error():
    x, y = ex.simulate_scatter(curve="jump", n=1000).table.values()
    fit = ex.smoothing_spline(x, y, jumps=[1.8])
    assert abs(fit.jump_sizes[0] - 0.9) < 2.5 * fit.jump_sds[0] < 0.2
    assert np.diff(fit.predict([1.8, 1.8 + 1e-9]))[0] == pytest.approx(fit.jump_sizes[0])


X = np.arange(20.0)


@pytest.mark.parametrize(
    ("x", "y", "options", "words"),
    [
        (X, X[:5], {}, "one value for each"),
        (X, X * np.nan, {}, "at least 4 complete rows"),
        (X * 0, X, {}, "distinct values of x"),
        (["a"] * 20, X, {}, "numbers or dates"),
        (X, np.r_[np.inf, X[1:]], {}, "infinite"),
        (X, X, {"lam": -1}, "lam must be"),
        (X, X, {"order": 4}, "order must be"),
        (X, X, {"loss": "hinge"}, "loss must be"),
        (X, X, {"loss": "bernoulli"}, "two values"),
        (X, X > 9, {"loss": "bernoulli"}, "perfectly separated"),
        (X, -X, {"loss": "poisson"}, "counts"),
        (X, X, {"jumps": [25]}, "both sides"),
        (X, X, {"period": 20, "monotone": "increasing"}, "cannot be monotone"),
    ],
)
def test_bad_input_gets_a_sentence(x, y, options, words):
    with pytest.raises(ex.InputError, match=words):
        ex.smoothing_spline(x, y, **options)


def test_curves_are_smoothed_one_by_one_and_keep_their_names():
    growth = ex.load_curves("growth")
    smooth, splines = ex.smooth_curves(growth), ex.curve_splines(growth)
    for row in 0, 50:
        alone = ex.smoothing_spline(growth.grid, growth.values[row])
        assert_allclose(smooth.values[row], alone.fitted)
        assert splines.lam[row] == pytest.approx(alone.lam)
        for order in 1, 2:
            found = ex.smooth_curves(growth, derivative=order).values[row]
            assert_allclose(found, alone.derivative(growth.grid, order=order), atol=1e-7)
    assert_allclose(ex.smooth_curves(growth, lam=1e-4).values[50], alone.at(1e-4).fitted)
    assert (smooth.ids == growth.ids).all()
    assert (smooth.classes, smooth.t_name) == (growth.classes, growth.t_name)


def test_every_channel_is_kept_monotone():
    growth = ex.load_curves("growth")
    both = ex.smooth_curves(ex.Curves.of_channels({"a": growth, "b": growth}), derivative=1, monotone=True)
    assert ex.smooth_curves(growth, derivative=1).values.min() < 0
    assert min(both.channel(name).values.min() for name in "ab") >= 0
