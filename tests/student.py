"""A visitor who speaks Bokeh's protocol as a browser does, but paints nothing."""

import asyncio
import base64
import itertools
import json
import random
import re
import secrets
import time
from contextlib import suppress
from urllib.parse import urlsplit

from tornado.httpclient import AsyncHTTPClient, HTTPRequest
from tornado.websocket import websocket_connect

from explorer.app.visitors import COOKIE

CHUNK_BYTES = 1_500_000
SLIDER_STEPS = 200  # as in assets/page/slider.js


class Student:
    def __init__(self, link, path, headers=None):
        """With another student's `headers`, this is a further tab of theirs."""
        self.host, self.path = urlsplit(link).netloc, path
        self.headers = headers or {
            "Cookie": f"fda_explorer_code={link.partition('code=')[2]}; {COOKIE}={secrets.token_hex(16)}"
        }
        self.numbers, self.sent, self.waits = itertools.count(1), {}, []
        self.state, self.loader, self._news = None, None, asyncio.Event()
        self.held = None

    @property
    def working(self):
        return bool(self.state["work"])

    @property
    def slider(self):
        return next(control for control in self.state["controls"] if control["kind"] == "slider")

    async def join(self):
        await self.connect()
        await self.answered()
        self.waits.clear()

    async def connect(self):
        """Without waiting for the first frame."""
        self.view = json.loads(await self.document())["doc"]["roots"][0]["id"]
        self.event("document_ready", {})
        self.ask({"kind": "ready"})
        self.listener = asyncio.create_task(self.listen())

    async def document(self):
        html = await AsyncHTTPClient(max_clients=100).fetch(
            f"http://{self.host}/{self.path}", headers=self.headers, request_timeout=120
        )
        token = re.search(rb'"token":\s*"([^"]+)"', html.body).group(1).decode()
        request = HTTPRequest(
            f"ws://{self.host}/{self.path.partition('?')[0]}/ws",
            headers=self.headers,
            connect_timeout=120,
            request_timeout=120,
        )
        self.socket = await websocket_connect(request, subprotocols=["bokeh", token])
        self.socket.protocol.set_nodelay(True)  # as a browser does
        await self.receive()
        self.write("PULL-DOC-REQ", {})
        while '"roots"' not in (document := await self.receive()):
            pass
        return document

    async def receive(self):
        header, _, content = [await self.socket.read_message() for _ in range(3)]
        for _ in range(2 * json.loads(header).get("num_buffers", 0)):
            await self.socket.read_message()
        return content

    def write(self, kind, content):
        for part in {"msgid": str(next(self.numbers)), "msgtype": kind}, {}, content:
            self.socket.write_message(json.dumps(part))

    def event(self, name, values):
        data = {"type": "event", "name": name, "values": as_map(values)}
        self.write(
            "PATCH-DOC", {"events": [{"kind": "MessageSent", "msg_type": "bokeh_event", "msg_data": data}]}
        )

    def tell(self, message):
        self.event("data_event", {"model": {"id": self.view}, "data": as_map(message)})

    def ask(self, message):
        """While a reply is awaited, only a slider's newest value waits to go."""
        is_held = bool(self.sent) and message["kind"] == "set"
        if not (is_held and self.held and self.held["name"] == message["name"]):
            self.send_held()
        self.sent[serial := next(self.numbers)] = time.monotonic()
        self.held = message | {"serial": serial}
        if not is_held:
            self.send_held()

    def send_held(self):
        if self.held:
            self.tell(self.held)
        self.held = None

    async def until(self, condition):
        async with asyncio.timeout(300):
            while not condition():
                await self._news.wait()
                self._news.clear()

    async def answered(self):
        await self.until(lambda: not self.sent)
        return self.state

    def upload(self, name, content):
        about = {"kind": "upload", "name": "data", "files": [name], "sizes": [len(content)]}
        for start in range(0, len(content), CHUNK_BYTES):
            data = base64.b64encode(content[start : start + CHUNK_BYTES]).decode()
            self.ask(about | {"start": start, "data": data})

    def move(self):
        """The first slider, to one of the places that it has in a browser."""
        slider = self.slider
        low, high, step = slider["low"], slider["high"], slider["step"]
        steps = SLIDER_STEPS if slider["log"] or not step else round((high - low) / step)
        share = random.randint(0, steps) / steps
        value = low * (high / low) ** share if slider["log"] else low + share * (high - low)
        value = round(value) if slider["whole"] else min(max(value, low), high)
        self.ask({"kind": "set", "name": slider["name"], "text": str(value)})

    async def listen(self):
        while True:
            content = await self.receive()
            for loader in texts_after(r'"loader", ?(?="{)', content):
                self.loader = loader
                self._news.set()
            if state := find_state(content):
                # A frame answers its own move and every earlier one that it passed over.
                for serial in [serial for serial in self.sent if serial <= state["serial"]]:
                    self.waits.append(time.monotonic() - self.sent.pop(serial))
                self.state = state
                self._news.set()
                if state["confirm"]:
                    self.tell({"kind": "painted"})
                self.send_held()

    async def slide(self, seconds, pause=0.5):
        await asyncio.sleep(random.random() * pause)
        for _ in range(round(seconds / pause)):
            self.move()
            await asyncio.sleep(pause)
        with suppress(TimeoutError):
            await asyncio.wait_for(self.answered(), 10)

    def leave(self):
        self.tell({"kind": "closed"})
        self.listener.cancel()
        self.socket.close()


def as_map(values):
    return {"type": "map", "entries": list(values.items())}


def find_state(content):
    """The newest, since Panel writes frames that are ready together as one message."""
    states = texts_after(r'"state": ?(?="{)|"data", ?(?="{)|"attr": ?"state", ?"new": ?', content)
    return max(states, key=lambda state: state["frame"], default=None)


def texts_after(pattern, content):
    decode = json.JSONDecoder().raw_decode
    return [json.loads(decode(content, found.end())[0]) for found in re.finditer(pattern, content)]
