"""A report as one HTML file that needs no server and no network."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from explorer.app import site
from explorer.app.export.notebook import NOTEBOOK_TYPE, notebook
from explorer.app.export.report_section import Section, data_address, section_of
from explorer.app.export.script import script
from explorer.pages import PageModel
from explorer.stats.bibliography import cited_in
from explorer.version import __version__


@dataclass(frozen=True)
class Gap:
    """It holds the place of an analysis that could not be made."""

    heading: str


def page_report(model: PageModel) -> str:
    """The report of one analysis, with all its figures."""
    return html_report(model.tab.question, [section_of(model)], [model])


def html_report(title: str, sections: Sequence[Section | Gap], models: Sequence[PageModel]) -> str:
    """`models` are those of the sections."""
    made = [section for section in sections if isinstance(section, Section)]
    accounts = list(dict.fromkeys(account for section in made for account in section.data))
    prose = [*(one.method for one in made), *(step for account in accounts for step in account.preparation)]
    program, today = script(*models), date.today()
    return site.render(
        "report.html",
        title=title,
        date=f"{today.day} {today:%B %Y}",
        version=__version__,
        accounts=accounts,
        sections=sections,
        references=cited_in(" ".join(prose)),
        script=program,
        script_file=data_address(program.encode(), "text/x-python"),
        notebook_file=data_address(notebook(*models).encode(), NOTEBOOK_TYPE),
    )
