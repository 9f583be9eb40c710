from explorer.pages.svm.machines import MachinesTab
from explorer.plots.figures import Board, Figure
from explorer.plots.svm import boards
from explorer.plots.svm.decisions import decision
from explorer.plots.text import rich

TITLES = {
    "hinge": "Fitted with the hinge loss",
    "logistic": "Fitted with the logistic loss",
    "exponential": "Fitted with the exponential loss",
}


class LossesTab(MachinesTab):
    name, title, position = "losses", "Losses", 2
    question = "What does each loss estimate?"
    default_example = "wave"
    machines = tuple(TITLES)

    def formula(self) -> str:
        return self.objective(r"C(y_if(x_i))")

    def verdict(self) -> str:
        return rich(
            "All three aim at the same boundary, but the hinge learns <b>only the sign</b> of the log odds."
        )

    def figures(self, validation: Figure) -> Board:
        fits, scene = self.model.fits, self.scene
        upper = [decision(loss, TITLES[loss], fit, scene) for loss, fit in fits.items()]
        probabilities = [boards.probabilities(fits, scene)] if scene.flat else []
        return Board([upper, [boards.losses(), *probabilities, validation]], heights=(11, 9))
