"""Parts a file's cells into titles, header and body."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import dropwhile

import numpy as np

from explorer.data.cells import Cells, as_slice, has_fractions
from explorer.data.headings import is_monotone, is_regular
from explorer.data.moments import kind_of_moment
from explorer.data.names import are_units, is_unit, some_of
from explorer.data.options import NONE, RANGE, Choices, Unclear, column_question, pick
from explorer.stats.checks import Array, InputError
from explorer.stats.column_names import role
from explorer.stats.curves import LARGEST
from explorer.stats.grids import spread_indices
from explorer.stats.memo import cached_property

TOP_ROWS = 200
MOST_HEADER_LINES = 5
TITLE_NOTE = "Skipped as a title"
JUDGED = slice(1000)  # the rows of the body by which a column is judged
SAMPLE_ROWS, SAMPLE_CELLS = 50_000, 200_000


@dataclass(frozen=True, eq=False)
class Outline:
    """`header`, `body` and `columns` are positions in `cells`; `numeric` has an entry for each of its columns."""

    cells: Cells
    header: Sequence[int]
    body: Array
    columns: Array
    numeric: Array
    notes: Sequence[str] = ()
    left_out: Sequence[str] = ()
    reasons: Sequence[str] = ()

    @cached_property
    def headings(self) -> dict[int, list[str]]:
        rows = {row: self.cells.row(row) for row in self.header}
        for row, texts in rows.items():
            # R's write.table gives the column of row names no heading.
            short = row < len(self.cells.head) and len(self.cells.head[row]) == self.columns[-1]
            spoken_for = short and role(texts[0]) == "ids" and (self.numeric[1] or not self.numeric[0])
            if short and texts[0] and not spoken_for and self.kinds(0, self.body) == len(self.body):
                last = self.cells.column(self.body[JUDGED], self.columns[-1])
                rows[row] = ["", *texts[:-1]] if last.count("") < len(last) / 2 else texts
        return rows

    @cached_property
    def names(self) -> list[str]:
        """For each column, its heading in the fullest header row that is not one of units."""
        rows = [texts for texts in self.headings.values() if not are_units(texts)]
        rows = rows or list(self.headings.values()) or [[""] * len(self.numeric)]
        best = max(reversed(rows), key=lambda texts: len({texts[at] for at in self.columns} - {""}))
        return [text or next((row[at] for row in rows if role(row[at])), "") for at, text in enumerate(best)]

    @cached_property
    def titles(self) -> list[str]:
        """Distinct names by which the user can pick a column."""
        uses = Counter(self.names)
        return [one if one and uses[one] == 1 else f"column {at + 1}" for at, one in enumerate(self.names)]

    def find(self, option: str, choice: str) -> int:
        """A column by its name, or by its number from 1."""
        return pick(option, choice, {self.titles[at]: at for at in self.columns.tolist()})

    def span(self, choice: str) -> list[int]:
        """The columns of values that FIRST..LAST, or a single name, gives."""
        ends = [choice] if choice in self.titles else choice.split(RANGE, 1)
        first, last = sorted(self.find("values", end.strip()) for end in (ends[0], ends[-1]))
        return [at for at in self.columns.tolist() if first <= at <= last]

    def chosen(self, choices: Choices, *options: str) -> dict[str, int]:
        wanted = {option: getattr(choices, option) for option in options}
        return {option: self.find(option, text) for option, text in wanted.items() if text not in ("", NONE)}

    def question(self, cause: str, option: str, columns: Sequence[int] = ()) -> Unclear:
        return column_question(cause, option, (self.titles[at] for at in columns or self.columns))

    def role(self, column: int) -> str:
        return role(self.names[column])

    def sample(self, columns: Sequence[int] | Array, rows: slice = JUDGED) -> Array:
        block = self.cells.numbers[np.ix_(self.body[rows], np.array(columns, int))]
        return np.where(abs(block) < LARGEST, block, np.nan)

    def numbers_in(self, column: int) -> Array:
        return (numbers := self.sample([column]))[~np.isnan(numbers)]

    def kinds(self, column: int, rows: Array) -> int:
        return int(self.cells.codes(rows, column).max()) + 1

    def holds_moments(self, column: int) -> bool:
        return not self.numeric[column] and bool(kind_of_moment(self.cells.text(self.body[0], column)))

    def runs_down(self, column: int) -> bool:
        if self.numeric[column]:
            return is_monotone(self.numbers_in(column))
        return self.holds_moments(column) and self.kinds(column, rows := self.body[JUDGED]) == len(rows)

    def refuse_marked_numbers(self, columns: Sequence[int] | Array, share: float = 0) -> None:
        self.cells.refuse_marked_numbers(self.body[JUDGED], columns, share)

    def is_index(self, column: int) -> bool:
        """Whether the column only counts the rows, as R and pandas do."""
        numbers = self.cells.numbers[self.body[:SAMPLE_ROWS], column]
        unnamed = self.names[column] in ("", "X") or self.role(column) == "index"
        return unnamed and numbers[0] in (0, 1) and np.array_equal(numbers[1:], numbers[:-1] + 1)


def lines_text(rows: Sequence[int] | Array) -> str:
    return f"line{'s' * (len(rows) > 1)} {some_of(np.add(rows, 1))}"


def outline_of(cells: Cells, choices: Choices, *, of_curves: bool = True) -> Outline:
    header_line = choices.header or cells.known.get("header", "")
    filled = (cells.numbers == cells.numbers) | cells.is_word
    if not len(rows := np.flatnonzero(filled.any(axis=1))):
        raise InputError("It holds no table of numbers: every cell is empty.")
    enough = 20 + SAMPLE_CELLS // filled.shape[1]
    top, lower = rows[: min(TOP_ROWS, len(cells.head) + enough)], rows[len(rows) // 2 :]
    numeric = _are_numeric(cells, lower, min(TOP_ROWS, enough))
    header, start, reasons = _find_header(cells, rows, top, numeric, header_line, of_curves)
    body, left_out = _trimmed(cells, rows[start:], header, filled)
    columns = np.flatnonzero(filled[as_slice(body)].any(axis=0) | filled[header[-1:]].any(axis=0))
    wordy = (of_curves or len(columns) < 2) and np.isnan(cells.numbers[body[:enough]]).all()
    if wordy or not len(body) or (len(body) == 1 and not header and role(cells.text(body[0], 0))):
        cells.refuse_marked_numbers(body[JUDGED], columns)
        found = some_of([repr(text[:30]) for row in rows[:6] for text in cells.row(row) if text][:5])
        raise InputError(f"It holds no table of numbers, only text that begins {found}.")
    titles = np.setdiff1d(rows[:start], header)
    # A line that has a number and fills the table's width may be data, which every page then says.
    full = filled[titles][:, columns].all(axis=1) & np.isfinite(cells.numbers[titles]).any(axis=1)
    left_out += [f"Left out for lying above the header: {lines_text(titles[full])}."] * bool(full.any())
    left_out += cells.left_out
    notes = [f"{TITLE_NOTE}: {lines_text(titles[~full])}."] * (not full.all())
    numeric = _are_numeric(cells, body, min(2000, enough))
    return Outline(cells, header, body, columns, numeric, notes, left_out, reasons)


def _are_numeric(cells: Cells, rows: Array, at_most: int) -> Array:
    some = rows[spread_indices(len(rows), at_most)]
    return (~np.isnan(cells.numbers[some])).sum(axis=0) >= cells.is_word[some].sum(axis=0)


def _find_header(
    cells: Cells, rows: Array, top: Array, numeric: Array, header_line: str, of_curves: bool
) -> tuple[list[int], int, list[str]]:
    """The header's rows, where in `rows` the body begins, and why any line of numbers is in the header."""
    is_number, is_word = ~np.isnan(cells.numbers[top]), cells.is_word[top]
    numeric = numeric & (is_number | is_word)[is_number.any(axis=1)].any(axis=0)
    numbers, words = is_number[:, numeric].sum(axis=1), is_word[:, numeric].sum(axis=1)
    filled, counted = (is_number | is_word).sum(axis=1), numbers > words
    width = filled[counted].max() if counted.any() else np.median(filled)
    short = filled <= width / 2
    slight, sound = short & (numbers < 3), counted & ((numbers >= 3) | (filled >= width))
    first = int(slight.argmin())
    if header_line == NONE:
        return [], first, []
    # The header of words is the last one above the first two lines of data.
    pairs = np.flatnonzero(sound[:-1] & sound[1:])
    worded = np.flatnonzero(((words > numbers) & ~slight)[: pairs[0] if len(pairs) else -1])
    heads = [at for at in worded if at == worded[0] or not _is_like(cells, top[at], top[sound], ~numeric)]
    last = max(heads, default=None) if numbers.any() else first
    header, start = ([], first) if last is None else ([int(top[last])], int(last) + 1)
    while 0 < len(header) < MOST_HEADER_LINES and header[0] - 1 in top:
        corner, count = cells.text(header[0] - 1, 0), filled[start - len(header) - 1]
        in_pairs = 2 * count == filled[start - 1] and not cells.text(header[0] - 1, 1)
        merged = count > 1 and (in_pairs or not corner)  # headings over several columns
        if not (merged or count >= 0.9 * filled[start - 1] or role(corner) == "labels"):
            break
        header.insert(0, header[0] - 1)
    if header_line:
        if (row := int(header_line) - 1) not in rows[:-1]:
            answers = {str(at + 1): f"Line {at + 1}" for at in rows[:-1][:20]} | {NONE: "No header"}
            raise Unclear(f"Line {row + 1} is empty or has no rows below it.", "header", answers)
        return [*(at for at in header if at < row), row], int(np.searchsorted(rows, row)) + 1, []
    reasons, columns = [], np.flatnonzero(numeric)
    # A title may hold numbers too, so the first full line is tried before it.
    if not header and first < (full := int(short.argmin())) < len(rows) - 1:
        start = full if _why_header(cells, rows[full:], columns, False, of_curves) else first
    while (of_curves or not header) and len(header) < MOST_HEADER_LINES and start + 1 < len(rows):
        if not (why := _why_header(cells, rows[start:], columns, bool(header), of_curves)):
            break
        reasons.append(f"Line {rows[start] + 1} is a header, since {why}.")
        header, start = [*header, int(rows[start])], start + 1
    return header, start, reasons


