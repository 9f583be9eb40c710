"""An analyst's way through the pages, in Chromium."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

import explorer as ex
from tests.browser import Visitor
from tests.data.files import text, wide

pytestmark = pytest.mark.integration


@pytest.fixture
def spectra(tmp_path):
    meat = ex.load_curves("tecator")
    rows = wide([f"{t:.2f} nm" for t in meat.grid], meat.values, meat.ids, meat.labels)
    rows[1][5], rows[2][40], rows[9][50:53] = "", "NA", [""] * 3
    path = tmp_path / "spectra.csv"
    path.write_bytes(("Spektren März\r\n" + text(rows, ";", "\r\n").replace(".", ",")).encode("cp1252"))
    return path


def test_from_a_semicolon_file_to_a_figure_and_a_script(visitor, spectra):
    page = visitor.open("data").drop(spectra).page
    expect(page.locator(".answer")).to_contain_text("215 curves in rows at 100 points from 850 to 1050")
    assert "5 values" in visitor.answer
    with visitor.redrawing():
        page.get_by_role("button", name="Second").click()
    curves = ex.prepare(ex.read_curves(spectra), derivative=2)

    assert f"{100 * ex.fpca(curves).cumulative[1]:.1f}%" in visitor.go_to("fpca").answer
    visitor.go_to("logistic")
    expect(page.locator("aside")).to_contain_text("5 unmeasured values filled in")
    with page.expect_download() as figure:
        page.get_by_label("Save the figure points as SVG").click()
    assert "t (nm)" in Path(figure.value.path()).read_text(encoding="utf-8")
    page.get_by_text("Export ▾").click()
    page.get_by_text("Copy as Python").click()
    expect(page.locator("dialog pre")).to_contain_text(
        'curves = ex.read_curves("spectra.csv") prepared = ex.prepare(curves, derivative=2)'
    )
    code = page.locator("dialog pre").inner_text() + "\nprint(*results['points'])"
    run = subprocess.run(
        [sys.executable, "-c", code], cwd=spectra.parent, capture_output=True, text=True, check=True
    )
    points = np.array(run.stdout.splitlines()[-1].split(), float)
    assert f"{points[0]:.4g}" in visitor.answer
    assert points == pytest.approx(ex.logistic(curves, n_points=len(points)).points)


def test_data_survive_a_reload_and_bad_files_and_are_private(visitor, spectra, chromium, tmp_path):
    page = visitor.open("data").page
    visitor.upload(spectra)
    visitor.choose("normalise", "level")
    before = visitor.answer
    (tmp_path / "picture.png").write_bytes(b"\x89PNG" + bytes(range(256)))
    with (tmp_path / "huge.csv").open("wb") as huge:
        huge.truncate(100_000_001)
    for name, words in (("picture.png", "not text"), ("huge.csv", "limit of 100 MB")):
        visitor.upload(tmp_path / name)
        expect(visitor.dialog).to_contain_text(words)
        page.keyboard.press("Escape")
        assert visitor.answer == before
    visitor.settled_url()
    page.reload()
    assert visitor.ready().answer == before
    assert visitor.open("data").answer == before

    stranger = Visitor(chromium, visitor.address)
    stranger.open("fpca?data=own")
    expect(stranger.page.locator(".board")).to_contain_text("Drop that file on the page")
    assert spectra.name not in stranger.control("data").inner_text()
    assert stranger.answer == ""
    stranger.close()


def test_a_click_excludes_a_curve_and_undo_brings_it_back(visitor):
    tallest = ex.load_curves("growth").at(16).max()
    visitor.open("data").click("curves", 16, tallest)
    expect(visitor.page.locator(".answer")).to_contain_text("92 curves")
    with visitor.redrawing():
        visitor.page.get_by_role("button", name="Undo").click()
    assert "93 curves" in visitor.answer


def test_a_loop_around_scores_lights_up_their_curves(visitor):
    mouse, scores = visitor.open("fpca").page.mouse, ex.fpca(ex.load_curves("growth")).scores
    corners = [visitor.pixel("scores", x, y) for x, y in ((-28, 14), (20, 14), (20, 24), (-28, 24))]
    with visitor.redrawing():
        mouse.move(*corners[0])
        mouse.down()
        for corner in [*corners[1:], corners[0]]:
            mouse.move(*corner, steps=12)
        mouse.up()
    inside = (scores[:, 0] > -28) & (scores[:, 0] < 20) & (scores[:, 1] > 14)
    expect(visitor.page.locator("[data-name=curves] h2")).to_have_text(f"{inside.sum()} curves selected")
