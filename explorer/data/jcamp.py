"""Cells from JCAMP-DX, the exchange format of spectrometers."""

import re
import warnings

import numpy as np

from explorer.data.cells import Cells, frame_cells, require_dimensions
from explorer.data.delimited import as_utf8
from explorer.data.described import free_title
from explorer.data.names import some_of
from explorer.data.options import Choices, Unclear, chosen_sheet
from explorer.data.room import require_room
from explorer.stats.checks import Array, InputError

Block = dict[str, str]
ALL = "all"
TABLES = ("XYDATA", "XYPOINTS")
_X = re.compile(r"\s*[+-]?(\d+\.?\d*|\.\d+)([Ee][+-]\d+(?=[\s,+-]))?[\s,]*")
_PLAIN = re.compile(r"([\s,+-]|[\d.]([Ee][+-]?\d)?)*+")
_DUP = re.compile(r"([S-Zs])(\d*)")
_ENDS_IN_DIFFERENCE = re.compile(r"[%J-Rj-r][\d.]*([S-Zs]\d*)?$")


def is_jcamp(content: bytes) -> bool:
    start = content[:5000]
    return bool(
        re.match(rb"(?i)(\xef\xbb\xbf)?\s*(\$\$.*\s+)*+##", start)
        and re.search(rb"(?i)##\s*(JCAMP[ _-]?DX|XY[ _]?(DATA|POINTS))\s*=", start)
    )


