"""Smoothed, rotated and joint components."""

import numpy as np
import pytest
from scipy.interpolate import CubicSpline
from scipy.linalg import eigh, subspace_angles
from scipy.stats import special_ortho_group

import explorer as ex
from explorer.stats.components.truth import mean_distance
from explorer.stats.components.varimax import varimax
from tests.components.waves import COMPARED, T, X, Y, two_channels

GAIT = ex.load_curves("gait")
ADJUSTMENTS = [{}, {"lam": 1e-5}, {"varimax": 3}, {"smooth": True, "periodic": True, "varimax": 2}]
# From Rscript benchmarks/components.R, with fda 6.3.0. Its varimax sums over 501 points, with whole weights at the ends.
FROM_R = {
    "smoothed": ([0.821510606, 0.010460073, 0.640311320], 1e-4),
    "varimax": ([0.33363528, 0.28560375, 0.26477196], 1e-3),
    "joint": ([0.467395204, 0.208648692, 0.082422767], 1e-7),
    "bspline": ([0.66259960, 0.65472399, -0.63663607], 1e-7),
    "fourier": ([0.69542521, 0.57376239, -0.53017886], 1e-7),
}


@pytest.mark.parametrize("name", FROM_R)
def test_the_numbers_are_those_of_r(name):
    expected, tolerance = FROM_R[name]
    np.testing.assert_allclose(COMPARED[name](), expected, atol=tolerance)


def test_smoothed_components_span_those_of_the_generalised_eigenproblem_on_an_uneven_grid():
    curves, lam = ex.load_curves("growth"), 1e-4
    unit = (curves.grid - curves.grid[0]) / np.ptp(curves.grid)
    fine, weights = np.linspace(0, 1, 20_001), curves.weights / np.ptp(curves.grid)
    bends = CubicSpline(unit, np.eye(curves.m), bc_type="natural")(fine, 2)
    covariance = np.cov((curves.values * weights).T)
    expected = eigh(covariance, np.diag(weights) + lam * bends.T @ bends / len(fine))[1][:, ::-1]
    found = ex.fpca(curves, n_components=3, lam=lam).components
    for k in 1, 2, 3:
        assert subspace_angles(found[:k].T, expected[:, :k]).max() < 1e-3


def test_the_ends_of_lam_give_the_plain_components_and_straight_lines():
    curves = ex.load_curves("growth")
    plain, rough, stiff = (ex.fpca(curves, n_components=2, lam=lam) for lam in (None, 1e-16, 1e4))
    np.testing.assert_allclose(rough.components, plain.components, atol=1e-6)
    assert np.polyfit(curves.grid, stiff.components.T, 1, full=True)[1].max() < 1e-8


@pytest.mark.parametrize("options", ADJUSTMENTS)
def test_scores_are_integrals_and_their_variances_are_the_shares(options):
    pca = ex.fpca(GAIT, n_components=4, **options)
    shapes = np.hstack([part.shapes for part in pca.expansions])
    np.testing.assert_allclose(shapes * np.tile(GAIT.weights, 2) @ shapes.T, np.eye(4), atol=1e-9)
    np.testing.assert_allclose(pca.scores.var(axis=0, ddof=1), pca.eigenvalues)
    np.testing.assert_allclose(pca.transform(GAIT.select([3, 7])), pca.scores[[3, 7]], atol=1e-9)
    np.testing.assert_allclose(pca.channel_shares.sum(axis=1), 1)
    assert all(len(pca.to_frame(table.title)) for table in pca.tables())


@pytest.mark.parametrize("options", ADJUSTMENTS)
def test_no_unit_or_order_changes_a_share(options):
    hip, knee = (GAIT.channel(name).values[::-1] for name in GAIT.channels)
    other = ex.fpca(two_channels(hip / 57 + 9, knee * 1e6, 5 + 100 * GAIT.grid), n_components=4, **options)
    pca = ex.fpca(GAIT, n_components=4, **options)
    np.testing.assert_allclose(other.explained, pca.explained, rtol=1e-6)
    np.testing.assert_allclose(other.channel_shares, pca.channel_shares, atol=1e-6)


def test_all_joint_components_rebuild_both_channels_in_their_own_units():
    pca = ex.fpca(two_channels(X, 1000 * Y, T))
    np.testing.assert_allclose(pca.reconstruct(len(pca.eigenvalues)), np.stack([X, 1000 * Y], 1), atol=1e-6)


def test_a_flat_channel_adds_nothing():
    pca = ex.fpca(two_channels(np.ones_like(X), X, T), n_components=3)
    np.testing.assert_allclose(pca.explained, ex.fpca(ex.Curves(X, T), n_components=3).explained)
    assert not pca.channel_shares[:, 0].any()


def test_varimax_unmixes_bumps_and_rotation_keeps_the_rebuilt_curves():
    bumps = np.kron(np.eye(5), np.hanning(20) / np.linalg.norm(np.hanning(20)))
    found = varimax(special_ortho_group.rvs(5, random_state=0) @ bumps, np.ones(100))
    np.testing.assert_allclose(np.abs(found @ bumps.T).max(axis=0), 1, atol=1e-9)
    curves = ex.Curves(X, T)
    np.testing.assert_allclose(
        ex.fpca(curves, varimax=4).reconstruct(4), ex.fpca(curves).reconstruct(4), atol=1e-9
    )


def test_periodic_components_join_up():
    closed = np.c_[X[:, :-1], X[:, 0]]
    components = ex.fpca(ex.Curves(closed, T), n_components=2, lam=1e-5, periodic=True).components
    np.testing.assert_allclose(components[:, 0], components[:, -1], atol=1e-9)


def test_copies_of_a_subjects_curve_do_not_talk_lam_down():
    paths = ex.simulate(ex.kernels.Brownian(), n=15, m=40, seed=1)
    subjects = np.repeat(np.arange(15), 4)
    values = paths.values[subjects] + np.random.default_rng(0).normal(0, 1e-3, (60, 40))
    by_subject, by_curve = (ex.fpca(ex.Curves(values, subjects=own), smooth=True) for own in (subjects, None))
    assert by_subject.lam > 30 * by_curve.lam
    assert "folds of subjects" in by_subject.method_description()


@pytest.mark.sweep
def test_the_chosen_lam_brings_noisy_components_nearer_to_the_truth():
    kernel, distances = ex.kernels.Matern(0.3), []
    for seed in range(10):
        paths = ex.simulate(kernel, n=40, m=60, seed=seed)
        noisy = ex.Curves(paths.values + np.random.default_rng(seed).normal(0, 1, (40, 60)), paths.grid)
        fits = ex.fpca(noisy, smooth=True), ex.fpca(noisy)
        distances.append(
            [mean_distance(ex.spectrum(kernel, paths.grid), fit.expansions[0], 3) for fit in fits]
        )
    smoothed, plain = np.mean(distances, axis=0)
    assert smoothed < 0.8 * plain


@pytest.mark.parametrize(
    ("curves", "options", "words"),
    [
        (GAIT, {"periodic": True}, "add smooth=True"),
        (GAIT, {"varimax": 21}, "varimax"),
        (GAIT, {"n_components": 2, "varimax": 3}, "varimax"),
        (GAIT, {"lam": -1}, "lam"),
        (GAIT.select([0, 1]), {"smooth": True}, "give lam a value"),
        (GAIT.thinned(3), {"lam": 1}, "at least 4 points"),
    ],
)
def test_what_cannot_be_done_is_refused(curves, options, words):
    with pytest.raises(ex.InputError, match=words):
        ex.fpca(curves, **options)
