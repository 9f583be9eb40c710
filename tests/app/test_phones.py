"""Phones and tablets, in Chromium with its touch emulation."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from explorer.app.catalogue import all_pages
from tests.browser import Visitor

PHONES = ["phone", "small-phone", "phone-sideways"]


@pytest.fixture
def holding(chromium, server):
    visitors = []

    def hold(device):
        visitors.append(Visitor.using(device, chromium, server[0]))
        return visitors[-1]

    yield hold
    for visitor in visitors:
        visitor.close()
        assert not visitor.faults


def expect_whole(visitor, *selectors):
    for selector in selectors:
        expect(visitor.page.locator(selector)).to_be_in_viewport(ratio=0.99)


def button(visitor, name):
    return visitor.page.get_by_role("button", name=name, exact=True)


def middle(visitor, selector):
    box = visitor.page.locator(selector).bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def swipe(visitor, start, right=0, down=0):
    visitor.touch((start, (start[0] + right, start[1] + down)))


def take_the_lesson(visitor, name):
    onward = visitor.open(f"{name}?lesson=1").page.locator(".lesson .onward")
    while True:
        visitor.finished()
        expect_whole(visitor, ".card.pointed", ".in-view > :first-child", ".lesson")
        assert not [part for part in visitor.painted().cut_off() if part.startswith(("telling", "axis"))]
        if onward.inner_text() == "Finish":
            return
        with visitor.redrawing():
            onward.tap()


@pytest.mark.integration
@pytest.mark.parametrize("device", [*PHONES, "tablet", "tablet-sideways"])
def test_each_step_shows_its_figure_a_slider_and_all_its_text(holding, device):
    take_the_lesson(holding(device), "mahalanobis")


@pytest.mark.transitions
@pytest.mark.parametrize("name", all_pages())
def test_every_lesson_fits_a_phone(holding, name):
    take_the_lesson(holding("phone"), name)


@pytest.mark.integration
def test_the_slider_is_the_one_that_the_step_moves(holding):
    visitor = holding("phone").open("mahalanobis?lesson=1")
    headline = visitor.page.locator("aside [type=range]:visible")
    expect(headline).to_have_id("m")
    button(visitor, "Close the lesson").tap()
    expect(headline).to_have_id("alpha")


@pytest.mark.integration
def test_a_swipe_turns_to_the_next_figure_and_only_a_pinch_zooms(holding):
    visitor = holding("phone").open("mahalanobis").painted()
    x, y = middle(visitor, "[data-name=projection] .plot")
    whole = visitor.ranges("projection")
    swipe(visitor, (x + 130, y), right=-260, down=20)
    expect_whole(visitor, "[data-name=curves]")
    expect(visitor.page.get_by_role("img", name="Figure 2 of")).to_be_visible()
    assert visitor.painted().ranges("projection") == whole
    button(visitor, "Previous figure").tap()
    expect_whole(visitor, "[data-name=projection]")
    visitor.touch(((x - 15, y), (x - 110, y)), ((x + 15, y), (x + 110, y)))
    start, end, *_ = visitor.painted().ranges("projection")
    assert whole[0] < start < end < whole[1]


@pytest.mark.integration
def test_a_finger_drags_a_handle_and_swipes_beside_it(holding):
    visitor = holding("phone").open("logistic?points=0.3").painted()
    x, y = visitor.pixel("points", 0.3, 0)
    visitor.touch(((x + 20, y), visitor.pixel("points", 0.5, 0)))
    expect(visitor.page.locator(".answer")).to_contain_text("t = 0.5 and mis")
    expect_whole(visitor, "[data-name=points]")
    swipe(visitor, visitor.pixel("points", 0.95, 0), right=-260)
    expect(visitor.page.get_by_role("img", name="Figure 2 of")).to_be_visible()
    assert visitor.ready().settled_url().endswith("points=0.5")


@pytest.mark.integration
def test_a_finger_turns_a_surface_and_drags_a_grip(holding):
    visitor = holding("tablet").open("covariance").painted()
    visitor.page.locator("[data-name=surface]").scroll_into_view_if_needed()
    swipe(visitor, middle(visitor.painted(), "[data-name=surface] .plot"), right=-60, down=-40)
    visitor.page.wait_for_url(lambda url: "azimuth=" in url and "elevation=" in url)
    visitor = holding("phone").open("data?data=growth").painted()
    visitor.touch((visitor.pixel("curves", 17.5, 120), visitor.pixel("curves", 12, 120)))
    visitor.page.wait_for_url(lambda url: "stop=12" in url)


@pytest.mark.integration
def test_a_swipe_scrolls_a_tablets_figures(holding):
    visitor = holding("tablet-sideways").open("mahalanobis").painted()
    whole = visitor.ranges("weights")
    swipe(visitor, middle(visitor, "[data-name=weights] .plot"), right=30, down=-350)
    expect_whole(visitor, "[data-name=refinement]")
    assert visitor.ranges("weights") == whole


@pytest.mark.integration
@pytest.mark.parametrize("device", PHONES)
def test_settings_open_beside_the_figure_and_present_can_be_left(holding, device):
    visitor = holding(device).open("mahalanobis")
    button(visitor, "Next figure").tap()
    button(visitor, "Settings").tap()
    visitor.choose("data", "growth")
    expect_whole(visitor, "[data-name=curves]")
    button(visitor, "Export ▾").tap()
    expect_whole(visitor, ".page .menu")
    visitor.page.touchscreen.tap(2, 60)
    button(visitor, "Present").tap()
    expect_whole(visitor, ".leaving", "#alpha", "[data-name=curves]")
    button(visitor, "Leave").tap()
    expect(visitor.page.locator("nav")).to_be_visible()
    assert visitor.page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.integration
def test_the_figure_stays_when_the_phone_is_turned_and_a_wide_window_has_them_all(holding):
    visitor = holding("phone").open("mahalanobis")
    for _ in range(2):
        button(visitor, "Next figure").tap()
    for width, height in ((844, 390), (390, 844)):
        visitor.page.set_viewport_size({"width": width, "height": height})
        expect_whole(visitor.painted(), "[data-name=weights]")
    visitor.page.set_viewport_size({"width": 1366, "height": 768})
    expect_whole(visitor, "[data-name=projection]", "[data-name=refinement]", "aside #data")
    expect(visitor.page.locator(".dock")).to_have_count(0)


@pytest.mark.sweep
def test_axe_finds_nothing_serious_on_a_phone(holding):
    page = holding("phone").open("kernels?lesson=1").page
    found = Axe().run(page, options={"resultTypes": ["violations"], "preload": False}).response["violations"]
    assert not [item["id"] for item in found if item["impact"] in ("serious", "critical")]
