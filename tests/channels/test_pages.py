"""Several channels on the pages."""

import json

import numpy as np
import pytest

import explorer as ex
from explorer.app.catalogue import all_pages
from explorer.data.files import DataFile
from explorer.plots.gestures import Picked
from explorer.sources.project import saved_project
from tests.channels import written
from tests.data.files import file
from tests.workspace.visiting import Tab, as_file

GAIT = ex.load_curves("gait")


def study():
    """Gait in two classes, as a long table."""
    table = ex.read_table("sample_data/gait.csv")
    table["group"] = np.repeat(np.array(["a", "b"])[np.arange(GAIT.n) % 2], GAIT.m)
    return as_file("walk.csv", table)


@pytest.mark.sweep
@pytest.mark.parametrize(
    "write",
    [
        written.value_columns,
        written.long_with_column,
        written.rows_with_column,
        written.blocks,
        written.columns,
        written.sheets,
        written.ts,
        written.file_for_each_curve,
        written.file_for_each_channel,
    ],
)
def test_a_dropped_file_arrives_as_two_channels_and_its_project_brings_them_back(write):
    content = write()
    tab = Tab("data").drop(content if isinstance(content, DataFile) else file(content))
    assert "6 curves of 2 channels" in tab.frame.answer
    reopened = Tab("data").drop(DataFile("project.zip", saved_project(tab.workspace)))
    for own in (tab, tab.reloaded(), reopened):
        np.testing.assert_allclose(own.model.source.curves.each_channel[1].values, written.KNEE)


@pytest.mark.sweep
def test_the_dialog_undoes_the_channels_and_names_each():
    tab = Tab("data").drop(file(written.long_with_column()))
    tab.open_dialog().dialog("use", **{"name of knee": "knee angle (°)"})
    assert [figure.y.label for figure in tab.frame.board.rows[0]] == ["hip", "knee angle (°)"]
    assert tab.open_dialog().dialog("use", channels="none").model.source.curves.n == 12


@pytest.mark.sweep
def test_the_data_page_draws_them_side_by_side_and_against_each_other():
    tab = Tab("data?data=gait")
    (hip, knee), (against, *_) = tab.frame.board.rows
    for figure, name in ((hip, "hip"), (knee, "knee")):
        np.testing.assert_array_equal(figure.layers[0].y, GAIT.channel(name).values)
    np.testing.assert_array_equal(
        [against.layers[0].x, against.layers[0].y], [hip.layers[0].y, knee.layers[0].y]
    )
    highest = GAIT.channel("knee").values[:, 14].argmax()
    click = Picked(knee.name, GAIT.grid[14], GAIT.channel("knee").values[highest, 14])
    assert tab.model.tab.on_gesture(click) == {"exclude": [highest + 1]}
    tab.set(channel="knee", derivative=1)
    assert tab.frame.board.rows[1][0].title == "hip against knee"
    assert tab.go_to("data").model.source.curves.channels == ("hip", "knee")


@pytest.mark.sweep
def test_hip_and_knee_vary_together_unless_the_children_are_mixed_up():
    assert "ip and knee vary together</b>" in ex.dashboard("fpca", "gait", view="together").model.answer()
    mixed = ex.Curves(
        {"hip": GAIT.values, "knee": np.roll(GAIT.channel("knee").values, 17, axis=0)}, GAIT.grid
    )
    assert ex.dashboard("fpca", mixed, view="together").model.results()["p_value"] > 0.05


@pytest.mark.sweep
@pytest.mark.parametrize(
    "name",
    [name for name, page in all_pages().items() if "curves" in page.source.forms[:1] and name != "data"],
)
def test_every_page_for_curves_has_the_picker_in_view_and_heeds_it(name):
    tab = Tab("data").drop(study()).go_to(name).set(channel="knee")
    assert not tab.frame.problems
    assert not tab.control("channel")["folded"]
    np.testing.assert_array_equal(tab.model.source.real_curves.values, GAIT.channel("knee").values)
    if not tab.frame.failure:
        assert "1 of 2 channels (hip)" in tab.frame.caption
        assert "knee" in json.dumps(tab.model.address())


@pytest.mark.sweep
@pytest.mark.parametrize("name", ["svm", "lasso"])
def test_a_page_for_tables_takes_the_chosen_channel_as_its_columns(name):
    tab = Tab("data").drop(study()).go_to(name).set(channel="knee")
    source = tab.model.source
    np.testing.assert_array_equal(source.table[source.spectrum], GAIT.channel("knee").values)


@pytest.mark.sweep
def test_a_table_of_several_measurements_is_still_a_table_where_one_will_do():
    for name in ("spline", "fisher"):
        assert Tab(name).drop(study()).model.source.data_set.form == "table"


def test_the_pointwise_test_names_its_channel():
    tab = Tab("groups").drop(study())
    assert "in hip" in tab.frame.answer
    assert "in knee" in tab.set(channel="knee").frame.answer
