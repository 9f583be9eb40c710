"""Words that guide the reading of a file, and lists of them for a sentence."""

import re
from collections.abc import Sequence

from explorer.data.notation import folded
from explorer.stats.checks import Array
from explorer.stats.column_names import split_part

MOST_NAMED = 5
ROOM_FOR_FILES = 40  # characters
_UNIT = re.compile(
    r"[(\[].*[)\]]|[kcmnuµμ]?(m|g|s|l|e?v|hz|pa|w)|a\.?u\.?|%|°.?|h|min|sec|yr|ppm|abs|1/cm|cm\^?[-−]1|units?"
)


def is_plain(name: str) -> bool:
    """Whether the name is the very word for its role, which settles a tie."""
    return folded(name) in ("id", "label", "class", "t", "time", "value")


def is_unit(text: str) -> bool:
    return bool(_UNIT.fullmatch(folded(text)))


def are_units(texts: Sequence[str]) -> bool:
    return sum(map(is_unit, texts[:50])) > sum(map(bool, texts[:50])) / 2


def stem(name: str) -> str:
    """Without the number that tells it from its like, as in "Wavelength 2" or "time.1 (s)"."""
    return re.sub(r"[ ._#]*\d+(?= ?[(\[]|$)", "", name[:80], count=1)


def is_split(texts: Sequence[str]) -> bool:
    """Whether these entries part the curves into training and test sets, which are no classes."""
    return len(texts) > 1 and all(split_part(text) or not text.strip() for text in texts)


def some_of(entries: Sequence[object] | Array, most: int = MOST_NAMED) -> str:
    rest = f" and {len(entries) - most:,} more" if len(entries) > most else ""
    return ", ".join(str(entry)[:80] for entry in entries[:most]) + rest


def some_files(names: Sequence[str]) -> str:
    """Files' names can be long, and a note must leave room for the next."""
    fitting = sum(len(", ".join(names[:count])) <= ROOM_FOR_FILES for count in range(1, MOST_NAMED + 1))
    return some_of(names, max(fitting, 1))
