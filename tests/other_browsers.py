"""Firefox and WebKitGTK as Debian ships them, which Playwright cannot drive. Both take WebDriver's commands."""

import json
import os
import shutil
import signal
import socket
import subprocess
import time
from base64 import b64decode
from contextlib import ExitStack, contextmanager, suppress
from http.client import HTTPConnection

from tests.browser import free_port

PATIENCE = 90  # seconds
FIREFOX_QUIET = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.newtabpage.enabled": False,
    "browser.region.network.url": "",
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "browser.startup.page": 0,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
}
# For each command, its name in Firefox's protocol and its request to a WebDriver server.
COMMANDS = {
    "go": ("Navigate", "POST", "url"),
    "run": ("ExecuteScript", "POST", "execute/sync"),
    "act": ("PerformActions", "POST", "actions"),
    "resize": ("SetWindowRect", "POST", "window/rect"),
    "screenshot": ("TakeScreenshot", "GET", "screenshot"),
}
# The page's elements are inside shadow roots.
FIND = """const find = (selector, root = document) => root.querySelector(selector) ??
  [...root.querySelectorAll("*")]
    .reduce((found, { shadowRoot }) => found ?? (shadowRoot && find(selector, shadowRoot)), null);
"""


class Tab:
    def __init__(self, send):
        self.send = send

    def value(self, expression):
        """The expression may call `find(selector)`."""
        return self.send("run", {"script": f"{FIND} return {expression}", "args": []})

    def until(self, expression):
        return eventually(lambda: self.value(expression), expression)

    def click(self, selector):
        box = self.until(f"find({selector!r})?.getBoundingClientRect().toJSON()")
        x, y = (round(box[start] + box[size] / 2) for start, size in (("x", "width"), ("y", "height")))
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        moves = [{"type": "pointerMove", "x": x, "y": y}, *presses]
        self.send("act", {"actions": [{"type": "pointer", "id": "mouse", "actions": moves}]})

    def press(self, key):
        strokes = [{"type": kind, "value": key} for kind in ("keyDown", "keyUp")]
        self.send("act", {"actions": [{"type": "key", "id": "keys", "actions": strokes}]})

    def screenshot(self):
        return b64decode(self.send("screenshot", {"full": False}))


def eventually(attempt, what):
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        with suppress(ConnectionRefusedError):
            if found := attempt():
                return found
        time.sleep(0.1)
    raise TimeoutError(what)


@contextmanager
def started(*command, stdout=subprocess.DEVNULL, env=None):
    """In a group of its own, since the command may be a script that starts the program."""
    with subprocess.Popen(
        command, stdout=stdout, stderr=subprocess.DEVNULL, env=env, start_new_session=True
    ) as process:
        try:
            yield process
        finally:
            os.killpg(process.pid, signal.SIGTERM)


def connected(port):
    return eventually(lambda: socket.create_connection(("127.0.0.1", port), PATIENCE), "the browser's start")


def firefox_path():
    return os.environ.get("FIREFOX") or shutil.which("firefox-esr") or shutil.which("firefox")


@contextmanager
def firefox(folder):
    """Through Marionette, whose messages are a length, a colon and JSON."""
    preferences = FIREFOX_QUIET | {"marionette.port": (port := free_port())}
    lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in preferences.items())
    (folder / "user.js").write_text("".join(lines))
    environment = os.environ | {"HOME": str(folder), "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}
    options = ("--headless", "--marionette", "--no-remote", "--profile", folder)
    with (
        started(firefox_path(), *options, env=environment),
        connected(port) as link,
        link.makefile("rb") as replies,
    ):

        def receive():
            length = b""
            while (digit := replies.read(1)).isdigit():
                length += digit
            return json.loads(replies.read(int(length)))

        def call(name, content):
            message = json.dumps([0, 0, f"WebDriver:{name}", content]).encode()
            link.sendall(b"%d:%b" % (len(message), message))
            _, _, error, result = receive()
            assert error is None, error
            return result.get("value")

        receive()  # its greeting
        call("NewSession", {})
        yield Tab(lambda command, content: call(COMMANDS[command][0], content))


def has_webkit():
    return all(map(shutil.which, ("WebKitWebDriver", "Xvfb")))


@contextmanager
def webkit(folder):
    """It has no headless mode, and nothing that uses the network in the background."""
    port = free_port()

    def call(method, path, content=None):
        connection = HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
        connection.request(method, path, json.dumps(content) if method == "POST" else None)
        with connection.getresponse() as response:
            value = json.load(response)["value"]
        connection.close()
        assert response.status == 200, value
        return value

    with ExitStack() as stack:
        options = ("-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1400x900x24")
        screen = stack.enter_context(started("Xvfb", *options, stdout=subprocess.PIPE))
        environment = os.environ | {
            "DISPLAY": f":{int(screen.stdout.readline())}",
            "HOME": str(folder),
        }
        stack.enter_context(started("WebKitWebDriver", "--host=127.0.0.1", f"--port={port}", env=environment))
        connected(port).close()
        session = "/session/" + call("POST", "/session", {"capabilities": {}})["sessionId"]
        stack.callback(call, "DELETE", session)
        yield Tab(
            lambda command, content: call(COMMANDS[command][1], f"{session}/{COMMANDS[command][2]}", content)
        )
