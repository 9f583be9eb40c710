from explorer.pages.data.prepare import PrepareTab
from explorer.plots.data import preview
from explorer.plots.figures import Board


class ReadingTab(PrepareTab):
    name, title, position = "reading", "How it was read", 2
    controls = ("data", "view", "subjects")

    @property
    def available(self) -> bool:  # type: ignore[override]
        return self.source.is_file

    def board(self) -> Board:
        reading = preview.reading_figure(self.source.reading)
        return Board([[reading, *self.curves_figures()], [self.cells_figure()]])
