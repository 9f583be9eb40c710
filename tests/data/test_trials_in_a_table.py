"""Trials of unequal length in one table, and the tables that only look like them."""

import numpy as np
import pandas as pd
import pytest

import explorer as ex
from explorer.data.files import DataFile
from explorer.data.options import Unclear
from tests.data.files import saved
from tests.workspace.visiting import Tab, as_file

LENGTHS = (95, 120, 101, 113, 98, 107, 110, 104, 117, 96, 109, 102)
ASKED = r"cover different times.*stretch each to 0–100%.* Set grid to 0\.\.100 or own\.$"


def strides(lengths=LENGTHS, t_name="frame", step=1, runs_on=False, starts=None):
    """Each subject has three trials, and the k-th of all rises evenly from k to k + 1."""
    tables, clock = [], 0
    for k, m in enumerate(lengths):
        clock = starts[k] if starts else clock if runs_on and k % 3 else 0
        t, knee = (clock + np.arange(m)) * step, k + np.linspace(0, 1, m)
        tables.append(pd.DataFrame({"subject": f"S{k // 3}", "trial": k % 3 + 1, t_name: t, "knee": knee}))
        clock += m + 30
    return pd.concat(tables, ignore_index=True)


def read(table, **options):
    return ex.read_curves(as_file("strides.csv", table), **options)


def in_columns():
    return (
        strides()
        .pivot(index="frame", columns=["subject", "trial"], values="knee")
        .set_axis([f"stride {letter}" for letter in "abcdefghijkl"], axis=1)
    )


def with_own_axes():
    axes = {
        name: own.dropna().reset_index().set_axis(["time", name], axis=1)
        for name, own in in_columns().items()
    }
    return pd.concat(axes.values(), axis=1)


TABLES = {
    "frames": strides,
    "seconds": lambda: strides(t_name="time (s)", step=0.01),
    "a running clock": lambda: strides(t_name="time", step=0.01, runs_on=True),
    "frames of the capture": lambda: strides(starts=[7 * k for k in range(12)]),
    "frame by frame": lambda: strides().sort_values("frame", kind="stable"),
    "frames and seconds": lambda: strides().assign(time=lambda table: table.frame / 100),
    "padded": lambda: in_columns().melt(ignore_index=False, var_name="id").reset_index(),
    "columns": lambda: in_columns().reset_index(),
    "rows": lambda: in_columns().T.reset_index(names="id"),
    "own axes": with_own_axes,
}


def assert_lined_up(curves, offset=0):
    assert (curves.t_name, curves.grid[0], curves.grid[-1]) == ("t (%)", 0, 100)
    np.testing.assert_allclose(curves.values - offset, np.arange(12)[:, None] + curves.grid / 100, atol=1e-9)


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_the_reader_asks_and_stretching_lines_the_trials_up(table):
    with pytest.raises(Unclear, match=ASKED):
        read(table())
    assert_lined_up(curves := read(table(), grid=(0, 100)))
    assert not curves.filled.any()
    assert curves.notes[-1] == (
        "Each of the 12 curves was stretched from its own length (95 to 120 points) to run from 0 to 100, on 105 points."
    )


def test_trials_may_keep_their_own_times():
    curves = read(strides(), grid="own")
    assert (curves.t_name, curves.grid[-1], curves.design.n_subjects) == ("frame", 119, 4)
    assert curves.observed.sum(axis=1).tolist() == list(LENGTHS)


def test_an_array_with_padded_rows_is_asked_about_too():
    array = DataFile("strides.npz", saved(np.savez, X=in_columns().T.to_numpy(), labels=np.arange(12) % 2))
    with pytest.raises(Unclear, match=ASKED):
        ex.read_curves(array)
    assert_lined_up(ex.read_curves(array, grid=(0, 100)))


@pytest.mark.filterwarnings("ignore:early.csv")
def test_several_tables_of_trials_take_one_answer():
    table = strides()
    halves = [
        as_file(f"{name}.csv", table[(table.subject < "S2") == (name == "early")])
        for name in ("early", "late")
    ]
    with pytest.raises(Unclear, match=ASKED):
        ex.read_curves(halves)
    assert_lined_up(curves := ex.read_curves(halves, grid=(0, 100)))
    assert "early.csv: Each of the 6 curves was stretched from its own length (95 to 120" in curves.notes[0]
    assert ex.read_curves(halves, grid="own").t_name == "frame"


