"""Tells a file's format from its content, and turns it into cells."""

import io
import zipfile

from explorer.data.archive import archive_cells, data_mark
from explorer.data.arrays import npy_cells, npz_cells
from explorer.data.cells import Cells
from explorer.data.delimited import as_utf8, delimited_cells, with_plain_lines
from explorer.data.files import DataFile
from explorer.data.jcamp import is_jcamp, jcamp_cells
from explorer.data.matlab import is_matlab, matlab_variables
from explorer.data.options import Choices
from explorer.data.packed import ZIP, decompressed, is_one_document, require_unpacked, unpacking
from explorer.data.r_files import is_r_file, r_variables
from explorer.data.variables import variable_cells
from explorer.data.workbooks import workbook_cells
from explorer.stats.checks import InputError
from explorer.stats.memo import remembered


def file_cells(file: DataFile, choices: Choices) -> Cells:
    version = choices.sheet, choices.separator, choices.decimal, choices.encoding
    return remembered(file, "cells", lambda: parsed(file.content, choices), version=version)


def parsed(content: bytes, choices: Choices) -> Cells:
    content = decompressed(content)
    if is_matlab(content):
        return variable_cells(matlab_variables(content), choices)
    if is_r_file(content):
        return variable_cells(r_variables(content), choices)
    if is_jcamp(content):
        return jcamp_cells(content, choices)
    if content.startswith(b"\x93NUMPY"):
        return npy_cells(content, choices)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        return workbook_cells(content, choices)
    if content.startswith(ZIP):
        with unpacking():
            return _unpacked(content, choices)
    text = with_plain_lines(as_utf8(content, choices.encoding))
    if not text or text.isspace():
        raise InputError("It is empty.")
    return archive_cells(text, mark, choices) if (mark := data_mark(text)) else delimited_cells(text, choices)


def _unpacked(content: bytes, choices: Choices) -> Cells:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if not is_one_document(archive.namelist()):
            raise InputError("It is a zip with no data files, or one inside another: unpack it first.")
        sizes = [(member.filename, member.file_size) for member in archive.infolist()]
        # A workbook's pictures are never unpacked, and an .npz file asks for room array by array.
        sheets = sum(size for name, size in sizes if name.endswith(".xml"))
        require_unpacked(sum(size for _, size in sizes), held=sheets)
        if all(name.endswith(".npy") for name in archive.namelist()):
            return npz_cells(archive, choices)
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError(
                "It is neither an .xlsx workbook nor an .npz file: save the table as one, or as CSV."
            )
    return workbook_cells(content, choices)
