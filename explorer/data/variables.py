"""Cells from the named variables of a MATLAB or R file: one matrix or table, with the vectors that go with it."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer.data.cells import Cells, frame_cells, require_cells
from explorer.data.channel_names import are_quantities
from explorer.data.described import as_texts, described_cells, free_title
from explorer.data.headings import is_monotone
from explorer.data.names import some_of
from explorer.data.options import Choices, Unclear, WhichChannel, chosen_sheet
from explorer.stats.checks import Array, InputError
from explorer.stats.column_names import role

OBJECT_BYTES = 300  # what a string or a cell takes while a library holds it
FAR_LARGER = 4
MOST_RESPONSES = 20
MOST_LAYERS = 20
MOST_CLASSES = 20
USUAL_NAMES = ("values", "x", "data", "curves", "spectra")
TOGETHER = "+"
_POINT = re.compile(r"[Xx]?(-?\d+\.?\d*)( ?[^\W\d]{1,4}(-1)?)?")
_LAYER = re.compile(r"([^\[]*)\[(.+)\]")

Path = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Matrix:
    """`names` has, for each axis, the names along it or None."""

    values: Array
    names: Sequence[Array | None]

    @property
    def turned(self) -> "Matrix":
        return Matrix(self.values.T, self.names[::-1])


class Frame(dict[str, Any]):
    """Columns of one length, of which some may be matrices."""

    def __init__(self, columns: Mapping[str, Any], row_names: Array | None = None) -> None:
        super().__init__(columns)
        self.row_names = row_names


@dataclass(frozen=True)
class Unreadable:
    why: str


@dataclass(frozen=True, eq=False)
class Arranged:
    """A curve in each row of `values`."""

    values: Array
    headings: Array | None
    columns: dict[str, Array]


def variable_cells(variables: Mapping[str, Any], choices: Choices) -> Cells:
    found = dict(_flattened(variables, ()))
    notes = [
        f"{_name(path)} cannot be read: {one.why}."
        for path, one in found.items()
        if isinstance(one, Unreadable)
    ]
    tables = {_name(path): path for path, one in found.items() if _size(one)} or _loose_columns(found)
    if not tables:
        raise InputError(" ".join(["It holds no matrix and no table.", *notes[:3]]))
    together = _matrices_of_one_grid(found, tables)
    sheets = [*tables, *together]
    sheet = chosen_sheet(choices.sheet, sheets) if choices.sheet else _evident(found, tables, sheets)
    if sheet in together:
        cells = _cells(
            _stacked({name: _arranged(found, tables[name]) for name in together[sheet]}), choices.decimal
        )
    elif _is_numeric(table := found[tables[sheet]]) and _companions(found, tables[sheet]):
        cells = _cells(_arranged(found, tables[sheet]), choices.decimal)
    else:  # with nothing beside it, it is understood as its CSV file would be
        cells = frame_cells(_data_frame(table), decimal=choices.decimal)
    cells.sheets, cells.known = sheets, cells.known | {"sheet": sheet}
    cells.left_out = notes[:5]
    return cells


def _name(path: Path) -> str:
    return ".".join(path) or "vectors"


def _flattened(value: Any, path: Path) -> Iterator[tuple[Path, Any]]:
    """Every vector, matrix and frame by its path. An array with a few layers gives a matrix for each."""
    if isinstance(value, np.ndarray) and value.ndim > 1:
        value = Matrix(value, [None] * value.ndim)
    entries = value.values if isinstance(value, Matrix) else value
    if isinstance(value, Mapping):
        if isinstance(value, Frame):
            yield path, value
        for name, inner in value.items():
            yield from _flattened(inner, (*path, name))
    elif isinstance(value, Unreadable):
        yield path, value
    elif not isinstance(entries, np.ndarray) or entries.size < 2 or entries.dtype.kind == "V":
        return
    elif entries.dtype.kind == "c":
        yield path, Unreadable("it holds complex numbers; save their real part or their modulus")
    elif entries.size == max(entries.shape):
        yield path, entries.ravel()
    elif entries.ndim == 2:
        yield path, value
    elif entries.ndim == 3 and entries.shape[2] <= MOST_LAYERS:
        layers = range(1, entries.shape[2] + 1) if value.names[2] is None else value.names[2]
        for at, layer in enumerate(layers):
            yield (*path[:-1], f"{path[-1]}[{layer}]"), Matrix(entries[:, :, at], value.names[:2])
    else:
        yield path, Unreadable(f"it has the shape {entries.shape}, where curves × points is needed")


def _size(variable: Any) -> int:
    """The entries of a matrix or a table. A frame around a matrix is read through that matrix."""
    if isinstance(variable, Frame) and not any(_is_wide(one) for one in variable.values()):
        return sum(entries.size for _, entries in _columns(variable))
    return variable.values.size if isinstance(variable, Matrix) else 0


def _is_numeric(variable: Any) -> bool:
    return isinstance(variable, Matrix) and variable.values.dtype.kind in "iufb"


def _is_wide(column: Any) -> bool:
    if isinstance(column, Mapping):
        return any(map(_is_wide, column.values()))
    return isinstance(column, Matrix) and column.values.size > len(column.values)


def _columns(frame: Frame) -> Iterator[tuple[str, Array]]:
    for name, column in frame.items():
        entries = column.values.ravel() if isinstance(column, Matrix) else column
        if isinstance(entries, np.ndarray) and entries.dtype.kind != "c":
            yield name, entries


def _loose_columns(found: dict[Path, Any]) -> dict[str, Path]:
    """With no matrix, the vectors of one length are a table, which is added to `found`."""
    tables = {}
    vectors = {path: one for path, one in found.items() if isinstance(one, np.ndarray)}
    for (scope, length), _ in Counter((path[:-1], len(one)) for path, one in vectors.items()).most_common():
        own = {path[-1]: one for path, one in vectors.items() if (path[:-1], len(one)) == (scope, length)}
        path = scope if scope not in found else (*scope, ", ".join(own)[:60])
        found[path] = Frame(dict(sorted(own.items(), key=lambda item: role(item[0]) != "times")))
        tables[_name(path)] = path
    return tables


def _evident(found: Mapping[Path, Any], tables: Mapping[str, Path], sheets: Sequence[str]) -> str:
    """The only one, one that is far larger than any other, or the only one with a usual name."""
    largest, *others = sorted(tables, key=lambda name: -_size(found[tables[name]]))
    most = _size(found[tables[largest]])
    rivals = [name for name in others if FAR_LARGER * _size(found[tables[name]]) > most]
    usual = [name for name in (largest, *rivals) if name.rpartition(".")[2].lower() in USUAL_NAMES]
    layers = {name: layer for name in tables if (layer := _LAYER.fullmatch(name))}
    if rivals and largest in layers:
        own = {name: layer[2] for name, layer in layers.items() if layer[1] == layers[largest][1]}
        if own.keys() >= set(rivals):
            channels = {name: f"channel {text}" if text.isdigit() else text for name, text in own.items()}
            raise WhichChannel(f"It holds several matrices or tables: {some_of(list(own))}.", channels)
    if len(usual) != 1 and are_quantities(alike := [name for name in tables if name in (largest, *rivals)]):
        raise WhichChannel(
            f"It holds several matrices or tables: {some_of(alike)}.", {name: name for name in alike}
        )
    if rivals and len(usual) != 1:
        raise Unclear(
            f"It holds several matrices or tables: {some_of(list(tables))}.",
            "sheet",
            {name: name for name in sheets},
        )
    return usual[0] if rivals else largest


def _matrices_of_one_grid(found: Mapping[Path, Any], tables: Mapping[str, Path]) -> dict[str, list[str]]:
    """Those of groups, as of boys and girls, which can be read together."""
    groups: dict[tuple[Path, bytes], list[str]] = {}
    for name, path in list(tables.items())[:MOST_LAYERS]:
        if _is_numeric(found[path]) and not name.endswith("]"):
            _, grid = _grid(found[path], _companions(found, path))
            if grid is not None:
                groups.setdefault((path[:-1], "\n".join(as_texts(grid)).encode()), []).append(name)
    return {TOGETHER.join(names): names for names in groups.values() if len(names) > 1}


def _companions(found: Mapping[Path, Any], path: Path) -> dict[str, Array]:
    """The vectors beside or above a matrix, with the columns of frames and narrow matrices there; nearest first."""
    matrix, vectors = found[path].values, dict[str, Array]()
    for depth in reversed(range(len(path))):
        scope = path[:depth]
        if isinstance(around := found.get(scope), Frame) and around.row_names is not None:
            vectors[free_title("name", vectors)] = around.row_names
        for other, variable in found.items():
            if other[:-1] != scope or other == path[: depth + 1] or not other:
                continue
            columns: Any = [(other[-1], variable)] if isinstance(variable, np.ndarray) else []
            if isinstance(variable, Frame):
                columns = _columns(variable)
            elif isinstance(variable, Matrix) and _is_narrow(variable.values, matrix):
                numbered = [f"{other[-1]} {at + 1}" for at in range(variable.values.shape[1])]
                columns = zip(
                    numbered if variable.names[1] is None else variable.names[1],
                    variable.values.T,
                    strict=True,
                )
            for name, entries in columns:
                if len(entries) in matrix.shape:
                    vectors[free_title(name, vectors)] = entries
    return vectors


def _is_narrow(responses: Array, matrix: Array) -> bool:
    return responses.shape[1] <= MOST_RESPONSES and FAR_LARGER * responses.size <= matrix.size


def _runs_one_way(entries: Array) -> bool:
    return entries.dtype.kind in "iuf" and bool(np.isfinite(entries).all()) and is_monotone(entries)


def _are_points(names: Array | None) -> bool:
    """Names such as 900 nm, but not the numbers of rows."""
    if names is None or not all(found := [_POINT.fullmatch(str(name)) for name in names]):
        return False
    points = np.array([float(point[1]) for point in found if point])
    return _runs_one_way(points) and not np.array_equal(points, np.arange(1, len(points) + 1))


def _grid(matrix: Matrix, vectors: dict[str, Array]) -> tuple[int, Array | None]:
    """The axis along which t runs, and its points, which are taken out of `vectors`.

    They are a vector named as t, or else the names along an axis, or else any vector that runs one way.
    """
    shape = matrix.values.shape
    axes = sorted((1, 0), key=lambda axis: -shape[axis])
    running = {name: entries for name, entries in vectors.items() if _runs_one_way(entries)}
    # Sorted ages or responses also run one way, so a vector along the rows must be the longer, or be named as t.
    named = [(axis, name) for axis in axes for name in running if role(name) == "times"]
    unnamed = [(axis, name) for axis in dict.fromkeys((1, axes[0])) for name in running if not role(name)]
    fitting = [(axis, name) for axis, name in named + unnamed if len(running[name]) == shape[axis]]
    headed = [axis for axis in axes if _are_points(matrix.names[axis])]
    if headed:
        fitting = [(axis, name) for axis, name in fitting if axis in headed and role(name) == "times"]
    if fitting:
        return fitting[0][0], vectors.pop(fitting[0][1])
    return (headed[0], matrix.names[headed[0]]) if headed else (1, None)


def _arranged(found: Mapping[Path, Any], path: Path) -> Arranged:
    matrix, vectors = found[path], _companions(found, path)
    axis, grid = _grid(matrix, vectors)
    if grid is None and all(len(entries) != len(matrix.values) for entries in vectors.values()):
        axis = 0
    matrix = matrix if axis else matrix.turned
    columns = {name: entries for name, entries in vectors.items() if len(entries) == len(matrix.values)}
    names = matrix.names[0]
    if names is not None and not any(np.array_equal(names, entries) for entries in columns.values()):
        columns = {free_title("name", columns): names, **columns}
    return Arranged(matrix.values.astype(float), matrix.names[1] if grid is None else grid, columns)


def _stacked(groups: Mapping[str, Arranged]) -> Arranged:
    parts = list(groups.values())
    shared = [title for title in parts[0].columns if all(title in part.columns for part in parts)]
    columns = {title: np.concatenate([as_texts(part.columns[title]) for part in parts]) for title in shared}
    origins = np.repeat([name.rpartition(".")[2] for name in groups], [len(part.values) for part in parts])
    columns[free_title("group", columns)] = origins
    return Arranged(np.vstack([part.values for part in parts]), parts[0].headings, columns)


def _cells(arranged: Arranged, decimal: str) -> Cells:
    known, headings = {}, arranged.headings
    if headings is None:
        known["grid"], headings = "0..1", np.array([f"V{at + 1}" for at in range(arranged.values.shape[1])])
    for title, entries in arranged.columns.items():
        codes = title.lower() == "y" and all(re.fullmatch(r"-?\d+", text) for text in as_texts(entries))
        if codes and len(set(entries)) <= min(MOST_CLASSES, len(entries) / 2):
            known["labels"] = title
    return described_cells(arranged.columns, arranged.values, headings, decimal, **known)


def _data_frame(table: Matrix | Frame) -> Any:
    import pandas as pd

    if isinstance(table, Frame):
        return pd.DataFrame(dict(_columns(table)), index=table.row_names)
    require_cells(*table.values.shape)
    if (
        table.values.dtype == object
        and table.names[1] is None
        and all(isinstance(one, str) for one in table.values[0])
    ):
        return pd.DataFrame(table.values[1:], columns=table.values[0])
    return pd.DataFrame(table.values, *table.names)
