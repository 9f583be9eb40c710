"""The passes over the whole of a large text file, shared among a few threads."""

import io
import os
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.grids import spread_indices

T = TypeVar("T")

BLOCK_BYTES = 1_000_000
# pandas is quickest on a piece that fits the cache, but each piece costs much for each column.
PIECE_CELLS, PIECE_ROWS = 700_000, 2500
FEWEST_ROWS_SHARED = 2000  # between two threads
MOST_CELLS_AT_ONCE = 6_000_000
MANY_COLUMNS = 40
MISSING = ["", "NA", "NaN", "nan", "N/A", "n/a", "#N/A", "null", "NULL"]


def in_threads(work: Callable[..., T], items: Sequence[Any]) -> Iterator[T]:
    if len(items) < 2:
        yield from map(work, items)
    else:
        with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
            yield from pool.map(work, items)


class Lines:
    """The lines of `content` from `start` on: at most `count` rows, of at most `width` cells."""

    def __init__(self, content: bytes, start: int, separator: str) -> None:
        self.content, self.separator, self.cuts = content, separator, [start]
        self.quoted = content.find(b'"', start) >= 0
        while self.cuts[-1] < len(content):
            self.cuts.append(content.find(b"\n", self.cuts[-1] + BLOCK_BYTES) + 1 or len(content))
        sizes = np.array([*in_threads(self._measure, list(pairwise(self.cuts)))], int).reshape(-1, 3)
        self.before, self.widths = np.r_[0, sizes[:, 0].cumsum()].tolist(), sizes[:, 1]
        self.count, self.width = self.before[-1], int(self.widths.max(initial=1))
        self.cut_in_quotes = (sizes[:, 2] % 2).any()

    def _measure(self, span: tuple[int, int]) -> tuple[int, int, int]:
        """A block's lines, the cells of its widest, and its quotation marks."""
        block = np.frombuffer(self.content, np.uint8, span[1] - span[0], span[0])
        spaced = self.separator == " "
        marks = (block[:-1] <= 32) & (block[1:] > 32) if spaced else block == ord(self.separator)
        ends = np.r_[np.flatnonzero(block[:-1] == ord("\n")), len(block)]
        lines, quotes = len(ends), np.flatnonzero(block == ord('"')) if self.quoted else ()
        width = _most_marks(marks, ends) + 1
        if len(quotes):  # a cell may hold a line end, and then its row goes on
            ends = np.r_[ends[np.searchsorted(quotes, ends) % 2 == 0], len(block)]
            width = max(width, _most_marks(marks, ends) + 1)
        return lines, width, len(quotes)

    def pieces(self) -> list[tuple[int, int]]:
        """Runs of blocks that can be parsed apart."""
        fewest = 2 if self.count >= FEWEST_ROWS_SHARED else 1
        wanted = max(fewest, self.count // max(PIECE_ROWS, PIECE_CELLS // self.width))
        return list(
            pairwise(spread_indices(len(self.cuts), (1 if self.cut_in_quotes else wanted) + 1).tolist())
        )

    def parse(self, piece: tuple[int, int], decimal: str, verbatim: list[int]) -> Any:
        """A DataFrame of the piece's rows, with the `verbatim` columns as they are written."""
        import pandas as pd

        first, last = piece
        rows, width = self.before[last] - self.before[first], int(self.widths[first:last].max())
        options: dict[str, Any]
        if width > MANY_COLUMNS:
            options = {"na_values": MISSING, "converters": dict.fromkeys(verbatim, sys.intern)}
        else:  # the same, in a way that costs less for each row and more for each column
            numeric = set(range(width)) - set(verbatim)
            options = {"na_values": dict.fromkeys(numeric, MISSING), "dtype": dict.fromkeys(verbatim, object)}
        if pd.__version__.startswith(("2.", "3.0.")):  # their quick parser gets the last digit wrong
            options["float_precision"] = "round_trip"
        # A column that mixes words with numbers is expected, and is sorted out cell by cell.
        warnings.filterwarnings("ignore", category=pd.errors.DtypeWarning, module=__name__)
        return pd.read_csv(
            _Stretch(self.content, self.cuts[first], self.cuts[last]),
            sep=r"\s+" if self.separator == " " else self.separator,
            decimal=decimal if decimal != self.separator else ".",
            header=None,
            names=range(width),
            keep_default_na=False,
            skipinitialspace=self.quoted,
            skip_blank_lines=False,
            low_memory=rows * width > MOST_CELLS_AT_ONCE,
            **options,
        )


class _Stretch:
    """Some of the bytes as a file, without a copy. pandas decodes a BytesIO only to encode it again."""

    def __init__(self, content: bytes, start: int, end: int) -> None:
        self.stream, self.end = io.BytesIO(content), end
        self.stream.seek(start)

    def read(self, size: int = sys.maxsize) -> bytes:
        return self.stream.read(min(size, self.end - self.stream.tell()))

    def __iter__(self) -> Iterator[bytes]:
        return iter(self.read().splitlines(keepends=True))


def _most_marks(marks: Array, ends: Array) -> int:
    """The most between one end and the next, from a running count that takes 64 marks at a time."""
    packed = np.packbits(marks, bitorder="little")
    words = np.r_[packed, np.zeros(16 - len(packed) % 8, np.uint8)].view("<u8")
    whole = np.r_[0, np.cumsum(np.bitwise_count(words), dtype=int)]
    word, below = ends >> 6, (np.uint64(1) << (ends & 63).view(np.uint64)) - np.uint64(1)
    return int(np.diff(whole[word] + np.bitwise_count(words[word] & below), prepend=0).max())
