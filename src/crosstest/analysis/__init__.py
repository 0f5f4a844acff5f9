"""Selectors and statistics: NumPy and SciPy, no I/O."""
