from functools import partial
from typing import Any

from explorer.pages import PageModel
from explorer.pages.smoothing import at_lam, lam_slider, noise_choice, rho_slider
from explorer.reactive import Choice, Integer, Job, Number, Toggle, background, ex, plain, stage
from explorer.sources.columns import column_picker, different_columns
from explorer.sources.tables import TableSource
from explorer.stats.attributes import as_numbers
from explorer.stats.regularisation.domains import known_range

MOST_ROWS_AT_ONCE = 500


class InverseModel(PageModel):
    question = "Can a blurred, noisy signal be recovered?"
    title = "Inverse problems"
    chapter = "Regularisation"
    position = 2

    source = TableSource(
        samples=("mcycle",),
        simulation=lambda model: model.example.table,
        used=lambda model: (model.t, model.y),
    )
    t = column_picker(
        lambda model: model.source.first_variables(2)[0], label="t", doc="Where each observation was made."
    )
    y = column_picker(
        lambda model: model.source.first_variables(2)[1], label="y", doc="The noisy value of Lf."
    )
    operator = Choice(
        lambda model: "derivative" if model.source.data == "mcycle" else "blur",
        {
            "derivative": "The derivative of f",
            "integral": "The integral of f",
            "blur": "f, blurred",
            "radiance": "Radiance of a temperature f",
        },
        reset_by=("data",),
        label="What is observed",
        doc="The operator L. Radiance, as a satellite's channels see the atmosphere, is not linear in f.",
    )
    curve = Choice(
        lambda model: "wave" if model.operator == "radiance" else "peaks",
        {"peaks": "Three peaks", "wave": "A wave", "plateau": "A plateau"},
        label="True function",
        doc="The function that is simulated.",
    )
    guess = Toggle(
        False,
        label="Start from a guess",
        doc="Penalises f's departure from a rough guess at the truth, as a forecaster would use the usual profile.",
    )
    width = Number(
        0.08,
        (0.005, 0.3),
        log=True,
        share_of="the range of t",
        as_used=lambda model: model.width_in_units,
        label="Width w",
        doc="Of the blur or of a channel, as a share of the range of t.",
    )
    noise = Number(
        0.02,
        (1e-4, 1),
        log=True,
        share_of="the spread of the exact observations",
        label="Noise",
        doc="As a share of the standard deviation of the exact observations.",
    )
    rho = rho_slider()
    noise_is = noise_choice()
    n = Integer(100, (10, 2000), log=True, label="Observations n", doc="The size of the simulated sample.")
    order = Choice(
        lambda model: "3" if model.operator == "derivative" else "2",
        {"1": "1", "2": "2", "3": "3"},
        reset_by=("operator",),
        label="Order m",
        doc="Which derivative of f is penalised.",
    )
    criterion = Choice(
        lambda model: "GCV" if model.operator == "derivative" else "GML",
        {"GML": "Marginal likelihood (GML)", "GCV": "Cross-validation (GCV)"},
        label="Choose λ by",
        doc="GCV aims at predicting Lf, and now and then lets f blow up. Correlated noise always takes GML.",
    )
    lam = lam_slider("t", "y", "operator", "order", "guess", "noise_is")

    @property
    def has_width(self) -> bool:
        return self.operator in ("blur", "radiance")

    @property
    def guessing(self) -> bool:
        return self.source.simulated and self.guess

    @stage
    def example(self) -> Any:
        width = {"width": self.width} if self.has_width else {}
        return ex.simulate_inverse(
            operator=self.operator,
            curve=self.curve,
            n=self.n,
            noise=self.noise,
            rho=self.rho,
            seed=self.source.seed,
            **width,
        )

    @property
    def column_names(self) -> tuple[str, ...]:
        return ("t", "y") if self.source.simulated else different_columns(self.t, self.y)

    @property
    def width_in_units(self) -> float | None:
        span = self.has_width and known_range(as_numbers(plain(self.source.table)[self.column_names[0]]))
        return self.width * span if span else None

    @stage
    def tuned(self) -> Job[Any]:
        t, y = (self.source.table[name] for name in self.column_names)
        options: dict[str, Any] = {
            "order": int(self.order),
            "criterion": self.criterion,
            "noise": self.noise_is,
        }
        if width := self.width_in_units:
            options["width"] = float(f"{width:.12g}")  # a script shows it, so no rounding error
        if self.guessing:
            options["guess"] = self.example.guess
        work = partial(ex.inverse_spline, t, y, operator=self.operator, **options)
        return background(work, when=self.source.rows > MOST_ROWS_AT_ONCE)

    @stage
    def fit(self) -> Any:
        return at_lam(self.tuned.value, self.lam)
