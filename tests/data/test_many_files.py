"""Several files, a folder or a zip, read as one set of curves or one table."""

import gzip
import io
import zipfile
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import explorer as ex
from explorer.data import files as file_limits
from explorer.data.files import DataFile, bundle, open_file
from explorer.data.options import Choices, Unclear
from explorer.data.reader import file_outline, file_reading
from explorer.data.room import allowance
from tests.data.files import GRID, IDS, LABELS, VALUES, assert_clean, file, long, text, turned, wide, workbook

CASE = Path(__file__).parents[1] / "cases" / "one_file_each"
FINE = np.arange(400.0, 500, 2)


def spectrum(level, grid=FINE, headings=("nm", "Absorbance")):
    """A straight line, which interpolation leaves as it is."""
    return [list(headings), *([t, level + t / 128] for t in grid)]


def dropped(contents):
    return bundle([file(content, name) for name, content in contents.items()])


def named(names):
    return ex.read_curves(dropped({name: spectrum(at, FINE[:8]) for at, name in enumerate(names)}))


def zipped(contents, name="all.zip"):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for member, content in contents.items():
            archive.writestr(member, file(content).content)
    return DataFile(name, packed.getvalue())


@pytest.mark.parametrize("form", ["folder", "list", "zip", "dropped"])
def test_an_instruments_files_give_one_absorbance_each(form):
    paths = sorted(CASE.iterdir())
    contents = {f"run/{path.name}": path.read_bytes() for path in paths}
    source = {"folder": CASE, "list": paths[::-1], "zip": zipped(contents), "dropped": dropped(contents)}[
        form
    ]
    curves = ex.read_curves(open_file(source))
    assert curves.ids.tolist() == ["barley_1", "barley_2", "wheat_1", "wheat_2"]
    assert curves.labels.tolist() == ["barley", "barley", "wheat", "wheat"]
    assert (curves.m, curves.t_name, curves.value_name) == (20, "Wavelength (nm)", "Absorbance")
    assert curves.design.independent
    for values, path in zip(curves.values, paths, strict=True):
        t, absorbance = np.loadtxt(path, delimiter=",", skiprows=4, usecols=(0, 1)).T
        np.testing.assert_allclose(values, np.interp(curves.grid, t, absorbance), atol=1e-12)
    assert "interpolated onto 20 points from 1600.6 to 2400" in " ".join(curves.notes)


def test_one_such_file_gives_its_absorbance_and_names_the_rest():
    with pytest.warns(UserWarning, match="Reference signal, Sample signal"):
        curves = ex.read_curves(CASE / "wheat_1.csv")
    assert (curves.n, curves.values[0, 0]) == (1, 1.024)


def test_options_apply_to_each_file_and_labels_to_the_whole():
    folder = open_file(CASE)
    signal = ex.read_curves(folder, values="Sample signal", labels="name part 2")
    assert (signal.values[1, 0], signal.labels.tolist()) == (801628, [1, 2, 1, 2])
    assert ex.read_curves(folder, labels="none").labels is None
    books = {
        f"{name}.xlsx": workbook(raw=spectrum(0), fixed=spectrum(at + 5)) for at, name in enumerate("ab")
    }
    np.testing.assert_allclose(ex.read_curves(dropped(books), sheet="fixed").values, [[5], [6]] + FINE / 128)


def test_the_preview_is_of_the_stacked_table_or_of_the_file_in_question():
    outline, reading = file_outline(folder := open_file(CASE), Choices()), file_reading(folder, Choices())
    assert outline.cells.column(outline.body, reading.places["labels"][0]) == reading.curves.labels.tolist()
    np.testing.assert_array_equal(outline.cells.numbers[1:, reading.places["values"]], reading.curves.values)
    rows = [["time", "load", "strain"], *([t, t / 2, t / 4] for t in FINE)]
    trials = dropped({"one.csv": rows, "two.csv": rows})
    with pytest.raises(Unclear, match="different quantities") as asked:
        file_reading(trials, Choices())
    assert file_outline(trials, Choices()).titles == rows[0]
    assert [ex.read_curves(trials, values=answer).n for answer in asked.value.answers] == [2, 2, 4]


def crossed(pattern, *levels):
    return [pattern.format(*entries) for entries in product(*levels)]


GRAINS, FOUR, THREE = ("oats", "wheat"), range(1, 5), range(1, 4)


