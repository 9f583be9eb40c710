"""Files of several channels."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

import explorer as ex
from explorer.data.channel_names import are_quantities
from explorer.data.curve_export import exported_columns
from explorer.data.files import DataFile
from explorer.data.options import Choices, Unclear
from explorer.data.reader import file_reading
from tests.channels import written
from tests.channels.written import HIP, KNEE, assert_both
from tests.data.files import GRID, IDS, LABELS, assert_clean, file, read, saved, wide, workbook

UNIT_GRID = np.linspace(0, 1, len(GRID))


def as_file(content):
    return content if isinstance(content, DataFile) else file(content)


@pytest.mark.parametrize(
    ("write", "expected"),
    [
        (written.value_columns, {}),
        (written.blocks, {}),
        (lambda: written.blocks("{name}.{t}"), {}),
        (lambda: written.blocks("{name} {t} nm"), {}),
        (lambda: written.blocks("{t}_{name}"), {}),
        (written.interleaved, {}),
        (written.blocks_under_merged_cells, {}),
        (written.npz, {}),
        (written.file_for_each_curve, {"labels": None}),
        (written.ts, {"ids": None, "grid": UNIT_GRID, "names": ("dimension 1", "dimension 2")}),
        (
            lambda: saved(np.save, np.stack([HIP, KNEE], axis=1)),
            {"ids": None, "labels": None, "grid": UNIT_GRID, "names": ("channel 1", "channel 2")},
        ),
        (lambda: saved(savemat, {**written.BOTH, "t": GRID}), {"ids": None, "labels": None}),
        (
            lambda: saved(savemat, {"walk": np.dstack([HIP, KNEE]), "t": GRID}),
            {"ids": None, "labels": None, "names": ("channel 1", "channel 2")},
        ),
    ],
)
def test_a_file_that_can_only_hold_channels_needs_no_option(write, expected):
    curves = ex.read_curves(as_file(write()))
    assert_both(curves, **expected)
    assert not curves.notes


@pytest.mark.parametrize(
    ("write", "choice", "n", "labels"),
    [
        (written.long_with_column, "joint", 12, LABELS),
        (lambda: written.long_with_column("which"), "which", 12, LABELS),
        (written.rows_with_column, "channel", 12, LABELS),
        (written.columns, "headings", 12, None),
        (lambda: written.columns("{name}.{id}"), "headings", 12, None),
        (written.columns_under_two_lines, "line 2", 12, None),
        (written.sheets, "hip,knee", 6, LABELS),
        (written.file_for_each_channel, "file", 12, LABELS),
    ],
)
def test_a_file_that_can_hold_one_quantity_is_read_so_and_names_the_option(write, choice, n, labels):
    source = as_file(write())
    single = file_reading(source, Choices())
    assert (single.curves.n, len(single.curves.channels), single.possible_channels) == (n, 1, choice)
    assert any(f"channels to {choice}." in note for note in single.curves.notes)
    assert_both(ex.read_curves(source, channels=choice), labels=labels)
    assert not any("channels" in note for note in ex.read_curves(source, channels="none").notes)


@pytest.mark.parametrize(
    ("names", "are"),
    [
        (["Hip", "Knee"], True),
        (["hip angle", "knee angle"], True),
        (["acc_x", "acc_y"], True),
        (["ch1", "ch2"], True),
        (["flow (l)", "load (kg)"], True),
        (["force before", "force after"], False),
        (["ann (cm)", "bo (cm)"], False),
        (["day 1", "day 2"], False),
        (["left", "right"], False),
    ],
)
def test_conditions_are_not_taken_for_quantities(names, are):
    assert are_quantities(names) == are


def test_the_options_pick_among_the_channels():
    header, *body = written.value_columns()
    rows = [[*header, "ankle"], *([*row, -row[3]] for row in body)]
    assert read(rows).channels == ("hip", "knee", "ankle")
    assert read(rows, channels=["ankle", "hip"]).channels == ("ankle", "hip")
    assert_both(read(rows, values=("hip", "knee")))
    assert_clean(read(rows, values="knee"), values=KNEE)
    assert_clean(read(written.blocks(), values="knee_850..knee_864"), values=KNEE)
    for content, option in ((rows, "values"), (written.blocks(), "values"), (written.ts(), "sheet")):
        with pytest.raises(Unclear) as asked:
            read(content, channels="none")
        assert asked.value.option == option


def test_clocks_and_flags_are_no_channels_and_an_error_bar_brings_a_question():
    header, *body = written.value_columns()
    more = ([*row, at % 8, row[2] + at // 8, at % 3 // 2] for at, row in enumerate(body))
    curves = read([[*header, "frame", "age", "contact"], *more], times="t")
    assert_both(curves)
    assert curves.notes == ("Columns not read: frame, age, contact.",)
    with pytest.raises(Unclear, match="Which column holds the values"):
        read([[*header[:3], "mean", "sd"], *body])


def test_channels_are_not_sought_where_there_are_no_curves():
    with pytest.raises(Unclear, match="no curves that could be channels"):
        read([["t", "remark"], *([t, "fine"] for t in range(8))], layout="columns", channels="headings")


def two_measurements(headings, schedule):
    rng, rows = np.random.default_rng(0), []
    for subject in range(12):
        own = np.sort(rng.choice(10_000, 20, replace=False)) / 100
        t = {"shared": 5 * np.arange(20), "own": own, "sparse": 5 * np.sort(rng.choice(20, 5, False))}[
            schedule
        ]
        first, second = 20 * np.sin(t / 8 + subject), 30 * np.cos(t / 9) + rng.normal(size=len(t))
        rows += [[f"s{subject}", *row] for row in zip(t, first.round(), second.round(3), strict=True)]
    return [["id", *headings], *rows]


@pytest.mark.parametrize("schedule", ["shared", "own", "sparse"])
@pytest.mark.parametrize(
    "headings",
    [
        ("Time (s)", "hip_angle", "knee_angle"),
        ("age", "distance", "speed"),
        ("percent", "hip", "knee"),
        ("frame", "x", "z"),
        ("phase", "depth", "temperature"),
        ("sample", "hip", "knee"),
    ],
    ids=",".join,
)
def test_t_is_the_column_that_runs_along_each_curve_whatever_the_others_are_called(headings, schedule):
    rows = two_measurements(headings, schedule)
    curves, told = read(rows), read(rows, ids="id", times=headings[0])
    assert (curves.n, curves.t_name) == (12, headings[0])
    assert curves.channels == headings[1:]
    np.testing.assert_array_equal(curves.values, told.values)


def test_two_clocks_bring_a_question_only_if_both_run_in_order():
    assert read(two_measurements(("week", "hours", "value"), "own")).t_name == "week"
    header, *body = two_measurements(("age", "hip", "knee"), "own")
    with pytest.raises(Unclear, match="Set times to age or day"):
        read([[*header, "day"], *([*row, 365 * row[1] + 7] for row in body)])


def test_a_column_of_values_by_name_stays_the_only_one_until_more_are_asked_for():
    header, *body = written.value_columns()
    rows = [[*header[:3], "x", "y"], *body]
    assert_clean(read(rows), values=KNEE)
    assert file_reading(file(rows), Choices()).possible_channels == "x,y"
    assert_both(read(rows, channels="headings"), names=("x", "y"))


def test_numbered_channels_beside_a_repeating_t_are_no_grid():
    header, *body = written.value_columns()
    rows = [[*header[:3], "ch1", "ch2", "ch3", "ch4"], *([*row, -row[3], -row[4]] for row in body)]
    assert file_reading(file(rows), Choices()).possible_channels == "headings"
    np.testing.assert_allclose(read(rows, channels="headings").channel("ch4").values, -KNEE)


def test_a_curve_that_lacks_a_channel_is_left_out_and_named():
    rows = [row for row in written.rows_with_column() if row[:3:2] not in (["ann", "hip"], ["ed", "knee"])]
    long = [[*row[:4], "" if row[0] in ("ann", "ed") else row[4]] for row in written.value_columns()]
    book = workbook(
        hip=[row for row in wide() if row[0] != "ann"],
        knee=[row for row in wide(values=KNEE) if row[0] != "ed"],
    )
    for curves in (read(rows, channels="channel"), read(long), read(book, channels="sheets")):
        assert curves.ids.tolist() == ["bo", "cy", "dee", "flo"]
        np.testing.assert_allclose(curves.values, HIP[[1, 2, 3, 5]])
        np.testing.assert_allclose(curves.channel("knee").values, KNEE[[1, 2, 3, 5]])
        assert all(name in " ".join(curves.notes) for name in ("ann", "ed"))


def test_each_channel_keeps_its_own_gaps():
    rows = written.value_columns()
    rows[3][4] = ""
    assert [np.argwhere(own.filled).tolist() for own in read(rows).each_channel] == [[], [[0, 2]]]


def test_trials_are_matched_by_subject_and_number_in_any_order():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(2, 5, 3, len(GRID))).round(4)
    body = [
        [IDS[subject], trial + 1, ("hip", "knee")[channel], *values[channel, subject, trial]]
        for channel, subject, trial in np.ndindex(values.shape[:3])
    ]
    shuffled = [body[at] for at in rng.permutation(len(body))]
    curves = read([["subject", "trial", "joint", *written.POINTS], *shuffled], channels="joint")
    places = [IDS.index(name) for name in curves.subjects], curves.info["trial"] - 1
    for name, own in zip(("hip", "knee"), values, strict=True):
        np.testing.assert_allclose(curves.channel(name).values, own[places])
    assert (curves.n, curves.design.n_subjects) == (15, 5)


def test_rows_that_nothing_matches_are_never_matched_by_guess():
    rows = [[row[2], *row[4:]] for row in written.rows_with_column()]
    assert "in the file's order" in read(rows, channels="channel").notes[0]
    with pytest.raises(Unclear, match="which belong together"):
        read(rows[:-1], channels="channel")
    rows = written.rows_with_column()
    rows[1][1] = "lean"
    with pytest.raises(Unclear, match="differ in their label"):
        read(rows, channels="channel")


def test_files_with_several_channels_each_are_stacked():
    header, *body = written.value_columns()
    halves = {"first.csv": [header, *body[:24]], "second.csv": [header, *body[24:]]}
    assert_both(ex.read_curves(written.folder(halves)))
    halves["second.csv"][0] = [*header[:4], "ankle"]
    with pytest.raises(ex.InputError, match="must have the same channels"):
        ex.read_curves(written.folder(halves))


@pytest.mark.parametrize("names", [("hip", "knee"), ("ch 1", "ch 2"), ("a, at (°)", "b_3")])
@pytest.mark.parametrize("grid", [GRID, GRID / 1e9 - 8.56e-7, np.arange(8.0)])
def test_exports_read_back(names, grid):
    curves = ex.Curves(dict(zip(names, (HIP, KNEE), strict=True)), grid, LABELS, IDS)
    assert_both(ex.Curves(curves.to_frame()), names=names, grid=grid)
    pd.DataFrame(exported_columns(curves)).to_csv(content := io.StringIO(), index=False)
    assert_both(read(content.getvalue()), names=names, grid=grid)
    assert ex.table_of(curves).shape == (6, 2 + 16)


def test_the_sample_reads_as_pandas_melts_and_pivots_it():
    table, gait = pd.read_csv("sample_data/gait.csv"), ex.load_curves("gait")
    melted = table.melt(["child", "cycle"], var_name="joint", value_name="angle (°)")
    pivoted = table.pivot_table(index="child", columns="cycle", values=["hip", "knee"], sort=False)
    for curves in (
        read(melted.to_csv(index=False), channels="joint"),
        read(pivoted.to_csv()),
        ex.Curves(pivoted),
    ):
        assert curves.ids.tolist() == gait.ids.tolist()
        np.testing.assert_array_equal(curves.grid, gait.grid)
        np.testing.assert_array_equal(curves.channel("knee").values, gait.channel("knee").values)


def test_the_sample_is_its_file():
    table, gait = pd.read_csv("sample_data/gait.csv"), ex.load_curves("gait")
    for name in ("hip", "knee"):
        np.testing.assert_array_equal(gait.channel(name).values.ravel(), table[name])
        assert gait.channel(name).value_name == f"{name} angle (degrees)"
