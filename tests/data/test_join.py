"""A table of responses or groups, joined to curves by id."""

import numpy as np
import pandas as pd
import pytest

import explorer as ex
from explorer.data.options import Unclear
from explorer.sources.subjects import subject_options
from tests.data.files import GRID, IDS, LABELS, VALUES

PROTEIN = [10.5, 11.5, 12.5, 13.5, 14.5, 15.5]


def curves(ids=IDS, **options):
    return ex.Curves(VALUES, GRID, ids=ids, **options)


def table(ids=IDS, **columns):
    """In another order than the curves."""
    return (
        pd.DataFrame({"key": ids, "protein": PROTEIN, **columns})
        .iloc[[4, 2, 0, 5, 1, 3]]
        .reset_index(drop=True)
    )


def test_columns_follow_their_ids_from_a_frame_its_index_or_a_file(tmp_path):
    frame = table(kind=LABELS)
    frame.to_csv(tmp_path / "responses.csv", sep=";", decimal=",", index=False)
    for source in (frame, frame.set_index("key"), frame.iloc[::-1], tmp_path / "responses.csv"):
        joined = ex.join(curves(), source)
        assert (joined.info["protein"].tolist(), joined.labels.tolist()) == (PROTEIN, LABELS)
        assert (joined.ids.tolist(), joined.notes, joined.design.independent) == (IDS, (), True)
        np.testing.assert_array_equal(joined.values, VALUES)


@pytest.mark.parametrize(
    ("own", "typed"),
    [
        ([f"{at:03}" for at in range(7, 13)], range(7, 13)),
        (range(7, 13), [f"{at}.0" for at in range(7, 13)]),
        ([str(at) for at in range(7, 13)], np.arange(7.0, 13)),
        (None, range(1, 7)),
        (IDS, [f" {name.upper()}" for name in IDS]),
        (IDS, [f"C:\\scans\\{name}.SPA" for name in IDS]),
        ([f"{name}.csv" for name in IDS], IDS),
        (["7", "07", "Aa", "AA", "1.1", "1.10"],) * 2,
    ],
)
@pytest.mark.filterwarnings("ignore:.*curves' order")
def test_ids_match_as_people_type_them(own, typed):
    assert ex.join(curves(own), table(typed)).info["protein"].tolist() == PROTEIN


def test_what_has_no_partner_is_named():
    with pytest.warns(UserWarning, match="no row"):
        joined = ex.join(curves(), table([*IDS[:5], "gus"], group=LABELS, count=range(6)))
    assert joined.notes == (
        "Curves with no row in the table: 1 of 6 (flo).",
        "Rows of the table with no curve: 1 of 6 (gus).",
    )
    np.testing.assert_array_equal(joined.info["count"], [0, 1, 2, 3, 4, np.nan])
    assert joined.labels.tolist() == [*LABELS[:5], "unlabelled"]


def test_labels_are_kept_unless_a_column_is_named():
    labelled, frame = curves(labels=list("aaabbb")), table(group=LABELS, dose=[1, 2, 3] * 2)
    assert ex.join(labelled, frame).labels.tolist() == list("aaabbb")
    assert ex.join(labelled, frame, labels="dose").labels.tolist() == [1, 2, 3] * 2
    assert ex.join(curves(), frame, labels="none").labels is None
    with pytest.raises(Unclear, match="no column 'sex'") as asked:
        ex.join(labelled, frame, labels="sex")
    assert (asked.value.option, "group" in asked.value.answers) == ("labels", True)


def test_a_row_for_each_subject_reaches_all_their_curves():
    people = pd.DataFrame({"who": [3, 1, 2], "weight": [73.5, 71.5, 72.5], "sex": list("fmf")})
    joined = ex.join(curves(None, subjects=[1, 1, 2, 2, 3, 3]), people)
    assert joined.info["weight"].tolist() == [71.5, 71.5, 72.5, 72.5, 73.5, 73.5]
    assert (joined.subjects.tolist(), joined.labels.tolist()) == ([1, 1, 2, 2, 3, 3], list("mmffff"))


