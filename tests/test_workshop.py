"""The workshop's notebooks run, and their answers are true.

Edit the notebooks in assets/workshop/solutions/ only: `python -m tests.test_workshop` clears their outputs and
makes the students' copies. Those lack each Markdown cell that begins with **Answer.**, and the code from
`# Solution` to the cell's end or to its `return`. An answer's claims are the expressions in its metadata `checks`.
"""

import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from explorer.app.catalogue import all_pages
from explorer.cli import main

WORKSHOP = Path(__file__).parents[1] / "assets" / "workshop"
NAMES = sorted(path.name for path in (WORKSHOP / "solutions").glob("*.ipynb"))
SOLUTION = re.compile(r"# Solution\n.*?(?=\n    return \w+\Z|\Z)", re.DOTALL)


def read(path):
    return nbformat.read(path, as_version=4)


def is_answer(cell):
    return cell.source.startswith("**Answer.**")


def cleared(notebook):
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.update(outputs=[], execution_count=None, metadata={})
    return notebook


def for_students(name):
    notebook = cleared(read(WORKSHOP / "solutions" / name))
    notebook.cells = [cell for cell in notebook.cells if not is_answer(cell)]
    for cell in notebook.cells:
        cell.source = SOLUTION.sub("# Your code here", cell.source)
    return notebook


@pytest.mark.parametrize("name", NAMES)
def test_the_exercises_are_the_solutions_without_their_answers(name):
    solved = read(WORKSHOP / "solutions" / name)
    assert solved == cleared(read(WORKSHOP / "solutions" / name)), "python -m tests.test_workshop"
    assert read(WORKSHOP / name) == for_students(name), "python -m tests.test_workshop"
    nbformat.validate(solved)
    text = "\n".join(cell.source for cell in read(WORKSHOP / name).cells)
    checked = [cell for cell in solved.cells if is_answer(cell) and cell.metadata.checks]
    assert text.count("### Exercise") == text.count("# Your code here") == len(checked) >= 5
    assert set(re.findall(r'ex\.dashboard\("([\w-]+)"', text)) <= all_pages().keys()


@pytest.mark.parametrize("name", [*NAMES, *(f"solutions/{name}" for name in NAMES)])
@pytest.mark.integration
def test_the_notebook_runs_and_its_answers_hold(name, tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    notebook = read(WORKSHOP / name)
    for index, cell in enumerate(notebook.cells):
        if is_answer(cell):
            claims = "\n".join(f"assert {claim}" for claim in cell.metadata.checks)
            notebook.cells[index] = nbformat.v4.new_code_cell(claims)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    for cell in notebook.cells:
        outputs = cell.get("outputs", [])
        assert not [output.text for output in outputs if output.get("name") == "stderr"]
        if cell.source.splitlines()[-1].startswith(("ex.plot", "ex.dashboard")):
            assert "application/vnd.holoviews_exec.v0+json" in outputs[-1].data, cell.source


def test_the_command_copies_everything_and_overwrites_nothing(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["workshop"]) == 0
    copied = {
        Path(line).relative_to("fda-workshop").as_posix() for line in capsys.readouterr().out.splitlines()
    }
    assert copied == {"README.md", *NAMES, *(f"solutions/{name}" for name in NAMES)}
    assert len(NAMES) == 4
    assert all(
        (tmp_path / "fda-workshop" / name).read_bytes() == (WORKSHOP / name).read_bytes() for name in copied
    )
    (work := tmp_path / "fda-workshop" / NAMES[0]).write_text("a student's work")
    assert main(["workshop"]) == main(["workshop", str(work)]) == 2
    assert work.read_text() == "a student's work"
    assert main(["workshop", "another/folder"]) == 0


def test_the_guide_names_real_pages_and_notebooks():
    guide = (WORKSHOP / "README.md").read_text(encoding="utf-8")
    assert set(re.findall(r"`/([\w-]+)", guide)) <= all_pages().keys()
    assert set(re.findall(r"[\w-]+\.ipynb", guide)) == set(NAMES)


if __name__ == "__main__":
    for name in NAMES:
        nbformat.write(cleared(read(WORKSHOP / "solutions" / name)), WORKSHOP / "solutions" / name)
        nbformat.write(for_students(name), WORKSHOP / name)
