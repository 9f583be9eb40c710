"""Ways to take a page's results away."""

from explorer.app.export.handout import handout_html
from explorer.app.export.html_report import page_report
from explorer.app.export.notebook import NOTEBOOK_TYPE, notebook
from explorer.app.export.script import script
from explorer.app.export.spreadsheet import spreadsheet
from explorer.pages import PageModel
from explorer.plots.paper import font_notice, parse_size, picture
from explorer.reactive.reads import recording
from explorer.sources.project import saved_project
from explorer.sources.workspace import Workspace
from explorer.stats.checks import InputError
from explorer.ui.frame import Download

PICTURES = {"svg": "image/svg+xml", "png": "image/png", "pdf": "application/pdf"}
PROJECT = "project"
CODE = {"py": "text/x-python", "ipynb": NOTEBOOK_TYPE}
TYPES = {"csv": "text/csv", "html": "text/html"} | CODE | PICTURES


def menu(model: PageModel, has_slider: bool) -> list[tuple[str, str, str]]:
    """The form, the part and the words of each export of the tab on show, but for its figures.

    The forms "tables" and "report" give no file: they open the tables, and add the figures to the report.
    """
    if not model.tab.has_results:
        return []
    return [
        ("tables", "", "Tables…"),
        *(("csv", table.title, f"{table.title} (CSV)") for table in model.tables()),
        ("csv", "", "All numbers (CSV)"),
        ("report", "", "Add all figures to the report"),
        ("html", "", "Report (HTML)"),
        *([("html", "handout", "Handout with a slider (HTML)")] if has_slider else []),
        ("py", "", "Copy as Python"),
        ("ipynb", "", "Notebook (.ipynb)"),
    ]


def check_form(form: str, part: str = "") -> None:
    """Refuses what no page could export. A page's figures and tables are known only once it has computed."""
    if form not in TYPES:
        raise InputError(f"There is no export as {form[:40]!r}; the forms are {', '.join(TYPES)}.")
    if part and form in CODE:
        raise InputError(f"An export as {form} has no parts.")
    if form == "html" and part not in ("", "handout"):
        raise InputError(f"An export as html has no part {part[:40]!r}; its only part is handout.")


def project_download(workspace: Workspace) -> Download:
    return Download("fda-project.zip", "application/zip", saved_project(workspace))


@recording()
def export(model: PageModel, form: str, part: str = "", size: str = "") -> Download:
    """`part` names a picture's figure, or one of the tab's tables for "csv", or is "handout". `size` is a picture's."""
    check_form(form, part)
    notice = ""
    if form in PICTURES:
        figures = {figure.name: figure for figure in model.tab.board().figures if figure.is_plot}
        if part not in figures:
            raise InputError(f"There is no figure {part[:40]!r}; the figures are {', '.join(figures)}.")
        content, notice = picture(figures[part], form, parse_size(size)), font_notice(figures[part], form)
    elif form == "csv":
        # Without the byte-order mark, Excel misreads labels that are not ASCII.
        content = spreadsheet(model, part).encode("utf-8-sig")
    elif (form, part) == ("html", "handout"):
        content = handout_html(model).encode()
    elif form == "html":
        content = page_report(model).encode()
    else:
        content = (script(model) if form == "py" else notebook(model)).encode()
    stem = "-".join([model.page_name(), *part.lower().split()])
    # A script named after a page must not hide a library from `import`.
    name = f"{stem.replace('-', '_')}_page.py" if form == "py" else f"{stem}.{form}"
    return Download(name, TYPES[form], content, notice)
