"""What a page computes, as data that strict JSON can hold."""

import math
from collections.abc import Callable, Container
from typing import Any

import numpy as np

from explorer.pages import PageModel
from explorer.reactive.reads import recording
from explorer.stats.checks import InputError
from explorer.stats.curves import Curves


def report(model: PageModel, on_idle: Callable[[list[str]], object] = list) -> dict[str, Any]:
    """`settings` lists those that the results depend on, and any others that were set. `on_idle` gets the latter."""
    with recording() as read:
        data, results = model.source.describe(), model.results()
    on_idle([name for name in model.changed() if name not in read])
    settings = {
        name: "inf" if value == math.inf else value  # as in a link, since JSON has no such number
        for name, value in settings_used(model, read).items()
    }
    return _plain({"page": model.page_name(), "settings": settings, "data": data, "results": results})


def settings_used(model: PageModel, read: Container[str]) -> dict[str, Any]:
    """None stands for an automatic choice."""
    used = {}
    for name, setting in model.settings().items():
        if name in read or name in model.chosen:
            try:
                used[name] = setting.value(model)
            except InputError:  # it was set, but these data have no use for it
                used[name] = getattr(model, name)
    return used


def _plain(value: Any) -> Any:
    if isinstance(value, Curves):
        parts = {name: getattr(value, name) for name in ("ids", "labels", "grid", "values")}
        channels = {name: value.channel(name).values for name in value.channel_names}
        return _plain(parts | ({"channels": channels} if channels else {}))
    if isinstance(value, np.ndarray | np.generic):
        listed = value.tolist()
        return listed if value.dtype.kind == "f" and np.isfinite(np.asarray(value)).all() else _plain(listed)
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
