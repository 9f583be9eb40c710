"""Clusters as labels: they follow the data set, and nothing tests them against the curves that they came from."""

import io
import json
import pickle
from dataclasses import replace

import numpy as np
import pytest

import explorer as ex
from explorer.app.export import export
from explorer.cli import main
from explorer.plots.gestures import Picked
from explorer.sources.project import open_project, saved_project
from explorer.sources.workspace import Workspace
from tests.page_checks import assert_fit_for_a_worker, assert_numbers_are_exported
from tests.sessions import assert_presentable, open_session
from tests.workspace.visiting import Tab, study

REFUSAL = "clusters that were found in the curves"
CURVES = ex.simulate_clusters(ex.kernels.Brownian(), n_clusters=2, distance=10, n=30, m=12)
ON_LABELS = """mean_test pointwise_test common_pca classify compare_classifiers logistic l2_logistic select_points
    centroid_rule svm tune_svm discriminant cross_validated_discriminant shuffle_test effects"""
NEEDED = {"select_points": {"n_points": 2}, "centroid_rule": {"n_components": 2}}


@pytest.fixture(scope="module")
def found():
    return ex.cluster(CURVES, 2)


@pytest.mark.parametrize("name", ON_LABELS.split())
def test_every_test_and_error_rate_refuses_them(found, name):
    prepared = ex.prepare(found.labelled, derivative=1, smooth=False, exclude=[1]).thinned(8)
    by_hand = ex.Curves(CURVES.values, labels=found.labels == 1)
    for curves in found.labelled, prepared, by_hand, pickle.loads(pickle.dumps(by_hand)):
        with pytest.raises(ex.InputError, match=REFUSAL):
            getattr(ex, name)(curves, **NEEDED.get(name, {}))


def test_they_are_refused_as_a_column_too(found):
    described = replace(CURVES, info={"c": found.labels, "y": np.arange(30.0)}).select(slice(28))
    for call in [
        lambda: ex.regress(described, "c"),
        lambda: ex.regress(described, "y", covariates=["c"]),
        lambda: ex.regress(CURVES, found.labels),
        lambda: ex.distance_correlation(CURVES, found.labels),
        lambda: ex.svm(CURVES.values, found.labels),
        lambda: ex.discriminant(CURVES.values, found.labels),
        lambda: ex.lasso(CURVES, found.labels),
    ]:
        with pytest.raises(ex.InputError, match=REFUSAL):
            call()


def test_their_timing_is_described_and_not_tested():
    timing = ex.align(ex.cluster(ex.load_curves("pinch"), 2).labelled).timing()
    assert not timing.contrasts
    assert "so they are not tested" in timing.conclusion()


def test_two_channels_are_not_compared_within_them():
    gait = ex.load_curves("gait")
    within, pooled = (ex.covariation(own, permutations=99) for own in (ex.cluster(gait, 2).labelled, gait))
    assert within.conclusion().startswith(pooled.conclusion())


def test_labels_that_were_given_are_tested_even_if_the_clusters_match_them(found):
    assert found.agreement() == 1
    restored = replace(found.labelled, labels=found.labelled.info["true cluster"])
    assert ex.mean_test(restored, permutations=99).p_value == 0.01


def test_kept_clusters_can_be_described_and_lose_no_labels(found):
    assert ex.summarise(found.labelled).sizes.tolist() == [15, 15]
    assert found.labelled.of_classes("cluster 2").n == 15
    bare = ex.cluster(replace(CURVES, info={}), 2).labelled
    np.testing.assert_array_equal(bare.info["label"], CURVES.labels)
    assert list(ex.cluster(bare, 3).labelled.info) == ["label", "cluster", "cluster (2)"]
    with pytest.raises(ex.InputError, match="not the curves that were clustered"):
        found.as_labels_of(CURVES.select(slice(None, None, -1)))


def test_the_labels_compute_as_any_array(found):
    assert isinstance(found.labels.max(), np.integer)
    assert type(found.labels / 2) is np.ndarray
    assert np.bincount(found.labels).tolist() == [0, 15, 15]
    assert json.dumps(found.labels[:1].tolist()) in ("[1]", "[2]")


def keeping():
    tab = Tab("clusters").drop(study()).set(n_clusters=3, keep=True)
    assert "The other pages get them as labels" in tab.frame.answer
    return tab


