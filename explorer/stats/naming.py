"""The user's own names for things, which a result keeps so that its tables and figures can give them back."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from explorer.stats.checks import Array, InputError
from explorer.stats.column_names import counts_occasions
from explorer.stats.design import Design
from explorer.stats.memo import cached_property
from explorer.stats.own_start import SINCE_FIRST, counted_unit
from explorer.stats.resampling import trial_numbers
from explorer.stats.result_tables import Columns, column_texts, side_by_side

MILLISECONDS = {"days": 86_400_000, "hours": 3_600_000}
LONGEST_NAME = 120
UNNAMED_VALUES = "x(t)"
_SINCE = re.compile(r"(?:.+ \()?(days|hours) since (\d{4}-\d\d-\d\d)\)?")
_UNIT = re.compile(r"(.+?) [(\[]([^()\[\]]+)[)\]]")


@dataclass(frozen=True, eq=False)
class CurveNaming:
    """All that describes some curves, without their values."""

    t_name: str
    value_name: str
    ids: Array
    labels: Array | None
    subjects: Array
    info: Mapping[str, Array]
    mostly_filled: Array

    @property
    def label_name(self) -> str:
        """The header that the classes had in the user's file."""
        return self._header(self.labels, "label")

    @cached_property
    def _namesakes(self) -> Design:
        """Its cells are the curves that share an id and a class."""
        return Design.of(len(self.ids), _codes(self.ids), self.labels)

    @cached_property
    def trials(self) -> Mapping[str, Array]:
        """The columns, if any, that tell apart the curves which share an id and a class.

        Those that count visits or trials come first, then all of those together, and then the plainest other.
        """
        if not self._namesakes.repeated:
            return {}
        codes = {name: _codes(column) for name, column in self.info.items()}
        plainest = sorted(codes, key=lambda name: codes[name].max())
        occasions = [name for name in codes if counts_occasions(name) and codes[name].any()]
        singly = [[name] for name in plainest if name in occasions]
        for names in [*singly, occasions, *([name] for name in plainest)]:
            if _are_distinct(self._namesakes.cell, *(codes[name] for name in names)):
                return {name: self.info[name] for name in names}
        return {}

    def trial_text(self, row: int) -> str:
        """Such as "trial 2", or "no. 2 of 3" if no column says; or nothing if its id and class name it."""
        if self.trials or not self._namesakes.repeated:
            return ", ".join(f"{name} {column_texts(one[[row]])[0]}" for name, one in self.trials.items())
        turn, size = self._turns[row]
        return f"no. {turn} of {size}" if size > 1 else ""

    @cached_property
    def _turns(self) -> Array:
        """For each curve, its place from 1 in its cell, and the cell's size."""
        cell = self._namesakes.cell
        return np.c_[trial_numbers(cell) + 1, np.bincount(cell)[cell]]

    def curve_text(self, row: int) -> str:
        """Its id, with its class and its trial if it has those."""
        details = ["" if self.labels is None else str(self.labels[row]), self.trial_text(row)]
        return f"{self.ids[row]}" + f" ({', '.join(filter(None, details))})" * any(details)

    def short_text(self, row: int) -> str:
        """Its id alone, unless another curve has that too."""
        subject = self._namesakes.subject
        return self.curve_text(row) if np.count_nonzero(subject == subject[row]) > 1 else str(self.ids[row])

    def per_curve(self, columns: Columns, rows: Array | slice = slice(None)) -> Columns:
        """The `columns`, which have an entry for each of the `rows`, after the ids, classes, subjects and trials."""
        keys = [{self._header(self.ids, "id"): self.ids[rows]}]
        if self.labels is not None:
            keys.append({self.label_name: self.labels[rows]})
        has_repeats = len(set(self.subjects.tolist())) < len(self.subjects)
        if has_repeats and not same_entries(self.subjects, self.ids):
            keys.append({self._header(self.subjects, "subject"): self.subjects[rows]})
        keys.append({name: column[rows] for name, column in self.trials.items() if name not in columns})
        marks = {"mostly filled in": self.mostly_filled[rows]} if self.mostly_filled.any() else {}
        return side_by_side(*keys, columns, marks)

    def per_subject(self, rows: Array, with_classes: bool = True) -> Columns:
        """The subjects of these rows, and their classes."""
        classes = {self.label_name: self.labels[rows]} if with_classes and self.labels is not None else {}
        return side_by_side({self._header(self.subjects, "subject"): self.subjects[rows]}, classes)

    def per_point(self, points: ArrayLike, columns: Columns) -> Columns:
        return per_point(self.t_name, points, columns)

    def _header(self, entries: Array | None, otherwise: str) -> str:
        if entries is None:
            return otherwise
        return next((name for name, column in self.info.items() if same_entries(column, entries)), otherwise)


