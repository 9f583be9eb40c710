"""Lessons, presenter mode, themes, embedding, handouts and access for all."""

from itertools import pairwise

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import explorer as ex
from explorer.app.export import export, handout
from explorer.app.lessons import check_lessons, read_lesson
from explorer.stats.checks import InputError
from tests.browser import Visitor, serving
from tests.sessions import open_session

LESSON = """# Mine
## Small α
- set: data=growth&alpha=0.01
- look: weights

What is <script>alert(1)</script> **this**?<!-- a note -->
### Answer
* Set: `alpha=100`

That.
"""


def test_a_lesson_saved_on_windows_reads_the_same(tmp_path):
    (tmp_path / "a.md").write_text(LESSON, encoding="utf-8")
    (tmp_path / "b.md").write_bytes(LESSON.replace("\n", " \r\n").encode("utf-8-sig"))
    question, answer = read_lesson(tmp_path / "a.md")
    assert (answer.settings, answer.look) == ({"data": "growth", "alpha": "100"}, "weights")
    assert [scene.for_browser() for scene in read_lesson(tmp_path / "b.md")] == [
        question.for_browser(),
        answer.for_browser(),
    ]


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("mahalanobis.md", "No steps.", "has no steps"),
        ("distance.md", LESSON, "not named after a page"),
        ("kernels.md", LESSON, "sets 'alpha'"),
    ],
)
def test_a_faulty_lesson_is_named_at_the_start(tmp_path, name, text, words):
    (tmp_path / name).write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=words):
        check_lessons(tmp_path)


@pytest.mark.integration
def test_a_lecturers_own_lesson_is_served(tmp_path, chromium):
    (tmp_path / "mahalanobis.md").write_text(LESSON, encoding="utf-8")
    with serving("--lessons", str(tmp_path)) as address:
        visitor = Visitor(chromium, address).open("mahalanobis?lesson=1")
        expect(visitor.page.locator(".words")).to_have_text("What is <script>alert(1)</script> this?")
        expect(visitor.page.locator(".answer")).to_contain_text("α = 0.0100")
        expect(visitor.page.locator(".pointed")).to_have_attribute("data-name", "weights")
        visitor.close()


@pytest.mark.integration
def test_a_clicker_turns_the_lesson_and_a_link_and_back_restore_the_step(visitor):
    page = visitor.open("kernels").page
    page.get_by_role("button", name="Present").click()
    expect(page.locator("nav")).to_be_hidden()
    for key, step in (("PageDown", "1"), ("ArrowRight", "1a"), ("PageDown", "2")):
        page.keyboard.press(key)
        page.wait_for_url(lambda url, step=step: f"lesson={step}&" in url)
    page.reload()
    expect(page.locator(".lesson h2")).to_contain_text("2 of")
    expect(page.locator(".answer")).to_contain_text("After 3 terms")
    page.keyboard.press("Escape")
    expect(page.locator("nav")).to_be_visible()
    page.wait_for_url(lambda url: "mode" not in url)
    page.go_back()
    expect(page.locator("nav")).to_be_hidden()


@pytest.mark.integration
def test_the_dark_theme_reaches_the_plots_and_the_next_page(visitor):
    def label_colors():
        return set(
            visitor.page.evaluate(f"{visitor.PLOTS}.map(view => view.model.below[0].axis_label_text_color)")
        )

    visitor.open("kernels")
    (light,) = label_colors()
    with visitor.redrawing():
        visitor.page.get_by_role("button", name="Dark").click()
    (dark,) = label_colors()
    visitor.open("covariance")
    assert label_colors() == {dark}
    assert int(dark[1:3], 16) > 180 > 60 > int(light[1:3], 16)


@pytest.mark.integration
def test_the_keyboard_alone_moves_the_headline_slider(visitor):
    before = visitor.open("mahalanobis").answer
    for _ in range(30):
        visitor.page.keyboard.press("Tab")
        if visitor.page.locator("#alpha:focus").count():
            break
    with visitor.redrawing():
        visitor.page.keyboard.press("End")
    assert visitor.answer != before


@pytest.mark.integration
def test_a_tablet_needs_no_sideways_scrolling(chromium, server):
    visitor = Visitor(chromium, server[0], (820, 1180), has_touch=True).open("logistic?points=0.3")
    assert visitor.page.evaluate("document.documentElement.scrollWidth") == 820
    assert min(card.bounding_box()["width"] for card in visitor.page.locator(".card").all()) > 260
    visitor.page.touchscreen.tap(*visitor.pixel("points", 0.8, 0))
    expect(visitor.page.locator(".answer")).to_contain_text("t = 0.3 and 0.")
    visitor.close()


@pytest.mark.parametrize("path", ["", "kernels?lesson=1", "logistic?theme=dark", "covariance?mode=present"])
@pytest.mark.sweep
def test_axe_finds_nothing_serious(visitor, path):
    if path:
        visitor.open(path)
        visitor.page.locator("aside > details").evaluate("details => details.open = true")
    else:
        visitor.page.goto(visitor.address)
    found = (
        Axe()
        .run(visitor.page, options={"resultTypes": ["violations"], "preload": False})
        .response["violations"]
    )
    serious = [
        (item["id"], item["nodes"][0]["html"]) for item in found if item["impact"] in ("serious", "critical")
    ]
    assert not serious


@pytest.mark.integration
def test_the_columns_of_a_handouts_table_stand_apart(chromium, tmp_path, monkeypatch):
    monkeypatch.setattr(handout, "STOPS", 2)
    new = tmp_path / "new.csv"
    ex.load_curves("gasoline").select(slice(3)).to_frame().to_csv(new, index=False)
    session = open_session("regression", view="predict", method="pcr", new_curves=new)
    (tmp_path / "handout.html").write_bytes(export(session.model, "html", "handout").content)
    visitor = Visitor(chromium, "file://")
    visitor.page.goto((tmp_path / "handout.html").as_uri())
    texts = visitor.page.locator("tbody tr:first-child td:not(:empty)").evaluate_all(
        """(cells) => cells.map((cell) => {
            const text = new Range()
            text.selectNodeContents(cell)
            return text.getBoundingClientRect().toJSON()
        })"""
    )
    visitor.close()
    assert min(after["left"] - before["right"] for before, after in pairwise(texts)) >= 12


def test_a_handouts_slider_works_with_no_server(chromium, tmp_path, monkeypatch):
    monkeypatch.setattr(handout, "STOPS", 3)
    session = open_session("mahalanobis", data="growth")
    (tmp_path / "handout.html").write_bytes(export(session.model, "html", "handout").content)
    assert session.model.changed() == {"data": "growth"}
    visitor = Visitor(chromium, "file://")
    visitor.page.goto((tmp_path / "handout.html").as_uri())
    expect(visitor.page.locator("#answer")).to_contain_text("about 12.0 components")
    first = visitor.page.locator("img").first.get_attribute("src")
    visitor.page.locator("input").fill("0")
    expect(visitor.page.locator("#answer")).not_to_contain_text("about 12.0 components")
    assert visitor.page.locator("img").first.get_attribute("src") != first
    visitor.close()
    assert not visitor.faults
