"""Remembers costly work on an immutable object for as long as that object lives."""

import sys
from collections.abc import Callable, Hashable
from threading import Lock
from typing import TYPE_CHECKING, Any, TypeVar
from weakref import WeakKeyDictionary

T = TypeVar("T")
MOST_PER_OWNER = 32

_known: WeakKeyDictionary[Any, dict[Hashable, tuple[object, Any]]] = WeakKeyDictionary()
_lock = Lock()  # never held during a computation, which may be paused


if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property as cached_property  # noqa: TID251
else:

    class cached_property:
        """Python 3.11's has one lock for all instances, so a paused background job would hold up every page."""

        def __init__(self, compute: Callable[[Any], Any]) -> None:
            self.func, self.__doc__ = compute, compute.__doc__

        def __get__(self, instance: Any, owner: type | None = None) -> Any:
            if instance is None:
                return self
            return vars(instance).setdefault(self.func.__name__, self.func(instance))


def compute_now(result: object, name: str) -> None:
    """Fills a cached property, so that its work and any error fall here and not on its first reader."""
    getattr(result, name)


def remembered(owner: object, key: Hashable, compute: Callable[[], T], *, version: object = None) -> T:
    """The result must not refer to `owner`, or neither would ever be freed.

    A key keeps only its newest `version`, so a result as large as the data should have its settings there.
    """
    with _lock:
        results = _known.setdefault(owner, {})
        known = results.get(key)
    if known is not None and known[0] == version:
        return known[1]
    result = compute()
    with _lock:
        results.pop(key, None)
        results[key] = version, result
        if len(results) > MOST_PER_OWNER:
            del results[next(iter(results))]
    return result
