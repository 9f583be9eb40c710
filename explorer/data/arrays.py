"""Cells from NumPy's .npy and .npz files. Pickles are never loaded."""

import io
import math
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, NamedTuple

import numpy as np

from explorer.data.cells import MOST_CELLS, TEXT_BYTES, Cells, frame_cells, require_cells
from explorer.data.channel_names import are_quantities
from explorer.data.options import Choices, Unclear, WhichChannel, chosen_sheet
from explorer.data.pairing import require_channels
from explorer.data.room import require_room
from explorer.stats.channel_input import split_channels
from explorer.stats.checks import Array, InputError
from explorer.stats.column_names import role


def npy_cells(content: bytes, choices: Choices) -> Cells:
    file = io.BytesIO(content)
    require_room(_header(file, len(content)).unpacked_bytes)
    array = _load(file)
    return _layer_cells(array, {}, choices.sheet) if _has_layers(array.shape) else _cells(array, {})


def npz_cells(archive: zipfile.ZipFile, choices: Choices) -> Cells:
    """Only the chosen matrix and the vectors are unpacked."""
    import pandas as pd

    members, headers = {member.filename.removesuffix(".npy"): member for member in archive.infolist()}, {}
    for name, member in members.items():
        with archive.open(member) as file:
            headers[name] = _header(file, member.file_size)
    tables = [name for name, header in headers.items() if len(header.shape) > 1 or header.kind.names]
    named = [name for name in tables if name.lower() in ("values", "x", "data", "curves")]
    if (
        len(named or tables) == 1
        and _has_layers(headers[(named or tables)[0]].shape)
        and choices.sheet not in tables
    ):
        layer, choices = choices.sheet, Choices()
    else:
        layer = ""
    if not (choices.sheet or named) and are_quantities(tables):
        raise WhichChannel("It holds several matrices.", {name: name for name in tables})
    if not choices.sheet and len(named or tables) > 1:
        raise Unclear(
            "It holds several matrices.", "sheet", {name: headers[name].words(name) for name in tables}
        )
    chosen = [chosen_sheet(choices.sheet, tables)] if choices.sheet and tables else (named or tables)[:1]
    wanted = chosen + [
        name for name, header in headers.items() if len(header.shape) == 1 and name not in tables
    ]
    require_room(sum(headers[name].unpacked_bytes for name in wanted))
    require_cells(sum(math.prod(headers[name].shape) for name in wanted if name not in chosen), 1)
    arrays = {}
    for name in wanted:
        with archive.open(members[name]) as file:
            arrays[name] = _load(file)
    if not chosen:
        if len({len(vector) for vector in arrays.values()}) != 1:
            raise InputError("It holds neither a matrix nor columns of one length.")
        return frame_cells(pd.DataFrame(arrays, copy=False))
    if _has_layers((array := arrays.pop(chosen[0])).shape) and not choices.sheet:
        return _layer_cells(array, arrays, layer)
    cells = _cells(array, arrays)
    cells.sheets, cells.known["sheet"] = tables, chosen[0]
    return cells


class _Header(NamedTuple):
    shape: tuple[int, ...]
    kind: np.dtype

    @property
    def unpacked_bytes(self) -> int:
        """Text becomes a Python object for each entry. An array with no entries may still have many rows."""
        kinds = [self.kind[name] for name in self.kind.names] if self.kind.names else [self.kind]
        each = sum(max(8, one.itemsize * (4 if one.kind == "S" else 1)) for one in kinds)
        each += TEXT_BYTES * sum(one.kind in "SU" for one in kinds)
        return each * math.prod(max(1, side) for side in self.shape)

    def words(self, name: str) -> str:
        return f"{name} ({' × '.join(f'{side:,}' for side in self.shape)})"


