"""The option `flagged` of a data set, which says why some of the rows in its option `exclude` were left out.

It has an entry for each search, with the level and the rows, as in `0.01:18,35 0.05:7`. It changes no number.
"""

from explorer.reactive import Rows
from explorer.sources.data_sets import DataSet
from explorer.stats.checks import InputError, number_between


def excluded_rows(data_set: DataSet) -> set[int]:
    """As they were read, from 1."""
    return set(Rows.parse(text)) if (text := data_set.option("exclude")) else set()


def excluded_as_outliers(data_set: DataSet) -> dict[float, set[int]]:
    """By level. A row that has been brought back since does not count."""
    left, by_level = excluded_rows(data_set), dict[float, set[int]]()
    for entry in data_set.option("flagged").split():
        level, _, rows = entry.partition(":")
        try:
            if own := left.intersection(Rows.parse(rows)):
                by_level.setdefault(number_between("level", float(level), 0, 1), set()).update(own)
        except ValueError:
            raise InputError("The address gives these data no valid flagged: choose them afresh.") from None
        left -= own
    return by_level


def excluded_by_hand(data_set: DataSet) -> set[int]:
    return excluded_rows(data_set).difference(*excluded_as_outliers(data_set).values())


def without_outliers(data_set: DataSet, rows: set[int], level: float) -> DataSet:
    by_level = excluded_as_outliers(data_set)
    by_level[level] = by_level.get(level, set()) | rows
    flagged = " ".join(f"{own}:{Rows.format(found)}" for own, found in by_level.items())
    return data_set.with_options({"exclude": Rows.format(excluded_rows(data_set) | rows), "flagged": flagged})


def with_outliers(data_set: DataSet) -> DataSet:
    """Those that were excluded by hand stay out."""
    rows = excluded_by_hand(data_set)
    return data_set.with_options({"exclude": Rows.format(rows) if rows else "", "flagged": ""})
