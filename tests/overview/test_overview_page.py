"""From the gallery to a first look, and from there to each page."""

import html
import json
import re
from base64 import b64encode
from dataclasses import replace
from urllib.parse import parse_qsl, urlencode

import numpy as np
import pytest
from playwright.sync_api import expect

import explorer as ex
from explorer.app.catalogue import CHAPTERS, all_pages
from explorer.app.gallery import gallery_words, search_entries
from explorer.app.opening import opening_settings
from explorer.cli import main
from explorer.plots.captions import caption
from explorer.sources.loading import load
from explorer.sources.workspace import Workspace
from tests.browser import DROP
from tests.overview.test_first_look import changed, study
from tests.sessions import assert_presentable, open_session
from tests.workspace.visiting import Tab, as_file


def clinic_file(n=60):
    """It has an odd curve, a site that differs, and an age that the curves predict."""
    curves = study(n=n)
    t, info = curves.grid, curves.info
    effects = np.outer(info["site"] == "east", 0.8 * (t > 0.8)) + np.outer(info["age"] / 60, np.sin(9 * t))
    effects[11] += 6 * (np.abs(t - 0.5) < 0.03)
    info = {"sex": np.resize(["f", "<b>m"], n), **info}
    return as_file(
        "clinic & co.csv", replace(changed(curves, effects), info=info, labels=info["sex"]).to_frame()
    )


def followed(tab):
    links = {figure.name: figure.link for figure in tab.frame.board.figures}
    return {
        name: Tab(f"{link.page}?{urlencode(link.settings)}", tab.workspace) for name, link in links.items()
    }


@pytest.mark.sweep
@pytest.mark.parametrize("n", [60, 700])
def test_each_figure_opens_its_page_on_the_same_numbers(n):
    tab = Tab("overview").drop(clinic_file(n)).set(every_hint=True)
    assert_presentable(tab.frame)
    assert not any("<b>m" in caption(figure) for figure in tab.frame.board.figures)
    checks, pages = tab.model.looking.result.checks, followed(tab)
    assert len(pages) == 9
    for page in pages.values():
        assert (page.frame.failure, page.frame.problems) == ("", []), page.address
    np.testing.assert_array_equal(
        pages["outliers"].model.search.outliers.flagged, checks["outliers"].at(0.05).flagged
    )
    np.testing.assert_array_equal(
        pages["groups"].model.fit.p_values, checks["groups"].shown(0.05).clearest.p_values
    )
    assert pages["groups"].model.by == "site"
    assert pages["regression"].model.held_out.rmse == checks["regression"].shown.rmse
    assert pages["classify"].model.fit.cv_error == checks["classify"].classifier.cv_error
    assert pages["align"].model.fit.timing_share == checks["align"].alignment.timing_share
    np.testing.assert_array_equal(
        pages["clusters"].model.results()["labels"], checks["clusters"].clusters.labels
    )


@pytest.mark.sweep
@pytest.mark.parametrize(
    "query", ["data=gait", "data=cd4", "data=mayonnaise&subjects=(none)", "data=cortical_outline"]
)
def test_links_work_on_channels_visits_other_subjects_and_fine_grids(query):
    tab = Tab(f"overview?{query}")
    for page in followed(tab).values():
        assert (page.frame.failure, page.frame.problems) == ("", []), page.address
        assert page.model.source.curves.design.n_subjects == tab.model.source.curves.design.n_subjects


def test_the_level_does_not_repeat_the_work():
    session = open_session("overview", "pinch")
    before = session.model.looking
    session.frame([{"level": "0.2"}])
    assert session.model.looking is before


@pytest.mark.sweep
def test_the_command_writes_each_sentence_into_the_report(tmp_path, capsys):
    (path := tmp_path / "clinic.csv").write_bytes(clinic_file().content)
    main(["run", "overview", "--data", str(path), "--out", str(tmp_path / "report.html")])
    report = html.unescape((tmp_path / "report.html").read_text(encoding="utf-8"))
    capsys.readouterr()
    main(["run", "overview", "--data", str(path)])
    results = json.loads(capsys.readouterr().out)["results"]
    assert results["findings"] == ex.first_look(ex.read_curves(path)).findings
    assert all(check["sentence"] in report for check in results["checks"].values())


def test_the_gallery_names_every_task_and_chapter():
    words = gallery_words()
    assert list(words["tasks"]) == [name for name, page in all_pages().items() if page.chapter == CHAPTERS[0]]
    assert set(words["chapters"]) == set(CHAPTERS)


@pytest.mark.sweep
def test_everything_that_the_search_finds_opens_as_it_says():
    for entry in search_entries():
        if (settings := dict(parse_qsl(entry["query"]))) and settings.get("data") != "own":
            session = open_session(entry["page"], live=True)
            frame = session.frame([settings])
            session.close()
            assert (frame.failure, frame.problems) == ("", []), entry


def test_a_method_that_is_searched_for_opens_on_the_visitors_curves():
    def opened(query, workspace):
        [entry] = {entry["served"] for entry in search_entries() if entry["query"] == query}
        return opening_settings(all_pages()["data"], workspace, dict(parse_qsl(entry)))

    workspace, query = Workspace(), "data=growth&derivative=1"
    assert opened(query, workspace) == {"data": "growth", "derivative": "1"}
    own = load(workspace, ex.simulate(ex.kernels.Brownian(), n=9, m=20), ["curves"])
    assert opened(query, workspace) == {"data": str(own), "derivative": "1"}


def at_the_gallery(visitor):
    visitor.page.goto(visitor.address)
    return visitor.page


def test_in_chromium_the_search_takes_everyday_words(visitor):
    page = at_the_gallery(visitor)
    box, first = page.get_by_role("searchbox"), page.locator(".found a").first
    for typed, address in [
        ("outliers", "outliers"),
        ("Time warping", "align"),
        ("PCA", "fpca"),
        ("regularization", "spline"),
        ("varimax", "fpca?view=rotated&with=latest"),
    ]:
        box.fill(typed)
        expect(first).to_have_attribute("href", address)
    box.fill("<img src=x>")
    expect(page.locator(".found")).to_have_text("No page, tab or method has those words.")
    box.fill("pls")
    box.press("Enter")
    page.wait_for_url(re.compile("regression.*method=pls"))
    visitor.ready()


@pytest.mark.integration
@pytest.mark.parametrize("way", ["drop", "choose"])
def test_in_chromium_a_file_goes_from_the_gallery_to_a_finding_and_its_page(visitor, tmp_path, way):
    page, file = at_the_gallery(visitor), clinic_file()
    if way == "drop":
        page.locator(".drop").evaluate(DROP, [[file.name, b64encode(file.content).decode()]])
    else:
        (path := tmp_path / file.name).write_bytes(file.content)
        page.locator(".drop input").set_input_files(path)
    expect(page.locator(".answer")).to_contain_text("the curves predict age", timeout=60_000)
    visitor.finished().settled_url()
    page.locator(".card[data-name=groups]").click()
    page.wait_for_url(re.compile("/groups"))
    assert "east above" in visitor.ready().finished().answer
    page.go_back()
    visitor.ready().finished()
    assert "the curves predict age" in visitor.answer
    assert page.locator("#data option", has_text="clinic").count() == 1
    page.go_back()
    expect(page.get_by_role("searchbox")).to_be_visible()
