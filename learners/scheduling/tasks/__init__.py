"""Splitting tasks into blocks and placing them in free time. Start at `placement.place`."""
