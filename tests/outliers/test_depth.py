"""Band depth, Sun and Genton's boxplot and directional outlyingness."""

import json
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

import explorer as ex
from explorer.stats.depth.boxplot import band_depth
from tests.rkhs.outlier_samples import T, gaussian, in_channels, tied_channels, without_ties

PEERS = json.loads((Path(__file__).parents[1] / "reference" / "depth.json").read_text())
METHODS = ex.sun_genton_boxplot, ex.directional_outlyingness


def numbers(curves, **options):
    boxplot, measured = (method(curves, **options) for method in METHODS)
    return np.column_stack([boxplot.depth, boxplot.reach, np.abs(measured.magnitude), measured.shape])


@pytest.mark.parametrize("sample", PEERS["scikit-fda"])
def test_against_scikit_fda(sample):
    curves, theirs = ex.load_curves(sample), PEERS["scikit-fda"][sample]
    boxplot, measured = (method(curves, within_classes=False) for method in METHODS)
    np.testing.assert_allclose(boxplot.depth, theirs["depth"], atol=1e-9)
    assert np.flatnonzero(boxplot.outside).tolist() == theirs["outside"]
    np.testing.assert_allclose(measured.magnitude, theirs["magnitude"], atol=1e-9)
    np.testing.assert_allclose(measured.shape, theirs["shape"], atol=1e-9)


def test_against_r():
    """R weighs all points alike, and gives tied values their average rank in place of counting the pairs."""
    curves, theirs = without_ties(ex.load_curves("gasoline")), PEERS["R"]["gasoline"]
    depth = band_depth(curves.values, np.ones(curves.m), np.ones(curves.n))
    np.testing.assert_allclose(depth, theirs["depth"], atol=1e-12)
    boxplot = ex.sun_genton_boxplot(curves)
    assert np.flatnonzero(boxplot.outside).tolist() == theirs["outside"] != []
    np.testing.assert_array_equal(boxplot.lines()["median curve"], curves.values[theirs["median"]])


def test_band_depth_counts_the_pairs_even_with_ties_on_an_uneven_grid():
    values, grid = np.random.default_rng(0).poisson(2, (9, 5)), [0, 1, 3, 4, 10]
    enclosed = [
        (np.minimum(*pair) <= values) & (values <= np.maximum(*pair)) for pair in combinations(values, 2)
    ]
    expected = np.trapezoid(np.mean(enclosed, axis=0), grid) / 10
    np.testing.assert_allclose(ex.sun_genton_boxplot(ex.Curves(values, grid)).depth, expected)


def test_parallel_curves_have_the_boxplot_of_their_levels_and_no_shape():
    levels = np.array([-4, -3, -2, -1, 0, 1, 2, 7.9, 8.1])
    curves = ex.Curves(levels[:, None] + np.sin(T), T)
    boxplot, measured = (method(curves) for method in METHODS)
    heights = [line[0] for line in boxplot.lines().values()]
    np.testing.assert_allclose(heights, [-8, -4, -2, 0, 2, 7.9, 8])
    assert np.flatnonzero(boxplot.outside).tolist() == [8]
    np.testing.assert_allclose(measured.magnitude, levels / 2, atol=1e-12)
    np.testing.assert_allclose(measured.shape, 0, atol=1e-12)


def test_a_point_where_all_curves_agree_makes_no_outlier():
    values = gaussian(np.random.default_rng(1), 80)
    curves = ex.Curves(values - values[:, :1] + 0.3, T)
    assert np.isfinite(numbers(curves)).all()
    assert ex.sun_genton_boxplot(curves).outside.sum() <= 2


@pytest.mark.parametrize("n_channels", [1, 2, 3])
def test_units_and_the_order_of_the_rows_do_not_matter(n_channels):
    values = gaussian(np.random.default_rng(2), 30 * n_channels).reshape(n_channels, 30, -1)
    rescaled = [own[::-1] * unit + 7 * unit for own, unit in zip(values, (1e6, 1e-6, 3), strict=False)]
    np.testing.assert_allclose(
        numbers(in_channels(*rescaled))[::-1], numbers(in_channels(*values)), atol=1e-8
    )


def test_each_class_is_measured_alone():
    growth = ex.load_curves("growth")
    np.testing.assert_allclose(numbers(growth)[growth.labels == "girl"], numbers(growth.of_classes("girl")))


def test_a_subject_with_many_trials_moves_neither_the_box_nor_the_median():
    values = gaussian(np.random.default_rng(3), 21)
    values[0] += 10
    rows = np.r_[np.arange(21), np.zeros(30, int)]
    repeated = ex.Curves(values[rows], T, subjects=rows)
    assert ex.sun_genton_boxplot(repeated).outside[rows == 0].all()
    np.testing.assert_allclose(numbers(repeated)[:21, 2:], numbers(ex.Curves(values, T))[:, 2:])


def test_two_channels_come_near_the_supremum_over_all_directions():
    rng = np.random.default_rng(4)
    points = rng.normal(size=(201, 2)) @ [[1, 0.6], [0, 0.8]]
    measured = ex.directional_outlyingness(in_channels(*points.T[..., None].repeat(len(T), axis=2)))
    angles = np.linspace(0, np.pi, 2000)
    projected = points @ [np.cos(angles), np.sin(angles)]
    deviations = np.abs(projected - np.median(projected, axis=0))
    ratios = measured.magnitude / (deviations / np.median(deviations, axis=0)).max(axis=1)
    assert ratios.max() < 1.005
    assert np.median(ratios) > 0.95


def test_channels_that_go_against_each_other_stand_out():
    measured = ex.directional_outlyingness(in_channels(*tied_channels(np.random.default_rng(5), 100)))
    assert set(np.argsort(-(measured.magnitude**2) - measured.shape)[:3]) == {0, 1, 2}


@pytest.mark.parametrize("method", METHODS)
def test_refusals(method):
    with pytest.raises(ex.InputError, match="sparse curve"):
        method(ex.load_curves("cd4"))
    with pytest.raises(ex.InputError, match="8"):
        method(ex.load_curves("growth").select(slice(5)))
