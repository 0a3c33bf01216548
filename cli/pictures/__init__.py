"""Pictures drawn in the terminal."""
