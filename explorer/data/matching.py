"""Finds each curve's row in a table, by ids as people type them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer.data.cells import has_fractions
from explorer.data.described import Columns, as_texts
from explorer.data.names import some_of
from explorer.data.notation import folded
from explorer.data.options import Unclear
from explorer.stats.checks import Array, InputError
from explorer.stats.column_names import role

MOST_TRIED = 50  # columns of the table, and descriptive columns of the curves
Spelling = Callable[[str], str]


@dataclass(frozen=True, eq=False)
class Key:
    """Entries by which the curves may be known. Those of a `counter` only number them."""

    title: str
    entries: Array
    names_them: bool = False
    counter: bool = False


@dataclass(frozen=True, eq=False)
class Match:
    """`rows` has the table's row for each curve, or −1. `doubts` are the ids that fit several rows."""

    column: str
    key: Key
    rows: Array
    doubts: Mapping[str, list[str]]

    @property
    def size(self) -> int:
        return len(set(self.rows.tolist()) - {-1}) + len(self.doubts)


def _plain(text: str) -> str:
    """Equal for 7, 007 and 7.0, and whatever the case."""
    text = folded(text)
    whole = re.fullmatch(r"0*(\d+?)(\.0*)?", text[:80])
    return whole[1] if whole and len(text) <= 80 else text


def _without_ending(text: str) -> str:
    return _plain(re.sub(r"\.[A-Za-z]\w{0,4}$", "", text).replace("\\", "/"))


def _bare_name(text: str) -> str:
    return _plain(_without_ending(text).rpartition("/")[2])


# For the curves' ids and for the table's, strictest first. Only one side loses its ending: plot.a is not plot.b.
SPELLINGS: list[tuple[Spelling, Spelling]] = [
    (str, str),
    (_plain, _plain),
    (_plain, _without_ending),
    (_without_ending, _plain),
    (_plain, _bare_name),
    (_bare_name, _plain),
]


def _spelled(texts: Iterable[str], spelling: Spelling) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for text in texts:
        groups[spelling(text)].append(text)
    return groups


def _match(key: Key, column: str, entries: Array) -> Match:
    unclaimed = {text: row for row, text in reversed(list(enumerate(entries))) if text}
    wanted = dict.fromkeys(text for text in key.entries if text)
    found, doubts = {}, {}
    for own_spelling, their_spelling in SPELLINGS:
        if not (wanted and unclaimed):
            break
        theirs = _spelled(unclaimed, their_spelling)
        for spelled, own in _spelled(wanted, own_spelling).items():
            if fitting := theirs.get(spelled):
                if len(own) == len(fitting) == 1:
                    found[own[0]] = unclaimed.pop(fitting[0])
                else:
                    doubts[own[0]] = sorted({*own, *fitting})
                for text in own:
                    del wanted[text]
    return Match(column, key, np.array([found.get(text, -1) for text in key.entries]), doubts)


def matches(keys: list[Key], table: Columns, ids: str = "") -> list[Match]:
    """Those too good to be chance, of the table's column `ids` or else of any."""
    titles = (
        [ids] if ids else sorted(_possible_ids(table), key=lambda title: role(title) != "ids")[:MOST_TRIED]
    )
    found = []
    for title in titles:
        entries = as_texts(table[title])
        may_count = ids or title == next(iter(table)) or role(title) in ("ids", "index")
        mostly_distinct = ids or 2 * len(set(entries)) > len(entries)
        for key in keys[:MOST_TRIED]:
            if (key.names_them or mostly_distinct) and (
                may_count or key.title == title or not _numbers(key.entries) or _long_codes(key)
            ):
                match = _match(key, title, entries)
                found += [match] if _telling(match, entries, chosen=bool(ids)) else []
    most = max((match.size for match in found), default=0)
    return [match for match in found if 2 * match.size > most]


def best_match(keys: list[Key], table: Columns, ids: str) -> Match:
    if ids and ids not in table:
        raise Unclear(f"The table has no column {ids[:40]!r}.", "ids", _answers(_possible_ids(table)))
    if not (found := matches(keys, table, ids)):
        examples = some_of(list(dict.fromkeys(keys[0].entries))[:3])
        subject = f"Nothing in the table's column {ids!r}" if ids else "No column of the table"
        raise Unclear(
            f"{subject} matches the curves' ids, such as {examples}.", "ids", _answers(_possible_ids(table))
        )
    best = max(found, key=_merit)
    rivals = [one.column for one in found if _merit(one) == _merit(best) and (one.rows != best.rows).any()]
    if rivals := [title for title in rivals if title != best.column]:
        both = dict.fromkeys([best.column, *rivals])
        raise Unclear(f"The columns {some_of(list(both))} all match the curves' ids.", "ids", _answers(both))
    for text, alike in best.doubts.items():
        raise InputError(
            f"The id {text!r} is ambiguous, since {some_of(alike)} are alike: write each id one way."
        )
    return best


def _possible_ids(table: Columns) -> list[str]:
    return [title for title, entries in table.items() if not has_fractions(entries)]


def _telling(match: Match, entries: Array, *, chosen: bool) -> bool:
    """A few numbers match by chance, as ages do with serial numbers."""
    if match.key.names_them and (chosen or not _numbers(match.key.entries)):
        return match.size > 0
    fewer = min(len(set(entries)), len(set(match.key.entries)))
    return match.size >= max(2, fewer / 2)


def _merit(match: Match) -> tuple[Any, ...]:
    """Words match by chance less often than numbers do, and a shared heading less often still."""
    key = match.key
    same_heading = folded(key.title) == folded(match.column)
    return (
        not _numbers(key.entries),
        same_heading,
        key.names_them,
        role(match.column) == "ids",
        np.count_nonzero(match.rows >= 0),
        match.size,
    )


def _numbers(entries: Array) -> bool:
    return all(_plain(text).isdecimal() for text in entries[:20] if text)


def _long_codes(key: Key) -> bool:
    """Numbers such as 10452, which no score or age is likely to equal."""
    return all(len(_plain(text)) > 2 for text in key.entries[:20] if text)


def curve_keys(ids: Array, subjects: Array, info: Columns) -> list[Key]:
    """The ids, the subjects and the descriptive columns, each under its own title if it has one."""
    described = {title: as_texts(entries) for title, entries in info.items() if not has_fractions(entries)}
    keys: list[Key] = []
    for name, entries in (("id", ids), ("subject", subjects)):
        texts = as_texts(entries)
        title = next((title for title, own in described.items() if np.array_equal(own, texts)), "")
        counter = not title and np.array_equal(entries, np.arange(1, len(entries) + 1))
        if not any(np.array_equal(key.entries, texts) for key in keys):
            keys.append(Key(title or name, texts, not counter, counter))
        described.pop(title, None)
    return keys + [Key(title, entries) for title, entries in described.items()]


def _answers(titles: Iterable[str]) -> dict[str, str]:
    return {title: title for title in list(titles)[:MOST_TRIED]}
