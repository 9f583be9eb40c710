"""A file's cells, whatever its format, before anything is known of their meaning."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from explorer.data.notation import (
    DECIMAL_ANSWERS,
    Notation,
    begin_as_words,
    chosen_notation,
    remedy_for_mark,
    tidy,
)
from explorer.data.options import Unclear
from explorer.data.room import require_room
from explorer.stats.checks import Array, InputError

MOST_CURVES = 100_000
MOST_POINTS = 20_000
MOST_CELLS = 50_000_000
MOST_COLUMNS = MOST_CURVES + 100
MOST_SEARCHED = 50  # columns, and words in each
# What Python takes for a text, apart from its letters.
TEXT_BYTES = 50


def require_cells(rows: int, columns: int, most: int = MOST_CELLS) -> None:
    if columns > MOST_COLUMNS:
        raise InputError(
            f"There are {columns:,} columns, and the limits are {MOST_CURVES:,} curves "
            f"and {MOST_POINTS:,} points a curve."
        )
    if rows * columns > most:
        raise InputError(f"There are {rows:,} × {columns:,} cells, and the limit is {most:,}.")
    require_room(8 * rows * columns)


def require_dimensions(n: int, m: int) -> None:
    if n > MOST_CURVES:
        raise InputError(f"There are {n:,} curves, and the limit is {MOST_CURVES:,}.")
    if m > MOST_POINTS:
        raise InputError(f"The curves have {m:,} points, and the limit is {MOST_POINTS:,}.")
    require_cells(n, m)


def factorize(entries: Array) -> tuple[Array, Array]:
    """A code for each entry, and the distinct entries in order of appearance."""
    import pandas as pd

    return pd.factorize(entries, use_na_sentinel=False)


def has_fractions(numbers: Array) -> bool:
    return numbers.dtype.kind == "f" and bool((np.floor(numbers) < numbers).any())


def number_text(value: float) -> str:
    return "" if value != value else repr(float(value)).removesuffix(".0")


def _as_text(entry: object) -> str:
    return number_text(entry) if isinstance(entry, float) else str(entry)


class Words(NamedTuple):
    """A stretch of a column, as codes into its distinct entries. The code of a missing value is −1."""

    column: int
    first_row: int
    codes: Array
    distinct: list[Any]


@dataclass(eq=False)
class Cells:
    """`numbers` is NaN where a cell is empty or a word. Row i is the file's line i + 1.

    Text is kept only for the first rows (`head`) and for the columns that have some (`texts`: a code for each
    row, and the distinct entries). `known` holds the reading options that the format has settled,
    and `left_out` a sentence for whatever the file has and these cells have not.
    """

    numbers: Array
    is_word: Array
    notation: Notation
    head: list[list[str]]
    texts: dict[int, tuple[Array, Array]] = field(default_factory=dict)
    known: dict[str, str] = field(default_factory=dict)
    sheets: Sequence[str] = ()
    left_out: Sequence[str] = ()

    @classmethod
    def under(cls, head: list[list[str]], height: int, width: int, notation: Notation) -> "Cells":
        """The rows below `head` are still to be given to `place`, and what that returns to `keep_texts`."""
        require_cells(height, width)
        shape = height, width
        cells = cls(np.empty(shape, order="F"), np.zeros(shape, bool, order="F"), notation, head)
        cells.numbers[: len(head)] = np.nan
        for row, texts in enumerate(head):
            cells.numbers[row, : len(texts)], cells.is_word[row, : len(texts)] = cells._read(texts)
        return cells

    def place(self, frame: Any, first: int, end: int) -> list[Words]:
        """Fills these rows with the frame's numbers, and returns its other columns. Threads may share the work."""
        block, (height, width) = self.numbers[first:end], frame.shape
        block[height:], block[:, width:] = np.nan, np.nan
        numeric = np.array([kind.kind in "iuf" for kind in frame.dtypes], bool)
        # Column by column would take longer than parsing a wide file, and all at once would double the memory.
        parts = np.array_split(np.flatnonzero(numeric), min(8, 1 + frame.size // 500_000))
        for some in map(as_slice, filter(len, parts)):
            block[:height, some] = frame.iloc[:, some].to_numpy(float)
        others = {at: frame.iloc[:, at].factorize() for at in np.flatnonzero(~numeric).tolist()}
        return [Words(at, first, codes, distinct.tolist()) for at, (codes, distinct) in others.items()]

    def keep_texts(self, placed: Iterable[list[Words]], verbatim: Iterable[int] = ()) -> None:
        """The `verbatim` columns keep their text even if only the head has any."""
        columns: dict[int, list[Words]] = {column: [] for column in verbatim}
        size = self.numbers.nbytes
        for stretches in placed:
            for words in stretches:
                columns.setdefault(words.column, []).append(words)
                require_room(size := size + TEXT_BYTES * len(words.distinct))
        for column, stretches in columns.items():
            ends = [len(self.head), *(words.first_row + len(words.codes) for words in stretches)]
            starts = [*(words.first_row for words in stretches), len(self.numbers)]
            for first, end in zip(ends, starts, strict=True):
                if first < end:  # these rows held only numbers in this column
                    codes, distinct = factorize(self.numbers[first:end, column])
                    require_room(size := size + TEXT_BYTES * len(distinct))
                    stretches.append(Words(column, first, codes, distinct.tolist()))
            self._keep_text(column, stretches)
        self._require_short_names()

    def _require_short_names(self) -> None:
        """Ids and labels become arrays of text, in which every entry is as wide as the longest. Titles do not."""
        for row in filter(None, self.head):
            require_room(4 * max(map(len, row)) * sum(map(bool, row)))
        first = next((at for at, row in enumerate(self.head) if sum(map(bool, row)) > 1), 0)
        for rows, entries in self.texts.values():
            lengths = np.fromiter(map(len, entries), int)
            lengths[rows[:first]] = 0
            require_room(4 * int(lengths.max(initial=0)) * min(len(rows), MOST_CURVES))

    def _keep_text(self, column: int, stretches: list[Words]) -> None:
        texts = [self.text(row, column) for row in range(len(self.head))]
        starts = []
        for words in stretches:
            starts.append(len(texts))
            written = [entry if type(entry) is str else _as_text(entry) for entry in words.distinct]
            joined = "".join(written)
            texts += [*(written if tidy(joined) == joined and " " not in joined else map(tidy, written)), ""]
        merged, entries = factorize(np.array(texts, object))
        numbers, is_word = np.full(len(entries), np.nan), begin_as_words(entries)
        doubtful = np.flatnonzero(~is_word)
        numbers[doubtful], is_word[doubtful] = self._read(entries[doubtful])
        rows = np.empty(len(self.numbers), int)
        rows[: len(self.head)] = merged[: len(self.head)]
        for words, start in zip(stretches, starts, strict=True):
            own = merged[start : start + len(words.distinct) + 1]
            own.take(words.codes, out=rows[words.first_row :][: len(words.codes)], mode="wrap")
        numbers.take(rows, out=self.numbers[:, column], mode="wrap")  # the default mode makes a copy first
        is_word.take(rows, out=self.is_word[:, column], mode="wrap")
        self.texts[column] = rows, entries

    def _read(self, texts: Sequence[str] | Array) -> tuple[Array, Array]:
        numbers = list(map(self.notation.number, texts))
        return np.array(numbers, float), np.array([number is None for number in numbers], bool)

    def text(self, row: int, column: int) -> str:
        if row < len(self.head):
            return tidy(self.head[row][column]) if column < len(self.head[row]) else ""
        if column in self.texts:
            codes, entries = self.texts[column]
            return entries[codes[row]]
        return number_text(self.numbers[row, column])

    def row(self, row: int) -> list[str]:
        return [self.text(row, column) for column in range(self.numbers.shape[1])]

    def codes(self, rows: Array, column: int) -> Array:
        """Equal for equal entries, and counting from 0."""
        if column in self.texts or self.is_word[rows[:1000], column].any():
            return self.coded(rows, column)[0]
        return factorize(self.numbers[rows, column])[0]

    def coded(self, rows: Array, column: int) -> tuple[Array, list[str]]:
        """A column's text, as codes into its distinct entries."""
        if column in self.texts:
            codes, entries = self.texts[column]
            codes, used = factorize(codes[as_slice(rows)])
            return codes, entries[used].tolist()
        codes, distinct = factorize(self.numbers[rows, column])
        texts = list(map(number_text, distinct.tolist()))
        for at in np.flatnonzero(rows < len(self.head)):
            if np.isnan(self.numbers[rows[at], column]):
                codes[at] = len(texts)
                texts.append(self.text(rows[at], column))
        if len(texts) == len(distinct):
            return codes, texts
        codes, entries = factorize(np.array(texts, object)[codes])
        return codes, entries.tolist()

    def column(self, rows: Array, column: int) -> list[str]:
        codes, texts = self.coded(rows, column)
        return np.array(texts, object)[codes].tolist()

    def measurements(self, rows: Array, columns: Array) -> Array:
        """These cells as numbers, without a copy if they lie together. A word among them is an error."""
        down, across = as_slice(rows), as_slice(columns)
        if (words := self.is_word[down][:, across]).any():
            first = np.unravel_index(words.argmax(), words.shape)
            raise self._not_a_number(int(rows[first[0]]), int(columns[first[1]]))
        return self.numbers[down][:, across]

    def refuse_marked_numbers(self, rows: Array, columns: Sequence[int] | Array, share: float = 0) -> None:
        """If more than this share of the columns hold entries such as <0.05 or 12%, and so could pass for text."""
        searched, places = columns[:MOST_SEARCHED], []
        for column in searched:
            words = rows[self.is_word[rows, column]][:MOST_SEARCHED]
            marked = [row for row in words if remedy_for_mark(self.text(row, column))]
            if len(marked) > len(words) / 2:
                places.append((marked[0], column))
        if len(places) > share * len(searched):
            raise self._not_a_number(*min(places))

    def _not_a_number(self, row: int, column: int) -> InputError:
        text = self.text(row, column)
        place = f"Line {row + 1}, column {column + 1} holds {text[:40]!r}"
        if any(Notation(mark, grouped=True).number(text) is not None for mark in ".,"):
            return Unclear(f"{place}, which can be read two ways.", "decimal", DECIMAL_ANSWERS)
        remedy = remedy_for_mark(text) or "correct it, or empty the cell"
        return InputError(f"{place}, which is not a number: {remedy}.")


def as_slice(positions: Array) -> Any:
    """Positions that follow one another, as a slice; any others as they are."""
    spanned = len(positions) and positions[-1] - positions[0] == len(positions) - 1
    together = spanned and (positions[1:] > positions[:-1]).all()
    return slice(positions[0], positions[-1] + 1) if together else positions


def _index_is_grid(frame: Any) -> bool:
    """Unnamed whole numbers are left over from filtering, unless they step evenly beside named columns of numbers."""
    steps = np.unique(np.diff(frame.index))
    even = len(frame) > 2 and len(steps) == 1 and (steps[0], frame.index[0]) != (1, 0)
    return even and frame.columns.dtype.kind not in "iuf" and all(kind.kind == "f" for kind in frame.dtypes)


def frame_cells(frame: Any, known: Mapping[str, str] | None = None, decimal: str = "") -> Cells:
    """The index becomes a column unless it only counts; so do the columns' names become a header."""
    import pandas as pd

    levels = [frame.columns.get_level_values(level) for level in range(frame.columns.nlevels)]
    counted = frame.columns.equals(pd.RangeIndex(frame.shape[1]))
    head = [[str(name) for name in level] for level in levels]
    known = {"header": str(len(head))} | dict(known or {})
    indexed = any(frame.index.names) or frame.index.dtype.kind not in "iu" or _index_is_grid(frame)
    if counted and not indexed:
        head, known = [], known | {"header": "none"}
    elif indexed:
        corner = [str(name or "") for name in frame.index.names]
        head = [corner + names for names in head]
        frame = pd.concat([frame.index.to_frame(index=False), frame.reset_index(drop=True)], axis=1)
    height = len(head) + len(frame)
    cells = Cells.under(head, height, frame.shape[1], chosen_notation(decimal))
    # A binary file may hold a kind of NaN, such as R's NA, about which all arithmetic warns.
    with np.errstate(invalid="ignore"):
        cells.keep_texts([cells.place(frame, len(head), height)])
        cells.numbers[np.isnan(cells.numbers)] = np.nan
    cells.known = known
    return cells
