"""Curves as a table with a row for each, which the reader can read back."""

from contextlib import suppress

import numpy as np

from explorer.data.curve_table import channel_headings, described_columns
from explorer.data.described import free_title, roles_among
from explorer.stats.checks import Array, InputError
from explorer.stats.curves import Curves
from explorer.stats.naming import UNNAMED_VALUES, same_entries
from explorer.stats.result_tables import Columns, column_texts, side_by_side
from explorer.stats.visits import has_raw_visits


def exported_columns(curves: Curves) -> Columns:
    """Read back, the file must give the same design, and a filled value must not pass for a measured one."""
    described = _with_evident_design(curves)
    each = curves.each_channel
    if (curves.t_name, curves.value_name) != ("t", UNNAMED_VALUES):
        # The headers of the values have no room for these names.
        quantity = np.full(curves.n, f"{curves.values_text} by {curves.t_name}")
        if not any(same_entries(quantity, column) for column in described.values()):
            described[free_title("quantity", described)] = quantity
    if any(map(_is_predicted, each)):
        described[free_title("mostly filled in", described)] = np.any(
            [own.mostly_filled for own in each], axis=0
        )
    columns = (column for own in each for column in _exported_values(own).T)
    return side_by_side(
        described, dict(zip(channel_headings(curves, _point_headers(curves)), columns, strict=True))
    )


def _is_predicted(curves: Curves) -> bool:
    return curves.sparse and not has_raw_visits(curves)


def _exported_values(curves: Curves) -> Array:
    if _is_predicted(curves) or not curves.completed.any():
        return curves.values
    return np.where(curves.completed, np.nan, curves.values)


def _with_evident_design(curves: Curves) -> dict[str, Array]:
    """The ids come first. A column `label` or `subject` is added only if the reader would otherwise guess wrong."""
    columns = described_columns(curves)
    ids = next(name for name, column in columns.items() if same_entries(column, curves.ids))
    columns = {ids: curves.ids} | columns
    if curves.labels is not None and not _reads_back(columns, "group", curves):
        columns = _declaring("label", curves.labels, columns)
    if not _reads_back(columns, "subject", curves):
        columns = _declaring("subject", curves.subjects, columns)
    return columns


def _reads_back(columns: dict[str, Array], part: str, curves: Curves) -> bool:
    """Whether these columns give each curve the same `part` of the design: its "group" or its "subject"."""
    with suppress(InputError):
        design = roles_among(columns, ids="").curves.design
        return np.array_equal(getattr(design, part), getattr(curves.design, part))
    return False


def _declaring(role: str, entries: Array, columns: dict[str, Array]) -> dict[str, Array]:
    """With a column of this name, which the reader trusts, right after the ids."""
    ids, *others = ((f"{name} as read" if name == role else name, column) for name, column in columns.items())
    return dict([ids, (role, entries), *others])


def _point_headers(curves: Curves) -> list[str]:
    """Whole days go back to their dates, if the reader will count them from the same first day."""
    grid, points = curves.grid, curves.naming.per_point(curves.grid, {})
    is_dated = len(points) > 1 and curves.t_name.startswith("days") and grid[0] == 0 and not (grid % 1).any()
    return column_texts(np.asarray(points["date"]) if is_dated else grid)
