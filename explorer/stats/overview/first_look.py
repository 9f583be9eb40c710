"""`first_look` and its result."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from explorer.stats import progress
from explorer.stats.checks import InputError, number_between, whole_number
from explorer.stats.curves import Curves, require_curves
from explorer.stats.headers import level_text
from explorer.stats.overview.check import MOST_CURVES, MOST_POINTS, Check, either
from explorer.stats.overview.descriptions import Contents, Variation
from explorer.stats.overview.groups import GroupDifferences
from explorer.stats.overview.hints import ClusterHint, TimingHint
from explorer.stats.overview.odd_curves import OddCurves
from explorer.stats.overview.prediction import PredictedClasses, PredictedNumbers
from explorer.stats.overview.replicates import ReplicateHint
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.results import Result
from explorer.stats.words import count, paragraph

CHECKS: tuple[Any, ...] = (
    Contents,
    Variation,
    OddCurves,
    GroupDifferences,
    PredictedNumbers,
    PredictedClasses,
    ReplicateHint,
    TimingHint,
    ClusterHint,
)
LOWEST_LEVEL, HIGHEST_LEVEL = 0.02, 0.25  # the tests' permutations resolve no less


@dataclass(frozen=True, eq=False)
class FirstLook(Result):
    """What a few quick checks find in a set of curves.

    The topics are "data", "components", "outliers", "groups", "regression", "classify", "replicates", "align" and
    "clusters". The first two only describe.

    Attributes
    ----------
    findings : list of str
        A few words on each thing that was found.
    questions : int
        How many things were looked at. Each column that was tested or predicted counts as one.
    sentences : dict
        A sentence for each topic that was checked.
    found : dict
        For the same topics, whether something was found.
    skipped : dict
        For each other topic, why it was not checked.
    level : float
        As it was given.

    Methods
    -------
    at_level
    """

    curves: Curves
    level: float
    seed: int
    checks: Mapping[str, Check]
    skipped: Mapping[str, str]

    @classmethod
    def begun(cls, curves: Curves, level: float = 0.05, seed: int = 0) -> FirstLook:
        """With what takes no time."""
        return cls(curves, level, seed, {Contents.topic: Contents(curves)}, {})

    def at_level(self, level: float) -> FirstLook:
        """The same evidence, judged at another level."""
        return replace(self, level=_checked_level(level))

    @property
    def waiting(self) -> list[Any]:
        """While the checks run, those that are still to come."""
        return [kind for kind in CHECKS if kind.topic not in {*self.checks, *self.skipped}]

    @property
    def questions(self) -> int:
        return sum(check.questions for check in self.checks.values())

    @property
    def findings(self) -> list[str]:
        return [words for check in self.checks.values() for words in check.findings(self.level)]

    @property
    def sentences(self) -> dict[str, str]:
        return {topic: check.sentence(self.level) for topic, check in self.checks.items()}

    @property
    def found(self) -> dict[str, bool]:
        return {topic: bool(check.findings(self.level)) for topic, check in self.checks.items()}

    def verdict(self) -> tuple[str, str]:
        """How much was found, and what that is."""
        looked, found = f"Of {count(self.questions, 'thing')} looked at", self.findings
        if not self.questions:
            return "These curves could only be described.", self.skipped.get(OddCurves.topic, "")
        if not found:
            return f"{looked}, none stands out from chance.", "A weak effect can escape so quick a look."
        doubt = "If curves are repeats, the other findings are less sure than they seem."
        return f"{looked}, {len(found)} stand{'s' * (len(found) == 1)} out:", paragraph(
            f"{self.gist}.", doubt * (self.found.get(ReplicateHint.topic, False) and len(found) > 1)
        )

    @property
    def gist(self) -> str:
        return "; ".join(filter(None, (check.gist(self.level) for check in self.checks.values())))

    @property
    def takes_some_curves(self) -> bool:
        return self.curves.n > MOST_CURVES

    def unshown_sentences(self) -> str:
        """On the checks that get no figure."""
        hints = [check for check in self.checks.values() if check.is_hint and not self.found[check.topic]]
        absent = f"There is no sign of {either(check.title.lower() for check in hints)}." if hints else ""
        skipped = [
            f"No check of {kind.subject}: {reason[0].lower()}{reason[1:]}"
            for kind in CHECKS
            if (reason := self.skipped.get(kind.topic))
        ]
        return paragraph(absent, *skipped)

    def part_sentence(self) -> str:
        parts = [f"a random {MOST_CURVES} curves"] * self.takes_some_curves
        parts += [f"{MOST_POINTS} evenly spread points"] * (self.curves.m > MOST_POINTS)
        return f"The checks of groups, prediction, timing and clusters take {' at '.join(parts)}." * bool(
            parts
        )

    def conclusion(self) -> str:
        return paragraph(*self.verdict())

    def key_figures(self) -> dict[str, Any]:
        return {"things looked at": self.questions, "things found": len(self.findings), "level": self.level}

    def tables(self) -> list[ResultTable]:
        def outcome(topic: str) -> str:
            if topic in self.skipped:
                return "not checked"
            if not self.checks[topic].questions:
                return "described"
            return "found" if self.found[topic] else "nothing found"

        def checks() -> Columns:
            told = {**self.sentences, **self.skipped}
            kinds = [kind for kind in CHECKS if kind.topic in told]
            return {
                "check": np.array([kind.title for kind in kinds]),
                "outcome": np.array([outcome(kind.topic) for kind in kinds]),
                "in words": np.array([told[kind.topic] for kind in kinds]),
            }

        return [ResultTable("Checks", "A row for each check, whether or not it found anything.", checks)]

    def method_description(self) -> str:
        return paragraph(
            "A first look screened the curves, so what it found is a lead to follow, and no confirmed result.",
            "Odd curves were sought by their robust α-Mahalanobis distance (Bueno-Larraz, 2019). Groups were compared by "
            "permutation, as whole curves and at each point (Westfall and Young, 1993).",
            f"Each of these two topics had a third of the level of {level_text(self.level)}, which "
            "Bonferroni's rule divided among the curves, and among the columns and their tests.",
            "A number or a class counted as predictable if its held-out error was below that of guessing beyond doubt.",
            "Replicates, timing and clusters were judged by FDA Explorer's own rules, with bounds set by simulation.",
            self.part_sentence(),
        )


def first_look(curves: Curves, *, level: float = 0.05, seed: int = 0) -> FirstLook:
    """Screen curves for what is worth a closer look, and tell each finding in a sentence.

    It looks for odd curves, for differences between the groups that the labels or the columns of `info` form, for
    numbers and classes that the curves predict, and for unnamed replicates, differences in timing and clusters.
    On pure noise it finds nothing at least nine times in ten.

    Parameters
    ----------
    curves : Curves
        With whatever labels, subjects and descriptive columns they have.
    level : float
        From 0.02 to 0.25: about the accepted chance of any false alarm. It governs the odd curves and the groups.
    seed : int
        Fixes the shuffles and the folds, and which part of large data the slower checks take.

    Returns
    -------
    FirstLook

    Examples
    --------
    >>> ex.first_look(ex.load_curves("gasoline")).found["regression"]
    True
    """
    require_curves(curves)
    look = FirstLook.begun(curves, _checked_level(level), whole_number("seed", seed, 0))
    for done, kind in enumerate(look.waiting, 1):
        progress.report(done / len(CHECKS), partial(replace, look))
        try:
            with progress.uncounted():
                look = replace(look, checks={**look.checks, kind.topic: kind.of(curves, seed)})
        except InputError as error:
            look = replace(look, skipped={**look.skipped, kind.topic: str(error)})
    return look


def _checked_level(level: float) -> float:
    if not LOWEST_LEVEL <= number_between("level", level, 0, 1) <= HIGHEST_LEVEL:
        raise InputError(f"level must be from {LOWEST_LEVEL} to {HIGHEST_LEVEL}, not {level}.")
    return level
