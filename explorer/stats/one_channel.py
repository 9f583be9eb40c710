"""For the methods that take a single channel."""

from collections.abc import Callable
from copy import copy
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from explorer.stats.curves import Curves
from explorer.stats.results import Result
from explorer.stats.words import some_listed

Arguments = ParamSpec("Arguments")
T = TypeVar("T")


def takes_one_channel(method: Callable[Arguments, T]) -> Callable[Arguments, T]:
    """Of several channels, the method gets the first, and its result says so."""

    @wraps(method)
    def on_first_channel(*arguments: Any, **options: Any) -> Any:
        several = next(filter(_has_channels, [*arguments, *options.values()]), None)
        result = method(*map(_first, arguments), **{name: _first(value) for name, value in options.items()})
        if several is None or not isinstance(result, Result):
            return result
        result = copy(result)  # it may be remembered for the single channel too
        vars(result)["channel_remark"] = (
            f"Of the channels {some_listed(several.channels)}, only {several.channels[0]} was analysed."
        )
        return result

    return on_first_channel


def _has_channels(value: object) -> bool:
    return isinstance(value, Curves) and bool(value.further_channels)


def _first(value: Any) -> Any:
    return value.first_channel if _has_channels(value) else value
