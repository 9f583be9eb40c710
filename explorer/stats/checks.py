"""The error that bad input raises, and the checks that every method shares."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]


class InputError(ValueError):
    """A setting or data that a method cannot take. The message is a sentence meant for the user."""


def whole_number(name: str, value: Any, low: int, high: float = math.inf) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        allowed = f"of at least {low}" if high == math.inf else f"from {low} to {high}"
        raise InputError(f"{name} must be a whole number {allowed}, not {value!r}.")
    return int(value)


def number_between(name: str, value: Any, low: float, high: float = math.inf) -> float:
    """Both ends are excluded."""
    if isinstance(value, bool) or not isinstance(value, Real) or not low < float(value) < high:
        allowed = f"above {low:g}" if high == math.inf else f"strictly between {low:g} and {high:g}"
        raise InputError(f"{name} must be a number {allowed}, not {value!r}.")
    return float(value)


def number_from(name: str, value: Any, low: float, high: float) -> float:
    """Both ends are included."""
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= float(value) <= high:
        raise InputError(f"{name} must be from {low:g} to {high:g}, not {value!r}.")
    return float(value)


def one_of(name: str, value: Any, options: Collection[str]) -> str:
    if not isinstance(value, str) or value not in options:
        raise InputError(f"{name} must be one of {', '.join(options)}, not {value!r}.")
    return value


def true_or_false(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be True or False, not {value!r}.")
    return bool(value)


def float_array(name: str, values: ArrayLike) -> Array:
    """A copy, so that the caller's later edits cannot reach a result."""
    try:
        if np.iscomplexobj(values):
            raise TypeError("they are complex")
        return np.array(values, dtype=float, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be real numbers, in rows of equal length ({error}).") from None


def finite_vector(name: str, values: ArrayLike, length: int | None = None) -> Array:
    vector = np.atleast_1d(float_array(name, values))
    if vector.ndim != 1 or not np.isfinite(vector).all():
        raise InputError(f"{name} must be a flat list of finite numbers.")
    if length is not None and len(vector) != length:
        raise InputError(f"{name} has {len(vector)} entries where {length} are needed.")
    return vector


class ReadOnlyArrays:
    """Base of frozen dataclasses: results share their arrays with caches, so those are frozen too."""

    def __post_init__(self) -> None:
        for value in vars(self).values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False
