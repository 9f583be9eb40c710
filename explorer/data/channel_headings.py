"""Headings that name a channel, beside a point of the grid or beside a curve."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from explorer.data.channel_names import are_quantities
from explorer.data.headings import Family, families
from explorer.data.notation import Notation
from explorer.data.outline import Outline

AT = " at "  # between the channel and the point, in an export
LONGEST_HEADING = 200
_NUMBER = r"-?\d+(?:[.,]\d+)?(?:e[-+]?\d+)?"
_WITH_POINT = [
    re.compile(rf"(?P<channel>.+){AT}(?P<point>\S+)"),
    re.compile(
        rf"(?P<channel>.*?[^\W_]\)?)(?:[ _.:]+|-|(?<=[^\W\d]))(?P<point>{_NUMBER}(?: ?[^\W\d_]{{1,3}}|%)?)"
    ),
    re.compile(rf"(?P<point>[Xt]?{_NUMBER}%?)[ _.:-]+(?P<channel>\D.*)"),
]
_WITH_CURVE = [
    re.compile(r"(?P<curve>.+)[ _.:/-]+(?P<channel>[^ _.:/(-]+(?: ?\(.*\))?)"),
    re.compile(r"(?P<channel>[^ _.:/-]+)[ _.:/-]+(?P<curve>.+)"),
    re.compile(r"(?P<channel>.*?\D)[ _.:/-]*(?P<curve>\d*)"),
]


@dataclass(frozen=True)
class Blocks:
    """Each channel's columns in the order of the `grid`, whose headings are in the header's `line`."""

    columns: dict[str, list[int]]
    grid: Family
    line: int


def column_blocks(outline: Outline) -> Blocks | None:
    """From headings such as hip_5 and knee_5, or from a line of channels above or below a line of points."""
    numeric = [at for at in outline.columns.tolist() if outline.numeric[at]]
    # A line that has only the channels' names is so empty that it passes for a title.
    above = {row: outline.cells.row(row) for row in np.subtract(outline.header[:1], 1).tolist() if row >= 0}
    for line, texts in reversed(outline.headings.items()):
        readings = [
            {at: (names[at], texts[at]) for at in numeric if names[at]}
            for names in (spread(own) for row, own in (outline.headings | above).items() if row != line)
        ]
        for pattern in _WITH_POINT:
            found = {at: pattern.fullmatch(texts[at][:LONGEST_HEADING]) for at in numeric}
            readings.append({at: (one["channel"], one["point"]) for at, one in found.items() if one})
        for headings in readings:
            blocks = _blocks(headings, line, outline.cells.notation)
            if blocks and 2 * len(blocks.columns) * len(blocks.grid.columns) > len(numeric):
                return blocks
    return None


def with_line_of_points(outline: Outline) -> Outline:
    """Below a line of channels, their points pass for a curve. pandas then adds a line that names the rows."""
    if not outline.header or len(outline.body) < 3 or column_blocks(outline):
        return outline
    lines = 1 + bool(np.isnan(outline.cells.numbers[outline.body[1]]).all())
    deeper = replace(
        outline, header=[*outline.header, *outline.body[:lines].tolist()], body=outline.body[lines:]
    )
    return deeper if column_blocks(deeper) else outline


def spread(texts: Sequence[str]) -> list[str]:
    """A merged cell is written in the first of its columns."""
    written = np.array(texts, object) != ""
    return [texts[at] for at in np.maximum.accumulate(np.arange(len(texts)) * written)]


def _blocks(headings: dict[int, tuple[str, str]], line: int, notation: Notation) -> Blocks | None:
    """`headings` has each column's channel and point. Every channel must have the same points, once each."""
    points: dict[str, dict[int, str]] = defaultdict(dict)
    for at, (channel, point) in headings.items():
        points[channel][at] = point
    grids = {channel: found[0] for channel, own in points.items() if (found := families(own, notation))}
    if len(grids) < 2:
        return None
    first = next(iter(grids.values()))
    places = {name: dict(zip(own.texts, own.columns.tolist(), strict=True)) for name, own in grids.items()}
    if any(sorted(own.texts) != sorted(set(first.texts)) for own in grids.values()):
        return None
    return Blocks({name: [own[text] for text in first.texts] for name, own in places.items()}, first, line)


def channels_and_curves(headings: Sequence[str]) -> tuple[list[str], list[str]]:
    """From headings such as boy1_hip and boy1_knee. Those with no such parts are the channels of one curve."""
    splits = []
    for pattern in _WITH_CURVE:
        found = [one for text in headings if (one := pattern.fullmatch(text[:LONGEST_HEADING]))]
        channels, curves = [one["channel"] for one in found], [one["curve"] for one in found]
        crossed = len(set(channels)) * len(set(curves)) < 2 * len(headings)
        if len(found) == len(headings) and crossed and min(len(set(channels)), len(set(curves))) > 1:
            splits.append((channels, curves))
    return min(
        splits,
        key=lambda split: (not are_quantities(sorted(set(split[0]))), len(set(split[0]))),
        default=(list(headings), [""] * len(headings)),
    )
