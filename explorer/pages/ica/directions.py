from typing import Any

import numpy as np

from explorer.pages import Tab
from explorer.pages.ica.model import LEAST_KURTOSIS, IcaModel
from explorer.plots.colors import class_colors
from explorer.plots.figures import Board, Figure
from explorer.plots.gestures import CellPicked, Picked
from explorer.plots.hdlss import ica, ica_plane
from explorer.plots.text import rich
from explorer.reactive import Integer, Number
from explorer.stats.hdlss import ica_tables
from explorer.stats.hdlss.ica import IndependentComponents
from explorer.stats.result_tables import ResultTable
from explorer.stats.words import count, percent

SPHERED = r",\qquad z=\hat\Sigma^{-1/2}(x-\bar x)"
FORMULAS = {
    "kurtosis": r"\max_{\|w\|=1}\big|E(w^\top z)^4-3\big|",
    "tanh": r"\max_{\|w\|=1}\big|E\log\cosh(w^\top z)-0.375\big|",
    "gauss": r"\max_{\|w\|=1}\big|E\,e^{-(w^\top z)^2/2}-1/\sqrt2\big|",
    LEAST_KURTOSIS: r"\min_{\|w\|=1}E(w^\top z)^4-3",
}
SEARCH_SETTINGS = ("n_components", "contrast", "search", "start", "sphere", "sort", "stabilise", "trim")

NO_CONVERGENCE = "<b>The search did not converge</b>, so there is no direction to report."


class DirectionsTab(Tab[IcaModel]):
    name, title, position = "directions", "Directions", 1
    random_parts = "the search's starts and the folds"

    best = Integer(
        3, (1, 10), label="Best few", doc="How many directions the classifier picks, within each fold."
    )
    angle = Number(
        lambda tab: round(tab.default_angle),
        (0, 180),
        step=1,
        reset_by=("example",),
        label="Angle θ",
        doc="Turns a direction of your own, in the sphered scale. It starts at the ICA direction with the lower kurtosis.",
    )
    direction = Integer(
        lambda tab: 1 if (fit := tab.model.fit) is None else fit.converged.argmax() + 1,
        lambda tab: (1, tab.model.n_components),
        reset_by=("data", "example"),
        label="Direction to follow",
        doc="The number of the direction, as in the table, that the lower figures show.",
    )
    case = Integer(
        lambda tab: 1 if (fit := tab.model.fit) is None else fit.farthest_rows[tab.direction - 1] + 1,
        lambda tab: (1, tab.model.cases.n),
        reset_by=("direction", "data", "example", "seed", *SEARCH_SETTINGS),
        label="Case to show",
        doc="Its row number. At first, the farthest along the direction.",
    )

    @property
    def controls(self) -> tuple[str, ...]:
        data = "data", *self.source.form_controls, "example", "subjects"
        return "direction", "angle", "view", "n_components", "contrast", *data, "seed"

    @property
    def always_shown(self) -> tuple[str, ...]:
        """The headline slider stays in place during a long search."""
        return () if self.model.in_plane else ("direction",)

    @property
    def default_angle(self) -> float:
        fit = self.model.fit
        return 0 if fit is None else fit.angles[np.lexsort((fit.kurtosis, ~fit.converged))[0]]

    def formula(self) -> str:
        return FORMULAS[self.model.contrast] + SPHERED

    def conclusion(self) -> str:
        has_failed = self.model.fit is not None and not self.model.fit.converged.any()
        return rich(NO_CONVERGENCE) if has_failed else self.answer()

    def answer(self) -> str:
        model = self.model
        if (fit := model.fit) is None:
            return "The search has not finished yet."
        if not fit.converged.any():
            return rich(
                NO_CONVERGENCE + " Try {}another contrast or search{}.",
                "" if model.in_plane else "fewer components, ",
                "" if model.minimises or model.stabilise else ", or breaking its cycles",
            )
        if model.in_plane:
            return _about_the_plane(fit)
        text = _about_one(fit, self.direction - 1, against_noise=model.minimises) + _about_all(fit)
        return text if fit.known_errors is None else text + _about_the_best(fit, self.best)

    def board(self) -> Board:
        if (fit := self.model.fit) is None:
            return Board(
                [[Figure("gallery", "The directions", message="They appear when the search has finished.")]]
            )
        return self.figures(fit)

    def figures(self, fit: IndependentComponents) -> Board:
        if self.model.in_plane:
            return ica_plane.plane_board(fit, self.angle)
        colors = class_colors(fit.cases.classes)
        return ica.directions_board(fit, self.direction - 1, self.case - 1, self.source.as_outlines, colors)

    def on_gesture(self, click: Picked | CellPicked) -> dict[str, object]:
        model = self.model
        if isinstance(click, CellPicked):
            return {"direction": click.row + 1, "case": ""}
        if model.in_plane:
            return {"angle": np.clip(round(click.x), 0, 180)}
        index = int(np.clip(round(click.x), 1, model.n_components)) - 1
        if click.figure != "gallery" or model.fit is None:
            return {"direction": index + 1}
        rows, x, y = ica.gallery_points(model.fit)
        nearest = np.hypot(x[:, index] - click.x, y[:, index] - click.y).argmin()
        return {"direction": index + 1, "case": rows[nearest] + 1}

    def findings(self) -> list[IndependentComponents | None]:
        return [self.model.fit]

    def tables(self) -> list[ResultTable]:
        model = self.model
        if (fit := model.fit) is None:
            return []
        if model.in_plane:
            return [*fit.tables(), ica_tables.kurtosis_by_angle(fit), *fit.cases.tables()]
        if self.source.simulated and fit.converged.any():
            return [*fit.tables(), ica_tables.recovery(fit, model.planted)]
        return fit.tables()

    def key_figures(self) -> dict[str, Any]:
        fit = self.model.components.result
        figures = fit.key_figures(even_if_slow=True)
        if self.model.in_plane:
            figures["angle θ (degrees)"] = self.angle
            figures["excess kurtosis at θ"] = float(fit.kurtosis_along(self.angle))
        elif fit.known_errors is not None:
            figures["best directions used together"] = min(self.best, fit.converged.sum())
            figures["their held-out error"] = fit.errors.of_best(self.best)
        return figures

    def results(self) -> dict[str, Any]:
        model = self.model
        fit, cases = model.components.result, model.cases
        # A direction that has not converged has no numbers.
        mask = np.where(fit.converged, 1, np.nan)
        results: dict[str, Any] = {
            "converged": fit.converged,
            "kurtosis": fit.kurtosis * mask,
            "agreement": fit.agreement * mask,
            "outliers": fit.outliers,
        }
        if model.minimises:
            results["noise_kurtosis"] = fit.noise_kurtosis
        if fit.known_errors is not None:
            errors = fit.errors
            results["errors"] = {"each": errors.each, "guessing": errors.guessing}
            results["pca_errors"] = {"each": fit.pca_errors.each}
            if not model.in_plane:
                results["errors"]["best"] = errors.of_best(self.best)
                results["pca_errors"]["best"] = fit.pca_errors.of_best(self.best)
        if model.in_plane:
            results |= {"angles": fit.angles * mask, "kurtosis_at_angle": fit.kurtosis_along(self.angle)}
        elif self.source.simulated:
            results["recovery"] = model.planted.recovery(fit.scores) * mask
        return results | {
            "ids": cases.ids,
            "mostly_filled": cases.mostly_filled if cases.mostly_filled.any() else None,
            "set_aside": fit.set_aside,
            "scores": fit.scores * mask,
            "directions": (fit.directions.T * mask).T,
            "components": (fit.components.T * mask).T,
        }


