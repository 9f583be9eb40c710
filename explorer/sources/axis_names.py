"""The options of a data set that only name its axes, and so change no number."""

import csv
import io
from collections.abc import Mapping, Sequence
from urllib.parse import unquote

from explorer.stats.channel_input import value_names_for
from explorer.stats.checks import InputError
from explorer.stats.naming import axis_name

CURVE_NAMES = {
    "t_name": "The name of t, with its unit in brackets, as in: wavelength (nm).",
    "value_name": "The name of the values, with their unit in brackets, as in: height (cm).",
}
NAMING_OPTIONS = CURVE_NAMES | {
    "column_labels": "What the axes call a table's columns, or new names for the descriptive columns of curves, as in: "
    "accel=acceleration (g),times=time (ms)."
}


def parse_labels(text: str) -> dict[str, str]:
    """From a line of CSV whose cells are COLUMN=LABEL."""
    refusal = InputError(f"column_labels is a list of COLUMN=LABEL, not {text[:40]!r}.")
    try:
        cells = [cell.partition("=") for cell in next(csv.reader([text], skipinitialspace=True))]
    except csv.Error:
        raise refusal from None
    if not all(equals for _, equals, _ in cells):
        raise refusal
    return {unquote(column): axis_name("A label", label) for column, _, label in cells if label.strip()}


def value_names(text: str, channels: Sequence[str]) -> dict[str, str]:
    """For several channels, the option value_name is one name or a list of CHANNEL=NAME."""
    if "=" not in text:
        return value_names_for(channels, text)
    return {channel: name for channel, name in parse_labels(text).items() if channel in channels}


def labels_text(labels: Mapping[str, str]) -> str:
    cells = [
        f"{str(column).replace('%', '%25').replace('=', '%3D')}={name}"
        for column, label in labels.items()
        if (name := axis_name("A label", label))
    ]
    csv.writer(line := io.StringIO()).writerow(cells)
    return line.getvalue().removesuffix("\r\n")
