"""Finds the few columns that hold something, in a table that would be large and nearly empty as a rectangle."""

from collections.abc import Iterable
from itertools import compress, count

from explorer.data.cells import require_cells
from explorer.data.notation import Notation

FEW_CELLS = 1_000_000


def is_mostly_empty(rows: int, width: int, size: int) -> bool:
    """A filled cell takes two bytes at least, with its separator."""
    return rows * width > max(FEW_CELLS, size / 2)


def used_columns(rows: Iterable[list[str]], height: int) -> list[int]:
    """A table that is too large even without the others is refused as soon as that shows."""
    used: set[int] = set()
    for row in filter(any, rows):
        used.update(compress(count(), row))
        require_cells(height, len(used))
    return sorted(used) or [0]


def header_lines(head: list[list[str]], notation: Notation) -> int:
    """Down to the last line that heads most columns: with words above the first numbers, or with a grid."""
    width, lines = max(map(len, head)), 0
    for line, row in enumerate(head, 1):
        read = [notation.number(cell) for cell in row if cell]
        numbers = [number for number in read if number is not None]
        full = 2 * len(read) > width
        if len(numbers) > 1:
            ordered = sorted(set(numbers)) in (numbers, numbers[::-1])
            return line if full and not lines and ordered else lines
        lines = line if full else lines
    return min(lines, 1)
