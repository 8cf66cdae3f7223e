"""Every number that was fitted to data."""

PRIOR_FIELD = 0.3
