"""Which sign stands between the cells of a text file."""

import re
from statistics import median

from explorer.data.options import SEPARATORS, Unclear

SAMPLE_LINES, SAMPLE_LETTERS = 20, 4000
ANSWERS = {"comma": "Comma", "semicolon": "Semicolon", "tab": "Tab", "bar": "Bar (|)", "space": "Spaces"}
_PADDING = re.compile(r" ?([\t;|,]) ?")
_WORDS = re.compile(r"(?<!\d)[^\W\d]\w*( [^\W\d]\w*)*")
_BETWEEN_NUMBERS = re.compile(r"(?<=[\d.])([\t;|, ])(?=[+-]?\.?\d)")
# A number that stands alone between other signs; but a line such as "Plot 3,12" is a name and a count.
_DECIMAL_COMMA = re.compile(
    r"(?<![^\s;|])(?!(?<=^\^ )\d+,\d+$)[+-]?\d+(\.\d{3})*,\d+([eE][+-]?\d+)?(?![^\s;|])"
)


def find_separator(lines: list[str]) -> str:
    """CleverCSV chooses, from the lines that hold the table's numbers. A single column counts as comma-separated."""
    from clevercsv import Detector

    digits = [sum(map(line.count, "0123456789")) for line in lines]
    usual = median([count for count in digits if count] or [0])
    table = [line for line, count in zip(lines, digits, strict=True) if 2 * count >= usual]
    shown = min(SAMPLE_LINES, SAMPLE_LETTERS // max(map(len, table), default=1) or 1)
    sample = "\n".join(_numbers_only(line[:SAMPLE_LETTERS]) for line in table[-shown:])
    between_numbers = set(_BETWEEN_NUMBERS.findall(sample))
    # Spaces that never part two numbers, where another sign does, lie within names such as "plot 3 north".
    in_names = bool(between_numbers) and " " not in between_numbers
    signs = [sign for sign in SEPARATORS.values() if sign != " " or not in_names]
    dialect = Detector().detect(sample, delimiters=signs, method="consistency")
    if dialect is None:
        raise Unclear("More than one sign could be what separates its cells.", "separator", ANSWERS)
    return next((name for name, sign in SEPARATORS.items() if sign == dialect.delimiter), "comma")


def _numbers_only(line: str) -> str:
    """CleverCSV favours the sign that gives cells of a known type, and it is numbers that we want set free."""
    line = _WORDS.sub("^", _PADDING.sub(r"\1", re.sub(" +", " ", line.strip(" "))))
    whole = _DECIMAL_COMMA.sub("1", line)
    return line if "," in re.sub('"[^"]*"', "", whole) else whole  # any other comma puts them all in doubt
