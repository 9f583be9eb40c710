from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from explorer.pages import PageModel, tab_choice
from explorer.pages.smoothing import (
    at_lam,
    id_keys,
    lam_slider,
    noise_choice,
    rho_slider,
)
from explorer.reactive import (
    NONE,
    POSITIVE,
    Choice,
    DatedPairs,
    Integer,
    Job,
    Number,
    NumberOrDate,
    Numbers,
    Toggle,
    background,
    ex,
    or_none,
    plain,
    stage,
)
from explorer.sources.columns import ColumnChoice, column_picker, different_columns
from explorer.sources.tables import TableSource
from explorer.stats.attributes import variable_of
from explorer.stats.checks import Array, InputError
from explorer.stats.dates import steps_per_day
from explorer.stats.design import Design
from explorer.stats.naming import Variable
from explorer.stats.regularisation.observations import ROW_NUMBER, has_two_values

COLUMNS = {
    "electricity": ("temperature", "demand"),
    "wesdr": ("bmi", "ret"),
    "lake_acidity": ("cal", "ph"),
    "cd4": ("month", "cd4"),
}
SIZES = {"waves": 2000, "seasons": 365}
MOST_EDITS = 40
MOST_ROWS_AT_ONCE = 300  # correlated noise takes over half a second to fit at 1,000
MOST_CHECKED = 2000  # points at which the band's coverage is counted
SAMPLE = ("data", "x", "y", "curve", "n", "loss")  # an edit belongs to these


