"""Finds the grid in a row of headings such as X850, 850 nm, t_0.25, dates or clock times."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import compress

import numpy as np

from explorer.data.moments import Scale, kind_of_moment, scale_of_moments, scale_of_numbers
from explorer.data.names import is_unit
from explorer.data.notation import Notation, may_be_thousands, question_about_mark
from explorer.stats.checks import Array
from explorer.stats.column_names import role

_NUMBER = re.compile(r"[-+]?(?:\d+(?:[.,]\d+)?|(?<![\w.])\.\d+)(?:e[-+]?\d+)?")
# Only at the start of a heading, since "scan 1 850" holds two numbers.
_THOUSANDS = re.compile(r"^([1-9]\d{0,2})(?:[ '’](?=\d{3}(?!\d))|,(?=\d{3}\.\d)|\.(?=\d{3},\d))")
# R's make.names turns -0.5 into X.0.5 and 1e-04 into X1e.04.
_R_NAME = re.compile(r"X(\.?)(\d+(?:\.\d+)?)(?:e\.(\d+))?")


class Look(Enum):
    """What the entries along one edge of a table look like."""

    AXIS = auto()  # they say that they are one, by a unit, a name or being times
    MEASURED = auto()  # numbers that do more than count
    COUNTED = auto()  # whole numbers, which may be a grid or number the curves
    ROW_NUMBERS = auto()  # the count that R and pandas write
    NAMES = auto()  # sample 1, sample 2 and so on
    OTHER = auto()


@dataclass(frozen=True)
class Family:
    """Headings that differ only in a number, or that are all moments of one `kind`.

    `in_doubt` is one of the numbers as it is written, if they can be read two ways.
    """

    columns: Array
    texts: Sequence[str]
    numbers: Array
    before: str = ""
    after: str = ""
    kind: str = ""
    in_doubt: str = ""

    @property
    def unit(self) -> str:
        cased = self.texts[0][-len(self.after) :] if self.after.isalpha() else self.after
        return cased if is_unit(self.after) else ""

    @property
    def t_name(self) -> str:
        return self.before if role(self.before) == "times" and self.before != "x" else ""

    @property
    def look(self) -> Look:
        if self.kind == "date" and all(":" in text for text in self.texts):
            return Look.MEASURED  # instruments stamp each curve with its time
        if self.kind or self.unit or self.t_name:
            return Look.AXIS
        if role(self.before) in ("ids", "labels") or len(set(self.numbers)) < 0.6 * len(self.numbers):
            return Look.NAMES
        counts = (abs(np.diff(self.numbers)) == 1).all() and self.numbers[0] % 1 == 0
        coded = self.before not in ("", "x") and not is_regular(self.numbers)
        return Look.COUNTED if counts or coded else Look.MEASURED

    @property
    def only_numbers_columns(self) -> bool:
        """V1 to V500 do, and 1 to 500; X400 to X900 do not."""
        from_the_start = self.before not in ("", "x") or 0 <= self.numbers.min() <= 2
        return self.look == Look.NAMES or (self.look == Look.COUNTED and from_the_start)

    def scale(self, dates: str, *, in_sequence: bool = True) -> Scale:
        if self.in_doubt:
            raise question_about_mark(self.in_doubt)
        if self.kind:
            return scale_of_moments(self.texts, self.kind, dates, in_sequence=in_sequence)
        return scale_of_numbers(self.numbers, (self.t_name or "t") + f" ({self.unit})" * bool(self.unit))


def families(headings: Mapping[int, str], notation: Notation) -> list[Family]:
    """Largest first. A heading with several numbers is in a family for each."""
    members: dict[tuple[str, str, str], list[tuple[int, str, bool]]] = defaultdict(list)
    for column, text in headings.items():
        if kind := kind_of_moment(text):
            members["", "", kind].append((column, "0", False))
        elif found := _R_NAME.fullmatch(text):
            sign, digits, power = found.groups()
            members["x", "", ""].append((column, f"{'-' * len(sign)}{digits}e-{power or 0}", False))
        else:
            plain = _THOUSANDS.sub(r"\1", text[:80].lower().replace("−", "-"))
            for found in _NUMBER.finditer(plain):
                before, after = plain[: found.start()], plain[found.end() :]
                hyphened = found.group().startswith("-") and before[-1:].isalnum()
                key = before.strip(" _.=:(["), after.strip(" _.()[]"), ""
                members[key].append((column, found.group(), hyphened))
    found_families = []
    for (before, after, kind), entries in members.items():
        columns, written, hyphens = zip(*entries, strict=True)
        if len(columns) < 2:
            continue
        numbers, in_doubt = _numbers(written, notation)
        if kind or len(set(numbers)) > 1:
            texts = [headings[column] for column in columns]
            signed = -numbers if all(hyphens) else numbers  # day-1, day-2, … are not negative
            found_families.append(Family(np.array(columns), texts, signed, before, after, kind, in_doubt))
    return sorted(found_families, key=lambda one: -len(one.columns))


def _numbers(written: Sequence[str], notation: Notation) -> tuple[Array, str]:
    """With one of them as it is written, if their mark may stand for decimals or for thousands."""
    numbers = np.array([float(text.replace(",", ".")) for text in written])
    for mark, other in (",", "."), (".", ","):
        marked = np.array([mark in text for text in written])
        if not marked.any() or not all(may_be_thousands(text, mark) for text in compress(written, marked)):
            continue
        whole = np.where(marked, (1000 * numbers).round(), numbers)
        # Its neighbours show that the mark in 1,000 is no decimal one: 998 by the order, and 998.5 by its point.
        large = ~marked & (abs(numbers) >= 100)
        by_order = large.any() and is_monotone(whole) and not is_monotone(numbers)
        if by_order or any(other in text for text in compress(written, large)):
            return whole, ""
        if mark != notation.decimal:
            return (whole, "") if notation.grouped else (numbers, written[int(marked.argmax())])
    return numbers, ""


def is_monotone(points: Array) -> bool:
    return bool((points[1:] > points[:-1]).all() or (points[1:] < points[:-1]).all())


def is_regular(points: Array) -> bool:
    """Whether, once sorted, these take even steps, or few different ones."""
    if len(points) < 3 or not np.isfinite(points).all() or not (steps := np.diff(np.sort(points))).all():
        return False
    changes = (np.abs(np.diff(steps)) > 0.03 * steps[1:]).sum()
    return bool(changes <= len(steps) // 4)
