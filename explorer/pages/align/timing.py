from typing import Any

from explorer.pages.align.base import AlignedTab
from explorer.plots.alignment import timing
from explorer.plots.figures import Board
from explorer.plots.gestures import Picked
from explorer.plots.text import rich
from explorer.reactive import Choice, Number, plain, stage
from explorer.stats.alignment.timing import DELAY, Timing
from explorer.stats.words import paragraph

FEATURE = "feature"


class TimingTab(AlignedTab):
    position = 2
    question = "Which curves run early, and which late?"
    controls = ("at", "measure", "method", "data", "view", "derivative")

    measure = Choice(
        None,
        lambda tab: tab.measures,
        reset_by=("data", "channel"),
        label="Measure",
        doc="When each curve has one feature of the mean; or how late it runs on average, over the whole range.",
    )
    at = Number(
        None,
        lambda tab: tab.source.t_range,
        automatic=lambda tab: tab.automatic_time,
        reset_by=("data", "derivative", "measure"),
        label="Feature near t",
        doc="A time on the mean aligned curve. Near a peak or a trough it means that one. Automatic: the main peak.",
    )

    @stage
    def measures(self) -> dict[str, str]:
        channels = plain(self.source.curves).channels
        named = list(enumerate(channels, 1)) if len(channels) > 1 else []
        measures = {FEATURE: "Time of a feature"}
        measures |= {f"{FEATURE}-{place}": f"A feature of {name}" for place, name in named}
        measures[DELAY] = "Mean delay"
        if named and not self.model.shared_warp:
            measures |= {f"{DELAY}-{place}": f"Mean delay of {name}" for place, name in named}
        return measures

    @property
    def by_delay(self) -> bool:
        return bool(self.measure.startswith(DELAY))

    @stage
    def options(self) -> dict[str, Any]:
        """Those of `Alignment.timing`."""
        place = self.measure.partition("-")[2]
        channel = {"channel": plain(self.source.curves).channels[int(place) - 1]} if place else {}
        at = DELAY if self.by_delay else self.at
        return channel | ({} if at is None else {"at": at})

    @stage
    def found(self) -> Timing:
        return self.fit.timing(**self.options)

    @property
    def automatic_time(self) -> float:
        place = self.found.place if self.is_ready else None
        return sum(self.source.t_range) / 2 if place is None else place

    def formula(self) -> str:
        if self.by_delay:
            return r"d_i=\operatorname{mean}_t\big(\gamma_i(t)-t\big)"
        return r"\tau_i\approx\gamma_i(t)" + (
            r",\qquad x_i'(\tau_i)=0" if self.is_ready and self.found.seeks_own else ""
        )

    def ready_answer(self) -> str:
        found = self.found
        several = bool(plain(self.source.curves).further_channels)
        remarks = paragraph(
            found.caveats(), "Another channel's timing may differ: pick it under Measure." * several
        )
        return rich("{} <b>{}</b> {}", found.overall_sentence(), found.comparison_sentence(), remarks)

    def ready_board(self) -> Board:
        return timing.feature_board(self.found, self.fit)

    def ready_findings(self) -> list[Any]:
        return [self.found]

    def results(self) -> dict[str, Any]:
        found = self.found
        names = "times", "are_own", "classes", "means", "differences", "intervals", "p_values", "p_value"
        return {"ids": found.curves.ids} | {name: getattr(found, name) for name in names}

    def on_gesture(self, click: Picked) -> dict[str, object]:
        start, stop = self.source.t_range
        measure = {"measure": self.measure.replace(DELAY, FEATURE)} if self.by_delay else {}
        return measure | {"at": float(f"{min(max(click.x, start), stop):.15g}")}
