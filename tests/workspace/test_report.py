"""Collecting a report, and remaking it. `with_report.zip` was saved by the first version, and must open for good."""

import csv
import io
import json
import re
import time
from base64 import b64decode
from dataclasses import replace
from html import unescape
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import explorer as ex
from explorer.app.catalogue import all_pages
from explorer.app.export import export
from explorer.app.export.remaking import remade_report
from explorer.app.export.report_section import section_of
from explorer.app.hosting import HostedSession
from explorer.app.session import Session
from explorer.app.workers import Workers
from explorer.cli import main
from explorer.data.files import open_file
from explorer.pages import PageModel, Tab as PageTab
from explorer.plots.figures import Board, Figure, Table
from explorer.reactive import Integer
from explorer.reactive.jobs import Run
from explorer.sources.report import MOST_ENTRIES, Report
from explorer.sources.workspace import Workspace
from explorer.ui.requests import AddToReport, Load, ReportAction, Restore, ShowTable, Work
from tests.readable import INSTRUCTION, RAW_KEY
from tests.sessions import open_session, tabs_of
from tests.workspace.test_loader import CASES, MEASURES
from tests.workspace.test_project import VERSION_1, edited, saved
from tests.workspace.visiting import Tab, as_file, study

WITH_REPORT = Path(__file__).with_name("with_report.zip")
ABOUT_THE_PAGE = re.compile(r"\b(pages?|tabs?|sliders?|drop a|turn on|try)\b", re.IGNORECASE)


def add(tab, figure=""):
    return tab.ask(AddToReport(figure)).frame.dialogs[0]["added"]


def dialog(tab, action="open", number=0, text=""):
    key = tab.workspace.report().entries[number - 1].key if number else ""
    return tab.ask(ReportAction(action, key, text)).frame.dialogs[0]["report"]


def made(session, form="html"):
    """The text of the file, if one comes, and the dialog's problems."""
    frame = session.frame([ReportAction("make", text=form)])
    while frame.dialogs[0]["report"]["making"] is not None:
        time.sleep(0.02)
        frame = session.frame([ReportAction("refresh")])
    return "".join(file.content.decode() for file in frame.downloads), frame.dialogs[0]["report"]["problems"]


def prose(html):
    body = re.sub(r"<(pre|math|head)\b.*?</\1>", "", html, flags=re.DOTALL)
    return " ".join(unescape(re.sub(r"<[^>]*>", "", body)).split())


def attached(html, name):
    return b64decode(re.search(rf'download="{name}" href="[^,]*,([^"]*)', html)[1]).decode("utf-8-sig")


def a_study_with_a_report():
    data = Tab("data").drop(study()).drop(as_file("measures.csv", MEASURES)).dialog("use")
    data.set(start=404, exclude="2,5-6", derivative=1, lam=0.001)
    add(data.go_to("fpca").set(k=3), "scree")
    add(data.go_to("mahalanobis").set(alpha=0.5), "curves")
    dialog(data, "title", text="Sound and ill")
    dialog(data, "comment", 1, "Three will do.")
    return data


@pytest.mark.sweep
def test_figures_of_one_analysis_gather_in_one_entry():
    tab = Tab("fpca").drop(study())
    assert add(tab, "scree") == "Added to the report: 1 figure, as analysis 1."
    assert add(tab, "scree") == "That is in the report already, in analysis 1."
    assert add(tab.set(k=3), "scree") == "Added to the report: 1 figure, as analysis 2."
    assert add(tab.set(k="")) == "Added to the report: 6 figures, to analysis 1."
    entries = dialog(Tab("geometry", tab.workspace))["entries"]
    assert [entry["about"] for entry in entries] == ["study.csv, 7 figures", "study.csv, 1 figure"]
    assert (
        Tab(f"fpca?{entries[1]['query']}", tab.workspace)
        .frame.answer.striptags()
        .startswith(entries[1]["sentence"])
    )
    assert "no longer shows" in tab.ask(AddToReport("nothing")).frame.problems[0]
    assert not dialog(Tab("fpca"))["entries"]


def test_edits_find_their_entry_whatever_another_tab_has_done():
    tab = Tab("fpca")
    for k in (1, 2, 3):
        add(tab.set(k=k), "scree")
    first, _, third = tab.workspace.report().entries

    def order(action, entry):
        tab.ask(ReportAction(action, entry.key))
        return [one.settings["k"] for one in tab.workspace.report().entries]

    assert order("up", first) == order("down", third) == ["1", "2", "3"]
    assert order("down", first) == ["2", "1", "3"]
    assert order("remove", first) == order("remove", first) == order("up", first) == ["2", "3"]
    assert order("up", third) == ["3", "2"]
    assert "5,000 characters" in dialog(tab, "comment", 1, "x" * 5001)["problems"][0]