@pytest.mark.sweep
def test_kept_clusters_follow_to_other_pages_scripts_and_projects(tmp_path, monkeypatch):
    tab = keeping()
    expected = [f"cluster {label}" for label in tab.model.results()["labels"]]
    components = Tab("fpca", tab.workspace)
    assert components.model.results()["labels"].tolist() == expected
    assert "3 clusters from k-means" in export(components.model, "html").content.decode()
    monkeypatch.chdir(tmp_path)
    (tmp_path / "study.csv").write_bytes(study().content)
    exec(export(components.model, "py").content.decode(), variables := {})
    assert variables["results"]["labels"].tolist() == expected
    for page in "groups", "classify", "logistic", "fisher", "common-pca":
        assert REFUSAL in Tab(page, tab.workspace).frame.failure, page
    assert "cluster" not in Tab("svm", tab.workspace).model.source.table
    open_project(later := Workspace(), io.BytesIO(saved_project(tab.workspace)), "project.zip")
    assert Tab("fpca", later).model.results()["labels"].tolist() == expected


@pytest.mark.sweep
def test_the_data_page_carries_them_through_a_preparation_and_lets_go_of_them():
    workspace = keeping().workspace
    data = Tab("data", workspace).set(exclude="1-2")
    np.testing.assert_array_equal(
        Tab("fpca", workspace).model.results()["labels"], data.model.source.curves.labels
    )
    back = Tab("clusters", workspace)
    assert (back.model.keep, back.model.n_clusters, back.model.source.curves.classes) == (
        True,
        3,
        ("ill", "sound"),
    )
    data.set(clusters="(none)")
    assert not Tab("groups", workspace).frame.failure
    assert not Tab("clusters", workspace).model.keep


@pytest.mark.sweep
def test_unticking_or_a_part_of_the_data_keeps_nothing():
    for change, words in [
        ({"keep": False}, ""),
        ({"n": 20}, "Nothing is kept"),
        ({"n_clusters": 1}, "no clusters to"),
    ]:
        tab = keeping().set(**change)
        assert words in tab.frame.answer
        assert Tab("fpca", tab.workspace).model.source.curves.classes == ("ill", "sound")


@pytest.mark.sweep
def test_a_link_carries_the_clusters_of_one_channel_of_a_sample():
    tab = Tab(
        "clusters?data=gait&channel=knee&n_clusters=3&method=ward&metric=mahalanobis&alpha=0.5&keep=true"
    )
    assert tab.frame.carry["query"] == "with=gait;clusters=3,ward,mahalanobis,0.5,knee"
    curves = Tab(f"fpca?{tab.frame.carry['query']}").model.source.whole
    assert curves.channels == ("hip", "knee")
    assert curves.labels.tolist() == [f"cluster {label}" for label in tab.model.results()["labels"]]
    again = Tab(f"clusters?{tab.frame.carry['query']}")
    assert (again.frame.answer, again.frame.carry) == (tab.frame.answer, tab.frame.carry)


@pytest.mark.parametrize(
    "text", ["3", "many,kmeans,l2", "3,dbscan,l2", "999,kmeans,l2", "2,kmeans,l2,auto,toe"]
)
def test_a_bad_recipe_in_a_link_gets_a_sentence(text):
    for page in "fpca", "data", "clusters":
        frame = Tab(f"{page}?data=growth;clusters={text}").frame
        assert frame.failure or frame.problems, page


@pytest.mark.sweep
def test_the_page_colours_by_a_column_and_exports_its_numbers():
    session = open_session("clusters", data="tecator", method="ward", colour="fat", m=20)
    frame = session.frame([Picked("depths", 2.8, 0)])
    assert_presentable(frame)
    figures, labels = (
        {figure.name: figure for figure in frame.board.figures},
        session.model.results()["labels"],
    )
    assert figures["scores"].color_bar.label == "fat"
    branches, cut = figures["dendrogram"].layers
    assert np.sum((branches.y[:, [0, 3]] < cut.at[0]) & (branches.y[:, [1, 2]] > cut.at[0])) == 3
    fat = ex.load_curves("tecator").info["fat"]
    means = session.model.tables()[-2].columns()["mean fat"]
    np.testing.assert_allclose(means, [fat[labels == label].mean() for label in (1, 2, 3)])
    assert_numbers_are_exported(session, ["Clusters", "Members", "Cluster means", "Composition"])
    assert_fit_for_a_worker(session)


@pytest.mark.sweep
def test_the_command_finds_the_sounds(capsys):
    main(["run", "clusters"])
    assert json.loads(capsys.readouterr().out)["results"]["sizes"] == [160, 80, 80, 80]


@pytest.mark.integration
def test_in_chromium_a_dropped_file_is_clustered_and_kept(visitor, tmp_path):
    (path := tmp_path / "study.csv").write_bytes(study(n=40).content)
    visitor.open("clusters").drop(path).finished()
    assert "fall into 2 clusters" in visitor.answer
    with visitor.redrawing():
        visitor.control("keep").check()
    visitor.go_to("groups")
    assert REFUSAL in visitor.page.locator(".board").inner_text()
    visitor.go_to("data").choose("clusters", "(none)")
    visitor.go_to("groups")
    assert REFUSAL not in visitor.page.locator(".board").inner_text()
