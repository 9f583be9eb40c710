from typing import Any

from explorer.pages.align.base import AlignedTab
from explorer.plots.alignment import warps
from explorer.plots.figures import Board, Figure
from explorer.reactive import NONE, plain, stage
from explorer.sources.data_choice import second_data
from explorer.sources.data_sets import CURVES
from explorer.sources.new_curves import refusal_of_new, with_notes_on_new
from explorer.stats.alignment.align import Alignment

NOTHING_NEW = (
    "Load new curves to align them to the template of these, and to get their timing on the same scale."
)


class NewTab(AlignedTab):
    position = 3
    title = "New curves"
    question = "How do new curves compare in timing?"
    controls = ("stiffness", "new_curves", "method", "data", "view")
    always_shown = ("new_curves",)

    new_curves = second_data(
        CURVES,
        label="New curves to align",
        doc="A file as it was measured. Its curves are prepared as the others were, and do not change the template.",
    )

    @stage
    def new(self) -> Alignment:
        return self.fit.transform(self.model.contents_of("new_curves").curves())

    @property
    def shortfall(self) -> str:
        return refusal_of_new("aligned", lambda: self.new_curves != NONE and self.is_ready and self.new)

    @property
    def has_new(self) -> bool:
        return self.new_curves != NONE and self.is_ready and not self.shortfall

    def ready_answer(self) -> str:
        return (self.new if self.has_new else self.fit).conclusion()

    def caption(self) -> str:
        notes = plain(self.new).curves.notes if self.has_new else ()
        return with_notes_on_new(super().caption(), notes)

    def ready_board(self) -> Board:
        if self.has_new:
            return warps.new_board(self.fit, self.new)
        missing = Figure("new", "The new curves", message=self.shortfall or NOTHING_NEW)
        return Board([[warps.curves_figure(self.fit, self.fit.leading_channel, 1), missing]])

    def ready_findings(self) -> list[Any]:
        return [self.new if self.has_new else self.fit]

    def results(self) -> dict[str, Any]:
        results = {"mean_after": self.fit.mean_after}
        if not self.has_new:
            return results | ({"not_aligned": self.shortfall} if self.shortfall else {})
        new = self.new
        aligned = {name: new.aligned.channel(name).values for name in plain(new).curves.channels}
        found = {"ids": new.curves.ids, "warps": new.warps, "aligned": aligned}
        if plain(new).is_by_channel:
            found["warps_by_channel"] = {name: new.warps_of(name) for name in aligned}
        return results | {"new": found}
