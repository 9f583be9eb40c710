"""`fda-explorer site`, with two pages and few frames so that it is quick."""

import json
import re
import threading
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import unquote, urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from explorer.app import static_site
from explorer.app.catalogue import all_pages, find_page
from explorer.app.export.slider_frames import still_of
from explorer.app.static_site import cards, folder as folders, page as static_page, recorder as recording
from explorer.app.static_site.folder import MANIFEST, write_folder
from explorer.app.static_site.recorder import Allowance, Recorder
from explorer.cli import main
from explorer.plots.paper import picture
from explorer.stats.checks import InputError
from explorer.stats.progress import report
from tests.browser import Visitor

LESSONS = {
    "fpca": """## One score
- set: data=growth&k=0
- look: scree

How much will </script><b>one</b> hold?
### Answer
- set: k=1

Most of it.
## No question here
- set: data=growth&k=2
- look: scores

Drag the slider.
""",
    "spline": "## Only a step\n\nLook.\n",
}


def write_lessons(folder, lessons):
    folder.mkdir()
    for name, text in lessons.items():
        (folder / f"{name}.md").write_text(text, encoding="utf-8")
    return str(folder)


def keep_small(monkeypatch):
    monkeypatch.setattr(static_site, "all_pages", lambda: {name: find_page(name) for name in LESSONS})
    monkeypatch.setattr(static_site, "MOST_WORKERS", 1)  # a worker would not see these patches
    monkeypatch.setattr(static_page, "OPENING", Allowance(3, 900))
    monkeypatch.setattr(static_page, "STEP", Allowance(2, 900))
    links = ["fpca.html?data=tecator&k=1&theme=dark", "fpca.html?data=mine.csv"]
    monkeypatch.setattr(
        static_site, "_settings_linked", partial(_linked, static_site._settings_linked, links)
    )


def _linked(settings_linked, links, name, _):
    return settings_linked(name, links)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    root = tmp_path_factory.mktemp("host")
    folder = root / "my course" / "fda"
    with pytest.MonkeyPatch.context() as monkeypatch:
        keep_small(monkeypatch)
        assert main(["site", str(folder), "--lessons", write_lessons(root / "lessons", LESSONS)]) == 0
    return folder


@contextmanager
def web_server(root):
    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=root)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@contextmanager
def reading(chromium, address, size=(1366, 768), **device):
    visitor = Visitor(chromium, address, size, **device)
    visitor.page.on(
        "request", lambda request: request.url.startswith(address) or visitor.faults.append(request.url)
    )
    yield visitor.page
    visitor.close()
    assert not visitor.faults


@pytest.fixture(params=["disk", "web server"])
def address(request, built):
    if request.param == "disk":
        yield f"{built.as_uri()}/"
    else:
        with web_server(built.parents[1]) as host:
            yield f"{host}my%20course/fda/"


def recorded(built, name):
    html = (built / f"{name}.html").read_text(encoding="utf-8")
    return json.loads(re.search('type="application/json">(.*?)</script>', html)[1])


