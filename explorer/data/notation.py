"""How people write numbers, and the absence of one."""

import math
import re
import string
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

import numpy as np

from explorer.data.options import DECIMALS, Unclear
from explorer.stats.checks import Array

MISSING = frozenset(
    ["", "na", "n/a", "n.a.", "n.a", "nan", "-nan", "<na>", "nat", "null", "\\n", "#n/a", "#na", "#nv"]
)
# In place of a number these mean that there is none; as a label they may be meant.
NO_NUMBER = MISSING | {"none", "nil", "missing", "nd", "n.d.", "-", "--", "–", "—", ".", "?", "*"}
NO_NUMBER |= {"#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}

DECIMAL_ANSWERS = {"point": "Point: 1,234.5", "comma": "Comma: 1.234,5"}

_INVISIBLE = re.compile("\x1b\\[[\\d;]*m|[\x00\u200b\ufeff]")
_GROUPED = {
    ",": re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"),
    ".": re.compile(r"[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}
_SPACED = re.compile(r"[+-]?[1-9]\d{0,2}([ '’]\d{3})+([.,]\d*)?")
_WITH_COMMA = re.compile(r"[+-]?[\d.]*,\d+([eE][+-]?\d+)?")
_WITH_POINT = re.compile(r"[+-]?\d*\.\d+([eE][+-]?\d+)?")
_HUNDREDS = re.compile(r"[+-]?[1-9]\d\d")
_DIGITS = r"[+\-−]?[\d.,]*\d"
# Numbers that are written with a mark, and what to do about each kind.
_MARKED = {
    re.compile(rf"\({_DIGITS}\)|{_DIGITS}-"): "write a negative number with a minus sign before it",
    re.compile(
        rf"[<>≤≥]=? ?{_DIGITS}"
    ): "give a number for each value beyond a limit, since leaving those out would bias the results",
    re.compile(
        rf"-?[$€£¥] ?{_DIGITS}|{_DIGITS}( ?[%‰€°].?| [^\W\d]\S*)"
    ): "save the values without their unit",
}
_CODE = re.compile(r"0\d+|\d{16,}")
_WORD_INITIALS = set(string.ascii_lowercase) - {text[:1] for text in (*NO_NUMBER, "inf")}
_BEGINS_WORD = np.array([chr(code).lower() in _WORD_INITIALS for code in range(128)])


def tidy(text: str) -> str:
    """Without invisible marks and spare spaces."""
    if text.isascii() and text.isprintable():
        return " ".join(text.split()) if " " in text else text
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def folded(text: str) -> str:
    """Equal for texts that differ only in case, spaces or the width of their letters."""
    return unicodedata.normalize("NFKC", tidy(text)).casefold()


def are_codes(texts: Iterable[str]) -> bool:
    """Leading zeros and very long whole numbers mark a code, such as 007, which would not survive as a number."""
    return any(map(_CODE.fullmatch, texts))


def remedy_for_mark(text: str) -> str:
    """What to do about a number that is written with a mark, such as <0.05 or 12%. Empty for any other text."""
    return next((remedy for marked, remedy in _MARKED.items() if marked.fullmatch(text[:40])), "")


def begin_as_words(texts: Array) -> Array:
    """Whether the first letter alone rules out a number and a missing value, as it does for most ids."""
    return _BEGINS_WORD.take(texts.astype("U1").view(np.uint32), mode="clip")


@dataclass(frozen=True)
class Notation:
    """`grouped` says that the other mark is known to separate thousands."""

    decimal: str = "."
    grouped: bool = False

    def number(self, text: str) -> float | None:
        """NaN for a missing value, and None for a word."""
        if text[:1].isalpha() and text[-1].isdigit():  # the usual look of an id, of which there may be many
            return None
        if self.decimal == "." and "_" not in text:
            try:
                return float(text)
            except ValueError:
                pass
        text = folded(text).replace("−", "-")
        if text in NO_NUMBER:
            return math.nan
        if text[:1].isalpha() and not text.startswith("inf"):
            return None
        other = "," if self.decimal == "." else "."
        if may_be_thousands(text, other):
            if not self.grouped and self.decimal not in text:
                return None
            text = text.replace(other, "")
        elif _SPACED.fullmatch(text):
            text = re.sub("[ '’]", "", text)
        try:
            return None if "_" in text else float(text.replace(",", "."))
        except ValueError:
            return None


def chosen_notation(decimal: str) -> Notation:
    return Notation(DECIMALS[decimal], grouped=True) if decimal else Notation()


def may_be_thousands(text: str, mark: str) -> bool:
    return bool(_GROUPED[mark].fullmatch(text))


def question_about_mark(text: str) -> Unclear:
    mark = "comma" if "," in text else "point"
    return Unclear(f"In {text} the {mark} may mark decimals or thousands.", "decimal", DECIMAL_ANSWERS)


def find_notation(sample: Sequence[Sequence[str]], separator: str, chosen: str) -> Notation:
    if chosen:
        return chosen_notation(chosen)
    cells = [cell.strip() for row in sample for cell in row if "," in cell]
    if any(may_be_thousands(cell, ",") and ("." in cell or cell.count(",") > 1) for cell in cells):
        return Notation(".", grouped=True)
    if not (commas := [cell for cell in cells if _WITH_COMMA.fullmatch(cell)]):
        _require_decimal_points(sample, separator)
        return Notation()
    all_in_doubt = all(may_be_thousands(cell, ",") for cell in commas)
    if all_in_doubt and (separator != ";" or _stand_among_hundreds(set(commas), sample)):
        raise question_about_mark(commas[0])
    return Notation(",", grouped=any("." in cell for cell in commas))


def is_fraction(text: str) -> bool:
    """With either decimal mark."""
    return bool(_WITH_POINT.fullmatch(text := text.strip()) or _WITH_COMMA.fullmatch(text))


def _require_decimal_points(sample: Sequence[Sequence[str]], separator: str) -> None:
    """Where decimals take a comma, counts are saved as 893 and 1.102, with no comma to show it."""
    points = []
    for cell in filter(_WITH_POINT.fullmatch, map(str.strip, chain(*sample))):
        if not may_be_thousands(cell, "."):
            return
        points.append(cell)
    if points and (separator == ";" or _stand_among_hundreds(set(points), sample)):
        raise question_about_mark(points[0])


def _stand_among_hundreds(cells: set[str], sample: Sequence[Sequence[str]]) -> bool:
    """In one column. One or two whole numbers there may be a heading and a code for a gap."""
    columns = (set(map(str.strip, column)) for column in zip_longest(*sample, fillvalue=""))
    return any(column & cells and len(list(filter(_HUNDREDS.fullmatch, column))) > 2 for column in columns)
