"""Cells from an Excel workbook."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any
from xml.etree import ElementTree

from explorer.data.cells import Cells, require_cells
from explorer.data.delimited import HEAD_LINES, as_text, delimited_cells
from explorer.data.names import some_of
from explorer.data.notation import find_notation
from explorer.data.options import Choices, Unclear, chosen_sheet
from explorer.data.packed import DAMAGE
from explorer.data.room import require_room
from explorer.stats.checks import InputError

MOST_WORKBOOK_CELLS = 5_000_000
_FILLED_CELL = re.compile(rb"""[<:]c\s[^>]*?\br=["']([A-Z]+)(\d+)["'][^>]*(?<!/)>""")
_SHARED_TEXT = re.compile(rb"""t=["']s["'][^<>]{0,80}>\s*<(?:\w+:)?v>(\d{1,9})<""")
_TEXT_END = re.compile(rb"</(?:\w+:)?si>|<(?:\w+:)?si/>")


def workbook_cells(content: bytes, choices: Choices) -> Cells:
    """Without a choice, the first visible sheet that holds a table of numbers."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        found = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        if not (sheets := [sheet.name for sheet in found]):
            raise InputError("It has no sheet of cells.")
        visible = [sheet.name for sheet in found if sheet.visible == SheetVisibleEnum.Visible] or sheets
        names = [chosen_sheet(choices.sheet, sheets)] if choices.sheet else visible
        tables = filter(_holds_numbers, (_small_sheet(book, content, name, sheets) for name in names))
        sheet = next(tables, None) or _small_sheet(book, content, names[0], sheets)
        notation = find_notation(_typed_as_text(sheet), "\t", choices.decimal)
        text, has_more = as_text(_rows(sheet, notation.decimal)), _has_another(tables)
    except CalamineError as error:
        raise InputError(f"It cannot be opened as a workbook ({error}).") from None
    cells = delimited_cells(text, Choices(separator="tab"), notation=notation)
    cells.sheets, cells.known = sheets, {"sheet": sheet.name}
    if has_more:
        others = some_of([name for name in visible if name != sheet.name])
        cells.left_out = [*cells.left_out, f"Only the sheet {sheet.name} was read, and not {others}."]
    return cells


def _has_another(tables: Iterator[Any]) -> bool:
    try:
        return next(tables, None) is not None
    except InputError:  # too large to look at
        return True


def _holds_numbers(sheet: Any) -> bool:
    return sum(type(cell) in (int, float) for row in islice(sheet.iter_rows(), 200) for cell in row[:200]) > 5


def _typed_as_text(sheet: Any) -> list[list[str]]:
    """The first rows without their numbers, whose meaning no mark can put in doubt."""
    rows = islice(sheet.iter_rows(), HEAD_LINES) if sheet.end else ()
    return [[cell if type(cell) is str else "" for cell in row[:200]] for row in rows]


def _rows(sheet: Any, decimal: str) -> Iterator[list[Any]]:
    """A merged cell's entry stands in each cell that it covers, unless it is alone in its row, as a title is."""
    if not sheet.end:
        return
    height, width = sheet.end[0] + 1, sheet.end[1] + 1
    merged, covered = defaultdict(list), 0
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        columns = range(left, min(right + 1, width))
        merged[top].append((bottom, columns))
        covered += len(range(top, min(bottom + 1, height))) * len(columns)
    if covered > height * width:
        raise InputError("It is damaged: its merged cells overlap.")
    spread: list[tuple[int, range, Any]] = []
    letters = 0
    for at, own in enumerate(sheet.iter_rows()):
        row = [""] * (width - len(own)) + own
        if at in merged and width - row.count("") > 1:
            spread += [(bottom, columns, row[columns[0]]) for bottom, columns in merged[at] if columns]
        spread = [one for one in spread if one[0] >= at]
        for _, columns, entry in spread:
            require_room(letters := letters + len(str(entry)) * len(columns))
            row[columns.start : columns.stop] = [entry] * len(columns)
        yield [
            repr(cell).removesuffix(".0").replace(".", decimal) if type(cell) is float else cell
            for cell in row
        ]


def _small_sheet(book: Any, content: bytes, name: str, sheets: list[str]) -> Any:
    """A sheet is read as a full rectangle, so two cells in far corners would take gigabytes."""
    try:
        if content.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                for path in _paths(archive, name):
                    _require_small(archive, path)
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        last_row, last_column = sheet.end or (0, 0)
        require_cells(last_row + 1, last_column + 1, MOST_WORKBOOK_CELLS)
    except InputError as error:
        cause = f"The sheet {name!r} is too large, or has a stray cell far from the rest. {error}"
        others = {other: other for other in sheets if other != name}
        raise Unclear(cause, "sheet", others) if others else InputError(cause) from None
    except (*DAMAGE, KeyError, ElementTree.ParseError) as error:
        raise InputError(f"It is damaged or locked ({error}).") from None
    return sheet


def _paths(archive: zipfile.ZipFile, name: str) -> list[str]:
    """Where the sheet lies in the archive; or every part, if the workbook does not say."""
    book, links = (
        ElementTree.fromstring(archive.read(path))
        for path in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")
    )
    own = (sheet for sheet in book.iterfind(".//{*}sheet") if sheet.get("name") == name)
    keys = {value for sheet in own for key, value in sheet.items() if key.endswith("}id")}
    ends = tuple(link.get("Target", "").lstrip("/") for link in links if link.get("Id") in keys)
    return [path for path in archive.namelist() if path.endswith(ends)] or archive.namelist()


def _require_small(archive: zipfile.ZipFile, path: str) -> None:
    values = 0
    # Counting is ten times as quick as finding the corners, and enough for a full sheet.
    for block in _blocks(archive, path):
        if (values := values + block.count(b"</v>")) > MOST_WORKBOOK_CELLS:
            raise InputError(f"It has too many cells: the limit is {MOST_WORKBOOK_CELLS:,}.")
    rows, columns, letters, lengths = 0, 0, 0, _long_texts(archive)
    for block in _blocks(archive, path):
        if places := _FILLED_CELL.findall(block):
            names, numbers = map(set, zip(*places, strict=True))
            last = max(names, key=lambda name: (len(name), name))[:8]
            columns = max(columns, sum((letter - 64) * 26**at for at, letter in enumerate(last[::-1])))
            rows = max(rows, *(int(number[:12]) for number in numbers))
            require_cells(rows, columns, MOST_WORKBOOK_CELLS)
        if lengths:
            require_room(
                letters := letters + sum(lengths.get(int(at), 0) for at in _SHARED_TEXT.findall(block))
            )


def _long_texts(archive: zipfile.ZipFile) -> dict[int, int]:
    """Their lengths, by number. A workbook stores a text once, but each cell that uses it gets a copy."""
    lengths, number, length = {}, 0, 0
    for path in (path for path in archive.namelist() if path.lower() == "xl/sharedstrings.xml"):
        for block in _blocks(archive, path):
            *texts, rest = _TEXT_END.split(block)
            for text in texts:
                if length + len(text) > 100:
                    lengths[number] = length + len(text)
                number, length = number + 1, 0
            length += len(rest)
    return lengths


def _blocks(archive: zipfile.ZipFile, path: str) -> Iterator[bytes]:
    """Each ends with a whole tag."""
    with archive.open(path) as file:
        while block := file.read(4_000_000):
            ahead = file.peek(500)  # type: ignore[attr-defined]
            yield block + file.read(ahead.find(b">") + 1)