def test_a_full_report_refuses_an_entry_and_a_project():
    tab = Tab("fpca")
    add(tab, "scree")
    [entry] = tab.workspace.report().entries
    full = Report("", tuple(replace(entry, settings={"curve": str(row + 1)}) for row in range(MOST_ENTRIES)))
    tab.workspace.edit_report(lambda _: full)
    assert "at most 30" in tab.ask(AddToReport()).frame.problems[0]
    assert "at most 30" in tab.drop(open_file(WITH_REPORT)).reply["problem"]
    assert (tab.workspace.report(), tab.titles) == (full, [])


def test_unfinished_work_is_not_added(monkeypatch):
    monkeypatch.setattr(Run, "_work", lambda *_: None)
    session = open_session("studies", live=True, seed=13)
    session.frame()
    assert "wait for it" in session.frame([AddToReport()]).problems[0]
    session.frame([Work(run=False)])
    assert "press Run again" in session.frame([AddToReport()]).problems[0]
    assert not session.model.workspace.report().entries


@pytest.mark.sweep
def test_later_work_leaves_an_entry_as_it_was():
    data = Tab("data").drop(study()).set(start=410)
    components = data.go_to("fpca").set(k=3)
    add(components, "scree")
    expected = components.model.fit.eigenvalues
    data.set(start="", derivative=1).go_to("fpca").set(k=1)
    [(_, model)] = remade_report(data.workspace, "py").analyses
    assert model.k == 3
    np.testing.assert_array_equal(model.fit.eigenvalues, expected)


def test_data_that_the_report_needs_are_not_removed():
    tab = a_study_with_a_report()
    assert "analyses 1, 2" in tab.ask(Load("remove", "data", tab.frame.workspace["shown"])).reply["problem"]
    assert len(tab.titles) == 2


@pytest.mark.sweep
def test_an_entry_whose_data_were_let_go_is_named_and_comes_back_with_them():
    tab = Tab("fpca").drop(study())
    add(tab, "scree")
    add(tab.set(data="growth"), "scree")
    tab.workspace.release()
    assert [bool(entry["missing"]) for entry in dialog(tab)["entries"]] == [True, False]
    html, problems = made(tab.session)
    assert problems[0].startswith(
        "Analysis 1 (Principal components) could not be made. The server no longer has study.csv"
    )
    assert "1. Principal components This analysis could not be made" in prose(html)
    assert "2 components hold 94.5%" in prose(html)
    assert made(tab.session, "py") == ("", problems[:1])
    html, problems = made(tab.drop(study()).session)
    assert (html.count("<img"), problems) == (2, [])


def test_curves_from_python_stay_for_as_long_as_the_report_needs_them():
    growth = ex.load_curves("growth")
    session = open_session("fpca", growth)
    session.frame([AddToReport("scree")])
    session.model.data = ex.load_curves("tecator")
    [(_, model)] = remade_report(session.model.workspace, "py").analyses
    np.testing.assert_array_equal(model.source.curves.values, growth.values)


class SquaresModel(PageModel):
    question, title = "How do squares grow?", "Squares"
    n = Integer(3, (1, 50), label="Numbers", doc="How many.")


class ListTab(PageTab[SquaresModel]):
    def formula(self):
        return "n^2"

    def answer(self):
        return f"The last is {self.model.n**2}."

    def board(self):
        rows = [[str(number**2)] for number in range(1, self.model.n + 1)]
        return Board([[Figure("squares", "Squares", table=Table(["square"], rows))]])

    def results(self):
        return {"last": self.model.n**2}


def test_a_page_of_your_own_has_a_report():
    session = Session(SquaresModel(n=40))
    session.frame([AddToReport(), {"n": "2"}])
    text = prose(made(session)[0])
    assert "The last is 1600." in text
    assert "Figure 1. Squares (first 10 rows only)" in text


