"""Simulated worlds, users and offices that drive the real services."""