def _about_the_plane(fit: IndependentComponents) -> str:
    best = int(np.nanargmin(fit.errors.each))
    return rich(
        "Found without the labels, <b>IC{0} misclassifies {1}</b> of held-out cases; the better principal component "
        "misclassifies {2}. The kurtosis of IC{0} is {3}: a Gaussian's is 0, and two sharp humps have −2.",
        best + 1,
        percent(fit.errors.each[best]),
        percent(fit.pca_errors.each.min()),
        ica.signed(fit.kurtosis[best]),
    )


def _about_one(fit: IndependentComponents, index: int, *, against_noise: bool) -> str:
    if not fit.converged[index]:
        return rich("Direction {} <b>did not converge</b>. ", index + 1)
    kurtosis, outlier = ica.signed(fit.kurtosis[index]), fit.outliers[index]
    if outlier:
        filled = ", which is mostly filled in" if fit.cases.mostly_filled[fit.outlier_rows[index]] else ""
        return rich(
            "Direction {} is <b>one outlier, case {}</b>{} (kurtosis {}). ",
            index + 1,
            outlier,
            filled,
            kurtosis,
        )
    noise = f"; pure noise would give about {ica.signed(fit.noise_kurtosis)}" if against_noise else ""
    return rich("Direction {} has <b>kurtosis {}</b>{}. ", index + 1, kurtosis, noise)


def _about_all(fit: IndependentComponents) -> str:
    text = rich("Of {}, {}. ", count(len(fit.converged), "direction"), fit.tally())
    if aside := int(fit.set_aside.sum()):
        text += f"The search left out {count(aside, 'outlier')}. "
    return text


def _about_the_best(fit: IndependentComponents, best: int) -> str:
    return rich(
        "A classifier on the best {} gets <b>{}</b> of held-out cases wrong; guessing gets {}.",
        min(best, fit.converged.sum()),
        percent(fit.errors.of_best(best)),
        percent(fit.errors.guessing),
    )
