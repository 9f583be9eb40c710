"""Pages as a Jupyter notebook: the script's code in cells, with each result shown and plotted."""

import json
import re
from collections.abc import Iterator
from typing import Any

from explorer.app.export.program import Analysis, program
from explorer.app.export.program.layout import comment, one_line
from explorer.pages import PageModel
from explorer.version import __version__

Cell = dict[str, Any]

NOTEBOOK_TYPE = "application/x-ipynb+json"
METADATA = {
    "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
    "language_info": {"name": "python"},
}


def notebook(*models: PageModel) -> str:
    """The JSON of an .ipynb file, whose cells have not been run."""
    whole = program(models)
    title = models[0].tab.question if len(models) == 1 else "Analyses"
    cells = [_words(f"# {_escaped(title)}", f"Written by FDA Explorer {__version__}."), _code(whole.imports)]
    if whole.needs or whole.data_steps:
        cells.append(_words("## The data", *map(_escaped, whole.needs)))
    if whole.data_steps:
        cells.append(_code(*whole.data_steps))
    for analysis in whole.analyses:
        cells.append(_words(f"## {_escaped(analysis.heading) if len(models) > 1 else 'The analysis'}"))
        cells += _analysis_cells(analysis)
    numbered = [cell | {"id": f"cell-{number}"} for number, cell in enumerate(cells, 1)]
    content = {"cells": numbered, "metadata": METADATA, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(content, indent=1, ensure_ascii=False) + "\n"


def _analysis_cells(analysis: Analysis) -> Iterator[Cell]:
    if analysis.steps:
        yield _code(*analysis.steps)
    for finding in analysis.findings:
        yield _code(finding.code)
        yield _code(f"ex.plot({finding.code})")
    if analysis.findings:
        yield _code(comment("Any of its tables is a DataFrame."), analysis.findings[0].main_table)
    shown = [] if analysis.findings else [analysis.numbers_name]
    yield _code(comment("The page's numbers."), analysis.numbers, *shown)


def _escaped(text: str) -> str:
    """As character references, signs mean nothing to Markdown."""
    return re.sub(r"[\\`*_\[\]<>&$#|~]", lambda sign: f"&#{ord(sign[0])};", one_line(text))


def _words(*paragraphs: str) -> Cell:
    return {"cell_type": "markdown", "metadata": {}, "source": _lines("\n\n".join(paragraphs))}


def _code(*statements: str) -> Cell:
    source = _lines("\n".join(statements))
    return {"cell_type": "code", "execution_count": None, "metadata": {}, "outputs": [], "source": source}


def _lines(text: str) -> list[str]:
    return text.splitlines(keepends=True)
