"""Trials of unequal length, in a file each."""

import numpy as np
import pytest

import explorer as ex
from explorer.app.export.data_account import data_accounts
from explorer.data.options import Unclear
from tests.data.files import file, wide
from tests.data.test_many_files import dropped, spectrum
from tests.workspace.visiting import Tab

LENGTHS = (41, 44, 47, 50, 53, 56)


def trials(clock=0, lengths=LENGTHS, t_name="Time (s)", power=1):
    """Trial k rises evenly from k to k + 1, and starts at k times `clock`."""
    return dropped(
        {
            f"S0{k}_control_barefoot_walk.csv": [
                [t_name, "Knee (deg)"],
                *([k * clock + at**power / 100, k + at / (m - 1)] for at in range(m)),
            ]
            for k, m in enumerate(lengths)
        }
    )


@pytest.mark.parametrize(
    ("files", "answers"),
    [
        (trials(), ["0..100", "own"]),
        (trials(clock=0.05, lengths=[50] * 6), ["0..100", "own"]),
        (trials(clock=2), ["0..100"]),
    ],
    ids=["unequal", "shifted", "apart"],
)
def test_the_reader_asks_and_stretching_lines_the_trials_up(files, answers):
    with pytest.raises(Unclear, match=rf"stretch each to 0–100%.* Set grid to {' or '.join(answers)}\.$"):
        ex.read_curves(files)
    curves = ex.read_curves(files, grid=(0, 100))
    np.testing.assert_allclose(curves.values, np.arange(6)[:, None] + curves.grid / 100, atol=1e-9)
    assert not curves.filled.any()


def test_trials_keep_their_own_times_if_their_clocks_overlap():
    curves = ex.read_curves(trials(), grid="own")
    assert (curves.t_name, curves.grid[-1]) == ("Time (s)", 0.55)
    assert curves.observed.sum(axis=1).tolist() == list(LENGTHS)
    assert curves.notes[0].startswith("The grids differ in S00_control_barefoot_walk.csv and 4 more.")
    with pytest.raises(Unclear, match="clocks do not overlap"):
        ex.read_curves(trials(clock=2), grid="own")
    np.testing.assert_array_equal(
        ex.read_curves(file(wide()), grid="own").grid, ex.read_curves(file(wide())).grid
    )


@pytest.mark.parametrize(
    "files",
    [
        trials(lengths=(100, 101, 102, 103, 104, 105)),
        trials(lengths=(50, 50, 50, 50, 30, 40)),
        trials(lengths=(6, 7, 8, 9, 10, 11)),
        trials(t_name="Wavelength (µm)"),
    ],
    ids=["nearly equal", "strays", "visits", "spectra"],
)
def test_other_files_are_read_without_a_question(files):
    curves = ex.read_curves(files)
    assert curves.n == 6
    assert "stretched" not in " ".join(curves.notes)


def test_the_question_warns_of_uneven_steps():
    with pytest.raises(Unclear, match=r"not even in S00_control_barefoot_walk\.csv and 5 more"):
        ex.read_curves(trials(power=2))


def test_files_without_a_grid_are_said_to_be_stretched():
    files = {f"{m}.csv": [row[1:] for row in spectrum(0, np.arange(m))] for m in LENGTHS}
    curves = ex.read_curves(dropped(files), layout="columns")
    assert "stretched from its own length (41 to 56 points)" in curves.notes[0]


@pytest.mark.parametrize(("page", "clock"), [("data", 0), ("fpca", 2)])
def test_the_dialog_asks_and_the_report_tells_of_the_stretching(page, clock):
    tab = Tab(page).drop(trials(clock))
    [asked] = [control for control in tab.reply["controls"] if control["asked"]]
    assert (asked["name"], asked["options"][1]) == ("grid", ("0..100", "Stretch each to 0–100%"))
    assert "offer" not in tab.reply
    tab.dialog("use", grid="0..100")
    assert tab.model.source.curves.t_name == "t (%)"
    [account] = data_accounts(tab.model, {"data"})
    assert "stretched from its own length (41 to 56 points) to run from 0 to 100" in str(account)
