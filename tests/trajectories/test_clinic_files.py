"""A trial whose patients enrol on different dates: its axis, its new patients, and a mistyped value."""

import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import explorer as ex
from explorer.app.export.script import script
from explorer.cli import main
from explorer.stats.trajectories.slips import surprises
from tests.trajectories.studies import CD4
from tests.workspace.visiting import Tab, as_file

pytestmark = pytest.mark.filterwarnings("ignore:.*each visit was moved")


def trial(n=40, seed=0):
    rng, rows = np.random.default_rng(seed), []
    for number in range(n):
        start = np.datetime64("2021-01-04") + np.timedelta64(rng.integers(500), "D")
        level, slope = rng.normal(55, 10), rng.normal(-0.01, 0.005)
        for day in [0, *np.sort(rng.choice(np.arange(30, 720, 30), 4, replace=False))]:
            value = round(level + slope * day + rng.normal(0, 2), 1)
            date = start + np.timedelta64(day, "D")
            rows.append((f"P{seed}{number:02}", date, day, ["Drug", "Placebo"][number % 2], value))
    return pd.DataFrame(rows, columns=["Patient", "Visit date", "Day", "Arm", "eGFR"])


BOTH, NEW = trial(), trial(3, seed=1)
DATED, DAYS = (
    as_file("dated.csv", BOTH.drop(columns="Day")),
    as_file("days.csv", BOTH.drop(columns="Visit date")),
)
NEW_DATED, NEW_DAYS = NEW.drop(columns="Day"), NEW.drop(columns="Visit date")


def read(table, **options):
    return ex.read_curves(as_file("new.csv", table), **options)


@pytest.mark.parametrize(
    ("data", "new", "cause"),
    [
        (DAYS, NEW_DATED, "have dates for t, and the training curves have numbers (Day)"),
        (
            DAYS,
            NEW_DAYS.rename(columns={"Day": "Month"}),
            "in months (Month), and the training curves in days",
        ),
        (DATED, NEW_DAYS, "have numbers for t (Day), and the training curves have dates"),
    ],
)
def test_new_patients_on_another_axis_are_refused(data, new, cause):
    tab = Tab("trajectories?view=new").drop(data).drop(as_file("new.csv", new), "new_curves")
    assert cause in tab.frame.failure


@pytest.mark.parametrize(
    "fitted",
    [
        lambda curves: ex.regress(curves, curves.values[:, 3], method="pls").predict,
        lambda curves: ex.classify(curves).predict,
        lambda curves: ex.align(curves).transform,
        lambda curves: ex.fpca(curves).transform,
    ],
)
def test_every_fit_checks_the_axis_of_new_curves(fitted):
    curves = ex.load_curves("growth").select(slice(None, None, 4)).thinned(12)
    take = fitted(curves)
    for name in ("t", "Year", "age (yr)", "age"):
        take(replace(curves, t_name=name))
    for name, cause in [("age (months)", "in months"), ("days since 2020-01-01", "dates for t")]:
        with pytest.raises(ex.InputError, match=cause):
            take(replace(curves, t_name=name))


def test_dates_counted_from_each_first_visit_are_the_days_in_the_study(tmp_path, capsys):
    counted, days = ex.read_curves(DATED, origin="first"), ex.read_curves(DAYS)
    np.testing.assert_array_equal(counted.grid, days.grid)
    np.testing.assert_array_equal(counted.values, days.values)
    assert counted.with_names(t_name="time").t_name == "time (days since own first visit)"
    (path := tmp_path / "dated.csv").write_bytes(DATED.content)
    main(["run", "trajectories", "--data", str(path), "--origin", "first"])
    assert json.loads(capsys.readouterr().out)["results"]["grid"] == days.grid.tolist()
    with pytest.raises(ex.InputError, match="Only in a long table"):
        read(days.to_frame(), origin="first")


def test_a_first_visit_has_a_value_in_some_channel():
    rows = [(1, 3, np.nan, np.nan), (1, 5, 1, np.nan), (1, 6, 2, 3), (1, 7, 3, 4)]
    rows += [(2, 10, 4, 5), (2, 11, 5, 6), (2, 12, 6, 7)]
    wide = pd.DataFrame(rows, columns=["id", "day", "hip", "knee"])
    long = wide.melt(["id", "day"], var_name="joint").dropna()
    for table, channels in (wide, ["hip", "knee"]), (long, "joint"):
        curves = read(table, layout="long", ids="id", times="day", channels=channels, origin="first")
        assert curves.grid.tolist() == [0, 1, 2]
        assert curves.values.tolist() == [[1, 2, 3], [4, 5, 6]]
        assert curves.channel("knee").observed.tolist() == [[False, True, True], [True] * 3]


