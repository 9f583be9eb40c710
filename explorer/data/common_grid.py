"""Puts the curves of several files on one grid."""

import re
from collections.abc import Mapping

import numpy as np

from explorer.data.cells import MOST_POINTS, require_dimensions
from explorer.data.names import some_files
from explorer.stats.checks import Array, InputError
from explorer.stats.curves import Curves
from explorer.stats.gaps import LONGEST_GAP
from explorer.stats.grids import interpolate, nearest_indices
from explorer.stats.scattered import on_common_grid
from explorer.stats.visits import visits

SAME = 1e-9  # of the range
NEAR = 0.25  # of a step


def typical_file(files: Mapping[str, Curves]) -> str:
    """The one whose grid lies in the middle of all, each counting by its number of values."""
    names = sorted(files, key=lambda name: (files[name].grid[[0, -1]].sum(), files[name].m))
    sizes = np.cumsum([files[name].values.size for name in names])
    return names[np.searchsorted(sizes, sizes[-1] / 2)]


def overlap(one: Array, other: Array) -> float:
    """The share of their joint range that both grids cover."""
    return (min(one[-1], other[-1]) - max(one[0], other[0])) / (
        max(one[-1], other[-1]) - min(one[0], other[0])
    )


def on_one_grid(files: Mapping[str, Curves]) -> tuple[Array, Array, list[str]]:
    """The values, with NaN for gaps; their grid; and notes on what was done."""
    typical = typical_file(files)
    usual = files[typical].grid
    require_dimensions(sum(curves.n for curves in files.values()), len(usual))
    others = [name for name, curves in files.items() if not _same(curves.grid, usual)]
    if not others:
        return np.vstack(list(map(visits, files.values()))), usual, []
    for name in others:
        _require_fit(name, files[name], typical, files[typical])
    latest, earliest = (
        max(files, key=lambda name: files[name].grid[0]),
        min(files, key=lambda name: files[name].grid[-1]),
    )
    low, high = files[latest].grid[0], files[earliest].grid[-1]
    # An end that is missed by less than half a step is moved, so that no point is lost to a slight shift.
    first, last = nearest_indices(usual, np.array([low, high]))
    grid = usual[first : last + 1].clip(low, high)
    covered = len(grid) > 1 and overlap(grid, usual) >= 1 - LONGEST_GAP
    if not (covered and all(_can_interpolate(files[name].grid, grid) for name in others)):
        return _with_gaps(files, others)
    moved = [name for name, curves in files.items() if not np.isin(grid, curves.grid).all()]
    notes = []
    if moved:
        notes.append(
            f"The grids differ, so {len(moved):,} of {len(files):,} files ({some_files(moved)}) were interpolated "
            f"onto {len(grid):,} points from {span_text(grid)}."
        )
    if cut := [name for name, curves in files.items() if _reaches_beyond(curves.grid, grid)]:
        notes.append(
            f"Left out for lying beyond {span_text(grid)}, which all files cover: the ends of {some_files(cut)}."
        )
    return np.vstack([_at(curves, grid) for curves in files.values()]), grid, notes


def _same(grid: Array, usual: Array) -> bool:
    return len(grid) == len(usual) and np.abs(grid - usual).max() <= SAME * (usual[-1] - usual[0])


def span_text(grid: Array) -> str:
    return f"{grid[0]:g} to {grid[-1]:g}"


def _at(curves: Curves, grid: Array) -> Array:
    gaps = curves.filled[:, nearest_indices(curves.grid, grid)]
    return np.where(gaps, np.nan, interpolate(curves.values, curves.grid, grid))


def _reaches_beyond(own: Array, grid: Array) -> bool:
    return bool(own[1] <= grid[0] or own[-2] >= grid[-1])


def _can_interpolate(own: Array, grid: Array) -> bool:
    """Its points are dense, or there is one close to each of the grid's."""
    dense = np.diff(own).max() <= LONGEST_GAP * (own[-1] - own[0])
    shifts = np.abs(own[nearest_indices(own, grid)] - grid)
    return bool(dense or (shifts <= NEAR * np.gradient(grid)).all())


def unit_of_grid(t_name: str) -> str:
    found = re.search(r"[(\[](.+)[)\]]|^(days|hours)\b", t_name.casefold())
    return "" if found is None else found[1] or found[2]


def _require_fit(name: str, curves: Curves, typical: str, usual: Curves) -> None:
    if overlap(curves.grid, usual.grid) <= 0:
        raise InputError(
            f"{name} runs from {span_text(curves.grid)} and {typical} from {span_text(usual.grid)}, "
            "so they have no common grid: read them separately."
        )
    units = unit_of_grid(curves.t_name), unit_of_grid(usual.t_name)
    if all(units) and units[0] != units[1] and overlap(curves.grid, usual.grid) < 1 - LONGEST_GAP:
        raise InputError(
            f"{name} has its grid in {units[0]} and {typical} in {units[1]}: read them separately."
        )


def _with_gaps(files: Mapping[str, Curves], others: list[str]) -> tuple[Array, Array, list[str]]:
    """Curves that are sparse, or cover different ranges, are placed as those of a long table are."""
    pieces, n = [], 0
    for curves in files.values():
        row, point = np.nonzero(curves.observed)
        pieces.append((n + row, curves.grid[point], curves.values[row, point]))
        n += curves.n
    curve, t, y = map(np.concatenate, zip(*pieces, strict=True))
    values, grid, _ = on_common_grid(curve, t, y, n, check=require_dimensions, most=MOST_POINTS)
    note = (
        f"The grids differ in {some_files(others)}. All were put on {len(grid):,} points from {span_text(grid)}, "
        "with gaps where a file has no values."
    )
    return values, grid, [note]
