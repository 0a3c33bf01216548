"""The algorithms: synchronous, with no messages, no clock and no hidden randomness."""