@pytest.mark.parametrize("t_name", [None, "time"])
def test_new_patients_are_counted_from_their_first_visits_too(t_name):
    curves = ex.read_curves(DATED, origin="first", t_name=t_name)
    fit, pca = ex.trajectories(curves), ex.fpca(curves)
    expected = ex.trajectories(ex.read_curves(DAYS)).predict(NEW_DAYS)
    later = NEW_DAYS.assign(Day=NEW_DAYS.Day + 100)
    for new in NEW_DATED, read(NEW_DATED), read(NEW_DATED, origin="first"), read(later):
        np.testing.assert_allclose(fit.predict(new), expected)
    np.testing.assert_allclose(pca.transform(read(NEW_DATED)), pca.transform(read(NEW_DAYS)))
    firsts = NEW_DATED[::5]
    single = read(firsts, layout="long", ids="Patient", times="Visit date", values="eGFR")
    np.testing.assert_allclose(fit.predict(single), fit.predict(firsts))


def test_the_advice_names_a_control_that_ends_it():
    tab = Tab("trajectories").drop(DATED)
    [control] = [own for own in tab.open_dialog().reply["controls"] if own["name"] == "origin"]
    advice = f"“{control['label']}” to “{dict(control['options'])['first']}”"
    assert advice in tab.frame.caption
    assert advice in tab.go_to("groups").frame.caption
    assert "calendar" not in tab.dialog("use", origin="first").frame.caption
    assert tab.model.source.curves.t_name == "days since own first visit"
    assert re.search(r" at \d+ days \(", tab.frame.answer)


@pytest.mark.parametrize("origin", ["shared", pytest.param("first", marks=pytest.mark.sweep)])
@pytest.mark.parametrize("new", [NEW, NEW[:1], NEW.assign(Typed=NEW["Visit date"] + pd.Timedelta(days=9))])
def test_a_new_file_is_read_by_the_datas_own_column_of_dates(new, origin, tmp_path, monkeypatch):
    tab = Tab("trajectories?view=new").drop(DATED).open_dialog().dialog("use", origin=origin)
    file = as_file("new.csv", new)
    assert not tab.drop(file, "new_curves").frame.failure
    first = new[new.Patient == "P100"]
    times = first.Day if origin == "first" else (first["Visit date"] - BOTH["Visit date"].min()).dt.days
    expected = tab.model.fitting.result.new_subject(times, first.eGFR, label="Drug")
    np.testing.assert_allclose(tab.model.results()["path"], expected.path)
    monkeypatch.chdir(tmp_path)
    for own in DATED, file:
        (tmp_path / own.name).write_bytes(own.content)
    exec(script(tab.model), variables := {})
    np.testing.assert_allclose(variables["results"]["path"], expected.path)


def test_a_second_file_of_visits_is_offered_as_curves_and_not_joined():
    tab = Tab("data").drop(DATED).drop(as_file("both.csv", BOTH))
    assert "Which column holds t?" in tab.reply["problem"]
    assert tab.dialog("use", times="Day").model.source.curves.t_name == "Day"


def test_a_mistyped_value_is_named_and_the_check_admits_defeat():
    mistyped = BOTH.drop(columns="Visit date")
    mistyped.loc[107, "eGFR"] = 461
    tab = Tab("trajectories").drop(as_file("typo.csv", mistyped))
    assert f"typing error: 461 for P021 at day {BOTH.Day[107]}" in tab.frame.answer.replace("Day", "day")
    assert "typing error" in tab.set(view="check").frame.answer
    check = tab.model.fitting.result.validate()
    assert check.rmse > check.carried_rmse
    assert "forecasts worse" in tab.frame.answer
    assert "worse" not in tab.drop(DAYS).frame.answer
    assert "typing" not in tab.frame.answer


def test_a_surprise_is_the_standardised_error_of_a_forecast_from_the_other_visits():
    fit = ex.trajectories(ex.read_curves(DAYS))
    law, seen = fit.cohort.law, fit.used[0]
    basis = law.splines.at(fit.grid[seen])
    precision = np.linalg.inv(basis @ law.covariance @ basis.T + law.noise * np.eye(5))
    errors = precision @ (law.scale(fit.curves.values[0, seen]) - basis @ law.means[fit.group[0]])
    np.testing.assert_allclose(surprises(fit)[0, seen], np.abs(errors) / np.sqrt(np.diag(precision)), 1e-6)


@pytest.mark.parametrize("seed", [0, 1])
def test_clean_and_skewed_visits_are_not_called_slips(seed):
    table, rng = trial(seed=seed).drop(columns="Visit date"), np.random.default_rng(seed)
    for values in (
        table.eGFR,
        np.exp(table.eGFR / 8),
        rng.poisson(np.exp(table.eGFR / 10 - 5)),
        rng.exponential(table.eGFR),
    ):
        assert not ex.trajectories(read(table.assign(eGFR=values))).caution
    assert not ex.trajectories(CD4.select(slice(seed, None, 3))).caution
