"""Typed settings and the home folder."""