@pytest.mark.parametrize(
    ("names", "classes", "subjects"),
    [
        (crossed("{}_{}.csv", GRAINS, range(1, 13)), GRAINS, 24),
        (crossed("{}{}.txt", GRAINS, FOUR), GRAINS, 8),
        (crossed("2024-03-01 {} ({}).CSV", GRAINS, FOUR), GRAINS, 8),
        (crossed("{}_rep{}.csv", GRAINS, FOUR), GRAINS, 8),
        (crossed("{}_{}.csv", ("durum_wheat", "oats"), FOUR), ("durum wheat", "oats"), 8),
        (crossed("{}/{}.csv", GRAINS, FOUR), GRAINS, 8),
        (crossed("{}_{}_{}.csv", GRAINS, FOUR, THREE), GRAINS, 8),
        (crossed("{}_{}{}.csv", GRAINS, FOUR, "ab"), GRAINS, 8),
        (crossed("{}_{}_{}.csv", GRAINS, ("dry", "wet"), range(1, 7)), GRAINS, 24),
        (crossed("sample{}_rep{}.csv", THREE, (1, 2)), (), 3),
        (crossed("{:03}-{}.csv", range(6), (1, 2)), (), 6),
        (crossed("P0{}_{}.csv", FOUR, ("after", "before")), ("after", "before"), 4),
        (crossed("{}/P0{}_trial{}.csv", ("after", "before"), FOUR, (1, 2)), ("after", "before"), 4),
        (crossed("{}_{}.csv", IDS, ("left", "right")), ("left", "right"), 6),
        (crossed("{}_{}.csv", IDS, (1, 2)), (), 6),
        (crossed("subject{}/scan{}.csv", THREE, THREE), (), 3),
        (crossed("group{}_{}.csv", (1, 2), FOUR), ("group1", "group2"), 8),
        (crossed("scan.{}", FOUR), (), 4),
        ([f"{name}.csv" for name in IDS], (), 6),
    ],
    ids=lambda value: value[-1] if isinstance(value, list) else "",
)
def test_names_give_classes_and_subjects(names, classes, subjects):
    curves = named(names)
    assert (curves.classes, curves.design.n_subjects, len(set(curves.ids))) == (classes, subjects, len(names))


@pytest.mark.parametrize(
    ("names", "titles"),
    [
        (
            crossed("S0{}_{}_trial{}.csv", FOUR, ("shod", "barefoot"), (1, 2)),
            ["subject", "barefoot or shod", "trial"],
        ),
        (crossed("{}_{}.csv", ("oats", "rye", "wheat"), FOUR), ["oats or rye or wheat", "name part 2"]),
        (crossed("{}_{}.csv", ("oats", "rice", "rye", "wheat"), FOUR), ["class", "name part 2"]),
        (crossed("{}_{}.csv", ("healthy", "patient"), FOUR), ["healthy or patient", "name part 2"]),
    ],
)
def test_the_parts_of_names_get_titles_that_read_well(names, titles):
    curves = named(names)
    assert list(curves.info) == ["file", *titles]
    assert curves.design.n_subjects == (4 if "subject" in titles else len(names))


def test_files_come_in_the_order_of_their_numbers_and_none_is_taken_for_a_total():
    curves = named(["s10.csv", "s2.csv", "s1.csv"])
    assert curves.ids.tolist() == ["s1", "s2", "s10"]
    np.testing.assert_allclose(curves.values[:, 0] - FINE[0] / 128, [2, 1, 0])
    curves = named(["a.csv", "b.csv", "c.csv", "mean.csv"])
    assert curves.n == 4 or "Left out" in curves.notes[0]


@pytest.mark.parametrize(
    ("other", "grid", "words"),
    [
        (FINE[::-1], FINE, ""),
        (FINE + 0.3, np.r_[400.3, FINE[1:]], "interpolated"),
        (np.arange(400.0, 499, 7), FINE, "1 of 3 files (c.csv) were interpolated"),
        (FINE[:-3], FINE[:-3], "the ends of a.csv, b.csv"),
    ],
)
def test_grids_that_differ_a_little_become_one(other, grid, words):
    curves = ex.read_curves(
        dropped({"a.csv": spectrum(0), "b.csv": spectrum(1), "c.csv": spectrum(2, other)})
    )
    np.testing.assert_allclose(curves.grid, grid)
    np.testing.assert_allclose(curves.values, np.arange(3)[:, None] + grid / 128)
    assert words in " ".join(curves.notes)
    assert bool(curves.notes) == bool(words)


