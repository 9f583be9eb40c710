"""One analysis as a report tells it: its sentence, figures, tables, method and settings."""

import math
from base64 import b64encode
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from markupsafe import Markup

from explorer.app.export.data_account import DataAccount, data_accounts, listed
from explorer.app.export.spreadsheet import table_csv
from explorer.pages import PageModel
from explorer.plots.captions import caption
from explorer.plots.figures import Board, Figure
from explorer.plots.paper import picture
from explorer.plots.text import plain_text
from explorer.reactive import NONE, Choice, Number, Seed, Several, Toggle
from explorer.reactive.reads import recording
from explorer.reactive.settings import Setting
from explorer.sources.data_choice import DataChoice
from explorer.sources.omissions import sentences
from explorer.stats.progress import part, report
from explorer.stats.result_tables import Excerpt, ResultTable, cell_text

# In inches. They are printed at about four fifths of this.
HALF_WIDTH, FULL_WIDTH = (4.3, 3.4), (8.6, 3.7)
# A crowd of curves or points is smaller, and quicker to print, as pixels.
MOST_SVG_BYTES, PNG_DPI = 400_000, 200
MOST_WHOLE_ROWS, EXCERPT_ROWS, MOST_COLUMNS = 20, 10, 9
MOST_ATTACHED_CELLS = 20_000


@dataclass(frozen=True)
class Illustration:
    title: str
    html: Markup
    is_wide: bool
    remark: str = ""
    sentence: str = ""


@dataclass(frozen=True)
class ReportedTable:
    """Without an `excerpt` it is only attached, and without a `csv` it is too large for that."""

    title: str
    about: str
    size: tuple[int, int]
    excerpt: Excerpt | None
    csv: str


@dataclass(frozen=True)
class Section:
    """`scope` says what the analysis took of its `data`, beyond what their accounts tell."""

    heading: str
    question: str
    conclusion: str
    data: list[DataAccount]
    is_simulated: bool
    scope: str
    figures: list[Illustration]
    key_figures: list[tuple[str, str]]
    tables: list[ReportedTable]
    method: str
    formula: Markup
    settings: list[tuple[str, str]]
    comment: str = ""


def reportable(board: Board) -> list[Figure]:
    """A message in place of a plot tells a visitor what to do, and is no result."""
    return [figure for figure in board.figures if not figure.message]


def section_of(model: PageModel, figures: Collection[str] | None = None) -> Section:
    """With the `figures` of these names, or else all."""
    tab = model.tab
    with recording() as read:
        board, conclusion, _ = tab.board(), tab.conclusion(), model.results()
    accounts = data_accounts(model, set(read))
    has_data = "data" in model.settings() and tab.uses_data
    chosen = [figure for figure in reportable(board) if figures is None or figure.name in figures]
    with recording():
        return Section(
            heading=tab.heading,
            question=tab.question,
            conclusion=conclusion,
            data=accounts,
            is_simulated=not has_data or model.source.simulated,  # type: ignore[attr-defined]
            scope=_scope(model, accounts) if has_data else "",
            figures=list(_illustrations(chosen, board)),
            key_figures=[(name, cell_text(value, 4)) for name, value in tab.key_figures().items()],
            tables=[_reported(table, is_main=at == 0) for at, table in enumerate(tab.reported_tables())],
            method=tab.method_description(),
            formula=mathml(tab.formula()),
            settings=_settings(model, read),
        )


def mathml(formula: str) -> Markup:
    from latex2mathml.converter import convert

    return Markup(convert(formula.replace("aligned", "matrix"), display="block") if formula else "")


