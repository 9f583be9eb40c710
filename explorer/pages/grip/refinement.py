from typing import Any

from explorer.pages import Tab
from explorer.pages.grip.model import GripModel
from explorer.plots.covariance import grip
from explorer.plots.figures import Board
from explorer.plots.text import rich
from explorer.reactive import ex, stage
from explorer.stats.covariance.storage import StoredCurves
from explorer.stats.results import Result

FORMULAS = {
    "eigenvalues": r"\int V(s,t)\,e(t)\,dt=\lambda\,e(s)\quad\text{against}\quad\sum_k V_{ik}\,e_k=\lambda\,e_i",
    "mahalanobis": (
        r"\sum_j\dfrac{\lambda_j\langle x,e_j\rangle^2}{(\lambda_j+\alpha)^2}\quad\text{against}\quad"
        r"\sum_{j\le m}\dfrac{\langle x,e_j\rangle^2}{\lambda_j}"
    ),
    "prior": (
        r"\mathrm E\langle f,Vf\rangle=\langle f,Bf\rangle,\quad"
        r"\mathrm E\langle f,Vf\rangle^2=\dfrac{\delta-2}{\delta-4}\langle f,Bf\rangle^2"
    ),
    "tests": r"\Pr\big(\min_t p^*(t)\le c\big)=0.05\quad\text{against}\quad c=0.05/m",
}
SENTENCES = {
    "eigenvalues": "the largest eigenvalue is <b>{} weighted</b> by the grid and <b>{} unweighted</b>",
    "mahalanobis": "the median distance is <b>{} with α</b> and <b>{} without</b>",
    "prior": "the variance of a curve's trend f is put at <b>{} with δ fixed</b> and <b>{} with dₘ = 2m</b>",
    "tests": "a point's p-value must be below <b>{} for Westfall–Young</b> and <b>{} for Bonferroni</b>",
}


class RefinementTab(Tab[GripModel]):
    controls = ("m", "statistic", "storage", "data", "kernel", "n")

    @stage
    def stored_curves(self) -> StoredCurves:
        return ex.stored_as(self.source.curves, m=self.model.m, storage=self.model.storage)

    def formula(self) -> str:
        return FORMULAS[self.model.statistic]

    def answer(self) -> str:
        model = self.model
        at_m, path = model.at_m, model.fit
        values = at_m.functional.values[0, 0], at_m.naive.values[0, 0]
        text = rich("At m = {} " + SENTENCES[model.statistic] + ". ", model.m, *values)
        if model.statistic == "prior":
            return text + rich(
                "The sample says {} and the prior {}. In the second case the prior's second moment tends to the "
                "square of its first: it becomes certain, and overrules the data.",
                at_m.extras["sample"][0],
                at_m.extras["prior"][0],
            )
        if path is None:
            return text
        text += rich(
            "On the finest grids, doubling m multiplies the first by <b>{}</b> and the second by <b>{}</b>. ",
            path.functional.growth,
            path.naive.growth,
        )
        if (model.statistic, model.storage) == ("eigenvalues", "fourier"):
            return text + "An orthonormal basis needs no weights."
        return text + "A factor near 1 means that the grid no longer matters."

    def board(self) -> Board:
        model = self.model
        # Until the path is in, the one marked size stands for it, and the plots stay.
        below = grip.track_figures(model.fit or model.at_m, model.at_m, model.largest_m)
        return Board([grip.storage_figures(self.stored_curves), below], heights=(4, 5))

    def findings(self) -> list[Result]:
        return [self.model.fit or self.model.at_m, self.stored_curves]

    def key_figures(self) -> dict[str, Any]:
        return {**super().key_figures(), **self.model.at_m.finest_figures()}

    def results(self) -> dict[str, Any]:
        path, at_m = self.model.path.result, self.model.at_m
        results: dict[str, Any] = {"sizes": path.sizes}
        for name in ("functional", "naive"):
            track, marked = getattr(path, name), getattr(at_m, name)
            results[name] = {"at_m": marked.values[0, 0], "growth": track.growth, "values": track.values}
        return results | {name: path.extras[name] for name in path.extras}
