"""Cells from text with a separator between them."""

import csv
import io
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice

from explorer.data.bulk import Lines, in_threads
from explorer.data.cells import MOST_COLUMNS, Cells, Words, require_cells
from explorer.data.empty_columns import header_lines, is_mostly_empty, used_columns
from explorer.data.notation import Notation, are_codes, find_notation, is_fraction
from explorer.data.options import SEPARATORS, Choices, Unclear
from explorer.data.separators import find_separator
from explorer.stats.checks import InputError
from explorer.stats.column_names import role

HEAD_LINES = 200
SAMPLE_BYTES = 60_000
ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "cp1250": "Central European (cp1250)",
    "cp1251": "Cyrillic (cp1251)",
    "cp1252": "Western (cp1252)",
    "cp1253": "Greek (cp1253)",
    "cp1254": "Turkish (cp1254)",
    "cp1255": "Hebrew (cp1255)",
    "cp1256": "Arabic (cp1256)",
    "cp1257": "Baltic (cp1257)",
    "cp932": "Japanese (Shift JIS, cp932)",
    "gb18030": "Simplified Chinese (GB 18030)",
    "cp950": "Traditional Chinese (Big5, cp950)",
    "cp949": "Korean (cp949)",
    "cp850": "Western, DOS (cp850)",
    "mac_roman": "Western, old Mac (Mac Roman)",
    "utf-16": "Unicode (UTF-16)",
}
_BLANK = b" \t\r\n,;|"
_COLOURS = re.compile(rb"\x1b\[[\d;]*[mK]")


def as_utf8(content: bytes, encoding: str) -> bytes:
    from charset_normalizer import from_bytes

    content = _without_colours(content)
    if b"\0" not in content and not encoding:
        with suppress(UnicodeDecodeError):  # no other encoding passes for UTF-8 by chance
            return content if content.isascii() else content.decode("utf-8-sig").encode()
    # Among mere numbers there are too few letters to tell other code pages apart. Nearly any bytes pass for
    # UTF-16, but each of its digits has a zero byte.
    usual = ["utf_8", "cp1252", *["utf_16", "utf_16_le", "utf_16_be"] * (b"\0" in content)]
    found = from_bytes(content, cp_isolation=[encoding] if encoding else usual, threshold=10).best()
    if found is None:
        cause = "It is not text, a workbook or an array; or else its encoding is an unusual one."
        raise Unclear(f"It is not text in {encoding[:40]}." if encoding else cause, "encoding", ENCODINGS)
    return content if found.encoding == "utf_8" and not found.bom else _without_colours(str(found).encode())


def _without_colours(content: bytes) -> bytes:
    """The codes that a program writes to a terminal."""
    return _COLOURS.sub(b"", content) if b"\x1b" in content else content


def with_plain_lines(text: bytes) -> bytes:
    """Without the lone carriage returns of old Macs, or the padding of fixed-width exports."""
    if b"\r" in text and re.search(rb"\r(?!\n)", text):
        text = text.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return text.replace(b"\0", b" ") if b"\0" in text else text


def delimited_cells(
    content: bytes, choices: Choices, *, headed: bool = True, notation: Notation | None = None
) -> Cells:
    """`content` is UTF-8. Unless it may be `headed`, every row is data. Its `notation` is found unless it is given."""
    try:
        return _parse(content, choices, headed, notation)
    except InputError:
        raise
    except (csv.Error, ValueError) as error:
        unclosed = "EOF inside string" in str(error) or "field limit" in str(error)
        cause = "a quotation mark is never closed, or a cell is far too long" if unclosed else str(error)
        raise InputError(f"It cannot be split into cells: {' '.join(cause.split())}.") from None


