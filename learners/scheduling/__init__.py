"""Slots, their attributes, task placement and conflicts."""
