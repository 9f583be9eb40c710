import asyncio
import socket
import struct
from types import SimpleNamespace
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest
from bokeh.application import Application
from bokeh.server.server import Server
from bokeh.util.token import generate_jwt_token
from panel.io import reload
from tornado.websocket import websocket_connect

from explorer.app.visitors import COOKIE
from explorer.ui.private_api import ignore_imports, send_without_delay
from tests.browser import run_async
from tests.student import Student


def test_nagles_algorithm_is_turned_off_on_a_real_connection():
    async def connect():
        server = Server({"/": Application()}, address="127.0.0.1", port=0)
        server.start()
        client = await websocket_connect(
            f"ws://127.0.0.1:{server.port}/ws", subprotocols=["bokeh", generate_jwt_token("a")]
        )
        await client.read_message()
        (session,) = server.get_sessions()
        send_without_delay(session.document)
        (connection,) = session._subscribed_connections
        flag = connection._socket.ws_connection.stream.socket.getsockopt(
            socket.IPPROTO_TCP, socket.TCP_NODELAY
        )
        client.close()
        await asyncio.sleep(0.3)  # lets the server notice
        return flag

    assert run_async(connect())


def test_a_connection_that_breaks_in_the_middle_of_a_frame_prints_nothing(server):
    async def leave_abruptly():
        for delay in range(5):
            await (student := Student(address, "mahalanobis")).join()
            student.listener.cancel()
            student.tell({"kind": "set", "name": "alpha", "text": "0.01", "serial": 1})
            await student.receive()
            await asyncio.sleep(delay / 500)
            stream = student.socket.protocol.stream
            stream.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            stream.close()
        await asyncio.sleep(0.5)

    address, log = server
    before = len(log.read_text())
    run_async(leave_abruptly())
    assert "Traceback" not in log.read_text()[before:]


def test_a_page_is_rendered_once_although_its_plots_are_replaced(visitor):
    visitor.open("mahalanobis").page.locator("aside").evaluate("(panel) => (panel.dataset.mark = 'first')")
    with visitor.redrawing():
        visitor.page.get_by_role("button", name="Outliers", exact=True).click()
    assert visitor.page.locator("aside").get_attribute("data-mark") == "first"


def test_a_page_reads_its_visitors_cookie(server):
    request = Request(server[0] + "kernels", headers={"Cookie": f"{COOKIE}={'b' * 32}"})
    assert b"b" * 32 in urlopen(request).read()


def test_our_rule_comes_before_bokehs_routes(server):
    with pytest.raises(HTTPError, match="404"):
        urlopen(server[0] + "kernels/metadata")


def test_a_module_that_comes_and_goes_while_a_page_opens_does_no_harm(monkeypatch):
    class Vanishing(dict):
        def __getitem__(self, name):
            raise KeyError(name)

    def open_page():
        monkeypatch.setattr(reload, "sys", SimpleNamespace(modules=(modules := Vanishing())))
        with reload.record_modules():
            modules["half_imported"] = None
        return "opened"

    monkeypatch.setattr(reload, "IGNORED_MODULES", list(reload.IGNORED_MODULES))
    ignore_imports()
    assert open_page() == "opened"
