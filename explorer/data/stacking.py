"""The curves of several files as the cells of one table, with a row for each."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from explorer.data.channel_names import may_be_quantities
from explorer.data.common_grid import on_one_grid, typical_file
from explorer.data.described import Columns, as_texts, described_cells, free_title, roles_among
from explorer.data.file_names import grouping, short_names
from explorer.data.joining import joined, table_columns
from explorer.data.matching import curve_keys, matches
from explorer.data.names import some_files, some_of
from explorer.data.options import NONE, OWN_GRID, Choices, Unclear
from explorer.data.outline import Outline, outline_of
from explorer.data.reading import Reading, understand
from explorer.data.trials import stretched_name, stretching_note
from explorer.stats.checks import Array, InputError
from explorer.stats.column_names import counts_trials
from explorer.stats.curves import Curves
from explorer.stats.naming import UNNAMED_VALUES

OF_EACH_FILE = ("sheet", "separator", "decimal", "times", "values")
SETTLED = (*OF_EACH_FILE, "layout", "header", "grid", "dates", "origin")  # once the files have been read


@dataclass(frozen=True, eq=False)
class Description:
    """`columns` have an entry for each curve; `ids`, `labels` and `subjects` are titles among them, or empty."""

    columns: Columns
    ids: str
    labels: str
    subjects: str
    notes: Sequence[str] = ()

    @property
    def whose(self) -> Array:
        return self.columns[self.subjects] if self.subjects else np.arange(1, len(self.columns[self.ids]) + 1)

    def is_matched_by(self, table: Any) -> bool:
        """Whether it has a column of these curves' names, and not merely one that counts."""
        keys = curve_keys(self.columns[self.ids], self.whose, self.columns)
        return bool(matches([key for key in keys if not key.counter], table_columns(table)))


@dataclass(frozen=True, eq=False)
class Stack:
    """`names` are those of t and of the values, and `per_file` has the options as each file was read.

    If each file has several channels, `channels` has a stack for each, and the other fields are the first one's.
    """

    outline: Outline
    subjects: str
    names: Mapping[str, str]
    per_file: Mapping[str, str]
    left_out: Sequence[str]
    notes: Sequence[str]
    possible_channels: str = ""
    channels: Mapping[str, "Stack"] = field(default_factory=dict)

    def reading(self, choices: Choices) -> Reading:
        if self.channels:
            each = {name: own.reading(replace(choices, channels=NONE)) for name, own in self.channels.items()}
            curves = Curves.of_channels({name: reading.curves for name, reading in each.items()})
            return replace(next(iter(each.values())), curves=curves)
        # A column's number counts within each file, where it has been heeded.
        ids, labels = ("" if choice.isdecimal() else choice for choice in (choices.ids, choices.labels))
        channels = NONE if "channels" in self.per_file else choices.channels
        own = replace(choices, ids=ids, labels=labels, channels=channels, **dict.fromkeys(SETTLED, ""))
        reading = understand(self.outline, replace(own, grid=OWN_GRID))
        is_kept = self.subjects != reading.understood["labels"] and self.subjects in reading.curves.info
        whose = self.subjects if is_kept else ""
        subjects = whose or np.arange(1, reading.curves.n + 1)
        names = {"t_name": self.names["t_name"]} if reading.curves.further_channels else self.names
        return replace(
            reading.with_notes(self.left_out, subjects=subjects, **names),
            understood={**reading.understood, **self.per_file, "subjects": whose or NONE},
            notes=[*self.notes, *reading.notes],
            possible_channels=self.possible_channels or reading.possible_channels,
        )


