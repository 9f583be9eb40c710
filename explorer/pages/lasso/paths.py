"""What the tabs share that fit a lasso and a ridge to the same columns."""

from abc import abstractmethod
from functools import partial
from typing import Any

import numpy as np

from explorer.pages.lasso.model import NEW_PROBLEM, LassoTab
from explorer.plots.text import rich
from explorer.reactive import POSITIVE, Choice, Job, Number, background, ex, stage
from explorer.stats.design import Design
from explorer.stats.lasso import descriptions
from explorer.stats.lasso.regression import Lasso, LassoPath
from explorer.stats.words import number, paragraph

PENALTIES = ("l1", "l2")
WHY_IT_CHOOSES = "Unlike ℓ₂, an ℓ₁ penalty shrinks small coefficients all the way to 0."
MOST_CELLS_AT_ONCE = 40_000
# Shown by a slider while the paths are being computed.
PENDING_LAM = 0.1
PENDING_RANGE = (1e-3, 1)


def lam_slider(penalty: str, label: str, doc: str) -> Number:
    def along_path(tab: "PathTab") -> tuple[float, float]:
        path = tab.on_show.path(penalty).value
        return PENDING_RANGE if path is None else (path.lams[-1], path.lams[0])

    return Number(
        None,
        POSITIVE,
        softbounds=along_path,
        log=True,
        automatic=lambda tab: getattr(tab.on_show.penalised(penalty), "lam", PENDING_LAM),
        reset_by=NEW_PROBLEM,
        label=label,
        doc=f"{doc} Automatic: by five-fold cross-validation.",
    )


