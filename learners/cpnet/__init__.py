"""CP-nets."""