class SplineModel(PageModel):
    question = "How smooth should a curve through noisy points be?"
    title = "Smoothing splines"
    chapter = "Regularisation"
    position = 1

    source = TableSource(
        samples=("mcycle", "electricity", "wesdr", "lake_acidity", "cd4"),
        simulation=lambda model: model.example.table,
        study=lambda model: model.study,
        used=lambda model: [*model.names, *[model.weights] * model.weighted],
        dropped=lambda model: model.dropped_rows(),
    )
    view = tab_choice(
        "The spline and the choice of λ; λ too small, too large and right; the prior and posterior whose mean it is; "
        "or a fit with no penalty, in a basis of a few functions."
    )
    x = column_picker(lambda model: model.default_columns[0], label="x", doc="Numbers or dates.")
    y = column_picker(lambda model: model.default_columns[1], label="y", doc="The response.")
    weights = ColumnChoice(
        NONE,
        lambda model: model.weight_options,
        reset_by=("data",),
        label="Weights",
        doc="A column in proportion to each row's precision, such as the number of readings behind a mean.",
    )
    curve = Choice(
        lambda model: "cycle" if model.loss == "bernoulli" else "wahba",
        {
            "wahba": "Wahba's test function",
            "cycle": "A cycle",
            "peaks": "Two peaks on zero",
            "rise": "A rise in two stages",
            "jump": "A wave with a jump",
            "waves": "Forty waves",
            "seasons": "Seasons, correlated noise",
        },
        label="True curve",
        doc="The function that is simulated.",
    )
    loss = Choice(
        lambda model: (
            "bernoulli"
            if not model.source.simulated and has_two_values(model.source.table[model.y])
            else "squared"
        ),
        {
            "squared": "Squared",
            "bernoulli": "Bernoulli (yes or no)",
            "poisson": "Poisson (counts)",
            "huber": "Huber (outliers)",
            "quantile": "Quantile",
        },
        reset_by=("data", "y"),
        label="Loss C",
        doc="The cost of a misfit. A simulation makes data to suit it.",
    )
    quantile = Number(
        0.9, (0.02, 0.98), step=0.01, label="Quantile q", doc="The share of y meant to lie below."
    )
    n = Integer(
        lambda model: SIZES.get(model.curve, 300 if model.loss == "bernoulli" else 100),
        (10, 100_000),
        softbounds=(10, 5000),
        log=True,
        label="Points n",
        doc="The size of the simulated sample.",
    )
    noise = Number(0.2, (0.01, 2), log=True, label="Noise σ", doc="The standard deviation of the errors.")
    rho = rho_slider(lambda model: 0.7 if model.curve == "seasons" else 0.0)
    noise_is = noise_choice()
    order = Choice(
        "2",
        {"1": "1: linear", "2": "2: cubic", "3": "3: quintic"},
        label="Order m",
        doc="Which derivative is penalised.",
    )
    shape = Choice(
        "free",
        {"free": "Free", "positive": "Positive", "increasing": "Increasing", "decreasing": "Decreasing"},
        reset_by=("data",),
        label="Shape",
        doc="What you know of the curve's shape. It is imposed at the λ that was chosen without it.",
    )
    periodic = Toggle(False, reset_by=("data",), label="Periodic", doc="Makes f and its derivatives join up.")
    period = Number(
        lambda model: model.default_period,
        POSITIVE,
        softbounds=lambda model: (model.default_period / 4, model.default_period * 2),
        log=True,
        reset_by=("data", "x"),
        label="Period",
        doc="In the units of x, or days for dates. It starts at the range of x plus one step.",
    )
    jump = Toggle(
        False, reset_by=("data",), label="A jump", doc="Adds a step of any size, which costs no penalty."
    )
    place = NumberOrDate(
        lambda model: model.default_place,
        lambda model: model.x_range,
        is_date=lambda model: model.variables[0].is_date,
        reset_by=("data", "x"),
        label="Jump at",
        doc="The number or date just after which f steps; or drag its diamond.",
    )
    added = DatedPairs(
        (),
        most=MOST_EDITS,
        are_dates=lambda model: [each.is_date for each in model.variables],
        hint="click the plot",
        reset_by=SAMPLE,
        label="Added points x:y",
        doc="A click on the plot adds a point, and a drag moves one. Empty this to undo.",
    )
    removed = Numbers(
        (),
        most=MOST_EDITS,
        hint="click a point",
        reset_by=SAMPLE,
        label="Removed rows",
        doc="Rows, counted from 1, that were clicked or dragged away. Empty this to bring them back.",
    )
    lam = lam_slider("x", "y", "order", "loss", "weights", "subjects", "noise_is")

    @property
    def default_columns(self) -> Sequence[str | int]:
        return COLUMNS.get(self.source.data) or self.source.first_variables(2)

    @stage
    def weight_options(self) -> dict[str, str]:
        kinds = self.source.column_kinds
        return or_none(name for name in self.source.variable_names() if kinds[name] != "M")

    @stage
    def example(self) -> Any:
        options: dict[str, Any] = (
            {} if self.loss in ("bernoulli", "poisson") else {"noise": self.noise, "rho": self.rho}
        )
        return ex.simulate_scatter(
            curve=self.curve, n=self.n, seed=self.source.seed, **self.loss_options(), **options
        )

    def loss_options(self) -> dict[str, Any]:
        return {"loss": self.loss} | ({"quantile": self.quantile} if self.loss == "quantile" else {})

    @property
    def names(self) -> tuple[str, ...]:
        return ("x", "y") if self.source.simulated else different_columns(self.x, self.y)

    @stage
    def variables(self) -> list[Variable]:
        return [variable_of(plain(self.source.table)[name], name) for name in self.names]

    @stage
    def columns(self) -> tuple[Any, Any]:
        """x and y as numbers, before any edit."""
        x, y = (self.source.table[name] for name in self.names)
        return (
            (x, y)
            if self.source.simulated
            else (ex.as_numbers(x, name=self.x), ex.as_numbers(y, name=self.y))
        )

    @stage
    def distinct_x(self) -> Any:
        x = self.columns[0]
        if len(distinct := np.unique(x[~np.isnan(x)])) < 2:
            raise InputError(
                f"{self.names[0]} needs several different values to serve as x: pick another column."
            )
        return distinct

    @property
    def x_range(self) -> tuple[float, float]:
        return float(self.distinct_x[0]), float(self.distinct_x[-1])

    @property
    def default_place(self) -> float:
        place, steps = float(np.dot(self.x_range, [0.4, 0.6])), steps_per_day(np.ptp(self.x_range))
        return np.floor(place * steps) / steps if self.variables[0].is_date else place

    @property
    def default_period(self) -> float:
        return float(f"{np.ptp(self.x_range) * len(self.distinct_x) / (len(self.distinct_x) - 1):.10g}")

    def edited(self, column: Any, added: Any) -> Any:
        """Without the removed rows, and with an entry for each added point."""
        if rows := sorted({int(row) - 1 for row in self.removed if 1 <= row <= self.source.rows}):
            column = np.delete(column, rows)
        return np.append(column, added) if self.added else column

    @stage
    def points(self) -> tuple[Any, Any]:
        def with_added(axis: int) -> Any:
            added = [point[axis] for point in self.added]
            return self.edited(
                self.columns[axis], ex.as_numbers(added) if added and self.variables[axis].is_date else added
            )

        return with_added(0), with_added(1)

    @property
    def weighted(self) -> bool:
        return not self.source.simulated and self.weights != NONE

    def dropped_rows(self) -> dict[str, Array]:
        masks = {"removed": np.isin(np.arange(1, self.source.rows + 1), np.array(self.removed, int))}
        if self.weighted:
            masks["no weight"] = ex.as_numbers(self.source.table[self.weights], name=self.weights) == 0
        return masks

    @stage
    def row_options(self) -> dict[str, Any]:
        """An added point has the median weight, and is a subject of its own."""
        options = {}
        if self.weighted:
            weights = ex.as_numbers(self.source.table[self.weights], name=self.weights)
            positive = plain(weights)[plain(weights) > 0]
            typical = float(np.median(positive)) if positive.size else 0.0
            options["weights"] = self.edited(weights, [typical] * len(self.added))
        if self.source.subject_name is not None:
            options["subjects"] = self.edited(
                self.source.subject_entries.to_numpy(), [None] * len(self.added)
            )
        return options

    @property
    def study(self) -> Design | None:
        """Only with subjects: of other rows, the page's answer says whether they are independent."""
        if self.source.subject_name is None or (fit := plain(self.shown_job.value)) is None:
            return None
        return Design.of(len(fit.data.y), plain(self.row_options["subjects"])).select(fit.data.used)

    @property
    def fitted_columns(self) -> tuple[Any, ...]:
        """Whole columns keep their names and dates, in the script too."""
        return (
            self.points
            if self.added or self.removed
            else tuple(self.source.table[name] for name in self.names)
        )

    @stage
    def tuned(self) -> Job[Any]:
        options = self.loss_options() | self.row_options | {"noise": self.noise_is}
        if self.periodic:
            options["period"] = self.period
        if self.jump:
            options["jumps"] = [self.place]
        if self.shape != "free":
            options |= {"positive": True} if self.shape == "positive" else {"monotone": self.shape}
        if self.loss == "squared" and self.source.rows > 100:
            options["knots"] = 200  # room for the slider to show too small a λ
        work = partial(ex.smoothing_spline, *self.fitted_columns, order=int(self.order), **options)
        return background(work, when=self.source.rows > MOST_ROWS_AT_ONCE)

    @property
    def shown_job(self) -> Job[Any]:
        """That of the tab on show, if it makes a fit of its own."""
        return getattr(self.tab, "tuned", None) or self.tuned

    @stage
    def naming(self) -> dict[str, Any]:
        """The table's ids, and the names that editing its columns takes from the fit."""
        tuned = plain(self.shown_job.result)
        source, (x, y), added = self.source, self.variables, range(1, len(self.added) + 1)
        keys = {name: self.edited(ids, [None for _ in added]) for name, ids in id_keys(source).items()}
        if self.added or self.removed:
            numbers = np.arange(1, source.rows + 1).astype(object)
            keys = {ROW_NUMBER: self.edited(numbers, [f"added {at}" for at in added])} | keys
        if source.subject_name is not None:
            keys[source.subject_name] = plain(self.row_options["subjects"])
        return {
            "predictors": (x,),
            "response": y if tuned.data.event is None else replace(tuned.data.response, name=y.name),
            "keys": keys,
            "subjects_name": source.subject_name,
            "weights_name": self.weights if self.weighted else "",
        }

    @stage
    def fit(self) -> Any:
        return at_lam(self.tuned.value, self.lam)

    @property
    def named_fit(self) -> Any:
        return None if self.fit is None else plain(self.fit).renamed(**self.naming)

    @stage
    def truth(self) -> Any:
        return self.example.truth(self.points[0]) if self.source.simulated else None

    @stage
    def risks(self) -> Any:
        return self.tuned.result.risks(self.truth) if self.source.simulated else None

    @stage
    def accuracy(self) -> dict[str, Any]:
        """Against the simulation's truth."""
        fit, step = self.fit, self.source.rows // MOST_CHECKED + 1
        band, truth = fit.band(self.points[0][::step]), self.truth[::step]
        return {
            "risk": np.mean((fit.fitted - self.truth) ** 2),
            "least_risk": self.risks.min(),
            "coverage": np.mean((band[0] <= truth) & (truth <= band[1])),
        }
