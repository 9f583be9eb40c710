"""This chapter's public names."""

from explorer.stats.prediction.comparison import RegressionComparison, compare_regressions
from explorer.stats.prediction.predictions import Predictions
from explorer.stats.prediction.regress import Regression, regress
from explorer.stats.prediction.reliance import Reliance
from explorer.stats.prediction.simulation import SimulatedResponse, simulate_response
from explorer.stats.prediction.validation import RegressionValidation

__all__ = [
    "Predictions",
    "Regression",
    "RegressionComparison",
    "RegressionValidation",
    "Reliance",
    "SimulatedResponse",
    "compare_regressions",
    "regress",
    "simulate_response",
]
