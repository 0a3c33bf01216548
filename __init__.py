"""Paribus: a local scheduling assistant that learns and explains."""

__version__ = "0.1.0"
