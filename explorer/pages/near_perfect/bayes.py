import math
from typing import Any

from explorer.pages import Tab
from explorer.pages.near_perfect.model import NearPerfectModel
from explorer.plots.colors import class_colors
from explorer.plots.figures import Board
from explorer.plots.rkhs import near_perfect
from explorer.plots.text import rich
from explorer.stats.checks import Array
from explorer.stats.rkhs.near_perfect import ErrorCurve, NearPerfect
from explorer.stats.rkhs.shifts import SHAPES
from explorer.stats.words import count, percent

# Each kernel opens on a family that crosses into H(K), and whose error outside it falls within the plots.
DEFAULT_SHAPES = {
    "bridge": "bump",
    "integrated": "spectral",
    "ornstein-uhlenbeck": "spectral",
    "matern": "spectral",
    "gaussian": "analytic",
    "periodic": "analytic",
}
SMALLEST_PLAIN_ERROR = 0.05
SMALLEST_VISIBLE_FALL = 0.01
SMALLEST_VISIBLE_ERROR = 0.005


class BayesTab(Tab[NearPerfectModel]):
    name, title, position = "bayes", "The Bayes rule", 1
    random_parts = "the folds of the cross-validation"
    default_gamma_over_boundary = 0.5

    @property
    def default_shape(self) -> str:
        return DEFAULT_SHAPES.get(self.source.kernel, "power")

    @property
    def controls(self) -> tuple[str, ...]:
        first = ("gamma", "view", "n_components") if self.source.simulated else ("n_components",)
        return *first, "prior", "m", "data", "kernel", "class_a", "class_b"

    @property
    def verdict(self) -> str:
        if not self.source.simulated:
            return "undecided"
        return "equivalent" if self.model.family.in_rkhs(self.model.gamma) else "singular"

    def formula(self) -> str:
        return (
            r"L^*=(1-p)\,\Phi\big({-}\tfrac D2-\tfrac kD\big)+p\,\Phi\big({-}\tfrac D2+\tfrac kD\big),"
            r"\;\;\begin{aligned}D&=\|\mu_r\|_K\\[-3pt]k&=\log\tfrac{1-p}p\end{aligned}"
        )

    def answer(self) -> str:
        model, fit = self.model, self.model.fit
        if not self.source.simulated:
            return rich(
                "With {}, <b>{}</b> of held-out curves are misclassified; the Gaussian model predicts {}. "
                "A finite sample <b>cannot tell whether the error tends to 0</b>: even on pure noise, "
                "each further component widens the estimated distance D, so the held-out error is the better guide.",
                count(fit.n_components, "component"),
                percent(fit.empirical_error),
                percent(fit.bayes_error),
            )
        critical, errors = model.family.critical, fit.by_components.bayes
        if self.verdict == "equivalent":
            reason = f"γ > {critical:g}" if model.gamma > critical else "a polynomial"
            claim = "<b>in H(K)</b> ({}), so by Hájek–Feldman the laws are <b>equivalent</b> and no grid removes the error"
            claim += ", though it is too small to show here." if errors[-1] < SMALLEST_VISIBLE_ERROR else "."
        else:
            reason = f"γ ≤ {critical:g}" if math.isfinite(critical) else "with this kernel and shape"
            claim = "<b>outside H(K)</b> ({}), so by Hájek–Feldman the laws are <b>singular</b> and the error tends to 0"
            claim += ", too slowly to show here." if _looks_flat(errors) else "."
        return rich("The shift μ = c·{} is " + claim, SHAPES[model.shape], reason) + rich(
            " With m = {} and r = {}, the Bayes error is <b>{}</b> ({} on this sample).",
            fit.curves.m,
            fit.n_components,
            percent(fit.bayes_error),
            percent(fit.empirical_error),
        )

    def board(self) -> Board:
        fit = self.model.fit
        return near_perfect.board(fit, class_colors(self.source.all_classes, fit.curves.classes))

    def findings(self) -> list[NearPerfect]:
        return [self.model.fit]

    def key_figures(self) -> dict[str, Any]:
        return self.model.fit.key_figures() | (
            {"the classes' laws are": self.verdict} if self.source.simulated else {}
        )

    def results(self) -> dict[str, Any]:
        fit = self.model.fit
        return {
            "verdict": self.verdict,
            "prior": fit.prior,
            "n_components": fit.n_components,
            "distance": fit.distance,
            "bayes_error": fit.bayes_error,
            "empirical_error": fit.empirical_error,
            "by_grid": _errors(fit.by_grid),
            "by_components": _errors(fit.by_components),
            "ids": fit.curves.ids,
            "scores": fit.scores,
        }


def _errors(curve: ErrorCurve) -> dict[str, Array]:
    return {"sizes": curve.sizes, "bayes": curve.bayes, "empirical": curve.empirical}


def _looks_flat(errors: Array) -> bool:
    """Whether the error is still plainly above 0, and the last half of the components hardly lowered it."""
    fall = errors[len(errors) // 2] - errors[-1]
    return bool(errors[-1] > SMALLEST_PLAIN_ERROR and fall < SMALLEST_VISIBLE_FALL)
