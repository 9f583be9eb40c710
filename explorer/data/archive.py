"""Cells from the .ts format of the UCR and UEA time series archives."""

import re

from explorer.data.cells import TEXT_BYTES, Cells
from explorer.data.delimited import delimited_cells
from explorer.data.options import Choices, WhichChannel, chosen_sheet
from explorer.data.room import require_room
from explorer.stats.checks import InputError

_PAIR = re.compile(r"\(([^(),]*),([^(),]*)\)")
_COLON_OUTSIDE_PAIRS = re.compile(r":(?![^(]{0,100}\))")


def data_mark(content: bytes) -> re.Match[bytes] | None:
    start = content[:100_000]
    return re.search(rb"(?im)^@data\s*$", start) if re.search(rb"(?im)^@problemname", start) else None


def archive_cells(content: bytes, mark: re.Match[bytes], choices: Choices) -> Cells:
    """A line is a series: its dimensions and then its class, with colons between."""
    tags = content[: mark.start()].decode().lower()
    labelled, targets, stamped = (
        bool(re.search(rf"(?m)^@{tag}\s+true", tags)) for tag in ("classlabel", "targetlabel", "timestamps")
    )
    # Each line, dimension and pair becomes a text of its own.
    require_room(len(content) + TEXT_BYTES * sum(map(content.count, (b"\n", b":", b"("))))
    lines = [line for line in content[mark.end() :].decode().splitlines() if line.strip()[:1] not in "#"]
    series = [_COLON_OUTSIDE_PAIRS.split(line) if stamped else line.split(":") for line in lines]
    if len({len(parts) for parts in series}) != 1 or len(series[0]) <= (labelled or targets):
        raise InputError("Its series are missing, or differ in their number of dimensions.")
    sheets = [str(number + 1) for number in range(len(series[0]) - (labelled or targets))]
    if len(sheets) > 1 and not choices.sheet:
        channels = {number: f"dimension {number}" for number in sheets}
        raise WhichChannel(f"Its series have {len(sheets)} dimensions.", channels)
    sheet = chosen_sheet(choices.sheet or "1", sheets)
    described = [(f"{parts[-1].strip()}," * labelled, parts[int(sheet) - 1]) for parts in series]
    if stamped:
        known = {"layout": "long", "header": "1"}
        require_room(sum(len(label) * pairs.count("(") for label, pairs in described))
        rows = ["label," * labelled + "id,t,value"] + [
            f"{label}{number},{t},{value}"
            for number, (label, pairs) in enumerate(described, 1)
            for t, value in _PAIR.findall(pairs)
        ]
    else:
        known = {"layout": "rows", "header": "none", "ids": "none", "labels": "1" if labelled else "none"}
        rows = [label + values for label, values in described]
    cells = delimited_cells("\n".join(rows).encode(), Choices(separator="comma"), headed=stamped)
    cells.sheets, cells.known = sheets, known | {"sheet": sheet}
    return cells
