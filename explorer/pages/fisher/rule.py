"""What both tabs say about the fitted rule."""

from abc import abstractmethod
from typing import Any

from explorer.pages import Tab
from explorer.pages.fisher.model import FisherModel
from explorer.pages.waiting import pending_figure
from explorer.plots.colors import class_colors
from explorer.plots.common import Colors
from explorer.plots.figures import Board
from explorer.plots.text import rich
from explorer.stats.hdlss.discriminant import Discriminant
from explorer.stats.memo import compute_now
from explorer.stats.words import percent

FORMULAS = {
    "within": r"w\propto\hat\Sigma_w^{+}(\bar x_1-\bar x_0),\quad"
    r"\hat\Sigma_w=\tfrac1n\sum_i(x_i-\bar x_{y_i})(x_i-\bar x_{y_i})^\top",
    "global": r"w\propto\hat\Sigma^{+}(\bar x_1-\bar x_0),\quad\hat\Sigma=\tfrac1n\sum_i(x_i-\bar x)(x_i-\bar x)^\top",
    "mean-difference": r"w\propto\bar x_1-\bar x_0",
    "svm": r"\min\ \tfrac1n\sum_i\big(1-y_i(w^\top x_i+b)\big)_++\lambda\|w\|^2",
    "dwd": r"\min\ \tfrac1n\sum_iV\big(y_i(w^\top x_i+b)\big)+\lambda\|w\|^2,\ \ "
    r"V(u)=1{-}u\ \text{to}\ \tfrac12,\ \text{then}\ \tfrac1{4u}",
    "osp": r"w\in\operatorname{span}(v_0,v_1),\quad v_k=\text{leading direction of }P_{1-k}^\perp(X_k-\bar x_{1-k})",
}


class RuleTab(Tab[FisherModel]):
    @property
    def controls(self) -> tuple[str, ...]:
        real = *self.source.form_controls, "label", "class_a", "class_b", "subjects"
        return "d", "view", "method", "data", *(("seed",) if self.source.simulated else real)

    @abstractmethod
    def verdict(self, fit: Discriminant) -> str:
        """What follows the sentence about the training data."""

    @abstractmethod
    def figures(self, fit: Discriminant) -> Board: ...

    @property
    def colors(self) -> Colors | None:
        source = self.source
        return None if source.simulated else class_colors(source.whole.classes, source.cases.classes)

    def formula(self) -> str:
        return FORMULAS[self.model.method]

    def answer(self) -> str:
        if (fit := self.model.fit) is None:
            return "The rule has not been fitted yet."
        if fit.piled:
            training = rich(
                "each class's projections <b>pile up on one point</b>, and the piles are {} apart", fit.gap
            )
        else:
            training = rich("the rule gets <b>{}</b> of its training data wrong", percent(fit.training_error))
        return rich("At d = {:,} {}. {}", self.model.d, training, self.verdict(fit))

    def board(self) -> Board:
        if (fit := self.model.fit) is None:
            return Board([[pending_figure("projections", "Projections on the fitted direction")]])
        return self.figures(fit)

    def key_figures(self) -> dict[str, Any]:
        fit = self.model.rule.result
        # The rule's own figures leave out a slow cross-validation until it has been done.
        compute_now(fit, "held_out_scores")
        if not self.source.simulated:
            return fit.key_figures()
        example = self.model.example
        return fit.key_figures() | {
            "error on new data": example.true_error(fit),
            "Bayes error": example.bayes_error,
            "degrees from the best direction": example.angle(fit),
        }

    def simulation_description(self) -> str:
        return f"{self.model.example.method_description()} " if self.source.simulated else ""

    def rule_results(self) -> dict[str, Any]:
        fit, cases = self.model.rule.result, self.model.cases
        results = {name: getattr(fit, name) for name in ("training_error", "piled", "spread", "gap")}
        if self.source.simulated:
            example = self.model.example
            results |= {
                "true_error": example.true_error(fit),
                "bayes_error": example.bayes_error,
                "angle": example.angle(fit),
            }
        else:
            results |= {"cv_error": fit.cv_error, "held_out_scores": fit.held_out_scores}
        results |= {"ids": cases.ids, "labels": cases.labels, "scores": fit.scores}
        results["mostly_filled"] = cases.mostly_filled if cases.mostly_filled.any() else None
        results |= {"coordinates": cases.coordinates, "direction": fit.direction}
        return results | {"coef": fit.coef, "intercept": fit.intercept}
