from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from explorer.pages.logistic.fit import FitTab
from explorer.plots.figures import Board, or_message
from explorer.plots.rkhs import l2
from explorer.plots.text import rich
from explorer.reactive import Choice, Integer, Job, Number, background, ex, stage
from explorer.stats.checks import InputError
from explorer.stats.result_tables import ResultTable
from explorer.stats.results import Result
from explorer.stats.rkhs.diagnostics import LogisticValidation
from explorer.stats.rkhs.gaussian_cases import CASES, GaussianCase
from explorer.stats.rkhs.l2 import L2LogisticFit, most_components
from explorer.stats.words import count, paragraph, percent

CASE_VERDICTS = {
    "both": "The mean difference μ is Kb for some function b, so <b>both models hold</b>.",
    "rkhs": "The mean difference μ is in H(K), but no function b gives μ = Kb, so <b>only the RKHS model holds</b>: "
    "the L² slope would have to be two spikes.",
    "neither": "The mean difference μ is outside H(K), so <b>neither model holds</b>, "
    "and a finer grid lowers the Bayes error.",
}


class AgainstL2Tab(FitTab):
    name, title, position = "l2", "Against L²", 3
    question = "Is the slope a function in L², or in H(K)?"

    case = Choice(
        "rkhs",
        CASES,
        label="Mean difference μ",
        doc="From the smoothest difference, which both models can describe, to the roughest, which neither can.",
    )
    penalty = Choice(
        "components",
        {"components": "Principal components", "ridge": "A ridge"},
        label="Regularise the L² model by",
        doc="Without either, the L² model has more coefficients than the curves can determine.",
    )
    n_components = Integer(
        5,
        lambda tab: (1, most_components(tab.source.curves)),
        label="Components r",
        doc="How many principal components the L² slope is made of.",
    )
    ridge = Number(
        None,
        (1e-8, 1),
        log=True,
        automatic=lambda tab: tab.l2_fit.ridge,
        share_of="the curves' variance",
        label="Ridge",
        doc="The penalty on ‖b‖², as a share of the curves' variance. Automatic: by cross-validation.",
    )

    @property
    def controls(self) -> tuple[str, ...]:
        own = ("n_points", "data") if self.source.simulated else ("data", "subjects", "class_a", "class_b")
        return "n_components", "ridge", "view", "case", "penalty", *own

    @stage
    def gaussian_case(self) -> GaussianCase:
        source = self.source
        return ex.gaussian_case(source.process, source.paths.grid, case=self.case, signal=self.model.signal)

    @property
    def shift(self) -> Any:
        return self.gaussian_case.shift

    @property
    def bayes_error(self) -> float | None:
        return self.gaussian_case.bayes_error if self.source.simulated else None

    @stage
    def l2_fit(self) -> L2LogisticFit:
        if self.penalty == "ridge":
            return ex.l2_logistic(self.source.curves, ridge=self.ridge, seed=self.source.seed)
        return ex.l2_logistic(self.source.curves, n_components=self.n_components, seed=self.source.seed)

    @stage
    def validation(self) -> Job[LogisticValidation]:
        return background(partial(self.l2_fit.validate))

    def formula(self) -> str:
        return r"\beta_0+\int b(t)\,x(t)\,dt=\beta_0+\langle\beta,x\rangle_K\quad\text{if}\quad\beta=Kb"

    def verdict(self) -> str:
        if self.source.simulated:
            errors = [
                percent(fit.true_error(self.source.process, self.shift))
                for fit in (self.l2_fit, self.model.fit)
            ]
            start = rich(CASE_VERDICTS[self.case] + " On new curves")
        else:
            found = self.validation.value, self.model.held_out
            errors = ["…" if held_out is None else percent(held_out.error) for held_out in found]
            start = rich("On held-out curves")
        points = count(len(self.model.fit.points), "point")
        return start + rich(
            " the L² model errs on <b>{}</b>, and the RKHS model with {} on <b>{}</b>.",
            errors[0],
            points,
            errors[1],
        )

    def figures(self) -> Board:
        fit, case = self.l2_fit, self.gaussian_case if self.source.simulated else None
        errors = or_message(
            "l2-error", "Held-out error", lambda: l2.errors(fit, self.validation.value, self.bayes_error)
        )
        rival = replace(self.error_figure(), title="Held-out error of the RKHS model")
        return Board(
            [
                [l2.rkhs_slopes(fit, self.model.fit, case), l2.l2_slope(fit, case)],
                [*([] if case is None else [l2.norms(case)]), rival, errors],
            ]
        )

    def l2_findings(self) -> list[Result]:
        """They are kept apart from the RKHS model's, whose tables and key figures have the same names."""
        with suppress(InputError):  # too few curves for folds
            if (held_out := self.validation.value) is not None:
                return [self.l2_fit, held_out]
        return [self.l2_fit]

    def estimate_tables(self) -> list[ResultTable]:
        tables = [table for result in self.l2_findings() for table in result.tables()]
        return [
            *super().estimate_tables(),
            *(replace(table, title=f"{table.title} of the L² model") for table in tables),
            *(self.gaussian_case.tables() if self.source.simulated else []),
        ]

    def estimate_figures(self) -> dict[str, Any]:
        own = {name: value for result in self.l2_findings() for name, value in result.key_figures().items()}
        models = {"RKHS model": super().estimate_figures(), "L² model": own | self.true_error(self.l2_fit)}
        return {
            f"{model}: {name}": value for model, figures in models.items() for name, value in figures.items()
        }

    def estimate_description(self) -> str:
        afresh = ", with the ridge chosen afresh in each" * self.l2_fit.tuned
        folds = f"Its error was estimated on the same folds{afresh}." * (len(self.l2_findings()) > 1)
        return paragraph(super().estimate_description(), self.l2_fit.method_description(), folds)

    def further_results(self) -> dict[str, Any]:
        fit = self.l2_fit
        results = {"slope": fit.slope, "ridge": fit.ridge, "cv_error": fit.cv_error}
        if self.source.simulated:
            results["true_error"] = fit.true_error(self.source.process, self.shift)
        return {"l2": results}
