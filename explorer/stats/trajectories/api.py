"""This chapter's public names."""

from explorer.stats.trajectories.forecasts import Forecasts
from explorer.stats.trajectories.paths import Paths
from explorer.stats.trajectories.population import Population
from explorer.stats.trajectories.simulation import SimulatedVisits, simulate_visits
from explorer.stats.trajectories.subject import SubjectPath
from explorer.stats.trajectories.trajectories import Trajectories, trajectories
from explorer.stats.trajectories.validation import TrajectoryValidation

__all__ = [
    "Forecasts",
    "Paths",
    "Population",
    "SimulatedVisits",
    "SubjectPath",
    "Trajectories",
    "TrajectoryValidation",
    "simulate_visits",
    "trajectories",
]
