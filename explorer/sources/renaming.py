"""When the descriptive columns of curves get new names, whatever refers to them follows."""

from collections.abc import Mapping

from explorer.sources.axis_names import parse_labels
from explorer.sources.data_sets import CURVES, DataSet
from explorer.sources.subjects import WITHIN_CLASS


def column_names(data_set: DataSet) -> dict[str, str]:
    """From the file's names to the user's. A table keeps its own, and has labels only for its axes."""
    return parse_labels(data_set.option("column_labels")) if data_set.form == CURVES else {}


def new_names(before: DataSet, after: DataSet) -> dict[str, str]:
    """From the names that columns had to those that they have now."""
    old, new = column_names(before), column_names(after)
    return {old.get(column, column): new.get(column, column) for column in old | new}


def renamed(choice: str, names: Mapping[str, str]) -> str:
    """For a choice of a column, of an interaction such as a:b, or of subjects within their class."""
    if choice in names:
        return names[choice]
    if (column := choice.removesuffix(WITHIN_CLASS)) in names:
        return names[column] + WITHIN_CLASS
    return ":".join(names.get(term, term) for term in choice.split(":"))


def amended(data_set: DataSet, options: Mapping[str, str]) -> DataSet:
    """With these options, and with the same column of subjects under its new name."""
    after = data_set.with_options(options)
    if after.option("column_labels") == data_set.option("column_labels"):
        return after
    return after.with_options({"subjects": renamed(after.option("subjects"), new_names(data_set, after))})
