"""Settings that pick among a table's columns, of which there may be many thousands."""

from collections.abc import Callable
from typing import Any

from explorer.reactive import NONE, Choice, Several, plain
from explorer.reactive.model import Model
from explorer.stats.checks import InputError

# A control goes to the browser with every frame, so beyond these sizes it is a box to type names in.
MOST_LISTED = 500
MOST_TICKED = 60


class ColumnChoice(Choice):
    hint = "a column's name"

    def control(self, model: Model) -> dict[str, Any]:
        if len(self.options(model)) <= MOST_LISTED:
            return super().control(model)
        return _typed(self.value(model), self.hint)


class SeveralColumns(Several):
    def control(self, model: Model) -> dict[str, Any]:
        names = self.value(model)
        if len(self.options(model)) <= MOST_LISTED and len(names) <= MOST_TICKED:
            return super().control(model)
        if len(names) > MOST_TICKED and not model.is_chosen(self.name):
            return _typed("", f"{len(names):,} columns; or type names")
        return _typed(self.format(names), "names, separated by commas")


def _typed(text: str, hint: str) -> dict[str, Any]:
    return {"kind": "text", "text": text, "hint": hint, "value": text}


def column_picker(
    default: Callable[[Any], str | int], *, label: str, doc: str, numeric: bool = True
) -> Choice:
    """`default` gives a column's name, or its position among the columns that are not ids."""

    def options(holder: Any) -> dict[str, str]:
        if not (names := holder.source.column_options(numeric)):
            raise InputError("This table has no column of numbers or dates: load another.")
        return names

    def first_choice(holder: Any) -> str:
        wanted, offered = default(holder), options(holder)
        if isinstance(wanted, str):
            return wanted if wanted in offered else next(iter(offered))
        names = holder.source.variable_names(numeric)
        if len(names) < 2:  # with a single variable, the only x that is left for it is an id
            names = [name for name in offered if name not in names] + names
        return names[min(max(wanted, -len(names)), len(names) - 1)]

    return ColumnChoice(first_choice, options, reset_by=("data",), label=label, doc=doc)


def different_columns(*names: str) -> tuple[str, ...]:
    if len(set(names)) < len(names):
        raise InputError(
            f"This page needs {len(names)} different columns of numbers: pick others, or load another table."
        )
    return names


def colour_picker(doc: str, *, otherwise: str = "The classes") -> Choice:
    """A column of the curves' `info` to colour by, for `plots/colouring.py`. `otherwise` is what NONE shows."""

    def options(holder: Any) -> dict[str, str]:
        return {NONE: otherwise} | {name: name for name in plain(holder.source.curves).info}

    return ColumnChoice(NONE, options, reset_by=("data",), label="Colour by", doc=doc)
