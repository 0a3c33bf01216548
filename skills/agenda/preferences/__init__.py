"""Learning and explaining when the user likes to meet."""
