"""On every page and tab, what is exported says by itself what each number is."""

import csv
import io
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

import explorer as ex
from explorer.app.catalogue import all_pages
from explorer.reactive.reads import recording
from explorer.sources.data_sets import CURVES, TABLE
from explorer.stats.bibliography import cited_in
from explorer.ui.requests import Export
from tests import readable
from tests.sessions import open_session, other_values, tabs_of

pytestmark = pytest.mark.sweep

N_CURVES, N_POINTS, N_ROWS = 47, 29, 83
ARMS = ["drug_a", "placebo"]
WEEKS, GLUCOSE = "follow-up (weeks)", "glucose (mmol/l)"


def own_curves():
    random, weeks = np.random.default_rng(1), np.arange(N_POINTS) + 3.0
    ids, arms = [f"P{at:03}" for at in range(N_CURVES)], np.resize(ARMS, N_CURVES)
    values = 5 + 0.3 * random.normal(size=(N_CURVES, N_POINTS)).cumsum(axis=1)
    values += np.outer(arms == ARMS[0], np.sin(weeks / 6)) * 0.7
    info = {"patient_no": ids, "trial_arm": arms, "hba1c_pct": values[:, 9] + random.normal(size=N_CURVES)}
    return ex.Curves(values, weeks, arms, ids, info=info, t_name=WEEKS, value_name=GLUCOSE)


def own_table():
    random = np.random.default_rng(2)
    dose, weight = random.uniform(1, 9, N_ROWS), random.normal(70, 9, N_ROWS)
    response = np.sin(np.arange(N_ROWS) / 12) + dose / 5 + random.normal(0, 0.3, N_ROWS)
    return pd.DataFrame(
        {
            "visit_date": pd.date_range("2023-01-02", periods=N_ROWS, freq="7D"),
            "dose_mg": dose,
            "weight_kg": weight,
            "pain_score": response,
            "trial_arm": np.where(response + random.normal(0, 0.6, N_ROWS) > 1, *ARMS),
        }
    )


def pages_for(form):
    return [name for name, page in all_pages().items() if form in page.source.forms]


def each_tab(session):
    for tab in tabs_of(session):
        frame = session.frame([tab])
        if not frame.failure and session.model.tab.has_results:
            yield frame


def downloaded(session, title):
    frame = session.frame([Export("csv", title)])
    assert not frame.problems, title
    return list(csv.reader(io.StringIO(frame.downloads[0].content.decode("utf-8-sig"))))


def checked_tables(session, frame, own=()):
    """The header and the rows of each table on offer, as it is downloaded."""
    model = session.model
    readable.assert_readable_tables(model.tables(), own)
    readable.assert_readable_key_figures(recording()(model.tab.key_figures)(), own)
    readable.assert_readable_figures(frame.board.figures)
    readable.assert_cites_known_works(model.method_description())
    assert cited_in(model.method_description())
    offered = [part for form, part, _ in frame.exports if form == "csv"]
    assert offered == [*(table.title for table in model.tables()), ""]
    assert len(offered) > 2, "there are only key figures"
    tables = {title: downloaded(session, title) for title in offered}
    for title, (header, *rows) in tables.items():
        assert len(set(header)) == len(header), title
        assert {len(row) for row in rows} == {len(header)}, title
    return [(header, rows) for title, (header, *rows) in tables.items() if title not in ("", "Key figures")]


@pytest.mark.parametrize("name", all_pages())
def test_the_opening_data_and_a_sample(name):
    session = open_session(name)
    controls = session.frame().controls
    for frame in each_tab(session):
        checked_tables(session, frame, sample_names(session))
    samples = [value for control in controls if control["name"] == "data" for value in other_values(control)]
    for sample in samples:
        if not (session := open_session(name, sample)).frame().failure:
            for frame in each_tab(session):
                checked_tables(session, frame, sample_names(session))
            break


def sample_names(session):
    """A sample's or a simulation's own names for its axes and columns."""
    source, names = session.model.source, ["t"]
    with suppress(AttributeError, ex.InputError):
        names += map(str, source.table)
    return names


@pytest.mark.parametrize("name", pages_for(CURVES))
def test_curves_keep_their_own_names(name):
    curves = own_curves()
    session = open_session(name, curves)
    for frame in each_tab(session):
        for header, rows in checked_tables(session, frame, [*curves.info, *ARMS]):
            if len(rows) == N_CURVES and any(row[0] == "P000" or "P000" in row for row in rows):
                assert header[0] == "patient_no"
            if [row[0] for row in rows] == [f"{week:g}" for week in curves.grid]:
                assert header[0] == WEEKS
            assert not {"id", "label", "t"} & set(header), header
        for figure in frame.board.figures:
            assert not {figure.x.label, figure.y.label} & {"t", "s", "x(t)"}, figure.name


@pytest.mark.parametrize(
    "name", [name for name in pages_for(TABLE) if all_pages()[name].source.forms[0] == TABLE]
)
def test_a_table_keeps_its_own_names_and_dates(name):
    table = own_table()
    session, dated = open_session(name, table), table.visit_date.dt.strftime("%Y-%m-%d").tolist()
    assert not session.frame().failure
    for frame in each_tab(session):
        for header, rows in checked_tables(session, frame, [*table, *ARMS]):
            assert not {"x", "y"} & set(header), header
            columns = dict(zip(header, map(list, zip(*rows, strict=True)), strict=True))
            if len(rows) == N_ROWS and "visit_date" in columns:
                assert sorted(columns["visit_date"]) == dated
