"""Conditional preference networks: reasoning, exact learning from queries."""