@pytest.mark.sweep
def test_the_report_tells_the_data_their_preparation_and_each_analysis(tmp_path, monkeypatch):
    tab = a_study_with_a_report()
    dialog(tab, "comment", 2, "<script>alert(1)</script>")
    dialog(tab, "heading", 2, "Odd <i>curves")
    html, problems = made(tab.session)
    text, at = prose(html), 0
    for words in [
        "Sound and ill",
        f"FDA Explorer {ex.__version__}",
        "the file study.csv. There are 24 curves",
        "ill (12 curves), sound (12 curves)",
        "measures.csv",
        "The curves s2, s5, s6 were excluded by hand.",
        "from t = 404 to 458",
        "first derivative",
        "there were 21 curves",
        "ill (10 curves), sound (11 curves)",
        "Design: 21 independent curves.",
        "1. Principal components",
        "3 components hold",
        "Three will do.",
        "Figure 1.",
        "(Ramsay and Silverman, 2005)",
        "Table 1.",
        "Components k3",
        "2. Odd <i>curves",
        "<script>alert(1)</script>",
        "Figure 2.",
        "References",
        "Wahba, G. (1990)",
    ]:
        at = text.index(words, at)
    assert not problems
    assert "<script" not in html
    assert html.count("<img") == 2
    assert not re.search(r"@|[0-9a-f]{12}", text)

    model = tab.go_to("fpca").model
    assert attached(html, "1 Scores.csv") == export(model, "csv", "Scores").content.decode("utf-8-sig")
    assert json.loads(attached(html, "report.ipynb"))["cells"]
    monkeypatch.chdir(tmp_path)
    for file in (study(), as_file("measures.csv", MEASURES)):
        Path(file.name).write_bytes(file.content)
    exec(attached(html, "report_script.py"), variables := {})
    np.testing.assert_allclose(variables["fpca_results"]["eigenvalues"], model.fit.eigenvalues)
    assert variables["mahalanobis_results"]["alpha"] == 0.5


@pytest.mark.sweep
@pytest.mark.parametrize("name", all_pages())
def test_no_analysis_speaks_of_the_page_or_in_code(name):
    session = open_session(name)
    data = session.model.settings().get("data")
    samples = [one for one in data.options(session.model) if one != "simulated"][:1] if data else []
    for start in [{}, *({"data": sample} for sample in samples)]:
        if session.frame([Restore(start)]).failure:
            continue
        for view in tabs_of(session):
            if session.frame([Restore(start | view)]).failure:
                continue
            section = section_of(session.model, figures=())
            for text in [section.conclusion, section.scope, *(" ".join(pair) for pair in section.settings)]:
                assert not INSTRUCTION.search(text), (view, text)
                assert not ABOUT_THE_PAGE.search(text), (view, text)
            told = re.split(r"(?<=\.) (?=[A-Z])", section.method)
            assert len(set(told)) == len(told), (view, section.method)
            assert "analyst" not in f"{section.method} {section.scope}", (view, section.method)
            assert not [label for label, _ in section.settings if RAW_KEY.search(label) and len(label) > 1]


@pytest.mark.sweep
def test_every_kind_of_data_is_accounted_for():
    def told(tab):
        accounts = section_of(tab.model, figures=()).data
        return " ".join(text for one in accounts for text in (one.name, *one.about, *one.preparation))

    assert told(Tab("spline?data=mcycle")).startswith(
        "Crash test Source: Silverman (1985). The table has 133 rows"
    )
    assert "class boy were left out" in told(Tab("data").set(classes="girl").go_to("fpca"))
    assert "simulated with the kernel" in told(Tab("data?data=simulated&derivative=1").go_to("fpca"))
    assert told(Tab("fpca?data=simulated")) == told(Tab("separation?data=growth&view=plane")) == ""
    assert re.search(r"read from \d+ files", told(Tab("fpca").drop(open_file(CASES / "one_file_each"))))
    both = told(Tab("classify").drop(study()).drop(study("new.csv", n=6, seed=1), "new_curves"))
    assert both.index("study.csv. There are 24") < both.index("new.csv. There are 6")
    places = np.random.default_rng(0).normal(size=(8, 2))
    matrix = pd.DataFrame(np.linalg.norm(places[:, None] - places, axis=2), columns=list("abcdefgh"))
    matrix.insert(0, "object", matrix.columns)
    assert "between 8 objects" in told(Tab("distances").drop(as_file("apart.csv", matrix)))


@pytest.mark.sweep
def test_a_crowded_figure_and_a_long_table_keep_the_file_small():
    curves = ex.simulate(ex.kernels.Brownian(), n=8000, m=200)
    section = section_of(open_session("fpca", curves).model, figures=["scree", "curves"])
    assert [re.search(r"image/(\w+)", one.html)[1] for one in section.figures] == ["png", "svg"]
    assert [table.title for table in section.tables if not table.csv] == ["Scores"]


def test_a_project_adds_to_the_report_and_discards_nothing():
    project, tab = open_file(WITH_REPORT), Tab("fpca")
    add(tab, "scores")
    assert "gained 2 analyses" in tab.drop(project).reply["told"]
    dialog(tab, "title", text="Mine")
    dialog(tab, "comment", 2, "Or two.")
    tab.drop(project).drop(project).drop(open_file(VERSION_1))
    report = tab.workspace.report()
    assert report.title == "Mine"
    assert [(entry.page, entry.comment) for entry in report.entries] == [
        ("fpca", ""),
        ("fpca", "Or two.\n\nThree will do."),
        ("mahalanobis", ""),
    ]
    assert Tab("geometry").drop(saved(tab)).workspace.report() == report


