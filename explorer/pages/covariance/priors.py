"""The settings of the base kernel and of the series prior."""

from typing import Any

from explorer.pages import PagePart
from explorer.reactive import Choice, Integer, Number, Toggle, stage
from explorer.sources.kernels import KERNEL_NAMES, build_kernel, hurst_slider, length_scale_slider, nu_slider
from explorer.stats.covariance.chains import SAMPLER_NAMES
from explorer.stats.covariance.series_prior import DEFAULT_DECAY, DEFAULT_OFFSET, MOST_POINTS
from explorer.stats.kernels import Kernel


class BaseKernel(PagePart):
    base = Choice(
        lambda part: "auto" if part.model.is_series else "ornstein-uhlenbeck",
        lambda part: ({"auto": "Automatic"} if part.model.is_series else {}) | KERNEL_NAMES,
        label="Base kernel B",
        doc="The prior's mean. Automatic: exp(−|s − t|), or a Matérn kernel if the curves conflict with it.",
    )
    base_hurst = hurst_slider("Hurst index of B")
    base_length_scale = length_scale_slider(
        1, "Range of B", lambda part: part.source.length_in_units(part.base, part.base_length_scale)
    )
    base_nu = nu_slider("Smoothness of B")
    match_variance = Toggle(
        True,
        label="Scale B to the data",
        doc="Gives B the curves' average variance, so that their units do not matter.",
    )

    @stage
    def kernel(self) -> Kernel | None:
        """On [0, 1]."""
        if self.base == "auto":
            return None
        return build_kernel(self.base, lambda name: getattr(self, f"base_{name}"))

    @stage
    def options(self) -> dict[str, Any]:
        """For a prior over the curves' own range."""
        kernel = None if self.kernel is None else self.source.over_domain(self.kernel)
        return {"base": kernel, "match_variance": self.match_variance}


class Series(PagePart):
    working_points = Integer(
        lambda series: 30 if series.source.simulated else 20,
        (5, MOST_POINTS),
        label="Working grid",
        doc="The series prior is sampled on at most this many of the points.",
    )
    terms = Integer(
        lambda series: 2 * series.points,
        lambda series: (series.points, 4 * MOST_POINTS),
        log=True,
        label="Terms j",
        doc="Where the series is cut. With fewer terms than points, V would be singular.",
    )
    decay = Number(
        DEFAULT_DECAY, (1.05, 4), step=0.05, label="Decay p", doc="The weights are wᵢ ∝ (i + c)⁻ᵖ."
    )
    offset = Number(
        DEFAULT_OFFSET, (0, 100), step=1, label="Offset c", doc="The first c weights or so are nearly equal."
    )
    sampler = Choice(
        "both",
        {"both": "Both"} | SAMPLER_NAMES,
        label="Sampler",
        doc="With both, the posterior comes from the Hamiltonian chains.",
    )
    draws = Integer(1000, (100, 2500), log=True, label="Draws", doc="Kept from each of four chains.")

    @property
    def points(self) -> int:
        return min(self.working_points, self.source.m)

    @property
    def options(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("terms", "decay", "offset", "working_points")}
