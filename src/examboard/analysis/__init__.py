"""DataFrames in, DataFrames out, no calls."""
