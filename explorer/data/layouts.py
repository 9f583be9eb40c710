"""The rules that decide whether curves lie in rows, in columns or in a long table."""

import numpy as np

from explorer.data.channel_headings import column_blocks
from explorer.data.edges import Edges, axes_like
from explorer.data.headings import Look, is_regular
from explorer.data.names import some_of
from explorer.data.options import HEADINGS, LAYOUTS, RANGE, Choices, Unclear
from explorer.data.outline import SAMPLE_CELLS, SAMPLE_ROWS, Outline
from explorer.stats.checks import InputError
from explorer.stats.column_names import name_words

CALENDAR_WORDS = {"date", "year", "day", "datetime", "timestamp"}  # as well names of curves as their grid
CALENDAR_LENGTHS = (12, 24, 48, 52, 365)
POINTS = (Look.AXIS, Look.MEASURED)
NUMBERS = (*POINTS, Look.COUNTED)
CHOSEN = "The layout follows from the reading options, or from the file's format."

# Each rule has the layout that it speaks for, and its reason. The first group in which any rule holds decides.
RULES = [
    {
        "repeated keys": ("long", "Ids or times repeat down the columns, so each row holds one value."),
        "own axes": ("columns", "Columns of t alternate with columns of values, so each curve has its own."),
        "described rows": ("rows", "The header runs {across}, and other columns describe each row."),
    },
    {
        "axis in the header": ("rows", "The header runs {across}, which are points of an axis."),
        "axis in a column": ("columns", "Column {name} runs {down}, and its heading names an axis."),
        "names in the header": ("columns", "Column {name} runs {down}, and the header holds no grid."),
    },
    {
        "smooth rows": ("rows", "The values are far smoother along the rows than down the columns."),
        "smooth columns": ("columns", "The values are far smoother down the columns than along the rows."),
    },
    {
        "numbers in the header": ("rows", "The header runs {across}, as a grid does."),
        "a period in each row": ("rows", "Each row is dated, and so may be the curve of one day or year."),
        "no header": ("rows", "There is no header, and such tables usually have a curve in each row."),
        "numbers in a column": ("columns", "Column {name} runs {down}, as a grid does."),
        "smoother columns": ("columns", "The values are somewhat smoother down the columns."),
    },
]


def find_layout(edges: Edges, choices: Choices) -> tuple[str, list[str]]:
    """The layout and the reasons for it. Where the rules of a group disagree, the user is asked."""
    outline = edges.outline
    if choices.layout:
        return choices.layout, [CHOSEN]
    if choices.times:
        all_chosen = choices.ids and choices.values and RANGE not in choices.values
        return "long" if all_chosen or _keys_repeat(edges) else "columns", [CHOSEN]
    if choices.channels == HEADINGS or choices.listed_channels:
        blocks = None if choices.listed_channels else column_blocks(outline)
        if repeated_times(outline) > (len(blocks.grid.columns) if blocks else 1):
            return "long", [CHOSEN]
        if blocks and edges.column_look not in POINTS:
            return "rows", [f"The header has the same points for each of {some_of(list(blocks.columns))}."]
    if not (choices.values or repeated_times(outline)):
        outline.refuse_marked_numbers(outline.columns, share=0.5)
    holds = _test_rules(edges)
    numeric = [at for at in outline.columns.tolist() if outline.numeric[at]]
    wide = len(numeric) > 1 or (numeric and edges.column_look in POINTS and edges.column not in numeric)
    for group in RULES if wide else RULES[:1]:
        held = [rule for name, rule in group.items() if holds[name]]
        reasons = [reason.format(**edges.in_words) for _, reason in held]
        if len(layouts := {layout: LAYOUTS[layout] for layout, _ in held}) > 1:
            raise Unclear(f"It can be read in two ways. {' '.join(reasons)}", "layout", layouts)
        if held:
            return held[0][0], reasons
    if choices.values:
        return "rows", [CHOSEN]
    found = f"It has {len(outline.body):,} × {len(outline.columns):,} cells"
    if len(numeric) > 1 or (len(numeric) == len(outline.columns) < len(outline.body)):
        raise Unclear(f"{found}, and neither the header nor a column holds a grid.", "layout", LAYOUTS)
    where = f"only one column of numbers ({outline.titles[numeric[0]]})" if numeric else "no numeric column"
    raise InputError(f"{found} and {where}, so it holds no curves.")