def test_a_short_file_has_a_gap_and_crops_no_other():
    contents = {f"{at}.csv": spectrum(at) for at in range(5)} | {"short.csv": spectrum(2, FINE[:25])}
    curves = ex.read_curves(dropped(contents))
    assert curves.filled.sum(axis=1).tolist() == [0, 0, 0, 0, 0, 25]
    assert "short.csv" in curves.notes[0]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (spectrum(0, FINE + 500), "odd.csv runs from 900 to 998 and .* from 400 to 498"),
        (spectrum(0, FINE * 3 - 750, ("shift (cm-1)", "Absorbance")), "odd.csv has its grid in cm-1"),
        ("", "odd.csv: It is empty"),
        (text(spectrum(0)).replace("3.25\n", "high\n"), "odd.csv: Line 10, column 2 holds 'high'"),
    ],
    ids=["apart", "units", "empty", "word"],
)
def test_a_file_that_does_not_fit_is_named(content, words):
    usual = {f"{name}.csv": spectrum(0, headings=("t (nm)", "Absorbance")) for name in "abcd"}
    with pytest.raises(ex.InputError, match=words):
        ex.read_curves(dropped(usual | {"odd.csv": content}))


def test_another_quantity_among_the_files_is_pointed_out():
    other = spectrum(0, headings=("nm", "Transmittance"))
    curves = ex.read_curves(dropped({"a.csv": spectrum(0), "b.csv": spectrum(1), "c.csv": other}))
    assert "c.csv (Transmittance)" in curves.notes[0]


def test_what_holds_no_data_is_left_out_with_a_note_and_litter_without(tmp_path):
    contents = {"a.csv": spectrum(0), "b.csv": spectrum(1), "README.txt": "1,2\n3,4", "setup.png": b"\x89PNG"}
    contents |= {"run.log": "all well", ".DS_Store": b"\0", "__MACOSX/._a.csv": b"\0", "Thumbs.db": b"\0"}
    for name, content in contents.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(file(content).content)
    for source in (open_file(tmp_path), zipped(contents), dropped(contents)):
        curves = ex.read_curves(source)
        assert curves.ids.tolist() == ["a", "b"]
        assert [note.rpartition(": ")[2] for note in curves.notes] == ["README.txt, setup.png.", "run.log."]


def test_a_single_table_reads_the_same_however_it_is_packed():
    assert_clean(ex.read_curves(zipped({"data/mine.csv": wide(), "__MACOSX/data/._mine.csv": b"\0"})))
    assert_clean(ex.read_curves(zipped({"mine.xlsx": workbook(A=wide())})))
    assert_clean(ex.read_curves(file(gzip.compress(text(wide()).encode()))))
    assert ex.read_table(zipped({"mine.csv": wide()})).equals(ex.read_table(file(wide())))


def test_a_zip_for_each_class_counts_as_a_folder():
    zips = [zipped({"1.csv": spectrum(0), "2.csv": spectrum(1)}, f"{name}.zip") for name in GRAINS]
    assert ex.read_curves(zips).labels.tolist() == ["oats", "oats", "wheat", "wheat"]


@pytest.mark.parametrize("layout", ["rows", "columns", "long"])
def test_batches_are_stacked(layout):
    def batch(rows):
        own = {"values": VALUES[rows], "ids": IDS[rows], "labels": LABELS[rows]}
        return {"rows": wide(**own), "columns": turned(wide(**own)), "long": long(**own)}[layout]

    curves = ex.read_curves(dropped({"batch1.csv": batch(slice(3)), "batch2.csv": batch(slice(3, 6))}))
    assert_clean(curves)
    assert curves.info["file"].tolist() == ["batch1"] * 3 + ["batch2"] * 3


def unlabelled(values, ids):
    return [["id", *GRID], *([name, *row] for name, row in zip(ids, values.tolist(), strict=False))]