def snapshot(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.integration
def test_a_lesson_is_played_with_a_clicker(chromium, address):
    with reading(chromium, address) as page:
        page.goto(f"{address}index.html")
        page.locator("main a[href='fpca.html']").first.click()
        answer, slider = page.locator("#answer"), page.get_by_role("slider")
        expect(answer).to_contain_text("94.5%")
        opening = page.locator("#board img").first.get_attribute("src")
        slider.press("ArrowRight")
        expect(answer).not_to_contain_text("94.5%")
        assert page.locator("#board img").first.get_attribute("src") != opening
        expect(page.locator("#lesson")).to_be_hidden()

        page.keyboard.press("PageDown")
        expect(page.locator("#words")).to_have_text("How much will </script><b>one</b> hold?")
        expect(answer).to_have_text("Make your prediction, and then press Reveal.")
        expect(slider).to_be_hidden()
        expect(page.locator(".pointed.featured h2")).to_have_text("Share of the variance")
        page.get_by_role("button", name="Reveal").click()
        expect(answer).to_contain_text("80.9%")
        expect(page).to_have_url(f"{address}fpca.html?lesson=1a")
        page.reload()
        expect(page.locator("#words")).to_have_text("Most of it.")
        page.wait_for_function("[...document.images].every((image) => image.naturalWidth)")
        assert not Axe().run(page, options={"preload": False}).response["violations"]

        for _ in range(3):
            page.keyboard.press("ArrowRight")
        expect(page.locator("#lesson h2")).to_have_text("2 of 2: No question here")
        expect(slider).to_be_visible()
        page.keyboard.press("PageUp")
        expect(page.locator("#words")).to_have_text("Most of it.")
        page.get_by_label("Close the lesson").click()
        assert page.locator("#board img").first.get_attribute("src") == opening


@pytest.mark.integration
def test_links_tabs_the_theme_and_the_manual(chromium, address):
    with reading(chromium, address) as page:
        page.goto(f"{address}fpca.html?k=1&platform=own&data=tecator")
        expect(page.locator("#answer")).to_contain_text("98.7%")
        expect(page.locator("#missing")).to_be_hidden()
        assert "platform=own" in page.url
        page.goto(f"{address}fpca.html?data=<b>mine</b>")
        expect(page.locator("#missing")).to_contain_text("asks for data=<b>mine</b>, which was not drawn")
        expect(page.locator("#answer")).to_contain_text("94.5%")
        page.get_by_label("Show").select_option("rotated")
        expect(page.locator("#answer")).not_to_contain_text("2 components hold 94.5%")
        expect(page).to_have_url(f"{address}fpca.html?view=rotated")

        page.get_by_role("button", name="Dark").click()
        page.get_by_role("link", name="the full FDA Explorer").click()
        expect(page).to_have_url(f"{address}manual/project/index.html")
        expect(page.get_by_role("button", name="Light")).to_be_visible()
        assert not page.context.cookies()
        page.locator("nav .home").click()
        expect(page).to_have_url(f"{address}index.html")


@pytest.mark.integration
@pytest.mark.parametrize("size", [(390, 664), (844, 340), (820, 1180), (1280, 650)], ids=str)
def test_the_figure_its_slider_and_the_step_are_seen_together(chromium, built, size):
    with reading(chromium, f"{built.as_uri()}/", size, has_touch=True) as page:
        page.goto(f"{built.as_uri()}/fpca.html?lesson=1")
        page.locator("#next").tap()
        for part in (".pointed", "#slider input", "#words", "#next"):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
        assert page.locator(".pointed img").bounding_box()["height"] > 180
        assert page.evaluate("document.documentElement.scrollWidth") == size[0]


@pytest.mark.sweep
def test_the_frames_are_the_pages_own(built):
    data = recorded(built, "fpca")
    frames = data["sweeps"][data["scenes"][1]["sweep"]]["frames"]
    control = (model := find_page("fpca")(data="growth")).settings()["k"].control(model)
    assert [float(frame["text"]) for frame in frames] == [0, 1, control["high"]]
    for frame in frames:
        model.configure({"k": frame["text"]})
        assert frame["answer"] == model.answer()
        names = [data["cards"][number]["name"] for number in frame["cards"]]
        assert names == [figure.name for figure in model.tab.board().figures]
    assert len({frame["cards"][names.index("curves")] for frame in frames}) == 1


@pytest.mark.sweep
def test_every_address_in_the_site_is_one_of_its_files(built):
    left_out = {f"{name}.html" for name in all_pages().keys() - LESSONS.keys()}
    for path in built.rglob("*.html"):
        html = path.read_text(encoding="utf-8")
        assert 'type="module"' not in html
        base = re.search('<base href="(.*?)">', html)
        assert (path.parent / (base[1] if base else "")).resolve() == built
        for attribute, target in re.findall(r'<(?!base)\w+[^<>]* (href|src)="(.*?)"', html):
            parts = urlsplit(target)
            if not (attribute == "href" and (parts.scheme == "https" or parts.path in left_out)):
                assert (built / unquote(parts.path or path.name)).is_file(), f"{path.name}: {target}"
    used = {card.get("picture") for name in LESSONS for card in recorded(built, name)["cards"]} - {None}
    assert used == {path.relative_to(built).as_posix() for path in built.rglob("figures/*/*")}


@pytest.mark.sweep
def test_workers_draw_pages_and_pass_a_refusal_on(tmp_path, monkeypatch):
    monkeypatch.setattr("joblib.cpu_count", lambda: 2)
    tasks = {name: partial(dict, {name: b"drawn"}) for name in "ab"}
    assert dict(static_site._finished(tasks)) == {"a": {"a": b"drawn"}, "b": {"b": b"drawn"}}
    with pytest.raises(InputError, match="Cannot read the lesson"):
        list(
            static_site._finished(
                tasks | {"c": partial(static_page.page_files, "fpca", tmp_path / "no.md", [])}
            )
        )


@pytest.mark.sweep
def test_the_classifiers_names_keep_their_error_rates():
    figure = next(one for one in find_page("classify")().tab.board().figures if one.y.ticks)
    bare = replace(figure, title="", note="")
    assert "…" in picture(bare, "svg", cards.SIZE).decode()
    assert "…" not in picture(bare, "svg", cards.size_for(figure)).decode()


@pytest.fixture
def recorder(monkeypatch):
    monkeypatch.setattr(recording.Cards, "_plot_address", lambda self, figure: figure.name)
    return Recorder(find_page("fpca"))


def test_a_steps_slider_is_the_one_that_its_answer_moves(recorder, tmp_path):
    (tmp_path / "fpca.md").write_text("## A\n- set: data=simulated&n=23\n### Answer\n- set: seed=1&n=41\n")
    question, answer = (
        recorder.sweeps[one["sweep"]] for one in static_page._scenes(recorder, tmp_path / "fpca.md")
    )
    assert question["label"] == answer["label"] == find_page("fpca").settings()["n"].label
    assert [frame["text"] for frame in question["frames"]] == ["23"]
    texts = [frame["text"] for frame in answer["frames"]]
    assert "23" in texts
    assert texts[answer["start"]] == "41"


def test_a_stop_that_takes_too_long_is_left_out(recorder, monkeypatch):
    clock = SimpleNamespace(now=0)

    def slow_still(model, changes):
        clock.now += 40 * (changes.get("k") == 0)
        report()
        return still_of(model, changes)

    monkeypatch.setattr(recording, "time", SimpleNamespace(process_time=lambda: clock.now))
    monkeypatch.setattr(recording, "still_of", slow_still)
    sweep = recorder.sweeps[recorder.sweep({"k": "3"}, Allowance(stops=2, seconds=90))]
    first, last = (int(frame["text"]) for frame in sweep["frames"])
    assert (sweep["start"], first) == (0, 3)
    assert last > 3


@pytest.mark.parametrize(
    ("name", "lesson", "complaint"),
    [
        ("fpca", "No steps.", "has no steps"),
        ("fcpa", "## A\n", "is not named after a page"),
        ("fpca", "## A\n- set: kk=1\n", "Step 1 of fpca.md sets 'kk'"),
        ("fpca", "## A\n## B\n### Answer\n- set: k=many\n", "Step 2 of fpca.md: k must be"),
        (
            "fpca",
            "## A\n- set: data=mine.csv@0123456789ab\n",
            "Step 1 of fpca.md: It uses a file of your own",
        ),
        ("fpca", "## A\n- set: data=sample_data/growth.csv\n", "Step 1 of fpca.md: data must be"),
        ("spline", "## A\n- look: nothing\n", "Step 1 of spline.md: There is no figure 'nothing'"),
    ],
)
def test_a_bad_lesson_gets_one_line_and_no_site(name, lesson, complaint, tmp_path, monkeypatch, capsys):
    keep_small(monkeypatch)
    lessons = write_lessons(tmp_path / "lessons", {name: lesson})
    assert main(["site", str(tmp_path / "site"), "--lessons", lessons]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert complaint in line
    assert not (tmp_path / "site").exists()


@pytest.mark.parametrize(
    ("target", "complaint"),
    [
        ("notes.txt", "it is not a folder"),
        ("notes.txt/site", "notes.txt is not a folder"),
        (".", "is not an earlier site"),
        ("edited", "index.html was added or edited"),
        ("added", "fpca.html was added or edited"),
        ("linked", "figures stands where the site needs a folder"),
    ],
)
def test_the_target_is_checked_before_the_work(target, complaint, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(static_site, "_finished", lambda tasks: pytest.fail("the work began"))
    for name in ("edited", "added", "linked"):
        write_folder(tmp_path / name, {"index.html": b"ours"})
    for name in ("notes.txt", "edited/index.html", "added/fpca.html"):
        (tmp_path / name).write_text("mine")
    (tmp_path / "linked/figures").symlink_to(tmp_path / "added")
    before = snapshot(tmp_path)
    assert main(["site", str(tmp_path / target)]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert complaint in line
    assert snapshot(tmp_path) == before


def test_a_new_site_replaces_only_what_the_old_one_wrote(tmp_path):
    folder = tmp_path / "site"
    (folder / ".git").mkdir(parents=True)
    write_folder(folder, {"index.html": b"1", "old/a.webp": b"a", "kept/b.webp": b"b", "edited.html": b"e"})
    for name in (".git/HEAD", "CNAME", "kept/mine.pdf", "edited.html"):
        (folder / name).write_bytes(b"mine")
    (tmp_path / "outside").write_bytes(b"a")
    with (folder / MANIFEST).open("r+") as manifest:
        digest = re.search(r"(\w+)  old/a.webp", manifest.read())[1]
        manifest.write(f"{digest}  ../outside\n{digest}  {tmp_path / 'outside'}\n")
    write_folder(folder, {"index.html": b"2"})
    files = snapshot(folder)
    assert files.pop(MANIFEST).count(b"\n") == 1
    assert files == {"index.html": b"2"} | dict.fromkeys(
        [".git/HEAD", "CNAME", "kept/mine.pdf", "edited.html"], b"mine"
    )
    assert not (folder / "old").exists()
    assert (tmp_path / "outside").exists()


def test_a_site_that_a_full_disk_cut_short_can_be_written_again(tmp_path, monkeypatch):
    def save(path, content):
        if path.name == "b.html":
            raise OSError(28, "No space left on device")
        path.write_bytes(content)

    write_folder(tmp_path, {"a.html": b"1", "b.html": b"1"})
    with monkeypatch.context() as patch:
        patch.setattr(folders, "save", save)
        with pytest.raises(InputError, match="No space left"):
            write_folder(tmp_path, {"a.html": b"2", "b.html": b"2"})
    write_folder(tmp_path, {"a.html": b"3", "b.html": b"3"})
    assert [(tmp_path / name).read_bytes() for name in ("a.html", "b.html")] == [b"3", b"3"]