def speaks_of_curves(outline: Outline) -> bool:
    """False for a plain table: its columns have names, none is an axis, and no id comes back."""
    edges = Edges(outline)
    if not outline.header or edges.header_look in NUMBERS or edges.column_look in POINTS:
        return True
    return bool(repeated_times(outline)) or repeats_ids(outline)


def repeats_ids(outline: Outline) -> bool:
    """Whether a column of ids has each at least twice, on average."""
    rows = outline.body[:SAMPLE_ROWS]
    ids = [at for at in outline.columns[:200].tolist() if outline.role(at) == "ids"]
    return any(2 * outline.kinds(at, rows) <= len(rows) for at in ids)


def repeated_times(outline: Outline) -> int:
    """How many values a column of t has, if they come round again; or else 0."""
    rows = outline.body[:SAMPLE_ROWS]
    timed = [at for at in outline.columns[:200].tolist() if outline.role(at) == "times"]
    return max((kinds for at in timed if 2 * (kinds := outline.kinds(at, rows)) <= len(rows)), default=0)


def _test_rules(edges: Edges) -> dict[str, bool]:
    outline, header, column = edges.outline, edges.header_look, edges.column_look
    bare, dated = not outline.header, bool(CALENDAR_WORDS & set(name_words(outline.names[edges.column])))
    axes = axes_like(outline, edges.column)
    spacing = round(len(outline.columns) / len(axes))
    may_be_t = column in (*NUMBERS, Look.ROW_NUMBERS)
    along, down = edges.roughness() if may_be_t else (1, 1)
    even = header == Look.MEASURED and is_regular(edges.series[0].numbers)
    period = dated and header in NUMBERS and column in NUMBERS
    if period and header == Look.COUNTED and edges.series[0].before not in ("", "x", "v"):
        period = len(edges.series[0].columns) in CALENDAR_LENGTHS  # m1 to m12, but not s1 to s9
    beside = np.setdiff1d(outline.columns, [edges.column, *(edges.series[0].columns if edges.series else [])])
    described = any(not outline.numeric[at] or outline.role(at) == "ids" for at in beside[:200])
    unlike_grid = header == Look.OTHER and column in (POINTS if bare else NUMBERS)
    return {
        "repeated keys": _keys_repeat(edges),
        "own axes": outline.runs_down(axes[0]) and spacing > 1 and set(np.diff(axes)) == {spacing},
        "described rows": header in POINTS and described,
        "axis in the header": header == Look.AXIS and (column != Look.AXIS or dated),
        "axis in a column": column == Look.AXIS and not (header == Look.AXIS or even or period),
        "names in the header": unlike_grid or edges.corner_names_lines or (header == Look.NAMES and may_be_t),
        "smooth rows": down > max(0.6, 2 * along) and (header in NUMBERS or bare),
        "smooth columns": along > max(0.6, 2 * down),
        "numbers in the header": header in POINTS or (header == Look.COUNTED and column not in POINTS),
        "a period in each row": period,
        "no header": bare,
        "numbers in a column": column in (POINTS if header in POINTS else NUMBERS) or (may_be_t and bare),
        "smoother columns": header in NUMBERS and down < 0.8 * along,
    }


def _keys_repeat(edges: Edges) -> bool:
    """A column of t whose entries come round again, or that has a column of repeated ids beside it."""
    outline, columns = edges.outline, edges.outline.columns.tolist()
    numbered = edges.series[0].columns.tolist() if edges.series else []
    gridded = numbered and (len(numbered) > 3 or not edges.series[0].before or edges.header_look in POINTS)
    if gridded or not 3 <= len(columns) <= (100 if outline.header else 4):
        return False
    others, rows = [at for at in columns if at not in numbered], outline.body[: SAMPLE_CELLS // len(columns)]
    repeating = [at for at in others if outline.kinds(at, rows) <= 0.8 * len(rows)]
    timed = [at for at in others if outline.role(at) == "times" or outline.holds_moments(at)]
    named_ids = any(outline.role(at) == "ids" for at in repeating)
    if not timed:
        return not numbered and (named_ids or len(repeating) >= len(columns) - 1)
    # Curves in columns may have remarks beside them.
    measured = [at for at in columns if outline.numeric[at] and at not in timed]
    one_run = outline.runs_down(timed[0]) and len(measured) > 1
    worded = any(not outline.numeric[at] and at not in timed for at in repeating)
    return named_ids or (not one_run and (worded or (len(repeating) > 1 and timed[0] in repeating)))