def _parse(content: bytes, choices: Choices, headed: bool, notation: Notation | None) -> Cells:
    if not content[-1000:].strip(_BLANK):  # a spreadsheet may write a million empty rows
        content = content[: len(content.rstrip(_BLANK)) + 1]
    tail = _last_lines(content)
    name = choices.separator or find_separator(tail)
    separator, stream = SEPARATORS[name], io.BytesIO(content)
    rows = _split(_lines(stream, separator), separator)
    head = _head(rows)
    sample = [
        row[:200] for row in (*head, *(row for line in tail for row in _split([line[:1000]], separator)))
    ]
    if notation is None:
        further = [] if any(map(is_fraction, chain(*sample))) else _lines_with_points(content)
        pointed = [row for line in further for row in _split([line], separator)]
        notation = find_notation(sample + pointed, separator, choices.decimal)
    rest = Lines(content, stream.tell(), separator)
    height, width, left_out = len(head) + rest.count, max([rest.width, *map(len, head)]), []
    known = {"separator": name, "decimal": "point" if notation.decimal == "." else "comma"}
    if is_mostly_empty(height, width, len(content)):
        require_cells(height, min(2, width))
        header = header_lines(head, notation) if headed else 0
        used = used_columns(chain(head[header:], rows), height)
        if named := {at for row in head for at, cell in enumerate(row) if cell}.difference(used):
            left_out = [f"Left out as empty below the header: {len(named):,} of {width:,} columns."]
            known["header"] = str(header)  # what is left of it may not look like one
        stream.seek(rest.cuts[0])
        below = _only(used, _split(_lines(stream, separator), separator))
        head, sample = list(_only(used, head)), list(_only(used, sample))
        rest = Lines(as_text(below), 0, "\t")
        width = max(len(used), rest.width)  # a tab within a cell counts towards the latter
    cells, verbatim = Cells.under(head, height, width, notation), _code_columns(sample, width, notation)

    def place(piece: tuple[int, int]) -> list[Words]:
        first, end = (len(head) + rest.before[block] for block in piece)
        return cells.place(rest.parse(piece, notation.decimal, verbatim), first, end)

    cells.keep_texts(in_threads(place, rest.pieces()), verbatim)
    cells.known, cells.left_out = known, left_out
    return cells


def _only(columns: list[int], rows: Iterable[list[str]]) -> Iterator[list[str]]:
    return ([row[at] for at in columns[: bisect_left(columns, len(row))]] for row in rows)


def as_text(rows: Iterable[Iterable[object]]) -> bytes:
    """With tabs between the cells."""
    text = io.TextIOWrapper(io.BytesIO(), "utf-8", newline="")
    csv.writer(text, delimiter="\t").writerows(rows)
    return text.detach().getvalue()


def _lines(stream: io.BytesIO, separator: str) -> Iterator[str]:
    while line := stream.readline():
        if len(line) > MOST_COLUMNS:  # refused before it is split
            spaced = separator == " "
            require_cells(
                1, len(line.split(None, MOST_COLUMNS)) if spaced else line.count(ord(separator)) + 1
            )
        yield line.decode()


def _split(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":  # np.savetxt and many instruments put a # before the header
        lines = (line.replace("\t", " ").strip().removeprefix("# ") for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _last_lines(content: bytes) -> list[str]:
    """The end of a file is table even where its start is not."""
    lines = content[-SAMPLE_BYTES:].decode(errors="ignore").splitlines()
    whole = lines[1:] if len(content) > SAMPLE_BYTES and len(lines) > 2 else lines
    return [line for line in whole if line.strip()][-40:]


def _lines_with_points(content: bytes) -> Iterator[str]:
    """Each up to its number with a point. Among whole numbers, the few that reach a thousand may lie anywhere."""
    for found in islice(re.finditer(rb"\.\d{1,3}(?![\d.])\w*\"?", content), HEAD_LINES):
        start = content.rfind(b"\n", 0, found.start()) + 1
        if found.end() - start < SAMPLE_BYTES:
            yield content[start : found.end()].decode(errors="ignore")


def _head(rows: Iterator[list[str]]) -> list[list[str]]:
    """Enough rows to take in any titles and headers."""
    head, size, long_rows = [], 0, 0
    for row in rows:
        head.append(row)
        size, long_rows = size + len(row), long_rows + (len(row) > 20)
        if len(head) == HEAD_LINES or (size > 5000 and long_rows >= 3):
            break
    return head


def _code_columns(sample: list[list[str]], width: int, notation: Notation) -> list[int]:
    """Those whose entries would change if they were read as numbers: NA as a name, 007, or 1.10 as an id."""
    columns = []
    for column in range(min(20, width)):
        texts = [row[column] for row in sample if column < len(row) and row[column]]
        words = [text for text in texts if notation.number(text) is None]
        named = any(role(word) in ("ids", "labels") for word in words[:20])
        odd = sum(not text.isdecimal() for text in texts) > len(set(words))
        if 2 * len(words) > len(texts) or (named and odd) or are_codes(texts):
            columns.append(column)
    return columns
