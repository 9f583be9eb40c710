"""Curves as a page's data: Gaussian paths, a sample, or the visitor's own."""

from typing import Any

import numpy as np

from explorer.data.samples import CURVE_SAMPLES
from explorer.reactive import NONE, Choice, Integer, Wording, ex, plain, stage
from explorer.sources.kernels import KERNEL_NAMES, build_kernel, hurst_slider, length_scale_slider, nu_slider
from explorer.sources.omissions import Omission, omitted_classes
from explorer.sources.preparation import FINEST_SIMULATED, MOST_SIMULATED
from explorer.sources.source import SIMULATED, DataSource, subjects_choice
from explorer.sources.subjects import subject_options, told_design
from explorer.stats.alignment.step import alignments
from explorer.stats.checks import Array
from explorer.stats.curves import Curves
from explorer.stats.kernels import Kernel
from explorer.stats.words import count


class CurveSource(DataSource):
    """Without a `simulation` of the page's own, the simulated curves are `paths`.

    `default_n`, `default_m` and `default_kernel` may be functions of the page's model.
    """

    default_n: Any = 200
    default_m: Any = 100
    default_kernel: Any = "brownian"
    fewest_curves = 5
    finest_grid = FINEST_SIMULATED
    finest_real = 20_000
    class_unit = "class"

    subjects = subjects_choice("curve")
    kernel = Choice(
        None,
        lambda source: source.kernel_options(),
        reset_by=("data",),
        label="Kernel K",
        doc="The covariance function of the process.",
    )
    hurst = hurst_slider("Hurst index H")
    length_scale = length_scale_slider(
        lambda source: 1 if source.kernel == "periodic" else 0.2,
        "Range ℓ",
        lambda source: source.length_in_units(source.kernel, source.length_scale),
    )
    nu = nu_slider("Smoothness ν")
    n = Integer(
        lambda source: source.option("default_n") if source.simulated else source.whole.n,
        lambda source: (source.fewest_curves, MOST_SIMULATED) if source.simulated else _up_to(source.whole.n),
        log=True,
        reset_by=("data",),
        label="Curves n",
        doc="How many curves are simulated.",
        on_real_data=Wording(
            "Curves used n",
            "Uses only a random subset of the curves, to see what a smaller study would show.",
        ),
    )
    m = Integer(
        lambda source: source.option("default_m") if source.simulated else source.whole.m,
        lambda source: (
            (5, source.finest_grid) if source.simulated else _up_to(source.whole.m, source.finest_real)
        ),
        log=True,
        reset_by=("data",),
        label="Grid size m",
        doc="At how many points each curve is seen. The curves themselves stay the same.",
        on_real_data=Wording(
            "Points used m",
            "Uses only this many of the grid's points, to see what a coarser grid would show.",
        ),
    )

    def built_in(self) -> dict[str, str]:
        return {SIMULATED: "Simulated"} | {name: sample.title for name, sample in CURVE_SAMPLES.items()}

    def kernel_options(self) -> dict[str, str]:
        first = self.option("default_kernel")
        return {first: KERNEL_NAMES[first]} | KERNEL_NAMES

    @stage
    def process(self) -> Kernel:
        """The chosen kernel, on [0, 1]."""
        return build_kernel(self.kernel, lambda name: getattr(self, name))

    @stage
    def paths(self) -> Curves:
        return ex.simulate(self.process, n=self.n, m=self.m, seed=self.seed)

    @property
    def subject_options(self) -> dict[str, str]:
        return {NONE: "None: independent curves"} if self.simulated else subject_options(self.loaded)

    def design_sentence(self) -> str:
        return "" if self.simulated else told_design(plain(self.curves).design, "curve", self.curves.sparse)

    @property
    def whole(self) -> Curves:
        """The real curves that the page works on, before n and m thin them."""
        return self.real_curves

    @property
    def is_unthinned(self) -> bool:
        """Whether the page has every curve and point of real data."""
        return not self.simulated and (self.n, self.m) == (self.whole.n, self.whole.m)

    @stage
    def curves(self) -> Curves:
        if self.simulated:
            return self.paths if self.simulation is None else self.option("simulation")
        curves = self.whole
        if self.n < curves.n:
            curves = ex.subsample(curves, n=self.n, seed=self.seed)
        return curves.thinned(self.m) if self.m < curves.m else curves

    @property
    def all_classes(self) -> tuple:
        """Including those that are left out, so that each keeps its colour."""
        return self.curves.classes if self.simulated else self.real_curves.classes

    @property
    def t_range(self) -> tuple[float, float]:
        return float(self.curves.grid[0]), float(self.curves.grid[-1])

    def over_domain(self, kernel: Kernel) -> Kernel:
        """A kernel on [0, 1], moved to the curves' own range."""
        return kernel if self.simulated else kernel.on(*self.t_range)

    def length_in_units(self, kernel_name: str, length_scale: float) -> float | None:
        """What `over_domain` makes of a length scale. The periodic kernel's is no length along t."""
        if kernel_name == "periodic":
            return None
        start, stop = (0, 1) if self.simulated else self.t_range
        return length_scale * (stop - start)

    def omissions(self) -> list[Omission]:
        real, whole, curves = self.real_curves, self.whole, self.curves
        classes = (
            [] if whole is real else omitted_classes(real.labels, whole.classes, self.class_unit, "curve")
        )
        return [
            *classes,
            Omission("random", "curve", whole.n - curves.n, real.n),
            Omission("thinned", "point", whole.m - curves.m, whole.m),
        ]

    def reading_notes(self) -> list[str]:
        return list(self.curves.notes)

    def details(self) -> dict[str, Any]:
        curves = self.curves
        return {
            "n": curves.n,
            "m": curves.m,
            "range": self.t_range,
            "classes": curves.classes,
            "design": curves.design.describe(),
            "sparse": curves.sparse,
            "filled": curves.n_filled,
        } | ({"channels": curves.channels} if curves.further_channels else {})

    def summary(self) -> str:
        curves = self.curves
        channels = f", in {plain(curves).channels_text}" if plain(curves).further_channels else ""
        aligned = "aligned " * bool(alignments(plain(curves)))
        parts = [f"{curves.n:,} {aligned}curves at {curves.m:,} points{channels}"]
        if curves.n_filled:
            parts.append(filling_text(plain(curves)))
        if mostly := np.count_nonzero(curves.mostly_filled):
            parts.append(f"{mostly:,} {'curves are' if mostly > 1 else 'curve is'} mostly filled in")
        return ". ".join(parts) + "."


def filling_text(curves: Curves) -> str:
    """They are not called missing: visits at times of their own leave most of a common grid empty."""
    filled, size = curves.n_filled, curves.filled.size * len(curves.channels)
    if curves.sparse:
        measured = f"{(size - filled) / size * curves.m:,.1f}".removesuffix(".0")
        return f"On average a curve was measured at {measured} of the points, and is estimated at the others"
    share = f" ({filled / size:.0%})" * (filled >= size / 100)
    return f"{count(filled, 'unmeasured value')}{share} filled in"


def filled_marks(curves: Curves) -> Array | None:
    """A column for a table of results by curve, unless no curve is mostly filled in."""
    return curves.mostly_filled if plain(curves).mostly_filled.any() else None


def _up_to(size: int, most: int | None = None) -> tuple[int, int]:
    return min(5, size), min(size, most or size)
