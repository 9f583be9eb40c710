"""Whether two channels vary together."""

import numpy as np
import pytest

import explorer as ex
from explorer.stats.components.pairing import Pairing
from tests.calibration.designs import GRID, gaussian
from tests.components.designs import NULL_DESIGNS, classes, conditions
from tests.components.waves import two_channels

GAIT = ex.load_curves("gait")
HIP, KNEE = (GAIT.channel(name).values for name in GAIT.channels)


def test_the_measures_are_those_of_dcor_and_numpy_in_any_unit():
    """dcor 0.7: distance_correlation of the two channels' values times the roots of the trapezoid weights."""
    found = ex.covariation(two_channels(HIP * 1e-9, KNEE * 1e9 + 1e9, GAIT.grid), permutations=199)
    assert found.statistic == pytest.approx(0.6255045644511572)
    np.testing.assert_allclose(found.correlation, np.corrcoef(HIP.T, KNEE.T)[:20, 20:], atol=1e-9)
    assert found.found


def test_a_lagged_link_is_found_where_it_is():
    x, y = np.random.default_rng(0).standard_normal((2, 80, 12))
    y[:, 9] = -3 * x[:, 2] + y[:, 9] / 3
    found = ex.covariation(two_channels(x, y, np.arange(12)), permutations=199)
    assert np.argwhere(np.abs(found.correlation) > found.threshold).tolist() == [[2, 9]]
    assert "−0.99, is between hip at t = 2 and knee at t = 9" in found.conclusion()


def test_a_link_without_correlation_is_found():
    x = gaussian(np.random.default_rng(0), 40)
    x = np.vstack([x, -x])
    found = ex.covariation(two_channels(x, x**2, GRID), permutations=199)
    assert found.found
    assert "No single pair of points stands out" in found.conclusion()


def test_a_difference_between_classes_counts_only_if_they_are_pooled():
    curves = classes(np.random.default_rng(1))
    within, pooled = (ex.covariation(curves, within_classes=way, permutations=199) for way in (True, False))
    assert (within.found, pooled.found) == (False, True)
    assert "within classes" in within.conclusion()
    assert "classes are pooled" in pooled.conclusion()
    assert not within.to_frame()["beyond chance"].any()


def test_a_shuffle_moves_whole_subjects_and_keeps_each_rows_class():
    pairing = Pairing.of(conditions(np.random.default_rng(0)).design)
    design = pairing.design
    orders = pairing.orders(20, np.random.default_rng(0))
    assert (orders != np.arange(design.n)).any()
    for order in orders:
        assert sorted(order) == list(range(design.n))
        np.testing.assert_array_equal(design.group[order], design.group)
        assert len(set(zip(design.subject, design.subject[order], strict=True))) == design.n_subjects


@pytest.mark.parametrize("name", NULL_DESIGNS)
@pytest.mark.sweep
def test_false_alarms_are_rare_on_awkward_designs(name):
    rng, studies = np.random.default_rng(0), 8 if name == "sparse" else 150
    found = [ex.covariation(NULL_DESIGNS[name](rng), permutations=39, seed=seed) for seed in range(studies)]
    most = 0.05 + 2.5 * np.sqrt(0.05 * 0.95 / studies)
    assert np.mean([each.found for each in found]) <= most
    assert np.mean([np.abs(each.correlation).max() > each.threshold for each in found]) <= most


def test_a_link_is_found_among_subjects_in_several_conditions():
    curves = conditions(np.random.default_rng(0))
    knee = curves.channel("knee").values + curves.values
    linked = two_channels(curves.values, knee, GRID, labels=curves.labels, subjects=curves.subjects)
    found = ex.covariation(linked, permutations=199)
    assert found.found
    assert f"{curves.n - len(found.rows)} curves" in found.conclusion()


@pytest.mark.parametrize(
    ("curves", "options", "words"),
    [
        (GAIT.channel("hip"), {}, "one channel"),
        (GAIT, {"channels": "hip"}, "two different ones"),
        (GAIT, {"channels": ["hip", "ankle"]}, "no channel 'ankle'"),
        (GAIT.select([0, 1, 2]), {}, "no test could reach"),
        (two_channels(HIP, KNEE, subjects=np.arange(39) % 2), {}, "name no subjects"),
        (two_channels(HIP, KNEE, labels=np.arange(39)), {}, "pool the classes"),
        (two_channels(HIP, 0 * KNEE + 0.1), {}, "knee do not differ"),
        (two_channels(np.ones((5001, 2)), np.ones((5001, 2))), {}, "at most 5,000"),
    ],
)
def test_what_cannot_be_tested_is_refused(curves, options, words):
    with pytest.raises(ex.InputError, match=words):
        ex.covariation(curves, **options)
