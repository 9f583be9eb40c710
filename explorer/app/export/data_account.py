"""A data set in words, for a report: where it came from, what it holds, its design and its preparation."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from explorer.data.samples import TABLE_SAMPLES, load_table
from explorer.pages import PageModel
from explorer.reactive import Several
from explorer.sources.contents import Contents
from explorer.sources.data_sets import CURVES, MATRIX, TABLE, DataSet
from explorer.sources.exclusions import excluded_as_outliers, excluded_by_hand
from explorer.sources.kept_clusters import KeptClusters
from explorer.sources.kernels import KERNEL_NAMES
from explorer.sources.loading import in_form, measured
from explorer.sources.rereading import part_read
from explorer.sources.source import SAMPLES, SIMULATED
from explorer.sources.subjects import told_design
from explorer.stats.axis_words import axis_title, range_text
from explorer.stats.checks import InputError
from explorer.stats.curves import Curves
from explorer.stats.headers import classed_by, level_text
from explorer.stats.naming import UNNAMED_VALUES
from explorer.stats.preparation.description import preparation_description
from explorer.stats.words import as_sentences, count, percent

MOST_LISTED = 30


@dataclass(frozen=True)
class DataAccount:
    """`about` and `preparation` are sentences. `outcome` tells what the analyses then got."""

    name: str
    digest: str
    about: tuple[str, ...]
    preparation: tuple[str, ...] = ()
    outcome: tuple[str, ...] = ()


def data_accounts(model: PageModel, read: set[str]) -> list[DataAccount]:
    """Of the page's data, unless it simulates its own, and of any second data set among the settings `read`."""
    data_sets = [data_set for name, data_set in model.data_sets().items() if name != "data" and name in read]
    if "data" in model.settings() and model.tab.uses_data:
        main = model.source.analysed or DataSet(model.source.data)  # type: ignore[attr-defined]
        data_sets = [main, *data_sets] if main != DataSet(SIMULATED) else data_sets
    return [_account(Contents.fetch(data_set, model.workspace)) for data_set in data_sets]


def listed(names: list[str]) -> str:
    rest = len(names) - MOST_LISTED
    return ", ".join(names[:MOST_LISTED]) + f" and {rest:,} more" * (rest > 0)


def _account(contents: Contents) -> DataAccount:
    data_set = contents.data_set
    sample = None if data_set.digest else SAMPLES.get(data_set.name)
    if sample is not None:
        name, origin = sample.title, f"Source: {sample.credit}."
    elif not data_set.digest:
        kernel = KERNEL_NAMES[data_set.option("kernel")]
        name, origin = "Simulated curves", f"Gaussian paths were simulated with the kernel “{kernel}”."
    else:
        name, origin = data_set.name if contents.is_file else "Data from Python", _origin(contents)
    if data_set.form == CURVES and (data_set.digest or data_set.name not in TABLE_SAMPLES):
        with suppress(InputError):  # a page for tables may use a file that makes no curves
            return _curves_account(contents, name, origin)
    return DataAccount(name, data_set.digest, (origin, *_about_table(contents)))


def _origin(contents: Contents) -> str:
    if not contents.is_file:
        return "The data were given as an object of a Python program."
    if parts := contents.origin.parts:
        return f"The data were read from {count(len(parts), 'file')}."
    sheet = part_read(contents).get("sheet")
    file_name = contents.origin.title.replace("\\", "/").rpartition("/")[2]
    return f"The data were read from {f'“{sheet}” in ' if sheet else ''}the file {file_name}."


def _about_table(contents: Contents) -> list[str]:
    is_sample = contents.origin is None
    table = load_table(contents.data_set.name) if is_sample else in_form(contents, TABLE).table()
    if contents.data_set.form == MATRIX:
        size = f"They are {measured(contents).summary}."
    else:
        columns = f"{count(table.shape[1], 'column')}: {listed(list(map(str, table.columns)))}"
        size = f"The table has {count(len(table), 'row')} and {columns}."
    return [size, *as_sentences(table.attrs.get("notes", ()))]


def _curves_account(contents: Contents, name: str, origin: str) -> DataAccount:
    data_set, given, curves = contents.data_set, contents.unprepared(), contents.curves()
    about = [origin, f"There are {_size(given)}.", *_classes(given)]
    if data_set.joined is not None:
        about.append(f"The table {data_set.joined.name} was joined to the curves.")
    if filled := given.n_filled:
        gaps = np.hstack([own.filled for own in given.each_channel])
        gapped = count(int(gaps.any(axis=1).sum()), "curve")
        about.append(
            f"Grid values without a measurement: {filled:,} ({percent(filled / gaps.size)}), in {gapped}."
        )
    about += as_sentences(given.notes)
    outcome = [f"After preparation there were {_size(curves)}."] if data_set.is_prepared else []
    if clusters := data_set.option("clusters"):
        outcome.append(f"The labels are {KeptClusters.parse(clusters).phrase}, found in these same curves.")
    if curves.n != given.n or clusters:
        outcome += _classes(curves)
    outcome += as_sentences(note for note in curves.notes if note not in given.notes)
    outcome.append(told_design(curves.design, "curve", curves.sparse))
    steps, filling = preparation_description(curves), int(curves.filled.any())  # gaps are filled on reading
    preparation = (*steps[:filling], *_selection(data_set, given), *steps[filling:])
    return DataAccount(name, data_set.digest, tuple(about), preparation, tuple(outcome))


def _size(curves: Curves) -> str:
    quantity = f" of {curves.values_text}" * (curves.value_name != UNNAMED_VALUES)
    return (
        f"{count(curves.n, 'curve')}{quantity} against {axis_title(curves.t_name)}, "
        f"at {count(curves.m, 'point')} {range_text(curves.t_name, curves.grid)}"
    )


def _classes(curves: Curves) -> list[str]:
    if curves.labels is None or not curves.classes:
        return []
    sizes = [
        f"{label} ({count(size, 'curve')})"
        for label, size in zip(*np.unique(curves.labels, return_counts=True), strict=True)
    ]
    return [f"Their classes{classed_by(curves)} are {listed(sizes)}."]


def _selection(data_set: DataSet, given: Curves) -> list[str]:
    """Prepared curves keep no record of those that were left out."""
    sentences = []
    if kept := data_set.option("classes"):
        dropped = [str(label) for label in given.classes if str(label) not in Several.parse(kept)]
        sentences.append(
            f"The curves of the class{'es' * (len(dropped) > 1)} {listed(dropped)} were left out."
        )
    reasons = {"by hand": excluded_by_hand(data_set)}
    for level, rows in excluded_as_outliers(data_set).items():
        reasons[f"as outlying, at the {level_text(level)} level"] = rows
    for reason, rows in reasons.items():
        if ids := [given.naming.short_text(row - 1) for row in sorted(rows)]:
            verb = "were" if len(ids) > 1 else "was"
            sentences.append(f"The curve{'s' * (len(ids) > 1)} {listed(ids)} {verb} excluded {reason}.")
    return sentences
