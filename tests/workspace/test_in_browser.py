"""The ways in which a visitor could lose their data or see the wrong ones, in Chromium."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser import Visitor, serving
from tests.data.files import file, wide
from tests.data.test_trials_in_a_table import strides
from tests.workspace.test_amending import STUDY, SUBJECTS
from tests.workspace.test_loader import CASES, DATED, LIST, STRAY, pairs
from tests.workspace.test_project import VERSION_1
from tests.workspace.visiting import as_file, study

pytestmark = pytest.mark.integration


@pytest.fixture
def on_disk(tmp_path):
    def write(file):
        (path := tmp_path / file.name).write_bytes(file.content)
        return path

    return write


@pytest.fixture
def prepared(visitor, on_disk):
    """The data page, on 21 of the 24 curves of first.csv."""
    visitor.open("data").drop(on_disk(study("first.csv")))
    with visitor.redrawing():
        visitor.control("exclude").fill("2,5-6")
        visitor.page.keyboard.press("Enter")
    visitor.settled_url()
    assert "21 curves" in visitor.answer
    return visitor


def caption(visitor):
    return visitor.page.locator("aside .footer")


def test_a_refused_file_leaves_the_first_and_its_preparation(prepared, on_disk):
    before = prepared.answer
    for refused, words in ((STRAY, "oops"), (LIST, "shopping.txt")):
        prepared.drop(on_disk(refused))
        expect(prepared.dialog.get_by_role("alert")).to_contain_text(words)
        expect(prepared.dialog.get_by_role("button", name="Add")).to_be_disabled()
        prepared.press("Cancel")
        assert prepared.answer == before
    expect(caption(prepared.go_to("fpca"))).to_contain_text("21 curves")
    expect(caption(prepared.open("fpca"))).to_contain_text("21 curves")


def test_after_a_restart_or_for_a_stranger_the_page_asks_for_the_file(prepared, chromium, on_disk):
    answer, link = prepared.go_to("groups").answer, prepared.settled_url().removeprefix(prepared.address)
    with serving() as restarted:
        for address in (restarted, prepared.address):
            other = Visitor(chromium, address).open(link)
            expect(other.page.locator(".board")).to_contain_text("This address shows first.csv")
            assert (other.answer, other.settled_url()) == ("", address + link)
            assert other.drop(on_disk(study("first.csv"))).finished().answer == answer
            assert not other.faults
            other.close()


def test_an_export_in_one_tab_leaves_the_file_of_another(prepared, on_disk):
    second = prepared.another_tab().open("data").drop(on_disk(study("second.csv", n=30, seed=1)))
    expect(prepared.control("data")).to_contain_text("second.csv")
    with prepared.page.expect_download():
        prepared.page.get_by_label("Save the figure curves as PNG").click()
    assert "21 curves" in prepared.answer
    expect(caption(second.go_to("fpca"))).to_contain_text("30 curves")
    expect(caption(prepared.go_to("fpca"))).to_contain_text("21 curves")
    second.page.close()


def test_undo_returns_to_the_first_file_and_the_second_stays_whole(prepared, on_disk):
    before = prepared.answer
    prepared.drop(on_disk(study("second.csv", n=30, seed=1)))
    with prepared.redrawing():
        prepared.page.get_by_role("button", name="Undo").click()
    assert prepared.answer == before
    with prepared.redrawing():
        prepared.control("data").select_option(label="second.csv")
    assert "30 curves" in prepared.answer
    expect(prepared.control("exclude")).to_have_value("")


def test_a_lesson_shows_its_own_data_and_leaves_the_upload(prepared, chromium):
    before, page = prepared.answer, prepared.page
    with prepared.redrawing():
        page.get_by_role("button", name="Lesson", exact=True).click()
    for words in ("Reveal", "Next"):
        with prepared.redrawing():
            page.get_by_role("button", name=words).click()
    expect(prepared.control("data")).to_have_value("phoneme")
    other = prepared.another_tab().open(prepared.settled_url().removeprefix(prepared.address))
    expect(caption(other.go_to("fpca"))).to_contain_text("21 curves")
    with prepared.redrawing():
        page.get_by_label("Close the lesson").click()
    assert prepared.answer == before

    lecturer = Visitor(chromium, prepared.address)
    for link in (
        "fpca?lesson=1",
        "mahalanobis?lesson=2a",
        lecturer.open("fpca").settled_url().removeprefix(lecturer.address),
    ):
        assert other.open(link).finished().answer == lecturer.open(link).finished().answer
    lecturer.close()
    other.page.close()


def test_pairs_and_a_second_matrix_survive_a_reload(visitor, on_disk):
    points = np.random.default_rng(0).normal(size=(12, 2))
    visitor.open("distances?view=dependence").upload(on_disk(as_file("a.csv", pairs(points))))
    visitor.upload(on_disk(as_file("b.csv", pairs(points**2))), "second_matrix")
    answer = visitor.finished().answer
    visitor.settled_url()
    visitor.page.reload()
    assert visitor.ready().finished().answer == answer
    expect(caption(visitor)).to_contain_text("12 objects, 66 pairs")
    expect(visitor.control("second_matrix").locator(":checked")).to_have_text("b.csv")


def test_numbered_measurements_are_a_table_on_fisher(visitor, on_disk):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(30, 500)) * np.exp(rng.normal(size=500))
    table = pd.DataFrame(values, columns=[f"V{at + 1}" for at in range(500)]).assign(status=["a", "b"] * 15)
    visitor.open("fisher").drop(on_disk(as_file("genes.csv", table)))
    expect(visitor.page.locator(".toast")).to_contain_text("as a table of 30 rows")
    expect(visitor.control("standardise")).to_be_checked()


def test_dates_are_settled_from_a_list_on_spline(visitor, on_disk):
    visitor.open("spline").drop(on_disk(DATED))
    expect(visitor.dialog.get_by_role("alert")).to_contain_text("Answer under “Dates”")
    expect(visitor.dialog.get_by_label("Dates", exact=True)).to_be_focused()
    visitor.answer_with("dates", "dmy")
    visitor.press("Add")
    expect(visitor.dialog).to_be_hidden()
    expect(caption(visitor.finished())).to_contain_text("20 rows")
    assert "dates=dmy" in visitor.settled_url()


def test_new_curves_keep_every_id_and_can_be_taken_off(visitor, on_disk):
    header, first, _, *others = study(seed=5, n=4).content.decode().splitlines()
    new = file("\n".join([header, first, "s2,ill" + "," * 30, *others]), "new.csv")
    page = visitor.open("classify").drop(on_disk(study())).finished().upload(on_disk(new), "new_curves").page
    expect(page.locator("[data-name=new] tr", has_text="s2")).to_contain_text("no values")
    visitor.upload(on_disk(file(wide(), "misfit.csv")), "new_curves")
    expect(page.locator("[data-name=new]")).to_contain_text("must cover the range")
    page.get_by_text("Export ▾").click()
    with page.expect_download():
        page.get_by_text("Errors of the methods (CSV)").click()
    page.get_by_text("Your data…").click()
    page.get_by_label("Remove misfit.csv").click()
    with visitor.redrawing():
        page.get_by_label("Remove misfit.csv").click()
    expect(page.locator("[data-name=new]")).to_have_count(0)
    expect(visitor.dialog.locator("li")).to_have_count(2)


def test_a_saved_project_opens_by_a_drop_and_by_the_command(prepared, chromium, tmp_path):
    prepared.go_to("fpca").slide("k", 0.3)
    prepared.page.get_by_text("Export ▾").click()
    with prepared.page.expect_download() as download:
        prepared.page.locator(".menu").get_by_text("Save project").click()
    download.value.save_as(path := tmp_path / download.value.suggested_filename)
    other = Visitor(chromium, prepared.address)
    assert other.open("data").drop(path).go_to("fpca").answer == prepared.answer
    other.close()
    with serving("--data", str(path)) as address:
        other = Visitor(chromium, address)
        assert other.open("fpca").answer == prepared.answer
        expect(other.drop(VERSION_1).control("data")).to_contain_text("one_file_each")
        other.close()


def test_several_files_and_a_folder(visitor):
    folder = CASES / "one_file_each"
    answer = visitor.open("data").drop(*sorted(Path(folder).iterdir())).answer
    assert "4 curves" in answer
    visitor.leave()
    visitor.open("data").page.get_by_text("Your data…").click()
    with visitor.page.expect_file_chooser() as chooser:
        visitor.page.get_by_text("A folder…").click()
    with visitor.loading():
        chooser.value.set_files(folder)
    assert visitor.answer == answer


def test_trials_in_one_long_table_are_asked_about(visitor, on_disk):
    visitor.open("fpca").drop(on_disk(as_file("strides.csv", strides())))
    expect(visitor.dialog.get_by_role("alert")).to_contain_text("stretch each to 0–100%")
    visitor.answer_with("grid", "0..100")
    visitor.press("Add")
    expect(caption(visitor)).to_contain_text("stretched from its own length (95 to 120 points)")


def test_groups_keeps_its_settings_when_a_table_is_joined(visitor, on_disk):
    visitor.open("groups").drop(on_disk(STUDY)).choose("by", "site")
    answer = visitor.finished().answer
    visitor.drop(on_disk(SUBJECTS)).press("Join")
    expect(visitor.control("by")).to_contain_text("smoker")
    expect(visitor.control("by")).to_have_value("site")
    assert visitor.finished().answer == answer


def test_a_text_column_can_be_renamed(visitor, on_disk):
    visitor.open("groups").drop(on_disk(STUDY)).choose("by", "site")
    visitor.page.get_by_role("button", name="Your data…").click()
    with visitor.redrawing():
        visitor.dialog.get_by_label("Column site", exact=True).fill("clinic")
        visitor.page.keyboard.press("Tab")
    visitor.press("Use")
    expect(visitor.control("by")).to_have_value("clinic")
