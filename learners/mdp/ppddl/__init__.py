"""PPDDL: reading competition files, and writing models back."""
