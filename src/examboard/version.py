"""The version of this examboard. Until a release it ends in `.dev0`."""

__version__ = "0.2.0.dev0"
