"""The reader's properties. Each takes a random generator, and raises if it does not hold."""

import numpy as np

import explorer as ex
from explorer.data.options import Unclear
from tests.channels import written as channels
from tests.data.files import OLD_WORKBOOK, VALUES, file, read, saved
from tests.fuzz.writing import pick, random_file

SCRAPS = [
    *b', ; " x 9 - . : e # inf 1e999 1e308 1e-320 NA id t label 2024-02-30 01/02/2024 25:61 @data'.split(),
    *(b"", b" ", b"\t", b"\n", b"\r", b"\0", b"\xff", b"\xef\xbb\xbf", "²٣".encode(), b"9" * 400),
]
ARCHIVE = b"@problemName A\n@timeStamps true\n@classLabel true a b\n@data\n(0,1),(1,3):a\n(0,2),(1,2.5):b\n"
DATED = b"date,a,b\n13/01/2024 10:00,1.5,2\n14/01/2024 11:30,2.5,1\n15/01/2024 09:00,3,0.5\n"
WITH_CHANNELS = [
    file(write()).content
    for write in (
        *(channels.value_columns, channels.long_with_column, channels.rows_with_column, channels.blocks),
        *(
            channels.blocks_under_merged_cells,
            channels.columns,
            channels.columns_under_two_lines,
            channels.ts,
        ),
    )
]
OPTIONS = {
    "layout": ["rows", "columns", "long"],
    "header": ["none", 1, 2, 3, 999],
    "ids": ["none", 1, 2, 3, "id"],
    "labels": ["none", 1, 2, 3, "label"],
    "times": ["none", 1, 2, 3],
    "values": [1, 3, "1..2", "2..5", "4..3", ".."],
    "grid": ["0..1", "5..-5", "1e308..-1e308", "1..1.0000000000000002", "a..b"],
    "separator": ["comma", "semicolon", "tab", "space"],
    "decimal": ["point", "comma"],
    "dates": ["dmy", "mdy"],
    "origin": ["shared", "first"],
    "spelling": ["merge", "keep"],
    "channels": ["none", "headings", "sheets", 1, 2, 4, "3,4"],
    "sheet": [1, 2],
    "encoding": ["cp1251", "utf-16", "hex", "?"],
}


def what_is_written_reads_back(rng):
    """Or the reader asks for the one thing that it cannot tell, and then it does."""
    written = random_file(rng)
    try:
        curves = read(written.content)
    except Unclear as question:
        if question.option != "decimal":
            raise
        curves = read(written.content, decimal="comma")
    assert sorted(curves.ids) == sorted(written.ids)
    curves = curves.select(np.array([curves.ids.tolist().index(name) for name in written.ids]))
    np.testing.assert_array_equal(curves.grid, written.grid)
    np.testing.assert_allclose(np.where(curves.filled, np.nan, curves.values), written.values, rtol=1e-12)
    assert (curves.labels if curves.labels is None else curves.labels.tolist()) == written.labels
    assert not curves.notes


def a_mangled_file_gives_data_or_a_sentence(rng, content=None):
    assert_data_or_a_sentence(file(mangled(content or _any_file(rng), rng)), some_options(rng))


def some_options(rng):
    names = rng.choice(list(OPTIONS), pick(rng, [0, 0, 1, 2, 3]), replace=False).tolist()
    return {name: pick(rng, OPTIONS[name]) for name in names}


def assert_data_or_a_sentence(source, options):
    for attempt in (lambda: ex.read_curves(source, **options).values, lambda: ex.read_table(source)):
        try:
            found = attempt()
        except ex.InputError as error:
            assert str(error).endswith((".", "?")), error  # noqa: PT017
        else:
            assert len(found)
            assert not isinstance(found, np.ndarray) or np.isfinite(found).all()


def _any_file(rng):
    others = [OLD_WORKBOOK, saved(np.save, VALUES), ARCHIVE, DATED, pick(rng, WITH_CHANNELS)]
    return pick(rng, others) if rng.random() < 0.3 else random_file(rng).content


def mangled(content, rng):
    content = bytearray(content)
    for _ in range(pick(rng, [0, 1, 1, 2, 4, 12])):
        at = int(rng.integers(min(len(content), pick(rng, [60, 400, 10**9])) + 1))
        match rng.integers(8):
            case 0:
                del content[at:]
            case 1:
                content[at:at] = content[rng.integers(at + 1) : at]
            case 2:  # of the same length, so that a binary file's offsets hold
                content[at : at + 1] = rng.bytes(1)
            case _:
                content[at : at + pick(rng, [0, 1, 3, 40])] = pick(rng, SCRAPS)
    return bytes(content)