def _is_like(cells: Cells, row: int, data: Array, worded: Array) -> bool:
    """Whether a row has the words of the `data`, but for their digits: it is then data with a stray word."""
    columns = [cells.column(np.r_[row, data], at) for at in np.flatnonzero(worded & cells.is_word[row])[:10]]
    shapes = [[re.sub(r"\d+", "0", text) for text in texts] for texts in columns]
    return bool(shapes) and all(own in others for own, *others in shapes)


def _why_header(cells: Cells, rows: Array, numeric: Array, under_header: bool, of_curves: bool) -> str:
    """Why the first of `rows`, though it holds numbers, is a header; or empty text if it is not."""
    row, rest = rows[0], rows[1:][spread_indices(len(rows) - 1, 30)]
    seen = numeric[np.isfinite(cells.numbers[row, numeric])]
    points, others = cells.numbers[row, seen], cells.numbers[np.ix_(rest, seen)]
    first = int((cells.is_word[rest] | ~np.isnan(cells.numbers[rest])).any(axis=0).argmax())
    corner, over_numbers = cells.text(row, first), first in numeric and cells.is_word[row, first]
    words = {at: cells.text(row, at) for at in np.flatnonzero(cells.is_word[row])[:10].tolist()}
    headings = [text for at, text in words.items() if text not in cells.column(rest, at)]
    named = over_numbers or any(role(text) or (len(text) > 1 and is_unit(text)) for text in headings)
    if named and (not under_header or (over_numbers and (role(corner) == "labels" or is_unit(corner)))):
        return "it has a heading beside its numbers"
    if len(points) < 2:
        return ""
    no_corner = not corner and all(dropwhile(lambda text: not text, cells.column(rest, first)))
    even = is_regular(points) and np.mean([is_regular(other) for other in others]) <= 0.3
    whole, apart = not has_fractions(points) and has_fractions(others), stands_apart(points, others)
    if under_header:
        rounded_axis = apart and is_monotone(points[np.r_[True, points[1:] != points[:-1]]])
        unlike = (named or no_corner) and (even or whole or rounded_axis)
        return "its numbers are unlike those below, and it names no curve" * bool(unlike)
    if no_corner and (even or whole or apart or first not in numeric):
        return "its first cell is empty"
    if not of_curves:
        return ""
    ordered = len(points) > 3 and is_monotone(points)
    alone = ordered and np.mean([is_monotone(other[~np.isnan(other)]) for other in others]) <= 0.3
    if even and (apart or whole or (ordered and len(points) > 5)):
        return "its numbers take even steps"
    if alone and apart and len(rest) > 3:
        return "its numbers alone run in order, and far from those below"
    if (alone and len(points) > 7) or (apart and (ordered or (whole and len(set(points)) > 3))):
        answers = {str(row + 1): f"Line {row + 1} is the grid", NONE: f"Line {row + 1} is a curve"}
        raise Unclear(f"Line {row + 1} may be the grid or a curve.", "header", answers)
    return ""


