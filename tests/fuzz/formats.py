"""The properties of packed and binary formats, and of several files. Each raises if it does not hold."""

import bz2
import gzip
import io
import lzma
import re
import warnings
import zipfile
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import rdata
from scipy.sparse import csc_array

from explorer.data.files import DataFile
from explorer.data.packed import decompressed
from tests.channels import written as channels
from tests.data.files import (
    GRID,
    IDS,
    LABELS,
    OLD_WORKBOOK,
    VALUES,
    file,
    long,
    saved,
    turned,
    wide,
    workbook,
)
from tests.data.test_instrument_formats import CELLS, FORMS, RECORDS, jcamp, mat
from tests.fuzz.reader import assert_data_or_a_sentence, mangled, some_options
from tests.fuzz.writing import pick

FROM_R = Path(__file__).parents[1] / "data" / "from_r"
COMPRESSIONS = [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA]
SIZES = [0, 1, 2, 3, 6, 8, 14, 19, 254, 255, 65_536, 40_000_000, 2**31 - 1, 2**32 - 1]
NAMES = ["X", "values", "t", "grid", "y", "labels", "ids", "name", "hip", "knee", "channels", "other"]
PIECES = [
    "oats",
    "rye",
    "P01",
    "P02",
    "P03",
    "rep1",
    "rep2",
    "1",
    "a",
    "2024-01-05",
    "hip",
    "knee",
    "ü ß",
    ".",
]


@cache
def whole_files():
    """By format."""
    spectra = [jcamp(table, title) for title, table in FORMS.items()]
    linked = f"##TITLE= all\n##JCAMP-DX= 5\n##DATA TYPE= LINK\n{''.join(spectra)}##END=\n"
    points = jcamp("1, 4; 2, 6\n5, -8", n=3, form="XYPOINTS= (XY..XY)")
    variables = [
        {"X": VALUES, "t": GRID, **CELLS},
        {"study": {"spectra": csc_array(VALUES), "names": np.array(IDS)}},
        {"samples": RECORDS, "layers": np.dstack([VALUES, VALUES])},
    ]
    return {
        "jcamp": [text.encode() for text in (*spectra, linked, points)],
        "matlab": [mat(compressed, **own) for own in variables for compressed in (False, False, True)],
        "r": [decompressed(path.read_bytes()) for path in sorted(FROM_R.glob("*.[rR][dD]*"))],
        "numpy": [channels.npz(), saved(np.savez, X=VALUES, y=LABELS), saved(np.save, VALUES)],
        "xlsx": [channels.sheets(), workbook(A=long()), workbook(A=[["Title"], *turned(wide())])],
        "xls": [OLD_WORKBOOK],
    }


def zipped(members, rng):
    with zipfile.ZipFile(
        packed := io.BytesIO(), "w", pick(rng, COMPRESSIONS[:2] * 4 + COMPRESSIONS)
    ) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, archive.compression)
    return packed.getvalue()


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def damaged(content, rng):
    """A zip mostly inside, since its checksums would stop any other damage at the door."""
    if content.startswith(b"PK") and rng.random() < 0.75:
        members = unzipped(content)
        name = pick(rng, [name for name in members if not re.search("theme|docProps", name)])
        members[name] = damaged(members[name], rng)
        return zipped({own: part for own, part in members.items() if rng.random() > 0.02}, rng)
    if rng.random() < 0.4:
        return mangled(content, rng)
    for _ in range(pick(rng, [1, 1, 2, 4])):
        content = _with_another_size(content, rng)
    return content


def _with_another_size(content, rng):
    """Lengths, types and counts are small whole numbers, in digits or in four bytes."""
    size = pick(rng, SIZES)
    forms = [(rb"\d+", str(size).encode())] * content[:200].isascii() or [
        (rb"[^\0]\0\0\0", size.to_bytes(4, "little")),
        (rb"\0\0\0[^\0]", size.to_bytes(4, "big")),
        (rb"\d+", str(size).encode()),
    ]
    pattern, written = pick(rng, forms)
    if not (places := list(re.finditer(pattern, content))):
        return mangled(content, rng)
    place = pick(rng, places)
    return content[: place.start()] + written + content[place.end() :]


def a_damaged_file_of_any_format_gives_data_or_a_sentence(rng):
    content = damaged(pick(rng, pick(rng, list(whole_files().values()))), rng)
    if rng.random() < 0.1:
        content = mangled(pick(rng, [gzip, bz2, lzma]).compress(content), rng)
    assert_data_or_a_sentence(file(content), some_options(rng))


def any_variables_give_data_or_a_sentence(rng):
    """Whole files that hold arrays of any shape and kind, as MATLAB, NumPy or R would save them."""
    variables = {pick(rng, NAMES): _any_array(rng) for _ in range(rng.integers(1, 6))}
    match pick(rng, ["matlab", "numpy", "r"]):
        case "matlab":
            plain = {
                name: one.astype(str) if one.dtype.kind in "mM" else one for name, one in variables.items()
            }
            content = mat(**pick(rng, [plain, {"study": plain}, {"cells": _as_cells(plain.values())}]))
        case "numpy":
            content = (
                saved(np.savez, **variables) if len(variables) > 1 else saved(np.save, *variables.values())
            )
        case _:
            content = _from_r(variables, rng)
    assert_data_or_a_sentence(file(content), some_options(rng))


