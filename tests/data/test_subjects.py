"""Finding the subjects in files as people keep them, and keeping them from page to page and through an export."""

import numpy as np
import pandas as pd
import pytest

import explorer as ex
from explorer.app.catalogue import find_page
from explorer.app.export.spreadsheet import spreadsheet
from explorer.data.files import open_file
from tests.calibration import designs
from tests.workspace.visiting import Tab

TRIALS = [3, 5, 4, 2, 4, 3, 5, 4]
PERSON, TRIAL = np.repeat(np.arange(8), TRIALS), np.concatenate([np.arange(count) + 1 for count in TRIALS])
CODE, ARM = np.array([f"P{person + 1:02}" for person in PERSON]), np.where(PERSON < 4, "injured", "control")
FILES = [f"{code}_T{trial}.c3d" for code, trial in zip(CODE, TRIAL, strict=True)]
NAMES = np.array(["ash", "birch", "elm", "fir", "oak", "pine", "teak", "yew"])[PERSON]
VALUES = pd.DataFrame(
    designs.gaussian(np.random.default_rng(0), 30)[:, :12].round(3), columns=range(0, 120, 10)
)


def once(entries):
    return np.where(np.r_[True, entries[1:] != entries[:-1]], entries, "")


def saved(tmp_path, columns):
    pd.concat([pd.DataFrame(columns), VALUES], axis=1).to_csv(tmp_path / "study.csv", index=False)
    return tmp_path / "study.csv"


@pytest.mark.parametrize(
    "columns",
    [
        {"File": FILES, "Runner": CODE, "Group": ARM},
        {"Group": ARM, "Shoe": np.where(PERSON % 2, 41, 43), "Tree": NAMES, "Trial": TRIAL},
        {"File": FILES, "Group": ARM},
        {"name": [f"{name} trial {trial}" for name, trial in zip(NAMES, TRIAL, strict=True)], "Group": ARM},
        {"Group": once(ARM), "Participant": once(CODE), "Trial": TRIAL},
        {"Participant": once(CODE), "Group": np.where(TRIAL == 1, ARM, ""), "Trial": TRIAL},
    ],
    ids=[
        "first that repeats",
        "owner of the trials",
        "file names",
        "trial in the name",
        "merged",
        "written once",
    ],
)
def test_the_subjects_are_found(tmp_path, columns):
    curves = ex.read_curves(saved(tmp_path, columns))
    np.testing.assert_array_equal(curves.design.subject, PERSON)
    np.testing.assert_array_equal(curves.labels, ARM)


@pytest.mark.parametrize(
    "ids",
    [
        [f"{name}_{trial}" for name, trial in zip(NAMES, TRIAL, strict=True)],
        [f"2024_03_{day}" for day in range(30)],
    ],
)
def test_numbered_specimens_and_dates_stay_independent(tmp_path, ids):
    assert ex.read_curves(saved(tmp_path, {"id": ids})).design.independent


def test_curves_without_a_label_at_the_end_stay_so(tmp_path):
    labels = [*"ababab", *[""] * 24]
    assert (ex.read_curves(saved(tmp_path, {"class": labels})).labels == "unlabelled").sum() == 24


def test_a_long_table_of_angles_with_trials(tmp_path):
    wide = pd.concat([pd.DataFrame({"Participant": CODE, "Group": ARM, "Trial": TRIAL}), VALUES], axis=1)
    wide.melt(["Participant", "Group", "Trial"], var_name="pct", value_name="angle").to_csv(
        tmp_path / "long.csv", index=False
    )
    curves = ex.read_curves(tmp_path / "long.csv")
    np.testing.assert_array_equal(curves.values, VALUES)
    np.testing.assert_array_equal(curves.design.subject, PERSON)


@pytest.fixture
def restarting(tmp_path):
    return open_file(saved(tmp_path, {"Participant": PERSON % 4 + 1, "Group": ARM, "Trial": TRIAL}))


@pytest.mark.parametrize("chosen_on", ["data", "groups", "fisher"])
@pytest.mark.parametrize("next_page", ["data", "classify", "fisher"])
def test_a_choice_of_subjects_follows_to_the_next_page(restarting, chosen_on, next_page):
    tab = Tab(chosen_on).drop(restarting)
    assert "4 subjects, 2 conditions" in tab.model.source.design_sentence()
    assert not tab.set(subjects="Participant within class").frame.problems
    following = tab.go_to(next_page)
    assert "8 subjects, 2 to 5" in following.model.source.design_sentence()
    assert not following.set(subjects="Participant").frame.problems
    for last in (following.go_to("groups"), Tab("groups", tab.workspace)):
        assert "4 subjects" in last.model.source.design_sentence()


def test_a_page_that_chose_nothing_hands_nothing_on(restarting):
    assert "subjects" not in Tab("groups").drop(restarting).frame.carry["query"]


@pytest.mark.parametrize("subjects", ["Participant", "Participant within class", "(none)"])
def test_exported_curves_read_back_with_the_chosen_design(restarting, subjects, tmp_path):
    model = find_page("data")(data=restarting)
    model.configure({"subjects": subjects})
    (tmp_path / "export.csv").write_text(spreadsheet(model, "Prepared curves"), newline="")
    np.testing.assert_array_equal(
        ex.read_curves(tmp_path / "export.csv").design.subject, model.source.curves.design.subject
    )


def test_exported_visits_read_back_as_visits(tmp_path):
    model = find_page("data")()
    model.configure({"data": "cd4"})
    (tmp_path / "export.csv").write_text(spreadsheet(model, "Prepared curves"), newline="")
    np.testing.assert_array_equal(
        ex.read_curves(tmp_path / "export.csv").observed, model.source.curves.observed
    )


def test_a_coarser_grid_moves_visits_and_drops_none():
    visits = ex.load_curves("cd4")
    coarse = visits.thinned(20)
    assert coarse.observed.any(axis=1).all()
    assert coarse.observed.sum() > 0.98 * visits.observed.sum()
    assert coarse.values[coarse.observed].mean() == pytest.approx(
        visits.values[visits.observed].mean(), rel=0.01
    )


@pytest.mark.parametrize(
    ("title", "entries", "classes"),
    [
        ("trial", [1, 2], (0, 1)),
        ("Trial no", ["T1", "T2"], (0, 1)),
        ("replicate", ["a", "b"], (0, 1)),
        ("trial", ["run", "walk"], ("run", "walk")),
        ("session", [1, 2], (1, 2)),
    ],
)
def test_the_numbers_of_two_trials_are_no_classes(tmp_path, title, entries, classes):
    columns = {"subject": np.repeat(list("ABCDEFGHIJKLMNO"), 2), title: entries * 15}
    path = saved(tmp_path, columns | {"injured": np.repeat([0, 1], [14, 16])})
    assert ex.read_curves(path).classes == classes
    assert ex.read_curves(path, labels=title).classes == tuple(entries)


def test_codes_beside_named_trials_are_subjects_under_any_heading(tmp_path):
    columns = {"Wer": np.repeat(list("ABCDEFGHIJKLMNO"), 2), "trial": ["T1", "T2"] * 15}
    curves = ex.read_curves(saved(tmp_path, columns))
    assert (curves.classes, curves.design.n_subjects) == ((), 15)


def test_treatments_with_numbered_replicates_are_classes(tmp_path):
    columns = {"Soil": np.repeat(list("ABCDEFGHIJ"), 3), "rep": [1, 2, 3] * 10}
    assert len(ex.read_curves(saved(tmp_path, columns)).classes) == 10
