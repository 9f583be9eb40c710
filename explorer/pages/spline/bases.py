from functools import partial
from typing import Any

import numpy as np

from explorer.pages import Tab
from explorer.pages.smoothing import with_truth
from explorer.pages.spline.model import MOST_ROWS_AT_ONCE, SplineModel
from explorer.pages.waiting import pending_figure, status
from explorer.plots.columns import relabelled
from explorer.plots.figures import Board
from explorer.plots.gestures import Picked
from explorer.plots.regularisation import bases
from explorer.plots.text import rich
from explorer.reactive import Choice, Integer, Job, background, ex, plain, stage
from explorer.stats.checks import InputError
from explorer.stats.regularisation.basis_fit import SCORES_BY_SIZE, BasisFit
from explorer.stats.regularisation.regression_bases import BSPLINE, FOURIER, MOST_FUNCTIONS
from explorer.stats.result_tables import ResultTable
from explorer.stats.words import count, number


class BasesTab(Tab[SplineModel]):
    position = 4
    controls = ("size", "basis", "data", "x", "y", "curve", "order", "periodic")

    size = Integer(
        None,
        (1, MOST_FUNCTIONS),
        softbounds=lambda tab: tab.slider_range,
        log=True,
        automatic=lambda tab: getattr(tab.tuned.value, "size", 1),
        reset_by=("data", "x", "y"),
        label="Functions K",
        doc="How many basis functions make up the curve. Automatic: by GCV. A click on the score sets it too.",
    )
    basis = Choice(
        BSPLINE,
        {BSPLINE: "B-splines", FOURIER: "Fourier"},
        label="Basis",
        doc="A B-spline is a bump that acts near its knots. Sines and cosines act everywhere, and repeat.",
    )

    @stage
    def tuned(self) -> Job[BasisFit]:
        model = self.model
        if self.source.simulated and model.loss != "squared":
            raise InputError("A basis is fitted by least squares: set the loss to Squared.")
        options = model.row_options | {"kind": self.basis, "noise": model.noise_is}
        if self.basis == BSPLINE:
            options["order"] = int(model.order)
        if model.periodic:
            options["period"] = model.period
        work = partial(ex.basis_fit, *model.fitted_columns, **options)
        return background(work, when=self.source.rows > MOST_ROWS_AT_ONCE)

    @property
    def slider_range(self) -> tuple[int, int]:
        tuned = self.tuned.value
        return (1, MOST_FUNCTIONS) if tuned is None else (tuned.sizes[0], tuned.sizes[-1])

    @stage
    def fit(self) -> Any:
        """None until the numbers have been tried. A number that this basis cannot have becomes the nearest."""
        if (tuned := self.tuned.value) is None or self.size is None:
            return tuned
        least, most = plain(tuned).search.size_range
        return tuned.at(min(max(self.size, least), most))

    @property
    def named_fit(self) -> Any:
        return None if self.fit is None else plain(self.fit).renamed(**self.model.naming)

    @stage
    def risks(self) -> Any:
        return self.tuned.result.risks(self.model.truth) if self.source.simulated else None

    @property
    def risk(self) -> Any:
        return np.mean((self.fit.fitted - self.model.truth) ** 2)

    def formula(self) -> str:
        misfit = rf"\sum_i{' w_i' * self.model.weighted}(y_i-f(x_i))^2"
        if self.fit is not None and self.fit.noise.correlated:
            misfit = r"(y-f)^\top\Sigma^{-1}(y-f)"
        return rf"f(x)=\sum_{{k\le K}}c_k\,\phi_k(x),\qquad\min_c\;{misfit}"

    def answer(self) -> str:
        if (fit := self.fit) is None:
            return f"The choice of the number of functions {status(self.tuned)}."
        functions = count(fit.size, fit.basis.noun)
        if fit.size_given:
            text = rich(
                "The curve is a sum of <b>{}</b>; cross-validation (GCV) chooses {}.",
                functions,
                fit.best_size,
            )
        else:
            text = rich("Cross-validation (GCV) chooses <b>{}</b>.", functions)
        if self.source.simulated:
            least = self.risks.min()
            text += rich(
                " The squared error is <b>{} times</b> that of the best number, {}.",
                number(max(self.risk / least, 1)),
                fit.sizes[self.risks.argmin()],
            )
        return text + "".join(f" {remark}" for remark in fit.remarks())

    def board(self) -> Board:
        if self.fit is None:
            return Board([[pending_figure("waiting", "The fit")]])
        truth = self.model.example.truth if self.source.simulated else None
        return relabelled(bases.board(self.named_fit, truth, self.risks), self.source.column_labels)

    def on_gesture(self, gesture: Picked) -> dict[str, object]:
        return {"size": int(np.clip(round(gesture.x), *self.slider_range))}

    def findings(self) -> list[BasisFit | None]:
        return [self.named_fit]

    def tables(self) -> list[ResultTable]:
        tables = list(super().tables())
        if not self.source.simulated:
            return tables
        return with_truth(tables, lambda: self.model.truth, lambda: self.risks, SCORES_BY_SIZE)

    def results(self) -> dict[str, Any]:
        fit = self.fit
        names = "size", "best_size", "score", "sizes", "scores", "coefficients", "fitted", "n", "n_missing"
        found = {name: getattr(fit, name) for name in names}
        return found | ({"risk": self.risk, "least_risk": self.risks.min()} if self.source.simulated else {})
