from explorer.pages.svm.machines import MachinesTab
from explorer.plots.figures import Board, Figure
from explorer.plots.svm import boards
from explorer.plots.text import rich
from explorer.reactive import Choice

COSTS = {"hinge": r"(1-y_if(x_i))_+", "logistic": r"\log(1+e^{-y_if(x_i)})", "exponential": r"e^{-y_if(x_i)}"}


class MarginsTab(MachinesTab):
    name, title, position = "margins", "Margins", 1
    default_example = "moons"

    loss = Choice(
        "hinge",
        {loss: loss.capitalize() for loss in COSTS},
        label="Loss",
        doc="Only the hinge ignores the points beyond the margins.",
    )

    @property
    def machines(self) -> tuple[str, ...]:
        return (self.loss,)

    def formula(self) -> str:
        return self.objective(COSTS[self.loss])

    def verdict(self) -> str:
        fit, n = self.model.fit, len(self.model.fit.support)
        if self.loss != "hinge":
            return rich(
                "<b>All {} points</b> shape the boundary: at λ = {} the {} loss charges every one of them.",
                n,
                fit.lam,
                fit.loss,
            )
        return rich(
            "Only the <b>{} support vectors</b> do: those of the {} points that lie on or inside the margins at λ = {}.",
            f"{fit.support.sum():,}",
            f"{n:,}",
            fit.lam,
        )

    def figures(self, validation: Figure) -> Board:
        fit = self.model.fit
        return Board([[boards.boundary(fit, self.scene)], [boards.margins(fit), validation]], heights=(13, 8))
