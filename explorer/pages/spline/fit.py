from typing import Any

import numpy as np

from explorer.pages import Tab
from explorer.pages.smoothing import fit_results, risk_figures, tuning_results, with_truth
from explorer.pages.spline.model import MOST_EDITS, SplineModel
from explorer.pages.waiting import status
from explorer.plots.columns import ends_of, relabelled, rounded_on
from explorer.plots.figures import Axis, Board
from explorer.plots.gestures import Edited, Picked
from explorer.plots.regularisation import spline
from explorer.plots.regularisation.tuning import (
    WAITING_BOARD,
    caveats,
    jump_sentence,
    lam_sentence,
    noise_sentence,
    picked_lam,
)
from explorer.plots.text import rich
from explorer.stats.attributes import as_numbers
from explorer.stats.checks import Array
from explorer.stats.regularisation.spline import SplineFit
from explorer.stats.result_tables import ResultTable
from explorer.stats.words import number, percent

# Among more points than this, every click would land on one.
MOST_MOVABLE = 400
COSTS = {
    "squared": r"(y_i-f(x_i))^2",
    "bernoulli": r"\left[\log(1+e^{f(x_i)})-y_if(x_i)\right]",
    "poisson": r"\left[e^{f(x_i)}-y_if(x_i)\right]",
    "huber": r"\rho_{\text{Huber}}(y_i-f(x_i))",
    "quantile": r"\rho_q(y_i-f(x_i))",
}


class FitTab(Tab[SplineModel]):
    """The other tabs with a penalty build on this one."""

    name, title, position = "fit", "The fit", 1
    draws_band = True
    controls: tuple[str, ...] = (
        "lam",
        "data",
        "x",
        "y",
        "subjects",
        "curve",
        "noise_is",
        "loss",
        "quantile",
        "place",
    )

    def formula(self) -> str:
        model = self.model
        misfit = rf"\sum_i{' w_i' * model.weighted}{COSTS[model.loss]}"
        if model.loss == "squared" and model.fit is not None and model.fit.noise.correlated:
            misfit = r"(y-f)^\top\Sigma^{-1}(y-f)"
        return rf"\min_f\;\frac1n{misfit}+\lambda\int(f^{{({model.order})}})^2"

    def answer(self) -> str:
        model = self.model
        if (fit := model.fit) is None:
            return f"The choice of λ {status(model.tuned)}."
        text = lam_sentence(model.tuned.result, fit) + self.verdict()
        if model.jump:
            text += jump_sentence(fit)
        return text + caveats(fit, model.weighted)

    def verdict(self) -> str:
        model, fit, text = self.model, self.model.fit, rich("")
        if self.source.simulated:
            accuracy = model.accuracy
            coverage = rich(
                ", and the band holds the truth at <b>{}</b> of the points", percent(accuracy["coverage"])
            )
            text += rich(
                " Its squared error is <b>{} times</b> that of the best λ{}.",
                number(max(accuracy["risk"] / accuracy["least_risk"], 1 if model.shape == "free" else 0)),
                coverage if self.draws_band else "",
            )
        elif fit.data.event is not None:
            text += rich(" The curve is the probability that {} = {}.", model.names[1], fit.data.event)
        return text + noise_sentence(fit, size=not self.source.simulated)

    def board(self) -> Board:
        model, source = self.model, self.source
        if model.fit is None:
            return WAITING_BOARD
        board = self.figures(
            spline.own_axes(model.named_fit), model.example.truth if source.simulated else None
        )
        labels, y = source.column_labels, model.names[1]
        chance = {f"probability of {y} = 1": f"probability: {labels[y]}"} if y in labels else {}
        return relabelled(board, labels | chance)

    def figures(self, axes: tuple[Axis, Axis], truth: Any) -> Board:
        model, fit = self.model, self.model.fit
        rows = np.setdiff1d(_movable_rows(model), np.array(model.removed, int) - 1)
        added = as_numbers(model.added).reshape(-1, 2)
        x, y = (np.r_[values[rows], new] for values, new in zip(model.columns, added.T, strict=True))
        editing = spline.editing_layers(fit, x, y, added)
        main = spline.fit_figure(fit, axes, truth, editing)
        return spline.spline_board(fit, model.tuned.result, main, model.risks)

    def findings(self) -> list[SplineFit | None]:
        return [self.model.named_fit]

    def tables(self) -> list[ResultTable]:
        model, tables = self.model, list(super().tables())
        return (
            with_truth(tables, lambda: model.truth, lambda: model.risks) if self.source.simulated else tables
        )

    def key_figures(self) -> dict[str, Any]:
        figures = dict(super().key_figures())
        if not self.source.simulated:
            return figures
        accuracy = self.model.accuracy
        coverage = {"share of points where the 95% band holds the truth": accuracy["coverage"]}
        return figures | risk_figures(accuracy["risk"], accuracy["least_risk"]) | coverage

    def results(self) -> dict[str, Any]:
        model = self.model
        (x, y), fit = model.points, model.fit
        band = fit.band(x)
        found = fit_results(fit) | tuning_results(model.tuned.result)
        found |= {"x": x, "y": y, "band_low": band[0], "band_high": band[1]}
        if model.weighted:
            found["weights"] = model.row_options["weights"]
        if model.jump:
            found |= {"jump_size": fit.jump_sizes[0], "jump_sd": fit.jump_sds[0]}
        return found | (model.accuracy if self.source.simulated else {})

    def on_gesture(self, gesture: Edited | Picked) -> dict[str, object]:
        model = self.model
        if isinstance(gesture, Picked):
            return picked_lam(gesture)
        first = int(model.jump)
        if gesture.index < first:
            return _moved_jump(model, gesture)
        # A handle that is no row of the table is an added point, and a row without a handle has been removed.
        handles = list(zip(gesture.x[first:].tolist(), gesture.y[first:].tolist(), strict=True))
        x, y = model.columns
        removed = [] if len(_movable_rows(model)) else list(model.removed)
        for row in _movable_rows(model).tolist():
            if (x[row], y[row]) in handles:
                handles.remove((x[row], y[row]))
            else:
                removed.append(row + 1)
        if max(len(handles), len(removed)) > MOST_EDITS:
            return {}
        return {"added": tuple(_tidied(model, *point) for point in handles), "removed": tuple(removed)}


def _movable_rows(model: SplineModel) -> Array:
    x, y = model.columns
    rows = np.flatnonzero(~np.isnan(x + y))
    return rows if len(rows) <= MOST_MOVABLE else rows[:0]


def _moved_jump(model: SplineModel, edit: Edited) -> dict[str, object]:
    """A click removes a handle, which leaves the first point where the jump was."""
    if not len(edit.x) or (edit.x[0], edit.y[0]) in zip(*model.points, strict=True):
        return {"jump": False}
    place = rounded_on(model.variables[0], edit.x[0], np.ptp(model.x_range))
    return {"place": float(np.clip(place, *model.distinct_x[[0, -2]]))}


def _tidied(model: SplineModel, x: float, y: float) -> tuple[float, float]:
    """Short enough for a link, and a value that the loss allows."""
    low, high = ends_of(model.columns[1])
    if model.loss == "bernoulli":
        y = high if y > (low + high) / 2 else low
    else:
        y = max(round(y), 0) if model.loss == "poisson" else rounded_on(model.variables[1], y, high - low)
    return rounded_on(model.variables[0], np.clip(x, *model.x_range), np.ptp(model.x_range)), y
