"""Each check finds what was planted for it, and keeps quiet otherwise."""

from dataclasses import replace

import numpy as np
import pytest

import explorer as ex
from explorer.stats.overview.replicates import ReplicateHint
from explorer.stats.progress import listening
from tests.overview.noise import KINDS, PEAKS, T, noise_file, smooth, with_idle_columns


def study(seed=0, n=60):
    rng = np.random.default_rng(seed)
    values = PEAKS + 0.3 * smooth(rng, n) + rng.normal(0, 0.02, (n, len(T)))
    return with_idle_columns(rng, ex.Curves(values, T, ids=[f"s{row + 1}" for row in range(n)]))


def changed(curves, addition):
    return replace(curves, values=curves.values + addition)


def topics(look):
    return {topic for topic, is_found in look.found.items() if is_found}


def test_a_study_with_nothing_in_it_gets_a_count_of_what_was_looked_at():
    look = ex.first_look(study())
    assert look.conclusion().startswith("Of 7 things looked at, none stands out")
    assert list(look.skipped) == ["classify"]
    outcomes = look.to_frame()["outcome"].tolist()
    assert (outcomes.count("described"), outcomes.count("nothing found")) == (2, 6)


def test_a_spike_is_named_with_its_curve_and_place():
    spike = np.outer(np.arange(60) == 11, 3 * (np.abs(T - 0.5) < 0.03))
    look = ex.first_look(changed(study(), spike))
    assert topics(look) == {"outliers"}
    assert look.sentences["outliers"].startswith("Curve s12 departs from the others from t = 0.49 to 0.51")


def test_a_gross_error_among_triplicates_cannot_hide_behind_the_law_that_it_bends():
    rng = np.random.default_rng(0)
    specimen = np.repeat(np.arange(20), 3)
    values = PEAKS + smooth(rng, 20)[specimen] + rng.normal(0, 0.01, (60, len(T)))
    values[31] += 40 * (np.abs(T - 0.5) < 0.05)
    look = ex.first_look(ex.Curves(values, T, subjects=specimen))
    assert np.flatnonzero(look.checks["outliers"].at(0.05).flagged).tolist() == [31]


def test_a_difference_that_changes_its_sign_is_two_stretches():
    curves = replace(study(), labels=np.resize(["a", "b"], 60), info={})
    curves = changed(curves, np.outer(curves.labels == "b", np.where(T < 0.5, 3, -2)))
    assert [(own.first, own.last) for own in ex.pointwise_test(curves).stretches(0.05)] == [(0, 24), (25, 49)]
    assert "from t = 0 to 0.49, where b lies" in ex.first_look(curves).sentences["groups"]


def test_a_difference_is_found_in_a_column_that_is_not_the_label():
    curves = study()
    look = ex.first_look(changed(curves, np.outer(curves.info["site"] == "east", 0.8 * (T > 0.8))))
    assert "the means differ by site" in look.findings
    assert "from t = 0.816 to 1, where east lies up to 0.8" in look.sentences["groups"]


def test_only_the_column_that_the_curves_predict_is_named():
    curves = study()
    look = ex.first_look(changed(curves, np.outer(curves.info["age"] / 60, np.sin(9 * T))))
    assert [words for words in look.findings if "predict" in words] == ["the curves predict age"]


def test_timing_and_clusters_are_hinted_at():
    assert "align" in topics(ex.first_look(ex.simulate_warped(n=30, m=60).curves))
    assert "align" not in topics(ex.first_look(ex.simulate_warped(n=30, m=60, timing=0).curves))
    apart = ex.simulate_clusters(ex.kernels.Brownian(), n_clusters=2, distance=10, n=60, m=20)
    assert "the curves fall into 2 clusters" in ex.first_look(apart).findings


def test_shuffled_triplicates_are_found_until_they_are_named():
    rng = np.random.default_rng(1)
    specimen = rng.permutation(np.repeat(np.arange(20), 3))
    scans = ex.Curves(smooth(rng, 20)[specimen] + rng.normal(0, 0.05, (60, len(T))), T)
    hint = ReplicateHint.of(scans, 0)
    assert {tuple(rows) for rows in hint.sets} <= {
        tuple(np.flatnonzero(specimen == own)) for own in range(20)
    }
    assert len(hint.sets) >= 18
    assert not ReplicateHint.of(replace(scans, subjects=specimen), 0).sets


@pytest.mark.parametrize("sample", ["mayonnaise", "dti_visits"])
def test_real_repeats_are_found_when_their_ids_are_lost(sample):
    assert ReplicateHint.of(ex.load_curves(sample).with_subjects(None), 0).sets


def test_exact_copies_are_those_that_numpy_finds():
    gait = ex.load_curves("gait")
    [rows] = ReplicateHint.of(gait, 0).sets
    _, copy_of, counts = np.unique(gait.values, axis=0, return_inverse=True, return_counts=True)
    np.testing.assert_array_equal(rows, np.flatnonzero(counts[copy_of] > 1))


def test_curves_of_one_shape_are_no_replicates_though_many_lie_close():
    for seed in range(10):
        heights = np.random.default_rng(seed).normal(size=(80, 1))
        assert not ReplicateHint.of(ex.Curves(heights * PEAKS, T), 0).sets


def test_the_unit_changes_no_finding():
    growth = ex.load_curves("growth")
    assert (
        ex.first_look(replace(growth, values=growth.values * 1e-6)).findings == ex.first_look(growth).findings
    )


def test_it_comes_piece_by_piece():
    seen = []
    with listening(lambda share, so_far: so_far and seen.append(len(so_far().waiting))):
        ex.first_look(study())
    assert seen == list(range(8, 0, -1))


@pytest.mark.parametrize("values", [np.ones((20, 10)), np.eye(2), np.ones((1, 5)), np.eye(30)[:, :2]])
def test_degenerate_curves_get_reasons_and_no_error(values):
    look = ex.first_look(ex.Curves(values))
    assert len(look.to_frame()) == 9
    assert "nan" not in repr(look)
    assert look.plot() is not None


def test_a_level_that_the_tests_cannot_resolve_is_refused():
    with pytest.raises(ex.InputError, match=r"level must be from 0\.02 to 0\.25"):
        ex.first_look(study(), level=0.001)


@pytest.mark.sweep
def test_noise_is_nearly_always_left_alone():
    rng = np.random.default_rng(7)
    assert np.mean([bool(ex.first_look(noise_file(kind, rng)).findings) for kind in 3 * list(KINDS)]) <= 0.1


def test_the_reason_for_skipping_sparse_channels_holds_no_python():
    rng = np.random.default_rng(0)
    visits = np.where(rng.random((40, len(T))).argsort(axis=1) < 5, study(n=40).values, np.nan)
    curves = ex.Curves.of_channels({"hip": ex.Curves(visits, T), "knee": ex.Curves(2 * visits, T)})
    assert ex.first_look(curves).skipped["outliers"].endswith("together: choose one channel at a time.")