def stands_apart(points: Array, others: Array) -> bool:
    """Whether `points` lies far outside the envelope of the rows of `others`."""
    others = np.where(abs(others) < LARGEST, others, np.nan)
    low, high = np.fmin.reduce(others, axis=0), np.fmax.reduce(others, axis=0)
    spread = high - low if len(others) > 3 else np.maximum(high - low, np.abs(high) / 4)
    return bool(np.mean(np.maximum(low - points, points - high) > spread) >= 0.5)


def _trimmed(cells: Cells, body: Array, header: list[int], filled: Array) -> tuple[Array, list[str]]:
    """Without repeats of the header, or totals and remarks below the table; and notes on those."""
    notes = []
    for row in header:
        wanted, words = cells.row(row), cells.is_word[row]
        column = int(np.argmax(words * (2 - cells.is_word[body[-1:]].sum(axis=0))))  # few words lie below it
        suspects = body[cells.is_word[as_slice(body), column] & words[column]]
        codes, texts = cells.coded(suspects, column)
        if wanted[column] in texts:
            copies = [at for at in suspects[codes == texts.index(wanted[column])] if cells.row(at) == wanted]
            body = body[~np.isin(body, copies)]
            notes += [f"Left out as a repeat of the header: {lines_text(copies)}."] if copies else []
    end = len(body)
    while end > max(1, len(body) - TOP_ROWS):
        row = body[end - 1]
        opening = cells.text(row, int(filled[row].argmax()))
        remark = filled[row].sum() == 1 < filled[body[0]].sum() and cells.is_word[row].any()
        if not (remark or role(opening) == "summary"):
            break
        end -= 1
    named_sd = end == len(body) - 1 and cells.text(body[-1], 0).lower() in ("sd", "std")  # with no mean above
    if end == len(body) or named_sd:
        return body, notes
    return body[:end], [*notes, f"Left out as a total or a remark: {lines_text(body[end:])}."]