def jcamp_cells(content: bytes, choices: Choices) -> Cells:
    """Each block is a curve. Without a choice all are read, if they have the same units."""
    import pandas as pd

    blocks: dict[str, Block] = {}
    others = []
    for block in _blocks(as_utf8(content, choices.encoding).decode()):
        title = " ".join(block["TITLE"].split())[:80] or "untitled"
        if any(label in block for label in TABLES):
            blocks[free_title(title, blocks)] = block
        elif "LINK" not in block.get("DATATYPE", "").upper():
            others.append(title)
    if not blocks:
        raise InputError(
            "It holds no spectrum as XYDATA or XYPOINTS; peak tables and NTUPLES are not read. "
            "Export the spectrum as XYDATA or as CSV."
        )
    alike = len({_axes(block) for block in blocks.values()}) == 1
    sheets = [*blocks, ALL] if alike and len(blocks) > 1 else list(blocks)
    if not alike and not choices.sheet:
        raise Unclear("Its blocks have different units.", "sheet", {title: title for title in sheets})
    sheet = chosen_sheet(choices.sheet, sheets) if choices.sheet else sheets[-1]
    chosen = {sheet: blocks[sheet]} if sheet in blocks else blocks
    sizes = [_most_points(block) for block in chosen.values()]
    require_dimensions(len(sizes), max(sizes) // 2)  # the checks at the starts of lines are no points
    require_room(3 * 8 * sum(sizes))
    spectra = [_spectrum(block) for block in chosen.values()]
    x_name, y_name = _axes(next(iter(chosen.values())))
    t, values = np.hstack(spectra)
    titles = np.repeat(np.array(list(chosen), object), [len(spectrum[0]) for spectrum in spectra])
    frame = pd.DataFrame({"title": titles, x_name: t, y_name: values})
    known = {"layout": "long", "ids": "title", "times": x_name, "values": y_name, "sheet": sheet}
    cells = frame_cells(frame, known)
    cells.sheets = sheets
    cells.left_out = [f"Left out for holding no spectrum: the blocks {some_of(others)}."] if others else []
    return cells


def _blocks(text: str) -> list[Block]:
    """The labelled records from each ##TITLE to the next."""
    text = re.sub(r"\$\$.*", "", re.sub(r"\r\n?", "\n", text))
    records = [record.partition("=") for record in re.split(r"(?m)^[ \t]*##", text)[1:]]
    blocks: list[Block] = []
    for label, _, value in records:
        label = re.sub(r"[\s/_-]", "", label).upper()
        if label == "TITLE" or not blocks:
            blocks.append({"TITLE": ""})
        blocks[-1][label] = value.strip()
    if not blocks or "END" not in blocks[-1]:
        raise InputError("It is cut short: its last block has no ##END.")
    return blocks


def _axes(block: Block) -> tuple[str, str]:
    x_unit, y_unit = (" ".join(block.get(label, "").lower().split())[:40] for label in ("XUNITS", "YUNITS"))
    return f"t ({x_unit})" if x_unit else "t", y_unit if y_unit not in ("", "t", "title") else "value"


def _table(block: Block) -> tuple[str, list[str]]:
    """Its form, such as (X++(Y..Y)), and its lines."""
    form, *lines = next(block[label] for label in TABLES if label in block).split("\n")
    return form.replace(" ", "").upper(), [line.strip() for line in lines if line.strip()]


def _most_points(block: Block) -> int:
    """Counted before anything is decoded, since a few characters can repeat a value without end."""
    form, lines = _table(block)
    text = "\n".join(lines)
    repeats = sum(
        int(f"{'STUVWXYZs'.index(letter) + 1}{digits[:15]}") for letter, digits in _DUP.findall(text)
    )
    numbers = len(re.findall(r"[@%A-Ra-r][\d.]*|[\d.]+", text))
    return repeats + (numbers if "++" in form else numbers // 2)


def _number(block: Block, label: str, default: float | None = None) -> float:
    if label not in block and default is not None:
        return default
    try:
        number = float(block[label].split("\n")[0].replace(",", ".").replace(" ", ""))
    except (KeyError, ValueError):
        number = np.nan
    if not abs(number) < 1e100:
        raise InputError(f"Its ##{label} is missing, or is not a number.")
    return number


def _spectrum(block: Block) -> Array:
    """t above the values."""
    form, lines = _table(block)
    if form.startswith("(X++"):
        values = _ordinates(lines)
        t = np.linspace(_number(block, "FIRSTX"), _number(block, "LASTX"), len(values))
        declared = _number(block, "NPOINTS")
    elif form.startswith("(XY..XY"):
        words = re.sub("[,;]", " ", " ".join(lines)).replace("?", "nan").split()
        try:
            t, values = np.array(words, float).reshape(-1, 2).T
        except ValueError:
            raise InputError("It is damaged: its points are not pairs of numbers.") from None
        with np.errstate(all="ignore"):
            t = t * _number(block, "XFACTOR", 1)
        declared = _number(block, "NPOINTS", len(t))
    else:
        raise InputError(
            f"Its table has the form {form[:40]!r}, which is not read: export it as (X++(Y..Y))."
        )
    if len(values) != declared or not declared:
        raise InputError(f"It is damaged: it declares {declared:,.0f} points and holds {len(values):,}.")
    with np.errstate(all="ignore"):
        return np.array([t, values * _number(block, "YFACTOR", 1)])


def _ordinates(lines: list[str]) -> Array:
    """After a line that ends in a difference, the next begins with the same value, as a check.

    The library neither makes that check nor decodes a repeat of it rightly, so it is given one line at a time.
    """
    bodies = [line[found.end() :] if (found := _X.match(line)) else "?" for line in lines]
    if all(_PLAIN.fullmatch(body) for body in bodies):
        return _decoded(bodies)
    pieces, check = [np.zeros(0)], None
    for line, body in zip(lines, bodies, strict=True):
        if not len(values := _decoded([body.replace(" ", "")])):
            raise InputError(f"It is damaged at the line {line[:30]!r}.")
        # Some programs close the table with a check of 0.
        closing = line is lines[-1] and body == "@"
        if check is not None and not closing and abs(values[0] - check) > 1e-9 * max(1, abs(check)):
            raise InputError(f"It is damaged: the line {line[:30]!r} does not continue the one before.")
        pieces.append(values if check is None else values[1:])
        check = values[-1] if _ENDS_IN_DIFFERENCE.search(body) else None
    return np.concatenate(pieces)


def _decoded(bodies: list[str]) -> Array:
    """Lines without their X. None are returned if they cannot be decoded."""
    from nmrglue.fileio.jcampdx import getdataarray

    table = "\n".join(["(X++(Y..Y))", *(f"0 {body}" for body in bodies)])
    with warnings.catch_warnings(action="ignore"):
        try:
            values = getdataarray({"XYDATA": [table]})
        except (IndexError, TypeError):
            values = None
    return np.zeros(0) if values is None else values
