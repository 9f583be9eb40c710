"""A running server and a Chromium page that drives it; the benchmarks use these too."""

import asyncio
import os
import re
import shutil
import socket
import subprocess
import sys
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from copy import copy
from urllib.parse import urlsplit

import numpy as np
from playwright.sync_api import expect, sync_playwright

QUIET_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
PLOTS = "[...Bokeh.index.all_views()].filter(view => view.model.type == 'Plot' && view.el.isConnected)"

DROP = """(target, files) => {
  const dataTransfer = new DataTransfer()
  for (const [name, content] of files) {
    dataTransfer.items.add(new File([Uint8Array.from(atob(content), (letter) => letter.charCodeAt(0))], name))
  }
  target.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }))
}"""

CUT_OFF = """(elements) => elements.flatMap((element) => {
  if (!element.getClientRects().length) return []
  const wide = element.matches(".typeset")
    ? element.getBoundingClientRect().width > element.parentNode.getBoundingClientRect().width + 1
    : element.scrollWidth > element.clientWidth + 1
  const tall = element.matches(".answer, .page:not(.setting) aside, figcaption, .telling") &&
    element.scrollHeight > element.clientHeight + 1
  return wide || tall ? [`${element.className || element.localName}: ${element.textContent.slice(0, 60)}`] : []
})"""
# A title is centred on its axis, and is cut by the nearer edge of the canvas.
CUT_TITLES = f"""() => {PLOTS}.flatMap(({{ model, frame, bbox }}) => [
  [model.below[0], frame.bbox.hcenter, bbox.width], [model.left[0], frame.bbox.vcenter, bbox.height],
].flatMap(([axis, middle, length]) => {{
  const pen = document.createElement("canvas").getContext("2d"), title = axis.visible && axis.axis_label || ""
  pen.font = `${{axis.axis_label_text_font_size}} ${{axis.axis_label_text_font}}`
  const isCut = (line) => pen.measureText(line).width > 2 * Math.min(middle, length - middle) + 1
  return title.split("\\n").some(isCut) || title.endsWith("…") ? [`axis of ${{model.name}}: ${{title}}`] : []
}}))"""

TOUCH = {"has_touch": True, "is_mobile": True}
# Each device's size and its options for `Visitor`. The small phone is what is left between a browser's bars.
DEVICES = {
    "laptop": ((1366, 768), {}),
    "small-laptop": ((1280, 800), {}),
    "projector": ((1920, 1080), {}),
    "tablet": ((820, 1180), TOUCH),
    "tablet-sideways": ((1024, 768), TOUCH),
    "phone": ((390, 844), TOUCH),
    "small-phone": ((360, 640), TOUCH),
    "phone-sideways": ((844, 390), TOUCH),
}


def chromium_path():
    names = ("chromium", "chromium-browser", "google-chrome")
    return os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Address(str):
    """Of a running server, with its `pid`."""


@contextmanager
def running(*command, log=None):
    """Starts a Python command that prints its address, and yields that address."""
    process = subprocess.Popen([sys.executable, *command], stdout=subprocess.PIPE, stderr=log, text=True)
    try:
        line = process.stdout.readline()
        found = re.search(r"http://\S+", line)
        assert found, f"the server did not start: {line!r}"
        address = Address(found.group())
        address.pid = process.pid
        yield address
    finally:
        process.terminate()
        try:
            process.communicate(timeout=20)
        finally:
            process.kill()  # a server that hangs fails its test, but must not outlive it


def serving(*options, log=None, after=""):
    """`after` is Python that runs first, in the server's process."""
    start = ["-c", f"{after}\nfrom explorer.cli import main\nmain()"] if after else ["-m", "explorer"]
    return running(*start, "serve", "--no-browser", "--port", str(free_port()), *options, log=log)


@contextmanager
def chromium():
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium_path(), args=QUIET_FLAGS, chromium_sandbox=not as_root
        )
        yield browser
        browser.close()


