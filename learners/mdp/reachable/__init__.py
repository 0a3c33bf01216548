"""The reachable-state engine: enumerate what can happen, then solve on that graph."""
