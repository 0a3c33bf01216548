"""PAGODA."""
