"""The manual as HTML, and as the server gives it."""

import re
import tomllib
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from explorer.app import site
from explorer.app.catalogue import all_pages
from explorer.app.manual import contents, pages
from explorer.app.manual.contents import INDEX, manual_files
from explorer.app.manual.markdown import as_html
from explorer.app.manual.pages import read_document
from tests.browser import Visitor, serving

ROOT = Path(__file__).parents[2]
DOCUMENTS = [address for address, path in manual_files().items() if path.suffix == ".md"]


@pytest.fixture
def guide(tmp_path, monkeypatch):
    """Reads its argument as docs/guides/mine.md of a small project."""
    for name in (
        "README.md",
        "LICENSE",
        "docs/README.md",
        "docs/pictures/a b.png",
        "assets/workshop/README.md",
    ):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "docs/guides").mkdir()
    monkeypatch.setattr(contents, "project_root", lambda: tmp_path)
    monkeypatch.setattr(pages, "project_root", lambda: tmp_path)
    monkeypatch.setattr(pages, "manual_files", manual_files.__wrapped__)

    def read(markdown, static=False):
        (tmp_path / "docs/guides/mine.md").write_text(markdown, encoding="utf-8")
        return read_document.__wrapped__("manual/guides/mine.html", static)

    return read


def test_headings_have_githubs_anchors():
    titles = [
        "The α-distance, at 5%!",
        "`ex.fpca`",
        "FPCA",
        "fpca",
        "fpca-1",
        "A [link](x.md) & *more*",
        "n_points",
    ]
    html, headings = as_html("\n".join(f"## {title}" for title in titles))
    anchors = ["the-α-distance-at-5", "exfpca", "fpca", "fpca-1", "fpca-1-1", "a-link--more", "n_points"]
    assert [heading.anchor for heading in headings] == anchors
    assert re.findall('<h2 id="(.*?)"', html) == re.findall('class="anchor" href="#(.*?)"', html) == anchors


@pytest.mark.parametrize(
    ("target", "served", "static"),
    [
        ("../README.md#start", "manual/index.html#start", None),
        ("#here", "manual/guides/mine.html#here", None),
        ("../../README.md", "manual/project/index.html", None),
        ("../../LICENSE", "manual/project/LICENSE.txt", None),
        ("../../assets/workshop/", "manual/project/assets/workshop/index.html", None),
        ("../pictures/a%20b.png", "manual/pictures/a%20b.png", None),
        ("http://127.0.0.1:5006/fpca?data=growth&k=2", "fpca?data=growth&k=2", "fpca.html?data=growth&k=2"),
        ("http://127.0.0.1:5006/", "./", "index.html"),
    ],
)
def test_a_link_leads_to_this_copy(guide, target, served, static):
    markdown = f'[words]({target}) <a class="raw" href="{target}">words</a>'
    assert guide(markdown).links == [served] * 2
    assert guide(markdown, static=True).links == [static or served] * 2
    assert f'href="{served.replace("&", "&amp;")}"' in guide(markdown).html


def test_nothing_is_fetched_from_elsewhere_and_code_is_left_alone(guide):
    document = guide(
        "![badge](https://example.org/b.svg) [site](https://example.org) [gone](../../explorer/cli.py) lesson.md\n\n"
        '```html\n<a href="http://127.0.0.1:5006/fpca">\n```\n\n```unheard-of\n<img src="x.png">\n```'
    )
    assert re.findall(r'<\w+[^>]* (?:href|src)="(.*?)"', document.html) == ["https://example.org"]
    assert document.unresolved == ["../../explorer/cli.py"]
    assert "http://127.0.0.1:5006/fpca" in document.html


@pytest.mark.parametrize("address", DOCUMENTS)
def test_every_link_of_the_manual_arrives(address):
    document = read_document(address, False)
    assert not document.unresolved
    for link in map(urlsplit, document.links):
        if link.fragment:
            anchors = [heading.anchor for heading in read_document(link.path, False).headings]
            assert unquote(link.fragment) in anchors, link.geturl()


