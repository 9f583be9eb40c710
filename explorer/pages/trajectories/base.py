from typing import Any

from explorer.pages.trajectories.model import TrajectoriesModel
from explorer.pages.waiting import WaitingTab, status
from explorer.plots.text import rich
from explorer.sources.columns import ColumnChoice
from explorer.sources.subjects import calendar_hint
from explorer.stats.trajectories.forecasts import Forecasts
from explorer.stats.trajectories.subject import SubjectPath
from explorer.stats.trajectories.trajectories import Trajectories

SIMULATION = ("visits_each", "noise")
PATH_FORMULA = r"y_j=x(t_j)+\varepsilon_j,\qquad\hat x(t)=\mu(t)+K(t,T)\,(K(T,T)+\sigma^2I)^{-1}(y-\mu(T))"


class SubjectChoice(ColumnChoice):
    hint = "a subject's id"


class FittedTab(WaitingTab[TrajectoriesModel]):
    """It shows the visits until the model is fitted."""

    @property
    def fit(self) -> Trajectories:
        return self.model.fitting.result

    def waiting_sentence(self) -> str:
        fitting = self.model.fitting
        return f"The fit {status(fitting)}." if fitting.value is None else ""

    def formula(self) -> str:
        return PATH_FORMULA

    def hint(self) -> str:
        return calendar_hint(self.source.curves)

    def method_description(self) -> str:
        return "".join(found.method_description() for found in self.findings()[:1])


def forecast_sentences(subject: SubjectPath) -> str:
    """The subject's conclusion, with the forecast in bold."""
    before, _, after = subject.conclusion().rpartition(f"to be {subject.forecast_text}")
    return rich("{}to be <b>{}</b>{}", before, subject.forecast_text, after)


def subject_results(subject: SubjectPath) -> dict[str, Any]:
    names = (
        "known",
        "forecast_time",
        "forecast",
        "forecast_band",
        "forecast_interval",
        "width",
        "grid",
        "path",
    )
    return {name: getattr(subject, name) for name in names} | {
        "low": subject.band[0],
        "high": subject.band[1],
    }


def forecast_results(found: Forecasts) -> dict[str, Any]:
    columns = {name: getattr(found, name) for name in ("ids", "times", "cut_short", "expected")}
    return columns | {"low": found.interval[0], "high": found.interval[1]}