def stack(
    readings: Mapping[str, Reading], description: Description, left_out: Sequence[str], notes: Sequence[str]
) -> Stack:
    files = {name: reading.curves for name, reading in readings.items()}
    typical = readings[typical_file(files)]
    if any(curves.further_channels for curves in files.values()):
        channels = {
            channel: stack(_of_channel(readings, channel), description, left_out, notes)
            for channel in _shared_channels(files)
        }
        return replace(next(iter(channels.values())), channels=channels)
    values, grid, changes = on_one_grid(files)
    t_name = typical.curves.t_name
    if _were_stretched(readings):
        changes = [stretching_note("file", [curves.m for curves in files.values()], grid)]
        t_name = stretched_name(typical.understood["grid"])
    cells = described_cells(
        description.columns, values, grid, ids=description.ids, labels=description.labels or NONE
    )
    quantities = {name: _quantity(reading) for name, reading in readings.items()}
    quantity, count = Counter(quantities.values()).most_common(1)[0]
    if 2 * count < len(files) or count == 1:  # the headings name the samples
        quantity = UNNAMED_VALUES
    elif others := [f"{name} ({own})" for name, own in quantities.items() if own != quantity]:
        changes.append(f"The values are headed {quantity}, but otherwise in {some_files(others)}.")
    of_each_file = (*OF_EACH_FILE, "channels") if typical.understood["channels"] != NONE else OF_EACH_FILE
    return Stack(
        outline_of(cells, Choices()),
        description.subjects,
        {"t_name": t_name, "value_name": quantity},
        {option: typical.understood[option] for option in of_each_file if option in typical.understood},
        [*left_out, *changes, *description.notes],
        notes,
        typical.possible_channels,
    )


def _were_stretched(readings: Mapping[str, Reading]) -> bool:
    """Files of unequal length were each spread over the same range."""
    each = readings.values()
    lengths, ranges = {one.curves.m for one in each}, {one.understood["grid"] for one in each}
    return len(lengths) > 1 and len(ranges) == 1 and not any(one.has_own_grid for one in each)


def _shared_channels(files: Mapping[str, Curves]) -> Sequence[str]:
    (first, usual), *others = files.items()
    for name, curves in others:
        if set(curves.channels) != set(usual.channels):
            raise InputError(
                f"{name} holds {some_of(curves.channels)}, and {first} holds {some_of(usual.channels)}: "
                "all the files must have the same channels."
            )
    return usual.channels


def _of_channel(readings: Mapping[str, Reading], channel: str) -> dict[str, Reading]:
    return {name: replace(one, curves=one.curves.channel(channel)) for name, one in readings.items()}


def _quantity(reading: Reading) -> str:
    """What the values are called."""
    curves, understood = reading.curves, reading.understood
    headed = understood["layout"] == "columns" and curves.n == 1 and understood["header"] != NONE
    return understood["values"] if headed and understood["channels"] == NONE else curves.value_name


def described(readings: Mapping[str, Reading], choices: Choices | None = None) -> Description:
    """By the names of the files, and by whatever describes the curves within them."""
    counts = [reading.curves.n for reading in readings.values()]
    one_each = max(counts) == 1
    own = _own_columns(readings, one_each)
    first = next(iter(readings.values()))
    own_ids = "" if one_each or first.understood["ids"] not in own else first.understood["ids"]
    if choices is not None and not choices.values:
        _require_one_quantity(readings)
    if len(readings) == 1 and own_ids:
        labels, subjects = (first.understood[option] for option in ("labels", "subjects"))
        return Description(own, own_ids, labels if labels in own else "", subjects if subjects in own else "")
    names = np.repeat(np.array(short_names(list(readings)), object), counts)
    by_name = grouping(list(readings), one_each)
    columns, file = {}, free_title("file", own)
    columns[file] = names
    titles = {"": ""}
    for title, entries in by_name.columns.items():
        titles[title] = free_title(title, {**own, **columns})
        columns[titles[title]] = np.repeat(entries, counts)
    columns |= own
    labels, subjects = _own_roles(readings, own, own_ids)
    named_labels, named_subjects = titles[by_name.labels], titles[by_name.subjects]
    labels = named_labels or labels if one_each else labels or named_labels
    if one_each:
        return Description(columns, file, labels, subjects or named_subjects)
    ids, notes = own_ids, []
    if not own_ids or _ids_count_within_files(own[own_ids], len(readings)):
        within = as_texts(own[own_ids]) if own_ids else np.concatenate([np.arange(1, n + 1) for n in counts])
        ids = free_title("curve", columns)
        columns = {
            ids: np.array([f"{name} {one}" for name, one in zip(names, within, strict=True)], object),
            **columns,
        }
        subjects = named_subjects or ("" if subjects == own_ids else subjects)
        subjects = subjects or (file if own_ids and not _same_groups(names, columns.get(labels)) else "")
    elif subjects and len(set(zip(names, columns[subjects], strict=True))) > len(set(columns[subjects])):
        notes.append(f"Curves with the same {subjects} in different files are taken as one subject's.")
    return Description(columns, ids, labels, subjects or named_subjects, notes)


