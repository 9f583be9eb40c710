"""Distance correlation, which is 0 only under independence, and its permutation test."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from explorer.stats.attributes import column_name, holds_dates, is_table, is_text, present, require_same_rows
from explorer.stats.checks import Array, InputError, whole_number
from explorer.stats.classes import has_class
from explorer.stats.curves import Curves, centre
from explorer.stats.design import Design, require_given
from explorer.stats.distances import descriptions
from explorer.stats.distances.dissimilarities import Dissimilarities, points_of
from explorer.stats.distances.exchanges import Exchanges, exchanges
from explorer.stats.distances.products import (
    BLOCK_CELLS,
    MOST_HELD,
    Objects,
    line_products,
    line_row_sums,
    permuted_products,
    strip_product,
    strips,
)
from explorer.stats.identifiers import without_ids
from explorer.stats.one_channel import takes_one_channel
from explorer.stats.progress import report
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.results import Result
from explorer.stats.schedules import LEVEL, SHUFFLES, as_predictors, without_schedule
from explorer.stats.words import p_value_text

MOST_ROWS = 100_000  # unless both sides are single columns
TIE = 1e-10  # of the largest term in the sum


@dataclass(frozen=True, eq=False)
class DistanceCorrelation(Result):
    """A distance correlation, with its permutation test.

    Attributes
    ----------
    statistic : float
        From 0 to 1.
    p_value, pearson_p_value : float or None
        None without permutations. Only two single columns have the second.
    null : ndarray
        The statistic under each permutation.
    pearson : float
        Pearson's correlation of two single columns, and otherwise that of the two sets of distances.
    n : int
        How many objects were compared, after any trials were averaged.
    x, y : Objects
        The two sides as they were compared.
    design : Design
        That of the complete rows.
    left_out, trimmed : int
        The rows with a gap, and those dropped to give subjects equally many.
    """

    statistic: float
    p_value: float | None
    null: Array
    pearson: float
    pearson_p_value: float | None
    n: int
    x: Objects
    y: Objects
    design: Design
    trimmed: int
    left_out: int = 0
    names: tuple[str, str] = ("x", "y")
    dates: tuple[bool, bool] = (False, False)  # whether each side is one column of days since 1970
    metrics: tuple[str, str] = ("", "")  # what each side's distances are, in words

    @property
    def of_two_columns(self) -> bool:
        return self.x.on_a_line and self.y.on_a_line

    @property
    def is_averaged(self) -> bool:
        return self.n < self.design.n - self.trimmed

    @property
    def shuffled(self) -> str:
        if self.design.independent:
            return "the rows"
        return "the conditions within each subject" if self.design.paired else "whole subjects"

    @property
    def pearson_name(self) -> str:
        return "Pearson's r" if self.of_two_columns else "Pearson's r between the distances"

    def conclusion(self) -> str:
        found = f"The distance correlation of {self.names[0]} and {self.names[1]} is {self.statistic:.2f}"
        if self.p_value is None:
            return f"{found}."
        return f"{found} ({p_value_text(self.p_value, len(self.null))}): {self.verdict()}."

    def verdict(self) -> str:
        is_dependent = self.p_value is not None and self.p_value <= 0.05
        return f"{'dependent' if is_dependent else 'no evidence of dependence'} at the 5% level"

    def key_figures(self) -> dict[str, Any]:
        figures = {
            "distance correlation": self.statistic,
            "its p-value": self.p_value,
            self.pearson_name: self.pearson,
            "two-sided p-value of Pearson's r": self.pearson_p_value,
            "permutations": len(self.null),
            "subjects' means compared" if self.is_averaged else "rows compared": self.n,
            "rows left out for a gap": self.left_out,
            "rows left out to give subjects equally many": self.trimmed or None,
        }
        return {name: value for name, value in figures.items() if value is not None}

    def tables(self) -> list[ResultTable]:
        def test() -> Columns:
            columns: dict[str, Any] = {
                "measure": ["distance correlation", self.pearson_name],
                f"between {self.names[0]} and {self.names[1]}": [self.statistic, self.pearson],
            }
            if self.p_value is not None:
                header = f"p-value from {len(self.null):,} permutations"
                columns[header] = np.array([self.p_value, self.pearson_p_value], float)
            return columns

        def permutations() -> Columns:
            return {
                "permutation": np.arange(1, len(self.null) + 1),
                "distance correlation by chance": self.null,
            }

        about = "Distance correlation responds to dependence of any kind, and Pearson's r to a straight line."
        shuffles = ResultTable("Permutations", f"A row for each shuffle of {self.shuffled}.", permutations)
        return [ResultTable("Correlations", about, test), *([shuffles] if len(self.null) else [])]

    def method_description(self) -> str:
        return descriptions.of_correlation(self)


@takes_one_channel
def distance_correlation(
    x: Any, y: Any, *, subjects: Any = None, permutations: int = 999, standardise: bool = False, seed: int = 0
) -> DistanceCorrelation:
    """Measure and test dependence of any kind between two sets of objects, from their distances alone.

    dCor² = Σ AᵢⱼBᵢⱼ / √(Σ Aᵢⱼ² Σ Bᵢⱼ²), for the doubly centred distance matrices A and B.

    Parameters
    ----------
    x, y : array, Series, DataFrame, Curves or Dissimilarities
        Each side is a column of numbers, dates or text, several columns, curves or a complete matrix. Rows with a gap
        are left out.
    subjects : array, str or False, optional
        Whose each row is, the column of `x` that says so, or False for independent rows. By default, those of the
        curves, of the matrix or of a table's id column. The shuffles respect them.
    permutations : int
        How many shuffles the test takes; with 0 there is no test.
    standardise : bool
        First give every column the same spread.
    seed : int
        Fixes the shuffles.

    Returns
    -------
    DistanceCorrelation

    Examples
    --------
    >>> shapes = ex.simulate_shapes(n=100)
    >>> ex.distance_correlation(shapes["x"], shapes["parabola"], permutations=99).p_value
    0.01
    """
    permutations = whole_number("permutations", permutations, 0, 10**6)
    rng = np.random.default_rng(whole_number("seed", seed, 0))
    require_given(x, y)
    if isinstance(subjects, str):
        x, subjects = (x.with_subjects(subjects), None) if isinstance(x, Curves) else without_ids(x, subjects)
    x = _recognised(x)
    (x, x_subjects), (y, y_subjects) = _apart_from_ids(x), _apart_from_ids(_in_order_of(x, _recognised(y)))
    first, has_x, x_name = _objects("x", x, standardise)
    second, has_y, y_name = _objects("y", y, standardise)
    require_same_rows(first, second)
    if subjects is None:
        subjects = y_subjects if x_subjects is None else x_subjects
    design = Design.of(len(first), None if subjects is False else subjects)
    first, second = _observed(x, first, second, design), _observed(y, second, first, design)
    if (complete := has_x & has_y).sum() < 3:
        raise InputError(
            f"Distance correlation needs at least 3 complete rows, and there are {complete.sum()}."
        )
    if not complete.all():
        first, second, design = first.select(complete), second.select(complete), design.select(complete)
    result = exchange_test(exchanges(first, second, design, _dependent), permutations, rng)
    return replace(
        result,
        left_out=int((~complete).sum()),
        names=(x_name, y_name),
        dates=(result.of_two_columns and _is_dated(x), result.of_two_columns and _is_dated(y)),
        metrics=(_metric(x, first, standardise), _metric(y, second, standardise)),
    )


def _dependent(sides: Exchanges) -> bool:
    return (exchange_test(sides, SHUFFLES, np.random.default_rng(0)).p_value or 1) <= LEVEL


def exchange_test(sides: Exchanges, permutations: int, rng: np.random.Generator) -> DistanceCorrelation:
    first, second = sides.x, sides.y
    n, two_columns = len(first), first.on_a_line and second.on_a_line
    _require_size(n, two_columns, permutations)
    a, b = _unit_free(first), _unit_free(second)
    (row_a, row_b), (aa, ab, bb) = _line_sums(a, b) if two_columns else _strip_sums(a, b)

    def centred(product: Any, left: Array, right: Array) -> Any:
        return product - 2 / n * (left @ right) + left.sum(axis=-1) * right.sum() / n**2

    scale = np.sqrt(max(centred(aa, row_a, row_a), 0) * max(centred(bb, row_b, row_b), 0)) or np.inf
    observed, null, pearson_null = centred(ab, row_a, row_b), np.empty(permutations), np.empty(permutations)
    batch = max(BLOCK_CELLS // (4 if two_columns else 2) // n, 1)
    for start in range(0, permutations, batch):
        report(start / permutations)
        orders = sides.orders(min(batch, permutations - start), rng)
        null[start : start + batch] = centred(permuted_products(a, b, orders), row_a[orders], row_b)
        if two_columns:
            pearson_null[start : start + batch] = a.values[:, 0][orders] @ b.values[:, 0]

    if two_columns:
        moments = np.vdot(a.values, a.values), np.vdot(a.values, b.values), np.vdot(b.values, b.values)
    else:
        sum_a, sum_b, pairs = row_a.sum(), row_b.sum(), n * (n - 1)
        moments = aa - sum_a**2 / pairs, ab - sum_a * sum_b / pairs, bb - sum_b**2 / pairs
    spread = np.sqrt(max(float(moments[0] * moments[2]), 0))
    return DistanceCorrelation(
        float(np.sqrt(np.clip(observed / scale, 0, 1))),
        _p_value(null, observed - TIE * np.sqrt(aa * bb)),
        np.sqrt(np.clip(null / scale, 0, 1)),
        float(np.clip(moments[1] / spread, -1, 1)) if spread > TIE * np.sqrt(aa * bb) / n else 0.0,
        _p_value(np.abs(pearson_null), abs(moments[1]) - TIE * spread) if two_columns else None,
        n,
        first,
        second,
        sides.design,
        sides.trimmed,
    )


def _apart_from_ids(data: Any) -> tuple[Any, Any]:
    """A side, and the subjects that it names, if any repeat. Columns given alone or in a dict are taken as meant."""
    if hasattr(data, "columns") and len(data.columns) > 1:
        return without_ids(data)
    if isinstance(data, Curves | Dissimilarities) and not Design.of(len(data), data.subjects).independent:
        return data, data.subjects
    return data, None


def _observed(data: Any, side: Objects, other: Objects, design: Design) -> Objects:
    """Curves with gaps, as points that do not show when they were observed."""
    if not isinstance(data, Curves) or not data.filled.any():
        return side
    if other.kind == "labels":
        data = as_predictors(replace(data, labels=other.values, subjects=design.subject))
    else:
        data = without_schedule(data)
    return Objects(points_of("", data, False)[0], "points")


def _metric(data: Any, side: Objects, standardise: bool) -> str:
    if isinstance(data, Curves):
        return "L² distances" + " (with gaps filled in)" * bool(data.filled.any())
    if side.kind != "points":
        return (
            "the given dissimilarities"
            if side.kind == "matrix"
            else "a distance of 1 between different labels"
        )
    if side.on_a_line:
        return "absolute differences"
    return "Euclidean distances" + " in standardised columns" * standardise


def _is_dated(column: Any) -> bool:
    if is_table(column):
        ((_, column),) = column.items()
    return holds_dates(column)


def _p_value(null: Array, least: float) -> float | None:
    """Ties and the observed value both count."""
    return float((1 + (null >= least).sum()) / (1 + len(null))) if len(null) else None


def _require_size(n: int, two_columns: bool, permutations: int) -> None:
    if not two_columns and n > (MOST_HELD if permutations else MOST_ROWS):
        raise InputError(
            f"Unless both sides are single columns of numbers, the test takes at most {MOST_HELD:,} rows, and "
            f"the statistic alone (permutations=0) {MOST_ROWS:,}; there are {n:,}."
        )


def _recognised(data: Any) -> Any:
    """A symmetric array with a diagonal of zeros holds distances, not coordinates."""
    shape: Any = getattr(data, "shape", ())
    if len(shape) != 2 or not 3 <= shape[0] == shape[1] or np.asarray(data).dtype.kind not in "iuf":
        return data
    matrix = np.asarray(data, float)
    slack = 1e-6 * np.abs(np.nan_to_num(matrix)).max()
    symmetric = np.allclose(matrix, matrix.T, rtol=0, atol=slack, equal_nan=True)
    hollow = (np.abs(matrix.diagonal()) <= slack).all()
    return Dissimilarities(data) if symmetric and hollow and not (matrix < 0).any() else data


def _in_order_of(x: Any, y: Any) -> Any:
    """Two matrices that both name their objects are matched by name."""
    if not all(isinstance(side, Dissimilarities) and is_text(side.ids) for side in (x, y)):
        return y
    row_of = {name: row for row, name in enumerate(y.ids)}
    if unmatched := sorted(row_of.keys() ^ set(x.ids)):
        raise InputError(f"The two matrices must name the same objects, and only one has {unmatched[0]}.")
    return y.select([row_of[name] for name in x.ids])


def _objects(name: str, data: Any, standardise: bool) -> tuple[Objects, Array, str]:
    """The objects, which of them are complete, and what to call them."""
    if isinstance(data, Dissimilarities):
        if np.isnan(data.values).any():
            raise InputError(
                "Distance correlation needs every pair, and some are missing: "
                "embed the objects first and use their coordinates."
            )
        return Objects(data.values, "matrix"), np.ones(len(data), bool), f"matrix {name}"
    if is_table(data) and len(list(data)) == 1:
        ((name, data),) = data.items()
    if hasattr(data, "__getitem__") and np.ndim(data) == 1 and is_text(data) and not holds_dates(data):
        column = np.asarray(data)
        (labels, codes), title = (
            np.unique(column.astype(str), return_inverse=True),
            column_name(data, str(name)),
        )
        if len(labels) > max(10, 0.75 * len(codes)):
            raise InputError(
                f"{title} is text that hardly ever repeats, so it gives neither numbers nor groups."
            )
        return Objects(codes, "labels"), present(column) & has_class(column.astype(str)), title
    points, names = points_of(str(name), data, standardise)
    title = ", ".join(names) if len(names) <= 3 else f"{len(names)} columns"
    return Objects(points, "points"), ~np.asarray(np.isnan(points).any(axis=1)), title


def _unit_free(objects: Objects) -> Objects:
    """Centred, so that timestamps lose no digits and a constant is exactly 0; scaled, so that no square overflows."""
    if objects.kind == "labels":
        return objects
    values = centre(objects.values) if objects.kind == "points" else objects.values
    return Objects(values / (np.abs(values).max() or 1), objects.kind)


def _line_sums(a: Objects, b: Objects) -> tuple[Array, Array]:
    """Each matrix's row sums; and Σa², Σab, Σb²."""
    x, y = a.values[:, 0], b.values[:, 0]
    n = len(x)
    products = [2 * n * (x @ x), line_products(x, y, np.arange(n)[None])[0], 2 * n * (y @ y)]
    return np.array([line_row_sums(x), line_row_sums(y)]), np.array(products)


def _strip_sums(a: Objects, b: Objects) -> tuple[Array, Array]:
    row_sums, products = np.zeros((2, len(a))), np.zeros(3)
    for rows, columns in strips(len(a)):
        report(0)
        first, second = a.distances(rows, columns), b.distances(rows, columns)
        products += strip_product(first, first), strip_product(first, second), strip_product(second, second)
        for sums, strip in zip(row_sums, (first, second), strict=True):
            sums[rows] += strip.sum(axis=1)
            sums[: rows.start] += strip[:, : rows.start].sum(axis=0)
    return row_sums, products
