"""Which of the descriptive entries beside the curves are their ids, and which their classes."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from explorer.data.cells import has_fractions
from explorer.data.names import is_plain, is_split, some_of
from explorer.data.notation import MISSING, are_codes
from explorer.data.options import NONE, Choices, pick
from explorer.stats.checks import Array
from explorer.stats.column_names import counts_trials, name_words, role
from explorer.stats.design import UNLABELLED
from explorer.stats.memo import cached_property

MOST_CLASSES = 60
MOST_NUMBERED = 6  # classes in a long table's column of whole numbers, whatever its name
_COUNTER = re.compile(r"[^\d]{0,12}\d{1,4}(\.0)?|[A-Za-z]")
_GENOTYPE = re.compile(r"(?:([a-z])/?\1){1,4}")


@dataclass(frozen=True, eq=False)
class Descriptor:
    """A column, or a header row, with an entry for each curve. `place` is its position in the cells.

    `codes` point into `texts`, and into `numbers` if the entries were read as such.
    """

    title: str
    place: int
    codes: Array
    texts: list[str]
    numeric: bool = False
    numbers: Array | None = None

    @property
    def role(self) -> str:
        return role(self.title)

    @cached_property
    def kinds(self) -> int:
        used = np.flatnonzero(np.bincount(self.codes, minlength=1))
        if len(used) > 10 * MOST_CLASSES:
            return len(used)
        merged = merge_spellings(self.codes, self.texts, "", [])
        return len({merged[code] for code in used if merged[code].casefold() not in MISSING})

    @cached_property
    def repeats(self) -> bool:
        counts = np.bincount(self.codes, minlength=1)
        return any(self.texts[code].casefold() not in MISSING for code in np.flatnonzero(counts > 1))

    @property
    def measured(self) -> bool:
        return self.numbers is not None and has_fractions(self.numbers)

    @property
    def could_be_key(self) -> bool:
        return self.role in ("", "index", "ids") and not (self.measured or counts_trials(self.title))

    @property
    def numbers_trials(self) -> bool:
        """As 1, 2 or T1, T2 do. Words such as pre and post name conditions, and sessions are often compared."""
        if not counts_trials(self.title) or self.role == "labels" or "session" in name_words(self.title):
            return False
        return all(_COUNTER.fullmatch(text) for text in self.texts if text.casefold() not in MISSING)

    @property
    def entries(self) -> Array:
        """Numbers with NaN for a gap, or else text with "" for one."""
        if self.numbers is not None and not are_codes(self.texts[:200]):
            lacking = np.flatnonzero(~np.isfinite(self.numbers))
            if all(self.texts[code].casefold() in MISSING for code in lacking):
                return whole_if_possible(self.numbers[self.codes])
        return np.array(["" if text.casefold() in MISSING else text for text in self.texts], object)[
            self.codes
        ]


def whole_if_possible(numbers: Array) -> Array:
    return numbers.astype(int) if not has_fractions(numbers) and (abs(numbers) < 2**53).all() else numbers


def merge_spellings(codes: Array, texts: Sequence[str], spelling: str, notes: list[str]) -> list[str]:
    """For each text, the most frequent of those that differ from it only in case, spaces or a full stop.

    Unless `spelling` is chosen, case counts where it may be meant: in a genotype, or in a letter or two that are
    written both ways about as often.
    """
    counts, merged = np.bincount(codes, minlength=len(texts)), list(texts)
    usual: dict[str, int] = {}
    for at in [] if spelling == "keep" else np.argsort(-counts, kind="stable").tolist():
        cased = unicodedata.normalize("NFKC", texts[at]).replace(" ", "").removesuffix(".")
        plain = cased.casefold()
        common = 2 * counts[at] > counts[usual.setdefault(plain, at)]
        meant = not spelling and (_GENOTYPE.fullmatch(plain) or (len(plain) < 3 and common))
        merged[at] = texts[usual.setdefault(f"as {cased}", at) if meant else usual[plain]]
    changes = [f"{old!r} as {new!r}" for old, new in zip(texts, merged, strict=True) if old != new]
    if changes and (note := f"Spellings read alike: {some_of(changes)}.") not in notes:
        notes.append(note)
    return merged


def carried_down(descriptors: Sequence[Descriptor], notes: list[str]) -> list[Descriptor]:
    """Fills in the columns that are written once for each block of rows, as merged cells are."""
    written = {one: np.array([bool(text) for text in one.texts])[one.codes] for one in descriptors}
    starts = [written[one] for one in descriptors if _heads_blocks(one, written[one], one is descriptors[0])]
    filled = {
        one: replace(one, codes=one.codes[np.flatnonzero(own)[own.cumsum() - 1]])
        for one, own in written.items()
        if any(np.array_equal(own, start) for start in starts)
    }
    if titles := some_of([one.title for one in filled]):
        notes.append(f"Carried down into the empty cells below each entry: {titles}.")
    return [filled.get(one, one) for one in descriptors]


def _heads_blocks(column: Descriptor, written: Array, first: bool) -> bool:
    """Ids or classes that start at the top, never follow themselves, and mostly have an empty cell below."""
    entries = column.codes[written]
    if not (first or column.role in ("ids", "labels")) or not written[0] or len(entries) < 2:
        return False
    return bool(np.diff(entries).all() and np.count_nonzero(written[:-1] & ~written[1:]) > len(entries) / 2)


def assign(descriptors: Sequence[Descriptor], choices: Choices, layout: str) -> tuple[Descriptor | None, ...]:
    """The ids and the labels: as chosen, or else by name, or else by how often the entries repeat."""
    ids, labels = choices.ids, choices.labels
    places, at_place = {one.title: one.place for one in descriptors}, {one.place: one for one in descriptors}
    names, classes = (
        None if choice in ("", NONE) else at_place[pick(option, choice, places)]
        for option, choice in (("ids", ids), ("labels", labels))
    )
    free = [one for one in descriptors if one not in (names, classes) and any(one.texts)]
    free.sort(key=lambda one: not is_plain(one.title))
    n = len(free[0].codes) if free else 0
    if not ids:
        names = max((one for one in free if one.role == "ids"), key=lambda one: one.kinds, default=None)
    if not labels:
        able = [one for one in free if one is not names and not (is_split(one.texts) or one.numbers_trials)]
        few = [one for one in able if 1 < one.kinds <= min(MOST_CLASSES, (n + 1) / 2)]
        likely = [one for one in able if one.role == "labels" and (one in few or not one.measured)]
        likely += [one for one in few if not one.numeric]
        likely += [one for one in few if one.kinds == 2 or one.title.startswith(("column ", "line "))]
        likely += [one for one in few if layout == "long" and one.kinds <= MOST_NUMBERED and one.could_be_key]
        coarser = likely + [one for one in free if one.numbers_trials]
        classes = next((_in_words(one, few) for one in likely if not _keys_another(one, coarser)), None)
    if not ids and names is None:
        rest = [one for one in free if one is not classes and not one.measured and one.kinds > n / 2]
        named = [one for one in rest if not one.numeric] or [one for one in rest if one.kinds == n]
        sole_header = free if layout == "columns" and len(descriptors) == 1 and not classes else []
        names = max(named or sole_header, key=lambda one: one.kinds, default=None)
    return names, classes


def _keys_another(column: Descriptor, others: Sequence[Descriptor]) -> bool:
    """Many codes with a few curves each, beside a column of far fewer kinds, name subjects and not classes."""
    many = column.could_be_key and column.kinds**2 >= len(column.codes)
    return many and any(2 * other.kinds <= column.kinds and not other.numeric for other in others)


def _in_words(column: Descriptor, others: Sequence[Descriptor]) -> Descriptor:
    """A column of class numbers gives way to one that names the same classes."""
    worded = [one for one in others if column.numeric and not one.numeric and one.kinds == column.kinds]
    same = (one for one in worded if len(np.unique(column.codes * len(one.texts) + one.codes)) == one.kinds)
    return next(same, column)


def as_ids(descriptor: Descriptor) -> Array:
    ids = np.array(descriptor.texts, object)[descriptor.codes]
    ids[ids == ""] = [str(at + 1) for at in np.flatnonzero(ids == "")]
    return ids


def as_labels(descriptor: Descriptor, spelling: str = "") -> tuple[Array, list[str]]:
    """The labels, whole numbers if all are; and notes on what was changed."""
    codes, texts, notes = descriptor.codes, descriptor.texts, list[str]()
    if descriptor.numbers is not None:  # the UCR archive writes the class 1 as 1.0000000e+00
        written = zip(texts, descriptor.numbers.tolist(), strict=True)
        texts = [f"{value:.0f}" if value % 1 == 0 and not text.isdigit() else text for text, value in written]
    merged = merge_spellings(codes, texts, spelling, notes)
    labels = np.array([UNLABELLED if text.casefold() in MISSING else text for text in merged], object)[codes]
    if lacking := int((labels == UNLABELLED).sum()):
        notes.append(f"Curves without a label form the class {UNLABELLED!r}: {lacking:,}.")
    whole = all(re.fullmatch(r"0|-?[1-9][0-9]{0,14}", merged[at]) for at in np.unique(codes))
    return labels.astype(int) if whole else labels, notes
