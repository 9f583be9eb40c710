"""What the parts of a first look have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import ClassVar

from explorer.stats.classes import subsample
from explorer.stats.curves import Curves

# A first look must be quick, so the slower checks take a part of large data.
MOST_CURVES, MOST_POINTS = 600, 400
LEVEL_SHARES = 3  # one for the odd curves, one for the groups, and one for the rules that have no p-value


class Check(ABC):
    """The evidence on one topic. It is gathered once, and judged at any `level`."""

    topic: ClassVar[str]
    title: ClassVar[str]
    subject: ClassVar[str]  # as in "no check of …"
    is_hint: ClassVar[bool] = False  # then it gets a figure only if it finds something

    @property
    def questions(self) -> int:
        """How many chances it has to find something. A description has none."""
        return 1

    @abstractmethod
    def findings(self, level: float) -> list[str]:
        """A few words on each thing that it found."""

    def gist(self, level: float) -> str:
        """The same in one phrase, which is empty if it found nothing."""
        return ", ".join(self.findings(level))

    @abstractmethod
    def sentence(self, level: float) -> str: ...


def quick_part(curves: Curves, seed: int) -> Curves:
    """The same part as a page takes with these n and m."""
    if curves.n > MOST_CURVES:
        curves = subsample(curves, n=MOST_CURVES, seed=seed)
    return curves.thinned(MOST_POINTS) if curves.m > MOST_POINTS else curves


def column_word(name: str) -> str:
    """Classes that came without a header are called "label" elsewhere, which reads badly in a sentence."""
    return "class" if name == "label" else name


def either(names: Iterable[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} or {last}" if others else last