class PathTab(LassoTab):
    random_parts = "the folds of the cross-validation"
    columns: Any  # the matrix that explains the response
    column_noun: str
    standardised: bool
    default_rule: str

    rule = Choice(
        lambda tab: tab.on_show.default_rule,
        {"least": "Least error", "one-se": "Within one standard error"},
        reset_by=("view",),
        label="Automatic λ",
        doc="The least cross-validated error predicts best; the largest λ near it keeps fewer false columns.",
    )
    lam = lam_slider("l1", "ℓ₁ penalty λ", "A larger λ sets more coefficients to 0.")

    @property
    def on_show(self) -> "PathTab":
        """A setting that several tabs inherit has its rules run by the first of them."""
        return self.model.tab if isinstance(self.model.tab, PathTab) else self

    def chosen_lam(self, penalty: str) -> float | None:
        return self.lam if penalty == "l1" else None

    def rule_for(self, penalty: str) -> str:
        return self.rule if penalty == "l1" else "least"

    @stage
    def path(self, penalty: str) -> Job[LassoPath]:
        source = self.source
        options = {"standardise": self.standardised, "nested": not source.simulated, "seed": source.seed}
        if not source.simulated:
            options |= {"subjects": source.subject_entries, "keep_ids": True}
        work = partial(ex.lasso_path, self.columns, self.response, penalty=penalty, **options)
        return background(work, when=not source.simulated or self.columns.size > MOST_CELLS_AT_ONCE)

    @stage
    def penalised(self, penalty: str) -> Any:
        """None until both paths are known."""
        lam, rule = self.chosen_lam(penalty), self.rule_for(penalty)
        if any(self.path(each).value is None for each in PENALTIES):
            return None
        return self.path(penalty).result.at(lam, rule=rule)

    @property
    def jobs(self) -> list[Job[LassoPath]]:
        return [self.path(each) for each in PENALTIES]

    @property
    def fit(self) -> Any:
        return self.penalised("l1")

    @property
    @abstractmethod
    def fits(self) -> list[Lasso]:
        """The lasso and the ridge, with what the page knows of their rows and columns."""

    def findings(self) -> list[Lasso]:
        return [] if self.fit is None else self.fits

    @property
    def study(self) -> Design | None:
        return None if self.fit is None else self.fit.path.design

    @stage
    def held_out(self, penalty: str) -> Job[float]:
        return background(partial(self.penalised(penalty).held_out_error))

    @stage
    def cv_error(self, penalty: str) -> float | None:
        """Of the fit on show, once it is known."""
        if self.chosen_lam(penalty) is None:
            return self.path(penalty).result.honest_error(self.rule_for(penalty))
        return self.held_out(penalty).value

    @abstractmethod
    def against_truth(self, fit: Lasso) -> dict[str, Any]: ...

    def _summary(self, penalty: str) -> dict[str, Any]:
        fit = self.penalised(penalty)
        found = {"lam": fit.lam, "coef": fit.coef, "intercept": fit.intercept, "df": fit.df}
        found["nonzero"] = np.count_nonzero(fit.coef)
        return found | (
            self.against_truth(fit) if self.source.simulated else {"cv_error": self.cv_error(penalty)}
        )

    def results(self) -> dict[str, Any]:
        path = self.fit.path
        return {
            "lasso": self._summary("l1"),
            "ridge": self._summary("l2"),
            "response": path.response,
            "names": path.names,
            "left_out": path.left_out,
            "path": {"lams": path.lams, "cv_errors": path.cv_errors, "coefs": path.coefs / path.scale},
        }

    def key_figures(self) -> dict[str, Any]:
        figures = self.fits[0].path.key_figures(rule=None)
        for penalty, fit in zip(PENALTIES, self.fits, strict=True):
            own = fit.own_figures()
            if self.source.simulated:
                own["mean squared error from the truth"] = self.against_truth(fit)["risk"]
            elif (error := self.cv_error(penalty)) is not None:
                how = "at this λ" if fit.rule is None else "with λ tuned inside each fold"
                own[f"held-out mean squared error {how}"] = error
            figures |= {f"{fit.path.method}: {name}": value for name, value in own.items()}
        return figures

    def method_description(self) -> str:
        lasso, ridge = self.fits
        is_nested = not self.source.simulated and (lasso.rule or ridge.rule) is not None
        return paragraph(
            lasso.method_description(),
            f"For comparison, the same was done by {descriptions.METHODS['l2']}.",
            descriptions.lam_sentence(ridge),
            "For the held-out error at a tuned λ, the tuning was repeated inside each fold." * is_nested,
        )

    def answer(self) -> str:
        return super().answer() if self.fit is None else rich("{} {}", WHY_IT_CHOOSES, super().answer())

    def conclusion(self) -> str:
        return super().answer()

    def true_columns_clause(self, lasso: dict[str, Any]) -> str:
        return ""

    def verdict(self, results: dict[str, Any]) -> str:
        lasso, ridge = results["lasso"], results["ridge"]
        text = rich(
            "To predict {} at λ = {}, ℓ₁ keeps <b>{} of {} {}</b>{}; ℓ₂ keeps {}.",
            self.fits[0].path.response,
            lasso["lam"],
            lasso["nonzero"],
            f"{len(results['names']):,}",
            self.column_noun,
            self.true_columns_clause(lasso),
            f"{ridge['nonzero']:,}",
        )
        if self.source.simulated:
            errors = number(lasso["risk"], 2), number(ridge["risk"], 2)
            return text + rich(" Mean squared error from the truth: <b>ℓ₁&nbsp;{}, ℓ₂&nbsp;{}</b>.", *errors)
        first, second = (
            "…" if error is None else number(error, 2) for error in map(self.cv_error, PENALTIES)
        )
        how = [
            "tuned inside each fold" if self.chosen_lam(each) is None else "at this λ" for each in PENALTIES
        ]
        return text + rich(
            " Held-out mean squared error: <b>ℓ₁&nbsp;{}</b>{}, <b>ℓ₂&nbsp;{}</b> {}.",
            first,
            f" {how[0]}" * (how[0] != how[1]),
            second,
            how[1] if how[0] != how[1] else f"(each {how[1].replace('this', 'its')})",
        )
