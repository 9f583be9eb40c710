"""A matrix of dissimilarities, from an array or from the tables in which people keep one."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from explorer.stats.attributes import as_numbers, attribute_matrix, centre_and_scale, is_text, present
from explorer.stats.checks import Array, InputError, number_between, whole_number
from explorer.stats.column_names import name_words, role
from explorer.stats.curves import Curves
from explorer.stats.design import Design
from explorer.stats.identifiers import without_ids
from explorer.stats.one_channel import takes_one_channel
from explorer.stats.result_tables import Columns, ResultTable, side_by_side
from explorer.stats.results import Result
from explorer.stats.row_naming import RowNaming
from explorer.stats.schedules import as_predictors

MOST_OBJECTS = 5000


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Dissimilarities(Result):
    """Hold the dissimilarities between objects.

    Parameters
    ----------
    values : array or DataFrame
        A square array; a table with a column for each object, perhaps with their names in its first column; or a table
        of three columns: one object, another, and their dissimilarity. One triangle is enough, and a pair given more
        than once is averaged.
    ids : array, optional
        The objects' names, for an array.
    outcomes : dict of arrays, optional
        What else is known of each object. A table's further columns become these.
    subjects : array, optional
        Whose each object is. By default, the `ids`.
    naming : optional
        The columns that identify the objects in tables. By default, the `ids`.

    Attributes
    ----------
    values : ndarray
        Symmetric, with NaN for a pair that was not measured.
    ids, subjects : ndarray
        An entry for each object.
    outcomes : dict of ndarray
        The further columns, by name.
    pair_count : int
        How many pairs were measured.

    Methods
    -------
    pairs
    select
    without
    squared
    degraded

    Examples
    --------
    >>> towns = ex.Dissimilarities([[0, 3, 4], [3, 0, 5], [4, 5, 0]], ids=["Ayr", "Bath", "Cork"])
    >>> towns.squared().pairs()[2]
    array([ 9., 16., 25.])
    """

    values: Array
    ids: Array
    outcomes: dict[str, Array]
    subjects: Array
    naming: RowNaming

    def __init__(
        self,
        values: Any,
        ids: Any = None,
        outcomes: dict[str, Array] | None = None,
        subjects: Any = None,
        *,
        naming: RowNaming | None = None,
    ) -> None:
        id_name = "object"
        if hasattr(values, "columns") or isinstance(values, dict):
            table = {_name(key): column for key, column in values.items()}
            if hasattr(values, "index") and is_text(values.index):
                table = {"(index)": values.index} | table
            id_name = _id_header(table) or id_name
            values, ids, outcomes = _from_table(table)
        matrix = as_numbers(values, name="The matrix")
        if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
            raise InputError(f"Dissimilarities must form a square matrix, not one of shape {matrix.shape}.")
        n = _object_count(len(matrix))
        names = np.arange(1, n + 1) if ids is None else np.array(ids)
        if names.shape != (n,) or len(set(names.tolist())) < n:
            raise InputError(f"The {n} objects need {n} different names.")
        if (negative := np.argwhere(matrix < 0)).size:
            first, second = names[negative[0]]
            raise InputError(f"The dissimilarity of {first} and {second} is negative.")
        if (matrix.diagonal() > 1e-6 * np.nanmax(matrix, initial=0)).any():
            raise InputError(
                "An object's dissimilarity from itself must be 0. If these are similarities, "
                "subtract them from their largest value."
            )
        for half in (np.tri(n, k=-1, dtype=bool), ~np.tri(n, dtype=bool)):
            if not matrix[half].any():  # zeros stand for the half that was not written
                matrix[half] = np.nan
                break
        matrix = np.where(np.isnan(matrix), matrix.T, matrix)
        matrix = (matrix + matrix.T) / 2
        np.fill_diagonal(matrix, 0)
        whose = names if subjects is None else Design.of(n, subjects).subject
        naming = naming or RowNaming({id_name: names}, np.arange(n))
        vars(self).update(values=matrix, ids=names, outcomes=outcomes or {}, subjects=whose, naming=naming)
        self.__post_init__()

    def __len__(self) -> int:
        return len(self.values)

    def pairs(self) -> tuple[Array, Array, Array]:
        """i < j and the dissimilarity, for each measured pair."""
        i, j = np.nonzero(np.triu(~np.isnan(self.values), 1))
        return i, j, self.values[i, j]

    @property
    def pair_count(self) -> int:
        """How many pairs were measured."""
        return (int(np.count_nonzero(~np.isnan(self.values))) - len(self)) // 2

    @property
    def degree(self) -> float:
        """The mean number of measured pairs that an object is in."""
        return 2 * self.pair_count / len(self)

    def select(self, rows: Any) -> Dissimilarities:
        """Only the objects in these `rows`."""
        outcomes = {name: column[rows] for name, column in self.outcomes.items()}
        return Dissimilarities(
            self.values[rows][:, rows],
            self.ids[rows],
            outcomes,
            self.subjects[rows],
            naming=self.naming.select(rows),
        )

    def without(self, row: int) -> Dissimilarities:
        """All the objects but one, counted from 0."""
        return self.select(np.arange(len(self)) != whole_number("row", row, 0, len(self) - 1))

    def shared_with(self, other: Dissimilarities) -> Dissimilarities:
        """Only the objects that `other` names too."""
        if (shared := np.isin(self.ids, other.ids)).all():
            return self
        if shared.sum() < 3:
            raise InputError(
                f"The two matrices must name at least 3 of the same objects, and they share {shared.sum()}: "
                f"only one has {self.ids[~shared][0]}."
            )
        return self.select(shared)

    def squared(self) -> Dissimilarities:
        """For plain distances, since an embedding fits squared ones."""
        return replace(self, values=self.values**2)

    def degraded(self, *, noise: float = 0, missing: float = 0, seed: int = 0) -> Dissimilarities:
        """Each value times exp(noise · N(0, 1)), and a share `missing` of the pairs lost."""
        rng, shape = np.random.default_rng(whole_number("seed", seed, 0)), self.values.shape
        values = self.values * np.exp(number_between("noise", noise, -1e-300, 10) * rng.normal(size=shape))
        lost = rng.random(shape) < number_between("missing", missing, -1e-300, 1)
        values[lost | np.tri(len(self), dtype=bool)] = np.nan
        return replace(self, values=values)

    def conclusion(self) -> str:
        n = len(self)
        return f"Among {n:,} objects, {self.pair_count:,} of the {n * (n - 1) // 2:,} pairs were measured."

    def tables(self) -> list[ResultTable]:
        def matrix() -> Columns:
            return self.naming.per_row(self.outcomes, dict(zip(map(str, self.ids), self.values, strict=True)))

        def pairs() -> Columns:
            i, j, values = self.pairs()
            return side_by_side(self.naming.per_pair(i, j), {"dissimilarity": values})

        about = "A row and a column for each object. A cell is their dissimilarity, or empty if that was not measured."
        return [
            ResultTable("Matrix", about, matrix),
            ResultTable("Pairs", "A row for each measured pair.", pairs),
        ]


def points_of(name: str, data: Any, standardise: bool) -> tuple[Array, tuple[str, ...]]:
    """Rows whose Euclidean distances are those of `data`: for curves, the L² distances."""
    points, names = attribute_matrix(name, data)
    if isinstance(data, Curves):
        return points * np.sqrt(data.weights), ("the curves",)
    complete = points[~np.isnan(points).any(axis=1)]
    if standardise and len(complete) and len(names) > 1:
        points = points / centre_and_scale(complete)[1]
    return points, names


@takes_one_channel
def squared_distances(
    data: Any,
    *,
    most: int = MOST_OBJECTS,
    outcomes: dict[str, Any] | None = None,
    subjects: Any = None,
    keep_ids: bool = False,
    seed: int = 0,
) -> Dissimilarities:
    """Compute the squared distances between curves, or between the complete rows of standardised columns.

    Parameters
    ----------
    data : array, DataFrame or Curves
        The objects.
    most : int
        Of more rows than this, so many are taken at random.
    outcomes : dict of arrays, optional
        Columns to carry along, cut to the same rows.
    subjects : array, str or False, optional
        Whose each row is. By default, those of the curves or of the table's id column.
    keep_ids : bool
        Compare a table's id columns too.
    seed : int
        Fixes the rows that are taken.

    Returns
    -------
    Dissimilarities

    Examples
    --------
    >>> ex.squared_distances(ex.load_curves("growth"), most=20).values.shape
    (20, 20)
    """
    from scipy.spatial.distance import cdist

    given = data
    if isinstance(data, Curves):
        data, subjects = as_predictors(data), data.subjects if subjects is None else subjects
    data, subjects = without_ids(data, subjects, keep_ids=keep_ids)
    points, _ = points_of("data", data, standardise=True)
    whose = Design.of(len(points), None if subjects is False else subjects).subject
    rows = np.flatnonzero(~np.isnan(points).any(axis=1))
    shuffled = np.random.default_rng(whole_number("seed", seed, 0)).permutation(rows)
    rows = np.sort(shuffled[: whole_number("most", most, 3, MOST_OBJECTS)])
    ids = object_ids(data)[rows] if isinstance(data, Curves) else rows + 1
    carried = {name: np.asarray(column)[rows] for name, column in (outcomes or {}).items()}
    naming = RowNaming.of(given, len(points), data).select(rows)
    return Dissimilarities(
        cdist(points[rows], points[rows], "sqeuclidean"), ids, carried, whose[rows], naming=naming
    )


def object_ids(curves: Curves) -> Array:
    """The curves' ids, or their row numbers if the ids repeat."""
    return curves.ids if len(set(curves.ids)) == curves.n else np.arange(1, curves.n + 1)


