from functools import partial
from typing import Any

from explorer.pages import PageModel, tab_choice
from explorer.pages.points import points_box
from explorer.reactive import (
    NONE,
    Choice,
    Integer,
    Job,
    Number,
    Rows,
    background,
    ex,
    or_none,
    plain,
    stage,
)
from explorer.sources.columns import ColumnChoice, SeveralColumns
from explorer.sources.curves import CurveSource
from explorer.sources.data_choice import second_data
from explorer.sources.data_sets import CURVES
from explorer.stats.checks import InputError
from explorer.stats.curves import Curves
from explorer.stats.prediction import variables
from explorer.stats.prediction.linear import MOST_COMPONENTS
from explorer.stats.prediction.points import MOST_POINTS
from explorer.stats.prediction.regress import LAM_LIMITS, Regression
from explorer.stats.prediction.simulation import RESPONSE, SLOPES, SimulatedResponse
from explorer.stats.prediction.smooth_slope import LAMS
from explorer.stats.prediction.task import PATHS, POINTS, SETTING_NAMES, SMOOTH, TITLES
from explorer.stats.prediction.validation import RegressionValidation

MOST_VALUES_AT_ONCE = 100_000  # a linear method on more is fitted in the background


class RegressionModel(PageModel):
    question = "Which part of a curve predicts a number?"
    title = "Regression"
    chapter = "Analyse your curves"
    position = 6

    source = CurveSource(
        simulation=lambda model: model.truth(model.slope).curves,
        default_data="gasoline",
        default_n=100,
        fewest_curves=20,
        joins_channels=True,
    )
    view = tab_choice(
        "One method's fit; all methods on the same folds; predictions for new curves; or, simulated, two kinds of slope."
    )
    response = ColumnChoice(
        None,
        lambda model: model.response_options,
        reset_by=("data",),
        label="Response y",
        doc="The column to predict. Curves that have a gap in it are predicted, and not learned from.",
    )
    covariates = SeveralColumns(
        (),
        lambda model: model.covariate_options,
        may_be_empty=True,
        reset_by=("data",),
        label="Covariates",
        doc="Numbers or factors that join the curve in the model. New curves need them too.",
    )
    split = Choice(
        NONE,
        lambda model: model.split_options,
        reset_by=("data",),
        label="Assess on",
        doc="Five folds use every curve. With a column that says Train or Test, only the first are learned from.",
    )
    method = Choice(
        SMOOTH,
        TITLES,
        label="Method",
        doc="The automatic one averages the best models, and chooses among the curves and their derivatives.",
    )
    lam = Number(
        None,
        LAM_LIMITS,
        softbounds=lambda model: model.setting_range((LAMS[-1], LAMS[0])),
        log=True,
        automatic=lambda model: model.setting_in_use,
        reset_by=("data", "response"),
        label="Smoothness λ",
        doc="The price of a rough slope; it has no units. Automatic: by leaving one subject out.",
    )
    n_components = Integer(
        None,
        (1, MOST_COMPONENTS),
        softbounds=lambda model: model.setting_range((1, MOST_COMPONENTS)),
        automatic=lambda model: model.setting_in_use,
        reset_by=("data", "response"),
        label="Components k",
        doc="How many directions the slope is made of. Automatic: by cross-validation.",
    )
    n_points = Integer(
        None,
        (1, MOST_POINTS),
        automatic=lambda model: model.setting_in_use,
        reset_by=("data", "response"),
        label="Points p",
        doc="How many points to add, each the one that lowers the error most. Automatic: by cross-validation.",
    )
    points = points_box(MOST_POINTS)
    slope = Choice("smooth", SLOPES, label="True slope β", doc="What the simulated response depends on.")
    noise = Number(
        0.3,
        (0.01, 3),
        log=True,
        label="Noise σ",
        doc="In the response, whose signal has standard deviation 1.",
    )
    selected = Rows(
        lambda model: model.source.curves.n,
        hint="such as 3, 7-9",
        reset_by=("data", "n"),
        label="Selected curves",
        doc="Their numbers. A loop around points of the held-out plots selects them too.",
    )
    new_curves = second_data(
        CURVES,
        label="New curves to predict",
        doc="A file as it was measured. Its curves are prepared as the training curves were.",
    )

    @stage
    def truth(self, slope: str) -> SimulatedResponse:
        source = self.source
        return ex.simulate_response(
            source.process, slope=slope, noise=self.noise, n=source.n, m=source.m, seed=source.seed
        )

    @stage
    def response_options(self) -> dict[str, str]:
        """A column of text can be chosen too, so that the page can say why it will not do."""
        if self.source.simulated:
            return {RESPONSE: RESPONSE}
        curves = plain(self.source.whole)
        likely = variables.response_columns(curves)
        return or_none(curves.info) if not likely else {name: name for name in [*likely, *curves.info]}

    @stage
    def covariate_options(self) -> dict[str, str]:
        names = [] if self.source.simulated else variables.covariate_columns(plain(self.source.whole))
        return {name: name for name in names if name != self.response}

    @stage
    def split_options(self) -> dict[str, str]:
        names = [] if self.source.simulated else variables.split_columns(plain(self.source.whole).info)
        return {NONE: "Five folds"} | {name: f"The test set in {name}" for name in names}

    @property
    def problem(self) -> tuple[Curves, str]:
        if self.response == NONE and NONE not in self.source.curves.info:
            raise InputError(
                "These curves come with no column of numbers to predict. Load a file that has one beside the curves, "
                "join a table to them on the page Data, or choose other data."
            )
        return self.source.curves, self.response

    @property
    def design(self) -> dict[str, Any]:
        """A setting with nothing to choose from is not read, which hides its control."""
        return {
            "covariates": list(self.covariates) if self.covariate_options else [],
            "split": self.split if len(self.split_options) > 1 and self.split != NONE else None,
            "seed": self.source.seed,
        }

    @property
    def is_slow(self) -> bool:
        curves = self.source.curves
        return self.method not in PATHS or curves.n * curves.m > MOST_VALUES_AT_ONCE

    @stage
    def fitting(self) -> Job[Regression]:
        name = "points" if self.method == POINTS and self.points else SETTING_NAMES.get(self.method)
        setting = {} if name is None else {name: getattr(self, name)}
        curves, response = self.problem
        return background(
            partial(ex.regress, curves, response, method=self.method, **setting, **self.design),
            when=self.is_slow,
        )

    @property
    def fit(self) -> Regression | None:
        return self.fitting.value

    @stage
    def validation(self) -> Job[RegressionValidation]:
        return background(partial(self.fitting.result.validate), when=self.is_slow)

    @property
    def held_out(self) -> RegressionValidation | None:
        return None if self.fit is None else self.validation.value

    @property
    def setting_in_use(self) -> float:
        return 1 if self.fit is None else self.fit.setting or 1

    def setting_range(self, widest: tuple[float, float]) -> tuple[float, float]:
        """Large data keep the widest, since their range must not change while a fit is awaited."""
        try:
            fit = None if self.is_slow else self.fit
        except InputError:
            return widest
        if fit is None or fit.recipe.by_hand or (widest[0] < 1) != (self.method == SMOOTH):
            return widest
        settings = fit.path.settings
        return settings.min().item(), max(settings.max().item(), 2)
