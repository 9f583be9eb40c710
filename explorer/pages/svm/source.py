"""The rows to classify: a simulation or a table."""

from typing import Any

from explorer.reactive import Choice, Integer, ex, plain, stage
from explorer.sources.columns import SeveralColumns, column_picker
from explorer.sources.omissions import Omission
from explorer.sources.spectra import spread_columns
from explorer.sources.tables import TableSource
from explorer.stats.checks import InputError
from explorer.stats.svm.classifier import MOST_TUNING_ROWS
from explorer.stats.svm.examples import CHANCES, SimulatedClasses
from explorer.stats.svm.sample import MOST_CLASSES, LabelledRows

TWO_CLASS_EXAMPLES = {
    "moons": "Two moons",
    "ring": "A ring",
    "clouds": "Two clouds",
    "wave": "A wave of probability",
}
THREE_CLASS_EXAMPLES = {"no-majority": "No class has a majority", "three-clouds": "Three clouds"}
DEFAULT_COLUMNS = {"iris": ("petal_length", "petal_width"), "wesdr": ("gly", "bmi")}
MOST_ROWS = 2000


class LabelledSource(TableSource):
    samples = ("iris", "wesdr")
    by_case = True

    example = Choice(
        lambda source: source.model.default_example,
        lambda source: source.model.tab.examples,
        reset_by=("view",),
        label="Example",
        doc="Each has known class probabilities, and so a known least error.",
    )
    n = Integer(
        lambda source: {"wave": 300, "no-majority": 500}.get(source.example, 120),
        (30, MOST_ROWS),
        log=True,
        label="Points n",
        doc="How many points to simulate.",
    )
    label = column_picker(
        lambda source: source.default_label, label="Class", doc="The column to predict.", numeric=False
    )
    columns = SeveralColumns(
        lambda source: source.default_columns,
        lambda source: source.attribute_options,
        reset_by=("data",),
        label="Columns",
        doc="The attributes. The first two are drawn; any others are held at their medians in the picture.",
    )

    @stage
    def default_label(self) -> str | int:
        if self.simulated:
            return "class"
        if self.curves_class is not None:
            return self.curves_class
        table, numbers = plain(self.table), self.column_options(True)
        names = self.variable_names(numeric=False)[::-1]
        # Text comes first, and the search stops at the first that will do.
        ordered = sorted(names, key=lambda name: name in numbers)
        return next((name for name in ordered if 2 <= table[name].nunique() <= MOST_CLASSES), -1)

    @property
    def class_column(self) -> str:
        return self.label

    @stage
    def attribute_options(self) -> dict[str, str]:
        if not (options := self.columns_but(self.label)):
            raise InputError("Apart from the class, this table has no column of numbers.")
        return options

    @stage
    def default_columns(self) -> tuple[str, ...]:
        if (usual := DEFAULT_COLUMNS.get(self.data)) and self.label not in usual:
            return usual
        if not (options := self.columns_but(self.label, *self.unmeasured)):
            raise InputError("Apart from the class and the ids, this table has no column of numbers.")
        points = [name for name in self.spectrum if name in options]
        return tuple(spread_columns(points, 2) if len(points) > 1 else list(options)[:2])

    @stage
    def truth(self) -> SimulatedClasses:
        return ex.simulate_labelled(self.example, n=self.n, seed=self.seed)

    def simulated_table(self) -> dict[str, Any]:
        x = self.truth.x
        names = ["x"] if self.example in CHANCES else ["x1", "x2"]
        return dict(zip(names, x.T, strict=True)) | {"class": self.truth.y}

    @stage
    def whole(self) -> LabelledRows:
        if self.simulated:
            x = self.truth.x
            return ex.labelled_rows(x[:, 0] if self.example in CHANCES else x, self.truth.y)
        x, y = self.table[self.columns], self.table[self.label]
        rows = ex.labelled_rows(x, y, subjects=self.subject_entries, keep_ids=True)
        return rows.at_most(MOST_ROWS, seed=self.seed) if self.rows > MOST_ROWS else rows

    @property
    def class_options(self) -> dict[str, str]:
        return {str(label): str(label) for label in self.whole.classes}

    @stage
    def column_titles(self) -> dict[str, str]:
        return {} if self.simulated else self.point_titles(self.columns)

    @property
    def column_labels(self) -> dict[str, str]:
        return {"x1": "x₁", "x2": "x₂"} if self.simulated else self.column_titles | super().column_labels

    def summary(self) -> str:
        return "" if self.simulated else super().summary()

    def omissions(self) -> list[Omission]:
        untuned = len(self.whole.x) - self.rows_tuned_on
        return [
            *self.row_omissions,
            self.random_omission(len(self.whole.x)),
            Omission("not tuned on", "row", untuned, len(self.whole.x)),
            *self.column_omissions,
        ]

    @stage
    def rows_tuned_on(self) -> int:
        return len(self.model.first_rows.at_most(MOST_TUNING_ROWS, seed=self.seed).x)
