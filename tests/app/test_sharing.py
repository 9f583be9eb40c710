"""The classroom server, on loopback."""

import base64
import re
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from bokeh.util.token import get_token_payload
from playwright.sync_api import expect
from tornado.httpclient import HTTPClientError, HTTPRequest
from tornado.websocket import websocket_connect

from explorer.app.visitors import MOST_PAGES_EACH, Budget, Visitors
from explorer.cli import main
from explorer.ui.requests import Decoder
from tests.browser import Visitor, run_async, serving
from tests.sessions import open_session

SHARE = "--share", "--address", "127.0.0.1"


@pytest.fixture(scope="module")
def link():
    with serving(*SHARE) as printed:
        yield printed


def get(link, path, **headers):
    connection = HTTPConnection(urlsplit(link).netloc)
    connection.request("GET", path, headers=headers)
    response = connection.getresponse()
    return response.status, response.read().decode(errors="replace")


def admitted(link):
    return {"Cookie": f"fda_explorer_code={link.partition('code=')[2]}"}


@pytest.mark.parametrize(
    "path", ["/", "/kernels", "/kernels/ws", "/assets/logo.svg", "/static/js/bokeh.min.js", "/?code=wrong"]
)
def test_without_the_code_nothing_is_served(link, path):
    status, text = get(link, path)
    assert status == 403
    assert "access code" in text


@pytest.mark.parametrize(
    ("query", "cookie", "told"),
    [
        ("", "", "Type the access code that your lecturer gave"),
        ("", "oldcode234", "has changed since you joined"),
        ("?code=oldcode234", "oldcode234", "has changed since you joined"),
        ("?code=OLDCODE234&code-typed=1", "oldcode234", "has changed since you joined"),
        ("?code=oldcode234", "", "the link may be an old one"),
        ("?code=misspelt&code-typed=1", "", "That is not the access code"),
        ("?code=misspelt&code-typed=1", "oldcode234", "That is not the access code"),
    ],
)
def test_the_form_says_why_it_asks_and_repeats_no_code(link, query, cookie, told):
    status, text = get(link, f"/kernels{query}", Cookie=f"fda_explorer_code={cookie}")
    assert status == 403
    assert told in text
    assert ("restarted" in text) == ("changed" in told or "old" in told)
    assert not re.search(f"oldcode|misspelt|{link.partition('code=')[2]}", text, re.IGNORECASE)


def test_the_websocket_needs_the_code_and_our_own_origin(link):
    token = re.search(r'"token":\s*"([^"]+)"', get(link, "/kernels", **admitted(link))[1]).group(1)

    async def first_message(**headers):
        request = HTTPRequest(f"ws://{urlsplit(link).netloc}/kernels/ws", headers=headers)
        return await (await websocket_connect(request, subprotocols=["bokeh", token])).read_message()

    for headers in ({}, admitted(link) | {"Origin": "http://127.0.0.1:1"}):
        with pytest.raises(HTTPClientError):
            run_async(first_message(**headers))
    assert "ACK" in run_async(first_message(**admitted(link)))


@pytest.mark.parametrize(
    "path",
    [
        "/assets/../pyproject.toml",
        "/assets/%2e%2e/pyproject.toml",
        "/kernels/autoload.js",
        "/kernels?bokeh-session-id=a",
    ],
)
def test_the_code_opens_only_our_pages(link, path):
    assert get(link, path, **admitted(link))[0] in (403, 404)


def test_without_a_code_only_loopback_names_are_served_and_the_token_holds_no_cookie():
    with serving("--data", "growth") as link:
        port = urlsplit(link).port
        cookies = f"other_program=secret; fda_explorer_visitor={'a' * 32}"
        status, page = get(link, "/fpca", Host=f"localhost:{port}", Cookie=cookies)
        token = re.search(r'"token":\s*"([^"]+)"', page).group(1)
        assert status == 200
        assert "a" * 32 in page
        assert not re.search("secret|a{32}", str(get_token_payload(token)))

        rebound = {"Host": f"rebound.test:{port}", "Origin": f"http://rebound.test:{port}"}
        assert [get(link, path, **rebound)[0] for path in ("/", "/fpca", "/assets/logo.svg")] == [404] * 3

        async def connect():
            request = HTTPRequest(f"ws://127.0.0.1:{port}/fpca/ws", headers=rebound)
            await websocket_connect(request, subprotocols=["bokeh", token])

        with pytest.raises(HTTPClientError, match="404"):
            run_async(connect())


