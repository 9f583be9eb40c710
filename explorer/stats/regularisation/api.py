"""This chapter's public names."""

from explorer.stats.attributes import as_numbers
from explorer.stats.regularisation.anova import ss_anova
from explorer.stats.regularisation.anova_effect import AnovaEffect
from explorer.stats.regularisation.anova_fit import AnovaFit
from explorer.stats.regularisation.basis_fit import BasisFit, basis_fit
from explorer.stats.regularisation.examples import (
    SmoothingExample,
    simulate_anova,
    simulate_inverse,
    simulate_scatter,
    simulate_surface,
)
from explorer.stats.regularisation.fit import PenalisedFit
from explorer.stats.regularisation.inverse import InverseFit, inverse_spline
from explorer.stats.regularisation.smooth import CurveSplines, curve_splines, smooth_curves
from explorer.stats.regularisation.spline import SplineFit, smoothing_spline
from explorer.stats.regularisation.surface import sphere_spline, thin_plate
from explorer.stats.regularisation.surface_fit import SphereFit, SurfaceFit
from explorer.stats.regularisation.tuning import Tuning

__all__ = [
    "AnovaEffect",
    "AnovaFit",
    "BasisFit",
    "CurveSplines",
    "InverseFit",
    "PenalisedFit",
    "SmoothingExample",
    "SphereFit",
    "SplineFit",
    "SurfaceFit",
    "Tuning",
    "as_numbers",
    "basis_fit",
    "curve_splines",
    "inverse_spline",
    "simulate_anova",
    "simulate_inverse",
    "simulate_scatter",
    "simulate_surface",
    "smooth_curves",
    "smoothing_spline",
    "sphere_spline",
    "ss_anova",
    "thin_plate",
]
