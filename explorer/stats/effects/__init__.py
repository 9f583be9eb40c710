"""Linear models for curves: what factors and covariates do to the mean, with simultaneous bands."""
