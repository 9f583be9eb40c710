"""A study's results as sentences and as tables that name what was measured."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.result_tables import Columns, ResultTable, side_by_side
from explorer.stats.studies.design import Design
from explorer.stats.words import count, listing, number, percent

if TYPE_CHECKING:
    from explorer.stats.studies.result import StudyResult

MOST_MEASURES_TOLD = 4
MOST_VALUES_LISTED = 10
LONGEST_VALUE = 40
MEANS_HEADERS = {
    "se": "standard error of the mean",
    "low": "lower end of the 95% interval",
    "high": "upper end of the 95% interval",
}


def value_text(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def measure_text(result: StudyResult, value: float) -> str:
    return percent(value) if result.design.experiment.percent else number(float(value))


def conclusion(result: StudyResult) -> str:
    experiment = result.design.experiment
    if not result.measures:
        return f"{experiment.title}: no replicate has given a result yet."
    ranges = []
    for measure, means in zip(result.measures[:MOST_MEASURES_TOLD], result.mean.T, strict=False):
        low, high = measure_text(result, np.nanmin(means)), measure_text(result, np.nanmax(means))
        extent = f"is {low}" if low == high else f"runs from {low} to {high}"
        ranges.append(extent if len(result.measures) == 1 else f"{extent} for “{measure}”")
    text = (
        f"{experiment.title}: over {count(result.replicates, 'replicate')} in {count(len(result.design.cells), 'cell')}, "
        f"the average {experiment.quantity} {listing(ranges)}."
    )
    if failed := len(result.failed_tasks):
        text += f" {count(failed, 'fit')} failed, and no mean includes them."
    return text


def tables(result: StudyResult) -> list[ResultTable]:
    if not result.measures:
        return []
    design = result.design

    def means() -> Columns:
        summary = result.summary
        settings = {name: summary.pop(name) for name in design.grid}
        columns = side_by_side(settings, {MEANS_HEADERS.get(name, name): summary[name] for name in summary})
        kind = design.experiment.theory_name
        kinds = (
            {"kind of theory": np.where(np.isnan(summary["theory"]), "", kind)} if kind != "theory" else {}
        )
        return side_by_side(_explained(design, columns), kinds)

    return [
        ResultTable(
            "Means",
            "A row for each cell of the grid and each measure. Failed replicates are left out.",
            means,
        ),
        ResultTable(
            "Every replicate",
            "A row for each replicate, cell and measure. A failed one has its reason and no value.",
            lambda: _explained(design, result.table),
        ),
        *([_slopes(result)] if _has_rate(design) else []),
    ]


def _explained(design: Design, columns: Columns) -> Columns:
    """The tidy columns are the same for every experiment, so further ones say what this one measured."""
    experiment, rows = design.experiment, len(np.asarray(columns["measure"]))
    quantity = {"quantity": np.full(rows, experiment.measured, object)} if experiment.measured else {}
    words = {
        f"{setting} in words": [names.get(value, value) for value in np.asarray(columns[setting]).tolist()]
        for setting, names in experiment.value_names.items()
        if setting in design.grid
    }
    return side_by_side(columns, quantity, words)


def _has_rate(design: Design) -> bool:
    return design.rate is not None and len(set(next(iter(design.grid.values())))) > 1


def _slopes(result: StudyResult) -> ResultTable:
    design = result.design
    first, *others = design.grid

    def columns() -> Columns:
        cell, measure = np.indices(result.slope.shape).reshape(2, -1)
        settings: dict[str, Array] = design.columns()
        return {name: settings[name][cell] for name in others} | {
            "measure": np.array(result.measures)[measure],
            f"slope of log {design.experiment.quantity} on log {first}": result.slope.ravel(),
            "standard error of the slope": result.slope_se.ravel(),
            "slope in theory": np.full(len(cell), design.rate),
        }

    return ResultTable("Slopes", "Least-squares slopes of the means, on logarithmic scales.", columns)


def method_description(result: StudyResult) -> str:
    design = result.design
    sentences = [
        f"A Monte Carlo study (Morris, White and Crowther, 2019) was run with {count(result.replicates, 'replicate')}, "
        f"from the seed {design.seed}.",
        _experiment_description(design),
        "The cells of a replicate shared its random numbers, so their errors are correlated."
        * (len(design.cells) > 1),
        _interval_sentence(result.support.is_share),
        "Slopes were fitted to the logarithms by least squares, with errors by the delta method."
        * _has_rate(design),
    ]
    if failed := len(result.failed_tasks):
        sentences.append(
            f"{count(failed, 'fit')} failed, so those cells' means describe the remaining ones only."
        )
    return " ".join(filter(None, sentences))


def _interval_sentence(is_share: Array) -> str:
    binomial = (
        "exact binomial 95% intervals, for the number of trials that would give each mean its standard error, "
        "lengthened for any further skewness"
    )
    student = "Student's 95% intervals for the mean, lengthened on the side of any skewness after Hall (1992)"
    if is_share.any() and not is_share.all():
        return f"The intervals of shares are {binomial}. The others are {student}."
    return f"The intervals are {binomial if is_share.any() else student}."


def _experiment_description(design: Design) -> str:
    experiment = design.experiment
    settings = {name: (value,) for name, value in design.in_full({}).items()} | design.grid
    texts = {name: _listed(values, experiment.value_names.get(name)) for name, values in settings.items()}
    if experiment.description:
        return experiment.description.format(**texts)
    given = "; ".join(f"{name} = {text}" for name, text in texts.items())
    return f"Each replicate ran the experiment “{experiment.title}”{' with ' * bool(given)}{given}."


def _listed(values: Sequence[Any], names: Any) -> str:
    texts = [value_text(names.get(value, value) if names else value) for value in values]
    texts = [textwrap.shorten(text, LONGEST_VALUE, placeholder="…") for text in texts]
    if len(texts) > MOST_VALUES_LISTED:
        return f"{len(texts):,} values from {texts[0]} to {texts[-1]}"
    return listing(texts)
