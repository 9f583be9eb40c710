"""Where the objects come from: a simulation, a table's rows, curves, or a matrix of dissimilarities."""

from typing import Any

import numpy as np

from explorer.data.samples import CURVE_SAMPLES
from explorer.reactive import NONE, Integer, Number, Toggle, ex, plain, stage
from explorer.sources.columns import ColumnChoice, SeveralColumns
from explorer.sources.data_sets import CURVES, MATRIX, TABLE
from explorer.sources.omissions import Omission
from explorer.sources.subjects import column_subject_options, subject_options, told_design
from explorer.sources.tables import TableSource
from explorer.stats.attributes import holds_dates, is_text
from explorer.stats.checks import InputError
from explorer.stats.classes import known_classes
from explorer.stats.curves import Curves
from explorer.stats.design import UNLABELLED
from explorer.stats.distances.dissimilarities import Dissimilarities
from explorer.stats.distances.embedding import MOST_EMBEDDED
from explorer.stats.distances.examples import Pedigree
from explorer.stats.distances.plain import are_plain_distances
from explorer.stats.identifiers import id_columns, subject_column
from explorer.stats.lasso.descriptions import gaps_sentence, listed
from explorer.stats.words import paragraph

DEFAULT_OUTCOMES = {"iris": "species", "lake_acidity": "ph", "electricity": "demand"}
MOST_DEFAULT_COLUMNS = 20
UNITS = {"curves": "curve", "matrix": "object", "table": "row"}