def data_address(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"


def image_html(content: bytes, media_type: str, title: str) -> Markup:
    return Markup('<img alt="{}" src="{}">').format(plain_text(title), data_address(content, media_type))


def _scope(model: PageModel, accounts: Sequence[DataAccount]) -> str:
    source: Any = model.source
    text = f"{model.tab.caption()} {model.tab.design_sentence()}"
    told = [sentence for account in accounts[:1] for sentence in (*account.about, *account.outcome)]
    told += sentences(omission for omission in source.left_out if omission.reason == "preparation")
    for sentence in [*told, f"Data: {source.credit}."]:
        text = text.replace(sentence, "")
    return " ".join(text.split())


def _illustrations(figures: Sequence[Figure], board: Board) -> Iterator[Illustration]:
    shares = {
        figure.name: figure.width / sum(one.width for one in row) for row in board.rows for figure in row
    }
    for at, figure in enumerate(figures):
        with part(at, len(figures)):
            report(0)
        is_wide = len(figures) == 1 or shares[figure.name] > 0.6
        yield _plot(figure, is_wide and not figure.equal_scales) if figure.is_plot else _table(figure)


def _plot(figure: Figure, is_wide: bool) -> Illustration:
    """Its title and note go into the caption under it."""
    bare, size = replace(figure, title="", note=""), FULL_WIDTH if is_wide else HALF_WIDTH
    if len(drawn := picture(bare, "svg", size)) <= MOST_SVG_BYTES:
        image = image_html(drawn, "image/svg+xml", figure.title)
    else:
        image = image_html(picture(bare, "png", size, dpi=PNG_DPI), "image/png", figure.title)
    return Illustration(figure.title, image, is_wide, figure.note, figure.sentence)


def _table(figure: Figure) -> Illustration:
    assert figure.table is not None
    rows, remark = figure.table.rows, figure.note
    if len(rows) > MOST_WHOLE_ROWS:
        rows, remark = rows[:EXCERPT_ROWS], f"first {EXCERPT_ROWS} rows only; {remark}"
    bare = replace(figure, title="", note="", table=replace(figure.table, rows=rows))
    return Illustration(figure.title, caption(bare), len(figure.table.header) > 4, remark.removesuffix("; "))


def _reported(table: ResultTable, is_main: bool) -> ReportedTable:
    """The main table is shown even if it must be cut, and another only if it fits whole."""
    excerpt = table.excerpt(MOST_WHOLE_ROWS, MOST_COLUMNS)
    rows, columns = excerpt.size
    if rows > MOST_WHOLE_ROWS:
        excerpt = replace(excerpt, rows=excerpt.rows[:EXCERPT_ROWS])
    is_small = rows * columns <= MOST_ATTACHED_CELLS
    return ReportedTable(
        table.title,
        table.about,
        excerpt.size,
        excerpt if is_main or not excerpt.extent else None,
        data_address(table_csv(table).encode("utf-8-sig"), "text/csv") if is_small else "",
    )


def _settings(model: PageModel, read: Collection[str]) -> list[tuple[str, str]]:
    """The data and the tab are told elsewhere."""
    told = []
    for name, setting in model.settings().items():
        is_told = name == "view" or isinstance(setting, DataChoice)
        if name not in read or is_told:
            continue
        if (value := setting.value(model)) not in (NONE, []) or (value == NONE and model.is_chosen(name)):
            label = "Random seed" if isinstance(setting, Seed) else model.wording(name).label
            told.append((label, _value_in_words(model, setting, value)))
    return told


def _value_in_words(model: PageModel, setting: Setting, value: Any) -> str:
    if isinstance(setting, Choice):
        titles = setting.options(model)
        return listed([titles.get(one, one) for one in (value if isinstance(setting, Several) else [value])])
    if isinstance(setting, Toggle):
        return "Yes" if value else "No"
    if isinstance(setting, Number):
        return "Automatic" if value is None else _number_in_words(model, setting, value)
    return listed(setting.format(value).split(","))


def _number_in_words(model: PageModel, setting: Number, value: float) -> str:
    """Such as "28.56 (0.08 × the range of t)" or "133 (the nearest to 136.5)"."""
    given, whole = cell_text(value, 6), setting.evaluate(setting.share_of, model)
    told = f"{given} × {whole}" if whole else given
    used = setting.evaluate(setting.as_used, model)
    if used is None or math.isclose(used, value):
        return told
    return f"{cell_text(used, 4)} ({told})" if whole else f"{cell_text(used, 6)} (the nearest to {told})"
