from explorer.pages.ica.directions import DirectionsTab
from explorer.plots.figures import Board
from explorer.plots.hdlss.ica import starts_board
from explorer.stats.hdlss.ica import IndependentComponents


class StartsTab(DirectionsTab):
    name, title, position = "search", "Starts and errors", 2
    question = "Does the search find the same directions again?"

    @property
    def available(self) -> bool:
        return not self.model.in_plane

    def figures(self, fit: IndependentComponents) -> Board:
        return starts_board(fit, self.direction - 1)
