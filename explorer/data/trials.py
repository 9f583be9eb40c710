"""Trials of unequal length: the question whether to stretch them, and the note that they were."""

from collections.abc import Mapping, Sequence

import numpy as np

from explorer.data.common_grid import overlap, span_text, typical_file, unit_of_grid
from explorer.data.names import some_files
from explorer.data.options import OWN_GRID, PERCENT, Unclear
from explorer.stats.checks import Array
from explorer.stats.column_names import is_spectral
from explorer.stats.curves import Curves
from explorer.stats.gaps import DENSE_POINTS, LONGEST_GAP

SAME_RANGE = 0.99  # the overlap of two ranges
UNEVEN = 0.5  # of a step
STRETCH = {PERCENT: "Stretch each to 0–100%"}
KEEP = {OWN_GRID: "Keep their own times"}


def require_comparable_times(files: Mapping[str, Curves], keep_own: bool) -> None:
    """Only the user knows whether a short trial is a quick one, or one that was cut off."""
    typical = typical_file(files)
    if not _may_be_trials(files, files[typical]):
        return
    if apart := [name for name, curves in files.items() if overlap(curves.grid, files[typical].grid) <= 0]:
        raise Unclear(
            f"The files' clocks do not overlap: {apart[0]} runs from {span_text(files[apart[0]].grid)} and "
            f"{typical} from {span_text(files[typical].grid)}. If each file is one trial, stretch each to 0–100% "
            f"of its length.{_unevenness(files)}",
            "grid",
            STRETCH,
        )
    if not keep_own:
        by_range = sorted(files.values(), key=lambda curves: (curves.grid[-1], curves.grid[0]))
        cause = choice_of_grid(
            "file", by_range[0].grid, by_range[-1].grid, "cut from the others or filled in"
        )
        raise Unclear(cause + _unevenness(files), "grid", STRETCH | KEEP)


def choice_of_grid(unit: str, one: Array, other: Array, fate: str) -> str:
    return (
        f"The {unit}s cover different times, such as {span_text(one)} and {span_text(other)}. If each is one whole "
        "trial, such as a stride, stretch each to 0–100% of its length. If they keep their own times, what a "
        f"{unit} does not cover is {fate} by a model."
    )


def _may_be_trials(files: Mapping[str, Curves], typical: Curves) -> bool:
    units = {unit_of_grid(curves.t_name) for curves in files.values()} - {""}
    if len(units) > 1 or any(is_spectral(curves.t_name) for curves in files.values()):
        return False
    starts, ends = np.array([curves.grid[[0, -1]] for curves in files.values()]).T
    dense = sum(curves.m >= DENSE_POINTS and not curves.sparse for curves in files.values())
    return dense > len(files) / 2 and are_unequal(starts, ends, (typical.grid[0], typical.grid[-1]))


def are_unequal(starts: Array, ends: Array, typical: tuple[float, float]) -> bool:
    """Whether these ranges differ clearly and as a rule, not in a stray one or two."""
    shared = (ends.min() - starts.max()) / (ends.max() - starts.min())
    common = np.minimum(ends, typical[1]) - np.maximum(starts, typical[0])
    joint = np.maximum(ends, typical[1]) - np.minimum(starts, typical[0])
    return bool(shared < 1 - LONGEST_GAP and np.mean(common >= SAME_RANGE * joint) <= 1 / 2)


def _unevenness(files: Mapping[str, Curves]) -> str:
    uneven = [name for name, curves in files.items() if not _is_even(curves.grid)]
    told = f" Stretching spaces a file's points evenly, and they are not even in {some_files(uneven)}."
    return told if uneven else ""


def _is_even(grid: Array) -> bool:
    even, step = np.linspace(grid[0], grid[-1], len(grid), retstep=True)
    return bool(np.abs(grid - even).max() <= UNEVEN * step)


def stretching_note(unit: str, lengths: Sequence[int], grid: Array) -> str:
    return (
        f"Each of the {len(lengths):,} {unit}s was stretched from its own length ({min(lengths):,} to "
        f"{max(lengths):,} points) to run from {span_text(grid)}, on {len(grid):,} points."
    )


def stretched_name(grid: str) -> str:
    """Of t, for this value of the option."""
    return "t (%)" if grid == PERCENT else "t"
