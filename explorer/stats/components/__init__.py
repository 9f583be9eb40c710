"""Principal components that are smoothed, rotated, or taken of several channels at once."""
