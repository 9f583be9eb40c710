"""What the functions make of several channels."""

from dataclasses import replace

import numpy as np
import pytest

import explorer as ex
from tests.calibration import designs

GAIT = ex.load_curves("gait")


def two_channels(rng, design, shift=0.0):
    """The second follows the first, and has a shift in the last class."""
    first = design(rng).curves
    own = designs.gaussian(rng, first.design.n_subjects)[first.design.subject]
    second = first.values + 0.3 * own + shift * (first.labels == first.classes[-1])[:, None]
    return ex.Curves.of_channels({"a": first, "b": replace(first, values=second)})


def in_other_units(curves):
    a, b = curves.each_channel
    return ex.Curves.of_channels({"b": replace(b, values=1e4 * b.values - 7), "a": a})


def test_the_joint_distance_is_that_of_the_scaled_channels():
    curves = two_channels(np.random.default_rng(0), designs.independent)
    scaled = [
        own.values * np.sqrt(curves.weights / (own.values.var(axis=0, ddof=1) @ curves.weights))
        for own in curves.each_channel
    ]
    joined = np.hstack(scaled)
    difference = joined[curves.labels == 1].mean(axis=0) - joined[curves.labels == 0].mean(axis=0)
    covariance = np.cov(joined.T)
    solved = np.linalg.solve(covariance + 0.01 * np.eye(len(covariance)), difference)
    assert ex.mean_test(curves, alpha=0.01, permutations=99).distance == pytest.approx(
        np.sqrt(solved @ covariance @ solved)
    )


@pytest.mark.parametrize("design", [designs.independent, designs.repeated, designs.paired])
def test_the_joint_test_heeds_neither_units_nor_the_order_of_channels(design):
    curves = two_channels(np.random.default_rng(1), design)
    test, other = (ex.mean_test(own, permutations=999) for own in (curves, in_other_units(curves)))
    assert other.distance == pytest.approx(test.distance)
    assert other.p_value == pytest.approx(test.p_value, abs=0.06)  # the shuffles are others
    assert "a and b together" in test.conclusion()


@pytest.mark.sweep
def test_the_joint_test_finds_what_no_channel_shows_alone():
    rng, found = np.random.default_rng(2), []
    for _ in range(40):
        curves = two_channels(rng, designs.independent, shift=0.35)
        found.append(
            [ex.mean_test(own, permutations=199).p_value <= 0.05 for own in (curves, *curves.each_channel)]
        )
    jointly, *alone = np.mean(found, axis=0)
    assert jointly > 0.75
    assert max(alone) < 0.35


@pytest.mark.sweep
@pytest.mark.parametrize(
    "design", [designs.independent, designs.repeated, designs.paired, designs.unbalanced]
)
def test_the_joint_test_keeps_its_level(design):
    rng = np.random.default_rng(3)
    alarms = sum(
        ex.mean_test(two_channels(rng, design), permutations=199).p_value <= 0.05 for _ in range(200)
    )
    assert 2 <= alarms <= 19  # of a binomial law with mean 10


@pytest.mark.parametrize("method", [ex.summarise, ex.mahalanobis, ex.pointwise_test, ex.logistic])
def test_a_method_for_one_channel_takes_the_first_and_says_so(method):
    curves = replace(GAIT, labels=np.arange(GAIT.n) % 2)
    both, hip = method(curves), method(curves.channel("hip"))
    assert both.to_frame().equals(hip.to_frame())
    for words in (" ".join(repr(both).split()), both.method_description()):
        assert "only hip was analysed" in words
    assert "was analysed" not in repr(hip) + hip.method_description()


def test_a_fit_to_one_channel_takes_that_channel_of_new_curves():
    curves = replace(GAIT, labels=np.arange(GAIT.n) % 2)
    fit = ex.logistic(curves.channel("knee"))
    np.testing.assert_array_equal(fit.predict(curves), fit.predict(curves.channel("knee")))
    with pytest.raises(ex.InputError, match="hold knee, and the new curves hold hip"):
        fit.predict(curves.channel("hip"))


def test_arrays_become_channels_and_every_channel_is_prepared():
    layers = [own.values for own in GAIT.each_channel]
    for axis in (1, 2):
        curves = ex.Curves(np.stack(layers, axis), GAIT.grid, channel_names=["hip", "knee"])
        prepared, alone = (
            ex.prepare(own, derivative=1, exclude=[2]) for own in (curves, GAIT.channel("knee"))
        )
        np.testing.assert_allclose(prepared.channel("knee").values, alone.values)