def is_matrix(table: Any) -> bool:
    """Whether every entry of a table's first column is also the name of a later one."""
    first, *others = table
    return 3 <= len(table[first]) <= len(others) and {*map(_name, table[first])} <= {*map(_name, others)}


def holds_dissimilarities(table: Any) -> bool:
    """Whether a DataFrame is plainly a matrix, or a list of pairs, and not measurements on its rows."""
    rows, width = table.shape
    if rows < 3 or is_matrix(table):
        return rows >= 3
    if width - rows in (0, 1):
        square = table.iloc[:, -rows:]
        return all(kind.kind in "iuf" for kind in square.dtypes) and not square.to_numpy().diagonal().any()
    if width != 3 or table.dtypes.iloc[2].kind not in "iuf" or table.duplicated(list(table)[:2]).any():
        return False
    first, second = ({*map(_name, table[name].unique())} for name in list(table)[:2])
    objects = len(first | second)
    return objects < rows and 2 * len(first & second) >= objects


def _name(entry: Any) -> str:
    """A number has the same name in a header, where it is text, as in a column."""
    try:
        return f"{float(entry):.15g}"
    except (TypeError, ValueError):
        return str(entry).strip()


def _id_header(table: dict[str, Any]) -> str:
    """What a matrix calls its column of names, unless that is a filler such as "Unnamed: 0"."""
    first = next(iter(table), "")
    return first if name_words(first) and role(first) != "index" and is_matrix(table) else ""