def test_a_link_cannot_name_a_file():
    assert (
        "data must be one of"
        in open_session("mahalanobis").frame([{"data": "sample_data/growth.csv"}]).problems[0]
    )


@pytest.mark.integration
def test_typing_the_code_leads_to_the_page_asked_for_and_a_lost_connection_is_told(chromium):
    with serving(*SHARE) as link:
        visitor = Visitor(chromium, link)
        visitor.page.goto(visitor.address + "mahalanobis?data=growth")
        visitor.page.get_by_label("access code").fill(link.partition("code=")[2].upper())
        visitor.page.get_by_text("Join").click()
        expect(visitor.ready().page.locator(".answer")).to_contain_text("the other 92")
        assert "code" not in visitor.page.url
    expect(visitor.page.locator(".lost")).to_contain_text("connection to the server is lost")
    visitor.close()


@pytest.mark.integration
def test_after_a_restart_the_form_explains_itself_and_leads_back_to_the_same_settings(chromium):
    with serving(*SHARE) as old_link:
        visitor = Visitor(chromium, old_link)
        visitor.page.goto(old_link)
    with serving(*SHARE) as link:  # a cookie holds for every port
        page, address = visitor.page, link.partition("?")[0]
        for query in (old_link.partition("?")[2], "data=growth"):
            page.goto(f"{address}mahalanobis?{query}")
            expect(page.locator("main")).to_contain_text("because the server was restarted")
        page.get_by_label("access code").fill(link.partition("code=")[2])
        page.get_by_role("button").click()
        expect(visitor.ready().page.locator(".answer")).to_contain_text("the other 92")
        assert "code" not in page.url
        visitor.close()


def test_an_address_needs_a_code(capsys):
    assert main(["serve", "--address", "127.0.0.1"]) == 2
    assert "--share" in capsys.readouterr().err


def test_uploads_are_joined_bounded_and_recover(monkeypatch):
    monkeypatch.setattr("explorer.app.visitors.SPARE_BYTES", 0)
    decoder = Decoder(Visitors(Budget.of(is_shared=True)).admit)

    def chunk(start, content, sizes=(6,), names=("C:\\a\\b.csv",)):
        data = base64.b64encode(content).decode()
        message = {
            "kind": "upload",
            "name": "data",
            "files": names,
            "sizes": sizes,
            "start": start,
            "data": data,
        }
        return (upload := decoder.decode(message)) and upload.file

    assert "limit of 20 MB" in str(chunk(0, b"", [20_000_001]))
    assert "did not arrive whole" in str(chunk(3, b"def"))
    assert "changed while" in str(chunk(0, b"abcdefg"))
    assert chunk(0, b"abc") is None
    arrived = chunk(3, b"def")
    assert (arrived.name, arrived.content) == ("b.csv", b"abcdef")
    several = chunk(0, b"abcdef", [4, 2], ["lot/b.csv", "lot/a.csv"])
    assert [(part.name, part.content) for part in several.parts] == [
        ("lot/a.csv", b"ef"),
        ("lot/b.csv", b"abcd"),
    ]
    monkeypatch.setattr("explorer.app.visitors.SPARE_BYTES", 10**18)
    assert "short of memory" in str(chunk(0, b"abcdef"))


def test_one_visitor_cannot_take_every_seat():
    visitors, sessions = (
        Visitors(Budget.of(is_shared=True)),
        [open_session("kernels") for _ in range(MOST_PAGES_EACH + 1)],
    )
    assert [visitors.seat("a", session) for session in sessions] == [True] * MOST_PAGES_EACH + [False]
    assert visitors.seat("b", open_session("kernels"))
    sessions[0].close()
    assert visitors.seat("a", sessions[-1])
