from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from explorer.pages.lasso.model import NEW_PROBLEM, LassoTab
from explorer.plots.figures import Board
from explorer.plots.lasso.spikes import board
from explorer.plots.text import rich
from explorer.reactive import Integer, Job, Number, background, ex, stage
from explorer.stats.design import Design
from explorer.stats.lasso.spikes import SmoothWithSpikes
from explorer.stats.result_tables import ResultTable
from explorer.stats.row_naming import RowNaming
from explorer.stats.words import count, number

MOST_ROWS_AT_ONCE = 1000


class SpikesTab(LassoTab):
    name, title, position = "spikes", "Spikes", 3
    question = "Can spikes be told from a smooth curve?"
    default_noise = 0.2

    spikes = Integer(10, (0, 20), label="True spikes", doc="How many to simulate.")
    threshold = Number(
        None,
        (0.1, 1e4),
        softbounds=(0.5, 30),
        log=True,
        automatic=lambda tab: getattr(tab.fit, "threshold", 3),
        reset_by=("data",),
        label="ℓ₁ threshold τ/σ",
        doc="A residual beyond this many σ becomes a spike. Automatic: √(2 log n).",
    )
    smooth_lam = Number(
        None,
        (1e-16, 1e6),
        softbounds=(1e-12, 0.1),
        log=True,
        automatic=lambda tab: getattr(tab.fit, "lam", 1e-5),
        reset_by=NEW_PROBLEM,
        label="Smoothing λ",
        doc="The RKHS penalty, for x scaled to [0, 1]. Automatic: by GCV or on held-out subjects, once the spikes are out.",
    )

    @property
    def controls(self) -> tuple[str, ...]:
        own = ("spikes", "seed") if self.source.simulated else ("x", "y", "subjects")
        return "threshold", "smooth_lam", "view", "data", *own

    @stage
    def simulation(self) -> Any:
        n, noise = self.model.n, self.model.noise
        return ex.simulate_signal(
            n=n, noise=noise, seed=self.source.seed, signal="smooth", spikes=self.spikes
        )

    @stage
    def tuned(self) -> Job[SmoothWithSpikes]:
        work = partial(
            ex.smooth_with_spikes, self.argument, self.response, subjects=self.source.subject_entries
        )
        return background(work, when=self.source.rows > MOST_ROWS_AT_ONCE)

    @property
    def jobs(self) -> list[Job[SmoothWithSpikes]]:
        return [self.tuned]

    @stage
    def fit(self) -> Any:
        lam, threshold, tuned = self.smooth_lam, self.threshold, self.tuned.value
        return None if tuned is None else tuned.refit(lam=lam, threshold=threshold)

    @property
    def study(self) -> Design | None:
        return None if self.fit is None else self.fit.design

    def formula(self) -> str:
        return r"\tfrac1n\sum_i(y_i-f(x_i)-s_i)^2+\lambda\int (f'')^2+\tfrac{2\tau}n\sum_i|s_i|"

    def verdict(self, results: dict[str, Any]) -> str:
        text = rich(
            "The ℓ₁ part takes <b>{}</b> out of {} and leaves a curve of {} degrees of freedom (λ = {}, σ = {}).",
            count(results["count"], "spike"),
            results["response"],
            results["df"],
            number(results["lam"], 2),
            number(results["sigma"], 2),
        )
        if not self.source.simulated:
            return text
        return text + rich(
            " It finds {} of the {} true ones. The curve's mean squared error is <b>{}</b>, against {} for a spline alone.",
            results["found"],
            np.count_nonzero(self.simulation["spike"]),
            number(results["risk"], 2),
            number(results["plain_risk"], 2),
        )

    def figures(self) -> Board:
        return board(self.fit, self.simulation["truth"] if self.source.simulated else None)

    @stage
    def naming(self) -> RowNaming:
        return self.with_ids(self.tuned.result.naming)

    def findings(self) -> list[SmoothWithSpikes]:
        return [] if self.fit is None else [replace(self.fit, naming=self.naming)]

    def tables(self) -> Sequence[ResultTable]:
        if self.fit is None or not self.source.simulated:
            return super().tables()
        return self.fit.tables(
            {"true smooth part": self.simulation["truth"], "true spike": self.simulation["spike"]}
        )

    def key_figures(self) -> dict[str, Any]:
        if not self.source.simulated:
            return self.fit.key_figures()
        results = self.results()
        return self.fit.key_figures() | {
            "true spikes": np.count_nonzero(self.simulation["spike"]),
            "true spikes found": results["found"],
            "the curve's mean squared error from the truth": results["risk"],
            "that of a spline alone": results["plain_risk"],
        }

    def results(self) -> dict[str, Any]:
        fit, names = self.fit, ("x", "y", "smooth", "spikes", "lam", "threshold", "sigma", "df", "left_out")
        found = {name: getattr(fit, name) for name in names} | {
            "count": fit.flagged.sum(),
            "response": fit.names[1],
        }
        if self.source.simulated:
            found["found"] = np.count_nonzero(fit.spikes * self.simulation["spike"])
            found["risk"] = np.mean((fit.smooth - self.simulation["truth"]) ** 2)
            found["plain_risk"] = np.mean((fit.plain - self.simulation["truth"]) ** 2)
        return found
