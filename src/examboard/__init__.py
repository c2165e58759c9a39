"""Language models write, sit and grade a fresh exam; their self-bias is measured and removed.

Only the names in `__all__` are public. Every submodule is private and may change.
"""

__all__ = ["__version__"]

__version__ = "0.1.0"