def _object_count(n: int) -> int:
    if not 3 <= n <= MOST_OBJECTS:
        raise InputError(f"There must be 3 to {MOST_OBJECTS:,} objects, and there are {n:,}.")
    return n


def _from_table(table: dict[str, Any]) -> tuple[Array, list[str], dict[str, Array]]:
    if not table:
        raise InputError("The table has no columns.")
    header = list(table)
    rows = len(table[header[0]])
    if is_matrix(table):
        ids = [_name(entry) for entry in table.pop(header[0])]
        others = {name: np.asarray(column) for name, column in table.items() if name not in ids}
        return attribute_matrix("The matrix", {name: table[name] for name in ids})[0], ids, others
    named = is_text(table[header[0]])
    if len(header) == 3 and (rows > 3 or named):
        return *_from_pairs(*table.values()), {}
    if len(header) == rows + 1 and (named or not np.nansum(_diagonal(table, header[1:]))):
        ids = [_name(entry) for entry in table.pop(header[0])]
    elif len(header) == rows:
        ids = header
    else:
        raise InputError(
            f"This table has {rows:,} rows and {len(header):,} columns. Dissimilarities need a header row and "
            "a column for each object, or else three columns: object, object, dissimilarity."
        )
    return attribute_matrix("The matrix", table)[0], ids, {}


def _diagonal(table: dict[str, Any], names: list[str]) -> Array:
    return attribute_matrix("The matrix", {name: table[name] for name in names})[0].diagonal()


def _from_pairs(first: Any, second: Any, values: Any) -> tuple[Array, list[str]]:
    ends = np.c_[np.asarray(first, object), np.asarray(second, object)].ravel()
    if not present(ends).all():
        raise InputError("In a list of pairs, every row must name both objects.")
    row_of: dict[str, int] = {}
    i, j = np.reshape([row_of.setdefault(_name(end), len(row_of)) for end in ends], (-1, 2)).T
    n, measured = _object_count(len(row_of)), as_numbers(values, name="The third column")
    known = ~np.isnan(measured)
    cells = (np.minimum(i, j) * n + np.maximum(i, j))[known]
    counts = np.bincount(cells, minlength=n * n)
    means = np.bincount(cells, measured[known], n * n) / np.where(counts, counts, np.nan)
    return means.reshape(n, n), list(row_of)