def _same_groups(names: Array, labels: Array | None) -> bool:
    return labels is not None and len(set(names)) == len(set(labels))


def _own_columns(readings: Mapping[str, Reading], one_each: bool) -> dict[str, Array]:
    """The files' descriptive columns, as text. Their ids are one column, whatever each file calls it."""
    first = next(iter(readings.values())).understood["ids"]
    n = sum(reading.curves.n for reading in readings.values())
    columns: dict[str, Array] = {}
    start = 0
    for reading in readings.values():
        curves, ids = reading.curves, reading.understood["ids"]
        if not (one_each and reading.understood["layout"] == "columns"):
            for title, entries in curves.info.items():
                renamed = first if title == ids and first != NONE and first not in curves.info else title
                if renamed not in columns:
                    columns[renamed] = np.full(n, "", object)
                columns[renamed][start : start + curves.n] = entries
        start += curves.n
    headings = np.array([_quantity(reading) for reading in readings.values()], object)
    if one_each and len(set(headings)) > max(1, n / 2):
        columns[free_title("heading", columns)] = headings
    return {title: as_texts(entries) for title, entries in columns.items()}


def _own_roles(readings: Mapping[str, Reading], own: Columns, ids: str) -> tuple[str, str]:
    """The classes and subjects among the files' own columns: as each file has them, or else as all do together."""
    if not own:
        return "", ""
    stated = {reading.understood["labels"] for reading in readings.values()} & set(own)
    reading = roles_among(own, ids=ids or NONE, labels=stated.pop() if len(stated) == 1 else "")
    labels, subjects = (reading.understood[option] for option in ("labels", "subjects"))
    return labels if labels in own else "", subjects if subjects in own else ""


def _ids_count_within_files(ids: Array, files: int) -> bool:
    """The same few ids in every file number its trials; many are the same subjects, met again."""
    distinct = set(ids)
    return len(distinct) < len(ids) and (len(distinct) < files or all(map(counts_trials, distinct)))


def columns_of_each_file(readings: Mapping[str, Reading]) -> list[str]:
    """The same few headings in every file may be subjects, or quantities such as hip and knee."""
    first, *others = readings.values()
    headings = as_texts(first.curves.ids).tolist()
    if not others or first.understood["layout"] != "columns" or not may_be_quantities(headings):
        return []
    return headings if all(as_texts(other.curves.ids).tolist() == headings for other in others) else []


def _require_one_quantity(readings: Mapping[str, Reading]) -> None:
    if headings := columns_of_each_file(readings):
        every = next(iter(readings.values())).understood["values"]
        raise Unclear(
            f"Each file has the columns {some_of(headings)}, which may be different quantities. "
            "The option channels reads them together.",
            "values",
            {heading: heading for heading in headings} | {every: "All, each as a curve"},
        )


def with_table(description: Description, name: str, table: Any) -> Description:
    before = description.whose
    found = joined(description.columns[description.ids], before, description.columns, table, Choices())
    columns, subjects = dict(found.info), description.subjects
    if found.subjects is not before:
        same = (
            title
            for title in found.titles.values()
            if np.array_equal(as_texts(columns[title]), found.subjects)
        )
        subjects = next(same, free_title("subject", columns))
        columns.setdefault(subjects, found.subjects)
    notes = [
        *description.notes,
        f"{name} describes the curves, and was joined by its column {found.column}.",
        *found.notes,
    ]
    return Description(columns, description.ids, description.labels or found.labels, subjects, notes)
