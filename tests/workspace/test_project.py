"""Saving and opening projects. `version_1.zip` was saved by the first version, and must open for good."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

import explorer as ex
from explorer.cli import main
from explorer.data.files import DataFile, bundle, open_file
from explorer.sources.workspace import Workspace
from explorer.ui.requests import Export
from tests.workspace.test_loader import CASES, DATED, MEASURES, TWO_WAYS
from tests.workspace.visiting import Tab, as_file, study

VERSION_1 = Path(__file__).with_name("version_1.zip")


def a_days_work():
    """The tabs, each as it was left."""
    tab = Tab("fpca").drop(TWO_WAYS).dialog("use", layout="columns").drop(open_file(CASES / "one_file_each"))
    workspace = tab.workspace
    spline = Tab("spline", workspace).drop(DATED).dialog("use", dates="dmy").set(lam=0.01)
    kernels = Tab("kernels?data=simulated&kernel=matern&nu=2", workspace)
    data = Tab("data", workspace).drop(study()).drop(as_file("measures.csv", MEASURES)).dialog("use")
    data.set(start=404, exclude="2,5-6", derivative=1, lam=0.001)
    return [spline, kernels, data, data.go_to("mahalanobis").set(alpha=0.5), data.go_to("fpca").set(k=4)]


def saved(tab):
    [download] = tab.ask(Export("project", "")).frame.downloads
    return DataFile(download.name, download.content)


def edited(project, change):
    with (
        zipfile.ZipFile(io.BytesIO(project.content)) as old,
        zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as new,
    ):
        parts = {name: old.read(name) for name in old.namelist()}
        change(index := json.loads(parts["project.json"]), parts)
        for name, content in (parts | {"project.json": json.dumps(index)}).items():
            new.writestr(name, content)
    return DataFile(project.name, packed.getvalue())


@pytest.fixture(scope="module")
def work():
    return a_days_work()


def test_a_project_brings_back_every_data_set_and_every_page(work):
    restored = Tab("fpca").drop(saved(work[-1]))
    assert (restored.address, restored.titles) == (work[-1].address, work[-1].titles)
    assert restored.go_to("mahalanobis").address == work[-2].address
    for tab in work:
        again = Tab(tab.name, restored.workspace)
        assert (again.address, again.frame.answer) == (tab.address, tab.frame.answer)


def test_a_page_of_a_project_follows_a_later_preparation(work):
    restored = Tab("fpca").drop(saved(work[-1]))
    restored.go_to("data").set(exclude="1-8")
    assert Tab("mahalanobis", restored.workspace).model.source.curves.n == 16


def test_a_project_is_json_and_the_original_files(work):
    with zipfile.ZipFile(io.BytesIO(saved(work[0]).content)) as archive:
        index = json.loads(archive.read("project.json"))
        assert archive.read(index["data_sets"][3]["files"][0]["path"]) == study().content
    assert index["version"] == 1
    assert str(CASES) not in json.dumps(index)


def test_version_1_opens():
    tab = Tab("fpca").drop(open_file(VERSION_1))
    assert tab.titles == ["mine.csv", "one_file_each", "days.csv", "study.csv, prepared", "measures.csv"]
    with zipfile.ZipFile(VERSION_1) as archive:
        rows = [line.split(",") for line in archive.read("data/4/1/study.csv").decode().splitlines()]
    raw = ex.Curves(np.array([row[2:] for row in rows[1:]], float), np.arange(400, 460, 2))
    expected = ex.prepare(raw, start=404, exclude=[2, 5, 6], derivative=1, lam=0.001)
    np.testing.assert_allclose(tab.model.source.curves.values, expected.values)
    assert (tab.model.k, tab.model.source.curves.info["fat"][:2].tolist()) == (4, [1.5, 3.5])
    spline, kernels, distance = (
        Tab(name, tab.workspace).model for name in ("spline", "kernels", "mahalanobis")
    )
    assert (spline.lam, str(spline.source.table["day"][2].date())) == (0.01, "2019-02-03")
    assert (kernels.data, kernels.kernel, kernels.nu, distance.alpha) == ("simulated", "matern", 2, 0.5)
    assert tab.pick("mine.csv").model.source.curves.n == 8
    assert tab.pick("one_file_each").model.source.curves.classes == ("barley", "wheat")


def test_the_command_takes_a_project(capsys):
    assert main(["run", "mahalanobis", "--data", str(VERSION_1), "--set", "curve=3"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert (printed["settings"]["alpha"], printed["settings"]["curve"], printed["data"]["n"]) == (0.5, 3, 21)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda index, parts: index.update(version=2), "newer version"),
        (lambda index, parts: index.update(pages=7), "damaged or edited"),
        (lambda index, parts: index["data_sets"][0].update(name="\ud800"), "damaged or edited"),
        (lambda index, parts: parts.pop("data/4/1/study.csv"), "damaged or edited"),
        (lambda index, parts: parts.update({"data/4/1/study.csv": b"1,2\n3,4\n"}), "damaged or edited"),
        (lambda index, parts: parts.update({"data/4/1/study.csv": bytes(3_000_000)}), "limit for a visitor"),
    ],
)
def test_a_project_that_cannot_be_opened_changes_nothing(change, words):
    tab = Tab("fpca", Workspace(share=2_000_000)).drop(study(seed=9))
    project = edited(open_file(VERSION_1), change)
    before = tab.address, tab.titles, tab.workspace.used()
    assert words in tab.drop(project).reply["problem"]
    assert (tab.address, tab.titles, tab.workspace.used()) == before


def test_a_damaged_project_never_gives_a_traceback():
    content, rng = VERSION_1.read_bytes(), np.random.default_rng(0)
    for _ in range(40):
        damaged = bytearray(content)
        damaged[rng.integers(len(content))] ^= 1 << rng.integers(8)
        reply = Tab("geometry").drop(DataFile("p.zip", bytes(damaged))).reply
        assert reply.get("told") or reply["problem"]


def test_damage_is_told_whatever_the_compression():
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_LZMA) as archive:
        archive.writestr("project.json", "{}" * 300)
    content = packed.getvalue()
    reply = Tab("fpca").drop(DataFile("p.zip", content[:52] + b"\xff" * 8 + content[60:])).reply
    assert "damaged or edited" in reply["problem"]


def test_a_name_in_another_encoding_than_the_systems_can_be_shown_and_saved():
    files = [
        study(f"caf\udce9 {seed}.csv", seed=seed) for seed in range(2)
    ]  # as Python gives café in Latin-1
    tab = Tab("fpca").drop(files[0]).drop(bundle(files))
    assert Tab("fpca").drop(saved(tab)).titles == ["caf? 0.csv", "caf? 0.csv and 1 more"]


def test_your_own_preparation_of_the_same_file_stays_beside_the_projects():
    project = saved(Tab("data").drop(study()).set(derivative=1))
    tab = Tab("data").drop(study()).set(exclude="2-5").drop(project)
    assert "study.csv, as you had it, is now study (2).csv." in tab.reply["told"]
    assert (tab.model.source.curves.n, tab.model.derivative) == (24, "1")
    again = Tab("data").drop(saved(tab))
    assert again.pick("study (2).csv, prepared").model.source.curves.n == 20
    assert len(again.drop(project).titles) == 2
