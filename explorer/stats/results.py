"""What every result can do: say its conclusion, list its tables, describe its method, and show itself."""

import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import wraps
from html import escape
from importlib import import_module
from typing import Any

from explorer.stats.checks import ReadOnlyArrays
from explorer.stats.result_tables import Excerpt, ResultTable, cell_text, find_table, key_figures_table

PRINTED_WIDTH = 100
PRINTED_ROWS, PRINTED_COLUMNS = 6, 8
LONGEST_PRINTED_WHOLE = 10  # rows
LONGEST_PRINTED_CELL = 32


class Result(ReadOnlyArrays):
    """The base of every result.

    A result prints as a short summary, and shows as a table in a notebook.

    Methods
    -------
    to_frame
    plot
    conclusion
    key_figures
    tables
    method_description
    """

    channel_remark = ""  # `takes_one_channel` sets it, and it ends the printed conclusion and the description

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        # A dataclass would otherwise print all its arrays.
        cls.__repr__ = cls.__repr__  # type: ignore[method-assign]
        if "method_description" in vars(cls):
            cls.method_description = _with_channel_remark(cls.method_description)  # type: ignore[method-assign]

    def conclusion(self) -> str:
        """A sentence or two that answer the method's question."""
        raise NotImplementedError

    def key_figures(self) -> Mapping[str, Any]:
        """The single numbers that sum it up, each under its name in words."""
        return {}

    def tables(self) -> Sequence[ResultTable]:
        """Its tables, the main one first."""
        return ()

    def method_description(self) -> str:
        """A paragraph for a report's methods, with the settings that were used and citations."""
        return ""

    def to_frame(self, table: str | None = None) -> Any:
        """The table of this title as a pandas DataFrame; by default, the main one."""
        import pandas as pd

        tables = self._every_table()
        return pd.DataFrame((tables[0] if table is None else find_table(tables, table)).columns())

    def plot(self) -> Any:
        """Its figures, as a HoloViews layout."""
        return import_module("explorer").plot(self)

    def _every_table(self) -> list[ResultTable]:
        return [*self.tables(), *([key_figures_table(self.key_figures)] if self.key_figures() else [])]

    def __repr__(self) -> str:
        parts = [textwrap.fill(f"{type(self).__name__}: {self._opening()}", PRINTED_WIDTH)]
        if figures := self.key_figures():
            width = max(map(len, figures))
            parts.append(
                "\n".join(f"  {name:<{width}}  {cell_text(value, 4)}" for name, value in figures.items())
            )
        if tables := self.tables():
            parts.append(_printed(tables[0]))
        return "\n\n".join([*parts, textwrap.fill(self._tables_sentence(), PRINTED_WIDTH)])

    def _repr_html_(self) -> str:
        parts = [f"<p><b>{type(self).__name__}</b>: {escape(self._opening())}</p>"]
        if figures := self.key_figures():
            parts.append(table_html(key_figures_table(self.key_figures).excerpt(len(figures), 2)))
        for table in self.tables()[:1]:
            excerpt = table.excerpt(2 * PRINTED_ROWS, 2 * PRINTED_COLUMNS)
            about = escape(f"{table.about} {excerpt.extent}")
            parts += [f"<p><b>{escape(table.title)}.</b> {about}</p>", table_html(excerpt)]
        ending = f"<p>{escape(self._tables_sentence())}</p>"
        return untypeset("".join(parts) + ending)

    def _opening(self) -> str:
        return f"{self.conclusion()} {self.channel_remark}".strip()

    def _tables_sentence(self) -> str:
        return f"to_frame(title) gives {', '.join(repr(table.title) for table in self._every_table())}."


def _with_channel_remark(describe: Callable[..., str]) -> Callable[..., str]:
    @wraps(describe)
    def method_description(result: Result, *arguments: Any, **options: Any) -> str:
        text, remark = describe(result, *arguments, **options), result.channel_remark
        return text if remark in text else f"{text} {remark}".strip()

    return method_description


def untypeset(html: str) -> str:
    """Jupyter would typeset a user's text between dollar signs."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'


def table_html(excerpt: Excerpt) -> str:
    def line(tag: str, texts: Sequence[str]) -> str:
        cells = (
            f'<{tag} style="text-align:{"right" if numeric else "left"}">{escape(text)}</{tag}>'
            for text, numeric in zip(texts, excerpt.numeric, strict=True)
        )
        return f"<tr>{''.join(cells)}</tr>"

    body = "".join(line("td", row) for row in excerpt.rows)
    return f"<table><thead>{line('th', excerpt.headers)}</thead><tbody>{body}</tbody></table>"


def _printed(table: ResultTable) -> str:
    """As many columns as fit, with long headers on several lines."""
    whole = table.excerpt(LONGEST_PRINTED_WHOLE, PRINTED_COLUMNS)
    if whole.size[0] > LONGEST_PRINTED_WHOLE:
        whole = replace(whole, rows=whole.rows[:PRINTED_ROWS])
    columns: list[tuple[list[str], list[str], int]] = []
    for at, header in enumerate(whole.headers):
        cells = [_shortened(row[at]) for row in whole.rows]
        heading = textwrap.wrap(header, max([14, len(header) // 2, *map(len, cells)]), max_lines=3) or [""]
        width = max(map(len, heading + cells))
        if columns and sum(used + 2 for *_, used in columns) + width + 2 > PRINTED_WIDTH:
            break
        columns.append((heading, cells, width))
    depth = max(len(heading) for heading, *_ in columns)
    padded = [
        [
            text.rjust(width) if numeric else text.ljust(width)
            for text in [""] * (depth - len(heading)) + heading + cells
        ]
        for (heading, cells, width), numeric in zip(columns, whole.numeric, strict=False)
    ]
    extent = Excerpt(whole.headers[: len(columns)], whole.rows, whole.numeric, whole.size).extent
    lines = ("  " + "  ".join(line).rstrip() for line in zip(*padded, strict=True))
    return "\n".join([f"{table.title}. {extent}".strip(), *lines])


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= LONGEST_PRINTED_CELL else text[: LONGEST_PRINTED_CELL - 1] + "…"
