"""The public names that all chapters share."""

from explorer.stats import kernels
from explorer.stats.checks import InputError
from explorer.stats.classes import subsample
from explorer.stats.components.covariation import Covariation, covariation
from explorer.stats.components.fpca import fpca
from explorer.stats.components.joint import JointFPCA
from explorer.stats.curves import Curves
from explorer.stats.progress import show_progress
from explorer.stats.result_tables import ResultTable
from explorer.stats.results import Result
from explorer.stats.simulate import simulate, with_shift
from explorer.stats.spectrum import FPCA, Spectrum, spectrum
from explorer.stats.weighted_chisq import WeightedChiSquare

__all__ = [
    "FPCA",
    "Covariation",
    "Curves",
    "InputError",
    "JointFPCA",
    "Result",
    "ResultTable",
    "Spectrum",
    "WeightedChiSquare",
    "covariation",
    "fpca",
    "kernels",
    "show_progress",
    "simulate",
    "spectrum",
    "subsample",
    "with_shift",
]