def _any_array(rng):
    shape = pick(
        rng, [(6, 8)] * 4 + [(6,), (8,)] * 3 + [(8, 6), (6, 1), (6, 2), (6, 8, 2), (1,), (0,), (0, 8), ()]
    )
    numbers = np.asarray(pick(rng, [rng.normal(size=shape), np.arange(np.prod(shape)).reshape(shape)]), float)
    whole = numbers.astype(int)
    odd = np.where(rng.random(shape) < pick(rng, [0.2, 1]), pick(rng, [np.nan, np.inf, 1e300, 0]), numbers)
    words = np.array(["a", "b", "", "NA", "7", "2024-01-05"])[whole % pick(rng, [2, 6])]
    others = [whole.astype(kind) for kind in (bool, np.uint8, np.float32, complex, "M8[D]", "m8[s]", "S3")]
    return np.asarray(pick(rng, [numbers] * 4 + [whole, odd, odd, words, words, pick(rng, others)]))


def _as_cells(arrays):
    cells = np.empty(len(arrays), object)
    for at, array in enumerate(arrays):
        cells[at] = array
    return cells


def _from_r(variables, rng):
    plain = {
        name: one.astype(str if one.dtype.kind in "mMSU" else one.dtype) for name, one in variables.items()
    }
    plain = {name: one.ravel() if one.dtype.kind == "U" else one for name, one in plain.items()}
    plain = {name: one.astype(float) if one.dtype.kind in "uf" else one for name, one in plain.items()}
    if rng.random() < 0.3:
        plain["frame"] = pd.DataFrame({"id": IDS, "dose": VALUES[:, 0]})
    with TemporaryDirectory() as folder:
        pick(rng, [rdata.write_rds, rdata.write_rda])(path := Path(folder, "saved"), plain)
        return path.read_bytes()


def several_files_give_data_or_a_sentence(rng):
    """Dropped together, in a zip or in a folder. Most are alike, and some describe the others or are damaged."""
    usual, members = pick(rng, WRITERS), {}
    for _ in range(pick(rng, [2, 3, 6, 12])):
        folder = pick(rng, ["", "", "", "oats/", "rye/"])
        name = (
            folder
            + "_".join(pick(rng, PIECES) for _ in range(rng.integers(1, 4)))
            + "x" * (rng.random() < 0.1)
        )
        content = file((usual if rng.random() < 0.9 else pick(rng, WRITERS))(rng)).content
        members[name + pick(rng, [".csv"] * 8 + [".txt", ".md"])] = content
    if rng.random() < 0.3:
        ids = pick(rng, [IDS, list(members), [Path(name).stem for name in members]])
        members["about.csv"] = file(_about(ids, rng)).content
    if rng.random() < 0.4:
        name = pick(rng, list(members))
        members[name] = damaged(members[name], rng)
    options = some_options(rng)
    match pick(rng, ["dropped", "zip", "folder"]):
        case "dropped":
            assert_data_or_a_sentence(channels.folder(members), options)
        case "zip":
            content = zipped(members, rng)
            assert_data_or_a_sentence(
                DataFile("all.zip", mangled(content, rng) if rng.random() < 0.3 else content), options
            )
        case _:
            with (
                TemporaryDirectory() as folder,
                warnings.catch_warnings(action="ignore", category=UserWarning),
            ):
                for name, content in members.items():
                    Path(folder, name).parent.mkdir(exist_ok=True)
                    Path(folder, name).write_bytes(content)
                assert_data_or_a_sentence(folder, options)


def _grid(rng):
    return pick(
        rng, [GRID] * 6 + [GRID + rng.random(), GRID[::-1], GRID / 1000, np.sort(rng.random(8)) + 850]
    )


def _about(ids, rng):
    rows = [[name, pick(rng, LABELS), pick(rng, PIECES[2:5]), rng.random()] for name in ids]
    return [[pick(rng, ["id", "file", ""]), "group", "patient", "dose"], *rows, *rows[: pick(rng, [0, 0, 1])]]


WRITERS = [
    lambda rng: turned([["nm", *_grid(rng)], ["Absorbance", *pick(rng, VALUES)]]),
    lambda rng: turned([_grid(rng), pick(rng, VALUES)]),
    lambda rng: turned([["t", *_grid(rng)], ["hip", *pick(rng, VALUES)], ["knee", *pick(rng, VALUES)]]),
    lambda rng: wide(_grid(rng)),
    lambda rng: long(grid=_grid(rng)),
    lambda rng: channels.value_columns(),
    lambda rng: _about(IDS, rng),
    lambda rng: pick(rng, pick(rng, list(whole_files().values()))),
]