@dataclass(frozen=True)
class Calendar:
    """An axis that was made from dates, and counts days or hours since its `origin`."""

    name: str
    unit: str
    origin: str

    @classmethod
    def of(cls, t_name: str) -> "Calendar | None":
        if not (since := _SINCE.fullmatch(t_name)):
            return None
        name, unit = split_unit(t_name)
        return cls(name if unit else "date", since[1], since[2])

    def dates(self, points: ArrayLike) -> Array:
        return _dates(points, self.unit, self.origin)

    def points(self, days: Array) -> Array:
        """From days since 1970."""
        return (days - self.origin_in_days) * self.steps_per_day

    @property
    def origin_in_days(self) -> float:
        """Since 1970."""
        return float(np.datetime64(self.origin, "D").astype(int))

    @property
    def steps_per_day(self) -> float:
        return MILLISECONDS["days"] / MILLISECONDS[self.unit]


def per_point(t_name: str, points: ArrayLike, columns: Columns) -> Columns:
    """The `columns` after the points that they belong to, and after their dates if the axis was made from dates."""
    calendar = Calendar.of(t_name)
    dated = {} if calendar is None else {"date": calendar.dates(points)}
    return side_by_side(dated, {t_name: points}, columns)


def split_unit(quantity: str) -> tuple[str, str]:
    """The name and the unit, if any, of a quantity such as "height (cm)"."""
    found = _UNIT.fullmatch(quantity)
    return (found[1], found[2]) if found else (quantity, "")


def with_unit(header: str, quantity: str, power: int = 1) -> str:
    """`header` in the unit of a quantity such as "height (cm)", if that has one."""
    unit = split_unit(quantity)[1]
    return f"{header} ({raised(unit, power)})" if unit else header


def raised(unit: str, power: int) -> str:
    """To the power 1 or 2."""
    return unit if power == 1 else f"{unit}²" if unit.isalpha() else f"({unit})²"


def axis_name(option: str, text: object) -> str:
    """A name that a user has given, on one line."""
    if not isinstance(text, str):
        raise InputError(f"{option} must be text, such as 'height (cm)'.")
    name = " ".join("".join(" " if letter < " " else letter for letter in text).split())
    if len(name) > LONGEST_NAME:
        raise InputError(f"{option} has {len(name):,} characters, and the limit is {LONGEST_NAME}.")
    return name


def own_start_name(t_name: str) -> str:
    """The name of this axis once each curve counts from its own first visit."""
    if counted_unit(t_name):
        return t_name
    calendar = Calendar.of(t_name)
    return f"{calendar.unit if calendar else split_unit(t_name)[1] or t_name} {SINCE_FIRST}"


def renamed_t(old: str, new: str) -> str:
    """An axis keeps an origin that the reader gave it, since that gives the dates back and places new curves."""
    if (counted := counted_unit(old)) and not counted_unit(new):
        name, given_unit = split_unit(new)
        return f"{name} ({given_unit or counted} {SINCE_FIRST})"
    if not (since := _SINCE.fullmatch(old)):
        if claimed := _SINCE.fullmatch(new):
            try:
                np.datetime64(claimed[2])
            except ValueError:
                raise InputError(f"The name of t counts from {claimed[2]}, which is no date.") from None
        return new
    unit, given = f"{since[1]} since {since[2]}", _UNIT.fullmatch(new)
    if new == unit:
        return new
    if (given and given[2] not in (unit, since[1])) or (not given and _SINCE.fullmatch(new)):
        raise InputError(f"Here t is in {unit}, and a name cannot change that: give one without a unit.")
    return f"{given[1] if given else new} ({unit})"


@dataclass(frozen=True)
class Variable:
    """A column of a user's table. The fits take dates as days since 1970."""

    name: str
    is_date: bool = False

    def as_given(self, numbers: ArrayLike) -> Any:
        return _dates(numbers, "days", "1970-01-01") if self.is_date else numbers

    def column(self, numbers: ArrayLike) -> Columns:
        return {self.name: self.as_given(numbers)}


def _dates(numbers: ArrayLike, unit: str, origin: str) -> Array:
    elapsed = np.round(np.asarray(numbers, float) * MILLISECONDS[unit])
    return np.datetime64(origin, "ms") + elapsed.astype("timedelta64[ms]")


def _codes(entries: Array) -> Array:
    return np.unique(entries.astype(str) if entries.dtype == object else entries, return_inverse=True)[1]


def _are_distinct(key: Array, *others: Array) -> bool:
    """Whether no two rows agree in all of these codes."""
    for codes in others:
        key = _codes(key * len(key) + codes)
    return bool(key.max() == len(key) - 1)


def same_entries(column: Array, entries: Array) -> bool:
    return str(column[0]) == str(entries[0]) and np.array_equal(column.astype(str), entries.astype(str))