class Visitor:
    """A browser tab. `faults` collects console errors and requests to other hosts."""

    PLOTS = PLOTS

    def __init__(self, browser, address, size=(1366, 768), **device):
        self.address, self.faults = address.partition("?")[0], []
        self._watch(browser.new_context(viewport={"width": size[0], "height": size[1]}, **device).new_page())

    @classmethod
    def using(cls, device, browser, address):
        size, options = DEVICES[device]
        return cls(browser, address, size, **options)

    def _watch(self, page):
        self.page = page
        self.page.set_default_timeout(60_000)
        self.page.on("console", lambda message: message.type == "error" and self.faults.append(message.text))
        self.page.on("pageerror", lambda error: self.faults.append(error.stack or str(error)))
        self.page.on("request", lambda request: self._check_host(request.url))
        self.page.on("websocket", lambda websocket: self._check_host(websocket.url))

    def _check_host(self, url):
        parts = urlsplit(url)
        if parts.scheme not in ("data", "blob") and parts.netloc != urlsplit(self.address).netloc:
            self.faults.append(f"outside request: {url}")

    def close(self):
        self.page.context.close()

    def leave(self):
        """Becomes a stranger to the server, but keeps the browser's caches."""
        self.page.goto("about:blank")
        self.page.context.clear_cookies()

    def open(self, path):
        self.page.goto(self.address + path)
        return self.ready()

    def ready(self):
        self.page.locator("aside[data-frame][aria-busy=false]").wait_for()
        self.page.wait_for_function("Bokeh.documents[0].is_idle")
        return self

    def finished(self):
        """Waits for background work."""
        self.page.locator("aside[data-working=false]").wait_for(timeout=180_000)
        return self

    @contextmanager
    def redrawing(self):
        """Waits, after the block, for the frame that answers it."""
        before = self.page.locator("aside").get_attribute("data-frame")
        yield
        self.page.locator(f"aside[aria-busy=false]:not([data-frame='{before}'])").wait_for()

    def control(self, name):
        found = self.page.locator(f"aside #{name}")
        if not found.is_visible():
            self.page.get_by_text("More settings").click()
        return found

    def slide(self, name, share):
        slider = self.control(name)
        with self.redrawing():
            slider.fill(str(round(share * int(slider.get_attribute("max")))))

    def choose(self, name, value):
        with self.redrawing():
            self.control(name).select_option(value)

    def drag(self, start, end, steps=8):
        with self.redrawing():
            self.drag_only(start, end, steps)

    def drag_only(self, start, end, steps=8):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=steps)
        self.page.mouse.up()

    def touch(self, *strokes, steps=8):
        """Each stroke is one finger's start and end. They move together."""
        devtools = self.page.context.new_cdp_session(self.page)
        for step in range(steps + 1):
            places = [
                np.add(start, np.subtract(end, start) * step / steps).tolist() for start, end in strokes
            ]
            points = [{"x": x, "y": y, "id": finger} for finger, (x, y) in enumerate(places)]
            kind = "touchMove" if step else "touchStart"
            devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        devtools.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        devtools.detach()

    def click(self, figure, x, y):
        self.page.wait_for_timeout(350)  # or Bokeh takes two clicks for a double one
        with self.redrawing():
            self.page.mouse.click(*self.pixel(figure, x, y))

    def upload(self, paths, setting="data"):
        """Returns when the loader has said what it read, or has opened its dialog."""
        holder = "aside" if setting == "data" else f".control:has(#{setting})"
        button = self.page.locator(
            f"{holder} .loading:has-text('{'Your data' * (setting == 'data')}') button"
        )
        with self.page.expect_file_chooser() as chooser:
            button.first.click()
        with self.loading():
            chooser.value.set_files(paths)
        return self

    def drop(self, *paths):
        files = [[path.name, b64encode(path.read_bytes()).decode()] for path in paths]
        with self.loading():
            self.page.locator(".board").evaluate(DROP, files)
        return self

    @contextmanager
    def loading(self):
        with self.redrawing():
            yield
        expect(self.page.locator(".toast:visible", has_text=re.compile("^(Loading|Reading) "))).to_have_count(
            0
        )

    @property
    def dialog(self):
        return self.page.locator("dialog.workspace")

    def press(self, name):
        """A button of the loader's dialog."""
        with self.redrawing():
            self.dialog.get_by_role("button", name=name, exact=True).click()

    def answer_with(self, option, value):
        with self.redrawing():
            self.dialog.locator(f"#read-{option}").select_option(value)

    def go_to(self, name):
        """By the links at the top of the page."""
        link = self.page.locator(f"nav a[href^='{name}']")
        if not link.first.is_visible():
            self.page.get_by_text("All pages").click()
        link.first.click()
        self.page.wait_for_url(re.compile(f"/{name}\\b"))
        return self.ready().finished()

    def settled_url(self):
        """The address follows the settings when they have rested."""
        self.page.wait_for_timeout(700)
        return self.page.url

    def another_tab(self):
        other = copy(self)
        other._watch(self.page.context.new_page())
        return other

    def cut_off(self):
        """The text that does not fit its place, and the side panel if it scrolls."""
        texts = "h1, h2, figcaption, .legend, .note, .answer, .telling, .rows, aside, .typeset"
        return self.page.locator(texts).evaluate_all(CUT_OFF) + self.page.evaluate(CUT_TITLES)

    def painted(self):
        """Never wait for a view's `ready`: when a busy Bokeh cancels a timed paint, that promise stays open for good."""
        self.page.wait_for_timeout(300)
        self.page.evaluate(
            "async () => { for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame) }"
        )
        return self

    def drawn(self):
        return self.page.locator(".board").screenshot()

    def pixel(self, figure, x, y):
        """Where a point in a figure's own units is on the screen."""
        return self.page.evaluate(
            f"""([name, x, y]) => {{
                const view = {PLOTS}.find(view => view.model.name == name), box = view.el.getBoundingClientRect()
                return [box.left + view.frame.x_scale.compute(x), box.top + view.frame.y_scale.compute(y)]
            }}""",
            [figure, x, y],
        )

    def ranges(self, figure):
        """The ends of its x axis, and then of its y axis."""
        return self.page.evaluate(
            f"""(name) => {{
                const {{ x_range, y_range }} = {PLOTS}.find(view => view.model.name == name).model
                return [x_range.start, x_range.end, y_range.start, y_range.end]
            }}""",
            figure,
        )

    @property
    def answer(self):
        return self.page.locator(".answer").inner_text()


def run_async(coroutine):
    """Playwright keeps an event loop running in the main thread."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, coroutine).result()