def test_visitors_of_a_served_project_each_have_their_own_report():
    common, first, second = Tab("fpca").drop(open_file(WITH_REPORT)).workspace, Workspace(), Workspace()
    first.start_with(common)
    dialog(Tab("geometry", first), "remove", 1)
    second.start_with(common)
    assert [len(one.report().entries) for one in (first, second)] == [1, 2]


def with_first_entry(**changes):
    return edited(open_file(WITH_REPORT), lambda index, _: index["report"]["entries"][0].update(changes))


@pytest.mark.parametrize(
    "changes",
    [
        {"page": "//example.org"},
        {"page": 3},
        {"figures": "scree"},
        {"settings": {"k": [1]}},
        {"comment": None},
    ],
)
def test_a_damaged_report_changes_nothing(changes):
    tab = Tab("geometry").drop(with_first_entry(**changes))
    assert "damaged or edited" in tab.reply["problem"]
    assert (tab.titles, tab.workspace.report()) == ([], Report())


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"page": "gone"}, "no page 'gone'"),
        ({"figures": ["gone"]}, "no figure 'gone'"),
        ({"settings": {"k": "-1"}}, "k must be"),
        ({"settings": {"file": str(VERSION_1)}}, "no setting 'file'"),
        ({"page": "classify", "settings": {"new_curves": str(VERSION_1)}}, "new_curves must be"),
    ],
)
def test_the_command_names_an_entry_that_it_cannot_remake(changes, words, tmp_path, capsys):
    (project := tmp_path / "project.zip").write_bytes(with_first_entry(**changes).content)
    assert main(["run", str(project), "--out", str(tmp_path / "report.py")]) == 2
    printed = capsys.readouterr()
    assert "Analysis 1 (Components)" in printed.err
    assert words in printed.err
    assert (printed.out, list(tmp_path.iterdir())) == ("", [project])


@pytest.mark.parametrize("form", [pytest.param("html", marks=pytest.mark.sweep), "py", "ipynb"])
def test_the_command_remakes_the_report_of_a_project(form, tmp_path, capsys):
    assert (
        main(["run", "report", "--data", str(WITH_REPORT), "--out", str(out := tmp_path / f"r.{form}")]) == 0
    )
    printed = json.loads(capsys.readouterr().out)
    components, distance = printed["analyses"]
    rows = list(csv.reader(io.StringIO(study().content.decode())))[1:]
    raw = ex.Curves(np.array([row[2:] for row in rows], float), np.arange(400, 460, 2))
    expected = ex.fpca(ex.prepare(raw, start=404, exclude=[2, 5, 6], derivative=1, lam=0.001))
    np.testing.assert_allclose(components["results"]["share"], expected.explained[:3].sum())
    assert (printed["title"], distance["settings"]["alpha"]) == ("Sound and ill", 0.5)
    assert "ex.mahalanobis(" in out.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["report"], "from a saved project"),
        (["missing.zip"], "from a saved project"),
        ([VERSION_1], "report is empty"),
        ([WITH_REPORT, "--set", "k=2"], "only --out"),
        ([WITH_REPORT, "--out", "report.csv"], "csv"),
    ],
)
def test_the_command_refuses_what_makes_no_report(arguments, words, capsys):
    assert main(["run", *map(str, arguments)]) == 2
    assert words in capsys.readouterr().err


@pytest.mark.sweep
def test_a_worker_makes_the_report_with_a_study_in_it_and_can_be_stopped():
    tab, workers = Tab("fpca").drop(study()), Workers()
    add(tab, "scree")
    [entry] = tab.workspace.report().entries
    long_study = replace(entry, page="studies", settings={"replicates": "150"}, figures=("means",))
    tab.workspace.edit_report(lambda _: Report("", (entry, long_study)))
    session = HostedSession(all_pages()["geometry"](tab.workspace), workers)
    try:
        session.frame([ReportAction("make", text="html")])
        assert "In 7 dimensions" in session.frame([{"d": "7"}]).answer
        frame = session.frame([ReportAction("stop")])
        assert (frame.dialogs[0]["report"]["making"], frame.downloads) == (None, [])
        html, problems = made(session)
        assert not problems
        assert "Over 150 replicates" in html
        assert "the file study.csv" in html
    finally:
        session.close()
        workers.close()


def test_the_tables_dialog_shows_the_top_of_each_table():
    tab = Tab("fpca?data=tecator")
    first = tab.ask(ShowTable()).frame.dialogs[0]["tables"]
    assert first["titles"] == [table.title for table in tab.model.tables()]
    assert first["title"] == first["titles"][0]
    scores = tab.ask(ShowTable("Scores")).frame.dialogs[0]["tables"]
    assert scores["extent"] == "The first 200 of 215 rows."
    shown = [float(row[-1]) for row in scores["rows"]]
    np.testing.assert_allclose(shown, tab.model.fit.scores[:200, 1], rtol=1e-4)
