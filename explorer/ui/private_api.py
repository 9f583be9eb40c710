"""Every use of Panel's or Bokeh's private API, so that an upgrade has one place to break."""

from typing import Any

from panel.custom import JSComponent
from panel.io import reload
from panel.io.state import state


class RenderedOnce(JSComponent):
    """Panel would run `render` again whenever the children change, losing the focus, a drag and the lesson."""

    _render_policy = "manual"

    def _send_event(self, kind: Any, **values: Any) -> None:  # type: ignore[override]
        """In VS Code, jupyter_bokeh shows the model in a document of its own, which Panel would not tell."""
        super()._send_event(kind, **values)
        for ref, (model, _) in list(self._models.items()):
            view = state._views.get(ref)
            if view is not None and model.document not in (None, view[2]):
                model.document.callbacks.send_event(kind(model=model, **values))


def send_without_delay(document: Any) -> None:
    """Turn off Nagle's algorithm, which holds back a frame's last bytes for 40 ms."""
    session = getattr(document.session_context, "session", None)
    for connection in session._subscribed_connections if session else []:
        connection._socket.set_nodelay(True)


def request_cookies(document: Any) -> dict[str, str]:
    """Panel's own `state.cookies` has only those that were copied into the page's token."""
    return {name: cookie.value for name, cookie in document.session_context.request._request.cookies.items()}


def route_first(server: Any, rule: tuple[Any, ...]) -> None:
    """Put a Tornado routing rule before all of Panel's and Bokeh's."""
    server._tornado.add_handlers(r".*", [rule])


def ignore_imports() -> None:
    """For its autoreload, Panel looks up each module that appears while a page opens.

    One that another thread is importing may have gone again by then, and the request would fail.
    """
    reload.IGNORED_MODULES[:] = [""]
