from functools import partial
from typing import Any

from explorer.pages import Tab
from explorer.pages.data.model import DataModel
from explorer.plots.data import channels
from explorer.plots.figures import Board
from explorer.plots.text import rich
from explorer.reactive import Job, background, ex, plain, stage
from explorer.stats.distances.correlation import DistanceCorrelation
from explorer.stats.distances.products import MOST_HELD
from explorer.stats.preparation.cross_correlation import CrossCorrelation
from explorer.stats.results import Result
from explorer.stats.words import p_value_text


class ChannelsTab(Tab[DataModel]):
    name, title, position = "channels", "Channels", 3
    controls = ("data", "view", "channel", "against", "derivative", "smooth", "lam")

    @property
    def available(self) -> bool:  # type: ignore[override]
        return bool(self.source.channel_names)

    @stage
    def cross(self) -> CrossCorrelation:
        return ex.cross_correlation(self.source.curves, channels=self.model.pair)

    @stage
    def dependence(self) -> Job[DistanceCorrelation] | None:
        curves, (first, second) = self.source.curves, plain(self.cross).channels
        if plain(curves).n > MOST_HELD:
            return None
        work = partial(
            ex.distance_correlation, curves.channel(first), curves.channel(second), seed=self.source.seed
        )
        return background(work)

    def formula(self) -> str:
        return r"r(s,t)=\operatorname{cov}\big(x(s),y(t)\big)\big/\big(\operatorname{sd}\,x(s)\;\operatorname{sd}\,y(t)\big)"

    def answer(self) -> str:
        described = self.cross.conclusion()
        if self.dependence is None:
            return rich("{} A test of their dependence takes at most {} curves.", described, MOST_HELD)
        if (test := self.dependence.value) is None or test.p_value is None:
            return rich("{}", described)
        finding = (
            "{} and {} vary together"
            if test.p_value <= 0.05
            else "there is no evidence that {} and {} vary together"
        )
        return rich(
            "As whole curves, <b>{}</b> (distance correlation {}, {}). {}",
            finding.format(*self.model.pair),
            f"{test.statistic:.2f}",
            p_value_text(test.p_value, len(test.null)),
            described,
        )

    def board(self) -> Board:
        return channels.board(self.cross)

    def findings(self) -> list[Result | None]:
        return [self.cross, None if self.dependence is None else self.dependence.value]

    def results(self) -> dict[str, Any]:
        cross = self.cross
        results = {"channels": cross.channels, "grid": cross.grid, "at_same_t": cross.at_same_t}
        if self.dependence is not None:
            test = self.dependence.result
            results |= {"distance_correlation": test.statistic, "p_value": test.p_value}
        return results | {"strongest": cross.strongest, "correlation": cross.correlation}
