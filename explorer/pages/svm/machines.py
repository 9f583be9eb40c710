"""What the tabs share: each shows some machines, which differ in one option."""

from abc import abstractmethod
from dataclasses import replace
from typing import Any

import numpy as np

from explorer.pages import Tab
from explorer.pages.svm.model import SvmModel
from explorer.pages.svm.source import TWO_CLASS_EXAMPLES
from explorer.pages.waiting import pending_figure, status
from explorer.plots.columns import relabelled
from explorer.plots.figures import Board, Figure
from explorer.plots.gestures import Edited
from explorer.plots.svm import boards
from explorer.plots.svm.decisions import Scene
from explorer.plots.text import rich
from explorer.reactive import stage
from explorer.stats.result_tables import ResultTable
from explorer.stats.svm import descriptions, tables
from explorer.stats.svm.classifier import HONEST_ERROR, Svm
from explorer.stats.svm.sample import LabelledRows
from explorer.stats.words import paragraph, percent


class MachinesTab(Tab[SvmModel]):
    random_parts = "the folds of the cross-validation"
    always_shown = ("new_class", "added_classes")

    examples = TWO_CLASS_EXAMPLES
    default_example: str
    varied_option = "loss"
    machines: Any  # the values of that option

    @property
    def controls(self) -> tuple[str, ...]:
        if self.source.simulated:
            return "lam", "width", "view", "data", "example", "new_class", "seed"
        return "lam", "width", "view", "data", "label", "columns", "subjects", "new_class"

    def regrouped(self, rows: LabelledRows) -> LabelledRows:
        """With the classes that this tab's machines tell apart."""
        return rows.against_rest(self.model.positive) if len(rows.classes) > 2 else rows

    @stage
    def scene(self) -> Scene:
        return Scene(
            self.model.first_rows, self.source.truth if self.source.simulated else None, editable=True
        )

    def objective(self, cost: str) -> str:
        kernel = r"e^{-\|s-t\|^2/2\sigma^2}" if self.model.kernel == "gaussian" else r"s^\top t"
        return r"\min_{f=b+h}\ \tfrac1n\sum_i " + cost + r"+\lambda\|h\|_K^2,\quad K(s,t)=" + kernel

    @abstractmethod
    def verdict(self) -> str: ...

    @abstractmethod
    def figures(self, validation: Figure) -> Board: ...

    def answer(self) -> str:
        return self.verdict() + self._error_sentence()

    def _error_sentence(self) -> str:
        model, simulated = self.model, self.source.simulated
        if len(model.tunings) < len(self.machines) and (model.lam is None or not simulated):
            return f" Cross-validation {status(*map(model.tuning, self.machines))}."
        errors = model.errors
        listed = ", ".join(f"{name} " * (len(errors) > 1) + percent(error) for name, error in errors.items())
        if simulated:
            least = percent(self.source.truth.bayes_error)
            return rich(" Error on new points: <b>{}</b>; the least possible is {}.", listed, least)
        how = "when tuned inside each fold" if model.as_tuned else "at this λ"
        return rich(
            " Held-out error {}: <b>{}</b>.", how, listed if len(errors) == len(self.machines) else "…"
        )

    def board(self) -> Board:
        return relabelled(self.figures(self._validation()), self.source.column_labels)

    def _validation(self) -> Figure:
        model = self.model
        if len(tunings := model.tunings) < len(self.machines):
            return pending_figure("validation", "Five-fold cross-validation")
        if model.lam is None:
            return boards.validation(tunings, [], None)
        error = None if self.source.simulated else model.errors.get(self.machines[0])
        return boards.validation(tunings, [model.lam], error)

    @stage
    def named_rows(self) -> LabelledRows:
        """A machine is given only its own columns, so the page adds the table's ids."""
        rows, source = self.model.all_rows, self.source
        naming = rows.naming.with_ids(source.table, source.unmeasured)
        return replace(rows, naming=naming, titles=source.column_titles)

    def findings(self) -> list[Svm]:
        fits, tunings = self.model.fits, self.model.tunings
        return [replace(fit, sample=self.named_rows, tuning=tunings.get(name)) for name, fit in fits.items()]

    def tables(self) -> list[ResultTable]:
        fits, tunings = dict(zip(self.machines, self.findings(), strict=True)), self.model.tunings
        validated = [tables.cross_validation(tunings)] if len(tunings) == len(fits) else []
        return [tables.classes(fits), tables.rows(fits), *validated]

    def key_figures(self) -> dict[str, Any]:
        model, simulated = self.model, self.source.simulated
        held_out = HONEST_ERROR if model.as_tuned else "held-out error rate at this λ"

        def of_machine(name: str) -> dict[str, Any]:
            figures = model.fits[name].own_figures()
            if name in model.errors:
                figures["error rate on new points" if simulated else held_out] = model.errors[name]
            if len(model.fit.classes) > 2:
                figures["share of the rows that no class claims"] = unclaimed_share(model.fits[name])
            return figures

        least = {"least possible error rate": self.source.truth.bayes_error} if simulated else {}
        by_machine = tables.for_each({name: name for name in self.machines}, of_machine)
        return model.all_rows.key_figures() | by_machine | least

    def method_description(self) -> str:
        fits = self.findings()
        tuning, merged = fits[0].tuning, len(fits[0].classes) < len(self.source.whole.classes)
        if self.source.simulated:
            error = "The error on new points was integrated from the simulation's known class probabilities."
        elif self.model.as_tuned:
            error = "For the held-out error, the tuning was repeated inside each fold."
        else:
            error = "The held-out error was cross-validated at these settings."
        return paragraph(
            f"The class {self.model.positive} was set against all the others." if merged else "",
            descriptions.of_rows(self.named_rows),
            *map(descriptions.of_machine, fits),
            "" if tuning is None else descriptions.of_validation(tuning),
            error,
        )

    def results(self) -> dict[str, Any]:
        model, source = self.model, self.source
        first, tuning = model.fit, model.tuning(self.machines[0]).result
        found: dict[str, Any] = {
            machine.replace("-", "_"): {
                "lam": fit.lam,
                "width": fit.width,
                "training_error": fit.training_error,
                "true_error" if source.simulated else "cv_error": model.errors[machine],
                "support_vectors": fit.support.sum(),
                "unclaimed": unclaimed_share(fit),
            }
            for machine, fit in model.fits.items()
        }
        return found | {
            "bayes_error": source.truth.bayes_error if source.simulated else None,
            "left_out": source.whole.left_out,
            "x": first.sample.x,
            "labels": first.sample.labels,
            "scores": first.fitted,
            "margins": first.margins,
            "support": first.support,
            "cv": {"lams": tuning.lams, "errors": tuning.errors.T},
        }

    def on_gesture(self, edit: Edited) -> dict[str, object]:
        return self.model.points.after(edit)


def unclaimed_share(fit: Svm) -> float:
    return np.mean(fit.fitted.max(axis=1) < 0)
