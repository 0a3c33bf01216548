"""Simulated people, with habits that the assistant cannot see."""
