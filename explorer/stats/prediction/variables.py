"""A regression's response, covariates and split, as they are read from the curves' descriptive columns."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer.stats.attributes import as_labels, as_numbers, holds_dates, present
from explorer.stats.checks import Array, InputError
from explorer.stats.column_names import counts_trials, role, split_part
from explorer.stats.curves import LARGEST, Curves
from explorer.stats.design import require_given
from explorer.stats.naming import same_entries
from explorer.stats.words import count, listing

UNNAMED = "response"
MOST_LEVELS = 20
MOST_CODES, SUBJECTS_PER_CODE = 10, 4
MOST_NAMED = 8
FEWEST_VALUES = 10  # of a column that looks like a measurement


def column(curves: Curves, name: str, purpose: str, whose: str = "The curves") -> Array:
    """For a model, which cannot take clusters that were found in the curves."""
    entries = named_column(curves, name, purpose, whose)
    require_given(entries)
    return entries


def named_column(curves: Curves, name: str, purpose: str, whose: str = "The curves") -> Array:
    if name not in curves.info:
        names = [repr(own[:40]) for own in curves.info][:MOST_NAMED] + ["more"] * (
            len(curves.info) > MOST_NAMED
        )
        there = f"they have {listing(names)}" if names else "they have none"
        raise InputError(f"{whose} have no column {name[:40]!r} for the {purpose}: {there}.")
    return curves.info[name]


def _is_number(entry: Any) -> bool:
    try:
        float(entry)
    except (TypeError, ValueError):
        return False
    return True


def number_share(entries: Array) -> float:
    """Of the entries that are there."""
    if entries.dtype.kind in "biuf":
        return 1.0
    there = [] if holds_dates(entries) else entries[present(entries)].tolist()
    return float(np.mean([_is_number(entry) for entry in there])) if there else 0.0


def _numbers(entries: Array, name: str, curves: Curves, remedy: str) -> Array:
    """With NaN for a gap. An entry such as "<0.5" is neither a number nor a gap, and guessing would bias the fit."""
    if entries.dtype.kind not in "biuf":
        if holds_dates(entries):
            raise InputError(f"{name} holds dates, and numbers are needed.")
        words = [row for row in np.flatnonzero(present(entries)) if not _is_number(entries[row])]
        if words:
            example = f"{str(entries[words[0]])[:30]!r} for curve {curves.ids[words[0]]}"
            if len(words) == present(entries).sum():
                raise InputError(f"{name} holds text, such as {example}, and not numbers: {remedy}.")
            more = f" (one of {len(words):,} such entries)" * (len(words) > 1)
            raise InputError(
                f"{name} has {example}, which is not a number{more}: put a number there, or leave it empty."
            )
    numbers = as_numbers(entries, name=name)
    if (np.abs(numbers) >= LARGEST).any():
        raise InputError(f"{name} has values beyond ±{LARGEST:g}: change its units.")
    return numbers


def read_response(curves: Curves, response: Any) -> tuple[str, Array]:
    """Its name, and its values with NaN where it was not measured."""
    if isinstance(response, str):
        name, entries = response, column(curves, response, "response")
    else:
        require_given(response)
        name, entries = str(getattr(response, "name", None) or UNNAMED), np.asarray(response)
        if entries.shape != (curves.n,):
            raise InputError(
                f"response must be a name in info, or have one entry for each of the {curves.n} curves, "
                f"not shape {entries.shape}."
            )
    numbers = _numbers(
        entries,
        f"The response {name!r}" if name != UNNAMED else "The response",
        curves,
        "use classify for classes",
    )
    return name, numbers


def response_columns(curves: Curves) -> list[str]:
    """The columns that hold numbers, or mostly so. Those with many values come first, and ids and counters are left out."""

    def rank(name: str) -> tuple[bool, bool]:
        entries = curves.info[name]
        counts = entries.dtype.kind in "iu" and len(entries) > 2 and bool((np.diff(entries) == 1).all())
        is_key = (
            _names_rows(curves, entries) or counts or role(name) in ("ids", "index") or counts_trials(name)
        )
        return is_key, len(set(as_labels(entries).tolist())) < FEWEST_VALUES

    ranks = {name: rank(name) for name, entries in curves.info.items() if number_share(entries) > 0.5}
    return sorted((name for name in ranks if not ranks[name][0]), key=ranks.__getitem__)


def covariate_columns(curves: Curves) -> list[str]:
    """Those that vary, are no ids and no split, and are numbers or have few levels."""

    def suits(entries: Array) -> bool:
        distinct = len(set(as_labels(entries).tolist()) - {""})
        is_number = holds_dates(entries) or number_share(entries) > 0.5
        return not _names_rows(curves, entries) and distinct > 1 and (is_number or distinct <= MOST_LEVELS)

    splits = split_columns(curves.info)
    return [name for name, entries in curves.info.items() if name not in splits and suits(entries)]


def _names_rows(curves: Curves, entries: Array) -> bool:
    return same_entries(entries, curves.ids) or same_entries(entries, curves.subjects)


def _is_code(curves: Curves, name: str, training: Array) -> bool:
    """Batches and sites are often numbered. A factor also fits a true number with few values, but not the reverse."""
    entries = curves.info[name][training]
    if entries.dtype.kind not in "iuf":
        return False
    values, subjects = np.unique(entries), len(np.unique(curves.design.subject[training]))
    consecutive = values[0] == np.round(values[0]) and (np.diff(values) == 1).all()
    return bool(consecutive and 2 < len(values) <= min(MOST_CODES, subjects / SUBJECTS_PER_CODE))


def _level_texts(entries: Array) -> Array:
    """One file may have 2 where another has 2.0."""
    return np.array([text.removesuffix(".0") for text in as_labels(entries).tolist()])


@dataclass(frozen=True)
class Covariate:
    """A number, less its `centre` and over its `scale`; or a factor, with an indicator for each level but the first."""

    name: str
    levels: tuple[str, ...] = ()
    centre: float = 0
    scale: float = 1

    @classmethod
    def of(cls, curves: Curves, name: str, training: Array) -> Covariate:
        entries = column(curves, name, "covariate")
        if holds_dates(entries) or (number_share(entries) > 0.5 and not _is_code(curves, name, training)):
            numbers = cls(name).columns(curves, "The curves")[training, 0]
            covariate, distinct = cls(name, (), numbers.mean(), numbers.std() or 1), len(np.unique(numbers))
        else:
            levels = tuple(sorted(set(_level_texts(entries[training]).tolist()) - {""}))
            covariate, distinct = cls(name, levels), len(levels)
            if distinct > MOST_LEVELS:
                raise InputError(
                    f"The covariate {name!r} has {distinct:,} different entries, and the limit is {MOST_LEVELS}."
                )
        if distinct < 2:
            raise InputError(f"The covariate {name!r} is the same for every training curve: leave it out.")
        return covariate

    @property
    def terms(self) -> list[str]:
        return [f"{self.name}: {level} against {self.levels[0]}" for level in self.levels[1:]] or [self.name]

    def columns(self, curves: Curves, whose: str) -> Array:
        entries = column(curves, self.name, "covariate", whose)
        if len(gaps := np.flatnonzero(~present(entries))):
            raise InputError(
                f"The covariate {self.name!r} is missing for {count(len(gaps), 'curve')}, such as {curves.ids[gaps[0]]}: "
                "fill it in, or leave out the covariate or those curves."
            )
        if not self.levels:
            title = f"The covariate {self.name!r}"
            numbers = (
                as_numbers(entries)
                if holds_dates(entries)
                else _numbers(entries, title, curves, "it was a number in training")
            )
            if np.isnan(numbers).any():
                raise InputError(
                    f"{title} is not a number for curve {curves.ids[np.isnan(numbers).argmax()]}."
                )
            return (numbers[:, None] - self.centre) / self.scale
        matches = _level_texts(entries)[:, None] == np.array(self.levels)
        if len(unknown := np.flatnonzero(~matches.any(axis=1))):
            raise InputError(
                f"Curve {curves.ids[unknown[0]]} has {str(entries[unknown[0]])[:30]!r} as its {self.name}, "
                "which no training curve has."
            )
        return 1.0 * matches[:, 1:]


def covariate_matrix(curves: Curves, covariates: Sequence[Covariate], whose: str = "The curves") -> Array:
    return np.hstack(
        [np.ones((curves.n, 1)), *(covariate.columns(curves, whose) for covariate in covariates)]
    )


def split_columns(info: Mapping[str, Array]) -> list[str]:
    """Those that say which curves are for training and which for testing."""
    return [name for name, entries in info.items() if _is_split(_split_parts(name, entries))]


def _is_split(parts: Array) -> bool:
    return "train" in parts and len(set(parts.tolist()) - {"", "?"}) > 1 and "?" not in parts


def _split_parts(name: str, entries: Array) -> Array:
    """Empty text for a gap, and "?" for any other word. A column called train or test may hold yes and no."""
    texts, codes = np.unique(as_labels(entries), return_inverse=True)
    words = {}
    if own := split_part(name.removeprefix("is_").removeprefix("is ")):
        other = "test" if own == "train" else "train"
        words = dict.fromkeys(("true", "yes", "1", "1.0"), own) | dict.fromkeys(
            ("false", "no", "0", "0.0"), other
        )
    return np.array(
        [text and (words.get(text.casefold()) or split_part(text) or "?") for text in texts.tolist()]
    )[codes]


def rows_for_testing(curves: Curves, split: str, measured: Array) -> Array:
    """True for the curves of the test set. Beside one, a validation set joins the training set."""
    entries = column(curves, split, "split")
    parts = _split_parts(split, entries)
    if len(unclear := np.flatnonzero(np.isin(parts, ["", "?"]) & measured)):
        found = f"has {str(entries[unclear[0]])[:30]!r}" if parts[unclear[0]] else "is empty"
        raise InputError(
            f"The split {split!r} {found} for curve {curves.ids[unclear[0]]}: each curve needs Train or Test."
        )
    is_test = measured & (parts == ("test" if "test" in parts[measured] else "validation"))
    subject = curves.design.subject
    if len(both := np.intersect1d(subject[is_test], subject[measured & ~is_test])):
        raise InputError(
            f"The split {split!r} has {count(len(both), 'subject')} on both sides, such as "
            f"{curves.subjects[np.argmax(subject == both[0])]}, which would flatter the error: use the folds, or say "
            "that the curves are independent."
        )
    return is_test
