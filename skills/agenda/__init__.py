"""The agenda assistant."""
