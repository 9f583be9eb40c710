from typing import Any

from explorer.reactive import NONE, Choice, plain, stage
from explorer.sources.classes import GroupSource
from explorer.stats.alignment.description import SHARED_WARP
from explorer.stats.alignment.step import alignments
from explorer.stats.curves import Curves
from explorer.stats.effects.terms import class_column, factor_columns
from explorer.stats.words import paragraph

TIMING_REMOVED = "The curves were aligned, so differences in their timing do not show here."


class OptionalGroupSource(GroupSource):
    """While the classes play no part in the analysis, the curves need none, and none is left out for its class."""

    compares_classes: Any = True  # it may be a function of the model

    by = Choice(
        None,
        lambda source: source.factor_options,
        reset_by=("data",),
        label="Compare by",
        doc="The column whose values are the groups.",
    )

    @stage
    def factor_options(self) -> dict[str, str]:
        """The data's own classes first, and then the other columns with a few values that each come several times."""
        if self.simulated or (own := class_column(curves := plain(self.loaded))) is None:
            return {NONE: "The classes"}
        return {name: name for name in [own, *factor_columns(curves)]}

    @stage
    def with_subjects(self) -> Curves:  # type: ignore[override]
        curves, (own, *others) = super().with_subjects, self.factor_options
        return curves.with_labels(self.by) if others and self.by != own else curves

    @property
    def whole(self) -> Curves:  # type: ignore[override]
        return super().whole if self.option("compares_classes") else self.real_curves

    def design_sentence(self) -> str:
        return paragraph(super().design_sentence(), self.alignment_sentences())

    def alignment_sentences(self) -> str:
        steps = [] if self.simulated else alignments(plain(self.curves))
        return paragraph(
            TIMING_REMOVED * bool(steps), SHARED_WARP * any(step.joins_channels for step in steps)
        )