@pytest.mark.parametrize("name", all_pages())
def test_every_page_links_to_its_guide_and_the_index(name):
    bar = site.render("navigation.html", all_pages()[name])
    linked = set(re.findall('href="(manual/.*?)"', bar))
    assert linked == {f"manual/guides/{name}.html", INDEX}
    assert linked <= manual_files().keys()


def test_the_wheel_holds_the_whole_manual():
    build = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["hatch"]["build"]
    included = build["targets"]["wheel"]["force-include"]
    for top in {path.parts[0] for path in manual_files().values()}:
        assert included[top] == f"explorer/_bundled/{top}"


@pytest.fixture(scope="module")
def shared():
    with serving("--share", "--address", "127.0.0.1", "--prefix", "/fda") as link:
        yield link


@pytest.mark.parametrize(
    ("path", "status", "kind"),
    [
        ("manual", 302, "text/html"),
        ("manual/teaching.html", 200, "text/html"),
        ("manual/project/assets/workshop/", 200, "text/html"),
        ("manual/project/assets/gallery/fpca.png", 200, "image/png"),
        ("manual/nginx.conf.txt", 200, "text/plain"),
        ("manual/nothing.html", 404, "text/html"),
        ("manual/project/pyproject.toml", 404, "text/html"),
        ("manual/../pyproject.toml", 404, "text/html"),
    ],
)
def test_only_the_manuals_files_are_served_and_only_with_the_code(shared, path, status, kind):
    def get(**headers):
        connection = HTTPConnection(urlsplit(shared).netloc)
        connection.request("GET", f"/fda/{path}", headers=headers)
        return connection.getresponse()

    assert get().status == 403
    response = get(Cookie=f"fda_explorer_code={shared.partition('code=')[2]}")
    assert (response.status, response.headers.get_content_type()) == (status, kind)


@pytest.mark.integration
def test_a_visitor_goes_from_a_page_to_its_guide_and_back(chromium, shared):
    visitor = Visitor(chromium, shared)
    page = visitor.page
    page.goto(shared)
    visitor.open("fpca")
    page.locator("nav").get_by_role("link", name="Guide").click()
    expect(page).to_have_url(f"{visitor.address}manual/guides/fpca.html")
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.get_by_role("button", name="Dark").click()
    page.reload()
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light
    assert not Axe().run(page).response["violations"]
    page.get_by_role("link", name="Open the page").click()
    expect(page).to_have_url(re.compile(f"^{visitor.address}fpca"))
    visitor.ready().close()
    assert not visitor.faults


@pytest.mark.integration
def test_the_manual_fits_a_phone_and_has_all_its_pictures(chromium, shared):
    visitor = Visitor(chromium, shared, (360, 740))
    visitor.page.goto(shared)
    for address in DOCUMENTS:
        visitor.page.goto(visitor.address + address)
        assert visitor.page.evaluate("document.documentElement.scrollWidth") == 360, address
        assert visitor.page.evaluate("[...document.images].every((image) => image.naturalWidth)"), address
    visitor.close()
    assert not visitor.faults


@pytest.mark.integration
def test_the_bar_keeps_the_guide_within_reach_at_any_width(chromium, shared):
    first_of_chapter = {page.chapter: name for name, page in reversed(all_pages().items())}
    visitor = Visitor(chromium, shared)
    page = visitor.page
    for name in first_of_chapter.values():
        page.goto(shared)
        page.set_content(site.render("head.html") + site.render("navigation.html", all_pages()[name]))
        for width in (1920, 1700, 1550, 1366, 1240, 1100, 641, 360):
            page.set_viewport_size({"width": width, "height": 900})
            assert page.evaluate("document.documentElement.scrollWidth") == width, (name, width)
        page.get_by_text("All pages").click()
        expect(page.get_by_role("link", name="Guide")).to_be_in_viewport()
    visitor.close()
