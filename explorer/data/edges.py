"""The two edges of a table that may hold its grid: the header, and a column."""

import numpy as np

from explorer.data.cells import has_fractions
from explorer.data.headings import Family, Look, families, is_monotone, is_regular
from explorer.data.moments import Scale, scale_of_numbers
from explorer.data.names import is_unit, stem
from explorer.data.outline import JUDGED, Outline, lines_text, stands_apart
from explorer.stats.checks import Array
from explorer.stats.column_names import role


class Edges:
    """`series` are the families of the header's `line`, and `column` is the one that is likeliest to be t."""

    def __init__(self, outline: Outline) -> None:
        self.outline, self.column = outline, _leading_column(outline)
        self.line, self.series = header_series(outline, outline.columns)
        corner = [texts[self.column] for texts in outline.headings.values()]
        self.corner_names_lines = {"ids", "labels"} <= set(map(role, corner))
        self.header_look = self.series[0].look if self.series and not self.corner_names_lines else Look.OTHER
        look_of = _look_of_numbers if outline.numeric[self.column] else _look_of_words
        self.column_look = look_of(outline, self.column)
        if outline.role(self.column) in ("ids", "labels"):
            self.column_look = Look.COUNTED if self.column_look in (Look.AXIS, Look.MEASURED) else Look.NAMES

    @property
    def in_words(self) -> dict[str, str]:
        across = self.series[0].texts if self.series else [""]
        down = list(filter(None, self.outline.cells.column(self.outline.body[:20_000], self.column))) or [""]
        spans = {"across": f"from {across[0]} to {across[-1]}", "down": f"from {down[0]} to {down[-1]}"}
        return spans | {"name": self.outline.titles[self.column].removeprefix("column ")}

    def roughness(self) -> list[float]:
        """Along the rows and down the columns: how neighbours differ, as a share of how distant values do."""
        numeric = self.outline.columns[self.outline.numeric[self.outline.columns]][1:]
        block = self.outline.sample(numeric[len(numeric) // 10 :][:300])[:300]
        if min(block.shape) < 8:
            return [1, 1]
        shares = []
        for values in (block.T, block):
            near, far = (np.abs(values[lag:] - values[:-lag]) for lag in (1, len(values) // 3))
            shares.append(np.nanmean(near) / np.nanmean(far) if (near > 0).any() and (far > 0).any() else 1)
        return shares


def axes_like(outline: Outline, times: int) -> list[int]:
    """A column of t and its fellows, which are named like it, alternate with the values, or repeat it."""
    columns, name, numbers = outline.columns.tolist(), stem(outline.names[times]), outline.cells.numbers
    alike = [at for at in columns if stem(outline.names[at]) == name] if role(name) == "times" else []
    in_order = (np.diff(alike) > 1).all() and all(map(outline.runs_down, alike))
    if len(alike) > 1 and (in_order or name == outline.names[times]):
        return alike
    even = (len(points) > 4 and is_regular(points) for points in map(outline.numbers_in, columns))
    if times == columns[0] and len(columns) > 3 and all(found != at % 2 for at, found in enumerate(even)):
        axes = [outline.numbers_in(at) for at in columns[::2]]
        if max(map(min, axes)) < min(map(max, axes)):  # axes overlap, as a signal that rises evenly need not
            return columns[::2]
    own = numbers[outline.body, times]
    alike = np.flatnonzero(numbers[outline.body[-1]] == own[-1]).tolist() if outline.header else []
    return [times, *(at for at in alike if at != times and np.array_equal(numbers[outline.body, at], own))]


def header_series(outline: Outline, columns: Array) -> tuple[int, list[Family]]:
    """The header line that is most like a grid over these columns, and its families, largest first."""
    lines = [(0, 0, 0, -1, list[Family]())]
    for row, texts in outline.headings.items():
        found = families({at: texts[at] for at in columns.tolist()}, outline.cells.notation)
        if found := [family for family in found if outline.numeric[family.columns].mean() > 0.5]:
            lines.append((len(found[0].texts), -found[0].look.value, len(set(found[0].numbers)), row, found))
    return max(lines)[3:]  # the longest, then the most like an axis, then the least rounded, then the last


def _leading_column(outline: Outline) -> int:
    """The one named as t, if it comes first but for row numbers, or runs in order; or else the first."""
    columns = outline.columns.tolist()
    for at in [at for at in (*columns[:200], *columns[-3:]) if outline.role(at) == "times"][:1]:
        after_values = has_fractions(outline.numbers_in(columns[0])) and outline.runs_down(at)
        if after_values or all(map(outline.is_index, columns[: columns.index(at)])):
            return at
    return columns[0]


def _look_of_words(outline: Outline, column: int) -> Look:
    codes, texts = outline.cells.coded(outline.body[JUDGED], column)
    for family in families(dict(enumerate(texts[:50])), outline.cells.notation)[:1]:
        turned = family.before == "x" and family.look == Look.MEASURED  # after R had named its columns
        most = len(texts) >= 0.9 * len(codes) and len(family.columns) > len(texts[:50]) / 2
        if most and (family.kind or turned or family.look == Look.AXIS):
            return Look.MEASURED
    return Look.OTHER


def _look_of_numbers(outline: Outline, column: int) -> Look:
    numbers = outline.numbers_in(column)
    if len(np.unique(numbers)) < max(2, 0.9 * len(outline.body[JUDGED])):
        return Look.OTHER
    if outline.role(column) == "times" or _unit_below(outline, column):
        return Look.AXIS if is_monotone(numbers) else Look.MEASURED
    if outline.is_index(column):
        return Look.ROW_NUMBERS
    whole = not has_fractions(numbers)
    if is_regular(numbers) and (len(numbers) > 4 or outline.header):
        return Look.COUNTED if whole and np.diff(np.sort(numbers)).min() == 1 else Look.MEASURED
    if len(numbers) < 5 or not is_monotone(numbers):
        return Look.OTHER
    first, *others = outline.sample(outline.columns[:20]).T
    apart = outline.header or (others and stands_apart(first, np.array(others)))
    return Look.MEASURED if apart and not whole else Look.COUNTED


def _unit_below(outline: Outline, column: int) -> str:
    return next(filter(is_unit, [texts[column] for texts in outline.headings.values()][1:]), "")


def times_in(outline: Outline, column: int, dates: str, *, in_sequence: bool) -> Scale:
    """A column as values of t, with NaN where it is empty."""
    cells, rows, name = outline.cells, outline.body, outline.names[column]
    if outline.numeric[column]:
        if outline.role(column) == "index" and (unit := _unit_below(outline, column)):
            name = f"t {unit}"
        name = stem(name) if role(stem(name)) == "times" else name
        return scale_of_numbers(cells.measurements(rows, np.array([column]))[:, 0], name or "t")
    codes, texts = cells.coded(rows, column)
    gaps = {text for text in texts if cells.notation.number(text) is not None and not text[:1].isdigit()}
    written = {at: text for at, text in enumerate(texts) if text not in gaps}
    found = families(written, cells.notation)
    if len(odd := np.setdiff1d(list(written), found[0].columns if found else [])):
        place = lines_text(rows[codes == odd[0]][:1])
        cause = f"{texts[odd[0]][:40]!r} in {place} is not a number, date or time like the others for t."
        raise outline.question(cause, "times")
    scale, points = found[0].scale(dates, in_sequence=in_sequence), np.full(len(texts), np.nan)
    points[found[0].columns] = scale.points
    return Scale(points[codes], scale.name)
