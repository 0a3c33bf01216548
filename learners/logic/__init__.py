"""Boolean relations, Post's lattice, reasoning, and concept learning with a changing bias."""
