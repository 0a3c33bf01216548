"""Learning probabilistic STRIPS operators from transitions, and acting while learning."""
