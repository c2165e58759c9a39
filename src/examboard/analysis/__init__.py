"""Rankings, self-bias and diagnostics, computed from DataFrames with no calls to models."""
