from abc import abstractmethod

from explorer.pages import PageModel, Tab, tab_choice
from explorer.pages.outliers.source import ScreenedSource
from explorer.plots.text import rich
from explorer.reactive import Integer
from explorer.sources.outlier_search import OutlierSearch
from explorer.stats.checks import Array
from explorer.stats.words import count


class OutliersModel(PageModel):
    question = "Which curves are odd, and where?"
    title = "Outliers"
    chapter = "Analyse your curves"
    position = 3

    source = ScreenedSource(joins_channels=True, simulation=lambda model: model.search.simulation())
    search = OutlierSearch()
    view = tab_choice("The verdicts with their p-values, or Sun and Genton's functional boxplot.")
    curve = Integer(
        lambda model: int(model.tab.ranking[0]) + 1,
        lambda model: (1, model.source.curves.n),
        reset_by=("data",),
        label="Curve to follow",
        doc="Its row number; at first, the most outlying. You can also click a curve, a point or a row.",
    )


class ScreeningTab(Tab[OutliersModel]):
    """A tab gives the `ranking` of the rows, the most outlying first."""

    @property
    def search(self) -> OutlierSearch:
        return self.model.search

    @property
    def row(self) -> int:
        return self.model.curve - 1

    @property
    def planted(self) -> Array | None:
        return None if (sample := self.search.contaminated) is None else sample.planted

    @property
    def data_controls(self) -> tuple[str, ...]:
        if self.source.simulated:
            return "data", "contamination", "share", "kernel", "seed"
        return "bring_back", "data", "channel", "within_classes", "within_subjects", "curve"

    @abstractmethod
    def verdict(self) -> str:
        """The answer, before what it says of excluded curves."""

    def answer(self) -> str:
        return self.verdict() + self._exclusion_sentences(on_page=True)

    def conclusion(self) -> str:
        return self.verdict() + self._exclusion_sentences(on_page=False)

    def _exclusion_sentences(self, *, on_page: bool) -> str:
        source, text = self.source, rich("")
        if before := source.earlier_outliers:
            text += rich(
                " <b>An earlier search excluded {}</b>, and each new search of the rest tends to flag more.",
                count(before, "curve"),
            )
        if source.shown != source.analysed:
            told = (
                " <b>The other pages leave out the {}</b>, and this one goes on showing all."
                if on_page
                else " The analyst chose to exclude the {} from further analysis."
            )
            text += rich(told, count(int(self.search.outliers.flagged.sum()), "flagged curve"))
        return text
