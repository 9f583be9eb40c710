"""Curves as a DataFrame with a row for each."""

from typing import Any

import numpy as np

from explorer.data.cells import number_text
from explorer.data.channel_headings import AT
from explorer.stats.checks import Array
from explorer.stats.classes import known_classes
from explorer.stats.curves import Curves, require_curves
from explorer.stats.design import UNLABELLED
from explorer.stats.naming import same_entries
from explorer.stats.visits import visits


def described_columns(curves: Curves) -> dict[str, Array]:
    """The descriptive columns, and then the ids, subjects and labels unless they are among those."""
    described = dict(curves.info)
    for name, entries in (("id", curves.ids), ("subject", curves.subjects), ("label", curves.labels)):
        if entries is not None and not any(same_entries(entries, column) for column in described.values()):
            described[name if name not in described else f"curve {name}"] = entries
    return described


def channel_headings(curves: Curves, points: list[str]) -> list[str]:
    """Several channels lie end to end, under headings such as "hip at 0.5"."""
    if not curves.further_channels:
        return points
    return [f"{channel}{AT}{point}" for channel in curves.channels for point in points]


def curves_frame(curves: Curves) -> Any:
    import pandas as pd

    headings = (
        channel_headings(curves, list(map(number_text, curves.grid)))
        if curves.further_channels
        else curves.grid
    )
    values = pd.DataFrame(np.hstack(list(map(visits, curves.each_channel))), columns=headings)
    return pd.concat([pd.DataFrame(described_columns(curves)), values], axis=1)


def table_of(curves: Curves) -> Any:
    """Turn curves into a table, for a method that takes one.

    Parameters
    ----------
    curves : Curves
        Prepared or not.

    Returns
    -------
    pandas.DataFrame
        A row for each curve: its descriptive columns, then its values under their t, as text. Values in long gaps
        are NaN. Several channels lie end to end, as in `Curves.to_frame`.

    Examples
    --------
    >>> list(ex.table_of(ex.load_curves("growth")))[:4]
    ['id', 'label', '1', '1.25']
    """
    import pandas as pd

    require_curves(curves)
    described = curves.to_frame().iloc[:, : -curves.m * len(curves.channels)].rename(columns=str)
    if known_classes(curves.classes) != curves.classes:
        described = _with_gaps_for_labels(described, curves)
    points = [f"{t:.6g}" for t in curves.grid]
    if len(set(points)) < curves.m:
        points = [number_text(t) for t in curves.grid]
    points = channel_headings(curves, points)
    described = described.rename(columns={name: f"column {name}" for name in points})
    values = pd.DataFrame(
        np.hstack([np.where(own.completed, np.nan, own.values) for own in curves.each_channel]),
        columns=points,
    )
    table = pd.concat([described, values], axis=1)
    if curves.notes:
        table.attrs["notes"] = curves.notes
    return table


def _with_gaps_for_labels(described: Any, curves: Curves) -> Any:
    """A method then leaves those rows out, and does not learn them as a class."""
    known, added = ~curves.in_classes(UNLABELLED), described.columns[-1]
    if added in curves.info:  # the file itself says "unlabelled"
        return described.replace({UNLABELLED: None})
    texts = described[known].astype(str).replace(r"\.0$", "", regex=True)
    is_repeated = any(texts[name].equals(texts[added]) for name in curves.info)
    return described.drop(columns=added) if is_repeated else described.replace({added: {UNLABELLED: None}})
