"""A figure's card in Chromium: its caption, enlarging it, and saving it."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser import PLOTS

pytestmark = pytest.mark.integration

CASES = Path(__file__).parents[1] / "cases"
FILLS_ITS_ROOM = f"""{PLOTS}.every((view) => {{
  let holder = view.el
  while (!holder.closest(".plot")) holder = holder.getRootNode().host
  const room = holder.closest(".plot").getBoundingClientRect()
  return Math.abs(view.bbox.width - room.width) < 2 && Math.abs(view.bbox.height - room.height) < 2
}})"""
X_LABEL = f"(label) => {PLOTS}.some((view) => view.model.below[0].axis_label == label)"

COVERED_WORDS = """(cover, selector) => {
  const box = cover.getBoundingClientRect(), range = document.createRange()
  const meets = (line) => Math.min(line.right, box.right) - Math.max(line.left, box.left) > 1 &&
    Math.min(line.bottom, box.bottom) - Math.max(line.top, box.top) > 1
  return [...cover.getRootNode().querySelectorAll(selector)].filter((element) => {
    range.selectNodeContents(element)
    return [...range.getClientRects()].some(meets)
  }).map((element) => element.textContent)
}"""


def saved(visitor, button):
    with visitor.page.expect_download() as download:
        button.click()
    return Path(download.value.path()).read_bytes()


def test_long_names_wrap_and_the_plot_takes_the_rest(visitor):
    page = visitor.open("data").upload(CASES / "label_long.csv").ready().painted().page
    assert not [part for part in visitor.cut_off() if part.startswith(("h2", "legend", "note"))]
    caption = page.locator("[data-name=curves] figcaption")
    expect(caption.get_by_text("arm C")).to_be_in_viewport(ratio=1)
    page.wait_for_function(FILLS_ITS_ROOM)
    visitor.choose("data", "growth")
    expect(caption).to_have_css("height", "46px")
    page.wait_for_function(FILLS_ITS_ROOM)


def test_the_buttons_of_a_figure_cover_no_title_or_legend(visitor):
    page = visitor.open("covariance").finished().painted().page
    for card in page.locator(".card").all():
        card.hover()
        tools = card.locator(".tools")
        expect(tools).to_be_in_viewport(ratio=1)
        assert not tools.evaluate(COVERED_WORDS, "h2, .legend")
        tools.locator(".enlarge").hover(timeout=5000)  # no neighbour is in the way


def test_a_toast_leaves_the_figures_and_the_answer_in_view(visitor):
    page = visitor.open("data").upload(CASES / "label_long.csv").ready().page
    assert not page.locator(".toast:visible").evaluate(COVERED_WORDS, ".answer, .card")


@pytest.mark.parametrize(
    "link", ["outliers?data=dti_visits&level=0.1", "groups?view=effects", "clusters?data=mayonnaise"]
)
@pytest.mark.parametrize("size", [(1366, 768), (1280, 800)])
def test_a_table_shows_all_its_columns(visitor, link, size):
    visitor.open(link).finished().page.set_viewport_size({"width": size[0], "height": size[1]})
    assert visitor.painted().page.locator(".card table").count()
    assert not [part for part in visitor.cut_off() if part.startswith("rows")]


def test_a_slider_stays_put_when_its_reset_button_appears(visitor):
    slider = visitor.open("common-pca").control("contrast")
    before = slider.bounding_box()
    visitor.slide("contrast", 0.2)
    expect(visitor.page.get_by_label("Reset Contrast")).to_be_visible()
    assert slider.bounding_box() == before


def test_a_plot_that_returns_after_its_figure_was_awaited_shows_the_new_figure(visitor):
    def picture():
        visitor.finished().painted().painted().page.mouse.move(0, 0)
        return visitor.page.locator("[data-name=validation] .plot").screenshot()

    visitor.open("svm?lam=0.00001")
    before = picture()
    visitor.slide("width", 0)
    after = picture()
    assert after != before
    visitor.page.evaluate(f"{PLOTS}.forEach((view) => view.request_repaint())")
    assert picture() == after


def test_an_enlarged_figure_stays_live_and_takes_gestures(visitor):
    page = visitor.open("fpca?data=growth").page
    page.get_by_label("Enlarge the figure scree").press("Enter")
    assert page.locator(".enlarged").bounding_box() == page.locator(".board").bounding_box()
    page.wait_for_function(FILLS_ITS_ROOM)
    before = visitor.painted().drawn()
    visitor.click("scree", 5, 0.5)
    assert visitor.answer.startswith("5 components")
    assert visitor.painted().drawn() != before
    visitor.slide("k", 0)
    visitor.choose("data", "tecator")
    expect(page.locator(".enlarged")).to_have_attribute("data-name", "scree")
    page.keyboard.press("Escape")
    expect(page.locator(".enlarged, .card[inert]")).to_have_count(0)
    page.wait_for_function(FILLS_ITS_ROOM)


def test_a_table_is_enlarged_until_a_tab_lacks_it(visitor):
    page = visitor.open("mahalanobis?data=growth&view=outliers").finished().page
    page.get_by_label("Enlarge the figure ranked").click()
    with visitor.redrawing():
        page.locator(".enlarged td button").nth(5).click()
    expect(page.locator(".enlarged tr.chosen")).to_be_visible()
    with visitor.redrawing():
        visitor.control("view").locator("button").first.click()
    expect(page.locator(".enlarged, .card[inert]")).to_have_count(0)


def test_escape_closes_the_figure_before_it_ends_a_presentation(visitor):
    page = visitor.open("fpca?mode=present").page
    page.get_by_label("Enlarge the figure scree").click()
    for mode in ("present", "full"):
        page.keyboard.press("Escape")
        expect(page.locator(".page")).to_have_attribute("data-mode", mode)
        expect(page.locator(".enlarged")).to_have_count(0)


def test_the_size_is_bounded_and_remembered(visitor):
    page = visitor.open("data").page
    page.get_by_label("Choose how to save the figure curves").click()
    page.get_by_label("Width (cm)").fill("400")
    page.get_by_text("Save PDF").click()
    expect(page.locator(".saving input:invalid")).to_be_focused()
    page.get_by_label("Width (cm)").fill("12.7")
    page.get_by_label("Height (cm)").fill("7.62")
    assert b"/MediaBox [ 0 0 360 216 ]" in saved(visitor, page.get_by_text("Save PDF"))
    visitor.open("fpca")
    assert b'width="360pt"' in saved(visitor, page.get_by_label("Save the figure scree as SVG"))
    page.get_by_label("Choose how to save the figure scree").click()
    page.get_by_role("button", name="Standard", exact=True).click()
    assert b'width="432pt"' in saved(visitor, page.get_by_text("Save SVG"))


def test_the_save_dialog_leads_to_the_names_and_a_quick_press_loses_none(visitor):
    page = visitor.open("data").upload(CASES / "label_cjk.csv").ready().page
    page.get_by_label("Choose how to save the figure curves").click()
    page.get_by_text("Name the axes").click()
    expect(page.get_by_role("textbox", name="Name of t (unit)")).to_be_focused()
    page.keyboard.type("时间 (s)")
    page.get_by_role("textbox", name="Name of the values (unit)").fill("<b>force</b> (N)")
    visitor.dialog.get_by_role("button", name="Use", exact=True).click()
    page.wait_for_function(X_LABEL, arg="时间 (s)")
    assert "force" in visitor.settled_url()
    visitor.go_to("fpca").page.wait_for_function(X_LABEL, arg="时间 (s)")


NOTE_PAINTED_TEXTS = """() => {
  const pen = CanvasRenderingContext2D.prototype, { clearRect, fillText } = pen
  pen.clearRect = function (...box) { this.canvas.texts = []; clearRect.apply(this, box) }
  pen.fillText = function (text, ...place) { this.canvas.texts?.push(text); fillText.call(this, text, ...place) }
}"""
TITLES_ARE_PAINTED = f"""{PLOTS}.every(({{ model, canvas_view }}) => [...model.below, ...model.left].every((axis) =>
  !axis.visible || !axis.axis_label || axis.axis_label.split("\\n").every((line) =>
    canvas_view.overlays.ctx.canvas.texts?.includes(line) ?? true)))"""


@pytest.mark.parametrize("name", ["groups", "fpca", "outliers"])
def test_other_data_leave_no_axis_with_its_old_title(visitor, name):
    visitor.open(name).finished().page.evaluate(NOTE_PAINTED_TEXTS)
    for sample in "walking_force", "tecator", "growth":
        visitor.choose("data", sample)
        visitor.finished().painted().page.wait_for_function(TITLES_ARE_PAINTED, timeout=10_000)


def test_a_refusal_is_in_view_from_the_foot_of_the_panel(visitor):
    visitor.open("regression?data=tecator").finished()
    with visitor.redrawing():
        visitor.control("selected").fill("abc")
        visitor.control("selected").press("Enter")
    visitor.page.locator("aside").evaluate("(panel) => panel.scrollTo(0, panel.scrollHeight)")
    expect(visitor.page.locator("aside .problems")).to_be_in_viewport(ratio=1)
