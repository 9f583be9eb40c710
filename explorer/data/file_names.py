"""What the names of files say about their curves: descriptive columns, the classes and the subjects."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, zip_longest

import numpy as np

from explorer.data.described import free_title
from explorer.stats.checks import Array
from explorer.stats.column_names import counts_trials, role

FEW_CLASSES = 5
FEWEST_NAMED, FEWEST_UNNAMED = 3, 4  # subjects
MOST_ALTERNATIVES, LONGEST_TITLE = 3, 40
SUBJECT_MARKS = ("p", "s", "pt", "sub")
_ENDING = re.compile(r"(?<=.)(\.[A-Za-z]\w{0,4})?\.(gz|bz2|xz)$|(?<=.)\.[A-Za-z]\w{0,4}$")
_WORD = re.compile(r"\d{4}-\d\d-\d\d|(?:[^\W_]|(?<=\d)\.(?=\d))+")
_CODE = re.compile(r"([^\W\d_]*)(\d+)([^\W\d_]?)")


@dataclass(frozen=True, eq=False)
class NamePart:
    """A folder or a piece of the name that differs between files. `mark` is the word before a number: rep in rep2."""

    entries: Array
    mark: str = ""
    is_folder: bool = False

    @property
    def kinds(self) -> int:
        return len(set(self.entries))

    @property
    def repeats(self) -> bool:
        return self.kinds < len(self.entries)

    @property
    def counts(self) -> bool:
        return all(_CODE.fullmatch(entry) for entry in self.entries)

    @property
    def is_letter(self) -> bool:
        return all(len(entry) == 1 for entry in self.entries)

    @property
    def alternatives(self) -> str:
        """Such as "barefoot or shod", if it has a few short words that come back; or else empty text."""
        words = sorted(set(self.entries), key=str.casefold)
        text = " or ".join(words)
        is_worded = self.repeats and all(word[:1].isalpha() for word in words) and not self.counts
        return text if is_worded and len(words) <= MOST_ALTERNATIVES and len(text) <= LONGEST_TITLE else ""

    @property
    def few_each(self) -> bool:
        """Many entries with a few files each, as subjects have and classes do not."""
        return self.repeats and self.kinds**2 >= len(self.entries)


@dataclass(frozen=True, eq=False)
class Grouping:
    """`columns` have an entry for each file. `labels` and `subjects` are titles among them, or empty."""

    columns: dict[str, Array]
    labels: str
    subjects: str


def short_names(names: Sequence[str]) -> list[str]:
    """Without their folders and endings, as far as they still differ."""
    paths = [_ENDING.sub("", name) for name in names]
    stems = [path.rpartition("/")[2] for path in paths]
    return next(list(short) for short in (stems, paths, names) if len(set(short)) == len(names))


def grouping(names: Sequence[str], one_each: bool) -> Grouping:
    """Unless the files hold one curve each, a single file may be a class or a subject."""
    parts = _parts(names)
    classes = _classes(parts, one_each)
    subjects = _named_subjects(parts, classes, one_each) or _replicated(parts, classes)
    columns: dict[str, Array] = {}
    titles: dict[NamePart | None, str] = {None: ""}
    for part in dict.fromkeys([*parts, *filter(None, [subjects])]):
        role_title = "subject" if part is subjects else "class" if part is classes else ""
        titles[part] = free_title(_title(part, parts, role_title), columns)
        columns[titles[part]] = part.entries
    return Grouping(columns, titles[classes], titles[subjects])


def _title(part: NamePart, parts: Sequence[NamePart], role_title: str) -> str:
    """It stands in sentences and tables, so its place in the name is the last resort."""
    if len(part.mark) > 1 and (role(part.mark) or counts_trials(part.mark)):
        return part.mark
    pieces = [one for one in parts if one.is_folder == part.is_folder]
    if part.is_folder:
        return f"folder {pieces.index(part) + 1}" if len(pieces) > 1 else "folder"
    return part.alternatives or role_title or f"name part {pieces.index(part) + 1}"


def _parts(names: Sequence[str]) -> list[NamePart]:
    paths = [_ENDING.sub("", name).split("/") for name in names]
    folders = list(zip_longest(*(path[:-1] for path in paths), fillvalue=""))
    words = [_WORD.findall(path[-1]) for path in paths]
    if len({len(own) for own in words}) > 1:  # durum_wheat_1 beside barley_1
        words = [_words_together(own) for own in words]
    pieces = [piece for column in zip_longest(*words, fillvalue="") for piece in _split_codes(column)]
    parts, before = [], ""
    for at, column in enumerate([*folders, *pieces]):
        usual: dict[str, str] = {}
        entries = np.array([usual.setdefault(entry.casefold(), entry) for entry in column], object)
        if len(usual) > 1:
            marks = {code[1].casefold() if (code := _CODE.fullmatch(entry)) else None for entry in entries}
            mark = marks.pop() if len(marks) == 1 else None
            parts.append(NamePart(entries, "" if mark is None else mark or before, at < len(folders)))
        before = next(iter(usual)) if len(usual) == 1 else ""
    return parts


def _words_together(words: list[str]) -> list[str]:
    runs = [(plain, list(run)) for plain, run in groupby(words, str.isalpha)]
    return [word for plain, run in runs for word in ([" ".join(run)] if plain else run)]


def _split_codes(column: Sequence[str]) -> list[Sequence[str]]:
    """wheat1 and oats2 are a word and a number, and 7a and 7b a number and a letter; P01 and P02 stay whole."""
    codes = [code.groups() for entry in column if (code := _CODE.fullmatch(entry))]
    if len(codes) < len(column):
        return [column]
    words, numbers, letters = zip(*codes, strict=True)
    if len({word.casefold() for word in words}) > 1:
        return [words, numbers, letters]
    return [[word + number for word, number, _ in codes], letters] if len(set(letters)) > 1 else [column]


def _classes(parts: Sequence[NamePart], one_each: bool) -> NamePart | None:
    """A few words or folders that each come back. Numbers are classes only after a word such as "group"."""
    found = []
    for part in parts:
        few = part.kinds <= FEW_CLASSES or part.kinds**2 < len(part.entries)
        if part.counts:
            named_folder = part.is_folder and not (_names_subjects(part) or counts_trials(part.mark))
            fit = role(part.mark) == "labels" or (named_folder and few)
        else:
            replicate = part is parts[-1] and part is not parts[0] and part.is_letter
            dated = any(entry[:1].isdigit() for entry in part.entries) and not part.is_folder
            fit = few and not replicate and not dated
        comes_back = 2 * part.kinds <= len(part.entries) + 1 or not one_each
        if fit and comes_back and (part.is_folder or all(part.entries)):
            found.append(part)
    return min(
        found,
        key=lambda part: (part.counts and not role(part.mark), not part.is_folder, part.kinds),
        default=None,
    )


def _names_subjects(part: NamePart) -> bool:
    return role(part.mark) == "ids" or part.mark in SUBJECT_MARKS


def _named_subjects(parts: Sequence[NamePart], classes: NamePart | None, one_each: bool) -> NamePart | None:
    """A code such as P01 or patient_7, wherever it stands; or else whatever opens the name and recurs a few times."""
    free = [part for part in parts if part is not classes and not counts_trials(part.mark)]
    free = [part for part in free if part.repeats or not one_each]
    coded = [part for part in free if _names_subjects(part) and part.kinds >= FEWEST_NAMED]
    leading = [part for part in free if part is parts[0] and part.few_each and part.kinds >= FEWEST_UNNAMED]
    return next(iter(coded + leading), None)


def _replicated(parts: Sequence[NamePart], classes: NamePart | None) -> NamePart | None:
    """Where the name ends by counting replicates, all that comes before names the sample."""
    if len(parts) < 2 or parts[-1] is classes or not (parts[-1].counts or parts[-1].is_letter):
        return None
    stems = ["_".join(words) for words in zip(*(part.entries for part in parts[:-1]), strict=True)]
    sample = NamePart(np.array(stems, object), "sample")
    fewest = FEWEST_NAMED if counts_trials(parts[-1].mark) else FEWEST_UNNAMED
    enough = sample.kinds >= max(fewest, classes.kinds + 1 if classes else 0)
    return sample if enough and sample.few_each else None
