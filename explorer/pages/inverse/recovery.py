from typing import Any

import numpy as np

from explorer.pages import Tab
from explorer.pages.inverse.model import InverseModel
from explorer.pages.smoothing import fit_results, tuning_results, with_ids, with_truth
from explorer.pages.waiting import status
from explorer.plots.columns import relabelled
from explorer.plots.figures import Board
from explorer.plots.gestures import Picked
from explorer.plots.regularisation.inverse import inverse_board
from explorer.plots.regularisation.tuning import (
    WAITING_BOARD,
    caveats,
    lam_sentence,
    noise_sentence,
    picked_lam,
)
from explorer.plots.text import rich
from explorer.reactive import stage
from explorer.stats.checks import Array
from explorer.stats.regularisation.inverse import InverseFit
from explorer.stats.regularisation.inverse_tables import wave_figures
from explorer.stats.result_tables import ResultTable
from explorer.stats.words import count, number, percent

OBSERVED = {
    "derivative": r"f^\prime(t_i)",
    "integral": r"c-\int_0^{t_i}f",
    "blur": r"\int K_w(t_i,s)f(s)\,ds",
    "radiance": r"\int K_w(t_i,s)B(f(s))\,ds",
}


class RecoveryTab(Tab[InverseModel]):
    controls = ("lam", "operator", "width", "noise", "data", "t", "y", "curve")

    @stage
    def s(self) -> Array:
        tuned = self.model.tuned.result
        return np.linspace(tuned.origin, tuned.origin + tuned.span, 200)

    @stage
    def errors(self) -> Array:
        return self.model.tuned.result.errors(self.s, self.model.example.truth(self.s))

    @stage
    def relative_error(self) -> float:
        """The root mean squared error of f, over the spread of the truth."""
        truth = self.model.example.truth(self.s)
        return np.sqrt(np.mean((self.model.fit.predict(self.s) - truth) ** 2)) / truth.std()

    def formula(self) -> str:
        f = r"(f-\text{guess})" if self.model.guessing else "f"
        misfit = rf"\left(y_i-{OBSERVED[self.model.operator]}\right)^2"
        return rf"\min_f\;\frac1n\sum_i{misfit}+\lambda\int({f}^{{({self.model.order})}})^2"

    def answer(self) -> str:
        model = self.model
        if (fit := model.fit) is None:
            return f"The choice of λ {status(model.tuned)}."
        if model.operator == "derivative":
            text = rich(
                "Yes, easily: integrating a derivative <b>damps</b> its noise. Here f is taken to start at 0. "
            )
        else:
            waves = count(model.tuned.result.singular.informative, "slowest wave")
            text = rich(
                "In the data, only the <b>{}</b> of f{} can be told from the noise. ",
                waves,
                " − guess" * model.guessing,
            )
        text += lam_sentence(model.tuned.result, fit)
        if self.source.simulated and self.relative_error < 1:
            text += rich(" The error is <b>{}</b> of f's standard deviation.", percent(self.relative_error))
        elif self.source.simulated:
            text += rich(
                " The error is <b>{} times</b> f's standard deviation.", number(self.relative_error, 2)
            )
        return text + noise_sentence(fit) + caveats(fit)

    def board(self) -> Board:
        model = self.model
        if model.fit is None:
            return WAITING_BOARD
        truth, errors = (model.example.truth, self.errors) if self.source.simulated else (None, None)
        guess = model.example.guess if model.guessing else None
        board = inverse_board(model.fit, model.tuned.result, truth, errors, guess)
        return relabelled(board, self.source.column_labels)

    def findings(self) -> list[InverseFit | None]:
        return [with_ids(self.model.fit, self.source)]

    def tables(self) -> list[ResultTable]:
        model, (fit,) = self.model, self.findings()
        if fit is None:
            return []
        tables = fit.tables(model.tuned.result)
        if not self.source.simulated:
            return tables
        return with_truth(tables, lambda: model.example.truth(fit.data.x), lambda: self.errors)

    def key_figures(self) -> dict[str, Any]:
        error = {"true error of f, over its spread": self.relative_error} if self.source.simulated else {}
        return dict(super().key_figures()) | wave_figures(self.model.tuned.result) | error

    def results(self) -> dict[str, Any]:
        fit, tuned = self.model.fit, self.model.tuned.result
        singular = tuned.singular
        found = fit_results(fit) | tuning_results(tuned)
        found |= {
            "s": self.s,
            "f": fit.predict(self.s),
            "f_sd": fit.predict_sd(self.s),
            "singular_values": singular.values,
            "data_coefficients": singular.coefficients,
            "informative": singular.informative,
        }
        return found | ({"relative_error": self.relative_error} if self.source.simulated else {})

    def on_gesture(self, pick: Picked) -> dict[str, object]:
        return picked_lam(pick)
