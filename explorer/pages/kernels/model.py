from typing import Any

import numpy as np

from explorer.pages import PageModel, Tab, tab_choice
from explorer.reactive import Integer, Number, Numbers, ex, stage
from explorer.sources.curves import CurveSource
from explorer.sources.kernels import KERNEL_NAMES
from explorer.stats.checks import InputError
from explorer.stats.grids import nearest
from explorer.stats.kernels import Kernel
from explorer.stats.rkhs.space import KernelInversion, KernelSpace
from explorer.stats.words import count

MOST_SECTIONS = 12
DEFAULT_TERMS = 12


class KernelSource(CurveSource):
    def kernel_options(self) -> dict[str, str]:
        return KERNEL_NAMES if self.simulated else {"empirical": "The data's own", **KERNEL_NAMES}


class KernelsModel(PageModel):
    question = "What is a reproducing kernel Hilbert space?"
    title = "Kernels"
    chapter = "RKHS methods"
    position = 1

    source = KernelSource()
    view = tab_choice("Functions of H(K) beside paths, or K as an operator with its eigenpairs and inverse.")
    f = Numbers(
        lambda model: model.example,
        most=MOST_SECTIONS,
        pairs=True,
        reset_by=("data",),
        label="f, as pairs tⱼ:aⱼ",
        doc="The points and weights of f = Σ aⱼK(tⱼ, ·). Clicking and dragging on the plot edits them.",
    )
    terms = Integer(
        lambda model: model.tab.default_terms,
        lambda model: (1, len(model.fit.spectrum.eigenvalues)),
        log=True,
        label="Terms J",
        doc="How many eigenpairs the sums use.",
    )
    s = Number(
        lambda model: model.grid_point(0.4),
        lambda model: model.source.t_range,
        reset_by=("data",),
        label="Test point s",
        doc="Where the reproducing property ⟨f, K(s, ·)⟩ = f(s) is checked.",
    )
    noise = Number(
        0.002,
        (1e-6, 0.1),
        log=True,
        share_of="the size of g",
        label="Noise ε",
        doc="The noise added to g before inverting K, as a share of g's size.",
    )

    def grid_point(self, share: float) -> float:
        start, stop = self.source.t_range
        return float(nearest(self.source.curves.grid, start + share * (stop - start)))

    @stage
    def covariance(self) -> Kernel:
        if self.source.simulated:
            return self.source.process
        if self.source.kernel == "empirical":
            return ex.kernels.Empirical(self.source.curves)
        return self.source.over_domain(self.source.process).matched_to(self.source.curves)

    def sections(self, points: Any, heights: Any) -> tuple[tuple[float, float], ...]:
        """The pairs (tⱼ, aⱼ) whose terms aⱼK(tⱼ, ·) have these heights at their own points."""
        variance = self.covariance.variance(points)
        weights = np.divide(heights, variance, out=np.zeros(len(points)), where=variance > 0)
        return tuple((float(t), float(f"{a:.3g}")) for t, a in zip(points, weights, strict=True))

    @stage
    def example(self) -> tuple[tuple[float, float], ...]:
        points = [self.grid_point(share) for share in (0.25, 0.55, 0.85)]
        return self.sections(points, np.array([1.6, -1.8, 1.5]) * np.sqrt(self.covariance.variance(points)))

    @stage
    def fit(self) -> KernelSpace:
        points, coef = tuple(t for t, _ in self.f), tuple(a for _, a in self.f)
        if not self.source.simulated:
            self.source.curves.at(points)  # refuses a point outside the range
        elif outside := [t for t in points if not 0 <= t <= 1]:
            raise InputError(f"The point {outside[0]:g} lies outside the curves' range, 0 to 1.")
        f = ex.rkhs_function(self.covariance, points=points, coef=coef)
        simulation: dict[str, Any] = (
            {"simulated": True, "seed": self.source.seed} if self.source.simulated else {}
        )
        return ex.kernel_space(f, self.source.curves, **simulation)

    @stage
    def inversion(self) -> KernelInversion:
        return self.fit.invert(noise=self.noise, terms=self.terms, seed=self.source.seed)


class KernelsTab(Tab[KernelsModel]):
    """The tabs show one set of numbers in two ways."""

    controls = ("terms", "view", "data", "kernel", "hurst", "length_scale", "nu", "s", "noise")

    @property
    def default_terms(self) -> int:
        return DEFAULT_TERMS

    def caption(self) -> str:
        extra = self.model.fit.curves.m - self.source.curves.m
        added = f" The grid gains {count(extra, 'point')} of f." * (extra > 0)
        drawn = " Paths are drawn given each curve's visits." * self.model.fit.drawn
        return super().caption() + drawn + added

    def results(self) -> dict[str, Any]:
        model, space = self.model, self.model.fit
        return {
            "eigenvalues": space.spectrum.eigenvalues,
            "squared_norm": space.f.norm**2,
            "function_partial_sums": space.function_sums,
            "mean_path_partial_sums": space.path_sums.mean(axis=0),
            "f_at_s": space.f(model.s)[0],
            "reproduced_at_s": space.reproduce(model.s, model.terms),
            "loeve_variance": space.loeve.var(ddof=1),
            "noise_amplification": model.inversion.amplification,
        }
