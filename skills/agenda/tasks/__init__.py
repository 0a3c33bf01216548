"""Tasks: what the user has to do, and the blocks of time kept for it."""
