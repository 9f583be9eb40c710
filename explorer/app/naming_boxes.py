"""The boxes of the loader's dialog in which the user names the axes and the columns."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from explorer.sources.axis_names import CURVE_NAMES, labels_text, parse_labels, value_names
from explorer.sources.contents import Contents
from explorer.sources.data_sets import CURVES, TABLE, DataSet
from explorer.sources.spectra import spectrum_columns
from explorer.sources.tables import NUMERIC_KINDS
from explorer.stats.checks import InputError
from explorer.stats.curves import Curves

MOST_COLUMNS = 30
LABEL_OF = "label of "  # and a column's name
NAME_OF = "name of "  # and a channel
TITLES = {"t_name": "Name of t (unit)", "value_name": "Name of the values (unit)"}
COLUMN_HELP = "What the axes call this column, with its unit in brackets, as in: weight (kg)."
DESCRIPTION_HELP = "What every page calls this column, with any unit in brackets, as in: weight (kg)."


def naming_boxes(contents: Contents) -> list[dict[str, Any]]:
    data_set, unnamed = contents.data_set, replace(contents, data_set=contents.data_set.unnamed)
    boxes, columns = [], list[str]()
    with suppress(InputError):  # the dialog says why the file cannot be read
        if data_set.form == CURVES:
            curves = unnamed.unprepared()
            boxes = [
                _box(name, TITLES[name], advice, data_set.option(name), getattr(curves, name))
                for name, advice in CURVE_NAMES.items()
            ]
            if curves.further_channels:
                boxes[1:] = _channel_boxes(data_set, curves)
            columns = list(curves.info)
        elif data_set.form == TABLE:
            numeric = [name for name, kind in unnamed.table().dtypes.items() if kind.kind in NUMERIC_KINDS]
            spectrum = set(spectrum_columns(numeric) if len(numeric) > MOST_COLUMNS else ())
            columns = [name for name in unnamed.table() if name not in spectrum]
    labels = parse_labels(data_set.option("column_labels"))
    advice = DESCRIPTION_HELP if data_set.form == CURVES else COLUMN_HELP
    return boxes + [
        _box(LABEL_OF + name, f"Column {name}", advice, labels.get(name, ""), name)
        for name in dict.fromkeys([*columns[:MOST_COLUMNS], *labels])
    ]


def _channel_boxes(data_set: DataSet, curves: Curves) -> list[dict[str, Any]]:
    given, advice = value_names(data_set.option("value_name"), curves.channels), CURVE_NAMES["value_name"]
    return [
        _box(
            NAME_OF + name,
            f"Name of {name} (unit)",
            advice,
            given.get(name, ""),
            curves.channel(name).value_name,
        )
        for name in curves.channels[:MOST_COLUMNS]
    ]


def _box(name: str, label: str, advice: str, text: str, default: str) -> dict[str, Any]:
    about = {"name": name, "label": label, "help": advice, "asked": False}
    return about | {"kind": "text", "text": text, "hint": default, "changed": bool(text)}


def as_options(data_set: DataSet, changes: Mapping[str, str]) -> dict[str, str]:
    """Each column has a box of its own, and their labels are one option. So it is with channels."""
    options = {name: text for name, text in changes.items() if not name.startswith((LABEL_OF, NAME_OF))}
    for option, prefix in (("column_labels", LABEL_OF), ("value_name", NAME_OF)):
        if boxes := {
            name.removeprefix(prefix): text for name, text in changes.items() if name.startswith(prefix)
        }:
            earlier = data_set.option(option)
            options[option] = labels_text((parse_labels(earlier) if "=" in earlier else {}) | boxes)
    return options
