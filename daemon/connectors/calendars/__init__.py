"""Reads calendars into series of occurrences, and writes the events that Paribus owns."""