def _header(file: IO[bytes], size: int) -> _Header:
    formats = np.lib.format
    with _as_array():
        major, _ = formats.read_magic(file)
        shape, _, kind = (formats.read_array_header_1_0 if major == 1 else formats.read_array_header_2_0)(
            file
        )
    if kind.hasobject:
        raise InputError("It holds pickled objects, which are never loaded: save plain numbers or text.")
    if (entries := math.prod(max(1, side) for side in shape)) > MOST_CELLS:
        raise InputError(f"An array has {entries:,} entries, and the limit is {MOST_CELLS:,}.")
    if math.prod(shape) * kind.itemsize > size:
        raise InputError("It cannot be read as a NumPy array (it is cut short).")
    return _Header(shape, kind)


def _load(file: IO[bytes]) -> Array:
    file.seek(0)
    with _as_array():
        array = np.lib.format.read_array(file, allow_pickle=False)
    if array.dtype.kind == "c":
        raise InputError("It holds complex numbers: save their real part or their modulus.")
    return _legible(array)


def _legible(array: Array) -> Array:
    """Bytes become text. NumPy does not check that the four bytes of each letter are one."""
    if names := array.dtype.names:
        fields = [_legible(array[name]) for name in names]
        kinds = [(name, one.dtype, one.shape[array.ndim :]) for name, one in zip(names, fields, strict=True)]
        return np.rec.fromarrays(fields, kinds, array.shape).view(np.ndarray)
    if array.dtype.kind == "U":
        with _as_array():
            array.astype(array.dtype.newbyteorder("<")).tobytes().decode("utf-32-le")
    return np.char.decode(array, "latin-1") if array.dtype.kind == "S" else array


@contextmanager
def _as_array() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # a damaged header fails in many ways
        raise InputError(f"It cannot be read as a NumPy array ({error}).") from None


def _has_layers(shape: tuple[int, ...]) -> bool:
    return len(shape) == 3 and min(shape) > 1


def _layer_cells(array: Array, vectors: dict[str, Array], choice: str) -> Cells:
    """One channel of curves × points × channels, or of curves × channels × points."""
    names = [str(name) for name in vectors.pop("channels", ())]
    n_points = next((len(vector) for name, vector in vectors.items() if role(name) == "times"), None)
    require_channels(len(names) or min(array.shape[1:]))
    layers = split_channels(array, n_points, names)
    if not choice:
        raise WhichChannel(f"The array has the shape {array.shape}.", {name: name for name in layers})
    cells = _cells(layers[sheet := chosen_sheet(choice, list(layers))], vectors)
    cells.sheets, cells.known = list(layers), {"layout": "rows"} | cells.known | {"sheet": sheet}
    return cells


def _cells(array: Array, vectors: dict[str, Array]) -> Cells:
    """`vectors` may hold the grid, the labels and the ids."""
    import pandas as pd

    if array.dtype.names and array.ndim == 1:
        return frame_cells(pd.DataFrame(array))
    values = np.atleast_2d(array.squeeze() if array.ndim > 2 else array)
    if values.ndim != 2 or array.dtype.names:
        raise InputError(f"The array has the shape {array.shape}, where curves × points is needed.")
    require_cells(*values.shape)
    roles = {name: "labels" if name.lower() == "y" else role(name) for name in vectors}
    grids = [name for name in vectors if roles[name] == "times"] or [
        name for name in vectors if not roles[name] and len(vectors[name]) == values.shape[1] != len(values)
    ]
    grid: Any = vectors.pop(grids[0]) if grids else None
    if grid is not None and len(grid) != values.shape[1]:
        if len(grid) != len(values):
            raise InputError(f"{grids[0]} has {len(grid):,} points, which does not fit {values.shape}.")
        values = values.T
    frame = pd.DataFrame(values, columns=grid, copy=False)
    beside = {name: vector for name, vector in vectors.items() if len(vector) == len(values)}
    if grid is None and not beside:
        return frame_cells(frame)
    described = pd.DataFrame(
        {"label" if name.lower() == "y" else name: item for name, item in beside.items()}
    )
    known = {"layout": "rows", "values": f"column {len(beside) + 1}..column {len(beside) + values.shape[1]}"}
    joined = pd.concat([described, frame], axis=1)
    return frame_cells(joined, known | ({"grid": "0..1"} if grid is None else {}))
