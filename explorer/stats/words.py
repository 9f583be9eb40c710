"""Numbers and counts as they read in a sentence."""

import math
from collections.abc import Iterable, Sequence
from decimal import ROUND_CEILING, Context

import numpy as np
from numpy.typing import ArrayLike

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def number(value: float, digits: int = 3) -> str:
    if value == 0 or not math.isfinite(value):
        return {0: "0", math.inf: "∞", -math.inf: "−∞"}.get(value, "undefined")
    value = float(f"{value:.{digits}g}")
    power = math.floor(math.log10(abs(value)))
    if -4 < power < 5:
        return f"{value:,.{max(digits - 1 - power, 0)}f}".replace("-", "−")
    return f"{value / 10.0**power:.1f}·10".replace("-", "−") + str(power).translate(_RAISED)


def percent(share: float) -> str:
    if 0 < share < 1e-4:
        return "under 0.01%"
    return f"{100 * share:.{2 if 0 < share < 0.01 else 1}f}%"


def paragraph(*sentences: str) -> str:
    """Of those that are not empty."""
    return " ".join(filter(None, sentences))


def as_sentences(notes: Iterable[str]) -> list[str]:
    return [note.removesuffix(".") + "." for note in notes]


def listing(items: Iterable[object]) -> str:
    """As in "20, 60 and 500"."""
    *others, last = map(str, items)
    return f"{', '.join(others)} and {last}" if others else last


def some_listed(items: Sequence[object], most: int = 4) -> str:
    """As in "a, b, c and 7 more"."""
    return listing(items if len(items) <= most else [*items[: most - 1], f"{len(items) - most + 1:,} more"])


def p_value(p: float) -> str:
    """A tail that has underflowed is not zero."""
    return number(p, 2) if p > 1e-300 else "under 10⁻³⁰⁰"


def p_value_text(p: float, permutations: int | None = None) -> str:
    """As in "p = 0.031". At a permutation test's floor the true p may be far smaller, so it reads "p ≤"."""
    if permutations is not None and p * (permutations + 1) < 1.5:
        rounded_up = Context(prec=2, rounding=ROUND_CEILING).divide(1, int(permutations) + 1)
        return f"p ≤ {rounded_up.normalize():f}"
    return f"p = {p_value(p)}" if p > 1e-300 else "p < 10⁻³⁰⁰"


def t_text(t: float, grid: ArrayLike) -> str:
    """To within a tenth of the grid's spacing near t, so that neighbours read differently."""
    t, points = float(t), np.unique(np.asarray(grid, float))
    if len(points) < 2 or not math.isfinite(t):
        return f"{t:.10g}".replace("-", "−")
    nearest = int(np.abs(points - t).argmin())
    spacing = np.diff(points[max(nearest - 1, 0) : nearest + 2]).min()
    decimals = max(math.ceil(-math.log10(spacing / 5)), 0)
    if abs(abs(round(t, decimals) - t) * 10**decimals - 0.5) < 1e-6:  # 0.125, and neither 0.12 nor 0.13
        decimals += 1
    return f"{round(t, decimals) + 0.0:.15g}".replace("-", "−")


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def class_name(label: object) -> str:
    return label if isinstance(label, str) else f"class {label}"


def in_unit(text: str, unit: str) -> str:
    """As in "3.1 mg" and "0.52%". The unit may be empty."""
    return text + " " * (unit[:1] not in "%°") + unit
