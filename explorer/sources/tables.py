"""A table as a page's data."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from explorer.data.samples import CURVE_SAMPLES
from explorer.reactive import NONE, ex, plain, stage
from explorer.sources.axis_names import parse_labels
from explorer.sources.data_sets import CURVES, TABLE
from explorer.sources.omissions import Omission, omitted_rows
from explorer.sources.source import SAMPLES, SIMULATED, DataSource, subjects_choice
from explorer.sources.spectra import point_columns, point_titles, spectrum_columns, spread_columns
from explorer.sources.subjects import column_subject_options, told_design
from explorer.stats.attributes import present
from explorer.stats.checks import Array, InputError
from explorer.stats.column_names import counts_trials, role
from explorer.stats.curves import Curves
from explorer.stats.design import UNLABELLED, Design
from explorer.stats.identifiers import id_columns, named_column, subject_column

NUMERIC_KINDS = "biufM"

# What the samples' columns are, for axes.
COLUMN_LABELS = {
    "mcycle": {"times": "time (ms)", "accel": "acceleration (g)"},
    "wesdr": {
        "dur": "duration of diabetes (years)",
        "gly": "glycosylated haemoglobin (%)",
        "bmi": "body mass index",
        "ret": "retinopathy progressed",
    },
    "lake_acidity": {"ph": "pH", "cal": "calcium", "x": "x (east)", "y": "y (north)"},
    "winter_temperature": {"temp": "°C", "lat": "latitude (°)", "lon": "longitude (°)"},
    "colorado_winter": {
        "temp": "°C",
        "lat": "latitude (°)",
        "lon": "longitude (°)",
        "elevation": "elevation (m)",
    },
    "electricity": {"demand": "demand (GW)", "temperature": "highest temperature (°C)"},
}


class TableSource(DataSource):
    """`samples` names the built-in tables that suit the page.

    `simulation` gives a DataFrame, or a mapping from column names to arrays. A page that heeds the subjects also
    gives `study`, a function of its model that tells the Design of the rows which it fitted, if it knows yet.
    `used` is a function of the model that names the columns in use; a row with a gap in one counts as left out.
    `dropped` gives a mask of rows for each other reason in `omissions.REASONS` for which the page leaves some out.
    With `by_case`, curves always come as a row each, however their file is laid out.
    """

    samples: tuple[str, ...] = ()
    takes_whole_curves = False  # whether curves are used as such, and not through their table
    study: Any = None
    used: Any = None
    dropped: Any = None
    forms: tuple[str, ...] = (TABLE, CURVES)

    subjects = subjects_choice("row")

    def built_in(self) -> dict[str, str]:
        return {SIMULATED: "Simulated"} | {name: SAMPLES[name].title for name in self.samples}

    @stage
    def table(self) -> Any:
        if self.simulated:
            return self.option("simulation")
        if self.data_set is None:
            return ex.load_table(self.data)
        return self.contents.table(by_case=self.by_case, channel=self.picked_channel)

    @stage
    def channel_names(self) -> tuple[str, ...]:  # type: ignore[override]
        """A file's own table has every channel among its columns or rows, and needs no choice."""
        if self.data_set is None:
            return super().channel_names if self.data in CURVE_SAMPLES else ()
        if self.data_set.form != CURVES:
            return ()
        with suppress(InputError):
            if self.takes_whole_curves or not self.contents.is_own_table(self.by_case):
                return super().channel_names
        return ()

    @stage
    def column_kinds(self) -> dict[str, str]:
        table = plain(self.table)
        if hasattr(table, "dtypes"):  # without building each of thousands of columns
            return {str(name): kind.kind for name, kind in table.dtypes.items()}
        return {str(name): column.dtype.kind for name, column in table.items()}

    @stage
    def column_options(self, numeric: bool) -> dict[str, str]:
        return {
            name: name for name, kind in self.column_kinds.items() if not numeric or kind in NUMERIC_KINDS
        }

    def column_names(self, numeric: bool = True) -> list[str]:
        return list(self.column_options(numeric))

    def columns_but(self, *taken: str | None, numeric: bool = True) -> dict[str, str]:
        """As options for a picker."""
        options = dict(self.column_options(numeric))
        for name in filter(None, taken):
            options.pop(name, None)
        return options

    @stage
    def id_names(self) -> tuple[str, ...]:
        return () if self.simulated else id_columns(plain(self.table))

    def variable_names(self, numeric: bool = True) -> list[str]:
        """The columns that may be a predictor or a response by default: all but the ids."""
        return list(self.columns_but(*self.id_names, numeric=numeric))

    @stage
    def row_curves(self) -> Curves | None:
        """The curves of which the table has one in each row, if it is such a table."""
        if self.data_set is not None and self.data_set.form == CURVES:
            with suppress(InputError):  # a file may do as a table and not as curves
                curves = plain(self.loaded).channel(self.picked_channel or plain(self.loaded).channels[0])
                return curves if curves.n == self.rows else None
        return None

    @stage
    def spectrum(self) -> list[str]:
        """The columns that together hold a curve for each row."""
        names, curves = self.column_names(), self.row_curves
        return spectrum_columns(names) if curves is None else point_columns(names, curves)

    def point_titles(self, columns: Sequence[str]) -> dict[str, str]:
        """Words for those of the `columns` that hold the curves' values, such as "glucose (mg/dL) at 45 min" for "45"."""
        if (curves := self.row_curves) is None:
            return {}
        spectrum = set(self.spectrum)
        return point_titles([name for name in columns if name in spectrum], curves)

    @stage
    def descriptions(self) -> list[str]:
        """Beside a spectrum, the measurements that describe each curve: no id, class, constant or count of trials."""
        names = self.columns_but(*self.id_names, *self.spectrum, self.curves_class) if self.spectrum else {}
        return [name for name in names if not counts_trials(name) and plain(self.table)[name].nunique() > 2]

    def first_variables(self, count: int) -> Sequence[str | int]:
        """Defaults for so many pickers, the response last. Points of a spectrum only make up for missing descriptions."""
        if not self.spectrum:
            return range(count)
        described = self.descriptions[:count]
        return [*spread_columns(self.spectrum, count - len(described)), *described]

    def likely_response(self, names: Sequence[str]) -> str | None:
        """The last of these, unless it only tells the time or the trial."""
        measured = [name for name in names if role(name) != "times" and not counts_trials(name)]
        return (measured or names)[-1] if names else None

    def _column_with(self, entries: Array | None) -> str | None:
        """The descriptive column that groups the rows as these entries do."""
        if entries is None:
            return None
        wanted, table = Design.of(self.rows, entries).subject, plain(self.table)
        names = self.columns_but(*self.spectrum, numeric=False)
        # An id names the subjects better than a measurement that is taken once for each.
        names = {name: name for name in self.id_names if name in names} | names
        return next(
            (name for name in names if np.array_equal(Design.of(self.rows, table[name]).subject, wanted)),
            None,
        )

    @stage
    def curves_class(self) -> str | None:
        """The column with the labels of `row_curves`."""
        if self.row_curves is None or (labels := self.row_curves.labels) is None:
            return None
        return self._column_with(labels) or self._column_with(
            np.where(labels == UNLABELLED, "", labels.astype(str))
        )

    @stage
    def subject_options(self) -> dict[str, str]:
        if self.simulated:
            return {NONE: "None: independent rows"}
        table, label, curves = plain(self.table), self.class_column, self.row_curves
        own = None if curves is None or curves.design.independent else self._column_with(curves.subjects)
        ids = tuple(name for name in self.id_names if name != label)
        options = column_subject_options(table, subject_column(table, ids) if own in (None, label) else own)
        return {name: words for name, words in options.items() if name == NONE or name != label}

    @property
    def class_column(self) -> str | None:
        """Where the task is to tell the subjects apart, they are classes and no longer the design."""
        return None

    @property
    def subject_name(self) -> str | None:
        """The column of subjects, if any."""
        if self.simulated or len(self.subject_options) < 2 or self.subjects == NONE:
            return None
        return self.subjects

    @property
    def subject_entries(self) -> Any:
        """What to pass as `subjects`."""
        return None if self.subject_name is None else self.table[self.subject_name]

    @property
    def unmeasured(self) -> tuple[str, ...]:
        """The ids, and the subjects' column if it is another."""
        return tuple(dict.fromkeys([*self.id_names, *filter(None, [self.subject_name])]))

    def design_sentence(self) -> str:
        design = None if self.simulated else self.option("study")
        return "" if design is None else told_design(plain(design), "row")

    def reading_notes(self) -> list[str]:
        return list(getattr(plain(self.table), "attrs", {}).get("notes", ()))

    @property
    def column_labels(self) -> dict[str, str]:
        if self.data_set is not None:
            is_renamed = self.data_set.form == CURVES  # then the columns themselves have the names
            return {} if is_renamed else parse_labels(self.data_set.option("column_labels"))
        return COLUMN_LABELS.get(self.data, {})

    @property
    def rows(self) -> int:
        return len(self.table[next(iter(self.table))])

    def details(self) -> dict[str, Any]:
        return {"n": self.rows, "columns": self.column_names(numeric=False)}

    def summary(self) -> str:
        return f"{self.rows:,} rows."

    def omissions(self) -> list[Omission]:
        return [*self.row_omissions, *self.column_omissions]

    def used_columns(self) -> Sequence[str]:
        """A page that does not say is taken to use them all."""
        return self.column_names(numeric=False) if self.used is None else self.option("used")

    @stage
    def row_omissions(self) -> list[Omission]:
        masks = {} if self.used is None else {"gap": self.has_gap(self.used_columns())}
        ids = {name: named_column(plain(self.table), name) for name in self.id_names}
        return omitted_rows(masks | (self.option("dropped") or {}), ids)

    def has_gap(self, names: Sequence[str]) -> Array:
        """For each row."""
        table, numbers = plain(self.table), self.column_options(True)
        gaps = table[[name for name in names if name in numbers]].isna().to_numpy().any(axis=1)
        return np.any(
            [gaps, *(~present(np.asarray(table[name])) for name in names if name not in numbers)], axis=0
        )

    @stage
    def column_omissions(self) -> list[Omission]:
        return self.omitted_columns(self.used_columns())

    def omitted_columns(self, used: Sequence[str]) -> list[Omission]:
        unused = self.columns_but(*used, self.subject_name, numeric=False)
        numbers, ids = self.column_options(True), set(self.id_names)
        by_reason: dict[str, list[str]] = {"not chosen": [], "id": [], "not numbers": []}
        for name in unused:
            # A sample's columns are what they should be, and only a user's own need the reason.
            is_plain = self.data_set is None or (name in numbers and name not in ids)
            by_reason["not chosen" if is_plain else "id" if name in ids else "not numbers"].append(name)
        total = len(self.column_kinds)
        return [Omission.of(reason, "column", names, total) for reason, names in by_reason.items()]

    def random_omission(self, taken: int) -> Omission:
        """For a page that takes only so many of the rows that it could."""
        usable = self.rows - sum(omission.count for omission in self.row_omissions)
        return Omission("random", "row", usable - taken, self.rows)
