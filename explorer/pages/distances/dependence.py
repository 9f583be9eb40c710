import math
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from explorer.pages import Tab
from explorer.pages.distances.model import DistancesModel
from explorer.pages.waiting import pending_figure, status
from explorer.plots.columns import relabelled
from explorer.plots.distances import dependence
from explorer.plots.figures import Board
from explorer.plots.gestures import CellPicked
from explorer.plots.text import rich
from explorer.reactive import NONE, Choice, Integer, Job, Several, background, ex, stage
from explorer.sources.columns import SeveralColumns
from explorer.sources.data_choice import second_data
from explorer.sources.data_sets import MATRIX
from explorer.sources.omissions import Omission
from explorer.stats.attributes import present
from explorer.stats.checks import InputError
from explorer.stats.design import Design
from explorer.stats.distances.correlation import DistanceCorrelation
from explorer.stats.distances.dissimilarities import Dissimilarities
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.words import count, p_value_text

DEFAULT_PAIRS = {
    "simulated": ("x", "parabola"),
    "iris": ("sepal_width", "sepal_length"),
    "lake_acidity": ("cal", "ph"),
    "electricity": ("temperature", "demand"),
}
MOST_WORK_AT_ONCE = 60_000  # rows × permutations
MOST_ROWS_AT_ONCE = 2000  # without permutations
MOST_COMPARED = 12
# Up to so many rows, so many shuffles by default.
DEFAULT_PERMUTATIONS = {20_000: 999, 100_000: 199, math.inf: 39}


def _side_picker(side: int, *, label: str, doc: str) -> Several:
    def default(tab: "DependenceTab") -> list[str]:
        source = tab.source
        names = (
            source.variable_names()
            or source.variable_names(numeric=False)
            or source.column_names(numeric=False)
        )
        return [DEFAULT_PAIRS.get(source.data, (names[0], names[-1]))[side]]

    return SeveralColumns(
        default,
        lambda tab: tab.source.column_options(False),
        reset_by=("data",),
        label=label,
        doc=doc,
    )