def test_a_file_for_each_condition_pairs_the_ids_and_one_for_each_person_does_not():
    curves = ex.read_curves(
        dropped({"after.csv": unlabelled(VALUES + 1, IDS), "before.csv": unlabelled(VALUES, IDS)})
    )
    assert (curves.classes, curves.design.n_subjects, curves.design.paired) == (("after", "before"), 6, True)
    people = ex.read_curves(dropped({f"{name}.csv": unlabelled(VALUES, ["try 1", "try 2"]) for name in IDS}))
    assert people.labels is None
    assert people.subjects.tolist() == np.repeat(IDS, 2).tolist()


def test_a_table_among_the_files_is_joined():
    responses = [
        ["sample", "protein", "kind"],
        *([name, at + 0.5, LABELS[at]] for at, name in enumerate(IDS)),
    ]
    responses[1:] = responses[:0:-1]
    each = {
        f"{name}.csv": [["nm", "y"], *zip(GRID, row, strict=True)]
        for name, row in zip(IDS, VALUES, strict=True)
    }
    for spectra in ({"spectra.csv": unlabelled(VALUES, IDS)}, each):
        curves = ex.read_curves(dropped(spectra | {"responses.csv": responses}))
        assert_clean(curves)
        assert curves.info["protein"].tolist() == [0.5, 1.5, 2.5, 3.5, 4.5, 5.5]
        assert curves.notes == ("responses.csv describes the curves, and was joined by its column sample.",)


def test_a_table_with_numbers_for_ids_is_not_taken_for_a_curve():
    responses = [["id", "protein", "patient"], *([at, at / 4, f"p{at % 3}"] for at in range(1, 7))]
    spectra = {f"s_{at:02}.csv": spectrum(at, np.arange(1.0, 9)) for at in range(1, 7)}
    curves = ex.read_curves(dropped(spectra | {"samples.csv": responses}))
    assert curves.info["protein"].tolist() == [at / 4 for at in range(1, 7)]
    assert curves.subjects.tolist() == ["p1", "p2", "p0"] * 2


def test_curves_of_the_same_samples_on_another_axis_are_not_joined():
    with pytest.raises(ex.InputError, match="no common grid"):
        ex.read_curves(dropped({"nir.csv": wide(), "raman.csv": wide(GRID + 1000)}))


def test_tables_with_the_same_columns_are_stacked():
    parts = {"east.csv": "id,y\n1,2.5\n2,3.5\n", "west.csv": "y,id\n4.5,a7\n5.5,a8\n"}
    assert ex.read_table(dropped(parts)).to_dict("list") == {
        "file": ["east", "east", "west", "west"],
        "id": ["1", "2", "a7", "a8"],
        "y": [2.5, 3.5, 4.5, 5.5],
    }
    with pytest.raises(ex.InputError, match=r"x\.csv and east\.csv cannot be stacked.* z"):
        ex.read_table(dropped(parts | {"x.csv": "id,y,z\n1,2,3\n4,5,7\n"}))


def test_the_limits_hold_for_the_total(tmp_path, monkeypatch):
    with pytest.raises(ex.InputError, match="no data files"):
        ex.read_curves(tmp_path)
    for name in "abc":
        with (tmp_path / f"{name}.csv").open("wb") as opened:
            opened.truncate(40_000_000)
    with pytest.raises(ex.InputError, match="Together the 3 files are larger than the limit of 100 MB"):
        ex.read_curves(tmp_path)
    blanks = b" " * 2_000_000
    for packed in (zipped({"a.csv": blanks, "b.csv": blanks}), file(gzip.compress(2 * blanks))):
        with (
            allowance(3_000_000),
            pytest.raises(ex.InputError, match="Unpacked, it would take at least 4 MB"),
        ):
            ex.read_curves(packed)
    monkeypatch.setattr(file_limits, "MOST_FILES", 2)
    for source in (tmp_path, list(tmp_path.iterdir()), zipped(dict.fromkeys("abc", "1"))):
        with pytest.raises(ex.InputError, match="more files than the limit of 2"):
            ex.read_curves(source)


def test_a_list_that_cannot_be_read_says_why():
    for source, words in [
        ([], "no files"),
        ([CASE / "wheat_1.csv", CASE / "rye.csv"], "Cannot read .*rye.csv"),
        ([CASE / "wheat_1.csv"] * 2, "more than one file called wheat_1.csv"),
        ([[1.0, 2.0]], "Expected the path"),
    ]:
        with pytest.raises(ex.InputError, match=words):
            ex.read_curves(source)
