"""Descriptive columns beside values, as cells that the reader understands like those of any other table."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from itertools import chain, count
from typing import Any

import numpy as np

from explorer.data.cells import Cells, frame_cells, number_text, require_dimensions
from explorer.data.options import NONE, Choices
from explorer.data.outline import outline_of
from explorer.data.reading import Reading, understand
from explorer.stats.checks import Array, InputError
from explorer.stats.naming import axis_name

Columns = Mapping[str, Array]
MOST_DESCRIPTORS = 200


def as_texts(entries: Any) -> Array:
    """Each entry as a person would type it, with empty text for a gap."""
    import pandas as pd

    codes, distinct = pd.Series(entries).factorize()
    if distinct.dtype.kind == "M":
        distinct = distinct.astype(str)
    texts = [number_text(entry) if isinstance(entry, float) else str(entry).strip() for entry in distinct]
    return np.array([*texts, ""], object)[codes]  # the code of a missing value is −1


def free_title(title: str, taken: Collection[str]) -> str:
    numbered = (f"{title} ({number})" for number in count(2))
    return next(one for one in chain([title], numbered) if one not in taken)


def titles_under(names: Mapping[str, str], titles: Iterable[str]) -> list[str]:
    """Each title, or the name that it is given. No two may be the same."""
    new = [axis_name("A column's name", names.get(title, "")) or title for title in titles]
    if repeated := [title for title, times in Counter(new).items() if times > 1]:
        raise InputError(f"Two columns would be called {repeated[0][:40]!r}: choose another name.")
    return new


def described_cells(columns: Columns, values: Array, headings: Any, decimal: str = "", **known: str) -> Cells:
    """A curve in each row, under `headings` that give its grid."""
    import pandas as pd

    require_dimensions(*values.shape)
    texts = {title: as_texts(entries) for title, entries in columns.items()}
    # An empty cell could be taken for a merged one, and given the entry above it.
    written = pd.DataFrame(
        {title: np.where(entries == "", "NA", entries) for title, entries in texts.items()}
    )
    frame = pd.concat([written, pd.DataFrame(values, columns=list(headings), copy=False)], axis=1)
    span = f"column {len(columns) + 1}..column {len(columns) + values.shape[1]}"
    return frame_cells(frame, {"layout": "rows", "values": span} | known, decimal)


def roles_among(columns: Columns, *, ids: str = NONE, labels: str = "") -> Reading:
    """How these columns would be understood if they stood beside curves in a file."""
    kept = {
        title: entries
        for at, (title, entries) in enumerate(columns.items())
        if at < MOST_DESCRIPTORS or title in (ids, labels)
    }
    n = len(next(iter(kept.values())))
    cells = described_cells(kept, np.full((n, 2), 0.5), [0.5, 1.5], ids=ids, labels=labels)
    return understand(outline_of(cells, Choices()), Choices())