class DependenceTab(Tab[DistancesModel]):
    name, title, position = "dependence", "Correlate", 3
    heading = "Distance correlation"
    question = "Do two things depend on each other?"
    random_parts = "the shuffles"
    controls = (
        "scatter",
        "data",
        "example",
        "x",
        "y",
        "against",
        "second_matrix",
        "subjects",
        "seed",
    )

    example = Choice(
        "shapes",
        {"shapes": "Shapes", "pedigree": "Pedigree and trait"},
        label="Example",
        doc="Dependence between columns, or between things of which only distances are known.",
    )
    x = _side_picker(
        0, label="X", doc="One column of any kind, or several of numbers, which are standardised."
    )
    y = _side_picker(1, label="Y", doc="The column or columns to test against X.")
    against = Choice(
        None,
        lambda tab: tab.curve_partners(),
        reset_by=("data",),
        label="Compare",
        doc="Which two things to test for independence.",
    )
    second_matrix = second_data(
        MATRIX, reset_by=("data",), label="Second matrix", doc="Other distances between the same objects."
    )
    permutations = Integer(
        lambda tab: tab.default_permutations,
        (0, 99_999),
        softbounds=(19, 9999),
        log=True,
        label="Permutations",
        doc="How many shuffles. The least possible p-value is 1/(permutations + 1).",
    )

    @property
    def default_permutations(self) -> int:
        rows = self.source.rows if self.source.kind == "table" else 0
        return next(shuffles for most, shuffles in DEFAULT_PERMUTATIONS.items() if rows <= most)

    def curve_partners(self) -> dict[str, str]:
        has_labels = self.source.kind == "curves" and self.source.real_curves.labels is not None
        return ({"label": "Curves with their labels"} if has_labels else {}) | {
            "halves": "First half with second half"
        }

    @property
    def from_columns(self) -> bool:
        return self.example == "shapes" if self.source.simulated else self.source.kind == "table"

    @stage
    def second_table(self) -> Any:
        contents = self.model.contents_of("second_matrix") if self.source.kind == "matrix" else None
        return None if contents is None else contents.table()

    @stage
    def second(self) -> Dissimilarities | None:
        return None if self.second_table is None else ex.Dissimilarities(self.second_table)

    @property
    def further_notes(self) -> list[str]:
        notes = () if self.second_table is None else self.second_table.attrs.get("notes", ())
        return [f"In the second matrix: {note}" for note in notes]

    @property
    def used_columns(self) -> list[str]:
        return [*self.x, *self.y]

    def omissions(self) -> list[Omission]:
        source = self.source
        if source.kind == "curves" and self.against == "label":
            total = source.real_curves.n
            return [Omission("no label", "curve", total - source.labelled_curves.n, total)]
        if source.kind != "matrix":
            return [*source.row_omissions, *source.column_omissions] if self.from_columns else []
        first, second = source.given_matrix, self.second
        if second is None:
            outcomes = first.outcomes.get(source.outcome, first.ids)
            gaps = Omission.of("gap", "object", first.ids[~present(outcomes)], len(first))
            return [gaps, source.unused_outcomes(source.outcome)]
        return [
            Omission.of("only in first", "object", first.ids[~np.isin(first.ids, second.ids)], len(first)),
            Omission.of("only in second", "object", second.ids[~np.isin(second.ids, first.ids)], len(second)),
            source.unused_outcomes(),
        ]

    @stage
    def sides(self) -> tuple[Any, Any]:
        source = self.source
        if self.from_columns:
            x, y = ({name: source.table[name] for name in names} for names in (self.x, self.y))
            return x, y
        if source.simulated:
            return source.pedigree.dissimilarities, {"trait": source.pedigree.trait}
        if source.kind == "matrix":
            matrix = source.given_matrix
            if (second := self.second) is not None:
                return matrix.shared_with(second), second.shared_with(matrix)
            if source.outcome == NONE:
                raise InputError("Load a second matrix of the same objects, to test against this one.")
            return matrix, {source.outcome: matrix.outcomes[source.outcome]}
        if self.against == "label":
            return source.labelled_curves, {source.label_name: source.labelled_curves.labels}
        curves = source.real_curves
        half = int(curves.m) // 2
        return curves.select(columns=slice(half)), curves.select(columns=slice(half, None))

    @property
    def rows(self) -> int:
        return self.source.rows if self.from_columns else len(self.sides[0])

    @stage
    def test(self, shuffled: bool) -> Job[DistanceCorrelation]:
        permutations = self.permutations if shuffled else 0
        options = {"permutations": permutations, "standardise": self.from_columns, "seed": self.source.seed}
        if self.source.kind == "matrix" and (name := self.source.subject_name) is not None:
            options["subjects"] = self.sides[0].outcomes[name]
        elif self.source.kind in ("table", "matrix"):
            options["subjects"] = self.source.row_subjects
        is_large = shuffled and self.rows * max(permutations, 999) > MOST_WORK_AT_ONCE
        return background(partial(ex.distance_correlation, *self.sides, **options), when=is_large)

    @property
    def fit(self) -> Any:
        """While the rows are being shuffled, the statistic alone; or None, if even that takes long."""
        test = self.test(True).value
        return self.test(False).value if test is None and self.rows <= MOST_ROWS_AT_ONCE else test

    @property
    def study(self) -> Design | None:
        return None if self.fit is None else self.fit.design

    @stage
    def comparisons(self) -> dict[str, DistanceCorrelation]:
        """A single column of numbers against each of the others that has rows in common with it."""
        source, found = self.source, {}
        names = source.variable_names()
        if len(self.x) == 1 and (own := self.x[0]) in names:
            x = source.table[own]
            for name in [name for name in names if name != own][:MOST_COMPARED]:
                with suppress(InputError):
                    found[name] = ex.distance_correlation(
                        x, source.table[name], subjects=source.row_subjects, permutations=0
                    )
        return found

    def formula(self) -> str:
        centring = r"A_{ij}=a_{ij}-\bar a_{i\cdot}-\bar a_{\cdot j}+\bar a"
        return r"\mathrm{dCor}^2=\langle A,B\rangle/(\|A\|\,\|B\|),\quad " + centring

    def answer(self) -> str:
        if (test := self.fit) is None:
            return f"The test {status(self.test(True))}."

        def p(value: float | None) -> str:
            return "" if value is None else f" ({p_value_text(value, len(test.null))})"

        verdict = "" if test.p_value is None else f": {test.verdict()}"
        return rich(
            "The distance correlation is <b>{}{}</b>{}. Pearson's r{} is <b>{}{}</b>.{}",
            f"{test.statistic:.2f}",
            p(test.p_value),
            verdict,
            "" if test.of_two_columns else " between the distances themselves",
            f"{round(test.pearson, 2) + 0.0:.2f}".replace("-", "−"),
            p(test.pearson_p_value),
            _rows_compared(test),
        )

    @property
    def named_fit(self) -> DistanceCorrelation | None:
        """With what the page knows of the two sides, and the test was not told."""
        source, test = self.source, self.fit
        if test is None or self.from_columns:
            return test
        if source.simulated:
            return replace(test, names=("degree of relationship", "trait"))
        if source.kind == "matrix":
            has_second = self.second is not None
            return replace(
                test,
                names=("the first matrix", "the second matrix")
                if has_second
                else ("the matrix", test.names[1]),
            )
        return (
            replace(test, names=("the first halves", "the second halves"))
            if self.against == "halves"
            else test
        )

    def board(self) -> Board:
        if (test := self.named_fit) is None:
            return Board([[pending_figure("null", "The permutation test")]])
        beside = None
        if self.from_columns and self.comparisons:
            others = len(self.source.variable_names()) - 1
            beside = dependence.every_column(self.x[0], self.comparisons, ",".join(self.y), others)
        return relabelled(
            dependence.board(test, beside, waiting=self.permutations > 0), self.source.column_labels
        )

    def findings(self) -> list[DistanceCorrelation | None]:
        return [self.named_fit]

    def tables(self) -> list[ResultTable]:
        if self.fit is None or not self.from_columns or not (others := self.comparisons):
            return list(super().tables())
        own = self.x[0]

        def each_column() -> Columns:
            return {
                "column": list(others),
                f"Pearson's r with {own}": [test.pearson for test in others.values()],
                f"distance correlation with {own}": [test.statistic for test in others.values()],
            }

        about = (
            f"Up to {MOST_COMPARED} other columns of numbers, each against {own}. No test was made of these."
        )
        return [*super().tables(), ResultTable("Each column", about, each_column)]

    def results(self) -> dict[str, Any]:
        names = "p_value", "pearson", "pearson_p_value", "n", "left_out", "trimmed", "null"
        return {"distance_correlation": self.fit.statistic} | {
            name: getattr(self.fit, name) for name in names
        }

    def on_gesture(self, click: CellPicked) -> dict[str, object]:
        return {"y": list(self.comparisons)[click.row : click.row + 1]}


def _rows_compared(test: DistanceCorrelation) -> str:
    return (
        " A subject's trials are averaged." * test.is_averaged
        + f" Left out for a gap: {count(test.left_out, 'row')}." * (test.left_out > 0)
        + f" Left out to give subjects equally many: {count(test.trimmed, 'row')}." * (test.trimmed > 0)
    )
