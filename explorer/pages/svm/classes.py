from dataclasses import replace

from explorer.pages.svm.machines import MachinesTab, unclaimed_share
from explorer.pages.svm.source import THREE_CLASS_EXAMPLES
from explorer.plots.figures import Board, Figure
from explorer.plots.svm import boards
from explorer.plots.svm.decisions import decision, row_keys
from explorer.plots.text import rich
from explorer.stats.checks import InputError
from explorer.stats.svm.sample import LabelledRows
from explorer.stats.words import percent

TITLES = {
    "sum-to-zero": "Functions that sum to zero",
    "one-against-rest": "Each class against the rest",
}


class ClassesTab(MachinesTab):
    name, title, position = "classes", "Classes", 3
    question = "How can a machine choose among many classes?"
    examples = THREE_CLASS_EXAMPLES
    default_example = "no-majority"
    varied_option = "strategy"
    machines = tuple(TITLES)

    def regrouped(self, rows: LabelledRows) -> LabelledRows:
        if len(rows.classes) == 2:
            raise InputError(
                "With two classes the two methods are the same machine: choose data with three or more."
            )
        return rows

    def formula(self) -> str:
        return (
            r"\tfrac1n\sum_i\sum_{j\ne y_i}(f_j(x_i)+\tfrac1{k-1})_++\tfrac\lambda2\sum_j\|h_j\|_K^2,"
            r"\quad\sum_jf_j=0"
        )

    def verdict(self) -> str:
        return rich(
            "One against the rest leaves <b>{}</b> of the points to no class; the sum-to-zero machine never leaves any.",
            percent(unclaimed_share(self.model.fits["one-against-rest"])),
        )

    def figures(self, validation: Figure) -> Board:
        model, scene = self.model, self.scene
        left, right = (decision(name, TITLES[name], fit, scene) for name, fit in model.fits.items())
        if scene.flat and self.source.simulated:
            below = boards.true_chances(scene)
        else:
            below = boards.margins(model.fit)
            left = replace(left, layers=[*row_keys(model.fit.sample), *left.layers])
            right = replace(right, note=right.note or "blank: no class claims it" * (not scene.flat))
        return Board([[left, right], [below, validation]], heights=(11, 9))