@pytest.mark.parametrize("in_one_column", [False, True])
def test_the_channels_of_a_trial_are_stretched_together_and_their_gaps_stay_marked(in_one_column):
    table = strides().assign(hip=lambda table: table.knee + 50)
    table.loc[85:94, "hip"] = np.nan  # the end of the first trial
    options = {"channels": "joint"} if in_one_column else {}
    if in_one_column:
        table = table.melt(["subject", "trial", "frame"], var_name="joint")
    with pytest.raises(Unclear, match=ASKED):
        read(table, **options)
    curves = read(table, grid=(0, 100), **options)
    assert_lined_up(curves.channel("knee"))
    hip = curves.channel("hip")
    np.testing.assert_array_equal(hip.filled[0], hip.grid > 100 * 84.75 / 94)
    np.testing.assert_allclose(hip.values[0, :90], 50 + hip.grid[:90] / 100)


def irregular_visits():
    rng = np.random.default_rng(0)
    times = [np.r_[0, np.sort(rng.uniform(0, rng.uniform(6, 10), 25))].round(3) for _ in range(12)]
    return pd.concat(pd.DataFrame({"id": f"p{k}", "t": t, "y": np.sin(t) + k}) for k, t in enumerate(times))


OTHERS = {
    "cd4": lambda: ex.load_table("cd4"),
    "irregular visits": irregular_visits,
    "few visits": lambda: strides(range(6, 18), "time"),
    "some dropout": lambda: strides([60] * 9 + [25, 40, 51], "time"),
    "heavy dropout": lambda: strides([60, 60, 60, 12, 21, 25, 30, 33, 40, 44, 51, 55], "time"),
    "late dropout": lambda: strides([60] * 5 + [41, 44, 47, 50, 52, 55, 57], "time"),
    "follow-up": lambda: strides(t_name="day"),
    "fragments": lambda: strides([50] * 12, "time", starts=[4 * k for k in range(12)]),
    "nearly equal": lambda: strides(range(120, 132)),
    "spectra": lambda: strides(t_name="wavelength"),
}


@pytest.mark.parametrize("table", OTHERS.values(), ids=OTHERS)
def test_other_tables_are_read_as_they_are(table):
    curves = read(table())
    assert curves.t_name in table().columns
    assert "stretched" not in " ".join(curves.notes)


def test_trials_of_nearly_equal_length_are_stretched_on_request():
    assert_lined_up(read(strides(range(120, 132)), grid=(0, 100)))


def test_another_grid_only_renumbers_curves_with_dropout():
    table = OTHERS["some dropout"]()
    np.testing.assert_array_equal(read(table, grid=(1, 60)).filled, read(table).filled)


def test_a_data_frame_takes_no_answer_and_so_gets_a_note():
    curves = ex.Curves(strides())
    assert curves.observed.sum(axis=1).tolist() == list(LENGTHS)
    assert "If they are trials" in curves.notes[0]


@pytest.mark.parametrize("page", ["data", "fpca"])
def test_the_dialog_asks(page):
    tab = Tab(page).drop(as_file("strides.csv", strides()))
    [asked] = [control for control in tab.reply["controls"] if control["asked"]]
    assert [value for value, _ in asked["options"]] == ["", "0..100", "own"]
    assert "offer" not in tab.reply
    assert_lined_up(tab.dialog("use", grid="0..100").model.source.curves)
    assert "stretched from its own length (95 to 120 points)" in tab.frame.caption


def test_a_page_for_tables_takes_the_table_without_a_question():
    assert "a table of 1,272 rows" in Tab("spline").drop(as_file("strides.csv", strides())).reply["told"]


def test_an_empty_value_at_the_end_of_a_trial_is_a_gap_and_does_not_shorten_it():
    table = strides()
    table.loc[[0, 93, 94], "knee"] = np.nan
    curves = read(table, grid=(0, 100))
    assert np.flatnonzero(curves.filled[0]).tolist() == [0, 103, 104]
    np.testing.assert_allclose(curves.values[0, 2:102], curves.grid[2:102] / 100)
