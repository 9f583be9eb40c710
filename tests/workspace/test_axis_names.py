"""The user names the axes once, and every page, link, project and script has the names."""

import json

import numpy as np
import pandas as pd
import pytest

import explorer as ex
from explorer.app.export.script import script
from explorer.cli import main
from explorer.data.files import DataFile
from explorer.sources.axis_names import labels_text, parse_labels
from explorer.ui.requests import Export, Load
from tests.workspace.visiting import Tab, as_file, study

NAMES = {"t_name": "wavelength (nm)", "value_name": "signal; raw (mV)"}
DOSES = as_file(
    "doses.csv",
    pd.DataFrame({"a": np.arange(40) / 3, "b": np.sin(np.arange(40)), "c": np.cos(np.arange(40))}),
)


def labels(tab):
    return {axis.label for figure in tab.frame.board.figures for axis in (figure.x, figure.y)}


def rename(tab, **names):
    tab.ask(Load("preview", "data", tab.frame.workspace["nameable"]))
    return tab.dialog("preview", **names).dialog("use")


@pytest.mark.sweep
def test_the_names_reach_other_pages_the_address_the_project_and_the_script():
    tab = rename(Tab("fpca").drop(study()), **NAMES)
    project = tab.ask(Export("project", "")).frame.downloads[0]
    reopened = Tab("fpca").drop(DataFile(project.name, project.content))
    for other in (tab, tab.reloaded(), tab.go_to("data"), Tab("groups", tab.workspace), reopened):
        assert set(NAMES.values()) <= labels(other)
    assert all(name in script(tab.model) for name in NAMES.values())
    assert "slope of signal; raw (mV/nm)" in labels(tab.go_to("data").set(derivative=1))
    assert {"t", "x(t)"} <= labels(rename(tab, t_name="", value_name=""))


@pytest.mark.sweep
def test_naming_keeps_the_preparation_and_the_settings_of_every_page():
    data = Tab("data").drop(study()).set(start=410, exclude="3")
    fpca = data.go_to("fpca").set(curve=5)
    assert not fpca.frame.problems
    answer = data.frame.answer
    assert rename(data, **NAMES).frame.answer == answer.replace("t = 400 to 458,", "400 to 458 nm,")
    assert (data.model.start, data.model.source.curves.n) == (410, 23)
    assert data.go_to("fpca").model.curve == 5
    assert "λ (nm)" in labels(rename(fpca, t_name="λ (nm)"))
    assert (fpca.model.curve, fpca.model.source.curves.n) == (5, 23)


def test_a_sample_can_be_renamed_and_stays_out_of_the_workspace():
    tab = rename(Tab("fpca?data=growth"), t_name="edad (años)")
    assert {"edad (años)", "height (cm)"} <= labels(tab.go_to("data"))
    assert "with_names(t_name=" in script(tab.model)
    assert not tab.titles
    assert not Tab("fpca?data=simulated").frame.workspace["nameable"]


@pytest.mark.sweep
def test_a_tables_columns_get_labels_and_stay_chosen():
    tab = Tab("spline").drop(DOSES).set(x="c", y="a")
    assert [box["hint"] for box in tab.open_dialog().reply["names"]] == ["a", "b", "c"]
    tab.dialog("preview", **{"label of c": "dose, total (mg)"})
    tab.dialog("preview", **{"label of a": "response (%)"}).dialog("use")
    for shown in (tab, tab.reloaded()):
        assert {"dose, total (mg)", "response (%)"} <= labels(shown)
        assert (shown.model.x, shown.model.y) == ("c", "a")


def test_any_column_and_label_survive_as_text():
    given = {"a=b": "x = y", '5%3D, "c"': 'size, "wet" (%)', "体重": "$m$; <b>"}
    assert parse_labels(labels_text(given)) == given
    assert parse_labels(labels_text({"a": " "})) == {}


def test_an_axis_of_dates_keeps_its_dates_under_another_name(tmp_path):
    days = pd.date_range("2019-01-01", periods=6, freq="7D")
    table = pd.DataFrame(
        np.random.default_rng(0).normal(size=(4, 6)), list("abcd"), days.strftime("%Y-%m-%d")
    )
    table.to_csv(path := tmp_path / "weeks.csv", index_label="id")
    for name in ("time", "time (days)", "time (days since 2019-01-01)"):
        curves = ex.read_curves(path, t_name=name)
        assert curves.t_name == "time (days since 2019-01-01)"
        assert list(curves.naming.per_point(curves.grid, {})["date"]) == list(days)
    assert curves.with_names(t_name="visit").t_name == "visit (days since 2019-01-01)"
    for name in ("time (weeks)", "days since 2020-01-01", "time (hours since 2019-01-01)"):
        with pytest.raises(ex.InputError, match="cannot change that"):
            ex.read_curves(path, t_name=name)


@pytest.mark.parametrize("name", [3, "x" * 500, "days since 2020-13-45"])
def test_a_bad_name_is_refused(name):
    with pytest.raises(ex.InputError, match=r"t_name|no date"):
        ex.load_curves("growth").with_names(t_name=name)


@pytest.mark.sweep
def test_the_command_and_a_dashboard_take_the_names(tmp_path, capsys):
    def drawn(page, file, part, *flags):
        (path := tmp_path / file.name).write_bytes(file.content)
        out = tmp_path / "figure.svg"
        assert main(["run", page, "--data", str(path), "--out", str(out), "--part", part, *flags]) == 0
        assert json.loads(capsys.readouterr().out)["results"]
        return out.read_text(encoding="utf-8")

    assert ">age (weeks)<" in drawn("data", study(), "curves", "--t-name", "age (weeks)")
    assert ">dose (mg)<" in drawn("spline", DOSES, "fit", "--column-labels", "a=dose (mg)")
    assert main(["run", "spline", "--data", str(tmp_path / DOSES.name), "--column-labels", "z=dose"]) == 2
    assert "'z', which is no column" in capsys.readouterr().err
    page = ex.dashboard("spline", pd.read_csv(tmp_path / DOSES.name), column_labels={"a": "dose (mg)"})
    assert page.model.tab.board().figures[0].x.label == "dose (mg)"