def test_a_descriptive_column_can_be_the_key_and_makes_no_subjects():
    joined = ex.join(
        curves(info={"diet": LABELS}), pd.DataFrame({"diet": ["lean", "fat"], "energy": [1.5, 2.5]})
    )
    assert joined.info["energy"].tolist() == [2.5, 1.5, 2.5, 1.5, 1.5, 2.5]
    assert joined.design.independent


def test_the_tables_subjects_are_heeded_and_never_split_the_curves_own():
    assert ex.join(curves(), table(patient=list("xxyyzz"))).subjects.tolist() == list("xxyyzz")
    joined = ex.join(curves(subjects=[1, 2, 3, 4, 5, 5]), table(patient=list("wwxxyz")))
    assert joined.design.subject.tolist() == [0, 0, 1, 1, 2, 2]
    assert ex.join(curves(subjects=[1, 1, 2, 2, 3, 3]), table()).design.n_subjects == 3


def test_a_column_of_the_same_name_replaces_nothing():
    with pytest.warns(UserWarning, match="kept as protein"):
        joined = ex.join(curves(info={"protein": np.zeros(6)}), table())
    assert (joined.info["protein"].tolist(), joined.info["protein (2)"].tolist()) == ([0] * 6, PROTEIN)


@pytest.mark.filterwarnings("ignore:.*kept as row")
def test_names_win_over_numbers_that_happen_to_match():
    frame = table().assign(row=range(1, 7))
    assert ex.join(curves(info={"row": range(1, 7)}), frame).info["protein"].tolist() == PROTEIN


def test_two_columns_that_match_are_a_question():
    frame = table().rename(columns={"key": "first"}).assign(second=IDS)
    with pytest.raises(Unclear) as asked:
        ex.join(curves(), frame)
    assert (asked.value.option, list(asked.value.answers)) == ("ids", ["first", "second"])
    assert ex.join(curves(), frame, ids="first").info["protein"].tolist() == PROTEIN


def test_a_row_may_be_repeated_only_as_it_is():
    assert ex.join(curves(), pd.concat([table(), table()])).info["protein"].tolist() == PROTEIN
    with pytest.raises(ex.InputError, match="id 'ann' more than once, with different entries for protein"):
        ex.join(curves(), table([*IDS[:5], "ann"]))


@pytest.mark.parametrize(
    ("own", "frame", "options", "words"),
    [
        (IDS, table(list("uvwxyz")), {}, "No column of the table matches the curves' ids, such as ann"),
        (None, table(score=[3, 1, 2, 6, 5, 4]), {}, "No column of the table matches"),
        (IDS, table(), {"ids": "protein"}, "Nothing in the table's column 'protein'"),
        (IDS, table(), {"ids": "name"}, "no column 'name'"),
        (IDS, table([*IDS[1:5], "Ann", "ANN"]), {}, "'ann' is ambiguous"),
        (IDS, pd.DataFrame(), {}, "empty"),
    ],
)
def test_a_table_that_does_not_fit_is_refused(own, frame, options, words):
    with pytest.raises(ex.InputError, match=words):
        ex.join(curves(own), frame, **options)


@pytest.mark.parametrize("names", [["a", "b", "c", "d", "e"], [101, 102, 103, 104, 105]])
def test_a_sample_that_the_table_lacks_is_named_once_and_counted_once(names):
    ids = np.repeat(names, 3)
    curves = ex.Curves(np.random.default_rng(0).normal(size=(15, 6)), ids=ids, info={"Sample ID": ids})
    with pytest.warns(UserWarning, match=rf"3 of 15 \({names[-1]}\)"):
        joined = ex.join(curves, pd.DataFrame({"Sample": names[:-1], "fat": [1.5, 2.5, 3.5, 4.5]}))
    assert list(subject_options(joined).values()) == ["Sample ID (5)", "None: independent curves"]


def test_the_tables_own_heading_for_the_subjects_is_not_offered_beside_the_curves():
    whose = ["p", "p", "q", "q", "r", "r"]
    own = curves(info={"subject": whose}, subjects="subject")
    joined = ex.join(own, pd.DataFrame({"Subject": ["r", "q", "p"], "age": [31.5, 40.5, 52.5]}))
    assert list(subject_options(joined)) == list(subject_options(own))
