"""Messages, bus, journal, runner and connectors."""
