"""The container that every method takes: curves with their grid."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from html import escape
from importlib import import_module
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from explorer.stats.axis_words import value_texts
from explorer.stats.channel_input import split_channels, value_names_for
from explorer.stats.checks import Array, InputError, ReadOnlyArrays, finite_vector, float_array, whole_number
from explorer.stats.completion import VisitModel, fit_visit_model
from explorer.stats.design import UNLABELLED, ClusterLabels, Design, is_gap, means_by
from explorer.stats.gaps import FEWEST_CURVES, fill_gaps, in_long_gaps
from explorer.stats.grids import interpolate, nearest_indices, spread_indices, trapezoid_weights
from explorer.stats.memo import cached_property
from explorer.stats.naming import UNNAMED_VALUES, CurveNaming, axis_name, renamed_t
from explorer.stats.result_tables import ResultTable, cell_text, column_texts, side_by_side
from explorer.stats.results import table_html, untypeset
from explorer.stats.words import some_listed

LARGEST = 1e50  # so that sixth powers are still numbers
SPARSE_SHARE = 0.1  # of all the values
SHORTEST_FRAGMENT = 12  # points, on average
SHOWN_ROWS, SHOWN_COLUMNS = 6, 12  # in a notebook
SHARED_BY_CHANNELS = ("labels", "ids", "info", "subjects", "t_name", "notes")


@dataclass(frozen=True)
class Step:
    """One step of a preparation, which can be repeated on new curves. `grid` is the one that it met.

    A `pointwise` step makes each value from that value alone, and so leaves a visit a visit.
    """

    pointwise: ClassVar[bool] = False
    changes_values: ClassVar[bool] = True

    grid: Array = field(compare=False, repr=False)

    @property
    def done(self) -> str:
        """What the curves are afterwards, such as "smoothed"."""
        raise NotImplementedError

    def apply(self, curves: Curves) -> Curves:
        """The result has this step at the end of its `preparation`."""
        raise NotImplementedError

    def adopt(self, curves: Curves, own: Step) -> Curves:
        """Curves that had a step of this kind, their `own`, as they would be after this one."""
        return curves

    @property
    def joins_channels(self) -> bool:
        """Whether it needs the other channels too."""
        return False

    def own_channel(self, new: Curves) -> Curves:
        """For a step that `joins_channels`: its channel of new curves that have them all, taken no further than itself."""
        raise NotImplementedError


@dataclass(frozen=True)
class PickedChannel:
    """Which of several channels some curves hold, so that new curves are taken from the same one."""

    name: str
    others: tuple[str, ...] = ()

    def of(self, new: Curves) -> Curves:
        """This channel of new curves."""
        require_curves(new)
        if not new.further_channels:
            if new.as_picked.name not in self.others:
                return new
        elif same := [own for own in new.each_channel if self.name in (own.as_picked.name, own.value_name)]:
            return same[0]
        held = some_listed([own.as_picked.name for own in new.each_channel])
        raise InputError(
            f"The training curves hold {self.name}, and the new curves hold {held}: "
            "give the new curves with only the channel that matches."
        )


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Curves(ReadOnlyArrays):
    """Curves on a common grid.

    Parameters
    ----------
    values : array_like, mapping or pandas.DataFrame
        Curves × points, where NaN marks a gap. A DataFrame without a `grid` is understood as its CSV file would be.
        Several channels are a mapping from their names to such arrays, or an array of curves × points × channels.
        Its last two axes may be the other way round if the grid, or failing that their lengths, show it.
    grid : array_like, optional
        The points t, which are put in increasing order; by default even steps on [0, 1].
    labels, ids : array_like, optional
        Each curve's class and its name. The ids count from 1 by default.
    info : mapping, optional
        Descriptive columns by their names, with an entry for each curve.
    subjects : array_like or str, optional
        Whose each curve is, by entries or by a name in `info`; by default the ids.
    t_name, value_name : str
        The names of the two axes, with any unit in brackets, as in "height (cm)". Tables and figures use them.
    filled : array_like, optional
        True for each value that was filled in, and not measured.
    notes : sequence of str
        What a reader left out.
    preparation : sequence
        The steps of `prepare` so far.
    channel_names : sequence of str
        The names of the channels of a three-dimensional array; by default "channel 1", "channel 2" and so on.
    further_channels, picked : optional
        `of_channels` and `channel` set these.

    Attributes
    ----------
    values : ndarray
        Curves × points, with every gap filled in.
    grid, labels, ids, subjects : ndarray
        As they were given. `labels` is None if there are none.
    info : dict
        The descriptive columns.
    filled, observed : ndarray
        Which values were filled in, and which were measured.
    n, m : int
        The numbers of curves and of points.
    classes : tuple
        The distinct labels, sorted.
    sparse : bool
        Whether over a tenth of the values lie in long gaps. Methods then work from the observed ones.
    channels : tuple of str
        The names of the quantities that were measured, such as the hip's and the knee's angle. `values` holds the first.

    Methods
    -------
    channel
    of_channels
    at
    select
    thinned
    of_classes
    with_labels
    with_names
    with_subjects
    to_frame
    plot

    Examples
    --------
    >>> curves = ex.Curves([[1, 2, 4], [2, 3, 3]], grid=[0, 5, 10], labels=["a", "b"], t_name="time (s)")
    >>> curves.at([2.5])
    array([[1.5],
           [2.5]])
    >>> ex.Curves({"hip": [[37, 36, 33], [47, 46, 42]], "knee": [[10, 15, 18], [16, 25, 28]]})
    <Curves: 2 × 3 on [0, 1], 2 channels (hip and knee)>
    """

    from_frame: ClassVar[Callable[[Any], Curves]]  # the reader supplies these two
    as_frame: ClassVar[Callable[[Curves], Any]]

    values: Array
    grid: Array
    labels: Array | None
    ids: Array
    t_name: str
    value_name: str
    filled: Array
    notes: tuple[str, ...]
    info: Mapping[str, Array]
    subjects: Array
    preparation: tuple[Step, ...]
    channel_names: tuple[str, ...]  # empty for a single channel
    further_channels: tuple[Curves, ...]  # only their values, names and preparation count
    picked: PickedChannel | None

    def __init__(
        self,
        values: ArrayLike | Mapping[str, Any],
        grid: ArrayLike | None = None,
        labels: ArrayLike | None = None,
        ids: ArrayLike | None = None,
        *,
        info: Mapping[str, ArrayLike] | None = None,
        subjects: ArrayLike | str | None = None,
        t_name: str = "t",
        value_name: str = "x(t)",
        filled: ArrayLike | None = None,
        notes: Sequence[str] = (),
        preparation: Sequence[Step] = (),
        channel_names: Sequence[str] = (),
        further_channels: Sequence[Curves] = (),
        picked: PickedChannel | None = None,
    ) -> None:
        read = None
        if hasattr(values, "columns") and grid is None:
            read = Curves.from_frame(values)
        elif isinstance(values, Mapping):
            read = _of_named_values(values, grid, ids, filled)
        elif (table := np.atleast_2d(float_array("values", values))).ndim == 3:
            layers = split_channels(table, None if grid is None else np.size(grid), list(channel_names))
            read = _of_named_values(layers, grid, ids, filled)
        if read is not None:
            read = read if value_name == UNNAMED_VALUES else read.with_names(value_name=value_name)
            table, grid, filled, notes = read.values, read.grid, read.filled, (*notes, *read.notes)
            channel_names, further_channels = read.channel_names, read.further_channels
            info = {**read.info, **({} if info is None else dict(info))}
            subjects = read.subjects if subjects is None and ids is None else subjects
            labels, ids = read.labels if labels is None else labels, read.ids if ids is None else ids
            t_name = read.t_name if t_name == "t" else t_name
            value_name = read.value_name
        if table.ndim != 2 or table.shape[0] < 1 or table.shape[1] < 2:
            raise InputError(
                f"values must be curves × points, with at least 1 curve and 2 points, not {table.shape}."
            )
        n, m = table.shape
        points = np.linspace(0, 1, m) if grid is None else finite_vector("grid", grid, m)
        names = np.arange(1, n + 1) if ids is None else _one_per_curve("ids", ids, n)
        made_up = np.zeros((n, m), bool) if filled is None else np.array(filled, bool).reshape(n, m)
        if (np.diff(points) <= 0).any():
            order = np.argsort(points)
            points, table, made_up = points[order], table.take(order, axis=1), made_up[:, order]
            if (repeats := points[1:][np.diff(points) == 0]).size:
                raise InputError(f"The grid holds the point {repeats[0]:g} more than once.")
        if not -LARGEST < points[0] < points[-1] < LARGEST or np.diff(points).min() < 1 / LARGEST:
            raise InputError(f"The grid runs from {points[0]:g} to {points[-1]:g}: change its units.")
        if not -LARGEST < table.min() <= table.max() < LARGEST:  # also if there is a NaN
            if (wild := np.argwhere(np.abs(table) >= LARGEST)).size:
                row, column = wild[0]
                size = "infinite" if np.isinf(table[row, column]) else f"beyond ±{LARGEST:g}"
                raise InputError(f"Curve {names[row]} is {size} at {points[column]:g}.")
            made_up |= np.isnan(table)
            table, model = fill_gaps(table, points, names)
            if filled is None and model is not None:
                vars(self)["visit_model"] = model
        columns = _described(info, n)
        vars(self).update(
            values=table,
            grid=points,
            labels=None if labels is None else _one_per_curve("labels", labels, n),
            ids=names,
            t_name=t_name,
            value_name=value_name,
            filled=made_up,
            notes=tuple(notes),
            info=columns,
            subjects=names if subjects is None else _subjects(subjects, columns, n),
            preparation=tuple(preparation),
            channel_names=tuple(channel_names),
            further_channels=tuple(further_channels),
            picked=picked,
        )
        self.__post_init__()

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        classes = f", {len(self.classes)} classes" if self.labels is not None else ""
        filled = f", {self.n_filled:,} values filled in" if self.n_filled else ""
        channels = f", {self.channels_text}" if self.further_channels else ""
        subjects = "" if self.design.independent else f", {self.design.n_subjects:,} subjects"
        span = f"[{self.grid[0]:g}, {self.grid[-1]:g}]"
        return f"<Curves: {self.n} × {self.m} on {span}{channels}{subjects}{classes}{filled}>"

    def _repr_html_(self) -> str:
        top = self.select(slice(SHOWN_ROWS)).to_frame()
        columns = side_by_side(*({cell_text(name, 6): column} for name, column in top.items()))
        excerpt = ResultTable("Curves", "", lambda: columns).excerpt(SHOWN_ROWS, SHOWN_COLUMNS)
        extent = replace(excerpt, size=(self.n, len(columns))).extent
        held = "all the channels" if self.further_channels else self.value_name
        heading = escape(f"{repr(self)[1:-1]}. Each row has {held} by {self.t_name}. {extent}")
        return untypeset(f"<p>{heading}</p>{table_html(excerpt)}")

    @property
    def n(self) -> int:
        return self.values.shape[0]

    @property
    def m(self) -> int:
        return self.values.shape[1]

    @cached_property
    def weights(self) -> Array:
        return trapezoid_weights(self.grid)

    @cached_property
    def classes(self) -> tuple:
        """The distinct labels, sorted."""
        return () if self.labels is None else tuple(np.unique(self.labels).tolist())

    @cached_property
    def design(self) -> Design:
        return Design.of(self.n, self.subjects, self.labels)

    @property
    def observed(self) -> Array:
        """True for each value that was measured, and not filled in."""
        return ~self.filled

    @property
    def n_filled(self) -> int:
        """How many values were filled in, in all the channels."""
        return sum(int(np.count_nonzero(own.filled)) for own in (self, *self.further_channels))

    @cached_property
    def completed(self) -> Array:
        """True for the filled values that a model supplied, their gap being too long to interpolate."""
        return in_long_gaps(self.filled, self.grid) if self.filled.any() else self.filled

    @cached_property
    def sparse(self) -> bool:
        """Whether over a tenth of the values are `completed`. Methods then work from the observed ones."""
        return bool(np.count_nonzero(self.completed) > SPARSE_SHARE * self.completed.size)

    @cached_property
    def visit_model(self) -> VisitModel:
        """The mean, covariance and noise that fit the observed values. Labels play no part in it."""
        require_completed(self)
        return fit_visit_model(np.where(self.filled, np.nan, self.values), self.grid)

    @cached_property
    def fragments(self) -> bool:
        """Whether what was observed comes in long stretches, which have more detail than a smooth model keeps."""
        kept = ~self.completed
        stretches = np.count_nonzero(np.diff(kept, axis=1, prepend=False) & kept)
        return bool(np.count_nonzero(kept) >= SHORTEST_FRAGMENT * stretches)

    @property
    def mostly_filled(self) -> Array:
        """True for each curve of which over half is `completed`."""
        if not self.completed.any():  # counting by rows is far slower
            return np.zeros(self.n, bool)
        return 2 * np.count_nonzero(self.completed, axis=1) > self.m

    @cached_property
    def naming(self) -> CurveNaming:
        return CurveNaming(
            self.t_name, self.value_name, self.ids, self.labels, self.subjects, self.info, self.mostly_filled
        )

    @cached_property
    def mean_variance(self) -> float:
        """The sample variance, averaged over t."""
        return float(np.average(centre(self.values).var(axis=0, ddof=1), weights=self.weights))

    @classmethod
    def of_channels(cls, channels: Mapping[str, Curves]) -> Curves:
        """Several quantities that were measured on the same curves and grid. The first describes the curves."""
        if not channels:
            raise InputError("There must be at least one channel.")
        for name, curves in channels.items():
            require_curves(curves)
            if curves.further_channels and len(channels) > 1:
                raise InputError(f"The channel {name!r} has several channels itself: give each by its name.")
        first, *further = channels.values()
        if not further:
            return first
        for name, curves in channels.items():
            _require_same_curves(name, curves, first)
            _require_same_ids(name, curves, first)
        first, *further = map(_named_after, channels, channels.values())
        return first._sharing_values(
            channel_names=tuple(channels),
            further_channels=tuple(further),
            notes=tuple(dict.fromkeys(note for curves in channels.values() for note in curves.notes)),
            picked=None,
        )

    @property
    def channels(self) -> tuple[str, ...]:
        """The names of the measured quantities. `values` holds the first."""
        return self.channel_names or (self.value_name,)

    @property
    def channels_text(self) -> str:
        """Such as "2 channels (hip and knee)"."""
        return f"{len(self.channels):,} channels ({some_listed(self.channels)})"

    @property
    def values_text(self) -> str:
        """Such as "hip angle (°) and knee angle (°)"."""
        return some_listed([own.value_name for own in (self, *self.further_channels)])

    @property
    def first_channel(self) -> Curves:
        return self.channel(self.channels[0])

    @property
    def each_channel(self) -> list[Curves]:
        return [self.channel(name) for name in self.channels]

    @property
    def as_picked(self) -> PickedChannel:
        """The channel in `values`. One that never stood beside others goes by the name of its values."""
        return self.first_channel.picked or PickedChannel(self.value_name)

    def channel(self, name: str) -> Curves:
        """One of the `channels`, as curves of its own."""
        if name not in self.channels:
            raise InputError(f"There is no channel {name!r}; the channels are {', '.join(self.channels)}.")
        if not self.further_channels:
            return self
        if name not in self._single_channels:
            own = (self, *self.further_channels)[self.channels.index(name)]
            _require_same_curves(name, own, self)  # a change of the first channel alone must not go unseen
            self._single_channels[name] = own._sharing_values(
                **{key: getattr(self, key) for key in SHARED_BY_CHANNELS},
                channel_names=(),
                further_channels=(),
                picked=PickedChannel(name, tuple(other for other in self.channels if other != name)),
            )
        return self._single_channels[name]

    @cached_property
    def _single_channels(self) -> dict[str, Curves]:
        """Those made so far. Methods remember their work by the object, so each is made once."""
        return {}

    def _sharing_values(self, **changes: Any) -> Curves:
        """Like `replace` for what needs no check, but with no copy of the values and no new fit to their gaps."""
        kept = {*(own.name for own in fields(self)), "visit_model", "completed", "sparse"}
        curves = object.__new__(type(self))
        vars(curves).update(
            {name: value for name, value in vars(self).copy().items() if name in kept} | changes
        )
        return curves

    def by_channel(self, change: Callable[[Curves], Curves]) -> Curves:
        """The same change, made to each channel by itself."""
        return Curves.of_channels({name: change(self.channel(name)) for name in self.channels})

    def at(self, points: ArrayLike) -> Array:
        """Curves × points, by linear interpolation."""
        return interpolate(self.values, self.grid, points)

    def select(self, rows: Array | slice = slice(None), columns: Array | slice = slice(None)) -> Curves:
        """The curves in these `rows` at the points in these `columns`, each given by positions, a mask or a slice."""
        return replace(
            self,
            values=self.values[rows][:, columns],
            grid=self.grid[columns],
            labels=None if self.labels is None else self.labels[rows],
            ids=self.ids[rows],
            filled=self.filled[rows][:, columns],
            info={name: entries[rows] for name, entries in self.info.items()},
            subjects=self.subjects[rows],
            further_channels=tuple(curves.select(rows, columns) for curves in self.further_channels),
        )

    def with_subjects(self, subjects: ArrayLike | str | None, *, within_class: bool = False) -> Curves:
        """The same curves under another design: a name in `info`, an entry for each, or None if all are independent.

        `within_class` says that the names start again in each class, so that one name stands for several subjects.
        """
        entries = np.arange(1, self.n + 1) if subjects is None else _subjects(subjects, self.info, self.n)
        if within_class:
            entries = Design.of(self.n, entries, self.labels).cell + 1
        return replace(self, subjects=entries)

    def with_labels(self, column: str) -> Curves:
        """The same curves in the classes that a column of `info` gives. Those with a gap there are "unlabelled"."""
        if column not in self.info:
            raise InputError(f"There is no column {column!r}; info has {', '.join(self.info) or 'none'}.")
        entries = self.info[column]
        if any(gaps := [is_gap(entry) for entry in entries]):
            entries = np.where(gaps, UNLABELLED, column_texts(entries))
        return replace(self, labels=entries)

    def value_names(self, points: Array) -> list[str]:
        return value_texts(self.value_name, self.t_name, self.grid, points)

    def with_names(
        self, *, t_name: str | None = None, value_name: str | Mapping[str, str] | None = None
    ) -> Curves:
        """The same curves with other names on their axes, each with its unit in brackets, as in "height (cm)".

        An axis that was made from dates keeps its unit: "time" becomes "time (days since 2019-01-01)".
        For several channels, `value_name` may map channels to names. A single name is that of the channel which it
        mentions, as "knee angle (°)" does, or else follows each channel's own, as "angle (°)" would.
        """
        names: dict[str, Any] = {}
        if t_name is not None and (name := axis_name("t_name", t_name)):
            names["t_name"] = renamed_t(self.t_name, name)
        if value_name is not None and (given := value_names_for(self.channels, value_name)):
            first, *further = (
                own._sharing_values(value_name=given.get(channel, own.value_name))
                for channel, own in zip(self.channels, (self, *self.further_channels), strict=True)
            )
            names |= {"value_name": first.value_name, "further_channels": tuple(further)}
        return self._sharing_values(**names) if names else self

    def to_frame(self) -> Any:
        """A pandas DataFrame with a row for each curve: its descriptions, then its values, with NaN where filled.

        Several channels lie end to end, under headings such as "hip at 0.5".
        """
        return Curves.as_frame(self)

    def plot(self) -> Any:
        """The curves, coloured by class, as a HoloViews layout."""
        return import_module("explorer").plot(self)

    def thinned(self, m: int) -> Curves:
        """The same curves at `m` of their points, evenly spread and with both ends. Sparse visits move to the nearest."""
        if self.further_channels:
            return self.by_channel(lambda curves: curves.thinned(m))
        columns = spread_indices(self.m, whole_number("m", m, 2, self.m))
        if not self.sparse or self.fragments or not all(step.pointwise for step in self.preparation):
            return self.select(columns=columns)
        nearest = nearest_indices(self.grid[columns], self.grid)
        moved = means_by(nearest, np.where(self.filled, np.nan, self.values).T).T
        return replace(self, values=moved, grid=self.grid[columns], filled=None)  # type: ignore[arg-type]

    def in_classes(self, *labels: object) -> Array:
        """True for each curve that has one of these labels."""
        for label in labels:
            if label not in self.classes:
                raise InputError(f"No curve has the label {label!r}; the classes are {list(self.classes)}.")
        return np.isin(np.asarray(self.labels), np.array(labels))

    def of_classes(self, *labels: object) -> Curves:
        """The curves that have one of these labels."""
        return self.select(self.in_classes(*labels))


def centre(values: Array) -> Array:
    """Subtract the mean row. A column of equal values becomes exactly 0, not rounding noise."""
    centred = values - values[0]
    centred -= centred.mean(axis=0)
    return centred


def require_curves(curves: Curves) -> None:
    if not isinstance(curves, Curves):
        raise InputError(f"Expected Curves, not {type(curves).__name__}: wrap it in Curves(values, grid).")


def require_completed(curves: Curves) -> None:
    """Check that no long gap holds a mere straight line, as it does if there were too few curves for a model."""
    if curves.n >= FEWEST_CURVES or not curves.completed.any() or curves.filled.all(axis=1).any():
        return
    # A few curves that were selected from a larger sample have its model's values.
    straight = fill_gaps(np.where(curves.filled, np.nan, curves.values), curves.grid, curves.ids)[0]
    if np.array_equal(straight[curves.completed], curves.values[curves.completed]):
        gaps = np.count_nonzero(curves.completed, axis=1)
        raise InputError(
            f"Curve {curves.ids[gaps.argmax()]} lacks {gaps.max()} of its {curves.m} values, and completing "
            f"a long gap takes at least {FEWEST_CURVES} curves."
        )


def require_varying(curves: Curves, at_least: int) -> None:
    """Check that `curves` is a sample from which a covariance can be estimated."""
    require_curves(curves)
    if curves.n < at_least:
        raise InputError(f"This method needs at least {at_least} curves, and there are {curves.n}.")
    require_completed(curves)
    channels = (curves, *curves.further_channels)
    if not any((row != own.values[0]).any() for own in channels for row in own.values):
        raise InputError("All the curves are identical, so they have no covariance to work with.")


def _of_named_values(channels: Mapping[str, Any], grid: Any, ids: Any, filled: Any) -> Curves:
    if filled is not None:
        raise InputError("With several channels, mark each one's gaps by NaN, and leave out filled.")
    each = {}
    for name, values in channels.items():
        try:
            own = values if isinstance(values, Curves) else Curves(values, grid, ids=ids)
        except InputError as error:
            raise InputError(f"The channel {name!r}: {error}") from None
        each[str(name)] = _named_after(str(name), own)
    return Curves.of_channels(each)


def _named_after(channel: str, curves: Curves) -> Curves:
    return curves._sharing_values(value_name=channel) if curves.value_name == UNNAMED_VALUES else curves


def _require_same_curves(name: str, channel: Curves, first: Curves) -> None:
    if channel.n != first.n or not np.array_equal(channel.grid, first.grid):
        raise InputError(f"The channel {name!r} must have the same curves and grid as the first.")


def _require_same_ids(name: str, channel: Curves, first: Curves) -> None:
    """Ids that only count say nothing."""
    counted = any(np.array_equal(own.ids, np.arange(1, own.n + 1)) for own in (channel, first))
    if not (counted or np.array_equal(channel.ids, first.ids)):
        raise InputError(f"The channel {name!r} must have the ids of the first, in the same order.")


def _require_one_each(name: str, column: Array, n: int) -> None:
    if column.shape != (n,):
        raise InputError(f"{name} must have one entry for each of the {n} curves, not shape {column.shape}.")


def _described(info: Mapping[str, ArrayLike] | None, n: int) -> dict[str, Array]:
    if info is not None and not hasattr(info, "items"):
        raise InputError(
            f"info must map names to columns, as a dict or a DataFrame does, not {type(info).__name__}."
        )
    columns = {
        str(name): np.array(entries, subok=isinstance(entries, ClusterLabels))
        for name, entries in ({} if info is None else info).items()
    }
    for name, column in columns.items():
        _require_one_each(f"info[{name!r}]", column, n)
        column.flags.writeable = False
    return columns


def _subjects(subjects: ArrayLike | str, info: Mapping[str, Array], n: int) -> Array:
    if isinstance(subjects, str) and subjects not in info:
        raise InputError(
            f"subjects must name a column of info ({', '.join(info) or 'there is none'}), not {subjects!r}."
        )
    entries = info[subjects] if isinstance(subjects, str) else np.array(subjects)
    _require_one_each("subjects", entries, n)
    return entries


def _one_per_curve(name: str, entries: ArrayLike, n: int) -> Array:
    if isinstance(entries, np.ndarray) and entries.shape == (n,) and entries.dtype.kind in "iubU":
        return entries.copy()
    column = np.array(entries, dtype=object)
    _require_one_each(name, column, n)
    listed = column.tolist()
    if set(map(type, listed)) == {str}:
        return np.array(listed, f"U{max(1, *map(len, listed))}")
    for row, entry in enumerate(listed):
        # NaN and pandas' NA are the values that do not equal themselves.
        if entry is None or str(entry == entry) != "True":
            raise InputError(f"{name} has no value for curve number {row + 1}.")
    return np.array(listed)
