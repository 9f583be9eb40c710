"""A data set's curves or table. They are made by public calls, so that a script can repeat them."""

import warnings
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from explorer.data.described import titles_under
from explorer.data.files import DataFile
from explorer.data.options import READING_OPTIONS, TABLE_OPTIONS, Choices, Unclear
from explorer.data.outline import Outline
from explorer.data.reader import file_outline, file_reading, frame_reading
from explorer.data.reading import Reading
from explorer.data.room import allowance
from explorer.data.samples import CURVE_SAMPLES
from explorer.reactive import ex, plain
from explorer.reactive.tracing import given
from explorer.sources.axis_names import CURVE_NAMES, value_names
from explorer.sources.data_sets import CURVES, DataSet
from explorer.sources.kept_clusters import with_kept_clusters
from explorer.sources.preparation import SIMULATION_OPTIONS, STEPS, prepared, simulated_paths
from explorer.sources.renaming import column_names
from explorer.sources.subjects import AS_GIVEN, subject_options, with_chosen_subjects
from explorer.sources.workspace import Workspace
from explorer.stats.checks import InputError
from explorer.stats.curves import Curves

# What a join leaves out is shown on the page, and has no place in the server's log.
warnings.filterwarnings(
    "ignore", category=UserWarning, module=r"explorer\.(sources\.contents|reactive\.tracing)"
)


@dataclass(frozen=True, eq=False)
class Contents:
    """`origin` is a DataFile, Curves or a DataFrame, or None for a sample or the simulation."""

    data_set: DataSet
    origin: Any
    joined: "Contents | None"
    most_bytes: int | None

    @classmethod
    def fetch(cls, data_set: DataSet, workspace: Workspace) -> "Contents":
        """Raises Absent if a file is not there."""
        origin = workspace.origin(data_set) if data_set.digest else None
        joined = None if data_set.joined is None else cls.fetch(data_set.joined, workspace)
        return cls(data_set, origin, joined, workspace.share())

    @property
    def is_file(self) -> bool:
        return isinstance(self.origin, DataFile)

    @property
    def _is_simulated(self) -> bool:
        return self.origin is None and self.data_set.name not in CURVE_SAMPLES

    def outline(self) -> Outline:
        with allowance(self.most_bytes):
            choices = Choices.of(**self.data_set.among(READING_OPTIONS))
            return file_outline(self.origin, choices, of_curves=self.data_set.form == CURVES)

    def reading(self) -> Reading:
        """How the file or the DataFrame is understood as curves."""
        if not self.is_file:
            return frame_reading(self.origin)
        with allowance(self.most_bytes):
            return file_reading(self.origin, Choices.of(**self.data_set.among(READING_OPTIONS)))

    def unprepared(self) -> Curves:
        curves = self._with_table()
        names = self._names_among(plain(curves).info)
        return ex.rename_columns(curves, names) if names else curves

    def _names_among(self, columns: Collection[str]) -> dict[str, str]:
        """A column may have gone since it was named, with a joined table or another way of reading."""
        return {old: new for old, new in column_names(self.data_set).items() if old in columns}

    def _with_table(self) -> Curves:
        curves = self._as_read()
        if self.joined is None:
            return curves
        table = self.joined.table()
        options = {name: self.data_set.option(f"join_{name}") for name in ("ids", "labels")}
        try:
            return ex.join(curves, table, **{name: text for name, text in options.items() if text})
        except Unclear as question:
            raise Unclear(question.cause, f"join_{question.option}", question.answers) from None

    def _as_read(self) -> Curves:
        data_set, names = self.data_set, self.data_set.among(CURVE_NAMES)
        if self.is_file:
            names = _by_channel(names, self.reading().curves) if names else names
            with allowance(self.most_bytes):
                return ex.read_curves(self.origin, **data_set.among(READING_OPTIONS), **names)
        if self._is_simulated:
            curves = simulated_paths(data_set.among([*SIMULATION_OPTIONS, "m"]))
        elif self.origin is None:
            curves = ex.load_curves(data_set.name)
        else:
            data = given(self.origin, self.origin)
            curves = data if isinstance(self.origin, Curves) else ex.Curves(data)
        return curves.with_names(**_by_channel(names, plain(curves))) if names else curves

    def curves(self) -> Curves:
        return with_kept_clusters(self.unclustered(), self.data_set.option("clusters"))

    def unclustered(self) -> Curves:
        curves, subjects = self.unprepared(), self.data_set.option("subjects")
        # The first option is the design that the curves have. A table's page may have chosen a column that they lack.
        if subjects != AS_GIVEN and subjects in list(subject_options(curves))[1:]:
            curves = with_chosen_subjects(curves, subjects)
        steps = [name for name in STEPS if name != "m" or not self._is_simulated]
        return prepared(curves, self.data_set.among(steps))

    def table(self, *, by_case: bool = False, channel: str | None = None) -> Any:
        """Curves give a row each, unless the file's own table will do. With `by_case`, that must have them in rows."""
        if not self.is_own_table(by_case):
            # In a table, a method could not tell clusters from labels that were given.
            curves = self.unclustered()
            return ex.table_of(curves if channel is None else curves.channel(channel))
        table = self._own_table()
        if names := self._names_among(plain(table).columns):
            titles_under(names, plain(table).columns)  # refuses a name that is taken
            return table.rename(columns=names)
        return table

    def _own_table(self) -> Any:
        if not self.is_file:
            return given(self.origin.rename(columns=str), self.origin)
        with allowance(self.most_bytes):
            return ex.read_table(self.origin, **self.data_set.among(TABLE_OPTIONS))

    def is_own_table(self, by_case: bool) -> bool:
        if self.origin is None or isinstance(self.origin, Curves):
            return False
        if self.data_set.form != CURVES:
            return True
        if self.data_set.is_prepared or self.joined is not None or self.data_set.among(["values", "grid"]):
            return False
        try:
            reading = self.reading()
        except InputError:
            return True
        is_single = not (self.is_file and self.origin.parts)
        if reading.curves.further_channels:
            return is_single and not reading.sheets and reading.understood["layout"] == "long" and not by_case
        return is_single and (reading.understood["layout"] == "rows" or not by_case)


def _by_channel(names: dict[str, str], curves: Curves) -> dict[str, Any]:
    if not curves.further_channels or "value_name" not in names:
        return names
    return names | {"value_name": value_names(names["value_name"], curves.channels)}
