"""The choices about how a file is read. Each is a keyword of `read_curves` and a flag of the command."""

import csv
import io
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from explorer.stats.checks import InputError

READING_OPTIONS: dict[str, str] = {
    "sheet": "The sheet of a workbook, the array of an .npz file, or the dimension of a .ts file.",
    "layout": "rows (a curve in each row), columns (a curve in each column) or long (a value in each row).",
    "header": "The number of the header's last line, or none.",
    "ids": "The column that names the curves, or none. With curves in columns, the header row that does.",
    "labels": "The column that holds the classes, or none. With curves in columns, the header row that does.",
    "times": "The column that holds t, with curves in columns or a long table; or none.",
    "origin": "shared or first: whether a long table's t is taken as it is, or counted from each curve's first visit.",
    "values": "The column of values in a long table; otherwise the columns of values, as FIRST..LAST.",
    "channels": "The column that names each row's channel; headings or sheets, if those do; a list of a long table's "
    "columns or of sheets, with commas; or none.",
    "grid": "Even steps in place of the file's own grid, as FIRST..LAST. If the curves are trials of unequal "
    "length, 0..100 stretches each to that range, and own keeps their times.",
    "dates": "dmy or mdy: whether 01/02/2024 has the day or the month first.",
    "spelling": "merge or keep: whether labels that differ only in case, spaces or a full stop are one class.",
    "separator": "comma, semicolon, tab, bar or space.",
    "decimal": "point or comma.",
    "encoding": "For text that is not UTF-8, UTF-16 or Western Windows: cp1251 or shift_jis, say.",
}
TABLE_OPTIONS = ("sheet", "header", "dates", "spelling", "separator", "decimal", "encoding")
NONE, RANGE = "none", ".."
PERCENT, OWN_GRID = "0..100", "own"  # the grids for trials of unequal length
HEADINGS, SHEETS = "headings", "sheets"  # what may name the channels
MOST_ANSWERS, MOST_ANSWERS_NAMED = 200, 6
LAYOUTS = {"rows": "A curve in each row", "columns": "A curve in each column", "long": "A value in each row"}
SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}
DECIMALS = {"point": ".", "comma": ","}
_SIGNS = {"separator": SEPARATORS, "decimal": DECIMALS}
DATE_ORDERS = {"dmy": "Day first", "mdy": "Month first"}
SPELLINGS = {"merge": "Merge like spellings", "keep": "Keep every spelling"}
FIRST_VISIT = "first"
ORIGINS = {"shared": "One origin for all", FIRST_VISIT: "Each curve's first visit"}
FIXED_ANSWERS = {"layout": LAYOUTS, "origin": ORIGINS, "dates": DATE_ORDERS, "spelling": SPELLINGS}
FIXED_ANSWERS |= {name: {word: word.capitalize() for word in signs} for name, signs in _SIGNS.items()}


class Unclear(InputError):
    """The file can be read once the user has set `option`, perhaps to one of `answers`, which have words for a list.

    `cause` is for a page, which has a control for the option, and so it names no keyword.
    """

    def __init__(self, cause: str, option: str, answers: Mapping[str, str] | None = None) -> None:
        self.cause, self.option, self.answers = cause, option, dict(answers or {})
        listed = " or ".join(list(self.answers)[:MOST_ANSWERS_NAMED])
        more = ", among others" * (len(self.answers) > MOST_ANSWERS_NAMED)
        super().__init__(f"{cause} Set {option} to {listed}{more}." if listed else f"{cause} Set {option}.")

    def __reduce__(self) -> tuple:
        return Unclear, (self.cause, self.option, self.answers), {"args": self.args}


class WhichChannel(Unclear):
    """The file's parts are channels, and only curves can hold them all. `answers` has each part's name as one."""

    def __init__(self, cause: str, channels: Mapping[str, str]) -> None:
        super().__init__(cause, "sheet", channels)


def asks_about_trials(error: Exception | None) -> bool:
    """The curves were found, and only their common grid is in doubt."""
    return isinstance(error, Unclear) and error.option == "grid" and PERCENT in error.answers


def column_question(cause: str, option: str, titles: Iterable[str]) -> Unclear:
    answers = {title: title for title in islice(titles, MOST_ANSWERS)}
    return Unclear(cause, option, answers | ({NONE: "None"} if option == "labels" else {}))


def pick(option: str, choice: str, places: Mapping[str, int]) -> int:
    """The place, from 0, of the column or header line that `choice` names, or numbers from 1."""
    number = re.fullmatch(r"(?:column |line )?([0-9]{1,8})", choice)
    place = places.get(choice, int(number[1]) - 1 if number else -1)
    if place not in places.values():
        raise column_question(f"The file has no {choice[:40]!r} to take the {option} from.", option, places)
    return place


def chosen_sheet(choice: str, sheets: list[str]) -> str:
    """By name, or by number from 1."""
    numbered = {str(number): name for number, name in enumerate(sheets, 1)}
    if choice not in sheets and choice not in numbered:
        raise Unclear(f"It has nothing called {choice[:40]!r}.", "sheet", {name: name for name in sheets})
    return choice if choice in sheets else numbered[choice]


@dataclass(frozen=True)
class Choices:
    """The reading options as text. Empty text leaves the choice to the reader."""

    sheet: str = ""
    layout: str = ""
    header: str = ""
    ids: str = ""
    labels: str = ""
    times: str = ""
    origin: str = ""
    values: str = ""
    channels: str = ""
    grid: str = ""
    dates: str = ""
    spelling: str = ""
    separator: str = ""
    decimal: str = ""
    encoding: str = ""

    @property
    def listed_channels(self) -> list[str]:
        """The columns or sheets that `channels` lists, if it lists several."""
        with suppress(csv.Error):
            if len(names := next(csv.reader([self.channels], skipinitialspace=True))) > 1:
                return list(dict.fromkeys(names))
        return []

    @property
    def channel_column(self) -> str:
        """The column, or the line of the header, that names each row's channel."""
        return "" if self.channels in (NONE, HEADINGS, SHEETS) or self.listed_channels else self.channels

    @classmethod
    def of(cls, **options: object) -> "Choices":
        if isinstance(channels := options.get("channels"), tuple | list):
            options["channels"] = list_text(channels)
        texts = {name: _as_text(value) for name, value in options.items() if value is not None}
        for name, signs in _SIGNS.items():
            if name in texts:
                texts[name] = {sign: word for word, sign in signs.items()}.get(texts[name], texts[name])
        for name, allowed in FIXED_ANSWERS.items():
            if texts.get(name) and texts[name] not in allowed:
                raise Unclear(f"{texts[name][:40]!r} is not one of the choices.", name, allowed)
        if not re.fullmatch(rf"|{NONE}|0*[1-9][0-9]{{0,7}}", texts.get("header", "")):
            raise Unclear(f"{texts['header'][:40]!r} is not the number of a line, from 1.", "header")
        return cls(**texts)


def list_text(names: Iterable[object]) -> str:
    csv.writer(line := io.StringIO(), lineterminator="").writerow(names)
    return line.getvalue()


def _as_text(value: object) -> str:
    parts = value if isinstance(value, tuple | list) else [value]
    return NONE if value is False else RANGE.join(map(str, parts))