class ObjectSource(TableSource):
    samples = ("iris", "lake_acidity", "electricity")
    forms = (CURVES, TABLE, MATRIX)
    takes_whole_curves = True

    outcome = ColumnChoice(
        lambda source: source.default_outcome,
        lambda source: source.outcome_options,
        reset_by=("data",),
        label="Outcome",
        doc="Colours the objects, and is predicted from their coordinates.",
    )
    columns = SeveralColumns(
        lambda source: source.default_columns,
        lambda source: source.attribute_options,
        reset_by=("data",),
        label="Columns to compare",
        doc="The rows' dissimilarity is their squared distance in these columns, each standardised.",
    )
    objects = Integer(
        40, (10, MOST_EMBEDDED), log=True, label="Objects", doc="At most this many rows, taken at random."
    )
    square = Toggle(
        lambda source: source.holds_plain_distances,
        reset_by=("data",),
        label="Square the entries",
        doc="The dissimilarities act as squared distances. Turn this on if yours are plain distances.",
    )
    scatter = Number(
        0.3,
        (0, 3),
        step=0.01,
        share_of="the shape's standard deviation",
        label="Noise",
        doc="The noise's standard deviation, as a share of that of the shape it is added to.",
    )
    n = Integer(200, (10, 2000), log=True, label="Rows n", doc="How many rows to simulate.")

    def built_in(self) -> dict[str, str]:
        return super().built_in() | {name: CURVE_SAMPLES[name].title for name in ("growth", "tecator")}

    @property
    def kind(self) -> str:
        if self.data_set is not None:
            return self.data_set.form
        return "simulated" if self.simulated else CURVES if self.data in CURVE_SAMPLES else TABLE

    @stage
    def subject_options(self) -> dict[str, str]:
        if self.kind == "curves":
            return subject_options(self.loaded)
        if self.kind == "matrix":
            return column_subject_options(
                outcomes := plain(self.given_matrix).outcomes, subject_column(outcomes)
            )
        return super().subject_options

    @property
    def row_subjects(self) -> Any:
        """Of a table's rows or a matrix's objects, as `subjects` takes them."""
        if self.subject_name is None:
            return False
        return (
            self.given_matrix.outcomes[self.subject_name] if self.kind == "matrix" else self.subject_entries
        )

    def shapes(self) -> Any:
        """The simulated table."""
        return ex.simulate_shapes(n=self.n, noise=self.scatter, seed=self.seed)

    @stage
    def pedigree(self) -> Pedigree:
        return ex.simulate_pedigree(seed=self.seed)

    @stage
    def given_matrix(self) -> Dissimilarities:
        return ex.Dissimilarities(self.table)

    @stage
    def labelled_curves(self) -> Curves:
        """A curve without a label is in no class."""
        curves, classes = self.real_curves, plain(self.real_curves).classes
        return curves if (known := known_classes(classes)) == classes else curves.of_classes(*known)

    @property
    def curve_outcomes(self) -> Any:
        """The labels, with a gap for a curve that is in no class."""
        labels = self.real_curves.labels
        if labels is None or len(self.labelled_curves) == len(self.real_curves):
            return labels
        return np.where(labels == UNLABELLED, "", labels)

    @stage
    def holds_plain_distances(self) -> bool:
        return self.kind == "matrix" and are_plain_distances(plain(self.given_matrix).values)

    def outcome_names(self) -> list[str]:
        if self.kind == "curves":
            return [] if self.real_curves.labels is None else ["label"]
        if self.kind == "matrix":
            return [str(name) for name in self.given_matrix.outcomes]
        return ["trait"] if self.simulated else self.undated_columns

    @stage
    def outcome_options(self) -> dict[str, str]:
        return {name: name for name in [*self.outcome_names(), NONE]}

    @stage
    def undated_columns(self) -> list[str]:
        kinds = self.column_kinds
        return [name for name in kinds if kinds[name] in "biuf" or not holds_dates(self.table[name])]

    @stage
    def default_outcome(self) -> str:
        names = self.outcome_names()
        if self.kind != "table":
            ids = id_columns(plain(self.given_matrix).outcomes) if self.kind == "matrix" else ()
            return next((name for name in names if name not in ids), NONE)
        unfit = {*self.id_names, *self.column_names()}
        names = [name for name in names if name not in unfit]
        classes = [
            name for name in names if is_text(self.table[name]) and 2 <= self.table[name].nunique() <= 8
        ]
        return DEFAULT_OUTCOMES.get(self.data, classes[-1] if classes else NONE)

    @stage
    def attribute_options(self) -> dict[str, str]:
        if not (options := self.columns_but(self.outcome)):
            raise InputError(
                "Apart from the outcome, this table has no column of numbers to compare rows by."
            )
        return options

    @stage
    def default_columns(self) -> tuple[str, ...]:
        if not (names := list(self.columns_but(self.outcome, *self.unmeasured))):
            raise InputError(
                "Apart from the outcome and the ids, this table has no numbers to compare rows by."
            )
        return tuple(names[:MOST_DEFAULT_COLUMNS])

    @stage
    def dissimilarities(self) -> Dissimilarities:
        """The dissimilarities before any noise is added or any pair is lost."""
        if self.simulated:
            return self.pedigree.dissimilarities
        if self.kind == "matrix":
            matrix = self.given_matrix
            if self.subject_name is not None:
                matrix = ex.Dissimilarities(matrix.values, matrix.ids, matrix.outcomes, self.row_subjects)
            return matrix.squared() if self.square else matrix
        curves, carried = self.kind == "curves", None
        if self.outcome != NONE:
            carried = {self.outcome: self.curve_outcomes if curves else self.table[self.outcome]}
        data = self.real_curves if curves else self.table[self.columns]
        design = {} if curves else {"subjects": self.row_subjects, "keep_ids": True}
        return ex.squared_distances(data, most=self.objects, outcomes=carried, seed=self.seed, **design)

    @property
    def outcomes(self) -> Any:
        """One for each object, or None."""
        if self.simulated:
            return self.pedigree.trait
        return None if self.outcome == NONE else self.dissimilarities.outcomes[self.outcome]

    @property
    def outcome_name(self) -> str:
        if self.kind == "curves" and self.outcome != NONE:
            return self.label_name
        return "trait" if self.simulated else self.outcome

    @property
    def label_name(self) -> str:
        """What the curves' file calls their classes."""
        return plain(self.real_curves).naming.label_name

    def dissimilarities_sentence(self) -> str:
        if self.simulated:
            return "The dissimilarity was the degree of relationship in a simulated family, and 6 for unrelated people."
        if self.kind == "matrix":
            return f"The given dissimilarities were {'squared' if self.square else 'used as they were'}."
        if self.kind == "curves":
            filled = gaps_sentence(0, self.real_curves)
            return paragraph("The dissimilarity of two curves was their squared L² distance.", filled)
        return f"The dissimilarity of two rows was their squared distance in {listed(self.columns)}, standardised."

    def design_sentence(self) -> str:
        if self.simulated or (design := self.option("study")) is None:
            return ""
        return told_design(design, UNITS[self.kind], self.kind == "curves" and self.real_curves.sparse)

    def omissions(self) -> list[Omission]:
        return self.model.tab.omissions()

    def unused_outcomes(self, *used: str) -> Omission:
        """Of a matrix's further columns."""
        names = [name for name in self.outcome_names() if name not in (*used, self.subject_name)]
        return Omission.of("not chosen", "column", names, len(self.column_kinds))

    def reading_notes(self) -> list[str]:
        if self.simulated:
            return []
        own = list(self.loaded.notes) if self.kind == "curves" else super().reading_notes()
        return [*own, *self.model.tab.further_notes]

    def details(self) -> dict[str, Any]:
        return super().details() if self.kind == "table" else {"kind": self.kind}

    def summary(self) -> str:
        if self.kind == "curves":
            return f"{self.real_curves.n:,} curves, compared by their L² distance."
        if self.kind == "matrix":
            return f"{len(self.given_matrix):,} objects, {self.pair_count:,} pairs."
        return "" if self.simulated else super().summary()

    @stage
    def pair_count(self) -> int:
        return self.given_matrix.pair_count
