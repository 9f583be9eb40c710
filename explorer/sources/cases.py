"""Curves or a table alike, as points in many dimensions."""

from collections.abc import Sequence
from typing import Any

from explorer.data.samples import CURVE_SAMPLES
from explorer.reactive import NONE, Choice, Toggle, ex, plain, stage
from explorer.sources.columns import MOST_TICKED, ColumnChoice, SeveralColumns
from explorer.sources.data_sets import CURVES, TABLE
from explorer.sources.omissions import Omission, omitted_classes
from explorer.sources.source import SIMULATED
from explorer.sources.subjects import subject_options, told_design
from explorer.sources.tables import TableSource
from explorer.stats.checks import InputError
from explorer.stats.hdlss.cases import Cases
from explorer.stats.hdlss.to_cases import number_columns
from explorer.stats.words import count

LABEL_NAMES = ("label", "class", "group", "y")
MOST_CLASSES = 20
STAND_IN = " They stand in for the corpus callosum outlines on which J. S. Marron showed these methods."


class CaseSource(TableSource):
    """`fitted` is a function of the page's model that gives the cases on show, simulated or real."""

    fitted: Any = None
    samples = ("iris", "wesdr")
    forms = (CURVES, TABLE)
    by_case = True

    form = Choice(
        lambda source: CURVES if source.data_set and source.data_set.form == CURVES else TABLE,
        {CURVES: "Curves", TABLE: "A table of measurements"},
        reset_by=("data",),
        label="Read as",
        doc="Whether a row of your data is one curve, or separate measurements.",
    )
    label = ColumnChoice(
        None,
        lambda source: source.label_options,
        reset_by=("data", "form"),
        label="Class column",
        doc="The column that holds each row's class.",
    )
    columns = SeveralColumns(
        lambda source: source.default_columns,
        lambda source: source.measurements,
        reset_by=("data", "form", "label", "subjects"),
        label="Measurements",
        doc="The columns that serve as dimensions.",
    )
    standardise = Toggle(
        True,
        label="Standardise the columns",
        doc="Gives each column variance 1, so that their units do not matter.",
    )
    outline = Toggle(
        lambda source: source.data == "cortical_outline",
        reset_by=("data",),
        label="Draw as outlines",
        doc="Takes each curve as a radius, and the grid as one full turn.",
    )

    def built_in(self) -> dict[str, str]:
        curves = {name: sample.title for name, sample in CURVE_SAMPLES.items()}
        return {SIMULATED: "", "cortical_outline": ""} | curves | super().built_in()

    @stage
    def table(self) -> Any:
        if self.simulated:
            raise InputError("Columns and classes can be chosen only for real data, not for the simulation.")
        return super().table

    @property
    def has_curves(self) -> bool:
        return self.data in CURVE_SAMPLES if self.data_set is None else self.form == CURVES

    @property
    def channel_names(self) -> tuple[str, ...]:  # type: ignore[override]
        return plain(self.loaded).channel_names if self.has_curves else super().channel_names

    @property
    def form_controls(self) -> tuple[str, ...]:
        """For a tab to keep in view: whether a user's rows are curves is a guess, on which every number rests."""
        return () if self.data_set is None else ("form",)

    @property
    def as_outlines(self) -> bool:
        return self.has_curves and self.outline

    @stage
    def label_options(self) -> dict[str, str]:
        """The likeliest first: the curves' own, by name, then text before numbers, then the fewest classes."""
        if self.has_curves:
            raise InputError(
                "These data are read as curves, which have no columns to choose: read them as a table."
            )
        table = self.table
        own = self.curves_class
        ranks = {
            str(name): (name != own, str(name).lower() not in LABEL_NAMES, kind.kind in "iuf", distinct)
            for (name, kind), distinct in zip(table.dtypes.items(), table.nunique(), strict=True)
            if 2 <= distinct <= min(MOST_CLASSES, len(table) / 2)
        }
        names = sorted(ranks, key=ranks.__getitem__)
        ids = {name: name for name in self.id_names if name in ranks}
        return {name: name for name in names if name not in ids} | {NONE: "None"} | ids

    @property
    def class_column(self) -> str:
        return self.label

    @stage
    def measurements(self) -> dict[str, str]:
        return {name: name for name in number_columns(self.table, [self.label])}

    @stage
    def default_columns(self) -> tuple[str, ...]:
        unmeasured = set(self.unmeasured)
        return tuple(name for name in self.measurements if name not in unmeasured)

    @stage
    def subject_options(self) -> dict[str, str]:
        return subject_options(self.loaded) if self.has_curves else super().subject_options

    @stage
    def whole(self) -> Cases:
        """The real data, whole."""
        if self.has_curves:
            return ex.as_cases(self.real_curves)
        # A script should not spell out thousands of names that are the default anyway.
        listed = len(self.table.columns) <= MOST_TICKED or self.model.is_chosen("columns")
        return ex.table_cases(
            self.table,
            label=None if self.label == NONE else self.label,
            columns=self.columns if listed else None,
            standardise=self.standardise,
            subjects=self.subject_name or (False if self.id_names else None),
        )

    @property
    def cases(self) -> Cases:
        return self.option("fitted")

    def design_sentence(self) -> str:
        if self.simulated:
            return ""
        return told_design(self.cases.design, self.cases.unit, self.has_curves and self.loaded.sparse)

    def used_columns(self) -> Sequence[str]:
        return [*self.cases.coordinates.tolist(), self.label]

    def omissions(self) -> list[Omission]:
        whole, cases = self.whole, self.cases
        classes = omitted_classes(whole.labels, cases.classes, "class", cases.unit)
        if self.has_curves:
            return [*classes, Omission("thinned", "point", whole.d - cases.d, whole.d)]
        return [*classes, *self.column_omissions]

    def reading_notes(self) -> list[str]:
        if self.simulated:
            return []
        return list(self.loaded.notes) if self.has_curves else super().reading_notes()

    def details(self) -> dict[str, Any]:
        return {"n": self.cases.n, "d": self.cases.d, "classes": self.cases.classes}

    def summary(self) -> str:
        cases = self.cases
        text = f"{cases.n:,} cases in {count(cases.d, 'standardised ' * cases.standardise + 'dimension')}."
        if filled := int(cases.mostly_filled.sum()):
            text += f" Mostly filled in, and drawn hollow: {filled:,}."
        if self.data_set is not None and self.has_curves:
            text += " They are read as curves, and so not standardised."
        return text

    def caption(self) -> str:
        return super().caption() + STAND_IN * (self.data == "cortical_outline")
