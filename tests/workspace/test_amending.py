"""A page keeps what it can of its settings when its data set is amended."""

import numpy as np
import pandas as pd
import pytest

import explorer as ex
from explorer.app.catalogue import find_page
from explorer.app.opening import opening_settings
from tests.workspace.visiting import Tab, as_file

IDS = [f"s{row + 1}" for row in range(36)]
CURVES = pd.concat(
    [
        pd.DataFrame({"id": IDS, "group": ["ill", "sound"] * 18, "site": ["north", "south", "west"] * 12}),
        pd.DataFrame({"age": 20 + 1.5 * np.arange(36), "weight": 90 - 0.7 * (np.arange(36) % 7)}),
        pd.DataFrame(np.random.default_rng(0).normal(size=(36, 20)).cumsum(axis=1), columns=range(400, 420)),
    ],
    axis=1,
)
STUDY = as_file("study.csv", CURVES)
SUBJECTS = as_file("subjects.csv", pd.DataFrame({"id": IDS, "smoker": ["yes"] * 18 + ["no"] * 18}))
BY_NAME = [
    ("groups", {"by": "site", "groups": "north,west", "level": "0.1"}),
    ("groups", {"view": "effects", "terms": "group,age", "interactions": "group:age", "comparison": "age"}),
    ("regression", {"response": "weight", "covariates": "age"}),
    ("fpca", {"colour": "site"}),
    ("logistic", {"class_a": "sound"}),
]


def join(tab):
    return tab.drop(SUBJECTS).dialog("use")


AMENDMENTS = {
    "join": join,
    "rename": lambda tab: tab.open_dialog().dialog("use", t_name="wavelength (nm)"),
    "read again": lambda tab: tab.open_dialog().dialog("use", grid="0..1"),
    "prepare": lambda tab: tab.go_to("data").set(derivative=1),
}


def opened(page, settings):
    tab = Tab(page).drop(STUDY).set(**settings)
    assert (tab.frame.problems, tab.frame.failure) == ([], "")
    return tab


def settings_of(tab):
    assert (tab.frame.problems, tab.frame.failure) == ([], "")
    return {name: text for name, text in tab.model.changed().items() if name != "data"}


@pytest.mark.parametrize("amend", AMENDMENTS.values(), ids=AMENDMENTS)
@pytest.mark.parametrize(("page", "settings"), BY_NAME)
def test_choices_of_columns_and_classes_outlast_every_amendment(page, settings, amend):
    tab = opened(page, settings)
    before = tab.model.data
    amended = amend(tab)
    tab = amended if amended.name == page else amended.go_to(page)
    assert tab.model.data != before
    assert settings_of(tab) == settings


@pytest.mark.parametrize("elsewhere", [False, True])
@pytest.mark.parametrize(
    ("page", "settings"),
    [
        ("fpca", {"curve": "5", "selected": "2,4"}),
        ("data", {"start": "405", "exclude": "3"}),
        ("outliers", {"law": "gaussian", "exclude_flagged": "true"}),
    ],
)
def test_a_join_changes_no_number_and_so_no_setting(page, settings, elsewhere):
    tab = opened(page, settings)
    values = tab.model.source.curves.values
    tab = join(tab.go_to("kernels")).go_to(page) if elsewhere else join(tab)
    assert settings_of(tab) == settings
    assert "smoker" in tab.model.source.curves.info
    np.testing.assert_array_equal(tab.model.source.curves.values, values)


def test_numbers_that_belong_to_the_data_start_afresh_when_those_change():
    tab = opened("fpca", {"selected": "2,4", "colour": "site"})
    assert settings_of(AMENDMENTS["read again"](tab)) == {"colour": "site"}


def test_a_choice_that_is_no_longer_offered_gives_way_to_the_default():
    tab = opened("groups", {"groups": "ill,sound"})
    tab.drop(SUBJECTS).dialog("use", join_labels="smoker")
    assert set(settings_of(tab)["groups"].split(",")) == {"yes", "no"}
    tab.go_to("fpca").open_dialog().dialog("use", join="", labels="site")
    groups = find_page("groups")  # as the command opens a project, which refuses any bad setting
    model = groups(tab.workspace, **opening_settings(groups, tab.workspace, {}))
    assert model.groups == ["north", "south", "west"]


def test_a_tab_that_picks_the_amended_data_keeps_its_choices():
    tab = opened(*BY_NAME[0])
    tab.go_to("data").set(derivative=1)
    tab.ask({}).pick("study.csv, prepared")
    assert settings_of(tab) == BY_NAME[0][1]


def test_another_file_with_the_same_columns_starts_afresh():
    tab = opened(*BY_NAME[0]).drop(as_file("other.csv", CURVES[:30].assign(id=range(100, 130))))
    assert settings_of(tab) == {"level": "0.1"}


def rename(tab, **names):
    return tab.open_dialog().dialog("use", **{f"label of {old}": new for old, new in names.items()})


@pytest.mark.parametrize("elsewhere", [False, True])
def test_descriptive_columns_take_new_names_and_the_choices_of_them_follow(elsewhere):
    tab = opened("groups", {"view": "effects", "terms": "site,age", "interactions": "site:age", "by": "site"})
    assert "label of site" in [box["name"] for box in tab.open_dialog().reply["names"]]
    p_values = tab.model.results()["effects"]["age"]["p_values"]
    names = {"site": "clinic, by region", "age": "age (years)"}
    tab = rename(tab.go_to("fpca"), **names).go_to("groups") if elsewhere else rename(tab, **names)
    assert (tab.model.by, tab.model.terms) == ("clinic, by region", ["clinic, by region", "age (years)"])
    assert tab.model.interactions == ["clinic, by region:age (years)"]
    np.testing.assert_array_equal(tab.model.results()["effects"]["age (years)"]["p_values"], p_values)
    assert rename(tab, site="").reloaded().model.terms == ["site", "age (years)"]


def test_a_renamed_column_of_subjects_still_says_whose_the_curves_are():
    tab = rename(opened("fpca", {"subjects": "site"}), site="clinic")
    assert tab.model.subjects == "clinic"
    assert tab.go_to("clusters").model.source.curves.design.n_subjects == 3
    assert tab.go_to("spline").model.subjects == "clinic"


def test_two_columns_cannot_have_one_name_but_may_swap_theirs():
    assert "Two columns would be called 'group'" in rename(opened("fpca", {}), site="group").reply["problem"]
    curves = ex.read_curves(STUDY)
    swapped = ex.rename_columns(curves, {"site": "group", "group": "site"})
    assert swapped.info["group"].tolist() == CURVES.site.tolist()
    with pytest.raises(ex.InputError, match="no descriptive column 'town'"):
        ex.rename_columns(curves, {"town": "city"})


def test_a_tables_text_column_gets_a_label_for_its_axis():
    tab = Tab("anova").drop(as_file("people.csv", CURVES[["site", "age", "weight"]]))
    assert "label of site" in [box["name"] for box in tab.set(variables="site").open_dialog().reply["names"]]
    assert "clinic" in [figure.x.label for figure in rename(tab, site="clinic").frame.board.figures]
