from typing import Any

from explorer.pages import Tab
from explorer.pages.near_perfect.model import NearPerfectModel
from explorer.plots.figures import Board
from explorer.plots.rkhs import learned_rules
from explorer.plots.text import rich
from explorer.reactive import Integer, ex, stage
from explorer.stats.rkhs.learned_rules import LearnedRules
from explorer.stats.rkhs.near_perfect_tables import error_columns
from explorer.stats.words import count, percent


class LearnedTab(Tab[NearPerfectModel]):
    name, title, position = "learned", "Learned rules", 2
    question = "How near does a learned rule come?"
    random_parts = "the folds of the cross-validation"
    controls = ("n_points", "view", "gamma", "prior", "m", "data", "kernel", "class_a", "class_b")
    default_gamma_over_boundary = 1.8

    n_points = Integer(
        4,
        lambda tab: (1, len(tab.rules.points)),
        label="Points or components r",
        doc="How many points RKVS chooses, and how many components the centroid rule uses.",
    )

    @property
    def default_shape(self) -> str:
        return "spectral" if self.source.kernel in ("gaussian", "periodic") else "bump"

    @stage
    def rules(self) -> LearnedRules:
        return ex.learned_rules(self.source.curves, **self.model.rule_options)

    def formula(self) -> str:
        return (
            r"T=\arg\max\,\mu_T^\top K_T^{-1}\mu_T,\qquad"
            r"\psi=\sum_{j\le r}\dfrac{\langle\mu,e_j\rangle}{\lambda_j}\,e_j"
        )

    def answer(self) -> str:
        rules, size = self.rules, self.n_points
        text = rich(
            "With {}, variable selection (RKVS) misclassifies <b>{}</b> of {} curves; "
            "with {}, the centroid rule misclassifies <b>{}</b>.",
            count(size, "point"),
            percent(rules.selection_errors[size - 1]),
            "held-out" if rules.ideal is None else "new",
            count(size, "component"),
            percent(rules.centroid_errors[size - 1]),
        )
        if (ideal := rules.ideal) is not None:
            text += rich(
                " Knowing K and μ, RKVS would be at {}, on its way to the <b>Bayes error of {}</b>; "
                "from a sample, each further point also adds noise.",
                percent(ideal.selection_errors[size - 1]),
                percent(ideal.bayes_error),
            )
        return text

    def board(self) -> Board:
        return learned_rules.board(self.rules, self.n_points)

    def findings(self) -> list[LearnedRules]:
        return [self.rules]

    def key_figures(self) -> dict[str, Any]:
        errors = {name: column[self.n_points - 1] for name, column in error_columns(self.rules).items()}
        return self.rules.key_figures() | {"points or components": self.n_points} | errors

    def results(self) -> dict[str, Any]:
        rules, last = self.rules, self.n_points - 1
        results = {
            "points": rules.points,
            "selection_error": rules.selection_errors[last],
            "centroid_error": rules.centroid_errors[last],
            "selection_errors": rules.selection_errors,
            "centroid_errors": rules.centroid_errors,
        }
        if (ideal := rules.ideal) is not None:
            results |= {
                "bayes_error": ideal.bayes_error,
                "ideal_selection_error": ideal.selection_errors[last],
            }
        return results
