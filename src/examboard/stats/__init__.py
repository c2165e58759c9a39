"""Pure NumPy and SciPy functions, shaped like their formulas."""
