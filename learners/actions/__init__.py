"""Learning action models."""
