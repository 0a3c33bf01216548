"""Whether a time can be honoured, why not, and what if."""
