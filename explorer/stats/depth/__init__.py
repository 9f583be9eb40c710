"""Pictures of a sample that rest on pointwise ranks and medians, and on no covariance."""
