"""One curve for each subject in each class, with the descriptions that still hold for it."""

from dataclasses import dataclass, field, replace
from typing import ClassVar

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.column_names import counts_occasions, role
from explorer.stats.curves import Curves, Step
from explorer.stats.design import Design, is_gap
from explorer.stats.identifiers import id_columns
from explorer.stats.preparation.corrections import filled_afresh
from explorer.stats.preparation.operations import after
from explorer.stats.visits import visits
from explorer.stats.words import listing


@dataclass(frozen=True)
class Average(Step):
    """It records how it grouped the curves, so that new ones can be grouped alike.

    `replicates` is the median number of curves in a mean, and None if nothing was averaged. `column` named the
    subjects, who were `paired` if some of them were in several classes.
    """

    pointwise: ClassVar[bool] = True
    changes_values: ClassVar[bool] = False

    replicates: int | None = field(default=None, compare=False)
    column: str = field(default="", compare=False)
    paired: bool = field(default=False, compare=False)

    @property
    def done(self) -> str:
        return "averaged for each subject"

    def apply(self, curves: Curves) -> Curves:
        design = curves.design
        if not design.repeated:
            note = "No subject has several curves in one class, so nothing was averaged."
            return after(self, curves, notes=(*curves.notes, note))
        observed = design.average(visits(curves))
        filled = np.isnan(observed)
        values = np.where(filled, design.average(curves.values), observed)
        info = _descriptions(curves)
        notes = list(curves.notes)
        if dropped := [name for name in curves.info if name not in info]:
            columns = f"column{'s' * (len(dropped) > 1)} {listing(f'“{name}”' for name in dropped)}"
            notes.append(f"Averaging left out the {columns}, whose entries differ among a subject's curves.")
        naming = (name for name, entries in curves.info.items() if np.array_equal(entries, curves.subjects))
        replicates = int(np.median(np.bincount(design.cell)))
        return after(
            replace(self, replicates=replicates, column=next(naming, ""), paired=design.paired),
            curves,
            values=filled_afresh(values, filled, curves.grid),
            filled=filled,
            labels=None if curves.labels is None else curves.labels[design.first_rows],
            ids=_ids(curves),
            subjects=curves.subjects[design.first_rows],
            info=info,
            notes=notes,
        )


def averaging_of(curves: Curves) -> Average | None:
    """The first step that made means of these curves, if any did."""
    return next((step for step in curves.preparation if isinstance(step, Average) and step.replicates), None)


def _ids(curves: Curves) -> Array:
    """The subjects' names, unless the curves of each share an id."""
    if (shared := _shared(curves.ids, curves.design)) is not None:
        return shared
    rows = curves.design.first_rows
    pairs = zip(curves.ids[rows].tolist(), curves.subjects[rows].tolist(), strict=True)
    return np.array([str(own if is_gap(subject) else subject) for own, subject in pairs])


def _descriptions(curves: Curves) -> dict[str, Array]:
    info, ids = {}, id_columns(curves.info)
    for name, entries in curves.info.items():
        if (shared := _shared(entries, curves.design)) is not None:
            info[name] = shared
        elif name not in ids and _is_measurement(name, entries):
            info[name] = curves.design.average(entries.astype(float))
    return info


def _shared(entries: Array, design: Design) -> Array | None:
    """The entry of each cell, or None if some cell has two. A gap contradicts nothing."""
    known = np.flatnonzero([not is_gap(entry) for entry in entries.tolist()])
    rows = design.first_rows.copy()
    rows[design.cell[known]] = known
    return entries[rows] if (entries[known] == entries[rows[design.cell[known]]]).all() else None


def _is_measurement(name: str, entries: Array) -> bool:
    """Numbers are, unless they are whole and their name says that they count or code something."""
    if entries.dtype.kind not in "iuf":
        return False
    is_code = counts_occasions(name) or role(name) in ("index", "labels")
    return not is_code or bool((entries[np.isfinite(entries)] % 1).any())
